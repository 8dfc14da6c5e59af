"""Numbers as statistical packages and databases write them."""

import pandas as pd
import polars as pl
import pytest

from tests.inputs.samples import COUNTS, counts, refusal, run, sizes, small

PAIRS = [
    "[{},{}]",
    "[{}, {}]",
    "[ {}  {} ]",
    "({}, {})",
    "{{{},{}}}",
    "[{:e} {:e}]",
    "{{'type': 1, 'size': NULL, 'indices': NULL, 'values': [{}, {}]}}",
]


@pytest.mark.parametrize("engine", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize("form", PAIRS)
def test_both_probabilities_in_one_cell(engine, form):
    frame = small().assign(score=[form.format(1 - p, p) for p in small().score])
    assert counts(run(engine(frame))) == COUNTS


def test_a_column_of_lists(tmp_path):
    frame = pl.from_pandas(small()).with_columns(score=pl.concat_list(1 - pl.col("score"), "score"))
    frame.write_parquet(tmp_path / "cases.parquet")
    assert counts(run(frame)) == counts(run(tmp_path / "cases.parquet")) == COUNTS


@pytest.mark.parametrize("form", ["[-{0},{0}]", "[{0},{0},0.1]"])
def test_other_lists_are_no_scores(form):
    frame = small().assign(score=[form.format(p) for p in small().score])
    assert "can't be read as a score" in refusal(frame)


@pytest.mark.parametrize("gap", [".", "\\N"])
def test_marks_for_a_missing_number(gap):
    frame = small().assign(age=[gap] * 3 + ["20"] * 7)
    assert sizes(run(frame, group="age:30")) == {"<30": 7, "(missing)": 3}
