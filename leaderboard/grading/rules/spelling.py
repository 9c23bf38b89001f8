"""Tell a misspelling from a different word: "Jupitor" is Jupiter, but "Ireland" is not Iceland."""

import re

from rapidfuzz.distance import OSA

_SOUNDS = str.maketrans("kqzy", "ccsi")
# Technical words that differ by one such part mean different things.
_BEGINNINGS = re.compile("hyper|hypo|inter|intra|micro|macro|endo|ecto|exo|ante|anti|ab|ad|im|in|un")
_ENDINGS = re.compile("(?:[aeyio]ne|[ai]te|ide|[oa]se|[oa]l|ic|ous|on|in|[ia]um|cyte|blast|clast)s?$")


def misspelt(word: str, other: str) -> bool:
    """Whether two folded words differ only by a slip that leaves their sound much the same."""
    shorter = min(len(word), len(other))
    if shorter < 5 or shorter > 40 or word[0] != other[0] or not (word + other).isalpha():
        return False
    distance = OSA.distance(word, other, score_cutoff=2)
    if distance > 2 or _contrast(_BEGINNINGS.match(word), _BEGINNINGS.match(other)):
        return False
    if _contrast(_ENDINGS.search(word), _ENDINGS.search(other)) and sorted(word) != sorted(other):
        return False
    if _sound(word) == _sound(other):
        return True
    if shorter < 6:
        return False
    if distance == 1 and sorted(word) == sorted(other):
        return True
    if shorter >= 9:
        same_consonants = _consonants(word) == _consonants(other)
        return same_consonants or (distance == 1 and word[:3] == other[:3] and word[-1] == other[-1])
    only_a_vowel = re.sub("[aeiouy]", "", word) == re.sub("[aeiouy]", "", other)
    return distance == 1 and only_a_vowel and _first_vowel(word) == _first_vowel(other)


def derived(word: str, other: str) -> bool:
    """Whether one long word is the other's adjective: "mitochondria" and "mitochondrial"."""
    short, long = sorted((word.removesuffix("s"), other.removesuffix("s")), key=len)
    return len(short) >= 7 and long.startswith(short) and long[len(short) :] in ("l", "al", "ic")


def _contrast(one: re.Match[str] | None, other: re.Match[str] | None) -> bool:
    return bool(one and other and one[0].rstrip("s") != other[0].rstrip("s"))


def _sound(word: str) -> str:
    spoken = re.sub(r"(?<=[^cs])h", "", word.replace("ph", "f")).translate(_SOUNDS)
    return re.sub(r"([^aeiou])\1", r"\1", re.sub("[ao]e(?=.)", "e", spoken))


def _consonants(word: str) -> str:
    return re.sub("[aeiou]", "", _sound(word))


def _first_vowel(word: str) -> str:
    return re.sub("[^aeiouy]", "", word)[:1]
