"""Methods of one call: `zero-shot`, `K-shot`, `expert` and `cot`."""

from leaderboard.models.backend import user
from leaderboard.models.methods.base import Answer, Conversation, Sampling, Shown


def direct_prompt(shown: Shown) -> str:
    """The instruction, any examples, and the question. It ends where a base model would write the answer."""
    if shown.verbatim and not shown.examples:
        return shown.text
    if shown.choices:
        instruction = "Choose the correct option and reply with its letter."
    else:
        instruction = "Answer the question in a few words."
    examples = [f"Question: {example['question']}\nAnswer: {example['answer']}" for example in shown.examples]
    return "\n\n".join([instruction, *examples, f"Question: {shown.body}\nAnswer:"])


def reasoning_prompt(shown: Shown) -> str:
    return (
        f"Question: {shown.body}\n\n"
        "Explain your reasoning before you state the final answer. Let's think step by step."
    )


def direct(shown: Shown, sampling: Sampling) -> Conversation:
    return _once(direct_prompt(shown), sampling)


def expert(shown: Shown, sampling: Sampling) -> Conversation:
    field = shown.subject or "the subject of this question"
    role = f"You are a leading expert in {field}. Answer as that expert would."
    return _once(f"{role}\n\n{direct_prompt(shown)}", sampling)


def chain_of_thought(shown: Shown, sampling: Sampling) -> Conversation:
    """Zero-shot chain of thought (Kojima et al., 2022), with the answer in the same call as the reasoning."""
    return _once(reasoning_prompt(shown), sampling)


def _once(text: str, sampling: Sampling) -> Conversation:
    prompt = [user(text)]
    (reply,) = yield [sampling.request(prompt)]
    return Answer(prompt, reply)
