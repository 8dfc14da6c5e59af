"""The chart of true amounts against estimates."""

from audit.report.charts.amounts import calibration_chart
from audit.report.charts.plots import Chart
from audit.report.sections import Section


class AmountEstimates(Section):
    def chart(self) -> Chart | None:
        return calibration_chart(self.context)
