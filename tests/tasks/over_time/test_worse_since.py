"""What has got worse, for whom and since when, and what is no fault of the model."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import audit
from audit.records import stored
from benchmarks import claims_periods
from benchmarks.claims_periods import SETTINGS, make_year
from tests.support import page_texts, rederived, summary_of


def told(result, code="worse_since"):
    return [
        ([s["group"] for s in found["subgroups"]], found["figures"].get("since"))
        for found in result.to_dict()["findings"]
        if found["code"] == code
    ]


def run(frame, **options):
    """On Polars, which is the quicker. `test_periods` holds the engines' periods equal."""
    return audit.run(pl.from_pandas(frame), **options)


def verdict(result):
    return tuple(result.to_dict()["assessment"][key] for key in ("status", "advice"))


@pytest.mark.slow
def test_a_year_names_web_and_october(case_file, tmp_path):
    result = audit.run(case_file("a_year"), **SETTINGS | {"date": "scored_on"})
    assert verdict(result) == ("problems", "not_ready")
    assert told(result) == [(["web"], "2025-10")]
    first, second, *_ = page_texts(result.save(tmp_path / "year.pdf"))
    assert "Since October 2025, the model has been below baseline for channel web" in first
    assert "misses 69% of that group’s cases that should be flagged, up from 19%" in first
    assert "The saving for channel web fell in October 2025" in second
    assert {"gain_by_period", "flagged_by_period"} <= result.charts.keys()
    assert json.loads(stored.to_bytes(rederived(result._record))) == result.to_dict()


def test_a_steady_year_is_ready():
    result = audit.run(make_year(0, 500), **SETTINGS)
    assert verdict(result) == ("no_problem_found", "ready")
    assert "No clear decline was found in 12 months" in summary_of(result).questions[4].text


@pytest.mark.parametrize("change", [{"harder": 0.8}, {"new_mix": True}])
def test_other_cases_are_no_fault_of_the_model(change):
    result = audit.run(make_year(1, 1500, **change), **SETTINGS)
    assert told(result) == []
    gains = list(result.periods.query("axis.isna()").gain)
    assert sum(gains[6:]) < 0.9 * sum(gains[:6])


@pytest.mark.parametrize(("seed", "last"), [(5, "2025-08"), (32, "2025-09")])
def test_a_new_mix_with_some_bad_luck_is_no_fault_of_the_model(seed, last):
    year = make_year(seed, 500, new_mix=True).to_pandas()
    assert told(run(year[year.month <= last], **SETTINGS)) == []


def test_a_fault_for_everyone_is_told_despite_a_new_mix():
    year = make_year(5, 500, new_mix=True).to_pandas()
    later = year.month >= "2025-07"
    year.loc[later, "score"] = np.random.RandomState(0).permutation(year.score[later])
    assert ([], "2025-07") in told(run(year, **SETTINGS))


@pytest.mark.slow
def test_a_small_round_of_the_simulation():
    assert min(dict(claims_periods.CHECKS[1][1](4)).values()) == 1


def test_a_fault_is_not_told_again_of_the_groups_that_it_spills_into():
    year = make_year(2, 3000, dead_from=8).to_pandas()
    year["area"] = np.random.RandomState(0).choice(["east", "west"], len(year))
    result = run(year, **SETTINGS | {"group": ["channel", "area"]})
    assert len(result.to_dict()["timeline"]["shifts"]) == 4
    assert told(result) == [(["web"], "2025-09")]


def test_a_fault_that_has_passed_is_told_in_the_past():
    dead, sound = (make_year(3, 1000, dead_from=start).to_pandas() for start in (5, 12))
    result = run(dead.where(dead.month < "2025-10", sound), **SETTINGS)
    page = summary_of(result)
    assert page.headline.startswith("For a time from June 2025, the model was")
    assert "It has eased since October 2025." in page.plain


def test_outcomes_that_are_not_yet_in_are_not_blamed_on_the_model():
    year = make_year(4, 500).to_pandas()
    result = run(year.assign(label=year.label * (year.month < "2025-11")), **SETTINGS)
    assert verdict(result)[0] != "problems"
    assert verdict(result)[1] != "ready"
    assert [
        text
        for text in summary_of(result).caveats
        if "November 2025" in text and "--matures" in text
    ]


@pytest.mark.parametrize(
    ("power", "status", "advice"),
    [(0.75, "no_problem_found", "conditions"), (0.62, "closer_look", "not_ready")],
)
def test_drift_needs_no_outcomes(power, status, advice):
    year = make_year(5, 1000).to_pandas()
    is_young = year.month == "2025-12"
    year = year.assign(
        label=year.label.mask(is_young), score=year.score ** np.where(is_young, power, 1)
    )
    result = run(year, **SETTINGS, matures="20d")
    edges = year.score[year.month == "2025-01"].quantile(np.arange(1, 10) / 10)
    p, q = (
        np.bincount(np.digitize(year.score[year.month == m], edges)) / 3000
        for m in ("2025-01", "2025-12")
    )
    [drift] = [f["figures"] for f in result.to_dict()["findings"] if f["code"] == "drift"]
    assert drift["period"] == "2025-12"
    assert drift["index"] == pytest.approx(((q - p) * np.log(q / p)).sum(), rel=0.25)
    assert verdict(result) == (status, advice)


def test_a_rise_in_a_protected_groups_harm_is_found():
    year = make_year(6, 1000).to_pandas().rename(columns={"channel": "race"})
    is_later = (year.race == "web") & (year.month >= "2025-11")
    year.loc[is_later, "score"] **= 0.6
    options = SETTINGS | {"group": None, "protected": "race"}
    result = run(year, **options)
    measures = {s["measure"] for s in result.to_dict()["timeline"]["shifts"] if s["group"] == "web"}
    assert {"error", "impact_ratio"} <= measures
    assert told(result) == [(["web"], "2025-11")]
    assert "ratio_by_period" in result.charts


def hiring(later_rate):
    random, n = np.random.RandomState(0), 24_000
    frame = pd.DataFrame(
        {"sex": random.choice(["f", "m"], n), "month": random.choice(claims_periods.MONTHS, n)}
    )
    rate = np.where((frame.sex == "f") & (frame.month >= "2025-11"), later_rate, 0.4)
    return frame.assign(hired=(random.rand(n) < rate) * 1)


HIRING = {"decision": "hired", "flag_is": "favourable", "group": "sex"}


def test_an_impact_ratio_that_falls_is_dated(tmp_path):
    result = audit.impact(hiring(0.26), **HIRING, date="month")
    assert told(result) == [(["f"], "2025-11")]
    first = page_texts(result.save(tmp_path / "r.pdf"))[0]
    assert "Since November 2025, the impact ratio has been lower for women" in first
    assert verdict(audit.impact(pl.from_pandas(hiring(0.4)), **HIRING, date="month"))[1] == "ready"


@pytest.mark.parametrize(
    ("rate", "change", "outcome"), [(0.26, "worse", "fail"), (0.4, "same", "pass")]
)
def test_an_impact_report_is_held_against_the_previous_one(rate, change, outcome):
    frame, options = pl.from_pandas(hiring(rate)), HIRING | {"reference": "sex=m"}
    before = audit.impact(frame, **options, where="month<2025-11")
    now = audit.impact(
        frame, **options, where="month>=2025-11", previous=before, policy={"max_worse": 0}
    )
    found = now.to_dict()
    assert {c["group"]: c["change"] for c in found["changes"]["subgroups"]}["f"] == change
    assert found["policy"]["outcome"] == outcome
    assert ("changes" in found["assessment"]["answers"]) == (change == "worse")
    assert json.loads(stored.to_bytes(rederived(now._record))) == found
