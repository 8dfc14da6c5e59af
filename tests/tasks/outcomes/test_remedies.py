"""Remedies, fine candidates, a capacity, and a score beside given decisions."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit import AuditError
from tests.support import shared
from tests.tasks.outcomes.tables import by_name, cells, lead, run, run_quickly


def population(n=12_000, seed=0, useless=False):
    random = np.random.RandomState(seed)
    chance, channel = random.beta(0.6, 2.4, n), random.choice(["app", "phone", "shop", "web"], n)
    score = np.where(useless & (channel == "phone"), random.permutation(chance), chance)
    return pd.DataFrame(
        {
            "label": random.rand(n) < np.where(useless & (channel == "phone"), 0.45, chance),
            "score": score.round(4),
            "channel": channel,
            "sex": random.choice(["f", "m"], n),
            "split": random.choice(["test", "validation"], n),
            "w": random.choice([1, 2], n),
            "pair": np.arange(n) // 2,
        }
    )


def remedies(frame, **options):
    return lead(run(frame, **{"cost": "1,4", "group": ["channel", "sex"]} | options))["remedies"]


def worthwhile(frame, **options):
    return [remedy for remedy in remedies(frame, **options) if remedy["followed_up"]]


def cost(rows, flags, weight=None):
    errors = np.where(rows.label, 4 * ~flags, 1 * flags)
    return np.average(errors, weights=weight and rows[weight])


UNEQUAL = [{}, {"weight": "w"}, {"id": "pair"}]


@pytest.mark.parametrize("options", UNEQUAL)
def test_a_threshold_far_too_high_is_mended_by_a_shared_one(options):
    frame = population()
    [remedy] = worthwhile(frame, threshold=0.8, volume=1000, **options)
    test, weight = frame[frame.split == "test"], options.get("weight")
    before, after = (cost(test, test.score >= t, weight) for t in (0.8, remedy["threshold"]))
    assert (remedy["kind"], remedy["recommended"], remedy["below_baseline"]) == (
        "threshold",
        True,
        0,
    )
    assert 0.15 <= remedy["threshold"] <= 0.25
    assert (remedy["cost"], remedy["saving"]) == pytest.approx((after, before - after))
    assert remedy["saving_low"] < remedy["saving"] < remedy["saving_high"]
    assert remedy["saving_per_year"] == pytest.approx(1000 * remedy["saving"])


@pytest.mark.parametrize("engine", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize("options", UNEQUAL)
def test_a_channel_where_the_score_says_nothing_gets_its_baseline(options, engine):
    frame = population(useless=True)
    shared_one, override = worthwhile(engine(frame), threshold=0.2, **options)
    test, weight = frame[frame.split == "test"], options.get("weight")
    flags = (test.score >= 0.2) | (test.channel == "phone")
    assert [(s["group"], s["rule"]) for s in override["subgroups"]] == [("phone", "all")]
    assert (override["recommended"], override["still_below"]) == (True, [])
    assert override["still_unequal"] == [{"axis": "channel", "group": "phone"}]
    assert override["cost"] == pytest.approx(cost(test, flags, weight))
    assert override["flagged_share"] == pytest.approx(
        np.average(flags, weights=weight and test[weight])
    )
    assert override["shared_saving"] == shared_one["saving"]


def test_scores_that_run_too_low_in_one_channel_get_a_threshold_of_their_own():
    frame = population(30_000)
    frame.loc[frame.channel == "web", "score"] /= 4
    [own] = worthwhile(pl.from_pandas(frame), threshold=0.11, cost="1,8")[1]["subgroups"]
    assert (own["group"], own["rule"], own["threshold"]) == (
        "web",
        "threshold",
        pytest.approx(0.028, abs=0.01),
    )


@pytest.mark.parametrize(
    "options",
    [{"protected": "channel"}, {"protected": "sex", "group": "sex", "cross": "sex,channel"}],
)
def test_no_override_is_recommended_by_a_protected_column(options):
    overrides = worthwhile(pl.from_pandas(population(useless=True)), threshold=0.2, **options)[1:]
    assert [(r["protected"], r["recommended"]) for r in overrides] == [(True, False)]


def test_a_sound_model_at_its_best_threshold_needs_none():
    assert {r["recommended"] for r in remedies(population(), threshold=0.2)} == {False}


@pytest.mark.parametrize("options", UNEQUAL)
def test_without_validation_rows_one_half_chooses_and_the_other_prices(options):
    frame = population(useless=True).drop(columns="split")
    result = lead(run(frame, cost="1,4", threshold=0.2, group="channel", **options))
    override = result["remedies"][1]
    assert (result["overall"]["n"], override["chosen_on"], override["recommended"]) == (
        12_000,
        "half",
        True,
    )
    assert 5700 < override["disputes"]["n"] < 6300
    assert (
        remedies(
            pl.from_pandas(frame.assign(split="test")), threshold=0.2, group="channel", **options
        )
        == result["remedies"]
    )


@settings(max_examples=6)
@given(st.integers(0, 1000), st.sampled_from([*UNEQUAL, {"capacity": 0.2, "threshold": None}]))
def test_no_test_label_changes_what_was_chosen(seed, options):
    def chosen(frame):
        found = remedies(pl.from_pandas(frame), **{"threshold": 0.35} | options)
        return {(r["kind"], r["threshold"], *map(str, r["subgroups"])) for r in found}

    frame = population(4000, seed, useless=True)
    shuffled = np.random.RandomState(seed).permutation(frame.label)
    assert chosen(frame) == chosen(
        frame.assign(label=frame.label.where(frame.split != "test", shuffled))
    )


def test_given_decisions_are_audited_and_the_score_serves_the_remedy():
    frame = population().assign(
        said=lambda f: np.where((f.score > 0.7) | (f.index % 50 == 0), "High", "Low")
    )
    result = lead(
        run(frame, cost="1,4", score="score", decision="said", flagged="high", group="sex")
    )
    test, remedy = frame[frame.split == "test"], result["remedies"][0]
    before, after = cost(test, test.said == "High"), cost(test, test.score >= remedy["threshold"])
    assert (result["threshold"]["source"], result["overall"]["auc"] > 0.8) == ("decisions", True)
    assert (result["overall"]["cost"], remedy["saving"]) == pytest.approx((before, before - after))
    with pytest.raises(AuditError, match='none of --flagged "Hihg"'):
        run(frame, cost="1,4", decision="said", flagged="Hihg")


def test_fine_candidates_are_at_most_200_and_never_dearer_on_validation_rows():
    plain, fine = (
        lead(run_quickly(population(), cost="1,8", candidates=c)) for c in (None, "fine")
    )
    assert (plain["threshold"]["value"], len(plain["sweep"])) == (0.15, 10)
    assert 100 < len(fine["sweep"]) <= 200
    assert fine["threshold"]["value"] == pytest.approx(1 / 9, abs=0.02)


def test_default_candidates_that_all_miss_the_scores_give_way_to_fine_ones():
    found = lead(run(shared("inputs/exports/narrow.csv"), cost="1,1"))
    assert 0.49 < found["threshold"]["value"] < 0.51
    assert found["overall"]["gain"] > 0.1


def test_a_capacity_bounds_the_threshold_and_sets_the_baseline():
    frame = population().assign(label=lambda f: f.label | (f.index % 10 == 0))
    found = lead(run(frame, cost="1,8", capacity="10%", group="sex"))
    validation, test = (frame[frame.split == side] for side in ("validation", "test"))
    threshold = found["threshold"]["value"]
    assert 0.09 < (validation.score >= threshold).mean() <= 0.1
    at_random = np.where(test.label, 8 * 0.9, 0.1).mean()
    assert (found["overall"]["baseline_policy"], found["threshold"]["source"]) == (
        "random",
        "capacity",
    )
    assert found["overall"]["baseline"] == pytest.approx(at_random)
    women = test[test.sex == "f"]
    share = (women.score >= threshold).mean()
    assert by_name(found)["sex f"]["baseline"] == pytest.approx(
        np.where(women.label, 8 * (1 - share), share).mean()
    )
    more = found["capacity"]["more"]
    assert [each["share"] for each in more] == [0.125, 0.15, 0.2]
    assert 0 < more[0]["saving"] < more[2]["saving"]


@pytest.mark.parametrize(("capacity", "flagged"), [(0.3, 3), (0.29, 2), (0.05, 0)])
def test_without_validation_rows_a_capacity_is_filled_by_the_scores_alone(capacity, flagged):
    frame = pd.DataFrame({"label": [0, 1] * 5, "score": range(10, 110, 10)})
    for lower in (False, True):
        result = run_quickly(frame, cost="1,4", capacity=capacity, lower_is_flagged=lower)
        tp, fp, *_ = cells(lead(result)["overall"])
        assert tp + fp == flagged
