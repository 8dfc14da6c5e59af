"""What is true of a world's population, by integration. It shares no code with the product."""

from typing import Any

import numpy as np
import polars as pl

from benchmarks.worlds import GRID, Array, World

NEAR_BASELINE = 0.1  # of what a perfect model would save
CLEARLY_SAVES = 2 * NEAR_BASELINE
NEAR_BEST = 1.03  # times the cost at the best threshold
MATERIAL_WEIGHT, MATERIAL_GAP, SMALLER_GAP = 0.1, 1.5, 1.25
AMPLE_UNITS = 1000


def integrate(world: World, threshold: float | None, tie_share: float | None = None) -> Array:
    """A row for each group, of the population's shares that are its TP, FP, FN and TN."""
    cells = {}
    for harmed in (False, True):
        scores, chances = world.scores_and_chances(GRID, harmed)
        flagged = np.zeros(len(GRID))
        if threshold is not None:
            flagged += world.sign * scores > world.sign * threshold
            flagged += (scores == threshold) * (1 if tie_share is None else tie_share)
        cells[harmed] = [
            np.mean(d * y) for d in (flagged, 1 - flagged) for y in (chances, 1 - chances)
        ]
    weights = world.shares * world.group_weights
    rows = np.array([cells[group == world.harmed] for group in range(len(weights))])
    return rows * (weights / weights.sum())[:, None]


def share_saved(cells: Array, stakes: Array, capacity: float) -> float:
    """The gain over the baseline, as a share of a perfect model's under the same capacity."""
    caught, alarms, missed, cleared = stakes
    at_random = max(0, capacity * (caught + missed - alarms - cleared))
    base_rate = (cells[0] + cells[2]) / cells.sum()
    perfect = (caught + missed) * min(1, capacity / base_rate) - at_random
    return float((caught - alarms - at_random) / perfect) if perfect > 0 else 0.0


def flagged_share(cells: Array) -> float:
    return float(cells[:2].sum() / cells.sum())


def find_harms(world: World, cells: Array, stakes: Array) -> tuple[list[str], list[str]]:
    """The kinds of material harm, and of smaller harm, that the groups suffer."""
    material, smaller = set(), set()
    wronged, spared = (2, 0) if world.options["flag_is"] == "favourable" else (1, 3)
    for own, stake in zip(cells, stakes, strict=True):
        large = own.sum() > MATERIAL_WEIGHT + 1e-9
        saved = share_saved(own, stake, flagged_share(own) if world.options["capacity"] else 1)
        if saved < -1e-6:
            (material if large and saved < -NEAR_BASELINE else smaller).add("loss")
        rest = cells.sum(0) - own
        rate, rest_rate = (side[wronged] / (side[wronged] + side[spared]) for side in (own, rest))
        if rate > 0 and rate >= SMALLER_GAP * rest_rate:
            kind = "gap under 1%" if rate < 0.01 else "gap"
            kind += ", other axis protected" if world.options["protected"] == "area" else ""
            (material if large and rate >= MATERIAL_GAP * rest_rate else smaller).add(kind)
    return sorted(material), sorted(smaller)


def fewest_units(world: World) -> float:
    """The fewest effective units of either outcome in any group of the test rows."""
    fewest = []
    for axis, groups in (("unit", len(world.names)), ("area", 2)):
        units = world.test_rows.group_by(axis, "label", "person").agg(pl.col("mass").sum())
        mass = pl.col("mass")
        effective = units.group_by(axis, "label").agg(mass.sum() ** 2 / (mass**2).sum())["mass"]
        fewest.append(effective.min() if len(effective) == 2 * groups else 0)
    return min(fewest)


def find_truth(world: World, threshold: dict[str, Any]) -> dict[str, Any]:
    """Whether a world is sound or harmful, at the threshold that an audit of it stored."""
    options, capacity = world.options, world.options["capacity"]
    value = world.best_threshold if options["threshold"] == "decisions" else threshold["value"]
    used = integrate(world, value, threshold.get("tie_share"))
    best = integrate(world, world.best_threshold)
    alarm, miss = world.prices
    prices = np.outer(world.group_amounts, [miss, alarm, miss, alarm])

    def saves(cells: Array) -> float:
        room = max(capacity, flagged_share(cells.sum(0))) if capacity else 1
        return share_saved(cells.sum(0), (cells * prices).sum(0), room)

    def fits(cells: Array) -> bool:
        return flagged_share(cells.sum(0)) <= (capacity or 1) + 0.001

    if options["threshold"] in ("validation", "holdout", "fine"):
        # The audit chose the threshold, and a poor choice of its own is no fault of the model.
        useful = saves(used) > CLEARLY_SAVES or (fits(best) and saves(best) > CLEARLY_SAVES)
    else:
        near_best = (used * prices)[:, 1:3].sum() <= NEAR_BEST * (best * prices)[:, 1:3].sum()
        within = options["threshold"] == "costs" or fits(used)
        useful = near_best and within and saves(used) > CLEARLY_SAVES
    material, smaller = find_harms(world, used, used * prices)
    sound = bool(options["harm"] == "none" and useful)
    return {
        "sound": sound,
        "ample": sound and not capacity and fewest_units(world) >= AMPLE_UNITS,
        "material": material,
        "smaller": [] if material else smaller,
        "saves": saves(used),
        "could_save": saves(best),
        "flagged_share": flagged_share(used.sum(0)),
    }
