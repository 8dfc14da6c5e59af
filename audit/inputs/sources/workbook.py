"""A sheet of a workbook, written out as CSV so that one reader serves both."""

import csv
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from audit.errors import AuditError
from audit.inputs.sources.delimited import DelimitedTable
from audit.inputs.sources.duckdb_table import read_error
from audit.inputs.sources.local_file import LocalFile
from audit.inputs.sources.workbook_errors import DoubtfulCells
from audit.inputs.table import JoinableTable
from audit.limits import MAX_WORKBOOK_BYTES
from audit.text import fold, plural, quoted, series

RECALCULATE = "Open the workbook in a spreadsheet program and save it once."


def read(file: LocalFile) -> JoinableTable:
    cells, (sheet, *others) = _sheet(file)
    copy = file.scratch / "sheet.csv"
    with copy.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows(_rows(cells))
    settings = file.settings.model_copy(update={"encoding": None})
    table = SheetTable(replace(file, path=copy, settings=settings))
    table.empty_cell_hint = " A cell with an error or an uncalculated formula holds nothing."
    table.note_doubts(DoubtfulCells.of(file.path, sheet), cells.start[1] if cells.start else 0)
    if others and settings.sheet is None:
        table.notes.append(f"Read only the first sheet of {file.name}, {quoted(sheet)}.")
        choice = series([quoted(name) for name in others], 12, "or")
        table.missing_column_hint += f" Choose another with --sheet: {choice}."
    return table


class SheetTable(DelimitedTable):
    def note_doubts(self, doubts: DoubtfulCells, left: int) -> None:
        self._uncalculated = {}
        for place, (column, title) in enumerate(self.header.items(), left):
            where = f"Column {quoted(title)} of {self.name}"
            if errors := doubts.empty.get(place):
                held = [f"{error} in {plural(n, 'cell')}" for error, n in errors.most_common()]
                self.notes.append(f"{where} holds {series(held, 3)}, read as empty.")
            if place in doubts.uncalculated:
                words = f"{where} holds formulas that were never calculated, and read as 0."
                self._uncalculated[column] = f"{words} {RECALCULATE}"
        self.notes += self._uncalculated.values()

    def check(self, column: str, option: str) -> None:
        """Refuses uncalculated formulas, but for an all-0 model or group: a report shows that."""
        if column in self._uncalculated and (
            option not in ("score", "decision", "group") or len(self.commonest(column)) > 1
        ):
            raise AuditError(self._uncalculated[column])


def _sheet(file: LocalFile) -> tuple[CalamineSheet, list[str]]:
    """The chosen sheet, and the names of all sheets with the chosen one first."""
    sheet = file.settings.sheet
    try:
        _check_size(file)
        with file.path.open("rb") as content, CalamineWorkbook.from_filelike(content) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            sheets.sort(key=lambda s: s.visible != SheetVisibleEnum.Visible)
            names = [s.name for s in sheets]
            chosen = next((n for n in names if sheet is None or fold(n) == fold(sheet)), None)
            if chosen is None:
                raise AuditError(
                    f"{file.name} has no sheet {quoted(sheet or '')}. Give --sheet one of "
                    f"{series([quoted(name) for name in names], 12, 'or')}."
                )
            cells = book.get_sheet_by_name(chosen)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise read_error(file.name, error) from None
    if min(cells.height, cells.width) < 2:
        raise AuditError(
            f"Sheet {quoted(chosen)} of {file.name} holds no table of cases. Choose a sheet with "
            f"--sheet; the workbook has {series([quoted(name) for name in names], 12)}."
        )
    return cells, sorted(names, key=lambda name: name != chosen)


def _rows(cells: CalamineSheet) -> Iterator[list[object]]:
    """The sheet's rows, with a cell that is merged down several rows repeated in each."""
    left = cells.start[1] if cells.start else 0
    starts = defaultdict(list)
    for (top, column), (bottom, _) in cells.merged_cell_ranges or ():
        if 0 <= column - left < cells.width:
            starts[top].append((column - left, bottom))
    merged: list[tuple[int, int, object]] = []
    for index, found in enumerate(cells.iter_rows()):
        row: list[object] = [int(v) if isinstance(v, float) and v % 1 == 0 else v for v in found]
        merged = [cell for cell in merged if cell[1] >= index]
        merged += [(column, bottom, row[column]) for column, bottom in starts.get(index, ())]
        for column, _, value in merged:
            row[column] = value
        yield row if any(value != "" for value in row) else []


def _check_size(file: LocalFile) -> None:
    path = file.path
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    if size > MAX_WORKBOOK_BYTES:
        raise AuditError(
            f"{file.name} unpacks to {size / 1e6:,.0f} MB; the limit for a workbook is "
            f"{MAX_WORKBOOK_BYTES / 1e6:,.0f} MB. Save the sheet as CSV, which has no limit."
        )
