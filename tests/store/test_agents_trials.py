"""What counts as an agent's trial: the same for a board, the audit and a response's page."""

from made import store
from trials import call, said, step, trial

from leaderboard.store import reads
from leaderboard.store.queries.run_texts import StoredRun
from leaderboard.store.queries.trials import agents
from leaderboard.text.outline import is_trial

DIALOGUE = [said("assistant", "Which?"), said("user", "That.")]
WITH_EXAMPLE = [{"role": role, "content": "…"} for role in ("user", "assistant", "user")]


def test_an_agents_trial_is_told_in_one_way(db):
    trials = [
        trial("a call", "t", 0, True, step(call("ls"))),
        trial("several steps", "t", 0, True, DIALOGUE),
        trial("a failure", "t", 0, False, failure="Timeout"),
        trial("a verifier", "t", 0, True, verifier=[{"type": "text", "text": "1 passed"}]),
    ]
    replies = [
        trial("one reply", "t", 0, True),
        trial("one reply after an example", "t", 0, True, DIALOGUE, prompt=WITH_EXAMPLE),
        trial("a chat of words", "t", 0, True, prompt=WITH_EXAMPLE, transcript=None),
    ]
    store(db, trials, replies)
    for run in reads.runs(db).itertuples():
        [response] = reads.iter_responses(db, run.run_id)
        [audited] = StoredRun(db, run.run_id).frame("for_agent").for_agent
        wanted = run.model in [each.run.model for each in trials]
        assert [run.run_id in agents(db), audited, is_trial(response)] == [wanted] * 3, run.model
