"""How often a second audit is called worse, over the tournament's mix of options."""

from collections.abc import Callable, Iterator
from typing import Any

import audit
from benchmarks.worlds import World

Rates = Iterator[tuple[str, float]]
STEADY = {
    "harm": "none",
    "size": 2000,
    "merge_below": "none",
    "threshold": "given",
    "dates": "none",
}


def _is_worse(earlier: World, later: World, change: Callable[[Any], Any] = lambda f: f) -> bool:
    previous = audit.run(earlier.frame, **earlier.settings)
    found = audit.run(change(later.frame), **earlier.settings, previous=previous).to_dict()
    return "changes" in found["assessment"]["answers"]


def _pairs(draws: int, **fixed: Any) -> Iterator[tuple[World, World]]:
    """Two samples of each world."""
    for seed in range(draws):
        world = World.draw(seed, **STEADY | fixed, capacity_as="share")
        yield world, World(seed + 10**6, world.options)


def _half_of_the_positives(frame: Any) -> Any:
    return frame.filter((frame["label"] == 0) | (frame["person"] % 2 == 0))


def steady(draws: int) -> Rates:
    yield "the same population", sum(_is_worse(*pair) for pair in _pairs(draws)) / draws
    fewer = (_is_worse(*pair, _half_of_the_positives) for pair in _pairs(draws, capacity=None))
    yield "half as many positives", sum(fewer) / draws


def broken(draws: int) -> Rates:
    """The score stops working for 45% of 2,000 cases, of which 40% are positive."""
    harm = {"harm": "useless", "harmed": "last"}
    pairs = _pairs(draws, groups="two", base_rate=0.4, costs="balanced", capacity=None)
    found = (_is_worse(then, World(now.seed, now.options | harm)) for then, now in pairs)
    yield "a useless score in one group", sum(found) / draws


CHECKS = [
    ("With mixed options, a steady model is called worse", steady, 150, 0, 0.05),
    ("With mixed options, a score that stops working is found", broken, 60, 0.8, 1),
]
