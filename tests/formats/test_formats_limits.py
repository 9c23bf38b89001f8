import codecs
import contextlib
import csv
import gzip
import io
import json
import subprocess
import sys
import tarfile
import tracemalloc

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from published_layouts import (
    BIG_BENCH_HARD,
    CRAFT_MD,
    EVOUNA,
    MEDAGENTS,
    MMLU_PRO_OUTPUTS,
    OPEN_LLM,
    lay_out,
    tarred,
    zipped,
)
from reading import json_lines, read, write

from leaderboard import LeaderboardError
from leaderboard.formats.base import Source
from leaderboard.formats.files import limits
from leaderboard.formats.files.json_io import JsonStream
from leaderboard.formats.tables.plain import READER

TABLE = "model,id,response,correct\n" + "".join(f"m,{number},x,1\n" for number in range(200))
seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))


def nested_zips(depth):
    return zipped({"a.zip": nested_zips(depth - 1)}) if depth else zipped({"a.csv": TABLE})


@pytest.mark.parametrize(
    ("limit", "value", "name", "content"),
    [
        ("FILE_BYTES", 1000, "a.csv", TABLE),
        ("UNPACKED_BYTES", 1000, "a.csv.gz", gzip.compress(TABLE.encode())),
        ("UNPACKED_BYTES", 1000, "a.zip", zipped({"a.csv": TABLE})),
        ("UNPACKED_BYTES", 3000, "a.zip", zipped({f"{at}.zip": zipped({"a.csv": TABLE}) for at in "ab"})),
        ("UNPACKED_BYTES", 1000, "a.tgz", tarred({"a.csv": TABLE})),
        ("ARCHIVE_MEMBERS", 1, "a.zip", zipped({"a.csv": TABLE, "b.csv": TABLE})),
        ("ARCHIVE_DEPTH", 2, "a.zip", nested_zips(2)),
        ("RECORD_CHARACTERS", 100, "a.csv", TABLE + f"m,long,{'x' * 101},1\n"),
        ("RECORD_CHARACTERS", 100, "a.csv", TABLE + 'm,long,"' + "x\n" * 60 + '",1\n'),
        ("JSON_DEPTH", 3, "a.jsonl", json_lines({"model": "m", "id": 1, "correct": 1, "x": [[[[1]]]]})),
        ("COLUMNS", 3, "a.csv", TABLE),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_each_limit_refuses_what_passes_it(tmp_path, monkeypatch, limit, value, name, content):
    path = write(tmp_path / name, content)
    assert read(path).responses
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LeaderboardError, match="than the limit of"):
        read(path)


def endless(start, filler):
    """A few kilobytes that unpack to 2 GB."""
    return zstandard.compress(start) + zstandard.compress(filler * (20 * limits.MB // len(filler))) * 100


CAPPED = """
import resource, sys
sys.path.insert(0, sys.argv[1])
from reading import read
from leaderboard import LeaderboardError
import leaderboard.formats.registry
import pyarrow
pyarrow.allocate_buffer(1)  # Arrow reserves a gigabyte of addresses when it is first used
held = next(int(line.split()[1]) << 10 for line in open("/proc/self/status") if line.startswith("VmData"))
resource.setrlimit(resource.RLIMIT_DATA, (held + (750 << 20),) * 2)
for path in sys.argv[2:]:
    try:
        read(path)
    except LeaderboardError as error:
        print(error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_huge_inputs_are_refused_under_a_memory_cap(tmp_path, request):
    mark = codecs.BOM_UTF8  # without it, the search for the encoding meets the limit on unpacking first
    record = b'{"model": "m", "id": 1, "correct": 1, "response": '
    files = {
        "line.csv.zst": (endless(mark + b"model,id,correct,response\nm,1,1,", b"x"), "line is longer"),
        "line.jsonl.zst": (endless(mark + record + b'"', b"x"), "is longer"),
        "list.json.zst": (endless(mark + b"[" + record + b"[", b"[],"), "parts; split it"),
        "deep.jsonl": (record + b"[" * 1_000_000, "nested deeper"),
        "deep.csv": (f"model,id,correct,choices\nm,1,1,{'[' * 9999}{']' * 9999}\n", "not a list of options"),
        "bomb.tar.zst": (endless(oversized_member(), b"\0"), "500 times its size"),
    }
    paths = [write(tmp_path / name, content) for name, (content, _) in files.items()]
    huge = write(tmp_path / "huge.csv", TABLE)
    with huge.open("r+b") as sparse:
        sparse.truncate(limits.FILE_BYTES + 1)
    command = [sys.executable, "-c", CAPPED, request.path.parents[1] / "support", *paths, huge]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    causes = [cause for _, cause in files.values()] + ["larger than the limit"]
    for message, cause in zip(done.stdout.splitlines(), causes, strict=True):
        assert cause in message


def oversized_member():
    entry = tarfile.TarInfo("a.csv")
    entry.size = 2 * limits.GB
    return entry.tobuf()


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("member", ["../out.csv", "a/../../out.csv", "..\\out.csv", "{tmp}/out.csv"])
def test_no_member_lands_outside_its_folder(tmp_path, monkeypatch, pack, member):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    path = write(tmp_path / "archive.tar", pack({member.format(tmp=tmp_path): TABLE}))
    with pytest.raises(LeaderboardError, match="would land outside"):
        read(path)
    assert list(tmp_path.rglob("*")) == [path]


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE])
def test_links_in_an_archive_are_not_followed(tmp_path, kind):
    (tmp_path / "outside").mkdir()
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        link = tarfile.TarInfo("door")
        link.type, link.linkname = kind, str(tmp_path / "outside")
        archive.addfile(link)
        archive.add(write(tmp_path / "a.csv", TABLE), "door/a.csv")
    found = read(tmp_path / "a.tar")
    assert len(found.responses) == 200 and found.skipped == [f"{tmp_path}/a.tar/door"]
    assert not list((tmp_path / "outside").iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv"])
def test_huge_prompts_stream(tmp_path, name):
    records = [{"model": "m", "id": at, "correct": 1, "prompt": "p" * limits.MB} for at in range(60)]
    rows = "model,id,correct,prompt\n" + "".join(f"m,{each['id']},1,{each['prompt']}\n" for each in records)
    path = write(tmp_path / name, {"a.jsonl": json_lines(*records), "a.json": records, "a.csv": rows}[name])
    items = READER.read(Source(path, name, "a"))
    tracemalloc.start()
    try:
        lengths = [len(next(items).prompt) for _ in records]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert lengths == [limits.MB] * 60 and peak < 25 * limits.MB


cell_texts = st.text(st.sampled_from('ab ,;|\t"\r\né€=0\\'), max_size=12)


@pytest.mark.slow
@settings(seeded, max_examples=150)
@given(
    replies=st.lists(cell_texts, min_size=1, max_size=4),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_text_survives_any_csv_dialect(tmp_path, replies, separator, quoting, encoding):
    text = io.StringIO(newline="")
    rows = [
        ["model", "id", "response", "correct"],
        *(["m", at, reply, 1] for at, reply in enumerate(replies)),
    ]
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    # A stray letter or two do not show which code page they are in.
    named = encoding if encoding == "cp1252" else None
    found = read(write(tmp_path / "a.csv", text.getvalue().encode(encoding)), encoding=named)
    assert [response.response for response in found.responses] == replies


json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 10**20) | st.floats() | st.text(max_size=40),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)


class Trickle(io.StringIO):
    def read(self, size):
        return super().read(7)


@pytest.mark.slow
@settings(seeded, max_examples=150)
@given(values=st.lists(json_values, max_size=4), indent=st.sampled_from([None, 1]))
def test_json_reads_the_same_wherever_its_chunks_end(values, indent):
    stream = JsonStream(Trickle(json.dumps(values, indent=indent)), "a.json")
    assert json.dumps([stream.value() for _ in stream.array()]) == json.dumps(values)


RECORD = {
    "model": "m",
    "id": 1,
    "question": "q",
    "choices": ["x", "y"],
    "gold": "A",
    "response": "A",
    "correct": 1,
}
RECORD |= dict.fromkeys(
    ["tags", "prompt", "steps", "usage", "examples", "status", "verdicts", "trial", "error"]
)
LAYOUTS = [
    {"a.json": [RECORD]},
    {"a.json": [{name: value for name, value in RECORD.items() if name != "correct"} | {"extracted": "A"}]},
    {"claims.json": [{"benchmark": "b", "model": "m", "value": 50, "questions": 1, "format": "mcq"}]},
    {"models.json": [{"model": "m", "parameters": "7B", "open_weights": True}]},
    {"gpt4.json": OPEN_LLM[:1]},
    {"model_outputs_m_5shots.json": MMLU_PRO_OUTPUTS[1:2]},
    CRAFT_MD,
    EVOUNA,
    MEDAGENTS,
    BIG_BENCH_HARD,
]


def damaged(value, draw):
    """`value` with one part, at any depth, dropped or replaced."""
    if not (isinstance(value, dict | list) and value) or draw(st.integers(0, 9)) == 9:
        return draw(json_values)
    copy = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if draw(st.integers(0, 5)) == 5:
        del copy[key]
    else:
        copy[key] = damaged(value[key], draw)
    return copy


@pytest.mark.slow
@settings(seeded, max_examples=400)
@given(data=st.data())
def test_a_damaged_record_is_read_or_refused_by_name(tmp_path_factory, data):
    files = data.draw(st.sampled_from(LAYOUTS))
    name = data.draw(st.sampled_from(list(files)))
    folder = lay_out(
        tmp_path_factory.mktemp("damaged"), files | {name: json.dumps(damaged(files[name], data.draw))}
    )
    try:
        found = read(folder)
    except LeaderboardError as error:
        assert str(error).startswith(str(folder)) and "\n" not in str(error)
    else:
        for response in found.responses:
            texts = [*response.run, response.dataset, response.question_id, *response.gold]
            texts += [*(response.choices or ()), response.question or "", response.response or ""]
            assert {type(text) for text in texts} == {str}


PACKED = {
    "a.csv.gz": gzip.compress(TABLE.encode()),
    "a.zip": zipped({"a.csv": TABLE}),
    "a.tgz": tarred({"a.csv": TABLE}),
}


@pytest.mark.slow
@settings(seeded, max_examples=150)
@given(
    name=st.sampled_from(list(PACKED)),
    at=st.floats(0, 0.999),
    byte=st.none() | st.binary(min_size=1, max_size=1),
)
def test_a_damaged_archive_is_never_misread(tmp_path, name, at, byte):
    whole, place = PACKED[name], int(at * len(PACKED[name]))
    path = write(tmp_path / name, whole[:place] + (byte + whole[place + 1 :] if byte else b""))
    with contextlib.suppress(LeaderboardError):
        assert [response.question_id for response in read(path).responses] == list(map(str, range(200)))
