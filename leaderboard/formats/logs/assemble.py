"""From one file's samples to records: runs, responses with their verdicts, claims and notes.

Whether a metric is right or wrong, and which run a log belongs to, is known only after its last sample. Until
then the samples wait in a temporary file.
"""

import pickle
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from tempfile import SpooledTemporaryFile

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.base import Source
from leaderboard.formats.logs.metadata import as_settings
from leaderboard.formats.logs.metrics import Graders, Spread, counts_answers, is_named, preferred_metrics
from leaderboard.formats.logs.placing import Fingerprint, Placement, Placer
from leaderboard.formats.logs.samples import Log, Sample
from leaderboard.formats.logs.survey import Decision, Entry, Survey
from leaderboard.protocols import Protocol
from leaderboard.records import SOURCE, Claim, Definition, Format, Item, Response, Run, RunKey
from leaderboard.scales import SHARE
from leaderboard.text import count, storable
from leaderboard.text.options import option_text

_IN_MEMORY = 32 << 20
_MOST_TASKS_NAMED = 5


@dataclass
class _Seen:
    """What one log's samples have shown."""

    number: int
    fingerprint: Fingerprint
    spreads: defaultdict[str, Spread] = field(default_factory=lambda: defaultdict(Spread))
    ranked: set[str] = field(default_factory=set)
    judges: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by metric
    responses: int = 0
    with_choices: int = 0
    with_gold: int = 0
    failed: int = 0

    def add(self, sample: Sample) -> None:
        response = sample.response
        self.fingerprint.add(sample)
        self.responses += 1
        self.with_choices += bool(response.choices)
        self.with_gold += bool(response.gold)
        self.failed += "error" in (response.usage or ())
        if response.ranked:
            self.ranked.add(response.question_id)
        for name, score in sample.scores.items():
            self.spreads[name].add(score.value)
            if score.judge_model:
                self.judges[name].add(score.judge_model)


def assemble(source: Source, samples: Iterable[Sample]) -> Iterator[Item]:
    logs: dict[Log, _Seen] = {}
    with SpooledTemporaryFile(_IN_MEMORY) as spool:
        for sample in samples:
            if (seen := logs.get(sample.log)) is None:
                seen = logs[sample.log] = _Seen(len(logs), Fingerprint(sample.log.identity))
            seen.add(sample)
            pickle.dump((seen.number, sample.response, sample.scores), spool, pickle.HIGHEST_PROTOCOL)
        if not logs:
            raise LeaderboardError(
                f"{source.name}: it holds no samples; run the tool again, with its samples logged"
            )
        if source.options["model"] and len(models := {log.model for log in logs}) > 1:
            raise LeaderboardError(
                f"{source.name}: it holds {len(models)} models; leave out {option('model')}"
            )
        plans, entries, fellows = [], [], defaultdict(list)
        for log, seen in logs.items():
            decided = _survey(source).add(entry := _entry(source, log, seen))
            run = entry.run._replace(label=storable(decided.label))
            entries.append((log, seen, entry, decided, run))
            fellows[run].append((entry.dataset, seen.fingerprint))
        for log, seen, entry, decided, run in entries:
            place = _placer(source).place(source, log, run, entry.dataset, seen.fingerprint, fellows[run])
            all_failed = seen.failed == seen.responses
            graders = Graders(log, seen.spreads, source.options, decided, all_failed=all_failed)
            if refusal := graders.refusal():
                raise LeaderboardError(f"{source.name}: {refusal}")
            plans.append((place, graders))
            settings = dict.fromkeys(
                (storable(log.task), place.dataset), _settings(log, seen, graders.primary)
            )
            yield Run(place.run, SOURCE if graders.primary else None, settings=settings)
            yield from _definitions(log, place, graders, decided)
            yield from _claims(source, log, seen, place, graders)
            _take_notes(source, log, seen, graders)
            _note_decision(source, entry, graders, decided)
        spool.seek(0)
        for _ in range(sum(seen.responses for seen in logs.values())):
            number, response, scores = pickle.load(spool)
            place, graders = plans[number]
            response.verdicts[:0] = graders.verdicts(response, scores)
            yield _placed(response, place)


def figures_only(source: Source, log: Log, cure: str) -> Iterator[Item]:
    """Yield the claims of a task whose figures the tool kept, but not its samples."""
    run = _placer(source).run_key(source, log, "open")
    for number, (name, value) in enumerate(log.reported.items()):
        share = name in log.accuracies or counts_answers(name, value)
        metric = name if not share else f"{SOURCE}:{name}" if number else "accuracy"
        claim = _claim(log, run, storable(log.task), metric, 100 * value if share else value, log.questions)
        yield replace(claim, format=source.options["format"] or "", with_run=False)
    source.note(f"tasks without samples are kept as reported figures only, and not ranked; {cure}.")


def check_metric(source: Source) -> None:
    """Refuse a wanted metric that none of the import's logs has. Call it after the last source."""
    offered = source.shared.get("log metrics")
    if offered and not any(offered.values()):
        raise LeaderboardError(
            f"no log has a metric named {source.options['metric']}; "
            f"give {option('metric')} one of: {', '.join(offered)}"
        )


def turn(source: Source) -> str:
    """What logs are sorted by for reading. Reruns are numbered as they are read, so then it is the log's time."""
    placer = _placer(source)
    return placer.dates.get(source.path, "") if placer.has_reruns else ""


def name_reruns(source: Source) -> bool:
    """Whether some reruns give no time. They are labelled by their paths when the logs are read again."""
    return _placer(source).name_reruns()


def forget_logs(source: Source) -> None:
    """Let the import read its logs again, as if for the first time. The survey and the names stay."""
    source.shared["log placer"] = Placer(_placer(source).models, _placer(source).rerun_names)
    for name in ("log figures", "log notes", "log metrics", "logs visited"):
        source.shared.pop(name, None)


def _survey(source: Source) -> Survey:
    survey: Survey = source.shared.setdefault("log survey", Survey())
    return survey


def _entry(source: Source, log: Log, seen: _Seen) -> Entry:
    format: Format = "mcq" if 2 * seen.with_choices > seen.responses else "open"
    wanted = source.options["metric"]
    metric = next(iter(preferred_metrics(log, seen.spreads, wanted)), None)
    return Entry(
        _placer(source).run_key(source, log, format),
        source.options["dataset"] or storable(log.task),
        Protocol.read({"": _settings(log, seen, metric)}, ""),
        tuple(seen.spreads),
        bool(wanted and metric and is_named(metric, wanted)),
        log.lower_is_better,
        seen.fingerprint,
    )


def _placer(source: Source) -> Placer:
    placer: Placer = source.shared.setdefault("log placer", Placer())
    return placer


def _placed(response: Response, place: Placement) -> Response:
    response.run, response.dataset = place.run, place.dataset
    response.question_id = place.id_prefix + response.question_id
    if place.run.format == "open" and response.choices:
        response.gold = [option_text(gold, response.choices) for gold in response.gold]
    return response


def _settings(log: Log, seen: _Seen, metric: str | None) -> dict[str, object]:
    """What a run keeps of a log. It stands under the task's and the dataset's name, since a run gathers many."""
    judges = {name: ", ".join(sorted(models)) for name, models in seen.judges.items()} | log.judges
    kept = as_settings(
        {"tool": log.tool, "model": log.model, "metric": metric, "judges": judges} | log.settings
    )
    # An empty `generation` says that all was left at its default, which is more than not knowing.
    return dict({"generation": {}} | kept if log.settings.get("generation") is not None else kept)


def _definitions(log: Log, place: Placement, graders: Graders, decided: Decision) -> Iterator[Definition]:
    if decided.defines and graders.primary and graders.primary == decided.metric:
        part = partial(Definition, place.run.benchmark, dataset=place.dataset, format=place.run.format)
        yield part("metric", storable(graders.primary))
        yield part("tool", log.tool)
        if scale := graders.scales.get(graders.primary):
            yield part("scale", str(scale))
    for name, value in log.definition.items():
        about = {"group_average": log.definition.get("group", ""), "unscored": ""}.get(name, place.dataset)
        yield Definition(place.run.benchmark, name, storable(value), storable(about))


def _claim(log: Log, run: RunKey, dataset: str, metric: str, value: float, questions: int | None) -> Claim:
    return Claim(
        run.benchmark, run.model, value, dataset, run.format, run.method, run.label, storable(metric),
        questions, origin="measured", source=f"{log.tool} log", with_run=True,
    )  # fmt: skip


def _claims(source: Source, log: Log, seen: _Seen, place: Placement, graders: Graders) -> Iterator[Claim]:
    """Yield the log's reported figures as claims.

    A later claim on a dataset replaces an earlier one, so it pools all parts so far, or is the fullest copy's.
    """
    pooled: dict[object, tuple[float, int]] = source.shared.setdefault("log figures", {})
    for name, value in log.other_figures.items():
        yield _claim(log, place.run, place.dataset, name, value, log.questions)
    for name, value in log.reported.items():
        metric, questions = name, log.questions or len(seen.ranked)
        if grader := graders.grader_of(name):
            if (scale := graders.scales.get(name)) and scale.holds(value):
                if scale != SHARE or name not in graders.right_or_wrong:  # also kept as the tool gives it
                    yield _claim(log, place.run, place.dataset, name, value, log.questions)
                metric, value = "accuracy" if grader == SOURCE else grader, 100 * scale.score(value)
        elif name not in graders.names and counts_answers(name, value):
            metric, value = f"{SOURCE}:{name}", 100 * value
        key = place.run, place.dataset, metric
        before, earlier = pooled.get(key, (0, 0))
        if earlier and place.extends:
            value, questions = (
                (before * earlier + value * questions) / (earlier + questions),
                earlier + questions,
            )
        if questions >= earlier:
            pooled[key] = value, questions
            yield _claim(
                log, place.run, place.dataset, metric, value, questions if earlier else log.questions
            )


def _note_decision(source: Source, entry: Entry, graders: Graders, decided: Decision) -> None:
    """Say where the other logs or the definition have overruled this log, and ask what none of them tells."""
    dataset, metric = entry.dataset, graders.primary
    if decided.label != entry.run.label:
        source.note(f"{entry.run.model} has logs with other settings, so this is labelled “{decided.label}”.")
    if decided.defines and metric and metric != decided.metric:
        source.warn(
            f"it lacks {decided.metric}, the metric of {dataset}, so it is listed apart; "
            "`leaderboard define --metric` chooses another."
        )
    elif entry.is_asked_for and not graders.was_asked_for:
        source.warn(
            f"its metric stays {metric}, as defined; `leaderboard define --metric` changes that for all runs.",
            dataset,
        )
    elif graders.assumes_direction:
        source.warn(
            f"is a higher {metric} better? Neither the log nor the name says, so that is assumed. If lower is better, "
            f"run `leaderboard define --scale 1:0 --dataset {shlex.quote(dataset)}`.",
            dataset,
        )


def _take_notes(source: Source, log: Log, seen: _Seen, graders: Graders) -> None:
    """Pass the log's notes on to the summary.

    Notes about a task name no model, so that the summary says them once for all models.
    """
    about_task = [*graders.notes(), *log.task_notes]
    for text in log.notes:
        source.note(text)
    if wanted := source.options["metric"]:
        offered: dict[str, bool] = source.shared.setdefault("log metrics", {})
        offered |= {name: is_named(name, wanted) for name in graders.names}
        if graders.names and not any(offered[name] for name in graders.names):
            about_task.insert(0, f"it has no metric named {wanted}.")
    if seen.failed:
        source.warn(
            f"{seen.failed:,} of {count(seen.responses, 'trial')} of {log.model} ended in an error."
            if log.is_agent
            else f"{seen.failed:,} of {count(seen.responses, 'call')} to {log.model or 'the model'} failed."
        )
    if not graders.names and seen.failed == seen.responses:
        source.warn("there is nothing to score.")
    elif not graders.names:
        outcome = (
            ", so they are graded by rules"
            if seen.with_gold
            else " and no gold answers, so they are unscored"
        )
        source.warn(f"its responses have no scores{outcome}.")
    if log.questions and len(seen.ranked) < log.questions:
        source.note(
            f"it holds {len(seen.ranked):,} of the {log.questions:,} questions that {log.tool} reports on."
        )
    if graders.names and (missing := [name for name in log.reported if name not in graders.names]):
        source.note(f"no row has {', '.join(missing)}, so the reported figure cannot be checked.")
    for text in about_task:
        tasks = source.shared.setdefault("log notes", {}).setdefault(text, {})
        tasks.setdefault(log.task, log.task if len(tasks) < _MOST_TASKS_NAMED else "Further tasks")
        source.note(text, tasks[log.task])
