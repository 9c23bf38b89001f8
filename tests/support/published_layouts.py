"""Made-up results in the layouts of the published ones: path -> contents."""

import io
import json
import tarfile
import zipfile

from reading import write

DIALOGUE = [{"role": "user", "content": "My nose runs."}, {"role": "assistant", "content": "Since when?"}]


def _trial(mcq, frq, extracted, evaluation):
    settings = {
        f"{before}{setting}{after}": value
        for setting in ("vignette", "multiturn")
        for before, after, value in (
            ("", "_mcq", mcq),
            ("", "_frq", frq),
            ("extracted_ans_", "_frq", extracted),
            ("evaluation_", "_frq", evaluation),
        )
    }
    return settings | {"multiturn_conversation": DIALOGUE}


CRAFT_CASE = {
    "case_vignette": "A runny nose. ",
    "question": "What is it?",
    "trial_0": _trial("It is a COLD.", "A cold", "cold", 1),
    "trial_1": _trial("Gout", "Ask a doctor", "none", 0),
    "trial_2": _trial(None, [None, 0], "None", -1),
    "trial_3": _trial("Gout or mumps", "Flu", "None", -1),
}
CRAFT_MD = {
    "data/usmle_and_derm_dataset.csv": ",case_vignette,choice_1,choice_2,choice_3,choice_4,"
    "answer,category,case_id\n"
    "0,A runny nose. Which of these is it?,Gout,Cold,Mumps,Acne,Cold,Noses,case_0\n",
    "results/small/case_0.json": CRAFT_CASE,
    "results/gpt4v/case_0.json": {"other": "layout"},
}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, _bytes(content))
    return buffer.getvalue()


def tarred(files, top=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(top + name)
            entry.size = len(_bytes(content))
            archive.addfile(entry, io.BytesIO(_bytes(content)))
    return buffer.getvalue()


def _bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def lay_out(folder, files):
    for name, content in files.items():
        write(folder / name, content)
    return folder


def _mmlu_pro(number, pred):
    asked = {"question_id": number, "question": f"{number} + 1?", "options": ["9", "2"], "answer": "B"}
    return asked | {"category": "math", "pred": pred, "generated_text": "Hm."}


MMLU_PRO_OUTPUTS = ["stray", _mmlu_pro(1, "B"), _mmlu_pro(2, "A"), _mmlu_pro(3, None), "total"]
MMLU_PRO = {
    "eval_results/model_outputs_Tiny-3_1-8B_5shots_01_02.zip": zipped({"out.json": MMLU_PRO_OUTPUTS[1:]})
}

EVOUNA = {
    "EVOUNA/NQ.json": [
        {"question": question, "golden_answer": gold, "improper": improper}
        | {"answer_fid": reply, "judge_fid": judged}
        for question, gold, reply, judged, improper in [
            ("how fast is a snail", "0.05 km/h/very slow/slow", "slow", True, False),
            ("who is next", "Ann", "Bob", False, True),
            ("what is red", "a tomato", "a lime", False, False),
            ("what is blue", "the sky", None, False, False),
            ("what is green", "grass", "moss", None, False),
        ]
    ]
}


def _medical(question, predicted):
    asked = {"realidx": 0, "question": question, "options": {"A": "Rest", "B": "Run"}, "answer_idx": "A"}
    return asked | {"predicted_answer": predicted, "token_usage": {"prompt_tokens": 5}, "time_elapsed": 0.5}


MEDAGENTS = {
    "output/mmlu-pro/big-4o-mmlu-pro-test_hard-cot_sc-5.json": [
        _medical("For a sprain, do", "A"),
        _medical("For a sprain, do", "B"),
        _medical("For a cold, do", "Please provide the options."),
        _medical("For a fever, do", "Error code: 400"),
    ],
    "output/mmlu-pro/big-4o-mmlu-pro-test_hard-mdagents.json": [
        _medical("For a sprain, do Options: (B) Run (A) Rest", "A")
    ],
    "output/mmlu-pro/big-4o-mmlu-pro-test_hard-medagents.json": [_medical("For a sprain, do?", "A")],
    "output/mmlu-pro/big-4o-mmlu-pro-test-cot.json": [_medical("Another split", "A")],
    "output/afrimedqa/big-4o-afrimedqa-test_hard-cot.json": [_medical("Non-commercial", "A")],
}

_SHOTS = "Pick a fruit.\n\nQ: Which is long?\nOptions:\n(A) fig\n(B) banana\nA: (B)\n\nQ: "
_THINK = "\nA: Let's think step by step."
_BBH = "coder-outputs/coder-1-cot/fruit_few_shot_template_0-255000"
BIG_BENCH_HARD = {
    f"{_BBH}.json": {
        "canary": "made-up canary",
        "outputs": [
            {"input": _SHOTS + question + _THINK, "prediction": prediction, "target": target}
            for question, prediction, target in [
                ("Which is red?\nOptions:\n(A) lime\n(B) cherry", "Not (A). So the answer is (B).", "(B)"),
                ("Is a pea a nut?\nOptions:\n- Yes\n- No", "So the answer is Yes.", "No"),
                ("How many is a dozen figs?", "Let me count, one, two", "12"),
            ]
        ],
    },
    f"{_BBH}_eval_metrics.jsonl": {"accuracy": 100 / 3},
}

OPEN_LLM = [
    {"question": question, "gold_answer": gold, "os_answer": "Sap.", "os_eval": judged}
    | {"mcq_answer": "C", "mcq_eval": chosen, "dataset": dataset}
    for question, gold, judged, chosen, dataset in [
        ("What flows in trees?", "sap", "Correct", True, "ARC"),
        ("What flows in trees?", "water", "Incorrect", True, "ARC"),
        ("What is sticky?", "sap", "Cannot be answered", False, "piqa"),
        ("He taps the tree and", "waits", "GRADE: Correct", False, "Hellaswag"),
    ]
]
