"""Ways in which a report gets changed on its way to a reader."""

import io
import json
from pathlib import Path

from pypdf import PdfReader, PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from audit.records import identity, rendered_pages, stored
from audit.report.renderer import Renderer


def outcomes(ran):
    """The exit status, and the gravest outcome of each subject."""
    order = ["ok", "added", "not checked", "MISMATCH"]
    lines = [line.split(":") for line in ran.out.partition("\n\n")[0].splitlines()]
    found = sorted((order.index(outcome.strip()), subject) for subject, outcome, *_ in lines)
    return ran.status, {subject: order[rank] for rank, subject in found}


def sealed(document):
    document["provenance"]["report_id"] = identity.report_id(document)
    if document["schema"] > 1:
        document["provenance"]["checksum"] = identity.checksum(document)
    return document


def resaved(value):
    """As JavaScript would write it, and with its keys in another order."""
    if isinstance(value, dict):
        return {key: resaved(value[key]) for key in reversed(value)}
    if isinstance(value, list):
        return [resaved(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def drawn(document, path="drawn.pdf"):
    """The report of a result, whether or not it matches its id."""
    content = json.dumps(document).encode()
    Path(path).write_bytes(Renderer(stored.from_bytes(content, ""), content).draw("pdf"))
    return path


def rebuilt(pdf, document, order=None):
    """The pages of `pdf`, around another result."""
    writer, pages = PdfWriter(), PdfReader(pdf).pages
    for index in range(len(pages)) if order is None else order:
        writer.add_page(pages[index])
    writer.add_attachment("audit.json", json.dumps(document).encode())
    return saved(writer)


def saved(writer):
    writer.write("altered.pdf")
    return "altered.pdf"


def place_of(pdf, text, page=0):
    with rendered_pages.opened(Path(pdf).read_bytes(), "") as pages:
        sheet, wanted = pages.sheet(page), text.replace(" ", "")
        start = sheet.text().index(wanted)
        areas = [letter.area for letter in sheet.letters[start : start + len(wanted)]]
    left, bottom, right, top = zip(*areas, strict=True)
    return rendered_pages.Area(min(left), min(bottom), max(right), max(top)).grown(1)


def painted(pdf, operations, page=0):
    """`pdf` with more drawn on a page. /Added is a font."""
    writer = PdfWriter(clone_from=pdf)
    layer = PdfWriter().add_blank_page(*writer.pages[page].mediabox[2:])
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    entry = DictionaryObject({NameObject(key): NameObject(name) for key, name in font.items()})
    fonts = DictionaryObject({NameObject("/Added"): entry})
    layer[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    content = ContentStream(None, None)
    content.set_data(operations.encode())
    layer.replace_contents(content)
    writer.pages[page].merge_page(layer)
    return saved(writer)


def white_box(area):
    return f"1 g {area.left} {area.bottom} {area.right - area.left} {area.top - area.bottom} re f "


def picture(area):
    size = f"{area.right - area.left} 0 0 {area.top - area.bottom} {area.left} {area.bottom} cm"
    return f"q {size} BI /W 1 /H 1 /BPC 8 /CS /G ID z EI Q "


def written(text, x, y, size=9):
    return f"0 g BT /Added {size} Tf {x} {y} Td ({text}) Tj ET "


def annotated(pdf, annotation, page=0):
    writer = PdfWriter(clone_from=io.BytesIO(Path(pdf).read_bytes()))
    writer.add_annotation(page, annotation)
    return saved(writer)
