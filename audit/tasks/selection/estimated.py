"""Selection rates of estimated groups, by the weighted and by the scaled reading."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals as nw

from audit.inputs.table import Frame
from audit.records.schema import (
    CountedMean,
    CountedSelection,
    Keyed,
    ScaledSelection,
    Weighted,
)
from audit.records.schema.subgroup_keys import fields
from audit.stats import scaled
from audit.stats.costs import Floats
from audit.stats.intervals import ALPHA
from audit.stats.ratios import are_selected_alike, ratio
from audit.stats.scaled import GroupMeans, as_rate
from audit.totals.chance_sums import Chances
from audit.totals.confusion_tables import round_significant


@dataclass(frozen=True)
class EstimatedSelections:
    """One axis. `cases` and `selected` are each row's numbers of them."""

    chances: Chances
    rows: Frame
    cases: nw.Expr
    selected: nw.Expr

    @cached_property
    def _sums(self) -> tuple[Floats, Floats]:
        amounts = {"cases": self.cases, "chosen": self.selected}
        [found] = self.chances.products(self.rows, amounts, {}).values()
        self.chances.check_apart(found["cases"])
        return found["cases"], found["chosen"]

    def subgroups(self) -> Iterator[CountedSelection]:
        """Those with at least half a case."""
        cases, chosen = self._sums
        for k, name in enumerate(self.chances.names):
            sums = map(round_significant, (cases[k].sum(), cases[k, k], chosen[k].sum()))
            weighted = Weighted(**dict(zip(Weighted.model_fields, sums, strict=True)))
            if n := round(weighted.total):
                selected = round(weighted.selected)
                yield CountedSelection(**dict(name), n=n, selected=selected, weighted=weighted)

    def scaled(self, own: Keyed, reference: Keyed | None) -> CountedMean | None:
        (cases, chosen), groups = self._sums, [name.group for name in self.chances.names]
        means = GroupMeans.of(cases, cases, chosen, [cases, chosen, chosen])
        rivals = [groups.index(reference.group)] if reference else []
        return means.against([groups.index(own.group)], rivals)


def with_both_readings(
    own: CountedSelection, found: dict[str, Any], comparisons: int
) -> dict[str, Any]:
    """Returns the weighted reading's figures, less each claim that the scaled one doesn't share."""
    if not own.scaled:
        return found
    mean, ours = own.scaled, as_rate(own.scaled.own)
    figures: dict[str, Any] = fields(CountedMean, mean) | {"rate": ours.value}
    if mean.rival and mean.difference and "impact_ratio" in found:
        theirs = as_rate(mean.rival)
        p = min(1.0, comparisons * scaled.p_value(mean.difference)) if comparisons else None
        ends = (each if math.isfinite(each) else None for each in ratio(ours, theirs))
        figures |= zip(("impact_ratio", "ratio_low", "ratio_high"), ends, strict=True)
        figures |= {"rival_rate": theirs.value, "p_adjusted": p}
        figures["confirmed"] = p is not None and p < ALPHA
        readings = found.get("confirmed", False) + figures["confirmed"]
        is_close = found["close"] and are_selected_alike(ours, theirs)
        found = found | {
            "confirmed": readings == 2,
            "one_reading": readings == 1,
            "close": is_close,
        }
    return found | {"scaled": ScaledSelection(**figures)}
