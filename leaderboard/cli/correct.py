"""`leaderboard correct`."""

from typing import Annotated

from typer import Argument, Option

from leaderboard.cli import options, output


def correct(
    question_id: Annotated[str, Argument(help="The question's id, in any run.")],
    gold: Annotated[
        list[str] | None,
        Option(
            metavar="TEXT",
            help="The right answer: a text, or an option's text or letter. Repeat it to accept several.",
        ),
    ] = None,
    exclude: Annotated[bool, Option("--exclude", help="Leave the question out of every score.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take back the question's latest change.")] = False,
    reason: Annotated[str, Option(help="Why. Needed, but for an undo.", show_default=False)] = "",
    author: options.Author = None,
    benchmark: Annotated[str | None, Option(help="Needed when there are several.")] = None,
    dataset: Annotated[str | None, Option(help="Needed when several have this id.")] = None,
    db: options.Db = None,
) -> None:
    """Correct a question's gold answer, or leave it out, for every run."""
    from leaderboard.actions import Database
    from leaderboard.actions.correct import change_question, find_question
    from leaderboard.present.corrections import outcome

    number = find_question(Database(db), question_id, benchmark, dataset)
    output.say(outcome(change_question(Database(db), number, gold, exclude, undo, author, reason)))
