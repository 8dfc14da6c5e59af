"""CSV and similar files, read strictly and as text: no row is skipped and no type is guessed."""

import csv
import gzip
import itertools
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

import duckdb

from audit.errors import AuditError
from audit.inputs.sources import delimited_header
from audit.inputs.sources.delimited_header import Header
from audit.inputs.sources.duckdb_table import (
    DuckTable,
    connect,
    literal,
    path_literal,
    read_error,
    run_stoppably,
)
from audit.inputs.sources.local_file import LocalFile
from audit.inputs.table import JoinableTable, positional
from audit.text import fold, plural, quoted

HEAD_LINES = 100
LONGEST_LINE = 2_000_000
MAYBE_BLANK = "A row may be blank"
MOST_REJECTS = 100
FAULTS = {
    "TOO MANY COLUMNS": "too many fields: the header has {width}",
    "MISSING COLUMNS": "too few fields: the header has {width}",
    "LINE SIZE OVER MAXIMUM": f"more than {LONGEST_LINE:,} bytes, or a quote that is not closed",
}


def read(file: LocalFile) -> JoinableTable:
    return DelimitedTable(file)


class DelimitedTable(DuckTable):
    """DuckDB reads a regular UTF-8 file in place, and any other through a regular copy."""

    def __init__(self, file: LocalFile) -> None:
        name, skip_rows = file.name, file.settings.skip_rows
        self.name, self._file, self._copy = name, file, file.scratch / "regular.csv"
        self._encoding = file.settings.encoding or "utf-8"
        self._skipped = skip_rows or 0
        self._escape = '"'
        self._header = self._find_header(file.names, title_rows=skip_rows is None)
        self._connection = connect(file.scratch)
        titles = [fold(title) for title in self._header.titles]
        known = (titles.index(name) for name in map(fold, file.names) if name in titles)
        self._label_index = next(known, None)
        if self._encoding != "utf-8" or self._skipped + self._header.last_line > 1:
            self._read_a_copy()
        else:
            self._read()
        cases = self._connection.sql("FROM cases")
        super().__init__(name, file.scratch, self._connection, cases, self._header.titles)
        self.expects_decimal_comma = self._header.separator == ";"
        if skip_rows is None and (above := self._header.lines_above):
            self.notes.append(f"Skipped {plural(above, 'line')} above the header of {name}.")
            self.missing_column_hint = f" Its header was taken from line {above + 1} (--skip-rows)."

    def recover(self, error: duckdb.Error) -> None:
        if not isinstance(error, duckdb.InvalidInputException):
            raise read_error(self.name, error) from None
        if self._label_index is not None and MAYBE_BLANK in str(error):
            self._label_index = None
            self._read()
        elif not self._copy.exists():
            self._read_a_copy()
        else:
            line, fault, written = self._first_reject(error)
            if self._escape == '"' and '\\"' in written:  # as Spark and MySQL write a quote
                self._escape = "\\"
                self._read()
                return
            words = FAULTS.get(fault, "a quote that is not closed")
            raise AuditError(
                f"Line {line:,} of {self.name}, {quoted(written)}, has "
                f"{words.format(width=len(self._header.titles))}. Mend or remove that line; a "
                "value that holds the separator needs quotes around it."
            ) from None

    def _first_reject(self, error: duckdb.Error) -> tuple[int, str, str]:
        """The number, fault and text of the first bad line. Only a faulty file is read again."""
        try:
            self._connection.execute("DROP TABLE IF EXISTS reject_errors")
            self._connection.execute("DROP TABLE IF EXISTS reject_scans")
            scan = self._scan("store_rejects = true", f"rejects_limit = {MOST_REJECTS}")
            run_stoppably(
                self._connection,
                self._connection.sql(f"SELECT count(COLUMNS(*)) FROM {scan}").fetchall,
            )
            rejects = self._connection.sql(
                """SELECT line, error_type, csv_line FROM reject_errors
                ORDER BY line, error_type <> 'UNQUOTED VALUE' LIMIT 1"""
            ).fetchall()
        except duckdb.Error:
            rejects = []
        if not rejects:
            raise read_error(self.name, error) from None
        [(line, fault, written)] = rejects
        return line, fault, written.strip().partition("\n")[0]

    @contextmanager
    def _text(self) -> Iterator[TextIO]:
        opener = gzip.open if self._file.is_gzip else open
        try:
            with opener(self._file.path, "rt", encoding=self._encoding) as lines:
                yield lines
        except UnicodeError:
            raise AuditError(
                f"{self.name} is not {self._encoding.upper()} text. Name its encoding with "
                "--encoding (often cp1252 or utf-16), or check that it is a table at all."
            ) from None
        except (gzip.BadGzipFile, EOFError, zlib.error, csv.Error) as error:
            raise read_error(self.name, error) from None

    def _find_header(self, names: list[str], title_rows: bool) -> Header:
        with self._text() as file:
            lines = iter(lambda: file.readline(LONGEST_LINE), "")
            head = itertools.islice(lines, self._skipped, self._skipped + HEAD_LINES)
            top = [line.lstrip("\ufeff") for line in head]
            header = delimited_header.find_header(top, names, title_rows)
        if header is None:
            cause = "has nothing after --skip-rows" if self._skipped else "is empty"
            raise AuditError(f"{self.name} {cause}. It needs a header and a row for each case.")
        if "\0" in "".join(header.titles):
            raise AuditError(f"{self.name} is not a text table. If it is, try --encoding utf-16.")
        if len(header.titles) < 2:
            raise AuditError(
                f"{self.name} is not a table: its header, {quoted(header.titles[0])}, has one "
                "column. Separate columns with commas, semicolons, tabs or |, and check "
                "--skip-rows."
            )
        rows = delimited_header.rows_under(header, top)
        if second := delimited_header.second_header(header, rows):
            raise AuditError(
                f"{self.name} has two header rows: line {self._skipped + second.last_line} holds "
                f"more names, {quoted(', '.join(filter(None, second.titles)))}. Give --skip-rows "
                f"{self._skipped + second.lines_above} if that line names every column that you "
                "need; otherwise make the two rows one."
            )
        return delimited_header.with_row_names(header, rows, top, self.name)

    def _read_a_copy(self) -> None:
        """Reads from a UTF-8 copy. Skipped lines are emptied, so that line numbers stay true."""
        blank = re.compile(r"(?m)^(?:[ \t\xa0\x1a,;|]+$|```(?=\s*\Z))")  # or a code fence's end
        with self._text() as source, self._copy.open("w", encoding="utf-8", newline="") as copy:
            above = itertools.islice(source, self._skipped + self._header.last_line)
            copy.writelines("\n" for _ in above)
            while block := source.read(1 << 22) + source.readline():
                copy.write(blank.sub("", block))
        self._read()

    def _read(self) -> None:
        columns = positional(len(self._header.titles))
        not_blank = " OR ".join(f"trim({column}) <> ''" for column in columns)
        if self._label_index is not None:  # spares reading unused columns until a label is blank
            # Trimming is slow, so the first letter is tried first.
            label = columns[self._label_index]
            trimmed = f"if(trim({label}) <> '', true, error('{MAYBE_BLANK}'))"
            not_blank = f"if({label} BETWEEN '!' AND '~', true, {trimmed})"
        view = f"CREATE OR REPLACE VIEW cases AS FROM {self._scan()} WHERE {not_blank}"
        self._connection.execute(view)

    def _scan(self, *options: str) -> str:
        in_place = not self._copy.exists()
        types = ", ".join(f"{column}: 'VARCHAR'" for column in positional(len(self._header.titles)))
        packing = "gzip" if in_place and self._file.is_gzip else "none"
        return f"""read_csv(
            {", ".join([path_literal(self._file.path if in_place else self._copy), *options])},
            auto_detect = false, header = {in_place}, delim = {literal(self._header.separator)},
            quote = '"', escape = {literal(self._escape)}, columns = {{{types}}},
            hive_partitioning = false, compression = '{packing}')"""
