"""What a reader calls a column, a subgroup, a pocket or a model."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from unicodedata import bidirectional

from audit.records.schema import Keyed, Named, Part
from audit.settings.model import AxisNames
from audit.text import CROSS, fold, printable, series, shorten

LONGEST_TITLE, LONGEST_VALUE = 30, 80
SEXES = {"female": "women", "male": "men", "f": "women", "m": "men"}
CODE = re.compile(r"[01](\.0)?|true|false|yes|no|[-−]\d.*")  # no name for a group
NUMBER = re.compile(r"\d+(\.\d+)?")
LEFT_TO_RIGHT = "\u200e"


def model_name(model: str) -> str:
    return f"“{_shown(model, 60)}”"


def runs_leftward(text: str) -> bool:
    return any(bidirectional(char) in ("R", "AL") for char in text)


class Names:
    """The data's own spellings, but for those that `[names]` replaces."""

    def __init__(
        self, given: Mapping[str, AxisNames], subgroups: Iterable[Keyed] = (), noun: str = "cases"
    ) -> None:
        self._noun = noun
        parts = {part for subgroup in subgroups for part in subgroup.parts}
        self._coded = {
            fold(part.column)
            for part in parts
            if CODE.fullmatch(fold(part.value))
            or ("_" in part.column and NUMBER.fullmatch(part.value))
        }
        self._titles = {fold(column): names.title for column, names in given.items()}
        self._groups = {
            (column, value): name
            for column in ("sex", "gender")
            for value, name in _sexes(column, parts).items()
            if not any(names.groups for key, names in given.items() if fold(key) == column)
        } | {
            (fold(column), fold(value)): name
            for column, names in given.items()
            for value, name in names.groups.items()
        }

    def column(self, column: str) -> str:
        return _shown(self._titles.get(fold(column)) or column, LONGEST_TITLE)

    def axis(self, axis: Named | str) -> str:
        """`Sex × race`, to head the rows that `group` labels."""
        columns = axis.split(CROSS) if isinstance(axis, str) else [p.column for p in _parts(axis)]
        return CROSS.join(map(self.column, columns))

    def group(self, subgroup: Named) -> str:
        """`women × Asian`, beside or under its axis."""
        return CROSS.join(map(self._value, _parts(subgroup)))

    def name(self, subgroup: Named, quotes: bool = True) -> str:
        """`region east`, `age “25 to <45”` or `women × race Asian`, to stand alone."""
        parts = _parts(subgroup)
        name = CROSS.join(self._part(part, quotes) for part in parts)
        return f"{self._noun} with {name}" if quotes and self._is_coded(parts[0]) else name

    def listed(self, subgroups: Sequence[Named], most: int = 3) -> str:
        if len(subgroups) == most + 1:  # "and 1 more" is no shorter than its name
            most += 1
        named, more = subgroups[:most], len(subgroups[most:])
        parts = [part for subgroup in named for part in _parts(subgroup)]
        is_one_column = len(parts) == len(named) > 1 and len({p.column for p in parts}) == 1
        if not (is_one_column and all(map(self._is_coded, parts))):
            return series([self.name(subgroup) for subgroup in subgroups], most)
        others = (self._value(part).removesuffix(".0") for part in parts[1:])
        codes = series([self.name(named[0]), *others], word="or")  # cases with late = 2, 1 or 3
        return f"{codes}, and {more:,} more subgroups" if more else codes

    def equals(self, column: str, value: str) -> str:
        """A pocket's condition, named as a subgroup would be."""
        return self._part(Part(column=column, value=value), quotes=True)

    def _is_coded(self, part: Part) -> bool:
        """True if its value reads as English only beside an equals sign, as 0 and 1 do."""
        return fold(part.column) in self._coded and not self._given(part)

    def _given(self, part: Part) -> str | None:
        return self._groups.get((fold(part.column), fold(part.value)))

    def _value(self, part: Part) -> str:
        repeated = rf"^{re.escape(part.column)}[ _]+(?=\S)"
        value = self._given(part) or re.sub(repeated, "", part.value, flags=re.IGNORECASE)
        return _shown(value, LONGEST_VALUE)

    def _part(self, part: Part, quotes: bool) -> str:
        if given := self._given(part):
            return _shown(given, LONGEST_VALUE)
        value = self._value(part)
        if self._is_coded(part):
            return f"{self.column(part.column)} = {value.removesuffix('.0')}"
        return f"{self.column(part.column)} {f'“{value}”' if quotes and ' ' in value else value}"


def _sexes(column: str, parts: Iterable[Part]) -> dict[str, str]:
    """Returns the usual names, but for any that could be wrong or that two groups would share."""
    values = {fold(part.value) for part in parts if fold(part.column) == column}
    groups = Counter(map(SEXES.get, values))
    names = {value: name for value, name in SEXES.items() if groups[name] < 2}
    if values & {"h", "v"}:  # beside hombre or varón, M is mujer
        names.pop("m", None)
    return names


def _parts(subgroup: Named) -> Sequence[Part]:
    """A waiver that matches nothing has only the words that were typed."""
    if isinstance(subgroup, Keyed) and subgroup.parts:
        return subgroup.parts
    columns, values = subgroup.axis.split(CROSS), subgroup.group.split(CROSS)
    if len(columns) != len(values):
        columns, values = [subgroup.axis], [subgroup.group]
    return [Part(column=c, value=v) for c, v in zip(columns, values, strict=True)]


def _shown(text: str, width: int) -> str:
    """The mark keeps a right-to-left name from drawing the figures after it to its other side."""
    shown = printable(shorten(text, width))
    return shown + LEFT_TO_RIGHT if runs_leftward(shown) else shown
