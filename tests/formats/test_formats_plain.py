import bz2
import gzip
import lzma

import openpyxl
import pandas as pd
import pytest
import zstandard
from published_layouts import tarred, zipped
from reading import json_lines, read, write

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.records import RunKey

ROWS = [
    ["model", "question_id", "question", "gold", "response", "correct"],
    ["m", "007", "Où est le café?", "ici", "Ici; oui", "true"],
    ["m", "1e5", "What is 1+1?", "2", "=1+2", "false"],
    ["m", "3", "Who?", "None", "N/A", ""],
]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def joined(separator=",", rows=ROWS, end="\n"):
    return "".join(
        separator.join(f'"{cell}"' if separator in cell else cell for cell in row) + end for row in rows
    )


CLEAN = joined()
SAVED = {
    "semicolons.csv": joined(";"),
    "tabs.tsv": joined("\t"),
    "tabs-named-csv.csv": joined("\t"),
    "bars.txt": "sep=|\n" + joined("|"),
    "windows.csv": joined(end="\r\n").encode("cp1252"),
    "old-mac.csv": joined(end="\r"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "excel-unicode.txt": joined("\t", end="\r\n").encode("utf-16"),
    "utf-16-bare.csv": CLEAN.encode("utf-16-be"),
    "title.csv": "My results, March,,,,\n\n" + CLEAN,
    "blank-rows.csv": CLEAN.replace("\n", "\n\n,,,,,\n"),
    "padded.csv": joined(", "),
    "header-twice.csv": joined(rows=[*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "trailing-separators.csv": joined(end=",,\n"),
    "index-column.csv": joined(rows=[[str(at or ""), *row] for at, row in enumerate(ROWS)]),
    "capitals.csv": CLEAN.replace("model,question_id,question", "Model,Question ID, QUESTION "),
    "synonyms.csv": joined(
        rows=[["model_name", "id", "question", "answer", "prediction", "is_correct"], *ROWS[1:]]
    ),
    "words.csv": CLEAN.replace("true", "Correct").replace("false", "no"),
    "digits.csv": CLEAN.replace("true", "1.0").replace("false", "0"),
    "list.json": RECORDS,
    "held.json": {"version": 2, "results": RECORDS},
    "lines.jsonl": json_lines(*RECORDS),
    "lines-named-json.json": json_lines(*RECORDS),
    "a.csv.gz": gzip.compress(CLEAN.encode()),
    "a.csv.bz2": bz2.compress(CLEAN.encode()),
    "a.csv.xz": lzma.compress(CLEAN.encode()),
    "a.jsonl.zst": zstandard.compress(json_lines(*RECORDS).encode()),
    "a.zip": zipped({"in/a.csv": CLEAN, "__MACOSX/in/._a.csv": b"\0\5", "in/.DS_Store": b"\0"}),
    "a.tar.gz": tarred({"inner.zip": zipped({"a.csv": CLEAN})}),
}


def responses(path):
    return read(path, benchmark="b").responses


@pytest.fixture
def clean(tmp_path):
    return responses(write(tmp_path / "clean.csv", CLEAN))


def test_cells_stay_text(clean):
    assert [(each.question_id, each.gold, each.response) for each in clean] == [
        ("007", ["ici"], "Ici; oui"),
        ("1e5", ["2"], "=1+2"),
        ("3", ["None"], "N/A"),
    ]
    assert [each.verdicts[0].correct for each in clean] == [True, False, None]
    assert (clean[0].run, clean[0].dataset) == (RunKey("b", "m", "open", "unspecified"), "b")


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_responses(tmp_path, clean, name):
    assert responses(write(tmp_path / name, SAVED[name])) == clean


def test_parquet_and_workbooks_give_the_same_responses(tmp_path, clean):
    pd.DataFrame(RECORDS).assign(correct=[True, False, None]).to_parquet(tmp_path / "a.parquet")
    book = openpyxl.Workbook()
    book.active.append(["Notes on the run"])
    sheet = book.create_sheet("Results")
    for row in [["Results of March"], [], *ROWS]:
        sheet.append(row)
    sheet["B4"], sheet["F4"], sheet["D5"] = 7, True, 2
    sheet["B4"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert responses(tmp_path / "a.parquet") == responses(tmp_path / "a.xlsx") == clean


@pytest.mark.parametrize("gold", ["None", "N/A", "007", "1e5", "TRUE", "[1, 2]", "nan", "-"])
def test_an_answer_that_looks_like_a_gap_is_kept(tmp_path, gold):
    [response] = responses(
        write(tmp_path / "a.csv", f'model,question,gold,response\nm,q,"{gold}","{gold}"\n')
    )
    assert (response.gold, response.response, response.verdicts) == ([gold], gold, [])


@pytest.mark.parametrize(
    ("columns", "gold"),
    [
        ({"options": ["x", "y"], "answer": "B"}, "B"),
        ({"choices": "['x', 'y']", "answer": "y"}, "y"),
        ({"choices": "['x' 'y']", "answer": "B"}, "B"),
        ({"choices": "A. x|B. y", "answer": "B"}, "B"),
        ({"A": "x", "B": "y", "C": "", "answer": "B"}, "B"),
        ({"choice_1": "x", "choice_2": "y", "answer": "B"}, "B"),
        ({"options": {"B": "y", "A": "x"}, "answer": "B"}, "B"),
        ({"options": [{"label": "1", "text": "x"}, {"label": "2", "text": "y"}], "answerKey": "2"}, "B"),
        ({"choices": {"label": ["A", "B"], "text": ["x", "y"]}, "answerKey": "B"}, "B"),
        ({"choices": ["x", "y"], "answer": 0}, "A"),
        ({"choices": ["x", "y"], "answer": 2}, "B"),
        ({"choices": ["x", "y"], "answer_index": 1}, "B"),
    ],
)
def test_options_in_their_common_shapes(tmp_path, columns, gold):
    [response] = responses(
        write(tmp_path / "a.json", [{"model": "m", "question": "q", "output": "B"} | columns])
    )
    assert (response.run.format, response.choices, response.gold) == ("mcq", ["x", "y"], [gold])


def test_repeated_questions_without_ids_are_all_kept(tmp_path):
    path = write(tmp_path / "a.csv", "model,question,correct\nm,Why?,1\nm,why? ,0\nn,Why?,1\n")
    first, second, other = (each.question_id for each in responses(path))
    assert (second, other) == (f"{first}#2", first)


def test_flags_fill_in_and_map(tmp_path):
    path = write(tmp_path / "quiz.csv", "frage,punkte,thema\nq1,0.8,art\nq2,0.3,law\n")
    columns = {"question": "frage", "correct": "punkte", "dataset": "thema"}
    found = read(path, model="m", method="cot", columns=columns, threshold=0.5)
    assert found.marks == [True, False]
    assert (found.responses[1].run, found.responses[1].dataset) == (RunKey("quiz", "m", "open", "cot"), "law")


def test_a_failed_call_is_not_a_wrong_answer(tmp_path):
    rows = "".join(f"m,{at},A,{correct},\n" for at, correct in enumerate("1110"))
    leaderboard.import_results(
        write(tmp_path / "a.csv", f"model,id,response,correct,error\n{rows}m,5,,0,HTTP 503\n")
    )
    [row] = leaderboard.rank().itertuples()
    assert (row.accuracy, row.questions, row.unscored) == (75, 4, 1)


def test_nan_is_not_zero(tmp_path):
    lines = (
        f'{{"model": "m", "id": {at}, "score": {score}}}' for at, score in enumerate([1, "NaN", "null", 0])
    )
    leaderboard.import_results(write(tmp_path / "a.jsonl", "\n".join(lines)))
    [row] = leaderboard.rank().itertuples()
    assert (row.accuracy, row.questions, row.unscored) == (50, 2, 2)
    leaderboard.export(tmp_path / "out.jsonl")
    assert "NaN" not in (tmp_path / "out.jsonl").read_text()


def test_a_late_fraction_is_not_rounded(tmp_path):
    records = [{"model": "m", "id": at, "score": 0.5 if at == 3000 else 1} for at in range(3001)]
    assert read(write(tmp_path / "a.jsonl", json_lines(*records))).responses[-1].verdicts[0].score == 0.5
    records[-1]["score"] = 1.5
    with pytest.raises(LeaderboardError, match=r"line 3001, column 'score'.*--scale.*--threshold"):
        read(write(tmp_path / "b.jsonl", json_lines(*records)))


HEADER = "model,question_id,response,correct\n"
REFUSED = [
    ("a.csv", HEADER + "m,1,x,1\nm,2,x,maybe\n", r"a.csv, row 3, column 'correct': 'maybe' is neither"),
    ("a.csv", HEADER + "m,1,one, two,1\n", r"row 2: it has 5 cells where the table has 4"),
    ("a.csv", HEADER + "m,1,x\n", r"row 2: it has 3 cells"),
    ("a.csv", HEADER + 'm,1,"x,1\nm,2,y,0\n', r"row 2: a quote is never closed"),
    ("a.csv", HEADER + "m,1,x,1\nm,1,y,0\n", r"row 3: it repeats row 2"),
    ("a.csv", HEADER + ",1,x,1\n", r"row 2, column 'model': no model is named"),
    ("a.csv", HEADER + "m,,x,1\n", r"row 2, column 'question_id': it has neither"),
    ("a.csv", HEADER, r"no rows of results"),
    ("a.csv", "", r"no rows of results"),
    ("a.csv", "model,id,correct,correct\nm,1,1,0\n", r"row 1, column 'correct': two columns"),
    ("a.csv", "model,id,output,completion\nm,1,x,y\n", r"could each be the response; choose with --map"),
    ("a.csv", "model,id,correct,format\nm,1,1,essay\n", r"column 'format': 'essay' is not a format"),
    ("a.csv", "model,id,correct,trial\nm,1,1,1.5\n", r"column 'trial': '1.5' is not a whole number"),
    ("a.csv", "model,id,correct,status\nm,1,1,error\n", r"it is true, but the status is error"),
    ("a.csv", "model,id,A,B,C,gold,response\nm,1,x,y,z,1,A\n", r"could count the options from 0 or from 1"),
    (
        "a.csv",
        "name,age\nAda,36\n",
        r"no column holds a response or a verdict .* name \('Ada'\), age \('36'\)$",
    ),
    ("a.csv", (HEADER + "m,1,ééé,1\n").encode() + b"m,2,\xff,1\n", r"line 3: this is not utf-8"),
    ("a.jsonl", json_lines(RECORDS[0]) + '{"model": "m", "que', r"a.jsonl, line 2: not valid JSON"),
    ("a.jsonl", json_lines(RECORDS[0], [1]), r"line 2: it is not a JSON object"),
    ("a.json", [RECORDS[0] | {"response": {"a": 1}}], r"record 1, column 'response'"),
    ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], r"damaged or cut short"),
    ("a.csv.zst", zstandard.compress(CLEAN.encode())[:-9], r"damaged or cut short"),
    ("a.zip", zipped({"a.csv": CLEAN})[:-30], r"damaged or cut short"),
    ("a.parquet", b"PAR1 and no more", r"not a readable Parquet file"),
    ("a.xlsx", zipped({"a": "b"}), r"not a readable workbook"),
    ("a.pdf", b"%PDF-1.4", r"not a format that is known"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[message for *_, message in REFUSED])
def test_a_fault_is_refused_by_its_place(tmp_path, name, content, message):
    with pytest.raises(LeaderboardError, match=message) as refusal:
        read(write(tmp_path / name, content))
    assert str(refusal.value).startswith(str(tmp_path / name)) and "\n" not in str(refusal.value)


def test_a_refused_file_stores_nothing(tmp_path, cli, db):
    done = cli("import", write(tmp_path / "a.csv", HEADER + "m,1,x,1\nm,2,x,maybe\n"))
    assert done.status == 2 and not db.exists()


def test_a_folder_lists_what_it_skipped_and_survives_a_loop(tmp_path):
    write(tmp_path / "runs" / "deep" / "a.csv", CLEAN)
    write(tmp_path / "runs" / "config.json", {"seed": 1})
    (tmp_path / "runs" / "deep" / "again").symlink_to(tmp_path / "runs")
    found = read(tmp_path / "runs")
    assert [each.run.benchmark for each in found.responses] == ["runs"] * 3
    assert found.skipped == [f"{tmp_path}/runs/config.json"]


def test_a_mistyped_map_is_named(tmp_path):
    path = write(tmp_path / "a.csv", CLEAN)
    with pytest.raises(LeaderboardError, match="did you mean response"):
        read(path, columns={"respons": "gold"})
    with pytest.raises(LeaderboardError, match="--map gold=truth names no column"):
        read(path, columns={"gold": "truth"})


def test_names_that_only_look_alike(tmp_path):
    found = read(write(tmp_path / "a.csv", "model,id,correct\ncafé,1.0,1\ncafe\u0301 ,1.10,1\nCAFÉ,1,0\n"))
    assert [(each.run.model, each.question_id) for each in found.responses] == [
        ("café", "1"),
        ("café", "1.10"),
        ("CAFÉ", "1"),
    ]
    assert "model 'café' and 'CAFÉ' were kept apart" in found.notes


def test_a_cut_off_reply_is_wrong_but_counted_apart(tmp_path, db):
    replies = [("A", "stop"), ("A", "stop"), ("", "length"), ("<think>Try A first, then", "max_tokens")]
    rows = "".join(f'm,{at},x,y,A,"{reply}",{end}\n' for at, (reply, end) in enumerate(replies))
    leaderboard.import_results(write(tmp_path / "a.csv", f"model,id,A,B,gold,response,finish_reason\n{rows}"))
    [row] = leaderboard.rank().itertuples()
    assert (row.accuracy, row.truncated) == (50, 2)
