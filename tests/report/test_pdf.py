"""The PDF as a reader gets it."""

import itertools
import math
import re
import subprocess
from functools import cache
from xml.etree import ElementTree

import pandas as pd
import pytest
from fontTools.ttLib import TTFont
from pypdf import PdfReader

import audit
from audit.report.style import FONTS
from tests.report.scenarios import MAKERS, branches, html_of, scenario
from tests.support import ROOT

MARGIN = 18 / 25.4 * 72


@pytest.fixture(scope="module")
def pdf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    return cache(lambda name: scenario(name).save(folder / f"{name}.pdf"))


@cache
def read(path):
    """Each page's text on one line, and the sizes of the type."""
    sizes = set()

    def note(text, page_matrix, text_matrix, _, size):
        if text.strip():
            sizes.add(round(size * math.hypot(*page_matrix[:2]) * abs(text_matrix[0]), 1))

    texts = [page.extract_text(visitor_text=note) for page in PdfReader(path).pages]
    return [" ".join(text.split()) for text in texts], sizes


def page_texts(path):
    return read(path)[0]


def test_every_page_of_the_example_says_what_it_belongs_to(pdf):
    pages = page_texts(pdf("example"))
    assert len(pages) <= 6
    assert "Model below baseline in 4/12 subgroups" in pages[0]
    assert "Where the model loses" in pages[1]
    report_id = scenario("example").to_dict()["provenance"]["report_id"]
    for number, page in enumerate(pages, 1):
        assert "Example data" in page
        assert report_id in page
        assert f"Page {number} of {len(pages)}" in page


@pytest.mark.parametrize(
    "row",
    [
        "tariff 40 47 89.4 44.7 everybody −44.7 −103.5 to −4.5 likely worse",
        "tariff 40 19 14 7 7 0.74 to 1.00 0.0232 0.2786",
        "14 of 21 (67%) 16% clearly more",
        "tariff 40 55% 30% 58% 73% † 0.36",
        "0.25 (in use) 47.6 56.0 31%",
        "inspection costly 2 1 0.95 7% 0.2222 +0.0198",
        "flips for 60 of 252 subscribers. Of those, 23 were suspicious. Its",
        "even a perfect model would have a gap of 78.8",
    ],
)
def test_the_tables_hold_the_figures(pdf, row):
    assert row.replace(" ", "") in "".join(page_texts(pdf("policy"))).replace(" ", "")


def test_sections_are_bookmarked(pdf):
    titles = [entry.title for entry in PdfReader(pdf("policy")).outline if hasattr(entry, "title")]
    assert titles[-11:] == [
        "Where the model loses, and why",
        "What it saves in each subgroup",
        "Who bears the errors",
        "Who is flagged",
        "How good the scores are",
        "The threshold",
        "What would help",
        "At other costs",
        "Policy: fail",
        "The model and its test data",
        "Data and method",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["example", "policy", "compas", "300", "two_models"])
def test_page_one_is_one_page_and_has_no_p_value(pdf, name):
    first, second, *_ = page_texts(pdf(name))
    heading = re.search("<h2>([^<]*)", html_of(scenario(name)).split('class="part"')[1])[1]
    assert second.startswith(heading)
    assert not re.search(r"\bp\b|p-value|significan", first)


@pytest.mark.slow
def test_with_very_many_subgroups_the_worst_are_listed_and_the_rest_are_pointed_to(tmp_path):
    result = branches(1100)
    pages, subgroups = page_texts(result.save(tmp_path / "a.pdf")), result.subgroups
    worst = subgroups.loc[subgroups.gain.idxmin()]
    assert len(pages) <= 9
    assert re.search(r"1,0\d\d others are left out", " ".join(pages[1:]))
    assert f"branch {worst.group} {worst.n} " in " ".join(pages[1:4])
    assert "(audit.json) holds them all" in " ".join(pages)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["example", "wordy", "two_models"])
def test_no_type_is_under_8_points(pdf, name):
    assert 8 <= min(read(pdf(name))[1]) < 9


@pytest.mark.parametrize("name", ["example", "policy", "two_models"])
def test_a_report_in_latin_letters_needs_only_the_bundled_typeface(pdf, name):
    fonts = [page["/Resources"]["/Font"].values() for page in PdfReader(pdf(name)).pages]
    names = {font.get_object()["/BaseFont"] for font in itertools.chain(*fonts)}
    assert names
    assert [name for name in names if "Source-Sans-Pro" not in name] == []


@pytest.mark.parametrize("font", FONTS.values())
def test_the_bundled_typeface_has_every_sign_that_a_report_may_print(font):
    sources = [*ROOT.glob("audit/report/**/*.py")]
    sources += [
        path for kind in ("html", "css", "jinja") for path in ROOT.glob(f"templates/**/*.{kind}")
    ]
    signs = {sign for path in sources for sign in path.read_text("utf-8") if not sign.isascii()}
    assert "†" in signs
    assert {
        sign for sign in signs if ord(sign) not in TTFont(font, lazy=True).getBestCmap()
    } == set()


def test_letter_paper(pdf):
    assert PdfReader(pdf("wordy")).pages[0].mediabox[2:] == [612, 792]


def test_a_character_that_no_font_has_is_reported(tmp_path):
    frame = pd.DataFrame({"label": [0, 1], "score": [0.1, 0.9], "team": "\U0010fffd"})
    with pytest.warns(UserWarning, match="No installed font has"):
        audit.run(frame, cost=(1, 4), group="team").save(tmp_path / "report.pdf")


@pytest.mark.integration
@pytest.mark.parametrize("name", MAKERS)
def test_no_word_leaves_the_margins_or_covers_another(pdf, name):
    boxes = subprocess.run(["pdftotext", "-bbox", pdf(name), "-"], capture_output=True, check=True)
    pages = list(ElementTree.fromstring(boxes.stdout).iterfind(".//{*}page"))
    assert pages
    for page in pages:
        words = [
            (word.text, *(float(word.get(edge)) for edge in ("xMin", "xMax", "yMin", "yMax")))
            for word in page
        ]
        edge = float(page.get("width")) - MARGIN
        assert [w for w in words if w[1] < MARGIN - 1 or w[2] > edge + 1] == []
        latin = [word for word in words if word[0].isascii()]  # marks of other scripts overlap
        assert [pair for pair in itertools.combinations(latin, 2) if overlap(*pair)] == []


def overlap(first, second):
    across = min(first[2], second[2]) - max(first[1], second[1])
    down = min(first[4], second[4]) - max(first[3], second[3])
    return across > 1 and down > 0.4 * min(first[4] - first[3], second[4] - second[3])
