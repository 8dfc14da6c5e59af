"""Choosing the columns to search, from their names and the sample, so never by a test label."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from audit.errors import AuditError
from audit.inputs.guess import name_hints as hints
from audit.inputs.guess.score_separation import ScoreSpan, are_separated
from audit.inputs.table import Table
from audit.limits import MAX_SEARCHED_COLUMNS
from audit.records.schema import PassedOver
from audit.stats.costs import Floats, Ints
from audit.tasks.outcomes.pockets.conditions import MOST_OFFERED, Mask, SearchColumn
from audit.tasks.outcomes.pockets.search_sample import SearchSample
from audit.text import fold, quoted
from audit.totals.column_layout import Layout
from audit.totals.group_names import MODEL_WORDS, name_words
from audit.totals.plan import sort_passed_over

ID = hints.Hint("id uuid guid key index idx nbr nr")
LONGEST_VALUES = 50  # letters on average; past it, they are free text
FEWEST_TO_TELL = 20  # cases of the rarer kind, to tell that a column restates them
ALIKE_SCORES = 0.7  # their correlation
# A copy may make this share of the mistakes that always guessing the commoner kind makes.
NEAR_COPY, COPY = 0.1, 0.01


@dataclass(frozen=True)
class Wanted:
    """The columns to search, by the header alone, so that too many are refused before a count."""

    asked: frozenset[str]
    unasked: frozenset[str]
    passed_over: tuple[PassedOver, ...]

    @classmethod
    def of(cls, typed: Sequence[str], layout: Layout, others: Sequence[Table]) -> "Wanted":
        table = layout.table
        asked = {_asked(name, layout, others) for name in typed if fold(name) != "all"}
        taken = {fold(name) for name in [*asked, *(table.header[c] for c in layout.taken)]}
        reasons = {
            name: _by_header(table, column, others)
            for column, name in table.header.items()
            if "all" in map(fold, typed) and name and fold(name) not in taken
        }
        unasked = {name for name, reason in reasons.items() if not reason}
        if (count := len(asked | unasked)) > MAX_SEARCHED_COLUMNS:
            raise AuditError(
                f"--discover would search {count:,} columns, and the limit is "
                f"{MAX_SEARCHED_COLUMNS}. Name those that matter, each with its own --discover."
            )
        passed = (PassedOver(column=name, reason=why) for name, why in reasons.items() if why)
        return cls(frozenset(asked), frozenset(unasked), tuple(passed))

    @property
    def names(self) -> list[str]:
        return sorted(self.asked | self.unasked, key=fold)


def _asked(name: str, layout: Layout, others: Sequence[Table]) -> str:
    column = layout.column(name, "discover")
    if column in layout.taken and column not in layout.prices.values():
        raise AuditError(
            f"Column {quoted(layout.table.header[column])} has a part in the audit, so it can't "
            "describe a pocket. Remove it from --discover (discover in audit.toml)."
        )
    for other in others:
        other.find(name, "discover")
    return layout.table.header[column]


def _by_header(table: Table, column: str, others: Sequence[Table]) -> str | None:
    name = table.header[column]
    is_output = MODEL_WORDS.search(name_words(name)) or hints.PROBABILITY.within(name)
    reasons = {
        "no name": re.fullmatch(r"Unnamed: \d+", name),
        table.unfit.get(column, ""): column in table.unfit,
        "a repeated name": len(table.matches(name)) > 1,
        "not in the validation file": not all(other.matches(name) for other in others),
        "named like a model's output": is_output or hints.names_a_decision(name),
        "looks like a weight": hints.names_a_weight(name),
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def choose_columns(
    wanted: Wanted, sample: SearchSample, least: int
) -> tuple[list[SearchColumn], tuple[PassedOver, ...]]:
    reasons = {n: "free text" for n in wanted.unasked if sample.profiles[n].length > LONGEST_VALUES}
    columns, cases = [], sample.outcomes[0].cases
    for name, values in sample.values([n for n in wanted.names if n not in reasons]).items():
        if isinstance(values, np.ndarray):
            column, numbers = SearchColumn.of_numbers(name, values, cases, least), values
        else:
            column, numbers = SearchColumn.of_words(name, values, cases, least), None
        reason = next(_faults(column, numbers, sample), None) if name in wanted.unasked else None
        if not column.conditions:
            reason = f"one value only, or none that {least:,} searched cases share"
        if reason:
            reasons[name] = reason
        else:
            columns.append(column)
    passed = [*wanted.passed_over, *(PassedOver(column=n, reason=r) for n, r in reasons.items())]
    return columns, sort_passed_over(passed)


def _faults(column: SearchColumn, numbers: Floats | None, sample: SearchSample) -> Iterator[str]:
    if not column.conditions:
        return
    first = sample.outcomes[0]
    if numbers is None:
        is_offered = np.asarray(column.meets.any(axis=0))[column.levels]
        if first.cases[is_offered].sum() < first.cases.sum() / 10:
            yield "too many values"
    elif _is_an_id(column.name, numbers[np.isfinite(numbers)], sample.table_rows):
        yield "looks like an id"
    ranks = None if numbers is None else np.unique(numbers, return_inverse=True)[1]

    def tells(kind: Mask, slack: float) -> bool:
        return _predicts(column.levels, ranks, kind, first.cases, slack)

    if tells(first.positive, NEAR_COPY):
        yield "restates the label"
    for outcomes in sample.outcomes:
        if tells(outcomes.flagged, COPY):
            yield "restates the decision"
        if tells(outcomes.flagged == outcomes.positive, COPY):
            yield "restates whether the model was right"
    if (scores := sample.scores) is not None:
        kinds = (first.positive, ~first.positive)
        if are_separated([_spans(column.levels[rows], scores[rows]) for rows in kinds]):
            yield "restates the score"
        if numbers is not None and _is_a_score(numbers, scores):
            yield "looks like another score"


def _is_an_id(name: str, numbers: Floats, rows: int) -> bool:
    """True if the column is named like an id, or holds whole numbers that number the rows."""
    distinct = np.unique(numbers)
    if len(distinct) <= MOST_OFFERED:
        return False
    are_serial = len(distinct) == len(numbers) and not (distinct % 1).any()
    return ID.within(name) or bool(are_serial and np.ptp(distinct) <= 2 * rows)


def _is_a_score(numbers: Floats, scores: Floats) -> bool:
    """True for fractions from 0 to 1 that follow the score closely, unlike an ordinary share."""
    own, theirs = (values[np.isfinite(numbers)] for values in (numbers, scores))
    if not ((own % 1).any() and 0 <= own.min() <= own.max() <= 1 and own.std() and np.ptp(theirs)):
        return False
    return bool(abs(np.corrcoef(own, theirs)[0, 1]) > ALIKE_SCORES)


def _predicts(levels: Ints, ranks: Ints | None, kind: Mask, cases: Floats, slack: float) -> bool:
    """True if the level, or one threshold on the numbers, predicts `kind` almost without error."""
    sides = cases * kind, cases * ~kind
    blind = min(side.sum() for side in sides)
    mistakes = np.minimum(*(np.bincount(levels, side) for side in sides)).sum()
    if ranks is not None:
        yes, no = (np.bincount(ranks, side).cumsum() for side in sides)
        mistakes = min(mistakes, (yes + no[-1] - no).min(), (no + yes[-1] - yes).min())
    return bool(blind >= FEWEST_TO_TELL and mistakes <= slack * blind)


def _spans(levels: Ints, scores: Floats) -> list[ScoreSpan]:
    held = (scores[levels == level] for level in np.flatnonzero(np.bincount(levels)))
    return [ScoreSpan(float(each.min()), float(each.max()), len(each)) for each in held]
