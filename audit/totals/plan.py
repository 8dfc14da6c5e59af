"""Deciding which column has which role. The plan is recorded in the result."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from audit.errors import AuditError
from audit.inputs.first_rows import distinct_values
from audit.inputs.guess.overlooked_columns import Roles, UnusedColumns, inspect_unused
from audit.inputs.sources import default_label
from audit.inputs.table import Table
from audit.inputs.unknown_groups import looks_protected
from audit.limits import TOO_MANY
from audit.records.schema import ChanceAxis, PassedOver, Plan, PlannedColumn, PlannedModel
from audit.settings.model import Settings
from audit.settings.option_syntax import parse_group
from audit.text import fold, quoted
from audit.totals.column_layout import Axis, Layout, RowRules
from audit.totals.group_names import MOST_SPELLINGS


class Draft(NamedTuple):
    """A plan before the count, which may still drop the axes that the user did not name."""

    plan: Plan
    unnamed: frozenset[Axis] = frozenset()
    passed_over: tuple[PassedOver, ...] = ()
    unused: UnusedColumns = UnusedColumns({}, (), {}, ())


def draft(
    tables: Sequence[Table],
    models: Sequence[PlannedModel],
    chances: Sequence[ChanceAxis],
    settings: Settings,
) -> Draft:
    """The draft plan. `tables` is the data and, where there is one, the validation file."""
    table = tables[0]
    if settings.split:
        table.find(settings.split, "split")
    plan = Plan(
        label=(settings.label or default_label(table)) if settings.cost else None,
        models=tuple(models),
        axes=(),
        split=settings.split or ("split" if table.matches("split") else None),
        count=settings.count,
        weight=settings.weight,
        id=settings.id,
        date=settings.date,
        selected=settings.selected,
        chances=tuple(chances),
    )
    layout = Layout(table, plan, RowRules.of(settings))
    is_named = settings.group or chances
    if not is_named:  # one look at the first rows then serves every later step
        distinct_values(table, list(table.header))
    by_fold = _column(layout, settings.fold, "fold") if settings.fold else None
    strata = _columns(layout, settings.strata, "within")
    controls = _columns(layout, settings.control, "control")
    others = [*filter(None, [by_fold]), *strata, *controls]
    axes = _named_axes(layout, settings)
    found = [] if is_named else list(_candidates(layout, tables[1:], others))
    protected = _protected(layout, settings.protected)
    wanted = {part.column for part in protected}
    banded = {part.column for part in protected if part.edges}
    unnamed = [axis for axis in found if isinstance(axis, tuple) and axis[0].column not in banded]
    passed_over = [p for p in found if isinstance(p, PassedOver) and p.column not in wanted]
    held = {axis[0].column for axis in [*unnamed, *axes] if len(axis) == 1}
    axes += [(part,) for part in protected if part.column not in held]
    roles: dict[str, object] = {"axes": (*unnamed, *axes), "fold": by_fold, "controls": controls}
    roles |= {"within": next(iter(strata), None), "more_within": strata[1:]}
    plan = plan.model_copy(update=roles)
    columns = dict.fromkeys(part.column for axis in plan.axes for part in axis)
    personal = tuple(name for name in columns if name in wanted or looks_protected(name))
    plan = plan.model_copy(update={"personal": personal})
    doubtful = frozenset(axis for axis in unnamed if axis[0].column not in wanted)
    return Draft(plan, doubtful, tuple(passed_over), _unused(layout, plan, doubtful, settings))


def _unused(
    layout: Layout, plan: Plan, unnamed: frozenset[Axis], settings: Settings
) -> UnusedColumns:
    """What the columns with no role look like. One that any setting mentions stays a group."""
    named = [part.column for axis in plan.axes if axis not in unnamed for part in axis]
    named += [part.column for part in (plan.fold, *plan.strata, *plan.controls) if part]
    roles = Roles(
        label=layout.label,
        scores={column: layout.notation(column) for column in layout.scores if column},
        decisions=[column for column in layout.decisions if column],
        weight=layout.weight,
        others=[*layout.taken, *map(layout.column, named)],
    )
    unused = inspect_unused(
        layout.table, roles, may_read_all=bool(unnamed) or len(plan.models) == 1
    )
    kept = mentioned(settings)
    suspects = {key: s for key, s in unused.passed_over.items() if fold(s.column) not in kept}
    return replace(unused, passed_over=suspects)


def mentioned(settings: Settings) -> set[str]:
    """The columns, folded, that a name, a waiver or a reference speaks of."""
    spoken = [*settings.names, *(waiver.axis for waiver in settings.policy.waiver)]
    spoken += [text.rpartition("=")[0] for text in settings.reference]
    return set(map(fold, spoken))


def _column(layout: Layout, text: str, option: str) -> PlannedColumn:
    """The column and its bands. A name may hold a colon, so the whole text is tried first."""
    table = layout.table
    part = PlannedColumn(column=text) if table.matches(text) else parse_group(text)
    names = part.column.split(",")
    if not table.matches(part.column) and all(map(table.matches, names)):
        again = option if option in ("within", "control") else "group"
        raise AuditError(
            f"--{option} {quoted(text)} names {len(names)} columns. Repeat --{again} for each "
            f"(in audit.toml, make a list)"
            f"{', or use --cross for their intersection' * (again == 'group')}."
        )
    column = layout.column(part.column, option)
    if column == layout.truth:
        raise AuditError(
            f"Column {quoted(table.header[column])} is the label, and any model runs high for the "
            f"lowest true amounts and low for the highest. Remove it from --{option} ({option} in "
            "audit.toml), or cut bands from the estimate."
        )
    if column == layout.label:
        raise AuditError(
            f"Column {quoted(table.header[column])} is the label, so each of its groups "
            f"has one outcome and a baseline that no model can beat. Remove it from --{option} "
            f"({option} in audit.toml)."
        )
    return PlannedColumn(column=table.header[column], edges=part.edges)


def _columns(layout: Layout, typed: Iterable[str], option: str) -> tuple[PlannedColumn, ...]:
    parts = tuple(dict.fromkeys(_column(layout, text, option) for text in typed))
    for name, n in Counter(part.column for part in parts).most_common(1):
        if n > 1:
            raise AuditError(
                f"--{option} names {quoted(name)} twice, with different bands. Keep one."
            )
    return parts


def _unless_estimated(layout: Layout, names: Iterable[str]) -> list[str]:
    estimated = {fold(axis.axis) for axis in layout.plan.estimated}
    return [name for name in names if fold(name) not in estimated]


def _named_axes(layout: Layout, settings: Settings) -> list[Axis]:
    names = [*settings.group, *(axis.axis for axis in layout.plan.chances)]
    groups = _columns(layout, _unless_estimated(layout, names), "group")
    by_name = {fold(group.column): group for group in groups}
    axes: list[Axis] = [(group,) for group in groups]
    for text in settings.cross:
        names = text.split(",")
        if ":" in text or len(set(map(fold, names))) != len(names) or len(names) < 2:
            raise AuditError(
                f"--cross {quoted(text)} needs two or more different columns, as in "
                "--cross sex,race. To cross bands, give them with --group."
            )
        axes.append(tuple(by_name.get(fold(n)) or _column(layout, n, "cross") for n in names))
    return list({frozenset(axis): axis for axis in axes}.values())


def _protected(layout: Layout, typed: Sequence[str]) -> list[PlannedColumn]:
    name_lists = (
        [text] if layout.table.matches(text) or ":" in text else re.split("[,×]", text)
        for text in typed
    )
    names = _unless_estimated(layout, (name for names in name_lists for name in names))
    parts = (_column(layout, name, "protected") for name in names)
    return list({part.column: part for part in parts}.values())


def _candidates(
    layout: Layout, others: Sequence[Table], in_use: Sequence[PlannedColumn]
) -> Iterator[Axis | PassedOver]:
    """Each unused column as a default axis, or why its name or its first rows rule it out."""
    table = layout.table
    taken = {fold(table.header[column]) for column in layout.taken}
    taken |= {fold(part.column) for part in in_use}
    free = {column: name for column, name in table.header.items() if fold(name) not in taken}
    copies = Counter(map(fold, free.values()))
    sizes = distinct_values(table, list(free)) if free else {}
    for column, name in sorted(free.items(), key=lambda pair: fold(pair[1])):
        if not name or re.fullmatch(r"Unnamed: \d+", name):
            yield PassedOver(column=name or f"column {int(column[1:]) + 1}", reason="no name")
        elif column in table.unfit:
            yield PassedOver(column=name, reason=table.unfit[column])
        elif copies[fold(name)] > 1:
            yield PassedOver(column=name, reason="a repeated name")
        elif sizes[column] > MOST_SPELLINGS:
            yield PassedOver(column=name, reason=TOO_MANY)
        elif not all(other.matches(name) for other in others):
            yield PassedOver(column=name, reason="not in the validation file")
        else:
            yield (PlannedColumn(column=name),)


def sort_passed_over(columns: Iterable[PassedOver]) -> tuple[PassedOver, ...]:
    return tuple(sorted(columns, key=lambda each: (fold(each.column), each.column)))
