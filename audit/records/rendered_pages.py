"""What each page of a PDF shows to a reader, as PDFium draws it. Lengths are in points."""

import ctypes
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

from audit.errors import AuditError

PIXELS = 1400  # along a page's longer side
MARGIN = 42  # all text but the running head and the footer lies further in
FAINT = 24  # of 255 levels of grey


class Area(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def holds(self, other: "Area") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.bottom <= other.bottom and other.top <= self.top

    def grown(self, by: float) -> "Area":
        return Area(self.left - by, self.bottom - by, self.right + by, self.top + by)


class Letter(NamedTuple):
    text: str
    area: Area
    run: int  # letters that were drawn together share it


class Sheet:
    """One page. `box` is the decision box, if the page has it."""

    def __init__(self, page: Any, box: Area | None) -> None:
        self._page, self.box = page, box
        width, height = page.get_size()
        self.area = Area(0, 0, width, height)
        self._body = self.area.grown(-MARGIN)
        self._scale = PIXELS / max(width, height)

    @cached_property
    def letters(self) -> list[Letter]:
        with closing(self._page.get_textpage()) as text:
            return [
                Letter(
                    letter,
                    Area(*text.get_charbox(index)),
                    ctypes.cast(raw.FPDFText_GetTextObject(text, index), ctypes.c_void_p).value
                    or 0,
                )
                for index in range(text.count_chars())
                if not (letter := chr(raw.FPDFText_GetUnicode(text, index))).isspace()
            ]

    def text(self, zone: str | None = None) -> str:
        """The page's text without spaces: all of it, or that of one zone."""
        return "".join(
            each.text for each in self.letters if zone is None or self.zone(each.area) == zone
        )

    def zone(self, area: Area) -> str:
        """Where a mark lies: in the decision "box", in the "margin", or else in the "body"."""
        if self.box and self.box.grown(3).holds(area):
            return "box"
        body = self._body
        across = area.left < body.right and body.left < area.right
        return "body" if across and area.bottom < body.top and body.bottom < area.top else "margin"

    def annotations(self) -> list[Area]:
        """The areas of visible annotations, so not links, closed notes or invisible signatures."""
        found = []
        for index in range(raw.FPDFPage_GetAnnotCount(self._page)):
            annotation, edges = raw.FPDFPage_GetAnnot(self._page, index), raw.FS_RECTF()
            raw.FPDFAnnot_GetRect(annotation, edges)
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            is_unseen = kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
            is_drawn = not is_unseen or raw.FPDFAnnot_HasKey(annotation, b"AP")
            raw.FPDFPage_CloseAnnot(annotation)
            left, right = sorted((edges.left, edges.right))
            bottom, top = sorted((edges.bottom, edges.top))
            if is_drawn and left < right and bottom < top:
                found.append(Area(left, bottom, right, top))
        return found

    def pictures(self) -> list[Area]:
        """The areas of bitmap images. A report has none of its own, as its charts are vectors."""
        found = []
        for picture in self._page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
            while picture.container:
                picture = picture.container
            found.append(Area(*picture.get_bounds()))
        return found

    @cached_property
    def _grey(self) -> NDArray[np.int16]:
        return self._drawn()

    def zones_unlike(self, other: "Sheet") -> set[str]:
        """The zones in which the two pages look different."""
        if self._grey.shape != other._grey.shape:
            return {"body"}
        unlike = abs(self._grey - other._grey) > FAINT
        zones = {"box": self.box.grown(3)} if self.box else {}
        found = set()
        for zone, area in (zones | {"body": self._body, "margin": self.area}).items():
            if unlike[self._pixels(area)].any():
                found.add(zone)
            unlike[self._pixels(area)] = False
        return found

    def hidden(self) -> str:
        """Text outside the decision box that can't be read.

        A letter is hidden if the page looks the same without it, if it is a speck, or if another
        is printed over it. Only a to z and digits count, as other scripts stack their letters.
        """
        shown = self._grey
        letters = [each for each in self.letters if each.text.isascii() and each.text.isalnum()]
        runs = list(self._page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))
        modes = [raw.FPDFTextObj_GetTextRenderMode(run) for run in runs]
        for run in runs:
            raw.FPDFTextObj_SetTextRenderMode(run, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        inked = abs(shown - self._drawn()) > FAINT
        for run, mode in zip(runs, modes, strict=True):
            raw.FPDFTextObj_SetTextRenderMode(run, mode)
        uppermost = np.zeros(shown.shape, np.uint64)
        for letter in letters:
            uppermost[self._pixels(letter.area)] = letter.run

        def is_legible(letter: Letter) -> bool:
            pixels = self._pixels(letter.area)
            area = letter.area  # an l in an upright axis title is flat, but long
            is_speck = area.top - area.bottom < 1.5 and area.right - area.left < 4
            if is_speck or not inked[pixels].any():
                return False
            return bool((uppermost[pixels] == letter.run).mean() > 0.3)

        return "".join(
            each.text for each in letters if self.zone(each.area) != "box" and not is_legible(each)
        )

    def _drawn(self) -> NDArray[np.int16]:
        with closing(self._page.render(scale=self._scale, grayscale=True)) as bitmap:
            return np.array(bitmap.to_numpy(), np.int16).reshape(bitmap.height, bitmap.width)

    def _pixels(self, area: Area) -> tuple[slice, slice]:
        down = (self.area.top - area.top, self.area.top - area.bottom)
        rows, columns = (
            slice(max(int(low * self._scale), 0), max(int(high * self._scale) + 1, 0))
            for low, high in (down, (area.left, area.right))
        )
        return rows, columns


class Sheets:
    """A PDF's pages."""

    def __init__(self, document: Any) -> None:
        self._document = document

    def __len__(self) -> int:
        return len(self._document)

    def sheet(self, index: int, box: Area | None = None) -> Sheet:
        return Sheet(self._document[index], box)

    def place(self, name: str) -> tuple[float, float] | None:
        """The top left corner of the element of page one that has this id."""
        target = raw.FPDF_GetNamedDestByName(self._document, name.encode())
        if not target or raw.FPDFDest_GetDestPageIndex(self._document, target) != 0:
            return None
        flags, (x, y, zoom) = [ctypes.c_int() for _ in "xyz"], [ctypes.c_float() for _ in "xyz"]
        raw.FPDFDest_GetLocationInPage(target, *flags, x, y, zoom)
        return x.value, y.value

    def decision_box(self) -> Area | None:
        """The decision box's area on page one; None if it is absent or implausibly large."""
        start, end = self.place("decision"), self.place("decision-end")
        if start and end and 0 < start[1] - end[1] < self.sheet(0).area.top / 5:
            return Area(start[0], end[1], end[0], start[1])
        return None


@contextmanager
def opened(pdf: bytes, name: str) -> Iterator[Sheets]:
    try:
        with closing(pypdfium2.PdfDocument(pdf)) as document:
            document.init_forms()
            yield Sheets(document)
    except pypdfium2.PdfiumError:
        raise AuditError(f"{name} can't be read as a PDF. Use the original report.") from None
