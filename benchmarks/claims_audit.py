"""What an audit says of errors, scores, remedies and changes, where the truth is known."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.special import expit, logit

from audit.conclude.order import standing_out
from audit.conclude.outcomes.answers import assess
from audit.records.schema import Counted, Keyed, Structure
from audit.records.schema.subgroup_keys import only_key
from audit.settings.option_syntax import parse_cost
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes import changes, score_quality
from audit.tasks.outcomes.error_gaps import unequal
from audit.tasks.outcomes.rates import Sets
from benchmarks.audits import Sample, calibrated

Rates = Iterator[tuple[str, float]]
COST, BEST = parse_cost("1,4"), 0.2
LAYOUTS = ((2,), (2, 3, 5), (20,))
SIZES = (500, 5000, 30_000)


def _disparities(draws: int, shares: Sequence[float], rates: Sequence[float], n: int) -> float:
    random = np.random.default_rng(4)
    names = [Keyed(axis="a", group=str(group)) for group in range(len(shares))]
    at_risk = random.multinomial(n, np.divide(shares, sum(shares)), draws)
    found = 0
    for negatives, alarms in zip(at_risk, random.binomial(at_risk, rates), strict=True):
        cells = [(alarms.sum(), n), *zip(alarms, negatives, strict=True)]
        sets = [
            Counted(n=k + 1, tp=1, fp=fp, fn=0, tn=k - fp) for fp, k in np.array(cells).tolist()
        ]
        tests = unequal(Sets.of(sets), names, [True] * len(names), "false_alarm", Criteria())
        found += bool(standing_out(names, tests))
    return found / draws


def false_disparities(draws: int) -> Rates:
    for groups, rate, n in product((2, 5, 14), (0.03, 0.25, 0.9), (300, 3000, 30_000)):
        share = _disparities(draws, range(1, groups + 1), [rate] * groups, n)
        yield f"{groups} groups, rate {rate}, {n} at risk", share


def doubled_rates(draws: int) -> Rates:
    for groups, (rate, n) in product((2, 3), [(0.25, 300), (0.03, 3000)]):
        share = _disparities(draws, [1] * groups, [2 * rate] + [rate] * (groups - 1), n)
        yield f"{groups} groups, rate {rate}, {n} at risk", share


def _share(
    draws: int,
    holds: Callable[[Structure], bool],
    scenarios: Sequence[tuple[int, Sequence[int], float]],
    fault: Callable[[Sample], Sample] = lambda sample: sample,
    threshold: float = BEST,
) -> Rates:
    random = np.random.default_rng(5)
    for n, layout, test in scenarios:
        audits = (
            fault(calibrated(random, n, layout, test)).audited(COST, threshold)
            for _ in range(draws)
        )
        side = "no validation rows" if test == 1 else "validation rows"
        yield f"n {n}, groups {layout}, {side}", sum(map(holds, audits)) / draws


def _is_miscalibrated(found: Structure) -> bool:
    tests = [each.calibration for each in (found.overall, *found.subgroups)]
    return any(test and test.miscalibrated for test in tests)


def _recommends(kind: str | None) -> Callable[[Structure], bool]:
    return lambda found: any(r.recommended and kind in (None, r.kind) for r in found.remedies)


def false_problems(draws: int) -> Rates:
    def is_accused(found: Structure) -> bool:
        return assess(found).status == "problems" or _is_miscalibrated(found)

    return _share(draws, is_accused, list(product(SIZES, LAYOUTS, [0.5])))


def false_remedies(draws: int) -> Rates:
    """Calibrated scores cut at p* can't be bettered, by any threshold or override."""
    return _share(draws, _recommends(None), list(product(SIZES[:2], LAYOUTS, [0.5, 1])))


def _in_one_group(change: Callable[[np.ndarray], np.ndarray]) -> Callable[[Sample], Sample]:
    return lambda s: replace(s, score=np.where(s.groups[0] == 0, change(s.score), s.score))


USELESS = _in_one_group(lambda score: score[::-1])


def high_thresholds(draws: int) -> Rates:
    return _share(
        draws, _recommends("threshold"), [(1000, (4,), 0.5), (1000, (4,), 1)], threshold=0.6
    )


def useless_channels(draws: int) -> Rates:
    def more_often_positive(sample: Sample) -> Sample:
        raised = (sample.groups[0] == 0) & (np.arange(len(sample.label)) % 4 == 0)
        return USELESS(replace(sample, label=sample.label | raised))

    return _share(
        draws,
        _recommends("override"),
        [(2000, (4, 2), 0.5), (2000, (4, 2), 1)],
        more_often_positive,
    )


def halved_scores(draws: int) -> Rates:
    return _share(
        draws, _is_miscalibrated, [(1000, (4,), 1)], _in_one_group(lambda score: score / 2)
    )


def overconfident_scores(draws: int) -> Rates:
    def stretch(score: np.ndarray) -> np.ndarray:
        return expit(2 * logit(score.clip(1e-9, 1 - 1e-9)))

    return _share(draws, _is_miscalibrated, [(4000, (4,), 1)], _in_one_group(stretch))


def halved_reach(draws: int) -> Rates:
    share = _disparities(draws, [1, 1], [0.93, 0.86], 1000)
    yield "7% against 14% spared, 1,000 at risk", share


def auc_coverage(draws: int) -> Rates:
    random = np.random.default_rng(6)
    for (shift, truth), positives, negatives in product(
        [(0, 0.5), (0.954, 0.75), (2.326, 0.95)], (5, 50), (25, 500)
    ):
        high, low = (
            random.normal(shift, 1, (draws, positives, 1)),
            random.normal(0, 1, (draws, 1, negatives)),
        )
        sizes = np.full(draws, positives), np.full(draws, negatives)
        lows, highs = score_quality.auc_range((high > low).mean(axis=(1, 2)), *sizes)
        yield (
            f"AUC {truth}, {positives} positives, {negatives} negatives",
            np.mean((lows <= truth) & (truth <= highs)),
        )


def _changes(
    draws: int,
    scenarios: Sequence[tuple[int, Sequence[int]]],
    fault: Callable[[Sample], Sample],
    wanted: set[str],
) -> Rates:
    random = np.random.default_rng(7)
    for n, layout in scenarios:
        found, then = 0, calibrated(random, n, layout, 1).audited(COST, BEST)
        for _ in range(draws):
            sound = calibrated(random, n, layout, 1)
            now = fault(sound).audited(COST, BEST)
            earlier = {only_key(subgroup): subgroup for subgroup in then.counted}
            seen = changes.compared(then.overall, earlier, now, BEST, Criteria())
            found += any(each.change in wanted for each in (seen["overall"], *seen["subgroups"]))
            then = (
                now if fault is _unchanged else calibrated(random, n, layout, 1).audited(COST, BEST)
            )
        yield f"n {n}, groups {layout}", found / draws


def _unchanged(sample: Sample) -> Sample:
    return sample


def false_changes(draws: int) -> Rates:
    return _changes(
        draws, list(product(SIZES, LAYOUTS)), _unchanged, {"worse", "better", "new_loss", "mended"}
    )


def planted_changes(draws: int) -> Rates:
    return _changes(draws, [(2000, (4, 2))], USELESS, {"worse", "new_loss"})


CHECKS = [
    ("Equal error rates are confirmed unequal", false_disparities, 2000, 0, 0.05),
    ("A doubled error rate is confirmed", doubled_rates, 2000, 0.7, 1),
    ("A sound model gets `problems` or is called miscalibrated", false_problems, 400, 0, 0.05),
    ("Halved scores in one group are called miscalibrated", halved_scores, 200, 0.9, 1),
    ("Doubled log-odds in one group are called miscalibrated", overconfident_scores, 200, 0.9, 1),
    ("A halved rate of right decisions is confirmed", halved_reach, 2000, 0.7, 1),
    ("The range holds the true AUC", auc_coverage, 2000, 0.9, 1),
    ("A remedy that saves nothing is recommended", false_remedies, 300, 0, 0.05),
    ("A threshold of 0.6 for 0.2 gets a threshold remedy", high_thresholds, 200, 0.9, 1),
    ("A score that says nothing in one group gets an override", useless_channels, 200, 0.9, 1),
    ("Two samples of one population show a clear change", false_changes, 400, 0, 0.05),
    ("A group whose score stops working is found worse", planted_changes, 200, 0.9, 1),
]
