"""Since when has the model done worse, for one set of cases?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import BaseModel

from audit.records.schema import Figures, Moved, Period, Shift, Structure
from audit.stats import change_points
from audit.stats.change_points import STAKE, WRONG, Rise, divide, extra_costs, split
from audit.stats.costs import Floats
from audit.stats.intervals import ALPHA, NEAR, Z
from audit.stats.ratios import differ_on_either_side
from audit.tasks.outcomes import score_quality
from audit.tasks.outcomes.changes import at_risk
from audit.tasks.outcomes.error_gaps import AT_RISK
from audit.tasks.outcomes.gains import Pricing
from audit.tasks.outcomes.rates import RATES, Sets
from audit.tasks.over_time.period_rows import ALL, SetKey, as_array
from audit.totals.confusion_tables import KINDS, round_significant
from audit.totals.exact_costs import Priced, four

SHARES = {**AT_RISK, "base_rate": RATES["base_rate"]}
CLEAR_Z = 2.39  # two-sided, over those three rates
SAME_MIX = 0.9  # the share of a rise that is left within subgroups
ERRORS = ("false_alarm", "miss")  # in the order of a risk's second axis


def price_within(pricing: Pricing, lead: Structure) -> Pricing:
    """Returns it with the rival that an audit of its own cases would have, under a capacity."""
    if not lead.capacity:
        return pricing
    flagged = round_significant(float(Priced.of(pricing.overall, pricing.cost).flagged_share))
    return replace(pricing, capacity=max(lead.capacity.share, flagged))


@dataclass(frozen=True)
class History:
    key: SetKey
    periods: Sequence[str]
    rows: Mapping[int, Period]  # by the period's place
    figures: Mapping[int, Figures]  # of those with outcomes
    whole: Figures
    lead: Structure
    pricing: Pricing

    @cached_property
    def design_effect(self) -> float:
        """How many times fewer independent cases there are than the periods' own add up to."""
        if self.whole.size == self.whole.n or not self.whole.sums:
            return 1.0
        within = sum(each.sums.squares.all for each in self.figures.values() if each.sums)
        return max(self.whole.sums.squares.all / within, 1.0)

    @cached_property
    def can_start(self) -> Any:
        """For each cut: whether both sides have enough cases, and the next period has any."""
        sizes = self._by_period({at: each.size for at, each in self.figures.items()})
        return (np.minimum(*split(sizes)) >= self.pricing.criteria.min_n) & (sizes[1:] > 0)

    @cached_property
    def sides(self) -> tuple[Floats, Floats]:
        """The earlier and the later cases at risk of each error."""
        risks = {
            at: [
                [r.stake, r.stake * r.rate, r.stake**2 / (r.n or 1), r.stake * r.unavoidable]
                for r in at_risk(each, self.lead.cost, self._room(each))
            ]
            for at, each in self.figures.items()
        }
        return self._split({at: np.transpose(each) for at, each in risks.items()})

    @cached_property
    def material(self) -> Floats:
        """For each cut, a tenth of what a perfect model would have saved since."""
        perfect = {at: (f.perfect_gain or 0) * f.total_weight for at, f in self.figures.items()}
        return NEAR * split(self._by_period(perfect))[1]

    def cut_of(self, shift: Shift) -> int:
        return self.periods.index(shift.since) - 1

    def compare_rate(self, name: str) -> tuple[Rise, Floats, Floats]:
        """Returns the test of a rise in one of the `SHARES`, and the rate before and after."""
        sides = self._sides_of(name)
        before, after = (divide(side[WRONG, 0], side[STAKE, 0]) for side in sides)
        return extra_costs(*sides), before, after

    def find_extra_cost(self, least_z: float, family: int) -> Shift | None:
        """Returns the clearest rise in cost. A loss since then allows for the `family` of sets."""
        rise = extra_costs(*self.sides)
        z = rise.z * (self.can_start & (rise.total > self.material))
        if z[cut := int(z.argmax())] <= least_z:
            return None
        before, after = (self._stretch(cut, is_later) for is_later in (False, True))
        is_loss = after.p_below * family < ALPHA and not after.near_baseline
        is_new_loss = is_loss and before.gain > 0
        is_models = is_new_loss or self._exceeds_bands(cut, ERRORS, self.material[cut] / 2)
        return self._shift(
            cut,
            self.sides,
            measure="cost",
            z=z[cut],
            before=before.gain,
            after=after.gain,
            low=min(after.gain_low, after.gain),
            high=max(after.gain_high, after.gain),
            baseline_policy=after.baseline_policy,
            is_loss=is_loss and is_models,
            extra_cost=rise.total[cut] / after.total_weight,
            cause="model" if is_models else "cases",
        )

    def find_rise_in_error(self, least_z: float) -> Shift | None:
        """Returns the clearest material rise in the rate of the harmful error."""
        error = self.pricing.criteria.errors[0]
        rise, before, after = self.compare_rate(error)
        z = rise.z * self.can_start * list(map(differ_on_either_side, before, after))
        if z[cut := int(z.argmax())] <= least_z:
            return None
        extra = (after - before)[cut] * self.sides[1][STAKE, ERRORS.index(error), cut]
        cause = "model" if self._exceeds_bands(cut, [error], extra / 3) else "cases"
        found = {"z": z[cut], "before": before[cut], "after": after[cut], "cause": cause}
        return self._shift(cut, self._sides_of(error), measure="error", **found)

    def fares_as_before(self, shift: Shift) -> bool:
        """True if most cases since then have outcomes, and their scores mean what they did."""
        cut = self.cut_of(shift)
        later = [row for at, row in self.rows.items() if at > cut]
        known = sum(row.outcomes.n for row in later if row.outcomes)
        if self._bands is None or 2 * known < sum(row.n for row in later):
            return False
        return all(abs(self._beyond_bands([error]).z[cut]) < CLEAR_Z for error in ERRORS)

    def _sides_of(self, name: str) -> tuple[Floats, Floats]:
        (cells, kind), sets = SHARES[name], Sets.of(list(self.figures.values()))
        weight, hits = (sets.weights[:, each].sum(axis=1) for each in (KINDS[kind], cells))
        risks = np.stack([weight, hits, sets.squares[kind], 0 * hits], axis=1)[..., None]
        return self._split(dict(zip(self.figures, risks, strict=True)))

    def _shift(self, cut: int, sides: tuple[Floats, Floats], **found: Any) -> Shift:
        eased = change_points.find_recovery(*sides, cut, lambda *both: extra_costs(*both).z)
        moved = {}
        for name in SHARES:
            rise, before, after = self.compare_rate(name)
            is_clear = abs(rise.z[cut]) > CLEAR_Z
            moved[name] = Moved(before=before[cut], after=after[cut], is_clear=is_clear)
        return Shift(
            axis=self.key[0],
            group=self.key[1],
            since=self.periods[cut + 1],
            eased=None if eased is None else self.periods[eased + 1],
            n=sum(each.n for at, each in self.figures.items() if at > cut),
            moved=moved | self._ranking(cut),
            **found,
        )

    def _room(self, figures: Figures) -> float | None:
        """Under a capacity, given decisions may be each period's top cases. A threshold is not."""
        if not self.lead.capacity:
            return None
        base = figures.rates.base_rate.value if figures.rates.base_rate else 0
        usual = min(self.whole.flagged_share, base)
        has_stopped = figures.flagged_share < usual / 2  # which no lack of room explains
        if self.lead.threshold.source != "decisions":
            return base
        return usual if has_stopped else figures.flagged_share

    @cached_property
    def _bands(self) -> dict[int, Floats] | None:
        """By period, [cell, band]: the cases, each counted by its share of the set's prices."""
        found = {}
        for at, figures in self.figures.items():
            if not self.rows[at].bands:
                return None
            found[at] = divide(
                np.transpose(self.rows[at].bands), np.tile(self._prices(at), 2)[:, None]
            )
            found[at] *= figures.effective_n / figures.total_weight
        return found

    def _prices(self, at: int) -> Floats:
        """Returns the mean price of a miss and of a false alarm."""
        stakes, weights = np.sum(self.rows[at].bands, axis=0), four(self.figures[at].weights)
        usual = np.array([self.pricing.cost.miss, self.pricing.cost.false_alarm], dtype=float)
        own = divide(stakes[:2] + stakes[2:], np.add(weights[:2], weights[2:]))
        return np.where(own > 0, own, usual)

    def _beyond_bands(self, errors: Sequence[str]) -> Rise:
        """What these errors cost beyond their earlier share of the cases in each band of scores."""
        risks = {}
        for at, cells in (self._bands or {}).items():
            n = cells.sum(axis=0)
            each = self.figures[at].total_weight / self.figures[at].effective_n
            miss, false_alarm = self._prices(at) * each
            own = {"false_alarm": (cells[1], false_alarm), "miss": (cells[2], miss)}
            parts = [
                [n * price, k * price, n * price**2, 0 * n]
                for k, price in map(own.__getitem__, errors)
            ]
            risks[at] = np.concatenate(parts, axis=1)
        return extra_costs(*self._split(risks))

    def _exceeds_bands(self, cut: int, errors: Sequence[str], least: float) -> bool:
        """False if harder cases explain a rise. That can be shown only where there are scores, and
        only for cases whose bands held some before.
        """
        if self._bands is None:
            return True
        before, after = (side[..., cut].sum(axis=0) for side in split(self._by_period(self._bands)))
        rise = self._beyond_bands(errors)
        is_unlike = after[before < 1].sum() > after.sum() / 2
        return bool(is_unlike or (rise.z[cut] > Z and rise.total[cut] > least))

    def _ranking(self, cut: int) -> dict[str, Moved]:
        """The AUC over the bands, called `no_ranking` once its whole range is under 0.6."""
        if self._bands is None:
            return {}
        cells = np.stack(split(self._by_period(self._bands)))[..., cut]
        bins = np.stack([cells[:, 1] + cells[:, 3], cells[:, 0] + cells[:, 2]], axis=1)
        if not (sizes := bins.sum(axis=2) / self.design_effect).all():
            return {}
        area = score_quality.auc(bins)
        low, high = score_quality.auc_range(area, sizes[:, 1], sizes[:, 0])
        name = "no_ranking" if high[1] < score_quality.POOR_AUC else "ranking"
        return {name: Moved(before=area[0], after=area[1], is_clear=high[1] < low[0])}

    def _stretch(self, cut: int, is_later: bool) -> Figures:
        """Returns the figures of the cases on one side of a cut."""
        parts = [self.rows[at].outcomes for at in self.figures if (at > cut) == is_later]
        times = change_points.clustering(self.design_effect, len(self.periods))[is_later][cut]
        counted = _added(parts, times)
        pricing = price_within(replace(self.pricing, overall=counted), self.lead)
        if self.key != ALL:  # whose baseline and ranges are a subgroup's
            pricing = replace(pricing, overall=self.lead.overall)
        return Figures(**dict(counted) | pricing.figures([counted], [False])[0])

    def _by_period(self, values: Mapping[int, Any]) -> Floats:
        return as_array(values, len(self.periods))

    def _split(self, risks: Mapping[int, Any]) -> tuple[Floats, Floats]:
        return change_points.split_risks(self._by_period(risks), self.design_effect)


def holds_within(everyone: History, axis: Sequence[History], cut: int) -> bool:
    """True if everyone's rise stands when it is summed within one axis's subgroups.

    Cases in none of them are one more group. One with no past takes everyone's earlier rates.
    Where the mix explains part of the rise, the scan's limit was no test of the rest, which must
    then allow for the choice of the cut by itself.
    """
    whole = np.stack(everyone.sides)[..., cut]
    parts = [np.stack(history.sides)[..., cut] for history in axis]
    rest = whole - sum(parts)
    parts.append(rest.clip(0) * (rest[:, STAKE] > 1e-9 * whole[:, STAKE])[:, None])
    before, after = np.concatenate(parts, axis=-1)
    rise = extra_costs(np.where(before[STAKE] > 0, before, np.tile(whole[0], len(parts))), after)
    is_same_mix = rise.total > SAME_MIX * extra_costs(*whole).total
    least_z = Z if is_same_mix else change_points.least_z(int(everyone.can_start.sum()))
    return bool(rise.z > least_z and rise.total > everyone.material[cut] / 2)


def _added(parts: Sequence[Any], clustering: float, key: str = "") -> Any:
    """Returns the sum of stored counts. Sums of squares are widened for people who return."""
    first = parts[0]
    if isinstance(first, BaseModel):
        inner = {name: "squares" if key == "squares" else name for name, _ in first}
        sums = {n: _added([getattr(p, n) for p in parts], clustering, k) for n, k in inner.items()}
        return type(first)(**sums)
    if not isinstance(first, int | float):
        return first
    if key == "units":
        return max(round(sum(parts) / clustering), 1)
    return sum(parts) * clustering if key == "squares" else sum(parts)
