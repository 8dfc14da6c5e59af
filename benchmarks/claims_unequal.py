"""How often ranges hold the truth with weights, prices for each case and repeated people."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np

from audit.records.schema import Amounts, Cells, Disputes, Squares, Sums, Term
from audit.stats import intervals, paired, unseen
from audit.stats.costs import Cost
from audit.tasks.method import CURRENT, Method
from audit.totals.confusion_tables import Tables

Rates = Iterator[tuple[str, float]]
UNITS, AUDIT_UNITS = (25, 100, 1000), 2000
# The shares of positives and of negatives that are flagged; a base rate; the cost of a miss.
POPULATIONS = list(product([(0.85, 0.1), (0.55, 0.45), (0.3, 0.01)], (0.05, 0.2, 0.5), (1, 4)))


@dataclass(frozen=True)
class Kind:
    weight_spread: float = 0  # sigma of a log-normal weight
    price_spread: float = 0
    negatives_kept: float = 1
    most_cases: int = 1  # each person has from 1 to so many
    likeness: float = 0  # the chance that a person's case repeats their first
    # Every other subgroup has its weights, misses' prices and false alarms' prices so multiplied.
    factors: tuple[float, float, float] = (1, 1, 1)


KINDS = {
    "weights, sigma 0.5": Kind(weight_spread=0.5),
    "weights, sigma 1": Kind(weight_spread=1),
    "negatives sampled 1 in 3": Kind(negatives_kept=1 / 3),
    "negatives sampled 1 in 10": Kind(negatives_kept=0.1),
    "prices, sigma 0.5": Kind(price_spread=0.5),
    "prices, sigma 1": Kind(price_spread=1),
    "prices, sigma 1.5": Kind(price_spread=1.5),
    "1 to 3 unrelated cases": Kind(most_cases=3),
    "1 to 5 cases, often alike": Kind(most_cases=5, likeness=0.6),
    "1 to 10 cases, all alike": Kind(most_cases=10, likeness=1),
    "weights, prices and repeats": Kind(0.5, 0.75, 1, 4, 0.6),
}
UNEQUAL, MOST_SKEWED = tuple(KINDS), "prices, sigma 1.5"
SCALED = {
    f"{name}; {what} 100-fold": replace(KINDS[name], factors=factors)
    for name, what, factors in [
        ("weights, sigma 1", "weights", (100, 1, 1)),
        ("prices, sigma 1", "prices", (1, 100, 100)),
        ("prices, sigma 1", "misses' prices", (1, 100, 1)),
        ("weights, prices and repeats", "weights and prices", (100, 0.01, 0.01)),
    ]
}
KINDS |= {**SCALED, "alike": Kind()}


def _factors(kind: Kind, draws: int) -> np.ndarray:
    """[weight or miss or false alarm, draw]"""
    return np.where(np.arange(draws) % 2, np.array(kind.factors)[:, None], 1.0)


def _drawn(random, kind: Kind, shape: tuple[int, int], rates, base: float, miss: float):
    """[draw, person, case]: weight, whether positive and flagged, and what flagging saves."""
    full = (*shape, kind.most_cases)
    seen = base / (base + (1 - base) * kind.negatives_kept)
    positive = random.random(full) < seen
    flagged = random.random(full) < np.where(positive, *rates)
    repeats = random.random(full) < kind.likeness
    positive, flagged = (np.where(repeats, each[..., :1], each) for each in (positive, flagged))
    weight, price = (
        random.lognormal(-(spread**2) / 2, spread, (*shape, 1))
        for spread in (kind.weight_spread, kind.price_spread)
    )
    present = np.arange(kind.most_cases) <= random.integers(kind.most_cases, size=(*shape, 1))
    heavier, dearer, false_alarm = _factors(kind, shape[0])[..., None, None]
    weight = weight * heavier * present * np.where(positive, 1, 1 / kind.negatives_kept)
    return weight, positive, flagged, price * np.where(positive, miss * dearer, -false_alarm)


def _moments(values: np.ndarray) -> np.ndarray:
    """[draw, S or Q] from [draw, person]"""
    return np.stack([np.abs(values).sum(axis=1), (values**2).sum(axis=1)], axis=1)


def _summed(weight, positive, flagged, saved) -> np.ndarray:
    """[draw, the numbers that `_sums` reads]"""

    def by_person(*factors: np.ndarray) -> np.ndarray:
        return np.einsum(",".join(["dpc"] * len(factors)) + "->dp", *factors)

    stake = weight * saved
    values = [by_person(stake, flagged), -by_person(stake, ~flagged)]
    columns = [by_person(weight), by_person(weight, positive), by_person(weight, ~positive)]
    columns += [by_person(stake, positive), by_person(stake, ~positive)]
    columns += [x * (sign * x > 0) for x in values for sign in (1, -1)]
    return np.hstack([np.full((len(weight), 1), weight.shape[1]), *map(_moments, columns)])


def _amounts(numbers: Sequence[float]) -> list[Amounts]:
    return [Amounts(total=s, squares=q) for s, q in zip(numbers[::2], numbers[1::2], strict=True)]


def _sums(row: np.ndarray) -> Sums:
    """Only what a range rests on, which does not tell TP from FN, or FP from TN."""
    units, _, every, positive, on_positive, negative, on_negative, *rest = row.tolist()
    sides = _amounts(rest[4:])
    return Sums(
        units=units,
        weight=Cells(tp=positive, fp=negative, fn=0, tn=0),
        stake=Cells(tp=rest[0], fp=rest[2], fn=0, tn=0),
        least=0,
        squares=Squares(
            all=every, positive=on_positive, negative=on_negative, flagged=0, cleared=0
        ),
        against_none=Term(right=sides[0], wrong=sides[1]),
        against_all=Term(right=sides[2], wrong=sides[3]),
    )


def _audits(draws: int, units: int, alone: bool) -> list[slice]:
    """Which draws are the subgroups of one audit: of 2,000 units or, `alone`, of their own."""
    size = 1 if alone else AUDIT_UNITS // units
    return [slice(start, start + size) for start in range(0, draws, size)]


def _held(truth: np.ndarray, ranges: list[intervals.Range]) -> float:
    low, high = np.concatenate(ranges, axis=1)
    return float(np.mean((low <= truth) & (truth <= high)))


def _sharpened(coverage: Callable[[int], float], draws: int) -> float:
    """The worst of hundreds of rough estimates is mostly luck, so low ones are drawn again."""
    rough = coverage(draws)
    return rough if rough >= 0.95 else coverage(10 * draws)


def _cost(miss: int, kind: Kind) -> Cost:
    """The mean prices."""
    weights, *prices = _factors(kind, 2)
    m, a = map(Fraction, np.average(prices, axis=1, weights=weights) * [miss, 1])
    return Cost("", Fraction(0), a, m, Fraction(0), by_case=kind.price_spread > 0)


def _coverage(
    held: Callable[..., float],
    draws: int,
    units: Sequence[int],
    kinds: Sequence[str],
    method: Method = CURRENT,
) -> Rates:
    random = np.random.default_rng(8)
    for name, n, population in product(kinds, units, POPULATIONS):
        title = "{}; {} units, flags {}, base rate {}, cost 1,{}".format(name, n, *population)
        yield title, _sharpened(partial(held, random, method, KINDS[name], n, *population), draws)


def _terms(
    random, method: Method, kind: Kind, n: int, rates, base: float, miss: int, draws: int, alone
) -> intervals.Terms:
    rows = _summed(*_drawn(random, kind, (draws, n), rates, base, miss))
    cost, terms = _cost(miss, kind), []
    for audit in _audits(draws, n, alone):
        whole, sets = _sums(rows[audit].sum(axis=0)), list(map(_sums, rows[audit]))
        units = (
            unseen.of_whole(whole, cost)
            if alone
            else method.unseen_units(sets, [1] * len(sets), whole, cost)
        )
        terms.append(intervals.Terms.summed(sets, units))
    return intervals.Terms.joined(terms)


def _true_margins(kind: Kind, rates, base: float, miss: int, draws: int) -> np.ndarray:
    """[against flagging nobody or everybody, draw]"""
    _, dearer, false_alarm = _factors(kind, draws)
    misses, false_alarms = miss * dearer * base, false_alarm * (1 - base)
    against_none = misses * rates[0] - false_alarms * rates[1]
    return np.stack([against_none, against_none - misses + false_alarms])


def _gain(random, method: Method, kind: Kind, n: int, *population, alone=False) -> float:
    terms = _terms(random, method, kind, n, *population, alone)
    return _held(_true_margins(kind, *population).min(axis=0), [intervals.gain_range(terms)])


def _difference(
    random, method: Method, kind: Kind, n: int, rates, base: float, miss: int, draws: int
) -> float:
    """Of flagging nobody against the model."""
    weight, positive, flagged, saved = drawn = _drawn(random, kind, (draws, n), rates, base, miss)
    x = (weight * saved * flagged).sum(axis=2)
    caught = (positive & flagged & (weight > 0)).any(axis=2)
    kinds = [~caught & (x < 0), ~caught & (x > 0), caught & (x > 0), caught & (x < 0)]
    disputed = np.hstack([_moments(weight.sum(axis=2)), *(_moments(x * each) for each in kinds)])
    rows, cost, ranges = _summed(*drawn), _cost(miss, kind), []
    for audit in _audits(draws, n, alone=False):
        whole, *sets = (
            Disputes(n=1, cases=(0,) * 4, stakes=stakes, weight=total, units=n)
            for total, *stakes in map(_amounts, [disputed[audit].sum(axis=0), *disputed[audit]])
        )
        units = method.unseen_disputes(sets, list(map(_sums, rows[audit])), whole, cost)
        ranges.append(paired.unequal_range(sets, units))
    return _held(_true_margins(kind, rates, base, miss, draws)[0], ranges)


def _capacity(
    random, method: Method, kind: Kind, n: int, rates, base: float, miss: int, draws: int
) -> float:
    """A subgroup against flagging its own share at random."""
    tp, fp, cost = base * rates[0], (1 - base) * rates[1], _cost(miss, kind)
    tables, ranges = random.multinomial(n, [tp, fp, base - tp, 1 - base - fp], draws), []
    for audit in _audits(draws, n, alone=False):
        each = [tables[audit].sum(axis=0), *tables[audit]]
        shares = [table[:2].sum() / table.sum() for table in each]
        whole, *sets = (Tables(t, None).stored(cost, c) for t, c in zip(each, shares, strict=True))
        units = method.unseen_units(sets, shares[1:], whole, cost)
        ranges.append(intervals.gain_range(intervals.Terms.summed(sets, units)))
    return _held(miss * tp - fp - max(0, (tp + fp) * (miss * base - (1 - base))), ranges)


def losses_found(
    draws: int, kinds: Sequence[str], units: Sequence[int] = (300,), method: Method = CURRENT
) -> Rates:
    """How often a score that says nothing gets a p under 0.05, in cheap or light subgroups."""
    random = np.random.default_rng(8)
    for name, n in product(kinds, units):
        terms = _terms(random, method, KINDS[name], n, (0.5, 0.5), 0.2, 1, draws, alone=False)
        found = intervals.p_below(terms) < intervals.ALPHA
        if name in SCALED:  # every other subgroup
            found = found[int(KINDS[name].factors[1] < 1) :: 2]
        yield f"{name}; {n} units", float(found.mean())


gain_coverage = partial(_coverage, _gain, units=UNITS, kinds=UNEQUAL)
_alone = partial(_coverage, partial(_gain, alone=True), units=[100])
lone_coverage = partial(_alone, kinds=[kind for kind in UNEQUAL if kind != MOST_SKEWED])
skewed_coverage = partial(_alone, kinds=[MOST_SKEWED])
difference_coverage = partial(_coverage, _difference, units=UNITS[:2], kinds=UNEQUAL)
capacity_coverage = partial(_coverage, _capacity, units=UNITS, kinds=["alike"])
scaled_gains = partial(gain_coverage, kinds=SCALED)
scaled_differences = partial(difference_coverage, kinds=SCALED)
power, scaled_power = (partial(losses_found, kinds=kinds) for kinds in (UNEQUAL, SCALED))

CHECKS = [
    ("Unequal cases: the range holds the true gain", gain_coverage, 400, 0.93, 1),
    ("The same, where subgroups differ 100-fold in scale", scaled_gains, 400, 0.93, 1),
    ("The same, in a whole audit of only 100 units", lone_coverage, 100, 0.8, 1),
    ("The same, with the most skewed prices", skewed_coverage, 100, 0.75, 1),
    ("Unequal cases: the range holds the true difference", difference_coverage, 400, 0.93, 1),
    ("The same, where subgroups differ 100-fold in scale", scaled_differences, 400, 0.93, 1),
    ("With a capacity, the range holds the true gain", capacity_coverage, 400, 0.92, 1),
    ("Unequal cases: a planted loss is found", power, 400, 0.7, 1),
    ("The same, where subgroups differ 100-fold in scale", scaled_power, 400, 0.9, 1),
]
