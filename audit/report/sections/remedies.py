"""What would help, what would it save, and what would it leave unfixed?"""

from audit.conclude.outcomes import remedy_verdicts
from audit.conclude.outcomes.what_would_help import as_cheap
from audit.records.schema import Remedy, Subgroup, TradeOffPoint
from audit.report.charts.outcomes import trade_off_chart
from audit.report.charts.plots import Chart
from audit.report.row_limit import Selection, spaced
from audit.report.sections import Section


class Remedies(Section):
    own_saving = staticmethod(remedy_verdicts.own_saving)

    def verdicts(self) -> list[tuple[Remedy, remedy_verdicts.RemedyVerdict]]:
        return remedy_verdicts.judge_remedies(self.context.case)

    def chart(self) -> Chart | None:
        return trade_off_chart(self.context)

    def trade_off_rows(self) -> list[TradeOffPoint]:
        """Returns a few thresholds, with the one in use and the two ends of the affordable ones."""
        assert self.lead.trade_off
        cheap = as_cheap(self.lead)
        kept = {self.lead.threshold.value, *(point.threshold for point in cheap[:1] + cheap[-1:])}
        return spaced(self.lead.trade_off.points, 4, lambda point: point.threshold in kept)

    def of_most_note(self, subgroups: list[Subgroup]) -> Selection[Subgroup]:
        return self.choose(subgroups, 6, remedy_verdicts.own_threshold_rank)
