"""A table, which a section's template fills cell by cell, and its layout on the page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from audit.records.schema import Named
from audit.report.charts.table_marks import Mark, Ruler

PAGE, CHART, GUTTER = 114, 34, 3  # in digits' widths
SIGNS = {"%": 1.7, ",": 0.5, ".": 0.5, " ": 0.5}


@dataclass(frozen=True)
class Cell:
    """`style` holds classes of the stylesheet."""

    text: str
    style: str = ""


class Table:
    """With a column of marks it is a chart, and its title states what it shows.

    The methods that fill it return "", so that a template can call them between `{{` and `}}`.
    """

    def __init__(self, ruler: Ruler | None = None) -> None:
        self.ruler = ruler or Ruler()
        self.title_text = self.note_text = ""
        self.rows: list[tuple[str, dict[str, Cell | Mark | None]]] = []
        self._axis: str | None = None

    def title(self, caller: Callable[[], str]) -> str:
        self.title_text = caller().strip()
        return ""

    def note(self, caller: Callable[[], str]) -> str:
        self.note_text = caller().strip()
        return ""

    def row(self, style: str = "") -> str:
        """Starts a row."""
        self.rows.append((style, {}))
        return ""

    def row_for(self, subject: object) -> str:
        """Starts the row of a subgroup, with a rule where an axis starts, or else of everyone."""
        if not isinstance(subject, Named):
            return self.row("total")
        styles = ["first"] if self._axis not in (None, subject.axis) else []
        styles += [] if getattr(subject, "counted", True) else ["small"]
        self._axis = subject.axis
        return self.row(" ".join(styles))

    def cell(self, head: str, value: str | Cell | Mark | None, bad: bool = False) -> str:
        """Adds a figure or a mark to the row. A column that is None in every row is left out."""
        cell = Cell(_plain(value), "bad" if bad else "") if isinstance(value, str) else value
        self.rows[-1][1][_plain(head)] = cell
        return ""

    def words(self, head: str, text: str | None, bad: bool = False) -> str:
        """Adds words to the row. Unlike figures, they start at the left and may wrap."""
        style = "text bad" if bad else "text"
        return self.cell(head, None if text is None else Cell(_plain(text), style))

    @cached_property
    def columns(self) -> dict[str, list[Cell | Mark]]:
        heads = dict.fromkeys(head for _, cells in self.rows for head in cells)
        given = {head: [cells.get(head) for _, cells in self.rows] for head in heads}
        return {
            head: [cell or Cell("") for cell in cells]
            for head, cells in given.items()
            if any(cells)
        }

    @cached_property
    def fitted_ruler(self) -> Ruler | None:
        marks = [
            cell for cells in self.columns.values() for cell in cells if isinstance(cell, Mark)
        ]
        return self.ruler.fitted(marks) if marks else None

    @property
    def widest(self) -> int:
        """In ems. The eye can't follow a row across a few columns that are spread over a page."""
        return max(round(sum(_width(*column) for column in self.columns.items()) * 0.75), 34)

    def body(self) -> list[tuple[str, list[Cell | Mark]]]:
        """Each row's classes and cells. A page break leaves at least three rows on each side."""
        last = len(self.rows) - 1
        ends = {last: "closing", last - 1: "closing", 0: "opening", 1: "opening"}
        styles = [f"{style} {ends.get(at, '')}".strip() for at, (style, _) in enumerate(self.rows)]
        columns = self.columns.values()
        return [(style, [cells[at] for cells in columns]) for at, style in enumerate(styles)]

    def heads(self) -> list[tuple[str, str, float]]:
        """Each heading, its column's kind, and its width in percent.

        Given the widths, the PDF's layout need not measure every cell, which is slow. Where the
        page is too narrow, words wrap before figures do.
        """
        kinds = {head: _kind(cells) for head, cells in self.columns.items()}
        wanted = {head: _width(head, cells) for head, cells in self.columns.items()}
        for limit in range(60, 13, -2):
            widths = {h: w if kinds[h] == "" else min(w, limit) for h, w in wanted.items()}
            if sum(widths.values()) <= PAGE:
                break
        total = sum(widths.values())
        return [(head, kinds[head], 1000 * widths[head] // total / 10) for head in widths]


def _plain(text: str) -> str:
    """What a template has captured is escaped already, and widths are measured without that."""
    return text.striptags() if isinstance(text, Markup) else text


def _kind(cells: Sequence[Cell | Mark]) -> str:
    if any(isinstance(cell, Mark) for cell in cells):
        return "marks"
    return "text" if any(isinstance(c, Cell) and "text" in c.style for c in cells) else ""


def _width(head: str, cells: Sequence[Cell | Mark]) -> float:
    if _kind(cells) == "marks":
        return CHART
    texts = [cell.text for cell in cells if isinstance(cell, Cell)]
    in_two_lines = min(max(len(head) / 2, *map(len, head.split())) + 1, 18)
    return max(in_two_lines, *(sum(SIGNS.get(sign, 1) for sign in text) for text in texts)) + GUTTER
