"""What needs no outcomes: the drift of the scores, and each impact ratio by period."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from audit.conclude.order import is_unknown_group
from audit.records.schema import CountedTimeline, Keyed, Moved, Period, Shift, Stability, Timeline
from audit.records.schema.subgroup_keys import fields, members
from audit.stats import change_points
from audit.stats.change_points import divide, split
from audit.stats.costs import Floats
from audit.stats.intervals import clopper_pearson
from audit.stats.ratios import MATERIAL_RATIO, Estimate, complement, ratio
from audit.tasks.over_time.period_rows import ALL, SetKey, as_array, by_set

MATERIAL_FALL = 0.9  # of the earlier ratio


def with_timeline(
    counted: CountedTimeline, rows: Sequence[Period], shifts: Iterable[Shift]
) -> dict[str, Any]:
    """Returns a result's `periods` and `timeline`."""
    stability, own = tuple(measure_stability(counted, rows)), fields(CountedTimeline, counted)
    timeline = Timeline(**own, stability=stability, shifts=tuple(shifts))
    return {"periods": tuple(rows), "timeline": timeline}


def measure_stability(timeline: CountedTimeline, rows: Sequence[Period]) -> Iterator[Stability]:
    sizes = {row.period: row.effective_n / row.weight for row in rows if row.key == ALL}
    bands = zip(timeline.periods, timeline.score_bands, strict=False)
    counts = {name: np.array(each) * sizes[name] for name, each in bands if name in sizes}
    later = [name for name in counts if name > timeline.reference]
    for name in later if timeline.reference in counts else ():
        first = counts[timeline.reference]
        index, clear = change_points.stability_index(first, counts[name], len(later))
        yield Stability(period=name, index=index, clear_index=clear)


def favourable_share(row: Period, flag_is_good: bool) -> Estimate:
    flagged = Estimate(row.flagged_share or 0, row.flagged_low or 0, row.flagged_high or 0)
    return flagged if flag_is_good else complement(flagged)


def add_ratios(
    rows: Sequence[Period], references: Mapping[str, Keyed], flag_is_good: bool
) -> Iterator[Period]:
    """Yields the rows, each with its impact ratio to the reference of the whole report."""
    found = {(row.period, *row.key): row for row in rows}
    for row in rows:
        reference = references.get(row.axis or "")
        other = reference and found.get((row.period, *reference.key))
        if not other or not (theirs := favourable_share(other, flag_is_good)).value:
            yield row
            continue
        own = ratio(favourable_share(row, flag_is_good), theirs)
        value, low, high = (1.0, 1.0, 1.0) if other is row else own
        span = {"ratio_low": low, "ratio_high": high if math.isfinite(high) else None}
        yield row.model_copy(update={"impact_ratio": value, **span})


def is_material_fall(rates: Floats, under: float) -> Floats:
    """From favourable shares as [then or now, own or other]: whether the ratio fell by a tenth, to
    `under` a limit. With a limit of 1, a gap that shows on the adverse side counts too.
    """
    (own, other), (own_now, other_now) = rates
    fell = (own_now * other < MATERIAL_FALL * own * other_now) & (own_now < under * other_now)
    rose = (1 - own_now) * (1 - other) > MATERIAL_RATIO * (1 - own) * (1 - other_now)
    is_gap = 1 - own_now > MATERIAL_RATIO * (1 - other_now)
    material: Floats = fell | (rose & is_gap & (under == 1))
    return material


@dataclass(frozen=True)
class RatioScan:
    """Looks for the period from which a subgroup's impact ratio is clearly lower."""

    periods: Sequence[str]
    rows: Sequence[Period]
    subgroups: Sequence[Keyed]  # those to test
    references: Mapping[str, Keyed]
    flag_is_good: bool
    min_n: int
    under: float
    design_effects: Mapping[SetKey, float]

    @property
    def tests(self) -> int:
        return len(self._pairs) * (len(self.periods) - 1)

    def find_shifts(self, least_z: float) -> Iterator[Shift]:
        for own, other in self._pairs:
            sums = np.stack([self._sides(own), self._sides(other)], axis=2)
            n, (rates, trials), z = sums[0], _rates(sums), _fall(sums[:, 0], sums[:, 1])
            is_judged = (n >= self.min_n).all(axis=(0, 1)) & (rates[:, 1] > 0).all(axis=0)
            starts = [at in self._sets[own] for at in range(1, len(self.periods))]
            z = z * is_judged * starts * is_material_fall(rates, self.under)
            if z[cut := int(z.argmax())] > least_z:
                (before, rival_before), (after, rival_after) = rates[..., cut].tolist()
                eased = change_points.find_recovery(sums[:, 0], sums[:, 1], cut, _fall)
                cases = np.rint(trials[1, :, cut]).clip(1)
                ends = clopper_pearson(np.rint(rates[1, :, cut] * cases), cases)
                _, low, high = ratio(*map(Estimate, (after, rival_after), *ends))
                yield Shift(
                    axis=own[0],
                    group=own[1],
                    measure="impact_ratio",
                    since=self.periods[cut + 1],
                    eased=None if eased is None else self.periods[eased + 1],
                    z=z[cut],
                    n=int(n[1, 0, cut]),
                    before=before / rival_before,
                    after=after / rival_after,
                    low=low,
                    high=high if math.isfinite(high) else None,
                    rival=other[1],
                    moved={
                        "own": Moved(before=before, after=after),
                        "rival": Moved(before=rival_before, after=rival_after),
                    },
                )

    @cached_property
    def _sets(self) -> dict[SetKey, dict[int, Period]]:
        return by_set(self.rows, self.periods)

    @cached_property
    def _pairs(self) -> list[tuple[SetKey, SetKey]]:
        """Each against its reference. Good earlier months may have made a group the reference, so
        that one is held against the next highest.
        """
        known = [s for s in self.subgroups if s.key in self._sets and not is_unknown_group(s)]
        pairs: list[tuple[SetKey, SetKey]] = []
        for axis, places in members(known).items():
            keys, reference = [known[place].key for place in places], self.references.get(axis)
            if reference and reference.key in keys and keys[1:]:
                keys.remove(reference.key)
                pairs += [(key, reference.key) for key in keys]
                pairs.append((reference.key, max(keys, key=self._pooled_share)))
        return pairs

    def _pooled_share(self, key: SetKey) -> float:
        _, weight, chosen, _ = self._sums(key).sum(axis=-1)
        return float(chosen / weight)

    def _sums(self, key: SetKey) -> Floats:
        def sums(row: Period) -> list[float]:
            chosen = row.weight * favourable_share(row, self.flag_is_good).value
            return [row.n, row.weight, chosen, row.weight**2 / row.effective_n]

        return as_array({at: sums(row) for at, row in self._sets[key].items()}, len(self.periods))

    def _sides(self, key: SetKey) -> Floats:
        """[cases, weight, favoured weight or squares; then or now; cut]"""
        sides = np.stack(split(self._sums(key)), axis=1)
        sides[3] *= change_points.clustering(self.design_effects.get(key, 1), len(self.periods))
        return sides


def _rates(sums: Floats) -> tuple[Floats, Floats]:
    """Returns the favoured shares, and how many independent cases each rests on."""
    _, weight, chosen, squares = sums
    return divide(chosen, weight).clip(0, 1), divide(weight**2, squares)


def _fall(then: Floats, now: Floats) -> Floats:
    rates, trials = _rates(np.stack([then, now], axis=1))
    return change_points.ratio_fall(rates * trials, trials)
