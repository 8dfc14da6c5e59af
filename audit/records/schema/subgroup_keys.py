"""Naming, matching and grouping subgroups."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel

from audit.records.schema.base import Key, Keyed, Named
from audit.text import CROSS, fold


def members(subgroups: Sequence[Named]) -> dict[str, list[int]]:
    """By axis, the places of its subgroups."""
    runs = itertools.groupby(range(len(subgroups)), key=lambda place: subgroups[place].axis)
    return {axis: list(places) for axis, places in runs}


def joined(names: Iterable[Sequence[str]]) -> list[str]:
    """Each name's parts as one text. Where two would read alike, quotes tell them apart."""
    parts = list(names)
    plain = [CROSS.join(name) for name in parts]
    copies = Counter(plain)
    return [
        text if copies[text] == 1 else CROSS.join(f'"{p}"' if "×" in p else p for p in name)
        for text, name in zip(plain, parts, strict=True)
    ]


def fields(kind: type[BaseModel], value: BaseModel) -> dict[str, Any]:
    """Only what was counted is taken, so that no stored conclusion can vouch for itself."""
    return {name: getattr(value, name) for name in kind.model_fields}


def only_name(subgroup: Named) -> Named:
    return Named(axis=subgroup.axis, group=subgroup.group)


def only_key(subgroup: Keyed) -> Keyed:
    return Keyed(**fields(Keyed, subgroup))


def identity(parts: Key) -> frozenset[tuple[str, str]]:
    """Equal for one subgroup in two audits, whatever its spelling and its columns' order."""
    return frozenset((fold(part.column), fold(part.value)) for part in parts)
