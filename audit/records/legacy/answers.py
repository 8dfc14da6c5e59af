"""How methods 1 and 2 answered the three questions of an audit."""

from collections.abc import Callable, Iterator, Sequence

from audit.conclude.status import Rules, answered
from audit.records.legacy.order import disparities, watched
from audit.records.schema import Assessment, Counted, Mistake, Structure, Subgroup
from audit.records.schema.subgroup_keys import members

ALPHA, FOUR_FIFTHS = 0.05, 0.8
MOST = 0.9
MUCH_SAVING, SOME_SAVING = 0.25, 0.1


def assess(
    structure: Structure, rivals: Sequence[Structure] = (), is_confidence: bool = False
) -> Assessment:
    """A rival whose scores run the wrong way makes a comparison as void as its own would."""
    mistakes: list[Mistake] = ["confidence"] if is_confidence else []
    mistakes += _mistakes(structure)
    if not structure.wrong_way and any(rival.wrong_way for rival in rivals):
        mistakes.append("wrong_way")
    questions = {"overall": _overall, "subgroups": _subgroups, "errors": _errors}
    return answered({name: rules(structure) for name, rules in questions.items()}, mistakes)


def _mistakes(structure: Structure) -> Iterator[Mistake]:
    scores, threshold = structure.scores, structure.threshold
    given = threshold.value if threshold.source == "fixed" else None
    if structure.wrong_way:
        yield "wrong_way"
    if scores and scores.low == scores.high:
        yield "constant_scores"
    elif scores and given is not None and not scores.low <= given <= scores.high:
        yield "threshold_outside"


def _overall(structure: Structure) -> Rules:
    overall = structure.overall
    shared = [r for r in structure.remedies or () if r.kind == "threshold" and r.recommended]
    saved = shared[0].saving_share if shared else 0
    yield "loses", "problem", overall.gain_high < 0
    yield "same_as_baseline", "problem", overall.gain == 0 and overall.flags_all_or_none
    yield "threshold_saves_much", "problem", saved >= MUCH_SAVING
    yield "near_baseline", "concern", overall.near_baseline
    yield "threshold_saves", "concern", saved >= SOME_SAVING
    yield "above", "ok", overall.gain_low > 0


def _subgroups(structure: Structure) -> Rules:
    confirmed = [s for s in structure.counted if s.evidence == "confirmed_below"]
    losses = [*confirmed, *structure.discovered]
    likely = any(subgroup.evidence == "likely_below" for subgroup in structure.counted)
    yield "confirmed_loss", "problem", any(not loss.near_baseline for loss in losses)
    yield "small_loss", "concern", bool(losses)
    yield "likely_loss", "concern", likely and (structure.chance.below_p or 0) < ALPHA
    yield "too_few_groups", "unknown", not _can_compare(structure.subgroups)

    def is_served(subgroup: Subgroup) -> bool:
        return subgroup.counted and (subgroup.evidence == "above" or subgroup.near_baseline)

    axes = _axes(structure.subgroups)
    yield "covered", "ok", _hold_most(structure, axes, is_served, lambda cases: cases.n)


def _errors(structure: Structure) -> Rules:
    subgroups = watched(structure.subgroups)
    ratios = [s.impact_ratio for s in subgroups if s.protected and s.counted]
    yield "unequal", "concern", bool(disparities(subgroups))
    yield "impact_ratio", "concern", any(r is not None and r < FOUR_FIFTHS for r in ratios)
    yield "too_few_groups", "unknown", not _can_compare(subgroups)
    tests = {subgroup.key: subgroup.unequal for subgroup in subgroups if subgroup.unequal}
    references = {(axis, test.reference) for (axis, _), test in tests.items()}
    of_misses = any(test.error == "miss" for test in tests.values())

    def is_close(subgroup: Subgroup) -> bool:
        if subgroup.key not in references:
            return bool(subgroup.unequal and subgroup.unequal.close)
        # A reference is tested against nothing: it is close if most of the others are close to it.
        others = [s for s in subgroups if s.axis == subgroup.axis and s is not subgroup]
        rest = at_risk(structure.overall) - at_risk(subgroup)
        return sum(map(at_risk, filter(is_close, others))) >= MOST * rest

    def at_risk(cases: Counted) -> int:
        return cases.tp + cases.fn if of_misses else cases.fp + cases.tn

    axes = [axis for axis in _axes(subgroups) if len(axis) > 1]
    yield "close", "ok", _hold_most(structure, axes, is_close, at_risk)


def _axes(subgroups: Sequence[Subgroup]) -> list[list[Subgroup]]:
    return [[subgroups[place] for place in places] for places in members(subgroups).values()]


def _can_compare(subgroups: Sequence[Subgroup]) -> bool:
    return any(sum(subgroup.counted for subgroup in axis) > 1 for axis in _axes(subgroups))


def _hold_most(
    structure: Structure,
    axes: list[list[Subgroup]],
    is_good: Callable[[Subgroup], bool],
    cases: Callable[[Counted], int],
) -> bool:
    needed = MOST * cases(structure.overall)
    return all(sum(map(cases, filter(is_good, axis))) >= needed for axis in axes)
