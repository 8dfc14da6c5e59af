"""The further passes of a lending review give the same on Spark."""

import pytest

import audit
from tests.tasks.lending.cases import CHANCES, DENIED, applicants, flat

pytestmark = pytest.mark.integration
COMPARED = {"cost": "1,4", "score": ["old", "new"], "protected": "race", "chances": CHANCES}


@pytest.fixture(scope="module")
def spark(start_spark):
    yield from start_spark("local[1]")


@pytest.mark.parametrize(
    ("command", "options"),
    [
        (
            audit.impact,
            DENIED | {"chances": CHANCES, "group": "sex", "control": ["income", "term"]},
        ),
        (audit.impact, {"amount": "rate", "chances": "kind:flagged=label"}),
        (audit.compare, COMPARED),
    ],
)
def test_it_equals_duckdb(command, options, spark, tmp_path):
    path = tmp_path / "cases.parquet"
    applicants(2000).assign(split=["validation", "test"] * 1000).to_parquet(path)
    frames = path, spark.read.parquet(str(path))
    ours, theirs = (flat(command(f, **options).to_dict() | {"provenance": 0}) for f in frames)
    assert ours.keys() == theirs.keys()
    for key, value in ours.items():
        assert theirs[key] == (pytest.approx(value) if isinstance(value, float) else value), key
