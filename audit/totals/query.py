"""The count query, the same on every engine: axis, group, split, label, score cell → sums."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import narwhals as nw
import numpy as np

from audit.inputs.first_rows import fractional
from audit.inputs.table import Frame, text, unpivot, wrapped
from audit.stats.costs import Floats, Ints
from audit.totals.count_columns import whole
from audit.totals.holdout import copies
from audit.totals.packed_keys import PACKED, unpack
from audit.totals.parsed_rows import ParsedRows, period_of
from audit.totals.score_bins import Cuts, edges_passed

MOST_IN_A_BUNDLE, MOST_JOINT_CELLS = 100, 1_000_000
MONTH = len("2025-01")
VARIANT_KEYS = ("decision", "state", "cut", "period")
Variant = Mapping[str, nw.Expr]


class CountCell(NamedTuple):
    """Rows that are equal in every audited column but the score. Text is as in the data."""

    axis: int
    group: str
    variant: int = 0  # which model, or which pair of rules
    split: str = "test"
    label: str = ""
    decision: str = ""
    state: int = 0  # ABSENT or UNREADABLE, without a score
    aside: bool = False
    young: bool = False
    period: int = 0
    fault: int = 0
    lacks: bool = False
    rows: int = 0
    n: int = 0


@dataclass(frozen=True)
class CountResult:
    """A count's result. Each entry holds the rows of one cell that fall in one score bin."""

    cells: list[CountCell]
    cell_of: Ints  # for each entry
    amounts: dict[str, Floats]  # for each entry

    def __len__(self) -> int:
        return len(self.cell_of)

    def amount(self, name: str) -> Floats:
        """Of each entry. Absent weights are 1 for each case, and absent scores are 0."""
        if name in self.amounts:
            return self.amounts[name]
        return self.amounts["n"] * name.startswith("w")


@dataclass(frozen=True)
class Query:
    parsed: ParsedRows
    cuts: Sequence[Cuts]  # for each model
    together: bool  # first group by all axes at once: much faster for few, ruinous for many
    sizes: Sequence[int]  # about how many groups each axis has
    dated: Sequence[nw.Expr] | None = None  # in a count by period: the conditions on its rows
    has_axes: bool = True

    def by_model(self, most: int) -> CountResult:
        return self.count(self._models(), most)

    def by_period(
        self, edges: Sequence[float], only: Sequence[nw.Expr], axes: bool = True
    ) -> CountResult:
        """The count of `only` some rows by period, with score bins divided at `edges`."""
        calendar = self.parsed.layout.survey_dates()
        periods, is_monthly = len(calendar.starts), calendar.unit == "month"
        cells = math.prod([*self.sizes, periods, len(edges) + 1, 2]) if axes else 0
        cuts = [Cuts.at(edges, None) if axes else self.cuts[0]]
        query = replace(
            self, cuts=cuts, together=cells <= MOST_JOINT_CELLS, dated=only, has_axes=axes
        )
        period = period_of(calendar, nw.col("period"), MONTH) if is_monthly else nw.col("period")
        return query.count([{**query._models()[0], "period": period}])

    def _models(self) -> list[Variant]:
        columns = self.summed.collect_schema().names()
        return [
            {
                name: text(column) if name == "decision" else nw.col(column)
                for name in ("decision", "state", "cut", "low", "high", "fraction", "score")
                if (column := f"{name}{model}") in columns
            }
            for model in range(len(self.cuts))
        ]

    def count(
        self, variants: Sequence[Variant], most: int | None = None, only: nw.Expr | None = None
    ) -> CountResult:
        """One pass, in which each row is counted once for each variant and each axis."""
        parsed, frame = self.parsed, self.summed
        names = list(dict.fromkeys(name for variant in variants for name in variant))
        if len(variants) > 1:
            frame = copies(frame, len(variants))
        keys = {key: text(key) if key in ("split", "label") else nw.col(key) for key in parsed.keys}
        keys |= {"variant": nw.col("copy")} if len(variants) > 1 else {}
        keys |= {n: _picked(variants, n) for n in names if n in VARIANT_KEYS}
        amounts = {name: nw.col(name) for name, _ in self._amounts()}
        amounts |= {name: _picked(variants, name) for name in names if name not in keys}
        groups = {f"a{index}": parsed.group(axis) for index, axis in enumerate(parsed.axes)}
        groups = (self.has_axes and groups) or {"a0": nw.lit("")}
        fields = [key for key in keys if key != "cut"]
        frame = frame.select(**groups, **keys, **amounts)
        frame = frame if only is None else frame.filter(only)
        if not self.together and frame.implementation.is_duckdb():
            frame = _in_bundles(frame, dict(zip(groups, self.sizes, strict=False)), keys, amounts)
        frame = (
            unpivot(frame, list(groups), [*keys, *amounts])
            .filter(~nw.col("value").is_null())
            .group_by("variable", "value", *keys)
            .agg(map(_total, amounts))
            .select(nw.col("variable").str.slice(1).cast(nw.Int32), "value", *fields, *amounts)
        )
        rows = parsed.layout.table.fetch(frame.head(most) if most else frame)
        return _found(rows, ["axis", "group", *fields], list(amounts))

    @cached_property
    def summed(self) -> Frame:
        """The rows with their amounts. With `together`, they are grouped and stored for reuse."""
        parsed = self.parsed
        groups = [f"g{index}" for index in range(len(parsed.parts))] if self.has_axes else []
        keys = {key: nw.col(key) for key in [*groups, *parsed.keys]}
        if self.dated is not None:  # a month is quicker to cut from a day than to search for
            calendar = parsed.layout.survey_dates()
            month = calendar.day.str.slice(0, MONTH)
            keys["period"] = month if calendar.unit == "month" else nw.col("period")
        amounts = dict(self._amounts())
        for model, score in enumerate(parsed.layout.scores):
            value = nw.col(f"s{model}")
            if parsed.layout.decisions[model]:
                keys[f"decision{model}"] = nw.col(f"d{model}")
            if score:
                keys |= {f"state{model}": nw.col(f"u{model}"), f"cut{model}": self._cut(model)}
                of_score = {"low": value, "high": value, "fraction": fractional(value)}
                of_score["score"] = self._times_cases(self._weighted(value))
                kept = of_score if self.dated is None else ["low"]  # which places the bin
                amounts |= {f"{name}{model}": of_score[name] for name in kept}
        rows = parsed.frame.filter(*self.dated) if self.dated else parsed.frame
        if not self.together:
            return rows.select(**keys, **amounts)
        if packed := parsed.packed:
            keys = {key: keys[key] for key in keys if key not in packed} | {PACKED: nw.col(PACKED)}
        frame = rows.select(**keys, **amounts).group_by(*keys).agg(map(_total, amounts))
        return parsed.layout.table.materialize(unpack(frame, packed) if packed else frame)

    def _amounts(self) -> Iterator[tuple[str, nw.Expr]]:
        layout = self.parsed.layout
        yield "rows", nw.col("rows")
        if layout.count:
            yield "n", nw.col("n")
        if "selected" in dict(self.parsed.more):
            yield "selected", nw.col("selected")
        squared = {"w": nw.col("w")} if layout.weight else {}
        for index, cost_spec in enumerate(layout.row_rules.cost_specs):
            names = (f"{amount}_{index}" for amount in cost_spec.varying())
            squared |= {name: self._weighted(nw.col(name)) for name in names}
            for name in (f"{a}_{index}" for a in cost_spec.varying() if a in ("a", "m")):
                yield f"cheaper_{name}", self._times_cases((nw.col(name) < 0).cast(nw.Int64))
        for name, each in squared.items():
            yield name, self._times_cases(each)
            yield f"{name}_squared", self._times_cases(each * each)

    def _weighted(self, value: nw.Expr) -> nw.Expr:
        return value * nw.col("w") if self.parsed.layout.weight else value

    def _times_cases(self, value: nw.Expr) -> nw.Expr:
        return value * nw.col("n") if self.parsed.layout.count else value

    def _cut(self, model: int) -> nw.Expr:
        layout, cuts, value = self.parsed.layout, self.cuts[model], nw.col(f"s{model}")
        column, downwards = layout.scores[model], layout.row_rules.lower_is_flagged
        cell = edges_passed(value, layout.as_stored(column, list(cuts.edges)).tolist(), downwards)
        if cuts.grid:  # both rise with the score, so their sum is different in each bin
            return cuts.grid.cell(value, layout.is_narrow(column), downwards) + cell
        return cell


def _in_bundles(
    frame: Frame, sizes: Mapping[str, int], keys: Iterable[str], amounts: Iterable[str]
) -> Frame:
    """Grouped by a few axes at a time, with the others null, so that few rows are unpivoted."""
    bundles: list[list[str]] = []
    for name in sorted(sizes, key=sizes.__getitem__):
        if not bundles or math.prod(sizes[n] for n in [*bundles[-1], name]) > MOST_IN_A_BUNDLE:
            bundles.append([])
        bundles[-1].append(name)
    if len(bundles) < 2:
        return frame
    fixed = [f'"{key}"' for key in keys]
    totals = [f'{_how_added(name)}("{name}") AS "{name}"' for name in amounts]
    sets = ", ".join(f"({', '.join([*bundle, *fixed])})" for bundle in bundles)
    selected = ", ".join([*sizes, *fixed, *totals])
    return wrapped(frame.to_native().aggregate(selected, f"GROUPING SETS ({sets})"))


def _how_added(name: str) -> str:
    if name.startswith("low"):
        return "min"
    return "max" if name.startswith(("high", "fraction")) else "sum"


def _total(name: str) -> nw.Expr:
    total: nw.Expr = getattr(nw.col(name), _how_added(name))()
    return total


def _picked(variants: Sequence[Variant], name: str) -> nw.Expr:
    absent = nw.lit("" if name == "decision" else 0)
    *others, picked = (variant.get(name, absent) for variant in variants)
    for copy, value in enumerate(others):
        picked = nw.when(nw.col("copy") == copy).then(value).otherwise(picked)
    return picked


def _found(rows: list[tuple[object, ...]], fields: list[str], amounts: list[str]) -> CountResult:
    places: dict[tuple[object, ...], int] = {}
    width = len(fields)
    cell_of = np.array([places.setdefault(row[:width], len(places)) for row in rows], np.int64)
    table = np.array([row[width:] for row in rows], dtype=float).reshape(-1, len(amounts))
    columns = dict(zip(amounts, table.T, strict=True))
    columns.setdefault("n", columns["rows"])
    sizes = (whole(np.bincount(cell_of, columns[name]).astype(float)) for name in ("rows", "n"))
    cells = [
        CountCell(**dict(zip(fields, key, strict=True)), rows=int(count), n=int(n))
        for key, count, n in zip(places, *sizes, strict=True)
    ]
    return CountResult(cells, cell_of, columns)
