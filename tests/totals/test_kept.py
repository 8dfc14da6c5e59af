"""A query that is run once and then asked several questions."""

import duckdb
import narwhals as nw
import polars as pl
import pytest

from audit.errors import AuditError
from audit.inputs.sources import open_table
from audit.settings.model import Settings
from tests.inputs.samples import SMALL, small

SETTINGS = Settings(cost="1,4")


def totals(table):
    large = table.frame.with_columns(n=nw.lit(2**53 + 1, nw.Int64))
    return table.materialize(large.group_by("c2").agg(nw.col("n").sum()))


@pytest.mark.parametrize("engine", [lambda frame: frame, pl.from_pandas, duckdb.from_df])
def test_sums_stay_exact(engine):
    with open_table(engine(small()), SETTINGS) as table:
        found = table.fetch(totals(table).sort("c2"))
    assert found == [("hill", 5 * (2**53 + 1)), ("port", 5 * (2**53 + 1))]
    assert type(found[0][1]) is int


def test_the_file_is_not_read_again(saved):
    path = saved(SMALL + " ,,\n")  # the blank row makes the first attempt fail
    with open_table(path, SETTINGS) as table:
        kept = totals(table)
        table._connection.execute("DROP VIEW cases")
        assert table.fetch(kept.select("c2").sort("c2")) == [("hill",), ("port",)]


def test_a_faulty_line_is_explained(saved):
    with (
        pytest.raises(AuditError, match="Line 12 of cases"),
        open_table(saved(SMALL + "1,0.5\n"), SETTINGS) as table,
    ):
        totals(table)
