"""Prices that favour an error, lists of positive labels, and counts that are not plain."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import audit
from audit.records import stored
from tests.inputs.samples import counts, four, lead, refusal, run, subgroups
from tests.support import rederived

ENGINES = {
    "file": lambda path: path,
    "pandas": pd.read_csv,
    "Polars": lambda path: pl.from_pandas(pd.read_csv(path)),
}
TOTALS = {"selected": "selected", "count": "applicants", "group": "sex"}
DECIDED = {"threshold": None, "decision": "flag", "count": "n", "group": "unit"}


@pytest.fixture(params=ENGINES)
def opened(request):
    return ENGINES[request.param]


def notes(result):
    return " ".join(result["data"]["notes"])


def selected(result):
    return {s["group"]: (s["selected"], s["n"]) for s in result["subgroups"]}


def test_a_miss_may_be_the_cheaper(opened, case_file):
    path = case_file("small_amounts")
    result, rows = run(opened(path), cost="tp=5,fp=5,fn=amount", group="area"), pd.read_csv(path)
    paid = np.where(rows.score >= 0.5, 5, rows.label * rows.amount)
    assert lead(result)["overall"]["cost"] == pytest.approx(paid.mean())
    assert lead(result)["overall"]["baseline"] == pytest.approx(5)
    small = rows[rows.amount < 5]
    assert f"in {len(small)} test cases ({small.label.sum()} of them positive)" in notes(result)


@pytest.mark.parametrize(("price", "factor"), [("lgd*amount", 1), ("lgd * 0.5 * amount", 0.5)])
def test_a_price_may_be_a_product(opened, case_file, price, factor, tmp_path):
    path = case_file("small_amounts")
    result = audit.run(opened(path), cost=f"fp=5,fn={price}", threshold=0.5)
    rows = pd.read_csv(path)
    lost = factor * rows.lgd * rows.amount
    paid = np.where(rows.score >= 0.5, 5 * (1 - rows.label), rows.label * lost)
    assert lead(result.to_dict())["overall"]["cost"] == pytest.approx(paid.mean())
    assert "“lgd” times its “amount”" in result.save(tmp_path / "a.md").read_text("utf-8")


@pytest.mark.parametrize("cost", ["tp=5,fp=5,fn=amount", "tn=5,fp=amount,fn=30"])
@pytest.mark.parametrize("options", [{}, {"capacity": "20%"}, {"score": ["score", "rival"]}])
def test_a_subgroup_in_which_an_error_is_always_the_cheaper(cost, options):
    random, n = np.random.RandomState(0), 900
    score, unit = random.beta(1, 2, n).round(2), random.choice(["large", "small"], n)
    amount = np.where(unit == "small", random.uniform(1, 4, n), random.uniform(10, 90, n))
    rows = pd.DataFrame({"label": (random.rand(n) < score) * 1, "score": score, "unit": unit})
    rows = rows.assign(rival=1 - score, amount=amount)
    command = audit.compare if "score" in options else audit.run
    record = command(
        pl.from_pandas(rows), cost=cost, group="unit", threshold=0.5, **options
    )._record
    assert all(s.gain_low < s.gain < s.gain_high for s in record.lead.subgroups)
    assert stored.to_bytes(rederived(record)) == stored.to_bytes(record)
    if not options:
        assert record.lead.subgroups[1].evidence == "confirmed_below"


def test_one_column_tells_the_outcome_and_the_decision(opened, case_file):
    options = {"label": "cell", "positive": "TP,FN", "decision": "cell", "flagged": "TP,FP"}
    options |= {"count": "cases", "group": "sex", "threshold": None}
    table = opened(case_file("confusion_counts"))
    expected = {("sex", "M"): (150, 100, 50, 500), ("sex", "F"): (160, 240, 40, 360)}
    assert counts(run(table, **options)) == expected
    assert "--positive TP,FN --flagged" in refusal(table, **options | {"flagged": None})


def test_a_list_of_positive_labels(opened, case_file):
    path = case_file("four_findings")
    result, rows = (
        run(opened(path), label="finding", positive=["mistake", "referred"]),
        pd.read_csv(path),
    )
    y, flag = rows.finding.isin(["mistake", "referred"]), rows.score >= 0.5
    cells = [y & flag, ~y & flag, y & ~flag, ~y & ~flag]
    assert four(lead(result)["overall"]) == tuple(cell.sum() for cell in cells)
    assert "--positive a,b" in refusal(opened(path), label="finding", positive="mistake")


def graded(labels):
    return pd.DataFrame({"label": labels, "flag": [0, 1, 0, 1], "n": [1, 2, 4, 8], "unit": "a"})


@pytest.mark.parametrize(
    ("labels", "positive", "cells"),
    [
        ([0, 1, 2, 3], "2,3", (8, 2, 4, 1)),  # a flag of 1 is no predicted label
        ([0, 1, 2, 3], "3,", (8, 2, 0, 5)),
        (["late", "late", "late, lost", "late, lost"], "late, lost", (8, 2, 4, 1)),
        (["ok", "late", "late, lost", "void"], "late, lost,void", (8, 2, 4, 1)),
    ],
)
def test_how_a_list_is_read(labels, positive, cells):
    assert four(lead(run(graded(labels), positive=positive, **DECIDED))["overall"]) == cells


def test_a_list_that_does_not_fit_the_labels():
    table = graded(["a", "b", "c", "d"])
    assert 'lists "e", which no case has' in notes(run(table, positive="a,e", **DECIDED))
    assert "lists none of its values" in refusal(table, positive="e,f", **DECIDED)
    assert "lists all of its values" in refusal(table, positive="a,b,c,d", **DECIDED)
    assert "totals row" in refusal(table.replace("d", "Total"), positive="a,b", **DECIDED)


def test_totals_of_denials(opened, case_file):
    table = opened(case_file("denial_totals"))
    options = {"selected": "denials", "count": "applications", "group": "race"}
    result = audit.impact(table, flag_is="adverse", **options).to_dict()
    assert selected(result) == {"Asian": (710, 800), "Black": (750, 1000), "White": (3600, 4000)}
    assert result["subgroups"][1]["impact_ratio"] == pytest.approx(5 / 6)
    assert "Black" in result["assessment"]["headline"]
    with pytest.raises(audit.AuditError, match="--flag-is adverse"):
        audit.impact(table, **options)


def test_published_totals(opened, case_file, tmp_path):
    table = opened(case_file("published_totals"))
    found = audit.impact(table, where="table=sex", **TOTALS)
    result = found.to_dict()
    assert selected(result) == {"female": (651, 1800), "male": (804, 2000)}
    assert result["unknown"] == [{"axis": "sex", "n": 300, "chosen": None}]
    assert "holds fractions" in notes(result)
    assert "Group unknown: 300 (7%)" in found.save(tmp_path / "a.md").read_text("utf-8")
    with pytest.raises(audit.AuditError, match="totals row"):
        audit.impact(table, **TOTALS)


@pytest.mark.parametrize(("row", "lost"), [("x,12,<5", 12), ("x,12,*", 12), ("x,<10,<10", 0)])
def test_a_withheld_count_of_a_known_group(opened, saved, row, lost):
    table = opened(saved(f"sex,applicants,selected\nf,100,30\nm,100,40\n{row}\n"))
    with pytest.raises(audit.AuditError, match="--drop-incomplete"):
        audit.impact(table, **TOTALS)
    result = audit.impact(table, drop_incomplete=True, **TOTALS).to_dict()
    assert selected(result) == {"f": (30, 100), "m": (40, 100)}
    assert result["data"]["dropped_rows"] == lost
    assert "gives no number in 1 row" in notes(result)


def test_fractions_are_summed_before_they_are_rounded(opened, saved):
    rows = [f"{u},{y},{f},{0.4 + y + 2 * f}" for u in "ab" for y in (0, 1) for f in (0, 1)] * 9
    table = opened(saved("\n".join(["unit,label,flag,n", *rows, "c,1,1,0.2"])))
    result = run(table, **DECIDED)
    assert counts(result) == {("unit", u): (31, 22, 13, 4) for u in "ab"}
    assert "less than one case" in notes(result)


@pytest.mark.parametrize("options", [{}, {"holdout": 0.5}, {"cost": "fp=1,fn=amount"}])
def test_fractions_beside_scores(options):
    random, n = np.random.RandomState(1), 1500
    score = random.beta(1, 2, n).round(3)
    rows = pd.DataFrame({"label": (random.rand(n) < score) * 1, "score": score})
    rows = rows.assign(n=random.rand(n), a=random.randint(0, 3, n), amount=random.randint(1, 9, n))
    result = run(rows, count="n", group=["a", "amount"], **options)
    data = result["data"]
    assert data["test_rows"] + data["validation_rows"] == pytest.approx(rows.n.sum(), abs=4)
    if "holdout" not in options:
        for (axis, group), found in subgroups(result).items():
            own = rows[(rows[axis] == int(group)) & (rows.label == 1) & (rows.score >= 0.5)]
            assert found["tp"] == pytest.approx(own.n.sum(), abs=1)


@pytest.mark.parametrize(
    ("column", "values", "applicants"),
    [("hired", [0.6, 0.7], 100), ("hire_rate", [36.2, 40.2], 100), ("hired", [0, 0], 0.4)],
)
def test_rates_are_not_taken_for_counts(column, values, applicants):
    table = pd.DataFrame({"sex": ["f", "m"], "applicants": applicants, column: values})
    with pytest.raises(audit.AuditError, match="looks like rates"):
        audit.impact(table, **TOTALS | {"selected": column})


def test_the_median_of_fractions():
    table = pd.DataFrame({"sex": ["f", "m"] * 50, "score": range(100), "n": 0.9})
    result = audit.impact(table, count="n", group="sex", flag_is="favourable").to_dict()
    assert result["selection"]["cut"] == pytest.approx(49.5, abs=1)
    assert result["overall"]["selected"] == pytest.approx(45, abs=1)
