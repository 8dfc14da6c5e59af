"""The section "The model and its test data", the counts on page one, and the checklists."""

import json
import re
import tomllib

import numpy as np
import pandas as pd
import pytest

import audit
from audit.report.context import ReportContext
from audit.report.sections import load_section
from tests.report.scenarios import html_of
from tests.report.test_sections import sections
from tests.support import ROOT, summary_of

TITLE = "The model and its test data"
STATED = tomllib.loads((ROOT / "tests/samples/format-3/about.toml").read_text())
FACTS = {key: STATED[key] for key in ("model", "about")}
FACTS["population"] = {"sex": {"female": 0.51, "male": 0.49}}
COMMANDS = {
    "run": {"cost": "1,4", "threshold": 0.3},
    "compare": {"cost": "1,4", "score": ["score", "rival"], "threshold": 0.3},
    "impact": {"flag_is": "adverse", "score": "score", "threshold": 0.3},
}


def table(seed=0, n=800):
    random = np.random.default_rng(seed)
    score = random.beta(1, 2.5, n).round(2)
    return pd.DataFrame(
        {
            "key": range(n),
            "label": (random.random(n) < score) * 1.0,
            "score": score,
            "rival": random.random(n).round(2),
            "sex": ["female", "male", "male", "male"] * (n // 4),
            "region": ["Atlantis"] * 3 + list(random.choice(["east", "west", None], n - 3)),
            "age": random.integers(18, 80, n),
            "n": random.integers(1, 4, n),
        }
    )


def report(command="run", frame=None, **options):
    options = COMMANDS[command] | {"group": ["sex", "region"]} | options
    return getattr(audit, command)(table() if frame is None else frame, **options)


@pytest.mark.parametrize("seed", range(18))
def test_the_counts_add_up_on_page_one_and_in_each_subgroup(seed):
    random, frame, command = np.random.default_rng(seed), table(seed), list(COMMANDS)[seed % 3]
    filters, joins, drops, counted, pools = random.random(5) < [0.6, 0.4, 0.6, 0.3, 0.3]
    kept, options = pd.Series(True, frame.index), {"where": []}
    if filters:
        kept &= frame.age >= 30
        options["where"] += ["age>=30"]
    if joins:
        second = pd.DataFrame({"key": range(700), "ward": ["a", "a", "a", "a", "b"] * 140})
        kept &= frame.key.isin(second.key[second.ward == "a"])
        options |= {"join": second, "on": "key", "where": [*options["where"], "ward=a"]}
    if drops:
        frame["score"] = frame.score.mask(random.random(len(frame)) < 0.2)
        options["drop_incomplete"] = True
    if seed // 3 % 3 == 1:
        frame["split"] = random.choice(["train", "validation", "test"], len(frame))
        frame.loc[(frame.split == "train") & (frame.key < 50), "region"] = "north"
    elif seed // 3 % 3 == 2 and command != "impact":
        options["holdout"] = 0.4
    options |= ({"count": "n"} if counted else {}) | ({"merge_below": 10} if pools else {})
    result = report(command, frame, **options)

    cases = frame.n[kept] if counted else kept[kept] * 1
    line = next(fact for fact in summary_of(result).facts if "of them" in fact)
    *numbers, _ = (int(n.replace(",", "")) for n in re.findall(r"\d+(?:,\d{3})*", line))
    assert numbers[0] == (cases.sum() if counted else len(frame)) == sum(numbers[1:] or numbers)
    assert ("after filters" in line) == bool(counted and not kept.all() and numbers[1:])

    groups = load_section("about", ReportContext.of(result._record), False).groups
    sizes = {group.key: group.incomplete + group.aside + group.tested for group in groups}
    for axis in ("sex", "region"):
        assert sum(n for key, n in sizes.items() if key[0] == axis) == cases.sum()
        assert sum(group.tested for group in groups if group.axis == axis) == numbers[-1]
    east = next(group for group in groups if group.group == "east")
    lost = frame.score.isna() & (frame.get("split", "test") != "train")
    assert sizes[east.key] == cases[frame.region == "east"].sum()
    assert east.incomplete == cases[(frame.region == "east") & lost].sum()


@pytest.mark.parametrize("command", COMMANDS)
def test_facts_are_shown_or_not_stated_and_change_no_conclusion(command):
    bare, full = report(command, protected="sex"), report(command, protected="sex", **FACTS)
    assert bare.to_dict()["assessment"] == full.to_dict()["assessment"]
    assert re.search("Not stated .*the data’s source.*next review", sections(bare)[TITLE])
    said = sections(full)[TITLE]
    assert "Not stated" not in said
    assert "Source The loan book, every application" in said and "Next review 2999-06-30" in said
    assert "women 200 25% 51% men 600 75% 49%" in said
    assert "Tested: sex. Not tested, going by the columns’ names: race or ethnicity, age," in said
    assert "are, or look, protected: age and sex." in said
    assert f"not known: {table().region.isna().sum()} on region" in said
    assert summary_of(full).facts[-2:] == [FACTS["model"]["decision"], "protected and tested: sex"]


def test_a_protected_axis_with_nobody_to_compare_is_not_called_tested():
    assert summary_of(report()).facts[-1] == "no group marked as protected"
    result = report(protected="sex", min_n=300)
    assert summary_of(result).facts[-1] == "protected, but too few to test: sex"
    assert "going by the columns’ names: sex, " in sections(result)[TITLE]


def test_a_share_is_weighted_and_of_those_whose_group_is_known():
    frame = table()
    weights = frame.groupby("region").n.sum()
    flow = {each["group"]: each for each in report(weight="n").to_dict()["data"]["flow"]}
    assert flow["east"]["share"] == pytest.approx(weights["east"] / weights.sum())
    assert flow["(missing)"]["share"] is None


@pytest.mark.parametrize("command", COMMANDS)
def test_no_withheld_group_is_named(command):
    shares = {"east": 0.5, "west": "40%", "(other)": 0.1}
    result = report(command, merge_below=10, population={"region": shares})
    assert "Atlantis" not in html_of(result) + json.dumps(result.to_dict())
    assert re.search(r"region \(other\) [\d,]+ \S+% 10%", sections(result)[TITLE])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"population": {"sex": {"female": 1, "male": 1, "x": 1}}}, "add up to 3, not 1"),
        ({"population": {"sex": {"female": 51, "male": 49}}}, r"\[population.sex\] can't be"),
        ({"population": {"sex": {"male": 0.5, "Male": 0.5}}}, "two spellings"),
        ({"population": {"female": 0.5}}, "a table of shares for each column"),
        ({"population": {"sx": {"female": 1}}}, '"sx", but .* has no such column'),
        ({"population": {"age": {"30": 1}}}, "no axis of this report. Add it with --group"),
        ({"population": {"sex": {"f": 0.5, "male": 0.5}}}, '"f", which is no group.*"female"'),
        ({"population": {"region": {"Atlantis": 1}}, "merge_below": 10}, 'are: "east" and "west"'),
        ({"about": {"review_by": "30/06/2027"}}, "year, month and day"),
        ({"about": {"review_by": 0}}, "year, month and day"),
        ({"about": {"sorce": "x"}}, "Did you mean source"),
        ({"model": {"decision": "rival"}}, "is a column.*move the line"),
        ({"checklist": "iso"}, "eu-ai-act.*tripod-ai"),
    ],
)
def test_a_bad_value_is_refused(options, message):
    with pytest.raises(audit.AuditError, match=message):
        report(**options)


@pytest.mark.parametrize("command", ["compare", "impact"])
def test_a_checklist_is_only_for_run(command):
    with pytest.raises(audit.AuditError, match="--checklist"):
        report(command, checklist="tripod-ai")


@pytest.mark.parametrize("name", ["eu-ai-act", "tripod-ai"])
def test_a_checklist_points_only_to_what_the_report_holds(name):
    items = tomllib.loads((ROOT / f"templates/checklists/{name}.toml").read_text("utf-8"))["items"]
    bare = report(
        checklist=name,
        decision="flag",
        frame=table().assign(flag=[0, 1] * 400).drop(columns="score"),
        threshold=None,
    )
    full = report(checklist=name, protected="sex", holdout=0.5, previous=bare, **FACTS)
    *before, (title, said) = sections(full).items()
    assert title.startswith("Checklist") and "no finding of compliance" in said
    places = "|".join(["Page one", *(re.escape(heading) for heading, _ in before)])
    for item in items:
        assert re.search(f"{re.escape(item['asks'])} ({places})", said), item
    said = sections(bare)[title]
    for item in items:
        if item.get("needs") in ("source", "population", "protected", "scores", "purpose"):
            assert f"{item['asks']} not stated" in said
