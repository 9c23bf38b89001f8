"""The pages, and addresses on them. An address holds all of a page's state, so every view can be linked to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qs, urlencode

from leaderboard.analysis.scope import Scope
from leaderboard.view import Query, View, run_name


class Entry(NamedTuple):
    title: str
    question: str
    menu: str = ""  # the tab that holds it, if it is not one itself


# Each is the file pages/NAME.py, at the URL /NAME.
PAGES = {
    "leaderboard": Entry("Leaderboard", "Which model is best, and how sure is that?"),
    "gap": Entry("Format gap", "How much of a score is owed to the choices?"),
    "robustness": Entry("Robustness", "Does a score survive changes that should not matter?"),
    "compare": Entry("Compare", "Is the difference between two runs more than noise?"),
    "questions": Entry("Questions", "Why was this answer marked as it was?"),
    "model": Entry("Model", "What is known about one model?"),
    "audit": Entry("Audit", "Is anything wrong with the test itself?", "Checks"),
    "judges": Entry("Judges", "Can the grader be trusted?", "Checks"),
    "claims": Entry("Claims", "Do reported figures reproduce?", "Checks"),
    "data": Entry("Data", "Where do these results come from?"),
}
HOME = "leaderboard"
# What names one response on the Questions page, and how it is shown.
_WHICH = ("variant", "trial", "attempt")
_RESPONSE = ("question", "in", "no", "run", *_WHICH)
_BESIDE = ("beside", *(f"beside_{name}" for name in _WHICH))
_EVIDENCE = (*_RESPONSE, *_BESIDE, "whole", "turn", "answers_page", "answers_sort")


def changed(query: Query, changes: Mapping[str, Any]) -> Query:
    """None removes a parameter, and a list or tuple repeats it."""
    merged = {**query, **changes}
    listed = {name: value if isinstance(value, list | tuple) else [value] for name, value in merged.items()}
    return {
        name: list(map(str, values)) for name, values in listed.items() if values and values[0] is not None
    }


def address(page: str, query: Query) -> str:
    return f"./{'' if page == HOME else page}?{urlencode(query, doseq=True, safe=':@')}".removesuffix("?")


@dataclass(frozen=True)
class Urls:
    """Addresses as seen from one page. Each carries the view, so a number is the same where its link lands."""

    page: str
    view: View
    state: Query  # the page's own parameters, such as the order of a table
    colours: Mapping[str, str]  # by model
    pinned: tuple[str, ...] = ()  # the datasets of the overall score, where the view alone does not give them
    # The address of a page with these parameters. It is empty where a site or a terminal has no such page.
    locate: Callable[[str, Query], str] = address
    medium: Literal["dashboard", "site", "terminal"] = "dashboard"
    may_write: bool = True
    picture: Callable[[str], str] = lambda digest: ""  # the address of a stored picture, if it can be shown

    @property
    def on_site(self) -> bool:
        """Whether the page is a published file, whose reader can run no command."""
        return self.medium == "site"

    def get(self, name: str, default: str = "") -> str:
        return self.state.get(name, [default])[-1]

    def whole_number(self, name: str, default: int = 0) -> int:
        text = self.get(name)
        return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else default

    def under(self, view: View) -> "Urls":
        return replace(self, view=view)

    def on(self, board: Scope) -> "Urls":
        """For the numbers of a board."""
        return replace(self, view=board.view, pinned=board.pinned)

    def here(self, **changes: Any) -> str:
        return self.locate(self.page, changed(self.view.query() | self.state, changes))

    def to_form(self, **changes: Any) -> str:
        """The address of a form on this page. It is empty for a read-only visitor, so `offer` leaves it out."""
        return self.here(**changes) if self.may_write else ""

    def to_upload(self) -> str:
        """The address of the page for adding results. Like `to_form`, it is empty for a read-only visitor."""
        return self.to("data") if self.may_write else ""

    def to_do(self, *words: object) -> list[object]:
        """Words that tell the reader to run a command or use a form. A read-only visitor and a site get none."""
        return list(words) if self.may_write else []

    def to(self, page: str, /, **changes: Any) -> str:
        """A choice of models belongs to the page that offers it. The rest of the view follows the user."""
        view = replace(self.view, models=(), label=None)
        if changes.get("benchmark", view.benchmark) != view.benchmark:
            view = view.for_any_benchmark()
        return self.locate(page, changed(view.query(), changes))

    def questions(self, run: Any = None, against: Any = None, /, **changes: Any) -> str:
        """The questions behind a whole board, a run's score, or its paired comparison with another."""
        focus = {
            name: run_name(each) for name, each in (("of", run), ("against", against)) if each is not None
        }
        return self.locate("questions", changed(self.view.query(), self._datasets | focus | changes))

    def compare(self, a: Any, b: Any) -> str:
        return self.to("compare", a=run_name(a), b=run_name(b), **self._datasets)

    @property
    def _datasets(self) -> dict[str, Any]:
        return {"dataset": self.pinned} if self.pinned else {}

    def question(self, found: Any, run: Any = None, /, *, back: bool = True, **changes: Any) -> str:
        """The evidence on a question, which has a dataset and a question_id. With a run, on one response to it."""
        place = {"question": found.question_id, "in": found.dataset}
        if run is not None:
            place["run"] = run_name(run)
            place |= {name: getattr(found, name) or None for name in _WHICH}
        if self.on_site:  # where a response has one page, whatever the view
            return self.locate("questions", changed({}, place | changes))
        if self.page == "questions" and back:
            return self.here(**dict.fromkeys(_EVIDENCE) | place | changes)
        return self.to("questions", **place, back=self.here() if back else None, **changes)

    def response(self, found: Any, /, *, back: bool = True, beside: Any = None) -> str:
        """The evidence on a response, alone or `beside` another run's response to the same question."""
        other = [run_name(beside.run), *(getattr(beside, name) or None for name in _WHICH)] if beside else []
        return self.question(found, found.run, back=back, **dict(zip(_BESIDE, other, strict=False)))

    def back(self) -> tuple[str, str]:
        """The page that led to a response, and its address. It is rebuilt, so a link can lead nowhere else."""
        path, _, query = self.get("back").removeprefix("./").partition("?")
        if self.get("back") and (page := path or HOME) in PAGES:
            return page, address(page, parse_qs(query, keep_blank_values=True))
        return self.page, self.here(**dict.fromkeys(_EVIDENCE), back=None)
