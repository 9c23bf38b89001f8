"""The site of the starter results and CRAFT-MD: its size and build time, its links, and its scores.

Give the path of a database that has both, as after `leaderboard fetch starter` and `leaderboard fetch craft-md`.
The baseline is an export of the same responses to JSON Lines, which reads them all and writes them once.
"""

import argparse
import csv
import posixpath
import re
import resource
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import leaderboard
from leaderboard.present.phrases import number
from leaderboard.scratch import scratch_folder


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def check_links(site: Path) -> int:
    """Returns how many there are. Raises on one that is dead."""

    @cache
    def anchors(path: str) -> set[str]:
        return {"", *re.findall(r' id="([^"]+)"', (site / path).read_text(encoding="utf-8"))}

    checked = 0
    for page in site.rglob("*.html"):
        own = page.relative_to(site).as_posix()
        for path, anchor in set(
            re.findall(r' (?:href|src)="([^"#]*)#?([^"]*)"', page.read_text(encoding="utf-8"))
        ):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(own), path)) if path else own
            if not (anchor in anchors(target) if anchor else (site / target).is_file()):
                raise RuntimeError(f"{own} has a dead link to {path}#{anchor}")
            checked += 1
    return checked


def check_scores(site: Path, db: Path) -> int:
    """Returns how many overall scores the boards have. Raises on one that is not `rank`'s."""
    checked = 0
    for table in site.glob("*/leaderboard-*-board.csv"):
        with table.open(encoding="utf-8-sig") as file:
            asked = parse_qs(urlsplit(next(csv.DictReader(file))["view"]).query)
        view: dict[str, Any] = {key: v if key in ("dataset", "method") else v[0] for key, v in asked.items()}
        ranked = leaderboard.rank(db=db, **view).dropna(subset="rank_best")
        page = Path(str(table).removesuffix("-board.csv") + ".html").read_text(encoding="utf-8")
        shown = re.findall(r'<td class="number lead"[^>]*><a [^>]*>([^<]+)', page.partition("</table>")[0])
        if shown != list(map(number, ranked.accuracy)):
            raise RuntimeError(f"The page of {table.name} has {shown}, and rank has {list(ranked.accuracy)}")
        checked += len(shown)
    return checked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", type=Path)
    parser.add_argument("site", type=Path)
    db, site = vars(parser.parse_args()).values()
    seconds = _seconds(lambda: leaderboard.publish(site, db=db, all=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    sizes = [path.stat().st_size for path in site.rglob("*") if path.is_file()]
    print(f"{len(sizes):,} files, {sum(sizes) / 1e6:,.0f} MB, the largest {max(sizes) / 1e6:.1f} MB")
    print(f"{seconds:.0f} s of CPU, {peak:,.0f} MB of memory", flush=True)
    with scratch_folder() as folder:
        baseline = _seconds(lambda: leaderboard.export(folder / "all.jsonl", db=db))
    print(f"{seconds / baseline:.1f} times an export's {baseline:.0f} s")
    print(f"{check_links(site):,} links are live, and {check_scores(site, db):,} scores equal rank's")


if __name__ == "__main__":
    main()
