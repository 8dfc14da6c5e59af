"""Number formats. Rounding never makes a false 0 or 100%, and never hides a sign."""

import math
from decimal import Decimal
from fractions import Fraction

from audit.conclude.certainty import FOUR_FIFTHS

NOT_AVAILABLE = "n/a"
# The standard library's names would follow the machine's language.
MONTHS = "January February March April May June July August September October November December"


def fixed(value: float | None, places: int, signed: bool = False, apart_from: float = 0) -> str:
    """With more places where it would read as 0, or as `apart_from`, and is not."""
    if value is None:
        return NOT_AVAILABLE
    places = max(places_apart(value, 0, places), places_apart(value, apart_from, places))
    sign = "−" if value < 0 else "+" if signed and value > 0 else ""
    return f"{sign}{abs(value):,.{places}f}"


def places_apart(first: float, second: float, places: int) -> int:
    while first != second and round(first, places) == round(second, places) and places < 24:
        places += 1
    return places


def places_for(spread: float) -> int:
    """Returns the decimal places that show a fiftieth of a spread."""
    return max(math.ceil(-math.log10(spread / 50)), 0)


def plain(value: float | None, digits: int = 12) -> str:
    """A price or a threshold, with no trailing zeros."""
    if value is None:
        return NOT_AVAILABLE
    return f"{Decimal(f'{value + 0.0:.{digits}g}'):,f}".replace("-", "−")


def tick(value: float) -> str:
    """Short enough for a chart's axis."""
    for size, suffix in ((1e9, "bn"), (1e6, "m")):
        if abs(value) >= size:
            return plain(value / size, 6) + suffix
    return plain(round(value, 15), 6)


def threshold(value: float | None) -> str:
    """Whole where it was typed or on a grid; cut short where it came from a division."""
    exact = plain(value)
    return exact if value is None or float(f"{value:.12g}") == value else plain(value, 6)


def percent(share: float | None, places: int = 0) -> str:
    if share is None:
        return NOT_AVAILABLE
    places = max(places, 1) if 0.005 <= share < 0.0095 else places  # 0.6% is not 1%
    return f"{fixed(share * 100, places, apart_from=100)}%"


def exact_percent(share: float) -> str:
    """Returns a share that somebody chose, such as a capacity: 2.5% is never shown as 2%."""
    return f"{plain(share * 100, 3)}%"


def rate(share: float) -> str:
    """A percentage for dense tables, where more places would not fit."""
    shown = f"{share * 100:.1f}"
    ends = {"0.0": "0", "100.0": "100"} if share in (0, 1) else {"0.0": "<0.1", "100.0": ">99.9"}
    return ends.get(shown, shown)


def p_value(value: float | None) -> str:
    if value is not None and value < 0.0001:
        return "<0.0001"
    return fixed(value, 4, apart_from=0.05)


def as_fraction(chance: float) -> Fraction | None:
    """Returns 1/5 for 0.2, and None where no fraction is easier to read than a percentage."""
    near = Fraction(chance).limit_denominator(10**6)
    simple = near.denominator <= 20 or 1 in (near.numerator, near.denominator - near.numerator)
    return near if simple and math.isclose(near, chance) else None


def count(value: float) -> str:
    return f"{round(value):,}"


def ratio(value: float | None) -> str:
    """An impact ratio, which is never rounded to four fifths or to 1 from either side."""
    return fixed(value, 2, apart_from=FOUR_FIFTHS if (value or 0) < 0.9 else 1)


def roughly(count: int) -> str:
    """Up to two digits, for an estimate that has no more."""
    step = 10 ** max(len(str(count)) - 2, 0)
    return f"{-(-count // step) * step:,}"


def about(value: float) -> str:
    """The nearest figure of two digits, for an estimate that has no more."""
    return plain(value, 2)


def brief(count: int) -> str:
    """A count for a narrow column: exact under ten million."""
    return f"{count:,}" if count < 10**7 else tick(float(f"{count:.3g}"))


def period(name: str, short: bool = False) -> str:
    """`2025-10` as "October 2025", `2025-W07` as "week 7 of 2025" and `2025-Q3` as "Q3 2025"."""
    year, *rest = name.split("-")
    if not rest or rest[0][0] == "Q":
        return " ".join([*rest, year])
    if rest[0][0] == "W":
        return f"{rest[0]} {year}" if short else f"week {int(rest[0][1:])} of {year}"
    month = MONTHS.split()[int(rest[0]) - 1]
    return f"{month[:3] if short else month} {year}"
