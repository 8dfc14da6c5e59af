"""What a search for pockets reports, where the truth is known.

`python -m benchmarks.claims_discovery [DRAWS [FOLDER]]` puts AIF360's `bias_scan` beside it.
"""

import json
import operator
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import numpy as np

from audit.records.schema import Condition, Counted
from audit.settings.option_syntax import parse_cost
from audit.stats.costs import CELLS, Floats
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes.gains import Pricing
from audit.tasks.outcomes.pockets.conditions import Mask, SearchColumn
from audit.tasks.outcomes.pockets.search import Outcomes, choose
from benchmarks import environments

Rates = Iterator[tuple[str, float]]
Columns = dict[str, np.ndarray]
Plant = Callable[[Columns], Mask]
COST, BEST, CRITERIA = parse_cost("1,4"), 0.2, Criteria()
WORDS = {"region": 5, "sex": 2, "channel": 3, "tariff": 4, "tenure": 5, "payment": 4, "language": 8}
DIGITS = np.array(list("0123456789"))
OPERATORS = {"=": operator.eq, "<": operator.lt, ">=": operator.ge}

# Each holds 4% of the rows. No cut in `income` falls on a decile.
TWO: dict[str, Plant] = {
    "two values": lambda c: (c["region"] == "0") & (c["tenure"] == "1"),
    "a value and a cut": lambda c: (c["region"] == "0") & (c["age"] >= 68),
    "a value and a cut between deciles": lambda c: (c["tariff"] == "0") & (c["income"] < 13_400),
}
THREE: dict[str, Plant] = {
    "two values and a cut": lambda c: (c["region"] == "0") & (c["sex"] == "1") & (c["age"] >= 56),
    "a value and two cuts": lambda c: (c["tariff"] == "0") & (c["age"] < 44) & (c["usage"] >= 0.6),
}
RISKS = {"misses": 0.5, "false alarms": 0.02}  # in a planted pocket, whatever the score


@dataclass(frozen=True)
class Table:
    """Twelve columns. The first half of the rows chooses, and the second judges."""

    columns: Columns
    score: Floats
    label: Mask
    planted: Mask

    @classmethod
    def drawn(cls, seed: Sequence[int], n: int, plant: Plant | None, risk: float) -> "Table":
        random = np.random.default_rng(seed)
        columns = {name: DIGITS[random.integers(k, size=n)] for name, k in WORDS.items()} | {
            "age": random.integers(20, 80, n) + 0.0,
            "income": random.lognormal(10, 0.5, n),
            "usage": random.random(n),
            "balance": random.normal(0, 1000, n),
            "visits": random.poisson(2, n) + 0.0,
        }
        score = random.beta(0.6, 2.4, n)
        planted = plant(columns) if plant else np.zeros(n, bool)
        return cls(columns, score, random.random(n) < np.where(planted, risk, score), planted)

    @property
    def chooses(self) -> Mask:
        return np.arange(len(self.score)) < len(self.score) // 2

    def ours(self) -> list[Mask]:
        rows, least = self.chooses, CRITERIA.min_n
        ones = np.ones(rows.sum())
        offered = [
            SearchColumn.of_words(name, values[rows].tolist(), ones, least)
            if name in WORDS
            else SearchColumn.of_numbers(name, values[rows], ones, least)
            for name, values in self.columns.items()
        ]
        prices = (ones * float(price) for price in (COST.false_alarm, COST.miss))
        outcomes = Outcomes(self.label[rows], self.score[rows] >= BEST, ones, ones, *prices)
        return [
            np.all([self._meets(condition) for condition in choice.conditions], axis=0)
            for choice in choose(offered, outcomes, least)
        ]

    def confirmed(self, pockets: list[Mask]) -> list[Mask]:
        large = [rows for rows in pockets if (rows & ~self.chooses).sum() >= CRITERIA.min_n]
        pricing = Pricing(COST, self._counted(np.ones_like(self.label)), CRITERIA)
        figures = pricing.figures(list(map(self._counted, large)), [True] * len(large))
        judged = zip(large, figures, strict=True)
        return [rows for rows, each in judged if each["evidence"] == "confirmed_below"]

    def is_hit(self, pockets: list[Mask]) -> bool:
        """By a pocket that shares half of its union with the planted one; with none, by any."""
        if not self.planted.any():
            return bool(pockets)
        return any(2 * (p & self.planted).sum() >= (p | self.planted).sum() for p in pockets)

    def _meets(self, condition: Condition) -> Mask:
        value = condition.value if condition.column in WORDS else float(condition.value)
        return OPERATORS[condition.op](self.columns[condition.column], value)

    def _counted(self, rows: Mask) -> Counted:
        cells = (2 * (self.score < BEST) + ~self.label)[rows & ~self.chooses]
        counts = np.bincount(cells, minlength=4).tolist()
        return Counted(n=len(cells), **dict(zip(CELLS, counts, strict=True)))


def _tables(draws: int, n: int, plant: Plant | None, risk: float = 0) -> Iterator[Table]:
    return (Table.drawn([n, draw], n, plant, risk) for draw in range(draws))


def false_pockets(draws: int) -> Rates:
    """The hardest case is a model that only just breaks even in every pocket."""
    for n in (1000, 4000, 20_000):
        sound = _tables(draws, n, None)
        yield f"a sound model, n {n}", mean(bool(t.confirmed(t.ours())) for t in sound)
        even = _tables(draws, n, lambda columns: columns["age"] > 0, BEST)
        yield f"breaking even, n {n}", mean(bool(t.confirmed(t.ours())) for t in even)


def _found(draws: int, plants: dict[str, Plant]) -> Rates:
    for name, plant in plants.items():
        for error, risk in RISKS.items():
            tables = _tables(draws, 20_000, plant, risk)
            yield f"{name}, {error}", mean(t.is_hit(t.confirmed(t.ours())) for t in tables)


def pockets_of_two(draws: int) -> Rates:
    return _found(draws, TWO)


def pockets_of_three(draws: int) -> Rates:
    return _found(draws, THREE)


CHECKS = [
    ("With no loss anywhere, a pocket is reported", false_pockets, 200, 0, 0.05),
    ("A pocket of two conditions, 4% of 20,000 rows, is found", pockets_of_two, 100, 0.95, 1),
    ("A pocket of three conditions, 4% of 20,000 rows, is found", pockets_of_three, 100, 0.9, 1),
]


def _theirs(python: Path, table: Table) -> tuple[list[Mask], float]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.npz")
        np.savez(path, label=table.label, score=table.score, chooses=table.chooses, **table.columns)
        script = Path(__file__).parent / "peers" / "with_aif360.py"
        found = json.loads(subprocess.check_output([python, script, path]))
    return [np.array(found["rows"], bool)] if found["score"] > 0 else [], found["seconds"]


def main(draws: str = "5", folder: str = ".tools/benchmarks/peers") -> None:
    """`bias_scan` tests nothing itself, so its subset is also put to our test."""
    python = environments.install("AIF360", Path(folder))
    print("| planted | ours | `bias_scan` | then tested | our CPU time | its CPU time |")
    print("| --- " * 6 + "|")
    for name in ("nothing", "a value and a cut", "two values and a cut"):
        hits, seconds = [], []
        for table in _tables(int(draws), 20_000, (TWO | THREE).get(name), RISKS["misses"]):
            start = time.process_time()
            ours = table.confirmed(table.ours())
            our_time = time.process_time() - start
            theirs, their_time = _theirs(python, table)
            hits.append(list(map(table.is_hit, (ours, theirs, table.confirmed(theirs)))))
            seconds.append((our_time, their_time))
        found = [f"{sum(each)} of {draws}" for each in zip(*hits, strict=True)]
        times = [f"{median(each):.2f} s" for each in zip(*seconds, strict=True)]
        print(f"| {' | '.join([name, *found, *times])} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
