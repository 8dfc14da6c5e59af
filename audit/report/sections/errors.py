"""The marks and percentages of the section on who bears the errors."""

from audit.records.schema import Figures, Subgroup
from audit.report import numbers
from audit.report.charts.table_marks import Mark, Ruler, Tone
from audit.report.sections import Section

RARE = 0.05  # rates under this need a decimal place


class Errors(Section):
    ruler = Ruler(label=lambda share: f"{numbers.tick(100 * share)}%")

    def percent(self, share: float) -> str:
        """Returns it with as many places as everyone's rate needs."""
        overall = self.lead.overall.rate_of(self.context.case.error)
        return numbers.percent(share, 1 if overall and overall.value < RARE else 0)

    def rate_mark(self, figures: Figures) -> Mark | None:
        """Returns the harmful error's rate beside its rival's, or None if nobody is at risk."""
        rate = figures.rate_of(self.context.case.error)
        test = figures.unequal if isinstance(figures, Subgroup) else None
        plain: Tone = "faint" if figures.evidence == "too_small" else "open"
        tone: Tone = "bad" if test and test.confirmed else plain
        beside = test.rest_rate if test else None
        return Mark(rate.value, (rate.low, rate.high), tone, beside) if rate else None
