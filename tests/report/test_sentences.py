import re

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import audit
from audit.records.schema import Keyed, Part
from audit.report.names import Names
from audit.settings.model import AxisNames
from tests.report.scenarios import MAKERS, scenario
from tests.support import summary_of

GLITCH = re.compile(
    r"\bNone\b|\bnan\b|\binf\b|(?<![\d,./])1 (subgroups|cases|models|others)|\.\.|  |[a-z]\.[A-Z]"
    r"|−0(\.0+)?(?![\d.])|\b(fair|unbiased|compliant|accuracy)\b"
)


def summary(result, folder):
    return result.save(folder / "summary.md").read_text(encoding="utf-8")


def all_said(result, folder):
    return "\n".join([summary(result, folder), *(finding.text for finding in result.findings)])


def texts(name):
    return {finding.code: finding.text for finding in scenario(name).findings}


def test_the_example_says_what_is_wrong_for_whom_and_how_sure():
    said = texts("example")
    assert next(iter(said)) == "likely_below"
    assert said["likely_below"].startswith(
        "For tariff 40 (47 subscribers) the model is likely worse than the baseline: it costs 89 "
        "points per 100 subscribers, against 45 for flagging everybody. Of the 14 it cleared, 7 "
        "were suspicious; at these costs, clearing pays only if fewer than 1 in 5 are."
    )
    assert (
        "east (36 subscribers), region central (58) and region west (32)" in said["unclear_below"]
    )
    assert "as here, would be rare (fewer than 5 audits in 100)" in said["unclear_below"]
    assert "costs 56 points per 100 subscribers, against 76" in said["overall_unclear"]
    assert "lowers the cost in 4 of the 12 subgroups and raises it in 6" in said["own_thresholds"]
    assert "luck" not in said["low_impact_ratio"]
    assert "9 of 36 (25%) for region east but 29 of 32 (91%) for" in said["low_impact_ratio"]
    assert "14 of 21 (67%) for tariff 40, against 16% for the rest" in said["unequal_errors"]


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("example", "and likely costs more than simply flagging everybody."),
        ("good", "No subgroup is below baseline. It clearly saves in all 5 subgroups."),
        ("compas", "even the best does little or no better than flagging everybody"),
        ("compas", "Also under 0.8: race African-American (0.52)"),
        ("cross", "The model does no more than flagging everybody"),
        ("cross", "in every counted subgroup and only match the baseline overall"),
        ("nobody", "Of the 252 it cleared, 61 were positive"),
        ("nobody", "The threshold is 2 but the scores run from 0 to 1"),
        ("300", "Groups this size can differ so by luck"),
        ("300", "would not be rare"),
        ("rare", "It flags 29 of the 58 positive, with 1,055 false alarms."),
        ("policy", "−0.1 per case for tariff 40, region east and region central. Also, the model"),
        ("two_models", "Every model is below baseline somewhere."),
        ("small", "That is not a pass."),
        ("money", "costs 6,885 EUR per case, against 7,421 EUR for flagging everybody"),
        ("money", "1.90 times the least possible cost"),
        ("money", "If the extra cost of a miss were half as much"),
        ("wrong_way", "Run again without --lower-is-flagged"),
        ("policy", "(miss 1, false alarm 2), the model decides differently for 60 of 252"),
        ("two_models", "those of “score\\_shallow”, but that could be luck"),
        ("two_models", "leaves 1 of 12 subgroups worse off, at a higher cost: region east"),
        ("credit", "costs its “loss” (31,089 NT\\$ on average) and a false alarm its “margin”"),
        ("capacity", "Only 10% can be flagged, so the baseline is flagging at random"),
        ("weighted", "Costs and rates are weighted by “w”."),
    ],
)
def test_the_summary_or_a_finding_says(name, sentence, tmp_path):
    assert sentence in all_said(scenario(name), tmp_path)


def test_a_weighted_rate_is_never_given_as_a_head_count(tmp_path):
    said = summary(scenario("weighted"), tmp_path)
    assert re.search(r"it flags a weighted \d+%", said)
    assert re.search(r"[\d,]+ cases of [\d,]+ people tested", said)
    assert not re.search(r"[\d,]+ of [\d,]+ \(\d+%\)", said)


def test_a_model_that_loses_everywhere_is_said_to_first_and_luck_is_not_blamed():
    said = texts("compas")
    assert next(iter(said)) == "overall_below"
    assert "luck" not in " ".join(said.values())


@pytest.mark.parametrize("name", [name for name in MAKERS if name not in ("2000", "wordy")])
def test_no_sentence_has_a_glitch(name, tmp_path):
    assert not GLITCH.findall(all_said(scenario(name), tmp_path))


OPTIONS = [
    {},
    {"threshold": 0.6},
    {"flag_is": "favourable", "protected": "team", "policy": {"max_error_ratio": 1.5}},
    {"weight": "w", "volume": 1000},
    {"capacity": 0.2},
    {"merge_below": 40, "policy": {"max_below_baseline": 0}},
]


@pytest.mark.slow
@settings(max_examples=60)
@given(
    st.lists(
        st.lists(st.sampled_from([0, 1, 2, 30, 400]), min_size=4, max_size=4),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from([(1, 4), (1, 1), (20, 1), "tp=1,fn=5,fp=1"]),
    st.sampled_from([1, 25]),
    st.sampled_from(OPTIONS),
)
def test_sentences_hold_for_none_one_and_many(tmp_path_factory, tables, cost, min_n, options):
    cells = [(1, 0.9), (0, 0.7), (1, 0.3), (0, 0.1)]
    rows = [
        (f"g{group}", *cell, n, 1 + group)
        for group, table in enumerate(tables)
        for cell, n in zip(cells, table, strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["team", "label", "score", "n", "w"])
    assume(frame[frame.n > 0].label.nunique() == 2)
    result = audit.run(frame, cost=cost, count="n", group="team", min_n=min_n, **options)
    said = all_said(result, tmp_path_factory.mktemp("summary"))
    assert not GLITCH.findall(said)
    front = summary_of(result)
    page = " ".join([front.headline, front.plain, *(question.line for question in front.questions)])
    assert front.next_step.endswith(".")
    assert ("stands in the way" in front.next_step) <= (front.status == "no_problem_found")
    assert ("--" in page + front.next_step) == (front.status == "check_setup")
    counted = [s for s in result.to_dict()["structures"][0]["subgroups"] if s["counted"]]
    if below := sum(subgroup["gain"] < 0 for subgroup in counted):
        assert f"below baseline in {below}/{len(counted)} subgroups" in page
    elif counted:
        assert "No subgroup is below baseline" in page
    if front.status != "check_setup":
        assert [name for name in front.marked if name not in front.next_step] == []


def test_a_name_with_spaces_or_several_parts_reads_as_one_name():
    frame = pd.DataFrame(
        {"label": [1, 0] * 30, "score": 1, "band": "25 to 45", "sex": "F", "city": "תל אביב"}
    )

    def loss(**options):
        found = audit.run(frame, cost=(4, 1), threshold=0.5, **options).findings
        return next(finding.text for finding in found if finding.code == "confirmed_below")

    assert "band “25 to 45” × women (60 cases)" in loss(group="sex", cross="band,sex")
    assert "אביב\u200e” (60 cases)" in loss(group="city")


@pytest.mark.parametrize(
    ("parts", "name", "group"),
    [
        ([("branch", "Branch 021")], "branch 021", "021"),
        ([("branch", "branchline")], "branch branchline", "branchline"),
        ([("SEX", "2")], "women", "women"),
        ([("sex", "3")], "Sex 3", "3"),
        ([("a × b", "c"), ("sex", "2")], "a × b c × women", "c × women"),
    ],
)
def test_a_group_is_named_once_and_by_its_entry(parts, name, group):
    names = Names({"sex": AxisNames(title="Sex", groups={"2": "women"})})
    subgroup = Keyed(axis="", group="", parts=[Part(column=c, value=v) for c, v in parts])
    assert (names.name(subgroup), names.group(subgroup)) == (name, group)


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        (["F", "M"], ["women", "men"]),
        (["H", "M"], ["sex H", "sex M"]),  # hombre and mujer
        (["F", "Female", "M"], ["sex F", "sex Female", "men"]),
    ],
)
def test_a_sex_is_named_only_where_that_is_sure_and_tells_it_apart(values, shown):
    groups = [Keyed(axis="sex", group=v, parts=[Part(column="sex", value=v)]) for v in values]
    assert list(map(Names({}, groups).name, groups)) == shown


@pytest.mark.parametrize(
    ("keys", "listed"),
    [
        ([("is_late", "2"), ("is_late", "1"), ("is_late", "3")], "cases with is_late = 2, 1 or 3"),
        ([("is_late", n) for n in "21345"], "cases with is_late = 2, 1 or 3, and 2 more subgroups"),
        ([("is_late", "2"), ("region", "east")], "cases with is_late = 2 and region east"),
        ([("region", "east"), ("region", "west")], "region east and region west"),
    ],
)
def test_the_codes_of_one_column_are_listed_under_one_name(keys, listed):
    groups = [Keyed(axis=c, group=v, parts=[Part(column=c, value=v)]) for c, v in keys]
    assert Names({}, groups).listed(groups) == listed
