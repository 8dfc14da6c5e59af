"""The checks that look at keys, ids and whole rows."""

import numpy as np
import polars as pl
import pytest

import audit
from audit.tasks.checks import copied_rows, repeated_people
from benchmarks import data_faults as faults
from tests.tasks.checks.support import audited, fired

CASES = faults.sound(2000)
ROW = pl.int_range(pl.len())


def test_encounters_are_not_counted_as_thousands_of_cases(case_file):
    assert fired(audited(case_file("encounters")))["repeated_people"]["distinct"] == 400
    assert fired(audited(case_file("encounters"), id="encounter_id")) == {}


def test_the_stages_of_an_application_are_not_counted_as_applications(case_file):
    settings = {"decision": "status", "flagged": "Rejected", "flag_is": "adverse", "group": "sex"}
    record = audit.impact(case_file("stage_log"), **settings)._record
    assert (record.findings[0].code, record.assessment.advice) == ("repeated_people", "not_ready")
    assert "stages of one application" in record.findings[0].text


@pytest.mark.parametrize(
    ("name", "values", "fires"),
    [
        ("PatientID", ROW % 40, True),
        ("customer", ROW % 500, True),
        ("subject", ROW % 40, False),  # such as history or maths
        ("branch_id", ROW % 500, False),
        ("patient_id", pl.when(ROW % 2 == 0).then(ROW), False),
        ("patient_id", ROW * (ROW % 2), False),  # 0 stands for none
        ("patient_id", ROW % 1990, False),
    ],
)
def test_which_repeats_count(name, values, fires):
    assert ("repeated_people" in fired(audited(CASES.with_columns(values.alias(name))))) == fires


def test_a_person_with_one_train_row_and_one_test_row_is_not_repeated():
    split = pl.when(ROW < 1000).then(pl.lit("train")).otherwise(pl.lit("test"))
    assert fired(audited(CASES.with_columns(split=split, patient_id=ROW % 1000))) == {}


def test_a_long_table_is_counted_in_full_once_its_first_rows_show_a_fault(monkeypatch):
    cases, _ = faults.copied(CASES.with_columns(patient_id=ROW // 2), 0.6)
    cases = cases.sample(fraction=1, shuffle=True, seed=0)
    whole = fired(audited(cases))
    monkeypatch.setattr(repeated_people, "SCREENED_ROWS", 500)
    monkeypatch.setattr(copied_rows, "MOST_CELLS", 6 * 2000)
    monkeypatch.setattr(copied_rows, "SCREENED_CELLS", 6 * 2000)
    assert list(whole) == ["copied_rows", "repeated_people"]
    assert fired(audited(cases)) == whole


def test_copies_are_seen_in_a_validation_file_of_another_engine(tmp_path):
    CASES[:1400].select(reversed(CASES.columns)).write_parquet(tmp_path / "validation.parquet")
    result = audited(CASES[1000:], validation=tmp_path / "validation.parquet", where="score>=0")
    assert fired(result)["copied_rows"]["n"] == 400


def test_rows_that_are_equal_by_chance_are_no_copies():
    split = pl.when(ROW % 2 == 0).then(pl.lit("train")).otherwise(pl.lit("test"))
    result = audited(CASES.with_columns(pl.col("score").round(2), split=split))
    assert result._record.checks.copies.copied > 500
    assert fired(result) == {}


def test_copies_are_not_looked_for_with_counts_or_a_holdout():
    cases, _ = faults.copied(CASES)
    assert fired(audited(cases.with_columns(n=1), count="n")) == {}
    assert fired(audited(cases, holdout=0.5)) == {}


def test_the_shuffled_copies_are_those_of_real_shuffles():
    size, sets = np.array([1, 2, 5]), np.array([300, 200, 60])
    owner = np.repeat(np.arange(sets.sum()), np.repeat(size, sets))
    random, sizes = np.random.default_rng(0), np.bincount(owner)
    tested = [np.bincount(random.permutation(owner)[:600], minlength=560) for _ in range(2000)]
    copied = [each[each < sizes].sum() for each in tested]
    found = copied_rows.shuffled(size, sets, np.array([600]), np.array([0]))
    assert found.expected == pytest.approx(np.mean(copied), rel=0.01)
    assert found.variance == pytest.approx(np.var(copied), rel=0.1)


@pytest.mark.parametrize(("strays", "fires"), [(30, False), (31, True)])
def test_over_a_quarter_of_the_second_table_must_match_no_case(strays, fires):
    cases = CASES.drop("label").with_row_index("key")
    keys = [*range(45), *range(45), None, *range(5000, 4999 + strays)]
    settings = {"join": pl.DataFrame({"key": keys, "label": 1}), "on": "key", "absent": 0}
    result = audited(cases, settings, where="region=north")  # a filter makes no row a stray
    second = result._record.data.shaping.second_table
    assert (second.rows, second.unmatched) == (90 + strays, strays)
    assert ("unmatched_outcomes" in fired(result)) == fires
