"""A sound model's cases, and a way to spoil them for each check of the data."""

from typing import Any

import numpy as np
import polars as pl

THRESHOLD = 0.2
Planted = tuple[pl.DataFrame, dict[str, Any]]  # the cases, and the settings that they need


def sound(n: int, seed: int = 0, spread: float = 1.7) -> pl.DataFrame:
    """Calibrated scores. The larger their `spread`, the fewer lie near the threshold."""
    random = np.random.default_rng(seed)
    score = 1 / (1 + np.exp(random.normal(1.2 * spread, spread, n)))
    return pl.DataFrame(
        {
            "label": (random.random(n) < score).astype(int),
            "score": score.round(6),
            "region": random.choice(["north", "south", "east"], n),
            "sex": random.choice(["female", "male"], n),
        }
    )


def _some(cases: pl.DataFrame, share: float) -> pl.Expr:
    """A share of the rows, which are in random order."""
    return pl.int_range(pl.len()) < share * len(cases)


def leak(cases: pl.DataFrame, share: float = 1) -> Planted:
    """The outcome is part of the score, in a share of the cases."""
    leaked = 0.6 * pl.col("label") + 0.19 * pl.col("score")
    return cases.with_columns(
        score=pl.when(_some(cases, share)).then(leaked).otherwise("score")
    ), {}


def unchecked(cases: pl.DataFrame, checked: float = 0.02) -> Planted:
    """Cleared cases are stored as negatives, but for a share that was checked."""
    is_known = (pl.col("score") >= THRESHOLD) | _some(cases, checked)
    return cases.with_columns(label=pl.when(is_known).then("label").otherwise(0)), {}


def missing(cases: pl.DataFrame, share: float = 0.5) -> Planted:
    """The north loses a share of its outcomes, those of rightly decided cases first."""
    is_right = (pl.col("score") >= THRESHOLD) == (pl.col("label") == 1)
    is_lost = (pl.col("region") == "north") & is_right
    is_lost &= _some(cases, share / cases.select(is_right.mean()).item())
    return cases.with_columns(label=pl.when(~is_lost).then("label")), {"drop_incomplete": True}


def unmatched(cases: pl.DataFrame, share: float = 0.4) -> Planted:
    """The positives stand in a second table, where a share of them have another key."""
    cases = cases.with_row_index("key")
    key = pl.col("key") + _some(cases, share) * len(cases)
    outcomes = cases.select(key, "label").filter(label=1)
    return cases.drop("label"), {"join": outcomes, "on": "key", "absent": 0}


def graded(cases: pl.DataFrame, slips: float = 0.02) -> Planted:
    """Only positive cases get a grade, but for a share of slips."""
    has_grade = (pl.col("label") == 1) & ~_some(cases, slips)
    grade = (
        pl.when(pl.int_range(pl.len()) % 2 == 0).then(pl.lit("minor")).otherwise(pl.lit("major"))
    )
    return cases.with_columns(grade=pl.when(has_grade).then(grade).otherwise(pl.lit("none"))), {}


def repeated(cases: pl.DataFrame, share: float = 0.1) -> Planted:
    """A share of the patients have a second row."""
    cases = cases.with_row_index("patient_id")
    return pl.concat([cases, cases.filter(_some(cases, share))]), {}


def copied(cases: pl.DataFrame, share: float = 0.2) -> Planted:
    """A share of the test rows are among the train rows too."""
    test, train = cases[: len(cases) // 2], cases[len(cases) // 2 :]
    train = pl.concat([train, test.filter(_some(test, share))])
    halves = {"train": train, "test": test}
    return pl.concat(rows.with_columns(split=pl.lit(name)) for name, rows in halves.items()), {}
