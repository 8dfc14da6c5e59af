"""The checks that run queries of their own give the same on Spark."""

import polars as pl
import pytest

from benchmarks import data_faults as faults
from tests.tasks.checks.support import audited, fired

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def spark(start_spark):
    yield from start_spark("local[1]")


def test_keys_ids_and_copies(spark, tmp_path):
    cases, settings = faults.unmatched(faults.sound(600))
    cases, _ = faults.copied(cases.with_columns(patient_id=pl.col("key") // 2), 0.5)
    cases.write_parquet(tmp_path / "cases.parquet")
    expected = fired(audited(cases, settings, group="sex"))
    assert list(expected) == ["unmatched_outcomes", "copied_rows", "repeated_people"]
    frame = spark.read.parquet(str(tmp_path / "cases.parquet"))
    assert fired(audited(frame, settings, group="sex")) == expected
