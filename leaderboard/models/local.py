"""A causal or encoder-decoder transformers model in this process. Needs the `local` extra."""

import hashlib
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.utils import cached_file

from leaderboard.errors import LeaderboardError, check_positive, option
from leaderboard.models.backend import ChatRequest, Deliver, Reply
from leaderboard.models.decoding import Row, decode
from leaderboard.models.waiting import Clock, RateLimit
from leaderboard.records import Message, Usage
from leaderboard.text import preview, storable

DTYPES = ("float32", "bfloat16", "float16")
_TOKENS_PER_ROW = 256  # a batch of long prompts has fewer rows, so that memory stays bounded
# Prompts whose first `_OPENING` tokens are the same are batched together, if there are `_FAMILY` of them.
_OPENING, _FAMILY = 64, 8


class LocalBackend:
    price = None

    def __init__(self, model: str, revision: str | None, dtype: str | None, batch_size: int) -> None:
        if dtype not in (None, *DTYPES):
            raise LeaderboardError(f"{option('dtype')} {dtype}: choose one of {', '.join(DTYPES)}")
        check_positive(batch_size=batch_size)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.model, self.rate_limit = model, RateLimit(Clock())
        self._batch_size = batch_size
        self._device = str(torch.accelerator.current_accelerator(check_available=True) or "cpu")
        self._dtype = dtype or _quickest_dtype(self._device)
        with self._loading():
            folder = Path(str(cached_file(model, "config.json", revision=revision))).parent
            self._revision = _fingerprint(folder) if Path(model).is_dir() else folder.name
            self._source = {} if Path(model).is_dir() else {"revision": self._revision}
            self._config = transformers.AutoConfig.from_pretrained(
                model, trust_remote_code=False, **self._source
            )

    @property
    def identity(self) -> str:
        return f"local {self.model} {self._revision} {self._dtype}"

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "backend": "local",
            "model": self.model,
            "revision": self._revision,
            "dtype": self._dtype,
            "device": self._device,
            "torch": str(torch.__version__),
            "transformers": transformers.__version__,
        }

    def answer(self, requests: Sequence[ChatRequest], deliver: Deliver, on_wait: Callable[[], None]) -> None:
        context = getattr(self._config.get_text_config(), "max_position_embeddings", None)
        rows = []
        for index, request in enumerate(requests):
            prompt = self._encode(request.messages)
            room = context - len(prompt) if context else request.max_tokens
            if room < 1 or not prompt:
                error = f"The prompt has {len(prompt):,} tokens, and the model reads from 1 to {context}."
                deliver(index, Reply(None, {"error": error}))
                continue
            seed = None if request.seed is None else f"{request.seed} {prompt}"
            rows.append(
                Row(index, prompt, min(request.max_tokens, room), request.temperature, random.Random(seed))
            )
        for batch in batches(rows, self._batch_size):
            try:
                self._answer_batch(batch, deliver)
            except torch.OutOfMemoryError as error:
                raise LeaderboardError(
                    f"{self.model} ran out of memory: lower {option('batch_size')}, and the same command resumes"
                ) from error

    def _answer_batch(self, rows: list[Row], deliver: Deliver) -> None:
        model, start = self._weights, time.monotonic()
        with torch.inference_mode():
            for row in decode(model, rows, self._stops):
                usage: Usage = {
                    "input_tokens": len(row.prompt),
                    "output_tokens": len(row.output),
                    "seconds": round((time.monotonic() - start) / len(rows), 4),  # its share of the batch
                    "finish_reason": str(row.finish_reason),
                    "model_version": self._revision,
                }
                deliver(row.index, Reply(self._tokenizer.decode(row.output, skip_special_tokens=True), usage))

    def _encode(self, messages: list[Message]) -> list[int]:
        tokenizer = self._tokenizer
        if tokenizer.chat_template:
            text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
            return list(tokenizer.encode(storable(text), add_special_tokens=False))
        return list(tokenizer.encode(storable("\n\n".join(message["content"] for message in messages))))

    @cached_property
    def _tokenizer(self) -> Any:
        with self._loading():
            return transformers.AutoTokenizer.from_pretrained(
                self.model, trust_remote_code=False, **self._source
            )

    @cached_property
    def _weights(self) -> Any:
        seq2seq = self._config.is_encoder_decoder
        kind = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
        with self._loading():
            model = kind.from_pretrained(
                self.model, dtype=self._dtype, trust_remote_code=False, **self._source
            )
        return model.to(self._device).eval()

    @cached_property
    def _stops(self) -> set[int]:
        declared = self._weights.generation_config.eos_token_id
        return {*(declared if isinstance(declared, list) else [declared]), self._tokenizer.eos_token_id} - {
            None
        }

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            raise LeaderboardError(
                f"Cannot load {self.model} ({preview(str(error), 200)}): "
                "give the Hugging Face name or the folder of a text-generation model"
            ) from error


def batches(rows: Sequence[Row], size: int) -> Iterator[list[Row]]:
    """Batches of similar length. Prompts with a common prefix, such as few-shot examples, stay together."""
    openings = Counter(tuple(row.prompt[:_OPENING]) for row in rows)
    families = defaultdict(list)
    for row in sorted(rows, key=lambda row: len(row.prompt)):
        opening = tuple(row.prompt[:_OPENING])
        families[opening if openings[opening] >= _FAMILY and len(row.prompt) > _OPENING else ()].append(row)
    for family in families.values():
        batch: list[Row] = []
        for row in family:
            if batch and (len(batch) == size or len(row.prompt) * (len(batch) + 1) > size * _TOKENS_PER_ROW):
                yield batch
                batch = []
            batch.append(row)
        yield batch


def _quickest_dtype(device: str) -> str:
    if device == "cpu":  # without these instructions, bfloat16 is emulated and far slower
        native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    else:
        native = device == "cuda" and torch.cuda.is_bf16_supported()
    return "bfloat16" if native else "float32"


def _fingerprint(folder: Path) -> str:
    """A revision for a folder of weights, so that a retrained model is not taken for the old one."""
    files = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir())
    return "files-" + hashlib.blake2b(repr(files).encode(), digest_size=8).hexdigest()
