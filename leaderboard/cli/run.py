"""`leaderboard run`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from leaderboard.cli import options, output
from leaderboard.cli.flag_groups import Flags
from leaderboard.formats.options import column_map

_METHOD = "zero-shot, K-shot (5-shot), cot, cot-3-turn, expert, self-critique or cot@K (cot@8)."
_EXAMPLES = "For K-shot: where to draw examples from. Default: the other questions."
_THRESHOLD = "For cot@K: the share of the votes that the majority needs. Default: 0.5."
_VALIDATION = "For cot@K: choose the threshold on these questions."


class _Asking(Flags):
    model: Annotated[str, Option(help="Its name on the server or, with --local, on Hugging Face.")]
    name: Annotated[str | None, Option(help="Its name on the board. Default: the same.")] = None
    benchmark: Annotated[str | None, Option(help="The board to join. Default: the file's name.")] = None
    label: Annotated[str, Option(help="Tells this run from another that is otherwise the same.")] = ""
    format: Annotated[Literal["mcq", "open"] | None, Option(help="Ask only this format. Default: both.")] = (
        None
    )
    method: Annotated[str, Option(help=_METHOD)] = "zero-shot"
    examples: Annotated[Path | None, Option(help=_EXAMPLES)] = None
    threshold: Annotated[float | None, Option(help=_THRESHOLD)] = None
    validation: Annotated[Path | None, Option(help=_VALIDATION)] = None
    trials: Annotated[int, Option(help="Ask each question this many times.")] = 1
    sample: Annotated[int | None, Option(help="Ask only this many questions, drawn from every dataset.")] = (
        None
    )
    rotate_options: Annotated[
        bool, Option("--rotate-options", help="Also put the right answer in each other position.")
    ] = False
    size: Annotated[int | None, Option(help="For elementary: arguments a template. Default: 40.")] = None
    seed: Annotated[
        int, Option(help="Decides the sample, the examples, sampling and elementary's words.")
    ] = 0
    max_tokens: Annotated[int | None, Option(help="The longest reply. Default: 1024; elementary, 50.")] = None
    temperature: Annotated[float | None, Option(help="Default: 0; for the chains of cot@K, 0.7.")] = None


def run(
    questions: Annotated[str, Argument(help="A file or folder of questions, or `elementary`.")],
    flags: _Asking,
    columns: options.Columns = None,
    *,
    extras: options.Extras,
    where: options.Where,
    replace: Annotated[bool, Option("--replace", help="Ask again, and overwrite the stored run.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the first prompt, and estimate calls, tokens and cost.")
    ] = False,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Ask a model, grade its answers by rules, and store them. The same command resumes."""
    from leaderboard.actions.run import run_and_report

    with output.resumable(), output.staged_progress() as progress:
        outcome = run_and_report(
            questions,
            db=db,
            columns=column_map(columns),
            replace=replace,
            dry_run=dry_run,
            progress=progress,
            **flags,
            **extras,
            **where,
        )
    done, tell = outcome.table, output.complain if as_json else output.say
    if dry_run and outcome.prompt and not as_json:
        output.say(f"The first prompt:\n\n{outcome.prompt}\n")
    counts = [name for name in done.columns if not name.endswith("cost")]  # a note gives the cost
    output.report(done, as_json, [name for name in counts if done[name].any() or name == "correct"])
    for note in outcome.spelled_notes():
        tell(note)
    if dry_run:
        tell("Input tokens are estimated from the prompts' length. Nothing was asked or stored.")
    elif not as_json:
        output.say("`leaderboard rank` and the dashboard now show it.")
