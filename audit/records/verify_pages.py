"""Are these the pages of this result, and what has been added to them?"""

import re
from collections import defaultdict
from collections.abc import Iterator

from audit.records import rendered_pages, verify_page_one
from audit.records.rendered_pages import Area, Sheet, Sheets
from audit.records.schema import AnyRecord
from audit.records.verify_output import IMPOSSIBLE, Check
from audit.report.renderer import Renderer
from audit.text import plural, quoted, series, shorten

FAULTS = {
    "id": "the report id is missing from {pages}",
    "number": "the page numbers are wrong on {pages}",
    "text": "the text differs from the embedded result on {pages}",
    "hidden": "text is covered or hidden on {pages}",
}
DOUBTS = {
    "annotation": "an annotation lies on {pages}",
    "picture": "a picture lies on {pages}",
    "body": "a box, a mark or a chart differs from what the result draws on {pages}",
}
ADDITIONS = {
    "box": "the decision box on {pages} is filled in",
    "margin": "the margin of {pages} has been marked",
}
Seen = dict[str, list[int]]


def check(
    pdf: bytes, name: str, record: AnyRecord, content: bytes, same_release: bool
) -> Iterator[Check]:
    try:
        redrawn = Renderer(record, content).draw("pdf")
    except IMPOSSIBLE:
        yield Check("Pages", "MISMATCH", "the result contradicts itself and can't be drawn")
        return
    with (
        rendered_pages.opened(pdf, name) as found,
        rendered_pages.opened(redrawn, name) as expected,
    ):
        numbered = re.search(r"Page\d+of(\d{1,5})", found.sheet(0).text("margin"))
        total = int(numbered[1]) if numbered else len(found)
        report_id, is_as_long = record.provenance.report_id, total == len(expected)
        seen = _survey(found, expected, total, report_id) if is_as_long or same_release else {}
        is_exact = is_as_long and "text" not in seen
        if not (is_exact or same_release):
            seen = _survey(found, None, total, report_id)
        box = (expected if is_exact else found).decision_box()
        lacking = list(verify_page_one.lacking(found.sheet(0, box).text("body"), record))
        length, drawn = len(found), len(expected)

    faults = _said(FAULTS, seen)
    if length < total or (same_release and total != drawn):
        due = drawn if same_release else total
        faults.insert(0, f"the PDF has {plural(min(length, total), 'page')} of the report's {due}")
    if lacking:
        faults.append(f"page 1 does not show the result's {series(lacking)}")
    if faults:
        yield Check("Pages", "MISMATCH", "; ".join(faults))
        return
    yield _verdict(record, total, is_exact, _said(DOUBTS, seen))
    if additions := _said(ADDITIONS, seen):
        yield Check("Added", "added", f"{'; '.join(additions)}. The original text is intact")
    if length > total:
        extra = _pages(list(range(total + 1, length + 1)))
        detail = f"{extra}, after the report's own {total}, which are intact"
        yield Check("Added", "added", detail, f"the added {extra}")


def _verdict(record: AnyRecord, total: int, is_exact: bool, doubts: list[str]) -> Check:
    if is_exact:
        known, left = f"the text of all {total} pages is what the result draws", []
    else:
        held = "status, headline and next step" if record.format_version > 1 else "main finding"
        known = (
            f"all {total} pages hold the id, and page 1 the date and the {held}, but the other "
            "text and the charts can be checked only by the release that drew them (the result "
            f"names version {quoted(shorten(record.provenance.tool_version, 20))})"
        )
        left = ["the rest of the pages' text"]
    if doubts:
        known = f"{'; '.join(doubts)}: look there yourself. Otherwise, {known}"
        left.append("what is drawn on the pages")
    return Check("Pages", "not checked" if left else "ok", known, series(left))


def _survey(found: Sheets, expected: Sheets | None, total: int, report_id: str) -> Seen:
    """The pages on which each fault, doubt and addition was seen."""
    seen: Seen = defaultdict(list)
    first_box = (expected or found).decision_box()
    for index in range(min(total, len(found))):
        box = first_box if index == 0 else None
        sheet = found.sheet(index, box)
        if not expected and not first_box:
            sheet.box = _format_1_box(sheet, report_id)
        margin = sheet.text("margin")
        kinds = set(_laid_over(sheet))
        if report_id not in sheet.text():
            kinds.add("id")
        if f"Page{index + 1}of{total}" not in margin:
            kinds.add("number")
        if expected and index < len(expected):
            kinds = _against(sheet, expected.sheet(index, box), kinds)
        elif sheet.hidden():
            kinds.add("hidden")
        for kind in kinds:
            seen[kind].append(index + 1)
    return seen


def _laid_over(sheet: Sheet) -> Iterator[str]:
    for kind, areas in [("annotation", sheet.annotations()), ("picture", sheet.pictures())]:
        for area in areas:
            # A signature by hand strays over the line.
            zone = "box" if sheet.box and sheet.box.grown(12).holds(area) else sheet.zone(area)
            yield kind if zone == "body" else zone


def _against(sheet: Sheet, drawn: Sheet, kinds: set[str]) -> set[str]:
    kept = all(_is_within(drawn.text(zone), sheet.text(zone)) for zone in ("box", "margin"))
    if not kept or sheet.text("body") != drawn.text("body"):
        return kinds | {"text"}
    unlike = sheet.zones_unlike(drawn)
    if unlike and len(sheet.hidden()) > len(drawn.hidden()):
        return kinds | {"hidden"}
    if not unlike or drawn.pictures():  # an emoji may be a picture
        kinds -= {"picture"}
    if kinds & {"annotation", "picture"}:
        unlike -= {"body"}
    return kinds | unlike


def _is_within(original: str, text: str) -> bool:
    """Whether `text` is the original with nothing but insertions."""
    rest = iter(text)
    return all(letter in rest for letter in original)


def _format_1_box(sheet: Sheet, report_id: str) -> Area | None:
    """Format 1's pages had the decision box after the policy, with nothing to mark its place."""
    found = re.search(rf"Decisiononreport{re.escape(report_id)}.*?SignatureDate", sheet.text())
    if not found:
        return None
    first, last = sheet.letters[found.start()].area, sheet.letters[found.end() - 1].area
    box = Area(first.left, last.bottom, sheet.area.right - first.left, first.top).grown(10)
    return box if box.top - box.bottom < sheet.area.top / 4 else None


def _said(sentences: dict[str, str], seen: Seen) -> list[str]:
    return [
        said.format(pages=_pages(seen[kind])) for kind, said in sentences.items() if kind in seen
    ]


def _pages(numbers: list[int]) -> str:
    return f"{'page' if len(numbers) == 1 else 'pages'} {series(list(map(str, numbers)), 8)}"
