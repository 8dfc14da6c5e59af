from datetime import UTC, date, datetime
from functools import cache

import pytest

from audit import AuditError
from audit.conclude.policy import judge_audit
from audit.records.schema import Audit
from audit.settings.model import Settings
from audit.settings.policy import Policy
from tests.tasks.outcomes.tables import lead, run, run_counts

TODAY = date(2027, 6, 30)
LEVELS = ["observed", "likely", "confirmed"]
# Gains at 1,1 are in the comments. Half of GOOD is flagged.
GOOD = (450, 50, 50, 450)  # 0.4
FAIR = (30, 20, 20, 30)  # 0.1
SLIGHT = (20, 30, 20, 30)  # -0.1, unclear
BAD = (10, 70, 5, 15)  # -0.6, confirmed
EVEN = (10, 10, 5, 75)  # 0


@cache
def record(*counts):
    found = run_counts(dict(zip("abcd", counts, strict=False)))
    return Audit(**found | {"provenance": found["provenance"] | {"created": f"{TODAY}T12:00:00Z"}})


def verdict(*counts, **rules):
    return judge_audit(
        record(*counts), Settings(cost="1,1").model_copy(update={"policy": Policy(**rules)})
    )


def waiver(group, until=TODAY):
    return {"axis": "g", "group": group, "reason": "Reviewed", "until": until}


@pytest.mark.parametrize(
    ("evidence", "outcome", "value"),
    [("observed", "fail", 4), ("likely", "fail", 1), ("confirmed", "inconclusive", 0)],
)
def test_the_example(evidence, outcome, value):
    policy = run(None, cost="1,4", policy={"max_below_baseline": 0, "evidence": evidence})["policy"]
    assert (policy["outcome"], policy["rules"][0]["value"]) == (outcome, value)


def test_no_rules_give_no_verdict():
    assert verdict(GOOD, BAD) is None
    assert verdict(GOOD, BAD, evidence="likely", waiver=[waiver("b")]) is None


@pytest.mark.parametrize(
    ("counts", "rules", "outcome", "value", "named"),
    [
        ((GOOD, EVEN), {"max_below_baseline": 0}, "pass", 0, ""),
        ((GOOD, SLIGHT, BAD), {"max_below_baseline": 2}, "pass", 2, ""),
        ((GOOD, SLIGHT, BAD), {"max_below_baseline": 1}, "fail", 2, "cb"),
        ((GOOD, SLIGHT, BAD), {"max_below_baseline": 0, "evidence": "likely"}, "fail", 1, "c"),
        ((GOOD, SLIGHT, BAD), {"max_below_baseline": 0, "evidence": "confirmed"}, "fail", 1, "c"),
        (
            (GOOD, SLIGHT, BAD),
            {"max_below_baseline": 1, "evidence": "likely"},
            "inconclusive",
            1,
            "cb",
        ),
        ((GOOD, (0, 24, 0, 0)), {"max_below_baseline": 0}, "pass", 0, ""),
        ((GOOD, SLIGHT), {"min_gain": -0.1}, "pass", -0.1, ""),
        ((GOOD, SLIGHT), {"min_gain": -0.09}, "fail", -0.1, "b"),
        ((GOOD, SLIGHT), {"min_gain": 0, "evidence": "confirmed"}, "fail", -0.1, "b"),
        ((GOOD, FAIR), {"max_gap": 0.3}, "pass", 0.3, ""),  # in floats, 0.4 - 0.1 is over 0.3
        ((GOOD, FAIR), {"max_gap": 0.29}, "fail", 0.3, "ba"),
        ((GOOD,), {"max_gap": 1}, "inconclusive", None, ""),
        ((GOOD, BAD), {"min_impact_ratio": 0.4}, "pass", 0.4, ""),
        ((GOOD, BAD), {"min_impact_ratio": 0.8}, "fail", 0.4, "b"),
        ((GOOD,), {"min_impact_ratio": 0.8}, "inconclusive", None, ""),
        (((30, 5, 0, 0),) * 2, {"min_impact_ratio": 0.8}, "inconclusive", None, "ab"),
    ],
)
def test_rules(counts, rules, outcome, value, named):
    found = verdict(*counts, **rules)
    rule = found.rules[0]
    assert (found.outcome, rule.outcome, rule.value) == (outcome, outcome, value)
    assert "".join(subgroup.group for subgroup in rule.subgroups) == named


def test_a_broken_rule_outweighs_an_open_one():
    found = verdict(BAD, min_gain=0, max_gap=1)
    assert [rule.outcome for rule in found.rules] == ["fail", "inconclusive", "inconclusive"]
    assert found.outcome == "fail"


@pytest.mark.parametrize("rule", ["max_below_baseline", "min_gain", "min_impact_ratio", "max_gap"])
def test_no_counted_subgroup_is_inconclusive(rule):
    assert verdict((12, 0, 0, 12), (12, 0, 0, 12), **{rule: 1}).outcome == "inconclusive"


def test_the_model_must_be_shown_to_beat_the_baseline_overall():
    outcomes = [verdict((14, 11, 11, 14), max_below_baseline=0, evidence=e).outcome for e in LEVELS]
    assert outcomes == ["pass", "inconclusive", "inconclusive"]
    assert {verdict(GOOD, max_below_baseline=0, evidence=e).outcome for e in LEVELS} == {"pass"}


@pytest.mark.parametrize("evidence", LEVELS)
@pytest.mark.parametrize("counts", [(0, 0, 50, 950), (0, 0, 950, 50), (950, 50, 0, 0)])
def test_a_model_that_flags_nobody_or_everybody_never_passes(counts, evidence):
    lenient = {"max_below_baseline": 9, "min_gain": -9, "max_gap": 9, "evidence": evidence}
    assert verdict(counts, counts, **lenient).outcome == "inconclusive"


@pytest.mark.parametrize(
    "rule",
    [{"max_below_baseline": 0}, {"min_gain": 0}, {"min_impact_ratio": 0.8}, {"max_gap": 0.3}],
)
@pytest.mark.parametrize(
    ("request_", "status", "outcome"),
    [
        (waiver("C"), "active", "pass"),
        (waiver("c", date(2027, 6, 29)), "expired", "fail"),
        (waiver("z"), "unmatched", "fail"),
        (waiver("c") | {"axis": "h"}, "unmatched", "fail"),
    ],
)
def test_waivers(rule, request_, status, outcome):
    found = verdict(GOOD, FAIR, BAD, waiver=[request_], **rule)
    assert (found.waivers[0].status, found.outcome) == (status, outcome)


@pytest.mark.parametrize("sign", [",", ", ", " × "])
def test_a_waiver_names_an_intersection_as_a_reference_does(sign):
    axis, group = f"tariff{sign}reading", f"40{sign}Full"
    policy = {"min_gain": 0, "waiver": [waiver(group, date.max) | {"axis": axis}]}
    options = {"cross": "tariff,reading", "reference": {axis: group}, "min_n": 5}
    result = run(None, cost="1,4", policy=policy, **options)
    (found,) = result["policy"]["waivers"]
    assert (found["axis"], found["status"]) == ("tariff × reading", "active")
    assert found["group"] == lead(result)["axes"][-1]["reference"] == "40 × full"


def test_waiving_every_subgroup_is_no_pass():
    found = verdict(GOOD, BAD, max_below_baseline=0, waiver=[waiver("a"), waiver("b")])
    assert found.outcome == "inconclusive"


@pytest.mark.parametrize(("seconds", "outcome"), [(-1, "pass"), (0, "fail")])
def test_a_waiver_is_judged_on_the_day_of_the_report(monkeypatch, seconds, outcome):
    midnight = int(datetime(2027, 7, 1, tzinfo=UTC).timestamp())
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(midnight + seconds))
    policy = {"max_below_baseline": 0, "waiver": [waiver("b")]}
    result = run_counts({"a": GOOD, "b": BAD}, policy=policy)
    assert result["policy"]["outcome"] == outcome
    assert lead(result)["summary"]["below_baseline"] == 1


@pytest.mark.parametrize(
    ("cost", "outcome"), [(["1,1", "1,20"], "pass"), (["1,20", "1,1"], "fail")]
)
def test_the_first_cost_structure_is_judged(cost, outcome):
    result = run_counts({"a": GOOD, "b": FAIR}, cost, policy={"min_gain": 0, "max_gap": 0.3})
    assert result["policy"]["outcome"] == outcome


def test_an_impact_rule_needs_to_know_what_a_flag_means():
    with pytest.raises(AuditError, match="flag_is"):
        run_counts({"a": GOOD}, policy={"min_impact_ratio": 0.8})
