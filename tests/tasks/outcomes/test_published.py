"""Figures that others have published for their own data."""

import pandas as pd
import polars as pl
import pytest

from tests.support import COMPAS, shared
from tests.tasks.outcomes.tables import by_name, cells, codes, lead, run

PROPUBLICA = {
    "all": ((2035, 1282, 1216, 2681), "32.35%", "37.40%"),
    "race African-American": ((1369, 805, 532, 990), "44.85%", "27.99%"),
    "race Caucasian": ((505, 349, 461, 1139), "23.45%", "47.72%"),
}


@pytest.mark.parametrize(
    ("path", "options"),
    [("compas/compas_counts.csv", COMPAS), ("aequitas/compas_for_aequitas.csv", {})],
)
def test_propublicas_tables(path, options):
    result = run(shared(f"data/{path}"), cost="1,4", **options)
    rows = by_name(lead(result)) | {"all": lead(result)["overall"]}
    for name, expected in PROPUBLICA.items():
        rates = rows[name]["rates"]
        alarms, caught = rates["false_positive_rate"]["value"], rates["true_positive_rate"]["value"]
        assert (cells(rows[name]), f"{alarms:.2%}", f"{1 - caught:.2%}") == expected
    assert codes(result)[0] == "overall_below"


@pytest.mark.slow
def test_gain_is_the_net_benefit_of_dcurves():
    curve = pd.read_csv(shared("data/dcurves/net_benefit.csv"))
    patients = pl.read_csv(
        shared("data/dcurves/df_binary.csv"), columns=["cancer", "famhistory", "dead"]
    )
    options = {"label": "cancer", "decision": "famhistory", "group": "dead"}
    costs = [f"{t:.2f},{1 - t:.2f}" for t in curve.threshold]
    gains = [
        structure["overall"]["gain"]
        for start in range(0, len(costs), 10)
        for structure in run(patients, cost=costs[start : start + 10], **options)["structures"]
    ]
    expected = (1 - curve.threshold) * (curve.famhistory - curve["all"].clip(lower=0))
    assert gains == pytest.approx(expected.tolist(), abs=1e-12)
