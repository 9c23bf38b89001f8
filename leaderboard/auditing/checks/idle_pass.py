"""Trials that were rewarded without a single action, in a run that has tools."""

import pandas as pd

from leaderboard.auditing.findings import Check, Finding, Result
from leaderboard.auditing.material import AuditedRun, Evidence
from leaderboard.text import count


def check(evidence: Evidence) -> Result:
    result, idle = Result(), []
    for run in evidence.each_run():
        examined, found = evidence.from_run(run, _inspect)
        result.extent.add(examined, "It needs the transcripts of a run that calls tools.", run)
        idle += [(run, *each) for each in found]
    questions = evidence.some_questions("idle passes", (number for _, number, _, _ in idle)) if idle else {}
    for run, number, trials, response_id in idle:
        detail = (
            f"Rewarded in {count(trials, 'trial')} with no tool call, although the run has tools. "
            "Either the task asks for no action, or its verifier does not check for one."
        )
        flag = "rewarded without an action"
        result.add(Finding("medium", detail, questions.get(number), (), [run], response_id, flag))
    return result


def _is_agent(run: AuditedRun) -> bool:
    return bool(run.stored.arrays("for_agent")[-1].any())


def _inspect(run: AuditedRun) -> tuple[pd.Series, list[tuple[int, int, int]]]:
    """Whether each rewarded trial can be examined; and each question's number, idle trials and first such trial."""
    frame = run.stored.frame("question_no", "ranked", "score", "tool_calls")
    rewarded = frame[frame.ranked & (frame.score > 0)].set_index("question_no")
    examined = rewarded.tool_calls.notna() & bool((frame.tool_calls > 0).any())
    idle = rewarded[examined & (rewarded.tool_calls == 0)].groupby("question_no").response_id
    return examined, list(idle.agg(["size", "min"]).itertuples(name=None))


CHECK = Check(
    check,
    "Idle passes",
    "Agents' trials that were rewarded without a tool call.",
    "rewarded trial",
    applies=lambda evidence: any(evidence.from_run(run, _is_agent) for run in evidence.runs),
)
