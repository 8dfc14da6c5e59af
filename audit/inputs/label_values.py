"""What the spellings of labels, decisions and splits mean, and how to refuse the rest."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from audit.errors import AuditError
from audit.text import NO_VALUE, fold, plural, quoted, series

YES, NO = {"1", "true", "yes", "y", "t"}, {"0", "false", "no", "n", "f"}
SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "validate", "val", "valid", "dev"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}
FEW_CLASSES = 3  # with more, a label of numbers may well be an amount
STRAY_ROW = "If that is a totals row or a row of units, remove it."
DROP = "Fill them in, or leave such rows out with --drop-incomplete."


def canonical(spelling: str) -> str:
    """A spelling in standard form, in which `1`, `1.0` and `1,00` are equal."""
    folded = fold(spelling)
    whole = re.fullmatch(r"\+?(-?\d+)(?:[.,]0+)?(e[+-]?0+)?", folded)
    if not whole:
        return folded
    return "0" if whole[1] == "-0" else whole[1]


def meaning(spelling: str) -> str:
    """Like `canonical`, but words for yes become "1", and words for no become "0"."""
    value = canonical(spelling)
    return "1" if value in YES else "0" if value in NO else value


def listed_values(typed: str, spellings: Iterable[str]) -> set[str]:
    """The `canonical` values in a list. One may hold a comma, so the data's are tried first."""
    pieces, present = typed.split(","), set(map(canonical, spellings))
    named, start = set(), 0
    while start < len(pieces):
        ends = range(len(pieces), start, -1)
        end = next((e for e in ends if canonical(",".join(pieces[start:e])) in present), start + 1)
        named.add(canonical(",".join(pieces[start:end])))
        start = end
    return named


def amounts_hint(values: Iterable[str]) -> str:
    """Returns what to type if a label's many values are numbers, and else nothing."""
    hint = "If the model estimates this amount, price its errors with --cost over=1,under=1. "
    known = [value for value in values if canonical(value) not in NO_VALUE]
    return hint * all(re.fullmatch(r"\W{0,3}\d[\d.,\s]*(e[-+]?\d+)?\W{0,2}", v) for v in known)


def describe_column(table: str, column: str, values: Iterable[tuple[str, int]]) -> str:
    """The start of an error message: the column, its values and how many rows hold each."""
    ranked = sorted(values, key=lambda pair: (-pair[1], pair[0]))
    shown = [
        f"{quoted(value) if value.strip() else 'nothing'} in {plural(rows, 'row')}"
        for value, rows in ranked[:3]
    ]
    listed = series([*shown, "other values"] if len(ranked) > 3 else shown)
    return f"Column {quoted(column)} of {table} holds {listed}"


@dataclass(frozen=True)
class Labels:
    positive: str  # as the data spells it
    classes: Mapping[str, int]  # by `canonical` spelling
    listed: frozenset[str] = frozenset()  # the positive values, where they were given as a list

    @classmethod
    def read(cls, table: str, column: str, rows: Counter[str], named: str | None) -> "Labels":
        """The labels, or an AuditError. `rows` counts the rows of each spelling."""
        if named and len(listed := listed_values(named, rows)) > 1:
            return cls._of_list(table, column, rows, listed - {""})
        by_meaning: dict[str, Counter[str]] = {}
        for spelling, count in sorted(rows.items()):
            by_meaning.setdefault(meaning(spelling), Counter())[spelling.strip()] += count
        values = {key: (c.most_common(1)[0][0], c.total()) for key, c in by_meaning.items()}
        found = describe_column(table, column, values.values())
        if len(values) > 2:
            raise AuditError(
                f"{found}, but a label has two values. List those that are positive, as in "
                f"--positive a,b (one alone takes a comma after it), or name another column with "
                f"--label. {amounts_hint(values) if len(values) > FEW_CLASSES else ''}{STRAY_ROW}"
            )
        positive = meaning(named or "1")
        known = positive in values if named else values.keys() <= {"0", "1"}
        if len(values) < 2:
            raise AuditError(
                f"{found} and no other label. An audit needs positive and negative cases; "
                "check the export and --label."
            )
        if not known:
            asked = f"but not {quoted(named)}" if named else "and it is not clear which is positive"
            raise AuditError(f"{found}, {asked}. Name the value to be flagged with --positive.")
        classes = {canonical(spelling): int(meaning(spelling) == positive) for spelling in rows}
        return cls(values[positive][0], classes)

    @classmethod
    def _of_list(cls, table: str, column: str, rows: Counter[str], listed: set[str]) -> "Labels":
        if totals := {v: n for v, n in rows.items() if re.fullmatch(r"(grand )?totals?", fold(v))}:
            raise AuditError(
                f"{describe_column(table, column, totals.items())}. That looks like a totals row, "
                "whose cases would be counted twice. Remove it, or leave it out with --where."
            )
        wanted = set(map(meaning, listed))
        classes = {canonical(spelling): int(meaning(spelling) in wanted) for spelling in rows}
        if len(set(classes.values())) < 2:
            raise AuditError(
                f"{describe_column(table, column, rows.items())}, and --positive lists "
                f"{'all' if any(classes.values()) else 'none'} of its values. List those to be "
                "flagged."
            )
        spelled = {canonical(v): v.strip() for v in sorted(rows) if meaning(v) in wanted}
        return cls(series(sorted(spelled.values()), word="or"), classes, frozenset(listed))

    def decisions(self, spellings: Iterable[str]) -> Mapping[str, int]:
        """1 or 0 for each decision value: read as a predicted label, or else with yes as a flag."""
        values = {canonical(spelling) for spelling in spellings} - NO_VALUE
        # Beside labels 0 to 3, decisions of 0 and 1 are no predicted labels.
        if values <= self.classes.keys() and not (self.listed and values <= YES | NO):
            return self.classes
        return {**self.classes, **dict.fromkeys(YES, 1), **dict.fromkeys(NO, 0)}

    def notes(self, column: str) -> Iterator[str]:
        """Notes on spellings that were merged, such as `1` and `t`, in case that is wrong."""
        for kind, word in enumerate(["negative", "positive"]):
            values = [quoted(v) for v, found in sorted(self.classes.items()) if found == kind]
            if len(values) > 1:
                yield f"In column {quoted(column)}, {series(values)} are one label, {word}."
        present = set(map(meaning, self.classes))
        if absent := [quoted(v) for v in sorted(self.listed) if meaning(v) not in present]:
            yield (
                f"--positive lists {series(absent)}, which no case has in column {quoted(column)}. "
                "Check the spelling."
            )

    @property
    def inverted(self) -> bool:
        return meaning(self.positive) == "0"
