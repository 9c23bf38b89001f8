"""Batched decoding for transformers models.

`generate` keeps computing finished rows, reads a shared prompt once a row, and draws a whole batch from one
random stream. Here finished rows leave the batch, a shared prefix is read once, and each row has its seed.
"""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer

# Dropping rows copies the whole cache, so it waits until this share of them has finished.
_IDLE_SHARE = 0.15
_ROOM = 32  # tokens


@dataclass(slots=True)
class Row:
    index: int
    prompt: list[int]
    max_tokens: int
    temperature: float
    random: Any
    output: list[int] = field(default_factory=list)
    finish_reason: str | None = None


class _RoomyLayer(DynamicLayer):  # type: ignore[misc]
    """A cache layer with room to grow: the stock one copies all that it holds at every token."""

    keys: Any
    values: Any
    _stores: tuple[Any, ...] = ()

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        start = self.get_seq_length()
        end = start + keys.shape[2]
        if not start:
            self.lazy_initialization(keys, values)
        # Repeating or dropping rows replaces `keys`, which is then no longer a view of its store.
        if not start or end > self._stores[0].shape[2] or self.keys.data_ptr() != self._stores[0].data_ptr():
            self._stores = tuple(
                new.new_empty(*new.shape[:2], end + _ROOM, new.shape[3]) for new in (keys, values)
            )
            if start:
                self._stores[0][:, :, :start], self._stores[1][:, :, :start] = self.keys, self.values
        self._stores[0][:, :, start:end], self._stores[1][:, :, start:end] = keys, values
        self.keys, self.values = (store[:, :, :end] for store in self._stores)
        return self.keys, self.values


class _Causal:
    """Rows are laid out as shared prefix, padding, own tokens."""

    def __init__(self, model: Any, prompts: Sequence[list[int]]) -> None:
        self.model = model
        self.accepted = set(inspect.signature(model.forward).parameters)
        self.cache = DynamicCache(config=model.config)
        # Padding in mid-row would shift a sliding window, or enter a recurrent state.
        plain = "position_ids" in self.accepted and all(
            type(layer) is DynamicLayer for layer in self.cache.layers
        )
        if plain:
            self.cache.layers = [_RoomyLayer() for _ in self.cache.layers]
        shared = _shared_length(prompts) if plain and len(prompts) > 1 else 0
        if shared:
            self.tokens, self.mask = _padded([prompts[0][:shared]], model.device, left=True)
            self.logits()
            self.cache.batch_repeat_interleave(len(prompts))
        self.tokens, mask = _padded([prompt[shared:] for prompt in prompts], model.device, left=True)
        self.mask = torch.cat([mask.new_ones(len(prompts), shared), mask], dim=1)

    def logits(self) -> Any:
        positions = (self.mask.cumsum(1) - 1).clamp(min=0)[:, -self.tokens.shape[1] :]
        optional = {"position_ids": positions, "logits_to_keep": 1}
        return self.model(
            input_ids=self.tokens,
            attention_mask=self.mask,
            cache=self.cache,
            use_cache=True,
            **{name: value for name, value in optional.items() if name in self.accepted},
        ).logits[:, -1]

    def append(self, tokens: Any) -> None:
        self.tokens = tokens[:, None]
        self.mask = torch.cat([self.mask, torch.ones_like(self.tokens)], dim=1)

    def keep(self, rows: Any) -> None:
        self.cache.reorder_cache(rows)
        self.tokens, self.mask = self.tokens[rows], self.mask[rows]


class _EncoderDecoder:
    def __init__(self, model: Any, prompts: Sequence[list[int]]) -> None:
        self.model = model
        self.cache: Any = None
        tokens, self.mask = _padded(prompts, model.device, left=False)
        self.encoded = model.get_encoder()(input_ids=tokens, attention_mask=self.mask)[0]
        self.tokens = tokens.new_full((len(prompts), 1), model.generation_config.decoder_start_token_id)

    def logits(self) -> Any:
        result = self.model(
            encoder_outputs=(self.encoded,),
            attention_mask=self.mask,
            decoder_input_ids=self.tokens,
            cache=self.cache,
            use_cache=True,
        )
        self.cache = result.cache
        return result.logits[:, -1]

    def append(self, tokens: Any) -> None:
        self.tokens = tokens[:, None]

    def keep(self, rows: Any) -> None:
        self.cache.reorder_cache(rows)
        self.tokens, self.mask, self.encoded = self.tokens[rows], self.mask[rows], self.encoded[rows]


def decode(model: Any, rows: list[Row], stops: set[int]) -> Iterator[Row]:
    """Yield each row as it finishes. Call it under `torch.inference_mode`."""
    kind = _EncoderDecoder if model.config.is_encoder_decoder else _Causal
    batch = kind(model, [row.prompt for row in rows])
    while True:
        logits = batch.logits()
        tokens = logits.max(dim=-1).indices.tolist()
        for place, row in enumerate(rows):
            if row.finish_reason:
                continue
            if row.temperature > 0:
                tokens[place] = _draw(logits[place], row)
            if tokens[place] in stops:
                row.finish_reason = "stop"
            else:
                row.output.append(tokens[place])
                if len(row.output) >= row.max_tokens:
                    row.finish_reason = "length"
            if row.finish_reason:
                yield row
        live = [place for place, row in enumerate(rows) if not row.finish_reason]
        if not live:
            return
        batch.append(torch.tensor(tokens, device=model.device))
        if len(live) <= len(rows) * (1 - _IDLE_SHARE):
            batch.keep(torch.tensor(live, device=model.device))
            rows = [rows[place] for place in live]


def _draw(logits: Any, row: Row) -> int:
    cumulative = torch.softmax(logits.float() / row.temperature, dim=-1).cumsum(0)
    return min(int(torch.searchsorted(cumulative, cumulative[-1] * row.random.random())), len(cumulative) - 1)


def _shared_length(prompts: Sequence[list[int]]) -> int:
    """The length of the prompts' common prefix, leaving each at least one token of its own."""
    first, last, limit = min(prompts), max(prompts), min(map(len, prompts)) - 1
    return next((place for place in range(limit) if first[place] != last[place]), limit)


def _padded(prompts: Sequence[list[int]], device: Any, *, left: bool) -> tuple[Any, Any]:
    width = max(map(len, prompts))

    def pad(values: list[int]) -> list[int]:
        padding = [0] * (width - len(values))
        return padding + values if left else values + padding

    tokens = torch.tensor([pad(prompt) for prompt in prompts], device=device)
    return tokens, torch.tensor([pad([1] * len(prompt)) for prompt in prompts], device=device)
