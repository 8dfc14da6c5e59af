"""How a column of amounts is written, where it has a currency sign or thousands separators."""

import re
from dataclasses import replace

from audit.inputs.first_rows import SAMPLE_ROWS, SPACES, Notation, grouped
from audit.inputs.table import Table, text

CURRENCY = re.compile("[$€£¥₹₩]")
FORMS = [(",", "."), (".", ","), (SPACES + "'’", "."), (SPACES + "'’", ",")]


def money_notation(table: Table, column: str, plain: Notation) -> Notation:
    """Returns the form that reads the most cells. Where two marks do alike, as with 350,000, such
    a cell is left unread.
    """
    if table.types[column].is_numeric():
        return plain
    rows = table.fetch(table.first(SAMPLE_ROWS).select(text(column)))
    signs = {sign for (cell,) in rows for sign in CURRENCY.findall(cell)}
    currency = min(signs) if len(signs) == 1 else ""  # amounts in two currencies can't be added
    cells = [cell.replace(currency, "", 1).strip(SPACES).replace("−", "-") for (cell,) in rows]

    def fitting(pattern: str) -> int:
        return sum(map(bool, map(re.compile(pattern).match, cells)))

    fits = {form: fitting(grouped(*form)) for form in FORMS}
    best = [form for form in FORMS if fits[form] == max(fits.values())]
    marks = {mark for _, mark in best}
    is_grouped = fits[best[0]] > max(fitting(rf"[-+]?\d+([{mark}]\d+)?$") for mark in ".,")
    if not (currency or is_grouped):
        return plain
    grouping, mark = best[0]
    if len(marks) == 1 or not any(re.search("[.,]", cell) for cell in cells):
        return replace(plain, mark=mark, currency=currency, grouping=grouping)
    return replace(plain, mark=None, currency=currency)
