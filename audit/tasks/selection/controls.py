"""`--control`: how much of each gap is left among like cases, and what explains the rest."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import scipy

from audit.errors import AuditError
from audit.records.schema import Control, Controlled, Controls, CountedControlled, Keyed
from audit.records.schema.subgroup_keys import fields, members
from audit.stats.costs import Floats
from audit.stats.intervals import ALPHA, Z, holm
from audit.stats.regression import LeastSquares, Sample, gram, independent, logistic
from audit.text import fold, quoted
from audit.totals.confusion_tables import round_significant
from audit.totals.control_rows import NO_NUMBER, ControlColumn, ControlRows
from audit.totals.count_arrays import Tally
from audit.totals.subgroups import Subgroups

RESTATES, HARDLY_OVERLAP = 0.01, 0.1  # of what parts two groups, left by one control and by all
MOST_DECIDED = 0.95  # of the adverse decisions, in categories that hold no other
LARGEST_LOG_ODDS = 15
K = TypeVar("K", bound=Keyed)


class AxisRows(NamedTuple):
    """`columns` has each row's part in each of `names`. Other groups' rows are not `kept`."""

    names: list[Keyed]
    columns: Sequence[Floats]
    kept: Any
    is_estimated: bool


def check_columns(tally: Tally) -> None:
    """Refuses a control that is, by its name, a group or the decision."""
    layout, plan = tally.layout, tally.layout.plan
    groups = {fold(part.column) for axis in plan.axes for part in axis}
    groups |= {fold(part.column) for axis in plan.chances for part in axis.groups}
    for part in plan.controls:
        if fold(part.column) in groups:
            raise _restates(part.column, "a group", "Compare that group in a report of its own")
        column = layout.column(part.column, "control")
        if column in (*layout.scores, *layout.decisions, layout.selected):
            raise _restates(part.column, "what is compared")
        if column == layout.id:
            raise AuditError(f"--control {quoted(part.column)} is the id. Remove it.")


def _restates(control: str, what: str, fix: str = "Remove it") -> AuditError:
    return AuditError(
        f"--control {quoted(control)} restates {what}, so it would explain any gap away. {fix}."
    )


class Regressions:
    """`is_share` is True where y is the adverse decision, and False where it is an amount."""

    def __init__(self, rows: ControlRows, shown: Subgroups, is_share: bool) -> None:
        self._rows, self._shown, self._is_share = rows, shown, is_share
        self._categories = [codes for control in rows.controls for codes in _codes(control)]
        for control in rows.controls:
            if self._gives_outcome(control):
                raise _restates(control.name, "the decision" if is_share else "the amount")

    def describe(self) -> Controls:
        weights = self._rows.sample.weights
        columns = (
            Control(
                column=each.name,
                categories=each.categories,
                missing=0 if each.is_missing is None else round(float(weights @ each.is_missing)),
            )
            for each in self._rows.controls
        )
        sampled = len(weights) if self._rows.is_sampled else None
        return Controls(columns=tuple(columns), sampled=sampled)

    def added_to(
        self, subgroups: Sequence[K], counted: Sequence[bool], references: Mapping[str, int]
    ) -> list[K]:
        """Returns the subgroups, each counted one with what the controls make of its gap."""
        keys = {s.key for s, counts in zip(subgroups, counted, strict=True) if counts}
        found: dict[tuple[str, str], CountedControlled] = {}
        room = max(map(len, members(subgroups).values()), default=0)
        design, owners = self._design(room)
        for axis in self._axes(keys):
            named = [name.key for name in axis.names]
            if named[1:] and (base := subgroups[references[named[0][0]]].key) in named:
                own = design[:, room - len(named) :]
                for at, column in enumerate(axis.columns):
                    own[:, at] = column
                found |= self._fit(axis, own, owners, named.index(base))
        return [s.model_copy(update={"controlled": found.get(s.key)}) for s in subgroups]

    def _axes(self, counted: set[tuple[str, str]]) -> Iterator[AxisRows]:
        rows, shown = self._rows, self._shown
        axis_of = {place: index for (index, _), place in shown.places.items()}
        for index, places in rows.places.items():
            present = set(np.unique(places).tolist())
            own = [p for p in sorted(axis_of) if axis_of[p] == index and p in present]
            own = [place for place in own if shown.named[place - 1].key in counted]
            names = [shown.named[place - 1] for place in own]
            yield AxisRows(names, [places == p for p in own], np.isin(places, own), False)
        for names, columns in rows.chances:
            # A group too small to count would separate the outcomes. The others share its chance.
            own = [k for k, name in enumerate(names) if name.key in counted]
            total = np.sum([columns[k] for k in own], axis=0)
            shared = [columns[k] / np.maximum(total, 0.5) for k in own]
            yield AxisRows([names[k] for k in own], shared, total >= 0.5, True)

    def _design(self, room: int) -> tuple[Floats, list[str]]:
        """Returns the controls' columns, after `room` for groups, and the control of each."""
        owners = [each.name for each in self._rows.controls for _ in range(_width(each))]
        design = np.zeros((len(self._rows.sample.n), room + len(owners)), order="F")
        columns = (column for each in self._rows.controls for column in _columns(each))
        for at, column in enumerate(columns, room):
            design[:, at] = column
        return design, owners

    def _fit(
        self, axis: AxisRows, design: Floats, owners: list[str], base: int
    ) -> dict[tuple[str, str], CountedControlled]:
        sample = self._rows.sample.only(axis.kept)
        linear = LeastSquares(design, len(axis.names), sample)
        odds = self._odds(axis, design, sample, base) if self._is_share else {}
        names = [control.name for control in self._rows.controls]
        places = {name: [i for i, owner in enumerate(owners) if owner == name] for name in names}
        others, found = [at for at in range(len(axis.names)) if at != base], {}
        for at in others:
            trouble: Any = "separation" if self._is_share and at not in odds else None
            if linear.overlap(at, base, list(range(len(owners)))) < HARDLY_OVERLAP:
                trouble = "overlap"
                for name, own in places.items():
                    if all(linear.overlap(i, base, own) < RESTATES for i in others):
                        raise _restates(name, f"the groups of {quoted(axis.names[0].axis)}")
            (left, error), parts = linear.fit.contrast(at, base), linear.explained(at, base)
            found[axis.names[at].key] = CountedControlled(
                raw_gap=_short(left + parts.sum()),
                gap_left=_short(left),
                gap_left_error=_short(error),
                explained={name: _short(parts[own].sum()) for name, own in places.items()},
                trouble=trouble,
                **({} if trouble else odds.get(at, {})),
            )
        return found

    def _odds(
        self, axis: AxisRows, design: Floats, whole: Sample, base: int
    ) -> dict[int, dict[str, float]]:
        """Categories in which all cases got one decision say nothing, and would stop the fit."""
        sample, size, groups = whole, math.inf, len(axis.names)
        kinds = list(self._categories)
        if not axis.is_estimated:
            kinds.append(sum(at * column for at, column in enumerate(axis.columns)))
        while size > (size := sample.n.sum()):
            for codes in kinds:
                is_alike = _is_alike(codes, sample)
                sample = sample.only(~is_alike) if is_alike.any() else sample
        kept = independent(gram(design, sample.weights))
        if base not in kept:
            return {}
        design = design if len(kept) == design.shape[1] else design[:, kept]
        if (fit := logistic(design, sample)) is None:
            return {}
        first = sum(column < groups for column in kept)
        rest, found = design[:, first:] @ fit.coefficients[first:], {}
        chance = [sample.weights @ scipy.special.expit(rest + b) for b in fit.coefficients[:first]]
        for at in kept[:first]:
            log_odds, error = fit.contrast(kept.index(at), kept.index(base))
            gap = (chance[kept.index(at)] - chance[kept.index(base)]) / whole.weights.sum()
            if max(abs(log_odds), error) < LARGEST_LOG_ODDS:
                figures = {"odds_ratio": math.exp(log_odds), "log_odds_error": error, "gap": gap}
                found[at] = {name: _short(value) for name, value in figures.items()}
        return found

    def _gives_outcome(self, control: ControlColumn) -> bool:
        sample, values = self._rows.sample, control.values
        if not self._is_share:
            mean, is_known = sample.y / sample.n, values != NO_NUMBER
            if is_known.mean() > 0.5:  # a few rows may lie on a line by luck
                values, mean = values[is_known], mean[is_known]
            is_flat = control.categories or not (np.ptp(values) and np.ptp(mean))
            return not is_flat and bool(np.corrcoef(values, mean)[0, 1] ** 2 > 1 - 1e-4)
        adverse, spared = sample.y > 0, sample.y < sample.n
        if not (adverse.any() and spared.any()):
            return False
        alike = (sample.y @ _is_alike(codes, sample) for codes in _codes(control))
        low, high = sorted((values[adverse], values[spared]), key=np.min)
        is_cut = not control.categories and low.max() < high.min()
        return bool(is_cut or max(alike, default=0) >= MOST_DECIDED * sample.y.sum())


def _codes(control: ControlColumn) -> Iterator[Any]:
    """Yields each way in which the control divides the rows into a few kinds."""
    values = control.values
    if control.categories:
        yield values.astype(np.int16)
    elif control.is_missing is not None:
        yield control.is_missing.astype(np.int16)
    elif ((values == values.min()) | (values == values.max())).all():
        yield (values > values.min()).astype(np.int16)


def _is_alike(codes: Any, sample: Sample) -> Any:
    """True for the rows of a kind in which every case got the same decision."""
    adverse, cases = np.bincount(codes, sample.y), np.bincount(codes, sample.n)
    return (((adverse == 0) | (adverse == cases)) & (cases > 0))[codes]


def _width(control: ControlColumn) -> int:
    return control.categories - 1 if control.categories else 1 + (control.is_missing is not None)


def _columns(control: ControlColumn) -> Iterator[Any]:
    if control.categories:
        yield from (control.values == level for level in range(1, control.categories))
        return
    is_known = control.values != NO_NUMBER
    known = control.values[is_known]
    varies = len(known) and np.ptp(known)
    yield np.where(is_known, control.values - known.mean(), 0) / known.std() if varies else 0
    if control.is_missing is not None:
        yield control.is_missing


def _short(value: float) -> float:
    return round_significant(round(value, 13), 10)


def judge(found: Sequence[CountedControlled | None], allowances: Sequence[float]) -> list[Any]:
    """Returns each with its range and its test, by Holm's method over all axes.

    A reference that the data picked might have been any group, which each allowance makes up for.
    """
    tests = {}
    for at, each in enumerate(found):
        if each and not each.trouble:
            tests[at] = (each.gap_left, each.gap_left_error)
            if each.odds_ratio is not None:
                tests[at] = (math.log(each.odds_ratio), each.log_odds_error or 0)
    z = np.array([abs(value) / (error or math.inf) for value, error in tests.values()])
    p_values = holm(2 * scipy.special.ndtr(-z) * np.array([allowances[at] for at in tests]))
    judged: list[Any] = [
        each
        and Controlled(
            **fields(CountedControlled, each), low=None, high=None, p_adjusted=None, confirmed=False
        )
        for each in found
    ]
    for (at, (value, error)), p in zip(tests.items(), p_values.tolist(), strict=True):
        ends = [value - Z * error, value + Z * error]
        low, high = ends if judged[at].odds_ratio is None else map(math.exp, ends)
        confirmed = p < ALPHA and value * judged[at].gap_left > 0  # the two fits must agree
        update = {"low": low, "high": high, "p_adjusted": p, "confirmed": confirmed}
        judged[at] = judged[at].model_copy(update=update)
    return judged
