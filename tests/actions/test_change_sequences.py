"""Random sequences of changes, undos, imports, removals and exports, against a simple model of what must stand."""

import copy
import gzip
import json
import random
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from made import CHOICES

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.actions import changes, reviews
from leaderboard.actions.audit import acting
from leaderboard.actions.audit.background import current_report
from leaderboard.actions.signing import signed
from leaderboard.records import Change
from leaderboard.store.database import Database

RELEASED = Path(__file__).parents[1] / "fixtures" / "released"
RUNS = {"ruled": "open", "marked": "open", "picked": "mcq"}  # by first name; only `marked` brings verdicts
CHANGED, ASKED = 3, 5  # the last two questions are duplicates, for a finding to dismiss
OURS = {"benchmark": "seq"}


@dataclass
class Entry:
    kind: str
    on: object
    value: object = None
    undone: bool = False


@dataclass
class Model:
    replies: dict = field(default_factory=dict)  # by first name
    log: dict = field(default_factory=dict)  # by author, who is new for each entry and numbered in order

    def standing(self, kind, on=None):
        found = (self.log[author] for author in sorted(self.log))
        return [each for each in found if each.kind == kind and not each.undone and on in (None, each.on)]

    def latest(self, kind, on, default):
        return next((each.value for each in reversed(self.standing(kind, on))), default)

    def name(self, first):
        for rename in self.standing("rename"):
            first = rename.value if first == rename.on else first
        return first

    def score(self, first, question):
        is_right = self.replies[first][question] in self.latest("gold", question, ["right"])
        return self.latest("review", (first, question), float(is_right))

    def put(self, first, replies):
        """Store a run, or with None remove it. A review goes with its reply, and the rest with the last run."""
        before = self.replies.pop(first, ())
        gone = {(first, at) for at, reply in enumerate(before) if not replies or replies[at] != reply}
        self.replies |= {first: list(replies)} if replies else {}
        for author, each in list(self.log.items()):
            if (each.kind == "review" and each.on in gone) or not (self.replies or each.kind == "rename"):
                del self.log[author]


class Sequence:
    """Each step acts on the database and on the model."""

    def __init__(self, db, folder, seed):
        self.db, self.folder, self.rng = db, folder, random.Random(seed)
        self.model, self.exports, self.step = Model(), [], 0

    @property
    def author(self):
        return f"author {self.step:03}"

    def note(self, *entry):
        self.model.log[self.author] = Entry(*entry)

    def log(self):
        return changes.changes(self.db, "seq").log

    def stored(self):
        return self.rng.choice(sorted(self.model.replies))

    def load(self, first, replies, **options):
        """Import a file of the run's replies, under its first name."""
        rows = (
            {
                "model": first,
                "format": RUNS[first],
                "question_id": f"q{at}",
                "gold": "right",
                "response": reply,
            }
            | {"question": f"What is item {min(at, ASKED - 2)} of the list?"}
            | (
                {"choices": CHOICES}
                if first == "picked"
                else {"correct": reply == "right"}
                if first == "marked"
                else {}
            )
            for at, reply in enumerate(replies)
        )
        (path := self.folder / "replies.jsonl").write_text("\n".join(map(json.dumps, rows)))
        leaderboard.import_results(path, db=self.db.path, **OURS | options)
        self.model.put(first, replies)

    def add_run(self):
        first = self.rng.choice(sorted(RUNS.keys() - self.model.replies.keys()) or sorted(RUNS))
        replies = self.model.replies.get(first) or self.rng.choices(CHOICES[:3], k=ASKED)
        self.load(first, replies)

    def replace_run(self):
        replies = list(self.model.replies[first := self.stored()])
        replies[self.rng.randrange(CHANGED)] = self.rng.choice(CHOICES[:3])
        self.load(first, replies, replace=True, yes=True)

    def remove(self):
        first = self.stored()
        leaderboard.remove(db=self.db.path, model=self.model.name(first), format=RUNS[first], **OURS)
        self.model.put(first, None)

    def correct(self):
        question, gold = (
            self.rng.randrange(CHANGED),
            self.rng.choice([["wrong"], ["worse"], ["right", "wrong"]]),
        )
        before = self.model.latest("gold", question, None), self.log().entries
        leaderboard.correct(
            f"q{question}", gold=gold, author=self.author, reason="Why.", db=self.db.path, **OURS
        )
        # The same answer can be a new entry, as a run with options has it written in letters.
        if before[0] != gold or self.log().entries != before[1]:
            self.note("gold", question, gold)

    def exclude(self):
        question = self.rng.randrange(CHANGED)
        for _ in range(2):
            leaderboard.correct(
                f"q{question}", exclude=True, author=self.author, reason="Why.", db=self.db.path, **OURS
            )
        if not self.model.standing("exclude", question):
            self.note("exclude", question)

    def review(self):
        first, question, score = self.stored(), self.rng.randrange(2), float(self.rng.randrange(2))
        [(response_id,)] = self.db.rows(
            "SELECT response_id FROM responses JOIN runs USING (run_id) "
            "WHERE (benchmark, model, format, question_id) = ('seq', ?, ?, ?)",
            [self.model.name(first), RUNS[first], f"q{question}"],
        )
        for _ in range(2):
            reviews.override(self.db, response_id, score, self.author)
        self.note("review", (first, question), score)

    def dismiss(self):
        [finding] = current_report(self.db, "seq", None).results["duplicate"].findings[-1:]
        if not self.model.standing("dismiss"):
            acting.dismiss(self.db, "seq", "duplicate", finding, self.author, "Why.")
            self.note("dismiss", "duplicate")

    def define(self):
        average = "macro" if self.model.latest("define", "average", "macro") == "micro" else "micro"
        leaderboard.define(db=self.db.path, average=average, author=self.author, **OURS)
        self.note("define", "average", average)

    def rename(self):
        first, new = self.stored(), f"name {self.step}"
        old, names = self.model.name(first), [self.model.name(each) for each in RUNS]
        others = sorted({self.model.name(each) for each in self.model.replies} - {old})
        if first == "picked" and names.count(old) == 1 and others:
            new = self.rng.choice([new, *others])  # a merge
        for _ in range(2):
            leaderboard.rename(old, new, author=self.author, db=self.db.path)
        self.note("rename", old, new)

    def undo(self):
        log = self.log()
        if not (standing := [each for each in log.standing(Change) if each.author in self.model.log]):
            return
        entry = self.rng.choice(sorted(standing, key=lambda each: each.author))
        own = self.model.log[entry.author]
        same_kind = self.model.standing(own.kind)
        later = same_kind[[each is own for each in same_kind].index(True) + 1 :]
        if own.kind in ("rename", "define") and any(
            {own.on, own.value} & {each.on, each.value} for each in later
        ):
            with pytest.raises(LeaderboardError, match="undo that first"):
                changes.undo(self.db, log, entry, signed("Undoer"))
            return
        for _ in range(2):
            changes.undo(self.db, log, entry, signed("Undoer"))
        own.undone = True

    def export(self):
        path = self.folder / f"{self.step}.{self.rng.choice(['csv', 'jsonl', 'parquet'])}"
        leaderboard.export(path, db=self.db.path)
        self.exports.append((path, copy.deepcopy(self.model)))

    def move(self):
        """Go on in a new database, which has imported an export."""
        self.export()
        self.db = Database(self.folder / f"{self.step}.duckdb")
        leaderboard.import_results(self.exports[-1][0], db=self.db.path)

    def import_export(self):
        if not self.exports:
            return self.export()
        (path, then), was_stored = self.rng.choice(self.exports), bool(self.model.replies)
        leaderboard.import_results(path, db=self.db.path, replace=True, yes=True)
        for first, replies in then.replies.items():
            self.model.put(first, replies)
        for author, each in then.log.items():
            if not (was_stored and each.kind == "define"):
                self.model.log.setdefault(author, copy.copy(each)).undone |= each.undone
        return None

    def check(self):
        model = self.model
        query = "SELECT model, format, question_id, score FROM results WHERE benchmark = 'seq'"
        assert sorted(self.db.rows(query)) == sorted(
            (model.name(first), RUNS[first], f"q{at}", model.score(first, at))
            for first in model.replies
            for at in range(ASKED)
        )
        standing = [each.author for each in self.log().standing(Change) if each.author.startswith("author")]
        assert sorted(standing) == sorted(author for author, each in model.log.items() if not each.undone)

    def check_reports(self):
        model, where = self.model, {"db": self.db.path, **OURS}
        counted = [at for at in range(ASKED) if not model.standing("exclude", at)]
        for name, scores in {
            False: lambda first: [model.score(first, at) for at in counted],
            True: lambda first: [reply == "right" for reply in model.replies[first]],
        }.items():
            board = leaderboard.rank(as_published=name, **where).set_index(["model", "format"]).accuracy
            assert board.to_dict() == pytest.approx(
                {
                    (model.name(each), RUNS[each]): 100 * sum(scores(each)) / len(scores(each))
                    for each in model.replies
                }
            )
        assert leaderboard.define(**where).average[0] == model.latest("define", "average", "macro")
        is_listed = "duplicate" in set(leaderboard.audit(**where).check)
        assert is_listed != bool(model.standing("dismiss"))


STEPS = {
    "add_run": 3, "replace_run": 2, "remove": 2, "correct": 3, "exclude": 1, "review": 3, "dismiss": 1, "define": 1,
    "rename": 3, "undo": 7, "export": 2, "move": 1, "import_export": 4,
}  # fmt: skip
MANY = [(version, seed, 50) for seed, version in enumerate([0, 1, 2] * 3, 1)]


@pytest.mark.slow
@pytest.mark.parametrize(("version", "seed", "steps"), [(0, 0, 0), *MANY])
def test_what_stands_is_what_the_model_says(db, tmp_path, version, seed, steps):
    """Version 0 is a new database. Every kind of step comes once, and then `steps` more are drawn."""
    if version:
        db.path.write_bytes(gzip.decompress((RELEASED / f"format-{version}.duckdb.gz").read_bytes()))
    released = (
        "SELECT model, question_id, gold, score, reason FROM results WHERE benchmark = 'bench' ORDER BY ALL"
    )
    before, sequence = db.rows(released), Sequence(db, tmp_path, seed)
    rng = sequence.rng
    names = [
        "add_run",
        *rng.sample(list(STEPS), len(STEPS)),
        *rng.choices(list(STEPS), STEPS.values(), k=steps),
    ]
    for sequence.step, name in enumerate(names):
        can_act = sequence.model.replies or (name == "import_export" and sequence.exports)
        print(sequence.step, name := name if can_act else "add_run")
        getattr(sequence, name)()
        sequence.check()
        if sequence.model.replies and (sequence.step % 20 == 19 or sequence.step == len(names) - 1):
            sequence.check_reports()
    assert sequence.db.rows(released) == before
