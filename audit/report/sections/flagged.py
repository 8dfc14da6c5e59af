"""Which axes' impact ratios are held against a group that the user named."""

from audit.report.sections import Section
from audit.tasks.criteria import Criteria


class Flagged(Section):
    def axes_with_named_reference(self) -> list[str]:
        settings, subgroups = self.context.settings, self.lead.subgroups
        criteria = Criteria(min_n=settings.min_n, references=settings.reference)
        return list(
            criteria.named_references(subgroups, [s.evidence != "too_small" for s in subgroups])
        )
