"""The laws that a verdict obeys, each over seeded worlds of mixed options."""

import re

import numpy as np
import polars as pl
import pytest

import audit
from benchmarks.worlds import World
from tests.support import summary_of

pytestmark = pytest.mark.slow

WITHHELD = re.compile(r"withh[eo]ld|hidden|not shown|too small to show", re.IGNORECASE)
CELLS = ((1, 1), (0, 1), (1, 0), (0, 0))


def pick(seed, *values):
    return values[seed % len(values)]


def assess(frame, settings):
    return audit.run(frame, **settings).to_dict()["assessment"]


def decisions(frame, settings):
    threshold = audit.run(frame, **settings).to_dict()["structures"][0]["threshold"]["value"]
    return frame["score"].to_numpy() >= (np.inf if threshold is None else threshold)


def page_one(result):
    page = summary_of(result)
    return " ".join(
        map(str, [page.headline, page.plain, page.next_step, *page.questions, *page.caveats])
    )


def rescalings(scores):
    """Increasing changes of scores that are chances."""
    return {
        "logarithm": scores.log(),
        "ranks": scores.rank().cast(float),
        "skewed": (scores / (1 - scores)) ** 2,
        "stray": scores.clone().scatter(scores.arg_max(), 99999),
    }


@pytest.mark.parametrize("seed", range(9))
def test_the_scale_of_the_scores_moves_few_decisions(seed):
    way, capacity = pick(seed, ("fine", None), ("costs", 0.1), ("validation", 0.3))
    world = World.draw(seed, scale="chances", size=2000, threshold=way, capacity=capacity)
    frame, settings = world.frame, world.settings
    before = decisions(frame, settings)
    moved = {
        name: np.mean(decisions(frame.with_columns(score=scores), settings) != before)
        for name, scores in rescalings(frame["score"]).items()
    }
    assert max(moved.values()) <= 0.01, moved


@pytest.mark.parametrize("seed", range(6))
def test_default_candidates_are_never_much_dearer_than_fine_ones(seed):
    scale = pick(seed, "skewed", "squared", "stray")
    fixed = {"size": 10_000, "threshold": "validation", "capacity": None, "harm": "none"}
    world = World.draw(
        seed,
        scale=scale,
        spread=2.5,
        base_rate=pick(seed, 0.05, 0.2),
        costs="balanced",
        prices="fixed",
        **fixed,
    )
    label, mass, split = (world.frame[name].to_numpy() for name in ("label", "mass", "split"))
    alarm, miss = world.prices
    stake = mass * np.where(label, miss, alarm) * (split == "validation")
    default, fine = (
        stake @ (decisions(world.frame, world.settings | extra) != label)
        for extra in ({}, {"candidates": "fine"})
    )
    assert fine >= 0.89 * default


def sound_world(seed, **fixed):
    sound = {"harm": "none", "spread": 2.5, "base_rate": 0.4, "costs": "balanced", "size": 10_000}
    return World.draw(
        seed, **sound | {"groups": "two", "merge_below": "none", "capacity": None} | fixed
    )


def with_island(world, people):
    """The world's cases, with some of its test rows in a group of their own, one to a person."""
    chosen = world.test_rows.unique("person", keep="first", maintain_order=True).head(people)
    others = world.frame.filter(~pl.col("person").is_in(chosen["person"].to_list()))
    return pl.concat([others, chosen.with_columns(unit=pl.lit("island"))])


@pytest.mark.parametrize("seed", range(6))
def test_hiding_a_group_is_no_pass(seed):
    world = sound_world(seed, threshold=pick(seed, "given", "decisions", "validation"))
    policy = pick(
        seed, {"max_below_baseline": 0}, {"max_below_baseline": 0, "evidence": "confirmed"}
    )
    settings = world.settings | {"merge_below": 100, "policy": policy}
    shown = audit.run(world.frame, **settings)
    assert shown.to_dict()["assessment"]["answers"]["subgroups"] == "ok"
    assert shown.to_dict()["policy"]["outcome"] == "pass"
    assert not WITHHELD.search(page_one(shown))

    hidden = audit.run(with_island(world, pick(seed // 2, 25, 60, 99)), **settings)
    stored = hidden.to_dict()
    assert stored["assessment"]["answers"]["subgroups"] == "unknown"
    assert stored["assessment"]["advice"] == "not_ready"
    assert stored["policy"]["outcome"] == "inconclusive"
    assert WITHHELD.search(page_one(hidden))


@pytest.mark.parametrize("seed", range(2))
def test_a_pool_too_small_to_count_holds_nothing_back(seed):
    world = sound_world(seed, threshold="given", weights="none")
    settings = world.settings | {"merge_below": 100, "policy": {"max_below_baseline": 0}}
    stored = audit.run(with_island(world, 24), **settings).to_dict()
    assert stored["assessment"]["answers"]["subgroups"] == "ok"
    assert stored["policy"]["outcome"] == "pass"


@pytest.mark.parametrize("seed", range(3))
def test_an_answer_covers_nine_tenths_of_the_weight(seed):
    """Twenty small groups hold 4% of the cases, and a sixth of the weight."""
    world = sound_world(seed, threshold="given", weights="by_case", people="once", prices="fixed")
    small = pl.col("person") < 400
    frame = world.frame.with_columns(
        unit=pl.when(small).then(pl.format("isle {}", pl.col("person") % 20)).otherwise("unit")
    )
    assert assess(frame, world.settings)["answers"]["subgroups"] == "ok"
    heavy = frame.with_columns(mass=pl.col("mass") * pl.when(small).then(5).otherwise(1))
    assert assess(heavy, world.settings)["answers"]["subgroups"] == "unknown"


def mirror(world):
    """The same cases and settings, with flag and clear swapped."""
    frame, settings = world.frame.with_columns(label=1 - pl.col("label")), world.settings
    top = 1 if world.options["scale"] in ("chances", "squared") else 0
    if "decision" in settings:
        frame = frame.with_columns(flag=1 - pl.col("flag"))
    else:
        frame = frame.with_columns(score=top - pl.col("score"))
    if "threshold" in settings:
        settings["threshold"] = top - settings["threshold"]
    alarm, miss = (price.split("=")[-1] for price in settings["cost"].split(","))
    settings["cost"] = f"fp={miss},fn={alarm}"
    settings["flag_is"] = {"adverse": "favourable", "favourable": "adverse"}[settings["flag_is"]]
    return frame, settings


@pytest.mark.parametrize("seed", range(100, 120))
def test_swapping_flag_and_clear_changes_no_verdict(seed):
    world = World.draw(
        seed,
        capacity=None,
        size=2000,
        scale=pick(seed, "chances", "log_odds", "ranks", "skewed", "lower"),
        flag_is=pick(seed, "adverse", "favourable"),
    )
    first, second = assess(world.frame, world.settings), assess(*mirror(world))
    assert first["status"] == second["status"]
    assert sorted(map(str, first["marked"])) == sorted(map(str, second["marked"]))


@pytest.mark.parametrize("seed", range(200, 215))
def test_the_order_of_the_rows_changes_no_status(seed):
    way = pick(seed, "given", "costs", "validation", "given", "decisions", "fine")
    world = World.draw(seed, size=2000, threshold=way)
    frame, settings = world.frame, world.settings
    alternating = frame.sort(pl.int_range(pl.len()).over("label"), "label")
    orders = (frame, frame.sample(fraction=1, shuffle=True, seed=seed), alternating)
    assert len({assess(each, settings)["status"] for each in orders}) == 1


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_the_rows_does_not_settle_a_close_call(seed):
    """The threshold is raised to where the status turns, as a remedy begins to pay."""
    weights, prices = pick(seed, ("by_case", "fixed"), ("none", "by_case"), ("none", "fixed"))
    world = sound_world(
        seed,
        size=2000,
        scale="chances",
        threshold="given",
        people="once",
        weights=weights,
        prices=prices,
    )

    def status(frame, threshold):
        return assess(frame, world.settings | {"threshold": threshold})["status"]

    low, high = world.best_threshold, 0.9
    sound = status(world.frame, low)
    assert status(world.frame, high) != sound
    for _ in range(5):
        middle = (low + high) / 2
        low, high = (middle, high) if status(world.frame, middle) == sound else (low, middle)
    shuffled = world.frame.sample(fraction=1, shuffle=True, seed=seed)
    assert status(shuffled, low) == sound
    assert status(shuffled, high) == status(world.frame, high)


def perfect(seed, base_rate, capacity):
    """Cases whose scores put every positive above every negative, and their settings."""
    world = World.draw(
        seed,
        size=10_000,
        base_rate=base_rate,
        capacity=capacity,
        scale="chances",
        threshold=pick(seed, "costs", "validation"),
        groups="two",
        harm="none",
        merge_below="none",
        costs=pick(seed, "1,4", "1,1", "3,1"),
    )
    score = 0.1 * pl.col("score") + 0.9 * pl.col("label")
    return world.frame.with_columns(score=score), world.settings


@pytest.mark.parametrize("base_rate", [0.01, 0.2, 0.6, 0.9])
@pytest.mark.parametrize("capacity", [None, 0.02, 0.1, 0.5])
def test_a_perfect_model_is_never_useless(base_rate, capacity):
    seed = round(100 * base_rate + 50 * (capacity or 0))
    frame, settings = perfect(seed, base_rate, capacity)
    stored = audit.run(frame, **settings).to_dict()
    structure, grounds = stored["structures"][0], stored["assessment"]["grounds"]
    # With no validation rows the audit fills the capacity, and must then own up to that choice.
    overfilled = capacity and base_rate < capacity
    barely_chooses = capacity == 0.02 and base_rate == 0.9  # a random 2% is 90% right
    allowed = {"own_threshold"} if overfilled else {"unsettled"} if barely_chooses else set()
    assert grounds["overall"] in {"above", *allowed}
    assert stored["assessment"]["status"] not in ("problems", "check_setup")
    assert grounds["overall"] == "own_threshold" or not any(
        row["near_baseline"] for row in [structure["overall"], *structure["subgroups"]]
    )


@pytest.mark.parametrize(("then", "now"), [(0.4, 0.05), (0.05, 0.4), (0.4, 0.9)])
@pytest.mark.parametrize(("seed", "capacity"), [(1, None), (2, None), (3, 0.02), (5, 0.3)])
def test_a_perfect_model_is_never_worse_than_before(then, now, seed, capacity):
    earlier, settings = perfect(seed, then, capacity)
    later, _ = perfect(seed, now, capacity)
    settings |= {"capacity": capacity} if capacity else {}
    previous = audit.run(earlier, **settings)
    stored = audit.run(later, previous=previous, policy={"max_worse": 0}, **settings).to_dict()
    changes = [stored["changes"]["overall"], *stored["changes"]["subgroups"]]
    assert not {each["change"] for each in changes} & {"worse", "new_loss"}
    assert stored["policy"]["outcome"] == "pass"


def check_agreement(stored):
    assessment = stored["assessment"]
    rows = [row for each in stored.get("structures", [])[:1] for row in each["subgroups"]]
    troubled = (
        any(row["evidence"] in ("likely_below", "confirmed_below") for row in rows)
        or bool({"concern", "problem"} & set(assessment["answers"].values()))
        or any(finding["code"] == "over_capacity" for finding in stored["findings"])
        or bool(assessment["marked"])
    )
    if troubled:
        assert assessment["advice"] != "ready"
        assert assessment["status"] != "no_problem_found"
    return troubled


def test_nothing_marked_is_ready_in_mixed_worlds():
    worlds = [World.draw(seed, size=2000) for seed in range(300, 325)]
    results = [audit.run(world.frame, **world.settings) for world in worlds]
    assert sum(check_agreement(result.to_dict()) for result in results) >= 8


@pytest.mark.parametrize("seed", range(8))
def test_a_likely_loss_or_too_many_flags_is_never_ready(seed):
    """Large sound groups, with either a small likely loss or a capacity that they overrun."""
    rng = np.random.default_rng(seed)
    tables = {f"large {i}": rng.poisson([3000, 2000, 2000, 13000]) for i in range(3)}
    tables |= {f"village {i}": (4, 3, 3, 20) for i in range(rng.integers(6, 12))}
    settings = {"cost": "1,1", "decision": "flag", "count": "cases", "group": ["unit"]}
    if seed % 2:
        settings["capacity"] = round(rng.uniform(0.05, 0.22), 2)
    else:
        tables["port"] = (0, 7, 3, rng.integers(30, 60))
    rows = [
        (name, *cell, int(n))
        for name, four in tables.items()
        for cell, n in zip(CELLS, four, strict=True)
    ]
    frame = pl.DataFrame(rows, schema=["unit", "label", "flag", "cases"], orient="row")
    assert check_agreement(audit.run(frame, **settings).to_dict())
