"""`leaderboard run`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from leaderboard.cli import options, output
from leaderboard.cli.flag_groups import Flags
from leaderboard.formats.options import column_map

_QUESTIONS = "A file or folder of questions, hf://datasets/OWNER/NAME/PATH, `osq-bench` or `elementary`."
_MAX_TOKENS = "The longest reply. Default: 1024, and 16384 for one that this cuts off; elementary, 50."
_METHOD = "zero-shot, K-shot (5-shot), cot, cot-3-turn, expert, self-critique or cot@K (cot@8)."
_EXAMPLES = "For K-shot: where to draw examples from. Default: the other questions."
_THRESHOLD = "For cot@K: the share of the votes that the majority needs. Default: 0.5."
_VALIDATION = "For cot@K: choose the threshold on these questions."


class _Asking(Flags):
    model: Annotated[str, Option(help="Its name on the server or, with --local, on Hugging Face.")]
    source: Annotated[
        Path | None, Option("--from", help="A local copy of the questions, instead of a download.")
    ] = None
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
    max_tokens: Annotated[int | None, Option(help=_MAX_TOKENS)] = None
    temperature: Annotated[
        float | None, Option(help="Default: 0; for trials and the chains of cot@K, 0.7.")
    ] = None


class _Judging(Flags):
    judge: Annotated[
        str | None,
        Option(metavar="MODEL", help="Have this model settle the open answers that the rules are unsure of."),
    ] = None
    judge_base_url: Annotated[str | None, Option(help="The judge's server. Default: where the model is.")] = (
        None
    )
    judge_api_key_env: Annotated[
        str | None, Option(metavar="NAME", help="The variable that holds the key for the judge's server.")
    ] = None
    judge_local: Annotated[bool, Option("--judge-local", help="Run the judge here, as --local does.")] = False
    judge_prompt: Annotated[str, Option(help="As for grade: full, brief (for small judges), or a file.")] = (
        "full"
    )


def run(
    questions: Annotated[str, Argument(help=_QUESTIONS)],
    flags: _Asking,
    columns: options.Columns = None,
    *,
    judging: _Judging,
    extras: options.Extras,
    where: options.Where,
    replace: Annotated[bool, Option("--replace", help="Ask again, and overwrite the stored run.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the first prompt, and estimate calls, tokens and cost.")
    ] = False,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Ask a model, grade its answers, and store them. The same command resumes."""
    from leaderboard.actions.run import run_and_report
    from leaderboard.actions.run.question_sets import is_osq_bench

    with output.resumable(), output.staged_progress() as progress:
        outcome = run_and_report(
            questions,
            db=db,
            columns=column_map(columns),
            replace=replace,
            dry_run=dry_run,
            progress=progress,
            warn=output.complain,
            **flags,
            **judging,
            **extras,
            **where,
        )
    done, tell = outcome.table, output.complain if as_json else output.say
    if dry_run and outcome.prompt and not as_json:
        output.say(f"The first prompt:\n\n{outcome.prompt}\n")
    counts = [name for name in done.columns if not name.endswith("cost")]  # a note gives the cost
    always = "correct" if "asked" in done and done.asked.any() else None
    output.report(done, as_json, [name for name in counts if done[name].any() or name == always])
    for note in outcome.spelled_notes():
        tell(note)
    if dry_run:
        tell("Input tokens are estimated from the prompts' length. Nothing was asked or stored.")
    elif not as_json:
        if is_osq_bench(questions):
            _show_answer(db, done.iloc[0])
        output.say("`leaderboard rank` and the dashboard now show it.")


def _show_answer(path: Path | None, run: Any) -> None:
    from leaderboard.actions import Database
    from leaderboard.actions.claims.reported import figures
    from leaderboard.actions.gap import gaps_and_habits
    from leaderboard.actions.scope import scope_of
    from leaderboard.actions.standing import among_published
    from leaderboard.cli import terminal
    from leaderboard.present.standing import answer
    from leaderboard.view import View

    db = Database(path)
    scope = scope_of(db, View(run.benchmark, models=[run.model], methods=[run.method], label=run.label))
    output.say("")
    terminal.show(answer(scope, gaps_and_habits(db, scope), among_published(scope, figures(db))))
    output.say("")
