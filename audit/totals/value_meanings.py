"""What the values that the count found mean: splits, labels, decisions and groups."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from audit.errors import AuditError
from audit.inputs.label_values import SPLITS, Labels, canonical, listed_values
from audit.limits import MAX_CASES
from audit.records.schema import Dropped
from audit.text import fold, quoted, series
from audit.totals.column_layout import Axis, Layout, name_of
from audit.totals.data_checks import gaps, refuse_values, spellings
from audit.totals.group_names import GroupNames, reason_to_pass_over
from audit.totals.query import CountCell
from audit.totals.subgroups import Subgroups

USED = ("test", "validation")


def splits(layout: Layout, cells: list[CountCell], is_main: bool, has_file: bool) -> dict[str, str]:
    """What each spelling of a split means. Validation rows come from one place only."""
    found = {value: SPLITS[fold(value)] for value in spellings(cells, "split")}
    name, kinds = layout.table.name, set(found.values())
    if is_main:
        if "validation" in kinds and (has_file or layout.row_rules.holdout):
            option = "--validation" if has_file else "--holdout"
            raise AuditError(f"{name} has validation rows of its own. Remove {option}.")
        return found
    if layout.split and ("test" in kinds or "validation" not in kinds):
        held = "test rows, and they never choose" if "test" in kinds else "no rows to choose"
        raise AuditError(
            f"{name} has {held} a threshold. Give --validation a file of validation rows."
        )
    return {value: split.replace("test", "validation") for value, split in found.items()}


@dataclass(frozen=True)
class ValueMeanings:
    """Interprets counted `cells`, which are checked and have standard splits and groups."""

    layout: Layout
    axes: Sequence[Axis]
    cells: list[CountCell]

    def __post_init__(self) -> None:
        once = self.complete(0)
        if not any(cell.split == "test" for cell in once):
            name = self.layout.table.name
            raise AuditError(
                f"{name} has no test rows with a label and a score, and every figure comes from "
                "test rows. Check those columns, the split and --holdout."
                if self.layout.label or self.layout.truth
                else f"{name} has no test rows with a decision. Check that column and the split."
            )
        self._check_fractions([cell for cell in once if cell.split == "test"])
        if sum(cell.n for cell in once) > MAX_CASES:
            raise AuditError(f"The counts add up to more than the limit of {MAX_CASES:,} cases.")

    def _check_fractions(self, tested: list[CountCell]) -> None:
        """Refuses rates or shares that were given as counts, which rounding would make nonsense."""
        layout = self.layout
        if layout.selected and layout.counts[layout.selected].looks_like_rates:
            column = layout.selected
        elif layout.count and layout.has_fractions and sum(cell.n for cell in tested) < 2:
            column = layout.count
        else:
            return
        raise AuditError(
            f"Column {quoted(layout.table.header[column])} of {layout.table.name} looks like rates "
            "or shares, but a count is a number of cases. Multiply each by the cases that it is of."
        )

    def is_used(self, cell: CountCell) -> bool:
        return cell.split in USED and not cell.lacks and cell.label not in self._no_label

    def is_decided(self, cell: CountCell) -> bool:
        """True if it is used, or is too young for an outcome and has a decision."""
        return self.is_used(cell) or (cell.split == "young" and not cell.lacks)

    def complete(self, axis: int, model: int = 0) -> list[CountCell]:
        return [cell for cell in self._by_axis.get((axis, model), []) if self.is_used(cell)]

    def incomplete(self, axis: int) -> list[CountCell]:
        return [c for c in self._by_axis[axis, 0] if c.split in USED and not self.is_used(c)]

    def cases(self, split: str) -> int:
        cells = self._by_axis[0, 0] if split not in USED else self.complete(0)
        return sum(cell.n for cell in cells if cell.split == split)

    @cached_property
    def labels(self) -> Labels:
        layout, rows = self.layout, spellings(self.complete(0), "label")
        if not layout.label:
            return Labels("", {"": 0})
        table = layout.table
        return Labels.read(table.name, table.header[layout.label], rows, layout.row_rules.positive)

    @cached_property
    def classes(self) -> dict[str, int]:
        """For each spelling of a label, whether it is positive."""
        known = self.labels.classes
        return {label: known[canonical(label)] for label in spellings(self.complete(0), "label")}

    @cached_property
    def flags(self) -> list[dict[str, int]]:
        """For each model and each spelling of its decisions, whether that is a flag."""
        columns = enumerate(self.layout.decisions)
        return [self._flags(model, column) if column else {"": 0} for model, column in columns]

    def _flags(self, model: int, column: str) -> dict[str, int]:
        rows = spellings(filter(self.is_decided, self._by_axis[0, model]), "decision")
        if named := self._named_flags(rows):
            if not named & set(map(canonical, rows)):
                why = f", and none of --flagged {quoted(self.layout.row_rules.flagged or '')}."
                refuse_values(self.layout, column, rows, f"{why} Name the values that are a flag.")
            return {value: int(canonical(value) in named) for value in rows}
        known, forms = self.labels.decisions(rows), "1/0, true/false or yes/no"
        if self.layout.label:
            forms = "1/0, true/false, yes/no or one of the label's two values"
        refuse_values(
            self.layout,
            column,
            {value: n for value, n in rows.items() if canonical(value) not in known},
            f", but a decision is {forms}. Name those that are a flag with --flagged, or use "
            "--score if it is a score.",
        )
        return {value: known[canonical(value)] for value in rows}

    def _named_flags(self, rows: Mapping[str, int]) -> set[str]:
        typed = self.layout.row_rules.flagged
        return set() if typed is None else listed_values(typed, rows)

    def reason_to_pass_over(self, axis: Axis) -> str | None:
        cells = self.complete(self.axes.index(axis))
        if self.layout.selected:  # in a table of totals, a group may well have one row
            if len({cell.group for cell in cells}) == sum(cell.rows for cell in cells) and all(
                re.fullmatch(r"[\d\s.,%]*", cell.group) for cell in cells
            ):
                return "looks like another total"
            cells = [cell._replace(rows=cell.n) for cell in cells]
        return reason_to_pass_over(name_of(axis), cells, self.labels)

    def subgroups(self, places: Sequence[int]) -> Subgroups:
        """The subgroups of the axes at these places, including those with no test case."""
        names = self._names
        values = {(i, raw): value for i in places for raw, value in names[i].of.items()}
        axes = {place: self.axes[place] for place in places}
        return Subgroups(axes, values, unknown=self.layout.unknown)

    def dropped(self, subgroups: Subgroups) -> Iterator[Dropped]:
        cases: Counter[int] = Counter()
        for axis in subgroups.axes:
            for cell in self.incomplete(axis):
                cases[subgroups.places.get((axis, cell.group), 0)] += cell.n
        for place, name in enumerate(subgroups.named, 1):
            if cases[place]:
                yield Dropped(**dict(name), n=cases[place])

    def notes(self, places: Sequence[int], may_name: Callable[[str, str], bool]) -> Iterator[str]:
        """Yields notes on the reading. `may_name` is asked of each column and group in one."""
        header = self.layout.table.header
        if self.layout.label:
            yield from self.labels.notes(header[self.layout.label])
        yield from dict.fromkeys(
            note.text
            for place in places
            for note in self._names[place].notes
            if all(may_name(note.column, group) for group in note.groups)
        )
        for place in places:
            kinds = {SPLITS.get(fold(" ".join(group))) for group in self._names[place].of.values()}
            if kinds >= {"train", "test"}:
                yield (
                    f"Column {quoted(name_of(self.axes[place]))} looks like a split, but its train "
                    "rows were audited too. To leave them out, name it with --split."
                )
        for column, flags in zip(self.layout.decisions, self.flags, strict=True):
            if column and (self.labels.inverted or self.layout.row_rules.flagged):
                values = series(sorted(quoted(value) for value, flag in flags.items() if flag))
                yield f"In column {quoted(header[column])}, {values or 'no value'} means flagged."
                if absent := sorted(self._named_flags(flags) - set(map(canonical, flags))):
                    yield f"No case there has {series([*map(quoted, absent)], word='or')}."

    @cached_property
    def _by_axis(self) -> dict[tuple[int, int], list[CountCell]]:
        cells: dict[tuple[int, int], list[CountCell]] = {}
        for cell in self.cells:
            cells.setdefault((cell.axis, cell.variant), []).append(cell)
        return cells

    @cached_property
    def _no_label(self) -> set[str]:
        return set(gaps(self._by_axis[0, 0], "label") if self.layout.label else ())

    @cached_property
    def _names(self) -> list[GroupNames]:
        names = []
        for index, axis in enumerate(self.axes):
            cases: Counter[str] = Counter()
            for cell in self._by_axis[index, 0]:
                if cell.split != "train":
                    cases[cell.group] += cell.n
            names.append(GroupNames(axis, cases))
        return names
