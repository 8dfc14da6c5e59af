"""Finding weights and model outputs among the columns that have no role in an audit.

The first rows rule out most columns. The others are read to the end, so the order of the rows
decides nothing. Only counts and sums leave the engine.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import narwhals as nw

from audit.inputs.first_rows import (
    SAMPLE_CELLS,
    SAMPLE_ROWS,
    Notation,
    distinct_values,
    notation,
    number,
    score_range,
)
from audit.inputs.guess import name_hints
from audit.inputs.guess.score_separation import (
    ScoreSpan,
    are_separated,
    overlap,
    too_pure_for_chance,
)
from audit.inputs.label_values import meaning
from audit.inputs.table import Frame, Table, text, unpivot
from audit.records.schema import Unused
from audit.text import NO_VALUE, quoted

MOST_INSPECTED = 30  # a column with more is not inspected
MOST_CELLS = 2_000  # for one column; past it, the column has too many values to be a group
MOST_GRADES = 8  # of a decision, such as approve, review and decline
MOST_DECISIONS = 3  # each one doubles the cells


@dataclass(frozen=True)
class Roles:
    """Columns by their keys in the table. `others` are the count, id, split, prices and so on."""

    label: str | None
    scores: Mapping[str, Notation] = field(default_factory=dict)
    decisions: Sequence[str] = ()
    weight: str | None = None
    others: Collection[str | None] = ()


class Suspect(NamedTuple):
    column: str
    reason: str
    model_output: bool = False


@dataclass(frozen=True)
class UnusedColumns:
    passed_over: dict[str, Suspect]  # by key: the columns that are no default group
    weights: tuple[str, ...]
    decisions: dict[str, tuple[float, float] | None]  # the scores either side of each one's cut
    doubts: tuple[str, ...]  # sentences on scores that look like a confidence

    def to_report(self, threshold: float | None = None) -> tuple[Unused, ...]:
        """The unused weight and decision columns, less decisions that `threshold` reproduces."""
        return tuple(Unused(column=name, role="weight") for name in self.weights) + tuple(
            Unused(column=name, role="decision")
            for name, cut in self.decisions.items()
            if cut is None or threshold is None or not cut[0] <= threshold <= cut[1]
        )


class ScoreSummary(NamedTuple):
    rows: int
    low: float
    high: float
    total: float


class ValueCounts(NamedTuple):
    value: str
    label: str
    decisions: tuple[str, ...]
    rows: int
    scores: tuple[ScoreSummary, ...]


def inspect_unused(table: Table, roles: Roles, may_read_all: bool = True) -> UnusedColumns:
    taken = {roles.label, *roles.scores, *roles.decisions, roles.weight, *roles.others}
    free = [column for column, name in table.header.items() if name and column not in taken]
    sizes = distinct_values(table, free)
    few = [column for column in free if sizes[column] <= MOST_INSPECTED]
    looked_at = [*few, *roles.decisions[:1]] if roles.scores else few
    cells = _surveyed(table, roles, looked_at, may_read_all)
    weights = [] if roles.weight else [c for c in free if _is_a_weight(table, c)]
    passed = {c: Suspect(table.header[c], "looks like a weight") for c in weights}
    decisions = {}
    for column in few:
        name, found = table.header[column], cells.get(column, [])
        if reason := _why_derived(found, roles):
            passed[column] = Suspect(column=name, reason=reason, model_output=True)
        if not roles.decisions and column not in weights:
            cut = _cut(found) if roles.scores else None
            if cut or _is_named_a_decision(name, found):
                decisions[name] = cut
    doubts = []
    for index, score in enumerate(roles.scores):
        if predicted := next((c for c in cells if _is_confidence_in(cells[c], index)), None):
            doubts.append(_confidence_warning(table.header[score], table.header[predicted]))
            if predicted in few:
                name = table.header[predicted]
                reason = "looks like the model's decision"
                passed[predicted] = Suspect(column=name, reason=reason, model_output=True)
                decisions |= {} if roles.decisions else {name: None}
    return UnusedColumns(passed, tuple(table.header[c] for c in weights), decisions, tuple(doubts))


def _is_named_a_decision(name: str, cells: list[ValueCounts]) -> bool:
    values = _values(cells)
    graded = 2 < len(values) <= MOST_GRADES and name_hints.DECISION.within(name)
    return (
        name_hints.names_a_decision(name)
        and (len(values) == 2 or (graded and not any(value[-1].isdigit() for value in values)))
        and not _copies_the_label(cells)
    )


def _confidence_warning(score: str, predicted: str) -> str:
    return (
        f"Column {quoted(score)} looks like the model's confidence in {quoted(predicted)}, and "
        "not a risk: it is never under 0.5, and is highest where that column is right, whatever "
        f"the outcome. Audit {quoted(predicted)} with --decision and no --score, or export the "
        "probability of the positive class."
    )


def _is_a_weight(table: Table, column: str) -> bool:
    if not name_hints.names_a_weight(table.header[column]):
        return False
    span = score_range(table, column, notation(table, column))
    if span is None or span.low < 0 or span.binary:
        return False
    if span.low < span.high:
        return True
    return len(table.commonest(column)) > 1  # a file sorted by outcome starts with one weight


def _surveyed(
    table: Table, roles: Roles, columns: list[str], may_read_all: bool
) -> dict[str, list[ValueCounts]]:
    if not columns:
        return {}
    sample = min(SAMPLE_ROWS, SAMPLE_CELLS // len(columns))
    cells = _cells(table, table.first(sample), roles, columns)
    unsettled = [
        column
        for column, found in cells.items()
        if sum(cell.rows for cell in found) == sample and _may_follow(found, roles)
    ]
    if unsettled and may_read_all:
        cells = {column: found for column, found in cells.items() if column not in unsettled}
        cells |= _cells(table, table.frame, roles, unsettled)
    return {column: cells[column] for column in columns if column in cells}


def _cells(
    table: Table, rows: Frame, roles: Roles, columns: list[str]
) -> dict[str, list[ValueCounts]]:
    keys = {"label": text(roles.label) if roles.label else nw.lit("all")}
    keys |= {f"d{i}": text(column) for i, column in enumerate(roles.decisions[:MOST_DECISIONS])}
    totals = {"rows": nw.len()}
    for column, written in roles.scores.items():
        rows, score = written.apply(table, rows, column), nw.col(f"{column}_score")
        figures = score.count(), score.min(), score.max(), score.clip(0, 1).sum()
        totals |= {
            f"{column}_{name}": f for name, f in zip(ScoreSummary._fields, figures, strict=True)
        }
    scores = {f"{column}_score": number(column) for column in roles.scores}
    rows = rows.select(*(text(column).alias(column) for column in columns), **keys, **scores)
    tally = (
        unpivot(rows, columns, [*keys, *scores])
        .group_by("variable", "value", *keys)
        .agg(**totals)
        .filter(nw.len().over("variable") <= MOST_CELLS)
    )
    cells = defaultdict(list)
    for column, *row in table.fetch(tally):
        value, label, *decisions = map(meaning, row[: len(keys) + 1])
        n, *rest = row[len(keys) + 1 :]
        found = tuple(ScoreSummary(*rest[start : start + 4]) for start in range(0, len(rest), 4))
        cells[column].append(ValueCounts(value, label, tuple(decisions), n, found))
    return dict(cells)


def _values(cells: Iterable[ValueCounts]) -> set[str]:
    return {cell.value for cell in cells} - NO_VALUE


def _spans(cells: Iterable[ValueCounts], index: int) -> list[ScoreSpan]:
    by_value = defaultdict(list)
    for cell in cells:
        if cell.scores[index].rows:
            by_value[cell.value].append(cell.scores[index])
    return [
        ScoreSpan(min(s.low for s in held), max(s.high for s in held), sum(s.rows for s in held))
        for held in by_value.values()
    ]


def _by_label(cells: Iterable[ValueCounts]) -> list[list[ValueCounts]]:
    strata = defaultdict(list)
    for cell in cells:
        if cell.label not in NO_VALUE:
            strata[cell.label].append(cell)
    return list(strata.values())


def _sides(
    cells: Iterable[ValueCounts], side: Callable[[ValueCounts], Hashable]
) -> list[int] | None:
    """The number of rows on each side, or None if any value occurs on two sides."""
    rows: Counter[Hashable] = Counter()
    sides: dict[str, Hashable] = {}
    for cell in cells:
        if side(cell) not in NO_VALUE:
            rows[side(cell)] += cell.rows
            if sides.setdefault(cell.value, side(cell)) != side(cell):
                return None
    return list(rows.values())


def _decision_sides(cells: list[ValueCounts], index: int) -> list[int] | None:
    return _sides(cells, lambda cell: cell.decisions[index])


def _copies_the_label(cells: list[ValueCounts]) -> bool:
    return len(_sides(cells, lambda cell: cell.label) or ()) > 1


def _may_follow(cells: list[ValueCounts], roles: Roles) -> bool:
    """True if these cells don't rule out that the column follows from the model's output."""
    strata = _by_label(cells)
    for index in range(len(roles.scores)):
        if not any(overlap(_spans(stratum, index)) for stratum in strata):
            return True
        if len(_values(cells)) <= 2 and _in_upper_half(cells, index):
            return True
    return any(
        all(_decision_sides(stratum, index) is not None for stratum in strata)
        for index in range(len(roles.decisions[:MOST_DECISIONS]))
    )


def _why_derived(cells: list[ValueCounts], roles: Roles) -> str | None:
    """The reason to think that the column follows from the model's output, or None."""
    if len({cell.value for cell in cells}) < 2:
        return None
    strata = _by_label(cells)
    scores, decisions = range(len(roles.scores)), range(len(roles.decisions[:MOST_DECISIONS]))

    def decided(held: list[ValueCounts], index: int) -> bool:
        sides = _decision_sides(held, index)
        return sides is not None and too_pure_for_chance(len({c.value for c in held}), sides)

    if any(are_separated([_spans(cells, index)]) for index in scores):
        return "its values hold separate intervals of the score"
    if any(decided(cells, index) for index in decisions):
        return "restates the decision"
    if any(are_separated([_spans(held, index) for held in strata]) for index in scores) or any(
        all(_decision_sides(held, index) is not None for held in strata)
        and any(decided(held, index) for held in strata)
        for index in decisions
    ):
        return "restates whether the model was right"
    return None


def _cut(cells: list[ValueCounts]) -> tuple[float, float] | None:
    spans = sorted(_spans((cell for cell in cells if cell.value not in NO_VALUE), 0))
    if len(spans) == 2 and are_separated([spans]) and not _copies_the_label(cells):
        return spans[0].high, spans[1].low
    return None


def _in_upper_half(cells: list[ValueCounts], index: int) -> bool:
    spans = _spans(cells, index)
    return bool(spans) and all(0.5 <= span.low <= span.high <= 1 for span in spans)


def _is_confidence_in(cells: list[ValueCounts], index: int) -> bool:
    """True if the column predicts the label, and is right more often where the score is higher."""
    if len(_values(cells)) != 2 or not _in_upper_half(cells, index):
        return False
    rows: Counter[tuple[str, str]] = Counter()
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for cell in cells:
        if cell.scores[index].rows and NO_VALUE.isdisjoint([cell.value, cell.label]):
            rows[cell.value, cell.label] += cell.scores[index].rows
            totals[cell.value, cell.label] += cell.scores[index].total
    if len(rows) != 4 or len({label for _, label in rows}) != 2:
        return False
    a, b, c, d = sorted(rows)
    if rows[a] * rows[d] < rows[b] * rows[c]:
        a, b, c, d = b, a, d, c
    mean = {key: totals[key] / rows[key] for key in rows}
    gaps = mean[a] - mean[b], mean[d] - mean[c]
    spread = 0.15  # about that of scores which fill the upper half evenly
    return min(gaps) > 0 and sum(gaps) > 3 * spread * math.sqrt(sum(1 / n for n in rows.values()))
