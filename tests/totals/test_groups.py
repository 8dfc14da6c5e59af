"""Which subgroups there are, what they are called, and what odd ones give."""

import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pytest

import audit
from tests.inputs.samples import (
    COUNTS,
    HEADER,
    SMALL,
    counts,
    example,
    lead,
    passed_over,
    refusal,
    run,
    sizes,
    small,
    subgroups,
)


@pytest.mark.parametrize(
    "names",
    [
        ["NA", "None", "null", "nan", "N/A"],
        ["02", "2", "2.10", "2.1", "2e0"],
        ["<i>a</i>", "$5-$9", "=A1", "{{ x }}", "a\\b 'c'"],
    ],
)
def test_groups_are_spelled_as_typed(saved, names):
    path = saved(small().assign(branch=names * 2).to_csv(index=False))
    assert sizes(run(path)) == dict.fromkeys(names, 2)


def test_empty_cells_are_a_subgroup(saved):
    path = saved(SMALL.replace("0.75,hill", "0.75,").replace("0.5,hill", '0.5," "'))
    assert counts(run(path))["branch", "(missing)"] == (2, 0, 0, 0)


@pytest.mark.parametrize("more", [{}, {"date": "day"}, {"id": "person"}])
@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_minus_zero_is_zero(kind, more):
    """Rounding a small negative number gives it."""
    row = np.arange(600)
    plain = pd.DataFrame({"label": row % 2, "said": row % 3 % 2, "z": row % 5 // 3}, dtype=kind)
    signed = plain.mask((plain == 0).mul(row % 7 < 3, axis=0), -0.0)
    others = {"sex": "f", "day": np.where(row < 300, "2025-01", "2025-02"), "person": row // 2}
    options = {"cost": "1,4", "decision": "said", "group": ["z", "sex"]} | more
    expected = audit.run(pl.from_pandas(plain.assign(**others)), **options).subgroups
    found = audit.run(signed.assign(**others), **options).subgroups
    assert list(found.n) == [360, 240, 600]
    pd.testing.assert_frame_equal(found, expected)


def test_minus_zero_is_no_other_person():
    frame = pl.from_pandas(small().assign(person=[0.0, -0.0, *range(1, 9)]))
    assert lead(run(frame, id="person"))["overall"]["people"] == 9


def test_a_decision_saved_as_minus_zero_is_a_no(saved):
    path = saved("label,said,g\n" + "1,1.0,a\n0,-0.0,a\n0,0.0,b\n1,-0.0,b\n")
    overall = lead(audit.run(path, cost="1,4", decision="said", group="g").to_dict())["overall"]
    assert [overall[cell] for cell in ("tp", "fp", "fn", "tn")] == [1, 0, 1, 2]


def test_spellings_of_one_group_are_merged_with_a_note():
    names = ["Liège"] * 3 + ["LIÈGE", unicodedata.normalize("NFD", "Liège")] + ["port"] * 5
    result = run(small().assign(branch=names))
    assert list(counts(result).values()) == list(COUNTS.values())
    assert list(sizes(result)) == ["Liège", "port"]
    [note] = result["data"]["notes"]
    assert note.startswith('In column "branch", "LIÈGE"')
    assert note.endswith('are one group, "Liège".')


@pytest.mark.parametrize("spelling", ["\uff48\uff49\uff4c\uff4c", "hill\u200b", "\ufeffhill"])
def test_wide_letters_and_invisible_spaces_make_no_new_group(spelling):
    frame = small()
    frame.loc[frame.branch.eq("hill").idxmax(), "branch"] = spelling
    assert counts(run(frame)) == COUNTS


def test_rates_with_no_denominator_are_not_available(saved):
    rows = "0,0.9,no positives\n1,0.9,no negatives\n1,0.1,unflagged\n0,0.1,unflagged\n"
    found = {
        group: {name for name, rate in figures["rates"].items() if rate is None}
        for (_, group), figures in subgroups(run(saved(HEADER + rows))).items()
    }
    assert found == {
        "no negatives": {"false_positive_rate", "false_omission_rate"},
        "no positives": {"true_positive_rate", "false_omission_rate"},
        "unflagged": {"precision"},
    }


def test_groups_in_one_split_only():
    held = small().assign(split="validation", branch=["hill"] * 5 + ["dale"] * 5)
    result = run(pd.concat([small().assign(split="test"), held]))
    assert counts(result) == COUNTS
    assert result["data"]["notes"] == [
        'Left out for having validation rows but no test rows: "branch dale".'
    ]
    assert subgroups(result)["branch", "hill"]["own_threshold"] == 0.15
    port = subgroups(result)["branch", "port"]
    assert [port[key] for key in ("own_threshold", "own_cost", "extra")] == [None] * 3


def test_one_more_row_in_a_group_of_its_own_decides_nothing():
    policy = {"max_below_baseline": 3, "min_gain": -0.4, "max_gap": 0.8, "min_impact_ratio": 0.2}
    options = {"threshold": 0.25, "min_n": 25, "group": "region", "flag_is": "adverse"}
    options["policy"] = policy
    extra = pd.DataFrame([{"split": "test", "label": 0, "score": 0.9, "region": "moon"}])
    before, after = run(example(), **options), run(pd.concat([example(), extra]), **options)
    assert subgroups(after)["region", "moon"]["gain"] == -1
    assert lead(after)["summary"] == lead(before)["summary"]
    measures = [key for key in lead(before)["axes"][0] if key not in ("chance", "uncounted_share")]
    assert [lead(after)["axes"][0][key] for key in measures] == [
        lead(before)["axes"][0][key] for key in measures
    ]
    assert after["policy"]["outcome"] == before["policy"]["outcome"] == "pass"


def test_equal_rates_in_unequal_groups_give_an_impact_ratio_of_1():
    frame = pd.concat([small().assign(branch="few"), *[small().assign(branch="many")] * 7])
    assert [figures["impact_ratio"] for figures in subgroups(run(frame)).values()] == [1, 1]


def test_no_group_is_large_enough():
    result = run(small(), min_n=25)
    assert lead(result)["summary"]["gap"] is None
    [finding] = [f for f in result["findings"] if f["code"] == "not_enough_data"]
    assert "not enough data" in finding["text"].lower()


def test_an_empty_intersection_is_left_out():
    frame = small().assign(sex=["F"] * 7 + ["M"] * 3)
    assert counts(run(frame, group="branch", cross="sex,branch")) == COUNTS | {
        ("sex × branch", "F × hill"): (2, 1, 1, 1),
        ("sex × branch", "F × port"): (1, 1, 0, 0),
        ("sex × branch", "M × port"): (0, 1, 0, 2),
    }


def test_a_band_holds_its_lower_edge():
    ages = ["-1", "24.9", "25", "44.99", "45", "45", "101", "", "NA", "25.0"]
    found = sizes(run(small().assign(age=ages), group="age:25,45"))
    assert list(found.items()) == [("<25", 2), ("25 to <45", 3), ("45+", 3), ("(missing)", 2)]


def test_a_32_bit_number_meets_its_band_edge():
    found = sizes(run(small().assign(x=small().score.astype("float32")), group="x:0.35"))
    assert found == {"<0.35": 2, "0.35+": 8}


def test_a_column_whose_name_looks_like_bands():
    assert sizes(run(small().rename(columns={"branch": "q:1"}), group="q:1")) == {
        "hill": 5,
        "port": 5,
    }


def test_groups_are_in_reading_order():
    found = sizes(run(small().assign(branch=["b10", None, "B2", "a", "b1"] * 2)))
    assert list(found) == ["a", "b1", "B2", "b10", "(missing)"]


def test_what_is_passed_over_by_default():
    frame = pd.concat([small()] * 5, ignore_index=True)
    frame = frame.assign(
        twenty=frame.index * 2 // 5,
        too_many=frame.index % 21,
        id=frame.index,
        year=2025,
        outcome=frame.label.map({0: "good", 1: "bad"}),
        challenger=1 - frame.score,
        riskDecile=frame.index % 10,
        predicted=frame.score > 0.5,
        score_band=["low", "high"] * 25,
        **{"Unnamed: 0": frame.index % 3},
    )
    result = run(frame)
    assert [axis["axis"] for axis in lead(result)["axes"]] == ["branch", "score_band", "twenty"]
    assert passed_over(result) == {
        "too_many": "more than 20 values",
        "id": "more than 20 values",
        "year": "one value only",
        "outcome": "a copy of the label",
        "Unnamed: 0": "no name",
    } | dict.fromkeys(["challenger", "riskDecile", "predicted"], "looks like another score")
    assert sizes(run(frame, group="outcome")) == {"bad": 20, "good": 30}


def test_a_row_number_in_a_short_file_is_no_group():
    assert passed_over(run(small().assign(row=range(10)))) == {
        "row": "a different value in each row"
    }


def test_the_first_rows_do_not_decide_the_groups():
    frame = pd.concat([small()] * 3000, ignore_index=True)
    late = frame.index >= 25_000
    result = run(frame.assign(branch=late, id=frame.index * late))
    assert sizes(result) == {"false": 25_000, "true": 5_000}
    assert passed_over(result) == {"id": "more than 20 values"}


def test_a_named_index_is_not_a_group():
    assert "reset_index()" in refusal(small().set_index("branch"), group="branch")
