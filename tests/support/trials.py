"""Made-up trials of an agent. They are model-written."""

from itertools import chain

from leaderboard.records import Response, RunKey, Verdict


def said(role, text):
    return {"role": role, "parts": [{"type": "text", "text": text}]}


def call(name, id="c", **arguments):
    return {"type": "tool_call", "id": id, "name": name, "arguments": arguments}


def result(text, id="c", **more):
    return {"type": "tool_result", "id": id, "name": "", "text": text, **more}


def step(made, output="ok"):
    """The model's turn with this call, and the tool's with its result."""
    return [{"role": "assistant", "parts": [made]}, {"role": "tool", "parts": [result(output)]}]


def trial(model, task, number, passed, *steps, **fields):
    """`passed` is None for a trial with no reward."""
    asked = f"Do task {task}."
    return Response(
        RunKey("bench", model, "open", "shell"),
        "main",
        task,
        **{
            "trial": number,
            "for_agent": True,  # as the store would say, for a test that draws it unstored
            "prompt": [{"role": "user", "content": asked}],
            "response": "Done.",
            "transcript": [said("user", asked), *chain(*steps), said("assistant", "Done.")],
            "verdicts": [Verdict.scoring("source", None if passed is None else float(passed))],
        }
        | fields,
    )
