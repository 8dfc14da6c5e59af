"""`audit verify`: the pages, as this release draws them and as others did."""

import copy
import json
from typing import NamedTuple

import pytest
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import FreeText, Highlight, Rectangle
from pypdf.generic import ArrayObject, FloatObject

import audit
from audit.records.rendered_pages import Area
from tests.records import pdfs
from tests.records.pdfs import annotated, drawn, outcomes, painted, place_of, rebuilt, saved, sealed
from tests.report.quick_pdfs import short_reports, whole_reports  # noqa: F401
from tests.report.situations import run, with_a_useless_channel
from tests.samples import FORMAT_1


class Report(NamedTuple):
    pdf: object
    document: dict
    headline: str
    box_page: int
    clean: str  # the outcome for its pages when nothing was done to them


@pytest.fixture(scope="module")
def current(tmp_path_factory):
    result = audit.run(cost=(1, 4), group="tariff")
    pdf, document = result.save(tmp_path_factory.mktemp("pages") / "a.pdf"), result.to_dict()
    return Report(pdf, document, document["assessment"]["headline"], 0, "ok")


@pytest.fixture
def format_1():
    document = json.loads((FORMAT_1 / "audit.json").read_bytes())
    headline = "Model below baseline in 3/11 subgroups"
    return Report(FORMAT_1 / "audit.pdf", document, headline, 5, "not checked")


@pytest.fixture(params=["current", "format_1"])
def report(request):
    return request.getfixturevalue(request.param)


def pages(ran):
    status, found = outcomes(ran)
    assert (found["Result"], found["Figures"]) == ("ok", "ok")
    return status, found["Pages"]


@pytest.mark.slow
def test_pages_out_of_order_are_caught(report, cli):
    order = [1, 0, *range(2, len(PdfReader(report.pdf).pages))]
    ran = cli("verify", rebuilt(report.pdf, report.document, order))
    assert pages(ran) == (3, "MISMATCH")
    assert "1 and 2" in ran.out


def test_a_missing_page_is_caught(report, cli):
    order = range(len(PdfReader(report.pdf).pages) - 1)
    assert pages(cli("verify", rebuilt(report.pdf, report.document, order))) == (3, "MISMATCH")


def test_the_pages_of_another_result_are_caught(current, format_1, cli):
    ran = cli("verify", rebuilt(current.pdf, format_1.document))
    assert pages(ran) == (3, "MISMATCH")
    assert "report id is missing" in ran.out


def test_one_other_number_on_a_page_is_caught(current, cli):
    shown = copy.deepcopy(current.document)
    shown["structures"][0]["subgroups"][0]["cost"] += 0.1
    assert pages(cli("verify", rebuilt(drawn(shown), current.document))) == (3, "MISMATCH")


def test_another_date_is_noticed(report, cli):
    document = copy.deepcopy(report.document)
    document["provenance"]["created"] = "2020-02-02T00:00:00Z"
    ran = cli("verify", rebuilt(report.pdf, document))
    assert pages(ran) == (3, "MISMATCH")
    assert "date (2020-02-02)" in ran.out


@pytest.mark.parametrize(
    ("key", "shown", "named"),
    [
        ("status", "no_problem_found", "status"),
        ("headline", "All is well", "headline"),
        ("next_step", "Approve it.", "next step"),
    ],
)
def test_page_one_must_hold_the_assessment_of_any_release(key, shown, named, current, cli):
    document = copy.deepcopy(current.document)
    document["provenance"]["tool_version"] = "99.0"
    other = copy.deepcopy(sealed(document))
    other["assessment"][key] = shown
    ran = cli("verify", rebuilt(drawn(other), document))
    assert pages(ran) == (3, "MISMATCH")
    assert f"does not show the result's {named}" in ran.out


@pytest.mark.slow
def test_another_releases_other_text_is_not_checked(current, cli):
    document = copy.deepcopy(current.document)
    document["provenance"]["tool_version"] = "99.0"
    other = copy.deepcopy(sealed(document))
    other["provenance"]["settings"]["words"]["cases"] = "people"
    other["provenance"]["inputs"][0]["name"] = "other.csv"
    with whole_reports():  # no text of a chart or a table may seem hidden
        ran = cli("verify", rebuilt(drawn(other), document))
    assert pages(ran) == (0, "not checked")
    assert "Not checked: the rest of the pages' text" in ran.out.splitlines()[-1]


def test_right_to_left_names_with_numbers_are_no_mismatch(cli):
    names = {"phone": "من 18 إلى 25", "F": "أنثى 1", "M": "ذكر 2"}
    frame = with_a_useless_channel().replace(names).rename(columns={"channel": "العمر"})
    result = run(frame, group="sex", cross="العمر,sex")
    document = result.to_dict()
    assert names["phone"] in document["assessment"]["next_step"]
    document["provenance"]["tool_version"] = "99.0"
    assert pages(cli("verify", drawn(sealed(document)))) == (0, "ok")
    other = copy.deepcopy(document)
    other["assessment"]["next_step"] = f"Approve it for {names['phone']}."
    assert pages(cli("verify", rebuilt(drawn(other), document))) == (3, "MISMATCH")


def test_format_1_must_show_its_count(format_1, cli):
    shown = copy.deepcopy(format_1.document)
    for subgroup in shown["structures"][0]["subgroups"]:
        subgroup["gain"] = abs(subgroup["gain"])
    shown["structures"][0]["summary"]["below_baseline"] = 0
    ran = cli("verify", rebuilt(drawn(shown), format_1.document))
    assert pages(ran) == (3, "MISMATCH")
    assert "count of subgroups below baseline" in ran.out


def relettered(area):
    words = pdfs.written("No problem was found in any of the groups", *area[:2], size=22)
    return pdfs.white_box(area) + words


COVERS = {
    "box": lambda pdf, area: painted(pdf, pdfs.white_box(area)),
    "box on a part": lambda pdf, area: painted(
        pdf, pdfs.white_box(area._replace(left=area.right - 40))
    ),
    "box and words": lambda pdf, area: painted(pdf, relettered(area)),
    "picture": lambda pdf, area: painted(pdf, pdfs.picture(area)),
    "annotation": lambda pdf, area: annotated(pdf, Rectangle(area, interior_color="ffffff")),
}


@pytest.mark.parametrize("cover", COVERS)
def test_a_covered_headline_is_caught(cover, report, cli):
    ran = cli("verify", COVERS[cover](report.pdf, place_of(report.pdf, report.headline)))
    assert pages(ran) == (3, "MISMATCH")
    assert "covered or hidden on page 1" in ran.out or "text differs" in ran.out


def test_a_highlight_is_reported_and_is_no_mismatch(report, cli):
    left, bottom, right, top = area = place_of(report.pdf, report.headline)
    corners = ArrayObject(map(FloatObject, [left, top, right, top, left, bottom, right, bottom]))
    ran = cli("verify", annotated(report.pdf, Highlight(rect=area, quad_points=corners)))
    assert pages(ran) == (0, "not checked")
    assert "an annotation lies on page 1" in ran.out


@pytest.mark.slow
def test_a_picture_or_a_mark_that_hides_no_text_is_reported(current, format_1, cli):
    beside_the_text = Area(43, 300, 48, 400)
    ran = cli("verify", painted(format_1.pdf, pdfs.picture(beside_the_text), page=1))
    assert pages(ran) == (0, "not checked")
    assert "a picture lies on page 2" in ran.out
    ran = cli("verify", painted(current.pdf, "0 g 43 300 5 100 re f", page=1))
    assert pages(ran) == (0, "not checked")
    assert "differs from what the result draws on page 2" in ran.out


def test_a_filled_decision_box_is_no_mismatch(report, cli):
    page = report.box_page
    line = place_of(report.pdf, "Conditions", page)
    area = Area(line.right + 10, line.bottom, line.right + 150, line.top + 3)
    typed = annotated(report.pdf, FreeText(text="Review in May", rect=area), page)
    ran = cli("verify", typed)
    assert pages(ran) == (0, report.clean)
    assert f"the decision box on page {page + 1} is filled in" in ran.out
    flattened = painted(report.pdf, pdfs.written("Review in May", *area[:2]), page)
    assert pages(cli("verify", flattened)) == (0, report.clean)


@pytest.mark.slow
def test_a_signing_services_page_and_envelope_id_are_no_mismatch(report, cli):
    writer = PdfWriter(
        clone_from=painted(
            report.pdf, pdfs.written("Envelope 41", 20, 775 if report.box_page else 825)
        )
    )
    writer.add_blank_page()
    last = len(writer.pages)
    ran = cli("verify", painted(saved(writer), pdfs.written("Certificate", 99, 700), last - 1))
    assert pages(ran) == (0, report.clean)
    assert f"page {last}, after the report's own {last - 1}, which are intact" in ran.out
    assert f"the added page {last}" in ran.out.splitlines()[-1]


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-256"])
def test_a_pdf_with_only_an_owner_password_opens(algorithm, current, cli):
    writer = PdfWriter(clone_from=current.pdf)
    writer.encrypt("", "owner", algorithm=algorithm)
    assert pages(cli("verify", saved(writer))) == (0, "ok")
    assert audit.load("altered.pdf").to_dict() == current.document
