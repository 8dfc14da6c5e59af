"""Counting the outcomes of estimated groups, once the decisions are known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np

from audit.records.schema import Counted, CountedScaled, CountedSubgroup, Keyed
from audit.stats.costs import CELLS, Cost, Floats
from audit.stats.scaled import GroupMeans, levers_of, measure
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes.recount import Recount
from audit.totals import person_sums
from audit.totals.chance_sums import Chances
from audit.totals.confusion_tables import KINDS, Pair, Tables, round_significant
from audit.totals.decision_rules import Decisions

# Each matrix is Σ amount · p · pᵀ. After the cases, they are those of `Additive.sums`.
CASES, WEIGHT, WEIGHT_SQUARED, STAKE, STAKE_SQUARED, LEAST = range(6)
Kinds = dict[tuple[Any, ...], Floats]  # by label and each rule's chance of a flag


@dataclass(frozen=True)
class EstimatedAxis:
    """One axis, among the cases of one split, under several rules."""

    names: list[Keyed]
    rules: Sequence[Decisions]
    kinds: Kinds

    @classmethod
    def count_each(
        cls, rows: Recount, rules: Sequence[Decisions], split: str = "test"
    ) -> list["EstimatedAxis"]:
        tally, rules = rows.tally, list(dict.fromkeys(rules))
        part = tally.main if split == "test" else tally.parts[-1]
        found = []
        for chances in Chances.each_axis(part.query.parsed.layout):
            kinds = _count(rows, chances, person_sums.rows_of(tally, part, split), rules)
            if split == "test":
                chances.check_apart(np.sum([each[WEIGHT] for each in kinds.values()], axis=0))
            found.append(cls(chances.names, rules, kinds))
        return found

    def _crossed(self, first: Decisions, second: Decisions) -> Floats:
        """[label, whether the first flags, whether the second does, amount, group, group]"""
        found = np.zeros((2, 2, 2, *next(iter(self.kinds.values())).shape))
        for (label, *flags), sums in self.kinds.items():
            a, b = (flags[self.rules.index(rule)] for rule in (first, second))
            both = min(a, b)  # tied cases draw one lot for both rules
            shares = np.array([[1 - max(a, b), b - both], [a - both, both]])
            found[label] += np.multiply.outer(shares, sums)
        return found

    def _cells(self, rule: Decisions) -> Floats:
        """[TP FP FN TN, amount, group, group]"""
        return self._crossed(rule, rule)[[1, 0, 1, 0], [1, 1, 0, 0], [1, 1, 0, 0]]

    def tables(self, rule: Decisions) -> Tables:
        return Tables(*_by_group(self._cells(rule)))

    def pair(self, first: Decisions, second: Decisions) -> Pair:
        return Pair(*_by_group(self._crossed(first, second)))

    def everyone(self, rule: Decisions, cost: Cost, capacity: float | None) -> Counted:
        whole = self._cells(rule).sum(axis=(2, 3), keepdims=True)
        return Counted(**self._counted(whole, 0, cost, capacity, is_subgroup=False))

    def subgroups(
        self, rule: Decisions, cost: Cost, capacity: float | None, criteria: Criteria
    ) -> list[CountedSubgroup]:
        """Those with at least one case, by rounding."""
        cells, sizes = self._cells(rule), self.tables(rule)
        held = [
            k for k in range(len(self.names)) if sizes.cases[k].any() and sizes.weights[k].any()
        ]
        counted = [int(sizes.cases[k].sum()) >= criteria.min_n for k in held]
        named = criteria.named_references([self.names[k] for k in held], counted)
        reference = [held[place] for place in named.values()]
        return [
            CountedSubgroup(
                **dict(self.names[k]),
                **self._counted(cells, k, cost, capacity, is_subgroup=True),
                own_threshold=None,
                own_cost=None,
                extra=None,
                scaled=_scaled(cells, k, reference, capacity is not None),
            )
            for k in held
        ]

    @staticmethod
    def _counted(
        cells: Floats, k: int, cost: Cost, capacity: float | None, is_subgroup: bool
    ) -> dict[str, Any]:
        table = Tables(*_by_group(cells))[k]
        sums = table.stored(
            cost, float(table.priced(cost).within(capacity, is_subgroup).rival_share)
        )
        # These two are taken from everyone's to give those of the rest, so they must add up.
        additive = {
            kind: round_significant(cells[KINDS[kind], WEIGHT_SQUARED, k].sum())
            for kind in ("positive", "negative")
        }
        update = {"squares": sums.squares.model_copy(update=additive)}
        chances = cells[:, CASES].sum(axis=0)[k]  # whose effective number is that of its units
        sums = sums.model_copy(update={**update, "units": round(chances.sum() ** 2 / chances[k])})
        cases = table.cases.tolist()
        return dict(zip(CELLS, cases, strict=True), n=sum(cases), sums=sums)


def _count(rows: Recount, chances: Chances, frame: Any, rules: Sequence[Decisions]) -> Kinds:
    """Sums that follow from others, as with fixed prices, are left out of the query."""
    by_case = person_sums.ByPerson(rows.tally, rows.subgroups, cost_spec=rows.cost_spec)
    spec, is_positive = rows.tally.layout.row_rules.cost_specs[rows.cost_spec], by_case.is_positive
    cases, weight = by_case.cases.cast(nw.Float64), by_case.weight
    amounts = {"cases": cases}
    if rows.tally.layout.weight:
        amounts |= {"weight": weight, "squared": weight * weight / cases}
    if spec.columns:
        stake = weight * nw.when(is_positive).then(rows.price("m")).otherwise(rows.price("a"))
        least = weight * nw.when(is_positive).then(rows.price("tp")).otherwise(rows.price("tn"))
        amounts |= {"stake": stake, "stake_squared": stake * stake / cases, "least": least}
    keys = {"positive": is_positive.cast(nw.Int32)}
    keys |= {f"rule{at}": rows.chance(rule) for at, rule in enumerate(rules)}
    kinds = {}
    for key, sums in chances.products(frame, amounts, keys).items():
        w, squared = (sums.get(name, sums["cases"]) for name in ("weight", "squared"))
        if not spec.columns:
            risked, right = map(spec.fixed, ("m", "tp") if key[0] else ("a", "tn"))
            sums |= {"stake": w * risked, "stake_squared": squared * risked**2, "least": w * right}
        priced = (sums[name] for name in ("stake", "stake_squared", "least"))
        kinds[key] = np.stack([sums["cases"], w, squared, *priced])
    return kinds


def _by_group(matrices: Floats) -> tuple[Any, Floats]:
    """Returns [group, ...] of cases and of sums, in which a case weighs its chance."""
    sums = matrices.sum(axis=-1)
    for squared in (WEIGHT_SQUARED, STAKE_SQUARED):
        sums[..., squared, :] = np.diagonal(matrices[..., squared, :, :], axis1=-2, axis2=-1)
    sums = np.moveaxis(sums, -1, 0)
    return np.rint(sums[..., CASES]).astype(np.int64), sums[..., WEIGHT:]


def _scaled(cells: Floats, k: int, reference: list[int], has_capacity: bool) -> CountedScaled:
    everyone = cells[:, WEIGHT].sum(axis=0)
    rivals = [other for other in reference or range(len(everyone)) if other != k]

    def share(of: list[int], among: list[int]) -> Any:
        y, kind = cells[of].sum(axis=0), cells[among].sum(axis=0)
        squares = [kind[WEIGHT_SQUARED], y[WEIGHT_SQUARED], y[WEIGHT_SQUARED]]
        return GroupMeans.of(everyone, kind[WEIGHT], y[WEIGHT], squares).against([k], rivals)

    flagged = share(KINDS["flagged"], KINDS["all"]).own
    margins, lever = [], levers_of(everyone)[k]
    for rival in (0, min(max(flagged.value, 0), 1) if has_capacity else 1):
        saved = np.array([1 - rival, rival - 1, -rival, rival])  # of a case's stake, in each cell
        spread = np.tensordot(saved**2, cells[:, STAKE_SQUARED], 1)
        even = cells[:, WEIGHT_SQUARED].sum(axis=0)
        totals = saved @ cells[:, STAKE].sum(axis=-1)
        margins.append(measure(lever, totals, spread, even * spread.sum() / even.sum()))
    return CountedScaled(
        margins=(margins[0], margins[1]),
        flagged=flagged,
        false_alarm=share([1], KINDS["negative"]),
        miss=share([2], KINDS["positive"]),
    )
