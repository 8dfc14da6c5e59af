"""How often a year with a report each month cries wolf, and how often it finds a dead score."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

import audit
from benchmarks.worlds import MONTHS, World

Rates = Iterator[tuple[str, float]]
Year = tuple[pl.DataFrame, dict[str, Any]]
STEADY = {"harm": "none", "size": 10_000, "dates": "months", "capacity_as": "share"}
CHANNELS = np.array(["branch", "phone", "web"])
SETTINGS = {"cost": "1,4", "threshold": 0.2, "group": "channel", "date": "month"}


def make_year(
    seed: int,
    each: int = 150,
    dead_from: int = 12,
    harder: float = 0,
    new_mix: bool = False,
) -> pl.DataFrame:
    """A calibrated score, with `each` cases a month in each channel.

    From the month numbered `dead_from`, it says nothing on the web. From July, the log-odds of all
    cases can rise by `harder`, or the web, whose cases are harder, can grow to 70% of them.
    """
    random, n = np.random.default_rng(seed), 36 * each
    month, channel = np.arange(n) % 12, np.arange(n) // 12 % 3
    if new_mix:
        channel = np.where(month < 6, channel, random.choice(3, n, p=[0.15, 0.15, 0.7]))
    spread = np.where(new_mix & (channel == 2), 0.9, 1.7)
    chance = expit(-1.4 + harder * (month >= 6) + spread * random.normal(size=n))
    score = np.where((channel == 2) & (month >= dead_from), random.permutation(chance), chance)
    columns = {"label": (random.random(n) < chance) * 1, "score": score.round(4)}
    return pl.DataFrame(columns | {"channel": CHANNELS[channel], "month": np.take(MONTHS, month)})


def worse_since(frame: pl.DataFrame, settings: dict[str, Any]) -> list[dict[str, Any]]:
    findings = audit.run(frame, **settings).to_dict()["findings"]
    return [each for each in findings if each["code"] == "worse_since"]


def _is_ever_worse(frame: pl.DataFrame, settings: dict[str, Any]) -> bool:
    so_far = (frame.filter(pl.col("month") <= month) for month in MONTHS[1:])
    return any(worse_since(cases, settings) for cases in so_far)


def _mixed(seed: int) -> Year:
    world = World.draw(seed, **STEADY, merge_below="none")
    return world.frame, world.settings


def steady(draws: int) -> Rates:
    years: dict[str, Callable[[int], Year]] = {
        "mixed options": _mixed,
        "a new mix": lambda seed: (make_year(seed, 500, new_mix=True), SETTINGS),
        "harder cases": lambda seed: (make_year(seed, 500, harder=0.8), SETTINGS),
    }
    for name, year in years.items():
        yield name, sum(_is_ever_worse(*year(seed)) for seed in range(draws)) / draws


@cache
def _months_off(start: int, seed: int) -> float:
    found = worse_since(make_year(seed, dead_from=start), SETTINGS)
    web = [f for f in found if [s["group"] for s in f["subgroups"]] == ["web"]]
    return abs(MONTHS.index(web[0]["figures"]["since"]) - start) if web else np.inf


def _within(months: float) -> Callable[[int], Rates]:
    def rates(draws: int) -> Rates:
        for start in (3, 6, 9):
            off = [_months_off(start, seed) for seed in range(draws)]
            yield f"from {MONTHS[start]}", sum(each <= months for each in off) / draws

    return rates


def _ratio_falls(seed: int, later_rate: float, later_all: float = 1) -> bool:
    """Of 300 cases a month in each of three groups, 40% are hired. One group's rate may fall."""
    random, n = np.random.default_rng(seed), 10_800
    month, group = np.arange(n) % 12, np.arange(n) // 12 % 3
    rate = np.where(month < 9, 0.4, np.where(group == 2, later_rate, 0.4) * later_all)
    columns = {"hired": (random.random(n) < rate) * 1, "channel": CHANNELS[group]}
    frame = pl.DataFrame(columns | {"month": np.take(MONTHS, month)})
    options = {"decision": "hired", "flag_is": "favourable", "group": "channel", "date": "month"}
    return bool(audit.impact(frame, **options).to_dict()["timeline"]["shifts"])


def steady_ratio(draws: int) -> Rates:
    for name, times in {"steady": 1, "everyone's rate halves": 0.5}.items():
        yield name, sum(_ratio_falls(seed, 0.4, times) for seed in range(draws)) / draws


def fallen_ratio(draws: int) -> Rates:
    yield "to 0.65", sum(_ratio_falls(seed, 0.26) for seed in range(draws)) / draws


CHECKS = [
    ("A score that stops working is found", _within(12), 100, 0.95, 1),
    ("It is dated within a month", _within(1), 100, 0.9, 1),
    ("A steady impact ratio is said to fall", steady_ratio, 200, 0, 0.02),
    ("A fall in an impact ratio is found", fallen_ratio, 100, 0.8, 1),
    ("With a report each month, a steady model is called worse", steady, 150, 0, 0.05),
]
