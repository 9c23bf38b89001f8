"""Published sites against their limits of size and CPU time. Every link must be live, and every score `rank`'s.

starter   the starter benchmark
craft-md  a database with the starter results and CRAFT-MD, against its export to JSON Lines
models    300 generated models with --no-text, against one `rank`: on 3,000 questions, and on 200
formats   the same on 200 questions in both formats, which adds Format gap and Robustness; only if asked for

A time is that of the whole command in a fresh process, with no audit in the cache.
"""

import argparse
import compileall
import csv
import html
import os
import posixpath
import re
import statistics
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

import leaderboard
from benchmarks import generated
from leaderboard.actions import starter
from leaderboard.present.phrases import number
from leaderboard.scratch import scratch_folder
from leaderboard.store.database import Database
from leaderboard.text import count

MODELS = 300  # each has one run in each format
# The datasets, the questions in all, and the formats.
SHAPES = {"models": [(5, 3_000, ["open"]), (1, 200, ["open"])], "formats": [(1, 200, ["mcq", "open"])]}
RANKS = 3  # it is short, so its median is taken
_SCORE = r'<td class="number lead"[^>]*>(?:<a [^>]*>)?([^<]+)'  # without text, it is no link


class Figure(NamedTuple):
    value: float
    limit: float
    unit: str


def starter_site(folder: Path) -> Iterator[Figure]:
    starter.load(Database(db := folder / "starter.duckdb"))
    _, megabytes = publish(folder, db, "--benchmark", starter.BENCHMARK)
    yield Figure(megabytes, 18, "MB")


def craft_md_site(folder: Path, db: Path) -> Iterator[Figure]:
    seconds, megabytes = publish(folder, db, "--all")
    yield Figure(megabytes, 400, "MB")
    export = command("export", folder / "all.jsonl", "--db", db).cpu_seconds
    yield Figure(seconds / export, 4, f"times an export's {export:.1f} s")


def models_site(folder: Path, datasets: int, questions: int, formats: list[str]) -> Iterator[Figure]:
    db = generated.shaped(MODELS, questions, datasets, formats)
    seconds, _ = publish(folder, db, "--no-text")
    rank = statistics.median(command("rank", "--db", db).cpu_seconds for _ in range(RANKS))
    yield Figure(seconds / rank, 6, f"times one rank's {rank:.2f} s")


def command(*arguments: object) -> generated.Cost:
    return generated.measure("-m", "leaderboard", *arguments)


def publish(folder: Path, db: Path, *flags: str) -> tuple[float, float]:
    """Write a site and check it. Returns its CPU seconds and its megabytes."""
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    cost = command("publish", site := folder / "site", "--db", db, *flags)
    sizes = [path.stat().st_size / 1e6 for path in site.rglob("*") if path.is_file()]
    print(f"  {len(sizes):,} files, {sum(sizes):,.1f} MB, the largest {max(sizes):.1f} MB")
    print(f"  {cost.cpu_seconds:.1f} s of CPU, {cost.peak_mb:,.0f} MB of memory", flush=True)
    links, scores = check_links(site), check_scores(site, db)
    if not (links and scores):
        raise SystemExit("The checks found no link or no score to check.")
    print(f"  {links:,} links are live, and {scores:,} scores equal rank's", flush=True)
    return cost.cpu_seconds, sum(sizes)


def check_links(site: Path) -> int:
    """Returns how many there are within the site. Exits on one that is dead."""
    files = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}

    @cache
    def anchors(path: str) -> set[str]:
        return _values(site / path, "id")

    checked = 0
    for own in (path for path in files if path.endswith(".html")):
        for href in _values(site / own, "href|src"):
            scheme, _, path, _, anchor = urlsplit(href)
            if scheme:
                continue
            target = posixpath.normpath(posixpath.join(posixpath.dirname(own), path)) if path else own
            if target not in files or (anchor and anchor not in anchors(target)):
                raise SystemExit(f"{own} has a dead link to {href}")
            checked += 1
    return checked


def _values(page: Path, attribute: str) -> set[str]:
    """Of an attribute, with or without quotes. A text may spell one too, but holds no `<`."""
    pattern = rf"""<\w[^<>]*? (?:{attribute})=(?:"([^"]*)"|([^\s>]+))"""
    return {html.unescape(quoted or bare) for quoted, bare in re.findall(pattern, page.read_text("utf-8"))}


def check_scores(site: Path, db: Path) -> int:
    """Returns how many overall scores the boards have. Exits on one that is not `rank`'s."""
    checked = 0
    for table in site.glob("*/leaderboard-*-board.csv"):
        with table.open(encoding="utf-8-sig") as file:
            asked = parse_qs(urlsplit(next(csv.DictReader(file))["view"]).query)
        view: dict[str, Any] = {key: v if key in ("dataset", "method") else v[0] for key, v in asked.items()}
        ranked = leaderboard.rank(db=db, **view).dropna(subset="rank_best")
        page = Path(str(table).removesuffix("-board.csv") + ".html").read_text(encoding="utf-8")
        shown = re.findall(_SCORE, page.partition("</table>")[0])
        if shown != list(map(number, ranked.accuracy)):
            raise SystemExit(f"The page of {table.name} has {shown}, and rank has {list(ranked.accuracy)}")
        checked += len(shown)
    return checked


def sites(names: list[str], db: Path) -> Iterator[Figure]:
    """Each in a folder of its own, which is gone before the next is written."""
    if "starter" in names:
        print("The starter benchmark")
        with scratch_folder() as folder:
            yield from starter_site(folder)
    if "craft-md" in names:
        print("The starter results and CRAFT-MD")
        with scratch_folder() as folder:
            yield from craft_md_site(folder, db)
    for datasets, questions, formats in (shape for name in names for shape in SHAPES.get(name, ())):
        asked = f"{questions:,} questions in {count(datasets, 'dataset')}, {' and '.join(formats)}"
        print(f"{MODELS} generated models, without text: {asked}")
        with scratch_folder() as folder:
            yield from models_site(folder, datasets, questions, formats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", action="append", choices=["starter", "craft-md", *SHAPES])
    parser.add_argument("--db", type=Path, help="as after `leaderboard fetch starter` and `fetch craft-md`")
    given = parser.parse_args()
    names = given.only or ["starter", "models", *["craft-md"] * bool(given.db)]
    if "craft-md" in names and not given.db:
        parser.error("craft-md needs --db")
    # An installed package has its bytecode. To compile it each time would pad both sides of a ratio.
    compileall.compile_dir(Path(leaderboard.__file__).parent, quiet=1)
    missed = 0
    for value, limit, unit in sites(names, given.db):
        print(
            f"  {value:,.1f} {unit}: {'over' if value > limit else 'within'} the limit of {limit}", flush=True
        )
        missed += value > limit
    if missed:
        raise SystemExit(f"Over the limit: {count(missed, 'figure')}.")


if __name__ == "__main__":
    main()
