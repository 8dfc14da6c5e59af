"""Adding the count's results up into NumPy arrays, by subgroup, label and score bin."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from audit.errors import AuditError
from audit.records.schema import Cells
from audit.records.schema.subgroup_keys import members
from audit.stats.costs import Cost, Floats, Ints
from audit.stats.grids import ScoreRange
from audit.text import quoted
from audit.totals.column_layout import Layout
from audit.totals.confusion_tables import EVERYONE, Bins, Counts, Pair, rounded
from audit.totals.count_columns import whole_bins
from audit.totals.group_names import standardize_groups
from audit.totals.query import CountCell, CountResult, Query
from audit.totals.subgroups import Spelling, Subgroups
from audit.totals.value_meanings import ValueMeanings, splits

Adder = Callable[[str], Floats]  # adds up the amount of this name


@dataclass(frozen=True)
class TableCount:
    """One table's count, with its splits and groups in the spelling that all tables share."""

    query: Query
    found: CountResult
    splits: Mapping[str, str]
    groups: Mapping[Spelling, str]

    @classmethod
    def of(cls, query: Query, found: CountResult, is_main: bool, has_file: bool) -> "TableCount":
        parsed = query.parsed
        kinds = splits(parsed.layout, found.cells, is_main, has_file)
        return cls(query, found, kinds, standardize_groups(parsed, found.cells))

    @property
    def layout(self) -> Layout:
        return self.query.parsed.layout

    @property
    def tests(self) -> list[str]:
        """The spellings of the test split."""
        return [spelling for spelling, kind in self.splits.items() if kind == "test"]

    @cached_property
    def cells(self) -> list[CountCell]:
        def split(cell: CountCell) -> str:
            kind = self.splits[cell.split]
            if cell.young and kind != "train":
                return "young"
            is_held = cell.aside and kind == "test" and self.layout.row_rules.holdout
            return "validation" if is_held else kind

        return [
            cell._replace(split=split(cell), group=self.groups[cell.axis, cell.group])
            for cell in self.found.cells
        ]

    @cached_property
    def rows(self) -> int:
        return sum(cell.rows for cell in self.found.cells if cell.axis == cell.variant == 0)

    def entries(self, of_cell: Callable[[CountCell], Any]) -> Any:
        return np.array([of_cell(cell) for cell in self.cells])[self.found.cell_of]

    def bins(self, model: int, thresholds: Sequence[float], end: str = "low") -> Ints:
        """For each entry, how many thresholds its lowest or highest score meets."""
        layout = self.layout
        if not layout.scores[model]:
            return np.zeros(len(self.found), dtype=np.int64)
        sign = -1 if layout.row_rules.lower_is_flagged else 1
        edges = sign * layout.as_stored(layout.scores[model], list(thresholds))
        return np.searchsorted(edges, sign * self.found.amounts[end], side="right")


class Tally:
    def __init__(self, parts: Sequence[TableCount]) -> None:
        self.parts, self.main = parts, parts[0]
        self.layout = self.main.layout
        cells = [cell for part in parts for cell in part.cells]
        self.meanings = ValueMeanings(self.layout, self.main.query.parsed.axes, cells)
        self.extents: dict[object, list[dict[str, Any]]] = {}  # a cache for `ByPerson.extents`
        self._once: dict[tuple[int, str | None], list[Any]] = {}

    def overall(self, name: str, model: int = 0, split: str | None = None) -> Floats:
        """One amount for each entry in use, from the first axis only, so each case counts once."""
        return self._each_once(lambda part: part.found.amount(name), model, split)

    def overall_bins(self, model: int, thresholds: Sequence[float], end: str = "low") -> Ints:
        return self._each_once(lambda part: part.bins(model, thresholds, end), model)

    def overall_labels(self, model: int) -> Ints:
        classes = self.meanings.classes
        return self._each_once(lambda part: part.entries(lambda c: classes.get(c.label, 0)), model)

    def _each_once(
        self, values: Callable[[TableCount], NDArray[Any]], model: int, split: str | None = None
    ) -> NDArray[Any]:
        def is_wanted(cell: CountCell) -> bool:
            is_once = cell.axis == 0 and cell.variant == model
            return is_once and split in (None, cell.split) and self.meanings.is_used(cell)

        if (model, split) not in self._once:
            self._once[model, split] = [part.entries(is_wanted) for part in self.parts]
        masks = zip(self.parts, self._once[model, split], strict=True)
        return np.concatenate([values(part)[mask] for part, mask in masks])

    def score_range(self, model: int, split: str | None = None) -> ScoreRange | None:
        low, high, fraction = (self.overall(n, model, split) for n in ("low", "high", "fraction"))
        if not len(low):
            return None
        return ScoreRange(float(low.min()), float(high.max()), not fraction.any())

    def cost(self, cost_spec: int) -> Cost:
        """The cost structure. Prices from columns are their weighted means over the test cases."""
        prices = self.layout.row_rules.cost_specs[cost_spec]
        if not prices.columns:
            return prices.cost()
        means = self.mean_prices(cost_spec, lambda amount: self.overall(amount, split="test"))
        if not (means.fp > means.tn and means.fn > means.tp):
            error = "a miss" if means.fp > means.tn else "a false alarm"
            raise AuditError(
                f"Under --cost {quoted(prices.name)}, {error} costs "
                "no more than the right decision, on average. Check its columns and weights."
            )
        return prices.cost(means)

    def mean_prices(self, cost_spec: int, total: Adder) -> Cells:
        a, m, tp, tn = (self._priced(cost_spec, n, total).sum() for n in ("a", "m", "tp", "tn"))
        return rounded(Cells, np.array([tp, a + tn, m + tp, tn]) / (total("w").sum() or 1))

    def are_alike(self, cost_spec: int) -> bool:
        """True if all cases have equal weights and prices, which is when n · Σx² = (Σx)²."""
        specs = self.layout.row_rules.cost_specs
        names = [f"{a}_{cost_spec}" for a in specs[cost_spec].varying()] if specs else []
        n = self.overall("n").sum()
        return all(
            n * self.overall(f"{name}_squared").sum() <= self.overall(name).sum() ** 2 * (1 + 1e-10)
            for name in ["w", *names]
        )

    def total(
        self,
        name: str,
        subgroups: Subgroups,
        split: str = "test",
        where: Callable[[CountCell], bool] = lambda _: True,
    ) -> Floats:
        """The sum of one amount, such as "n" or "w", as an array of [set, label]."""
        added = self.adder(self.parts, subgroups, 0, lambda c: c.split == split and where(c))
        totals: Floats = added(name).sum(axis=(2, 3))
        return totals

    def stakes(self, cost_spec: int, subgroups: Subgroups) -> Floats:
        """[set, label]: what it would cost to get all those test cases wrong."""
        false_alarms, misses = (
            self._priced(cost_spec, price, lambda name: self.total(name, subgroups))
            for price in "am"
        )
        return np.stack([false_alarms[:, 0], misses[:, 1]], axis=1)

    def counts(
        self, model: int, cost_spec: int, thresholds: tuple[float, ...], subgroups: Subgroups
    ) -> Counts:
        flags = self.meanings.flags[model]
        shape = (2 if self.layout.decisions[model] else 1, len(thresholds) + 1)
        place = [
            part.entries(lambda cell: flags.get(cell.decision, 0)) * shape[1]
            + part.bins(model, thresholds)
            for part in self.parts
        ]

        def adder(is_wanted: Callable[[CountCell], bool]) -> Adder:
            return self.adder(self.parts, subgroups, model, is_wanted, shape, place)

        def summed(added: Adder) -> Bins:
            return Bins(*self.summed(added, cost_spec, subgroups))

        test = adder(lambda cell: cell.split == "test")
        has_halves = self.main.query.parsed.aside and not self.layout.row_rules.holdout
        weighted_scores = np.nan_to_num(test("score"))
        if self.are_alike(cost_spec):  # then the cases stand in for their equal weights
            weighted_scores *= self.overall("n").sum() / self.overall("w").sum()
            if self.layout.has_fractions:  # so that rounding moves no mean score
                exact = test("n")
                weighted_scores *= self._cases(test, subgroups) / np.where(exact > 0, exact, 1)
        return Counts(
            cost=self.cost(cost_spec),
            thresholds=thresholds,
            subgroups=subgroups.named,
            test=summed(test),
            validation=summed(adder(lambda cell: cell.split == "validation")),
            half=summed(adder(lambda cell: cell.aside)) if has_halves else None,
            scores=weighted_scores.sum(axis=(1, 2)),
        )

    def pairs(
        self, found: CountResult, count: int, cost_spec: int, subgroups: Subgroups
    ) -> list[Pair]:
        """Cross-tables of pairs of rules. In `found`, a decision is 2 · first + second."""
        part = replace(self.main, found=found)
        place = [part.entries(lambda cell: int(cell.decision)).astype(np.int64)]
        adders = (
            self.adder([part], subgroups, pair, lambda cell: cell.split == "test", (2, 2), place)
            for pair in range(count)
        )
        return [Pair(*self.summed(added, cost_spec, subgroups)) for added in adders]

    def adder(
        self,
        parts: Sequence[TableCount],
        subgroups: Subgroups,
        variant: int,
        is_wanted: Callable[[CountCell], bool],
        shape: tuple[int, int] = (1, 1),
        place: Sequence[Ints] = (),
    ) -> Adder:
        """A function that adds up an amount into [set, label, *shape].

        `place` has, for each of `parts`, each entry's flat index within `shape`.
        """
        meanings, inner = self.meanings, shape[0] * shape[1]

        def rows(cell: CountCell) -> tuple[int, int]:
            """Its set and label in its subgroup, and among everyone; −1 for neither."""
            if cell.variant != variant or not is_wanted(cell) or not meanings.is_decided(cell):
                return -1, -1
            own = subgroups.places.get((cell.axis, cell.group))
            label = meanings.classes.get(cell.label, 0)
            return 2 * own + label if own else -1, 2 * EVERYONE + label if cell.axis == 0 else -1

        targets = []
        for index, part in enumerate(parts):
            for row in part.entries(rows).reshape(-1, 2).T.astype(np.int64):
                wanted = np.flatnonzero(row >= 0)
                at = row[wanted] * inner + (place[index][wanted] if place else 0)
                targets.append((part, wanted, at))
        size = subgroups.set_count * 2 * inner

        def added(name: str) -> Floats:
            totals = sum(np.bincount(at, p.found.amount(name)[own], size) for p, own, at in targets)
            return np.asarray(totals, dtype=float).reshape(-1, 2, *shape)

        return added

    def _cases(self, added: Adder, subgroups: Subgroups) -> Floats:
        cases = added("n")
        if not any(part.layout.has_fractions for part in self.parts):
            return cases
        axes = ([place + 1 for place in places] for places in members(subgroups.named).values())
        return whole_bins(cases, axes)

    def summed(
        self, total: Adder, cost_spec: int, subgroups: Subgroups
    ) -> tuple[Ints, Floats | None]:
        cases = self._cases(total, subgroups).astype(np.int64)
        if self.are_alike(cost_spec):
            return cases, None

        def by_label(negative: str, positive: str, power: int = 1) -> Floats:
            both = (self._priced(cost_spec, name, total, power) for name in (negative, positive))
            return np.stack([amounts[:, label] for label, amounts in enumerate(both)], axis=1)

        sums = [total("w"), total("w_squared"), by_label("a", "m"), by_label("a", "m", 2)]
        return cases, np.stack([*sums, by_label("tn", "tp")], axis=-1)

    def _priced(self, cost_spec: int, name: str, total: Adder, power: int = 1) -> Floats:
        """Σ (weight × price) ** power. A fixed price is multiplied in here, not in the query."""
        prices = self.layout.row_rules.cost_specs[cost_spec]
        suffix = "_squared" if power == 2 else ""
        if name in prices.varying():
            return total(f"{name}_{cost_spec}{suffix}")
        return total(f"w{suffix}") * prices.fixed(name) ** power
