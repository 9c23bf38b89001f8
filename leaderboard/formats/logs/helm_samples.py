"""One of HELM's instances, with its requests or its displayed prediction, as a sample."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from leaderboard.formats.coerce import as_score, as_text, index
from leaderboard.formats.logs.metadata import as_usage
from leaderboard.formats.logs.metrics import BOOKKEEPING
from leaderboard.formats.logs.samples import Log, Sample, Score, new_response, reply_steps
from leaderboard.formats.messages import as_prompt
from leaderboard.records import Response, Step
from leaderboard.text.few_shot import examples_in
from leaderboard.text.options import option_index, option_label, option_text

Json = dict[str, Any]
Stats = dict[str, Any]


class Key(NamedTuple):
    instance: str
    variant: str
    trial: int


def key_of(instance_id: object, entry: Json) -> Key:
    """A perturbation's variant is its name, its parameters and its seed."""
    described = dict(entry.get("perturbation") or {})
    name, seed = described.pop("name", ""), described.pop("seed", None)
    unsaid = ("robustness", "fairness", "computed_on")
    details = [
        f"{key}={value}"
        for key, value in sorted(described.items())
        if key not in unsaid and "path" not in key and value is not None
    ]
    variant = name + (f" ({', '.join(details)})" if details else "") + (f" #{seed}" if seed else "")
    return Key(str(instance_id), variant, index(entry.get("train_trial_index")))


@dataclass
class Instances:
    log: Log
    adapter: Json
    split: str  # the one that is ranked

    def from_requests(self, key: Key, states: list[Json], stats: Stats, *, scored: bool) -> Sample:
        state = states[0]
        mapping = dict(
            sorted((state.get("output_mapping") or {}).items(), key=lambda item: (len(item[0]), item[0]))
        )
        result = state.get("result") or {}
        separate = state.get("reference_index") is not None
        response = self._asked(
            key, state["instance"], state["request"], list(mapping.values()) if mapping else None
        )
        completions = sorted(result.get("completions") or [], key=lambda each: -(each.get("logprob") or 0))
        written = completions[0] if completions and not separate else {}
        # HELM's own count is that of the longest completion alone.
        sampled = sum(len(each.get("tokens") or ()) for each in completions if not separate) or None
        times = [(each.get("result") or {}).get("request_time") for each in states]
        response.usage = as_usage(
            input_tokens=stats.get("num_prompt_tokens"),
            output_tokens=sampled if sampled and completions[1:] else stats.get("num_output_tokens", sampled),
            seconds=sum(filter(None, times)) or None,
            finish_reason=(written.get("finish_reason") or {}).get("reason"),
            error=None if completions else result.get("error") or "the request has no result",
        )
        if not completions:
            return Sample(self.log, response, {})
        if separate:
            response.prompt, response.steps = _options_scored(states)
            chosen = _label(stats.get("predicted_index"))
        else:
            response.response = as_text(written["text"])
            response.steps = reply_steps([_text(written.get("thinking"))], list(map(_text, completions)))
            chosen = self._mapped(response.response or "", list(mapping)) if mapping else None
        gap = self.adapter.get("output_suffix", "\n") + self.adapter.get("instance_prefix", "\n")
        response.examples = examples_in(
            response.prompt, response.question, state.get("num_train_instances"), gap
        )
        if mapping and not scored and "chain_of_thought" not in self.adapter.get("method", ""):
            stats = _exact_match(chosen, response)
        return self._sample(response, stats, chosen, several=len(completions) > 1)

    def from_prediction(self, key: Key, entry: Json, instance: Json, request: Json, stats: Stats) -> Sample:
        response = self._asked(key, instance, request, None)
        response.usage = as_usage(
            input_tokens=stats.get("num_prompt_tokens"), output_tokens=stats.get("num_output_tokens")
        )
        if entry.get("reference_index") is not None:
            return self._sample(response, stats, _label(entry["reference_index"]))
        response.response = as_text(entry["predicted_text"])
        response.examples = examples_in(response.prompt, response.question, stats.get("num_train_instances"))
        response.steps = reply_steps([entry.get("thinking_text")], [])
        mapped, choices = entry.get("mapped_output"), response.choices or []
        return self._sample(response, stats, _label(choices.index(mapped)) if mapped in choices else None)

    def _asked(self, key: Key, instance: Json, request: Json, shown: list[Any] | None) -> Response:
        references = instance.get("references") or []
        texts = [_text(reference["output"]) for reference in references]
        right = [
            number for number, reference in enumerate(references) if "correct" in reference.get("tags", ())
        ]
        method = self.adapter.get("method")
        has_options = shown or ("multiple_choice" in method if method else 0 < len(right) < len(texts))
        choices = [str(text) for text in shown or texts] if has_options else None
        if choices and choices != texts:
            right = [found for number in right if (found := option_index(texts[number], choices)) is not None]
        tags = {name: str(instance[name]) for name in ("split", "sub_split") if instance.get(name)}
        return new_response(
            key.instance,
            question=question_of(instance),
            choices=choices,
            gold=[option_label(number) if choices else texts[number] for number in right],
            variant=key.variant,
            tags=tags | ({"perturbation": key.variant.partition(" #")[0]} if key.variant else {}),
            trial=key.trial,
            ranked=not key.variant and tags.get("split", "test") == self.split,
            prompt=as_prompt(request.get("messages") or request.get("prompt")),
        )

    def _mapped(self, reply: str, labels: list[str]) -> str | None:
        reply = reply.strip()
        if pattern := self.adapter.get("output_mapping_pattern"):
            try:
                found = re.search(pattern, reply)
            except re.error as error:
                raise ValueError(pattern) from error
            reply = found[1 if found.groups() else 0] if found else ""
        return option_label(labels.index(reply)) if reply in labels else None

    def _sample(
        self, response: Response, stats: Stats, chosen: str | None, *, several: bool = False
    ) -> Sample:
        """`NAME@K` is the best of K completions, so it is left out where there is only one."""
        unread = bool(response.choices) and chosen is None and response.response is not None
        scores = {
            str(name): Score(as_score(value), chosen, not (unread and "exact_match" in name))
            for name, value in stats.items()
            if not BOOKKEEPING.match(name) and (several or "@" not in name)
        }
        return Sample(self.log, response, scores)


def _text(value: Any) -> str:
    """The text of an input or an output. Early versions stored plain text where later ones store an object."""
    return as_text(value.get("text") if isinstance(value, dict) else value) or ""


def question_of(instance: Json) -> str:
    given = instance["input"]
    turns = given.get("messages") if isinstance(given, dict) else None
    return _text(given) or (as_text(turns[-1]["content"]) or "" if turns else "")


def _label(position: Any) -> str | None:
    return None if position is None else option_label(index(position))


def _exact_match(chosen: str | None, response: Response) -> Stats:
    """As HELM defines it: the option that the reply names has the text of a correct one."""
    right = [option_text(gold, response.choices).strip() for gold in response.gold]
    matched = chosen is not None and option_text(chosen, response.choices).strip() in right
    return {"exact_match": matched} if right else {}


def _options_scored(states: list[Json]) -> tuple[str, list[Step]]:
    """The prompt that the options complete, and the log-likelihood of each option's own tokens."""
    prompt, steps = "", []
    for state in states:
        if state.get("request_mode") != "calibration":
            option = _text(state["instance"]["references"][state["reference_index"]]["output"])
            prompt = _text(state["request"].get("prompt")).rstrip().removesuffix(option.rstrip())
            tokens = list(((state.get("result") or {}).get("completions") or [{}])[0].get("tokens") or ())
            score, left = 0.0 if tokens else None, len("".join(option.split()))
            while score is not None and tokens and left > 0:
                token = tokens.pop()
                score, left = score + (token["logprob"] or 0), left - len("".join(token["text"].split()))
            steps.append(
                Step(kind="option", title=str(_label(state["reference_index"])), text=option, score=score)
            )
    return prompt, steps
