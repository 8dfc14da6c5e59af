"""What `init` sets, and what it leaves open."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import audit
from audit.inputs.first_rows import SAMPLE_ROWS
from audit.inputs.guess.sampled_rows import FileSample
from audit.inputs.sources import open_table
from audit.settings.model import Settings, checked
from tests.inputs.guess.tables import confidence, scored
from tests.support import shared


def plain(rows=600):
    return scored(rows).drop(columns="said")


@pytest.mark.parametrize("order", ["ka", "lo", "split"])
def test_a_long_sorted_file(guessed, order):
    frame = plain(3 * SAMPLE_ROWS).rename(columns={"label": "ka", "score": "lo"})
    frame["split"] = np.where(frame.index % 10, "test", "validation")
    settings, _ = guessed(frame.sort_values(order))
    assert [settings[key] for key in ("label", "score", "candidates")] == ["ka", "lo", "fine"]
    assert (settings["group"], "holdout" in settings) == (["sex", "region"], False)


def test_a_long_file_gives_the_same_sample_each_time(tmp_path):
    path = tmp_path / "long.parquet"
    rows = "SELECT range AS id, range % 2 AS label FROM range(500000)"
    duckdb.sql(rows).write_parquet(str(path), row_group_size=10_000)  # parts for several threads

    def drawn():
        with open_table(path, checked(Settings, {"cost": "1,1"})) as table:
            return FileSample.of(table).rows

    first = drawn()
    assert first == drawn()
    tenths = np.bincount([int(row[0]) // 50_000 for row in first])
    assert tenths == pytest.approx([SAMPLE_ROWS / 10] * 10, rel=0.1)


def test_a_long_file_of_few_distinct_rows_keeps_its_shares(guessed):
    frame = scored(3 * SAMPLE_ROWS).drop(columns="score").rename(columns={"said": "prediction"})
    settings, _ = guessed(frame)
    assert (settings["label"], settings["decision"]) == ("label", "prediction")
    assert settings["group"] == ["sex", "region"]


@pytest.mark.parametrize(("spread", "taken"), [(1.0, [None, None]), (1.8, ["ka", "lo"])])
def test_a_fit_with_nothing_to_back_it_gets_both_readings(guessed, spread, taken):
    frame = scored(spread=spread).drop(columns="said")
    settings, checks = guessed(frame.rename(columns={"label": "ka", "score": "lo"}))
    assert [settings.get("label"), settings.get("score")] == taken
    assert '"ka" may instead be a decision, and "lo" an input' in checks["label"]
    assert "score" in settings or '"lo"' in checks["score"]


@pytest.mark.parametrize("mark", [lambda f: 1 - f.lo, lambda f: f.lo > 0.5])
def test_a_weak_fit_is_enough_beside_another_output(guessed, mark):
    frame = scored(spread=1.0).drop(columns="said").rename(columns={"label": "ka", "score": "lo"})
    settings, checks = guessed(frame.assign(mi=mark))
    assert (settings["label"], settings["score"], "label" in checks) == ("ka", "lo", False)


def test_an_unnamed_outcome_and_its_mirror_are_a_question(guessed):
    frame = plain().rename(columns={"label": "ka"})
    settings, checks = guessed(frame.assign(ka=1 - frame.ka, lo=np.where(frame.ka, "lost", "kept")))
    assert "label" not in settings
    assert '"ka"' in checks["label"] and '"lo"' in checks["label"]


def test_a_score_that_falls_with_risk_is_never_turned_round(guessed):
    settings, checks = guessed(plain().assign(score=lambda f: (850 - 500 * f.score).round()))
    assert ("lower_is_flagged" in settings, settings["holdout"]) == (False, 0.5)
    assert "positive cases score lower" in checks["lower_is_flagged"]


@pytest.mark.parametrize("words", [(0, 1), ("no", "yes")])
def test_a_backward_model_keeps_the_probability_named_for_the_positive_class(guessed, words):
    frame = plain().assign(label=lambda f: np.array(words)[f.label], p1=lambda f: 1 - f.score)
    settings, checks = guessed(frame.rename(columns={"score": "p0"}))
    assert (settings["score"], "lower_is_flagged" in settings) == ("p1", False)
    assert '"p0"' in checks["score"]


def test_a_confidence_at_another_threshold_is_no_risk(guessed):
    frame = plain().assign(prediction=lambda f: (f.score >= 0.3).astype(int))
    settings, checks = guessed(
        frame.assign(score=frame.score.where(frame.prediction == 1, 1 - frame.score))
    )
    assert (settings["decision"], "score" in settings) == ("prediction", False)
    assert "not a risk" in checks["score"]


def test_a_bureau_score_among_other_inputs_is_not_taken_for_the_model(guessed):
    frame = plain().assign(credit_score=lambda f: (850 - 500 * f.pop("score")).round())
    settings, checks = guessed(frame.assign(income=frame.index * 7.5))
    assert "score" not in settings
    assert '"credit_score"' in checks["score"]


def test_two_models_are_a_question(guessed):
    frame = plain().rename(columns={"score": "prob_a"})
    noise = np.random.default_rng(1).uniform(0.9, 1, len(frame))
    settings, checks = guessed(frame.assign(prob_b=frame.prob_a * noise))
    assert "score" not in settings
    assert all(word in checks["score"] for word in ("prob_a", "prob_b", "audit compare"))


def test_two_sets_of_decisions_are_a_question(guessed):
    settings, checks = guessed(scored().assign(called=lambda f: f.score > 0.7))
    assert ("decision" in settings, settings["group"]) == (False, ["sex", "region"])
    assert '"said"' in checks["decision"] and '"called"' in checks["decision"]


@pytest.mark.parametrize(
    ("name", "words", "doubted"),
    [("approved", (1, 0), True), ("decision", ("pass", "refer"), True), ("called", (0, 1), False)],
)
def test_the_outcomes_never_choose_which_decision_is_the_flag(guessed, name, words, doubted):
    frame = scored().assign(said=lambda f: np.array(words)[f.said]).rename(columns={"said": name})
    settings, checks = guessed(frame)
    assert (settings["decision"], "flagged" in settings) == (name, False)
    assert ("flagged" in checks) == doubted


def test_a_decision_called_label_is_not_the_outcome(guessed):
    settings, _ = guessed(scored().rename(columns={"label": "left", "said": "label"}))
    assert (settings["label"], settings["decision"]) == ("left", "label")


def test_an_open_key_stops_a_run_that_would_take_the_usual_name(guessed, tmp_path):
    frame = scored().assign(score=confidence).rename(columns={"label": "left", "said": "Label"})
    _, checks = guessed(frame)
    assert '"left"' in checks["label"] and "not a risk" in checks["score"]
    with pytest.raises(audit.AuditError, match="--label"):
        audit.run(config=tmp_path / "audit.toml")


def test_neither_probability_is_taken_until_the_positive_class_is_known(guessed):
    frame = plain().assign(
        label=lambda f: np.where(f.label, "cat", "dog"), rest=lambda f: 1 - f.score
    )
    settings, checks = guessed(frame.rename(columns={"score": "p"}))
    assert settings.keys().isdisjoint({"positive", "score"})
    assert 'higher where "label" is "cat"' in checks["score"]


def test_a_stray_value_does_not_hide_the_label(guessed):
    frame = scored().astype({"label": str}).rename(columns={"label": "left"})
    frame.loc[:4, "left"] = "unknown"
    settings, checks = guessed(frame, trial=True)
    assert settings["label"] == "left"
    assert '"unknown" in 5 rows' in checks["data"]


def test_a_label_of_three_classes_is_not_taken_for_no_outcome(guessed):
    settings, checks = guessed(scored().assign(label=lambda f: f.index % 3))
    assert (settings["label"], "positive" in settings) == ("label", False)
    assert '"0", "1" and "2"' in checks["positive"]


def test_a_patients_weight_is_a_question(guessed):
    settings, checks = guessed(plain().assign(weight=lambda f: 50 + f.index % 60))
    assert "weight" not in settings
    assert "from 50 to 109" in checks["weight"]


@pytest.mark.parametrize(("name", "is_set"), [("patient_id", True), ("branch_id", False)])
def test_an_id_that_repeats_is_set_if_it_is_a_persons(guessed, name, is_set):
    settings, checks = guessed(plain().assign(**{name: lambda f: f.index // 2}))
    assert ("id" in settings, name in checks.get("id", "")) == (is_set, not is_set)


def test_a_table_of_counts(guessed):
    settings, _ = guessed(shared("data/compas/compas_counts.csv"), trial=True)
    found = [settings[key] for key in ("label", "score", "count")]
    assert found == ["two_year_recid", "decile_score", "people"]


def test_a_table_of_totals(guessed):
    settings, checks = guessed(shared("data/berkeley/admissions.csv"), trial=True)
    assert (settings["selected"], settings["count"]) == ("admitted", "applicants")
    assert (settings["group"], checks) == (["sex", "department"], {})


@pytest.mark.parametrize(
    ("column", "words", "flagged"),
    [("hired", (0, 1), None), ("status", ("not hired", "hired"), "hired")],
)
def test_decisions_without_outcomes_set_up_an_impact_audit(cli, guessed, column, words, flagged):
    cases = scored()
    frame = pd.DataFrame({"sex": cases.sex, "veteran": cases.index % 2, "points": cases.score * 80})
    settings, checks = guessed(frame.assign(**{column: np.array(words)[cases.said]}))
    assert (settings["decision"], settings.get("flagged")) == (column, flagged)
    assert settings["group"] == ["sex", "veteran"]
    assert settings.keys().isdisjoint({"cost", "label", "score", "flag_is", "holdout"})
    assert '"favourable" or "adverse"' in checks["flag_is"]
    ran = cli("init", "cases.csv", "--config", "hiring.toml")
    assert ran.out.endswith("then: audit impact --config hiring.toml\n")


def test_an_input_is_not_taken_for_a_missing_outcome(guessed):
    frame = scored().drop(columns="label").rename(columns={"said": "prediction"})
    noise = np.random.default_rng(1).normal(0, 0.6, len(frame))
    settings, _ = guessed(frame.assign(smoker=(frame.score + noise > 0.5).astype(int)))
    assert "label" not in settings


def test_decisions_of_three_kinds_are_a_question(guessed):
    frame = plain()
    frame["decision"] = np.array(["approve", "review", "decline"])[
        np.digitize(frame.score, [0.3, 0.6])
    ]
    settings, checks = guessed(frame)
    assert ("decision" in settings, settings["group"]) == (False, ["sex", "region"])
    assert '"approve", "decline" and "review"' in checks["decision"]
    plain_run = audit.run(frame, cost="1,1").to_dict()
    assert plain_run["data"]["unused"] == [{"column": "decision", "role": "decision"}]


def test_a_file_of_many_inputs(guessed):
    random = np.random.default_rng(1)
    inputs = pd.DataFrame(np.hstack([random.random((600, 40)), random.integers(0, 2, (600, 40))]))
    frame = plain().rename(columns={"label": "ka", "score": "lo"}).join(inputs.add_prefix("x"))
    settings, _ = guessed(frame)
    assert (settings["label"], settings["score"], "decision" in settings) == ("ka", "lo", False)
