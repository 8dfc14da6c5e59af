"""The chart of what explains a gap."""

from audit.report.charts.controls import explained_chart
from audit.report.charts.plots import Chart
from audit.report.sections import Section


class Controls(Section):
    @property
    def chart(self) -> Chart | None:
        return explained_chart(self.context)
