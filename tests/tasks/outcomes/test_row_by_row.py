"""`audit.run` against the slow calculation, and the laws that any table obeys."""

import random
from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import EXAMPLE
from tests.tasks.outcomes import slow
from tests.tasks.outcomes.slow import Row, Slow
from tests.tasks.outcomes.tables import by_name, example, lead, run, run_quickly

CANDIDATES = [0.1, 0.25, 0.3, 0.5, 0.75, 0.9]
SCORES = [0.0, 0.2, 0.45, 0.6, 1.0, *CANDIDATES]  # many fall exactly on a threshold


@st.composite
def tables(draw):
    """Groups of uneven size, in which the model is good, useless or the wrong way round."""
    dice = random.Random(draw(st.integers(0, 2**32)))
    skill = {group: dice.choice([-0.9, 0, 0.9, 0.9]) for group in "pqr"}
    rows = [Row("test", 0, 0.3, "p", "x"), Row("test", 1, 0.5, "q", "y")]
    rows.append(Row("validation", 1, 0.6, "p", "x"))
    for _ in range(draw(st.sampled_from([150, 60, 10]))):
        split = dice.choice(["test", "test", "validation", "train"])
        a, b, score = dice.choice("pppqqr"), dice.choice("xxy"), dice.choice(SCORES)
        rows.append(Row(split, int(dice.random() < 0.5 + skill[a] * (score - 0.5)), score, a, b))
    return rows


@st.composite
def prices(draw):
    """In tenths, which floats can't hold, so that ties need exact arithmetic."""
    tp, tn = draw(st.sampled_from([(0, 0), (0, 0), (7, 0), (3, 1), (-2, 5)]))
    false_alarm, miss = draw(st.integers(1, 6)), draw(st.integers(1, 12))
    tenths = {"tp": tp, "fp": tn + false_alarm, "fn": tp + miss, "tn": tn}
    return {cell: Fraction(price, 10) for cell, price in tenths.items()}


def agree(found, expected):
    """Fractions must come out as the nearest float; only statistics get a margin."""
    wanted = {key: float(v) if isinstance(v, Fraction) else v for key, v in expected.items()}
    for key in wanted.keys() & {"gain_low", "gain_high", "p_below", "p_adjusted"}:
        wanted[key] = wanted[key] and pytest.approx(wanted[key], rel=1e-9, abs=1e-12)
    assert {key: found[key] for key in expected} == wanted


def members(rows):
    keys = {f"{axis} {getattr(row, axis)}" for row in rows for axis in "ab"}
    return {key: [row for row in rows if getattr(row, key[0]) == key[2]] for key in keys}


def spread(gains):
    return max(gains) - min(gains) if len(gains) > 1 else None


@settings(max_examples=25)
@given(tables(), prices(), st.booleans(), st.sampled_from([1, 8, 25]))
def test_every_figure(rows, prices, lower_is_flagged, min_n):
    engine = run if min_n == 25 else run_quickly
    found = lead(
        engine(
            pd.DataFrame(rows),
            cost={cell: float(price) for cell, price in prices.items()},
            group=["a", "b"],
            candidates=CANDIDATES,
            lower_is_flagged=lower_is_flagged,
            min_n=min_n,
        )
    )
    method = Slow(prices, lower_is_flagged)
    test, validation = ([r for r in rows if r.split == split] for split in ("test", "validation"))
    threshold = method.cheapest(validation, CANDIDATES)
    assert found["threshold"]["value"] == threshold
    overall = method.figures(test, threshold)
    agree(found["overall"], overall | {"evidence": slow.level(overall, overall["p_below"])})
    for point, at in zip(found["sweep"], CANDIDATES, strict=True):
        costs = method.cost_at(validation, at), method.cost_at(test, at)
        agree(point, {"threshold": at, "validation_cost": costs[0], "test_cost": costs[1]})

    groups = members(test)
    expected = {key: method.figures(cases, threshold) for key, cases in groups.items()}
    counted = [key for key, cases in groups.items() if len(cases) >= min_n]
    adjusted = dict(zip(counted, slow.holm([expected[k]["p_below"] for k in counted]), strict=True))
    assert by_name(found).keys() == expected.keys()
    for key, figures in expected.items():
        figures |= dict.fromkeys(["own_threshold", "own_cost", "extra"])
        if own_rows := members(validation).get(key):
            own = method.cheapest(own_rows, CANDIDATES)
            cost = method.cost_at(groups[key], own)
            figures |= {"own_threshold": own, "own_cost": cost, "extra": figures["cost"] - cost}
        figures |= {"counted": key in counted, "p_adjusted": adjusted.get(key)}
        agree(by_name(found)[key], figures | {"evidence": slow.level(figures, adjusted.get(key))})

    gains = [expected[key]["gain"] for key in counted]
    extras = [expected[key]["extra"] for key in counted if expected[key]["extra"] is not None]
    summary = {
        "counted": len(counted),
        "below_baseline": sum(gain < 0 for gain in gains),
        "best_gain": max(gains, default=None),
        "worst_gain": min(gains, default=None),
        "gap": spread(gains),
        "own_lower": sum(extra > 0 for extra in extras),
        "own_same": extras.count(0),
        "own_higher": sum(extra < 0 for extra in extras),
    }
    agree(found["summary"], summary)
    for axis in found["axes"]:
        agree(axis, {"gap": spread([expected[k]["gain"] for k in counted if k[0] == axis["axis"]])})

    false_alarm, miss = method.errors
    for point, eighths in zip(found["sensitivity"], [1, 2, 4, 8, 16, 32, 64], strict=True):
        varied = Slow(prices | {"fn": prices["tp"] + miss * eighths / 8}, lower_is_flagged)
        at = varied.cheapest(validation, CANDIDATES)
        agree(
            point,
            {
                "ratio": miss * eighths / 8 / false_alarm,
                "threshold": at,
                "gain": varied.gain(test, at),
                "below_baseline": sum(varied.gain(groups[key], at) < 0 for key in counted),
            },
        )


@settings(max_examples=4)
@given(tables())
def test_row_order_axis_order_counts_and_train_rows_change_nothing(rows):
    options = {"cost": ["1,3", "2,1"], "min_n": 5}
    plain = run_quickly(pd.DataFrame(rows), group=["a", "b"], **options)
    used = pd.DataFrame([row for row in reversed(rows) if row.split != "train"])
    tallied = used.value_counts().reset_index()
    other = run_quickly(tallied, group=["b", "a"], count="count", **options)
    for one, two in zip(plain["structures"], other["structures"], strict=True):
        assert by_name(one) == by_name(two)
        assert one | {"subgroups": 0} == two | {"subgroups": 0, "axes": two["axes"][::-1]}
    assert by_name(plain["flips"][0]) == by_name(other["flips"][0])


@settings(max_examples=4)
@given(tables())
def test_test_labels_move_no_threshold(rows):
    def thresholds(rows):
        found = lead(run_quickly(pd.DataFrame(rows), cost="1,2", group=["a", "b"]))
        own = [subgroup["own_threshold"] for subgroup in found["subgroups"]]
        return found["threshold"]["value"], own, [s["threshold"] for s in found["sensitivity"]]

    turned = [row._replace(label=1 - row.label) if row.split == "test" else row for row in rows]
    assert thresholds(rows) == thresholds(turned)


@pytest.mark.parametrize(("cost", "scale"), [("0.1,0.4", 0.1), ("3e9,12e9", 3e9)])
def test_a_scaled_cost_scales_the_money_and_nothing_else(cost, scale):
    plain, scaled = lead(example("1,4")), lead(run(EXAMPLE, cost=cost))
    money = {
        "cost",
        "baseline",
        "gain",
        "gain_low",
        "gain_high",
        "perfect_gain",
        "own_cost",
        "shared_cost",
        "extra",
    }
    for one, two in zip(plain["subgroups"], scaled["subgroups"], strict=True):
        assert two == one | {key: pytest.approx(one[key] * scale) for key in money}
    assert scaled["threshold"] == plain["threshold"]
    for key in ("gap_p", "below_p", "below_mean"):
        assert scaled["chance"][key] == plain["chance"][key]
