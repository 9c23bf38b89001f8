"""Two made-up benchmarks, on which a number that is counted in the wrong way differs from the right one."""

import random
from dataclasses import replace

from made import CHOICES, built_once, store

from leaderboard.records import Claim, Definition, Exclusion, Response, RunKey, Verdict

SIZES = {"art": 23, "law": 37, "odd": 11}


def responses(rng, key, skill):
    """Uneven in every way that could set two numbers apart: gaps, failures, trials, templates and graders."""
    for dataset, size in SIZES.items():
        for number in range(size - rng.randrange(2)):
            gold, text = "ABCD"[number % 4], f"What is {dataset} item number {number * 7919}?"
            if number == 1:
                text = f"Which of the following is {dataset}?"  # not kept, and flagged in the open format
            level = {"level": ("easy", "hard", "a=b & c")[number % 3]} if number % 7 else {}
            for template, trial in (("1", 0), ("1", 1), ("2", 0)):
                right, fate = rng.random() < skill - 0.2 * (template == "2"), rng.random()
                pick = gold if right else "B" if gold != "B" else "C"
                verdicts = [Verdict("source", right, extracted=pick if key.format == "mcq" else None)]
                if fate < 0.06 or (number == 5 and key.model == "c"):
                    verdicts = [
                        Verdict("source", None, "error")
                        if fate < 0.06 or number == 5
                        else Verdict("source", False, "no_answer")
                    ]
                if key.method == "zero-shot":
                    verdicts.append(Verdict("second", right != (rng.random() < 0.15)))
                asked = (CHOICES, [gold]) if key.format == "mcq" else (None, [CHOICES[number % 4]])
                variant = {"variant": template, "tags": {"template": template} | level, "trial": trial}
                yield Response(
                    key,
                    dataset,
                    f"q{number}",
                    text,
                    *asked,
                    response=f"{key} {fate}",
                    verdicts=verdicts,
                    usage={"cost": skill * number},
                    **variant,
                )


def harness(rng):
    """Each dataset is asked in its own way, two are a group, and one model has an extra dataset."""
    ways = [("mcq", "25-shot", "art"), ("mcq", "5-shot", "law"), ("open", "5-shot", "odd")]
    for model in "abc":
        for format, method, dataset in ways:
            key = RunKey("harness", model, format, method)
            yield from (Definition(key.benchmark, "group", "school", name) for name in ("art", "law"))
            yield from (each for each in responses(rng, key, 0.7) if each.dataset == dataset)
    extra = responses(rng, RunKey("harness", "a", "open", "cot"), 0.3)
    yield from (replace(each, dataset="extra") for each in extra if each.dataset == "odd")


@built_once
def store_uneven(db):
    rng = random.Random(0)
    keys = [
        RunKey("bench", m, f, method)
        for m in "abc"
        for f in ("mcq", "open")
        for method in ("zero-shot", "cot")
    ]
    runs = [
        list(responses(rng, key, rng.uniform(0.45, 0.9))) for key in [*keys, keys[2]._replace(label="again")]
    ]
    store(db, harness(random.Random(1)))
    store(db, *runs, [Exclusion("bench", "odd", "it is odd")])
    store(db, [Claim("bench", model, 61.5, format="open", method="cot", source="Paper") for model in "ab"])
