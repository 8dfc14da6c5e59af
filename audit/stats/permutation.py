"""What luck alone would give, if the model worked equally well in every group."""

from dataclasses import dataclass

import numpy as np

from audit.records.schema import Chance
from audit.stats.costs import Cost, Floats, Ints

DRAWS = 2000
LARGEST_EXACT_URN = 10**8  # past this, NumPy's hypergeometric sampler loses precision


@dataclass(frozen=True)
class Draws:
    """The best and worst gain and the number below baseline in each draw, and as observed."""

    counted: int
    best: Floats
    worst: Floats
    below: Ints

    @classmethod
    def for_axis(
        cls, everyone: Ints, counted: Ints, cost: Cost, seed: int, mirrored: bool = False
    ) -> "Draws":
        """Entry 0 is what was observed; the rest are shuffles of the cases between the groups."""
        sizes = counted.sum(axis=1)
        way = -1 if mirrored else 1  # so that swapping flag and clear gives the same draws
        dealt = random_tables(everyone[::way], sizes, seed)[..., ::way]
        shuffled = np.concatenate([counted[None], dealt])
        tp, fp, fn, tn = np.moveaxis(cost.whole_stakes(shuffled), -1, 0)
        saved = np.minimum(tp - fp, tn - fn)
        gains = saved.astype(float) / sizes * float(cost.miss / cost.whole[1])
        best, worst = gains.max(axis=1, initial=-np.inf), gains.min(axis=1, initial=np.inf)
        return cls(len(counted), best, worst, (saved < 0).sum(axis=1))


def summarise(axes: list[Draws]) -> Chance:
    counted = sum(axis.counted for axis in axes)
    figures: dict[str, float | None] = dict.fromkeys(Chance.model_fields)
    if counted:
        below = np.sum([axis.below for axis in axes], axis=0)
        figures |= {"below_mean": below[1:].mean(), "below_p": (below[1:] >= below[0]).mean()}
    if counted > 1:
        gaps = np.max([a.best for a in axes], axis=0) - np.min([a.worst for a in axes], axis=0)
        median, high = np.percentile(gaps[1:], [50, 95])
        as_large = gaps[1:] >= gaps[0] * (1 - 1e-12)
        figures |= {"gap_median": median, "gap_95": high, "gap_p": as_large.mean()}
    return Chance(**figures)


def random_tables(totals: Ints, sizes: Ints, seed: int) -> Ints:
    """[draw, group, cell]: groups of these sizes, dealt from `totals` without replacement.

    This is the distribution of `scipy.stats.random_table`, whose time and memory grow with the
    number of cases. RandomState's stream is fixed across NumPy releases, so old reports verify.
    """
    random = np.random.RandomState(seed)
    left = np.repeat(totals[:, None], DRAWS, axis=1)
    tables = np.empty((len(sizes), 4, DRAWS), dtype=np.int64)
    for table, size in zip(tables, sizes, strict=True):
        wanted = np.full(DRAWS, size)
        for cell in range(3):
            table[cell] = _deal(random, left[cell], left[cell + 1 :].sum(axis=0), wanted)
            wanted = wanted - table[cell]
        table[3] = wanted
        left -= table
    return tables.transpose(2, 0, 1)


def _deal(random: np.random.RandomState, good: Ints, bad: Ints, hand: Ints) -> Ints:
    """How many good cards each hand holds."""
    # Of the hand and the rest, deal the smaller: NumPy slows as a hand nears the whole urn.
    total = good + bad
    pile = np.minimum(hand, total - hand)
    if total.max() <= LARGEST_EXACT_URN:
        empty = pile == 0  # the sampler refuses an empty hand
        in_pile = np.where(empty, 0, random.hypergeometric(good, bad + empty, pile + empty))
    else:
        rarer = _approximate(random, np.minimum(good, bad), pile, total)
        in_pile = np.where(good <= bad, rarer, pile - rarer)
    dealt: Ints = np.where(pile == hand, in_pile, good - in_pile)
    return dealt


def _approximate(random: np.random.RandomState, cards: Ints, pile: Ints, total: Ints) -> Ints:
    """A binomial, narrowed to the hypergeometric's variance; both sizes are at most half the urn.

    It is exact in the limit for small piles and for rare cards, where a normal curve is not.
    """
    trials, share = np.minimum(cards, pile), np.maximum(cards, pile) / np.maximum(total, 1)
    mean = trials * share
    narrowing = np.sqrt((total - trials) / np.maximum(total - 1, 1))
    drawn: Ints = np.rint(mean + (random.binomial(trials, share) - mean) * narrowing).astype(int)
    return drawn
