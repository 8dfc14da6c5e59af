from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.records.schema import Counted
from audit.settings.option_syntax import parse_cost
from audit.stats import intervals
from audit.stats.costs import CELLS
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes.gains import Pricing
from tests.tasks.outcomes import slow
from tests.tasks.outcomes.tables import by_name, lead, run_counts

counts = st.one_of(st.integers(0, 4), st.integers(0, 60))
tables = st.tuples(counts, counts, counts, counts).filter(any)
prices = st.tuples(st.integers(1, 5), st.integers(1, 40))


def judged(*tables, cost="1,1"):
    sets = [Counted(n=sum(table), **dict(zip(CELLS, table, strict=True))) for table in tables]
    pricing = Pricing(parse_cost(cost), sets[0], Criteria())
    return pricing.figures(sets, [each.n >= 25 for each in sets])


@settings(max_examples=200)
@given(tables, prices)
def test_the_range_is_below_zero_exactly_when_p_below_is_under_5_percent(table, prices):
    (found,) = judged(table, cost="{},{}".format(*prices))
    # The product ties the two together against rounding, so the bare formulas are checked too.
    low, high = slow.gain_range(*table, *prices)
    p_below = slow.p_below(*table, *prices)
    assert (found["gain_high"] < 0) == (found["p_below"] < 0.05)
    assert (found["gain_high"] < 0) == (high < 0) == (p_below < Fraction(1, 20))
    assert (found["gain_low"], found["gain_high"]) == pytest.approx((low, high))
    assert found["p_below"] == pytest.approx(float(p_below))
    assert found["gain_low"] <= found["gain"] <= found["gain_high"]


@given(tables, prices)
def test_the_model_wins_exactly_inside_the_break_even_range(table, prices):
    (found,) = judged(table, cost="{},{}".format(*prices))
    ratios, ratio = found["break_even"], prices[1] / prices[0]
    inside = ratios is not None and ratios.low < ratio < (ratios.high or np.inf)
    assert inside == (found["gain"] > 0)


def test_a_coin_toss_has_no_break_even_range():
    assert judged((10, 20, 5, 10))[0]["break_even"] is None


def test_holm_steps_down_and_never_reorders():
    adjusted = intervals.holm(np.array([0.04, 0.01, 0.011, 0.6, 0.7]))
    assert adjusted == pytest.approx([0.12, 0.05, 0.05, 1, 1])


def test_a_loss_is_confirmed_alone_and_only_likely_among_many():
    loser, winner, small = (3, 13, 1, 13), (40, 5, 5, 40), (0, 20, 0, 0)
    assert [f["evidence"] for f in judged(loser, small, small)] == [
        "confirmed_below",
        "too_small",
        "too_small",
    ]
    assert [f["evidence"] for f in judged(loser, winner, winner)] == [
        "likely_below",
        "above",
        "above",
    ]


def test_25_cases_are_counted_and_24_are_not():
    found = lead(run_counts({"in": (0, 5, 0, 20), "out": (0, 4, 0, 20), "big": (50, 0, 0, 50)}))
    assert [by_name(found)[name]["counted"] for name in ("g in", "g out")] == [True, False]
    assert [by_name(found)[name]["evidence"] for name in ("g in", "g out")] == [
        "unclear",
        "too_small",
    ]
    assert (found["summary"]["counted"], found["summary"]["below_baseline"]) == (2, 1)


def test_the_gap_of_a_perfect_model_is_over_counted_subgroups():
    found = lead(run_counts({"a": (40, 5, 10, 45), "b": (10, 5, 10, 75), "tiny": (0, 1, 0, 9)}))
    assert found["summary"]["perfect_gap"] == 0.3


def test_a_gain_of_exactly_zero_is_not_below_baseline():
    # 3 × 0.1 is not 0.3 in floats.
    found = lead(run_counts({"even": (10, 30, 0, 60), "idle": (0, 0, 2, 98)}, cost="0.1,0.3"))
    for subgroup in found["subgroups"]:
        assert (subgroup["gain"], subgroup["reasons"]) == (0, [])
        assert (subgroup["evidence"], subgroup["rows_to_settle"]) == ("unclear", None)
    assert (found["summary"]["below_baseline"], found["sensitivity"][3]["below_baseline"]) == (0, 0)


def test_equal_baselines_are_called_all():
    assert judged((10, 5, 5, 10))[0]["baseline_policy"] == "all"


@pytest.mark.parametrize("table", [(10, 9, 10, 29), (36, 41, 25, 150), (0, 3, 0, 29)])
def test_rows_to_settle_is_where_the_range_leaves_zero(table):
    def settled(n):
        low, high = slow.gain_range(*(count * n / sum(table) for count in table), 1, 4)
        return low > 0 or high < 0

    needed = judged(table, cost="1,4")[0]["rows_to_settle"]
    assert settled(needed * 1.0001)
    assert not settled(needed * 0.99 - 1)


def test_only_unclear_subgroups_have_rows_to_settle():
    found = judged((40, 5, 5, 40), (5, 40, 40, 5), (3, 2, 2, 3))
    assert [f["rows_to_settle"] for f in found] == [None] * 3


@pytest.mark.parametrize("cost", ["1,4", "0.123456789123,123456.789"])
def test_the_largest_counts_and_longest_prices_stay_exact(cost):
    many = 10**14
    groups = {"a": (2 * many, many, 7, 3 * many), "b": (many // 5, many, many, many)}
    found = lead(run_counts(groups, cost))
    false_alarm, miss = map(Fraction, cost.split(","))
    for subgroup, (tp, fp, fn, tn) in zip(found["subgroups"], groups.values(), strict=True):
        gain = min(miss * tp - false_alarm * fp, false_alarm * tn - miss * fn) / subgroup["n"]
        assert subgroup["gain"] == float(gain)
        assert subgroup["gain_low"] < gain < subgroup["gain_high"]
        assert subgroup["gain_low"] == pytest.approx(subgroup["gain_high"], rel=1e-5)
    assert [s["evidence"] for s in found["subgroups"]] == ["above", "confirmed_below"]
    assert found["sensitivity"][3]["below_baseline"] == 1
