"""Which of a table's columns is which of ours."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import takewhile
from string import ascii_lowercase
from typing import Any, TypeVar

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.coerce import CellError
from leaderboard.formats.files.rows import TableRow, fold
from leaderboard.formats.tables.nested import with_columns
from leaderboard.text import preview

T = TypeVar("T")

NO_COLUMN = "-"  # mapped to this, a column of ours is filled by none of theirs

RECORD_KEY = "record_key"  # the column made of the keys of `{"0": {...}, "1": {...}}`
RECORD_VALUE = "record_value"  # and of the values, where each is one answer, as in `{"q1": "Paris"}`

QUESTION_ID = (
    "qid question_no question_number doc_id sample_id item_id example_id problem_id task_id "
    "| id uid | custom_id | record_key"
)
CHOICES = "options answer_choices answer_options endings"
GOLD = (
    "gold_answer golden_answer correct_answer ground_truth reference reference_answer references expected "
    "expected_answer expected_output target targets answer_key true_answer right_answer correct_option "
    "correct_choice gold_label true_label ideal | answer answers | answer_idx answer_index"
)
IMAGE = "pictures | images | image_url | image_path | image_file"
SYSTEM_PROMPT = "system_message system_instruction"
BESIDE_CHAT = (
    "system",
    "instructions",
)  # as APIs name a system prompt; without a chat, they may mean anything
_TAGS = (
    "template",
    "answer_position",
    "subject",
    "category",
    "topic",
    "split",
    "difficulty",
    "level",
    "passage",
    "passage_id",
)
SETTING_COLUMNS = ("reasoning_effort", "temperature", "top_p", "max_tokens", "seed")
_MOST_LAYOUTS = 1000
_OPTION = re.compile(r"(|op|(?:option|choice|answer|ending|sol|opt)_?)([a-z]|\d{1,2})")
_EXAMPLE = re.compile(r"(?:few_?shot|example)_?(question|solution|answer)_?(\d+)")


@dataclass
class Layout:
    columns: dict[str, str] = field(default_factory=dict)  # ours: theirs
    options: list[str] = field(default_factory=list)  # a column for each option
    examples: list[tuple[str, str]] = field(default_factory=list)  # (question column, answer column)
    tags: dict[str, str] = field(default_factory=dict)  # tag: theirs
    assumed: dict[str, str] = field(default_factory=dict)  # those of `columns` that a synonym gave
    ignored: list[str] = field(default_factory=list)

    def optional(self, row: TableRow, ours: str, convert: Callable[[Any], T]) -> T:
        """Read a column that a table can do without, so that a refusal says how to ignore it."""
        column = self.columns.get(ours)
        try:
            return convert(None if column is None else row.cells.get(column))
        except CellError as error:
            raise row.refuse(
                column, f"{error}, or pass {option('columns')} {ours}=- to ignore the column"
            ) from None


class Vocabulary:
    """Our columns with their synonyms. Those before a `|` win over those after; two that tie are ambiguous."""

    def __init__(self, synonyms: Mapping[str, str], mapped: Mapping[str, str] | None = None) -> None:
        self._synonyms = synonyms
        self._tiers = {ours: [tier.split() for tier in names.split("|")] for ours, names in synonyms.items()}
        self.mapped = dict(mapped or {})
        self._names = {*synonyms, *" ".join(synonyms.values()).split(), *map(fold, self.mapped.values())}

    def with_map(self, mapped: Mapping[str, str]) -> "Vocabulary":
        for ours in mapped:
            if ours not in self._synonyms and not ours.startswith("tags."):
                close = get_close_matches(ours, self._synonyms, 1)
                cure = f"did you mean {close[0]}?" if close else f"ours are {', '.join(self._synonyms)}"
                raise LeaderboardError(
                    f"{option('columns')} {ours}=...: write ours=theirs; {ours!r} is not ours: {cure}"
                )
        return Vocabulary(self._synonyms, mapped)

    def also(self, ours: str, theirs: str) -> "Vocabulary":
        """The same with one more synonym, which counts only where the others are absent."""
        return Vocabulary({**self._synonyms, ours: f"{self._synonyms[ours]} | {theirs}"}, self.mapped)

    def knows(self, name: str) -> bool:
        return fold(name) in self._names

    def ours(self, names: Set[str]) -> set[str]:
        """Our columns that these folded names could fill, each name counting for its first meaning."""
        meanings = (
            next((ours for ours, text in self._synonyms.items() if name in (ours, *text.split())), "")
            for name in names & self._names
        )
        return set(meanings)

    def layout(self, row: TableRow, *, complete: bool = True) -> Layout:
        """Give the row's columns their meanings. With `complete`, every column that the user mapped must be there."""
        layout, free = Layout(), {name: fold(name) for name in row.cells}
        self._apply_map(row, layout, free, complete)
        wanted = [ours for ours in self._tiers if ours not in self.mapped]
        for ours in wanted:
            if theirs := _claim(row, ours, [ours], free):
                layout.columns[ours] = theirs
        if "choices" in wanted and "choices" not in layout.columns:
            layout.options = _option_columns(free)
        if "examples" in wanted and "examples" not in layout.columns:
            layout.examples = _example_columns(free)
        for theirs in [*layout.options, *(column for pair in layout.examples for column in pair)]:
            del free[theirs]
        if "tags" in self._tiers:
            for theirs, name in free.items():
                if name in _TAGS or theirs.startswith(("tags.", "tag_")):
                    layout.tags[name if name in _TAGS else re.sub(r"^(tags\.|tag_)", "", theirs)] = theirs
        for ours in wanted:
            for tier in self._tiers[ours]:
                if ours not in layout.columns and (theirs := _claim(row, ours, tier, free)):
                    layout.columns[ours] = layout.assumed[ours] = theirs
        layout.ignored = [theirs for theirs in free if theirs not in (*layout.tags.values(), RECORD_KEY)]
        return layout

    def _apply_map(self, row: TableRow, layout: Layout, free: dict[str, str], complete: bool) -> None:
        for ours, given in self.mapped.items():
            alike = (name for name in row.cells if fold(name) == fold(given) != "")
            theirs = given if given in row.cells else next(alike, None)
            if theirs is None:
                if complete and given != NO_COLUMN:
                    cause = f"{option('columns')} {ours}={given} names no column"
                    raise row.refuse(None, with_columns(cause, row))
            elif ours.startswith("tags."):
                layout.tags[ours.removeprefix("tags.")] = theirs
            else:
                layout.columns[ours] = theirs
            free.pop(theirs or "", None)


def laid_out(rows: Iterable[TableRow], vocabulary: Vocabulary) -> Iterator[tuple[TableRow, Layout, bool]]:
    """Yield each row with the layout of its columns, and whether it is the first with those columns."""
    known: dict[tuple[str, ...], Layout] = {}
    for row in rows:
        if is_new := (names := tuple(row.cells)) not in known:
            layout = vocabulary.layout(row, complete=not known)
            if len(known) > _MOST_LAYOUTS:
                known.clear()
            known[names] = layout
        yield row, known[names], is_new


def listing(names: Iterable[str], most: int = 20) -> str:
    shown = [repr(preview(name, 40)) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def _claim(row: TableRow, ours: str, names: list[str], free: dict[str, str]) -> str | None:
    found = [theirs for theirs, name in free.items() if name in names]
    if len(found) > 1:
        raise row.refuse(
            None,
            f"{listing(found)} could each be the {ours}; choose with {option('columns')} {ours}={found[0]}",
        )
    if found:
        del free[found[0]]
    return next(iter(found), None)


def _option_columns(free: dict[str, str]) -> list[str]:
    """`A`, `B`, ... or `choice_1`, `choice_2`, ...: at least two, with none left out."""
    families: dict[str, dict[str, str]] = {}
    for theirs, name in free.items():
        if (match := _OPTION.fullmatch(name)) and (match[1] or match[2].isalpha()):
            families.setdefault(match[1], {})[match[2]] = theirs
    for family in families.values():
        for order in (ascii_lowercase, map(str, range(100)), map(str, range(1, 100))):
            columns = [family[key] for key in takewhile(family.__contains__, order)]
            if len(columns) > 1:
                return columns
    return []


def _example_columns(free: dict[str, str]) -> list[tuple[str, str]]:
    questions, solutions = {}, {}
    for theirs, name in free.items():
        if match := _EXAMPLE.fullmatch(name):
            if match[1] == "question":
                questions[int(match[2])] = theirs
            else:
                solutions[int(match[2])] = theirs
    return [(questions[number], solutions[number]) for number in sorted(questions.keys() & solutions.keys())]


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
        "method": "prompting_method prompt_method prompting | scaffold",
        "label": "run_label",
        "step": "global_step | training_step",
        "date": "run_date",
        "variant": "template",
        "tags": "",
        "trial": "repeat repetition trial_index",
        "attempt": "",
        "ranked": "",
        "prompt": "messages full_prompt | chat_history | origin_prompt | conversation",
        "system_prompt": f"{SYSTEM_PROMPT} | {' | '.join(BESIDE_CHAT)}",
        "image": IMAGE,
        "examples": "few_shot_examples",
        "response": "output model_output model_outputs model_response raw_response raw_output "
        f"completion reply generation generated_text | {_SHORT_ANSWER} "
        "| responses | outputs | completions | generations | samples | predictions | answer | record_value",
        "steps": "",
        "transcript": "| trajectory | traj",
        "failure": "| failure_mode",
        "verifier": "| verifier_output",
        "extracted": f"extracted_answer parsed_answer | {_SHORT_ANSWER}",
        "correct": "is_correct iscorrect correctness | passed pass is_right verdict "
        "| exact_match acc em | score | scores | is_resolved | resolved | reward",
        "status": "",
        "grader": "",
        "reason": "judge_reason grader_reason | judgment | judgement",
        "usage": "| token_usage | usage_metadata",
        "input_tokens": "prompt_tokens",
        "output_tokens": "completion_tokens",
        "cached_tokens": "",
        "cache_write_tokens": "",
        "reasoning_tokens": "",
        "cost": "cost_usd | total_cost",
        "seconds": "latency_s latency_seconds",
        "milliseconds": "latency_ms",
        "finish_reason": "stop_reason",
        "error": "error_message",
        "settings": "",
        **dict.fromkeys(SETTING_COLUMNS, ""),
        "primary_grader": "",
        "origin": "",
        "excluded": "",
        "verdicts": "",
        "review_samples": "",
        "additions": "",
    }
)
RATED_RECORDS = RECORDS.also("correct", "rating")  # where the user has given a scale
