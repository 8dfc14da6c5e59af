"""How sure each point of a calibration curve is."""

import numpy as np

from audit.records.schema import Counted
from audit.stats.intervals import clopper_pearson


def effective_share(cases: Counted) -> float:
    """Returns what one case is worth as evidence: Kish's (Σw)² / Σw² over units, for each case.

    A band's own Σw² is not stored, so this is the least of that share among all cases, the
    flagged and the cleared, which lie at the two ends of the scores.
    """
    if not cases.sums:
        return 1
    weight, squares = cases.sums.weight, cases.sums.squares
    kinds = [
        (sum(dict(weight).values()), squares.all, cases.n),
        (weight.tp + weight.fp, squares.flagged, cases.tp + cases.fp),
        (weight.fn + weight.tn, squares.cleared, cases.fn + cases.tn),
    ]
    return min(1, *(total * (total / square) / n for total, square, n in kinds if square))


def band_ranges(cases: Counted) -> list[tuple[float, float]]:
    """Returns the 95% range of each band's share of positives.

    It is Clopper–Pearson's, on the band's effective number of cases (Korn and Graubard).
    """
    n, rate = np.array([(point.n, point.rate) for point in cases.reliability], dtype=float).T
    trials = n * effective_share(cases)
    low, high = clopper_pearson(rate * trials, trials)
    return list(zip(low.tolist(), high.tolist(), strict=True))
