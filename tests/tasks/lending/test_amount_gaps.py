"""`audit impact --amount`: the mean price or rate of each group."""

import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import audit
from tests.support import page_texts, summary_of
from tests.tasks.lending.cases import CHANCES, applicants, by_group, codes, impact

DATA = applicants()
RATE = {"amount": "rate", "group": "true"}


@pytest.mark.parametrize("engine", [pd.DataFrame, pl.from_pandas])
def test_the_figures_equal_those_of_pandas_and_statsmodels(engine):
    result = audit.impact(engine(DATA), control=["income", "term"], **RATE)
    found, (a, b) = by_group(result), (rows for _, rows in DATA.groupby("true").rate)
    assert [found[group]["mean"] for group in "ab"] == pytest.approx([a.mean(), b.mean()])
    assert found["b"]["standardised"] == pytest.approx((b.mean() - a.mean()) / DATA.rate.std())
    welch = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    assert [found["b"]["low"], found["b"]["high"]] == pytest.approx(list(welch), abs=0.003)
    fit = smf.ols("rate ~ true + income + term", DATA).fit()
    assert found["b"]["controlled"]["gap_left"] == pytest.approx(fit.params["true[T.b]"])
    assert codes(result)[:2] == ["unequal_amounts", "gap_left"]
    assert set(result.charts) == {"difference", "explained"}


def test_a_large_offset_loses_no_digits():
    far = by_group(audit.impact(DATA.assign(rate=DATA.rate + 1e7), **RATE))["b"]
    assert far["low"] == pytest.approx(by_group(impact(DATA, **RATE))["b"]["low"], rel=1e-5)


def test_the_scaled_reading_is_a_regression_on_the_chances():
    b = by_group(audit.impact(DATA, amount="rate", chances=CHANCES))["b"]
    fit = smf.ols("rate ~ 0 + p_a + p_b", DATA).fit()
    assert b["scaled"]["mean"] == pytest.approx(fit.params["p_b"], abs=1e-3)
    assert b["mean"] == pytest.approx((DATA.rate * DATA.p_b).sum() / DATA.p_b.sum(), abs=1e-3)


@pytest.mark.parametrize(
    ("n", "gap", "status"),
    [
        (6000, 0.3, "closer_look"),
        (40_000, 0.1, "no_problem_found"),
        (200, 0, "not_enough_evidence"),
    ],
)
def test_only_a_sure_fifth_of_a_deviation_is_a_concern(n, gap, status):
    frame = applicants(n)
    frame["rate"] = frame.balance + gap * frame.balance.std() * (frame.true == "b")
    assert impact(frame, **RATE).to_dict()["assessment"]["status"] == status


@pytest.mark.slow
@pytest.mark.parametrize(
    ("high_is", "said", "axis"),
    [("adverse", "higher for true b", "← better"), ("favourable", "lower for true a", "← worse")],
)
def test_the_page_names_the_group_that_fares_worse(high_is, said, axis, cli):
    DATA.to_csv("loans.csv", index=False)
    options = ["--amount", "rate", "--group", "true", "--high-is", high_is]
    assert said in cli("impact", "loans.csv", *options, "--format", "pdf,md,csv").out
    assert axis in page_texts("reports/loans.pdf")[0]
    assert pd.read_csv("reports/loans-subgroups.csv").standardised.abs().max() > 0.2
    assert cli("verify", "reports/loans.pdf", "loans.csv").status == 0


def test_no_mean_of_a_few_cases_is_shown():
    frame = DATA.assign(true=DATA.true.mask(DATA.index < 3, "c"))
    result = audit.impact(frame, **RATE)
    assert list(by_group(result)) == ["a", "b"]
    assert result.to_dict()["withheld"] == [{"axis": "true", "n": 3}]


def test_many_missing_amounts_put_the_data_in_doubt():
    frame = DATA.assign(rate=DATA.rate.mask(DATA.denied == 1))
    with pytest.raises(audit.AuditError, match=r"an amount is a finite number.*--drop-incomplete"):
        audit.impact(frame, **RATE)
    headline = summary_of(audit.impact(frame, drop_incomplete=True, **RATE)).headline
    assert headline.startswith("Too many amounts are missing")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"amount": "denied"}, "only 0 and 1"),
        ({"decision": "denied"}, "takes no --decision"),
        ({"within": "term"}, "Use --control"),
        ({"policy": {"min_impact_ratio": 0.8}}, "min_impact_ratio"),
        ({"control": "double"}, "restates the amount"),
        ({"control": "gappy"}, "restates the amount"),
        ({"amount": None, "high_is": "adverse"}, "Name it with --amount"),
    ],
)
def test_what_does_not_suit_amounts_is_refused(options, said):
    frame = DATA.assign(double=2 * DATA.rate, gappy=DATA.rate.mask(DATA.index == 3))
    with pytest.raises(audit.AuditError, match=said):
        impact(frame, **RATE | options)
