"""Columns of counts that were estimated, and so hold fractions, or that a publisher withheld."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import narwhals as nw
import numpy as np

from audit.inputs.first_rows import Notation, fractional, number, thousands
from audit.inputs.table import Table, count_of, plain_text, text
from audit.stats.costs import Floats
from audit.text import NO_VALUE

WITHHELD = r"^(?:(?:<=?|≤) ?\d+|[*–—.x-]+|\W*(?:suppressed|withheld|redacted)\W*)$"
RATE_NAME = re.compile(r"%|(?<![a-z])(rate|ratio|share|pct|percent(age)?)(?![a-z])")


class CountColumn(NamedTuple):
    has_fractions: bool
    withheld_rows: int
    looks_like_rates: bool  # by its name, or by fractions that never pass 1


def is_withheld(column: str) -> nw.Expr:
    """True for a cell that gives no count: an empty one, or a mark such as `<5` or `*`."""
    written = plain_text(column)
    return written.is_in(sorted(NO_VALUE)) | written.str.contains(WITHHELD)


def may_be_thousands(table: Table, column: str) -> nw.Expr:
    """True for text such as 1.250, whose mark may be a decimal one or not."""
    is_text = not table.types[column].is_numeric()
    return text(column).str.contains(thousands(".,")) if is_text else nw.col(column).is_null()


def survey_counts(table: Table, column: str, written: Notation) -> CountColumn:
    """Returns what a column of counts holds, from all of its rows."""
    is_fraction = (fractional(number(column)) == 1) & ~may_be_thousands(table, column)
    signs = {"fractions": is_fraction.fill_null(False), "withheld": is_withheld(column)}
    signs["large"] = (number(column) > 1).fill_null(False)
    rows = written.apply(table, table.frame, column)
    counts = {name: count_of(sign) for name, sign in signs.items()}
    [(fractions, withheld, large)] = table.fetch(rows.select(**counts))
    is_rate = not large or RATE_NAME.search(table.header[column].lower())
    return CountColumn(bool(fractions), int(withheld or 0), bool(fractions and is_rate))


def whole(cases: Floats) -> Floats:
    """Returns the nearest whole numbers. A half goes up, in whatever order it was summed."""
    rounded: Floats = np.floor(cases + 0.500001)
    return rounded


def whole_bins(cases: Floats, axes: Iterable[list[int]]) -> Floats:
    """Returns an array of [set, ..., score bin] in whole cases. `axes` lists each axis's sets.

    Running sums are rounded, so that errors never add up across bins. Everyone, the first set,
    keeps at least the cases of each axis, and those of each subgroup on either side of any cut.
    """
    below = whole(cases.cumsum(axis=-1))
    below[0] = np.max([below[0], *(below[sets].sum(axis=0) for sets in axes)], axis=0)
    above = below[..., -1:] - below
    rounded: Floats = np.diff(below[..., -1:] - np.minimum(above, above[0]), axis=-1, prepend=0)
    return rounded
