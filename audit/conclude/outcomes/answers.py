"""The three questions: is it worth using, in every group, and do its errors fall evenly?"""

from collections.abc import Callable, Iterator, Sequence

from audit.conclude.certainty import is_under, is_usual_by_luck
from audit.conclude.order import error_gaps, error_rank, is_problem, watched, worst_first
from audit.conclude.status import MOST, Rules, answered
from audit.records.schema import Assessment, Counted, Figures, Mistake, Remedy, Structure, Subgroup
from audit.records.schema.subgroup_keys import members

MUCH_SAVING, SOME_SAVING = 0.25, 0.1
WORTH_HAVING = 0.1  # of what a perfect model would save
OWN_CHOICE = ("validation", "costs", "capacity")  # sources of a threshold that nobody gave
SEPARATES, FEW_FLAGS = 0.99, 10  # an AUC, and a number of test cases


def assess(
    structure: Structure,
    rivals: Sequence[Structure] = (),
    is_confidence: bool = False,
    hides_a_pool: bool = False,
    is_worse: bool = False,
) -> Assessment:
    """A rival whose scores run the wrong way makes a comparison as void as its own would."""
    mistakes: list[Mistake] = ["confidence"] if is_confidence else []
    mistakes += _mistakes(structure)
    if not structure.wrong_way and any(rival.wrong_way for rival in rivals):
        mistakes.append("wrong_way")
    questions = {
        "overall": _overall(structure),
        "subgroups": _subgroups(structure, hides_a_pool),
        "errors": _errors(structure),
    }
    # These three are asked only where they raise a concern.
    if any(each.capacity and each.capacity.is_exceeded for each in (structure, *rivals)):
        questions["capacity"] = iter([("over_capacity", "concern", True)])
    if by_one_reading(structure):
        questions["estimated"] = iter([("one_reading", "concern", True)])
    if is_worse:
        questions["changes"] = iter([("worse", "concern", True)])
    return answered(questions, mistakes)


def by_one_reading(structure: Structure) -> list[Subgroup]:
    """Returns the estimated groups with a loss or a gap that only one reading confirms.

    Losses are first, and then the groups that bear more of the harmful error.
    """
    keys = {subgroup.key for subgroup in watched(structure.assessed)}
    alone = {s.key: s.scaled.alone for s in structure.counted if s.scaled and s.scaled.alone}
    losing = [s for s in worst_first(structure) if alone.get(s.key) == "loss"]
    uneven = [s for s in structure.counted if s.key in alone.keys() & keys and s not in losing]
    return losing + sorted(uneven, key=error_rank)


def better_threshold(structure: Structure) -> Remedy | None:
    """Returns a recommended threshold for everyone."""
    shared = (r for r in structure.remedies or () if r.kind == "threshold" and r.recommended)
    return next(shared, None)


def threshold_mends(structure: Structure) -> bool:
    """True if the model would be worth having at the better threshold."""
    shared, overall = better_threshold(structure), structure.overall
    if shared is None or shared.flagged_share in (0, 1):
        return False
    perfect = overall.perfect_gain or shared.saving / (shared.saving_share or 1) + overall.gain
    return overall.gain_low > 0 or overall.gain + shared.saving > WORTH_HAVING * perfect


def _is_audits_fault(structure: Structure) -> bool:
    """True if the audit chose a poor threshold for a model that would be useful at another."""
    shared, overall = better_threshold(structure), structure.overall
    if structure.threshold.source not in OWN_CHOICE:
        return False
    if shared and threshold_mends(structure):
        return shared.saving_share >= SOME_SAVING or overall.gain <= 0
    return (overall.auc or 0) >= SEPARATES and (overall.gain <= 0 or overall.near_baseline)


def _mistakes(structure: Structure) -> Iterator[Mistake]:
    scores, threshold = structure.scores, structure.threshold
    given = threshold.value if threshold.source == "fixed" else None
    is_outside = scores and given is not None and not scores.low <= given <= scores.high
    if structure.wrong_way:
        yield "wrong_way"
    if scores and scores.low == scores.high:
        yield "constant_scores"
    elif is_outside and not structure.unseen_side:
        yield "threshold_outside"


def _overall(structure: Structure) -> Rules:
    overall = structure.overall
    shared, capacity = better_threshold(structure), structure.capacity
    saved = shared.saving_share if shared else 0
    # With room for only a few flags, the audit's own threshold may by chance flag no test case.
    has_few_flags = capacity is not None and capacity.share * overall.n < FEW_FLAGS
    is_by_chance = has_few_flags and structure.threshold.source == "capacity"
    decides_alike = overall.gain == 0 and overall.flags_all_or_none
    yield "unseen_side", "unknown", structure.unseen_side is not None
    yield "own_threshold", "concern", _is_audits_fault(structure)
    yield "loses", "problem", overall.gain_high < 0
    yield "same_as_baseline", "problem", decides_alike and not is_by_chance
    yield "threshold_saves_much", "problem", saved >= MUCH_SAVING
    yield "near_baseline", "concern", overall.near_baseline and not decides_alike
    yield "threshold_saves", "concern", saved >= SOME_SAVING
    yield "above", "ok", overall.gain_low > 0


def _subgroups(structure: Structure, hides_a_pool: bool) -> Rules:
    confirmed = [s for s in structure.counted if s.evidence == "confirmed_below"]
    losses: list[Figures] = [*confirmed, *structure.discovered]
    lasting = losses
    if _is_audits_fault(structure):
        shared = better_threshold(structure)
        left = {name.key for name in shared.still_below} if shared else set()
        lasting = [subgroup for subgroup in confirmed if subgroup.key in left]
    likely = any(subgroup.evidence == "likely_below" for subgroup in structure.counted)

    def is_served(subgroup: Subgroup) -> bool:
        return subgroup.counted and (subgroup.evidence == "above" or subgroup.near_baseline)

    axes = _axes(structure.assessed)
    is_covered = _hold_most(structure, axes, is_served, lambda cases: cases.total_weight)
    yield "confirmed_loss", "problem", any(map(is_problem, lasting))
    yield "small_loss", "concern", bool(losses)
    # Luck may leave the question open, but never makes a pass of a likely loss.
    yield "likely_loss", "concern", likely and (is_covered or not is_usual_by_luck(structure))
    yield "withheld", "unknown", hides_a_pool
    yield "too_few_groups", "unknown", not _can_compare(structure.assessed)
    yield "covered", "ok", is_covered


def _errors(structure: Structure) -> Rules:
    subgroups = watched(structure.assessed)
    ratios = [s.impact_ratio for s in subgroups if s.protected and s.counted]
    yield "unequal", "concern", bool(error_gaps(subgroups))
    yield "impact_ratio", "concern", any(map(is_under, ratios))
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

    def at_risk(cases: Counted) -> float:
        cells = cases.weights
        return cells.tp + cells.fn if of_misses else cells.fp + cells.tn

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
    cases: Callable[[Counted], float],
) -> bool:
    needed = MOST * cases(structure.overall)
    return all(sum(map(cases, filter(is_good, axis))) >= needed for axis in axes)
