"""Methods of several turns. Every question gets every turn, whether its first answer was right or wrong."""

from leaderboard.models.backend import user
from leaderboard.models.methods.base import Answer, Conversation, Sampling, Shown
from leaderboard.models.methods.direct import direct_prompt
from leaderboard.records import Message, Step


def three_turns(shown: Shown, sampling: Sampling) -> Conversation:
    knowledge = f"Drawing on your knowledge of {shown.subject or 'the subject of this question'}"
    if shown.choices:
        analyse = "analyse each option in turn: what speaks for it, and what against it?"
        pick, answer = "option", "the letter of that option"
    else:
        analyse = "analyse the possible answers: what speaks for each, and what against it?"
        pick, answer = "answer", "that answer, in a few words"
    turns = {
        "Analysis": f"Question: {shown.body}\n\n{knowledge}, {analyse}",
        "Choice": f"Given that analysis, which {pick} is the most justifiable, and why?",
        "Final answer": f"Now reply with only {answer}.",
    }
    return _dialogue(turns, sampling)


def self_critique(shown: Shown, sampling: Sampling) -> Conversation:
    answer = "the letter of the correct option" if shown.choices else "your final answer, in a few words"
    turns = {
        "First answer": direct_prompt(shown),
        "Critique": "Check your answer. It may be right or wrong: look for any mistake in fact or in logic.",
        "Final answer": f"Keep your answer if it held up, and change it if not. Reply with only {answer}.",
    }
    return _dialogue(turns, sampling)


def _dialogue(turns: dict[str, str], sampling: Sampling) -> Conversation:
    history: list[Message] = []
    steps: list[Step] = []
    for title, text in turns.items():
        prompt = [*history, user(text)]
        (reply,) = yield [sampling.request(prompt)]
        history = [*prompt, {"role": "assistant", "content": reply.text or ""}]
        steps.append({"kind": "turn", "title": title, "prompt": text, "text": reply.text or ""})
    return Answer(prompt, reply, steps)
