"""A subgroup's range follows its own prices and weights, and no other subgroup's."""

import random
import runpy

import numpy as np
import pandas as pd
import polars as pl
import pytest

import audit
from tests.support import shared
from tests.tasks.outcomes.tables import by_name, lead, run_quickly

PRICES = {"cost": "fp=margin,fn=0.6*balance"}
KINDS = {
    "weights": {"weight": "w"},
    "prices": PRICES,
    "weights and people": {"weight": "w", "id": "person"},
    "weights and a capacity": {"weight": "w", "capacity": 0.9},
    "everything": PRICES | {"weight": "w", "id": "person", "capacity": 0.9},
}
UNMOVED = ["p_below", "p_adjusted", "effective_n", "evidence"]


def table(seed, n=240):
    """Ready decisions. The group `s` is small, and has no positives."""
    draw = np.random.default_rng(seed)
    group = draw.choice(list("pqrs"), n, p=[0.5, 0.3, 0.15, 0.05])
    label = (draw.random(n) < 0.35) & (group != "s")
    columns = {name: draw.random(n) < np.where(label, 0.6, 0.3) for name in ("old", "new")}
    return (
        pd.DataFrame({"label": label, **columns})
        .astype(int)
        .assign(
            g=group,
            w=draw.lognormal(0, 0.7, n),
            margin=draw.lognormal(1, 1, n),
            balance=draw.lognormal(3, 1, n),
            person=draw.integers(n // 2, size=n),
        )
    )


def scaled(frame, group, columns, factor):
    return frame.assign(**{c: frame[c] * np.where(frame.g == group, factor, 1) for c in columns})


def rescalings(frame, options, seed):
    """Yields a changed table, and by how much each group's range should grow."""
    draw = random.Random(seed)
    for columns, used in [(["w"], "weight" in options), (["margin", "balance"], "cost" in options)]:
        if used:
            group, factor = draw.choice("pqrs"), draw.choice([1e-4, 0.01, 100, 1e4])
            grown = dict.fromkeys("pqrs", 1) | {group: 1 if columns == ["w"] else factor}
            yield scaled(frame, group, columns, factor), grown


def subgroups(frame, options):
    found = lead(run_quickly(frame, **{"cost": "1,4", "decision": "old", "group": "g"} | options))
    return {each["group"]: each for each in found["subgroups"]}


def differences(frame, options):
    options = {"cost": "1,4", "decision": ["old", "new"], "group": "g"} | options
    found = audit.compare(pl.from_pandas(frame), **options).to_dict()["differences"]
    return {each["group"]: each for each in found if each["axis"]}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("figures", "ends", "unmoved"),
    [(subgroups, ["gain_low", "gain_high"], UNMOVED), (differences, ["low", "high"], [])],
    ids=["gains", "differences"],
)
def test_rescaling_one_subgroup_scales_its_range_and_no_other(figures, ends, unmoved, kind, seed):
    frame, options = table(seed), KINDS[kind]
    before = figures(frame, options)
    for changed, grown in rescalings(frame, options, f"{kind} {seed}"):
        after = figures(changed, options)
        for group, factor in grown.items():
            then, now = before[group], after[group]
            assert [now[end] / factor for end in ends] == pytest.approx([then[end] for end in ends])
            assert [now[key] for key in unmoved] == pytest.approx([then[key] for key in unmoved])


def test_subgroups_that_are_each_alike_within_get_the_plain_ranges():
    frame = table(2).assign(w=1.0, margin=1.0, balance=4.0)
    plain = subgroups(frame, {})
    frame = scaled(scaled(frame, "q", ["margin", "balance"], 100), "r", ["w"], 30)
    found = subgroups(frame, {"cost": "fp=margin,fn=balance", "weight": "w"})
    for group, factor in {"p": 1, "q": 100, "r": 1, "s": 1}.items():
        for end in ("gain_low", "gain_high"):
            assert found[group][end] == pytest.approx(plain[group][end] * factor)


def test_dearer_misses_in_one_subgroup_leave_the_others_alone():
    frame, options = table(3).query("g != 's'"), {"cost": "fp=2,fn=balance"}
    before, after = (subgroups(scaled(frame, "p", ["balance"], by), options) for by in (1, 1000))
    for group in "qr":
        for key in ("gain_low", "gain_high", "p_below"):
            assert after[group][key] == pytest.approx(before[group][key])


def test_a_subgroup_whose_errors_are_free_still_gets_a_range():
    found = subgroups(scaled(table(4), "r", ["margin", "balance"], 0), PRICES)["r"]
    assert (found["gain"], found["evidence"]) == (0, "unclear")
    assert found["gain_low"] < 0 < found["gain_high"]


@pytest.fixture(scope="module")
def loans(tmp_path_factory):
    write = runpy.run_path(str(shared("cases/make.py")))["write"]
    return pd.read_csv(write(tmp_path_factory.mktemp("cases"), "cheap_group"))


LOAN_PRICES = "fp=0.1*balance,fn=0.4*balance"


@pytest.mark.parametrize("copies", [1, 20])
def test_a_loss_on_small_loans_is_confirmed_beside_large_ones(loans, copies):
    frame = loans.assign(n=np.where(loans["product"] == "card", 1, copies))
    result = run_quickly(frame, cost=LOAN_PRICES, group="product", count="n")
    assert by_name(lead(result))["product card"]["evidence"] == "confirmed_below"
    assert result["assessment"]["status"] == "problems"


def test_a_pocket_of_small_loans_is_confirmed_beside_large_ones(loans):
    frame = loans.assign(branch=loans.index % 2)
    found = lead(run_quickly(frame, cost=LOAN_PRICES, group="branch", discover=["product"]))
    [pocket] = found["discovered"]
    assert [condition["value"] for condition in pocket["conditions"]] == ["card"]
    assert 1.5 * pocket["gain"] < pocket["gain_low"] < pocket["gain_high"] < 0.5 * pocket["gain"]
