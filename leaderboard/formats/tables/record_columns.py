"""The columns of plain records, and a quick look at any table's columns."""

from leaderboard.formats.files.opening import InputFile, looked_once
from leaderboard.formats.files.rows import fold
from leaderboard.formats.tables.columns import CHOICES, GOLD, QUESTION_ID, Vocabulary
from leaderboard.formats.tables.table_files import first_row, table_kind

_SHORT_ANSWER = "prediction pred predicted predicted_answer model_answer model_prediction"

RECORDS = Vocabulary(
    {
        "model": "model_name model_id | llm",
        "benchmark": "benchmark_name",
        "dataset": "dataset_name | task task_name subset",
        "question_id": QUESTION_ID,
        "question": "question_text problem query | input",
        "choices": CHOICES,
        "gold": GOLD,
        "gold_index": "",
        "gold_number": "",
        "format": "answer_format question_format",
        "method": "prompting_method prompt_method prompting",
        "label": "run_label",
        "variant": "template",
        "tags": "",
        "trial": "repeat repetition trial_index",
        "attempt": "",
        "ranked": "",
        "prompt": "messages full_prompt | chat_history | origin_prompt | conversation",
        "image": "image_url | image_path | image_file",
        "examples": "few_shot_examples",
        "response": "output model_output model_outputs model_response raw_response raw_output "
        f"completion reply generation generated_text | {_SHORT_ANSWER} "
        "| responses | outputs | completions | generations | samples | predictions | answer | record_value",
        "steps": "",
        "extracted": f"extracted_answer parsed_answer | {_SHORT_ANSWER}",
        "correct": "is_correct iscorrect correctness | passed pass is_right verdict "
        "| exact_match acc em | score | scores",
        "status": "",
        "grader": "",
        "reason": "judge_reason grader_reason | judgment | judgement",
        "usage": "| token_usage | usage_metadata",
        "input_tokens": "prompt_tokens",
        "output_tokens": "completion_tokens",
        "cached_tokens": "",
        "reasoning_tokens": "",
        "cost": "cost_usd | total_cost",
        "seconds": "latency_s latency_seconds",
        "milliseconds": "latency_ms",
        "finish_reason": "stop_reason",
        "error": "error_message",
        "settings": "",
        "primary_grader": "",
        "origin": "",
        "excluded": "",
        "verdicts": "",
        "review_samples": "",
        "additions": "",
    }
)
RATED_RECORDS = RECORDS.also("correct", "rating")  # where the user has given a scale
_OF_OTHER_TABLES = {
    "os_answer",
    "os_eval",
    "value",
    "metric",
    "alias",
    "organisation",
    "family",
    "parameters",
    "organization",
    "open_weights",
    "tuning",
    "input_price",
    "output_price",
    "accuracy",
    "source",
}


@looked_once
def table_columns(file: InputFile) -> frozenset[str] | None:
    """The folded names of a table's columns; None if it is unreadable. Never raises."""
    if not table_kind(file):
        return frozenset()
    row = first_row(file, lambda name: RECORDS.knows(name) or fold(name) in _OF_OTHER_TABLES)
    return None if row is None else frozenset(map(fold, row))
