"""Naming the groups of an axis, and deciding whether a column is fit to be a default axis."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from audit.inputs.label_values import Labels, canonical, meaning
from audit.limits import MOST_VALUES, TOO_MANY
from audit.records.schema import PlannedColumn
from audit.text import MISSING, NO_VALUE, fold, plural, quoted, series
from audit.totals.column_layout import Axis
from audit.totals.parsed_rows import ABSENT, JOIN, ParsedRows
from audit.totals.query import CountCell

MOST_SPELLINGS = 30  # the engine doesn't merge Unicode forms, so it may count a few too many
STRAY_MARKS = ".,;:!?*'\"`_"
MODEL_WORDS = re.compile(
    r"(?<![a-z])(scores?|proba?|probability|pred|predictions?|predicted|decision|decile|y_?hat)"
    r"(?![a-z])"
)


def reason_to_pass_over(name: str, cells: list[CountCell], labels: Labels) -> str | None:
    rows: Counter[str] = Counter()
    for cell in cells:
        rows[fold(cell.group)] += cell.rows
    if len(rows) < 2:
        return "one value only"
    if len(rows) > MOST_VALUES:
        return TOO_MANY
    values, numbers = rows.keys() - NO_VALUE, _numbers(rows)
    outcomes = all(meaning(v) in ("0", "1") or canonical(v) in labels.classes for v in values)
    are_fractions = all(0 <= n <= 1 for n in numbers) and any(0 < n < 1 for n in numbers)
    if are_fractions or ((numbers or outcomes) and MODEL_WORDS.search(name_words(name))):
        return "looks like another score"
    if len(rows) > 2 and max(rows.values()) == 1:
        return "a different value in each row"
    pairs = {(fold(cell.group), labels.classes[canonical(cell.label)]) for cell in cells}
    if len(rows) == len(pairs) == len({label for _, label in pairs}) == 2:
        return "a copy of the label"
    return None


def name_words(name: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _numbers(sizes: Mapping[str, int]) -> Counter[float]:
    """The cases of each number. It is empty if any value that is present is not a number."""
    numbers: Counter[float] = Counter()
    with suppress(ValueError):
        for value in sizes.keys() - NO_VALUE - {MISSING}:
            numbers[float(value.replace(",", "."))] += sizes[value]
        return numbers
    return Counter()


class Note(NamedTuple):
    text: str
    column: str
    groups: tuple[str, ...] = ()  # those that it names


class GroupNames:
    """An axis's groups, each under its commonest spelling and in reading order."""

    def __init__(self, axis: Axis, cases: Mapping[str, int]) -> None:
        self.notes: list[Note] = []
        pieces = {raw: raw.split(JOIN, len(axis) - 1) for raw in cases}
        columns = []
        for index, part in enumerate(axis):
            tally: Counter[str] = Counter()
            for raw, n in cases.items():
                tally[pieces[raw][index]] += n
            columns.append(_bands(part, tally) if part.edges else self._merged(part.column, tally))
        ranked = {
            raw: [column[piece] for column, piece in zip(columns, pieces[raw], strict=True)]
            for raw in cases
        }
        self.of = {
            raw: tuple(name for _, name in ranked[raw])
            for raw in sorted(ranked, key=ranked.__getitem__)
        }

    def _merged(self, column: str, tally: Counter[str]) -> dict[str, tuple[int, str]]:
        spelled = {raw: raw.strip() for raw in tally}
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        for raw, spelling in sorted(spelled.items()):
            forms[fold(spelling or MISSING)][spelling] += tally[raw]
        names = {}
        for rank, key in enumerate(sorted(forms, key=_reading_order)):
            name = MISSING if key == MISSING else forms[key].most_common(1)[0][0]
            names[key] = rank, name
            if len(forms[key]) > 1:
                spellings = series([quoted(spelling) for spelling in forms[key]], 4)
                said = f"In column {quoted(column)}, {spellings} are one group, {quoted(name)}."
                self.notes.append(Note(said, column, (name,)))
        self.notes += _doubts(column, {name: forms[k].total() for k, (_, name) in names.items()})
        return {raw: names[fold(spelling or MISSING)] for raw, spelling in spelled.items()}


def _doubts(column: str, sizes: Mapping[str, int]) -> Iterator[Note]:
    """Notes on groups that may be mistakes: likely typos, and a quantity without bands."""
    by_fold = {fold(name): name for name in sizes}
    for name, n in sizes.items():
        common = by_fold.get(fold(name.strip(STRAY_MARKS)), name)
        if n * 2 <= sizes[common]:
            yield Note(
                f"In column {quoted(column)}, {quoted(name)} ({plural(n, 'case')}) is a group of "
                f"its own. If it is a slip for {quoted(common)}, correct it.",
                column,
                (name, common),
            )
    numbers = _numbers(sizes)
    if len(numbers) > MOST_VALUES and not any(re.match(r"0\d", name) for name in sizes):
        values, cases = np.array(sorted(numbers.items())).T
        quartiles = values[np.searchsorted(cases.cumsum() / cases.sum(), [0.25, 0.5, 0.75])]
        edges = (np.format_float_positional(q, 2, fractional=False, trim="-") for q in quartiles)
        bands = ",".join(dict.fromkeys(edges))
        yield Note(
            f"Each of the {len(numbers):,} numbers in column {quoted(column)} is a group of its "
            f"own. If it is a quantity, try bands: --group {column}:{bands}",
            column,
        )


def _bands(part: PlannedColumn, tally: Counter[str]) -> dict[str, tuple[int, str]]:
    bands = part.bands
    return {
        raw: (len(bands), MISSING) if int(raw) == ABSENT else (int(raw), bands[int(raw)])
        for raw in tally
    }


def standardize_groups(parsed: ParsedRows, cells: list[CountCell]) -> dict[tuple[int, str], str]:
    """Each group's text with floats in one form, as engines differ and pandas turns 1 into 1.0."""
    layout = parsed.layout
    floats = [
        [not p.edges and layout.table.types[layout.column(p.column)].is_float() for p in axis]
        for axis in parsed.axes
    ] or [[False]]

    def standard(group: str, are_floats: list[bool]) -> str:
        pieces = zip(group.split(JOIN, len(are_floats) - 1), are_floats, strict=True)
        return JOIN.join(_float_text(piece) if is_float else piece for piece, is_float in pieces)

    spelled = {(cell.axis, cell.group) for cell in cells}
    return {(axis, group): standard(group, floats[axis]) for axis, group in spelled}


def _float_text(raw: str) -> str:
    written = repr(float(raw or "nan"))
    return "" if written == "nan" else written.removesuffix(".0")


def _reading_order(key: str) -> tuple[bool, list[str], str]:
    """A natural sort key: 2 before 10, and the missing last."""
    runs = [run.zfill(20) if run.isdigit() else run for run in re.split(r"(\d+)", key)]
    return key == MISSING, runs, key
