"""Exact tests on counts. Importing `scipy.stats` for these would take a quarter of a small run."""

import math

import numpy as np
import scipy

from audit.stats.costs import Floats

LARGEST_EXACT_SPREAD = 3000  # past this standard deviation, a normal curve is as good


def hypergeometric(hits: int, trials: int, all_hits: int, all_trials: int) -> tuple[Floats, int]:
    """The chances of each number of hits in `trials` draws from all, and the place of `hits`.

    Numbers too unlikely for a float are left out, so the place may lie outside them.
    """
    mean = round(trials * all_hits / all_trials)
    reach = int(40 * _spread(trials, all_hits, all_trials)) + 200
    first = max(0, trials + all_hits - all_trials, mean - reach)
    values = np.arange(first, min(trials, all_hits, mean + reach), dtype=float)
    rises = (all_hits - values) * (trials - values)
    falls = (values + 1) * (all_trials - all_hits - trials + values + 1)
    logs = np.concatenate([[0], np.log(rises / falls).cumsum()])
    chances = np.exp(logs - logs.max())
    return chances / chances.sum(), hits - first


def two_rates(hits: int, trials: int, other_hits: int, other_trials: int) -> float:
    """Twice the smaller tail of Hypergeometric(N, K, n) at k, and at most 1."""
    all_hits, all_trials = hits + other_hits, trials + other_trials
    if (spread := _spread(trials, all_hits, all_trials)) > LARGEST_EXACT_SPREAD:
        distance = abs(hits - trials * all_hits / all_trials) - 0.5
        return min(1.0, 2 * float(scipy.special.ndtr(-distance / spread)))
    chances, place = hypergeometric(hits, trials, all_hits, all_trials)
    tails = chances[: max(place + 1, 0)].sum(), chances[max(place, 0) :].sum()
    return min(1.0, 2 * float(min(tails)))


def fisher(hits: int, trials: int, other_hits: int, other_trials: int) -> float:
    """Two-sided: the summed chances of all tables that are no likelier than this one."""
    all_hits, all_trials = hits + other_hits, trials + other_trials
    if _spread(trials, all_hits, all_trials) > LARGEST_EXACT_SPREAD:
        return two_rates(hits, trials, other_hits, other_trials)
    chances, place = hypergeometric(hits, trials, all_hits, all_trials)
    if not 0 <= place < len(chances):
        return 0.0
    return min(1.0, float(chances[chances <= chances[place] * (1 + 1e-7)].sum()))


def one_rate(hits: Floats, trials: Floats, chance: Floats) -> Floats:
    """Twice the smaller tail of Binomial(trials, chance) at `hits`, and at most 1."""
    rest = trials - hits
    few = np.where(rest > 0, scipy.special.betainc(rest, hits + 1, 1 - chance), 1.0)
    many = np.where(hits > 0, scipy.special.betainc(hits, rest + 1, chance), 1.0)
    p_values: Floats = np.minimum(1.0, 2 * np.minimum(few, many))
    return p_values


def _spread(trials: int, all_hits: int, all_trials: int) -> float:
    share = all_hits / all_trials
    return math.sqrt(trials * share * (1 - share) * (all_trials - trials) / max(all_trials - 1, 1))
