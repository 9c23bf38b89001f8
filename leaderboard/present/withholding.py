"""What is kept from other people: keys, and where files are on this machine."""

import json
import re
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar
from urllib.parse import quote_plus

from leaderboard.actions import Database
from leaderboard.actions.contents import Contents
from leaderboard.actions.publication import question_paths
from leaderboard.analysis.scope import graders_of
from leaderboard.keys import KEY, keys_of_this_process, without_keys
from leaderboard.names import LOCAL_FOLDERS, without_folders
from leaderboard.paths import APP_DIR
from leaderboard.present.markup import escape, escape_text
from leaderboard.records import Part, Response, Turn, Verdict
from leaderboard.text.failures import cause_of
from leaderboard.text.replacing import Replacements

FOLDER, WITHHELD = "[local folder]", "[withheld]"
NO_MESSAGE = "The message of this failure is not published."
_WITHIN_WORDS = re.compile("</?mark>|<wbr>")  # the tags that can stand inside a key or a path
_MEDIUM = re.compile(rf"(\[\w+: ){LOCAL_FOLDERS.pattern}")  # as an import writes an image's address
_SECRET_SETTING = r"(?:key|token|secret|password|credentials?|auth\w*|headers?|url|endpoint|api_base|host)"
_SECRET_NAME = re.compile(rf"{_SECRET_SETTING}$", re.IGNORECASE)
_SECRET_ARGUMENT = re.compile(rf"({_SECRET_SETTING}=)[^,\s]+", re.IGNORECASE)
_Record = TypeVar("_Record", Response, Verdict)


class Secrets:
    def __init__(self, database: Path, files: Iterable[str] = (), names: Iterable[str] = ()) -> None:
        """The folders of the `files` are private too. Of a path in one of the `names`, only the end is shown."""
        temporary = Path(tempfile.tempdir or "")  # `gettempdir` fails where no disk can be written
        folders = [Path.cwd(), APP_DIR, temporary, database.parent, *(Path(name).parent for name in files)]
        with suppress(RuntimeError):  # a container's user may have no home
            folders.append(Path.home())
        # Only a folder within another is private: `/tmp` says nothing of anyone, and questions mention it.
        paths = dict.fromkeys(filter(LOCAL_FOLDERS.match, map(str, folders)), FOLDER)
        paths |= {str(database): f"{FOLDER}/{database.name}", **_ends_of_paths(names)}
        self._paths = Replacements(_in_every_spelling(paths), FOLDER)
        self._keys = Replacements(_in_every_spelling(dict.fromkeys(keys_of_this_process(), KEY)), KEY)
        self._shown: dict[str, bool] = {}

    def text(self, text: str) -> str:
        """This also finds them in HTML, JSON and addresses, and where a preview has cut them short."""
        text = without_keys(self._paths.made_in(self._keys.made_in(text)))
        return (
            _MEDIUM.sub(rf"\1{FOLDER}", text) if ": /" in text or ":\\" in text or ": file:" in text else text
        )

    def html(self, written: str) -> str:
        """As `text`. If a highlight splits something private, this HTML loses its highlights."""
        plain = _WITHIN_WORDS.sub("", written)
        if (withheld := self.text(plain)) == plain:
            return written
        marked = self.text(written)
        return marked if _WITHIN_WORDS.sub("", marked) == withheld else withheld

    def shows(self, value: str) -> bool:
        """Whether a tag's value has nothing to withhold."""
        if value not in self._shown:
            self._shown[value] = self.text(pathless(value)) == value
        return self._shown[value]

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


class Unnamed(Secrets):
    """For what leaves this machine. Nothing there is asked for by name, so names lose their folders too."""

    def __init__(self, db: Database) -> None:
        runs = Contents(db).runs
        names = [*runs.model, *runs.method, *runs.label, *runs.benchmark, *graders_of(runs)]
        super().__init__(db.path, [*files_of(runs.origin.dropna()), *names], [*names, *question_paths(db)])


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


def _ends_of_paths(names: Iterable[str]) -> dict[str, str]:
    """What stands for each name that holds a local path. Both are given from where that path starts."""
    ends = {}
    for name, public in without_folders(names).items():
        if path := LOCAL_FOLDERS.search(name):
            ends[name[path.start() :]] = public[path.start() :]
    return ends


def _in_every_spelling(replacements: dict[str, str]) -> dict[str, str]:
    """Where two spellings of a text are the same, the plainer one says what stands for it."""
    spellings = (
        str,
        escape,
        escape_text,
        lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
        lambda text: quote_plus(text, safe=":@", errors="replace"),
    )
    return {
        spell(private): spell(public)
        for spell in reversed(spellings)
        for private, public in replacements.items()
    }
