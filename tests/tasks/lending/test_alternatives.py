"""The search of `audit compare` for a fairer alternative."""

import functools

import numpy as np
import pandas as pd
import polars as pl
import pytest

import audit
from tests.support import summary_of
from tests.tasks.lending.cases import CHANCES, applicants, by_group, codes

DATA = applicants(60_000).assign(split=["validation", "test"] * 30_000)
HELD, TEST = (DATA[DATA.split == split] for split in ("validation", "test"))
OPTIONS = {"cost": "1,4", "score": ["old", "new"], "group": "true", "protected": "true"}


def search(frame=DATA, engine=pl.from_pandas, **options):
    result = audit.compare(engine(frame), **OPTIONS | options)
    by_group(result)
    return result, result.to_dict()["alternatives"]


@functools.cache
def usual():
    return search(engine=pd.DataFrame)


def test_the_figures_equal_a_calculation_row_by_row(tmp_path):
    result, found = usual()
    [tried], cut = found["tried"], result.to_dict()["models"][0]["threshold"]["value"]
    share = (HELD.old >= cut).mean()
    assert (HELD.new >= tried["threshold"]).mean() == pytest.approx(share, abs=3e-4)
    for figures, flag in [(found, TEST.old >= cut), (tried, TEST.new >= tried["threshold"])]:
        cleared = (~flag).groupby(TEST.true).mean()
        assert figures["lowest_ratio"] == pytest.approx(cleared["b"] / cleared["a"], abs=1e-3)
        cost = np.where(TEST.label, 4 * ~flag, flag).mean()
        assert figures["cost"] == pytest.approx(cost, abs=1e-3)
    assert tried["fairer"] and "fairer_alternative" in codes(result)
    assert summary_of(result).next_step.startswith("Before choosing, have “new” audited")
    assert "alternatives" in result.charts
    assert "less discriminatory model" in result.save(tmp_path / "r.html").read_text("utf-8")


def test_test_rows_choose_nothing():
    swapped = DATA.copy()
    swapped.loc[TEST.index, ["true", "new"]] = TEST.assign(
        true=TEST.true.map({"a": "b", "b": "a"}), new=TEST.new**2
    )[["true", "new"]]
    ours, theirs = usual()[1], search(swapped)[1]
    assert ours["lowest"] == theirs["lowest"] == {"axis": "true", "group": "b"}
    assert ours["tried"][0]["threshold"] == theirs["tried"][0]["threshold"]


def test_the_champion_on_another_scale_is_no_alternative():
    [tried] = search(DATA.assign(new=DATA.old**3))[1]["tried"]
    assert (tried["extra_cost"], tried["rises"]) == (0, False)


@pytest.mark.parametrize(
    ("new", "key", "said"),
    [
        (np.random.default_rng(1).random(60_000), "costs_little", "not shown to be under 5%"),
        (
            DATA.new * np.where(DATA.sex == "f", 1.15, 0.87).clip(0, 1),
            "falls",
            "lowers the ratio for women",
        ),
    ],
)
def test_a_rise_at_too_high_a_price_is_told_and_not_claimed(new, key, said):
    result, found = search(DATA.assign(new=new), protected=["true", "sex"])
    [tried] = found["tried"]
    assert tried["rises"] and not tried["fairer"]
    assert bool(tried[key]) == (key == "falls")
    assert "fairer_alternative" not in codes(result)
    assert any(said in question.text for question in summary_of(result).questions)


def test_decisions_that_flag_fewer_are_not_compared():
    frame = DATA.assign(old=(DATA.old > 0.25) * 1, new=(DATA.old > 0.3) * 1)
    [tried] = search(frame)[1]["tried"]
    assert (tried["is_matched"], tried["fairer"]) == (False, False)


def test_estimated_groups_are_searched_too():
    _, found = search(
        engine=pd.DataFrame, group=None, chances=CHANCES, protected="race", weight="w"
    )
    assert found["lowest"] == {"axis": "race", "group": "b"}
    assert found["tried"][0]["rises"]


@pytest.mark.parametrize(("frame", "options"), [(TEST, {}), (DATA, {"protected": None})])
def test_there_is_no_search_without_validation_rows_or_a_protected_axis(frame, options):
    assert search(frame, **options)[1] is None


def test_a_reference_that_fares_worst_is_the_group_to_watch():
    assert search(reference="true=b")[1] == usual()[1]
