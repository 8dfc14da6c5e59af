"""Reading a column of dates, in the one format that fits all of its cells."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta

import narwhals as nw

from audit.errors import AuditError
from audit.inputs.first_rows import SAMPLE_ROWS
from audit.inputs.label_values import describe_column
from audit.inputs.table import SPACES, Frame, Table, text, trimmed, unique
from audit.text import quoted

ISO_MONTH = r"^\d{4}[-/](0[1-9]|1[0-2])"
UNPADDED = r"\d{4}[-/](\d[-/]\d\d?|\d\d[-/]\d)"  # 2025/1/5, beside which 2025/10/15 looks ISO
# A space stands for any separator, and for the join of a number and a word, as in 01APR2025.
ORDERS = ["%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]
FORMATS = [*ORDERS, "%Y %m %d", "%Y %b %d", *(form.replace("Y", "y") for form in ORDERS)]
FORMATS += ["%m %Y", "%b %Y", "%B %Y"]
PACKED = {"%Y%m%d": 8, "%d%m%Y": 8, "%m%d%Y": 8, "%Y%m": 6}
LAST_SHORT_YEAR = 2040  # past it, a year such as 55 is as likely to be 1955
# A spreadsheet's days from 2000 to 2039. As days from 1960 or 1970, they would lie past 2059.
SERIAL_DAYS, SERIAL_ZERO = range(36_526, 51_136), date(1899, 12, 30)
MOST_AS_WRITTEN, SEARCHED_IN_TURN = 4000, 100
Reading = dict[str, str]  # each cell's ISO day, or ISO month where it names no day


def iso_dates(table: Table, column: str, option: str) -> nw.Expr:
    """Returns each cell as text that starts like 2025-01-31 or 2025-01, if it holds a date.

    Raises AuditError, in the name of `option`, where the cells could be read in two ways.
    """
    if ("dates", column) not in table.surveyed:
        table.surveyed["dates", column] = _iso_dates(table, column, option)
    dates: nw.Expr = table.surveyed["dates", column]
    return dates


def _iso_dates(table: Table, column: str, option: str) -> nw.Expr:
    # The first rows spare a column of ISO dates the further pass.
    days, as_written = _days(table, table.first(SAMPLE_ROWS), column, True)
    found = []
    if any(_readings(days)):
        days, as_written = _days(table, table.frame, column, as_written)
        found = list(filter(None, _readings(days)))
    if not found:
        return trimmed(column).str.to_lowercase().str.replace_all("/", "-", literal=True)
    cells = set().union(*found)
    fitting = [reading for reading in found if reading.keys() == cells]
    if doubt := _doubt(fitting):
        held = describe_column(table.name, table.header[column], table.commonest(column))
        raise AuditError(
            f"{held}. These dates {doubt}, so {option} can't compare them. Export them with the "
            "year first, as in 2025-01-31."
        )
    cell, read = min(fitting[0].items())
    note = f"In column {quoted(table.header[column])}, {quoted(cell)} is read as {read}."
    if (cell.isdigit() or read[:4] not in cell) and note not in table.notes:
        table.notes.append(note)
    by_day = _day(column).replace_strict(fitting[0], default=nw.lit(""), return_dtype=nw.String)
    if not as_written:
        return by_day
    iso = sorted((key, fitting[0].get(day, "")) for key, day in days.items())
    # A collation can lead the search astray, but no file's column has one.
    return nw.coalesce(_look_up(text(column), iso), nw.lit("") if table.source.files else by_day)


def _day(column: str) -> nw.Expr:
    """Returns each cell in lower case, without its time of day."""
    day = text(column).str.strip_chars(SPACES).str.to_lowercase()
    day = day.str.replace_all(r"(,? +|:|t)\d\d?:\d\d.*", "")
    is_number = day.str.contains(r"^\d{5,8}[.,]\d+$")
    return nw.when(is_number).then(day.str.replace_all("[.,].*", "")).otherwise(day)


def _days(table: Table, rows: Frame, column: str, as_written: bool) -> tuple[dict[str, str], bool]:
    """Returns the day of each distinct cell, and whether the keys are the cells as written.

    Those spare every row the patterns of `_day`, but with times of day they are too many.
    """
    cells = unique(rows.select((text(column) if as_written else _day(column)).alias(column)))
    day = _day(column) if as_written else nw.col(column)
    dated = cells.select(column, day=day).filter(nw.col("day").str.contains(r"\d\d"))
    most = MOST_AS_WRITTEN if as_written else SAMPLE_ROWS
    days: dict[str, str] = dict(table.fetch(dated.head(most)))
    if as_written and len(days) == most:
        return _days(table, rows, column, False)
    return days, as_written


def _look_up(cell: nw.Expr, pairs: Sequence[tuple[str, str]]) -> nw.Expr:
    """A binary search of sorted pairs. DuckDB would go through them all for each row."""
    if len(pairs) <= SEARCHED_IN_TURN:
        absent = nw.lit(None, nw.String)
        return cell.replace_strict(dict(pairs), default=absent, return_dtype=nw.String)
    lower, upper = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
    is_lower = cell < nw.lit(upper[0][0])
    return nw.when(is_lower).then(_look_up(cell, lower)).otherwise(_look_up(cell, upper))


def _readings(days: dict[str, str]) -> Iterator[Reading]:
    """Yields what each format reads of the days, unless they are ISO dates already."""
    cells = list(dict.fromkeys(days.values()))
    is_iso = any(re.match(ISO_MONTH + r"(?:$|[-/]\d\d)", cell) for cell in cells)
    if is_iso and not any(re.fullmatch(UNPADDED, cell) for cell in cells):
        return
    spaced = {cell: _spaced(cell) for cell in cells}
    yield from (_read(spaced, form) for form in FORMATS)
    digits = [cell for cell in cells if re.fullmatch("[0-9]{5,8}", cell)]
    for form, length in PACKED.items():
        read = _read({cell: cell for cell in digits if len(cell) == length}, form)
        yield {cell: day for cell, day in read.items() if "1900" <= day < "2100"}
    serials = (cell for cell in digits if int(cell) in SERIAL_DAYS)
    yield {cell: str(SERIAL_ZERO + timedelta(int(cell))) for cell in serials}


def _spaced(cell: str) -> str:
    return re.sub(r"[-/., ]+|(?<=\d)(?=[a-z])|(?<=[a-z])(?=\d)", " ", cell).replace("sept ", "sep ")


def _read(spaced: dict[str, str], form: str) -> Reading:
    found, has_word = {}, "%b" in form.lower()
    for cell, parts in spaced.items():
        if parts.islower() == has_word:  # strptime is slow to refuse
            with suppress(ValueError):
                day = datetime.strptime(parts, form).date().isoformat()
                found[cell] = day if "%d" in form else day[:7]
    return found


def _doubt(fitting: list[Reading]) -> str | None:
    """Returns why the readings that fit every cell don't settle the dates, if they don't."""
    if not fitting:
        return "are written in two ways"
    reading = fitting[0]
    if any(other != reading for other in fitting):
        return "could have the day or the month first"
    short = [day for cell, day in reading.items() if not re.search(r"\d{4}", cell)]
    if short and int(max(short)[:4]) > LAST_SHORT_YEAR:
        return "could be of either century"
    # 13/04/25 may be 2013-04-25, but is taken so only if that puts the dates closer together.
    for form in ("%y %m %d", "%y %b %d") if short else ():
        rival = _read({cell: _spaced(cell) for cell in reading}, form)
        if rival.keys() == reading.keys() and _span(rival) < _span(reading):
            return "could have the year first or last"
    return None


def _span(reading: Reading) -> timedelta:
    return date.fromisoformat(max(reading.values())) - date.fromisoformat(min(reading.values()))
