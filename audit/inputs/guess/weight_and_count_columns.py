"""Guessing which columns hold a sampling weight, a count of cases, or a person's id."""

import math

import numpy as np

from audit.inputs.guess import correlations, name_hints
from audit.inputs.guess.column_roles import ColumnGuess
from audit.inputs.guess.sampled_rows import SampleColumn
from audit.limits import MOST_VALUES


def guess_weight(columns: list[SampleColumn], label: SampleColumn | None) -> ColumnGuess:
    varying = [c for c in columns if c.within(0) and len(c.distinct) > 1 and not c.is_yes_no]
    named = [column for column in varying if name_hints.names_a_weight(column.name)]
    believed = [  # a bare "weight" may be a patient's or a parcel's
        column
        for column in named
        if name_hints.SAMPLING_WEIGHT.within(column.name)
        or (label and len(column.values) == 2 and correlations.alike(column, label))
        or math.isclose(np.nanmean(column.numbers), 1, rel_tol=0.1)
        or (1 in column.distinct and len(column.distinct) <= 3)
    ]
    return ColumnGuess([*dict.fromkeys(believed + named)], len(believed) == 1)


def guess_count(columns: list[SampleColumn]) -> ColumnGuess:
    """It is clear if no two rows are otherwise equal, though rows of single cases would be."""
    counts = [c for c in columns if c.within(0) and name_hints.COUNT.is_all_of(c.name)]
    if len(counts) != 1:
        return ColumnGuess(counts)
    others = [column for column in columns if column is not counts[0]]
    rows = len(counts[0].cells)
    kinds = math.prod(len(column.spellings) for column in others)
    unique = len(set(zip(*(c.cells for c in others), strict=True))) == rows
    return ColumnGuess(counts, unique and (rows * (rows - 1) >= 20 * kinds or 2 * rows > kinds))


def guess_selected(columns: list[SampleColumn], count: SampleColumn) -> ColumnGuess:
    """In a table of totals, the column that counts a part of each row's cases."""
    parts = [c for c in columns if c is not count and c.within(0) and not c.within(0, 1)]
    parts = [column for column in parts if not (column.numbers > count.numbers).any()]
    named = [column for column in parts if name_hints.ACTION.within(column.name)]
    named.sort(key=lambda column: name_hints.REFUSAL.within(column.name))
    return ColumnGuess(named or parts, bool(named))


def guess_person(columns: list[SampleColumn], label: SampleColumn | None) -> ColumnGuess:
    """An id that repeats. It is clear if it names a person, or each of its values has one label."""

    def is_clear(column: SampleColumn) -> bool:
        labelled = label and set(zip(column.cells, label.cells, strict=True))
        fixed = len(labelled or ()) == len(column.spellings) < len(column.cells) / 2
        return fixed or name_hints.PERSON.is_all_of(column.name)

    repeating = [
        column
        for column in columns
        if name_hints.PERSON.is_all_of(column.name) or name_hints.ID.within(column.name)
        if MOST_VALUES < len(column.spellings) < len(column.cells) - column.spellings[""]
    ]
    clear = sorted(filter(is_clear, repeating), key=lambda column: len(column.spellings))
    return ColumnGuess([*dict.fromkeys(clear + repeating)], bool(clear))
