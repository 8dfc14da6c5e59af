"""Short dates in --where, and nested fields."""

import json

import duckdb
import pandas as pd
import polars as pl
import pytest

from tests.inputs.samples import counts, passed_over, refusal, run, small
from tests.inputs.test_filter_and_join import kept_by_each

ENGINES = {"pandas": lambda frame: frame, "Polars": pl.from_pandas}
NESTED = {
    "JSON": lambda path: path,
    "pandas": lambda path: pd.read_json(path, lines=True, precise_float=True),
    "Polars": pl.read_ndjson,
    "DuckDB": lambda path: duckdb.read_json(str(path)),
}
FIELDS = {"label": "truth.churn", "score": "chances", "group": "person.sex"}


def test_short_dates(case_file):
    path = case_file("short_dates")
    where = [f"{column}>=2025-04-01" for column in ("excel", "sas", "packed", "month")]
    later = (pd.read_csv(path).month >= "2025-04").sum()
    assert run(path, where=where, group="area")["data"]["test_rows"] == later
    assert [len(ids.split()) for ids in kept_by_each(path, where).values()] == [later] * 4


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "days",
    [
        ["3/31/25", "4/1/25", "6/2/25"],
        ["31.03.25", "01.04.25", "02.06.25"],
        ["31-Mar-25", "1-Apr-25", "2-Jun-25"],
        ["31MAR2025:23:59:00", "01APR2025:00:00:00", "02JUN2025:08:00:00"],
        [20250331, 20250401, 20250602],
        [45747.9, 45748.0, 45810.5],
        ["Mar 2025", "Apr 2025", "May 2025"],
        [202503, 202504, 202506],
        ["2025/3/31", "2025/4/1", "2025/10/15"],
        ["31 Mar 2025", "1 Apr 2025", "2 Sept 2025"],
    ],
    ids=str,
)
def test_each_form_of_date(days, engine):
    frame = ENGINES[engine](pd.DataFrame({"id": range(len(days)), "day": days}))
    wanted = {"day>=2025-04-01": "1 2", "day<=2025-03-31": "0"}
    assert kept_by_each(frame, wanted) == wanted


@pytest.mark.parametrize(
    ("days", "cause"),
    [
        (["3/4/25", "4/1/25"], "the day or the month first"),
        (["25/03/31", "25/04/01"], "the year first or last"),
        (["3/31/55", "4/1/99"], "either century"),
        (["2025-03", "2025-04"], "needs a date written like 2025-04-15"),
        ([23831, 23832], "needs a date written like"),  # SAS counts from 1960
    ],
)
def test_dates_in_doubt(days, cause):
    assert cause in refusal(small().assign(day=days * 5), where="day>=2025-04-15")


def nested_counts(path):
    cells = {("person.sex", sex): [0] * 4 for sex in "FM"}
    for row in map(json.loads, path.read_text().splitlines()):
        [chance] = (each["prob"] for each in row["chances"] if each["label"] == "1")
        place = (0 if chance >= 0.5 else 2) + 1 - row["truth"]["churn"]
        cells["person.sex", row["person"]["sex"]][place] += 1
    return {key: tuple(four) for key, four in cells.items()}


@pytest.mark.parametrize("source", NESTED)
def test_nested_fields(source, case_file):
    path = case_file("nested")
    result = run(NESTED[source](path), **FIELDS | {"group": ()}, where="person.sex!=X")
    assert counts(result) == nested_counts(path)
    assert passed_over(result) == dict.fromkeys(["person", "truth"], "holds nested fields")


@pytest.mark.parametrize(
    ("positive", "cells"), [("Late pay", (1, 0, 0, 2)), ("late pay,lost", (2, 0, 0, 1))]
)
def test_the_chances_of_named_labels(positive, cells, saved):
    labels = ["Late pay", "lost", "ok"] if "," in positive else ["Late pay", "ok", "ok"]
    rows = [
        {"a": {"b/c": {"y": y}}, "g": "x"}
        | {"p": [{"score": 0.8 if k == y else 0.1, "label": k} for k in ("ok", "Late pay", "lost")]}
        for y in labels
    ]
    path = saved("\n".join(map(json.dumps, rows)), "a.jsonl")
    result = run(path, label="a.b/c.y", score="p", group="g", positive=positive)
    assert counts(result) == {("g", "x"): cells}
