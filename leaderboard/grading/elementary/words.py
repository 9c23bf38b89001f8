"""The suite's vocabulary, read from `words.toml`, which describes each list."""

import tomllib
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


class Category(NamedTuple):
    name: str
    kind: str  # one of them, with its article
    members: tuple[str, ...]


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in text.split(","))


BASIC = _words(_LISTS["basic"])
LETTERS, FIRST_LETTERS, LAST_LETTERS = ascii_lowercase, _LISTS["first_letters"], _LISTS["last_letters"]
CATEGORIES = tuple(Category(name, kind, _words(members)) for name, kind, members in _LISTS["categories"])
RHYMES = tuple(tuple(map(_words, sound.split("|"))) for sound in _LISTS["rhymes"].splitlines())
HOMOPHONES = tuple(map(_words, _phrases(_LISTS["homophones"])))
SUBJECTS, ACTIONS, ENDINGS = (_phrases(_LISTS[part]) for part in ("subjects", "actions", "endings"))
