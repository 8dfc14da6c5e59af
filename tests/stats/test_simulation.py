"""The quick form of `python -m benchmarks.simulation`."""

from statistics import mean

import pytest

from benchmarks import claims_audit, claims_plain, claims_unequal

SIZES = (25, 5000)


def test_ranges_hold_the_true_gain():
    rates = dict(claims_plain.gain_coverage(1000, SIZES))
    assert len(rates) == 190
    assert {scenario: rate for scenario, rate in rates.items() if rate < 0.93} == {}


def test_ranges_hold_the_true_difference():
    rates = dict(claims_plain.difference_coverage(1000, SIZES))
    assert len(rates) == 160
    assert {scenario: rate for scenario, rate in rates.items() if rate < 0.93} == {}


@pytest.mark.slow
def test_a_model_above_baseline_is_seldom_confirmed_below():
    rates = dict(claims_plain.false_confirmations(2000, (25, 250)))
    assert len(rates) == 72
    assert 0.02 < max(rates.values()) <= 0.05


def test_ranges_hold_the_true_gain_of_unequal_cases():
    kinds = ["weights, prices and repeats", "1 to 10 cases, all alike"]
    rates = dict(claims_unequal.gain_coverage(80, units=[25], kinds=kinds))
    assert len(rates) == 36
    assert min(rates.values()) >= 0.93


@pytest.mark.slow
def test_unequal_errors_are_confirmed_where_they_were_planted_and_seldom_elsewhere():
    assert 0 < mean(dict(claims_audit.false_disparities(100)).values()) <= 0.05
    assert min(dict(claims_audit.doubled_rates(100)).values()) >= 0.65
