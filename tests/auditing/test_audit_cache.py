"""A cached audit always equals a fresh one, and a write costs only what it touched."""

import random
from dataclasses import replace
from itertools import pairwise
from unittest.mock import patch

import exam
import made
import pytest

import leaderboard
from leaderboard.actions import reviews
from leaderboard.actions.audit.evidence import cached_evidence, stored_evidence
from leaderboard.auditing.report import run_checks
from leaderboard.paths import cache_dir
from leaderboard.records import Alias, Verdict
from leaderboard.store import editing, facts, verdicts
from leaderboard.store.queries import run_texts
from leaderboard.view import View

VIEW = View("exam")


def contents(report):
    """All that a report holds, down to each finding's evidence."""
    return report.dataset_of, {
        name: replace(
            result,
            tables={key: rows.to_json() for key, rows in result.tables.items()},
            extent=repr(result.extent),
        )
        for name, result in report.results.items()
    }


def cached(db, view=VIEW):
    with cached_evidence(db, view) as evidence:
        return contents(run_checks(evidence))


def fresh(db, view=VIEW):
    return contents(run_checks(stored_evidence(db, view)))


def sitting(model, rng):
    marks = [0, *(rng.choice([1, 1, 1, 1, 0, None]) for _ in range(7))]
    return made.run(model, marks, benchmark="exam")


@pytest.fixture
def filled(db):
    made.store_once(db, exam.faulty(), *(sitting(f"m{n}", random.Random(n)) for n in range(4)))
    return db


@pytest.mark.slow
@pytest.mark.parametrize("grader", [None, "source"])
def test_a_cached_audit_equals_a_fresh_one_after_random_writes(filled, grader):
    db, rng, view = filled, random.Random(str(grader)), View("exam", grader=grader)

    def any_of(sql):
        return rng.choice(db.rows(f"{sql} ORDER BY 1"))[0]

    def response():
        return any_of("SELECT response_id FROM responses WHERE response IS NOT NULL")

    def correct(**how):
        leaderboard.correct("tree", benchmark="exam", author="me", reason="why", **how)

    def reword():
        """The same ids and verdicts, so that nothing but a text differs."""
        rows = exam.faulty()
        made.store(db, [replace(row, run=row.run._replace(model="twin")) for row in rows])
        assert cached(db, view) == fresh(db, view)
        twin = [replace(row, run=row.run._replace(model="twin"), prompt="{question}") for row in rows]
        made.store(db, twin, replace=True)

    def correct_and_undo():
        correct(gold="wrong")
        assert cached(db, view) == fresh(db, view)
        correct(undo=True)

    writes = [
        lambda: reviews.override(db, response(), rng.random() < 0.5, "me", "why"),
        lambda: reviews.override(db, any_of("SELECT min(response_id) FROM responses"), False, "me", "why"),
        lambda: verdicts.add_verdicts(db, [(response(), Verdict("source", False)) for _ in range(9)]),
        lambda: made.store(db, sitting("m1", rng), replace=True),
        lambda: made.store(db, sitting("newcomer", rng)),
        lambda: editing.remove_runs(db, [any_of("SELECT run_id FROM runs WHERE model IN ('m2', 'm3')")]),
        lambda: leaderboard.rename(exam.KEY.model, "examinee", db=db.path),
        lambda: facts.save_facts(db, [Alias("gpt-4", "examinee")]),
        correct_and_undo,
        reword,
    ]
    states = [cached(db, view)]
    for write in rng.sample(writes, len(writes)):
        write()
        states.append(cached(db, view))
        assert states[-1] == fresh(db, view)
    assert sum(a != b for a, b in pairwise(states)) >= 4


def runs_read(monkeypatch):
    """The ids of the runs that are read from now on."""
    ids, read = set(), run_texts.Batches.read
    monkeypatch.setattr(
        run_texts.Batches, "read", lambda self, run, select: ids.add(run.run_id) or read(self, run, select)
    )
    return ids


def test_a_restart_reads_no_run_and_an_override_only_its_own(filled, monkeypatch):
    before = cached(filled)
    read = runs_read(monkeypatch)
    assert (cached(filled), read) == (before, set())
    [(response, run)] = filled.rows("SELECT response_id, run_id FROM responses ORDER BY 1 LIMIT 1")
    reviews.override(filled, response, False, "me", "why")
    cached(filled)
    assert read == {run}


def test_a_rename_reads_only_the_renamed_run_and_is_shown_in_the_findings(filled, monkeypatch):
    rival = [replace(row, run=row.run._replace(model="rival"), gold=["other"]) for row in exam.faulty()]
    made.store(filled, rival)
    assert "for rival" in str(cached(filled))
    read = runs_read(monkeypatch)
    leaderboard.rename("rival", "friend", db=filled.path)
    after = cached(filled)
    assert [(run_id,) for run_id in read] == filled.rows("SELECT run_id FROM runs WHERE model = 'friend'")
    assert "for friend" in str(after)
    assert after == fresh(filled)


@exam.only("prompt_fault")
def test_another_database_at_the_same_path_is_audited_afresh(db):
    made.store_once(db, exam.faulty())
    before = cached(db)
    db.path.unlink()
    made.store(db, [replace(row, prompt="{question}") for row in exam.faulty()])
    assert before != cached(db) == fresh(db)


@exam.only("few_shot_leak", "self_grading")
def test_nothing_is_cached_that_was_read_after_a_write(filled):
    before = filled.path.read_bytes()
    with cached_evidence(filled, VIEW) as evidence:
        made.store(filled, exam.clean(), replace=True)
        run_checks(evidence)
    filled.path.write_bytes(before)
    assert cached(filled) == fresh(filled)


@exam.only("few_shot_leak")
def test_an_audit_needs_neither_a_sound_cache_nor_to_write_the_database(filled):
    stored, expected = filled.path.read_bytes(), leaderboard.audit()
    [file] = (cache_dir() / "audits").iterdir()
    file.write_bytes(file.read_bytes().replace(b"An example is", b"An EXAMPLE is"))
    assert leaderboard.audit().equals(expected)
    file.write_bytes(b"not a database" * 100)
    assert leaderboard.audit().equals(expected)
    assert file.read_bytes().startswith(b"SQLite")
    file.unlink()
    file.parent.rmdir()
    file.parent.write_text("a file, where the folder should be")
    assert leaderboard.audit().equals(expected)
    assert filled.path.read_bytes() == stored


def test_reading_runs_together_changes_nothing(filled):
    together = fresh(filled)
    # The exam's run is read alone and the others in pairs; then all together, with rows too long for that.
    for limits in ({"_SMALL_RUN": 8, "_BATCH_ROWS": 20, "_SWEEP_ROWS": 20}, {"_PAGE_BYTES": 500}):
        with patch.multiple(run_texts, **limits):
            assert fresh(filled) == together, limits
