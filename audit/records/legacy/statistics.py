"""How methods 1 and 2 compared two rates, and halved the test cases."""

import numpy as np

from audit.stats.ratios import Estimate
from audit.totals.confusion_tables import Bins, Counts
from audit.totals.halves import streams


def is_material(first: float, second: float) -> bool:
    return max(first, second) >= 1.25 * min(first, second) * (1 - 1e-12)


def is_miscalibrated(expected: float, observed: float) -> bool:
    return max(expected, observed) >= 1.25 * min(expected, observed)


def are_close(first: Estimate, second: Estimate) -> bool:
    is_close = first.high < 1.5 * second.low and second.high < 1.5 * first.low
    return bool(is_close or max(first.high, second.high) < 0.01)


def random_half(counts: Counts, mirrored: bool) -> Bins:
    pairs = zip(counts.test.cases, streams(counts), strict=True)
    return Bins(np.array([random.binomial(cases, 0.5) for cases, random in pairs]), None)
