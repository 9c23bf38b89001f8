"""`leaderboard explain`."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from leaderboard.cli import options, output
from leaderboard.cli.flag_groups import Flags
from leaderboard.view import ResponseFilters, View, view_of

if TYPE_CHECKING:
    from leaderboard.records import Response, Verdict

_SHORT = 600


class _Filters(Flags):
    declared = options.filter_flags(ResponseFilters)


def explain(
    question_id: Annotated[str, Argument(help="The question's id.")],
    filters: _Filters,
    full: Annotated[
        bool, Option("--full", help="Print whole replies, prompts, transcripts and the judge's exchange.")
    ] = False,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Show why each response to a question was marked as it was."""
    from leaderboard.actions import Database
    from leaderboard.actions.explain import explain, explained
    from leaderboard.present.questions.cards import asked
    from leaderboard.text.options import option_label

    if as_json:
        return output.report(explain(question_id, db=db, **filters), as_json)
    found = explained(Database(db), view_of(filters), question_id)
    if not found:
        output.say("No selected run has answered this question.")
    for (name, text, pictures, choices), group in groupby(
        found, lambda pair: (pair[0].dataset, asked(pair[0]), pair[0].pictures, pair[0].choices)
    ):
        output.say(f"== {name} / {question_id}\n{text or '(the question was not recorded)'}")
        for picture in pictures or []:
            output.say(f"  {picture['text']}")
        for index, choice in enumerate(choices or []):
            output.say(f"  {option_label(index)}. {choice}")
        for response, verdict in group:
            _show(response, verdict, full)
        output.say()
    return None


def _show(response: Response, counted: Verdict, full: bool) -> None:
    from leaderboard.cli import terminal
    from leaderboard.present.phrases import outcome, transcript
    from leaderboard.present.questions.transcript import steps, verifier
    from leaderboard.records import NO_REASON, which_response
    from leaderboard.text.answers import answer_text, gold_text
    from leaderboard.text.outline import is_trial

    def field(name: str, text: str | None) -> None:
        text = "not recorded" if text is None else text
        if len(text) > _SHORT and not full:
            text = f"{text[: _SHORT // 2]} […] {text[-_SHORT // 2 :]}"
        output.say(f"  {name + ':':<12}{indent(text, ' ' * 14, lambda line: True)[14:]}")

    def evidence(part: object) -> None:
        for line in terminal.lines(part, unfolded=full):
            output.say(f"  {line}".rstrip())

    urls = replace(terminal.urls_for("questions", View()), state={"whole": ["1"]} if full else {})
    which = which_response(response.variant, response.trial, response.attempt)
    output.say(f"\n{response.run}{', ' + which if which else ''}: {outcome(counted)}")
    if has_transcript := is_trial(response):
        evidence(steps(urls, response))
    elif full:
        field("Prompt", None if response.prompt is None else transcript(response.prompt))
    scored = [step for step in response.steps or () if step.get("kind") == "option"]
    if not has_transcript and (response.response is not None or not scored):
        field("Reply", response.response)
    for step in scored:
        score = "none" if (value := step.get("score")) is None else f"{value:.2f}"
        field("Option", f"{step.get('title')}. {step.get('text')} (log-likelihood {score})")
    if counted.extracted is not None:
        field("Read as", answer_text(counted.extracted, response.run.format, response.choices))
    if response.gold or not has_transcript:
        field("Gold", gold_text(response))
    for verdict in response.verdicts if counted in response.verdicts else [*response.verdicts, counted]:
        judge = f" ({verdict.author or verdict.judge_model})" if verdict.author or verdict.judge_model else ""
        counts = ", which counts" if verdict is counted else ", set aside" if verdict.set_aside else ""
        field(
            "Verdict", f"{outcome(verdict)} by {verdict.grader}{judge}{counts}. {verdict.reason or NO_REASON}"
        )
        if full and verdict.prompt is not None:
            field("Judge saw", transcript(verdict.prompt))
        if full and verdict.reply is not None:
            field("Judge said", verdict.reply)
    evidence(verifier(urls, response))
