import functools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import binomtest, fisher_exact

import audit
from audit.stats.exact import fisher
from audit.stats.strata import strata_sums, within
from benchmarks import claims_impact
from tests.support import shared
from tests.tasks.selection import tables
from tests.tasks.selection.tables import by_group, codes

of_totals = functools.partial(tables.of_totals, engine=pl.from_pandas)  # the quicker


def test_berkeley():
    result = audit.impact(
        shared("data/berkeley/admissions.csv"),
        selected="admitted",
        count="applicants",
        group="sex",
        within="department",
    ).to_dict()
    women, men = result["subgroups"]
    assert [(s["selected"], s["n"]) for s in (women, men)] == [(557, 1835), (1198, 2691)]
    assert (round(women["impact_ratio"], 4), round(women["shortfall"], 1)) == (0.6818, 259.9)
    assert f"{women['p_adjusted']:.1e}" == "4.8e-22"
    assert [round(women["within"][key], 4) for key in ("ratio", "p")] == [1.0583, 0.2323]
    assert result["assessment"]["headline"] == (
        "The share admitted is lower for women than for men overall, but not within the same "
        "department"
    )
    assert codes(result)[:2] == ["low_impact_ratio", "reversal"]
    assert result["assessment"]["answers"] == {"data": "ok", "impact": "concern"}


def test_compas_ratios_are_those_of_run_and_of_fairlearn():
    metrics = pytest.importorskip("fairlearn.metrics")
    path = shared("data/aequitas/compas_for_aequitas.csv")
    found = audit.impact(path, flag_is="adverse", min_n=1).subgroups.set_index(["axis", "group"])
    audited = audit.run(path, cost="1,4", min_n=1).subgroups.set_index(["axis", "group"])
    assert found.impact_ratio.to_dict() == audited.impact_ratio.to_dict()
    rows = pd.read_csv(path)
    for axis in ("race", "sex", "age_cat"):
        theirs = metrics.demographic_parity_ratio(
            rows.label_value, 1 - rows.score, sensitive_features=rows[axis]
        )
        assert found.impact_ratio[axis].min() == pytest.approx(theirs)


def test_fisher_agrees_with_scipy():
    random = np.random.default_rng(1)
    for size in [3, 12, 200, 20_000] * 25:
        n, m = random.integers(1, size + 1, 2).tolist()
        a, c = random.binomial([n, m], random.random() * random.uniform([0.9, 0.9], 1)).tolist()
        theirs = fisher_exact([[a, n - a], [c, m - c]]).pvalue
        assert fisher(a, n, c, m) == pytest.approx(theirs, rel=1e-6)


def test_strata_agree_with_statsmodels():
    stratified = pytest.importorskip("statsmodels.stats.contingency_tables").StratifiedTable
    random = np.random.default_rng(2)
    for strata in (2, 5, 30):
        sizes = random.integers(5, 90, (strata, 2))
        hired = random.binomial(sizes, random.uniform(0.2, 0.8, (strata, 1)) * [0.7, 1])
        rows = [(f"{j}", "xy"[g], sizes[j, g], hired[j, g]) for j in range(strata) for g in (0, 1)]
        rows.append(("only x", "x", 9, 9))
        result = of_totals(*rows, columns=("job", "team"), within="job", reference="team=y")
        theirs = stratified(np.stack([hired, sizes - hired], axis=-1).transpose(1, 2, 0))
        ours = by_group(result)["x"]["within"]
        assert ours["ratio"] == pytest.approx(theirs.riskratio_pooled)
        assert ours["p"] == pytest.approx(theirs.test_null_odds(correction=True).pvalue)


def test_one_stratum_gives_the_usual_range_of_a_ratio():
    found = within(strata_sums([(30, 100, 60, 150)]), 1)
    reach = np.exp(1.959964 * np.sqrt(1 / 30 - 1 / 100 + 1 / 60 - 1 / 150))
    assert (found.low, found.high) == pytest.approx((0.75 / reach, 0.75 * reach))


def test_the_ranges_and_the_allowance_for_comparisons():
    rows = [("a", 200, 100), ("b", 150, 50), ("c", 80, 30), ("d", 90, 0), ("tiny", 10, 10)]
    picked, named = (by_group(of_totals(*rows, **o)) for o in ({}, {"reference": "team=a"}))
    p = fisher_exact([[50, 100], [100, 100]]).pvalue
    assert (picked["b"]["p_adjusted"], named["b"]["p_adjusted"]) == pytest.approx((6 * p, 3 * p))
    own, other = (binomtest(k, n).proportion_ci() for k, n in [(50, 150), (100, 200)])
    assert (picked["b"]["rate_low"], picked["b"]["rate_high"]) == pytest.approx(own)
    down = np.hypot(np.log(own.low * 3), np.log(other.high * 2))
    assert picked["b"]["ratio_low"] == pytest.approx(2 / 3 * np.exp(-down))
    assert picked["d"]["ratio_low"] == 0 < picked["d"]["ratio_high"] < 0.1
    assert (picked["tiny"]["impact_ratio"], picked["tiny"]["p_adjusted"]) == (2, None)


@pytest.mark.parametrize(
    ("rows", "status", "code", "said"),
    [
        ([(900, 450), (900, 270)], "closer_look", "low_impact_ratio", "is lower for team b"),
        ([(30, 15), (30, 10)], "closer_look", "unconfirmed_low_ratio", "looks lower"),
        ([(9000, 4500), (9000, 4050)], "closer_look", "unequal_rates", "is slightly lower"),
        ([(900, 450), (900, 440)], "no_problem_found", "no_low_ratio", "at similar rates"),
        ([(50, 25), (50, 20)], "not_enough_evidence", "unsettled", "can’t show"),
        ([(900, 450), (20, 0)], "not_enough_evidence", "too_few_groups", "can’t show"),
        ([(9, 4), (20, 0)], "not_enough_evidence", "too_few_groups", "can’t show"),
    ],
)
def test_each_situation_is_said_to_be_just_that(rows, status, code, said):
    result = of_totals(("a", *rows[0]), ("b", *rows[1]))
    assert (result["assessment"]["status"], codes(result)[0]) == (status, code)
    assert said in result["assessment"]["headline"]


@pytest.mark.parametrize(
    ("hired", "code", "said"),
    [
        ((100, 900, 900, 100), "reversal", "the other way round within the same job"),
        ((100, 900, 450, 50), "gap_within", "is lower for team y than for team x, even within"),
    ],
)
def test_both_views_are_told(hired, code, said):
    rows = [("a", "x", 1000, hired[0]), ("b", "x", 1000, hired[1])]
    rows += [("a", "y", 9000, hired[2] * (2 if code == "reversal" else 1))]
    rows += [("b", "y", 100, hired[3])]
    result = of_totals(*rows, columns=("job", "team"), within="job")
    assert code in codes(result)
    assert said in result["assessment"]["headline"]
    assert ("turns around" in result["assessment"]["next_step"]) == (code == "reversal")


def test_a_gap_that_the_overall_rates_hide_is_a_concern():
    rows = [("a", "x", 3000, 600), ("b", "x", 1000, 800), ("a", "y", 1000, 100)]
    rows.append(("b", "y", 3000, 1290))
    plain = of_totals(*rows, columns=("job", "team"), group="team")["assessment"]
    alike = of_totals(*rows, columns=("job", "team"), within="job")["assessment"]
    assert (plain["status"], alike["status"]) == ("no_problem_found", "closer_look")
    assert alike["headline"].endswith("lower for team y than for team x within the same job")


def test_a_pass_names_a_small_group_with_a_low_rate():
    said = of_totals(("a", 4000, 2000), ("b", 3000, 1480), ("c", 12, 1))["assessment"]
    assert said["headline"] == "The larger groups are hired at similar rates"
    assert "team c" in said["next_step"]


def test_unknown_small_and_excluded_groups():
    rows = [("a", 500, 250), ("b", 391, 195), ("c", 20, 10), ("d", 19, 19), ("", 40, 0)]
    result = of_totals(*rows, ("Prefer not to say", 30, 30), exclude_under="2%", min_n=10)
    groups = by_group(result)
    assert result["unknown"] == [{"axis": "team", "n": 70, "chosen": 30}]
    assert [name for name, s in groups.items() if s["excluded"]] == ["d"]
    assert (list(groups), groups["d"]["rate"], groups["d"]["impact_ratio"]) == ([*"abcd"], 1, None)
    assert result["axes"] == [{"axis": "team", "reference": "a", "named": False, "comparisons": 3}]


def test_pooling_leaves_no_small_cell():
    rows = [("a", "x", 50, 20), ("a", "y", 60, 20), ("b", "x", 1, 1), ("b", "y", 30, 3)]
    rows += [("a", "p", 3, 1), ("b", "q", 4, 1)]
    result = of_totals(*rows, columns=("job", "team"), within="job", merge_below=5)
    assert [(s["group"], s["n"]) for s in result["subgroups"]][-1] == ("(other)", 7)
    assert [each["n"] for s in result["subgroups"] for each in s["strata"]] == [50, 60, 30]


@pytest.mark.parametrize(
    ("claim", "draws", "least", "most"),
    [
        (claims_impact.false_differences, 50, 0, 0.05),
        (claims_impact.planted_ratios, 40, 0.7, 1),
        (claims_impact.ratio_coverage, 30, 0.95, 1),
        (claims_impact.false_gaps_within, 200, 0, 0.05),
        (claims_impact.planted_gaps_within, 30, 0.9, 1),
    ],
)
def test_simulated_claims_hold_on_average(claim, draws, least, most):
    assert least <= np.mean([share for _, share in claim(draws)]) <= most


def test_a_group_far_above_a_named_reference_is_not_called_similar():
    result = of_totals(("a", 30, 6), ("b", 30, 14), reference="team=a")
    assert by_group(result)["b"]["ratio_low"] > 1
    assert result["assessment"]["status"] == "not_enough_evidence"


def test_like_with_like_rests_on_no_fewer_people_than_may_be_shown():
    rows = [("a", "x", 40, 10), ("a", "y", 1, 0), ("b", "y", 60, 30)]
    options = {"columns": ("team", "job"), "group": "team", "within": "job"}
    assert by_group(of_totals(*rows, **options))["a"]["sums"]["n"] == 1
    pooled = by_group(of_totals(*rows, merge_below=5, **options))["a"]
    assert pooled["sums"] is pooled["within"] is None
