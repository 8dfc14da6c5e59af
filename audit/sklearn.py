"""Train, tune and compare scikit-learn estimators on the cost that the audit will apply."""

import itertools
import warnings
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from audit import api, pipeline
from audit.errors import AuditError
from audit.inputs.label_values import meaning
from audit.limits import MAX_MODELS
from audit.request import Request
from audit.settings.model import Settings, checked
from audit.settings.option_syntax import parse_cost
from audit.stats.costs import Cost
from audit.text import fold, lookup, quoted, series
from audit.totals.exact_costs import Priced
from audit.totals.histograms import cell_at

try:
    from sklearn import metrics, model_selection
    from sklearn.exceptions import UndefinedMetricWarning
except ImportError as error:
    raise ImportError(
        "audit.sklearn needs scikit-learn. Install the extra: fairness-audit[sklearn]."
    ) from error

__all__ = ["compare_estimators", "make_scorer"]

RESERVED = ["label", "fold", "split"]
# Cross-validation settles these: which rows are tested, and what is decided for each.
SETTLED = {*RESERVED, "data", "score", "decision", "count", "holdout", "validation", "flagged"}


def make_scorer(
    cost: Any, metric: Literal["cost", "gain", "efficiency"] = "cost", *, positive: Any = None
) -> Any:
    """A scorer for which greater is always better, so `"cost"` gives minus the cost per case.

    `cost` is `(false_alarm, miss)` or a mapping of `tp`, `fp`, `fn` and `tn`. `positive` is the
    label to flag, exactly as it is in `y`; it is needed unless the labels are 1/0, 1/−1, true/false
    or yes/no. The scorer takes `sample_weight`, directly or after `set_score_request`.
    For a regressor, `cost` is a mapping of `over` and `under`.
    """
    settings = checked(Settings, {"cost": cost})
    if len(settings.cost) != 1 or metric not in ("cost", "gain", "efficiency"):
        raise AuditError(
            'A scorer takes one cost structure, and a metric of "cost", "gain" or "efficiency".'
        )
    for each in settings.amount_prices:
        if metric == "efficiency" or positive is not None:
            raise AuditError(
                'A scorer of amounts takes no positive, and a metric of "cost" or "gain".'
            )
        return metrics.make_scorer(_score_amounts, over=each.over, under=each.under, metric=metric)
    prices = parse_cost(settings.cost[0])
    if metric == "efficiency" and Priced.alike([1, 1, 1, 1], prices).efficiency(prices) is None:
        raise AuditError(
            "Efficiency divides the cost of a perfect classifier by the model's, so it needs a "
            "price above 0 for tp or tn, and none below 0. Give four prices, or use "
            'metric="gain".'
        )
    return _Scorer(prices, metric, positive)


def _score_amounts(
    y_true: Any, predicted: Any, over: float, under: float, metric: str, sample_weight: Any = None
) -> float:
    truth, share = np.asarray(y_true, dtype=float).ravel(), under / (over + under)

    def cost_of(estimates: Any) -> float:
        loss = metrics.mean_pinball_loss(truth, estimates, sample_weight=sample_weight, alpha=share)
        return float(loss) * (over + under)

    if metric == "cost":
        return -cost_of(predicted)
    order = truth.argsort()
    weights = np.ones(len(truth)) if sample_weight is None else np.asarray(sample_weight)[order]
    best = truth[order][cell_at(weights, share * weights.sum())]
    return cost_of(np.full_like(truth, best)) - cost_of(predicted)


class _Scorer:
    """Unlike scikit-learn's own, it scores an estimator that was fitted on one class only."""

    def __init__(self, cost: Cost, metric: str, positive: Any) -> None:
        self.cost, self.metric, self.positive = cost, metric, positive
        self._usual = metrics.make_scorer(_score, cost=cost, metric=metric, pos_label=positive)

    def __call__(self, estimator: Any, X: Any, y_true: Any, sample_weight: Any = None) -> float:
        predicted = estimator.predict(X)
        return _score(y_true, predicted, self.cost, self.metric, self.positive, sample_weight)

    def set_score_request(self, **requests: Any) -> "_Scorer":
        self._usual.set_score_request(**requests)
        return self

    def __getattr__(self, name: str) -> Any:
        """Delegates to scikit-learn's scorer, which routing and threshold tuning inspect."""
        if name.startswith("__") or name == "_usual":  # asked for while unpickling
            raise AttributeError(name)
        return getattr(self._usual, name)

    def __repr__(self) -> str:
        return f"make_scorer({self.cost.name!r}, {self.metric!r}, positive={self.positive!r})"


def compare_estimators(
    estimators: Mapping[str, Any],
    X: Any,
    y: Any,
    *,
    cost: Any,
    sensitive_features: Any = None,
    cv: Any = 5,
    n_jobs: int | None = None,
    **options: Any,
) -> api.Result:
    """Compare estimators by their out-of-fold `predict`, under stratified k-fold by default.

    `sensitive_features` is one column or a table of them, in the order of `X`. Further keywords,
    such as `positive`, `group` and `min_n`, are those of `audit.compare`; a `weight`, an `id` or
    a price names a column of `sensitive_features`.
    """
    if not isinstance(estimators, Mapping) or not 2 <= len(estimators) <= MAX_MODELS:
        raise AuditError(f'Give 2 to {MAX_MODELS} estimators by name, as in {{"tree": tree, ...}}.')
    if settled := sorted(SETTLED & options.keys()):
        raise AuditError(f"compare_estimators sets {series(settled)} itself. Leave that out.")
    labels, names = np.asarray(y).ravel(), list(map(str, estimators))
    _warn_of_indexes(X=X, y=y, sensitive_features=sensitive_features)
    cases = _group_columns(sensitive_features, len(labels))
    taken = [*RESERVED, *names, *cases.columns]
    if len(set(map(fold, taken))) < len(taken):
        raise AuditError(
            "Estimators and sensitive features need names of their own, other than "
            f"{series(list(map(quoted, RESERVED)))}."
        )
    used = {fold(str(options.get(key))) for key in ("weight", "id")}
    typed = checked(Settings, {"cost": cost, "chances": options.get("chances") or ()})
    if not typed.cost_specs:
        raise AuditError(
            "compare_estimators is for classifiers, and takes no over or under. Give regressors' "
            "out-of-fold estimates to audit.compare."
        )
    used |= {fold(name) for cost_spec in typed.cost_specs for name in cost_spec.column_names}
    used |= {fold(group.column) for axis in typed.chance_axes for group in axis.groups}
    options = {"group": [name for name in cases.columns if fold(name) not in used], **options}
    options |= {"cost": cost, "label": "label", "decision": names, "fold": "fold"}
    # A trial with perfect decisions finds bad labels, groups and options before any slow fitting.
    cases = cases.assign(label=labels, fold=0, **dict.fromkeys(names, labels))
    trial = Request.of(cases, options, "comparison").job
    if trial.settings.holdout or trial.validation is not None:
        raise AuditError(
            "compare_estimators tests every row. Take holdout and validation out of the "
            "settings file."
        )
    pipeline.run_job(trial)
    person = lookup(trial.settings.id or "", cases.columns)
    splits = _splits(cv, X, labels, None if person is None else cases[person].astype(str))
    for number, (_, test) in enumerate(splits, 1):
        cases.loc[test, "fold"] = number
    for name, estimator in zip(names, estimators.values(), strict=True):
        predicted = model_selection.cross_val_predict(
            estimator, X, labels, cv=splits, n_jobs=n_jobs
        )
        if not set(pd.unique(predicted)) <= set(pd.unique(labels)):
            raise AuditError(f"{quoted(name)} predicts values that are not in y. Use a classifier.")
        cases[name] = predicted.astype(labels.dtype)  # some give 0 and 1 for False and True
    return api.compare(cases, **options)


def _warn_of_indexes(**given: Any) -> None:
    indexes = {k: v.index for k, v in given.items() if isinstance(v, pd.Series | pd.DataFrame)}
    for (first, one), (second, other) in itertools.combinations(indexes.items(), 2):
        if not one.equals(other) and len(one) == len(other) and one.isin(other).all():
            warnings.warn(
                f"{first} and {second} have the same index in another order. Rows are paired by "
                f"position, not by index; to pair them by index, pass {second}.loc[{first}.index].",
                stacklevel=3,
            )
            return


def _splits(cv: Any, X: Any, labels: Any, people: Any) -> list[Any]:
    """The folds. A person's cases stay in one, so that no model is tested on people it knows."""
    try:
        if people is not None and (cv is None or isinstance(cv, int)):
            cv = model_selection.StratifiedGroupKFold(5 if cv is None else cv)
        splits = list(
            model_selection.check_cv(cv, labels, classifier=True).split(X, labels, people)
        )
    except ValueError as error:
        raise AuditError(f"Can't divide X and y into folds. Check them and cv: {error}") from None
    tested = np.concatenate([[], *(test for _, test in splits)])
    if not np.array_equal(np.sort(tested), np.arange(len(labels))):
        raise AuditError("cv must test each row exactly once, as StratifiedKFold does.")
    return splits


def _group_columns(features: Any, rows: int) -> pd.DataFrame:
    if features is None:
        return pd.DataFrame(index=range(rows))
    if hasattr(features, "to_frame"):
        features = features.to_frame()
    if hasattr(features, "get_columns"):  # Polars, whose names pandas would drop
        features = {column.name or 0: column.to_numpy() for column in features.get_columns()}
    table = pd.DataFrame(features).reset_index(drop=True)
    if len(table) != rows:
        raise AuditError(
            f"sensitive_features has {len(table):,} rows, and y has {rows:,}. Give one for each."
        )
    unnamed = "group" if table.shape[1] == 1 else "group {}"
    return table.rename(
        columns=lambda name: name if isinstance(name, str) else unnamed.format(name)
    )


def _score(
    y_true: Any, y_pred: Any, cost: Cost, metric: str, pos_label: Any, sample_weight: Any = None
) -> float:
    truth, predicted = np.asarray(y_true).ravel(), np.asarray(y_pred).ravel()
    positive = _positive({*pd.unique(truth), *pd.unique(predicted)}, pos_label)
    weights = None if sample_weight is None else np.asarray(sample_weight, dtype=float).ravel()
    if weights is not None and not (
        len(weights) == len(truth)
        and np.isfinite(weights).all()
        and weights.min() >= 0 < weights.max()
    ):
        raise AuditError("sample_weight needs a number for each case: 0 or more, and not all 0.")
    cells = np.bincount(2 * (truth == positive) + (predicted == positive), weights, minlength=4)
    priced = Priced.alike(cells[[3, 1, 2, 0]].tolist(), cost)
    if metric == "cost":
        return float(-priced.cost)
    if metric == "gain":
        return float(priced.gain)
    if (efficiency := priced.efficiency(cost)) is None:
        warnings.warn(
            "Efficiency is not defined on a fold where a perfect classifier is free.",
            UndefinedMetricWarning,
            stacklevel=2,
        )
        return float("nan")
    return float(efficiency)


def _positive(present: set[Any], named: Any) -> Any:
    """The positive label. A fold may lack a class, so it need not be among those present."""
    meanings = {meaning(str(label)): label for label in present}
    is_usual = meanings.keys() <= {"0", "1"} or meanings.keys() <= {"-1", "1"}
    if named is None and len(meanings) == len(present) and is_usual:
        return meanings.get("1")
    if named is not None and len(present - {named}) <= 1:
        return named
    found = series(sorted(quoted(str(label)) for label in present), 4)
    raise AuditError(
        f"The labels are {found}. A scorer needs two, and make_scorer(positive=...) to name "
        "the one to flag."
    )
