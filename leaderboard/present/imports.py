"""What an import did, in sentences and a table."""

from collections import Counter

import pandas as pd

from leaderboard.actions.import_results.background import Step
from leaderboard.actions.import_results.job import ImportSummary
from leaderboard.actions.import_results.notes import condensed_failures
from leaderboard.actions.import_results.report import ImportReport, Move
from leaderboard.errors import Spelling, flag, spelled
from leaderboard.formats.options import ImportOptions
from leaderboard.present.grading import unsure_sentence
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import (
    Markup,
    Part,
    bullets,
    caption,
    foldout,
    join,
    link,
    notice,
    say,
    strong,
    tag,
)
from leaderboard.present.tables import Column, Table
from leaderboard.present.units import Units
from leaderboard.present.urls import HOME, address
from leaderboard.records import UNSPECIFIED, Alias, Claim, Conversion, ModelDetails
from leaderboard.text import count, preview
from leaderboard.view import FORMATS

_MOST_LINES = 30  # of each list on a page
_NOTES = "Notes"
_COLUMNS = {
    "accuracy (micro)": Column(
        "accuracy (micro)", "Score", "Over all the responses that were read: micro accuracy.", unit="%"
    ),
    "format": Column("format", text=lambda row: FORMATS.get(row.format, "Both")),
    "grader": Column("grader", "Graded by"),
    "unsure": Column("unsure", "Unsure verdicts"),
    "new": Column("new", "New responses"),
}
_FACTS = {
    Claim: ("reported figure",),
    Alias: ("model alias", "model aliases"),
    ModelDetails: ("model description",),
    Conversion: ("decision of convert", "decisions of convert"),
}


def control_name(keyword: str) -> str:
    """The name of an option's control on the upload form. An option that has no control stays a flag."""
    if keyword == "yes":
        return "“Delete these reviews”"
    return f"“{keyword.capitalize()}”" if keyword in ImportOptions.__annotations__ else flag(keyword)


def on_page(message: str) -> str:
    """The message with its options named as a page names them."""
    return spelled(message, control_name)


def progress(what: Part, step: Step) -> Markup:
    """A sentence, a bar, and the step under way. Until a share is known, the bar only moves."""
    amount = f"{step.done:,} of {step.total:,}" if step.total else f"{step.done:,}" if step.done else None
    bar = tag("progress", value=step.total and step.done, max=step.total)
    return tag("div", "", tag("p", "", what), bar, caption(join([step.doing, amount], ": ")), role="status")


def running(subject: str, step: Step) -> Markup:
    return progress(say("Importing **{}**. It goes on if you leave this page.", subject), step)


def ending(subject: str, outcome: ImportReport | str) -> Markup:
    """How an import ended, in a line or two. `outcome` is its report, or why it has none."""
    report = link("See the report.", address("data", {}))
    if isinstance(outcome, str) or not outcome.summary.read:
        why = outcome if isinstance(outcome, str) else outcome.summary.failed[0]
        said: list[Part] = [say("The import of **{}** failed. ", subject), preview(on_page(why), 300)]
        return tag("div", "", tag("p", "wrong", said), report, role="alert")
    summary = outcome.summary
    said = [say("Imported **{}**{}. ", subject, " in part" * bool(summary.failed))]
    if summary.failed:
        said.append(f"Left out: {preview(on_page(summary.failed[0]), 200)}")
    elif summary.warnings:
        said.append(f"The report has {count(len(summary.warnings), 'warning')} about the scores.")
    links = join([*_board_links(summary)[:3], report], " ")
    return tag("div", "", tag("p", "", said), links, role="status")


def report_blocks(outcome: ImportReport | str, name: str) -> Blocks:
    """An import's whole report on a page, or why it has none. `name` is that of its table."""
    if isinstance(outcome, str):
        yield notice(on_page(outcome), tone="bad")
        return
    summary = outcome.summary
    yield from refusals(summary)
    if summary.read:
        yield notice(strong(headline(summary)), " ", join(_board_links(summary), " "))
    if summary.runs:
        frame = runs_table(summary)
        keys = [str(key) for key in frame if key != "method" or set(frame.method) != {UNSPECIFIED}]
        yield Table(name, frame, [_COLUMNS.get(key, Column(key)) for key in keys])
    for title, lines in sections(outcome, control_name, most=_MOST_LINES).items():
        if title == _NOTES and not summary.dry_run:  # they bear on no score
            yield foldout(title, bullets(lines))
        else:
            yield join([strong(title), bullets(lines)])


def refusals(summary: ImportSummary) -> list[Markup]:
    return [notice(message, tone="bad") for message in failures(summary, control_name)[:_MOST_LINES]]


def _board_links(summary: ImportSummary) -> list[Markup]:
    boards = [] if summary.dry_run else dict.fromkeys(key.benchmark for key in summary.runs)
    return [link(f"See the board “{name}”.", address(HOME, {"benchmark": [name]})) for name in boards]


def headline(summary: ImportSummary) -> str:
    formats = ", ".join(dict.fromkeys(format for _, format, _ in summary.read))
    kinds = Counter(type(fact) for fact in summary.facts)
    things = [count(kinds[kind], *nouns) for kind, nouns in _FACTS.items() if kinds[kind]]
    if summary.runs or not things:
        responses = sum(responses for _, _, responses in summary.read)
        things.insert(0, f"{count(responses, 'response')} in {count(len(summary.runs), 'run')}")
    text = f"Read {', '.join(things)} from {count(len(summary.read), 'source')} ({formats})."
    if summary.dry_run:
        return f"{text} Nothing has been stored."
    if summary.runs and all(run.changes_nothing for run in summary.runs.values()):
        return f"{text} All of it was already stored."
    return text


def failures(summary: ImportSummary, spelling: Spelling = flag) -> list[str]:
    return [spelled(message, spelling) for message in condensed_failures(summary.failed)]


def runs_table(summary: ImportSummary) -> pd.DataFrame:
    """A row for each run that was read, without the columns that have nothing to say."""
    frame = pd.DataFrame(
        {
            **key._asdict(),
            "grader": run.grader,
            "accuracy (micro)": 99.9 if 99.9 < (run.accuracy or 0) < 100 else run.accuracy,  # not as perfect
            "on its scale": _on_scale(run.accuracy, run.scale),
            "unsure": run.unsure,
            "new": run.changes.added,
            "unchanged": run.changes.unchanged,
            "replaced": run.changes.replaced,
            "removed": run.changes.dropped,
            "read twice": run.changes.repeated,
            "verdicts added": run.changes.verdicts,
        }
        for key, run in sorted(summary.runs.items())
    )
    return frame[
        [name for name in frame if name in ("new", "accuracy (micro)") or frame[name].astype(bool).any()]
    ]


def _on_scale(accuracy: float | None, scale: str | None) -> str:
    units = Units(scale or "")
    return units.number(accuracy) + units.out_of if scale and accuracy is not None else ""


def sections(report: ImportReport, spelling: Spelling = flag, most: int = 60) -> dict[str, list[str]]:
    """Titled lists, each of at most `most` lines and a count of the rest."""
    summary = report.summary
    loss = [f"This import {summary.loss}."] if summary.loss else []
    titled = {
        "These bear on the scores": [spelled(note, spelling) for note in [*loss, *summary.warnings]],
        _NOTES: [spelled(note, spelling) for note in summary.notes],
        "Reported figures that differ from the rows": [_difference(*each) for each in report.differences],
        "Ranks that moved": list(map(_move, report.moves)),
        "Unsure verdicts": [
            f"{benchmark}: {said}" if method == UNSPECIFIED else f"{benchmark} ({method}): {said}"
            for (benchmark, method), found in report.doubts.items()
            if (said := unsure_sentence(found))
        ],
        "Skipped, as no reader knows them": summary.skipped,
    }
    return {
        title: lines if len(lines) <= most else [*lines[:most], f"and {len(lines) - most:,} more"]
        for title, lines in titled.items()
        if lines
    }


def _move(move: Move) -> str:
    if move.before is None:
        return f"{move.run} enters at place {move.after}."
    if move.after is None:
        return f"{move.run} leaves place {move.before}: it is now a partial run."
    return f"{move.run} moves from place {move.before} to {move.after}."


def _difference(claim: Claim, accuracy: float, questions: int) -> str:
    sample = f" on {count(claim.questions, 'question')}" if claim.questions else ""
    return (
        f"{claim.model}, {claim.dataset or 'overall'}: the log reports {claim.metric} {claim.value:.2f}{sample}, "
        f"but its rows give {accuracy:.2f} on {count(questions, 'question')}."
    )
