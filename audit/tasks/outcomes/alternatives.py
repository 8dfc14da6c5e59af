"""The search for a fairer alternative: a challenger that narrows the champion's widest gap.

Validation rows choose each threshold, the group to watch and each reference. Test rows judge.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import scipy

from audit.conclude.order import is_unknown_group
from audit.records.schema import (
    Alternative,
    Alternatives,
    CountedAlternative,
    CountedAlternatives,
    Keyed,
    Named,
    RatioShift,
    Structure,
)
from audit.records.schema.subgroup_keys import fields, only_name
from audit.stats.costs import Cost
from audit.stats.intervals import ALPHA, Z
from audit.stats.paired import difference, paired_range
from audit.tasks.outcomes.estimated_counts import EstimatedAxis
from audit.tasks.outcomes.measure_model import Measure
from audit.tasks.outcomes.rank_cuts import cut_at
from audit.tasks.outcomes.recount import Recount
from audit.totals.confusion_tables import EVERYONE, WEIGHT_SQUARED, Pair, Tables, round_significant
from audit.totals.decision_rules import Decisions

MOST_EXTRA_COST = 0.05
SAME_SHARE = 0.02  # of the rarer decision, for a challenger that can't be cut
Key = tuple[str, str]


class Shares(NamedTuple):
    """A group's favourable share under each rule, and the paired variance of the change."""

    before: float
    after: float
    variance: float


def count(
    rows: Recount, measures: Mapping[str, Measure], name: str, audited: Structure
) -> CountedAlternatives | None:
    """Returns None without validation rows, or two protected groups to compare in them."""
    champion = measures[name]
    groups = [s for s in audited.counted if s.protected and not is_unknown_group(s)]
    if not (groups and champion.counts.has_validation):
        return None
    is_good, rule = champion.criteria.flag_is == "favourable", champion.decisions
    held = champion.counts.validation.at(champion.position(rule.threshold))
    share = round_significant(float(held[EVERYONE].flagged_share))
    tables = dict(_keyed(champion.counts.subgroups, held[1:]))
    for axis in EstimatedAxis.count_each(rows, [rule], "validation"):
        tables |= _keyed(axis.names, axis.tables(rule))
    seen = {
        s.key: _favourable(tables[s.key], is_good) for s in groups if tables[s.key].weights.any()
    }
    named = champion.criteria.named_references(
        audited.subgroups, [s.counted for s in audited.subgroups]
    )
    fixed = {axis: audited.subgroups[place].key for axis, place in named.items()}
    # A named reference that fares worst would leave no ratio to raise.
    least = {key[0]: key for key in sorted(seen, key=seen.__getitem__, reverse=True)}
    fixed = {axis: key for axis, key in fixed.items() if key in seen and key != least[axis]}
    references = _highest(seen) | fixed
    ratios = {
        k: own / seen[references[k[0]]]
        for k, own in seen.items()
        if k not in references.values() and seen[references[k[0]]]
    }
    if not (ratios and 0 < share < 1):
        return None
    others = {model: each for model, each in measures.items() if model != name}
    rules = {
        model: cut_at(rows.tally, each.model, "validation", share)
        if each.rule.ranks
        else each.decisions
        for model, each in others.items()
    }
    recount = replace(rows, by_row=True, _counted={})
    pairs = recount.pairs([(rule, each) for each in rules.values()])
    tried, before = [], champion.tables[EVERYONE].priced(champion.cost)
    for (model, other), pair in zip(others.items(), pairs, strict=True):
        shares = _shares(rows, champion, rules[model], pair, audited, list(seen))
        after = pair.second(champion.tables)[EVERYONE]
        disputes = pair[:1].disputes(champion.tables[EVERYONE])
        disputes = rows.disputes(rule, rules[model])[0] if rows.has_repeated_people else disputes
        tried.append(
            CountedAlternative(
                model=model,
                threshold=rules[model].threshold if other.rule.ranks else None,
                is_matched=other.rule.ranks or _flags_as_many(other, share),
                flagged_share=round_significant(float(after.flagged_share)),
                cost=float(before.cost) - difference(disputes, champion.cost),
                lowest_ratio=_lowest({key: each.after for key, each in shares.items()}, fixed),
                shifts=tuple(_shifts(shares, references, fixed)),
                disputes=disputes,
            )
        )
    axis_name, group = min(ratios, key=ratios.__getitem__)
    return CountedAlternatives(
        lowest=Named(axis=axis_name, group=group),
        lowest_ratio=_lowest({key: each.before for key, each in shares.items()}, fixed),
        flagged_share=float(before.flagged_share),
        cost=float(before.cost),
        cost_of_mistakes=float(before.mistakes),
        tried=tuple(tried),
    )


def _keyed(names: Sequence[Keyed], tables: Tables) -> Iterator[tuple[Key, Tables]]:
    return ((name.key, tables[place]) for place, name in enumerate(names))


def _favourable(table: Tables, flag_is_good: bool) -> float:
    flagged = float(table.flagged_share)
    return round_significant(flagged if flag_is_good else 1 - flagged)


def _highest(shares: Mapping[Key, float]) -> dict[str, Key]:
    return {key[0]: key for key in sorted(shares, key=shares.__getitem__)}


def _lowest(shares: Mapping[Key, float], fixed: Mapping[str, Key]) -> float:
    references = {**_highest(shares), **fixed}
    return min(own / (shares[references[axis]] or 1) for (axis, _), own in shares.items())


def _flags_as_many(other: Measure, share: float) -> bool:
    held = other.counts.validation.at(other.position(other.decisions.threshold))[EVERYONE]
    return bool(abs(held.flagged_share - share) <= SAME_SHARE * min(share, 1 - share))


def _shares(
    rows: Recount,
    champion: Measure,
    rule: Decisions,
    pair: Pair,
    audited: Structure,
    keys: list[Key],
) -> dict[Key, Shares]:
    """The variance is McNemar's, with one more disputed case. A person's cases count as one."""
    rules, is_good = (champion.decisions, rule), champion.criteria.flag_is == "favourable"
    sets = [(champion.counts.subgroups, champion.tables[1:], pair[1:])]
    for axis in EstimatedAxis.count_each(rows, rules):
        sets.append((tuple(axis.names), axis.tables(rules[0]), axis.pair(*rules)))
    repeats, found = {s.key: s.n / s.size for s in audited.subgroups}, {}
    for names, first, both in sets:
        second = both.second(first)
        squares = both.cases if both.sums is None else both.sums[..., WEIGHT_SQUARED]
        for at, key in ((at, name.key) for at, name in enumerate(names) if name.key in keys):
            weight, sums = first[at].weights.sum(), first[at].sums
            unit = 1 if sums is None else sums[:, WEIGHT_SQUARED].sum() / weight
            disputed = squares[at, :, 0, 1].sum() + squares[at, :, 1, 0].sum() + unit**2
            before, after = (_favourable(each[at], is_good) for each in (first, second))
            found[key] = Shares(before, after, repeats[key] * disputed / weight**2)
    return found


def _shifts(
    shares: Mapping[Key, Shares], references: Mapping[str, Key], fixed: Mapping[str, Key]
) -> Iterator[RatioShift]:
    """A reference that the challenger puts behind another group is held against that group."""
    leaders = _highest({key: each.after for key, each in shares.items()})
    for (axis, group), own in shares.items():
        is_reference = references[axis] == (axis, group)
        other = shares[leaders[axis] if is_reference else references[axis]]
        if other is own or (is_reference and axis in fixed) or not (other.before and other.after):
            continue
        before, after = own.before / other.before, own.after / other.after
        variance = (own.variance + before * after * other.variance) / (other.before * other.after)
        yield RatioShift(
            axis=axis,
            group=group,
            before=min(before, 1) if is_reference else before,
            after=after,
            error=round_significant(math.sqrt(variance)),
        )


def judge(found: CountedAlternatives, cost: Cost) -> Alternatives:
    """The rise and the cost allow for the number of challengers. A fall needs less to count."""
    level = ALPHA / len(found.tried)
    least_z, tried = -float(scipy.special.ndtri(level / 2)), []
    limit = MOST_EXTRA_COST * (found.cost if found.cost > 0 else found.cost_of_mistakes)
    for each in found.tried:
        (low,), _ = paired_range([each.disputes], cost, level)
        z = {s.key: (s.after - s.before) / s.error for s in each.shifts}
        rises = z.get(found.lowest.key, 0) > least_z and each.lowest_ratio > found.lowest_ratio
        falls = tuple(only_name(s) for s in each.shifts if z[s.key] < -Z and s.after < 1)
        tried.append(
            Alternative(
                **fields(CountedAlternative, each),
                extra_cost=-difference(each.disputes, cost),
                extra_cost_high=-low,
                costs_little=-low < limit,
                seems_cheap=-difference(each.disputes, cost) < limit,
                rises=rises,
                falls=falls,
                fairer=each.is_matched and rises and not falls and -low < limit,
            )
        )
    return Alternatives.model_validate(fields(CountedAlternatives, found) | {"tried": tuple(tried)})
