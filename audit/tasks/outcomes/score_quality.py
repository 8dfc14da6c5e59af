"""How good the scores are: whether they rank the cases, and whether they mean what they say."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from audit.records.schema import Calibration, Counted, ReliabilityPoint
from audit.stats import exact
from audit.stats.costs import Floats, Ints
from audit.stats.intervals import ALPHA, Range, Z, holm
from audit.stats.ratios import differ_on_either_side
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes.rates import RATES, Sets
from audit.totals.confusion_tables import EVERYONE, Counts, round_significant

POOR_AUC = 0.6
FEWEST_OFF = 5  # cases in a band; one positive among scores of 0 is certain, but no finding
BAND_ALPHA = 0.01  # beside the test of the mean, which has the usual 0.05
FEWEST_IN_A_POINT = 10
FEWEST_FOR_A_MEAN = 5  # of fewer, the mean score comes near to showing a row


def auc(bins: Floats) -> Floats:
    """[..., label, bin] → P(a positive lies nearer the flag than a negative), ties as half."""
    negatives, positives = bins[..., 0, :], bins[..., 1, :]
    beaten = (positives * (negatives.cumsum(axis=-1) - negatives / 2)).sum(axis=-1)
    with np.errstate(divide="ignore", invalid="ignore"):
        area: Floats = np.clip(beaten / (negatives.sum(axis=-1) * positives.sum(axis=-1)), 0, 1)
    return area


def runs_wrong_way(bins: Ints, effective_share: float = 1) -> bool:
    """[label, bin]: whether the AUC is more than two standard errors under a coin toss."""
    negatives, positives = bins.astype(float)
    pairs, tied = negatives.sum() * positives.sum(), negatives + positives
    n = tied.sum()
    variance = (tied * (n - tied) * (n + tied)).sum() / (12 * pairs * n * (n - 1))
    return bool(auc(bins.astype(float)) < 0.5 - 2 * (variance / effective_share) ** 0.5)


def measured(counts: Counts, min_n: int, is_turned: bool) -> Iterator[dict[str, Any]]:
    """The fields of `Counted` that describe the scores, for each set.

    A score that `is_turned` gives the chance of being negative.
    """
    cases, weights = counts.test.cases.sum(axis=(1, 2)), counts.test.weights.sum(axis=2)
    for place, area in enumerate(auc(weights).tolist()):
        n, scores = int(cases[place].sum()), counts.scores[place]
        mean = round_significant(scores.sum() / weights[place].sum(), 9)
        scores = weights[place].sum(axis=0) - scores if is_turned else scores
        points = min(10 if place == EVERYONE else 5, n // (2 * FEWEST_IN_A_POINT))
        yield {
            "auc": None if np.isnan(area) else round_significant(area),
            "mean_score": mean if n >= min(min_n, FEWEST_FOR_A_MEAN) else None,
            "reliability": _reliability(cases[place], weights[place], scores, points),
        }


def _reliability(cases: Ints, weights: Floats, scores: Floats, most: int) -> list[ReliabilityPoint]:
    """Neighbouring bins, pooled into parts of about equal size."""
    if most < 2:
        return []
    part = ((cases.cumsum() - cases / 2) * most / cases.sum()).astype(int)
    pooled = (np.bincount(part, amount).tolist() for amount in (cases, *weights, scores))
    points = [
        ReliabilityPoint(
            n=int(n),
            score=round_significant(score / (negative + positive), 6),
            rate=round_significant(positive / (negative + positive), 6),
        )
        for n, negative, positive, score in zip(*pooled, strict=True)
        if n >= FEWEST_IN_A_POINT and negative + positive
    ]
    return sorted(points, key=lambda point: point.score)


def auc_range(area: Floats, positives: Floats, negatives: Floats) -> Range:
    """Newcombe's score interval: the θ within 1.96 of their own standard errors of the AUC.

    V(θ) = θ(1 − θ) · (1 + h · ((1 − θ)/(2 − θ) + θ/(1 + θ))) / (P·N), with h = (P + N)/2 − 1.
    """
    half, pairs = (positives + negatives) / 2 - 1, np.maximum(positives * negatives, 1)
    inside, outside = np.stack([area, area]), np.stack([area * 0, area * 0 + 1])
    for _ in range(45):
        t = (inside + outside) / 2
        variance = t * (1 - t) * (1 + half * ((1 - t) / (2 - t) + t / (1 + t))) / pairs
        holds = (t - area) ** 2 <= Z**2 * variance
        inside, outside = np.where(holds, t, inside), np.where(holds, outside, t)
    return inside[0], inside[1]


def _band_most_off(
    bands: Sequence[ReliabilityPoint], effective_share: float, alpha: float
) -> ReliabilityPoint | None:
    """Returns the band whose share of positives is furthest from its mean score, if clearly so.

    Each gets an exact binomial test on its effective number of cases, with Bonferroni's correction.
    """
    if not bands:
        return None
    n, expected, observed = np.array([(band.n, band.score, band.rate) for band in bands]).T
    trials = np.maximum(np.rint(n * effective_share), 1)
    p_values = exact.one_rate(np.rint(observed * trials), trials, np.clip(expected, 0, 1))
    off = (
        band
        for band, p, excess in zip(bands, p_values, abs(observed - expected) * trials, strict=True)
        if p * len(bands) < alpha
        and excess >= FEWEST_OFF
        and differ_on_either_side(band.score, band.rate)
    )
    return max(off, key=lambda band: abs(band.rate - band.score), default=None)


def judged(
    sets: Sequence[Counted], family: list[bool], are_chances: bool, criteria: Criteria
) -> Iterator[dict[str, Any]]:
    """The fields of `Figures` that judge the scores. The `family` is tested, with Holm."""
    amounts = Sets.of(sets)
    area = np.array([np.nan if each.auc is None else each.auc for each in sets])
    sizes = (amounts.shares([0], kind).trials for kind in ("positive", "negative"))
    lows, highs = auc_range(area, *sizes)
    means = np.array([np.nan if each.mean_score is None else each.mean_score for each in sets])
    expected = 1 - means if criteria.lower_is_flagged else means
    tested = np.flatnonzero(np.array(family) & ~np.isnan(means) & are_chances)
    base = amounts.shares(*RATES["base_rate"])
    p_values = exact.one_rate(base.hits[tested], base.trials[tested], expected[tested])
    calibrations = {}
    for place, p_adjusted in zip(tested.tolist(), holm(p_values), strict=True):
        both = expected[place], base.value[place]
        calibrations[place] = Calibration(
            expected=both[0],
            observed=both[1],
            p_adjusted=p_adjusted,
            miscalibrated=bool(p_adjusted < ALPHA and criteria.method.is_miscalibrated(*both)),
        )
    for place in tested.tolist() if criteria.method.tests_score_bands else ():
        shares = base.trials[place] / base.of[place]
        band = _band_most_off(sets[place].reliability, shares, BAND_ALPHA / len(tested))
        if band and not calibrations[place].miscalibrated:
            update = {"miscalibrated": True, "band": band}
            calibrations[place] = calibrations[place].model_copy(update=update)
    for place, (low, high) in enumerate(zip(lows.tolist(), highs.tolist(), strict=True)):
        found: dict[str, Any] = {"calibration": calibrations.get(place)}
        if sets[place].auc is not None:
            ranking = "poor" if high < POOR_AUC else "good" if low > POOR_AUC else "unclear"
            found |= {"auc_low": low, "auc_high": high, "ranking": ranking}
        yield found
