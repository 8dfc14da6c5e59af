"""Refusing bad data that the count found. The values at fault are queried only for a message."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import narwhals as nw

from audit.errors import AuditError
from audit.inputs.first_rows import SAMPLE_ROWS, number
from audit.inputs.label_values import (
    DROP,
    SPLITS,
    STRAY_ROW,
    amounts_hint,
    canonical,
    describe_column,
)
from audit.inputs.table import text, unique
from audit.limits import MAX_AXES, MAX_SUBGROUPS
from audit.text import NO_VALUE, fold, quoted
from audit.totals.column_layout import Axis, Layout, name_of
from audit.totals.group_names import MOST_SPELLINGS
from audit.totals.parsed_rows import (
    ABSENT,
    JOIN,
    PLAIN_NUMBERS,
    UNREADABLE,
    ParsedRows,
    bad_band,
    garbled,
)
from audit.totals.query import CountCell


def spellings(cells: Iterable[CountCell], field: str) -> Counter[str]:
    rows: Counter[str] = Counter()
    for cell in cells:
        rows[getattr(cell, field)] += cell.rows
    return rows


def gaps(cells: Iterable[CountCell], field: str) -> dict[str, int]:
    return {v: rows for v, rows in spellings(cells, field).items() if canonical(v) in NO_VALUE}


def refuse_values(layout: Layout, column: str, rows: Mapping[str, int], why: str) -> None:
    if rows:
        table = layout.table
        hint = table.empty_cell_hint if "" in rows else ""
        raise AuditError(
            describe_column(table.name, table.header[column], rows.items()) + why + hint
        )


def check_few_values(layout: Layout, sizes: Mapping[str, int]) -> None:
    """Refuses a label, split or decision column with many values, before a slow count."""
    for column, option in layout.worded.items():
        if sizes[column] > MOST_SPELLINGS:
            values = "train, validation and test" if option == "split" else "two values"
            why = f", but a {option} column has only {values}. Name another with --{option}."
            held = dict(layout.table.commonest(column))
            hint = amounts_hint(held) if option == "label" else ""
            refuse_values(layout, column, held, f"{why} {hint}".rstrip())


def check_axes(count: int) -> None:
    if count > MAX_AXES:
        raise AuditError(
            f"There are {count:,} axes; the limit is {MAX_AXES}. "
            "Name the ones that matter with --group."
        )


def check_subgroups(sizes: Mapping[str, int]) -> None:
    if sum(sizes.values()) > MAX_SUBGROUPS:
        axis = max(sizes, key=sizes.__getitem__)
        raise AuditError(
            f"There are more subgroups than the limit of {MAX_SUBGROUPS:,}: {quoted(axis)} alone "
            f"has at least {sizes[axis]:,}. If it is an id, leave it out; if it is a number, cut "
            "it into bands, as in --group age:25,45."
        )


def check_groups(parsed: ParsedRows, cells: list[CountCell], exempt: Collection[Axis]) -> None:
    """Refuses too many subgroups, even in a count that was cut short, outside `exempt` axes."""
    spelled = {(cell.axis, cell.group) for cell in cells}
    folded = {(axis, *map(fold, group.split(JOIN))) for axis, group in spelled}
    sizes = Counter(key[0] for key in folded)
    check_subgroups({name_of(a): sizes[i] for i, a in enumerate(parsed.axes) if a not in exempt})


def check_cross(parsed: ParsedRows) -> None:
    """Refuses an intersection with too many subgroups: by the first rows, or else by all."""
    [axis], table = parsed.axes, parsed.layout.table
    values = parsed.read.select(**{f"g{i}": parsed.part(p) for i, p in enumerate(parsed.parts)})
    for rows in (values.head(SAMPLE_ROWS), values):
        groups = unique(rows).head(MOST_SPELLINGS * MAX_SUBGROUPS).select(parsed.group(axis))
        folded = {tuple(map(fold, group.split(JOIN))) for (group,) in table.fetch(groups)}
        check_subgroups({name_of(axis): len(folded)})


def check_rows(parsed: ParsedRows, cells: list[CountCell]) -> None:
    """Refuses bad values within one table. Train rows may hold anything."""
    layout = parsed.layout
    if not cells:
        weighed = " of any weight" if layout.truth and layout.weight else ""
        raise AuditError(
            f"{layout.table.name} has a header but no cases{weighed}. Check the export."
        )
    splits = spellings((cell for cell in cells if cell.axis == cell.variant == 0), "split")
    if layout.split:
        unknown = {value: n for value, n in splits.items() if fold(value) not in SPLITS}
        why = f", but a split is train, validation or test. Recode or rename it. {STRAY_ROW}"
        refuse_values(layout, layout.split, unknown, why)
    in_use = [value for value in splits if SPLITS[fold(value)] != "train"]
    used = [cell for cell in cells if cell.split in in_use]

    def refuse(column: str, faulty: nw.Expr, why: str) -> None:
        rows = parsed.read.filter(faulty)
        if layout.split:
            rows = rows.filter(text(layout.split).is_in(in_use))
        if layout.calendar and column in layout.prices.values():
            rows = rows.filter(~layout.calendar.is_young)
        refuse_values(layout, column, dict(layout.table.commonest(column, rows)), why)

    once = [cell for cell in used if cell.axis == cell.variant == 0]
    unlabelled = gaps((c for c in once if not c.young), "label") if layout.label else {}
    for place, fault in enumerate(parsed.faults, 1):
        faulty = [cell for cell in once if cell.fault == place]
        if fault.column != layout.count:  # a case that is left out needs no price, but is counted
            faulty = [cell for cell in faulty if not cell.lacks and cell.label not in unlabelled]
        if fault.column in layout.prices.values():  # a young case's price may not be known yet
            faulty = [cell for cell in faulty if not cell.young]
        if faulty:
            refuse(*fault)
    fill_in, noun = f"{DROP} {STRAY_ROW}", "an amount" if layout.row_rules.amount else "a score"
    for model, (score, decision) in enumerate(zip(layout.scores, layout.decisions, strict=True)):
        own = [cell for cell in used if cell.axis == 0 and cell.variant == model]
        states = {cell.state for cell in own}
        if score and UNREADABLE in states:
            why = f", which can't be read as {noun}. Write plain numbers, {PLAIN_NUMBERS}."
            refuse(score, garbled(score), f"{why} {STRAY_ROW}")
        if layout.row_rules.drop_incomplete:
            continue
        if score and ABSENT in states:
            other = "Check --score, or use --decision for decisions."
            fix = fill_in if len(states) > 1 or layout.row_rules.amount else other
            refuse(score, number(score).is_null(), f", but {noun} is a finite number. {fix}")
        if layout.label:
            why = f", but each case needs a label. {fill_in}"
            why += " If the newest cases have none yet, say so with --matures." * bool(layout.date)
            refuse_values(layout, layout.label, unlabelled, why)
        if decision:
            why = f", but each case needs a decision. {fill_in}"
            refuse_values(layout, decision, gaps(own, "decision"), why)
    for index, group in {(cell.axis, cell.group) for cell in used} if parsed.axes else ():
        axis = parsed.axes[index]
        for part, band in zip(axis, group.split(JOIN, len(axis) - 1), strict=True):
            if part.edges and band == str(UNREADABLE):
                why = f", which can't be put in a band. Write numbers, {PLAIN_NUMBERS}."
                why += " If it means that the group is not known, name it with --unknown."
                column = layout.column(part.column)
                refuse(column, bad_band(column) & ~parsed.is_named_unknown(column), why)
