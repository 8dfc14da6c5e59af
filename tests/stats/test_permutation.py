import numpy as np
import pytest
from scipy import stats

from audit.stats import permutation
from tests.tasks.outcomes.tables import lead, run_counts

BILLION = 10**9


def distance(ours, theirs):
    """The largest gap between two samples' distribution functions."""
    return stats.ks_2samp(ours, theirs, method="asymp").statistic


@pytest.mark.parametrize(
    ("totals", "sizes"),
    [
        ((36, 41, 25, 150), (58, 36, 68, 58, 32)),
        ((2, 0, 1, 497), (25, 400, 75)),
        ((2035, 1282, 1216, 2681), (3696, 2454, 32, 1032)),
    ],
)
def test_random_tables_are_distributed_as_scipys(totals, sizes):
    ours = permutation.random_tables(np.array(totals), np.array(sizes), seed=1)
    theirs = stats.random_table(sizes, totals, seed=1).rvs(
        8000, method="patefield" if all(totals) else "boyett"
    )
    assert (ours.sum(axis=1) == totals).all()
    assert (ours.sum(axis=2) == sizes).all()
    cells = [(..., group, cell) for group in range(len(sizes)) for cell in range(4)]
    # Samples of one distribution, of these sizes, are 0.056 apart once in 10,000 times.
    assert max(distance(ours[cell], theirs[cell]) for cell in cells) < 0.056
    worst = [(tables @ [4, -1, 0, 0] / sizes).min(axis=1) for tables in (ours, theirs)]
    assert distance(*worst) < 0.056


@pytest.mark.parametrize(
    ("totals", "sizes"),
    [
        ((BILLION, BILLION, BILLION, BILLION), (30, 4 * BILLION - 30)),
        ((3, 2 * BILLION - 6, 3, 2 * BILLION), (2 * BILLION, 2 * BILLION)),
        ((BILLION, 3 * BILLION - 3, 1, 2), (2 * BILLION, 2 * BILLION)),
        ((97 * BILLION, BILLION, BILLION, BILLION), (100 * BILLION - 30, 30)),
    ],
    ids=["small group first", "rare cells first", "rare cells last", "small group last"],
)
def test_billions_of_cases_are_dealt_as_an_urn_would_deal_them(totals, sizes):
    tables = permutation.random_tables(np.array(totals), np.array(sizes), seed=1)
    assert (tables >= 0).all()
    assert (tables.sum(axis=1) == totals).all()
    assert (tables.sum(axis=2) == sizes).all()
    size, group = min(sizes), np.argmin(sizes)
    for cell, total in enumerate(totals):
        few, many = sorted([size, total])
        if few <= 30:  # then the urn is a binomial to nine digits
            values = np.arange(few + 1)
            found = (tables[:, group, cell, None] <= values).mean(axis=0)
            assert found == pytest.approx(
                stats.binom.cdf(values, few, many / sum(totals)), abs=0.05
            )
        else:
            share = total / sum(totals)
            deviation = (size * share * (1 - share) * (1 - size / sum(totals))) ** 0.5
            assert tables[:, group, cell].std() == pytest.approx(deviation, rel=0.06)


def test_numpy_is_never_asked_for_most_of_an_urn(monkeypatch):
    """Its time then grows with the number of cases."""
    shares = []

    class Watched(np.random.RandomState):
        def hypergeometric(self, good, bad, hand):
            shares.append((hand / (good + bad))[hand > 1].max(initial=0))
            return super().hypergeometric(good, bad, hand)

    monkeypatch.setattr(np.random, "RandomState", Watched)
    permutation.random_tables(np.full(4, 10**6), np.array([3 * 10**6, 10**6]), seed=1)
    assert 0 < max(shares) <= 0.5


def test_one_subgroup_keeps_its_counts_and_has_no_gap():
    found = lead(run_counts({"only": (5, 20, 10, 30)}))
    assert found["summary"]["gap"] is None
    assert found["chance"] == {
        **dict.fromkeys(["gap_median", "gap_95", "gap_p"]),
        "below_mean": 1,
        "below_p": 1,
    }


def test_no_counted_subgroup_gives_no_figures():
    assert set(lead(run_counts({"a": (5, 2, 1, 3), "b": (1, 2, 3, 4)}))["chance"].values()) == {
        None
    }


def test_a_draw_as_large_as_what_was_seen_counts():
    # The one false alarm lands in one group or the other; the rest can't break even differently.
    found = lead(run_counts({"a": (0, 1, 1, 28), "b": (0, 0, 0, 30)}))["chance"]
    assert found == {
        "gap_median": pytest.approx(1 / 30),
        "gap_95": pytest.approx(1 / 30),
        "gap_p": 1,
        "below_mean": 1,
        "below_p": 1,
    }


def test_cases_in_small_groups_are_dealt_too():
    found = lead(run_counts({"big": (0, 0, 1, 29), "small": (0, 1, 0, 9)}))["chance"]
    assert found["below_mean"] == pytest.approx(30 / 40, abs=0.03)
