"""Unequal errors, score quality and the assessment."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from audit import AuditError
from audit.stats import exact
from tests.support import COMPAS, shared
from tests.tasks.outcomes.tables import (
    by_name,
    example,
    lead,
    printed,
    run,
    run_counts,
    run_quickly,
)

counts = st.sampled_from([0, 1, 2, 7, 40, 300, 5000, 200_000])


@given(counts, counts, counts, counts)
def test_the_tests_are_scipys(hits, others, other_hits, more):
    trials, other_trials = hits + others + 1, other_hits + more + 1
    urn = stats.hypergeom(trials + other_trials, hits + other_hits, trials)
    expected = min(1, 2 * min(urn.cdf(hits), urn.sf(hits - 1)))
    assert exact.two_rates(hits, trials, other_hits, other_trials) == pytest.approx(
        expected, rel=1e-6
    )
    coin = stats.binom(trials, 0.3)
    expected = min(1, 2 * min(coin.cdf(hits), coin.sf(hits - 1)))
    assert exact.one_rate(*np.array([[hits], [trials], [0.3]]))[0] == pytest.approx(expected)


def test_billions_of_cases_are_tested_by_a_normal_curve():
    spread = (2 * 10**10 * 0.25 / 4) ** 0.5
    found = exact.two_rates(5 * 10**9 + round(2 * 1.96 * spread), 10**10, 5 * 10**9, 10**10)
    assert found == pytest.approx(0.05, abs=1e-3)


@cache
def compas():
    return run(shared("data/compas/compas_counts.csv"), cost="1,4", **COMPAS)


@pytest.mark.parametrize(
    ("data", "name", "expected"),
    [
        ("compas", "race African-American", "805 1795 0.448 0.220 410.1"),
        ("compas", "age_cat Less than 25", "360 665 0.541 0.280 174.1"),
        ("example", "tariff 40", "14 21 0.667 0.159 10.7"),
        ("example", "region east", "12 17 0.706 0.167 9.2"),
    ],
)
def test_the_worked_figures(data, name, expected):
    result = compas() if data == "compas" else example("1,4")
    found = by_name(lead(result))[name]["unequal"]
    keys = ["wronged", "at_risk", "rate", "rest_rate", "excess"]
    assert (printed(map(found.get, keys), expected), found["confirmed"]) == (expected, True)


def alarms(*rates, n=400):
    return {
        f"g{i}": (n, round(n * rate), n // 10, n - round(n * rate)) for i, rate in enumerate(rates)
    }


def verdicts(result):
    tests = [s["unequal"] for s in lead(result)["subgroups"]]
    return [
        t and ("confirmed" if t["confirmed"] else "favoured" if t["favoured"] else "")
        for t in tests
    ]


@pytest.mark.parametrize(
    ("groups", "options", "expected", "answer"),
    [
        (alarms(0.45, 0.45, 0.15, n=60), {}, ["", "", "favoured"], "concern"),
        (alarms(0.3, 0.1), {}, ["confirmed", "favoured"], "concern"),
        (alarms(0.3, 0.1), {"reference": "g=g1"}, ["confirmed", None], "concern"),
        (alarms(0.24, 0.2, n=10**5), {}, ["", ""], "ok"),
        (alarms(0.25, 0.2, n=10**5), {}, ["confirmed", "favoured"], "concern"),
        (alarms(0.2, 0.2, n=40), {}, ["", ""], "unknown"),
        (alarms(0.2, 0.2, n=4000), {"reference": "g=g1"}, ["", None], "ok"),
        (alarms(0.3, 0.1, n=4000), {"flag_is": "favourable"}, ["", ""], "ok"),
        (alarms(0.001, 0.002, n=4000), {}, ["", ""], "ok"),
        (
            {"a": (900, 900, 90, 8100), "b": (9, 6, 1, 24)},
            {"reference": "g=a"},
            [None, ""],
            "unknown",
        ),
        (alarms(0.2), {}, [None], "unknown"),
    ],
)
def test_who_bears_the_errors(groups, options, expected, answer):
    result = run_counts(groups, **options)
    assert (verdicts(result), result["assessment"]["answers"]["errors"]) == (expected, answer)


def test_the_other_error_is_tested_only_where_nobody_said_which_is_harmful():
    groups = {"a": (300, 40, 100, 360), "b": (380, 40, 20, 360)}
    assert lead(run_counts(groups))["subgroups"][0]["unequal_other"]["confirmed"]
    assert lead(run_counts(groups, flag_is="adverse"))["subgroups"][0]["unequal_other"] is None


def two_axes():
    rows = [
        (sex, region, label, flagged, 900 if flagged == label else 300 if region == "e" else 100)
        for sex in "fm"
        for region in "ew"
        for label in (0, 1)
        for flagged in (0, 1)
    ]
    return pd.DataFrame(rows, columns=["sex", "region", "label", "score", "n"])


@pytest.mark.parametrize(
    ("protected", "answer", "outcome"),
    [([], "concern", "fail"), (["Sex"], "ok", "pass"), (["sex,region"], "concern", "fail")],
)
def test_only_protected_axes_count_once_one_is_named(protected, answer, outcome):
    options = {"protected": protected, "policy": {"max_error_ratio": 1.5}}
    result = run_quickly(two_axes(), cost="1,1", count="n", **options)
    assert (result["assessment"]["answers"]["errors"], result["policy"]["outcome"]) == (
        answer,
        outcome,
    )


def test_a_protected_column_is_always_an_axis():
    result = run(two_axes(), cost="1,1", count="n", group="region", protected="sex")
    assert [(a["axis"], a["protected"]) for a in lead(result)["axes"]] == [
        ("region", False),
        ("sex", True),
    ]
    with pytest.raises(AuditError, match='no column "sx" for --protected'):
        run(two_axes(), cost="1,1", count="n", protected="sx")


def test_a_low_impact_ratio_is_a_concern_only_on_a_protected_axis():
    groups = {"a": (9000, 400, 100, 3600), "b": (900, 400, 10, 3600)}
    found = [run_counts(groups, protected=p)["assessment"]["grounds"]["errors"] for p in ([], "g")]
    assert found == ["close", "impact_ratio"]


WAIVER = {"axis": "g", "group": "g0", "reason": "Reviewed", "until": "2999-01-01"}


@pytest.mark.parametrize(
    ("groups", "more", "outcome", "value"),
    [
        (alarms(0.3, 0.1), {}, "fail", 3),
        (alarms(0.3, 0), {}, "fail", None),
        (alarms(0.3, 0.2, n=4000), {}, "pass", 1.5),
        (alarms(0.3, 0.15, n=20), {}, "inconclusive", 2),
        (alarms(0.3, 0.1), {"waiver": [WAIVER]}, "pass", 1 / 3),
        (alarms(0.3, 0.1), {"waiver": [WAIVER | {"version": "2"}]}, "pass", 1 / 3),
        (alarms(0.3, 0.1), {"waiver": [WAIVER | {"version": "3"}]}, "fail", 3),
        (alarms(0.3, 0.1), {"waiver": [WAIVER | {"min_gain": 0.9}]}, "fail", 3),
    ],
)
def test_the_limit_on_the_ratio_of_errors(groups, more, outcome, value):
    policy = run_counts(groups, policy={"max_error_ratio": 1.5} | more, model={"version": "2"})[
        "policy"
    ]
    assert (policy["outcome"], policy["rules"][0]["value"]) == (
        outcome,
        value and pytest.approx(value),
    )


@pytest.mark.parametrize(
    ("groups", "question", "ground", "status"),
    [
        ([(900, 100, 100, 900)] * 2, "overall", "above", "no_problem_found"),
        ([(100, 300, 300, 1300)] * 2, "overall", "loses", "problems"),
        ([(0, 0, 100, 900)] * 2, "overall", "same_as_baseline", "check_setup"),
        ([(1050, 1000, 9000, 90_000)] * 2, "overall", "near_baseline", "closer_look"),
        ([(12, 10, 10, 18)] * 2, "overall", "unsettled", "not_enough_evidence"),
        ([(9000, 900, 900, 9000), (10, 90, 90, 900)], "subgroups", "confirmed_loss", "problems"),
        (
            [(9 * 10**5, 9000, 900, 9 * 10**5), (700, 1000, 9000, 10**5)],
            "subgroups",
            "small_loss",
            "closer_look",
        ),
        ([(900, 100, 100, 900)], "subgroups", "too_few_groups", "not_enough_evidence"),
    ],
)
def test_the_assessment(groups, question, ground, status):
    assessment = run_counts(dict(zip("ab", groups, strict=False)))["assessment"]
    assert (assessment["grounds"][question], assessment["status"]) == (ground, status)


SCORES = {
    "even": lambda z: 1 / (1 + np.exp(-z)),
    "rare": lambda z: 1 / (1 + np.exp(12 - z)),
    "narrow, with outliers": lambda z: np.where(
        np.arange(len(z)) < 2, np.arange(len(z)), 0.5 + z / 1e5
    ),
    "amounts": lambda z: np.exp(4 * z),
    "150 values": lambda z: (pd.qcut(z, 150, labels=False) / 1501) ** 2,
    "whole": lambda z: np.rint(600 + 20 * z),
}


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("kind", SCORES)
def test_the_auc_is_near_that_of_the_rows_and_exact_with_few_scores(kind, lower):
    random = np.random.RandomState(0)
    label = random.rand(30_000) < 0.2
    frame = pd.DataFrame({"label": label, "score": SCORES[kind](random.normal(1.2 * label))})
    expected = roc_auc_score(label, -frame.score if lower else frame.score)
    options = {"cost": "1,4", "threshold": frame.score.median(), "lower_is_flagged": lower}
    found = lead(run_quickly(frame, **options))["overall"]
    is_exact = frame.score.nunique() <= 200
    assert found["auc"] == pytest.approx(expected, abs=1e-10 if is_exact else 0.003)
    assert found["auc_low"] < expected < found["auc_high"] < found["auc_low"] + 0.02
    assert found["mean_score"] == pytest.approx(frame.score.mean())
    again = run if lower else run_quickly  # so that each kind of score meets both engines
    assert lead(again(frame.sort_values("score"), **options))["overall"] == found


def test_scores_that_run_too_low_and_scores_that_say_nothing():
    random = np.random.RandomState(1)
    chance, kind = random.beta(1, 3, 9000), np.repeat(["fine", "low", "noise"], 3000)
    score = np.select([kind == "low", kind == "noise"], [chance / 2, chance[::-1]], chance)
    frame = pd.DataFrame({"label": random.rand(9000) < chance, "score": score, "kind": kind})
    for data, lower in [(frame, False), (frame.assign(score=1 - score), True)]:
        found = lead(run_quickly(data, cost="1,4", lower_is_flagged=lower))["subgroups"]
        assert [(s["ranking"], s["calibration"]["miscalibrated"]) for s in found] == [
            ("good", False),
            ("good", True),
            ("poor", True),  # right on average, and wrong in each band
        ]
        assert all(abs(p["score"] - p["rate"]) < 0.06 for p in found[0]["reliability"])
