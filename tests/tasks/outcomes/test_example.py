"""The bundled example gives its worked figures, to the printed digit."""

import pytest

import audit
from tests.support import shared
from tests.tasks.outcomes.tables import by_name, cells, example, lead, printed, run

AXES = ["region", "tariff", "household", "reading"]

# threshold; validation and test cost at 2,1; the same at 1,4; flagged share
SWEEP = """\
0.05 1.0952 0.9762 0.6032 0.5437 0.7063
0.15 0.7659 0.7659 0.4802 0.5913 0.5357
0.25 0.4802 0.4246 0.4762 0.5595 0.3056
0.35 0.3889 0.3214 0.5278 0.5913 0.2183
0.45 0.3492 0.2976 0.5079 0.6349 0.1825
0.55 0.2778 0.2579 0.5833 0.7262 0.1151
0.65 0.2540 0.2460 0.6548 0.7341 0.1032
0.75 0.2421 0.2341 0.6627 0.7421 0.0913
0.85 0.2222 0.2302 0.6667 0.7540 0.0833
0.95 0.2183 0.2222 0.6786 0.7778 0.0675"""

PRICED = "n flagged_share cost baseline baseline_policy gain own_threshold own_cost extra"
SUBGROUPS = {
    "household 1-2": "73 0.3562 0.5205 0.7534 all +0.2329 0.15 0.6301 -0.1096",
    "household 3-4": "143 0.2657 0.5944 0.7692 all +0.1748 0.25 0.5944 +0.0000",
    "household 5+": "36 0.3611 0.5000 0.7222 all +0.2222 0.55 0.7500 -0.2500",
    "reading few": "85 0.2706 0.7059 0.7882 all +0.0824 0.45 0.8471 -0.1412",
    "reading full": "167 0.3234 0.4850 0.7425 all +0.2575 0.15 0.5509 -0.0659",
    "region central": "58 0.3276 0.8448 0.6552 all -0.1897 0.25 0.8448 +0.0000",
    "region east": "36 0.7500 0.7778 0.4722 all -0.3056 0.45 0.7222 +0.0556",
    "region north": "68 0.2500 0.6618 0.7059 none +0.0441 0.15 0.6765 -0.0147",
    "region south": "58 0.1897 0.2759 0.6897 none +0.4138 0.15 0.5517 -0.2759",
    "region west": "32 0.0938 0.0938 0.0000 none -0.0938 0.35 0.0625 +0.0312",
    "tariff 10": "12 0.7500 0.4167 0.6667 all +0.2500 0.05 0.4167 +0.0000",
    "tariff 25": "193 0.1813 0.4870 0.6425 none +0.1554 0.45 0.4560 +0.0311",
    "tariff 40": "47 0.7021 0.8936 0.4468 all -0.4468 0.05 0.5957 +0.2979",
}

SURE = "tp fp fn tn gain_low gain_high p_below p_adjusted evidence"
EVIDENCE = {  # the last two are the break-even range
    "overall": "36 41 25 150 -0.0126 +0.3685 1.0000 1.0000 unclear 1.14 6.00",
    "reading full": "29 25 14 99 +0.0029 +0.4474 1.0000 1.0000 above 0.86 7.07",
    "region central": "10 9 10 29 -0.7590 +0.2360 0.4827 1.0000 unclear 0.90 2.90",
    "region east": "15 12 4 5 -0.9690 +0.0826 0.1713 1.0000 unclear 0.80 1.25",
    "region south": "7 4 3 44 +0.0985 +0.7731 1.0000 1.0000 above 0.57 14.67",
    "region west": "0 3 0 29 -0.2502 +0.4237 1.0000 1.0000 unclear None None",
    "tariff 10": "4 5 0 3 -0.9540 +0.5719 1.0000 None too_small 1.25 None",
    "tariff 40": "19 14 7 7 -1.0354 -0.0448 0.0232 0.2786 likely_below 0.74 1.00",
}


def fields(figures, names):
    return [figures[name] for name in names.split()]


@pytest.mark.parametrize(
    ("index", "expected", "flagged"),
    [(0, "0.95 0.2222 0.2421 none +0.0198", 17), (1, "0.25 0.5595 0.7579 all +0.1984", 77)],
)
def test_two_cost_structures(index, expected, flagged):
    result = example("2,1", "1,4")
    structure = result["structures"][index]
    overall, threshold = structure["overall"], structure["threshold"]
    found = [threshold["value"], *fields(overall, "cost baseline baseline_policy gain")]
    assert printed(found, expected) == expected
    assert overall["tp"] + overall["fp"] == flagged
    assert threshold["source"] == "validation"
    assert fields(result["data"], "test_rows validation_rows") == [252, 252]


def test_flips():
    (flips,) = example("2,1", "1,4")["flips"]
    assert fields(flips, "between n positive") == [["2,1", "1,4"], 60, 23]
    shares = [by_name(flips)[name]["share"] for name in ("tariff 10", "region east", "region west")]
    assert printed(shares, "0.7500 0.5556 0.0938") == "0.7500 0.5556 0.0938"


def test_sweep():
    first, second = (structure["sweep"] for structure in example("2,1", "1,4")["structures"])
    for a, b, expected in zip(first, second, SWEEP.splitlines(), strict=True):
        found = fields(a, "threshold validation_cost test_cost")
        found += fields(b, "validation_cost test_cost flagged_share")
        assert printed(found, expected) == expected


def test_subgroups():
    subgroups = by_name(lead(example("1,4")))
    found = {name: printed(fields(s, PRICED), SUBGROUPS[name]) for name, s in subgroups.items()}
    assert found == SUBGROUPS
    assert [name for name, s in subgroups.items() if not s["counted"]] == ["tariff 10"]


def test_summary():
    names = "counted best_gain worst_gain gap below_baseline own_lower own_same own_higher"
    found = fields(lead(example("1,4"))["summary"], f"{names} perfect_gap")
    expected = "12 +0.4138 -0.4468 0.8606 4 4 2 6 0.79"
    assert printed(found, expected) == expected


@pytest.mark.parametrize(("name", "expected"), EVIDENCE.items())
def test_evidence(name, expected):
    structure = lead(example("1,4"))
    figures = (by_name(structure) | {"overall": structure["overall"]})[name]
    ratios = figures["break_even"] or {"low": None, "high": None}
    assert printed(fields(figures, SURE) + fields(ratios, "low high"), expected) == expected


def test_reasons():
    subgroups = by_name(lead(example("1,4")))
    assert {name: s["reasons"] for name, s in subgroups.items() if s["reasons"]} == {
        "region central": ["misses"],
        "region east": ["misses"],
        "region west": ["false_alarms"],
        "tariff 40": ["misses"],
    }


def test_chance_lands_near_the_figures_from_100_000_draws():
    # Each margin is the published rounding plus about three standard errors of 2000 draws.
    assert lead(example("1,4"))["chance"] == {
        "gap_median": pytest.approx(0.50, abs=0.02),
        "gap_95": pytest.approx(0.79, abs=0.035),
        "gap_p": pytest.approx(0.026, abs=0.011),
        "below_mean": pytest.approx(1.24, abs=0.065),
        "below_p": pytest.approx(0.011, abs=0.008),
    }


@pytest.mark.slow
def test_chance_with_enough_draws_to_settle_the_printed_digits(monkeypatch):
    monkeypatch.setattr("audit.stats.permutation.DRAWS", 1_000_000)
    chance = lead(run(None, cost="1,4"))["chance"]
    found = fields(chance, "gap_median gap_95 below_mean below_p")
    assert printed(found, "0.50 0.79 1.24 0.011") == "0.50 0.79 1.24 0.011"
    # Its standard error is 0.0005 in the worked figure, so its last digit is luck.
    assert chance["gap_p"] == pytest.approx(0.026, abs=0.001)


def test_two_runs_give_the_same_result():
    first, second = example("1,4"), run(None, cost="1,4")
    assert first["structures"] == second["structures"]
    assert first["provenance"]["report_id"] == second["provenance"]["report_id"]


def test_four_prices():
    structure = lead(example("tp=15000,fn=40000,fp=5000"))
    found = fields(structure["overall"], "tp fp fn tn cost baseline baseline_policy efficiency")
    expected = "0.15 46 89 15 102 6884.92 7420.63 all 0.5274"
    assert printed([structure["threshold"]["value"], *found], expected) == expected


def test_a_second_model_and_each_models_own_audit():
    path = shared("data/inspections/inspections_features.csv")
    options = {"cost": "1,4", "group": AXES}
    result = audit.compare(path, score=["score", "score_shallow"], **options).to_dict()
    for model in result["models"]:
        assert model == {"model": model["model"]} | lead(run(path, score=model["model"], **options))
    deep, shallow = result["models"]
    assert cells(deep["overall"]) == (36, 41, 25, 150)
    found = [
        shallow["threshold"]["value"],
        *fields(shallow["overall"], "tp fp fn tn cost gain"),
        *fields(shallow["summary"], "worst_gain below_baseline counted"),
        by_name(shallow)["tariff 40"]["gain"],
    ]
    expected = "0.25 37 67 24 124 0.6468 +0.1111 -0.4894 5 12 -0.4894"
    assert printed(found, expected) == expected
    assert fields(result, "cheapest best_worst_subgroup") == ["score", "score"]
