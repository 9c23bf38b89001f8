"""Generated results for the benchmarks. No model gave these answers, and their names say so."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from leaderboard.paths import cache_dir
from leaderboard.store.database import Database

BENCHMARK = "generated"
MODELS, DATASETS, RESPONSE_BYTES = 100, 10, 300  # each model has a run in each format
FORMATS = ("mcq", "open")
TENTH, FULL = 5_000, 50_000  # questions
RSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e6 / 1024
FOLDER = Path(os.environ.get("LEADERBOARD_BENCHMARKS") or cache_dir() / "benchmarks")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    printed: str


def measure(*arguments: object) -> Cost:
    """Run Python with these arguments, in a fresh process."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True)
    assert child.stdout is not None
    printed = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    peak = usage.ru_maxrss / RSS_PER_MB
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak, printed)


def files(questions: int, models: int = MODELS) -> Path:
    """A folder of plain records in Parquet, one file a run."""
    folder = FOLDER / f"records-{questions}{f'-{models}' * (models != MODELS)}"
    if not (folder / f"{models - 1:03}-open.parquet").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write(folder, questions, models)
    return folder


def database(questions: int) -> Database:
    """Kept between benchmarks, as the full size takes minutes to import."""
    db = Database(FOLDER / f"generated-{questions}.duckdb")
    if not db.exists():
        import_afresh(questions)
    return db


def import_afresh(questions: int) -> Cost:
    records, draft = files(questions), FOLDER / "draft.duckdb"
    for leftover in FOLDER.glob("draft.*"):
        leftover.unlink()
    cost = measure("-m", "leaderboard", "import", records, "--db", draft)
    draft.replace(FOLDER / f"generated-{questions}.duckdb")
    return cost


def shaped(models: int, questions: int, datasets: int = DATASETS, formats: Sequence[str] = FORMATS) -> Path:
    """A database of another shape, which is kept too."""
    path = FOLDER / f"{models}-{'-'.join(formats)}-{datasets}-{questions}.duckdb"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
            (records := Path(folder, "records")).mkdir()
            write(records, questions, models, datasets, formats)
            measure("-m", "leaderboard", "import", records, "--db", draft := Path(folder, "draft.duckdb"))
            draft.replace(path)
    return path


def write(
    folder: Path, questions: int, models: int, datasets: int = DATASETS, formats: Sequence[str] = FORMATS
) -> None:
    rng = np.random.default_rng(0)
    words = [
        "".join(rng.choice(list("bcdfghklmnprstvaeiouaeiou"), size)) for size in rng.integers(3, 10, 8000)
    ]

    def texts(amount: int, length: int) -> list[str]:
        return [
            " ".join(words[pick] for pick in row)
            for row in rng.integers(0, len(words), (amount, length)).tolist()
        ]

    stems = [f"What is {text}?" for text in texts(questions, 14)]
    options = np.array(texts(4 * questions, 2), object).reshape(questions, 4)
    gold, hardness, rows = rng.integers(0, 4, questions), rng.normal(0, 1.5, questions), np.arange(questions)
    padding = np.array(texts(20_000, 70), object)
    asked = {
        "benchmark": [BENCHMARK] * questions,
        "dataset": [f"dataset-{row % datasets}" for row in range(questions)],
        "question_id": [f"q{row}" for row in range(questions)],
        "question": stems,
        "method": ["zero-shot"] * questions,
        "gold": options[rows, gold],
    }
    shared, choices = {name: pa.array(cells) for name, cells in asked.items()}, pa.array(options.tolist())
    for model, skill in enumerate(rng.normal(0, 0.8, models)):
        for format in formats:
            lift = float(format == "mcq")
            correct = rng.random(questions) < 1 / (1 + np.exp(hardness - skill - lift))
            answers = options[rows, np.where(correct, gold, (gold + rng.integers(1, 4, questions)) % 4)]
            replies = zip(answers.tolist(), rng.choice(padding, questions).tolist(), strict=True)
            columns = shared | {
                "model": [f"generated-{model:03}"] * questions,
                "format": [format] * questions,
                "response": [f"{answer}. {more}"[:RESPONSE_BYTES] for answer, more in replies],
                "extracted": answers,
                "correct": correct,
            }
            if format == "mcq":
                columns["choices"] = choices
            pq.write_table(pa.table(columns), folder / f"{model:03}-{format}.parquet")
