"""The charts by period, and the table of what needs no outcomes."""

from operator import itemgetter

from audit.records.schema import Period
from audit.report.charts.over_time import CHARTS
from audit.report.charts.plots import Chart
from audit.report.sections import ON_SCREEN, Section

MOST_PERIODS, MOST_SHARES = 24, 2


class OverTime(Section):
    def charts(self) -> list[Chart]:
        return [chart for build in CHARTS if (chart := build(self.context))]

    def everyone(self) -> list[Period]:
        """Returns the latest periods that fit."""
        rows = [row for row in self.context.record.periods if row.axis is None]
        return rows[-MOST_PERIODS * (1 if self.printed else ON_SCREEN) :]

    def shares(self) -> list[dict[str, Period]]:
        """Returns the rows, by period, of the subgroups whose share of the cases varied most."""
        sets: dict[object, dict[str, Period]] = {}
        for row in self.context.record.periods:
            if row.axis:
                sets.setdefault(row.key, {})[row.period] = row
        shares = [[row.share for row in own.values()] for own in sets.values()]
        spreads = [round(min(each) - max(each), 9) for each in shares]
        ranked = sorted(zip(spreads, sets.values(), strict=True), key=itemgetter(0))
        return [own for _, own in ranked[:MOST_SHARES]]
