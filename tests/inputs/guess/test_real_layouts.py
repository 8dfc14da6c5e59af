"""`audit init` on files laid out like public ones. What it writes runs, or names one key."""

import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import audit
from tests.inputs.guess.tables import scored
from tests.inputs.samples import four, lead
from tests.support import shared


@pytest.fixture
def init(cli):
    """The settings written for a file or a frame, and the last line that the command said."""

    def run(data, *options):
        if hasattr(data, "to_csv"):
            data.to_csv("cases.csv", index=False)
            data = "cases.csv"
        ran = cli("init", data, *options)
        assert ran.status == 0, ran.err
        return tomllib.loads(written()), ran.out.splitlines()[-1]

    return run


def written():
    return Path("audit.toml").read_text("utf-8")


def fill(key, value):
    Path("audit.toml").write_text(re.sub(f"(?m)^(# )?{key} = .*", f'{key} = "{value}"', written()))


def report(cli, command):
    ran = cli(command, "--format", "json", "--name", "r")
    assert ran.status == 0, ran.err
    return json.loads(Path("reports/r.json").read_bytes())


def test_mortgage_codes(cli, init, case_file):
    settings, last = init(case_file("mortgage_codes"))
    assert last == "Check these settings, then: audit impact"
    assert (settings["group"][:2], len(settings["group"])) == (
        ["applicant_age", "derived_race"],
        12,
    )
    assert len(re.findall(r'(?m)^    # "field_\d+",$', written())) == 45
    result, cases = report(cli, "impact"), pd.read_csv(case_file("mortgage_codes"))
    decided = cases[cases.action_taken <= 3]
    assert result["overall"]["n"] == len(decided)
    assert result["overall"]["selected"] == (decided.action_taken < 3).sum()
    assert {each["axis"]: each["n"] for each in result["unknown"]} == {
        "applicant_age": (decided.applicant_age == "8888").sum(),
        "derived_race": (decided.derived_race == "Race Not Available").sum(),
    }


@pytest.mark.parametrize(
    ("name", "values"), [("disposition", (10, 20, 30)), ("outcome", ("hired", "rejected", "left"))]
)
def test_other_graded_decisions_leave_only_the_flag(cli, init, name, values):
    frame = scored()[["sex"]].assign(**{name: np.resize(values, 600)})
    assert init(frame)[1] == "Fill in flagged, then: audit impact"
    assert cli("impact").status == 2
    fill("flagged", values[1])
    assert report(cli, "impact")["overall"]["selected"] == 400


@pytest.mark.parametrize("word", ["outcome", "won"])
def test_both_sides(cli, init, case_file, word):
    frame = pd.read_csv(case_file("both_sides"))
    settings, _ = init(frame.rename(columns=lambda name: name.replace("outcome", word)))
    assert (settings["label"], settings["score"]) == (f"prob1_{word}", "prob1")
    assert ("decision" in settings, settings["group"]) == (False, ["season"])
    assert f'CHECK: it could also be "prob2_{word}"' in written()
    assert lead(report(cli, "run"))["overall"]["auc"] > 0.65


@pytest.mark.parametrize("name", ["score", "prediction", "flagged"])
def test_backward_decisions(init, case_file, name):
    frame = pd.read_csv(case_file("backward_decisions")).rename(columns={"score": name})
    settings, _ = init(frame)
    assert (settings["decision"], "flagged" in settings) == (name, False)
    assert audit.run(config="audit.toml").to_dict()["assessment"]["status"] == "check_setup"


@pytest.mark.parametrize("name", ["encounter_id", "ticket_id"])
def test_encounters(init, case_file, name):
    settings, last = init(
        pd.read_csv(case_file("encounters")).rename(columns={"encounter_id": name})
    )
    assert (settings["id"], last) == (name, "Check these settings, then: audit run")


def test_a_log_of_stages_is_not_merged_unasked(init, case_file):
    settings, last = init(case_file("stage_log"))
    assert (settings["flagged"], last) == ("Rejected", "Fill in flag_is, then: audit impact")
    assert "id" not in settings and 'CHECK: it could be "applicant_id"' in written()


def test_a_column_that_gives_the_label_away_is_no_group(init, case_file):
    assert init(case_file("outcome_as_group"))[0]["group"] == ["sex"]


@pytest.mark.parametrize(
    ("name", "keys"), [("layoffs", ["laid_off", "people"]), ("quarter_1", ["flag", "cases"])]
)
def test_a_short_table_of_counts(init, case_file, name, keys):
    settings, _ = init(case_file(name))
    assert [settings["decision"], settings["count"]] == keys


def test_an_applicants_record_is_no_outcome(init):
    settings, last = init(shared("data/boston/applications.csv"))
    assert (settings["decision"], last) == ("denied", "Fill in flag_is, then: audit impact")
    assert 'CHECK: it could also be "insurance_refused"' in written()


def test_a_second_score_is_pointed_out_though_the_first_is_repeated(init):
    cases = scored()
    decile = np.ceil(cases.score * 10).clip(1).astype(int)
    violence = (decile + cases.index % 3).clip(1, 10)
    frame = pd.concat([cases.sex, decile, violence, decile, cases.label], axis=1)
    names = ["sex", "decile_score", "v_decile_score", "decile_score", "two_year_recid"]
    settings, last = init(frame.set_axis(names, axis=1))
    assert (settings["score"], last) == ("decile_score", "Check these settings, then: audit run")
    assert 'CHECK: it could also be "v_decile_score"' in written()


def test_totals_of_denials(cli, init, case_file):
    settings, _ = init(case_file("denial_totals"))
    found = [settings[key] for key in ("selected", "count", "flag_is", "group")]
    assert found == ["denials", "applications", "adverse", ["race"]]
    ratios = {s["group"]: s["impact_ratio"] for s in report(cli, "impact")["subgroups"]}
    assert ratios["Black"] == pytest.approx(0.833, abs=0.001)


def test_totals_with_rows_that_sum_others(cli, init, case_file):
    settings, last = init(case_file("published_totals"))
    assert (settings["selected"], settings["count"]) == ("selected", "applicants")
    assert (last, cli("impact").status) == ("Fill in where, then: audit impact", 2)


def test_amounts_beside_an_outcome_are_no_table_of_totals(init):
    settings, _ = init(scored().assign(total=1000, approved=lambda f: f.index))
    assert (settings["label"], settings.keys() & {"selected", "count"}) == ("label", set())


def test_a_prediction_in_the_labels_words_waits_for_the_positive_one(init):
    cases, words = scored(), np.array(["accepted", "rejected"])
    frame = cases[["sex"]].assign(label=words[cases.label], prediction=words[cases.said])
    settings, last = init(frame)
    assert ("flagged" in settings, last) == (False, "Fill in positive, then: audit run")


def test_outcomes_in_a_second_table(cli):
    cases = scored().assign(key=lambda f: f.index)
    cases[["key", "sex", "score"]].to_csv("cases.csv", index=False)
    cases[["key", "label"]][::-1].rename(columns={"key": "Case"}).to_csv("later.csv", index=False)
    options = ["--join", "later.csv", "--on", "key=Case", "--cost", "1,1"]
    assert cli("init", "cases.csv", *options, "--config", "q1/audit.toml").status == 0
    found = four(lead(audit.run(config="q1/audit.toml").to_dict())["overall"])
    cells = [(1, 1), (0, 1), (1, 0), (0, 0)]
    assert found == tuple((cases.label.eq(y) & cases.said.eq(d)).sum() for y, d in cells)


def test_rows_without_a_match_are_pointed_out(init):
    cases = scored().assign(key=lambda f: f.index)
    cases[["key", "label"]][20:].to_csv("later.csv", index=False)
    settings, _ = init(cases[["key", "sex", "score"]], "--join", "later.csv", "--on", "key")
    assert "absent" not in settings and "CHECK: 20 rows found no match" in written()


@pytest.mark.parametrize("half", [("--join", "cases.csv"), ("--on", "sex")])
def test_half_a_join_is_refused(cli, half):
    scored().to_csv("cases.csv", index=False)
    ran = cli("init", "cases.csv", *half)
    assert (ran.status, Path("audit.toml").exists()) == (2, False)
    assert "--join" in ran.err and "--on" in ran.err
