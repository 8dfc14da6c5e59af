"""A small round of `python -m benchmarks.tournament`, and checks of the truth that it rests on."""

import numpy as np
import polars as pl
import pytest

from benchmarks import tournament, truth
from benchmarks.worlds import OPTIONS, World

pytestmark = pytest.mark.slow

PLAIN = {name: next(iter(values)) for name, values in OPTIONS.items()} | {
    "spread": 2.5,
    "base_rate": 0.4,
    "size": 40_000,
    "threshold": "given",
}


@pytest.fixture(scope="module")
def played():
    return list(tournament.play_all(range(70)))


def test_every_world_gets_a_verdict(played):
    assert {each["seed"]: each["error"] for each in played if "error" in each} == {}


@pytest.mark.parametrize(("rate", "fewest", "allowed"), [(0, 12, 0), (1, 25, 1), (2, 4, 1)])
def test_few_verdicts_are_wrong(played, rate, fewest, allowed):
    wrong, worlds = tournament.RATES[rate].count(played)
    assert len(worlds) >= fewest
    assert len(wrong) <= allowed, [each["seed"] for each in wrong]


def test_approving_everything_would_lose(played):
    approved = [each | {"advice": "ready"} for each in played]
    wrong, worlds = tournament.RATES[0].count(approved)
    assert wrong == worlds
    report = "\n".join(tournament.describe(approved))
    assert f"material harm, called ready: {len(worlds)}/{len(worlds)} = 100.0%" in report
    assert "worst option" in report


@pytest.mark.parametrize(
    "options",
    [
        {"harm": "useless", "scale": "bands", "weights": "by_outcome"},
        {"harm": "reversed", "scale": "lower", "weights": "by_group"},
        {"harm": "shift", "scale": "skewed", "people": "repeated"},
    ],
)
def test_the_integrals_agree_with_the_cases_drawn(options):
    world = World.draw(0, **PLAIN | options)
    flag = world.sign * pl.col("score") >= world.sign * world.best_threshold
    sums = world.frame.group_by("unit", "label", flag=flag).agg(pl.col("mass").sum())
    mass = sums.sort("unit", "flag", "label", descending=[False, True, True])["mass"].to_numpy()
    expected = truth.integrate(world, world.best_threshold).ravel()
    assert mass / mass.sum() == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("options", "sound", "material", "smaller"),
    [
        ({}, True, [], []),
        ({"harm": "reversed", "harmed": "last"}, False, ["gap", "loss"], []),
        ({"harm": "shift", "harmed": "last"}, False, ["gap"], []),
        ({"harm": "reversed", "harmed": "last", "groups": "one_small"}, False, [], ["gap", "loss"]),
        ({"spread": 1.0, "base_rate": 0.01, "costs": "1,1"}, False, [], ["loss"]),
    ],
)
def test_worlds_are_sorted_by_their_truth(options, sound, material, smaller):
    world = World.draw(0, **PLAIN | options)
    found = truth.find_truth(world, {"value": world.best_threshold})
    assert (found["sound"], found["material"], found["smaller"]) == (sound, material, smaller)


def test_a_perfect_model_saves_all_that_capacity_allows():
    cells = np.array([0.02, 0, 0.28, 0.7])
    assert truth.share_saved(cells, cells * [4, 1, 4, 1], 0.02) == pytest.approx(1)
