"""One row of lm-evaluation-harness's samples, as a response."""

import re
from collections.abc import Iterator
from os.path import commonprefix
from typing import Any, NamedTuple

from leaderboard.formats.coerce import as_score, as_text, as_texts, literal
from leaderboard.formats.logs.metadata import as_tags
from leaderboard.formats.logs.question_fields import option_lists, question_in
from leaderboard.formats.logs.samples import likeliest, new_response, option_steps, reply_steps
from leaderboard.formats.messages import as_prompt
from leaderboard.records import RULES, Response, Verdict
from leaderboard.text.few_shot import examples_in
from leaderboard.text.options import are_labels, as_label, option_label
from leaderboard.text.prompts import bare_question, prompt_text, shows_options

Json = dict[str, Any]
_GROUPINGS = (
    "subject",
    "category",
    "subcategory",
    "domain",
    "topic",
    "level",
    "type",
    "difficulty",
    "language",
)


class Task(NamedTuple):
    """What reading a row needs to know of its task."""

    config: Json
    shots: int | None
    targets_are_texts: bool  # the target "3" may be the fourth option, or the option that reads 3


def requests_of(row: Json) -> list[list[Any]]:
    """(context, continuation or settings) for each request. The earliest versions kept only the first."""
    given = row.get("arguments") or [""]
    if isinstance(given, dict):
        return [_in_order(request) for request in _in_order(given)]
    return given if all(isinstance(request, list) for request in given) else [given]


def _in_order(numbered: Json) -> list[Any]:
    """`gen_args_2` before `gen_args_10`, even if a program has sorted the keys."""
    return [numbered[key] for key in sorted(numbered, key=lambda key: (len(key), key))]


def is_scored_by_likelihood(requests: list[list[Any]]) -> bool:
    return len(requests[0]) > 1 and isinstance(requests[0][1], str)


def targets_of(row: Json) -> list[str]:
    """A row's accepted answers. A list of accepted answers is stored as its Python text."""
    target, fields = row.get("target"), row["doc"].values() if isinstance(row["doc"], dict) else ()
    if isinstance(target, str) and re.match(r"\[(['\"]|\d+(, \d+)*\]$)", target) and target not in fields:
        target = literal(target)
    return as_texts(target)


def response_of(row: Json, task: Task) -> tuple[Response, dict[str, str]]:
    """The response and, where options were scored, the one that each metric takes as the answer."""
    requests, fields = requests_of(row), row["doc"] if isinstance(row["doc"], dict) else {}
    prompt = as_prompt(requests[0][0])
    text = prompt_text(prompt)
    last_turn = prompt[-1]["content"] if isinstance(prompt, list) else text
    response = new_response(
        row["doc_id"],
        question=question_in(fields, text) or bare_question(last_turn)[0] or None,
        prompt=prompt,
        gold=targets_of(row),
        tags=as_tags({name: fields.get(name) for name in _GROUPINGS}),
    )
    response.examples = examples_in(
        prompt, response.question, task.shots, task.config.get("fewshot_delimiter", "\n\n")
    )
    if is_scored_by_likelihood(requests):
        return response, _read_likelihoods(response, row, fields, requests, task)
    if len(requests[0]) > 1 or "arguments" not in row:  # with one argument, a text's perplexity was measured
        _read_generation(response, row, fields, task)
    return response, {}


def _read_generation(response: Response, row: Json, fields: Json, task: Task) -> None:
    replies = row["resps"][0] if isinstance(row["resps"][0], list) else row["resps"][:1]
    response.response = as_text(replies[0])
    response.steps = reply_steps([], replies)
    # GSM8K's target is a whole solution, which ends in the answer.
    response.gold = [gold.rpartition("\n#### ")[2] for gold in response.gold]
    known = list(option_lists(fields))
    response.choices = next(_shown_options(fields, response), None)
    if (
        known
        and task.config.get("doc_to_choice")
        and all(_is_index(gold, known[0]) for gold in response.gold)
    ):
        response.gold = [
            option_label(int(gold)) if response.choices else known[0][int(gold)] for gold in response.gold
        ]
    elif response.choices:
        named = [as_text(fields.get(f"option{gold}")) or gold for gold in response.gold]  # 2 for `option2`
        response.gold = [as_label(gold, response.choices) for gold in named]


def _read_likelihoods(
    response: Response, row: Json, fields: Json, requests: list[list[Any]], task: Task
) -> dict[str, str]:
    scores = [float(_first(result)) for result in row["resps"]]
    alone: list[float] = []
    if (
        len(requests) > 2 and requests[0][0] and not requests[-1][0]
    ):  # each option again, without the question
        half = len(scores) // 2
        scores, alone, requests = scores[:half], scores[half:], requests[:half]
    if len(scores) == 1:
        response.steps = option_steps([requests[0][1].strip()], scores)
        return {}
    contexts, endings = (
        [as_text(request[0]) or "" for request in requests],
        [request[1] for request in requests],
    )
    differ_in_context = len(set(contexts)) > 1 and len(set(endings)) == 1
    if differ_in_context:
        common = commonprefix(contexts)  # noqa: RUF071
        start = max(common.rfind(" "), common.rfind("\n")) + 1
        scored = [context[start:].strip() for context in contexts]
    else:
        scored = _complete(
            [ending.removeprefix(task.config.get("target_delimiter", " ")) for ending in endings],
            len(scores),
            fields,
        )
    response.choices = _option_texts(scored, fields, response)
    response.steps = option_steps(response.choices, scores)
    chosen = {"acc": likeliest(scores)}
    if len(requests) == len(scores) or not any(option.endswith("not recorded)") for option in scored):
        chosen["acc_norm"] = likeliest(scores, [len(option) for option in scored])
        chosen["acc_bytes"] = likeliest(scores, [len(option.encode("utf-8", "replace")) for option in scored])
    if alone:
        chosen["acc_mutual_info"] = likeliest(
            [score - prior for score, prior in zip(scores, alone, strict=True)]
        )
    if differ_in_context:
        response.prompt, response.gold = None, []
        for step, context, ending in zip(response.steps, contexts, endings, strict=True):
            step["prompt"] = context + ending
    options = [option.strip() for option in scored]
    response.gold = (
        _marked_true(fields, options)
        or _gold_labels(response.gold, options, task)
        or _implied_gold(row, chosen["acc"], len(scores))
    )
    return chosen


def _marked_true(fields: Json, options: list[str]) -> list[str]:
    """The options that a task marks as true, one by one, as TruthfulQA does. Its target is then only a stand-in."""
    for each in fields.values():
        if isinstance(each, dict) and [text.strip() for text in as_texts(each.get("choices"))] == options:
            marks = each.get("labels")
            if (
                isinstance(marks, list)
                and len(marks) == len(options)
                and all(mark in (0, 1) for mark in marks)
            ):
                return [option_label(number) for number, mark in enumerate(marks) if mark]
    return []


def by_likelihood(response: Response, chosen: str) -> Verdict:
    """Stands in for the tool's verdict where it was told only to predict."""
    if not response.gold:
        return Verdict(RULES, None, "unjudged", chosen, "The question has no gold answer.")
    reason = (
        f"Option {chosen} has the highest log-likelihood. The gold answer is {' or '.join(response.gold)}."
    )
    return Verdict(RULES, chosen in response.gold, extracted=chosen, reason=reason)


def _first(result: Any) -> Any:
    return _first(result[0]) if isinstance(result, list) else result


def _complete(scored: list[str], amount: int, fields: Json) -> list[str]:
    if len(scored) == amount:
        return scored
    if are_labels(scored):
        return [option_label(number) for number in range(amount)]
    fitting = (
        options
        for options in option_lists(fields)
        if len(options) == amount and options[0] == scored[0].strip()
    )
    return next(fitting, None) or scored + [
        f"(option {option_label(n)}, not recorded)" for n in range(len(scored), amount)
    ]


def _shown_options(fields: Json, response: Response) -> Iterator[list[str]]:
    """The options in the prompt's order, as some tasks shuffle their fields."""
    for options in option_lists(fields):
        if shows_options(response.prompt, response.question, options):
            listed = bare_question(prompt_text(response.prompt))[1]
            yield listed if sorted(listed) == sorted(options) else options


def _option_texts(scored: list[str], fields: Json, response: Response) -> list[str]:
    """Where letters were scored, the options are the texts that the prompt lists under them."""
    if are_labels(scored):
        for options in (*_shown_options(fields, response), bare_question(prompt_text(response.prompt))[1]):
            if len(options) == len(scored) and not are_labels(options):
                return options
    return [option.strip() for option in scored]


def _is_index(target: str, options: list[str]) -> bool:
    return target.isascii() and target.isdigit() and len(target) < 6 and int(target) < len(options)


def _gold_labels(targets: list[str], options: list[str], task: Task) -> list[str]:
    labels = []
    for target in targets:
        if target in options and (task.targets_are_texts or not _is_index(target, options)):
            labels.append(option_label(options.index(target)))
        elif _is_index(target, options):
            labels.append(option_label(int(target)))
        elif (label := as_label(target, options)) != target or label in map(
            option_label, range(len(options))
        ):
            labels.append(label)
    return labels


def _implied_gold(row: Json, chosen: str, amount: int) -> list[str]:
    """The right option as the tool's own verdict shows it, for a target that names none."""
    right = as_score(row.get("acc"))
    return [chosen] if right == 1 else ["B" if chosen == "A" else "A"] if right == 0 and amount == 2 else []
