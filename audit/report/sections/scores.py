"""How good are the scores: do they rank the cases, and can they be taken at their word?"""

from functools import partial

from audit.conclude.certainty import COIN_TOSS
from audit.conclude.outcomes.score_faults import poorly_ranked, ranking_rank
from audit.records.schema import Subgroup
from audit.report.charts.outcomes import calibration_chart
from audit.report.charts.plots import Chart
from audit.report.charts.table_marks import Ruler
from audit.report.row_limit import Selection
from audit.report.sections import Section


class Scores(Section):
    ruler = Ruler(COIN_TOSS)

    def chart(self) -> Chart | None:
        return calibration_chart(self.context)

    def poorly_ranked(self) -> list[Subgroup]:
        return poorly_ranked(self.lead)

    def weakest(self, subgroups: list[Subgroup]) -> Selection[Subgroup]:
        return self.choose(subgroups, 24, partial(ranking_rank, structure=self.lead))
