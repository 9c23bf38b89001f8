"""promptfoo: the JSON or JSON Lines output of `eval`. Each provider with each prompt is one run."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from leaderboard.formats.base import Reader, Source
from leaderboard.formats.coerce import as_score, as_text, as_texts, index
from leaderboard.formats.files.json_io import json_items, json_members
from leaderboard.formats.files.names import stem
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.logs.assemble import assemble
from leaderboard.formats.logs.log_files import keys_of
from leaderboard.formats.logs.metadata import as_tags, as_usage
from leaderboard.formats.logs.question_fields import question_in
from leaderboard.formats.logs.samples import Log, Sample, Score, expecting, new_response
from leaderboard.formats.messages import as_prompt
from leaderboard.models.token_counts import token_counts
from leaderboard.records import Item
from leaderboard.text import count, preview
from leaderboard.text.prompts import prompt_text

TOOL = "promptfoo"
_CALL_FAILED = 2  # a `failureReason`; 1 is a failed assertion, which fills in `error` too
_STATES_THE_ANSWER = re.compile(
    r"equals|i?contains(-any)?|starts-with|similar|factuality|model-graded-factuality|levenshtein"
)
_ASKS_A_MODEL = re.compile(
    r"(not-)?(llm-rubric|g-eval|factuality|model-graded-|answer-relevance|context-|select-best)"
)
_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_SHORT_NAME = 60
Json = dict[str, Any]


def _rows_at(file: InputFile) -> tuple[str, ...] | None:
    """The keys that lead to the rows."""
    keys = keys_of(file)
    for at in (("results", "results"), ("results",), ()):
        has = {key.removeprefix(".".join((*at, ""))) for key in keys if key.startswith(".".join((*at, "")))}
        if {"provider", "prompt", "success"} <= has and has & {"vars", "testCase", "gradingResult"}:
            return at
    return None


def read(source: Source) -> Iterator[Item]:
    return assemble(source, _File(source).samples())


class _File:
    def __init__(self, source: Source) -> None:
        self.source, self.at = source, _rows_at(source.file) or ()
        bulky = [".".join(self.at), "results.table.body", "table.body"]
        top = json_members(source.file, bulky) if self.at else {}
        self.templates: dict[str, int] = {}
        self.has_partial_scores = False
        for place, row in self._rows():
            with expecting(TOOL, place):
                self.templates.setdefault(_template(row), index(row.get("promptIdx", len(self.templates))))
                self.has_partial_scores |= row.get("score") not in (None, row["success"])
        with expecting(TOOL, source.name):
            summary = top.get("results", top)
            self.columns: list[Json] = (
                summary.get("prompts") or summary.get("table", {}).get("head", {}).get("prompts") or []
            )
            self.date = as_text(summary.get("timestamp"))
            self.config: Json = top.get("config") or {}
            described = (as_text(self.config.get("description")) or "").strip()
        self.task = described if 0 < len(described) <= _SHORT_NAME else stem(source.path)

    def _rows(self) -> Iterator[tuple[str, Json]]:
        return json_items(self.source.file, *self.at, lines=not self.at)

    def samples(self) -> Iterator[Sample]:
        logs: dict[object, Log] = {}
        repeats: Counter[object] = Counter()
        unchecked = 0
        for place, row in self._rows():
            with expecting(TOOL, place):
                key = row.get("promptIdx"), _provider(row), _template(row)
                log = logs.get(key) or logs.setdefault(key, self._log(row))
                sample = self._sample(log, row)
                sample.response.trial = repeats[log, sample.response.question_id]
                repeats[log, sample.response.question_id] += 1
                unchecked += (row.get("gradingResult") or {}).get("reason") == "No assertions"
                yield sample
        if unchecked:
            log.notes.append(
                f"{count(unchecked, 'response')} had no assertion to fail, which promptfoo counts as a pass."
            )

    def _log(self, row: Json) -> Log:
        model, template = _provider(row), _template(row)
        declared = self.config.get("providers")
        declared = [each for each in declared if isinstance(each, dict)] if isinstance(declared, list) else []
        configs = [each.get("config") for each in declared if model == (each.get("label") or each.get("id"))]
        if len(configs) > 1 and len(self.columns) == len(declared) * len(self.templates):
            # One provider under several settings. The columns go through the prompts for each provider in turn.
            configs = [each.get("config") for each in declared][
                index(row.get("promptIdx")) // len(self.templates) :
            ][:1]
        generation = configs[0] or {} if len(configs) == 1 else None
        log = Log(
            TOOL, self.task, model, settings={"prompt": template, "generation": generation, "date": self.date}
        )
        if len(self.templates) > 1:
            number = sorted(self.templates, key=self.templates.__getitem__).index(template) + 1
            log.label = (
                template if template == preview(template, 40) else f"prompt {number}: {preview(template, 30)}"
            )
        fitting = [
            each
            for each in self.columns
            if (each.get("provider"), _template({"prompt": each})) == (model, template)
        ]
        if row.get("promptIdx") in range(len(self.columns)):
            fitting = [self.columns[index(row["promptIdx"])]]
        totals = fitting[0].get("metrics") or {} if len(fitting) == 1 else {}
        if graded := totals.get("testPassCount", 0) + totals.get("testFailCount", 0):
            log.reported["pass"] = totals["testPassCount"] / graded
        return log

    def _sample(self, log: Log, row: Json) -> Sample:
        test, reply, grading = (
            row.get("testCase") or {},
            row.get("response") or {},
            row.get("gradingResult") or {},
        )
        variables = {
            name: value
            for name, value in (test.get("vars") or row.get("vars") or {}).items()
            if not name.startswith("_")
        }
        checks = list(_components(grading))
        assertions = test.get("assert") or [check["assertion"] for check in checks]
        failed = (
            row.get("failureReason") == _CALL_FAILED
            or reply.get("error")
            or (row.get("error") and not grading and not row.get("failureReason"))
        )
        prompt = as_prompt(row["prompt"].get("raw"))
        identity = json.dumps([variables, test.get("description"), test.get("assert")], sort_keys=True)
        response = new_response(
            hashlib.blake2b(identity.encode(), digest_size=6).hexdigest(),
            question=_question(variables, prompt_text(prompt), test),
            gold=_expected(assertions, variables),
            tags=as_tags(test.get("metadata")),
            prompt=prompt,
            response=as_text(reply.get("output")),
            usage=as_usage(
                **_tokens(reply)
                | {"cost": row.get("cost") or reply.get("cost") or None},  # 0 means unknown or replayed
                seconds=None if reply.get("cached") or not row.get("latencyMs") else row["latencyMs"] / 1000,
                finish_reason=reply.get("finishReason"),
                error=failed and (row.get("error") or reply.get("error") or "no message"),
            ),
        )
        if failed:
            return Sample(log, response, {})
        scores = {"pass": _verdict(row["success"], grading, checks, test)}
        failures = [check for check in checks if not check.get("pass")]
        if (
            not row["success"]
            and failures
            and all((check.get("metadata") or {}).get("graderError") for check in failures)
        ):
            log.task_notes[:] = [
                "where only a grader's own call failed, the response is unscored; promptfoo fails it."
            ]
            return Sample(log, response, {"pass": scores["pass"]._replace(value=math.nan)})
        named = ({"score": row.get("score")} if self.has_partial_scores else {}) | (
            row.get("namedScores") or {}
        )
        return Sample(
            log,
            response,
            scores | {name: Score(as_score(value)) for name, value in named.items() if name != "pass"},
        )


def _question(variables: Json, prompt: str, test: Json) -> str | None:
    """A test's question: its variables, but for a gold answer. So the test still pairs when its prompt changes."""
    if any(re.fullmatch("(?i)question|query|input|problem", name) for name in variables) and (
        named := question_in(variables, prompt)
    ):
        return named
    stated = [
        each.get("value")
        for each in test.get("assert") or ()
        if _STATES_THE_ANSWER.fullmatch(str(each.get("type")))
    ]
    answers = {found[1] for value in stated if (found := _PLACEHOLDER.fullmatch(str(value)))}
    shown = {name: as_text(value) for name, value in variables.items() if name not in answers}
    if len(shown) == 1:
        return next(iter(shown.values()))
    listed = "\n".join(f"{name}: {value}" for name, value in shown.items())
    return listed or as_text(test.get("description")) or prompt or None


def _provider(row: Json) -> str | None:
    provider = row["provider"]
    return as_text(provider.get("label") or provider.get("id") if isinstance(provider, dict) else provider)


def _template(row: Json) -> str:
    return as_text(row["prompt"].get("label") or row["prompt"].get("display")) or ""


def _tokens(reply: Json) -> Json:
    """A reply's token counts. A reply from promptfoo's own cache has counts only in the server's raw response."""
    tokens, raw = reply.get("tokenUsage") or {}, reply.get("raw")
    details = tokens.get("completionDetails") or {}
    own = {
        "prompt_tokens": tokens.get("prompt"),
        "completion_tokens": tokens.get("completion"),
        "total_tokens": tokens.get("total"),
        "cached_tokens": details.get("cacheReadInputTokens")
        or (None if reply.get("cached") else tokens.get("cached")),
        "cache_write_tokens": details.get("cacheCreationInputTokens"),
        "reasoning_tokens": details.get("reasoning"),
    }
    return token_counts(own) | token_counts(raw.get("usage") if isinstance(raw, dict) else None)


def _components(grading: Json) -> Iterator[Json]:
    for check in grading.get("componentResults") or ():
        yield from [check] if check.get("assertion") else _components(check)


def _expected(assertions: list[Json], variables: Json) -> list[str]:
    """The gold answer, if just one assertion states it. Several would each be only a part of it."""
    stated = [each.get("value") for each in assertions if _STATES_THE_ANSWER.fullmatch(str(each.get("type")))]
    texts = [
        _PLACEHOLDER.sub(lambda found: as_text(variables.get(found[1], found[0])) or "", text)
        for text in (as_texts(stated[0]) if len(stated) == 1 else ())
    ]
    return [text for text in texts if text and "{{" not in text and not text.startswith("file://")]


def _verdict(success: Any, grading: Json, checks: list[Json], test: Json) -> Score:
    score = Score(as_score(success), explanation=as_text(grading.get("reason")))
    judged = [check for check in checks if _ASKS_A_MODEL.match(str(check["assertion"].get("type")))]
    if not judged:
        return score
    judge = judged[0]["assertion"].get("provider") or (test.get("options") or {}).get("provider")
    return score._replace(
        judge_model=as_text(judge.get("id") if isinstance(judge, dict) else judge),
        judge_prompt=as_prompt(
            (judged[0].get("metadata") or {}).get("renderedGradingPrompt")
            or judged[0]["assertion"].get("value")
        ),
        judge_reply="\n\n".join(as_texts([check.get("reason") for check in judged])),
    )


READER = Reader(TOOL, lambda file: _rows_at(file) is not None, read)
