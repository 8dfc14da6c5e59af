"""`audit init`."""

import json
import re
import tomllib
from pathlib import Path

import pytest

import audit
from tests.inputs.samples import example, lead, small


def loans():
    renamed = example().rename(columns={"label": "defaulted", "score": "pd_score"})
    return renamed.drop(columns="split")


@pytest.fixture
def init(cli):
    """The settings written for a frame, and what the command said."""

    def run(frame):
        frame.to_csv("cases.csv", index=False)
        ran = cli("init", "cases.csv")
        assert ran.status == 0, ran.err
        return tomllib.loads(Path("audit.toml").read_text("utf-8")), " ".join(ran.out.split())

    return run


def test_from_the_first_error_to_a_report(cli):
    loans().to_csv("loans.csv", index=False)
    first = ["run", "loans.csv", "--cost", "1,4", "--format", "json"]
    refused = cli(*first)
    assert refused.status == 2
    assert "audit init" in " ".join(refused.err.split())
    assert cli("init", "loans.csv").status == 0
    assert cli(*first).status == 0
    result = json.loads(Path("reports/loans.json").read_bytes())
    columns = {"label": "defaulted", "score": "pd_score"}
    by_hand = audit.run("loans.csv", cost="1,4", holdout=0.5, merge_below=5, **columns)
    assert result["structures"] == by_hand.to_dict()["structures"]
    assert lead(result)["threshold"]["source"] == "validation"


def test_the_example(init):
    settings, said = init(example())
    assert settings == {
        "data": "cases.csv",
        "cost": ["1,4"],
        "label": "label",
        "score": "score",
        "split": "split",
        "group": ["household", "reading", "region", "tariff"],
        "merge_below": 5,
    }
    assert "this is a placeholder" in said


def test_it_never_overwrites(cli):
    small().to_csv("cases.csv", index=False)
    Path("audit.toml").write_text("# mine")
    ran = cli("init", "cases.csv")
    assert (ran.status, Path("audit.toml").read_text()) == (2, "# mine")
    assert "already exists" in ran.err


def test_nothing_is_written_for_a_file_that_is_no_table(cli):
    Path("cases.csv").write_text("")
    assert (cli("init", "cases.csv").status, Path("audit.toml").exists()) == (2, False)


def test_every_commented_setting_works(init):
    init(loans())
    path = Path("audit.toml")
    path.write_text(re.sub(r'(?m)^# (\[|\w+ = |"[^"]+" = )', r"\1", path.read_text()))
    result = audit.run(config=path).to_dict()
    assert lead(result)["threshold"]["source"] == "fixed"
    assert result["policy"]["rules"][0]["rule"] == "max_below_baseline"


def test_reading_options_and_odd_names_are_kept(cli):
    frame = loans().rename(columns={"region": 'Région "a\\b"'})
    Path("Q1 données.csv").write_bytes(("Title\n" + frame.to_csv(index=False)).encode("cp1252"))
    options = ["--encoding", "cp1252", "--skip-rows", "1", "--cost", "a:2,1"]
    assert cli("init", "Q1 données.csv", "--config", "q1/audit.toml", *options).status == 0
    structure = lead(audit.run(config="q1/audit.toml").to_dict())
    assert structure["name"] == "a"
    assert 'Région "a\\b"' in [axis["axis"] for axis in structure["axes"]]


@pytest.mark.parametrize(("words", "positive"), [(("Good", "Bad"), "Bad"), (("a", "b"), None)])
def test_the_positive_word_is_guessed_only_where_it_is_plain(init, words, positive):
    settings, said = init(loans().assign(defaulted=[words[n] for n in loans().defaulted]))
    assert settings.get("positive") == positive
    assert "the label value that the model should flag" in said


def test_decisions(init):
    frame = loans().assign(predicted=lambda f: f.pd_score > 0.3).drop(columns="pd_score")
    settings, _ = init(frame)
    assert (settings["label"], settings["decision"]) == ("defaulted", "predicted")
    assert settings.keys().isdisjoint({"score", "holdout"})


def test_no_group_is_taken_for_a_missing_label(init):
    settings, said = init(loans().drop(columns="defaulted"))
    assert "label" not in settings
    assert "no column looks like it" in said


def test_other_possible_columns_are_pointed_out(init):
    settings, said = init(loans().assign(old_score=0.5, n=lambda f: f.id % 3 + 1))
    assert (settings["score"], "count" in settings) == ("pd_score", False)
    assert 'it could also be "old_score"' in said
    assert '# count = "" CHECK: it could be "n"' in said
    assert "n" not in settings["group"]


def test_columns_called_label_and_score_come_first(init):
    frame = example()
    frame.insert(0, "prior_default", frame.id % 2)
    frame.insert(0, "old_score", frame.score / 2)
    settings, _ = init(frame)
    assert (settings["label"], settings["score"]) == ("label", "score")


def test_a_fault_in_the_data_is_pointed_out(init):
    settings, said = init(loans().assign(pd_score=lambda f: f.pd_score.mask(f.index == 5)))
    assert settings["score"] == "pd_score"
    assert "--drop-incomplete" in said and "Mend what stopped the trial run" in said


def test_an_outcome_that_only_ranks_point_to_is_the_key_left_to_fill(init):
    settings, said = init(example().rename(columns={"label": "readmitted"}))
    assert ("label" in settings, settings["score"]) == (False, "score")
    assert 'it could be "readmitted"' in said and said.endswith("Fill in label, then: audit run")


def test_an_age_that_needs_bands_is_pointed_out(init):
    _, said = init(loans().assign(mileage=lambda f: f.id, AgeYears=lambda f: 18 + f.id % 60))
    assert 'AgeYears is left out until you add bands, as in "AgeYears:25,45"' in said
