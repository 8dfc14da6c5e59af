"""Pockets that nobody named: found where they are, counted exactly, and chosen by no test label."""

import subprocess
import sys
from functools import cache

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import audit
from audit.errors import AuditError
from audit.limits import MAX_SEARCHED_COLUMNS
from audit.tasks.outcomes.pockets import search_sample
from audit.tasks.outcomes.pockets.conditions import SearchColumn
from tests.tasks.outcomes.tables import cells, lead, run, run_quickly

OPTIONS = {"cost": "1,4", "threshold": 0.2, "group": "sex", "discover": "all"}
PLANTED = [("region", "=", "east"), ("age", ">=", 60)]
FEATURES = ["age", "income", "region", "sex", "tariff"]


def cases(n=6000, where="region == 'east' and age >= 60", rate=0.7):
    """A calibrated score, but for the cases `where`, whose risk it doesn't see."""
    random = np.random.default_rng(3)
    table = pd.DataFrame(
        {
            "split": np.resize(["validation", "test"], n),
            "score": random.beta(0.6, 2.4, n).round(4),
            "region": random.choice(["east", "north", "south", "west"], n),
            "age": random.choice([*range(20, 60), *range(60, 70)], n) + 0.0,
            "sex": random.choice(["f", "m"], n),
            "income": random.lognormal(10, 0.5, n).round(2),
            "tariff": random.choice([10, 20, 40], n),
        }
    )
    table["age"] = np.where(table.age.isin([59, 61]), 60, table.age)  # so that a decile is 60
    chance = table.score.mask(table.eval(where), rate)
    return table.assign(label=(random.random(n) < chance).astype(int))


def searched(table, **options):
    return lead(run(table, **OPTIONS | options))


def searched_quickly(table, **options):
    return lead(run_quickly(table, **OPTIONS | options))


@cache
def plain_search():
    return run(cases(), **OPTIONS)


def conditions(pocket):
    return [(c["column"], c["op"], c["value"]) for c in pocket["conditions"]]


def chosen(structure):
    return [conditions(pocket) for pocket in structure["search"]["chosen"]]


def inside(table):
    return (table.region.str.strip().str.lower() == "east") & (table.age >= 60)


def test_a_planted_pocket_is_named_and_counted_on_the_test_rows():
    table, result = cases(), plain_search()
    [pocket] = lead(result)["discovered"]
    rows = table[inside(table) & (table.split == "test")]
    flagged, positive = rows.score >= 0.2, rows.label == 1
    assert conditions(pocket) == PLANTED
    assert cells(pocket) == tuple(
        int((f & p).sum()) for f in (flagged, ~flagged) for p in (positive, ~positive)
    )
    assert lead(result)["search"]["columns"] == FEATURES
    assert (result["assessment"]["status"], lead(result)["summary"]["counted"]) == ("problems", 2)


def test_nothing_is_reported_where_nothing_is_planted():
    assert searched_quickly(cases(where="age < 0"))["discovered"] == []


def test_a_strong_pocket_does_not_hide_another():
    both = "(region == 'east' and age >= 60) or (region == 'west' and tariff == 40)"
    found = map(conditions, searched_quickly(cases(where=both))["discovered"])
    assert [[column for column, *_ in each] for each in found] == [
        ["region", "tariff"],
        ["region", "age"],
    ]


def test_false_alarms_make_a_pocket_too():
    [pocket] = searched_quickly(cases(12_000, rate=0.01))["discovered"]
    assert (conditions(pocket), pocket["reasons"]) == (PLANTED, ["false_alarms"])


def unequal_cases():
    table, random = cases(), np.random.default_rng(5)
    columns = {"w": (1, 4), "n": (1, 4), "amount": (3, 6), "margin": (0, 2)}
    table = table.assign(**{c: random.integers(*ends, len(table)) for c, ends in columns.items()})
    table["person"] = table.split + (table.index // 6).astype(str)
    table["decided"] = (table.score >= 0.2).astype(int)
    return table.assign(planted=np.where(inside(table), "in", "out"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"weight": "w"},
        {"count": "n"},
        {"id": "person"},
        {"cost": "fp=1,fn=amount"},
        {"cost": "tp=margin,fp=1,fn=amount,tn=0", "weight": "w", "count": "n", "id": "person"},
        {"decision": "decided", "threshold": None},
        {"holdout": 0.5, "count": "n"},
        {"holdout": 0.5, "id": "person"},
    ],
    ids=str,
)
def test_a_pocket_has_the_figures_of_a_subgroup_of_the_same_cases(options):
    table = unequal_cases().drop(columns="split" if "holdout" in options else [])
    found = searched(table, discover=["age", "region"], **options)["discovered"][0]
    named = searched_quickly(table, discover=[], group="planted", **options)["subgroups"][0]
    assert conditions(found) == PLANTED
    for figure in ["n", "tp", "fp", "people", "sums", "gain"]:
        assert found[figure] == named[figure], figure
    # The unseen unit takes its shape from the subgroup's axis, or from the pockets.
    for end in ["gain_low", "gain_high"]:
        assert found[end] == pytest.approx(named[end], rel=0.01)


@pytest.mark.parametrize("options", [{}, {"id": "person"}], ids=str)
def test_with_a_capacity_a_pocket_is_where_the_wrong_cases_are_reviewed(options):
    table = unequal_cases()
    backwards = (table.score < 0.3) & (table.index % 5 > 0)
    table["label"] = table.label.mask(inside(table), backwards.astype(int))
    options = options | {"capacity": 0.2, "threshold": None}
    found = searched(table, discover=["age", "region"], **options)["discovered"][0]
    named = searched_quickly(table, discover=[], group="planted", **options)["subgroups"][0]
    assert conditions(found) == PLANTED
    assert found["gain"] == named["gain"]
    assert found["gain_high"] == pytest.approx(
        named["gain_high"], rel=0.05 if "id" in options else 0
    )


def test_without_validation_rows_one_half_chooses_and_the_other_judges():
    table = cases().drop(columns="split")
    halves, held = searched(table), searched_quickly(table, holdout=0.5)
    assert halves["overall"]["n"] == len(table)
    assert halves["search"] == held["search"] | {"chosen_on": "half"}
    assert halves["search"]["searched"] + held["overall"]["n"] == len(table)


def test_a_validation_file_and_a_join_give_what_one_table_gives(tmp_path):
    table = cases().assign(case=lambda t: t.index)
    expected = searched(table)["search"]["chosen"]
    table[table.split == "validation"].iloc[:, ::-1].to_csv(tmp_path / "v.csv", index=False)
    apart = searched(table[table.split == "test"], validation=tmp_path / "v.csv")
    joined = searched(table.drop(columns="age"), join=table[["case", "age"]], on="case")
    assert apart["search"]["chosen"] == joined["search"]["chosen"] == expected


@pytest.mark.slow
@settings(max_examples=6)
@given(st.integers(0, 2**32 - 1), st.floats(0.05, 0.95), st.sampled_from([{}, {"weight": "w"}]))
def test_no_test_label_changes_a_chosen_pocket(seed, rate, options):
    table = cases(1500).assign(w=np.resize([1, 2, 3], 1500))
    others = (np.random.default_rng(seed).random(len(table)) < rate).astype(int)
    changed = table.assign(label=table.label.mask(table.split == "test", others))
    before, after = (searched_quickly(each, threshold=None, **options) for each in (table, changed))
    assert chosen(before) == chosen(after) != []
    assert before["search"]["columns"] == after["search"]["columns"]


def test_engines_files_and_the_order_of_columns_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(search_sample, "MOST_ROWS", 2000)
    table = cases().assign(w=np.resize([1, 2.5, 3], 6000), zone=lambda t: t.region)
    table.to_csv(tmp_path / "comma.csv", index=False, sep=";", decimal=",")
    narrow = pl.DataFrame(table.to_dict("list")).with_columns(pl.col("age").cast(pl.Float32))
    first, *others = (
        searched(each, weight="w")["search"]
        for each in (
            table,
            table.iloc[:, ::-1],
            tmp_path / "comma.csv",
            narrow,
            duckdb.from_df(table),
        )
    )
    assert 1900 < first["searched"] < 2100
    assert conditions(first["chosen"][0]) == PLANTED
    assert others == [first] * 4


def test_spellings_that_only_the_test_rows_have_are_counted():
    table = cases()
    is_odd = (table.split == "test") & (table.index % 3 == 0)
    odd = table.assign(region=table.region.mask(is_odd, " " + table.region.str.upper()))
    assert searched(odd)["discovered"] == lead(plain_search())["discovered"]


def test_missing_numbers_are_a_value_and_unreadable_ones_are_not():
    table = cases(where="income < 13000")
    missing = table.income < 13000
    written = table.income.astype(str).mask(missing, "").mask(table.income > 70000, "70000+")
    [pocket] = searched(table.assign(income=written))["discovered"]
    assert conditions(pocket) == [("income", "=", "(missing)")]
    assert pocket["n"] == (missing & (table.split == "test")).sum()


@pytest.mark.parametrize("engine", [pd.DataFrame, pl.from_pandas])
def test_minus_zero_is_searched_and_counted_as_zero(engine):
    table = cases(2000, where="tariff == 10")
    zero = np.where(table.index % 4 < 2, -0.0, 0.0)
    table["change"] = np.where(table.tariff == 10, zero, table.tariff - 30.5)
    pocket = searched(engine(table), discover="change")["search"]["chosen"][0]
    assert conditions(pocket) == [("change", "=", "0")]
    assert pocket["n"] == ((table.tariff == 10) & (table.split == "test")).sum()


def test_all_leaves_out_outputs_copies_ids_and_free_text():
    table = cases()
    flagged, random = table.score >= 0.2, np.random.default_rng(1)
    more = {
        "paid": (table.label * table.income, "restates the label"),
        "queue": (np.where(flagged, "a", "b"), "restates the decision"),
        "ok": (flagged == table.label, "restates whether the model was right"),
        "band": (pd.cut(table.score, [-1, 0.1, 0.5, 1], labels=list("lmh")), "restates the score"),
        "old_proba": (random.random(len(table)), "named like a model's output"),
        "boosted": (table.score * random.uniform(0.6, 1, len(table)), "looks like another score"),
        "serial": (random.permutation(len(table)), "looks like an id"),
        "email": (table.index.astype(str) + "@example.org", "one value only, or none that 25"),
        "note": (table.region + " called about the bill" * 3, "free text"),
        "sample_weight": (table.tariff, "looks like a weight"),
    }
    search = searched(table.assign(**{name: each[0] for name, each in more.items()}))["search"]
    reasons = {each["column"]: each["reason"] for each in search["passed_over"]}
    assert search["columns"] == FEATURES
    assert all(reasons[name].startswith(reason) for name, (_, reason) in more.items()), reasons


def test_a_column_that_is_named_is_searched_whatever_it_looks_like():
    table = cases().rename(columns={"age": "credit_score"})
    search = searched_quickly(table, discover=["all", "Credit_Score"])["search"]
    assert conditions(search["chosen"][0])[1] == ("credit_score", ">=", 60)


def test_a_loss_that_a_subgroup_tells_is_not_told_again():
    table = cases(where="region == 'east'")
    assert [conditions(p) for p in searched_quickly(table)["discovered"]] == [
        [("region", "=", "east")]
    ]
    assert searched_quickly(table, group="region")["discovered"] == []
    assert conditions(searched_quickly(cases(), group="region")["discovered"][0]) == PLANTED


def test_a_model_that_loses_everywhere_has_no_pockets():
    structure = searched_quickly(cases(where="age > 0"))
    assert (structure["overall"]["evidence"], structure["discovered"]) == ("confirmed_below", [])


def test_no_pocket_is_under_merge_below():
    [pocket] = lead(plain_search())["discovered"]
    merged = searched_quickly(cases(), merge_below=pocket["n"] + 1)
    sizes = [each["n"] for each in merged["search"]["chosen"]]
    assert min(sizes) > pocket["n"]


@pytest.mark.parametrize(
    ("values", "cuts"),
    [
        (np.arange(1000) * 83.7, [8000, 17000, 25000, 33000, 42000, 50000, 59000, 67000, 75000]),
        (np.repeat([2021, 2022, 2023], 100), [2022, 2023]),
        (np.append(np.zeros(950), np.arange(50) + 12.5), [10]),
    ],
)
def test_cuts_are_round_deciles(values, cuts):
    column = SearchColumn.of_numbers("x", values + 0.0, np.ones(len(values)), 25)
    assert [c.value for c in column.conditions if c.op == "<"] == cuts


def test_too_few_rows_to_search_is_said():
    search = searched_quickly(cases(400), min_n=250)["search"]
    assert (search["columns"], search["chosen"]) == ([], [])
    assert [each["column"] for each in search["passed_over"]] == FEATURES


@pytest.mark.parametrize(
    ("name", "message"),
    [("label", "has a part"), ("score", "has a part"), ("agee", "Did you mean")],
)
def test_a_column_that_cannot_be_searched_is_refused(name, message):
    with pytest.raises(AuditError, match=message):
        searched(cases(200), discover=name)


def test_too_many_columns_are_refused():
    more = {f"x{index}": 1 for index in range(MAX_SEARCHED_COLUMNS - len(FEATURES) + 1)}
    with pytest.raises(AuditError, match=f"61 columns, and the limit is {MAX_SEARCHED_COLUMNS}"):
        searched(cases(200).assign(**more))


@pytest.mark.slow
def test_verify_finds_the_same_pockets(cli, tmp_path):
    cases().to_csv(tmp_path / "cases.csv", index=False)
    audit.run(tmp_path / "cases.csv", **OPTIONS).save(tmp_path / "report.pdf")
    assert cli("verify", "report.pdf", "cases.csv").status == 0


def test_a_search_imports_neither_pandas_nor_scipy_stats(tmp_path):
    cases().to_csv(tmp_path / "cases.csv", index=False)
    script = (
        f"import audit, sys; audit.run('cases.csv', **{OPTIONS}); "
        "sys.exit(bool({'pandas', 'scipy.stats'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
