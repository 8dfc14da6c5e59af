"""`audit init`, then `audit run` with no edit, on files as modelling tools write them."""

import numpy as np
import pandas as pd
import pytest

import audit
from tests.inputs.guess.tables import confidence, scored
from tests.inputs.samples import four, lead, passed_over, sizes
from tests.support import shared

AT_HALF, AT_SEVEN_TENTHS = (65, 22, 42, 151), (39, 8, 68, 165)
ROLES = ("label", "score", "decision", "weight")
EXPORTS = {
    "control.csv": ("label", "score", None, AT_HALF),
    "scored_labels.csv": ("default", "Scored Probabilities", "Scored Labels", AT_HALF),
    "confidence.csv": ("churn", None, "prediction_label", AT_HALF),
    "both_classes.csv": ("BAD", "P_BAD1", "I_BAD", AT_HALF),
    "named_classes.csv": ("truth", ".pred_yes", ".pred_class", AT_HALF),
    "vector.csv": ("label", "probability", "prediction", AT_HALF),
    "other_decisions.csv": ("label", "score", "prediction", AT_SEVEN_TENTHS),
    "risk_band.csv": ("label", "score", None, AT_HALF),
    "dots.csv": ("label", "score", None, AT_HALF),
    "row_names.tsv": ("label", "score", None, AT_HALF),
    "backslashes.csv": ("label", "score", None, AT_HALF),
}


def export(name):
    return shared(f"inputs/exports/{name}")


def audited(tmp_path, **options):
    return audit.run(config=tmp_path / "audit.toml", **options).to_dict()


def axes(result):
    return [axis["axis"] for axis in lead(result)["axes"]]


@pytest.mark.parametrize("name", EXPORTS)
def test_the_reference_exports(guessed, tmp_path, name):
    *columns, expected = EXPORTS[name]
    settings, _ = guessed(export(name))
    assert [settings.get(key) for key in ROLES] == [*columns, None]
    result = audited(tmp_path)
    assert (four(lead(result)["overall"]), axes(result)) == (expected, ["sex", "region"])
    if columns[1]:
        assert lead(result)["overall"]["auc"] == pytest.approx(0.8426, abs=0.005)


@pytest.mark.parametrize("name", [name for name in EXPORTS if name.endswith(".csv")][:8])
def test_the_values_tell_without_the_names(guessed, name):
    frame = pd.read_csv(export(name))
    hidden = dict(zip(frame, ["ka", "lo", "mi", "nu", "po", "ru"], strict=False))
    settings, checks = guessed(frame.rename(columns=hidden))
    if name == "confidence.csv":  # prediction and outcome look alike
        assert settings.keys().isdisjoint(ROLES)
        assert '"mi"' in checks["label"] and '"nu"' in checks["label"]
    else:
        assert [settings.get(key) for key in ROLES[:3]] == list(map(hidden.get, EXPORTS[name][:3]))
        assert settings["group"] == ["ka", "lo"]


def test_a_weight_is_set_and_a_run_without_it_says_so(guessed, tmp_path):
    settings, _ = guessed(export("weighted.csv"))
    assert (settings["weight"], settings["group"]) == ("sample_weight", ["sex", "region"])
    rates = lead(audited(tmp_path))["overall"]["rates"]
    assert rates["precision"]["value"] == pytest.approx(65 / (65 + 5 * 22))
    plain = audit.run(export("weighted.csv"), cost="1,1").to_dict()
    assert plain["data"]["unused"] == [{"column": "sample_weight", "role": "weight"}]


def test_a_plain_run_names_the_decisions_that_it_did_not_use():
    plain = audit.run(export("other_decisions.csv"), cost="1,1").to_dict()
    assert plain["data"]["unused"] == [{"column": "prediction", "role": "decision"}]


def test_a_plain_run_passes_over_bands_unless_they_are_named():
    plain = audit.run(export("risk_band.csv"), cost="1,1").to_dict()
    assert passed_over(plain) == {"risk_band": "its values hold separate intervals of the score"}
    named = audit.run(export("risk_band.csv"), cost="1,1", group="risk_band").to_dict()
    assert axes(named) == ["risk_band"]


def test_a_plain_run_on_a_confidence_asks_for_a_check():
    options = {"cost": "1,1", "label": "churn", "score": "prediction_score"}
    result = audit.run(export("confidence.csv"), **options).to_dict()
    assert any("confidence" in note for note in result["data"]["notes"])
    assert result["assessment"]["status"] == "check_setup"


def test_features_alone_give_no_score(guessed):
    settings, checks = guessed(export("no_model.csv"))
    assert [settings.get(key) for key in ROLES] == ["label", None, None, None]
    assert "no column looks like a model's score or decisions" in checks["score"]


def test_narrow_scores_get_a_threshold_among_them(guessed, tmp_path):
    guessed(export("narrow.csv"))
    assert 0.49 < lead(audited(tmp_path))["threshold"]["value"] < 0.51


def test_dots_are_missing_numbers(guessed, tmp_path):
    guessed(export("dots.csv"))
    assert sizes(audited(tmp_path, group="age:30,50"))["(missing)"] == 9


def worded(values, no, yes):
    return np.where(values, yes, no)


CASES = scored(400, seed=3)
LABEL, SCORE, SAID = CASES.label, CASES.score, CASES.said
REST, SURE = (1 - SCORE).round(4), confidence(CASES)
# Each tool's columns, then the label, score and decision among them.
TOOLS = {
    "DataRobot": (
        {
            "plan": worded(LABEL, "stay", "leave"),
            "plan_leave_PREDICTION": SCORE,
            "plan_stay_PREDICTION": REST,
            "plan_PREDICTION": worded(SAID, "stay", "leave"),
            "THRESHOLD": 0.5,
            "POSITIVE_CLASS": "leave",
        },
        ("plan", "plan_leave_PREDICTION", "plan_PREDICTION"),
    ),
    "Weka": (
        {
            "inst#": CASES.index + 1,
            "actual": worded(LABEL, "1:good", "2:bad"),
            "predicted": worded(SAID, "1:good", "2:bad"),
            "error": worded(SAID != LABEL, "", "+"),
            "prediction": SURE,
        },
        ("actual", None, "predicted"),
    ),
    "mlr3": (
        {
            "row_ids": CASES.index + 1,
            "truth": worded(LABEL, "neg", "pos"),
            "response": worded(SAID, "neg", "pos"),
            "prob.pos": SCORE,
            "prob.neg": REST,
        },
        ("truth", "prob.pos", "response"),
    ),
    "RapidMiner": (
        {
            "Kündigung": worded(LABEL, "nein", "ja"),
            "confidence(nein)": REST,
            "confidence(ja)": SCORE,
            "prediction(Kündigung)": worded(SAID, "nein", "ja"),
        },
        ("Kündigung", "confidence(ja)", "prediction(Kündigung)"),
    ),
    "Ludwig": (
        {
            "lapsed": LABEL == 1,
            "lapsed_predictions": SAID == 1,
            "lapsed_probabilities": [[rest, p] for rest, p in zip(REST, SCORE, strict=True)],
            "lapsed_probabilities_False": REST,
            "lapsed_probabilities_True": SCORE,
            "lapsed_probability": SURE,
        },
        ("lapsed", "lapsed_probabilities_True", "lapsed_predictions"),
    ),
    "SPSS Modeler": (
        {
            "baja": worded(LABEL, "F", "T"),
            "$R-baja": worded(SAID, "F", "T"),
            "$RC-baja": SURE,
        },
        ("baja", None, "$R-baja"),
    ),
    "SPSS Modeler with propensities": (
        {
            "baja": worded(LABEL, "F", "T"),
            "$R-baja": worded(SAID, "F", "T"),
            "$RC-baja": SURE,
            "$RRP-baja": SCORE,
        },
        ("baja", "$RRP-baja", "$R-baja"),
    ),
    "SPSS Modeler's logistic node": (
        {
            "baja": worded(LABEL, "F", "T"),
            "$L-baja": worded(SAID, "F", "T"),
            "$LP-baja": SURE,
            "$LP-F": REST,
            "$LP-T": SCORE,
        },
        ("baja", "$LP-T", "$L-baja"),
    ),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_other_tools(guessed, tmp_path, tool):
    columns, expected = TOOLS[tool]
    settings, _ = guessed(CASES[["sex", "region"]].assign(**columns))
    assert [settings.get(key) for key in ROLES] == [*expected, None]
    result = audited(tmp_path)
    cells = [(1, 1), (0, 1), (1, 0), (0, 0)]
    counts = tuple(int((LABEL.eq(label) & SAID.eq(said)).sum()) for label, said in cells)
    assert (four(lead(result)["overall"]), axes(result)) == (counts, ["sex", "region"])
