import re

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import audit
from audit import AuditError
from tests.tasks.selection.tables import TOTALS, by_group, of_totals, totals

HIRED = {"decision": "hired", "flag_is": "favourable"}
PEOPLE = pd.DataFrame(
    {
        "id": range(8),
        "team": [*"aaaabbbb"],
        "hired": [1, 1, 1, 0, 1, 0, 0, 0],
        "stage": ["offer", "start", "offer", "out", "start", "out", "out", "out"],
        "score": [9, 8, 7, 5, 6, 5, 2, 1],
    }
)
RANDOM = np.random.default_rng(3)
SCORES = {
    "spread": RANDOM.normal(size=2000),
    "tied": RANDOM.integers(0, 7, 2001).astype(float),
    "long tail": np.exp(RANDOM.normal(0, 40, 500)),
    "neighbours": np.append(1 + np.arange(301) * 2.0**-52, [-1e12, 1e12, 5]),
    "32 bits": RANDOM.random(400).round(2).astype(np.float32),
}


def selected(result):
    return [subgroup["selected"] for subgroup in result.to_dict()["subgroups"]]


def check_median(frame, rows):
    cases = rows.loc[rows.index.repeat(rows.n)]
    ordered = np.sort(cases.score.to_numpy())
    below, above = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
    for flag_is, chosen in [("favourable", cases.score > below), ("adverse", cases.score < above)]:
        result = audit.impact(frame, flag_is=flag_is, group="team", count="n")
        assert selected(result) == chosen.groupby(cases.team).sum().tolist()
        assert result.to_dict()["selection"]["cut"] == pytest.approx(np.median(ordered), rel=1e-7)


def scored(kind):
    random, size = np.random.default_rng(4), len(SCORES[kind])
    columns = {"team": random.choice([*"ab"], size), "n": random.integers(0, 4, size)}
    return pd.DataFrame({"score": SCORES[kind], **columns})


@pytest.mark.parametrize("kind", SCORES)
@pytest.mark.parametrize(
    "engine", [duckdb.from_df, lambda rows: pl.DataFrame(rows.to_dict("series"))]
)
def test_the_median_is_exact(kind, engine):
    check_median(engine(scored(kind)), scored(kind))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (HIRED, [3, 1]),
        ({"decision": "hired", "flag_is": "adverse"}, [1, 3]),
        ({"decision": "stage", "flagged": "offer,start", "flag_is": "favourable"}, [3, 1]),
        ({"score": "hired", "flag_is": "adverse"}, [1, 3]),
        ({"flag_is": "favourable"}, [3, 1]),
        ({"flag_is": "adverse", "lower_is_flagged": True}, [3, 1]),
        ({"flag_is": "favourable", "threshold": 5}, [4, 2]),
        ({"flag_is": "adverse", "threshold": 5}, [0, 2]),
        ({"flag_is": "adverse", "threshold": 5, "lower_is_flagged": True}, [3, 1]),
        ({"flag_is": "favourable", "threshold": 5, "lower_is_flagged": True}, [1, 3]),
        ({"flag_is": "favourable", "where": "score>4"}, [3, 0]),
    ],
)
def test_selected_means_the_favourable_decision(options, expected):
    assert selected(audit.impact(PEOPLE, group="team", **options)) == expected


def test_a_list_of_hires_can_be_joined():
    hires = PEOPLE.loc[PEOPLE.hired == 1, ["id", "hired"]]
    applicants = PEOPLE[["id", "team"]]
    assert selected(audit.impact(applicants, join=hires, on="id", absent=0, **HIRED)) == [3, 1]


def test_incomplete_rows_are_refused_or_accounted_for():
    rows = PEOPLE.assign(hired=PEOPLE.hired.mask(PEOPLE.id == 0))
    with pytest.raises(AuditError, match="each case needs a decision"):
        audit.impact(rows, group="team", **HIRED)
    result = audit.impact(rows, group="team", drop_incomplete=True, **HIRED)
    assert (selected(result), result.to_dict()["data"]["dropped_rows"]) == ([2, 1], 1)


def test_default_groups_leave_out_outcomes_and_other_totals():
    rows = totals(("a", 50, 20), ("b", 60, 20), ("c", 70, 20)).assign(rejected=[30, 40, 50])
    assert list(by_group(audit.impact(rows, **TOTALS).to_dict())) == [*"abc"]
    people = PEOPLE[["team", "hired"]].assign(label=[0, 1] * 4)
    passed = audit.impact(people, **HIRED).to_dict()["data"]["passed_over"]
    assert passed == [{"column": "label", "reason": "the outcome"}]


def test_an_intersection_is_unknown_where_either_part_is():
    rows = [("f", 20, 50, 20), ("f", 50, 40, 20), ("m", None, 7, 1), ("", 50, 3, 1)]
    result = of_totals(*rows, columns=("sex", "age"), group="age:40", cross="sex,age")
    assert result["unknown"] == [
        {"axis": "age", "n": 7, "chosen": 1},
        {"axis": "sex × age", "n": 10, "chosen": 2},
    ]


GOOD = [("x", "a", 50, 20), ("x", "b", 60, 0), ("y", "a", 10, 5)]


@pytest.mark.parametrize(
    ("more", "options", "message"),
    [
        ([("y", "b", 5, 6)], {}, '"6" in 1 row, which is more than the row\'s "applicants"'),
        ([("y", "b", 0, 6)], {}, "more than the row"),
        ([("y", "b", 9, -1)], {}, "a count is a number"),
        ([("Total", "a", 60, 25)], {}, 'holds "total" in 1 row. That looks like a totals row'),
        ([("x", "All", 110, 20), ("y", "All", 10, 5)], {}, "totals row"),
        ([("", "", 120, 25)], {}, "holds nothing in 1 row. That looks like a totals row"),
        (
            [],
            {"reference": "team=b"},
            'Nobody was selected among the 60 cases of --reference "team',
        ),
        ([], {"within": "team"}, "is the group as well"),
        ([], {"decision": "job"}, "--decision has nothing to act on"),
        ([], {"where": "team=b"}, "nobody was selected"),
        ([], {"policy": {"max_gap": 0.1}}, "can't apply the policy's max_gap"),
        *(
            ([], {key: "1"}, f"takes no --{key}")
            for key in ["cost", "label", "weight", "capacity", "matures", "holdout"]
        ),
    ],
)
def test_bad_totals_and_options_are_refused_by_name(more, options, message):
    with pytest.raises(AuditError, match=re.escape(message)):
        of_totals(*GOOD, *more, columns=("job", "team"), group="team", **options)


@pytest.mark.parametrize("mark", ["Total", ""])
def test_the_advice_on_a_totals_row_works(mark):
    rows = [*GOOD, (mark, "", 120, 25)]
    with pytest.raises(AuditError) as refusal:
        of_totals(*rows, columns=("job", "team"))
    [advice] = re.findall('--where "(.*)"', str(refusal.value))
    assert of_totals(*rows, columns=("job", "team"), where=advice)["overall"]["n"] == 120


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decision": "hired"}, "Say so with --flag-is"),
        ({"decision": "stage", "flag_is": "adverse"}, "Name those that are a flag with --flagged"),
        ({"flag_is": "adverse", "threshold": 50}, "Every score in .* is below the threshold, 50"),
        ({"flag_is": "adverse", "where": "score=5"}, "No score in .* is below the median, 5"),
        ({"score": "stage", "flag_is": "adverse"}, "a score is a finite number"),
        ({"selected": "hired"}, "Add --count"),
    ],
)
def test_bad_decisions_are_refused(options, message):
    with pytest.raises(AuditError, match=message):
        audit.impact(PEOPLE, group="team", **options)


@pytest.mark.parametrize("options", [{}, {"cost": "1,4"}, {"cost": "1,4", "within": "team"}])
def test_run_points_to_impact(options):
    with pytest.raises(AuditError, match="`audit impact`"):
        audit.run(PEOPLE, decision="hired", **options)


def test_a_settings_file_for_run_serves_and_its_unused_keys_are_named(tmp_path):
    config = tmp_path / "audit.toml"
    keys = 'cost = "1,4"\nlabel = "good"\ndecision = "hired"\nflag_is = "favourable"\n'
    config.write_text(keys)
    rows = PEOPLE[["team", "hired"]].assign(good=[0, 1] * 4)
    result = audit.impact(rows, config=config)
    assert selected(result) == [3, 1]
    assert any(finding.text.endswith("outcomes: cost and label.") for finding in result.findings)
    for key, message in [("positive = 0", "positive"), ('weight = "good"', "no --weight")]:
        config.write_text(keys + key)
        with pytest.raises(AuditError, match=message):
            audit.impact(rows, config=config)
