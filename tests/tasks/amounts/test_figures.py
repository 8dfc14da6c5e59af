"""The figures of an audit of amounts, against published ones and independent calculations."""

import functools

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import d2_pinball_score

import audit
from audit.records import stored
from audit.tasks.amounts import counting
from tests.support import rederived, shared
from tests.tasks.amounts.cases import by_name, cost_of, homes, lead, quick, row_by_row, run, scaled


@functools.cache
def assessed(over, relative):
    columns = {"label": "sale_price", "score": "estimate", "group": "township"}
    file, prices = shared("data/assessments/sales.csv"), {"over": over, "under": 1}
    return by_name(audit.run(file, cost=prices, relative=relative, **columns))


@pytest.mark.parametrize(
    ("over", "relative", "group", "cost", "value", "baseline", "bias"),
    [
        (1, False, "all", 119_940.38, 531_000, 384_024.84, -31_319.30),
        (1, False, "Evanston", 74_094.02, 340_000, 237_779.82, -23_862.49),
        (1, False, "New Trier", 162_101.06, 735_000, 430_293.02, -38_176.64),
        (3, False, "all", 208_561.46, 290_000, 490_836.39, -31_319.30),
        (1, True, "all", 0.17602, 265_000, 0.56495, 0.00051),
        (1, True, "Evanston", 0.16172, 221_000, 0.48514, -0.02206),
        (1, True, "New Trier", 0.18917, 485_000, 0.51628, 0.02126),
    ],
)
def test_the_assessors_figures(over, relative, group, cost, value, baseline, bias):
    found = assessed(over, relative)[group]
    figures = [found[key] for key in ("cost", "baseline_value", "baseline", "bias")]
    assert figures == pytest.approx([cost, value, baseline, bias], abs=5e-6 if relative else 0.005)


@pytest.mark.parametrize("seed", range(12))
def test_every_figure_agrees_with_the_rows(seed):
    random = np.random.default_rng(seed)
    over, under = random.choice([0.5, 1, 3, 20], 2)
    frame = homes(240, seed).assign(n=random.integers(1, 4, 240))
    shape = [frame.label, frame.label - 1200, (frame.label / 500).round() + 1][seed % 3]
    frame = frame.assign(label=shape, score=frame.score * shape.mean() / 1000)
    relative, has_weights, has_counts = seed % 3 != 1 and seed > 5, seed % 2, seed % 4 > 1
    options = {"weight": "w" if has_weights else None, "count": "n" if has_counts else None}
    options["id"] = "street" if seed % 5 == 0 else None
    result = run(frame, cost={"over": over, "under": under}, relative=relative, **options)
    for name, found in by_name(result).items():
        rows = frame[(frame.region == name) | (frame.sex == name) | (name == "all")]
        weights = (rows.w**has_weights * rows.n**has_counts).to_numpy()
        expected = row_by_row(rows, over, under, relative, weights)
        assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-7)
        assert found["n"] == (rows.n**has_counts).sum()
        assert found["gain_low"] < found["gain"] < found["gain_high"]
    assert stored.to_bytes(rederived(result._record)) == result._content


@pytest.mark.parametrize(("over", "under"), [(1, 1), (1, 4), (9, 1)])
def test_the_share_saved_is_scikit_learns_d2(over, under):
    # At this size every quantile is one of the amounts, where scikit-learn would interpolate.
    frame = homes(1001, seed=over)
    overall = lead(quick(frame, cost=f"over={over},under={under}"))["overall"]
    expected = d2_pinball_score(frame.label, frame.score, alpha=under / (over + under))
    assert overall["gain"] / overall["baseline"] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_baseline_from_bins_costs_at_most_a_thousandth_more(offset, monkeypatch):
    frame = homes(20_000)
    frame[["label", "score"]] += offset
    exact = by_name(quick(frame))
    monkeypatch.setattr(counting, "MOST_EXACT_ROWS", 0)
    binned = by_name(run(frame))
    if not offset:  # with one, every amount is in one bin, which must be divided again
        assert binned["all"]["baseline_value"] != exact["all"]["baseline_value"]
    for name, each in exact.items():
        assert -1e-9 <= binned[name]["baseline"] / each["baseline"] - 1 <= 0.001


def test_a_lean_is_tested_as_by_welch():
    frame = homes(600)
    frame.loc[frame.region == "south", "score"] *= 1.3  # so that it also has the wider spread
    errors, is_own = frame.score / frame.label - 1, frame.region == "south"
    found = by_name(quick(frame, relative=True))["south"]
    span = stats.ttest_ind(errors[is_own], errors[~is_own], equal_var=False).confidence_interval()
    assert (found["uneven"]["low"], found["uneven"]["high"]) == pytest.approx(span)


def test_rows_that_repeat_a_person_are_no_new_evidence():
    once = homes(800).assign(street=range(800))
    thrice = by_name(run(pd.concat([once] * 3), id="street"))
    for name, each in by_name(quick(once)).items():
        assert thrice[name]["gain_low"] == pytest.approx(each["gain_low"])


@pytest.mark.parametrize(
    ("shift", "kind", "value"), [(0, "factor", 1 / 0.7), (3000, "constant", 400)]
)
def test_the_remedy_is_chosen_on_validation_rows_and_priced_on_test_rows(shift, kind, value):
    frame = homes(8000).assign(split=["test", "validation"] * 4000)
    score = frame.score - shift - 400 if shift else 0.7 * frame.score
    frame = frame.assign(label=frame.label - shift, score=score)
    remedy, test = lead(run(frame))["remedy"], frame[frame.split == "test"]
    assert (remedy["kind"], remedy["value"]) == (kind, pytest.approx(value, rel=0.03))
    mended = test.score + remedy["value"] if shift else test.score * remedy["value"]
    saving = cost_of(test.score, test, 1, 1) - cost_of(mended, test, 1, 1)
    assert remedy["gain"] == pytest.approx(saving, rel=1e-3)
    other = scaled(frame, frame.split == "test", 2)
    assert lead(quick(other))["remedy"]["value"] == remedy["value"]


def test_the_tenths_hold_the_means():
    frame = homes(5000)
    tenths = pd.DataFrame(lead(run(frame))["overall"]["tenths"])
    expected = frame.groupby(pd.qcut(frame.score, 10), observed=True)[["score", "label"]].mean()
    assert tenths.to_numpy() == pytest.approx(expected.to_numpy(), rel=0.02)


def figures(result):
    found = result.to_dict()
    return [found[key] for key in ("structures", "periods", "assessment")]


def close_to(value):
    if isinstance(value, dict):
        return {key: close_to(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(close_to, value))
    return pytest.approx(value, rel=1e-6, abs=1e-6) if isinstance(value, float) else value


MIXED = {"weight": "w", "id": "street", "date": "day", "cost": "over=1,under=2"}


def test_every_engine_and_any_order_give_the_same(saved):
    frame = homes(1500).replace({"east": 'O\'Hare "east" \\ é'})
    file = saved(frame.to_parquet(), "homes.parquet")
    for options in (MIXED, {}):
        expected = close_to(figures(run(frame, **options)))
        others = [file, pl.scan_parquet(file), duckdb.read_parquet(str(file)), frame.iloc[::-1]]
        assert [figures(run(data, **options)) for data in others] == [expected] * 4


def test_a_periods_figures_are_those_of_its_rows():
    frame = homes()
    periods = run(frame, date="day", period="quarter", weight="w").periods
    alone = by_name(quick(frame, where="day>=2025-10-01", weight="w"))
    rows = periods[periods.period == "2025-Q4"].fillna({"group": "all"}).set_index("group")
    for key in ("n", "gain", "gain_low", "lean"):
        assert rows[key].to_dict() == pytest.approx({name: s[key] for name, s in alone.items()})
