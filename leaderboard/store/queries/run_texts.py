"""One run's responses, column by column. Each query covers one run, so the read lock is never held for long."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from leaderboard.store.database import Database
from leaderboard.store.verdicts import graded
from leaderboard.text.options import option_label

_PAGE_ROWS = 10_000
_PAGE_BYTES = 32_000_000
_LONG = ("question", "prompt", "examples", "response")
_VERDICT = "grader, correct, score, status, extracted, reason"
_WANTED = "response_id BETWEEN $low AND $high AND response_id IN (SELECT unnest($ids::JSON::BIGINT[]))"
_LABELS = [option_label(index) for index in range(26)]
_GOLD_TEXTS = f"list_transform(gold, lambda g: coalesce(choices[list_position({_LABELS}, g)], g))"

# What can be asked for besides the columns of `responses` and of a verdict. Equal keys mean equal contents.
_DERIVED = {
    "correct": "correct::DOUBLE",
    "options": "coalesce(len(choices), 0)",
    "generated": "coalesce(json_exists(tags, '$.checker'), false)",
    "has_steps": "steps IS NOT NULL",
    "has_prompt": "prompt IS NOT NULL OR examples IS NOT NULL",
    "blank": r"coalesce(regexp_full_match(response, '[\s\pZ]*'), false)",
    "length": "strlen(response)",
    "gold_length": f"strlen(array_to_string({_GOLD_TEXTS}, ''))",
    "wording_key": f"hash(question_no, question, list_sort(choices), {_GOLD_TEXTS})",
    "prompt_key": "hash(question_no, question, gold, prompt, examples, attempt > 0, steps IS NULL)",
    "reply_key": r"hash(question_no, question, choices, gold, grader, trim(response, E' \t\r\n'))",
}


@dataclass(frozen=True)
class StoredRun:
    """One run's responses, with one grader's verdicts or (None) those in effect."""

    db: Database
    run_id: int
    grader: str | None = None

    def frame(self, *names: str) -> pd.DataFrame:
        """These columns of every response, in the order of `response_id`."""
        frame: pd.DataFrame = self._table(f"{_select(names)} ORDER BY response_id").to_pandas()
        return frame

    def rows(self, ids: Sequence[int], *names: str) -> Iterator[dict[str, Any]]:
        """These columns of some responses, in the order given. Long texts are read a page at a time."""
        size = " + ".join(["0", *(f"coalesce(strlen({name}), 0)" for name in names if name in _LONG)])
        select = _select([*names, "prompt_is_chat"])
        for start in range(0, len(ids), _PAGE_ROWS):
            sizes = self._by_id(
                f"SELECT response_id, {size} AS size FROM own", ids[start : start + _PAGE_ROWS]
            )
            wanted = pd.DataFrame(sizes, columns=["response_id", "size"])
            for _, page in wanted.groupby(wanted["size"].cumsum() // _PAGE_BYTES):
                for row in self._by_id(select, page.response_id.tolist()):
                    for name in ("prompt", "examples") if row.pop("prompt_is_chat") else ("examples",):
                        if row.get(name):
                            row[name] = json.loads(row[name])
                    yield row

    def graders(self) -> list[dict[str, Any]]:
        """Each grader and judge model, with its number of verdicts and how many of those count."""
        found: list[dict[str, Any]] = self._table("""
            SELECT grader, judge_model, count(*) AS verdicts, count(used.verdict_id) AS counted,
                min(response_id) AS response_id
            FROM verdict_log LEFT JOIN (SELECT verdict_id FROM graded) used USING (verdict_id)
            WHERE run_id = $run AND score IS NOT NULL GROUP BY ALL ORDER BY ALL
        """).to_pylist()
        return found

    def _by_id(self, select: str, ids: Sequence[int]) -> list[dict[str, Any]]:
        table = self._table(
            f"{select} WHERE {_WANTED}", low=min(ids), high=max(ids), ids=json.dumps(list(ids))
        )
        rows = {row["response_id"]: row for row in table.to_pylist()}
        return [rows[each] for each in ids if each in rows]  # a run may be removed between two reads

    def _table(self, select: str, **parameters: Any) -> Any:
        """`select` reads `own`, the run's responses, or `graded`, the same with their verdicts."""
        sql = f"""
            WITH own AS NOT MATERIALIZED (FROM responses WHERE run_id = $run),
            graded AS NOT MATERIALIZED {graded("run_id = $run")} {select}
        """
        parameters |= {"run": self.run_id, "grader": self.grader}
        with self.db.reading() as connection:
            return connection.sql(sql, params=parameters).to_arrow_table()


def _select(names: Sequence[str]) -> str:
    columns = ", ".join(f'{_DERIVED.get(name, name)} AS "{name}"' for name in names)
    has_verdict = "reply_key" in names or not set(names).isdisjoint(_VERDICT.split(", "))
    return f"SELECT response_id, {columns} FROM {'graded' if has_verdict else 'own'}"
