"""Worlds in which a model estimates an amount. Their truth is read from a very large sample."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# The first of each is the plain case.
OPTIONS: dict[str, list[Any]] = {
    "shape": ["prices", "skewed", "very_skewed", "whole_days", "signed", "mostly_zero"],
    "size": [10_000, 300, 1_000, 3_000, 30_000],
    "costs": [(1, 1), (1, 4), (3, 1)],
    "relative": [False, True],
    "groups": ["even", "one_small", "unlike_sizes"],
    "weights": ["none", "uneven"],
    "people": ["once", "repeated"],
    "holdout": [False, True],
    "dates": ["none", "none", "months"],
    "harm": ["none", "none", "none", "none", "shuffled", "constant", "high", "low"],
}
NOISE = {"prices": 0.2, "skewed": 0.6, "very_skewed": 1.1, "whole_days": 0.4, "mostly_zero": 1.0}
NAMES = np.array(["north", "south", "east", "west"])
TRUTH_ROWS = 200_000


def cheapest(amounts: Floats, weights: Floats, over: float, under: float) -> float:
    order = amounts.argsort()
    reached = weights[order].cumsum()
    return float(amounts[order][np.searchsorted(reached, reached[-1] * under / (over + under))])


def loss(estimates: Any, amounts: Floats, over: float, under: float) -> Floats:
    return np.asarray(np.maximum(over * (estimates - amounts), under * (amounts - estimates)))


@dataclass(frozen=True)
class AmountWorld:
    """Unharmed, the model gives each case its cheapest amount, or its mean where most are 0."""

    seed: int
    options: dict[str, Any]

    @classmethod
    def draw(cls, seed: int, **fixed: Any) -> "AmountWorld":
        random = np.random.default_rng([seed, 1])
        options = {name: each[random.integers(len(each))] for name, each in OPTIONS.items()} | fixed
        options["relative"] &= options["shape"] not in ("signed", "mostly_zero")
        if options["shape"] == "signed" and options["groups"] == "unlike_sizes":
            options["groups"] = "even"
        return cls(seed, options)

    @property
    def settings(self) -> dict[str, Any]:
        o = self.options
        return {
            "cost": "over={},under={}".format(*o["costs"]),
            "group": ["region", "sex"],
            "relative": o["relative"],
            "weight": "w" if o["weights"] != "none" else None,
            "id": "person" if o["people"] != "once" else None,
            "holdout": 0.5 if o["holdout"] else None,
            "date": "month" if o["dates"] != "none" else None,
        }

    @cached_property
    def frame(self) -> pl.DataFrame:
        return self.cases(self.options["size"], np.random.default_rng([self.seed, 2]))

    def cases(self, n: int, random: np.random.Generator) -> pl.DataFrame:
        o, shape = self.options, self.options["shape"]
        person = np.arange(n) // (3 if o["people"] == "repeated" else 1)
        shares = [0.32, 0.32, 0.31, 0.05] if o["groups"] == "one_small" else None
        region, sex = random.choice(4, n, p=shares)[person], random.integers(2, size=n)[person]
        signal = random.normal(size=n)[person]
        noise = 0.6 * random.normal(size=n)[person] + 0.8 * random.normal(size=n)
        over, under = o["costs"]
        grid = np.random.default_rng(0).normal(size=TRUTH_ROWS)
        if shape == "signed":
            label = 100 * signal + 40 * noise
            score = 100 * signal + 40 * cheapest(grid, np.ones_like(grid), over, under)
        else:
            sigma = NOISE[shape]
            scale = np.where((region == 0) & (o["groups"] == "unlike_sizes"), 20, 1)
            level = scale * 30 * np.exp(max(0.7, 1.2 * sigma) * signal)
            label, factors = level * np.exp(sigma * noise), np.exp(sigma * grid)
            stakes = 1 / factors if o["relative"] else np.ones_like(grid)
            score = level * cheapest(factors, stakes, over, under)
        if shape == "whole_days":
            label, score = np.ceil(label), np.ceil(score)
        if shape == "mostly_zero":
            chance = [0.03, 0.1, 0.3, 0.45][self.seed % 4]
            label, score = label * (random.random(n) < chance), chance * level * factors.mean()
        own, size = region == 3, [0.3, 0.6, 1.2][self.seed % 3] * NOISE.get(shape, 1)
        shift = 32 * size if shape == "signed" else score * np.expm1(size)
        harmed = {
            "none": score,
            "shuffled": random.permutation(score),
            "constant": np.full(n, np.median(score[own]) if own.any() else 1),
            "high": score + shift,
            "low": score - shift if shape == "signed" else score * np.exp(-size),
        }[o["harm"]]
        weights = np.exp(0.7 * random.normal(size=n))[person] if o["weights"] != "none" else 1.0
        columns = {"label": label, "score": np.where(own, harmed, score), "region": NAMES[region]}
        month = [f"2025-{month:02}" for month in range(1, 13)]
        columns |= {"sex": np.array(["f", "m"])[sex], "month": random.choice(month, n)}
        return pl.DataFrame(columns | {"person": person, "w": weights * np.ones(n)})

    def truth(self) -> dict[str, Any]:
        """A harm is material in a tenth of the cases: a loss of over a tenth of the baseline's
        cost, or a lean of two fifths of the mean error.
        """
        o, cases = self.options, self.cases(TRUTH_ROWS, np.random.default_rng([self.seed, 3]))
        y, s, own = (cases[c].to_numpy() for c in ("label", "score", "region"))
        own, is_zero = own == NAMES[3], o["shape"] == "mostly_zero"
        stake = 1 / y if o["relative"] else np.ones_like(y)
        level = np.ones_like(y) if o["relative"] or o["shape"] == "signed" else y
        baseline = loss(cheapest(y[own], stake[own], *o["costs"]), y[own], *o["costs"])
        saved = 1 - loss(s[own], y[own], *o["costs"]) @ stake[own] / (baseline @ stake[own] or 1)
        leans = [((s - y) * stake)[side].sum() / level[side].sum() for side in (own, ~own)]
        lean = abs(leans[0] - leans[1]) / (abs(s - y) @ stake / level.sum())
        is_harmed, is_large = o["harm"] != "none", own.mean() > 0.1
        harms = ["loss"] * int(saved < -0.1 and not is_zero) + ["lean"] * int(lean > 0.4)
        harms = harms if is_harmed else []
        smaller = ["lean" if lean > 0.2 else "loss"] * int(
            lean > 0.2 or (saved < 0 and not is_zero)
        )
        sound = not is_harmed and not is_zero and saved > 0.15
        units = o["size"] * own.mean() / (2 if o["holdout"] else 1)
        units /= (3 if o["people"] != "once" else 1) * (1.63 if o["weights"] != "none" else 1)
        return {
            "sound": bool(sound),
            "ample": bool(sound and units >= 2000),
            "material": harms if is_large else [],
            "smaller": smaller if is_harmed and not (harms and is_large) else [],
            "zeros": is_zero and not is_harmed,
        }
