"""How alike two texts are: their longest common substring, and near duplicates among many."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

NEAR = 90  # RapidFuzz's ratio, 0 to 100, from which two texts are near duplicates
PROBES = 16  # how many of a text's rarest word pairs are used to find candidates
REACH = 256  # the most candidates that one text is compared with
_LONGEST = 10_000
_BATCH = 1_000_000

# Scripts that put no space between words: each character stands for one.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")

Integers = NDArray[np.int64]


def clipped(text: str) -> str:
    """The two ends of a very long text: comparing takes time in the square of the length."""
    return text if len(text) <= _LONGEST else text[: _LONGEST // 2] + text[-_LONGEST // 2 :]


def longest_common(first: str, second: str, beat: int = 0) -> str:
    """The longest substring of both texts, or nothing if it is no longer than `beat`.

    A window one longer than the best match so far slides over the shorter text. Where its second half is
    not in the other text, no window that covers that half can be, so the search jumps past them all.
    """
    short, long = (first, second) if len(first) <= len(second) else (second, first)
    start, best, found = 0, beat, ""
    while (end := start + best + 1) <= len(short):
        middle = start + best // 2
        if short[middle:end] not in long:
            start = middle + 1
        elif short[start:end] not in long:
            start += 1
        else:
            best, step = best + 1, 1
            while start + best + step <= len(short) and short[start : start + best + step] in long:
                best += step
                step *= 2
            found = short[start : start + best]
    return found


def overlap(text: str, others: Iterable[str]) -> float:
    """The greatest share of the shorter text that `text` and one of `others` have as a common substring."""
    best = 0.0
    for other in others:
        shorter = min(len(text), len(other))
        if common := longest_common(text, other, beat=int(best * shorter)):
            best = max(best, len(common) / shorter)
    return best


def is_near(first: str, second: str) -> bool:
    return fuzz.ratio(first, second, score_cutoff=NEAR) > 0


def near_pairs(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions, lower first and in order, of near duplicates among normalised texts.

    Only texts that share one of their rarest word pairs are compared, so the work for each text is
    the same however many there are. A text made wholly of a template's common pairs finds nothing.
    """
    if len(texts) < 2:
        return
    table, lengths = np.array(texts, dtype=object), np.array([len(text) for text in texts])
    found = []
    for a, b in _candidates(texts):
        possible = 100 * abs(lengths[a] - lengths[b]) <= (100 - NEAR) * (lengths[a] + lengths[b])
        a, b = a[possible], b[possible]
        ratios = process.cpdist(table[a].tolist(), table[b].tolist(), scorer=fuzz.ratio, score_cutoff=NEAR)
        found.append((a * len(texts) + b)[ratios > 0])
    for pair in _distinct(np.concatenate(found)):
        yield divmod(int(pair), len(texts))


def _candidates(texts: Sequence[str]) -> Iterator[tuple[Integers, Integers]]:
    count = len(texts)
    feature, text = np.divmod(_distinct(_word_pairs(texts)), count)  # sorted by feature, then text
    first = np.flatnonzero(np.diff(feature, prepend=-1))
    sizes = np.diff(first, append=len(feature))
    first, size = np.repeat(first, sizes), np.repeat(sizes, sizes)

    usable = np.flatnonzero((size > 1) & (size <= REACH))
    usable = usable[np.argsort(text[usable] * (REACH + 1) + size[usable], kind="stable")]
    rank = _positions(np.bincount(text[usable]))
    spent = np.cumsum(size[usable])
    spent -= (spent - size[usable])[np.arange(len(usable)) - rank]  # restart the sum at each text
    chosen = usable[(rank < PROBES) & (spent <= REACH)]

    for probes in np.array_split(chosen, 1 + int(size[chosen].sum()) // _BATCH):
        asker = np.repeat(text[probes], size[probes])
        other = text[np.repeat(first[probes], size[probes]) + _positions(size[probes])]
        pairs = np.minimum(asker, other) * count + np.maximum(asker, other)
        yield np.divmod(_distinct(pairs[asker != other]), count)


def _word_pairs(texts: Sequence[str]) -> Integers:
    """Every pair of neighbouring words, as its number times the count of texts, plus its text's position."""
    spaced = (text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text) for text in texts)
    split = [f"^ {text} $".split() for text in spaced]
    owner = np.repeat(np.arange(len(texts)), [len(words) for words in split])
    words, vocabulary = pd.factorize(np.fromiter(chain.from_iterable(split), dtype=object, count=len(owner)))
    within = owner[:-1] == owner[1:]
    pairs, _ = pd.factorize((words[:-1] * len(vocabulary) + words[1:])[within])
    return np.asarray(pairs * len(texts) + owner[:-1][within], dtype=np.int64)


def _positions(sizes: Integers) -> Integers:
    """0, 1, ... within each of these consecutive groups."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def _distinct(numbers: Integers) -> Integers:
    numbers = np.sort(numbers)
    return numbers.compress(np.diff(numbers, prepend=-1) != 0)
