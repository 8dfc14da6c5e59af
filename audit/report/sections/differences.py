"""What a switch from the champion to the cheapest other model saves in each subgroup."""

from collections.abc import Callable

from audit.conclude.certainty import saving_certainty
from audit.conclude.order import Rank, cheapest_first
from audit.conclude.outcomes.model_differences import differences, switch_rank
from audit.records.schema import Comparison, Difference, Subgroup
from audit.report.charts.table_marks import Mark, Tone
from audit.report.context import ReportContext
from audit.report.sections import Section

TONES: dict[str, Tone] = {"cheaper": "good", "dearer": "bad"}


class Differences(Section):
    def __init__(self, context: ReportContext, printed: bool) -> None:
        super().__init__(context, printed)
        record = context.record
        assert isinstance(record, Comparison)
        champion = record.champion
        self.challenger = next(m for m in cheapest_first(record.models) if m.model != champion)
        self.savings = differences(record, champion, self.challenger.model)
        self._extra_costs = differences(record, self.challenger.model, champion)
        self.dearer_in = sum(self.savings[s.key].difference < 0 for s in self.challenger.counted)

    def worst_off_first(self) -> Callable[[Subgroup], Rank]:
        return lambda subgroup: switch_rank(self._extra_costs[subgroup.key], subgroup)

    def saving_mark(self, saving: Difference) -> Mark:
        tone = TONES.get(saving_certainty(saving), "open")
        return self.mark(saving.difference, saving.low, saving.high, tone)
