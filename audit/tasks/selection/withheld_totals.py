"""Rows of a table of totals that say how many applied, but not how many were selected."""

from collections import Counter
from collections.abc import Iterator, Sequence

from audit.conclude.order import is_unknown_group
from audit.records.schema import Keyed
from audit.totals.count_arrays import Tally
from audit.totals.count_columns import is_withheld
from audit.totals.data_checks import refuse_values
from audit.totals.parsed_rows import WITHHELD_FIX


def check(tally: Tally, axes: Sequence[int]) -> None:
    """Refuses such a row of a known group, unless it may be left out. An unknown needs no rate."""
    layout = tally.layout
    if not layout.selected or layout.row_rules.drop_incomplete:
        return
    if not all(is_unknown_group(name) for name, _ in _withheld(tally, axes)):
        rows = tally.main.query.parsed.read.filter(is_withheld(layout.selected))
        values = dict(layout.table.commonest(layout.selected, rows))
        why = f", but a count is a number. Write 0 where there were none. {WITHHELD_FIX}"
        refuse_values(layout, layout.selected, values, why)


def unknown_cases(tally: Tally, axes: Sequence[int]) -> Counter[str]:
    """Returns, by axis, the cases in such rows whose group is not known."""
    cases: Counter[str] = Counter()
    for name, n in _withheld(tally, axes) if tally.layout.selected else ():
        cases[name.axis] += n if is_unknown_group(name) else 0
    return cases


def _withheld(tally: Tally, axes: Sequence[int]) -> Iterator[tuple[Keyed, int]]:
    subgroups = tally.meanings.subgroups(axes)
    for cell in (cell for axis in axes for cell in tally.meanings.incomplete(axis)):
        if cell.split == "test":
            yield subgroups.named[subgroups.places[cell.axis, cell.group] - 1], cell.n
