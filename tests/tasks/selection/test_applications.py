"""`--id` names one application, whose rows are its stages."""

import json

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import audit
from tests.support import summary_of
from tests.tasks.selection.tables import by_group

REJECTED = {"decision": "status", "flagged": "Rejected", "flag_is": "adverse", "id": "key"}


def stages(seed=0, n=300):
    """Up to three stages each, in no order. Only an application's first stage has its sex."""
    random = np.random.default_rng(seed)
    key = np.repeat(np.arange(n), random.integers(1, 4, n))
    frame = pd.DataFrame({"key": key, "fit": random.random(len(key)).round(2)})
    frame["stage"] = "round " + frame.groupby("key").cumcount().astype(str)
    frame["sex"] = np.where(frame.stage == "round 0", np.where(key % 3, "f", "m"), None)
    frame["job"] = np.where(key % 2, "cook", "clerk")
    good = np.where(frame.stage == "round 2", "Hired", "Passed")
    frame["status"] = np.where(frame.fit >= 0.3, good, "Rejected")
    return frame.sample(frac=1, random_state=seed)


def expected(frame):
    each = frame.groupby("key").agg(sex=("sex", "first"), fit=("fit", "min"))
    return {sex: (int((of.fit >= 0.3).sum()), len(of)) for sex, of in each.groupby("sex")}


def counts(result):
    return {name: (s["selected"], s["n"]) for name, s in by_group(result.to_dict()).items()}


def check_stages(convert):
    frame = stages()
    for rule in (REJECTED, {"score": "fit", "threshold": 0.3, "flag_is": "favourable"}):
        result = audit.impact(convert(frame), **rule | {"id": "key"}, group="sex", within="job")
        assert counts(result) == expected(frame)


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, duckdb.from_df])
def test_an_application_is_selected_only_if_every_stage_was_favourable(convert):
    check_stages(convert)


def test_the_stage_log_counts_each_applicant_once_and_verifies(case_file, cli, tmp_path):
    options = "--decision status --flagged Rejected --flag-is adverse --group sex --id applicant_id"
    ran = cli("impact", case_file("stage_log"), *options.split(), "--name", "r")
    female, male = json.loads((tmp_path / "reports/r.json").read_bytes())["subgroups"]
    assert [(s["selected"], s["n"]) for s in (female, male)] == [(760, 2000), (1180, 2000)]
    assert (ran.status, round(female["impact_ratio"], 3)) == (0, 0.644)
    facts = " ".join(summary_of(audit.load("reports/r.json")).facts)
    assert "is one application, not a person, rejected unless every stage was favourable" in facts
    assert cli("verify", "reports/r.pdf", case_file("stage_log")).status == 0


def test_the_stage_is_no_default_group_and_every_favourable_value_is_named():
    result = audit.impact(stages().drop(columns="fit"), **REJECTED).to_dict()
    assert [axis["axis"] for axis in result["axes"]] == ["job", "sex"]
    assert [each["column"] for each in result["data"]["passed_over"]] == ["stage"]
    assert result["selection"]["values"] == ["Hired", "Passed"]


def test_a_rejection_settles_an_application_that_has_an_undecided_stage():
    status = ["Rejected", None, "Passed", None, "Passed", "Passed"]
    frame = pd.DataFrame({"key": list("aabbcc"), "sex": list("ffffmm"), "status": status})
    with pytest.raises(audit.AuditError, match=r"needs a decision.*--drop-incomplete"):
        audit.impact(frame, **REJECTED, group="sex")
    result = audit.impact(frame, **REJECTED, group="sex", drop_incomplete=True)
    assert counts(result) == {"f": (0, 1), "m": (1, 1)}
    assert result.to_dict()["data"]["dropped_rows"] == 1


def test_a_median_and_a_split_are_of_applications():
    frame = pd.DataFrame({"key": list("aaaabcde"), "sex": list("fffffmmm")})
    frame = frame.assign(fit=[2, 2, 2, 2, 4, 6, 8, 9], split=["test"] * 7 + ["train"])
    result = audit.impact(frame, score="fit", flag_is="favourable", id="key", group="sex")
    assert counts(result) == {"f": (0, 2), "m": (2, 2)}
    assert (result.to_dict()["selection"]["cut"], result.to_dict()["data"]["train_rows"]) == (5, 1)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"group": "stage"}, '"stage".* for --group, differs between the rows of'),
        ({}, {"within": "stage"}, '"stage".* differs between the rows of'),
        (
            {"split": lambda f: np.where(f.stage == "round 0", "test", "train")},
            {},
            "--split, differs",
        ),
        ({"key": lambda f: f.key.mask(f.key == 7)}, {}, "needs its application's id"),
        ({"n": 1}, {"count": "n"}, "--id makes each row a stage.*--count"),
        ({"n": 1}, {"selected": "n"}, "--id makes each row a stage.*--selected"),
        ({}, {"decision": None, "flagged": None, "score": "fit"}, "median.*--threshold"),
    ],
)
def test_what_has_no_meaning_for_an_application_is_refused(columns, options, message):
    with pytest.raises(audit.AuditError, match=message):
        audit.impact(stages().assign(**columns), **REJECTED | {"group": "sex"} | options)


def test_the_id_of_a_person_in_a_file_for_run_is_not_taken_for_an_application(tmp_path):
    (config := tmp_path / "audit.toml").write_text('cost = "1,4"\nid = "key"\ngroup = "sex"')
    with pytest.raises(audit.AuditError, match=r"names a person.*give --id on the command line"):
        audit.impact(stages(), config=config, **REJECTED | {"id": None})
    assert counts(audit.impact(stages(), config=config, **REJECTED)) == expected(stages())


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_minus_zero_is_zero_at_any_stage(convert):
    columns = {"key": [0.0, -0.0, 1, 1, 2, 2], "band": [0.0, 0.0, -0.0, 0.0, 1, 1]}
    frame = convert(pd.DataFrame(columns | {"passed": [1, 1, 1, -0.0, 1, 1]}))
    result = audit.impact(frame, decision="passed", flag_is="favourable", id="key", group="band")
    assert counts(result) == {"0": (1, 2), "1": (1, 1)}
