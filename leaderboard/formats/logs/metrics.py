"""From a tool's scores to verdicts. A score is never rounded unless the user gives a threshold."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from leaderboard.errors import option
from leaderboard.formats.base import ReadOptions
from leaderboard.formats.logs.samples import Log, Score
from leaderboard.records import SOURCE, Response, Status, Verdict
from leaderboard.text import count, preview

# Continuous metrics, which are not right or wrong even in a log where each value happens to be 0 or 1.
_DEGREES = re.compile(
    r"bleu|rouge|meteor|chrf|perplexity|bits_per|bert_?score|toxic|(?<![a-z])(f1|[wct]er|mc2)(?![a-z])", re.I
)
# HELM's statistics about a call, which it stores among those about the answer.
BOOKKEEPING = re.compile(
    r"num_|finish_reason_|training_|inference_|batch_size|prompt_truncated|max_prob|logprob|predicted_index"
)
_SHARES = re.compile(r"acc|match|pass|correct|(?<![a-z])q?em(?![a-z])", re.I)
_ERROR_RATE = re.compile(r"toxic|(?<![a-z])([wcmt]er|loss|brier|distance)(?![a-z])", re.I)


@dataclass
class Spread:
    """The values that one metric takes in one log."""

    whole: int = 0  # 0 or 1
    partial: int = 0  # between them
    beyond: int = 0  # outside them
    not_numbers: int = 0

    def add(self, value: float | None) -> None:
        if value is None:
            self.not_numbers += 1
        elif value in (0, 1):
            self.whole += 1
        elif 0 < value < 1:
            self.partial += 1
        elif math.isfinite(value):
            self.beyond += 1


def is_a_degree(metric: str) -> bool:
    return bool(_DEGREES.search(metric))


def counts_answers(metric: str, value: float) -> bool:
    """Whether a reported figure with no rows is, by its name and size, a share of right answers."""
    return 0 <= value <= 1 and bool(_SHARES.search(metric)) and not is_a_degree(metric)


def is_named(metric: str, wanted: str) -> bool:
    """`exact_match,strict` answers to itself, to `exact_match` and to `strict`."""
    wanted = wanted.removeprefix(f"{SOURCE}:").removesuffix(",none").removesuffix("/accuracy").casefold()
    return wanted in (metric.casefold(), *re.split("[,/]", metric.casefold()))


class Graders:
    """`source` is a log's primary metric. Where it has several, each is `source:NAME` too."""

    def __init__(
        self, log: Log, spreads: dict[str, Spread], options: ReadOptions, *, all_failed: bool
    ) -> None:
        self._tool, self._spreads, self._threshold = log.tool, spreads, options.threshold
        self.names = [name for name in dict.fromkeys([*log.metrics, *spreads]) if name in spreads]
        self.right_or_wrong = [name for name in self.names if self._is_right_or_wrong(name)]
        wanted = options.metric
        asked = sorted(
            (name for name in self.names if wanted and is_named(name, wanted)),
            key=lambda name: name != wanted,
        )
        self.was_asked_for = bool(asked)
        numeric = [name for name in self.names if not spreads[name].not_numbers]
        self.primary = next(iter(asked or self.right_or_wrong or numeric or self.names), None)
        self._judged = [name for name in self.names if name in self.right_or_wrong or self._is_cut(name)]
        # Where every call failed, the run still counts by `source`, so that a retry's verdicts will count.
        self._graders = {SOURCE: self.primary or ""} if self.primary is not None or all_failed else {}
        if len({*self.names, *log.reported}) > 1:
            self._graders |= {f"{SOURCE}:{name}": name for name in self._judged}

    def verdicts(self, response: Response, scores: dict[str, Score]) -> list[Verdict]:
        return [
            self._verdict(grader, name, scores.get(name), response) for grader, name in self._graders.items()
        ]

    def notes(self) -> Iterator[str]:
        if self.primary in self._judged:
            others = ", ".join(grader for grader, name in self._graders.items() if name != self.primary)
            cut = f", at a threshold of {self._threshold:g}" if self._is_cut(str(self.primary)) else ""
            kept = f" Also kept, for {option('metric')} or {option('grader')}: {others}." if others else ""
            yield f"the verdicts are from {self._tool}'s metric {self.primary}{cut}.{kept}"
        if degrees := [name for name in self.names if name not in self._judged]:
            outcome = "gave no verdicts" if self.primary in self._judged else "nothing is scored"
            cure = f"{option('metric')} NAME {option('threshold')} X turns one into verdicts"
            if all(self._spreads[name].not_numbers for name in degrees):
                cure = f"{option('threshold')} needs one number a response, so use `leaderboard grade`"
            one = len(degrees) == 1
            yield f"{', '.join(degrees)} {'is' if one else 'are'} not right or wrong, and {outcome}; {cure}."
        for name in self.right_or_wrong:
            if (partial := self._spreads[name].partial) and self._threshold is None:
                yield (
                    f"{name} gives partial credit to {count(partial, 'response')}, left unscored; "
                    f"{option('threshold')} X counts a score of at least X as correct."
                )

    def _is_right_or_wrong(self, name: str) -> bool:
        spread = self._spreads[name]
        return (
            not (is_a_degree(name) or spread.beyond) and spread.whole >= spread.partial + spread.not_numbers
        )

    def _is_cut(self, name: str) -> bool:
        """Whether the threshold applies: to every metric from 0 to 1, and to the primary one on any scale."""
        spread = self._spreads[name]
        if self._threshold is None or (name in self.right_or_wrong and not spread.partial):
            return False
        return bool(spread.whole + spread.partial + spread.beyond) and (
            name == self.primary or not spread.beyond
        )

    def _verdict(self, grader: str, name: str, score: Score | None, response: Response) -> Verdict:
        usage = response.usage or {}
        if score is None and "error" in usage:
            return Verdict(grader, None, "error", reason=f"The call failed: {preview(usage['error'], 300)}")
        score = score or Score(math.nan)
        correct, reason = self._decide(name, score.value)
        status: Status = "unjudged" if correct is None else "scored"
        if correct is False and not (score.answered and (score.extracted or response.response != "")):
            status = "truncated" if usage.get("finish_reason") == "length" else "no_answer"
            reason += " It found no answer."
        if score.explanation:
            reason += f" {score.explanation}"
        return Verdict(
            grader,
            correct,
            status,
            score.extracted,
            reason,
            judge_model=score.judge_model,
            prompt=score.judge_prompt,
            reply=score.judge_reply,
        )

    def _decide(self, name: str, value: float | None) -> tuple[bool | None, str]:
        metric = f"{self._tool}'s metric {name}"
        if value is None:
            return None, f"{metric} is not one number."
        if not math.isfinite(value):
            return None, f"{metric} gave no score."
        if self._threshold is not None and self._is_cut(name):
            lower = bool(_ERROR_RATE.search(name))
            correct = value <= self._threshold if lower else value >= self._threshold
            bound = f"{'at most' if lower else 'at least'} {self._threshold:g}"
            return correct, f"{metric} is {value:g}; {bound} counts as correct."
        if value in (0, 1) and name in self.right_or_wrong:
            return bool(value), f"{metric} marked it {'right' if value else 'wrong'}."
        return None, f"{metric} is {value:g}, which is neither right nor wrong without a threshold."
