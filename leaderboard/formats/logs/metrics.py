"""From a tool's scores to verdicts. A score is never rounded unless the user gives a threshold."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from leaderboard.errors import option
from leaderboard.formats.logs.samples import Log, Score
from leaderboard.formats.logs.survey import Decision
from leaderboard.formats.metric_scales import GRADED, facing, higher_is_better, lower_is_better, scale_cure
from leaderboard.formats.options import ReadOptions
from leaderboard.records import SOURCE, Response, Status, Verdict
from leaderboard.scales import FAILED, NO_SCALE, SHARE, Scale
from leaderboard.text import preview

# Continuous metrics, which are not right or wrong even in a log where each value happens to be 0 or 1.
_DEGREES = re.compile(
    r"bleu|rouge|meteor|chrf|perplexity|bits_per|bert_?score|toxic|(?<![a-z])(f1|[wct]er|mc2)(?![a-z])", re.I
)
# HELM's statistics about a call, which it stores among those about the answer.
BOOKKEEPING = re.compile(
    r"num_|finish_reason_|training_|inference_|batch_size|prompt_truncated|max_prob|logprob|predicted_index"
)
_SHARES = re.compile(r"acc|match|pass|correct|(?<![a-z])q?em(?![a-z])", re.I)


@dataclass
class Spread:
    """The values that one metric takes in one log."""

    whole: int = 0  # 0 or 1
    partial: int = 0  # between them
    beyond: int = 0  # outside them
    not_numbers: int = 0
    failed: int = 0  # those of `beyond` that are -1
    ends: tuple[float, ...] = ()  # the least and the greatest of the other numbers

    def add(self, value: float | None) -> None:
        if value == FAILED:
            self.failed += 1
        elif value is not None and math.isfinite(value):
            self.ends = (min((value, *self.ends)), max((value, *self.ends)))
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
    """Whether `wanted` names the metric. `exact_match,strict` answers to itself, to `exact_match` and to `strict`."""
    wanted = wanted.removeprefix(f"{SOURCE}:").removesuffix(",none").removesuffix("/accuracy").casefold()
    return wanted in (metric.casefold(), *re.split("[,/]", metric.casefold()))


def preferred_metrics(log: Log, spreads: dict[str, Spread], wanted: str | None) -> list[str]:
    """A log's metrics, the one that it would be ranked by first. No score decides that.

    The user's choice leads, then what the tool or the name calls an accuracy, and then the tool's own order.
    """

    def rank(name: str) -> tuple[bool, ...]:
        is_accuracy = name in log.accuracies or (counts_answers(name, 1) and not lower_is_better(name))
        return (
            name != wanted,
            not (wanted and is_named(name, wanted)),
            not spreads[name].ends,
            not is_accuracy,
            is_a_degree(name) or lower_is_better(name),
        )

    return sorted((name for name in dict.fromkeys([*log.metrics, *spreads]) if name in spreads), key=rank)


class _Use(NamedTuple):
    """What a grader makes of a metric."""

    metric: str
    cut: bool  # by the threshold


class Graders:
    """Turns a log's metrics into graders.

    `source` is a log's primary metric. Where it has several, each is `source:NAME` too.

    A grader that a threshold has cut keeps its values under the same name with `:graded`.
    """

    def __init__(
        self,
        log: Log,
        spreads: dict[str, Spread],
        options: ReadOptions,
        decided: Decision,
        *,
        all_failed: bool,
    ) -> None:
        self._log, self._spreads, self._threshold = log, spreads, options["threshold"]
        self._given = None if options["scale"] is None else Scale.parse(options["scale"])
        self.names = [name for name in dict.fromkeys([*log.metrics, *spreads]) if name in spreads]
        self.right_or_wrong = [name for name in self.names if self._is_right_or_wrong(name)]
        wanted, self._decided = options["metric"], decided
        preferred = preferred_metrics(log, spreads, wanted)
        self.primary = decided.metric if decided.metric in spreads else next(iter(preferred), None)
        self.was_asked_for = bool(wanted and self.primary and is_named(self.primary, wanted))
        # The metrics whose values are scores, each with its scale.
        self.scales = {name: scale for name in self.names if (scale := self._scale(name))}
        self._judged = [name for name in self.names if name in self.scales or self._is_cut(name)]
        # Where every call failed, the run still counts by `source`, so that a retry's verdicts will count.
        metrics = {SOURCE: self.primary or ""} if self.primary is not None or all_failed else {}
        if len({*self.names, *log.reported}) > 1:
            metrics |= {f"{SOURCE}:{name}": name for name in self._judged}
        self._graders = {
            grader: _Use(name, name in spreads and self._is_cut(name)) for grader, name in metrics.items()
        }
        self._graders |= {
            f"{grader}:{GRADED}": _Use(name, False)
            for grader, (name, cut) in self._graders.items()
            if cut and name in self.scales
        }

    def verdicts(self, response: Response, scores: dict[str, Score]) -> list[Verdict]:
        return [
            self._verdict(grader, use, scores.get(use.metric), response)
            for grader, use in self._graders.items()
        ]

    def grader_of(self, metric: str) -> str | None:
        """The grader whose mean is the metric's own, uncut."""
        return next((grader for grader, use in self._graders.items() if use == (metric, False)), None)

    def refusal(self) -> str | None:
        """A value of the primary metric that the user's scale does not hold."""
        if self._given and self._takes_given_scale(name := self.primary or ""):
            for value in self._spreads[name].ends:
                if not self._given.holds(value):
                    cure = f"widen {option('scale')}, or choose another metric with {option('metric')}"
                    return f"{name} has the value {value:g}, outside the scale {self._given.words}; {cure}"
        return None

    @property
    def assumes_direction(self) -> bool:
        """Whether nothing says which way the primary metric runs, so that higher is taken as better."""
        name = self.primary or ""
        is_told = (
            self._decided.scale or self._takes_given_scale(name) or self._stated_direction(name) is not None
        )
        return name in self._judged and not is_told

    def notes(self) -> Iterator[str]:
        primary = str(self.primary)
        if self.primary in self._judged:
            others = ", ".join(
                grader
                for grader, use in self._graders.items()
                if use.metric != primary or grader == f"{SOURCE}:{GRADED}"
            )
            how = f", {self.scales[primary].words}" if self._written(primary) else ""
            how += f", at a threshold of {self._threshold:g}" if self._is_cut(primary) else ""
            kept = f" Also kept, for {option('metric')} or {option('grader')}: {others}." if others else ""
            yield f"the verdicts are from {self._log.tool}'s metric {primary}{how}.{kept}"
            if primary not in self.scales:
                yield f"only the threshold's verdicts are kept; add {option('scale')} to keep the scores too."
            elif self._given and not self._takes_given_scale(primary):
                yield f"{option('scale')} was not applied to {primary}; name its metric with {option('metric')}."
        if unused := [name for name in self.names if name not in self._judged]:
            outcome = "gave no verdicts" if self.primary in self._judged else "nothing is scored"
            cure = "a score is one number a response, so use `leaderboard grade`"
            if numeric := [name for name in unused if self._spreads[name].ends]:
                ends = self._spreads[numeric[0]].ends
                cure = (
                    f"name one with {option('metric')} NAME; for {numeric[0]}, {scale_cure(ends)}, "
                    f"or {option('threshold')} X to turn it into verdicts"
                )
            verb = "is" if len(unused) == 1 else "are"
            yield f"{', '.join(unused)} {verb} not from 0 to 1, and {outcome}; {cure}."

    def _is_right_or_wrong(self, name: str) -> bool:
        spread = self._spreads[name]
        return (
            not (is_a_degree(name) or spread.beyond) and spread.whole >= spread.partial + spread.not_numbers
        )

    def _stated_direction(self, name: str) -> bool | None:
        """Whether lower is better, as a log of this dataset says, or else the metric's name. None if neither does."""
        if name == self._decided.metric and self._decided.lower_is_better is not None:
            return self._decided.lower_is_better
        if name in self._log.lower_is_better:
            return self._log.lower_is_better[name]
        if name in self._log.accuracies or higher_is_better(name):
            return False
        return lower_is_better(name) or None

    def _is_lower(self, name: str) -> bool:
        return bool(self._stated_direction(name))

    def _takes_given_scale(self, name: str) -> bool:
        """Whether the user's scale applies to this metric.

        A folder's other tasks may be scored from 0 to 1, so the scale goes only where it must be meant.
        """
        if not (self._given and name in self._spreads):
            return False
        spread = self._spreads[name]
        is_beyond = not all(map(SHARE.holds, spread.ends))
        if name != self.primary:
            return is_beyond and all(map(self._given.holds, spread.ends))
        is_share = sorted(self._given) == [0, 1] and name not in self.right_or_wrong
        return (
            self.was_asked_for or is_beyond or is_share or (self._given.holds(FAILED) and bool(spread.failed))
        )

    def _scale(self, name: str) -> Scale | None:
        spread = self._spreads[name]
        if self._given and self._takes_given_scale(name):
            return facing(self._given, self._is_lower(name))
        if name == self._decided.metric and self._decided.scale:
            defined = Scale.parse(self._decided.scale)
            return defined if all(map(defined.holds, spread.ends)) else None
        # A metric that is only ever 1 or -1 may well mean right and wrong.
        is_share = (
            spread.ends
            and all(map(SHARE.holds, spread.ends))
            and not (spread.failed and min(spread.ends) == 1)
        )
        return facing(SHARE, self._is_lower(name)) if is_share or name in self.right_or_wrong else None

    def _written(self, name: str) -> str | None:
        """The metric's scale as it is stored. A plain share has none."""
        scale = self.scales.get(name)
        return str(scale) if scale and (scale != SHARE or self._takes_given_scale(name)) else None

    def _is_cut(self, name: str) -> bool:
        """Whether the threshold applies: to every metric from 0 to 1, and to the primary one on any scale."""
        spread = self._spreads[name]
        if self._threshold is None or (name in self.right_or_wrong and not spread.partial):
            return False
        return bool(spread.whole + spread.partial + spread.beyond) and (
            name == self.primary or not spread.beyond
        )

    def _verdict(self, grader: str, use: _Use, score: Score | None, response: Response) -> Verdict:
        usage, scale = response.usage or {}, None if use.cut else self._written(use.metric)
        if score is None and "error" in usage:
            reason = f"The {'trial' if self._log.is_agent else 'call'} failed: {preview(usage['error'], 300)}"
            return Verdict(grader, None, "error", reason=reason, scale=scale)
        score = score or Score(math.nan)
        earned, status, reason = self._decide(use, score.value)
        if earned == 0 and not (score.answered and (score.extracted or response.response != "")):
            status = "truncated" if usage.get("finish_reason") == "length" else "no_answer"
            reason += " It found no answer."
        if score.explanation:
            reason += f" {score.explanation}"
        return Verdict.scoring(
            grader,
            earned,
            status=status,
            extracted=score.extracted,
            reason=reason,
            judge_model=score.judge_model,
            prompt=score.judge_prompt,
            reply=score.judge_reply,
            scale=scale,
        )

    def _decide(self, use: _Use, value: float | None) -> tuple[float | None, Status, str]:
        name, scale = use.metric, self.scales.get(use.metric)
        metric = f"{self._log.tool}'s metric {name}"
        if value is None:
            return None, "unjudged", f"{metric} is not one number."
        if not math.isfinite(value):
            return None, "unjudged", f"{metric} gave no score."
        if scale and scale.is_failure(value) and (not use.cut or self._takes_given_scale(name)):
            return None, "error", f"{metric} is {value:g}, which stands for a failed call."
        if self._threshold is not None and use.cut:
            direction = scale or facing(SHARE, self._is_lower(name))
            bound = f"{'at most' if direction.span < 0 else 'at least'} {self._threshold:g}"
            correct = direction.reaches(value, self._threshold)
            return float(correct), "scored", f"{metric} is {value:g}; {bound} counts as correct."
        if scale is None:
            return None, "unjudged", f"{metric} is {value:g}{NO_SCALE}"
        if value in (0, 1) and name in self.right_or_wrong and scale == SHARE:
            return value, "scored", f"{metric} marked it {'right' if value else 'wrong'}."
        return scale.score(value), "scored", f"{metric} is {value:g}."
