"""Make the starter results again: `python -m tools.rebuild_starter`. It resumes if stopped."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import leaderboard
from leaderboard.cli.output import complain, say, staged_progress
from leaderboard.paths import DATA_DIR, cache_dir
from tools.regrade_starter import regrade

FOLDER = DATA_DIR / "starter"
SEED = 0
DTYPE = "bfloat16"

_DIRECT = {"questions": FOLDER / "questions.jsonl", "benchmark": "starter", "max_tokens": 32}
_REASONED = _DIRECT | {"format": "mcq", "max_tokens": 128}
# The arguments of `leaderboard.run`.
RUNS: dict[str, dict[str, Any]] = {
    "zero-shot": _DIRECT,
    "rotated": _DIRECT | {"format": "mcq", "rotate_options": True},
    "5-shot": _DIRECT | {"format": "mcq", "method": "5-shot", "examples": FOLDER / "pool.jsonl"},
    "cot": _REASONED | {"method": "cot"},
    "cot@5": _REASONED | {"method": "cot@5", "validation": FOLDER / "pool.jsonl"},
    "elementary": {"questions": "elementary", "benchmark": "elementary", "size": 40},
}


@dataclass(frozen=True)
class Model:
    repository: str
    revision: str
    runs: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


_PLAIN = ("zero-shot", "elementary")
MODELS = (
    Model("google/flan-t5-small", "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab", tuple(RUNS)),
    Model("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2", tuple(RUNS)),
    JUDGE := Model("google/flan-t5-large", "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a", _PLAIN),
    Model(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        (*_PLAIN, "rotated", "5-shot"),
    ),
    Model("HuggingFaceTB/SmolLM2-360M-Instruct", "a10cc1512eabd3dde888204e902eca88bddb4951", _PLAIN),
    Model("HuggingFaceTB/SmolLM2-1.7B-Instruct", "31b70e2e869a7173562077fd711b654946d38674", ("zero-shot",)),
)


def ask(model: Model, run: str, work: Path) -> None:
    with staged_progress() as progress:
        arguments = RUNS[run] | _placed(model, work)
        leaderboard.run(model=model.repository, name=model.name, seed=SEED, progress=progress, **arguments)


def judge(model: Model, work: Path) -> None:
    with staged_progress() as progress:
        leaderboard.grade(
            benchmark="starter",
            model=model.name,
            format="open",
            judge=JUDGE.repository,
            grader=f"judge:{JUDGE.name}",
            prompt="brief",
            progress=progress,
            **_placed(JUDGE, work),
        )


def write(model: Model, benchmark: str, work: Path, out: Path) -> None:
    target = out / f"{benchmark}-{model.name}.parquet"
    leaderboard.export(target, db=work / "starter.duckdb", benchmark=benchmark, model=model.name)


def _placed(model: Model, work: Path) -> dict[str, Any]:
    files = {"db": work / "starter.duckdb", "journal": work / "replies.jsonl"}
    return {"local": True, "revision": model.revision, "dtype": DTYPE, **files}


def main(
    out: Annotated[Path, typer.Option(help="Where the Parquet files go.")] = FOLDER,
    work: Annotated[Path | None, typer.Option(help="Where replies are kept. Default: your cache.")] = None,
) -> None:
    """Ask, grade and export every starter run. Replies kept from an earlier rebuild are graded afresh."""
    work = work or cache_dir() / "starter"
    (work / "starter.duckdb").unlink(missing_ok=True)
    out.mkdir(parents=True, exist_ok=True)
    for model in MODELS:
        for run in model.runs:
            say(f"{model.name}: {run}")
            ask(model, run, work)
        judge(model, work)
        for benchmark in sorted({RUNS[run]["benchmark"] for run in model.runs}):
            write(model, benchmark, work, out)
    regrade(out)  # adds the stored labels


if __name__ == "__main__":
    try:
        typer.run(main)
    except leaderboard.LeaderboardError as error:
        complain(str(error))
        sys.exit(2)
