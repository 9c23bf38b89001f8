"""Question files and scripted models for the tests of `run`."""

import json
import re
from unittest.mock import Mock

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


def keep_out_of_store(monkeypatch):
    """Make `run` store nothing, which saves most of its time. Returns a list that gets what it would store."""
    items = []

    def ingest(db, new, *_, **__):
        items.extend(new)
        return Mock(runs={})

    monkeypatch.setattr("leaderboard.actions.run.runner.ingest", ingest)
    return items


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
