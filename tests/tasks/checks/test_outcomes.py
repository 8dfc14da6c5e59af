"""The checks that follow from the sums of outcomes."""

import numpy as np
import polars as pl
import pytest

import audit
from audit.stats.step import step_beyond
from benchmarks import data_faults as faults
from tests.support import summary_of
from tests.tasks.checks.support import audited, fired, subgroup

CASES = faults.sound(8000)
ROW, LABEL, SCORE = pl.int_range(pl.len()), pl.col("label"), pl.col("score")
FLAGGED, NORTH = faults.THRESHOLD <= SCORE, pl.col("region") == "north"


def without_outcomes(where, cases=CASES, **settings):
    gappy = cases.with_columns(label=pl.when(~where).then(LABEL))
    return audited(gappy, drop_incomplete=True, **settings)


@pytest.mark.parametrize(("positives", "errors", "fires"), [(50, 0, 1), (49, 0, 0), (50, 1, 0)])
def test_too_good_needs_fifty_of_each_outcome(positives, errors, fires):
    cells = pl.DataFrame({"label": [1, 0, 0], "flag": [1, 1, 0], "n": [positives, errors, 500]})
    result = audited(cells, decision="flag", count="n", threshold=None)
    assert list(fired(result)) == ["too_good"] * fires


def test_a_near_perfect_ranking_is_too_good_at_a_poor_threshold():
    assert fired(audited(*faults.leak(CASES), threshold=0.1))["too_good"]["errors"] > 0


@pytest.mark.parametrize(
    ("odds_ratio", "cases", "side"), [(6, 500, 1), (1 / 6, 500, -1), (2.4, 1e6, 0), (6, 10, 0)]
)
def test_a_step_must_be_clearly_beyond_the_limit(odds_ratio, cases, side):
    x = np.linspace(-1, 1, 20)
    rates = 1 / (1 + np.exp(1 - x - np.log(odds_ratio) * (x > 0)))
    assert step_beyond(x, 1.0 * (x > 0), np.full(20, float(cases)), rates, 2.5) == side


def test_a_jump_is_seen_however_the_decisions_are_given():
    cases, _ = faults.unchecked(CASES, checked=0)
    assert fired(audited(cases))["outcome_jump"]["cleared_positive"] == 0
    ways = [
        (cases.with_columns(flag=FLAGGED), {"decision": "flag", "threshold": None}),
        (cases.with_columns(score=-SCORE), {"lower_is_flagged": True, "threshold": -0.2}),
        (cases.with_columns(w=1 + ROW % 3), {"weight": "w"}),
        (cases, {"holdout": 0.5, "threshold": None}),
    ]
    for table, settings in ways:
        assert list(fired(audited(table, score="score", **settings))) == ["outcome_jump"]


def test_a_flag_that_prevents_the_outcome_is_a_jump_too():
    cases = faults.sound(20_000).with_columns(label=LABEL * (~FLAGGED | (SCORE > 0.6)))
    assert "The flag may have changed what happened" in summary_of(audited(cases)).plain


def test_decisions_that_know_more_than_the_score_are_no_jump():
    cases = CASES.with_columns(flag=pl.when(ROW % 2 == 0).then(LABEL == 1).otherwise(FLAGGED))
    assert fired(audited(cases, score="score", decision="flag", threshold=None)) == {}


def test_the_bands_near_the_threshold_show_no_single_case():
    bands = audited(CASES[:700])._record.lead.near_threshold.bands
    assert len(bands) >= 10
    assert min(band.n for band in bands) >= 5


@pytest.mark.parametrize(("in_100", "fires"), [(10, False), (14, True)])
def test_clearly_over_a_tenth_must_be_missing(in_100, fires):
    result = without_outcomes(NORTH & (in_100 > ROW % 100))
    assert ("missing_outcomes" in fired(result)) == fires


@pytest.mark.parametrize("settings", [{}, {"weight": "w"}, {"cost": "fp=w,fn=4*w"}])
def test_a_loss_that_missing_cases_made_is_not_claimed_even_once_explained(settings):
    cases = faults.missing(CASES.with_columns(w=1 + ROW % 2), 0.65)[0]
    complete = audited(cases.drop_nulls(), settings, group="region")
    assert subgroup(complete, "north").evidence == "confirmed_below"
    assert [r for r in complete._record.lead.remedies if r.kind == "override" and r.recommended]
    more = {"explained": {"missing_outcomes": "A late feed"}, "policy": {"max_below_baseline": 0}}
    result = audited(cases, settings, group="region", drop_incomplete=True, **more)
    north, record = subgroup(result, "north"), result._record
    assert (north.evidence, north.unequal.confirmed) == ("unclear", False)
    assert (record.lead.summary.below_baseline, record.policy.outcome) == (0, "inconclusive")
    assert not [remedy for remedy in record.lead.remedies if remedy.kind == "override"]
    assert "missing cases of region north" in record.assessment.next_step


def test_missing_fractions_of_cases_are_summed_before_they_are_rounded():
    result = without_outcomes(ROW % 4 == 0, CASES[:1000].with_columns(n=0.6), count="n")
    found = fired(result)["missing_outcomes"]
    assert (found["n"], found["of"]) == pytest.approx((150, 600), abs=1)


def test_a_verdict_that_no_missing_case_could_change_stands():
    cases = CASES.with_columns(label=pl.when(NORTH).then(1 - LABEL).otherwise(LABEL))
    result = without_outcomes(NORTH & (ROW % 100 < 14), cases)
    assert subgroup(result, "north").evidence == "confirmed_below"
    assert "findings for region north" in summary_of(result).next_step


def test_a_subgroup_with_no_outcome_at_all_is_named_unless_it_must_be_withheld():
    cases = CASES.with_columns(region=pl.when(ROW < 40).then(pl.lit("isles")).otherwise("region"))
    result = without_outcomes(ROW < 40, cases)
    assert summary_of(result).headline == "Too many outcomes are missing for region isles"
    assert "isles" not in str(without_outcomes(ROW < 40, cases, merge_below=50).to_dict())


def test_cases_missing_everywhere_blame_no_subgroup():
    assert summary_of(without_outcomes(ROW % 3 == 0)).headline == "Too many outcomes are missing"


def test_with_no_outcome_for_any_flagged_case_it_points_to_an_impact_report():
    result = without_outcomes(SCORE >= 0.9, threshold=0.9)
    front = summary_of(result)
    assert (front.status, result._record.assessment.answers["overall"]) == (
        "closer_look",
        "unknown",
    )
    assert not result._record.data.notes
    assert front.headline == "No flagged case has a known outcome"
    assert "audit impact" in front.next_step


def test_missing_decisions_are_a_concern_in_an_impact_report():
    cases = CASES.select("region", hired=pl.when(~NORTH | (ROW % 2 == 0)).then(FLAGGED))
    result = audit.impact(cases, decision="hired", flag_is="favourable", drop_incomplete=True)
    assert summary_of(result).headline == "Too many decisions are missing for region north"
    assert result._record.assessment.advice == "not_ready"


def test_a_column_that_gives_the_outcome_is_no_default_group(case_file):
    result = audited(case_file("outcome_as_group"))
    assert [axis.axis for axis in result._record.lead.axes] == ["sex"]
    assert fired(result) == {"outcome_as_group": {"axis": "claim_grade", "use": "passed_over"}}
    assert result._record.assessment.advice == "ready"


def test_named_it_is_shown_and_has_no_part_in_the_verdict(case_file, tmp_path):
    settings = {"group": ["claim_grade", "sex"], "reference": "claim_grade=minor"}
    result = audited(case_file("outcome_as_group"), settings, policy={"max_below_baseline": 0})
    record, minor = result._record, subgroup(result, "minor")
    assert (minor.evidence, minor.counted) == ("not_judged", False)
    assert (record.lead.summary.counted, record.lead.summary.below_baseline) == (2, 0)
    assert (record.assessment.advice, record.assessment.answers["data"]) == ("ready", "ok")
    assert not [remedy for remedy in record.lead.remedies if remedy.kind == "override"]
    row = next(row for row in summary_of(result).chart.rows if row.name == "minor")
    assert (row.mark, row.bars[1].share) == (None, pytest.approx(minor.fn / minor.n))
    assert "shown but not judged" in result.save(tmp_path / "r.html").read_text("utf-8")


def test_it_may_be_the_only_axis_and_a_protected_one_is_always_judged(case_file, tmp_path):
    alone = audited(case_file("outcome_as_group"), group="claim_grade")
    assert alone._record.assessment.status == "not_enough_evidence"
    assert "No other groups" in alone.save(tmp_path / "r.html").read_text("utf-8")
    protected = audited(case_file("outcome_as_group"), protected="claim_grade")
    assert (fired(protected), subgroup(protected, "minor").counted) == ({}, True)
