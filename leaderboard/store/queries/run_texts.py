"""What the audit reads: one run's responses, column by column, and stamps that change whenever a run does.

A query covers few rows, so the read lock is never held for long.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leaderboard.records import REVIEW, RULES, Counting
from leaderboard.store.database import Database, numbers_in
from leaderboard.store.queries.trials import FOR_AGENT
from leaderboard.store.verdicts import counted, graded
from leaderboard.text.options import LETTERS

_PAGE_ROWS = 10_000
_PAGE_BYTES = 32_000_000
_BATCH_ROWS = 25_000
_SMALL_RUN = 2_500  # responses
_SWEEP_ROWS = 100_000  # a step that reads a few figures of every run takes larger batches
_LONG = ("question", "prompt", "examples", "response")
_JSON = ("examples", "tags", "usage", "pictures")
_VERDICT = {"grader", "grader_key", "correct", "score", "status", "extracted", "has_answer", "reason"}
_VERDICT |= {"is_judged", "by_rules"}
_WANTED = "response_id BETWEEN $low AND $high AND response_id IN (SELECT unnest($ids::JSON::BIGINT[]))"
_GOLD_TEXTS = f"list_transform(gold, lambda g: coalesce(choices[list_position({LETTERS}, g)], g))"
# Most replies have nothing to trim, which is quick to see. The pattern is several times as quick as `trim`.
_IS_PADDED = " OR ".join(
    ["ascii(response) <= 32", *(f"suffix(response, chr({ord(c)}))" for c in " \t\n\f\r")]
)
_TRIMMED = rf"if({_IS_PADDED}, regexp_replace(response, '^\s+|\s+$', '', 'g'), response)"
_IS_BLANK = r"regexp_full_match(response, '[\s\pZ]*')"

# What can be asked for besides the columns of `responses` and of a verdict. Equal keys mean equal contents.
_DERIVED = {
    "correct": "correct::DOUBLE",
    "options": "coalesce(len(choices), 0)",
    "generated": "coalesce(json_exists(tags, '$.checker'), false)",
    "for_agent": FOR_AGENT,
    "repeated": "trial <> 0 OR attempt <> 0",
    "has_answer": "response IS NOT NULL OR extracted IS NOT NULL",
    "has_steps": "steps IS NOT NULL",
    "has_prompt": "prompt IS NOT NULL OR examples IS NOT NULL",
    "is_judged": f"coalesce(score IS NOT NULL AND grader <> '{REVIEW}' AND status <> 'truncated', false)",
    "by_rules": f"coalesce(grader = '{RULES}', false)",
    "blank": f"if(ascii(response) BETWEEN 33 AND 126, false, coalesce({_IS_BLANK}, false))",
    "length": "strlen(response)",
    "gold_length": f"strlen(array_to_string({_GOLD_TEXTS}, ''))",
    "wording_key": f"hash(question_no, question, list_sort(choices), {_GOLD_TEXTS})",
    "prompt_key": "hash(question_no, question, gold, prompt, examples, attempt > 0, steps IS NULL)",
    "grader_key": "hash(grader)",
    "reply_key": f"hash(question_no, question, choices, gold, {_TRIMMED})",
}
# Apart from a corrected gold answer, only an import writes a response's texts, and it sets the run's `imported`.
# A verdict is never changed. Its id would do, but a restored copy of the database gives the same ids again.
_STAMPS = """
    WITH wanted AS (FROM runs WHERE benchmark = $benchmark),
    corrected AS (
        SELECT run_id, sum(hash(response_id, gold)) AS golds
        FROM responses WHERE published_gold IS NOT NULL GROUP BY run_id
    ),
    marks AS (
        SELECT run_id, sum(hash(verdict_id, response_id, grader, score, status, time, set_aside)) AS verdicts
        FROM verdict_log WHERE run_id IN (SELECT run_id FROM wanted) GROUP BY run_id
    )
    SELECT run_id, concat_ws(' ', format, imported, golds), concat_ws(' ', primary_grader, verdicts)
    FROM wanted LEFT JOIN corrected USING (run_id) LEFT JOIN marks USING (run_id)
"""


@dataclass(eq=False)
class Batches:
    """Runs are read together with their neighbours, as a query costs more than a few thousand rows."""

    groups: dict[int, tuple[int, ...]] = field(default_factory=dict)  # by run id
    _group: tuple[int, ...] = ()
    _tables: dict[str, tuple[Any, np.ndarray]] = field(default_factory=dict)

    def read(self, run: "StoredRun", select: str) -> Any:
        """This run's part of a query, which has `run_id` and `response_id`, in the order of that."""
        group = self.groups.get(run.run_id)
        if group is None:
            return _in_order(run.query(select)).drop_columns("run_id")
        if group != self._group:
            self._group, self._tables = group, {}
        if select not in self._tables:
            table = _in_order(run.query(select, group))
            self._tables[select] = table.drop_columns("run_id"), table["run_id"].to_numpy()
        table, ids = self._tables[select]
        return table[ids.searchsorted(run.run_id) : ids.searchsorted(run.run_id, "right")]


def _in_order(table: Any) -> Any:
    """Rows mostly come in order, which is far quicker to see than an ORDER BY is to run."""
    runs, ids = (np.diff(table[name].to_numpy()) for name in ("run_id", "response_id"))
    is_ordered = ((runs > 0) | ((runs == 0) & (ids >= 0))).all()
    return table if is_ordered else table.sort_by([("run_id", "ascending"), ("response_id", "ascending")])


def stored_runs(db: Database, benchmark: str, grader: str | None) -> Callable[[int], "StoredRun"]:
    """What gives each of a benchmark's runs by its id. They share their batches."""
    query = """
        SELECT run_id, count(*) AS responses FROM responses
        WHERE run_id IN (SELECT run_id FROM runs WHERE benchmark = ?) GROUP BY 1 ORDER BY 1
    """
    sizes = db.frame(query, [benchmark]).set_index("run_id").responses
    batches = _batches(sizes[sizes <= _SMALL_RUN], _BATCH_ROWS)
    sweeps = _batches(sizes[sizes <= _SWEEP_ROWS // 2], _SWEEP_ROWS)
    return lambda run_id: StoredRun(db, run_id, grader, batches, sweeps)


def _batches(sizes: pd.Series, rows: int) -> Batches:
    groups = (tuple(group.index.tolist()) for _, group in sizes.groupby(sizes.cumsum() // rows))
    return Batches({run_id: group for group in groups if len(group) > 1 for run_id in group})


@dataclass(frozen=True)
class StoredRun:
    """One run's responses, with one grader's verdicts or (None) those in effect."""

    db: Database
    run_id: int
    grader: str | None = None
    batches: Batches = field(default_factory=Batches, compare=False, repr=False)
    sweeps: Batches = field(default_factory=Batches, compare=False, repr=False)

    def frame(self, *names: str) -> pd.DataFrame:
        """`response_id` and these columns of every response, in the order of `response_id`."""
        frame: pd.DataFrame = self.batches.read(self, _select(["run_id", *names])).to_pandas(
            use_threads=False
        )
        return frame

    def arrays(self, *names: str) -> list[np.ndarray]:
        """The columns of `frame`, for a step that reads every run: a frame costs more than a small run's rows."""
        return [column.to_numpy() for column in self.sweeps.read(self, _select(["run_id", *names])).columns]

    def rows(self, ids: Sequence[int], *names: str) -> Iterator[dict[str, Any]]:
        """These columns of some responses, in the order given. Long texts are read a page at a time."""
        for row in self._rows(ids, [*names, "prompt_is_chat"]) if ids else ():
            for name in ("prompt", *_JSON) if row.pop("prompt_is_chat") else _JSON:
                if row.get(name):
                    row[name] = json.loads(row[name])
            yield row

    def graders(self) -> list[dict[str, Any]]:
        """Each grader and judge model, with its number of verdicts and how many of those count."""
        select = """
            SELECT run_id, grader, judge_model, count(*) AS verdicts, count(used.verdict_id) AS counted,
                min(response_id) AS response_id
            FROM verdict_log LEFT JOIN (SELECT verdict_id FROM counted) used USING (verdict_id)
            WHERE run_id IN (FROM chosen) AND score IS NOT NULL GROUP BY ALL
        """
        found: list[dict[str, Any]] = self.sweeps.read(self, select).to_pylist()
        return sorted(
            found, key=lambda row: (row["grader"], row["judge_model"] is None, row["judge_model"] or "")
        )

    def query(self, select: str, run_ids: Sequence[int] = (), **parameters: Any) -> Any:
        """Run a query, and return an Arrow table.

        `select` reads `own`, the responses of this run or of these, or `graded`, the same with their verdicts.
        `counted` has only the ids of both.
        """
        ids = run_ids or [self.run_id]
        runs = f"run_id BETWEEN {min(ids)} AND {max(ids)} AND run_id IN {numbers_in(ids)}"
        sql = f"""
            WITH chosen AS (SELECT run_id FROM runs WHERE {runs}),
            own AS NOT MATERIALIZED (FROM responses WHERE {runs}),
            counted AS NOT MATERIALIZED {counted(runs, Counting(self.grader))},
            graded AS NOT MATERIALIZED {graded(runs, Counting(self.grader))} {select}
        """
        with self.db.reading() as connection:
            return connection.sql(sql, params=parameters).to_arrow_table()

    def _rows(self, ids: Sequence[int], names: list[str]) -> Iterator[dict[str, Any]]:
        size = " + ".join(["0", *(f"coalesce(strlen({name}), 0)" for name in names if name in _LONG)])
        if self.run_id in self.batches.groups:
            # A batch holds only short rows, which bounds its memory.
            short = f"WHERE {size} <= {_PAGE_BYTES // _BATCH_ROWS}"
            table = self.batches.read(self, f"{_select(['run_id', *names])} {short}")
            places = pd.Index(table["response_id"].to_numpy()).get_indexer(pd.Index(ids))
            if (places >= 0).all():
                yield from table.take(places).to_pylist()
                return
        for start in range(0, len(ids), _PAGE_ROWS):
            for page in self._pages(ids[start : start + _PAGE_ROWS], size):
                yield from self._by_id(_select(names), page)

    def _pages(self, ids: Sequence[int], size: str) -> list[Sequence[int]]:
        if size == "0":  # no long text is asked for
            return [ids]
        sizes = self._by_id(f"SELECT response_id, {size} AS size FROM own", ids)
        wanted = pd.DataFrame(sizes, columns=["response_id", "size"])
        return [
            page.response_id.tolist() for _, page in wanted.groupby(wanted["size"].cumsum() // _PAGE_BYTES)
        ]

    def _by_id(self, select: str, ids: Sequence[int]) -> list[dict[str, Any]]:
        table = self.query(
            f"{select} WHERE {_WANTED}", low=min(ids), high=max(ids), ids=json.dumps(list(ids))
        )
        rows = {row["response_id"]: row for row in table.to_pylist()}
        return [rows[each] for each in ids if each in rows]  # a run may be removed between two reads


def _select(names: Sequence[str]) -> str:
    columns = ", ".join(f'{_DERIVED.get(name, name)} AS "{name}"' for name in names)
    has_verdict = not _VERDICT.isdisjoint(names)
    return f"SELECT response_id, {columns} FROM {'graded' if has_verdict else 'own'}"


class Stamp(NamedTuple):
    texts: str  # its format, questions, gold answers, prompts and replies
    verdicts: str  # all of them, and which count


def run_stamps(db: Database, benchmark: str) -> dict[int, Stamp]:
    return {run_id: Stamp(*parts) for run_id, *parts in db.rows(_STAMPS, {"benchmark": benchmark})}
