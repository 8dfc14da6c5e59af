"""Sums over the groups of an estimated axis, in each of which a case counts by its chance."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np

from audit.errors import AuditError
from audit.inputs.group_chances import ROUNDING
from audit.inputs.table import Frame, Table
from audit.inputs.unknown_groups import UnknownValues
from audit.records.schema import ChanceAxis, CountedMean, Keyed, Part, Withheld
from audit.stats.costs import Floats
from audit.stats.scaled import GroupMeans
from audit.text import MISSING, quoted
from audit.totals.column_layout import Layout
from audit.totals.subgroups import POOL


@dataclass(frozen=True)
class Chances:
    """One estimated axis of one table. Its last two groups are the remainder and the unknown."""

    table: Table
    planned: ChanceAxis
    columns: list[str]
    unknown: UnknownValues

    @classmethod
    def each_axis(cls, layout: Layout) -> list["Chances"]:
        pairs = zip(layout.plan.estimated, layout.chances, strict=True)
        return [cls(layout.table, *pair, layout.unknown) for pair in pairs]

    @property
    def names(self) -> list[Keyed]:
        axis, groups = self.planned.axis, [part.value for part in self.planned.groups]
        return [
            Keyed(
                axis=axis,
                group=group,
                parts=(Part(column=axis, value=group),),
                taken_as_unknown=self.unknown.adds(axis, group),
            )
            for group in (*groups, POOL, MISSING)
        ]

    def added_to(self, rows: Frame, prefix: str = "p") -> Frame:
        """Returns parsed rows with p0, p1, …: each group's chance. They add up to exactly 1.

        An empty chance is 0 if the others leave no room for it. Otherwise the group is unknown.
        """
        given, total = [nw.col(f"q_{column}") for column in self.columns], nw.col("q_total")
        is_whole = total >= 1 - ROUNDING
        has_gap = nw.any_horizontal(*(each.is_null() for each in given), ignore_nulls=True)
        is_known = (is_whole | ~has_gap).cast(nw.Float64)
        rows = rows.with_columns(q_total=nw.sum_horizontal(*given))
        rows = rows.with_columns(q_scale=nw.when(is_whole).then(1 / total).otherwise(is_known))
        chances = [each.fill_null(0.0) * nw.col("q_scale") for each in given]
        chances += [nw.when(is_whole).then(0.0).otherwise((1 - total) * is_known), 1 - is_known]
        named = {f"{prefix}{k}": each.cast(nw.Float64) for k, each in enumerate(chances)}
        return rows.with_columns(**named)

    def products(
        self, rows: Frame, amounts: Mapping[str, nw.Expr], keys: Mapping[str, nw.Expr]
    ) -> dict[tuple[Any, ...], dict[str, Floats]]:
        """Returns, for each value of the `keys`, each amount's Σ amount · p · pᵀ.

        The chances p add up to 1, so a row of that matrix adds up to the group's Σ amount · p.
        """
        size, keys = len(self.columns) + 2, keys or {"everyone": nw.col("rows")}
        pairs = list(itertools.combinations_with_replacement(range(size - 1), 2))
        pairs.append((size - 1, size - 1))  # an unknown case is in no other group
        chances = [f"p{k}" for k in range(size)]
        rows = self.added_to(rows).select(*chances, **keys, **amounts)
        sums = {
            f"{name}_{j}_{k}": nw.col(name) * nw.col(f"p{j}") * nw.col(f"p{k}")
            for name in amounts
            for j, k in pairs
        }
        query = rows.select(*keys, **sums).group_by(*keys).agg(nw.col(*sums).sum())
        found, (j, k) = {}, np.transpose(pairs)
        for row in sorted(self.table.fetch(query)):
            matrices = np.zeros((len(amounts), size, size))
            values = np.reshape(row[len(keys) :], (len(amounts), -1))
            matrices[:, j, k] = matrices[:, k, j] = values
            found[row[: len(keys)]] = dict(zip(amounts, matrices, strict=True))
        return found

    def check_apart(self, weights: Floats) -> None:
        """Refuses chances that can't tell the groups apart. `weights` is Σ weight · p · pᵀ."""
        held = np.flatnonzero(weights.diagonal())
        scale = weights.diagonal()[held] ** -0.5
        if np.linalg.eigvalsh(weights[np.ix_(held, held)] * np.outer(scale, scale))[0] < 1e-9:
            raise AuditError(
                f"The --chances of {quoted(self.planned.axis)} can't tell its groups apart: they "
                "are the same for all cases, or one follows from the others. Give each case's own "
                "chances, or fewer groups."
            )


class EstimatedMeans:
    """One axis's sums of some y. `amounts` has each row's `cases`, `y` and `y_squared`.

    Where y is 0 or 1, it is its own square, and the last may be left out.
    """

    def __init__(self, chances: Chances, rows: Frame, amounts: Mapping[str, nw.Expr]) -> None:
        [sums] = chances.products(rows, amounts, {}).values()
        chances.check_apart(sums["cases"])
        self.names, self.cases, self.y = chances.names, sums["cases"], sums["y"]
        self.squares = sums.get("y_squared", self.y)

    def scaled(self, own: Keyed, reference: Keyed | None) -> CountedMean | None:
        cases, groups = self.cases, [name.group for name in self.names]
        means = GroupMeans.of(cases, cases, self.y, [cases, self.y, self.squares])
        rivals = [groups.index(reference.group)] if reference else []
        return means.against([groups.index(own.group)], rivals)


def withhold(subgroups: Iterable[Any], least: int | None) -> list[Withheld]:
    """Returns, by axis, the cases of the estimated groups that are under --merge-below."""
    cases = Counter[str]()
    for each in subgroups:
        cases[each.axis] += each.n if each.n < (least or 0) else 0
    return [Withheld(axis=axis, n=n) for axis, n in cases.items() if n]
