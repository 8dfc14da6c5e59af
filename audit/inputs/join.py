"""`--join`: each case with the columns of its one row in the second table."""

import narwhals as nw

from audit.errors import AuditError
from audit.inputs.filters import FilterChain
from audit.inputs.join_keys import JoinKey, loose_key, quote_key
from audit.inputs.lookup_table import LookupTable
from audit.inputs.sources import DEFAULT_LABELS
from audit.inputs.table import Frame, plain_text, unique
from audit.settings.model import Settings
from audit.text import plural, quoted, series

KEY = nw.col("key")
UNMATCHED = nw.col("matched").is_null()


class Join:
    def __init__(self, key: JoinKey, lookup: LookupTable, settings: Settings) -> None:
        self.key, self.table, self.lookup = key, key.table, lookup
        width = len(self.table.header)
        # The second table's columns follow on from those of the data.
        self.places = {column: f"c{width + i}" for i, column in enumerate(lookup.columns)}
        rows = self.table.import_rows(lookup.table, lookup.rows)
        self._rows = rows.rename(self.places).with_columns(matched=nw.lit(True))
        self._absent = settings.absent
        self.label = None if settings.absent is None else self._label(settings)

    def joined(self, frame: Frame) -> Frame:
        """`frame` with the second table's columns, `key`, and `matched`, which is true or null."""
        rows = self.key.add_to(frame, self.lookup.whole).join(self._rows, on="key", how="left")
        if self.label is None:
            return rows
        place = self.places[self.label]
        absent = UNMATCHED & ~KEY.is_null()  # of a case with no key nothing is known
        label = nw.when(absent).then(nw.lit(self._absent)).otherwise(nw.col(place).cast(nw.String))
        return rows.with_columns(label.alias(place))

    def matched(self, frame: Frame) -> Frame:
        return self.joined(frame).filter(~UNMATCHED)

    def count_rows(self, chain: FilterChain) -> tuple[list[int], int, int]:
        """The rows left after each filter, and how many kept rows lack a match and a key."""
        rows = self.joined(chain.prepare(self.table.frame))
        signs = {"unmatched": UNMATCHED, "keyless": KEY.is_null()}
        if not self.lookup.whole:
            near = unique(self._rows.select(loose=loose_key(KEY))).with_columns(near=nw.lit(True))
            rows = rows.with_columns(loose=nw.when(UNMATCHED).then(KEY))
            rows = rows.with_columns(loose=loose_key(nw.col("loose")))
            rows = rows.join(near, "loose", how="left")
            signs["near"] = ~nw.col("near").is_null()
        left, found = chain.count_rows(rows, **signs)
        if found.get("near"):
            self._check_spellings(chain)
        if found["unmatched"] == left[-1]:
            ours = self._examples(rows.filter(~KEY.is_null()))
            raise AuditError(
                f"None of the {plural(left[-1], 'row')} of {self.table.name} has a match in "
                f"{self.lookup.table.name}. The key {self.key.title} holds {ours}, and "
                f"{self.lookup.key.title} holds {self._examples(self._rows)}. Check --on."
            )
        return left, found["unmatched"], found["keyless"]

    def count_used_rows(self) -> int:
        """The second table's rows that match a case of the unfiltered data."""
        theirs = self.table.import_rows(self.lookup.table, self.lookup.rows_by_key())
        keys = self.key.add_to(self.table.frame, self.lookup.whole).select("key")
        used = unique(keys.join(theirs, on="key"))
        [(rows,)] = self.table.fetch(used.select(nw.col("n").sum()))
        return int(rows or 0)

    def check_copies(self, rows: Frame, ours: str, theirs: str) -> None:
        """Raises AuditError if a column that both tables have differs between them."""
        a, b = plain_text(ours), plain_text(self.places[theirs])
        bare_a, bare_b = (each.str.replace_all(r"\.0$", "") for each in (a, b))  # 1.0 is 1
        differing = self.matched(rows).filter(nw.when(a != b).then(bare_a != bare_b))
        [(count,)] = self.table.fetch(differing.select(nw.len()))
        if count:
            raise AuditError(
                f"Both {self.table.name} and {self.lookup.table.name} have a column "
                f"{quoted(self.table.header[ours])}, and they differ in {plural(count, 'row')}. "
                "Rename or remove the one that is not to be used."
            )

    def _label(self, settings: Settings) -> str:
        other = self.lookup.table
        names = [settings.label] if settings.label else DEFAULT_LABELS
        name = next(filter(other.matches, names), None)
        if name is None or self.table.matches(name):
            role = "label" if settings.cost else "decision"
            raise AuditError(
                f"--absent gives the {role} of a case with no row in {other.name}, so the {role}, "
                f"{quoted(name or names[0])}, must be a column of that table alone. Check "
                f"--{role}, or remove --absent."
            )
        return other.find(name, "label")

    def _check_spellings(self, chain: FilterChain) -> None:
        """Raises AuditError if keys fail to match only because they are spelled differently."""
        keys = self.key.add_to(self.table.frame, whole=False).select("key")
        spare = self._rows.select("key").join(keys, on="key", how="anti")
        spellings = spare.select(loose=loose_key(KEY), theirs=KEY).group_by("loose")
        pairs = (
            self.joined(chain.apply(self.table.frame))
            .filter(UNMATCHED)
            .select("key", loose=loose_key(KEY))
            .join(spellings.agg(nw.col("theirs").min()), on="loose")
        )
        pairs = self.table.materialize(pairs)
        for key, _, theirs in self.table.fetch(pairs.sort("key").head(1)):
            [(count,)] = self.table.fetch(pairs.select(nw.len()))
            raise AuditError(
                f"The two tables write their keys differently: {self.key.title} has "
                f"{quote_key(key)} where {self.lookup.key.title} has {quote_key(theirs)}. That "
                f"leaves {plural(count, 'row')} without a match. Export the keys alike in both, "
                "as text."
            )

    def _examples(self, rows: Frame) -> str:
        keys = self.table.fetch(rows.select("key").sort("key").head(3))
        listed = series(list(dict.fromkeys(quote_key(key) for (key,) in keys)))
        return f"values such as {listed}" if keys else "nothing"
