"""Invented applicants, and what the tests of a lending review share."""

import json

import numpy as np
import polars as pl
from scipy.special import expit

import audit
from audit.records import stored
from benchmarks.lending_worlds import people
from tests.support import rederived

CHANCES = "race:a=p_a,b=p_b"
DENIED = {"decision": "denied", "flag_is": "adverse"}


def applicants(n=6000, seed=0, bias=0.8):
    """`old` marks group b down, and `new` does not. Decisions and rates follow `old`."""
    random = np.random.default_rng(seed)
    frame, _, _ = people(random, n)
    is_b, income = frame.true == "b", random.normal(size=n)
    risk = -1.2 - 1.4 * (income - 0.3 * is_b)
    return frame.assign(
        label=(random.random(n) < expit(risk)) * 1,
        old=expit(risk + bias * is_b + random.normal(0, 0.2, n)).round(4),
        new=expit(risk + random.normal(0, 0.2, n)).round(4),
        denied=(random.random(n) < expit(risk + bias * is_b)) * 1,
        rate=(6 + 0.3 * risk + 0.4 * bias * is_b + random.normal(0, 0.4, n)).round(3),
        income=(income - 0.3 * is_b).round(3),
        term=random.choice(["short", "long", "open"], n),
        sex=random.choice(["f", "m"], n),
        w=random.choice([1, 3], n),
        balance=random.integers(1, 9, n),
    )


def impact(frame, **options):
    """On Polars, which takes a quarter of the time, for tests that don't turn on the engine."""
    return audit.impact(pl.from_pandas(frame), **options)


def by_group(result, axis=None):
    """The subgroups of a result that verifies from its own sums."""
    document = result.to_dict()
    record = stored.intact(json.dumps(document).encode(), "result")
    assert json.loads(stored.to_bytes(rederived(record))) == document
    holder = document.get("structures", document.get("models", [document]))[0]
    return {s["group"]: s for s in holder["subgroups"] if axis in (None, s["axis"])}


def codes(result):
    return [finding.code for finding in result.findings]


def flat(value, path=""):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, item in items for k, v in flat(item, f"{path}.{key}").items()}
    return {path: value}
