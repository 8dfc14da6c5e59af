"""The rules of method 3 that no law or reference case covers."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import audit
from tests.records.pdfs import outcomes
from tests.report.situations import claims, ordinary
from tests.samples import FORMAT_2
from tests.support import rederived, summary_of
from tests.tasks.outcomes.tables import by_name, codes, decided, lead, run, run_counts, run_quickly

SOUND = (1800, 1500, 200, 6500)
MORE_ALARMS = (1800, 3000, 200, 5000)


def banded(n=3000):
    """Scores of 1 to 4, with a person for each two cases and a rival that ranks more finely."""
    frame = claims(n, sex=["F", "M"]).query("split == 'test'").drop(columns="split")
    bands = np.digitize(frame.score, [0.05, 0.2, 0.5]) + 1
    return frame.assign(rival=frame.score, score=bands, who=frame.index // 2, w=1 + frame.index % 3)


@pytest.mark.parametrize("engine", [lambda frame: frame, pl.from_pandas], ids=["duckdb", "polars"])
@pytest.mark.parametrize(
    "options", [{}, {"id": "who"}, {"weight": "w"}, {"weight": "w", "id": "who"}]
)
def test_a_shared_tie_costs_what_its_rows_cost_on_average(engine, options):
    frame = banded()
    weight = frame.w if "weight" in options else 1 + 0 * frame.w
    share = 0.1 * weight.sum() / weight[frame.score == 4].sum()
    flagged = share * (frame.score == 4)
    cost = np.average(np.where(frame.label, 4 * (1 - flagged), flagged), weights=weight)
    options = options | {"cost": "1,4", "capacity": 0.1, "group": "sex"}
    result = audit.compare(engine(frame), score=["score", "rival"], **options).to_dict()
    tied, rival = result["models"]
    assert tied["threshold"]["tie_share"] == pytest.approx(share)
    assert tied["overall"]["flagged_share"] == pytest.approx(0.1)
    one_case = 5 / len(frame)
    assert tied["overall"]["cost"] == pytest.approx(cost, abs=one_case)
    difference = result["differences"][0]["difference"]
    assert difference == pytest.approx(cost - rival["overall"]["cost"], abs=2 * one_case)


def test_a_search_counts_a_shared_tie_in_proportion():
    frame = banded(8000).assign(shop=lambda frame: frame.index // 7 % 4)
    frame.loc[frame.shop == 0, "score"] = 5 - frame.score
    [pocket] = lead(run(frame, cost="1,4", capacity=0.1, group="sex", discover="shop"))[
        "discovered"
    ]
    top = (frame.score == 4).groupby(frame.shop == 0).mean()
    assert pocket["flagged_share"] == pytest.approx(
        0.1 * top[True] / (frame.score == 4).mean(), rel=0.15
    )


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_capacity_may_be_a_count(lower, kind):
    frame = banded().assign(score=lambda frame: (frame.rival * (-1 if lower else 1)).astype(kind))
    found = lead(run(frame, cost="1,4", capacity=200, group="sex", lower_is_flagged=lower))
    assert found["overall"]["tp"] + found["overall"]["fp"] == found["capacity"]["cases"] == 200


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(
            ({"capacity": value}, "whole number of test cases")
            for value in (1, 2.5, "200%", 0, "x")
        ),
        ({"capacity": 3000}, "room for all 3,000 test cases"),
        ({"capacity": 200, "weight": "w"}, "Give it as a share"),
    ],
)
def test_a_capacity_that_makes_no_sense_is_refused(options, message):
    with pytest.raises(audit.AuditError, match=message):
        run(banded(), cost="1,4", group="sex", **options)


@pytest.mark.parametrize(
    ("groups", "status"), [({"a": SOUND, "b": SOUND}, 0), ({"a": SOUND, "b": MORE_ALARMS}, 3)]
)
def test_a_pipeline_can_gate_on_the_advice(groups, status, cli, tmp_path):
    decided(**groups).to_csv("cases.csv", index=False)
    (tmp_path / "audit.toml").write_text('format = "json,html"\n[policy]\nrequire_ready = true')
    assert cli("run", "cases.csv", "--cost", "1,4", "--count", "n", "--group", "g").status == status
    record = audit.load("reports/cases.json")._record
    assert rederived(record) == record
    totals = ["--selected", "score", "--count", "n", "--group", "g"]
    pd.DataFrame({"g": ["a", "b"], "n": 5000, "score": [2500, 2500 - 400 * status]}).to_csv("t.csv")
    assert cli("impact", "t.csv", *totals).status == status


def test_a_gap_outside_the_protected_axes_is_no_plain_approval():
    frame = pd.concat([decided(a=SOUND, b=MORE_ALARMS).assign(sex=sex) for sex in "FM"])
    result = run_quickly(frame, cost="1,4", count="n", group=["g", "sex"], protected="sex")
    assessment = result["assessment"]
    assert (assessment["answers"]["errors"], assessment["advice"]) == ("ok", "conditions")
    assert assessment["cautions"] == ["unprotected_gap"]


def test_a_pool_that_may_have_swallowed_a_large_subgroup_is_no_pass():
    groups = {"a": SOUND, "b": SOUND, "c": MORE_ALARMS, "big": tuple(4 * n for n in SOUND)}
    result = run_counts(groups, cost="1,4", merge_below=11_000)
    assert (result["assessment"]["advice"], "withheld" in codes(result)) == ("not_ready", True)


def test_a_likely_loss_does_not_soften_the_advice_on_a_gap():
    result = run_counts({"a": SOUND, "b": MORE_ALARMS, "port": (0, 17, 0, 47)}, cost="1,4", min_n=5)
    assert by_name(lead(result))["g port"]["evidence"] == "likely_below"
    assert result["assessment"]["advice"] == "not_ready"


def test_the_audits_own_threshold_is_not_held_against_scores_that_are_no_chances():
    frame = ordinary(5000).drop(columns="split").assign(score=lambda frame: frame.score**0.1)
    own, given = (run_quickly(frame, cost="1,4", threshold=t)["assessment"] for t in (None, 0.2))
    assert (own["status"], own["grounds"]["overall"]) == ("closer_look", "own_threshold")
    assert given["status"] in ("problems", "check_setup")


def test_codes_read_as_english_and_sort_by_value():
    groups = {"-1": SOUND, "-10": SOUND, "-2": SOUND, "1": (100, 900, 300, 700)}
    result = audit.run(
        decided(**groups).rename(columns={"g": "months_late"}),
        cost="1,4",
        count="n",
        group="months_late",
    )
    assert list(result.subgroups.group) == ["-10", "-2", "-1", "1"]
    assert [row["group"] for row in result.to_dict()["data"]["flow"]] == ["-10", "-2", "-1", "1"]
    assert "For cases with months_late = 1 it" in summary_of(result).plain


@pytest.mark.slow
def test_verify_says_that_todays_method_would_advise_otherwise(cli):
    result = audit.load(FORMAT_2 / "approved.json")
    assert summary_of(result).advice == "ready"
    ran = cli("verify", result.save("a.pdf"))
    assert (outcomes(ran)[0], outcomes(ran)[1]["Figures"]) == (0, "ok")
    assert "Today's method would advise otherwise" in ran.out
    assert "Method 3: Not enough evidence. Not ready to approve." in ran.out
    assert "Today's method" not in cli("verify", FORMAT_2 / "audit.pdf").out


def test_a_filter_on_the_period_is_no_difference_between_two_audits():
    frame = pl.from_pandas(ordinary(1000).assign(quarter=lambda frame: 1 + frame.index % 2))
    first = audit.run(frame, cost="1,4", where="quarter=1", group="region")

    def differences(*where):
        changes = run(frame, cost="1,4", where=where, group="region", previous=first)["changes"]
        return changes["other_settings"]

    assert (differences("quarter=2"), differences("quarter=2", "sex=F")) == ([], ["where"])
