"""A filtered or joined table gives the audit of the table that pandas would have prepared."""

import json
from pathlib import Path

import duckdb
import polars as pl
import pytest

from tests.inputs.samples import (
    by_hand,
    counts,
    example,
    example_counts,
    lead,
    passed_over,
    refusal,
    run,
)

CASES = example()
SCORES, OUTCOMES = CASES.drop(columns="label"), CASES[["id", "label"]][::-1]
POSITIVES = OUTCOMES.query("label == 1").assign(finding=lambda f: f.id % 3)


@pytest.mark.parametrize("engine", [lambda frame: frame, pl.from_pandas, duckdb.from_df])
def test_outcomes_in_a_second_table(engine, saved):
    outcomes = saved(OUTCOMES.to_csv(index=False))
    assert counts(run(engine(SCORES), join=outcomes, on="id", threshold=None)) == example_counts()


def test_a_table_of_positives_alone():
    message = refusal(SCORES, join=POSITIVES, on="id")
    assert f"has no match for {len(CASES) - len(POSITIVES):,} rows" in message
    assert "--absent" in message
    result = run(SCORES, join=POSITIVES, on="id", absent=0, threshold=None)
    assert counts(result) == example_counts()
    assert passed_over(result)["finding"] == "known only for cases with a row in the second table"


def test_unmatched_cases_can_be_dropped_and_are_accounted_for():
    known = OUTCOMES.query("id % 10 > 0")
    result = run(SCORES.drop(columns="split"), join=known, on="id", drop_incomplete=True)
    data, lost = result["data"], len(CASES) - len(known)
    assert data["shaping"] == {
        "read": len(CASES),
        "filtered": [],
        "unmatched": lost,
        "second_table": None,
    }
    assert (data["dropped_rows"], data["test_rows"]) == (lost, len(known))


def test_groups_in_a_second_table_are_missing_where_it_has_no_row():
    regions = CASES[["id", "region"]].query("id % 10 > 0")
    joined = run(CASES.drop(columns="region"), join=regions, on="id")
    assert counts(joined) == counts(run(CASES.assign(region=CASES.region.where(CASES.id % 10 > 0))))


def test_each_table_has_its_own_decimal_mark(saved):
    scores = CASES[["id"]].assign(score=CASES.score + 600)
    second = saved(scores.to_csv(index=False, sep=";", decimal=",", float_format="%.3f"))
    options = {"threshold": 600.5, "group": "reading"}
    joined = run(CASES.drop(columns="score"), join=second, on="id", **options)
    assert counts(joined) == counts(run(CASES.assign(score=scores.score.round(3)), **options))


def test_a_filter():
    region = CASES.region[0]
    filtered = run(CASES, where=[f"region!={region}", "id>100"])
    assert lead(filtered) == lead(run(CASES.query("region != @region and id > 100")))


@pytest.mark.parametrize("more", [{}, {"id": "id"}])
def test_a_join_moves_no_row_in_a_holdout(more, saved):
    options = {"holdout": 0.5, "threshold": None, "group": "region"} | more
    scores = saved(SCORES.drop(columns="split").to_csv(index=False))
    joined = run(scores, join=OUTCOMES, on="id", where="id>=0", **options)
    assert lead(joined) == lead(run(CASES.drop(columns="split"), **options))


@pytest.mark.slow
def test_from_the_command_line_to_verify(cli, saved):
    saved(SCORES.to_csv(index=False), "scores.csv")
    saved("Closed cases\n\n" + OUTCOMES.to_csv(index=False), "outcomes.csv")
    shaping = ["--join", "outcomes.csv", "--on", "id", "--where", "id>100", "--group", "reading"]
    assert cli("run", "scores.csv", "--cost", "1,4", "--format", "json,pdf", *shaping).status == 0

    inputs = json.loads(Path("reports/scores.json").read_bytes())["provenance"]["inputs"]
    assert [(i["name"], i["role"]) for i in inputs] == [
        ("scores.csv", "data"),
        ("outcomes.csv", "join"),
    ]
    verify = ["verify", "reports/scores.pdf", "scores.csv", "--join", "outcomes.csv"]
    assert cli(*verify).status == 0
    saved(OUTCOMES.assign(label=1 - OUTCOMES.label).to_csv(index=False), "outcomes.csv")
    assert cli(*verify).status == 3


@pytest.mark.parametrize("engine", [lambda frame: frame, pl.from_pandas, duckdb.from_df])
def test_a_filter_on_a_second_table_of_groups_chooses_the_cases(engine):
    regions = CASES[["id", "region"]]
    data = engine(CASES.drop(columns="region"))
    joined = run(data, join=regions, on="id", where="region=north,south")
    kept = CASES[CASES.region.isin(["north", "south"])]
    assert counts(joined) == by_hand(
        ((axis, str(row[axis])), row.label == 1, row.score >= 0.5)
        for _, row in kept.query("split == 'test'").iterrows()
        for axis in ("household", "reading", "region", "tariff")
    )
    shaping = joined["data"]["shaping"]
    left_out = sum(each["rows"] for each in shaping["filtered"] if each["table"] == "data")
    assert (shaping["read"] - left_out, shaping["unmatched"]) == (len(kept), 0)


def test_an_id_is_the_same_person_with_any_space_around_it():
    people = (CASES.id // 3).astype(str)
    padded = people + CASES.id.mod(3).map({0: "", 1: "\t", 2: "\xa0"})
    results = (run(CASES.assign(id=ids), id="id", group="reading") for ids in (people, padded))
    assert lead(next(results)) == lead(next(results))
