"""Where the threshold comes from, and the candidates it is chosen among."""

import pandas as pd
import pytest

from audit import AuditError
from audit.settings.option_syntax import parse_cost
from audit.stats.grids import ScoreRange
from audit.tasks.outcomes.thresholds import ThresholdRule
from tests.support import EXAMPLE
from tests.tasks.outcomes.tables import cells, codes, example, lead, run, run_quickly

TENTHS = [0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95]


def scored(negative, positive, splits=("test",)):
    rows = [
        (split, label, score)
        for split in splits
        for label, scores in enumerate([negative, positive])
        for score in scores
    ]
    return pd.DataFrame(rows, columns=["split", "label", "score"])


def chosen(data, cost="1,4", **options):
    found = lead(run(data, cost=cost, **options))
    return found["threshold"]["source"], found["threshold"]["value"], cells(found["overall"])


def candidates(cost="1,4", scores=(0.0, 1.0, False), lower_is_flagged=False):
    scores = ScoreRange(*scores)
    rule = ThresholdRule(None, None, lower_is_flagged, scores, scores)
    return sorted(rule.candidates(parse_cost(cost)))


BOTH = ("test", "validation")
CHANCES = scored([0.1, 0.2, 0.8], [0.19, 0.2, 0.7, 0.9])
BINARY = scored([0, 0, 1], [0, 1, 1, 1], BOTH)
APART = scored([0.1, 0.2], [0.7, 0.8], BOTH)


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        (BINARY, {}, ("decisions", None, (3, 1, 1, 2))),
        (BINARY, {"decision": "score"}, ("decisions", None, (3, 1, 1, 2))),
        (BINARY, {"lower_is_flagged": True}, ("decisions", None, (1, 2, 3, 1))),
        (BINARY, {"threshold": 0}, ("fixed", 0, (4, 3, 0, 0))),
        (APART, {"threshold": 0.8}, ("fixed", 0.8, (1, 0, 1, 2))),
        (APART, {}, ("validation", 0.25, (2, 0, 0, 2))),
        (APART, {"candidates": "0.6,0.3,0.9"}, ("validation", 0.3, (2, 0, 0, 2))),
        (APART, {"candidates": "0.01:0.99:0.01"}, ("validation", 0.21, (2, 0, 0, 2))),
        (
            APART.assign(label=1 - APART.label),
            {"lower_is_flagged": True},
            ("validation", 0.65, (2, 0, 0, 2)),
        ),
        (scored([300, 500], [700, 850], BOTH), {}, ("validation", 510, (2, 0, 0, 2))),
        (CHANCES, {}, ("costs", 0.2, (3, 2, 1, 1))),
        (CHANCES, {"cost": "tp=3,fn=7,fp=2,tn=1"}, ("costs", 0.2, (3, 2, 1, 1))),
        (CHANCES, {"lower_is_flagged": True}, ("costs", 0.8, (3, 3, 1, 0))),
        (
            scored([0.3], [0.35]).astype({"score": "float32"}),
            {"threshold": 0.35},
            ("fixed", 0.35, (1, 0, 0, 1)),
        ),
    ],
)
def test_sources_and_ties(data, options, expected):
    assert chosen(data, **options) == expected


@pytest.mark.parametrize("scores", [([1, 2], [3, 9]), ([-0.1], [0.9])])
def test_other_scores_need_a_way_to_a_threshold(scores):
    with pytest.raises(AuditError, match=r"--threshold.*validation.*--decision"):
        run(scored(*scores), cost="1,4")


def test_a_validation_file_does_what_validation_rows_do():
    rows = pd.read_csv(EXAMPLE)
    test, validation = (rows[rows.split == split].drop(columns="split") for split in BOTH)
    assert lead(run(test, validation=validation, cost="1,4")) == lead(example("1,4"))


def test_test_scores_do_not_shape_the_grid():
    data = pd.concat([scored([1, 2], [5, 6], ["validation"]), scored([2.5], [900])])
    assert [p["threshold"] for p in lead(run(data, cost="1,4"))["sweep"]] == [1, 2, 3, 4, 5, 6]


def test_sensitivity_follows_the_source():
    def thresholds(data, **options):
        return [
            p["threshold"] for p in lead(run_quickly(data, cost="1,1", **options))["sensitivity"]
        ]

    assert thresholds(CHANCES) == [8 / 9, 4 / 5, 2 / 3, 1 / 2, 1 / 3, 1 / 5, 1 / 9]
    assert thresholds(APART, threshold=0.4) == [0.4] * 7
    assert thresholds(BINARY) == [None] * 7


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, TENTHS),
        ({"cost": "1,19"}, TENTHS),
        ({"cost": "1,20"}, [0.005, 0.01, 0.02, *TENTHS]),
        ({"cost": "1,99"}, [0.001, 0.002, 0.005, 0.01, 0.02, *TENTHS]),
        ({"cost": "20,1"}, [*TENTHS, 0.98, 0.99, 0.995]),
        ({"cost": "1,20", "lower_is_flagged": True}, [*TENTHS, 0.98, 0.99, 0.995]),
        ({"scores": (1.0, 10.0, True)}, list(range(1, 11))),
        ({"scores": (303.0, 847.0, True)}, list(range(300, 851, 10))),
        ({"scores": (-2.03, 2.51, False)}, [step / 20 for step in range(-41, 52)]),
        ({"scores": (7.0, 7.0, True)}, [7]),
    ],
)
def test_default_candidates(options, expected):
    assert candidates(**options) == expected


@pytest.mark.parametrize(
    ("data", "options", "at_edge"),
    [
        (APART, {}, False),
        (scored([0.01], [0.5], BOTH), {}, True),
        (scored([0.9], [0.99], BOTH), {}, True),
        (scored([0.4, 0.4], [0.4], BOTH), {"cost": "4,1"}, True),
        (APART, {"threshold": 0.05}, False),
    ],
    ids=["inside", "first", "last", "flags nobody", "fixed"],
)
def test_a_choice_at_the_edge_is_a_finding(data, options, at_edge):
    result = run_quickly(data, **{"cost": "1,4"} | options)
    assert ("threshold_at_edge" in codes(result)) == at_edge
    assert lead(result)["threshold"]["at_edge"] == at_edge


@pytest.mark.parametrize(
    ("data", "cost"),
    [
        (scored([0.9, 0.96, 0.97], [0.98, 0.99], BOTH), "1,4"),
        (scored([0.001, 0.002], [0.03, 0.9], BOTH), "1,4"),
        (scored([0.00001, 0.00002], [0.00005, 0.9], BOTH), "1,500"),
        (scored([0.1, 0.9997, 0.99991], [0.99995, 0.99999], BOTH), "500,1"),
    ],
)
def test_the_candidates_to_try_find_what_the_grid_hid(data, cost):
    first = lead(run_quickly(data, cost=cost))
    advice = first["threshold"]["try_candidates"]
    assert first["overall"]["cost"] > 0
    assert lead(run_quickly(data, cost=cost, candidates=advice))["overall"]["cost"] == 0


def test_no_candidates_are_advised_where_none_could_differ():
    threshold = lead(run(scored([1, 9], [10], BOTH), cost="1,4"))["threshold"]
    assert (threshold["value"], threshold["at_edge"], threshold["try_candidates"]) == (
        10,
        True,
        None,
    )


def test_a_lowest_score_of_minus_zero_is_zero():
    assert str(lead(run(scored([-0.0], [0.9]), cost="1,4"))["scores"]["low"]) == "0.0"
