"""Invented cases whose right verdict is known."""

import json
import re
from pathlib import Path

import polars as pl
import pytest

import audit
from tests.support import summary_of

COUNTS = {"decision": "flag", "count": "cases", "group": ["unit"], "cost": "1,4"}
COUNT_FLAGS = ("--decision", "flag", "--count", "cases", "--group", "unit", "--cost", "1,4")


def findings(stored, code):
    return [finding for finding in stored["findings"] if finding["code"] == code]


def groups(subgroups):
    return [subgroup["group"] for subgroup in subgroups]


@pytest.fixture
def gate(cli, case_file):
    """Runs a case of counts under one rule, and returns the exit status and the stored result."""

    def run(name, rule, *flags):
        Path("audit.toml").write_text(f"[policy]\n{rule}\n")
        ran = cli("run", case_file(name), *COUNT_FLAGS, "--format", "json", *flags)
        return ran.status, json.loads(Path("reports", f"{name}.json").read_bytes())

    return run


def test_skewed_scores_are_as_sound_as_their_ranks(case_file):
    frame = pl.read_csv(case_file("skewed_scores"))
    skewed, ranked = (
        audit.run(each, cost="1,4", holdout=0.5).to_dict()
        for each in (case_file("skewed_scores"), frame.with_columns(pl.col("score").rank()))
    )
    for stored in (skewed, ranked):
        assert stored["assessment"]["answers"]["overall"] == "ok"
        assert stored["assessment"]["status"] == "no_problem_found"
    gains = [stored["structures"][0]["overall"]["gain"] for stored in (skewed, ranked)]
    assert gains[0] == pytest.approx(gains[1], rel=0.1)


def test_a_perfect_model_is_worth_using_under_a_small_capacity(case_file):
    stored = audit.run(case_file("capacity_perfect"), cost="1,4", capacity="2%").to_dict()
    assert stored["assessment"]["answers"]["overall"] == "ok"


def test_a_tie_at_the_capacity_is_shared_out(case_file):
    result = audit.run(case_file("capacity_tie"), cost="1,4", capacity="10%")
    stored = result.to_dict()
    [structure] = stored["structures"]
    tied = (pl.read_csv(case_file("capacity_tie"))["score"] == 0.7).sum()
    assert structure["overall"]["tp"] + structure["overall"]["fp"] == 400
    assert structure["threshold"]["tie_share"] == pytest.approx(400 / tied)
    assert stored["assessment"]["answers"]["overall"] == "ok"
    assert stored["assessment"]["answers"]["subgroups"] == "ok"
    assert "shared out in proportion among those who tie at 0.7" in summary_of(result).terms


def test_flagging_far_over_capacity_is_a_concern(case_file):
    stored = audit.run(case_file("over_capacity"), **COUNTS, capacity="10%").to_dict()
    assert stored["structures"][0]["overall"]["flagged_share"] == 0.48
    assert findings(stored, "over_capacity")
    assert "concern" in stored["assessment"]["answers"].values()
    assert stored["assessment"]["status"] == "closer_look"
    assert stored["assessment"]["advice"] == "not_ready"


def test_help_that_reaches_few_of_one_group_is_a_concern(case_file):
    result = audit.run(case_file("uneven_reach"), **COUNTS, flag_is="favourable")
    stored = result.to_dict()
    assert stored["assessment"]["answers"]["errors"] == "concern"
    rows = stored["structures"][0]["subgroups"]
    assert groups(row for row in rows if row["unequal"]["confirmed"]) == ["poor"]
    assert shows(result, "4", "14")


def shows(result, *percentages):
    """Whether page one's words hold these whole percentages."""
    page = summary_of(result)
    text = " ".join(map(str, [page.headline, page.plain, *page.questions])).replace(".0%", "%")
    return set(percentages) <= set(re.findall(r"([\d.]+)%", text))


def test_layoffs_of_5_against_2_percent_are_not_approved(case_file):
    result = audit.impact(
        case_file("layoffs"), decision="laid_off", flag_is="adverse", count="people", group=["age"]
    )
    assessment = result.to_dict()["assessment"]
    assert (assessment["status"], assessment["advice"]) == ("not_enough_evidence", "not_ready")
    assert shows(result, "5", "2")


def test_the_lowest_ratio_leads(case_file):
    result = audit.impact(
        case_file("lowest_ratio"), selected="hired", count="applied", group=["unit"]
    )
    stored = result.to_dict()
    assert groups(stored["assessment"]["marked"])[0] == "small"
    assert "small" in stored["assessment"]["headline"]
    ratios = result.subgroups.set_index("group")["impact_ratio"]
    assert ratios["small"] == pytest.approx(670 / 900 / 0.9)


def test_a_group_hidden_by_pooling_is_no_pass(gate):
    status, stored = gate("hidden_by_pooling", "max_below_baseline = 0", "--merge-below", 100)
    assert status == 4
    assert stored["assessment"]["answers"]["subgroups"] == "unknown"
    assert stored["assessment"]["advice"] == "not_ready"


def test_a_likely_loss_brings_conditions(case_file):
    stored = audit.run(case_file("likely_loss"), **COUNTS | {"cost": "1,1"}).to_dict()
    assert groups(findings(stored, "likely_below")[0]["subgroups"]) == ["port"]
    assert stored["assessment"]["advice"] == "conditions"
    assert stored["assessment"]["status"] != "no_problem_found"


def test_page_one_and_the_findings_lead_with_the_same_loser(case_file):
    result = audit.run(case_file("two_losers"), **COUNTS | {"cost": "1,1"})
    stored, page = result.to_dict(), summary_of(result)
    assert groups(stored["assessment"]["marked"])[0] == "rare"
    assert re.findall(r"\b(?:rare|big)\b", f"{page.headline} {page.plain}")[0] == "rare"
    assert groups(each for f in stored["findings"] for each in f["subgroups"])[0] == "rare"


def test_scores_that_are_far_too_sure_are_miscalibrated(case_file):
    stored = audit.run(case_file("overconfident"), cost="1,1", threshold=0.5).to_dict()
    named = [each for finding in findings(stored, "miscalibrated") for each in finding["subgroups"]]
    assert groups(named) == ["west"]


@pytest.mark.parametrize(
    ("later", "expected", "worse"),
    [("quarter_2_renamed", 3, True), ("quarter_2_fewer_positives", 0, False)],
)
def test_worse_is_about_the_model(gate, case_file, tmp_path, later, expected, worse):
    previous = audit.run(case_file("quarter_1"), **COUNTS).save(tmp_path / "earlier.json")
    status, stored = gate(later, "max_worse = 0", "--previous", previous)
    assert status == expected
    assert (stored["changes"]["overall"]["change"] == "worse") == worse
    assert not {"worse", "new_loss"} & {each["change"] for each in stored["changes"]["subgroups"]}
