"""Weights, prices for each case, and several cases to a person."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit import AuditError
from tests.support import shared
from tests.tasks.outcomes import slow
from tests.tasks.outcomes.tables import by_name, lead, printed, run, run_quickly

FIXED = {"cost": "1,4", "threshold": 0.3, "group": ["a", "b"], "min_n": 5}
KINDS = {
    "weights": {"weight": "w"},
    "prices": {"cost": "fp=margin,fn=0.6*balance,tp=0.5"},
    "people": {"id": "person"},
    "all": {"weight": "w", "cost": "fp=2,fn=balance", "id": "person"},
    "capacity": {"capacity": 0.9},
    "all, with a capacity": {"weight": "w", "id": "person", "capacity": 0.9},
}
seeds = st.integers(0, 10**6)


def table(seed, n=120):
    random = np.random.RandomState(seed)
    score = random.rand(n).round(2)
    return pd.DataFrame(
        {
            "label": (random.rand(n) < 0.2 + 0.6 * score).astype(int),
            "score": score,
            "a": random.choice(["p", "P ", "q", "r"], n),
            "b": random.choice(["x", "y"], n),
            "w": random.choice([0, 0.5, 1, 3, 10], n),
            "margin": random.randint(0, 9, n),
            "balance": random.randint(1, 60, n),
            "person": random.randint(0, n // 2, n),
        }
    )


def figures(structure, keys=("cost", "gain", "gain_low", "gain_high", "p_below")):
    return [s[key] for s in [structure["overall"], *structure["subgroups"]] for key in keys]


def typical(amounts):
    return (amounts**2).sum() / amounts.sum()


def as_equal(own, unseen):
    size = ((own**2).sum() + unseen**2) / (own.sum() + unseen)
    return own.sum() / size, size


def priced(frame, options):
    prices = {"1,4": (1, 4), "fp=2,fn=balance": (2, frame.balance)}
    a, m = prices.get(options["cost"], (frame.margin, 0.6 * frame.balance - 0.5))
    rows = frame.assign(a=a, m=m, w=frame.w if "weight" in options else 1.0)
    rows["unit"] = rows.person if "id" in options else rows.index
    rows["flag"], rows["v"] = rows.score >= 0.3, rows.m.where(rows.label == 1, -rows.a)
    return rows


def weights(rows):
    return rows.groupby("unit").w.sum()


def sides(rows, share):
    """Right and wrong against flagging nobody, and then against flagging that share."""
    terms = [(rows.w * rows.v * (rows.flag - c)).groupby(rows.unit).sum() for c in (0, share)]
    return [side for x in terms for side in (x[x > 0], -x[x < 0])]


def unseen_overall(rows, share):
    """The rival's share, the unseen weight, and each side's unseen unit and spread."""
    weight, units = typical(weights(rows)), np.array(list(map(typical, sides(rows, share))))
    means = np.array([np.average(rows[price], weights=rows.w) for price in "maam"])
    return share, weight, units, units / (weight * means)


def unseen_by_subgroup(groups, options):
    """The same for each subgroup of one axis."""
    shares, scales, at_risk = [], [], []
    for rows in groups:
        c = np.average(rows.flag, weights=rows.w) if "capacity" in options else 1
        kinds = rows[rows.label == 1], rows[rows.label == 0]
        m, a = (np.average(kind.v.abs(), weights=kind.w) for kind in kinds)
        prices = [m, a, max(a * c, m * (1 - c)), max(m * c, a * (1 - c))]
        shares.append(c)
        scales.append(weights(rows).mean() * np.array(prices))
        at_risk.append([kind.w.sum() / typical(weights(kind)) for kind in kinds])
    of_weights = typical(pd.concat([weights(rows) / weights(rows).mean() for rows in groups]))
    by_side = zip(zip(*map(sides, groups, shares), strict=True), np.transpose(scales), strict=True)
    shapes = np.array([typical(pd.concat(map(np.divide, *each))) for each in by_side])
    if "capacity" in options:
        shapes[2:] = np.maximum(shapes[2:], shapes[:2].min())
    of_prices = max(1, *shapes / of_weights) if "fp=" in options["cost"] else 1
    units = np.array([len(weights(rows)) for rows in groups])
    for rows, share, scale, n in zip(groups, shares, scales, np.array(at_risk), strict=True):
        variance = (of_prices - 1) * (1 / n - 1 / np.sum(at_risk, axis=0))
        variance += round(of_weights - 1, 12) * (1 / len(weights(rows)) - 1 / units.sum())
        allowance = np.exp(1.96 * np.sqrt(np.log(1 + variance)))[[0, 1, 1, 0]]
        weight = weights(rows).mean() * of_weights
        yield share, weight, scale * shapes * allowance, shapes / of_weights


def slowly(rows, share, unseen_weight, unseen, spreads):
    """The gain and its range, unit by unit, as the method's page gives them."""
    units, _ = as_equal(weights(rows), unseen_weight)
    doubt = math.exp(1.96 * math.sqrt(max(0, round(1 / units - 1 / len(weights(rows)), 12))))
    terms, k = [], (2 * 1.96**2 + 1) / 6
    for term in np.s_[:2, 2:]:
        saved, lost = sides(rows, share)[term]
        (right, reward), (wrong, penalty) = map(as_equal, (saved, lost), unseen[term])
        n = max(right + wrong, units)
        low, high = np.multiply(slow.term_range(right, wrong, reward, penalty, n), n / rows.w.sum())
        r = max(1, *spreads[term])
        factor = doubt * (1 + k * (r - 1) / (right + wrong + k * r))
        ends = min(low * factor, low / factor), max(high * factor, high / factor)
        terms.append(((saved.sum() - lost.sum()) / rows.w.sum(), *ends))
    return np.min(terms, axis=0)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=3)
@given(seeds)
def test_row_by_row(kind, seed):
    frame, options = table(seed), FIXED | KINDS[kind]
    engine = run if seed == 0 else run_quickly  # Hypothesis always tries 0 first
    found = lead(engine(frame, **options))
    whole = priced(frame, options)
    sets = [(found["overall"], whole, unseen_overall(whole, options.get("capacity", 1)))]
    for axis in options["group"]:
        subgroups = [s for s in found["subgroups"] if s["axis"] == axis]
        names = frame[axis].str.strip().str.lower()
        groups = [whole[names == s["group"].lower()] for s in subgroups]
        sets += zip(subgroups, groups, unseen_by_subgroup(groups, options), strict=True)
    for each, rows, unseen in sets:
        expected = slowly(rows, *unseen)
        assert [each["gain"], each["gain_low"], each["gain_high"]] == pytest.approx(
            expected, abs=1e-7
        )
        assert (each["n"], each["tp"]) == (len(rows), rows.label[rows.score >= 0.3].sum())
        assert each["people"] == (rows.person.nunique() if "id" in options else None)
        assert (each["gain_high"] < 0) == (each["p_below"] < 0.05)


@pytest.mark.parametrize("more", [{}, {"holdout": 0.4, "threshold": None}, {"capacity": 0.9}])
def test_engines_and_counts_of_one_agree(more):
    frame, options = table(1, 400), FIXED | KINDS["all"] | more
    expected = run_quickly(frame, **options)["structures"]
    assert run(frame, **options)["structures"] == expected
    assert run_quickly(frame.assign(n=1), **options, count="n")["structures"] == expected


@settings(max_examples=4)
@given(seeds, st.sampled_from([1, 2.5]))
def test_equal_weights_constant_prices_and_one_case_each_give_the_plain_result(seed, weight):
    frame = table(seed).assign(w=weight, margin=1, balance=4, person=lambda f: f.index)
    plain = lead(run_quickly(frame, **FIXED))
    assert lead(run_quickly(frame, **FIXED, weight="w")) == plain
    found = lead(
        run_quickly(frame, **FIXED | {"cost": "fp=margin,fn=balance"}, weight="w", id="person")
    )
    keys = ["cost", "gain", "gain_low", "gain_high", "p_below", "unequal", "auc", "effective_n"]
    assert figures(found, keys[:5]) == figures(plain, keys[:5])
    assert [[s[key] for key in keys] for s in found["subgroups"]] == [
        [s[key] for key in keys] for s in plain["subgroups"]
    ]
    assert (found["chance"], found["remedies"]) == (plain["chance"], plain["remedies"])


@settings(max_examples=4)
@given(seeds)
def test_nearly_equal_weights_give_nearly_the_plain_result(seed):
    frame = table(seed).assign(w=lambda f: 1 + f.index % 2 * 1e-4)
    weighted = lead(run_quickly(frame, **FIXED, weight="w"))
    assert weighted["overall"]["sums"] is not None
    assert figures(weighted) == pytest.approx(figures(lead(run_quickly(frame, **FIXED))), abs=2e-3)


@settings(max_examples=4)
@given(seeds, st.sampled_from([1e-6, 0.37, 1e9]))
def test_scaling_all_weights_changes_nothing(seed, scale):
    frame, options = table(seed), FIXED | KINDS["all"]
    one, scaled = (lead(run_quickly(frame.assign(w=frame.w * by), **options)) for by in (1, scale))
    assert figures(scaled) == pytest.approx(figures(one), rel=1e-7)
    assert [r["threshold"] for r in scaled["remedies"]] == [r["threshold"] for r in one["remedies"]]


@settings(max_examples=4)
@given(seeds)
def test_repeating_every_person_s_rows_narrows_no_range(seed):
    frame = table(seed).assign(person=lambda f: f.index)
    once, thrice = (lead(run_quickly(pd.concat([frame] * k), **FIXED, id="person")) for k in (1, 3))
    assert figures(thrice) == pytest.approx(figures(once))
    assert thrice["overall"]["n"] == 3 * thrice["overall"]["people"]
    for first, second in zip(once["subgroups"], thrice["subgroups"], strict=True):
        assert second["unequal"]["p_adjusted"] == pytest.approx(first["unequal"]["p_adjusted"])
        assert second["auc_low"] == pytest.approx(first["auc_low"])


def test_holdout_keeps_a_person_on_one_side_and_a_split_that_does_not_is_reported():
    frame = pd.concat([table(2).assign(person=lambda f: f.index)] * 3, ignore_index=True)
    result = run(frame, **FIXED, id="person", holdout=0.5)
    assert result["data"]["test_rows"] == 3 * lead(result)["overall"]["people"] < 360
    split = np.where(frame.index < 7, "validation", "test")
    assert run(frame.assign(split=split), **FIXED, id="person")["data"]["people_on_both_sides"] == 7
    result = run(frame, **FIXED, id="person", validation=table(3).assign(person=range(100, 220)))
    assert result["data"]["people_on_both_sides"] == 20


def test_a_common_weight_changes_nothing_for_repeated_people():
    frame = table(6).assign(w=2)
    assert lead(run_quickly(frame, **FIXED, id="person", weight="w")) == lead(
        run_quickly(frame, **FIXED, id="person")
    )


def test_min_n_counts_people():
    frame = table(4).assign(person=lambda f: np.where(f.b == "x", f.index % 4 + 1000, f.index))
    found = by_name(lead(run_quickly(frame, **FIXED, id="person")))
    assert (found["b x"]["counted"], found["b x"]["people"], found["b y"]["counted"]) == (
        False,
        4,
        True,
    )


def test_thresholds_are_chosen_on_the_weights():
    rows = [(0, 0.2, 1), (1, 0.3, 1), (0, 0.5, 9), (1, 0.8, 1)]
    frame = pd.DataFrame(rows * 2, columns=["label", "score", "w"])
    frame["split"] = ["validation"] * 4 + ["test"] * 4
    chosen = [
        lead(run(frame, cost="1,4", **o))["threshold"]["value"] for o in ({}, {"weight": "w"})
    ]
    assert chosen == [0.25, 0.55]


@pytest.mark.parametrize(
    ("column", "value", "options", "message"),
    [
        (
            "w",
            -2,
            {"weight": "w"},
            r'"w" .* holds "-2.*" in 2 rows, but a weight is a number, 0 or',
        ),
        ("w", None, {"weight": "w"}, '"w" .* holds nothing in 2 rows, but a weight'),
        ("w", np.inf, {"weight": "w"}, '"inf" in 2 rows, but a weight'),
        ("w", 0.5, {"count": "w", "id": "person"}, "use --weight"),
        ("balance", None, KINDS["prices"], '"balance" .* nothing in 2 rows, but a price'),
        (
            "person",
            None,
            {"id": "person"},
            '"person" .* nothing in 2 rows, but each case needs an id',
        ),
    ],
)
def test_bad_values_are_refused(column, value, options, message):
    frame = table(5).astype({column: float})
    frame.loc[[3, 4], column] = value
    with pytest.raises(AuditError, match=message):
        run(frame, **FIXED | options)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"w": 0}, {"weight": "w"}, "is 0 for all positive or all negative"),
        ({"margin": 0}, KINDS["prices"], "a false alarm costs no more than the right decision"),
        ({}, {"cost": "fp=1,fn=balanse"}, 'no column "balanse" for --cost. Did you mean "balance"'),
    ],
)
def test_useless_columns_are_refused(change, options, message):
    with pytest.raises(AuditError, match=message):
        run(table(5).assign(**change), **FIXED | options)


def test_the_credit_figures():
    options = {"label": "default", "score": "boosted", "threshold": 0.2}
    options |= {"group": ["sex", "months_late"], "cost": ["1,4", "fp=margin,fn=loss"]}
    plain, priced = run(shared("data/credit/clients.csv.gz"), **options)["structures"]
    assert printed([plain["overall"]["cost"], priced["overall"]["cost"]], "0.4898 3594.1461") == (
        "0.4898 3594.1461"
    )
    first, second = (by_name(s) | {"all": s["overall"]} for s in (plain, priced))
    for name, expected in {
        "all": "0.2890 2501.6664 0.7737 0.2164 0.2212",
        "sex 1": "0.2396 2352.3071 0.7714 0.2267 0.2424",
        "sex 2": "0.3211 2599.0244 0.7739 0.2097 0.2074",
        "months_late 1": "0.0057 -26.6794",
    }.items():
        found, (*gains, auc, mean, base) = first[name], [*expected.split(), "", "", ""][:5]
        assert printed([found["gain"], second[name]["gain"]], " ".join(gains)).split() == gains
        if auc:
            assert found["auc"] == pytest.approx(float(auc), abs=0.001)
            rates = [found["mean_score"], found["rates"]["base_rate"]["value"]]
            assert printed(rates, f"{mean} {base}") == f"{mean} {base}"


@pytest.mark.parametrize("options", [{"threshold": None}, {"id": "person"}, {"discover": "margin"}])
def test_nothing_is_chosen_on_validation_rows_without_weight(options):
    frame = table(5).assign(split=["test", "validation"] * 60, w=[1, 0, 2, 0] * 30)
    with pytest.raises(AuditError, match="validation rows all have a weight of 0"):
        run_quickly(frame, **FIXED | options, weight="w")
