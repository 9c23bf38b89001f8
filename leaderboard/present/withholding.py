"""What is kept from other people: keys, and where files are on this machine."""

import json
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar
from urllib.parse import quote_plus

import pandas as pd

from leaderboard.analysis.scope import graders_of
from leaderboard.names import LOCAL_FOLDERS, without_folders
from leaderboard.paths import APP_DIR
from leaderboard.present.markup import escape, escape_text
from leaderboard.records import Part, Response, Turn, Verdict
from leaderboard.text.failures import cause_of

KEY, FOLDER, WITHHELD = "[key withheld]", "[local folder]", "[withheld]"
NO_MESSAGE = "The message of this failure is not published."
# Each begins with a literal, which lets the search skip ahead. One joined pattern is ten times slower.
# A key starts a word, or follows an escaped line break or a terminal's colour code.
_KEYS = [
    re.compile(rf"{prefix}(?:(?<![\w-]{prefix})|(?<=\\[nrt]{prefix})|(?<=\dm{prefix})){rest}", re.ASCII)
    for prefix, rest in {
        "sk-": r"(?:[\w-]{0,40}?[^\W_]{20}|(?:proj|ant|svcacct)-[\w-]{20})[\w-]*",
        "hf_": r"[^\W_]{30,}",
        "gsk_": r"[^\W_]{30,}",
        "xai-": r"[^\W_]{30,}",
        "AIza": r"[\w-]{30,}",
        "AKIA": r"[0-9A-Z]{16}",
        "ghp_": r"[^\W_]{30,}",
        "github_pat_": r"\w{30,}",
        "Bearer ": r"(?=\S*\d)[\w.~+/=-]{20,}",
    }.items()
]
_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD")
_SHORTEST_SECRET, _TELLING = 16, 12  # characters of a secret, and of a start that gives much of it away
_MEDIUM = re.compile(rf"(\[\w+: ){LOCAL_FOLDERS.pattern}")  # as an import writes an image's address
_SECRET_SETTING = r"(?:key|token|secret|password|credentials?|auth\w*|headers?|url|endpoint|api_base|host)"
_SECRET_NAME = re.compile(rf"{_SECRET_SETTING}$", re.IGNORECASE)
_SECRET_ARGUMENT = re.compile(rf"({_SECRET_SETTING}=)[^,\s]+", re.IGNORECASE)
_Record = TypeVar("_Record", Response, Verdict)


class Secrets:
    def __init__(self, database: Path, files: Iterable[str] = (), renamed: Mapping[str, str] = {}) -> None:
        """The folders of the `files` are private too. `renamed` gives public names for private ones."""
        temporary = Path(tempfile.tempdir or "")  # `gettempdir` fails where no disk can be written
        folders = [Path.cwd(), APP_DIR, temporary, database.parent]
        with suppress(RuntimeError):  # a container's user may have no home
            folders.append(Path.home())
        folders += [Path(name).parent for name in (*files, *renamed)]
        # Only a folder within another is private: `/tmp` says nothing of anyone, and questions mention it.
        known = dict.fromkeys(filter(LOCAL_FOLDERS.match, map(str, folders)), FOLDER)
        known |= {str(database): f"{FOLDER}/{database.name}", **renamed}
        known |= dict.fromkeys(secrets := _secrets_of_this_process(), KEY)
        # A preview may have cut one short.
        self._keys = [*_KEYS, *(re.compile(rf"{re.escape(each[:_TELLING])}[^\s<…]*…") for each in secrets)]
        self._literals = sorted(_in_every_spelling(known), key=lambda pair: (-len(pair[0]), pair))

    def text(self, text: str) -> str:
        """Whole pages and files pass through here last, so this also finds them in HTML, JSON and addresses."""
        for private, public in self._literals:
            text = text.replace(private, public)
        for key in self._keys:
            text = key.sub(KEY, text)
        return (
            _MEDIUM.sub(rf"\1{FOLDER}", text) if ": /" in text or ":\\" in text or ": file:" in text else text
        )

    def response(self, response: Response) -> Response:
        """Texts change here, before a highlight or a cut can split a key in two."""
        reply = response.response and self.text(response.response)
        return amended(
            response,
            response=reply,
            usage=response.usage and self.usage(response.usage),
            transcript=response.transcript
            and [
                Turn(role=turn["role"], parts=list(map(self._part, turn["parts"])))
                for turn in response.transcript
            ],
            verifier=response.verifier and [self._part(part, is_programs=True) for part in response.verifier],
            failure=response.failure and self.text(cause_of(response.failure)),
            tags={name: pathless(value) for name, value in response.tags.items()},
            verdicts=[
                self.verdict(each, keeps_span=reply == response.response) for each in response.verdicts
            ],
        )

    def usage(self, usage: Mapping[str, Any]) -> dict[str, Any] | None:
        return {name: NO_MESSAGE if name == "error" else value for name, value in usage.items()}

    def verdict(self, verdict: Verdict, keeps_span: bool = False) -> Verdict:
        """A failure's message can hold anything that a server or a traceback knew, so all of it is withheld."""
        failed = verdict.score is None and verdict.reply is None and not verdict.author
        reason = verdict.reason and (NO_MESSAGE if failed else pathless(verdict.reason))
        return amended(
            verdict,
            reason=reason,
            extracted=verdict.extracted and self.text(verdict.extracted),
            judge_model=verdict.judge_model and pathless(verdict.judge_model),
            span=verdict.span if keeps_span else None,
        )

    def _part(self, part: Part, is_programs: bool = False) -> Part:
        """A path in a call or its result is the subject. One that a verifier printed, or a medium's own, is not."""
        public: Part = self._throughout(part)
        if "source" in public:
            public["source"] = pathless(public["source"])
        if "text" in public and (is_programs or "source" in public):
            public["text"] = pathless(public["text"])
        return public

    def _throughout(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(name): self._throughout(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(self._throughout, value))
        return self.text(value) if isinstance(value, str) else value


def amended(record: _Record, **fields: Any) -> _Record:
    """A copy with these fields; or the record itself if it has them, as most have nothing to withhold."""
    for name, value in fields.items():
        if getattr(record, name) != value:
            return replace(record, **fields)
    return record


def public_names(runs: pd.DataFrame) -> dict[str, str]:
    """For each name in these runs that holds a local path, the end of it."""
    names = [*runs.model, *runs.method, *runs.label, *runs.benchmark, *graders_of(runs)]
    return {name: tail for name, tail in without_folders(names).items() if tail != name}


def pathless(text: str) -> str:
    """For what a program wrote. In a question or a reply, a path may be the subject."""
    return LOCAL_FOLDERS.sub(FOLDER, text) if "/" in text or "\\" in text else text


def files_of(origins: Iterable[str]) -> list[str]:
    """An origin is `READER: FILE`, or several of them."""
    return [part.partition(": ")[2] for origin in origins for part in origin.split("; ")]


def public_origin(origin: str) -> str:
    parts = (part.partition(": ") for part in origin.split("; "))
    return "; ".join(reader + colon + PureWindowsPath(file).name for reader, colon, file in parts)


def public_settings(value: Any) -> Any:
    """A run's settings without keys, servers' addresses or folders, under whatever tool's names."""
    if isinstance(value, dict):
        return {
            name: WITHHELD if each and _SECRET_NAME.search(name) else public_settings(each)
            for name, each in value.items()
        }
    if isinstance(value, list):
        return list(map(public_settings, value))
    if isinstance(value, str):
        return pathless(_SECRET_ARGUMENT.sub(rf"\1{WITHHELD}", value))
    return value


def _secrets_of_this_process() -> list[str]:
    return [
        value
        for name, value in os.environ.items()
        if _SECRET_VARIABLE.search(name.upper()) and len(value) >= _SHORTEST_SECRET
    ]


def _in_every_spelling(replacements: dict[str, str]) -> set[tuple[str, str]]:
    spellings = (
        str,
        escape,
        escape_text,
        lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
        lambda text: quote_plus(text, safe=":@", errors="replace"),
    )
    found = {spell(private): spell(public) for private, public in replacements.items() for spell in spellings}
    return set(found.items())
