"""The published results that `fetch` offers. None of them ships with the product."""

from dataclasses import dataclass
from typing import Literal

from leaderboard.errors import LeaderboardError, option

STARTER = "starter"


@dataclass(frozen=True)
class Entry:
    name: str
    benchmark: str  # the board that it fills
    about: str
    size: str
    licence: str
    citation: str
    caveats: str
    repository: str = ""
    commit: str = ""  # empty: the newest, which the run's origin then records
    files: str = ""  # a pattern for the repository's files that hold the results
    host: Literal["github", "huggingface"] = "github"

    @property
    def url(self) -> str:
        if not self.repository:
            return ""
        if self.host == "huggingface":
            return f"https://huggingface.co/datasets/{self.repository}"
        return f"https://github.com/{self.repository}/tree/{self.commit}"


_ENTRIES = [
    Entry(
        "craft-md",
        "CRAFT-MD",
        "The format gap: GPT-4 and four other models on 2,004 medical cases, with and without choices.",
        "400,800 responses, 260 MB unpacked",
        "MIT",
        "Johri et al. 2025, CRAFT-MD, Nature Medicine",
        "GPT-4 judged the open answers, its own included. A multiple-choice reply is correct if the gold "
        "answer occurs in it. Only the dialogues were recorded, not the other prompts.",
        "rajpurkarlab/craft-md",
        "3bb2737d4fae5d64694d38456f878c2c5d35576a",
        r"/data/usmle_and_derm_dataset\.csv$|/case_\d+\.json$",
    ),
    Entry(
        "mmlu-pro",
        "MMLU-Pro",
        "Long chain-of-thought replies to questions with up to ten options.",
        "48 runs of up to 12,032 responses, about 4 MB each",
        "Apache-2.0",
        "Wang et al. 2024, MMLU-Pro, arXiv 2406.01574",
        "The publisher's scores guess at random where no answer was read; here that is wrong, so some are "
        "lower. Runs differ in their questions and in some gold answers. Prompts were not recorded.",
        "TIGER-AI-Lab/MMLU-Pro",
        "f418b116db00b065c2aea046518d8fcf74d39872",
        r"/model_outputs_",
    ),
    Entry(
        "medagents",
        "MedAgentsBench",
        "Eleven prompting methods, and recent models, on hard medical questions.",
        "over 22,000 responses, 38 MB unpacked",
        "Apache-2.0",
        "Tang et al. 2025, MedAgentsBench",
        "It keeps no replies. The questions were chosen because models failed them, which probably "
        "understates zero-shot. Only the hard split is read, without afrimedqa, which is non-commercial.",
        "gersteinlab/medagents-benchmark",
        "f5e50b69be8ef617a6de613cc8035929448e2b3b",
        r"-test_hard-[^/]+\.json$",
    ),
    Entry(
        "big-bench-hard",
        "BIG-Bench Hard",
        "Direct answers against chain of thought on 27 tasks, with the whole few-shot prompts.",
        "13,022 responses, 34 MB unpacked",
        "MIT",
        "Suzgun et al. 2022, Challenging BIG-Bench Tasks and Whether Chain-of-Thought Can Solve Them",
        "One model, code-davinci-002. A few tasks have no options, and are listed with the rest as multiple "
        "choice. Keep its canary, which is in each run's settings, with any copy.",
        "suzgunmirac/BIG-Bench-Hard",
        "9ee07bd481feebf959a6b59d61ea57bdcf30964d",
        r"_few_shot_template_",
    ),
    Entry(
        "evouna",
        "EVOUNA",
        "Open answers of five systems with human verdicts, to test graders against.",
        "15,100 responses, 4 MB, for Natural Questions; TriviaQA comes too",
        "Apache-2.0",
        "Wang et al. 2023, Evaluating Open-QA Evaluation, arXiv 2305.12421; labelled by its annotators",
        "Questions that its annotators marked improper are skipped. Prompts were not recorded.",
        "wangcunxiang/QA-Eval",
        "90007d39d4ef0720984f80d56a586c66d6241e70",
        r"/(NQ|TQ)\.json$",
    ),
    Entry(
        "open-llm-leaderboard",
        "OSQ-bench",
        "The records behind the Open-LLM-Leaderboard: each question asked open and with choices.",
        "one file a model; not measured",
        "CC BY 4.0",
        "Myrzakhan, Bsharat and Shen 2024, Open-LLM-Leaderboard, arXiv 2406.07545",
        "Not pinned: the newest commit is fetched, and recorded. GPT-4 judged the open answers. The "
        f"published scores count its failed calls as wrong, as {option('unscored')} wrong does. "
        "HellaSwag is left out of the overall score.",
        "Open-Style/Open-LLM-Benchmark",
        host="huggingface",
    ),
    Entry(
        STARTER,
        "starter",
        "The results that ship with Marksheet, and the published figures. Needs no network.",
        "under 15 MB, already on this machine",
        "MIT",
        "Marksheet",
        "Small open models on small samples of model-written questions.",
    ),
]
CATALOGUE = {entry.name: entry for entry in _ENTRIES}


def find_entry(name: str) -> Entry:
    """By its name or its benchmark's, however that is spaced and capitalised."""
    for entry in _ENTRIES:
        if _letters(name) in (_letters(entry.name), _letters(entry.benchmark)):
            return entry
    raise LeaderboardError(f"nothing to fetch is named {name!r}; choose from: {', '.join(CATALOGUE)}")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
