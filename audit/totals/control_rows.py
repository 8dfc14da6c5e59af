"""The test rows as numbers for a regression: their groups, their controls and their outcome."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import narwhals as nw
import numpy as np

from audit.errors import AuditError
from audit.inputs.first_rows import SAMPLE_ROWS, Notation, distinct_values, notation, number
from audit.inputs.guess import name_hints
from audit.inputs.money_notation import money_notation
from audit.inputs.table import Frame, Table, count_of, text, unique
from audit.records.schema import Keyed
from audit.stats.costs import Floats
from audit.stats.regression import Sample
from audit.text import NO_VALUE, fold, quoted
from audit.totals import person_sums
from audit.totals.chance_sums import Chances
from audit.totals.count_arrays import Tally
from audit.totals.data_checks import refuse_values
from audit.totals.parsed_rows import LARGEST_AMOUNT, PLAIN_NUMBERS, garbled, is_empty, is_huge
from audit.totals.subgroups import Subgroups

MOST_CATEGORIES, MOST_COLUMNS = 100, 500
MOST_ROWS, MOST_CELLS = 1_000_000, 40_000_000
MOST_STRAYS = 0.01  # of a column's cells, before they are taken for categories and not for slips
NO_NUMBER = -10 * LARGEST_AMOUNT  # in place of an empty cell


@dataclass(frozen=True)
class ControlColumn:
    """A number, or a category's place. The empty cells of categories are the last, if any."""

    name: str
    values: Floats
    categories: int | None
    is_missing: Floats | None


@dataclass(frozen=True)
class ControlRows:
    sample: Sample
    controls: list[ControlColumn]
    places: dict[int, Floats]  # by axis, each row's place among the subgroups, or 0
    chances: list[tuple[list[Keyed], list[Floats]]]  # each estimated axis's groups, and theirs
    is_sampled: bool


def read_rows(tally: Tally, shown: Subgroups, y: nw.Expr, y_squared: nw.Expr) -> ControlRows:
    """`y` is a parsed row's sum over its cases."""
    layout, table = tally.layout, tally.layout.table
    rows, is_number = _parse(tally)
    columns: dict[str, nw.Expr] = {}
    levels: dict[int, list[str]] = {}
    for at, part in enumerate(layout.plan.controls):
        value = nw.col(f"x{at}")
        if not is_number[at]:
            codes, levels[at] = _categories(table, rows, f"x{at}", part.column)
            value = value.replace_strict(codes, default=0, return_dtype=nw.Int16)
        columns[f"x{at}"] = value
    for index, group, own in person_sums.grouping(tally, shown):
        places = own or {"": 0}
        columns[f"a{index}"] = group.replace_strict(places, default=0, return_dtype=nw.Int16)
    estimated = Chances.each_axis(layout)
    for index, chances in enumerate(estimated):
        rows = chances.added_to(rows, f"p{index}_")
        columns |= {f"p{index}_{k}": nw.col(f"p{index}_{k}") for k in range(len(chances.names))}
    sums = {"n": layout.cases, "y": y, "y_squared": y_squared}
    rows = rows.select(**columns, **{name: each.cast(nw.Float64) for name, each in sums.items()})
    names = [chances.names for chances in estimated]
    groups = Counter(name.axis for own in (shown.named, *names) for name in own)
    width = sum(is_number) + sum(map(len, levels.values())) + max(groups.values(), default=0)
    if width > MOST_COLUMNS:
        raise AuditError(
            f"The controls' categories and one axis's groups come to {width:,}; the limit is "
            f"{MOST_COLUMNS}. Give --control fewer columns, or merge their categories."
        )
    most, is_sampled = min(MOST_ROWS, MOST_CELLS // max(width, len(columns))), False
    rows = rows.with_columns(drawn=nw.lit(1.0, nw.Float64))
    if tally.main.rows > most:
        rows, is_sampled = _at_most(table, rows, list(columns), most)
    found = dict(zip(rows.collect_schema().names(), table.fetch_floats(rows), strict=True))
    return ControlRows(
        Sample(*(found[name] for name in (*sums, "drawn"))),
        [
            _control(part.column, found[f"x{at}"], levels.get(at))
            for at, part in enumerate(layout.plan.controls)
        ],
        {index: found[f"a{index}"] for index in shown.axes},
        [(own, [found[f"p{i}_{k}"] for k in range(len(own))]) for i, own in enumerate(names)],
        is_sampled,
    )


def _parse(tally: Tally) -> tuple[Frame, list[bool]]:
    """Returns the test rows with x0, x1, …, and whether each of those is a number or text."""
    layout, table, parsed = tally.layout, tally.layout.table, tally.main.query.parsed
    parts = layout.plan.controls
    columns = [layout.column(part.column, "control") for part in parts]
    numbers = _find_numbers(table, columns)
    is_number = [not p.edges and c in numbers for p, c in zip(parts, columns, strict=True)]
    numeric = [c for c, p, yes in zip(columns, parts, is_number, strict=True) if yes or p.edges]
    more, faults = dict(parsed.more), {}
    for at, (part, column) in enumerate(zip(parts, columns, strict=True)):
        more[f"x{at}"] = number(column).fill_null(NO_NUMBER) if is_number[at] else text(column)
        if part.edges:
            band = nw.when(parsed.part(part) >= 0).then(parsed.part(part).cast(nw.String))
            more[f"x{at}"] = band.fill_null("")
        if column in numeric:
            faults[column] = more[f"bad_{column}"] = garbled(column) | is_huge(column)
    parsed = replace(parsed, more=tuple(more.items()), numbers=tuple(numeric), reread=True)
    counted = replace(tally.main, query=replace(tally.main.query, parsed=parsed))
    rows = person_sums.rows_of(tally, counted, "test")
    counts = [count_of(nw.col(f"bad_{column}")) for column in faults]
    bad = table.fetch(rows.select(counts))[0] if faults else ()
    for column in (column for column, n in zip(faults, bad, strict=True) if n):
        values = dict(table.commonest(column, parsed.read.filter(faults[column])))
        why = f", which --control can't read as a number. Write numbers, {PLAIN_NUMBERS}."
        why += " For a date, give its year or month in a column of its own."
        refuse_values(layout, column, values, why)
    return rows, is_number


def _find_numbers(table: Table, columns: list[str]) -> set[str]:
    """Returns those that hold numbers in the first rows, and settles how they are written."""
    written = [column for column in columns if not table.types[column].is_numeric()]
    found = set(columns) - set(written)
    surveyed = _survey(table, dict.fromkeys(written, Notation()))
    for column, (read, odd, filled, worded) in surveyed.items():
        form = Notation()
        if (odd or table.expects_comma(column)) and 2 * worded <= filled:
            form = money_notation(table, column, notation(table, column))
            read, odd, filled, _ = _survey(table, {column: form})[column]
        table.surveyed["notation", column] = form
        # A few numbers among ranges, such as 36 and 20%-30%, are categories.
        is_plain = 2 * read >= filled > 0 and odd <= MOST_STRAYS * filled
        has_digits = odd and 2 * worded <= filled
        if is_plain or (has_digits and distinct_values(table, [column])[column] > MOST_CATEGORIES):
            found.add(column)
    return found


def _survey(table: Table, forms: Mapping[str, Notation]) -> dict[str, list[int]]:
    """Returns each column's cells that are numbers, garbled, filled, and that hold letters."""
    rows, signs = table.first(SAMPLE_ROWS), []
    for column, form in forms.items():
        rows = form.apply(table, rows, column)
        signs += [~number(column).is_null(), garbled(column), ~is_empty(column)]
        signs.append(text(column).str.contains("[A-DF-Za-df-z]") & ~is_empty(column))
    counts = {f"n{at}": count_of(sign) for at, sign in enumerate(signs)}
    found = table.fetch(rows.select(**counts))[0] if forms else ()
    return dict(zip(forms, np.reshape(found, (-1, 4)).tolist(), strict=True))


def _categories(table: Table, rows: Frame, key: str, name: str) -> tuple[dict[str, int], list[str]]:
    """Returns each spelling's place, and the categories. The empty one is last."""
    spellings = [raw for (raw,) in table.fetch(unique(rows.select(key)).head(10_000))]
    folded = {raw: "" if fold(raw) in NO_VALUE else fold(raw).rstrip(".") for raw in spellings}
    levels = sorted(set(folded.values()), key=lambda level: (not level, level))
    if len(levels) > MOST_CATEGORIES:
        raise _is_an_id(name, f"has more than {MOST_CATEGORIES} different values")
    return {raw: levels.index(level) for raw, level in folded.items()}, levels


def _control(name: str, values: Floats, levels: list[str] | None) -> ControlColumn:
    if levels is not None:
        is_missing = values == len(levels) - 1 if "" in levels else None
        return ControlColumn(name, values, len(levels), is_missing)
    is_missing = values == NO_NUMBER
    known = values[~is_missing]
    first = known[:SAMPLE_ROWS]
    if (distinct := len(np.unique(first))) > MOST_CATEGORIES and not (first % 1).any():
        is_serial = distinct == len(first) and np.ptp(known) < 2 * len(values)
        if is_serial or name_hints.ID.within(name) or name_hints.PERSON_NUMBER.is_all_of(name):
            raise _is_an_id(name, "looks like an id")
    return ControlColumn(name, values, None, is_missing if is_missing.any() else None)


def _is_an_id(name: str, sign: str) -> AuditError:
    return AuditError(
        f"--control {quoted(name)} {sign}, and an id makes no two cases alike. Remove it or, if "
        "it describes the cases, merge its values or cut it into bands, as in income:30000,60000."
    )


def _at_most(table: Table, rows: Frame, keys: Sequence[str], most: int) -> tuple[Frame, bool]:
    """Returns the distinct rows or, past `most`, a sample drawn in proportion to their cases.

    A row's lot is a seeded hash of its values, so the order of the rows changes nothing.
    """
    sums = nw.col("n", "y", "y_squared").sum()
    rows = table.store_rows(rows.group_by(*keys).agg(sums))
    [(distinct, cases)] = table.fetch(rows.select(nw.len(), nw.col("n").sum()))
    if distinct <= most:
        return rows.with_columns(drawn=nw.lit(1.0, nw.Float64)), False
    factors = np.random.RandomState(0).uniform(1e6, 1e7, len(keys)).tolist()
    signed_logs = (
        (nw.col(k).cast(nw.Float64).abs() + 1).log() * (1 + (nw.col(k) < 0).cast(nw.Float64) / 3)
        for k in keys
    )
    lot = nw.sum_horizontal(*(log * each for log, each in zip(signed_logs, factors, strict=True)))
    rows = rows.with_columns(drawn=(nw.col("n") * (most / cases)).clip(None, 1.0))
    return rows.filter(lot - lot.floor() < nw.col("drawn")), True
