"""Which subgroup is worst. Every output follows this order, and none ranks by head count.

Problems lead, then concerns, and within each, protected axes come first. Losses and gaps rank by
the cautious end of their range, so that a few unlucky cases don't outrank a sure harm.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from audit.conclude.certainty import (
    WORSE,
    has_gap_left,
    has_low_ratio,
    has_overall_gap,
    highest_ratio,
    is_solid_loss,
    is_worse,
    leans,
    like_with_like,
)
from audit.records.schema import (
    Alternative,
    Alternatives,
    AmountFigures,
    AmountGroup,
    AmountStructure,
    AmountSubgroup,
    Dropped,
    Figures,
    Finding,
    GroupFlow,
    Impact,
    ImpactSubgroup,
    Keyed,
    Model,
    Named,
    Period,
    RatioChange,
    Remedy,
    Severity,
    Shift,
    Structure,
    Subgroup,
    SubgroupChange,
    Unequal,
)
from audit.text import fold, is_unknown

Kind = Literal["loss", "pocket", "gap", "low_ratio", "one_reading", "worse", "worse_off"]
S = TypeVar("S", Subgroup, ImpactSubgroup, AmountSubgroup, AmountGroup)
Rank = tuple[float | str, ...]
EVIDENCE = {"confirmed_below": 0, "likely_below": 1, "unclear": 2, "above": 2, "too_small": 3}
EVIDENCE["not_judged"] = 4
CHANGES = ("new_loss", "worse", "mended", "better", "new", "gone", "same")


class Concern(NamedTuple):
    """Something that page one points at. It has a subgroup, or the place of a pocket."""

    kind: Kind
    subgroup: Subgroup | None
    is_problem: bool = False
    pocket: int | None = None


def rank_concerns(concerns: Iterable[Concern]) -> list[Concern]:
    """Returns them gravest first. Those of one kind must be given in their own order."""

    def rank(concern: Concern) -> Rank:
        subgroup, is_gap = concern.subgroup, concern.kind in ("gap", "low_ratio")
        return (
            not concern.is_problem,
            is_gap and subgroup is not None and is_unknown_group(subgroup),
            not (subgroup and subgroup.protected),
            get_args(Kind).index(concern.kind),
        )

    return sorted(concerns, key=rank)


def rank_findings(findings: Iterable[Finding], marked: Sequence[Named]) -> tuple[Finding, ...]:
    """Returns them by severity. Within one, those that name a subgroup follow `marked`."""
    places = {name.key: place for place, name in enumerate(marked)}
    ranked = sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))
    for severity in ("critical", "warning"):
        slots = [i for i, f in enumerate(ranked) if f.severity == severity and f.subgroups]
        by_group = sorted(
            (ranked[slot] for slot in slots),
            key=lambda finding: places.get(finding.subgroups[0].key, len(places)),
        )
        for slot, finding in zip(slots, by_group, strict=True):
            ranked[slot] = finding
    return tuple(ranked)


def is_unknown_group(subgroup: Keyed) -> bool:
    return subgroup.taken_as_unknown or any(is_unknown(part.value) for part in subgroup.parts)


def is_problem(loss: Figures | AmountFigures) -> bool:
    return loss.evidence == "confirmed_below" and not loss.near_baseline


def loss_rank(subgroup: Subgroup | AmountSubgroup, structure: Any) -> Rank:
    """A sort key for any subgroups, worst first: by evidence, and then by the least loss that
    the range allows, as a share of what the baseline's mistakes cost.
    """
    evidence, loses = EVIDENCE[subgroup.evidence], subgroup.gain < 0
    stake = structure.baseline_mistakes(subgroup) or structure.baseline_mistakes(structure.overall)
    return (
        not is_problem(subgroup),
        not (is_solid_loss(subgroup) and subgroup.protected),
        evidence,
        not loses,
        (subgroup.gain_high if loses else subgroup.gain) / (stake or 1),
        *subgroup.key,
    )


def worst_first(structure: Structure) -> list[Subgroup]:
    return sorted(structure.subgroups, key=lambda subgroup: loss_rank(subgroup, structure))


def most_telling(
    subgroups: Sequence[S], named: Iterable[Named], most: int, largest: int = 2
) -> list[S]:
    """Returns those to show where only `most` fit, in their own order: the `named`, and then the
    largest, of which a few keep their place however many are named.
    """
    places = {key: place for place, key in enumerate(dict.fromkeys(s.key for s in named))}
    by_size = sorted(subgroups, key=lambda subgroup: -subgroup.n)
    for subgroup in by_size[:largest]:
        places[subgroup.key] = min(places.get(subgroup.key, 4), 4)
    kept = {s.key for s in sorted(by_size, key=lambda s: places.get(s.key, math.inf))[:most]}
    return [subgroup for subgroup in subgroups if subgroup.key in kept]


def losses(structure: Structure) -> list[Subgroup]:
    """Returns the counted subgroups that are below baseline, worst first."""
    below = (subgroup for subgroup in structure.counted if subgroup.is_below)
    return sorted(below, key=lambda subgroup: loss_rank(subgroup, structure))


def watched(subgroups: Sequence[S]) -> list[S]:
    """Returns those on protected axes or, where none is named, all."""
    return [subgroup for subgroup in subgroups if subgroup.protected] or list(subgroups)


def gap_rank(subgroup: Keyed, test: Unequal | None, protected: bool = False) -> Rank:
    """A sort key for any subgroups, with the surest gap in an error's rate first."""
    if test is None:
        return (2, *subgroup.key)
    return (
        not (test.confirmed or test.favoured),
        is_unknown_group(subgroup),
        not protected,
        test.rate < test.rest_rate,
        -(test.times_low or 0),
        test.p_adjusted,
        *subgroup.key,
    )


def standing_out(subgroups: Sequence[Keyed], tests: Sequence[Unequal | None]) -> list[int]:
    """Returns the places of those with a gap. One that is favoured is named only where none on
    its axis is harmed.
    """
    known = {place: test for place, test in enumerate(tests) if test}
    harmed = {subgroups[place].axis for place, test in known.items() if test.confirmed}

    def rank(place: int) -> Rank:
        subgroup = subgroups[place]
        protected = isinstance(subgroup, Subgroup) and subgroup.protected
        return gap_rank(subgroup, known[place], protected)

    named = (
        place
        for place, test in known.items()
        if test.confirmed or (test.favoured and subgroups[place].axis not in harmed)
    )
    return sorted(named, key=rank)


def error_gaps(subgroups: Sequence[Subgroup]) -> list[Subgroup]:
    """Returns those with a gap in the harmful error, worst first."""
    return [subgroups[i] for i in standing_out(subgroups, [s.unequal for s in subgroups])]


def ratio_rank(structure: Structure, flag_is_good: bool) -> Callable[[Subgroup], Rank]:
    """Returns a sort key for an audit's subgroups, with the surest low impact ratio first."""
    references = structure.references

    def rank(s: Subgroup) -> Rank:
        if s.impact_ratio is None:
            return (2, *s.key)
        is_low = has_low_ratio(s)
        cautious = highest_ratio(s, references[s.axis], flag_is_good)
        return not is_low, not s.counted, is_unknown_group(s), not s.protected, cautious, *s.key

    return rank


def low_ratios(structure: Structure, flag_is_good: bool) -> list[Subgroup]:
    """Returns the counted subgroups whose impact ratio is under four fifths, worst first."""
    low = filter(has_low_ratio, structure.subgroups)
    return sorted(low, key=ratio_rank(structure, flag_is_good))


def each_axis_first(subgroups: Sequence[Subgroup]) -> list[Subgroup]:
    """Returns each axis's first and then the rest, so that one axis can't crowd out another."""
    firsts = {s.axis: s.key for s in reversed(subgroups)}
    return sorted(subgroups, key=lambda s: firsts[s.axis] != s.key)


def lean_rank(subgroup: AmountSubgroup, by_size: bool = False) -> Rank:
    """A sort key, gravest first. Of two groups that mirror each other, the further off leads."""
    test = subgroup.uneven
    least = float(f"{max(test.low, -test.high):.6g}") if test else -math.inf
    whose = () if by_size else (is_unknown_group(subgroup), not subgroup.protected)
    return not (test and test.confirmed), *whose, -least, -abs(subgroup.lean or 0), *subgroup.key


def amounts_to_chart(subgroups: Sequence[AmountSubgroup]) -> list[AmountSubgroup]:
    """Returns the three gravest of those that lean or clearly lose."""
    faulty = (s for s in subgroups if leans(s) or is_solid_loss(s))
    return sorted(faulty, key=lambda s: (not is_problem(s), *lean_rank(s)))[:3]


def change_rank(change: SubgroupChange) -> Rank:
    """A sort key, with the surest change for the worse first."""
    return CHANGES.index(change.change), change.p_adjusted or 0, *change.key


def changes_in(structure: Structure | AmountStructure) -> Callable[[SubgroupChange], Rank]:
    """Returns a sort key for changes of every kind. Among those for the worse, protected lead."""
    protected = {subgroup.key for subgroup in structure.subgroups if subgroup.protected}
    return lambda change: (not (is_worse(change) and change.key in protected), *change_rank(change))


def selection_rank(subgroup: ImpactSubgroup) -> Rank:
    """A sort key for any subgroups of an impact report, with the surest gap in selection first."""
    within, view = subgroup.within, like_with_like(subgroup)
    low, high = subgroup.ratio_low, subgroup.ratio_high
    if within and view == "hidden":
        low, high = within.low, within.high
    cautious = min(1 if high is None else high, 1 / low if low and low > 1 else math.inf)
    return (
        not (subgroup.counted and has_any_gap(subgroup)),
        not subgroup.counted,
        not subgroup.protected,
        not (subgroup.confirmed or (within is not None and within.confirmed)),
        view == "gone",
        not has_overall_gap(subgroup) and view != "hidden",
        cautious,
        *subgroup.key,
    )


def has_any_gap(s: ImpactSubgroup) -> bool:
    """True for a gap overall, within strata or at equal controls."""
    return has_overall_gap(s) or like_with_like(s) == "hidden" or has_gap_left(s)


def amount_rank(group: AmountGroup) -> Rank:
    """A sort key for any groups, with the surest gap in a mean amount first."""
    least = 0 if group.low is None or group.high is None else max(group.low, -group.high)
    return (
        not (group.confirmed or group.one_reading),
        not group.counted,
        group.difference is None,
        not group.protected,
        not group.confirmed,
        -float(f"{least:.6g}"),
        *group.key,
    )


def largest_first(explained: Mapping[str, float]) -> list[tuple[str, float]]:
    """Returns each control with its part of a gap, the largest in size first."""
    return sorted(explained.items(), key=lambda pair: (-abs(pair[1]), pair[0]))


def best_alternatives(found: Alternatives) -> list[Alternative]:
    """Returns the models tried: the fairer by their lowest ratio, and then the rest by cost."""
    return sorted(found.tried, key=lambda t: (0, -t.lowest_ratio) if t.fairer else (1, t.cost))


def cheapest_first(models: Sequence[Model]) -> list[Model]:
    """In a tie, the one that was named first leads."""
    # All share one baseline, so the gain parts costs that large prices round to the same float.
    return sorted(models, key=lambda model: (model.overall.cost, -model.overall.gain))


def best_remedies(structure: Structure) -> list[Remedy]:
    """Returns the shared threshold, and then the overrides that clearly save more than it."""
    shown = (remedy for remedy in structure.remedies or () if remedy.followed_up)
    return sorted(shown, key=lambda r: (r.kind == "override", r.protected, -r.saving))


def error_rank(subgroup: Subgroup) -> Rank:
    """A sort key for any subgroups, with the surest gap in the harmful error first."""
    return gap_rank(subgroup, subgroup.unequal, subgroup.protected)


def reference_first(record: Impact) -> Callable[[ImpactSubgroup], Rank]:
    """Returns `selection_rank` for a table, in which a ratio means little without its reference."""
    references = {subgroup.key for subgroup in record.references.values()}
    return lambda subgroup: (subgroup.key not in references, *selection_rank(subgroup))


def loss_under_any(models: Sequence[Model]) -> Callable[[Named], Rank]:
    """Returns a sort key, with the subgroup that fares worst under any of the models first."""
    by_key = [{subgroup.key: subgroup for subgroup in model.subgroups} for model in models]
    pairs = list(zip(by_key, models, strict=True))
    return lambda name: min(loss_rank(subgroups[name.key], model) for subgroups, model in pairs)


def flow_rank(stated: Collection[str]) -> Callable[[GroupFlow], Rank]:
    """Returns a sort key: the axes with a stated population, then the largest share lost."""
    return lambda group: (
        fold(group.axis) not in stated,
        -group.incomplete / (group.incomplete + group.aside + group.tested or 1),
        len(group.parts),
        -group.tested,
    )


def dropped_rank(tested: Sequence[Subgroup | ImpactSubgroup]) -> Callable[[Dropped], Rank]:
    """Returns a sort key, with the subgroup that lost the largest share of its cases first."""
    kept = {subgroup.key: subgroup.n for subgroup in tested}
    return lambda lost: (kept.get(lost.key, 0) / lost.n, *lost.key)


def over_time_rank(named: Sequence[Shift | Named]) -> Callable[[Period], tuple[Any, ...]]:
    """Everyone, then the `named` sets in their order, and then the largest."""
    places = {each.key: place for place, each in reversed(list(enumerate(named)))}
    return lambda row: (row.axis is not None, places.get(row.key, len(named)), -row.n)


def clearest_change(change: SubgroupChange | RatioChange) -> tuple[Any, ...]:
    """Declines first."""
    p = 1 if change.p_adjusted is None else change.p_adjusted
    return change.change not in WORSE, change.change == "same", p
