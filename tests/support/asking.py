"""Question files and scripted models for the tests of `run`."""

import json
import re

CAPITALS = {
    "Norway": "Oslo",
    "Peru": "Lima",
    "Kenya": "Nairobi",
    "Japan": "Tokyo",
    "Canada": "Ottawa",
    "Egypt": "Cairo",
    "Cuba": "Havana",
    "Nepal": "Kathmandu",
}


def capital_questions(countries=CAPITALS):
    """The right option is A, B, C, D, A, ..."""
    rows = []
    for number, country in enumerate(countries):
        choices = ["Madrid", "Vienna", "Dublin"]
        choices.insert(number % 4, CAPITALS[country])
        rows.append(
            {
                "question_id": country,
                "dataset": "world_geography",
                "question": f"What is the capital of {country}?",
                "choices": choices,
                "gold": "ABCD"[number % 4],
            }
        )
    return rows


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def asked(call):
    """The question that a call is about, after any examples."""
    return call.messages[0]["content"].rpartition("Question: ")[2]


def country_in(call):
    return re.search(r"capital of (\w+)", asked(call))[1]


def geographer(call):
    """A model that knows every capital."""
    capital = CAPITALS[country_in(call)]
    option = re.search(rf"^(\w)\. {capital}$", asked(call), re.MULTILINE)
    return option[1] if option else capital
