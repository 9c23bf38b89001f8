"""An agent's trial: its transcript, which opens on one line a step, and what its verifier had to say."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from leaderboard import records
from leaderboard.present.markup import (
    Markup,
    Part,
    badge,
    code,
    foldout,
    join,
    literal,
    muted,
    offer,
    say,
    strong,
    tag,
)
from leaderboard.present.questions.pictures import picture
from leaderboard.present.questions.sharing import once
from leaderboard.present.urls import Urls
from leaderboard.records import Response
from leaderboard.text import count, preview
from leaderboard.text.cutting import allowance, without_middle
from leaderboard.text.expected_calls import ABSENT, Difference, Match, matches
from leaderboard.text.outline import Action, Line, as_read, leaves, outline, value_text
from leaderboard.text.searching import pattern

_ROOM, _LEAST = 300_000, 200  # characters of a transcript that are sent at first, and of any one text in it
_GIST = 110  # characters of a step's line
_MOST_CALLS, _MOST_ARGUMENTS, _MOST_DIFFERENCES, _MOST_MARKS = 8, 50, 4, 50
_LAST_LINES, _LAST_CHARACTERS = 12, 1500  # of a verifier's output, where a test runner sums up
_TITLES = {"reasoning": "Reasoning", "tool_result": "Result"}


def task(response: Response) -> str:
    """The last thing that the user said before the model's first step, without what Terminus puts around it."""
    given = response.prompt if isinstance(response.prompt, list) else []
    said = next((each["content"] for each in reversed(given) if each["role"] == "user"), "")
    within, end, _ = said.partition("\nTask Description:\n")[2].rpartition("\nCurrent terminal state:")
    return within.strip() if end else said


def steps(urls: Urls, response: Response, *, blind: bool = False) -> Markup:
    """The transcript. Unless it is `blind`, each call says whether it was expected.

    The line that has the address's `turn` is open and whole. Its `search` is marked.
    """
    lines = outline(response.transcript or [])
    held: defaultdict[int, list[Match]] = defaultdict(list)
    for match in matches(lines, response.verifier) if response.verifier and not blind else []:
        held[match.line.turn] += [match] * (match.expected is not None or match.is_extra)
    most = max(_LEAST, allowance((len(as_read(part)) for line in lines for part in line.parts), _ROOM))
    opened = max((line.turn for line in lines if line.turn <= urls.whole_number("turn")), default=0)
    is_whole = urls.get("whole") == "1"
    shown = [
        _Step(urls, line, held[line.turn], None if is_whole or line.turn == opened else most).drawn(
            is_open=line.turn == opened, has_passed=response.counted.passes
        )
        for line in lines
    ]
    taken, calls = sum(bool(line.step) for line in lines), sum(len(line.calls) for line in lines)
    about = f"{count(taken, 'step')} and {count(calls, 'tool call')}."
    return tag("div", "transcript", tag("p", "muted", about), shown)


def verifier(urls: Urls, response: Response) -> Part:
    """The recorded cause of a failure, the verifier's output, and what became of each expected call."""
    output = "\n".join(part["text"] for part in response.verifier or () if part["type"] != "tool_call")
    return [
        tag("p", "wrong", "Recorded failure: ", preview(response.failure, 300)) if response.failure else None,
        [tag("h3", "", "Verifier"), _output(urls, output)] if output else None,
        [tag("h3", "", "Expected actions"), _fates(response)] if _expected(response) else None,
    ]


@dataclass
class _Step:
    urls: Urls
    line: Line
    held: Sequence[Match]  # its calls that were expected, come near one, or change something else
    most: int | None  # characters of each part

    @property
    def _sought(self) -> re.Pattern[str] | None:
        return pattern(search) if (search := self.urls.get("search").strip()) else None

    def drawn(self, *, is_open: bool, has_passed: bool) -> Markup:
        line, sought = self.line, self._sought
        texts = list(map(as_read, line.parts))
        differences = [each for match in self.held for each in match.differences]
        is_extra = any(match.is_extra for match in self.held)
        is_met = any(not (match.differences or match.is_extra) for match in self.held)
        signs = [
            badge("≠ expected", "plain" if has_passed else "bad") if differences else None,
            badge("not expected", "plain" if has_passed else "bad") if is_extra else None,
            badge("✓ expected", "good") if is_met else None,
            badge("error", "warn") if any(part.get("failed") for part in line.parts) else None,
            badge("match", "warn") if sought and any(map(sought.search, texts)) else None,
        ]
        who = tag("span", "who", f"{line.step or line.role}", " ")
        summary = [who, tag("span", "gist", self._gist()), " ", join(signs, " "), _listed(differences)]
        is_cut = self.most is not None and any(len(text) > self.most for text in texts)
        rest = is_cut and offer("Show all of this step", self.urls.here(turn=line.turn), "stay")
        css = (
            "step"
            + " given" * (not line.step)
            + " differs" * bool((differences or is_extra) and not has_passed)
        )
        body = [*map(self._action, line.actions), rest or None]
        return foldout(summary, tag("div", "", body), css, is_open)

    def _gist(self) -> Part:
        """The calls; or else the start of what was said, or thought."""
        if calls := self.line.calls:
            width = max(_GIST // len(calls), 30)
            shown, rest = calls[:_MOST_CALLS], calls[_MOST_CALLS:]
            named = [_calls_in_brief(list(same), width) for _, same in groupby(shown, _name)]
            return join([*named, count(len(rest), "more call") if rest else None], " · ")
        parts = sorted(self.line.parts, key=lambda part: part["type"] == "reasoning")
        return preview(parts[0]["text"], _GIST) if parts else muted("Nothing.")

    def _action(self, action: Action) -> Part:
        if action.part["type"] != "tool_call":
            return self._part(action.part)
        return tag("div", "call", self._call(action.part), list(map(self._part, action.results)))

    def _call(self, call: records.Part) -> Part:
        differing = {each.path for match in self.held if match.call is call for each in match.differences}
        given = list(islice(leaves(call["arguments"]), _MOST_ARGUMENTS + 1))
        if len(given) > _MOST_ARGUMENTS:
            return self._text(as_read(call), self.most)
        texts = [(path, value_text(value)) for path, value in given]
        most = self.most and max(_LEAST, allowance((len(text) for _, text in texts), self.most))
        rows = [
            [tag("dt", "wrong" * (path in differing), path or "input"), tag("dd", "", self._text(text, most))]
            for path, text in texts
        ]
        return [tag("p", "", strong(call["name"])), tag("dl", "", rows) if rows else None]

    def _part(self, part: records.Part) -> Part:
        if part["type"] == "picture":
            return picture(self.urls, part)
        text = self._text(part["text"], self.most)
        if part["type"] not in _TITLES:
            return text
        title = "Error" if part.get("failed") else _TITLES[part["type"]]
        gist = tag("span", "gist muted", preview(part["text"], 80) or "empty")
        return foldout(
            [title, ": ", gist], text, is_open=bool(self._sought and self._sought.search(part["text"]))
        )

    def _text(self, text: str, most: int | None) -> Markup:
        shown = without_middle(text, most or len(text))
        found = self._sought.finditer(shown) if self._sought else ()
        return once(self.urls, _box, shown, *(each.span() for each in islice(found, _MOST_MARKS)))


def _box(urls: Urls, text: str, *spans: tuple[int, int]) -> Markup:
    return literal(text, spans)


def _name(call: records.Part) -> str:
    return call["name"]


def _calls_in_brief(calls: Sequence[records.Part], width: int) -> Part:
    """A tool's name, and the start of what each of these calls gave it."""
    given = (
        preview(", ".join(preview(value_text(value), width) for _, value in islice(found, 12)), width)
        for found in (leaves(call["arguments"]) for call in calls)
    )
    return join([strong(preview(_name(calls[0]), 60)), join(given, " · ")], " ")


def _listed(differences: Sequence[Difference]) -> Part:
    def value(given: object) -> Part:
        return "absent" if given is ABSENT else code(preview(json.dumps(given, ensure_ascii=False), 60))

    said = [
        say("{} is {}, expected {}", preview(path, 60) or "It", value(given), value(expected))
        for path, given, expected in differences[:_MOST_DIFFERENCES]
    ]
    more = [f"and {count(left, 'more difference')}"] if (left := len(differences) - len(said)) else []
    return [tag("div", "difference", each) for each in (*said, *more)]


def _expected(response: Response) -> list[records.Part]:
    return [part for part in response.verifier or () if part["type"] == "tool_call"]


def _fates(response: Response) -> Part:
    """Each expected call, with the steps that made it or came nearest. Then the calls that no one asked for."""
    expected, tone = _expected(response), "plain" if response.counted.passes else "bad"
    found = matches(outline(response.transcript or []), expected)
    shown = []
    for place, call in enumerate(expected):
        own = [match for match in found if match.expected == place]
        if not own:
            fate = tag("span", f"badge {tone}", "never called") if response.transcript else None
        elif own[0].differences:
            fate = tag("span", f"badge {tone}", "differs in ", _where(own))
        else:
            fate = badge(["✓ ", _where(own)], "good")
        summary = [tag("span", "gist", _calls_in_brief([call], _GIST)), " ", fate]
        shown.append(foldout(summary, literal(without_middle(as_read(call), _ROOM // len(expected))), "step"))
    others = defaultdict(list)
    for match in found:
        if match.expected is None:
            others[_name(match.call)].append(match)
    listed = join((f"{preview(name, 60)} ({_where(own)})" for name, own in others.items()), ", ")
    return [shown, tag("p", "role", "It also called ", listed, ".") if listed else None]


def _where(found: Sequence[Match]) -> str:
    numbers = list(dict.fromkeys(str(match.line.step) for match in found))
    return f"step{'s' * (len(numbers) > 1)} {', '.join(numbers[:4])}" + ", …" * (len(numbers) > 4)


def _output(urls: Urls, text: str) -> Part:
    """Its last lines, with the rest folded above them."""
    last = "".join(text[-_LAST_CHARACTERS:].splitlines(keepends=True)[-_LAST_LINES:])
    if not (earlier := text[: -len(last)]):
        return literal(text)
    shown = earlier if urls.get("whole") == "1" else without_middle(earlier, _ROOM // 4)
    rest = offer("Show all of it", urls.here(whole=1), "stay") if shown != earlier else None
    return [foldout([f"The first {len(earlier):,} characters"], [literal(shown), rest]), literal(last)]
