"""Sentences that are true of a plain audit must stay true, or change, under other settings."""

import numpy as np
import pytest

import audit
from tests.report.situations import claims, ordinary, run, with_a_useless_channel
from tests.report.test_sections import sections
from tests.support import summary_of


def front(result):
    return summary_of(result)


def answers(result):
    return " ".join(question.text for question in front(result).questions)


def test_a_saving_on_mistakes_is_not_called_a_share_of_all_costs():
    priced = run(ordinary(3000), threshold=0.9, cost="tp=30,fn=34,fp=11,tn=10")
    assert "would cut the cost of its mistakes by" in front(priced).headline


def test_a_filter_on_the_outcomes_is_not_said_to_choose_the_cases():
    frame = ordinary(600).assign(key=range(1200), days=np.arange(1200) % 50)
    outcomes = frame[frame.label][["key", "label", "days"]]
    shaping = {"join": outcomes, "on": "key", "absent": "false", "where": ["days<=30", "sex=F"]}
    facts = front(run(frame.drop(columns=["label", "days"]), **shaping)).facts
    assert {"only where sex=F", "second table only where days<=30"} < set(facts)


def test_a_model_over_capacity_does_not_win_a_comparison_in_silence():
    frame = ordinary(2000).assign(rule=lambda frame: frame.score > 0.15)
    result = audit.compare(frame, score="score", decision="rule", capacity=0.1, cost=(1, 4))
    assert "But “rule” flags more cases than there is room for." in front(result).plain
    assert "Is there room for its flags? Concern. “rule” flags 4" in " ".join(
        question.line for question in front(result).questions
    )
    assert "The baseline costs" not in sections(result)["The models"]


def test_more_capacity_is_priced_against_the_best_use_of_todays():
    chosen, given = (
        run(ordinary(3000), capacity=0.15, threshold=threshold).to_dict()["structures"][0]
        for threshold in (None, 0.95)
    )
    assert given["capacity"]["more"] == chosen["capacity"]["more"]
    assert chosen["capacity"]["more"][0]["saving"] > 0


def test_with_decisions_alone_nothing_is_said_of_other_thresholds():
    frame = ordinary(2000).assign(score=lambda frame: (frame.score > 0.6).astype(int))
    said = answers(run(frame, capacity=0.25))
    assert "no other threshold could be tried" in said
    assert "Capacity to flag" not in said


def test_a_reference_group_is_not_called_the_rest():
    result = run(with_a_useless_channel(), group="channel", reference="channel=web")
    said = sections(result)
    assert "The reference Against the reference" in said["Who bears the errors"]
    assert "The rest" not in said["Who bears the errors"] + said["What would help"]
    assert "unlike the reference" in front(result).chart.note


def test_scores_that_run_backwards_in_one_group_are_not_said_to_say_nothing():
    frame = claims(6000, channel=["web", "app", "shop", "phone"])
    turned = frame.assign(score=frame.score.mask(frame.channel == "phone", 1 - frame.score))
    assert "Its scores there run the wrong way." in answers(run(turned, threshold=0.2))


def test_only_the_protected_subgroups_are_said_to_be_too_small():
    frame = ordinary(600).assign(sex=lambda frame: np.where(frame.index % 100, "M", "F"))
    assert "No two protected subgroups" in answers(run(frame, protected="sex"))


@pytest.mark.parametrize(
    ("options", "groups"),
    [
        ({"group": "region", "cross": "sex,age", "protected": "sex"}, ["F", "M"]),
        ({"protected": "age:35"}, ["<35", "35+"]),
    ],
)
def test_a_protected_column_has_an_axis_of_its_own(options, groups):
    frame = ordinary(600).assign(age=lambda frame: 20 + frame.index % 4 * 10)
    found = run(frame, **options).subgroups
    assert list(found.group[found.axis == options["protected"][:3]]) == groups


def test_an_earlier_audit_brings_back_no_group_that_is_too_small_to_show():
    frame = ordinary(600).assign(region=lambda frame: frame.region.mask(frame.index < 1, "isle"))
    first = run(frame, min_n=1)
    assert "isle" in str(run(frame, min_n=1, previous=first).to_dict()["changes"])
    assert "isle" not in str(run(frame, min_n=1, merge_below=5, previous=first).to_dict())


def test_a_change_is_not_blamed_on_the_model_alone_where_the_filters_differ():
    frame = ordinary(2000)
    first = run(frame, where="region=north")
    assert "differ in their filters" in answers(run(frame, where="region=east", previous=first))
    assert "differ in" not in answers(run(frame[1:], where="region=north", previous=first))


def test_pooling_too_few_still_warns():
    frame = ordinary(600).assign(region=lambda frame: frame.region.mask(frame.index < 3, "isle"))
    assert "small_subgroups" in [each.code for each in run(frame, merge_below=2).findings]
