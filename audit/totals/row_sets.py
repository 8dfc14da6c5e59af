"""Dividing the parsed rows into sets, and giving each row the figures of its own set."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import narwhals as nw

from audit.inputs.table import Frame, Table, wrapped
from audit.totals.confusion_tables import EVERYONE
from audit.totals.count_arrays import Tally
from audit.totals.person_sums import grouping
from audit.totals.subgroups import Subgroups


@dataclass(frozen=True)
class RowSets:
    """Sets that share no row. `places` has the set for each value of the columns `keys`."""

    table: Table
    rows: Frame
    keys: tuple[str, ...]
    places: Mapping[tuple[Any, ...], int]

    @classmethod
    def whole(cls, table: Table, rows: Frame) -> "RowSets":
        return cls(table, rows, (), {(): EVERYONE})

    def by_period(self, periods: int) -> "RowSets":
        """Set s in period p becomes s · periods + p."""
        own = self.places.items()
        found = {(*key, at): place * periods + at for key, place in own for at in range(periods)}
        return RowSets(self.table, self.rows, (*self.keys, "period"), found)

    def placed(self, **figures: Mapping[int, float]) -> Frame:
        """The rows with their `place` and its `figures`, less any whose set has no figures."""
        found = [
            dict(zip(self.keys, key, strict=True))
            | {"place": place}
            | {name: float(each[place]) for name, each in figures.items()}
            for key, place in self.places.items()
            if all(place in each for each in figures.values())
        ]
        if not self.keys:
            return self.rows.with_columns(**{name: nw.lit(v) for name, v in found[0].items()})
        return self.rows.join(_small_frame(self.rows, found), on=list(self.keys))


def each_axis(tally: Tally, rows: Frame, subgroups: Subgroups) -> Iterator[RowSets]:
    """Yields everyone, and then the subgroups of each axis."""
    table = tally.layout.table
    yield RowSets.whole(table, rows)
    for _, group, own in grouping(tally, subgroups):
        if places := {(raw,): place for raw, place in own.items()}:
            yield RowSets(table, rows.with_columns(grp=group), ("grp",), places)


def _small_frame(like: Frame, rows: list[dict[str, Any]]) -> Frame:
    """These rows, in the engine that holds `like`."""
    native: Any = like.to_native()
    if like.implementation.is_polars():
        import polars as pl

        return wrapped(pl.LazyFrame(rows))
    types = {str: "string", int: "int", float: "double"}
    columns = {name: types[type(value)] for name, value in rows[0].items()}
    if like.implementation.is_duckdb():
        import duckdb

        texts = (duckdb.ConstantExpression(json.dumps(each)) for each in (rows, [columns]))
        listed = duckdb.FunctionExpression("from_json", *texts).alias("listed")
        return wrapped(native.limit(1).select(listed).project("unnest(listed, recursive := true)"))
    from pyspark.sql import functions

    schema = f"array<struct<{','.join(f'{name}:{kind}' for name, kind in columns.items())}>>"
    array = functions.from_json(functions.lit(json.dumps(rows)), schema)
    return wrapped(native.sparkSession.range(1).select(functions.inline(array)))
