"""`missing_outcomes`: so many cases were left out as incomplete that the rest may mislead."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy

from audit.conclude.order import is_unknown_group
from audit.conclude.statements import say
from audit.records.schema import Missing, Named, Statement
from audit.stats.intervals import ALPHA, holm
from audit.totals.confusion_tables import EVERYONE
from audit.totals.count_arrays import Tally
from audit.totals.count_columns import whole
from audit.totals.subgroups import Subgroups

MOST_MISSING = 0.1
STANDS_OUT = 1.25  # times the share that everyone lost
KINDS = ("flagged", "cleared", "positive", "negative", "blank")


def count(
    tally: Tally, shown: Subgroups, model: int = 0, threshold: float | None = None
) -> tuple[Missing, ...]:
    """Returns the incomplete test cases of everyone, and of each subgroup that has any.

    A subgroup with no complete case is not among those `shown`, and is added if it may be named.
    """
    if not any(cell.split == "test" for cell in tally.meanings.incomplete(0)):
        return ()
    every = tally.meanings.subgroups(list(shown.axes))
    is_empty = tally.total("n", every).sum(axis=1) == 0
    if not tally.layout.plan.label:  # in an impact report, an unknown group is no subgroup
        is_empty[1:] &= np.array([not is_unknown_group(name) for name in every.named], dtype=bool)
    emptied = every.only(np.flatnonzero(is_empty).tolist())
    everyone, *subgroups = _count(tally, shown, model, threshold)
    fewest = tally.layout.row_rules.merge_below
    if not (fewest and tally.layout.id):  # its people are not counted, and may be too few to name
        _, *gone = _count(tally, emptied, model, threshold)
        subgroups += [each for each in gone if each.n >= (fewest or 0)]
    return everyone, *(each for each in subgroups if each.n)


def _count(
    tally: Tally, subgroups: Subgroups, model: int, threshold: float | None
) -> list[Missing]:
    part, meanings = tally.main, tally.meanings
    is_lost = part.entries(
        lambda cell: cell.variant == model and cell.split == "test" and not meanings.is_used(cell)
    )
    ends = [part.bins(model, [threshold or 0.0], end) for end in ("low", "high")]
    lost = {kind: np.zeros(subgroups.set_count) for kind in KINDS}
    for entry in np.flatnonzero(is_lost):
        cell = part.cells[part.found.cell_of[entry]]
        flag = None
        if tally.layout.decisions[model] and tally.layout.label:
            flag = meanings.flags[model].get(cell.decision)
        elif threshold is not None and not cell.state and ends[0][entry] == ends[1][entry]:
            flag = int(ends[0][entry])
        if tally.layout.label and cell.label in meanings.classes:
            kind = "positive" if meanings.classes[cell.label] else "negative"
        else:
            kind = "blank" if flag is None else "flagged" if flag else "cleared"
        cases = part.found.amounts["n"][entry]  # which may be a fraction
        if own := subgroups.places.get((cell.axis, cell.group)):
            lost[kind][own] += cases
        if cell.axis == 0:
            lost[kind][EVERYONE] += cases
    names = [(None, None), *(name.key for name in subgroups.named)]
    sums = lost | {"kept": tally.total("n", subgroups).sum(axis=1)}
    return [
        Missing(axis=axis, group=group, **{kind: int(whole(n[i])) for kind, n in sums.items()})
        for i, (axis, group) in enumerate(names)
    ]


def clearly_many(missing: Sequence[Missing], min_n: int) -> list[Missing]:
    """Returns those that lost clearly over a tenth, the largest share first: by a one-sided exact
    test, with Holm over everyone and the subgroups that would have been counted.
    """
    tested = [each for each in missing if each.axis is None or each.n + each.kept >= min_n]
    if not tested:
        return []
    lost, kept = np.array([(each.n, each.kept) for each in tested], dtype=float).T
    p_values = holm(scipy.special.betainc(lost, kept + 1, MOST_MISSING))
    many = (each for each, p in zip(tested, p_values, strict=True) if p < ALPHA)
    return sorted(many, key=lambda m: (m.kept / m.n, m.axis or "", m.group or ""))


def check(
    missing: Sequence[Missing], min_n: int, unseen_side: str | None = None
) -> Iterator[Statement]:
    if not missing:
        return
    everyone, many = missing[0], clearly_many(missing, min_n)
    side = unseen_side if unseen_side and getattr(everyone, unseen_side) >= min_n else None
    if not (many or side):
        return
    # A subgroup is named only where it stands out, as one of many always loses a little more.
    least = STANDS_OUT * _share(everyone) if everyone in many else 0
    named = [] if side else [each for each in many if each.axis and _share(each) >= least]
    worst = named[0] if named else everyone
    without = {
        "outcome": worst.flagged + worst.cleared,
        "decision": worst.positive + worst.negative,
    }
    yield say(
        "missing_outcomes",
        [Named(axis=each.axis or "", group=each.group or "") for each in named],
        n=getattr(everyone, side) if side else worst.n,
        of=worst.n + worst.kept,
        among=side or ("everyone" if worst is everyone else "subgroup"),
        lacking=next((what for what, n in without.items() if n == worst.n), None),
    )


def _share(missing: Missing) -> float:
    return missing.n / (missing.n + missing.kept)
