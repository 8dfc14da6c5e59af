"""`outcome_jump`: cases just either side of the threshold should have like outcomes."""

from collections.abc import Iterator, Mapping
from statistics import NormalDist

import numpy as np

from audit.conclude.statements import say
from audit.records.schema import Counted, NearThreshold, ScoreBand, Statement, Structure
from audit.stats.costs import Floats
from audit.stats.step import step_beyond
from audit.tasks.outcomes.measure_model import Measure
from audit.totals.confusion_tables import EVERYONE, WEIGHT_SQUARED, Counts, round_significant

REACH = 0.5  # from the threshold, in normal scores of rank
FEWEST_BANDS, MOST_BANDS = 5, 10  # on each side
FEWEST_IN_A_BAND = 5  # of fewer, the mean score comes near to showing a row
ODDS_RATIO = 2.5
TINY = 1e-12


def count(measure: Measure) -> NearThreshold | None:
    """Returns the bands around the threshold in use, or None where the check can't be made.

    A threshold that the audit chose from a coarse grid may lie beside the one at which cases were
    checked. The cheapest fine one lies on it, so that is looked at too.
    """
    rule, counts, in_use = measure.rule, measure.as_scored, measure.decisions.threshold
    if measure.decisions.tie:
        return None
    cut = rule.best(counts.validation, counts, in_use) if rule.source == "validation" else in_use
    if cut != in_use:
        bands = _bands(counts, measure.position(cut), measure.sets[EVERYONE])
        if bands and jumps(bands, rule.everywhere.in_unit_interval):
            return NearThreshold(cut=cut, bands=bands)
    bands = _bands(counts, measure.position(in_use), measure.sets[EVERYONE])
    return NearThreshold(cut=None, bands=bands) if bands else None


def _bands(counts: Counts, position: int | None, overall: Counted) -> tuple[ScoreBand, ...]:
    """Returns the bands of scores around the threshold at this position, or around that of the
    given decisions. There are none where the scores are too few, or the decisions ignore them.
    """
    test = counts.test[EVERYONE]
    cases, weights = test.cases.sum(axis=1), test.weights.sum(axis=1)  # [label, bin]
    weight = weights.sum(axis=0)
    if position is None:
        cleared, flagged = (np.flatnonzero(side) for side in test.cases.sum(axis=0))
        if not (len(cleared) and len(flagged)) or cleared[-1] > flagged[0]:
            return ()
        last_cleared, first_flagged = flagged[0] - 1, cleared[-1] + 1  # one bin may hold both
    else:
        last_cleared, first_flagged = position, position + 1
    under = weight[: last_cleared + 1].sum() + weight[:first_flagged].sum()
    *ranks, cut = _normal_scores(np.append(weight.cumsum() - weight / 2, under / 2) / weight.sum())
    ranks_from_cut, bins = np.array(ranks) - cut, np.arange(len(weight))
    near = (np.abs(ranks_from_cut) <= REACH) & (weight > 0)
    worth = overall.size / overall.n
    if test.sums is not None:  # Σw / Σw², of the outcome for which that is the more cautious
        squares = test.sums[..., WEIGHT_SQUARED].sum(axis=1)[:, near].sum(axis=1)
        worth *= min(
            (w / q for w, q in zip(weights[:, near].sum(1), squares, strict=True) if q), default=0
        )
    moments = weight * ranks_from_cut, counts.scores[EVERYONE]
    amounts = np.stack([cases.sum(0), cases[1], weight, weights[1], *moments])
    sides = [
        list(_pooled(amounts[:, near & side], is_flagged, worth))
        for is_flagged, side in [(False, bins <= last_cleared), (True, bins >= first_flagged)]
    ]
    return (*sides[0], *sides[1]) if min(map(len, sides)) >= FEWEST_BANDS else ()


def _normal_scores(shares: Floats) -> list[float]:
    return list(map(NormalDist().inv_cdf, shares.clip(TINY, 1 - TINY).tolist()))


def _pooled(amounts: Floats, is_flagged: bool, worth: float) -> Iterator[ScoreBand]:
    """Neighbouring bins, pooled into bands of about equal size."""
    cases = amounts[0]
    most = min(MOST_BANDS, cases.sum() // (2 * FEWEST_IN_A_BAND))
    band = ((cases.cumsum() - cases / 2) * most / max(cases.sum(), 1)).astype(int)
    pooled = (np.bincount(band, amount).tolist() for amount in amounts)
    for n, positive, weight, positive_weight, rank, score in zip(*pooled, strict=True):
        if n >= FEWEST_IN_A_BAND:
            yield ScoreBand(
                flagged=is_flagged,
                n=int(n),
                positive=int(positive),
                trials=round_significant(weight * worth, 6),
                rate=round_significant(positive_weight / weight, 6),
                rank=round_significant(rank / weight, 6),
                score=round_significant(score / weight, 9),
            )


def check(models: Mapping[str | None, Structure]) -> Iterator[Statement]:
    for model, structure in models.items():
        near, scores = structure.near_threshold, structure.scores
        if near and scores and jumps(near.bands, scores.low >= 0 and scores.high <= 1):
            flagged = [band for band in near.bands if band.flagged]
            cleared = [band for band in near.bands if not band.flagged]
            yield say(
                "outcome_jump",
                model=model,
                cut=near.cut,
                flagged=sum(band.n for band in flagged),
                flagged_positive=sum(band.positive for band in flagged),
                cleared=sum(band.n for band in cleared),
                cleared_positive=sum(band.positive for band in cleared),
            )


def jumps(bands: tuple[ScoreBand, ...], are_chances: bool) -> bool:
    """True if the outcomes step the same way by rank and on the scores' own scale."""
    flagged, trials, rates, ranks, scores = np.array(
        [(band.flagged, band.trials, band.rate, band.rank, band.score) for band in bands]
    ).T
    if are_chances:
        chances = scores.clip(TINY, 1 - TINY)
        scores = np.log(chances / (1 - chances))
    by_rank = step_beyond(ranks, flagged, trials, rates, ODDS_RATIO)
    return by_rank != 0 and by_rank == step_beyond(scores, flagged, trials, rates, ODDS_RATIO)
