"""Finding an .xlsx sheet's errors and uncalculated formulas, which are read as empty or as 0."""

import re
import zipfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

CELL = re.compile(rb'<c r="([A-Z]+)\d+"([^>]*)(?<!/)>(<f.*?)?(?:<v>([^<]*)</v>|<v ?/>)?</c>', re.S)


@dataclass
class DoubtfulCells:
    """Errors and uncalculated formulas, by the index of their column in the sheet."""

    empty: dict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    uncalculated: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, path: Path, sheet: str) -> "DoubtfulCells":
        found = cls()
        try:
            with zipfile.ZipFile(path) as archive:
                book = archive.read("xl/workbook.xml")
                xml = archive.read(_member(archive, book, sheet))
        except (zipfile.BadZipFile, KeyError, ElementTree.ParseError):  # another kind of workbook
            return found
        if not re.search(rb't="e"|<f[ >]', xml):
            return found
        results = defaultdict(set)
        for letters, kind, formula, value in (cell.groups(b"") for cell in CELL.finditer(xml)):
            if b't="e"' in kind:
                found.empty[_place(letters)][value.decode(errors="replace")] += 1
            elif formula and not value and b't="str"' not in kind:
                found.empty[_place(letters)]["a formula with no result"] += 1
            elif formula:
                results[_place(letters)].add(value)
        # A program that writes formulas without working them out asks Excel to, and stores 0.
        if b'fullCalcOnLoad="1"' in book:
            found.uncalculated = {place for place, values in results.items() if values == {b"0"}}
        return found


def _member(archive: zipfile.ZipFile, book: bytes, sheet: str) -> str:
    sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    ids = {s.get("name"): value for s in sheets for key, value in s.items() if key.endswith("}id")}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {link.get("Id"): link.get("Target", "") for link in links}[ids[sheet]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _place(letters: bytes) -> int:
    return sum((code - 64) * 26**power for power, code in enumerate(reversed(letters))) - 1
