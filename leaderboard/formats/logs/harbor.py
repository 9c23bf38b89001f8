"""Harbor, which runs Terminal-Bench 2: a job's folder, with a folder for each trial."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from leaderboard.errors import LeaderboardError, listed
from leaderboard.formats.base import Reader, Source
from leaderboard.formats.coerce import as_score, as_text
from leaderboard.formats.files.json_io import read_json
from leaderboard.formats.files.opening import InputFile, children
from leaderboard.formats.logs.assemble import assemble
from leaderboard.formats.logs.harbor_trials import RESULT, TOOL, TrialFolder
from leaderboard.formats.logs.log_files import keys_of
from leaderboard.formats.logs.samples import Log, Sample, Score, expecting
from leaderboard.records import Item
from leaderboard.text import count

Json = dict[str, Any]
Rewards = dict[str, list[float]]  # of each task's trials


def matches(file: InputFile) -> bool:
    """A job's folder, its summary, or one trial's folder."""
    if file.path.name == RESULT and file.path.is_file():
        return "n_total_trials" in keys_of(file) and matches(InputFile(file.path.parent, file.name))
    try:
        return file.path.is_dir() and any(map(_is_trial, (file.path, *children(file.path))))
    except OSError:
        return False


def _is_trial(folder: Path) -> bool:
    result = InputFile(folder / RESULT, RESULT)
    return result.path.is_file() and {"task_name", "trial_name", "agent_info"} <= keys_of(result)


def read(source: Source) -> Iterator[Item]:
    return assemble(source, _samples(source))


def _samples(source: Source) -> Iterator[Sample]:
    """A job has a log for each agent, model and dataset. A task's trials are numbered as they ended."""
    job = source.path if source.path.is_dir() else source.path.parent
    folders = _folders(source, job)
    logs: dict[str, Log] = {}
    rewards: defaultdict[Log, Rewards] = defaultdict(lambda: defaultdict(list))
    keys: dict[Log, str] = {}
    for trial in sorted((each for each in folders if each.has_ended), key=TrialFolder.end):
        with expecting(TOOL, trial.name):
            result = trial.result()
            log = _log(result)
            log = logs.setdefault(repr(log), log)
            log.settings.setdefault("date", result.get("started_at"))
            keys[log] = _summary_key(result)
            response, given = (
                trial.response(result),
                (result.get("verifier_result") or {}).get("rewards") or {},
            )
            scores = {name: Score(as_score(value)) for name, value in given.items()}
        earned = rewards[log][response.question_id]
        response.trial = len(earned)
        earned.append(as_score(given.get("reward", next(iter(given.values()), 0))) or 0)
        yield Sample(log, response, scores)
    if unfinished := [each for each in folders if not each.has_ended]:
        yield from _unfinished(source, unfinished, rewards)
    means = _reported_means(source, job)
    for log, key in keys.items():
        if key in means:
            _report(log, means[key], rewards[log])


def _folders(source: Source, job: Path) -> list[TrialFolder]:
    name = source.name if job == source.path else source.name.removesuffix(RESULT).rstrip("/") or "."
    if _is_trial(job):
        return [TrialFolder(source, job, name)]
    folders = (TrialFolder(source, each, f"{name}/{each.name}") for each in children(job))
    return [each for each in folders if each.has_ended or (each.path / "agent").is_dir()]


def _unfinished(source: Source, trials: list[TrialFolder], ended: dict[Log, Rewards]) -> Iterator[Sample]:
    """Keep what the trials with no result did, outside the score. Only a job with one log tells whose they are."""
    fate = "kept as evidence but not ranked" if len(ended) == 1 else "left out"
    names = listed([each.path.name for each in trials], 3)
    source.warn(f"{count(len(trials), 'trial')} with no {RESULT}, {fate}: {names}.")
    for log, rewards in ended.items() if len(ended) == 1 else ():
        counts = Counter({task: len(each) for task, each in rewards.items()})
        for trial in trials:
            response = trial.unfinished()
            response.trial = counts[response.question_id]
            yield Sample(log, response, {})
            counts[response.question_id] += 1


def _log(result: Json) -> Log:
    agent, config = result["agent_info"], result.get("config") or {}
    chosen, version = config.get("agent") or {}, agent.get("version")
    multiplier = config.get("timeout_multiplier")
    return Log(
        TOOL,
        as_text(result.get("source")) or "adhoc",  # as Harbor calls tasks that belong to no dataset
        as_text(chosen.get("model_name") or (agent.get("model_info") or {}).get("name") or agent["name"]),
        method=str(agent["name"]),
        is_agent=True,
        settings={
            "scaffold": agent["name"] if version in (None, "unknown") else f"{agent['name']} {version}",
            "generation": (chosen.get("kwargs") or {})
            | {
                "timeout_multiplier": None if multiplier == 1 else multiplier,
                "timeout": chosen.get("override_timeout_sec"),
            },
        },
        definition={"unscored": "wrong"},
        metrics=["reward"],
        accuracies={"reward"},
    )


def _summary_key(result: Json) -> str:
    """What a job's summary calls a trial's agent, model and dataset."""
    agent = result["agent_info"]
    names = (agent["name"], (agent.get("model_info") or {}).get("name"), result.get("source") or "adhoc")
    return "__".join(filter(None, names)).replace("/", "-")


def _reported_means(source: Source, job: Path) -> dict[str, float]:
    if _is_trial(job) or not (job / RESULT).is_file():
        return {}
    try:
        with expecting(TOOL, RESULT):
            return {
                key.replace("/", "-"): float(metric["mean"])
                for key, figures in read_json(source.file_at(job / RESULT, RESULT))["stats"]["evals"].items()
                for metric in figures.get("metrics") or ()
                if "mean" in metric
            }
    except LeaderboardError as error:
        source.note(f"its summary was passed over. {error.message}.")
        return {}


def _report(log: Log, reported: float, rewards: Rewards) -> None:
    """Keep the job's own figure, and say why if the board's is another. Harbor averages trials, and not tasks."""
    trials = [reward for each in rewards.values() for reward in each]
    by_trial, by_task = fmean(trials), fmean(map(fmean, rewards.values()))
    sizes = sorted(map(len, rewards.values()))
    if not math.isclose(reported, by_trial, abs_tol=1e-6):
        log.notes.append(
            f"its summary reports {100 * reported:.2f} for {log.task}, but its {count(len(trials), 'trial')} "
            f"there give {100 * by_trial:.2f}. The summary may be older than the trials, and was not kept."
        )
    elif math.isclose(by_trial, by_task):
        log.reported["reward"] = reported
    else:
        log.other_figures["reward (% of all trials; the board averages each task first)"] = 100 * reported
        log.notes.append(
            f"Harbor reports {100 * reported:.2f} for {log.task}, the mean of {len(trials):,} trials. Its "
            f"{len(sizes):,} tasks have {sizes[0]} to {sizes[-1]} trials each, and the board counts every task "
            f"once, which gives {100 * by_task:.2f}."
        )


READER = Reader(TOOL, matches, read)
