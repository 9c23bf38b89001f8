"""Runs that were judged by the model that they test, or by one of its family."""

import re
from typing import Any

from leaderboard.auditing.excerpts import marked
from leaderboard.auditing.findings import Check, Finding, Result, Severity
from leaderboard.auditing.material import AuditedRun, Evidence
from leaderboard.grading.exact import EXACT
from leaderboard.grading.judge.grader import PREFIX
from leaderboard.records import REGRADED, REVIEW, RULES
from leaderboard.text import count

_NO_MODEL = (RULES, REGRADED, EXACT, REVIEW)
_FAMILIES = {
    "GPT": r"(?:chat)?gpt(?![-_ ]?(?:j|neo))|o[134]\b|davinci",
    "Claude": "claude|sonnet|opus|haiku",
    "Gemini": "gemini|gemma|palm\\b|bison|unicorn",
    "Llama": "(?:code|tiny)?llama",
    "Mistral": "mi[sx]tral|ministral|codestral|magistral",
    "Qwen": "qwen|qwq",
    "DeepSeek": "deepseek",
    "Phi": "phi(?![a-z])",
}
_GENERIC = re.compile(
    "model|llm|judge|grader|test|fake|mock|dummy|my|our|base|local|open|run|checkpoint|system"
)
_RELEASE = re.compile(r"\b(?:20\d\d \d\d \d\d|20\d{6}|[01]\d[0-3]\d|preview|latest|hf)\b")


def check(evidence: Evidence) -> Result:
    result = Result()
    for run in evidence.each_run():
        graders = evidence.from_run(run, _graders)
        # A judge marks an empty reply without asking its model.
        named = {row["grader"] for row in graders if row["judge_model"]}
        graders = [row for row in graders if row["judge_model"] or row["grader"] not in named]
        for row in graders:
            in_name = row["grader"].removeprefix(PREFIX) if row["grader"].startswith(PREFIX) else None
            row["judge"] = row["judge_model"] or in_name
            if not (row["judge"] and (kinship := _kinship(evidence, run.key.model, row["judge"]))):
                continue
            same = kinship == "itself"
            severity: Severity = "low" if not row["counted"] else "high" if same else "medium"
            whom = "its own answers" if same else f"a model of its own family, {kinship}"
            verdicts = count(row["counted"] or row["verdicts"], "verdict")
            unused = "" if row["counted"] else ", none of which counts on the board"
            detail = f"{row['judge']} judged {whom}: {verdicts} on {run.key.model}{unused}."
            shown = [marked("Graded model", run.key.model), marked("Judge", row["judge"])]
            flag = "judged by itself" if same else "judged by its family"
            result.add(Finding(severity, detail, None, shown, [run], row["response_id"], flag))
        known = [row["judge"] or row["grader"] in _NO_MODEL for row in graders if row["counted"]]
        result.extent.add_run(run, bool(known) and all(known), "It needs verdicts that say who gave them.")
    return result


def _graders(run: AuditedRun) -> list[dict[str, Any]]:
    return run.stored.graders()


def _kinship(evidence: Evidence, model: str, judge: str) -> str | None:
    """The word "itself", the name of the family that they share, or None."""
    ours, theirs = ({name, evidence.aliases.get(name, name)} for name in (model, judge))
    if set(map(_identity, ours)) & set(map(_identity, theirs)):
        return "itself"
    families = [{_family(name, evidence.families.get(name)) for name in names} for names in (ours, theirs)]
    return min(families[0] & families[1] - {""}, default=None)


def _family(name: str, stated: str | None) -> str:
    """The stated family, else a well-known one in the name, else the name's first word."""
    plain = _plain(stated or name)
    signs = ((re.search(rf"\b(?:{sign})", plain), family) for family, sign in _FAMILIES.items())
    if found := [(match.start(), family) for match, family in signs if match]:
        return min(found)[1]
    first = re.split(r"[\W\d]", plain)[0]
    return first if stated or (len(first) > 2 and not _GENERIC.fullmatch(first)) else ""


def _plain(name: str) -> str:
    """A model's name in words, without its organisation: `openai/GPT-4_0613` is `gpt 4 0613`."""
    return " ".join(re.split(r"[\W_]+", name.rstrip("/").rpartition("/")[2].casefold())).strip()


def _identity(name: str) -> str:
    """Equal for two spellings, or two dated releases, of one model."""
    bare = re.sub(r"^(?:openai|anthropic|google|meta|mistralai) ", "", _plain(name))
    return _RELEASE.sub("", bare).replace(" ", "") or name


CHECK = Check(check, "Self-grading", "A judge that is the graded model, or of its family.", "run")
