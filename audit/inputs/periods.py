"""`--date`: which periods the cases fall in, and which are too young to have an outcome."""

import re
from calendar import monthrange
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

import narwhals as nw

from audit.errors import AuditError
from audit.inputs.dates import iso_dates
from audit.inputs.label_values import STRAY_ROW, describe_column
from audit.inputs.table import Frame, Table, plain_text, text
from audit.limits import MAX_PERIODS
from audit.records.schema import PeriodUnit
from audit.settings.option_syntax import parse_duration
from audit.text import NO_VALUE, quoted

USUAL_PERIODS = 24
MOST_DAYS = 60_000
DAY = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?)(?:\D.*)?)?|[- ]?q([1-4]))?")
# From the finest to the coarsest, each with the name of a day's period.
NAMES: dict[PeriodUnit, Callable[[date], str]] = {
    "week": lambda day: "{:04}-W{:02}".format(*day.isocalendar()[:2]),
    "month": lambda day: day.isoformat()[:7],
    "quarter": lambda day: f"{day.year:04}-Q{(day.month + 2) // 3}",
    "year": lambda day: f"{day.year:04}",
}


@dataclass(frozen=True)
class Calendar:
    """Only periods that hold a row are listed."""

    day: nw.Expr  # each row's ISO day, or "" with none
    unit: PeriodUnit
    starts: dict[str, str]  # by the period's name, its first day with a row
    rows: list[int]  # in each period
    last_day: date
    mature_until: date | None

    @classmethod
    def survey(
        cls, table: Table, rows: Frame, column: str, unit: PeriodUnit | None, matures: str | None
    ) -> "Calendar":
        """Returns the calendar of `rows`, which are the table's, in one pass if dates are ISO."""
        day = text(column).str.slice(0, 10)
        found = _count_days(table, rows, day)
        if not all(key == "" or str(_parse(key)) == key for key in found):
            day, found = _read_any_format(table, rows, column)
        days = {key: _parse(key) for key in found if key}
        if not days:
            raise AuditError(
                f"Column {quoted(table.header[column])} of {table.name} is empty. Name a column "
                "of dates with --date."
            )
        if odd := {key: str(read) for key, read in days.items() if str(read) != key}:
            day = day.replace_strict(odd, default=day, return_dtype=nw.String)
        dated = sorted((read, found[key]) for key, read in days.items() if read)
        unit = _choose_unit([read for read, _ in dated], _finest(list(days)), unit)
        sizes: Counter[str] = Counter()
        for read, n in dated:
            sizes[NAMES[unit](read)] += n
        starts = {NAMES[unit](read): str(read) for read, _ in reversed(dated)}
        last = dated[-1][0]
        until = _go_back(last, matures, dated[0][0]) if matures else None
        return cls(day, unit, dict(sorted(starts.items())), list(sizes.values()), last, until)

    @property
    def is_reference(self) -> nw.Expr:
        start, end = [*self.starts.values(), str(date.max)][self.reference :][:2]
        return (self.day >= nw.lit(start)) & (self.day < nw.lit(end))

    @property
    def is_young(self) -> nw.Expr:
        return self.day > nw.lit(str(self.mature_until or date.max))

    @property
    def reference(self) -> int:
        """The first period, or the first that is more than a stub."""
        usual = sorted(self.rows)[len(self.rows) // 2]
        return next(place for place, n in enumerate(self.rows) if 4 * n >= usual)


def _count_days(table: Table, rows: Frame, day: nw.Expr) -> dict[str, int]:
    days = rows.select(day=day).group_by("day").agg(nw.len())
    return dict(table.fetch(days.head(MOST_DAYS)))


def _read_any_format(table: Table, rows: Frame, column: str) -> tuple[nw.Expr, dict[str, int]]:
    read = iso_dates(table, column, "--date").str.slice(0, 10)
    is_empty = plain_text(column).is_in(sorted(NO_VALUE | {"nat"}))
    day = nw.when(is_empty).then(nw.lit("")).otherwise(read.str.replace_all("^$", "?"))
    found = _count_days(table, rows, day)
    if wrong := [key for key in found if key and not _parse(key)]:
        held = table.commonest(column, rows.filter(day.is_in(wrong[:1000])))
        raise AuditError(
            f"{describe_column(table.name, table.header[column], held)}, but --date needs dates, "
            f"such as 2025-01-31. Correct or empty those cells. {STRAY_ROW}"
        )
    return day, found


def _parse(key: str) -> date | None:
    """Returns the first day of a day, a month, a quarter or a year."""
    if found := DAY.fullmatch(key):
        year, month, day, quarter = (int(part) if part else None for part in found.groups())
        month = 3 * quarter - 2 if quarter else 1 if month is None else month
        with suppress(ValueError):
            if found[2] or 1900 <= (year or 0) < 2100:  # any four digits could be a year
                return date(year or 0, month, 1 if day is None else day)
    return None


def _finest(keys: list[str]) -> PeriodUnit:
    """Returns the finest unit that every date is precise enough for."""
    parts = [found for key in keys if (found := DAY.fullmatch(key))]
    if all(found[2] for found in parts):
        return "week" if all(found[3] for found in parts) else "month"
    return "quarter" if all(found[2] or found[4] for found in parts) else "year"


def _choose_unit(days: list[date], finest: PeriodUnit, asked: PeriodUnit | None) -> PeriodUnit:
    units = list(NAMES)[list(NAMES).index(finest) :]
    if asked and asked not in units:
        raise AuditError(
            f"--period {asked} needs finer dates: some give only the {finest}. Use "
            f"--period {finest}."
        )
    counts = {unit: len(set(map(NAMES[unit], days))) for unit in units}
    if finest == "week" and counts["week"] == counts["month"] > 1:  # one day stands for a month
        units.remove("week")
    unit = asked or next((unit for unit in units if counts[unit] <= USUAL_PERIODS), "year")
    if counts[unit] > MAX_PERIODS:
        raise AuditError(
            f"The dates, from {days[0]} to {days[-1]}, fall in {counts[unit]:,} {unit}s; the limit "
            f"is {MAX_PERIODS} periods. Choose a longer --period, or fewer dates with --where."
        )
    return unit


def _go_back(last: date, matures: str, first: date) -> date:
    """Returns the last day whose cases are old enough to have an outcome."""
    months, days = parse_duration(matures)
    year, month = divmod(last.year * 12 + last.month - 1 - months, 12)
    with suppress(ValueError, OverflowError):
        length = monthrange(year, month + 1)[1]
        is_month_end = months and last.day == monthrange(last.year, last.month)[1]
        until = date(year, month + 1, length if is_month_end else min(last.day, length))
        if (until := until - timedelta(days)) >= first:
            return until
    raise AuditError(
        f"With --matures {matures}, no case is old enough to have an outcome: the dates run from "
        f"{first} to {last}. Add older cases, or compare the decisions alone with `audit impact`."
    )
