"""How a site is written: whole or not at all, in its own folder, the same each time, and within hosts' limits."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from made import run, store
from sites import Site

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.site import evidence, limits
from leaderboard.site.folder import has_questions_in_git, replacing


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write(folder, **files):
    with replacing(folder) as draft:
        (draft / "pages").mkdir()
        for name, text in files.items():
            (draft / "pages" / name).write_text(text)


def test_a_folder_or_file_that_it_did_not_make_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    for target in (tmp_path, tmp_path / "index.html"):
        with pytest.raises(LeaderboardError, match="not a site that Marksheet made"):
            write(target)
    (tmp_path / "marksheet-site.json").write_text("[]")
    with pytest.raises(LeaderboardError, match="not a site that Marksheet made"):
        write(tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_publishing_again_removes_old_pages_and_keeps_what_the_user_added(tmp_path):
    write(site := tmp_path / "site", old="1", both="1")
    (site / ".git" / "refs").mkdir(parents=True)
    for name in ("CNAME", ".git/HEAD", "pages/mine"):
        (site / name).write_text("mine")
    write(site, both="2")
    found = {path.as_posix(): content for path, content in snapshot(site).items()}
    del found["marksheet-site.json"]
    assert found == {"pages/both": b"2"} | dict.fromkeys(("CNAME", ".git/HEAD", "pages/mine"), b"mine")
    assert (site / ".git" / "refs").is_dir() and list(tmp_path.iterdir()) == [site]
    with pytest.raises(LeaderboardError, match="move it away"):
        write(site, mine="ours")
    assert (site / "pages" / "mine").read_text() == "mine"


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "")])
def test_a_failure_leaves_the_earlier_site(tmp_path, failure):
    write(site := tmp_path / "site", page="1")
    before = snapshot(tmp_path)
    with pytest.raises((KeyboardInterrupt, LeaderboardError)), replacing(site) as draft:
        (draft / "half").write_text("2")
        raise failure
    assert snapshot(tmp_path) == before


def test_a_swap_that_was_killed_halfway_loses_nothing(tmp_path):
    write(site := tmp_path / "site", page="1")
    (site / "CNAME").write_text("mine")
    site.rename(tmp_path / "site.marksheet-previous")
    write(site, page="2")
    assert (site / "CNAME").read_text() == "mine" and list(tmp_path.iterdir()) == [site]


def test_it_will_not_replace_the_folder_that_the_user_is_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(LeaderboardError, match="from outside it"):
        write(Path())


@pytest.mark.slow
def test_scores_over_a_full_site_in_git_say_that_the_history_has_the_questions(db, cli, tmp_path):
    store(db, run("a", [1, 0, 1, 1, 0]))
    site = tmp_path / "repository" / "docs"
    assert not cli("publish", site).err
    assert not has_questions_in_git(site)
    (site.parent / ".git").mkdir()
    assert "its history still has them" in cli("publish", site, "--no-text").err
    assert not has_questions_in_git(site)


def test_a_write_meanwhile_publishes_nothing(db, tmp_path, monkeypatch):
    store(db, run("a", [1, 0]))
    write = evidence.write

    def write_after_another(*arguments):
        store(db, run("b", [1, 0]))
        return write(*arguments)

    monkeypatch.setattr(evidence, "write", write_after_another)
    with pytest.raises(LeaderboardError, match="changed the results meanwhile"):
        leaderboard.publish(tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_a_choice_of_nothing_or_of_several_benchmarks_is_refused(db, cli, tmp_path):
    store(db, run("a", [1, 0]), run("b", [1], "mcq", benchmark="other"))
    for flags, cause in {
        "--model=c": "'c'",
        "--tag=x=y": "'x'",
        "--model=a --format=mcq": "no response",
        "": "publish them all with --all, or choose one with --benchmark: other",
        "--all --benchmark=other": "contradict",
        "--all --no-text": "every dataset is too small",
    }.items():
        outcome = cli("publish", tmp_path / "site", *flags.split())
        assert outcome.status == 2 and cause in outcome.err
    assert not (tmp_path / "site").exists()
    assert "Published 1 run of other" in cli("publish", tmp_path / "site", "--model=b").out


@pytest.mark.slow
def test_the_same_data_gives_the_same_files(db, tmp_path):
    trials = [(1, 0), (1, 1), (0, 0), (0, 1), (1, 1)]
    store(
        db,
        *(
            run(m, trials[n:] + trials[:n], f, dataset=d)
            for n, m in enumerate("ab")
            for f in ("mcq", "open")
            for d in "xy"
        ),
    )
    leaderboard.publish(tmp_path / "first")
    leaderboard.export(tmp_path / "all.parquet")
    leaderboard.import_results(tmp_path / "all.parquet", db=tmp_path / "copy.duckdb")
    command = [
        sys.executable,
        "-m",
        "leaderboard",
        "publish",
        tmp_path / "second",
        "--db",
        tmp_path / "copy.duckdb",
    ]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    first, second = (
        {
            path: re.sub(rb"on \d+ \w+ 20\d\d", b"", content)
            for path, content in snapshot(tmp_path / name).items()
        }
        for name in ("first", "second")
    )
    assert [path for path in first.keys() | second.keys() if first.get(path) != second.get(path)] == []


@pytest.mark.slow
def test_questions_share_pages_where_a_page_each_would_be_too_many(db, tmp_path, monkeypatch):
    store(db, run("a", [1, 0] * 150))
    monkeypatch.setattr(limits, "MOST_FILES", 250)
    monkeypatch.setattr(limits, "_FEWEST_QUESTION_PAGES", 10)
    leaderboard.publish(tmp_path / "site")
    site = Site(tmp_path / "site")
    assert len(site.paths) <= 250 and site.dead_links() == []
    assert sum(len(list(page.root.all("article"))) for page in site.pages("question-")) == 300


def test_it_says_beforehand_how_to_keep_within_the_limits(db, cli, tmp_path, monkeypatch):
    store(db, run("a", [1, 0]))
    monkeypatch.setattr(limits, "MOST_FILES", 5)
    before, after = cli("publish", tmp_path / "site").err.splitlines()
    assert "may come to about" in before and "--no-text" in before
    assert f"has {len(Site(tmp_path / 'site').paths) - 1} files" in after


@pytest.mark.slow
def test_long_replies_to_one_question_take_several_files(db, tmp_path):
    (first,) = run("a", [1])
    replies = [f'{trial}"' + "<" * 600_000 for trial in range(6)] + ["<" * 6_000_000]
    store(db, [replace(first, trial=trial, response=reply) for trial, reply in enumerate(replies)])
    leaderboard.publish(tmp_path / "site")
    site = Site(tmp_path / "site")
    assert max((site.folder / path).stat().st_size for path in site.paths) < 10_000_000
    shown = [node.text for page in site.pages("question-") for node in page.root.all("div", "literal")]
    assert sorted(shown) == [*replies[:6], "<" * 20_000]
    assert site.holding("has 6,000,000 characters") and site.dead_links() == []
