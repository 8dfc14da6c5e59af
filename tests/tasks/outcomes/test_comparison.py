from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import chi2

import audit
from audit.settings.option_syntax import parse_cost
from audit.stats.paired import difference_range
from tests.support import EXAMPLE
from tests.tasks.outcomes.slow import Slow
from tests.tasks.outcomes.tables import codes, lead, run

PRICES = {"tp": 1, "fp": 2, "fn": 6, "tn": 0}
MODELS = ["noisy", "score", "sharp"]


def compare(data, cost="1,4", **options):
    return audit.compare(data, cost=cost, **options).to_dict()


@pytest.fixture(scope="module")
def rows():
    rows, dice = pd.read_csv(EXAMPLE), np.random.RandomState(0)
    return rows.assign(
        noisy=(rows.score + dice.normal(0, 0.4, len(rows))).round(2),
        sharp=(rows.score + 0.3 * rows.label).clip(upper=1),
        fold=dice.randint(1, 12, len(rows)),
    )


@pytest.fixture(scope="module")
def result(rows):
    return compare(rows, PRICES, score=MODELS, group=["region", "tariff"], fold="fold")


def priced(result, model, rows):
    threshold = next(m["threshold"]["value"] for m in result["models"] if m["model"] == model)
    cases = list(rows[rows.split == "test"].assign(score=rows[model]).itertuples())
    return Slow(PRICES).figures(cases, threshold)


def test_each_model_equals_its_own_audit(rows, result):
    for name, model in zip(MODELS, result["models"], strict=True):
        own = lead(run(rows, cost=PRICES, score=name, group=["region", "tariff"]))
        assert model == own | {"model": name}


def test_pairs_are_the_first_against_each_and_the_cheapest_against_the_runner_up(result):
    overall = [d["between"] for d in result["differences"] if d["axis"] is None]
    assert overall == [["noisy", "score"], ["noisy", "sharp"], ["sharp", "score"]]
    assert (result["cheapest"], "clear_lead" in codes(result)) == ("sharp", True)


def test_differences_row_by_row(rows, result):
    assert len(result["differences"]) == 3 * (1 + 5 + 3)
    for d in result["differences"]:
        cases = rows[rows[d["axis"]].astype(str) == d["group"]] if d["axis"] else rows
        first, second = (priced(result, model, cases)["cost"] for model in d["between"])
        assert d["difference"] == float(first - second)
        assert d["low"] < d["difference"] < d["high"]


def test_folds_row_by_row(rows, result):
    assert [fold["fold"] for fold in result["folds"]] == [str(n) for n in range(1, 12)] * 3
    for fold in result["folds"]:
        expected = priced(result, fold["model"], rows[rows.fold == int(fold["fold"])])
        for key in ("n", "cost", "gain", "efficiency"):
            assert fold[key] == float(expected[key])


def test_the_range_of_a_difference_by_hand():
    # The second model alone raises 9 false alarms, and alone catches 2 positive cases.
    (low,), (high,) = difference_range(np.array([[9, 0, 2, 0]]), np.array([200]), parse_cost("1,4"))
    more = {k: chi2.ppf(0.975, 2 * k + 2) / 2 - k for k in (0, 2, 9)}
    fewer = {k: k - chi2.ppf(0.025, 2 * k) / 2 for k in (2, 9)}
    assert low * 200 == pytest.approx(-1 - np.linalg.norm([more[9], 4 * fewer[2], 4 * more[0]]))
    assert high * 200 == pytest.approx(-1 + np.linalg.norm([fewer[9], more[0], 4 * more[2]]))


def test_a_range_stops_at_the_largest_possible_difference():
    (low,), (high,) = difference_range(np.array([[0, 0, 1, 0]]), np.array([1]), parse_cost("1,4"))
    assert (low, high) == (-4, 4)


def test_a_model_and_its_copy_differ_by_nothing(rows):
    result = compare(rows.assign(twin=rows.score), score=["score", "twin"], group="region")
    assert {d["difference"] for d in result["differences"]} == {0}
    assert all(d["low"] == -d["high"] for d in result["differences"])
    assert "tie" in codes(result)
    assert not {"clear_lead", "unclear_lead", "worse_off"} & set(codes(result))


def test_the_cheapest_model_need_not_be_the_safest():
    columns = ["g", "label", "even", "bold", "n"]
    big = [("big", 1, 1, 1, 400), ("big", 1, 0, 1, 100), ("big", 0, 0, 0, 500)]
    small = [("small", 1, 1, 0, 20), ("small", 0, 0, 1, 20)]
    data = pd.DataFrame(big + small, columns=columns)
    result = compare(data, "1,1", decision=["even", "bold"], count="n", group="g")
    assert (result["cheapest"], result["best_worst_subgroup"]) == ("bold", "even")
    assert result["differences"][0]["difference"] == float(Fraction(60, 1040))
    (worse,) = (f["subgroups"] for f in result["findings"] if f["code"] == "worse_off")
    assert worse == [{"axis": "g", "group": "small"}]


def decisions(*rows, cost="1,1"):
    """Each row is a group, a label, the old and the new model's decision, and a count."""
    data = pl.DataFrame(rows, schema=["g", "label", "old", "new", "n"], orient="row")
    return compare(data, cost, decision=["old", "new"], count="n", group="g")


def agreed(group, each=50):
    return (group, 1, 1, 1, each), (group, 0, 0, 0, each)


@pytest.mark.parametrize("flagged", [(1, 0), (0, 1)], ids=["new is cheaper", "old is cheaper"])
@pytest.mark.parametrize(("alarms", "code"), [(2, "unclear_lead"), (30, "clear_lead")])
def test_a_lead_is_clear_only_when_its_whole_range_is_a_saving(flagged, alarms, code):
    assert codes(decisions(*agreed("a"), ("a", 0, *flagged, alarms)))[:2] == ["too_good", code]


def test_worse_off_lists_the_surest_first_and_no_subgroup_that_costs_the_same():
    result = decisions(
        *agreed("better"),
        ("better", 0, 1, 0, 90),
        *agreed("same"),
        *agreed("small", 15),
        ("small", 0, 0, 1, 3),
        *agreed("sure", 2000),
        ("sure", 0, 0, 1, 40),
    )
    (worse,) = (f["subgroups"] for f in result["findings"] if f["code"] == "worse_off")
    assert [subgroup["group"] for subgroup in worse] == ["sure", "small"]


def test_a_switch_that_leaves_nobody_worse_off_is_no_warning():
    result = decisions(*agreed("a"), ("a", 0, 1, 0, 5))
    (worse,) = (f for f in result["findings"] if f["code"] == "worse_off")
    assert (worse["severity"], worse["subgroups"]) == ("info", [])


def test_one_model_that_runs_the_wrong_way_is_a_finding():
    assert "wrong_way" in codes(decisions(("a", 1, 1, 0, 50), ("a", 0, 0, 1, 50)))
    assert "wrong_way" not in codes(decisions(*agreed("a")))


@pytest.mark.parametrize("options", [{}, {"cost": ["1,4", "2,1"]}, {"policy": {"min_gain": 0}}])
def test_a_comparison_says_which_settings_it_does_not_apply(rows, options):
    result = compare(pl.from_pandas(rows), score=["score", "sharp"], group="reading", **options)
    assert ("not_applied" in codes(result)) == bool(options)


def test_of_models_with_an_equal_worst_subgroup_the_cheaper_is_named():
    result = decisions(*agreed("a"), ("a", 0, 1, 0, 5), *agreed("worst"), ("worst", 0, 1, 1, 60))
    assert (result["cheapest"], result["best_worst_subgroup"]) == ("new", "new")


def test_the_cheapest_is_found_where_costs_round_to_the_same_float():
    cost = "tp=1e9,tn=1e9,fp=1000000001,fn=1000000004"
    result = decisions(*agreed("a", 10**8), ("a", 0, 1, 0, 1), cost=cost)
    assert len({model["overall"]["cost"] for model in result["models"]}) == 1
    assert result["cheapest"] == "new"


def test_holdout_and_low_scores_pair_the_same_cases(rows):
    data = rows.drop(columns="split").assign(score=1 - rows.score, sharp=1 - rows.sharp)
    options = {"holdout": 0.5, "lower_is_flagged": True, "group": "reading"}
    result = compare(data, score=["score", "sharp"], **options)
    first, second = ([m["overall"], *m["subgroups"]] for m in result["models"])
    expected = [a["cost"] - b["cost"] for a, b in zip(first, second, strict=True)]
    assert [d["difference"] for d in result["differences"]] == pytest.approx(expected)


def test_differences_name_subgroups_as_the_models_do(rows):
    test = rows[rows.split == "test"].drop(columns="split")
    validation = rows[rows.split == "train"].drop(columns="split")
    validation["region"] = validation.region.str.upper()
    result = compare(test, validation=validation, score=["score", "sharp"], group="region")
    names = [subgroup["group"] for subgroup in result["models"][0]["subgroups"]]
    assert [d["group"] for d in result["differences"]] == [None, *names]


@pytest.mark.parametrize(
    ("work", "options", "message"),
    [
        (audit.compare, {"score": "score"}, "from 2 models"),
        (audit.compare, {"score": [f"m{n}" for n in range(21)]}, "limit of 20"),
        (audit.compare, {"score": ["score", "Score"]}, "named twice"),
        (audit.run, {"score": ["score", "sharp"]}, "audit compare"),
        (audit.run, {"fold": "fold"}, "audit compare"),
    ],
)
def test_the_wrong_number_of_models(rows, work, options, message):
    with pytest.raises(audit.AuditError, match=message):
        work(rows, cost="1,4", **options)


def test_folds_share_out_a_tie_at_the_capacity():
    cases = [(1, 3, 0.9, 150), (0, 3, 0.6, 50), (1, 2, 0.4, 100), (0, 2, 0.1, 700)]
    rows = [(fold, *case) for fold in "ab" for case in cases]
    data = pl.DataFrame(rows, schema=["fold", "label", "band", "score", "n"], orient="row")
    result = compare(data, score=["band", "score"], count="n", capacity=0.1, fold="fold")
    # Half of the top band is flagged, which leaves 25 false alarms and 175 misses in each fold.
    assert [fold["cost"] for fold in result["folds"][:2]] == [0.725, 0.725]
    assert result["models"][0]["overall"]["cost"] == 0.725


def test_the_runner_up_is_found_among_equal_costs_with_unequal_baselines():
    """`old` and `third` cost the same, but only `old` overruns the capacity."""
    rows = [(1, 1, 1, 1, 50), (1, 1, 1, 0, 100), (0, 1, 0, 0, 100), (1, 0, 0, 0, 500)]
    columns = ["label", "old", "new", "third", "n"]
    data = pl.DataFrame([*rows, (0, 0, 0, 0, 250)], schema=columns, orient="row")
    result = compare(data, "1,1", decision=columns[1:4], count="n", capacity=0.1)
    assert result["differences"][-1]["between"] == ["new", "third"]
    assert "clear_lead" in codes(result)
