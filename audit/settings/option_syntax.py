"""Parsers for the options that have a syntax of their own."""

import os
import re
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from pathlib import Path

from audit.errors import AuditError
from audit.limits import MAX_BANDS, MAX_CANDIDATES, MAX_CHANCES, MAX_COST_RATIO
from audit.records.schema import POOL_NAMES, AmountPrices, ChanceAxis, Part, PlannedColumn
from audit.stats.costs import CELLS, Cost, CostSpec, Price
from audit.stats.grids import grid
from audit.text import MISSING, fold, quoted

COST_FORMS = (
    "Write FALSE_ALARM,MISS as in --cost 1,4, or name the cells as in "
    "--cost tp=15000,fn=40000,fp=5000, with decimal points and no thousands separators. "
    "A named cell may be a column, as in --cost fp=margin,fn=0.6*balance."
)
AMOUNT_FORM = "Price one unit too high and one too low, as in --cost over=1,under=4."


def parse_cost_spec(text: str) -> CostSpec:
    name, _, prices = text.rpartition(":")
    context = f"--cost {quoted(text)}"
    parts = [part.split("=") for part in prices.split(",")]
    is_short = [len(part) for part in parts] == [1, 1]
    if is_short:
        parts = [["fp", *parts[0]], ["fn", *parts[1]]]
    cells = {part[0].strip().lower(): part[1] for part in parts if len(part) == 2}
    if len(cells) != len(parts) or not cells.keys() <= set(CELLS):
        raise AuditError(f"{context} is not a cost structure. {COST_FORMS}")
    found = (_price(cells.get(cell, "0"), context, may_be_column=not is_short) for cell in CELLS)
    cost_spec = CostSpec(name.strip() or "".join(prices.split()), *found)
    errors = {"a": "a false alarm (fp)", "m": "a miss (fn)"}
    extras = {
        error: cost_spec.fixed(a) for a, error in errors.items() if a not in cost_spec.varying()
    }
    for error, extra in extras.items():
        if extra <= 0:
            raise AuditError(
                f"{context}: {error} must cost more than the right decision. {COST_FORMS}"
            )
    limit = MAX_COST_RATIO * min(extras.values(), default=0) * (1 + 1e-12)
    if len(extras) == 2 and max(extras.values()) > limit:
        raise AuditError(
            f"{context}: one error may cost at most {MAX_COST_RATIO:,} times the other. "
            "Check the two prices."
        )
    return cost_spec


def is_for_amounts(text: str) -> bool:
    return bool(re.search(r"(^|,)\s*(over|under)\s*=", text.rpartition(":")[2].lower()))


def parse_amount_prices(text: str) -> AmountPrices:
    name, _, prices = text.rpartition(":")
    context = f"--cost {quoted(text)}"
    parts = sorted(part.strip().lower().partition("=") for part in prices.split(","))
    if [key.strip() for key, _, _ in parts] != ["over", "under"]:
        raise AuditError(f"{context} needs over and under, and nothing else. {AMOUNT_FORM}")
    over, under = (float(_number(value, context, AMOUNT_FORM)) for _, _, value in parts)
    if not 0 < max(over, under) <= MAX_COST_RATIO * min(over, under):
        raise AuditError(
            f"{context}: both prices must be above 0, and one at most {MAX_COST_RATIO:,} times "
            "the other."
        )
    return AmountPrices(name=name.strip() or "".join(prices.split()), over=over, under=under)


def parse_cost(text: str) -> Cost:
    """A cost structure of fixed prices, for uses with no table to take prices from."""
    cost_spec = parse_cost_spec(text)
    if cost_spec.columns:
        raise AuditError(f"--cost {quoted(text)} names a column, but only numbers will do here.")
    return cost_spec.cost()


def _price(text: str, context: str, may_be_column: bool) -> Price:
    """A number, or a product of a number and one or two columns, in any order."""
    pieces = [piece.strip() for piece in re.split("[*×]", text)]
    names = [piece for piece in pieces if may_be_column and _is_name(piece)]
    numbers = [piece for piece in pieces if piece not in names]
    if not names:
        return Price(Fraction(_number(text, context, COST_FORMS)))
    if names[2:] or numbers[1:]:
        raise AuditError(
            f"{context}: {quoted(text)} has too many factors. A price may have one number and two "
            "columns, as in fn=0.9*lgd*amount."
        )
    factor = Fraction(_number(next(iter(numbers), "1"), context, COST_FORMS))
    sign = (-1) ** sum(name[0] in "-−" for name in names)
    return Price(sign * factor, tuple(re.sub(r"^[-−]\s*", "", name) for name in names))


def _is_name(text: str) -> bool:
    is_number = re.fullmatch(r"[-−+]?([\d._]+(e[-+]?\d*)?|s?nan\d*|inf(inity)?)", text.lower())
    return any(map(str.isalpha, text)) and not is_number


def parse_group(text: str) -> PlannedColumn:
    column, colon, bands = text.rpartition(":")
    if not colon:
        return PlannedColumn(column=text)
    context, fix = f"--group {quoted(text)}", "Write bands as in --group age:25,45."
    edges = tuple(_number(edge, context, fix) for edge in bands.split(","))
    if not column.strip() or list(edges) != sorted(set(edges)) or len(edges) >= MAX_BANDS:
        raise AuditError(
            f"{context} needs a column and up to {MAX_BANDS - 1} rising edges, with no "
            f"thousands separators. {fix}"
        )
    return PlannedColumn(column=column, edges=edges)


def parse_chances(text: str) -> ChanceAxis:
    axis, _, listed = text.partition(":")
    pairs = [[side.strip() for side in pair.rpartition("=")[::2]] for pair in listed.split(",")]
    context = f"--chances {quoted(text)}"
    if not axis.strip() or not all(group and column for group, column in pairs):
        raise AuditError(
            f"{context} must be AXIS:GROUP=COLUMN,…, as in race:Black=p_black,White=p_white."
        )
    if len(pairs) > MAX_CHANCES:
        raise AuditError(f"{context} has {len(pairs)} groups; the limit is {MAX_CHANCES}.")
    names = {*(fold(group) for group, _ in pairs), POOL_NAMES[0], MISSING}
    if len(names) < len(pairs) + 2:
        raise AuditError(
            f"{context} needs a name of its own for each group, other than {POOL_NAMES[0]} and "
            f"{MISSING}."
        )
    groups = tuple(Part(column=column, value=group) for group, column in pairs)
    return ChanceAxis(axis=axis.strip(), groups=groups)


def parse_candidates(text: str) -> tuple[float, ...]:
    context = f"--candidates {quoted(text)}"
    fix = "Give a list such as 0.1,0.2,0.5, FIRST:LAST:STEP such as 0.01:0.99:0.01, or fine."
    is_range = ":" in text
    numbers = [_number(part, context, fix) for part in text.split(":" if is_range else ",")]
    if is_range and (len(numbers) != 3 or numbers[2] <= 0 or numbers[1] < numbers[0]):
        raise AuditError(f"{context} is not a rising range. {fix}")
    size = int((numbers[1] - numbers[0]) / numbers[2]) + 1 if is_range else len(numbers)
    if size > MAX_CANDIDATES:
        raise AuditError(
            f"{context} gives {size:,} candidates; the limit is {MAX_CANDIDATES:,}. "
            "Take larger steps or a narrower range."
        )
    return grid(*numbers) if is_range else tuple(map(float, numbers))


def parse_duration(text: str) -> tuple[int, int]:
    """Returns the months and the days in a length of time such as `90d` or `6 months`."""
    units = {"days": (0, 1), "weeks": (0, 7), "months": (1, 0), "years": (12, 0)}
    found = re.fullmatch(r"\s*([0-9]{1,5})\s*([a-z]+)\s*", text.lower())
    for unit, (months, days) in units.items():
        if found and unit.startswith(found[2]) and int(found[1]):
            return months * int(found[1]), days * int(found[1])
    raise AuditError(
        f"--matures {quoted(text)} is no length of time. Give a whole number of days, weeks, "
        "months or years, as in 90d, 12w, 6m or 1y."
    )


def parse_path(text: object) -> Path:
    """The path with `~` expanded. Unlike `Path.expanduser`, it accepts `~scores.csv`."""
    if not isinstance(text, str | os.PathLike):
        raise AuditError(f"A path is needed here, and {quoted(repr(text))} is none. Name a file.")
    return Path(os.path.expanduser(text))  # noqa: PTH111


def parse_reference(text: str) -> tuple[str, str]:
    axis, _, group = text.partition("=")
    if not axis.strip() or not group.strip():
        raise AuditError(f"--reference {quoted(text)} must be AXIS=GROUP, as in region=north.")
    return axis, group


def _number(text: str, context: str, fix: str) -> Decimal:
    try:
        number = Decimal(re.sub("^\\s*−", "-", text))
    except InvalidOperation:
        number = Decimal("NaN")
    if not number.is_finite():
        raise AuditError(f"{context}: {quoted(text)} is not a finite number. {fix}")
    if not -18 <= number.adjusted() <= 18 or len(number.as_tuple().digits) > 25:
        raise AuditError(
            f"{context}: {quoted(text)} is too large, too small or too long. "
            "Use up to 25 digits, and a size between 1e-18 and 1e18."
        )
    return number
