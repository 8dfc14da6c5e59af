import json
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import config_context
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.linear_model import LinearRegression, LogisticRegression, LogisticRegressionCV
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import (
    GridSearchCV,
    RandomizedSearchCV,
    ShuffleSplit,
    StratifiedKFold,
    TunedThresholdClassifierCV,
    cross_val_score,
    cross_validate,
)
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from audit import AuditError
from audit.sklearn import compare_estimators, make_scorer
from tests.support import ROOT, page_texts

COST = {"tp": 15000, "fn": 40000, "fp": 5000}
X, Y = make_classification(400, weights=[0.8], flip_y=0.1, random_state=0)
WORDS = np.where(Y, "failed", "sound")  # the positive label sorts first
SITES = np.where(X[:, 0] > 0, "north", "south")
MODELS = {
    "linear": LogisticRegression(),
    "tree": DecisionTreeClassifier(max_depth=3, random_state=0),
}
LINEAR, TREE = MODELS.values()


class Unfittable(DummyClassifier):
    def fit(self, X, y):
        raise AssertionError("fitted before the arguments were checked")


def by_hand(truth, predicted):
    tn, fp, fn, tp = confusion_matrix(truth, predicted, labels=[0, 1]).ravel()
    total = 15000 * tp + 40000 * fn + 5000 * fp
    baseline = min(40000 * (tp + fn), 15000 * (tp + fn) + 5000 * (fp + tn))
    return {
        "cost": -total / len(truth),
        "gain": (baseline - total) / len(truth),
        "efficiency": 15000 * (tp + fn) / total,
    }


def fold_by_fold(model, metric):
    return [
        by_hand(Y[test], model.fit(X[train], Y[train]).predict(X[test]))[metric]
        for train, test in StratifiedKFold(5).split(X, Y)
    ]


def scores(labels, scorer, model=LINEAR, cv=5):
    return cross_val_score(model, X, labels, scoring=scorer, cv=cv, error_score="raise").tolist()


def compared(labels=Y, models=MODELS, **options):
    return compare_estimators(models, X, labels, **{"cost": COST} | options).to_dict()


@pytest.mark.parametrize("metric", ["cost", "gain", "efficiency"])
def test_scorers_equal_the_confusion_matrix_fold_by_fold(metric):
    assert scores(Y, make_scorer(COST, metric)) == pytest.approx(fold_by_fold(LINEAR, metric))


def test_two_prices():
    nobody = DummyClassifier().fit(X, Y)
    assert make_scorer((1, 9))(nobody, X, Y) == pytest.approx(-9 * Y.mean())
    assert make_scorer("1,9", "gain")(nobody, X, Y) == pytest.approx(1 - 10 * Y.mean())


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (WORDS, "failed"),
        (pd.Series(WORDS, dtype="category"), "failed"),
        (np.where(Y, "Yes", "No"), None),
        (Y == 1, None),
        (Y.astype(float), None),
        (1 - Y, 0),
        (2 * Y - 1, 1),
    ],
)
def test_any_spelling_of_the_labels(labels, positive):
    expected = pytest.approx(fold_by_fold(LINEAR, "efficiency"))
    assert scores(labels, make_scorer(COST, "efficiency", positive=positive)) == expected
    folds = compared(labels, positive=positive)["folds"]
    assert [fold["efficiency"] for fold in folds if fold["model"] == "linear"] == expected


def test_labels_of_minus_one_and_one_score_as_zero_and_one_do():
    assert list(scores(2 * Y - 1, make_scorer(COST))) == list(scores(Y, make_scorer(COST)))
    # Older releases of scikit-learn recode the labels so here, whatever they were.
    tuned = LogisticRegressionCV(Cs=2, cv=2, scoring=make_scorer(COST)).fit(X, Y)
    assert tuned.score(X, Y) == make_scorer(COST)(tuned, X, Y) < 0


@pytest.mark.parametrize(
    ("labels", "positive"),
    [(WORDS, None), (Y + (X[:, 0] > 1), 1), (np.where(Y, "yes", "Yes"), None)],
    ids=["no positive named", "three labels", "two spellings of one"],
)
def test_unclear_labels_are_refused(labels, positive):
    with pytest.raises(AuditError, match="positive="):
        scores(labels, make_scorer(COST, positive=positive))


@pytest.mark.parametrize(
    ("cost", "metric", "message"),
    [
        ((1, 4), "efficiency", "perfect classifier"),
        ({"tp": -1, "fp": 9, "fn": 4, "tn": 5}, "efficiency", "none below 0"),
        ((1, 4), "accuracy", "metric"),
        (["1,4", "2,1"], "cost", "one cost structure"),
        ((0, 4), "cost", "must cost more"),
    ],
)
def test_bad_scorers_are_refused(cost, metric, message):
    with pytest.raises(AuditError, match=message):
        make_scorer(cost, metric)


@pytest.mark.parametrize(("labels", "positive"), [(Y, None), (WORDS, "failed")])
def test_a_test_fold_with_one_class(labels, positive):
    def score(metric, rows):
        scorer = make_scorer(COST, metric, positive=positive)
        return scores(labels, scorer, DummyClassifier(), [(np.arange(len(Y)), rows)])[0]

    sound, failed = np.flatnonzero(Y == 0), np.flatnonzero(Y == 1)
    assert (score("cost", sound), score("gain", sound)) == (0, 0)
    assert (score("gain", failed), score("efficiency", failed)) == (-25000, 15 / 40)
    with pytest.warns(UndefinedMetricWarning):
        assert np.isnan(score("efficiency", sound))


@pytest.mark.parametrize(("labels", "positive"), [(Y, None), (Y, 1), (WORDS, "failed")])
def test_a_training_fold_with_one_class(labels, positive):
    folds = [(np.flatnonzero(Y == 0), np.arange(len(Y)))]
    found = scores(labels, make_scorer(COST, positive=positive), TREE, folds)
    assert found == pytest.approx([-40000 * Y.mean()])


@pytest.mark.parametrize("search", [GridSearchCV, RandomizedSearchCV])
@pytest.mark.filterwarnings("ignore:The total space of parameters")
def test_searches_in_several_processes(search):
    weights = [None, {"failed": 5}, {"failed": 500}]
    scorer = make_scorer(COST, "efficiency", positive="failed")
    found = search(LINEAR, {"class_weight": weights}, scoring=scorer, n_jobs=-1).fit(X, WORDS)
    models = [LogisticRegression(class_weight=w and {1: w["failed"]}) for w in weights]
    expected = [np.mean(fold_by_fold(model, "efficiency")) for model in models]
    assert found.cv_results_["mean_test_score"] == pytest.approx(expected)
    assert found.best_index_ == np.argmax(expected)


@pytest.mark.parametrize(("labels", "positive"), [(Y, None), (WORDS, "failed"), (1 - Y, 0)])
def test_threshold_tuning(labels, positive):
    thresholds = np.arange(0.05, 1, 0.1)
    tuned = TunedThresholdClassifierCV(
        LogisticRegression().fit(X, labels),
        scoring=make_scorer(COST, "gain", positive=positive),
        thresholds=thresholds,
        cv="prefit",
        refit=False,
    ).fit(X, labels)
    chances = LogisticRegression().fit(X, Y).predict_proba(X)[:, 1]
    gains = [by_hand(Y, chances >= threshold)["gain"] for threshold in thresholds]
    assert tuned.best_threshold_ == thresholds[np.argmax(gains)] < 0.4
    assert tuned.best_score_ == pytest.approx(max(gains))
    assert tuned.scoring(tuned, X, labels) == pytest.approx(max(gains))


@pytest.mark.parametrize("routing", [False, True])
def test_several_scorers_around_a_tuned_threshold(routing):
    scorers = {m: make_scorer(COST, m, positive="failed") for m in ("cost", "efficiency")}
    tuned = TunedThresholdClassifierCV(LINEAR, scoring=scorers["cost"], thresholds=9, cv=2)
    with config_context(enable_metadata_routing=routing):
        found = cross_validate(tuned, X, WORDS, scoring=scorers, cv=2, error_score="raise")
    least = 15000 * np.array([Y[test].mean() for _, test in StratifiedKFold(2).split(X, WORDS)])
    assert found["test_efficiency"] == pytest.approx(least / -found["test_cost"])
    assert repr(scorers["cost"]) == (
        "make_scorer('tp=15000,fn=40000,fp=5000', 'cost', positive='failed')"
    )


def test_compare_estimators_gives_the_scorers_figures():
    result = compared(sensitive_features=SITES)
    assert result["kind"] == "comparison"
    for name, model in MODELS.items():
        folds = [fold for fold in result["folds"] if fold["model"] == name]
        for metric, sign in [("cost", -1), ("gain", 1), ("efficiency", 1)]:
            expected = scores(Y, make_scorer(COST, metric), model)
            assert [sign * fold[metric] for fold in folds] == expected


@pytest.mark.parametrize(
    ("features", "axes"),
    [
        (list(SITES), ["group"]),
        (pd.Series(SITES, name="site", index=range(400, 0, -1)), ["site"]),
        (pl.Series("site", SITES), ["site"]),
        (pl.DataFrame({"site": SITES, "size": X[:, 1] > 0}), ["site", "size"]),
        (np.column_stack([SITES, X[:, 1] > 0]), ["group 0", "group 1"]),
    ],
)
def test_sensitive_features_are_taken_in_row_order(features, axes):
    model = compared(sensitive_features=features)["models"][0]
    north = model["subgroups"][0]
    assert [axis["axis"] for axis in model["axes"]] == axes
    assert (north["group"], north["n"]) == ("north", (SITES == "north").sum())
    assert north["tp"] + north["fn"] == Y[SITES == "north"].sum()


def test_columns_of_chances_are_no_groups_of_their_own():
    features = {"n": (SITES == "north") * 1, "s": (SITES == "south") * 1}
    model = compared(sensitive_features=features, chances="site:north=n,south=s")["models"][0]
    assert [axis["axis"] for axis in model["axes"]] == ["site"]


def test_numbers_predicted_for_true_and_false_labels():
    models = {"boosted": XGBClassifier(n_estimators=3, n_jobs=1), "tree": TREE}
    folds = compared(Y == 0, models, positive=False)["folds"]
    expected = scores(Y == 0, make_scorer(COST, positive=False), models["boosted"])
    assert [-fold["cost"] for fold in folds[:5]] == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": {"one": TREE}}, "2 to 20"),
        ({"models": [LINEAR, TREE]}, "by name"),
        ({"models": {"label": TREE, "b": TREE}}, "names of their own"),
        ({"sensitive_features": {"split": np.where(Y, "test", "train")}}, "names of their own"),
        ({"sensitive_features": SITES[:9]}, "9 rows"),
        ({"sensitive_features": SITES, "group": "sites"}, "sites"),
        ({"labels": WORDS}, "positive"),
        ({"labels": Y[:300]}, "X and y"),
        ({"cost": (1, 2, 3)}, "cost structure"),
        ({"min_m": 3}, "min_n"),
        ({"holdout": 0.5}, "holdout"),
        ({"data": "scored.csv"}, "sets data itself"),
        ({"cv": 1}, "folds"),
        ({"cv": ShuffleSplit(random_state=0)}, "exactly once"),
        ({"models": {"line": LinearRegression(), "tree": TREE}}, "classifier"),
    ],
)
def test_bad_arguments_are_refused_before_fitting(options, message):
    with pytest.raises(AuditError, match=message):
        compared(**{"models": {"a": Unfittable(), "b": Unfittable()}} | options)


@pytest.mark.slow
def test_without_scikit_learn_an_audit_runs_and_the_import_names_the_extra():
    script = """
import sys
sys.modules["sklearn"] = None
import audit
print(len(audit.run(cost=(1, 4)).to_dict()["structures"][0]["subgroups"]))
import audit.sklearn
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert ran.stdout == "13\n"
    assert "fairness-audit[sklearn]" in ran.stderr.splitlines()[-1]


@pytest.mark.slow
def test_the_worked_example(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["components.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "examples" / "components.py"), run_name="__main__")
    comparison = json.loads((tmp_path / "comparison.json").read_text())
    assert (len(comparison["models"]), len(comparison["folds"])) == (7, 35)
    assert "XGBoost" in " ".join(page_texts(tmp_path / "comparison.pdf"))
    overall = json.loads((tmp_path / "audit.json").read_text())["structures"][0]["overall"]
    tp, fp, fn = overall["tp"], overall["fp"], overall["fn"]
    times = f"{(15000 * tp + 40000 * fn + 5000 * fp) / (15000 * (tp + fn)):.2f} times"
    assert (overall["n"], overall["evidence"]) == (1200, "above")
    assert times in capsys.readouterr().out
    assert times in page_texts(tmp_path / "audit.pdf")[0]


@pytest.mark.parametrize("line", ["holdout = 0.5", 'validation = "other.csv"'])
def test_a_settings_file_sets_no_rows_aside(line, tmp_path):
    config = tmp_path / "audit.toml"
    config.write_text(line)
    with pytest.raises(AuditError, match="tests every row"):
        compare_estimators({"a": Unfittable(), "b": TREE}, X, Y, cost=COST, config=config)


def test_any_estimator_can_be_the_champion():
    estimators = {name: DecisionTreeClassifier(max_depth=len(name)) for name in ("a", "bb", "ccc")}
    result = compare_estimators(estimators, X, Y, cost=(1, 4), champion="ccc")
    assert result.to_dict()["champion"] == "ccc"


def test_a_model_is_never_tested_on_a_person_that_it_was_fitted_on():
    people = np.arange(400) % 100
    noise = np.random.default_rng(0).integers(2, size=100)[people]
    estimators = {"memory": DecisionTreeClassifier(), "constant": DummyClassifier()}
    features = pd.DataFrame({"person": people, "site": SITES})
    options = {"cost": (1, 1), "sensitive_features": features, "id": "person"}
    result = compare_estimators(estimators, people[:, None], noise, **options)
    assert result.to_dict()["models"][0]["overall"]["cost"] > 0.3
