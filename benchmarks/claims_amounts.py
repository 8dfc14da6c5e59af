"""For amounts: how often the gain's range holds, and how often a lean or a decline is claimed."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import polars as pl

import audit
from audit.records.schema import Amounts, CountedSaving
from audit.tasks.amounts.figures import gains
from benchmarks.amount_worlds import OPTIONS, TRUTH_ROWS, AmountWorld, cheapest, loss

Rates = Iterator[tuple[str, float]]
PLAIN = {name: values[0] for name, values in OPTIONS.items()}
SHAPES = ["prices", "skewed", "very_skewed", "whole_days", "signed"]


def _saving(y: Any, s: Any, w: Any, costs: tuple[int, int], relative: bool) -> CountedSaving:
    stake = w / y if relative else w
    x = stake * (loss(cheapest(y, stake, *costs), y, *costs) - loss(s, y, *costs))
    sides = {"weight": w, "saved": x.clip(0), "lost": (-x).clip(0)}
    sums = {name: Amounts(total=each.sum(), squares=each @ each) for name, each in sides.items()}
    return CountedSaving(n=len(y), people=None, **sums)


def coverage(sizes: tuple[int, ...]) -> Callable[[int], Rates]:
    def simulate(draws: int) -> Rates:
        kinds = SHAPES, OPTIONS["costs"], [False, True], OPTIONS["weights"], [False, True]
        for shape, costs, relative, weights, is_useless in itertools.product(*kinds):
            if relative and shape == "signed":
                continue
            fixed = {"shape": shape, "costs": costs, "relative": relative, "weights": weights}
            random = np.random.default_rng(0)
            cases = AmountWorld.draw(0, **PLAIN | fixed).cases(2 * TRUTH_ROWS, random)
            y, s, w = (cases[name].to_numpy() for name in ("label", "score", "w"))
            s = random.permutation(s) if is_useless else s
            truth = gains([_saving(y, s, w, costs, relative)], [True])[0]["gain"]
            for n in sizes:
                picks = random.integers(len(y), size=(draws, n))
                found = [_saving(y[at], s[at], w[at], costs, relative) for at in picks]
                ranges = gains(found, [False] * draws)
                held = sum(each["gain_low"] <= truth <= each["gain_high"] for each in ranges)
                yield f"{n} cases, {fixed}{', useless' * is_useless}", held / draws

    return simulate


def _codes(world: AmountWorld, frame: pl.DataFrame, **more: Any) -> set[str]:
    return {found.code for found in audit.run(frame, **world.settings | more).findings}


def _each_shape(found: Callable[[AmountWorld], bool], **fixed: Any) -> Callable[[int], Rates]:
    def simulate(draws: int) -> Rates:
        for shape in ("prices", "skewed", "signed"):
            options = PLAIN | {"shape": shape, "size": 4_000} | fixed
            worlds = (AmountWorld.draw(3 * seed + 1, **options) for seed in range(draws))
            yield shape, sum(map(found, worlds)) / draws

    return simulate


def _has(code: str) -> Callable[[AmountWorld], bool]:
    return lambda world: code in _codes(world, world.frame)


def _since(world: AmountWorld) -> list[str]:
    """Returns the dates of the declines found, where any harm starts in October."""
    sound = AmountWorld(world.seed, world.options | {"harm": "none"}).frame
    is_late = pl.col("month") >= "2025-10"
    frame = pl.concat([sound.filter(~is_late), world.frame.filter(is_late)])
    found = audit.run(frame, **world.settings | {"date": "month"}).to_dict()["findings"]
    return [each["figures"]["since"] for each in found if each["code"] == "worse_since"]


def _is_worse(world: AmountWorld) -> bool:
    return bool(_since(world))


def _is_dated(world: AmountWorld) -> bool:
    return _since(world)[:1] == ["2025-10"]


def _since_last_audit(world: AmountWorld) -> bool:
    before = AmountWorld(world.seed + 3, world.options | {"harm": "none"})
    previous = audit.run(before.frame, **before.settings)
    return "changes_worse" in _codes(world, world.frame, previous=previous)


def _too_low(world: AmountWorld) -> bool:
    score = pl.col("score")
    lower = score - 40 if world.options["shape"] == "signed" else score * 0.6
    return "adjustment_remedy" in _codes(world, world.frame.with_columns(lower))


BROKEN = {"harm": "shuffled"}
CHECKS = [
    ("The gain's range holds, in 300 or 1,000 cases", coverage((300, 1000)), 400, 0.8, 1),
    ("The gain's range holds, in 30 or 100 cases", coverage((30, 100)), 400, 0.7, 1),
    ("A lean is claimed where there is none", _each_shape(_has("uneven_lean")), 60, 0, 0.05),
    ("A lean is found", _each_shape(_has("uneven_lean"), harm="high"), 30, 0.8, 1),
    ("A remedy is offered to a sound model", _each_shape(_has("adjustment_remedy")), 60, 0, 0.05),
    ("A remedy is offered to one that runs low", _each_shape(_too_low), 30, 0.8, 1),
    ("A steady year is called worse", _each_shape(_is_worse), 60, 0, 0.02),
    ("A failure is found, and dated to its month", _each_shape(_is_dated, **BROKEN), 30, 0.5, 1),
    ("A like audit is called worse than the last", _each_shape(_since_last_audit), 60, 0, 0.05),
    ("A failure since the last is found", _each_shape(_since_last_audit, **BROKEN), 30, 0.8, 1),
]
