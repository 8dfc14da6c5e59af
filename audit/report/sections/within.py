"""A subgroup's selection rate beside its reference's, stratum by stratum."""

from typing import NamedTuple

from audit.records.schema import Impact, ImpactSubgroup, Named, Selected
from audit.report.sections import Section
from audit.totals.column_layout import name_of


class Pair(NamedTuple):
    stratum: Named
    own: Selected
    reference: Selected

    @property
    def ratio(self) -> float | None:
        own, other = self.own, self.reference
        return (own.selected / own.n) / (other.selected / other.n) if other.selected else None

    @property
    def is_lower(self) -> bool:
        return self.own.selected * self.reference.n < self.reference.selected * self.own.n


class Within(Section):
    def pair_strata(self, subgroup: ImpactSubgroup) -> list[Pair]:
        """Returns the strata that are stored for both it and its reference."""
        record = self.context.record
        plan = record.provenance.plan
        assert isinstance(record, Impact) and plan and plan.within
        theirs = {each.stratum: each for each in record.references[subgroup.axis].strata}
        return [
            Pair(Named(axis=name_of(plan.strata), group=ours.stratum), ours, theirs[ours.stratum])
            for ours in subgroup.strata
            if ours.stratum in theirs
        ]
