"""What the audit reads. Each query covers one run, so the read lock is never held for long."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from leaderboard.store.database import Database

_PAGE_ROWS = 10_000
_PAGE_BYTES = 32_000_000
_SHORT_ANSWER = 80
_VERDICT = "grader, correct, status, extracted, reason"
_WANTED = "response_id BETWEEN $low AND $high AND response_id IN (SELECT unnest($ids::JSON::BIGINT[]))"


def _option(answer: str) -> str:
    """SQL for the option's text that a label names, else the answer itself."""
    return (
        f"coalesce(CASE WHEN strlen({answer}) = 1 AND {answer} BETWEEN 'A' AND 'Z' "
        f"THEN choices[ascii({answer}) - 64] END, {answer})"
    )


_GOLD_TEXTS = f"list_transform(gold, lambda g: {_option('g')})"


@dataclass(frozen=True)
class StoredRun:
    """One run's responses, with one grader's verdicts or (None) those in effect."""

    db: Database
    run_id: int
    grader: str | None = None

    def wording_keys(self) -> pd.DataFrame:
        """One response for each wording of each question, ranked ones first. Option order does not count."""
        return self._frame(f"""
            SELECT hash(question_no, question, list_sort(choices), {_GOLD_TEXTS}) AS key,
                any_value(question_no) AS question_no,
                coalesce(min(response_id) FILTER (ranked), min(response_id)) AS response_id,
                coalesce(max(strlen(question)), 0) AS size
            FROM own WHERE attempt = 0 GROUP BY key ORDER BY NOT bool_or(ranked), response_id
        """)

    def prompt_keys(self) -> pd.DataFrame:
        """The responses that have a prompt or examples. Equal keys mean that all that was sent is equal."""
        return self._frame("""
            SELECT question_no, response_id, ranked, correct::DOUBLE AS correct,
                hash(question_no, question, gold, prompt, examples, attempt > 0, steps IS NULL) AS key,
                coalesce(strlen(prompt), 0) + coalesce(strlen(examples), 0) AS size
            FROM graded WHERE prompt IS NOT NULL OR examples IS NOT NULL ORDER BY response_id
        """)

    def shown(self, wanted: pd.DataFrame, *, prompts: bool) -> Iterator[dict[str, Any]]:
        """What these responses (`response_id`, `size`) were shown, in their order, a page at a time."""
        sent = ", prompt, prompt_is_chat, examples, attempt > 0 AS retry, steps IS NOT NULL AS has_steps"
        select = f"""
            SELECT response_id, question_no AS number, dataset, question_id, coalesce(question, '') AS text,
                choices, gold, variant, ranked, coalesce(json_exists(tags, '$.checker'), false) AS generated
                {sent if prompts else ""}
            FROM own
        """
        cost = wanted["size"].clip(lower=_PAGE_BYTES // _PAGE_ROWS).cumsum()
        for _, page in wanted.groupby(cost // _PAGE_BYTES):
            for row in self._by_id(select, page["response_id"].tolist()):
                if prompts:
                    row["prompt"] = json.loads(row["prompt"]) if row.pop("prompt_is_chat") else row["prompt"]
                    row["examples"] = row["examples"] and json.loads(row["examples"])
                yield row

    def replies(self, ids: Sequence[int]) -> Iterator[dict[str, Any]]:
        """These responses' texts, each with its verdict."""
        select = f"""
            SELECT response_id, question_no, variant, trial, attempt, left(response, 4000) AS response,
                choices, gold, {_VERDICT}
            FROM graded
        """
        for start in range(0, len(ids), _PAGE_ROWS):
            yield from self._by_id(select, ids[start : start + _PAGE_ROWS])

    def first_lost(self) -> dict[str, Any] | None:
        """A ranked response that gave no gradable answer."""
        found = self._table("""
            SELECT response_id, question_no, right(response, 400) AS ending, reason FROM graded
            WHERE ranked AND status IS DISTINCT FROM 'scored' ORDER BY response_id LIMIT 1
        """).to_pylist()
        return found[0] if found else None

    def answers(self) -> pd.DataFrame:
        """The ranked, scored responses. A wrong one has its `answer`: the option's text, if it chose one."""
        return self._frame(f"""
            SELECT question_no, response_id,
                CASE WHEN NOT correct AND status = 'scored' THEN coalesce(
                    {_option("extracted")},
                    CASE WHEN strlen(response) <= {_SHORT_ANSWER} THEN {_option("trim(response)")} END
                ) END AS answer
            FROM graded WHERE ranked AND correct IS NOT NULL ORDER BY response_id
        """)

    def repeats(self) -> pd.DataFrame:
        """Every verdict of a run that asked some question more than once; otherwise nothing."""
        if not len(self._table("SELECT 1 FROM own WHERE attempt > 0 OR trial > 0 LIMIT 1")):
            return pd.DataFrame()
        return self._frame("""
            SELECT question_no, hash(variant) AS variant, trial, attempt, response_id, ranked,
                correct, status = 'scored' AS answered, coalesce(len(choices), 0) AS options
            FROM graded WHERE correct IS NOT NULL ORDER BY question_no, variant, trial, attempt
        """)

    def graders(self) -> list[dict[str, Any]]:
        """Each grader and judge model, with its number of verdicts and how many of those count."""
        found: list[dict[str, Any]] = self._table("""
            SELECT grader, judge_model, count(*) AS verdicts, count(used.verdict_id) AS counted,
                min(response_id) AS response_id
            FROM verdict_log LEFT JOIN (SELECT verdict_id FROM graded) used USING (verdict_id)
            WHERE run_id = $run AND correct IS NOT NULL GROUP BY ALL ORDER BY ALL
        """).to_pylist()
        return found

    def verdict_keys(self) -> pd.DataFrame:
        """The scored responses that have a text, apart from those that a person has reviewed.

        Equal keys mean the same text, question, gold and grader. `suspect` marks those worth reading: a
        blank marked right, or a short one marked wrong that holds the gold answer.
        """
        return self._frame(f"""
            SELECT response_id, correct,
                hash(question_no, question, choices, gold, grader, trim(response, E' \\t\\r\\n')) AS key,
                CASE
                    WHEN correct THEN strlen(response) < 200 AND regexp_full_match(response, '[\\s\\pZ]*')
                        AND steps IS NULL
                    WHEN strlen(response) > 40 + 2 * strlen(array_to_string({_GOLD_TEXTS}, '')) THEN false
                    ELSE coalesce(list_bool_or(list_transform(
                        gold || {_GOLD_TEXTS} || [chr(64 + list_position(choices, gold[1]))],
                        lambda g: contains({_bare("response")}, {_bare("g")})
                    )), false)
                END AS suspect
            FROM graded
            WHERE response IS NOT NULL AND correct IS NOT NULL AND grader <> 'review'
                AND status <> 'truncated'
            ORDER BY response_id
        """)

    def _by_id(self, select: str, ids: Sequence[int]) -> list[dict[str, Any]]:
        table = self._table(
            f"{select} WHERE {_WANTED}", low=min(ids), high=max(ids), ids=json.dumps(list(ids))
        )
        rows = {row["response_id"]: row for row in table.to_pylist()}
        return [rows[each] for each in ids if each in rows]  # a run may be removed between two reads

    def _frame(self, select: str) -> pd.DataFrame:
        frame: pd.DataFrame = self._table(select).to_pandas()
        return frame

    def _table(self, select: str, **parameters: Any) -> Any:
        """`select` reads `own`, the run's responses, or `graded`, the same with their verdicts."""
        verdicts = f"SELECT verdict_id, {_VERDICT} FROM verdict_log WHERE run_id = $run"
        graded = f"FROM own LEFT JOIN ({verdicts}) USING (verdict_id)"
        if self.grader is not None and "graded" in select:
            parameters["grader"] = self.grader
            graded = f"""
                FROM (SELECT * EXCLUDE (verdict_id) FROM own) LEFT JOIN (
                    SELECT response_id, verdict_id, {_VERDICT} FROM verdict_log
                    WHERE run_id = $run AND grader = $grader
                    QUALIFY verdict_id = max(verdict_id) OVER (PARTITION BY response_id)
                ) USING (response_id)
            """
        sql = f"""
            WITH own AS NOT MATERIALIZED (FROM responses WHERE run_id = $run),
            graded AS NOT MATERIALIZED ({graded}) {select}
        """
        with self.db.reading() as connection:
            return connection.sql(sql, params={"run": self.run_id, **parameters}).to_arrow_table()


def _bare(text: str) -> str:
    """SQL for a text's letters and digits alone."""
    return f"regexp_replace(lower({text}), '[^\\pL\\pN]', '', 'g')"
