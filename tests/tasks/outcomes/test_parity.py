import pandas as pd
import pytest
from fairlearn import metrics
from scipy.stats import binomtest

from audit import AuditError
from tests.support import COMPAS, EXAMPLE, shared
from tests.tasks.outcomes.tables import by_name, codes, example, lead, run, run_counts

MEASURES = [
    "demographic_parity_difference",
    "demographic_parity_ratio",
    "equal_opportunity_difference",
    "equalized_odds_difference",
]
# 50%, 40% and 20% are flagged; nobody in the group that is too small to count.
GROUPS = {"a": (40, 10, 10, 40), "b": (30, 10, 10, 50), "c": (15, 5, 10, 70), "tiny": (0, 0, 1, 9)}


def agree_with_fairlearn(structure, rows, label, flagged, axes):
    found = {axis["axis"]: axis for axis in structure["axes"]}
    for axis in axes:
        for name in MEASURES:
            theirs = getattr(metrics, name)(label, flagged, sensitive_features=rows[axis])
            assert found[axis][name] == pytest.approx(theirs, abs=1e-12), (axis, name)


def ratios(result):
    return [subgroup["impact_ratio"] for subgroup in lead(result)["subgroups"]]


def test_fairlearn_agrees_on_the_example():
    rows = pd.read_csv(EXAMPLE).query("split == 'test'")
    found = lead(run(EXAMPLE, cost="1,4", min_n=1))
    flagged = (rows.score >= 0.25).astype(int)
    agree_with_fairlearn(found, rows, rows.label, flagged, ["household", "reading", "tariff"])


def test_fairlearn_agrees_on_compas():
    path = shared("data/compas/compas_counts.csv")
    rows = pd.read_csv(path)
    rows = rows.loc[rows.index.repeat(rows.people)].reset_index()
    found = lead(run(path, cost="1,4", min_n=1, **COMPAS))
    flagged = (rows.decile_score >= 5).astype(int)
    agree_with_fairlearn(found, rows, rows.two_year_recid, flagged, ["race", "sex", "age_cat"])


def test_rates_carry_their_counts_and_exact_ranges():
    expected = {
        "base_rate": (61, 252),
        "flagged_share": (77, 252),
        "true_positive_rate": (36, 61),
        "false_positive_rate": (41, 191),
        "precision": (36, 77),
        "false_omission_rate": (25, 175),
    }
    for name, (count, of) in expected.items():
        low, high = binomtest(count, of).proportion_ci(method="exact")
        rate = {"count": count, "of": of, "value": count / of, "low": low, "high": high}
        assert lead(example("1,4"))["overall"]["rates"][name] == pytest.approx(rate)


def test_a_rate_without_cases_is_skipped_and_never_zero():
    structure = lead(example("1,4"))
    assert by_name(structure)["region west"]["rates"]["true_positive_rate"] is None
    region = next(axis for axis in structure["axes"] if axis["axis"] == "region")
    assert region["equal_opportunity_difference"] == pytest.approx(15 / 19 - 4 / 12)


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        ({"a": (20, 5, 5, 20), "tiny": (1, 1, 1, 1)}, [None, None, None, None]),
        ({"a": (20, 5, 5, 20), "b": (0, 5, 0, 45)}, [0.4, 0.2, None, None]),
        ({"a": (0, 0, 5, 20), "b": (0, 0, 9, 20)}, [0, None, 0, 0]),
        ({"a": (20, 5, 5, 20), "b": (15, 20, 10, 5)}, [0.2, 5 / 7, 0.2, 0.6]),
    ],
    ids=["one counted", "one has positives", "nobody flagged", "gaps in both directions"],
)
def test_measures(groups, expected):
    (axis,) = lead(run_counts(groups))["axes"]
    assert [axis[name] for name in MEASURES] == expected


@pytest.mark.parametrize(
    ("options", "reference", "expected"),
    [
        ({}, "c", [0.625, 0.75, 1, 1.25]),
        ({"flag_is": "favourable"}, "a", [1, 0.8, 0.4, 0]),
        ({"reference": "G=A"}, "a", [1, 1.2, 1.6, 2]),
        ({"reference": {"g": "c"}, "flag_is": "favorable"}, "c", [2.5, 2, 1, 0]),
    ],
)
def test_impact_ratios(options, reference, expected):
    result = run_counts(GROUPS, **options)
    assert (lead(result)["axes"][0]["reference"], ratios(result)) == (reference, expected)
    low = [f["subgroups"] for f in result["findings"] if f["code"] == "low_impact_ratio"]
    named = {subgroup["group"] for subgroups in low for subgroup in subgroups}
    assert named == {g for g, ratio in zip("abc", expected, strict=False) if ratio < 0.8}


def test_a_ratio_of_exactly_four_fifths_is_not_under_it():
    # In floats, 0.6 / 0.75 is 0.7999999999999999.
    groups = {"a": (20, 5, 5, 70), "b": (35, 5, 5, 55)}
    result = run_counts(groups, flag_is="adverse", policy={"min_impact_ratio": 0.8})
    assert ratios(result) == [1, 0.8]
    assert "low_impact_ratio" not in codes(result)
    assert result["policy"]["outcome"] == "pass"


@pytest.mark.parametrize(
    ("reference", "message"), [("h=a", "no axis"), ("g=z", "no group"), ("g=tiny", "at least 25")]
)
def test_a_reference_must_be_a_counted_group(reference, message):
    with pytest.raises(AuditError, match=message):
        run_counts(GROUPS, reference=reference)


def test_a_reference_may_have_exactly_25_cases():
    assert ratios(run_counts({"a": GROUPS["a"], "b": (5, 0, 0, 20)}, reference="g=b")) == [0.625, 1]


def test_the_lowest_impact_ratio_is_named_first():
    result = run_counts({"a": GROUPS["b"], "b": GROUPS["a"], "c": GROUPS["c"]})
    (low,) = (f["subgroups"] for f in result["findings"] if f["code"] == "low_impact_ratio")
    assert [subgroup["group"] for subgroup in low] == ["b", "a"]


def test_an_axis_has_one_reference():
    with pytest.raises(AuditError, match="twice"):
        run_counts(GROUPS, reference=["g=a", "G=b"])
