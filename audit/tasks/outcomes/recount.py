"""Counting the test rows again, once the decisions are known."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import narwhals as nw
import numpy as np

from audit.inputs.table import among, text
from audit.records.schema import Disputes
from audit.totals import person_sums
from audit.totals.confusion_tables import EVERYONE, Pair
from audit.totals.count_arrays import Tally
from audit.totals.decision_rules import Decisions, People, lots
from audit.totals.person_sums import ByPerson
from audit.totals.subgroups import NO_SUBGROUPS, Subgroups


@dataclass(frozen=True)
class Recount:
    """Queries on the test rows under one cost structure, for everyone and each subgroup."""

    tally: Tally
    subgroups: Subgroups
    cost_spec: int
    has_repeated_people: bool
    by_row: bool = False  # for thresholds that are no edge of a score bin
    _counted: dict[tuple[Decisions, Decisions], Pair] = field(default_factory=dict)

    @property
    def has_people(self) -> bool:
        return bool(self.tally.layout.id)

    def pairs(self, pairs: Sequence[tuple[Decisions, Decisions]]) -> list[Pair]:
        """A tie that is shared out counts as the mean of the ways in which it can be settled."""
        ways = [[((a.settle(lot), b.settle(lot)), p) for lot, p in lots(a, b)] for a, b in pairs]
        self._count([settled for way in ways for settled, _ in way])
        return [_mean([(self._counted[settled], p) for settled, p in way]) for way in ways]

    def _count(self, pairs: Sequence[tuple[Decisions, Decisions]]) -> None:
        def flags(decisions: Decisions) -> nw.Expr:
            return self.flags(decisions, "low", "decision").fill_null(False).cast(nw.Int32)

        if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._counted]:
            codes = [(flags(first) * 2 + flags(second)).cast(nw.String) for first, second in new]
            query = self.tally.main.query
            found = (replace(query, together=False) if self.by_row else query).count(
                [{"decision": code} for code in codes], only=nw.col("decision").is_in(["1", "2"])
            )
            counted = self.tally.pairs(found, len(new), self.cost_spec, self.subgroups)
            self._counted.update(zip(new, counted, strict=True))

    def people(
        self, decisions: Decisions, capacity: float | None, period: int | None = None
    ) -> dict[int, People]:
        only = None if period is None else nw.col("period") == period
        rows = replace(self._by_person, only=only)
        return person_sums.terms(rows, self.chance(decisions), self.saved, capacity)

    def disputes(self, first: Decisions, second: Decisions) -> list[Disputes]:
        return person_sums.disputes(
            self._by_person, self.chance(first), self.chance(second), self.saved
        )

    def remedy_disputes(self, first: Decisions, second: Decisions, half: bool) -> Disputes:
        everyone = replace(self._by_person, subgroups=NO_SUBGROUPS, other_half=half)
        flags = self.chance(first), self.chance(second)
        return person_sums.disputes(everyone, *flags, self.saved)[EVERYONE]

    @cached_property
    def _by_person(self) -> ByPerson:
        return ByPerson(self.tally, self.subgroups, cost_spec=self.cost_spec)

    @property
    def saved(self) -> nw.Expr:
        """What flagging a case saves: m for a positive, and −a for a negative."""
        is_positive = self._by_person.is_positive
        return nw.when(is_positive).then(self.price("m")).otherwise(self.price("a") * -1)

    def price(self, name: str) -> nw.Expr:
        """Each row's price "a", "m", "tp" or "tn": a column if it varies, or else a constant."""
        index = self.cost_spec
        prices = self.tally.layout.row_rules.cost_specs[index]
        return nw.col(f"{name}_{index}") if name in prices.varying() else nw.lit(prices.fixed(name))

    def chance(self, decisions: Decisions) -> nw.Expr:
        """Each row's chance of being flagged: 0 or 1, but for a tie that is shared out."""
        first, *rest = (
            nw.when(self.flags(decisions.settle(lot))).then(p).otherwise(0.0).cast(nw.Float64)
            for lot, p in lots(decisions)
        )
        return first + rest[0] if rest else first

    def flags(self, decisions: Decisions, score: str = "s", decision: str = "d") -> nw.Expr:
        """Whether each row is flagged. `score` and `decision` are the prefixes of its columns."""
        layout, model = self.tally.layout, decisions.model

        def meets(threshold: float) -> nw.Expr:
            [edge] = layout.as_stored(layout.scores[model], [threshold])
            value = nw.col(f"{score}{model}")
            return (
                value <= float(edge) if layout.row_rules.lower_is_flagged else value >= float(edge)
            )

        if decisions.threshold is not None:
            usual = meets(decisions.threshold)
        else:
            flags = self.tally.meanings.flags[model]
            usual = among(text(f"{decision}{model}"), [v for v in flags if flags[v]])
        if not decisions.overrides:
            return usual
        rules = {each.key: each for each in decisions.overrides}
        spelled = defaultdict(list)
        for (axis, raw), place in person_sums.places(self.tally, self.subgroups).items():
            if rule := rules.get(self.subgroups.named[place - 1].key):
                spelled[axis, rule.rule, rule.threshold].append(raw)
        parsed, inside, flagged = self.tally.main.query.parsed, [], []
        for (axis, kind, threshold), raws in spelled.items():
            inside.append(among(parsed.group(parsed.axes[axis]), raws))
            flagged.append(
                inside[-1] & (nw.lit(kind == "all") if threshold is None else meets(threshold))
            )
        outside = ~nw.any_horizontal(*inside, ignore_nulls=True)
        return nw.any_horizontal(outside & usual, *flagged, ignore_nulls=True)


def _mean(weighted: Sequence[tuple[Pair, float]]) -> Pair:
    if len(weighted) == 1:
        return weighted[0][0]
    cases = np.rint(sum(pair.cases * p for pair, p in weighted)).astype(np.int64)
    sums = [pair.sums * p for pair, p in weighted if pair.sums is not None]
    return Pair(cases, np.sum(sums, axis=0) if sums else None)
