"""Generated tables of amounts, and the same figures worked out row by row."""

import numpy as np
import pandas as pd
import polars as pl

import audit

REGIONS = ["east", "north", "south", "west"]


def homes(n=4000, seed=0, noise=0.25):
    """The estimate is each home's median price."""
    random = np.random.default_rng(seed)
    level = 1000 * np.exp(random.normal(0, 0.7, n))
    return pd.DataFrame(
        {
            "label": (level * np.exp(random.normal(0, noise, n))).round(2),
            "score": level.round(2),
            "region": random.choice(REGIONS, n),
            "sex": random.choice(["female", "male"], n),
            "w": random.choice([0.5, 1, 4], n),
            "street": random.integers(n // 2, size=n),
            "day": [f"2025-{month:02}-15" for month in random.integers(1, 13, n)],
        }
    )


def scaled(frame, rows, factor):
    return frame.assign(score=frame.score.mask(rows, frame.score * factor))


def shuffled(frame, rows):
    return frame.assign(score=frame.score.mask(rows, frame.score.to_numpy()[::-1]))


def run(frame, **options):
    return audit.run(frame, **{"cost": "over=1,under=1", "group": ["region", "sex"]} | options)


def quick(frame, **options):
    """On Polars, which takes a quarter of the time. `test_figures` holds the engines equal."""
    return run(pl.from_pandas(frame), **options)


def lead(result):
    return result.to_dict()["structures"][0]


def assessment(result):
    return result.to_dict()["assessment"]


def codes(result):
    return [found.code for found in result.findings]


def by_name(result):
    found = lead(result)
    return {"all": found["overall"]} | {each["group"]: each for each in found["subgroups"]}


def cost_of(estimates, rows, over, under, relative=False, weights=1):
    errors = (estimates - rows.label) / (rows.label if relative else 1)
    costs = np.where(errors > 0, over * errors, -under * errors)
    return np.average(costs, weights=weights * np.ones(len(rows)))


def row_by_row(rows, over, under, relative, weights):
    """The baseline is found by trying every true amount."""
    terms = rows, over, under, relative, weights
    errors = (rows.score - rows.label) / (rows.label if relative else 1)
    cost, baseline = cost_of(rows.score, *terms), min(cost_of(v, *terms) for v in set(rows.label))
    bias = np.average(errors, weights=weights)
    return {"cost": cost, "baseline": baseline, "gain": baseline - cost, "bias": bias}
