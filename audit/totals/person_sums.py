"""Sums over people, each of whom may have several cases. The engine adds up each person first."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw

from audit.inputs.table import Frame, among, text, unique
from audit.records.schema import Amounts, Disputes, Squares, Term
from audit.stats.costs import CELLS
from audit.totals.confusion_tables import EVERYONE, KINDS, amounts, rounded
from audit.totals.count_arrays import TableCount, Tally
from audit.totals.decision_rules import People
from audit.totals.subgroups import Spelling, Subgroups

Columns = Mapping[str, nw.Expr]


def places(tally: Tally, subgroups: Subgroups) -> dict[Spelling, int]:
    """The set that each group belongs to, keyed by its spelling in the main table."""
    known, groups = subgroups.places, tally.main.groups
    return {key: known[key[0], group] for key, group in groups.items() if (key[0], group) in known}


def grouping(tally: Tally, subgroups: Subgroups) -> Iterator[tuple[int, nw.Expr, dict[str, int]]]:
    """Yields each axis's place in the query, each row's group there, and each group's set."""
    spelled = sorted(places(tally, subgroups).items())
    for index, axis in subgroups.axes.items():
        own = {raw: place for (at, raw), place in spelled if at == index}
        yield index, tally.main.query.parsed.group(axis), own


def rows_of(tally: Tally, part: TableCount, split: str) -> Frame:
    """The complete rows of one split."""
    return _complete(tally, part).filter(_is_in(part, split))


def _complete(tally: Tally, part: TableCount) -> Frame:
    parsed = part.query.parsed
    rows = parsed.frame
    if parsed.layout.label:
        rows = rows.filter(among(text("label"), list(tally.meanings.classes)))
    for key in ("lacks", "young"):
        rows = rows.filter(~nw.col(key)) if key in parsed.keys else rows
    return rows


def _is_in(part: TableCount, split: str) -> nw.Expr:
    layout, holdout = part.layout, part.layout.row_rules.holdout
    wanted = "test" if holdout else split
    spellings = [value for value, kind in part.splits.items() if kind == wanted]
    named = among(text("split"), spellings) if layout.split else ~nw.col("rows").is_null()
    return named & (nw.col("aside") == (split == "validation")) if holdout else named


@dataclass(frozen=True)
class ByPerson:
    tally: Tally
    subgroups: Subgroups
    other_half: bool = False
    only: nw.Expr | None = None  # which rows to take, if not all
    cost_spec: int = 0

    @property
    def rows(self) -> Frame:
        rows = rows_of(self.tally, self.tally.main, "test")
        rows = rows.filter(~nw.col("aside")) if self.other_half else rows
        return rows if self.only is None else rows.filter(self.only)

    @property
    def is_positive(self) -> nw.Expr:
        return among(text("label"), [v for v, kind in self.tally.meanings.classes.items() if kind])

    @property
    def cases(self) -> nw.Expr:
        return self.tally.layout.cases

    @property
    def weight(self) -> nw.Expr:
        cases = self.cases.cast(nw.Float64)
        return cases * nw.col("w") if self._is_weighted else cases

    @property
    def _is_weighted(self) -> bool:
        """False if all cases have one weight and price, as the other sums then take each as 1."""
        return bool(self.tally.layout.weight) and not self.tally.are_alike(self.cost_spec)

    def extents(self) -> list[dict[str, Any]]:
        """Each set's cases, people and weight. No decision changes them, so they are cached."""
        key, known = (self.subgroups.named, self.other_half, self._is_weighted), self.tally.extents
        if key not in known:
            columns = {"cases": nw.col("cases"), **_sums("weight", nw.lit(True), nw.col("weight"))}
            of_row = {"cases": self.cases, "weight": self.weight}
            known[key] = self.totals(of_row, lambda _: columns)
        return known[key]

    def totals(self, of_row: Columns, of_person: Callable[[bool], Columns]) -> list[dict[str, Any]]:
        """For each set, the sums over its people, and their number as `units`.

        `of_person` works on each person's sums of `of_row`, and is told if the set is everyone.
        """
        table, rows = self.tally.layout.table, self.rows
        found: list[dict[str, Any]] = [{} for _ in range(self.subgroups.set_count)]
        for group, place_of in self._sets():
            columns = {"units": nw.lit(1, nw.Int64), **of_person(EVERYONE in place_of.values())}
            each = rows.select("person", grp=group, **of_row).group_by("grp", "person")
            people = each.agg(nw.col(name).sum() for name in of_row)
            sums = people.select("grp", **columns).group_by("grp").agg(nw.col(*columns).sum())
            for raw, *values in table.fetch(sums):
                if raw in place_of:
                    found[place_of[raw]] = dict(zip(columns, values, strict=True))
        return found

    def _sets(self) -> Iterator[tuple[nw.Expr, dict[str, int]]]:
        """For everyone and for each axis: each row's group, and the set that each group is."""
        yield nw.lit(""), {"": EVERYONE}
        for _, group, own in grouping(self.tally, self.subgroups):
            chosen = {place: raw for raw, place in own.items()}  # one spelling for each subgroup
            others = {raw: chosen[place] for raw, place in own.items() if chosen[place] != raw}
            if others:
                group = group.replace_strict(others, default=group, return_dtype=nw.String)
            yield group, {raw: place for place, raw in chosen.items()}


def sizes(tally: Tally, subgroups: Subgroups) -> list[int]:
    return [int(found["units"]) for found in ByPerson(tally, subgroups).extents()]


def on_both_sides(tally: Tally) -> int:
    """How many people have both test and validation rows."""
    main, other = tally.main, tally.parts[-1]
    table, other_table = main.layout.table, other.layout.table
    if main is other:
        sides = {split: _is_in(main, split).cast(nw.Int32) for split in ("test", "validation")}
        each = _complete(tally, main).select("person", **sides).group_by("person")
        both = each.agg(nw.col(*sides).max()).filter(nw.col("test") + nw.col("validation") == 2)
        return int(table.fetch(both.select(nw.len()))[0][0])
    test = unique(rows_of(tally, main, "test").select("person"))
    validation = unique(rows_of(tally, other, "validation").select("person"))
    if test.implementation == validation.implementation and not test.implementation.is_duckdb():
        both = test.join(validation, on="person", how="semi")
        return int(table.fetch(both.select(nw.len()))[0][0])
    # Two DuckDB connections can't be joined.
    return len(set(table.fetch(test)) & set(other_table.fetch(validation)))


def terms(
    people: ByPerson, flags: nw.Expr, saved: nw.Expr, capacity: float | None
) -> dict[int, People]:
    """Each set's sums over people of X = Σ w · saved · (flagged − c), for a rival's flag rate c."""
    positive = people.is_positive
    cost_spec = people.tally.layout.row_rules.cost_specs[people.cost_spec]
    cells = [(label, part) for part in (flags, 1 - flags) for label in (positive, ~positive)]
    of_row = {
        name: _where(label, people.weight * part)
        for name, (label, part) in zip(CELLS, cells, strict=True)
    }
    tp, fp, fn, tn = map(nw.col, CELLS)
    if cost_spec.columns:
        stake = people.weight * saved
        of_row |= {"taken": stake * flags, "left": stake * (1 - flags)}
        taken, left = nw.col("taken"), nw.col("left")
    else:  # each further sum for each person takes a sixth more time
        a, m = cost_spec.fixed("a"), cost_spec.fixed("m")
        taken, left = tp * m - fp * a, fn * m - tn * a
    kinds = {"positive": tp + fn, "negative": fp + tn, "flagged": tp + fp, "cleared": fn + tn}
    kinds["all"] = tp + fp + fn + tn

    def of_person(is_everyone: bool) -> Columns:
        share = nw.lit(1.0 if capacity is None else capacity)
        if capacity is not None and not is_everyone:
            flagged, everyone = (kinds[kind].sum().over("grp") for kind in ("flagged", "all"))
            share = flagged / everyone
        rival = taken * (1 - share) - left * share
        columns = {f"{kind}_squared": total * total for kind, total in kinds.items()}
        for name, value in [("none", taken), ("all", rival)]:
            columns |= _sums(f"{name}_right", value > 0, value)
            columns |= _sums(f"{name}_wrong", value < 0, value)
        return columns

    def term(found: dict[str, Any], name: str) -> Term:
        return Term(right=_amounts(found, f"{name}_right"), wrong=_amounts(found, f"{name}_wrong"))

    return {
        place: People(
            int(found["units"]),
            rounded(Squares, (found[f"{kind}_squared"] for kind in KINDS)),
            term(found, "none"),
            term(found, "all"),
        )
        for place, found in enumerate(people.totals(of_row, of_person))
        if found
    }


def disputes(people: ByPerson, first: nw.Expr, second: nw.Expr, saved: nw.Expr) -> list[Disputes]:
    """Where two rules disagree, by person. One is positive if any of their disputed cases is."""
    positive, dearer = people.is_positive, second - first
    kinds = [label & (dearer * way > 0) for label in (~positive, positive) for way in (1, -1)]
    of_row = {
        f"cases{i}": _where(kind, people.cases * dearer.abs()) for i, kind in enumerate(kinds)
    }
    of_row["x"] = people.weight * saved * dearer
    x, has_positive = nw.col("x"), nw.col("cases2") + nw.col("cases3") > 0
    sides = [~has_positive & (x < 0), ~has_positive & (x > 0)]
    sides += [has_positive & (x > 0), has_positive & (x < 0)]
    columns = {name: nw.col(name) for name in of_row if name.startswith("cases")}
    for index, side in enumerate(sides):
        columns |= _sums(f"stake{index}", side, x)
    disputed = replace(people, only=dearer != 0).totals(of_row, lambda _: columns)
    disputed = [found or dict.fromkeys(columns, 0) for found in disputed]

    def stored(whole: dict[str, Any], found: dict[str, Any]) -> Disputes:
        cases: Any = [round(found[f"cases{index}"]) for index in range(4)]
        stakes: Any = [_amounts(found, f"stake{index}") for index in range(4)]
        n, units, weight = int(whole["cases"]), int(whole["units"]), _amounts(whole, "weight")
        return Disputes(n=n, cases=cases, stakes=stakes, weight=weight, units=units)

    return list(map(stored, people.extents(), disputed))


def _where(applies: nw.Expr, value: nw.Expr) -> nw.Expr:
    return nw.when(applies).then(value).otherwise(0.0)


def _sums(name: str, applies: nw.Expr, value: nw.Expr) -> dict[str, nw.Expr]:
    return {
        f"{name}_total": _where(applies, value.abs()),
        f"{name}_squares": _where(applies, value * value),
    }


def _amounts(found: dict[str, Any], name: str) -> Amounts:
    return amounts(found[f"{name}_total"], found[f"{name}_squares"])
