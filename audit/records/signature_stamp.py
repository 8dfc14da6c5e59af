"""How a signature looks on page one. It is drawn like the report, with its fonts embedded."""

from dataclasses import dataclass
from datetime import datetime

from markupsafe import Markup

from audit.errors import AuditError
from audit.records.rendered_pages import MARGIN, Area, Sheets
from audit.records.reviewer_decision import DECISIONS
from audit.report.pdf import load_weasyprint, loaded_fonts
from audit.report.style import COLOURS, FAMILY, FONTS
from audit.text import shorten

SIDE = 51  # the pages' side margin
CUT = "… (in full in the signature’s details)"
FACE = Markup('@font-face {{ font-family: "{}"; font-weight: {}; src: url("{}") }}')
PAGE = Markup("""<html lang="en"><style>{faces}
@page {{ size: {width}pt {height}pt; margin: 0 }}
body {{ margin: 0; font: 8pt/9.5pt "{family}"; color: {ink} }}
div, svg {{ position: absolute; box-sizing: border-box }}
div {{ background: white; border: 0.75pt solid {accent}; padding: 2pt 4pt }}
p {{ margin: 0; overflow-wrap: anywhere }}
b {{ font-weight: 600; color: {accent} }}
</style>{tick}<div style="{place}"><p><b>{decision}</b>{conditions}</p>
<p>Signed digitally by <b>{signer}</b> on {time:%Y-%m-%d}</p><p id="end"></p></div>""")
TICK = Markup(
    '<svg style="{}" viewBox="0 0 10 10"><path d="M1.5 5 4 8 9.5 0.8" fill="none" stroke="{}" '
    'stroke-width="1.7"/></svg>'
)


@dataclass(frozen=True)
class Stamp:
    """The signature's field takes up `field`. Its words go in `slot`."""

    field: Area
    slot: Area
    tick: Area | None

    @classmethod
    def place(cls, sheets: Sheets, decision: str, earlier: int) -> "Stamp":
        """The next free place: two in the decision box, if there is one, and two in the margin."""
        page, box = sheets.sheet(0).area, sheets.decision_box()
        clear, lines = sheets.place("decision-stamp"), sheets.place("decision-lines")
        places = []
        if box and clear and lines:
            square = sheets.place(f"tick-{decision}")
            tick = square and Area(square[0], square[1] - 8, square[0] + 9, square[1] + 1)
            right = Area(clear[0], box.bottom + 3, box.right - 3, box.top - 3)
            left = Area(box.left + 3, box.bottom + 3, clear[0] - 3, lines[1] - 3)
            places += [cls(box, right, tick), cls(box, left, tick)]
        middle = page.right / 2
        for start, end in [(middle + 2, page.right - SIDE), (SIDE, middle - 2)]:
            slot = Area(start, page.top - MARGIN + 1, end, page.top - 7)
            places.append(cls(slot, slot, None))
        if earlier >= len(places):
            raise AuditError(
                f"Page one has room for {len(places)} signatures, and holds them all. "
                "Sign a copy of the unsigned report, and file both."
            )
        return places[earlier]

    def draw(self, decision: str, conditions: str | None, signer: str, time: datetime) -> bytes:
        """A PDF the size of the field. Conditions that don't fit are cut short, and say so."""
        weasyprint = load_weasyprint()
        fetcher = weasyprint.urls.URLFetcher(allowed_protocols={"file"})
        whole = conditions or ""
        length = len(whole)
        with loaded_fonts(weasyprint) as fonts:
            while True:
                shown = whole if length == len(whole) else whole[:length].rsplit(" ", 1)[0] + CUT
                html = self._html(decision, shown, shorten(signer, 50), time)
                page = weasyprint.HTML(string=html, url_fetcher=fetcher)
                document = page.render(font_config=fonts)
                end = document.pages[0].anchors.get("end")
                fits = end and self.field.top - end[1] * 0.75 >= self.slot.bottom + 1
                if fits or not length:
                    return bytes(document.write_pdf(pdf_variant="pdf/a-3b"))
                length = length * 4 // 5

    def _html(self, decision: str, conditions: str, signer: str, time: datetime) -> str:
        faces = (
            FACE.format(FAMILY, weight, Markup(path.as_uri())) for weight, path in FONTS.items()
        )
        return PAGE.format(
            faces=Markup().join(faces),
            width=self.field.right - self.field.left,
            height=self.field.top - self.field.bottom,
            family=FAMILY,
            ink=COLOURS["ink"],
            accent=COLOURS["accent"],
            tick=TICK.format(self._css(self.tick), COLOURS["accent"]) if self.tick else "",
            place=self._css(self.slot),
            decision=f"Decision: {DECISIONS[decision]}",
            conditions=f". {conditions}" if conditions else "",
            signer=signer,
            time=time,
        )

    def _css(self, area: Area) -> str:
        return (
            f"left: {area.left - self.field.left}pt; top: {self.field.top - area.top}pt; "
            f"width: {area.right - area.left}pt; height: {area.top - area.bottom}pt"
        )
