"""`--previous`."""

import json

import polars as pl
import pytest

import audit
from tests.samples import FORMAT_1
from tests.tasks.outcomes.tables import decided, lead
from tests.tasks.outcomes.test_remedies import population

GOOD, BETTER, BAD = (300, 100, 100, 500), (390, 10, 10, 590), (100, 250, 300, 350)


def counted(groups, cost="1,1", **options):
    return audit.run(pl.from_pandas(decided(**groups)), cost=cost, count="n", group="g", **options)


def test_each_kind_of_change():
    then = counted({"a": GOOD, "b": BAD, "c": BETTER, "d": GOOD, "e": GOOD, "gone": GOOD})
    now = {"A": BAD, "b": GOOD, "c": GOOD, "d": BETTER, "e": GOOD, "new": GOOD}
    result = counted(now, previous=then, policy={"max_worse": 1}).to_dict()
    found = {each["group"]: each for each in result["changes"]["subgroups"]}
    assert [each["change"] for each in found.values()] == [
        *["new_loss", "mended", "worse", "better", "same", "new", "gone"]
    ]
    assert (found["A"]["gain_before"], found["A"]["gain"]) == (0.2, -0.15)
    assert found["A"]["moved"] == ["false_alarms", "misses"]
    assert result["changes"]["previous_id"] == then.to_dict()["provenance"]["report_id"]
    assert (result["policy"]["outcome"], result["policy"]["rules"][0]["value"]) == ("fail", 2)


def test_a_shift_in_the_cases_is_told_from_one_in_the_model():
    result = counted({"a": (30, 100, 10, 500), "b": GOOD}, previous=counted({"a": GOOD, "b": GOOD}))
    assert result.to_dict()["changes"]["subgroups"][0]["moved"] == ["base_rate", "share"]


@pytest.mark.parametrize("options", [{}, {"weight": "w"}])
def test_the_earlier_counts_are_priced_at_today_s_costs(options):
    options = {"threshold": 0.2, "group": "channel", **options}
    frame = pl.from_pandas(population(2000))
    then = audit.run(frame, cost="1,2", **options)
    result = audit.run(frame, cost="tp=1,fp=3,fn=9", previous=then, **options).to_dict()
    for change, subgroup in zip(
        result["changes"]["subgroups"], lead(result)["subgroups"], strict=True
    ):
        for key in ("cost", "gain", "gain_low", "gain_high"):
            assert change["before"][key] == pytest.approx(subgroup[key])


def test_a_history_grows_and_the_same_data_is_said_to_be_that():
    first = counted({"a": GOOD})
    second = counted({"a": BETTER}, previous=first)
    changes = counted({"a": BETTER}, previous=second).to_dict()["changes"]
    assert [each["gain"] for each in changes["history"]] == [0.2, 0.38]
    assert (second.to_dict()["changes"]["same_data"], changes["same_data"]) == (False, True)


def test_a_pdf_of_format_1_serves(tmp_path):
    options = {"config": FORMAT_1 / "audit.toml", "previous": FORMAT_1 / "audit.pdf"}
    changes = audit.run(**options).to_dict()["changes"]
    then = json.loads((FORMAT_1 / "audit.json").read_bytes())
    assert (changes["previous_id"], changes["same_data"]) == (then["provenance"]["report_id"], True)
    assert [each["change"] for each in changes["subgroups"]] == ["same"] * lead(then)["summary"][
        "counted"
    ]


@pytest.mark.parametrize(
    ("then", "now", "cause"),
    [
        ({}, {"positive": "false"}, "its positive label"),
        ({}, {"cost": "fp=w,fn=4"}, "other price columns"),
        ({"cost": "fp=1,fn=w"}, {"cost": "fp=1,fn=w*pair"}, "other price columns"),
        ({"weight": "w"}, {}, "only one of the two has --weight"),
        ({"id": "pair"}, {"id": "pair", "cost": "1,5"}, "sums by person"),
    ],
)
def test_what_can_t_be_compared_is_refused(then, now, cause):
    usual, frame = {"cost": "1,4", "group": "sex"}, pl.from_pandas(population(400))
    earlier = audit.run(frame, **usual | then)
    with pytest.raises(audit.AuditError, match=cause):
        audit.run(frame, previous=earlier, **usual | now)


def test_a_limit_on_changes_needs_an_earlier_audit():
    with pytest.raises(audit.AuditError, match=r"max_worse.*--previous"):
        counted({"a": GOOD}, policy={"max_worse": 0})


def test_an_axis_that_gives_the_outcome_has_no_part_in_the_changes():
    frame = pl.from_pandas(decided(a=GOOD, b=GOOD)).with_columns(grade=1 + 2 * pl.col("label"))
    options = {"cost": "1,1", "count": "n", "group": ["g", "grade"]}
    then = audit.run(frame, **options)
    result = audit.run(frame, previous=then, policy={"max_worse": 0}, **options).to_dict()
    assert [axis["gives_outcome"] for axis in lead(result)["axes"]] == [False, True]
    assert [each["change"] for each in result["changes"]["subgroups"]] == ["same", "same"]
    assert result["policy"]["outcome"] == "pass"
