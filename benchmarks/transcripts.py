"""What agents' transcripts cost: importing ten times as many, and a board with them against one without.

The targets are at most twelve times the CPU time, under 1 GB, and a board that is no slower.

python -m benchmarks.transcripts [--trials 10000] [--steps 25]
"""

import argparse
import json
import random
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.generated import Cost, measure
from leaderboard.formats.files.limits import MB

_TRIALS_OF_A_TASK, _MODELS, _REPEATS = 5, 4, 5
# Timed from inside, after the modules are loaded, so that the constant cost of starting does not flatter a ratio.
_TIMED = """
import sys, time, leaderboard
job = getattr(leaderboard, sys.argv[1])
cpu = time.process_time()
job(*sys.argv[3:], db=sys.argv[2])
print(time.process_time() - cpu)
"""


def write_jobs(folder: Path, trials: int, steps: int) -> None:
    """Harbor jobs of generated trials, 2 kB a step, in text that repeats too little to compress well."""
    chance, luck = random.Random(0), random.Random(1)
    text = chance.randbytes(8 * MB).hex(" ", 3)

    def words(length: int) -> str:
        start = chance.randrange(len(text) - length)
        return text[start : start + length]

    def step(number: int) -> dict[str, object]:
        call = {"tool_call_id": f"c{number}", "function_name": "bash", "arguments": {"command": words(80)}}
        seen = {"results": [{"content": words(1500)}]}
        return {"source": "agent", "message": words(250), "tool_calls": [call], "observation": seen}

    for number in range(trials):
        place, model = divmod(number, _MODELS)
        task = f"task-{place // _TRIALS_OF_A_TASK}"
        (trial := folder / f"job-{model}" / f"{task}__{number}").joinpath("agent").mkdir(parents=True)
        result = {
            "task_name": task,
            "trial_name": trial.name,
            "source": "generated",
            "agent_info": {"name": "shell", "model_info": {"name": f"generated-{model}"}},
            "verifier_result": {"rewards": {"reward": float(luck.random() < 0.5)}},
        }
        (trial / "result.json").write_text(json.dumps(result), "utf-8")
        if steps:
            taken = [{"source": "user", "message": f"Do {task}."}, *map(step, range(steps))]
            (trial / "agent" / "trajectory.json").write_text(json.dumps({"steps": taken}), "utf-8")


def imported(db: Path, trials: int, steps: int) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        write_jobs(jobs := Path(scratch) / "jobs", trials, steps)
        return measure("-c", _TIMED, "import_results", db, jobs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10_000)
    parser.add_argument("--steps", type=int, default=25)
    given = parser.parse_args()
    trials, steps = given.trials, given.steps
    with tempfile.TemporaryDirectory() as scratch:
        tenth, full, bare = (Path(scratch) / f"{name}.duckdb" for name in ("tenth", "full", "bare"))
        small, large = imported(tenth, trials // 10, steps), imported(full, trials, steps)
        before, after = float(small.printed), float(large.printed)
        print(
            f"import of {trials // 10:,} and {trials:,} trials: CPU {before:.1f} s to {after:.1f} s "
            f"({after / before:.1f}x); peak {small.peak_mb:.0f} to {large.peak_mb:.0f} MB",
            flush=True,
        )
        imported(bare, trials, 0)
        turns = [
            [float(measure("-c", _TIMED, "rank", db).printed) for db in (full, bare)] for _ in range(_REPEATS)
        ]
        with_them, without = map(median, zip(*turns, strict=True))
        print(
            f"first board: CPU {with_them:.2f} s with transcripts, {without:.2f} s without ({with_them / without:.2f}x)"
        )


if __name__ == "__main__":
    main()
