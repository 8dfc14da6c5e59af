"""The second table of a join, read once and cut down to one row for each key."""

import narwhals as nw

from audit.errors import AuditError
from audit.inputs.filters import FilterChain
from audit.inputs.join_keys import JoinKey, quote_key
from audit.inputs.table import Frame, count_of, plain_text, text
from audit.text import plural, quoted


class LookupTable:
    """`rows` has the column `key`, and each of the table's `columns` but the key's own."""

    def __init__(self, key: JoinKey, whole: bool, chain: FilterChain) -> None:
        self.key, self.table, self.whole = key, key.table, whole
        table = self.table
        self.columns = [column for column in table.header if column not in key.columns]
        self.left = chain.count_rows(chain.prepare(table.frame))[0] if chain.filters else []
        rows = key.add_to(chain.apply(table.frame), whole)
        rows = rows.select(*map(self._portable, self.columns), "key")
        self.rows = self._all = table.materialize(rows.filter(~nw.col("key").is_null()))
        self.disagreeing: set[str] = set()
        repeats = self.rows_by_key().filter(nw.col("n") > 1)
        if table.fetch(repeats.head(1)):
            self._merge_repeats()

    def count_rows(self) -> int:
        """The rows that the filters keep, with a key or without."""
        if self.left:
            return self.left[-1]
        return int(self.table.fetch(self.table.frame.select(nw.len()))[0][0])

    def rows_by_key(self) -> Frame:
        """Each `key`, and the number `n` of its rows."""
        return self._all.group_by("key").agg(n=nw.len())

    def disagreement(self, column: str) -> AuditError:
        value = plain_text(column)
        keys = (
            self._all.with_columns(value=value, written=text(column))
            .group_by("key")
            .agg(
                values=nw.col("value").n_unique(),
                rows=nw.len(),
                low=nw.col("written").min(),
                high=nw.col("written").max(),
            )
            .filter(nw.col("values") > 1)
        )
        [(key, _, rows, low, high)] = self.table.fetch(keys.sort("key").head(1))
        [(count,)] = self.table.fetch(keys.select(nw.len()))
        return AuditError(
            f"The key {self.key.title} repeats, and for {plural(count, 'key')} the rows differ in "
            f"column {quoted(self.table.header[column])}: {quote_key(key)} has {rows:,} rows, with "
            f"{quoted(low)} and {quoted(high)}. A case takes one row. Add a key column with "
            "another --on, or keep one row for each key with --where."
        )

    def _portable(self, column: str) -> nw.Expr:
        """The column, cast to a type that every engine has."""
        dtype = self.table.types[column]
        plain = dtype.is_integer() or dtype.is_float() or dtype == nw.Boolean
        return nw.col(column) if plain else nw.col(column).cast(nw.String)

    def _merge_repeats(self) -> None:
        plain = {f"{column}_plain": plain_text(column) for column in self.columns}
        ends = {
            f"{name}_{end}": getattr(nw.col(name), end)()
            for name in plain
            for end in ("min", "max")
        }
        one = [nw.col(column).min() for column in self.columns]
        differs = {
            f"{name}_differs": nw.col(f"{name}_min") != nw.col(f"{name}_max") for name in plain
        }
        merged = self._all.with_columns(**plain).group_by("key").agg(*one, nw.len(), **ends)
        kept: Frame = self.table.materialize(merged.select("key", *self.columns, **differs))
        totals = kept.select(nw.len(), *(count_of(nw.col(name)) for name in differs))
        [(_, *keys)] = self.table.fetch(totals)
        self.disagreeing = {column for column, n in zip(self.columns, keys, strict=True) if n}
        self.rows = kept.select(*self.columns, "key")
