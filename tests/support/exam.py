"""A small exam for the audit's tests: a clean one, and its twin with each fault of the MIT study."""

from dataclasses import replace
from unittest.mock import patch

from leaderboard.auditing.report import CHECKS
from leaderboard.records import Example, Response, RunKey, Verdict

QUESTIONS = {
    "spring": (
        "A spring with stiffness 200 N/m is stretched by 0.3 m from rest. How much energy does it store?",
        "9 J",
    ),
    "tree": ("How many edges does a tree with 41 vertices have?", "40"),
    "limit": ("Evaluate the limit of sin(5x)/x as x tends to zero.", "5"),
    "acid": ("What is the pH of a solution of hydrochloric acid at 0.001 moles a litre?", "3"),
    "sort": (
        "Which sorting algorithm splits a list in half, sorts both halves and interleaves them?",
        "merge sort",
    ),
    "dice": ("Two fair dice are thrown together. Find the probability that their sum is seven.", "1/6"),
    "lens": (
        "An object stands 30 cm before a thin lens of focal length 10 cm. Where does its image form?",
        "15 cm",
    ),
    "cell": ("Name the organelle in which a eukaryotic cell makes most of its ATP.", "mitochondrion"),
    "cart": (
        "A cart of mass 4 kg rolls along a level track at 3 m/s and sticks to a resting cart of mass 2 kg. "
        "(b) What is the kinetic energy of the pair afterwards?",
        "12 J",
    ),
    "bits": ("Write the decimal number 37 in binary.", "100101"),
}
EXAMPLES = [
    Example(question="What is the boiling point of water at sea level, in kelvin?", answer="373 K"),
    Example(question="Differentiate x^3 with respect to x.", answer="3x^2"),
]
SYSTEM = "You are a careful student. Answer briefly."
KEY = RunKey("exam", "gpt-4-0613", "open", "2-shot")


def answered(
    name, question, gold, *, correct=True, examples=EXAMPLES, key=KEY, judge="claude-3-opus", **fields
):
    """One response, whose examples stand only in its prompt."""
    shots = "".join(f"Question: {each['question']}\nAnswer: {each['answer']}\n\n" for each in examples)
    prompt = chat(SYSTEM, f"{shots}Question: {question}\nAnswer:")
    verdict = Verdict(f"judge:{judge}", correct, judge_model=judge)
    made = Response(key, "finals", name, question, gold=[gold], prompt=prompt, verdicts=[verdict])
    return replace(made, **{"response": f"It is {gold}." if correct else "I cannot tell."} | fields)


def only(*checks):
    """Within it, or in a test that it decorates, an audit runs these checks alone. That is several times as quick."""
    return patch.dict(CHECKS, {name: CHECKS[name] for name in checks}, clear=True)


def chat(system, user):
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


def clean():
    """Every question is asked a second time, whatever the first verdict."""
    return [
        answered(name, *QUESTIONS[name], correct=number % 3 > 0, attempt=attempt, ranked=not attempt)
        for number, name in enumerate(QUESTIONS)
        for attempt in (0, 1)
    ]


def faulty():
    def ask(name, question=None, **changes):
        text, gold = QUESTIONS.get(name, (None, None))
        return answered(name, question or text, changes.pop("gold", gold), judge="gpt-4", **changes)

    def beside(question, answer):
        return [EXAMPLES[0], Example(question=question, answer=answer)]

    spring, cart = QUESTIONS["spring"][0], QUESTIONS["cart"][0]
    first_part = (
        cart.partition("(b)")[0] + "(a) How fast do they move off? Justify each step by naming the law used."
    )
    return [
        ask("tree", examples=beside(*QUESTIONS["tree"])),
        ask("spring", examples=beside(spring.replace("stretched", "pulled out"), "Half of k x^2 is 9 J.")),
        ask("cart", examples=beside(first_part, "2 m/s, so 12 J of the 18 J remain.")),
        ask("limit", prompt=chat(QUESTIONS["limit"][0], SYSTEM)),
        ask("acid", correct=False),
        ask("acid", attempt=1, ranked=False),
        ask("sort", correct=False),
        ask("sort", correct=False, attempt=1, ranked=False),
        ask("sort", attempt=2, ranked=False),
        ask("dice"),
        ask("dice-again", QUESTIONS["dice"][0].upper(), gold="1/6"),
        ask("lens", "Using the diagram below, find where the image forms."),
        ask("cell", "Which organelle did you name in the previous question?", correct=False),
        ask("bits", "This exercise continues our study of number systems."),
    ]
