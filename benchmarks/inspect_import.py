"""A whole import of an Inspect log, against Inspect's own `samples_df` reading the same file.

Inspect is no dependency of the project, so name a Python that has `inspect-ai`, `pandas` and `pyarrow`:

    python -m benchmarks.inspect_import --inspect-python /path/to/python

The log is generated: Inspect runs its scripted `mockllm` model, and its samples are repeated under new ids
and numbers. Each side runs in a fresh process, and is timed once its libraries are loaded.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET = 5

_WRITE = """
import json, sys, zipfile
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import match
from inspect_ai.solver import generate, system_message

path, amount = sys.argv[1], int(sys.argv[2])
question = "A crate holds NUMBER apples, and none is added or taken all day. How many does it hold at night?"
reasoning = "Nothing changes the count. " * 10
outputs = [ModelOutput.from_content("mockllm/model", reasoning + end) for end in ("NUMBER", "none")]
for output in outputs:
    output.usage = ModelUsage(input_tokens=40, output_tokens=60, total_tokens=100)
task = Task(
    [Sample(question, target="NUMBER") for _ in outputs],
    solver=[system_message("Answer the question, and end your reply with the number."), generate()],
    scorer=match(),
    name="generated",
)
[log] = eval(task, get_model("mockllm/model", custom_outputs=outputs), log_dir=path + ".seed", display="none")
with zipfile.ZipFile(log.location) as seed:  # importing Inspect has taught zipfile its compression
    header, summaries = (json.loads(seed.read(name)) for name in ("header.json", "summaries.json"))
    samples = [seed.read(f"samples/{n}_epoch_1.json").decode() for n in (1, 2)]
    compression = seed.getinfo("header.json").compress_type
header["results"] |= {"total_samples": amount, "completed_samples": amount}
header["eval"]["dataset"] |= {"samples": amount, "sample_ids": list(range(1, amount + 1))}

def numbered(text, n):
    return json.loads(text.replace("NUMBER", str(n))) | {"id": n, "uuid": f"sample-{n}"}

with zipfile.ZipFile(path, "w", compression) as archive:
    for n in range(1, amount + 1):
        sample = json.dumps(numbered(samples[n % 2], n), separators=",:")
        archive.writestr(f"samples/{n}_epoch_1.json", sample)
    summaries = [json.dumps(each) for each in sorted(summaries, key=lambda each: each["id"])]
    summaries = [numbered(summaries[n % 2], n) for n in range(1, amount + 1)]
    archive.writestr("summaries.json", json.dumps(summaries))
    archive.writestr("header.json", json.dumps(header))
"""
_TIMED = """
import json, sys, time
{load}
wall, cpu = time.perf_counter(), time.process_time()
{work}
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
print(json.dumps([wall, cpu, int({rows})]))
"""
_THEIRS = _TIMED.format(
    load="import pandas, pyarrow\nfrom inspect_ai.analysis import SampleMessages, SampleSummary, samples_df",
    work="frame = samples_df(sys.argv[1], columns=SampleSummary + SampleMessages, quiet=True)",
    rows="frame.messages.str.contains('apples').sum()",
)
_OURS = _TIMED.format(
    load="""
from pathlib import Path
import leaderboard.formats.walk
from leaderboard.actions.import_results.report import import_and_report
from leaderboard.formats.options import ReadOptions
from leaderboard.store.database import Database
db = Database(Path(sys.argv[1] + ".duckdb"))""",
    work="import_and_report(db, [Path(sys.argv[1])], ReadOptions())",
    rows="""db.rows("SELECT count(*) FROM results WHERE prompt LIKE '%apples%' AND response > ''")[0][0]""",
)


def _run(python: str, program: str, *arguments: object) -> str:
    command = [python, "-c", program, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--inspect-python", default=sys.executable)
    parser.add_argument("--samples", type=int, default=10_000)
    given, _ = parser.parse_known_args()
    if subprocess.run(
        [given.inspect_python, "-c", "import inspect_ai"], capture_output=True, check=False
    ).returncode:
        print("Not measured: Inspect is not installed. Name a Python that has it with --inspect-python.")
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "generated.eval"
        _run(given.inspect_python, _WRITE, path, given.samples)
        print(f"{given.samples:,} generated Inspect samples, {path.stat().st_size / 1e6:.0f} MB")
        times = []
        for name, python, program in (
            ("samples_df", given.inspect_python, _THEIRS),
            ("import", sys.executable, _OURS),
        ):
            wall, cpu, rows = json.loads(_run(python, program, path).splitlines()[-1])
            if rows != given.samples:
                raise SystemExit(f"{name} read {rows:,} samples with their messages")
            print(f"{name:>10}: {wall:6.2f} s ({cpu:.2f} s of CPU)")
            times.append((wall, cpu))
    (their_wall, their_cpu), (our_wall, our_cpu) = times
    print(
        f"The import is {their_wall / our_wall:.1f} times faster ({their_cpu / our_cpu:.1f} in CPU time); "
        f"the target is {TARGET}."
    )


if __name__ == "__main__":
    main()
