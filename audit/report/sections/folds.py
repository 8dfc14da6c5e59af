"""Each model's costs over the folds of the test cases."""

from statistics import median
from typing import NamedTuple

from audit.records.schema import Comparison
from audit.report.sections import Section


class AcrossFolds(NamedTuple):
    """Medians, the lowest and highest cost, and in how many folds no model costs less."""

    cost: float
    efficiency: float | None
    low: float
    high: float
    wins: int
    folds: int


class Folds(Section):
    def across_folds(self, model: str) -> AcrossFolds:
        record = self.context.record
        assert isinstance(record, Comparison)
        least: dict[str, float] = {}
        for fold in record.folds:
            least[fold.fold] = min(least.get(fold.fold, fold.cost), fold.cost)
        own = [fold for fold in record.folds if fold.model == model]
        costs = [fold.cost for fold in own]
        efficiencies = [fold.efficiency for fold in own if fold.efficiency is not None]
        efficiency = median(efficiencies) if len(efficiencies) == len(own) else None
        wins = sum(fold.cost == least[fold.fold] for fold in own)
        return AcrossFolds(median(costs), efficiency, min(costs), max(costs), wins, len(own))
