"""Values of a group column that mean "not known"."""

import pandas as pd
import polars as pl
import pytest

import audit
from audit.records import stored
from tests.support import rederived

WORDS = ["Not Identified", "Did not disclose", "Not Declared", "Opt Out", "Refused"]
WORDS += ["Race Not Available", "not_recorded", "opt-out"]


def totals(column, values):
    return pd.DataFrame({column: values, "n": 100, "hired": 40})


def impact(frame, **options):
    return audit.impact(frame, selected="hired", count="n", **options).to_dict()


@pytest.mark.parametrize(
    ("column", "options", "unknown"),
    [("derived_race", {}, 800), ("q7", {"protected": "q7"}, 800), ("stage", {}, 0)],
)
def test_a_declined_answer_is_unknown_only_where_the_column_is_or_looks_protected(
    column, options, unknown
):
    result = impact(totals(column, ["a", "b", *WORDS]), group=column, **options)
    assert sum(each["n"] for each in result["unknown"]) == unknown
    assert sum(each["n"] for each in result["subgroups"]) == 1000 - unknown


@pytest.mark.parametrize("engine", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize(("group", "known"), [("age", ["30", "50"]), ("age:40", ["<40", "40+"])])
def test_a_named_value_is_unknown(engine, group, known):
    frame = engine(totals("age", [30.0, 50.0, 8888.0, 9999.0]))
    result = impact(frame, group=group, unknown=[8888, "9999"])
    assert [(s["group"], s["n"]) for s in result["subgroups"]] == [(name, 100) for name in known]
    assert result["unknown"] == [{"axis": "age", "n": 200, "chosen": 80}]


def test_a_word_among_bands_is_refused_until_it_is_named():
    frame = totals("age", ["30", "50", "Exempt"])
    with pytest.raises(audit.AuditError, match=r'"Exempt" in 1 row.*--unknown'):
        impact(frame, group="age:40")
    assert impact(frame, group="age:40", unknown="exempt")["unknown"] == [
        {"axis": "age", "n": 100, "chosen": 40}
    ]


def test_a_named_value_is_no_reference_in_an_audit():
    flagged = {"a": 30, "b": 40, "X": 10}
    rows = [
        (g, y, f, k if f else 100 - k) for g, k in flagged.items() for y in (0, 1) for f in (0, 1)
    ]
    frame = pd.DataFrame(rows, columns=["unit", "label", "flag", "n"])
    options = {"cost": "1,1", "decision": "flag", "count": "n", "group": "unit"}
    for unknown, reference in [((), "X"), ("x", "a")]:
        record = audit.run(frame, unknown=unknown, **options)._record
        assert record.lead.references["unit"].group == reference
        assert stored.to_bytes(rederived(record)) == stored.to_bytes(record)
