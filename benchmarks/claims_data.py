"""How often each check of the data finds a planted fault, by the real audit."""

from collections.abc import Callable, Iterator
from functools import partial

import polars as pl

import audit
from benchmarks import data_faults as faults

Plant = Callable[[pl.DataFrame], faults.Planted]
Scenario = tuple[str, Plant, int, float]  # the check, the fault, the cases and the scores' spread

CLEAR: dict[str, Scenario] = {
    "the outcome is in every score": ("too_good", faults.leak, 2000, 1.7),
    "2% of cleared cases checked": ("outcome_jump", faults.unchecked, 20_000, 1.7),
    "half of a region's outcomes missing": ("missing_outcomes", faults.missing, 2000, 1.7),
    "40% of outcomes have a wrong key": ("unmatched_outcomes", faults.unmatched, 2000, 1.7),
    "98% of positives graded": ("outcome_as_group", faults.graded, 2000, 1.7),
    "10% of patients twice": ("repeated_people", faults.repeated, 2000, 1.7),
    "20% of test rows copied": ("copied_rows", faults.copied, 2000, 1.7),
}
FAINT: dict[str, Scenario] = {
    "the outcome is in half the scores": ("too_good", partial(faults.leak, share=0.5), 2000, 1.7),
    "2% checked, 2,000 cases": ("outcome_jump", faults.unchecked, 2000, 1.7),
    "2% checked, few near the threshold": ("outcome_jump", faults.unchecked, 20_000, 5),
    "30% checked": ("outcome_jump", partial(faults.unchecked, checked=0.3), 20_000, 1.7),
    "13% missing": ("missing_outcomes", partial(faults.missing, share=0.13), 2000, 1.7),
    "8% copied": ("copied_rows", partial(faults.copied, share=0.08), 2000, 1.7),
}


def fired(cases: pl.DataFrame, settings: dict[str, object]) -> set[str]:
    result = audit.run(cases, cost="1,4", threshold=faults.THRESHOLD, **settings)
    return {check["code"] for check in result.to_dict()["checks"]["fired"]}


def found(scenarios: dict[str, Scenario], draws: int) -> Iterator[tuple[str, float]]:
    for name, (code, plant, n, spread) in scenarios.items():
        worlds = (plant(faults.sound(n, seed, spread)) for seed in range(draws))
        share = sum(code in fired(*world) for world in worlds) / draws
        print(f"    {code}, {name}: {share:.0%}", flush=True)
        yield name, share


CHECKS = [
    ("a clear fault in the data is found", partial(found, CLEAR), 40, 0.9, 1),
    ("a faint one is found (no target)", partial(found, FAINT), 40, 0, 1),
]
