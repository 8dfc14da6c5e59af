"""Numbers as statistical packages and databases write them."""

import pandas as pd
import polars as pl
import pytest

from audit.inputs.first_rows import notation, number
from audit.inputs.sources import open_table
from audit.settings.model import Settings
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
def test_both_probabilities_in_one_cell(engine):
    scores = small().score
    frame = pd.DataFrame({form: [form.format(1 - p, p) for p in scores] for form in PAIRS})
    with open_table(engine(frame), Settings()) as table:
        for column, form in table.header.items():
            rows = notation(table, column).apply(table, table.frame, column)
            assert [p for (p,) in table.fetch(rows.select(number(column)))] == list(scores), form
    assert counts(run(engine(small().assign(score=frame[PAIRS[0]])))) == COUNTS


@pytest.mark.parametrize(
    ("other", "label", "positive"), [(2, 10, "10"), ("no", "churn", "churn"), ("ok", "bad", "bad,")]
)
def test_a_pair_is_in_the_sorted_order_of_the_labels(other, label, positive):
    pairs = [str([1 - p, p] if other < label else [p, 1 - p]) for p in small().score]
    frame = small().assign(label=small().label.map({0: other, 1: label}), score=pairs)
    assert counts(run(frame, positive=positive, threshold=0.499)) == COUNTS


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
