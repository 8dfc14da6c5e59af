"""Tables of filtered and joined rows, and the record of how many rows each step left out."""

from collections import Counter
from itertools import pairwise

from audit.inputs.filters import FilterChain, WhereClause
from audit.inputs.join import Join
from audit.inputs.join_keys import find_keys
from audit.inputs.lookup_table import LookupTable
from audit.inputs.sources import default_label
from audit.inputs.table import Frame, JoinableTable, Row, Table
from audit.records.schema import Filtered, SecondTable, Shaping
from audit.settings.model import Settings
from audit.stats.costs import Floats
from audit.text import plural, quoted, series

GROUP_OPTIONS = {"group", "cross", "protected", "discover"}


class FilteredTable(Table):
    """The rows that pass the filters, in the engine of the table that they came from."""

    def __init__(self, chain: FilterChain, added: dict[str, str] | None = None) -> None:
        """`added` has the titles of the columns that `_extended` adds."""
        self._chain, self._base = chain, chain.table
        base = self._base
        rows = self._extended(chain.apply(base.frame))
        super().__init__(base.name, list(base.header.values()), rows)
        self.header = base.header | (added or {})
        self.notes, self.unfit = list(base.notes), dict(base.unfit)
        self.missing_column_hint = base.missing_column_hint
        self.empty_cell_hint = base.empty_cell_hint
        self.expects_decimal_comma = base.expects_decimal_comma
        self._first: dict[int, Frame] = {}

    @property
    def source(self) -> Table:
        return self._base.source

    def fetch(self, query: Frame) -> list[Row]:
        return self._base.fetch(query)

    def fetch_floats(self, query: Frame) -> list[Floats]:
        return self._base.fetch_floats(query)

    def materialize(self, query: Frame) -> Frame:
        return self._base.materialize(query)

    def store_rows(self, query: Frame) -> Frame:
        return self._base.store_rows(query)

    def parse_numbers(self, frame: Frame, column: str) -> Frame:
        return self._base.parse_numbers(frame, column)

    def check(self, column: str, option: str) -> None:
        self._base.check(column, option)

    def with_row_numbers(self) -> Frame:
        """Numbered by place in the file, so that no filter or join changes the --holdout draw."""
        return self._extended(self._chain.apply(self._base.with_row_numbers()))

    def first(self, rows: int) -> Frame:
        if rows not in self._first:
            head = self._chain.apply(self._base.frame).head(rows)
            self._first[rows] = self.materialize(self._extended(head))
        return self._first[rows]

    def _extended(self, frame: Frame) -> Frame:
        return frame


class JoinedTable(FilteredTable):
    def __init__(
        self, chain: FilterChain, join: Join, unmatched: int, keyless: int, only_matched: bool
    ) -> None:
        self._join, other = join, join.lookup.table
        self._rows = join.matched if only_matched else join.joined
        taken = [c for c in join.places if not chain.table.matches(other.header[c])]
        self._theirs = {join.places[column]: column for column in taken}
        super().__init__(chain, {place: other.header[c] for place, c in self._theirs.items()})
        self.name = f"{self.name} joined with {other.name}"
        self.notes += other.notes
        if both := [quoted(other.header[c]) for c in join.places if c not in taken]:
            self.notes.append(f"Both tables have {series(both, 8)}; {chain.table.name}'s was used.")
        self.empty_cell_hint = self.empty_cell_hint or other.empty_cell_hint
        if keyless:
            self.empty_cell_hint = (
                f" The key {join.key.title} is empty in {plural(keyless, 'row')}."
            )
        if unmatched > keyless and join.label is None:
            self.empty_cell_hint = (
                f" {other.name} has no match for {plural(unmatched, 'row')}. If having no row "
                "there is itself the outcome, give that label with --absent, as in --absent 0."
            )
        for place, column in self._theirs.items():
            if column in other.unfit:
                self.unfit[place] = other.unfit[column]
            elif column in join.lookup.disagreeing:
                self.unfit[place] = "differs between the rows of one key"
            elif join.label is not None and unmatched:
                self.unfit[place] = "known only for cases with a row in the second table"

    def check(self, column: str, option: str) -> None:
        lookup = self._join.lookup
        if theirs := self._theirs.get(column):
            if theirs in lookup.disagreeing:
                raise lookup.disagreement(theirs)
            lookup.table.check(theirs, option)
            return
        super().check(column, option)
        if option not in GROUP_OPTIONS:
            for copy in set(lookup.table.matches(self.header[column])) & set(lookup.columns):
                self._join.check_copies(self._chain.apply(self._base.frame), column, copy)

    def expects_comma(self, column: str) -> bool:
        source = self._join.lookup.table if column in self._theirs else self._base
        return source.expects_decimal_comma

    def _extended(self, frame: Frame) -> Frame:
        return self._rows(frame).select(*frame.collect_schema().names(), *self._theirs)


def filter_and_join(
    tables: list[JoinableTable], other: JoinableTable | None, settings: Settings
) -> tuple[list[Table], Shaping]:
    """The filtered and joined tables, and the record of the rows left out.

    Each filter acts before the join, on every table that has its column. One that applies only to
    the second table chooses cases if the data holds the label, and otherwise chooses outcomes.
    """
    others = [] if other is None else [other]
    clauses = [WhereClause.parse(typed, [tables[0], *others]) for typed in settings.where]
    clauses = list(dict.fromkeys(clauses))
    theirs = [c for c in clauses if other and other.matches(c.name)]
    ours = [c for c in clauses if c not in theirs or tables[0].matches(c.name)]
    has_label = tables[0].matches(settings.label or default_label(tables[0]))
    choosing = [c.typed for c in theirs if c not in ours] if has_label else []
    filtered: list[Filtered] = []
    if other:
        other.missing_column_hint = ""  # --sheet and --skip-rows are not for this table
        tables = [table.for_joining() for table in tables]
        keys = [find_keys(settings.on, table, other) for table in tables]
        whole = all(key.is_whole for pair in keys for key in pair)
        lookup = LookupTable(keys[0][1], whole, FilterChain(other, theirs))
        filtered = [
            Filtered(where=clause.typed, table="join", rows=before - after)
            for clause, (before, after) in zip(theirs, pairwise(lookup.left), strict=True)
        ]
    shaped: list[Table] = []
    matches: list[int] = []
    read, all_unmatched, left_out = 0, 0, Counter[WhereClause]()
    for index, table in enumerate(tables):
        chain = FilterChain(table, ours)
        if other:
            join = Join(keys[index][0], lookup, settings)
            left, unmatched, keyless = join.count_rows(chain)
            gaps = (0, 0) if choosing else (unmatched, keyless)
            shaped.append(JoinedTable(chain, join, *gaps, only_matched=bool(choosing)))
            other.notes = []  # so that the validation table doesn't repeat them
            all_unmatched += unmatched
            matches += [] if settings.absent is None else [join.count_used_rows()]
        else:
            left, _ = chain.count_rows(chain.prepare(table.frame))
            shaped.append(FilteredTable(chain))
        read += left[0]
        left_out.update({c: a - b for c, (a, b) in zip(ours, pairwise(left), strict=True)})
    if choosing:
        filtered.append(Filtered(where=" and ".join(choosing), table="data", rows=all_unmatched))
        all_unmatched = 0
    filtered[:0] = [Filtered(where=c.typed, table="data", rows=left_out[c]) for c in ours]
    second = None
    if matches:
        rows = lookup.count_rows()
        second = SecondTable(rows=rows, unmatched=max(0, rows - sum(matches)))
    return shaped, Shaping(
        read=read,
        filtered=tuple(filtered),
        unmatched=all_unmatched if other else None,
        second_table=second,
    )
