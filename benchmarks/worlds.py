"""Draws whole worlds: a population, a sample of its cases, and the settings to audit them with."""

import random
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit, ndtr, ndtri

Array = NDArray[Any]

# Each option's values, with their odds. A new line leaves every seed's other options as they were.
OPTIONS: dict[str, dict[Any, int]] = {
    "scale": {
        "chances": 3,
        "log_odds": 1,
        "ranks": 1,
        "skewed": 1,
        "squared": 1,
        "stray": 1,
        "bands": 1,
        "lower": 1,
    },
    "spread": {1.0: 1, 1.7: 2, 2.5: 2},
    "base_rate": {0.01: 1, 0.05: 1, 0.2: 3, 0.4: 2, 0.6: 2},
    "size": {500: 1, 2000: 2, 10_000: 2, 40_000: 6},
    "groups": {"two": 3, "uneven": 3, "one_small": 2, "eight": 1, "long_tail": 1},
    "costs": {"balanced": 4, "1,1": 1, "1,4": 2, "3,1": 1, "1,20": 1},
    "prices": {"fixed": 4, "by_case": 1, "skewed": 1, "misses_only": 1, "cheap_group": 2},
    "weights": {"none": 5, "by_case": 1, "by_group": 1, "by_outcome": 1},
    "people": {"once": 4, "repeated": 1},
    "capacity": {None: 7, 0.02: 1, 0.1: 1, 0.3: 1},
    "capacity_as": {"share": 1, "count": 1},
    "threshold": {"validation": 3, "holdout": 1, "fine": 1, "costs": 3, "given": 2, "decisions": 2},
    "flag_is": {None: 1, "adverse": 1, "favourable": 1},
    "protected": {"none": 3, "unit": 3, "both": 1, "area": 1},
    "merge_below": {"none": 6, "five": 1, "hides_last": 1},
    "harm": {"none": 6, "useless": 1, "reversed": 1, "shift": 2, "slight_shift": 1},
    "harmed": {"first": 1, "last": 3},
    "dates": {"none": 3, "months": 1},
}

# The last group is the smallest. It is also the cheap one, the heavy one and the hidden one.
GROUP_SHARES = {
    "two": [0.55, 0.45],
    "uneven": [0.6, 0.25, 0.15],
    "one_small": [0.5, 0.45, 0.05],
    "eight": [0.125] * 8,
    "long_tail": [0.4, 0.25, 0.15, 0.1] + [0.01] * 10,
}
MONTHS = [f"2025-{month:02}" for month in range(1, 13)]
SHIFTS = {"shift": 0.9, "slight_shift": 0.35}
PRICE_SIGMAS = {"by_case": 0.5, "skewed": 1.3, "misses_only": 0.7, "cheap_group": 0.4}
GRID = ndtri((np.arange(20_000) + 0.5) / 20_000)  # equally likely normal scores, to integrate over


def draw_options(seed: int, **fixed: Any) -> dict[str, Any]:
    """One value of each option, changed where two of them can't go together."""
    options = {
        name: random.Random(f"{seed} {name}").choices(list(odds), list(odds.values()))[0]
        for name, odds in OPTIONS.items()
    } | fixed
    if (
        options["threshold"] == "costs"
        and not options["capacity"]
        and options["scale"] != "chances"
    ):
        options["threshold"] = "validation"  # the costs give a threshold only for true chances
    if not options["capacity"]:
        options["capacity_as"] = None
    elif options["weights"] != "none":
        options["capacity_as"] = "share"  # a count of sampled cases is no share of the population
    if options["harm"] == "none":
        options["harmed"] = None
        if options["merge_below"] == "hides_last" and options["size"] > 2000:
            options["merge_below"] = "five"  # hiding a large group rightly holds back approval
    return options


@dataclass
class World:
    """Cases have a normal score z, which sets their chance. The model sees z, unless harmed."""

    seed: int
    options: dict[str, Any]

    @classmethod
    def draw(cls, seed: int, **fixed: Any) -> "World":
        return cls(seed, draw_options(seed, **fixed))

    @cached_property
    def intercept(self) -> float:
        spread, rate = self.options["spread"], self.options["base_rate"]
        return brentq(lambda middle: expit(middle + spread * GRID).mean() - rate, -20, 20)

    @property
    def shares(self) -> Array:
        return np.array(GROUP_SHARES[self.options["groups"]])

    @property
    def names(self) -> list[str]:
        return [f"unit_{letter}" for letter in "abcdefghijklmn"[: len(self.shares)]]

    @property
    def group_weights(self) -> Array:
        return self._last_is(4.0 if self.options["weights"] == "by_group" else 1.0)

    @property
    def group_amounts(self) -> Array:
        """Each group's mean amount, by which prices by case are multiplied."""
        return self._last_is(0.01 if self.options["prices"] == "cheap_group" else 1.0)

    @property
    def prices(self) -> tuple[float, float]:
        """The prices of a false alarm and of a miss, for an amount of 1."""
        if self.options["costs"] == "balanced":
            return 1.0, round(1 / self.options["base_rate"] - 1, 2)
        alarm, miss = self.options["costs"].split(",")
        return float(alarm), float(miss)

    @property
    def harmed(self) -> int | None:
        return {"first": 0, "last": len(self.shares) - 1}.get(self.options["harmed"])

    @property
    def sign(self) -> int:
        """What to multiply scores by, so that the higher ones are flagged."""
        return -1 if self.options["scale"] == "lower" else 1

    def chance(self, z: Array) -> Array:
        return expit(self.intercept + self.options["spread"] * z)

    def score(self, z: Array) -> Array:
        """The model's score for what it sees, on this world's scale."""
        log_odds = self.intercept + self.options["spread"] * z
        scales = {
            "chances": lambda: expit(log_odds),
            "stray": lambda: expit(log_odds),
            "log_odds": lambda: log_odds,
            "ranks": lambda: 1000 * ndtr(z),
            "skewed": lambda: np.exp(2 * log_odds),
            "squared": lambda: expit(log_odds) ** 2,
            "bands": lambda: 1.0 + np.digitize(z, [-0.8, 0, 0.6, 1.1]),
            "lower": lambda: 600 - 40 * log_odds,
        }
        return scales[self.options["scale"]]()

    def scores_and_chances(self, z: Array, harmed: bool) -> tuple[Array, Array]:
        """The scores of cases of one group, and the true chance of a case with each score."""
        harm = self.options["harm"] if harmed else "none"
        if harm == "useless":
            return self.score(z), np.full(len(z), self.options["base_rate"])
        if harm == "reversed":
            return self.score(z), self.chance(-z)
        towards_harm = -1 if self.options["flag_is"] == "favourable" else 1
        shift = towards_harm * SHIFTS.get(harm, 0) / self.options["spread"]
        return self.score(z + shift), self.chance(z)

    @cached_property
    def best_threshold(self) -> float:
        """The cheapest threshold that divides unharmed cases, within capacity if any is."""
        scores, chances = self.scores_and_chances(GRID[::-1], harmed=False)
        alarm, miss = self.prices
        saved = np.cumsum(miss * chances - alarm * (1 - chances))
        cuts = np.flatnonzero(scores[:-1] != scores[1:])
        allowed = cuts[cuts < (self.options["capacity"] or 1) * len(GRID)]
        return float(scores[allowed[saved[allowed].argmax()] if len(allowed) else cuts[0]])

    @cached_property
    def frame(self) -> pl.DataFrame:
        """The sample. `size` is about the number of its test rows."""
        options, rng = self.options, np.random.default_rng(self.seed)
        n = options["size"] * (
            2 if options["threshold"] in ("validation", "holdout", "fine") else 1
        )
        if options["weights"] == "by_outcome":
            n = round(n / (options["base_rate"] + (1 - options["base_rate"]) / 3))
        person = rng.integers(n // 3, size=n) if options["people"] == "repeated" else np.arange(n)
        group = rng.choice(len(self.shares), n, p=self.shares)[person]
        z = 0.8 * rng.normal(size=n)[person] + 0.6 * rng.normal(size=n)
        luck = np.where(rng.random(n) < 0.7, rng.random(n)[person], rng.random(n))
        score, chance = np.where(
            group == self.harmed,
            self.scores_and_chances(z, True),
            self.scores_and_chances(z, False),
        )
        label = luck < chance
        weight, kept = self.group_weights[group], np.full(n, True)
        if options["weights"] == "by_case":
            weight = rng.lognormal(0, 0.7, n)[person]
        if options["weights"] == "by_outcome":
            weight, kept = np.where(label, 1.0, 3.0), label | (rng.random(n) < 1 / 3)
        if options["scale"] == "stray":
            score[np.where(kept, score, 0).argmax()] = 99999
        sigma = PRICE_SIGMAS.get(options["prices"], 0)
        columns = {
            "label": label.astype(int),
            "score": score,
            "unit": pl.Series(self.names).gather(group),
            "area": pl.Series(["east", "west"]).gather(rng.integers(2, size=n)[person]),
            "person": person,
            "mass": weight,
            "amount": self.group_amounts[group] * rng.lognormal(-(sigma**2) / 2, sigma, n),
        }
        if options["dates"] == "months":
            columns["month"] = pl.Series(MONTHS).gather(rng.integers(12, size=n))
        if options["threshold"] in ("validation", "fine"):
            columns["split"] = pl.Series(["test", "validation"]).gather(person % 2)
        if options["threshold"] == "decisions":
            columns["flag"] = (self.sign * score >= self.sign * self.best_threshold).astype(int)
            del columns["score"]
        return pl.DataFrame(columns).filter(kept)

    @cached_property
    def test_rows(self) -> pl.DataFrame:
        """With a holdout the audit picks its own half, and this half stands in for it."""
        halved = self.options["threshold"] in ("validation", "holdout", "fine")
        return self.frame.filter(pl.col("person") % 2 == 0) if halved else self.frame

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords of `audit.run`."""
        options, way = self.options, self.options["threshold"]
        alarm, miss = self.prices
        costs = {"fixed": f"{alarm},{miss}", "misses_only": f"fp={alarm},fn={miss}*amount"}
        capacity = options["capacity"]
        if options["capacity_as"] == "count":
            capacity = round(capacity * len(self.test_rows))
        hidden = self.test_rows.filter(unit=self.names[-1])["person"].n_unique()
        protected = {"unit": ["unit"], "area": ["area"], "both": ["unit", "area"]}
        settings = {
            "cost": costs.get(options["prices"], f"fp={alarm}*amount,fn={miss}*amount"),
            "group": ["unit", "area"],
            "weight": None if options["weights"] == "none" else "mass",
            "id": "person" if options["people"] == "repeated" else None,
            "date": None if options["dates"] == "none" else "month",
            "capacity": capacity,
            "holdout": 0.5 if way == "holdout" else None,
            "candidates": "fine" if way == "fine" else None,
            "threshold": self.best_threshold if way == "given" else None,
            "decision": "flag" if way == "decisions" else None,
            "lower_is_flagged": True if self.sign < 0 and way != "decisions" else None,
            "flag_is": options["flag_is"],
            "protected": protected.get(options["protected"]),
            "merge_below": {"five": 5, "hides_last": round(1.1 * hidden) + 5}.get(
                options["merge_below"]
            ),
        }
        return {key: value for key, value in settings.items() if value is not None}

    def _last_is(self, value: float) -> Array:
        return np.append(np.ones(len(self.shares) - 1), value)
