"""Where an impact report says that it departs from New York City's Local Law 144."""

import re
import shlex

import pandas as pd
import pytest

import audit
from audit.report.context import ReportContext
from audit.report.formats import html
from tests.support import ROOT
from tests.tasks.lending.cases import CHANCES, DENIED, applicants
from tests.tasks.selection.tables import TOTALS

APPLICANTS = ROOT / "examples" / "applicants.csv"
SEX, RACE, BOTH = "named for sex.", "named for race or ethnicity.", "just those two together."


def text_of(result):
    return " ".join(html.for_print(ReportContext.of(result._record)).split())


@pytest.mark.parametrize(
    ("group", "cross", "lacking"),
    [
        (["Gender", "raceEthnicity"], "raceEthnicity,Gender", []),
        (["Gender"], "Gender,trace", [RACE, BOTH]),
        (["Gender", "raceEthnicity"], "Gender,raceEthnicity,trace", [BOTH]),
        (["trace"], "Gender,raceEthnicity", [SEX, RACE]),
    ],
)
def test_each_table_that_is_lacking_is_named(group, cross, lacking):
    names = {"sex": "Gender", "race": "raceEthnicity", "job": "trace"}
    table = pd.read_csv(APPLICANTS).rename(columns=names)
    text = text_of(audit.impact(table, **TOTALS, group=group, cross=cross))
    assert [each for each in (SEX, RACE, BOTH) if each in text] == lacking
    assert "test data" in text and "§5-302(b)" in text


@pytest.mark.parametrize("threshold", [None, 70])
def test_a_threshold_in_place_of_the_median_is_named(threshold):
    table = pd.DataFrame({"fit": range(100), "sex": ["female", "male"] * 50})
    options = {"score": "fit", "flag_is": "favourable", "group": "sex", "threshold": threshold}
    assert ("and here they are cut at 70" in text_of(audit.impact(table, **options))) == bool(
        threshold
    )


def test_a_review_of_estimated_groups_leaves_the_rule_out():
    assert "Local Law" in text_of(audit.impact(applicants(), group="true", **DENIED))
    assert "Local Law" not in text_of(audit.impact(applicants(), chances=CHANCES, **DENIED))


def test_the_manuals_options_make_no_handful_the_reference(cli):
    manual = (ROOT / "docs" / "impact.md").read_text("utf-8").partition("Local Law 144\n")[2]
    options = " ".join(re.findall(r"`(--(?:group|min-n) [^`]*)`", manual.partition("\n## ")[0]))
    counted = ["--selected", "hired", "--count", "applicants", "--format", "json"]
    assert cli("impact", APPLICANTS, *counted, *shlex.split(options)).status == 0
    result = audit.load("reports/applicants.json").to_dict()
    sizes = {(each["axis"], each["group"]): each["n"] for each in result["subgroups"]}
    references = [sizes[each["axis"], each["reference"]] for each in result["axes"]]
    assert result["min_n"] == 1 and len(references) == 3
    assert min(references) >= 0.02 * result["overall"]["n"]
