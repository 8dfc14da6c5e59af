"""The rows of the section on where the model loses."""

from collections.abc import Sequence

from audit.records.schema import Figures, Subgroup
from audit.report.sections import Section


class Losses(Section):
    def in_order(self, subgroups: Sequence[Subgroup]) -> list[Figures]:
        """Returns everyone if the model loses overall, and then these and the pockets, merged in
        the order of page one.
        """
        lead, keys = self.lead, {subgroup.key for subgroup in subgroups}
        rows: list[Figures] = [lead.overall] if lead.overall.gain < 0 else []
        for concern in self.context.case.concerns:
            if concern.pocket is not None:
                rows.append(lead.discovered[concern.pocket])
            elif concern.kind == "loss" and concern.subgroup.key in keys:
                rows.append(concern.subgroup)
                keys.remove(concern.subgroup.key)
        return rows + [subgroup for subgroup in subgroups if subgroup.key in keys]
