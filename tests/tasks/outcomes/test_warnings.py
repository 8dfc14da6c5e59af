"""The findings for what would otherwise mislead."""

import pandas as pd
import pytest

from audit.conclude.order import losses
from audit.records.schema import Structure
from tests.support import EXAMPLE
from tests.tasks.outcomes.tables import codes, example, lead, run, run_counts

GOOD = (40, 5, 5, 40)


def test_the_example_has_none_of_them():
    unwanted = {"wrong_way", "overall_below", "threshold_at_edge", "many_uncounted"}
    assert not unwanted & set(codes(example("1,4")))


def test_scores_that_run_the_wrong_way():
    turned = pd.read_csv(EXAMPLE).eval("score = 1 - score")
    assert "wrong_way" in codes(run(turned, cost="1,4"))
    assert "wrong_way" not in codes(run(turned, cost="1,4", lower_is_flagged=True))


@pytest.mark.parametrize(
    ("counts", "wrong_way"),
    [
        ((20, 30, 30, 20), False),
        ((20, 31, 31, 20), True),
        ((900, 1100, 1100, 900), True),
        ((3, 17, 17, 3), True),
        ((0, 0, 20, 20), False),
        ((0, 30, 2, 68), False),
    ],
    ids=["z 1.99", "z 2.17", "slight but sure", "reversed", "flags nobody", "two positives"],
)
def test_luck_is_not_called_the_wrong_way(counts, wrong_way):
    assert lead(run_counts({"a": counts}))["wrong_way"] == wrong_way


@pytest.mark.parametrize(
    ("counts", "code"),
    [
        ((10, 11, 5, 74), "overall_below"),
        ((10, 10, 5, 75), "overall_no_better"),
        ((11, 10, 5, 74), "overall_unclear"),
        (GOOD, "overall_above"),
    ],
)
def test_the_overall_gain(counts, code):
    assert [c for c in codes(run_counts({"a": counts})) if c.startswith("overall")] == [code]


@pytest.mark.parametrize(("small", "many"), [(9, False), (10, True)])
def test_many_cases_in_groups_too_small_to_count(small, many):
    result = run_counts({"a": GOOD, "b": (0, 0, 0, small)})
    assert lead(result)["axes"][0]["uncounted_share"] == small / (90 + small)
    assert ("many_uncounted" in codes(result)) == many


def test_losses_are_listed_surest_first_and_then_worst_first():
    groups = {"slight": (5, 6, 5, 14), "sure": (450, 550, 0, 9000), "worse": (5, 8, 5, 12)}
    below = losses(Structure(**lead(run_counts(groups))))
    assert [subgroup.group for subgroup in below] == ["sure", "worse", "slight"]


def test_no_counted_subgroup_is_not_enough_data():
    assert "not_enough_data" in codes(run_counts({"a": (5, 1, 1, 5), "b": (5, 1, 1, 5)}))


def test_data_without_groups_has_no_subgroups():
    assert "no_subgroups" in codes(run(pd.read_csv(EXAMPLE)[["label", "score"]], cost="1,4"))


def test_rows_that_were_left_out_are_a_finding():
    rows = pd.read_csv(EXAMPLE)
    rows.loc[rows.index[rows.split == "test"][0], "score"] = None
    assert "dropped_rows" in codes(run(rows, cost="1,4", drop_incomplete=True))
    assert "dropped_rows" not in codes(example("1,4"))


def test_an_overall_loss_leads_the_findings():
    found = codes(run_counts({"a": (3, 17, 17, 3)}))
    assert found[:3] == ["wrong_way", "overall_below", "confirmed_below"]
