"""What would other thresholds cost?"""

from operator import attrgetter

from audit.records.schema import SweepPoint
from audit.report.charts.outcomes import threshold_chart, thresholds_priced
from audit.report.charts.plots import Chart
from audit.report.row_limit import spaced
from audit.report.sections import Section


class Threshold(Section):
    def chart(self) -> Chart | None:
        return threshold_chart(self.context)

    def rows(self) -> tuple[list[SweepPoint], bool]:
        """Returns about twelve, with the cheapest and the one in use, and whether that is all."""
        points, used = thresholds_priced(self.lead), self.lead.threshold.value
        cheapest = min(points, key=attrgetter("test_cost"))
        kept = spaced(points, 12, lambda point: point.threshold == used or point is cheapest)
        return kept, kept == points
