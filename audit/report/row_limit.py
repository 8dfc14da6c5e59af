"""Which rows to show where there is no room for all."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from audit.records.schema import Named

N = TypeVar("N", bound=Named)
T = TypeVar("T")


class Selection(NamedTuple, Generic[N]):
    """The subgroups that a table or chart has room for, and how many others there are."""

    rows: list[N]
    left_out: int


def select(subgroups: Sequence[N], most: int | None, rank: Callable[[N], Any]) -> Selection[N]:
    """Returns the first `most` by `rank`, in the order in which they were given."""
    if most is None or len(subgroups) <= most:
        return Selection(list(subgroups), 0)
    kept = {subgroup.key for subgroup in sorted(subgroups, key=rank)[:most]}
    return Selection([s for s in subgroups if s.key in kept], len(subgroups) - most)


def spaced(points: Sequence[T], about: int, needed: Callable[[T], bool]) -> list[T]:
    """Returns about so many points, evenly spaced, and those that must be there."""
    step = -(-len(points) // about)
    return [point for place, point in enumerate(points) if place % step == 0 or needed(point)]
