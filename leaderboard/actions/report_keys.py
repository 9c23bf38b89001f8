"""The keys that each report publishes, in order, with `--json` and in Python. Any other column is internal."""

_RUN = ["model", "format", "method", "label"]
_RESPONSE = ["dataset", "question_id", "variant", "trial", "attempt"]
_INTERVAL = ["low", "high", "se"]
_MEAN_INTERVAL = ["mean_low", "mean_high", "mean_se"]
_USAGE = ["input_tokens", "output_tokens", "seconds", "cost", "cost_estimated"]
_LEFT_OUT = ["unscored_a", "unscored_b", "failed_a", "failed_b", "missing_a", "missing_b"]

_BOARD = [
    *("benchmark", "model", "method", "format", "label", "grader", "accuracy", *_INTERVAL),
    *("rank_best", "rank_worst", "questions", "responses", "unscored", "no_answer", "truncated"),
    *("coverage", "unsure", "scale", *_USAGE),
]
RANK = [
    *_BOARD,
    "asked_differently",
    "datasets_left_out",
    "mean",
    *_MEAN_INTERVAL,
    "differences",
    "pass_hat_k",
]
RANK_BY = [*_BOARD, "tag", "value", "mean", *_MEAN_INTERVAL]

GAP = [
    *("model", "method", "label", "mcq", "open", "gap", *_INTERVAL, "p_value", "pairs"),
    *("both", "only_mcq", "only_open", "neither", "guessing", "unscored_mcq", "unscored_open"),
    *("scale", "relative_drop"),
]

# `differences` and a gate's own keys hold sentences, and so are added in `present`.
COMPARE = [
    *("a", "b", "accuracy_a", "accuracy_b", "difference", *_INTERVAL, "p_value", "wins", "losses", "pairs"),
    *("scale", "mean_a", "mean_b", "mean_difference", *_MEAN_INTERVAL),
    *(f"{measure}_{side}" for measure in _USAGE for side in "ab"),
    *(*_LEFT_OUT, "detectable", "target", "questions_needed"),
]

DEFINE = [
    *("benchmark", "average", "unscored", "dataset", "format", "metric", "scale", "lower_is_better"),
    *("group", "group_average", "cluster", "clustered_by"),
]

EXPLAIN = [
    *("benchmark", *_RUN, *_RESPONSE, "question", "gold", "response"),
    *("extracted", "correct", "status", "grader", "reason", "score", "sure", "scale"),
    *("failure", "transcript", "verifier"),
]

AUDIT = [
    *("check", "severity", "benchmark", "dataset", "question_id", "model", "detail"),
    *("format", "method", "label", "runs", "other_question_id", "match"),
]

_PROVENANCE = ["method", "questions", "version", "origin", "source", "url"]
CLAIMS = [
    *("benchmark", "dataset", "model", "format", "metric", "reported", "reproduced", "difference"),
    *("low", "high", "noise", "like_for_like", "warning"),
    *(f"{side}_{name}" for side in ("reported", "reproduced") for name in _PROVENANCE),
    *("reproduced_low", "reproduced_high", "run_model", "label", "grader", "average", "scale"),
    *("unreadable", "guessing_explains", "other_grader", "grader_explains", "explanation"),
]
LEADS = [
    *("benchmark", "dataset", "format", "metric", "a", "b", "basis", "method_a", "method_b"),
    *("score_a", "score_b", "lead", "low", "high", "like_for_like", "source", *_LEFT_OUT),
]

ROBUSTNESS_TASKS = [
    *(*_RUN, "aspect", "task", "gap", "chance", "chance_high", "p_value", "beyond_chance"),
    *("best_case", "best", "worst_case", "worst", "questions", "paired"),
]
SELECTION_BIAS = [
    *(*_RUN, "option", "picked", "right", "accuracy", "low", "high", "questions"),
    *("every_order", "some_order", "mean_order", "rotated"),
]


def rank_over(axis: str) -> list[str]:
    """The keys of the runs in order of step or date."""
    return [
        *("benchmark", *_RUN, "grader", axis, "dataset", "accuracy", *_INTERVAL, "questions", "scale"),
        *(
            "mean",
            *_MEAN_INTERVAL,
            "fallen",
            "first_fall",
            "fallen_from",
            "drop",
            "p_value",
            "protocol_change",
        ),
        *("overall", "overall_fallen"),
    ]


def robustness(aspects: list[str]) -> list[str]:
    """The keys of the robustness scores. Each of these aspects has two of its own."""
    return [
        *(*_RUN, "grader", "score", "score_low", "score_high", "accuracy", "accuracy_low", "accuracy_high"),
        *("robustness", "robustness_low", "robustness_high", "robustness_chance"),
        *(*aspects, *(f"{aspect}_chance" for aspect in aspects)),
        *("aspects", "gaps", "beyond_chance", "questions", "partial"),
    ]


def _of_both_graders(*names: str) -> list[str]:
    return [f"{side}_{name}" for side in ("grader", "reference") for name in names]


# By `--show`. The agreement has `model` and `dataset` only with `--by`, and `sample` comes with a review sample.
JUDGES = {
    "agreement": [
        *("grader", "reference", "model", "dataset", "agreement", "kappa", "responses"),
        *("both_right", "only_grader", "only_reference", "both_wrong"),
    ],
    "disagreements": [
        *(*_RUN, *_RESPONSE, "question", "response", "gold"),
        *("grader", "grader_correct", "grader_reason", "reference", "reference_correct", "reference_reason"),
    ],
    "ranking": [
        *(*_RUN, "grader", "reference"),
        *_of_both_graders("accuracy", "low", "high", "questions", "coverage", "place", "scale"),
        "change",
    ],
    "gap": [
        *("model", "method", "label", "grader", "reference"),
        *_of_both_graders("gap", "low", "high", "pairs"),
        "change",
    ],
    "corrected": [
        *(*_RUN, "grader", "reference", "accuracy", "corrected", "low", "high", "board_low", "board_high"),
        *("alone", "alone_low", "alone_high", "error_rate", "error_low", "error_high"),
        *("trust", "sampled", "note", "scale", "sample"),
    ],
}
