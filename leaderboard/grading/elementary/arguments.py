"""Ways to draw a task's arguments.

A draw takes a random generator and the question's number. Whatever must be balanced (which candidate is
right, yes against no) follows from the number, so it is balanced at every size.
"""

from collections.abc import Callable, Sequence
from random import Random

from leaderboard.grading.elementary import words

# What fills a template, with the `answer` where there is just one, and the wrong `others` on offer.
Arguments = dict[str, str]
Draw = Callable[[Random, int], Arguments]

LIST_LENGTH = 5


def one_of(name: str, values: Sequence[str]) -> Draw:
    return lambda random, number: {name: random.choice(values)}


def _candidates(answer: str, other: str, number: int) -> Arguments:
    first, second = (other, answer) if number % 2 else (answer, other)
    return {"first": first, "second": second, "answer": answer, "others": other}


def _word_pair(rank: Callable[[str], str | int], allowed: Callable[[str, str], bool]) -> Draw:
    """The answer is the word that ranks lower."""

    def draw(random: Random, number: int) -> Arguments:
        while True:
            answer, other = sorted(random.sample(words.BASIC, 2), key=rank)
            if allowed(answer, other):
                return _candidates(answer, other, number)

    return draw


def alphabetical(least: int, most: int) -> Draw:
    """Two words whose first letters are that far apart."""
    return _word_pair(str, lambda one, two: least <= abs(ord(one[0]) - ord(two[0])) <= most)


def lengths(longer: bool, least: int = 1, most: int = 99) -> Draw:
    """Two words whose lengths differ by that much."""
    sign = -1 if longer else 1
    return _word_pair(lambda word: sign * len(word), lambda a, b: least <= abs(len(a) - len(b)) <= most)


def numbers(bigger: bool) -> Draw:
    def draw(random: Random, number: int) -> Arguments:
        answer, other = sorted(random.sample(range(10, 1000), 2), reverse=bigger)
        return _candidates(str(answer), str(other), number)

    return draw


def rhyme(*spelled_alike: bool) -> Draw:
    def draw(random: Random, number: int) -> Arguments:
        alike = spelled_alike[number // 2 % len(spelled_alike)]
        while True:
            sound, other_sound = random.sample(words.RHYMES, 2)
            spelled = [(word, spelling) for spelling in sound for word in spelling]
            (word, spelling), (answer, answer_spelling) = random.sample(spelled, 2)
            if (spelling == answer_spelling) == alike:
                return {"word": word, **_candidates(answer, random.choice(other_sound[0]), number)}

    return draw


def homophone(random: Random, number: int) -> Arguments:
    *pair, lookalike = random.choice(words.HOMOPHONES)
    word, answer = random.sample(pair, 2)
    unrelated = random.choice([other for other in words.BASIC if other not in pair])
    return {"word": word, **_candidates(answer, lookalike if number // 2 % 2 else unrelated, number)}


def _mixed(random: Random, outsiders: int) -> tuple[Arguments, list[str], list[str]]:
    """A shuffled list of a category's members and outsiders."""
    category = random.choice(words.CATEGORIES)
    rest = [word for other in words.CATEGORIES if other != category for word in other.members]
    inside, outside = random.sample(category.members, LIST_LENGTH - outsiders), random.sample(rest, outsiders)
    listed = random.sample(inside + outside, LIST_LENGTH)
    return {"category": category.name, "kind": category.kind, "words": ", ".join(listed)}, inside, outside


def association(most: bool) -> Draw:
    def draw(random: Random, number: int) -> Arguments:
        arguments, inside, outside = _mixed(random, LIST_LENGTH - 1 if most else 1)
        (answer,), others = (inside, outside) if most else (outside, inside)
        return {**arguments, "answer": answer, "others": ", ".join(others)}

    return draw


def membership(every: bool, *distractors: int) -> Draw:
    """A list with each of those numbers of outsiders in turn. Are all, or any, in the category?"""

    def draw(random: Random, number: int) -> Arguments:
        arguments, inside, outside = _mixed(random, distractors[number % len(distractors)])
        return {**arguments, "answer": "yes" if (not outside if every else inside) else "no"}

    return draw


def _sentence(random: Random) -> list[str]:
    """The words of a sentence in which none occurs twice."""
    while True:
        ending = random.choice(words.ENDINGS) if random.random() < 0.4 else ""
        parts = f"{random.choice(words.SUBJECTS)} {random.choice(words.ACTIONS)} {ending}".split()
        if len({part.lower() for part in parts}) == len(parts):
            return parts


def neighbour(step: int) -> Draw:
    def draw(random: Random, number: int) -> Arguments:
        parts = _sentence(random)
        place = random.randrange(len(parts) - 1) + (step < 0)
        return {"sentence": " ".join(parts), "word": parts[place], "answer": parts[place + step]}

    return draw


def word_at(place: int) -> Draw:
    def draw(random: Random, number: int) -> Arguments:
        parts = _sentence(random)
        return {"sentence": " ".join(parts), "answer": parts[place]}

    return draw


def letter_at(place: int) -> Draw:
    def draw(random: Random, number: int) -> Arguments:
        word = random.choice(words.BASIC)
        return {"word": word, "answer": word[place]}

    return draw
