"""Every kind of frame gives the result that the file gives."""

import datetime

import duckdb
import pandas as pd
import polars as pl
import pytest

import audit
from tests.inputs.samples import (
    COUNTS,
    FIXED,
    MIXED_OPTIONS,
    counts,
    example,
    example_counts,
    figures,
    lead,
    mixed,
    mixed_counts,
    refusal,
    run,
    sizes,
    small,
)
from tests.support import EXAMPLE

ENGINES = {
    "pandas": lambda frame: frame,
    "Polars": pl.from_pandas,
    "lazy Polars": lambda frame: pl.from_pandas(frame).lazy(),
    "DuckDB": duckdb.from_df,
}


@pytest.fixture(params=ENGINES)
def engine(request):
    return ENGINES[request.param]


@pytest.fixture(scope="module")
def from_file(tmp_path_factory):
    """The figures that each test's file gives, which are the same for all engines."""
    found = {}

    def of(name, text, **options):
        if name not in found:
            path = tmp_path_factory.mktemp(name) / "cases.csv"
            path.write_text(text, "utf-8")
            found[name] = figures(audit.run(path, **options).to_dict())
        return found[name]

    return of


def test_the_example(engine, from_file):
    result = run(engine(example()), threshold=None)
    assert counts(result) == example_counts()
    assert figures(result) == from_file(
        "example", EXAMPLE.read_text("utf-8"), **FIXED | {"threshold": None}
    )
    assert result["provenance"]["inputs"][0]["sha256"] is None


def test_missing_groups_word_labels_bands_and_intersections(engine, from_file):
    result = audit.run(engine(mixed()), **MIXED_OPTIONS).to_dict()
    assert counts(result) == mixed_counts(lead(result)["threshold"]["value"])
    text = mixed().to_csv(index=False, float_format="%g")
    assert figures(result) == from_file("mixed", text, **MIXED_OPTIONS)


def test_holdout_divides_alike(engine, from_file):
    frame = example().drop(columns="split").assign(n=lambda frame: frame.id % 40)
    options = {"holdout": 0.3, "count": "n", "threshold": None}
    expected = from_file("holdout", frame.to_csv(index=False), **FIXED | options)
    assert figures(run(engine(frame), **options)) == expected


def test_a_32_bit_score_meets_its_threshold(engine):
    result = run(engine(small().astype({"score": "float32"})), threshold=0.35)
    assert counts(result)["branch", "hill"] == (3, 1, 0, 1)


def test_an_infinite_score(engine):
    message = refusal(engine(small().replace(0.75, float("inf"))))
    assert 'holds "inf" in 1 row' in message


def test_no_rows(engine):
    assert "no cases" in refusal(engine(small()[:0]))


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.astype("category"),
        lambda frame: frame.astype({"branch": pd.CategoricalDtype(["port", "unused", "hill"])}),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"label": bool, "score": "float16"}),
        lambda frame: frame.astype({"label": "boolean", "score": "Sparse[float]"}),
        lambda frame: frame.set_axis([7] * 10),
        lambda frame: frame.set_index(["branch", "label"], drop=False)[::-1],
        lambda frame: frame.assign(seen=pd.Timestamp("2025-01-01", tz="UTC"), tags=[[1]] * 10),
    ],
)
def test_pandas_types_and_indexes(change):
    frame = change(small())
    before = frame.copy()
    assert counts(run(frame)) == COUNTS
    assert frame.equals(before)


def test_every_null_of_pandas_is_missing():
    names = pd.Series([None, pd.NA, float("nan"), pd.NaT, "None"] * 2, dtype=object)
    assert sizes(run(small().assign(branch=names))) == {"None": 2, "(missing)": 8}


def test_polars_types():
    frame = pl.from_pandas(small()).with_columns(
        pl.col("label").cast(pl.Boolean),
        pl.col("score").cast(pl.Decimal(6, 3)),
        pl.col("branch").cast(pl.Enum(["unused", "port", "hill"])),
        wait=datetime.timedelta(days=1),
        blob=b"\xff",
        tags=pl.concat_list("branch"),
    )
    tags = {("tags", f"['{group}']"): cells for (_, group), cells in COUNTS.items()}
    assert counts(run(frame)) == COUNTS | tags


def test_a_nan_in_polars_is_no_score():
    frame = pl.from_pandas(small()).with_columns(pl.col("score").replace(0.75, float("nan")))
    assert '"NaN" in 1 row' in refusal(frame)


def test_what_is_no_table(tmp_path):
    assert "Can't audit a list" in refusal([1, 2])
    assert "has no columns" in refusal(pd.DataFrame())
    assert "has no columns" in refusal(pl.DataFrame())
    assert "absent.csv" in refusal(pl.scan_csv(tmp_path / "absent.csv"))
    assert "not UTF-8" in refusal(small().assign(blob=b"\xff"))
