"""Notes on counts that were rounded or withheld, and on prices that favour an error."""

from collections.abc import Iterator

from audit.text import plural, quoted
from audit.totals.count_arrays import Tally
from audit.totals.subgroups import NO_SUBGROUPS

ERRORS = {"a": ("a false alarm", "negative"), "m": ("a miss", "positive")}


def count_notes(tally: Tally) -> Iterator[str]:
    for layout in (part.layout for part in tally.parts):
        for column, found in layout.counts.items():
            name = f"Column {quoted(layout.table.header[column])} of {layout.table.name}"
            if found.has_fractions:
                hint = " If they are sampling weights, use --weight." if layout.label else ""
                yield (
                    f"{name} holds fractions. Each sum is rounded to whole cases, so totals may "
                    f"not add up exactly. The ranges leave out any doubt in those estimates.{hint}"
                )
            if found.withheld_rows:
                yield (
                    f"{name} gives no number in {plural(found.withheld_rows, 'row')}. No rate "
                    "includes such a row."
                )


def price_notes(tally: Tally) -> Iterator[str]:
    for index, cost_spec in enumerate(tally.layout.row_rules.cost_specs):
        for amount, (error, label) in ERRORS.items():
            if amount not in cost_spec.varying():
                continue
            cases = tally.total(f"cheaper_{amount}_{index}", NO_SUBGROUPS)[0].round()
            if cases.any():
                yield (
                    f"Under --cost {quoted(cost_spec.name)}, {error} would be cheaper than the "
                    f"right decision in {plural(int(cases.sum()), 'test case')} ("
                    f"{int(cases[int(label == 'positive')]):,} of them {label}). They are priced "
                    "as given, so the right decisions cost more than the least possible."
                )
