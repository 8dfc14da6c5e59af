"""Workbooks, Parquet and JSON Lines."""

import datetime
import hashlib

import openpyxl
import pandas as pd
import pytest

from tests.inputs.samples import (
    COUNTS,
    SMALL,
    counts,
    example,
    example_counts,
    passed_over,
    refusal,
    run,
    sizes,
    small,
)


@pytest.fixture
def book(tmp_path):
    """Saves frames as sheets, and lets `edit` change the workbook."""

    def save(edit=None, place=None, **sheets):
        path = tmp_path / "cases.xlsx"
        with pd.ExcelWriter(path, engine="openpyxl") as writer:
            for name, frame in sheets.items():
                frame.to_excel(writer, sheet_name=name, index=False, **place or {})
            if edit:
                edit(writer.book)
        return path

    return save


WORKBOOKS = {
    "numbers as text": lambda frame: frame.astype(str),
    "decimal commas as text": lambda frame: frame.assign(
        score=frame.score.astype(str).str.replace(".", ",")
    ),
    "booleans": lambda frame: frame.assign(label=frame.label == 1),
    "untidy titles": lambda frame: frame.rename(columns={"label": " LABEL", "score": "Score\n"}),
    "blank rows": lambda frame: frame.set_axis(frame.index * 2).reindex(range(len(frame) * 2)),
    "notes with separators": lambda frame: frame.assign(**{"a;b;c": 'x;"y";\nz'}),
}


def test_the_example_as_a_workbook(book):
    assert counts(run(book(Scores=example()), threshold=None)) == example_counts()


@pytest.mark.parametrize("way", WORKBOOKS)
def test_ways_of_filling_a_sheet(book, way):
    assert counts(run(book(Scores=WORKBOOKS[way](small())))) == COUNTS


@pytest.mark.parametrize("options", [{}, {"skip_rows": 3}])
def test_a_table_under_a_title_and_away_from_the_corner(book, options):
    def add_title(workbook):
        workbook.active["C2"] = "Scores for March"
        workbook.active.merge_cells("C2:E2")

    path = book(add_title, {"startrow": 3, "startcol": 2}, Scores=small())
    assert counts(run(path, **options)) == COUNTS


def test_a_cell_merged_down_belongs_to_each_of_its_rows(book):
    def merge(workbook):
        workbook.active.merge_cells("E4:E8")
        workbook.active.merge_cells("E9:E13")

    assert counts(run(book(merge, {"startrow": 2, "startcol": 2}, Scores=small()))) == COUNTS


def test_cells_keep_their_spelling(book):
    codes = ["01", 1, 1.5, "NA", datetime.date(2025, 3, 1)]
    result = run(book(Scores=small().assign(branch=codes * 2)))
    assert sizes(result) == dict.fromkeys(["01", "1", "1.5", "NA", "2025-03-01"], 2)


def test_sheets(book):
    path = book(Draft=small().assign(branch=["x", "y"] * 5), Final=small())
    assert run(path)["data"]["notes"] == ['Read only the first sheet of cases.xlsx, "Draft".']
    assert counts(run(path, sheet=" final")) == COUNTS
    assert 'no sheet "Last". Give --sheet one of "Draft" or "Final"' in refusal(path, sheet="Last")
    assert 'Choose another with --sheet: "Final"' in refusal(path, label="outcome")


def test_a_hidden_sheet_is_not_the_first(book):
    def hide(workbook):
        workbook.active = 1
        workbook["Old"].sheet_state = "hidden"

    assert counts(run(book(hide, Old=small().assign(score=0.1), New=small()))) == COUNTS


def test_a_cover_sheet(book):
    message = refusal(book(Cover=pd.DataFrame(), Scores=small()))
    assert 'Sheet "Cover" of cases.xlsx holds no table' in message
    assert '--sheet; the workbook has "Cover" and "Scores"' in message


@pytest.mark.parametrize("cell", ["#DIV/0!", "=1/2"])
def test_a_cell_with_no_value(book, cell):
    message = refusal(book(Scores=small().assign(score=[cell, *small().score[1:]])))
    assert 'Column "score" of cases.xlsx holds nothing in 1 row' in message
    assert "an error or an uncalculated formula" in message


def test_an_empty_workbook(tmp_path):
    openpyxl.Workbook().save(tmp_path / "empty.xlsx")
    assert "holds no table" in refusal(tmp_path / "empty.xlsx")


@pytest.mark.parametrize("name", ["cases.xlsx", "cases.parquet", "cases.jsonl", "cases.csv.gz"])
def test_a_wrong_suffix(saved, name):
    message = refusal(saved(SMALL, name))
    assert f"Can't read {name} as a table" in message
    assert "suffix" in message


def test_parquet(saved):
    path = saved(example().to_parquet(), "a [1]/cases.parquet")
    result = run(path, threshold=None)
    assert counts(result) == example_counts()
    content = path.read_bytes()
    assert result["provenance"]["inputs"] == [
        {
            "name": path.name,
            "sha256": hashlib.sha256(content).hexdigest(),
            "bytes": len(content),
            "role": "data",
        }
    ]


def test_a_folder_of_parts(saved):
    saved(small()[:3].to_parquet(index=False), "parts/part-0.parquet")
    saved(small().iloc[3:, ::-1].to_parquet(index=False), "parts/part-1.parquet")
    saved("", "parts/.part-0.parquet.crc")
    folder = saved("", "parts/_SUCCESS").parent
    assert counts(run(folder)) == COUNTS
    saved(SMALL, "parts/more.csv")
    assert "holds more.csv" in refusal(folder)


def test_a_partitioned_folder(tmp_path):
    frame = small().assign(branch=["01", "1", "a b/c", "NA", None] * 2)
    frame.to_parquet(tmp_path / "parts", partition_cols=["branch"])
    expected = dict.fromkeys(["01", "1", "a b/c", "NA", "(missing)"], 2)
    assert sizes(run(tmp_path / "parts")) == expected


def test_a_delta_table_is_not_a_folder_of_parts(saved):
    saved("{}", "table/_delta_log/0.json")
    assert "include deleted rows" in refusal(saved(small().to_parquet(), "table/0.parquet").parent)


def test_parquet_columns_that_differ_in_case_are_a_repeated_name(saved):
    path = saved(small().assign(Score=0.5, score_1=0.25).to_parquet(), "cases.parquet")
    assert '2 columns called "Score", which differ in 9' in refusal(path, score="Score")
    path = saved(small().assign(a=1, A=2, b=3, b_1=4).to_parquet(), "cases.parquet")
    repeated = dict.fromkeys("aA", "a repeated name")
    assert passed_over(run(path)) == repeated | dict.fromkeys(["b", "b_1"], "one value only")


@pytest.mark.parametrize(("name", "lines"), [("cases.jsonl", True), ("cases.json", False)])
def test_json(saved, name, lines):
    path = saved(example().to_json(orient="records", lines=lines), name)
    assert counts(run(path, threshold=None)) == example_counts()


def test_json_with_null_and_absent_keys(saved):
    lines = '{"label": true, "score": 1, "a": null}\n{"score": "0.2", "label": false}\n'
    path = saved(lines + '{"label": false, "score": 0.7, "a": "2025-01-01T00:00"}', "cases.jsonl")
    assert counts(run(path)) == {
        ("a", "2025-01-01T00:00"): (0, 1, 0, 0),
        ("a", "(missing)"): (1, 0, 0, 1),
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no cases"),
        ("[1, 2]", "holds no cases"),
        ('{"label": {"0": 1, "1": 0}, "score": {"0": 0.5, "1": 0.2}}', 'orient="records"'),
        ('{"label": 1, "Sex": "F"}\n{"label": 0, "sex": "M"}', 'keys "Sex" and "sex"'),
        ('{"label": 1, "score": 0.5}\n{"label": 0,', "Malformed JSON"),
    ],
)
def test_faulty_json(saved, content, cause):
    assert cause in refusal(saved(content, "cases.jsonl"))
