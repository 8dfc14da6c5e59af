"""The chart of the models that a comparison tried."""

from audit.report.charts.alternatives import alternatives_chart
from audit.report.charts.plots import Chart
from audit.report.sections import Section


class Alternatives(Section):
    @property
    def chart(self) -> Chart | None:
        return alternatives_chart(self.context)
