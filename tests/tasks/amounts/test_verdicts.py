"""What an audit of amounts concludes, and how it says so."""

import re

import numpy as np
import pandas as pd
import pytest

import audit
from benchmarks import tournament
from tests.support import page_texts, summary_of
from tests.tasks.amounts.cases import (
    assessment,
    by_name,
    codes,
    cost_of,
    homes,
    lead,
    quick,
    run,
    scaled,
    shuffled,
)

HOMES = homes(6000)
SOUTH, LATE = HOMES.region == "south", HOMES.day >= "2025-10"
CLAIMS = HOMES.assign(label=HOMES.label * (HOMES.index % 4 == 0), score=HOMES.score / 4)
LEAKED = HOMES.assign(score=HOMES.label * 1.001)
MISSING = HOMES.assign(label=HOMES.label.mask(SOUTH & (HOMES.index % 2 == 0)))
SITUATIONS = {
    "sound": (HOMES, {}, "no_problem_found", "The model beats the baseline"),
    "high": (scaled(HOMES, SOUTH, 1.2), {}, "closer_look", r"runs 1\d% high for region south$"),
    "low": (scaled(HOMES, SOUTH, 0.8), {"relative": True}, "closer_look", "% low for region south"),
    "useless": (shuffled(HOMES, SOUTH), {}, "problems", "^Model below baseline in 1/6 subgroups$"),
    "flat": (HOMES.assign(score=HOMES.score.mask(SOUTH, 1000)), {}, "closer_look", "region south"),
    "all useless": (
        shuffled(HOMES, HOMES.w > 0),
        {},
        "problems",
        "worse than one amount for every",
    ),
    "all low": (scaled(HOMES, HOMES.w > 0, 0.6), {}, "problems", "set too low overall"),
    "zeros": (
        CLAIMS,
        {"cost": "over=1,under=4"},
        "not_enough_evidence",
        "many true amounts are zero",
    ),
    "leaked": (LEAKED, {}, "closer_look", "too good to be true"),
    "missing": (MISSING, {"drop_incomplete": True}, "closer_look", "region south"),
    "few": (HOMES.head(60), {}, "not_enough_evidence", "not every group could be judged"),
    "no groups": (HOMES[["label", "score"]], {"group": []}, "not_enough_evidence", "not every"),
    "since": (shuffled(HOMES, SOUTH & LATE), {"date": "day"}, "problems", "October 2025.*south"),
    "inflation": (
        scaled(HOMES, LATE, 0.85),
        {"date": "day"},
        "closer_look",
        "October.*low overall",
    ),
}


@pytest.mark.parametrize("name", SITUATIONS)
def test_each_situation_is_told_in_words_that_fit(name, tmp_path):
    frame, options, status, headline = SITUATIONS[name]
    result = (run if name in ("missing", "no groups") else quick)(frame, **options)
    told = assessment(result)
    assert (told["status"], told["advice"] == "ready") == (status, name == "sound")
    assert re.search(headline, told["headline"])
    for suffix in ("md", "csv", "html"):
        text = result.save(tmp_path / f"report.{suffix}").read_text("utf-8")
        visible = re.sub(r"<(script|style).*?</\1>", "", text, flags=re.DOTALL)
        assert not re.findall(r"(?i)\bflag\w*|threshold|false alarm", visible)


def test_a_group_that_runs_high_is_named_alone_with_whom_it_harms():
    frame = scaled(HOMES, SOUTH, 1.4)
    result = quick(frame)
    assert assessment(result)["marked"] == [{"axis": "region", "group": "south"}]
    assert by_name(result)["north"]["uneven"]["is_echo"]
    assert summary_of(result).plain.endswith("counts against region south.")
    assert summary_of(quick(frame, high_is="favorable")).plain.endswith("counts against the rest.")


def test_a_reference_takes_the_place_of_the_rest():
    found = by_name(quick(scaled(HOMES, SOUTH, 1.4), reference="region=east"))
    assert found["east"]["uneven"] is None and found["north"]["uneven"]["close"]
    assert found["south"]["uneven"]["rest_lean"] == pytest.approx(found["east"]["lean"])


def test_amounts_that_are_mostly_0_are_no_loss_but_may_lean():
    result = quick(CLAIMS, policy={"max_below_baseline": 0, "min_gain": 0})
    assert all(s["gain"] < 0 and s["evidence"] == "not_judged" for s in by_name(result).values())
    assert result.to_dict()["policy"]["outcome"] == "inconclusive" and not lead(result)["remedy"]
    assert "uneven_lean" in codes(quick(scaled(CLAIMS, SOUTH, 2)))


def test_no_remedy_rests_on_data_in_doubt():
    assert lead(quick(scaled(MISSING, HOMES.w > 0, 0.6), drop_incomplete=True))["remedy"] is None


def test_no_output_holds_the_amount_of_a_lone_case():
    lone = pd.DataFrame([{"label": 7654321.0, "score": 1234567.0, "region": "isle", "sex": "male"}])
    result = run(pd.concat([HOMES[list(lone)], lone]))
    assert "isle" not in by_name(result) and result.to_dict()["withheld"][0]["n"] == 1
    assert not re.search(b"7654321|1234567|isle", result._content)


def test_a_pool_of_tiny_groups_is_no_pass():
    frame = HOMES.assign(region=HOMES.region.mask(SOUTH, (HOMES.index // 4).astype(str)))
    assert assessment(quick(frame))["answers"]["subgroups"] == "unknown"


def test_the_policy_and_its_waivers():
    def outcome(**policy):
        return quick(shuffled(HOMES, SOUTH), policy=policy).to_dict()["policy"]["outcome"]

    waiver = {"axis": "region", "group": "south", "reason": "By hand", "until": "2999-01-01"}
    assert outcome(max_below_baseline=0) == outcome(max_gap=100) == "fail"
    assert outcome(max_below_baseline=0, waiver=[waiver]) == outcome(max_gap=9999) == "pass"
    assert outcome(max_below_baseline=0, waiver=[waiver | {"min_gain": 0}]) == "fail"
    assert outcome(require_ready=True) == "fail"


def test_changes_since_the_last_audit():
    earlier = quick(homes(6000, seed=1))
    assert assessment(quick(HOMES, previous=earlier))["advice"] == "ready"
    worse = quick(shuffled(HOMES, SOUTH), previous=earlier, policy={"max_worse": 0})
    changes = {each["group"]: each["change"] for each in worse.to_dict()["changes"]["subgroups"]}
    assert (changes["south"], changes["north"]) == ("new_loss", "same")
    assert worse.to_dict()["policy"]["outcome"] == "fail"
    assert quick(HOMES, previous=worse).to_dict()["changes"]["overall"]["change"] == "better"
    with pytest.raises(audit.AuditError, match="same first prices"):
        quick(HOMES, previous=earlier, relative=True)


def test_a_group_that_was_too_small_to_show_has_no_earlier_figures():
    earlier = quick(HOMES[~SOUTH | (SOUTH.cumsum() <= 35)])
    changes = quick(HOMES, previous=earlier, merge_below=50).to_dict()["changes"]["subgroups"]
    [south] = (each for each in changes if each["group"] == "south")
    assert (south["change"], south["before"]) == ("new", None)


def test_neither_a_new_mix_nor_dearer_homes_are_a_decline():
    hard = homes(6000, seed=2, noise=0.8).assign(region="hills")
    mixed = pd.concat([HOMES, hard[hard.day >= "2025-10"], hard[hard.day < "2025-10"].head(400)])
    assert "worse_since" not in codes(quick(mixed, date="day", group="region"))
    dearer = scaled(HOMES, LATE, 1.3).assign(label=HOMES.label.mask(LATE, HOMES.label * 1.3))
    assert "worse_since" not in codes(quick(dearer, date="day"))


def test_a_comparison_names_the_cheapest_and_who_would_be_worse_off(tmp_path):
    better = HOMES.label**0.5 * HOMES.score**0.5
    frame = HOMES.assign(new=better.mask(SOUTH, HOMES.score**1.5 / HOMES.label**0.5))
    options = {"cost": "over=1,under=1", "score": ["score", "new"], "group": "region"}
    result = audit.compare(frame, **options)
    told, saving = assessment(result), result.to_dict()["structures"][1]["switches"][0]
    assert told["headline"] == "“new” costs least here, but it is worse for region south"
    assert (
        told["advice"] == "not_ready" and list(result.subgroups.model.unique()) == options["score"]
    )
    expected = cost_of(frame.score, frame, 1, 1) - cost_of(frame.new, frame, 1, 1)
    assert saving["gain"] == pytest.approx(expected)
    assert "audit.compare(" in result.save(tmp_path / "models.html").read_text("utf-8")


@pytest.mark.slow
def test_the_pdf_is_short_and_is_verified_against_its_data(cli, tmp_path):
    frame = scaled(shuffled(HOMES, (HOMES.region == "east") & LATE), SOUTH, 1.2)
    frame.to_csv(tmp_path / "homes.csv", index=False)
    options = ["--cost", "over=1,under=1", "--cost", "over=1,under=4", "--date", "day"]
    assert cli("run", "homes.csv", *options, "--group", "region", "--group", "sex").status == 0
    first = page_texts(tmp_path / "reports" / "homes.pdf")[0]
    assert "region south" in first and "October 2025" in first and len(first.split()) < 400
    assert cli("verify", "reports/homes.pdf", "homes.csv").status == 0
    frame.assign(score=np.roll(frame.score, 1)).to_csv(tmp_path / "homes.csv", index=False)
    assert "MISMATCH" in cli("verify", "reports/homes.pdf", "homes.csv").out
    charts = audit.load(tmp_path / "reports" / "homes.pdf").charts
    assert set(charts) == {"calibration", "gain_by_period", "lean_by_period"}


@pytest.mark.slow
def test_a_small_round_of_the_tournament():
    played = list(tournament.play_all(range(30), amounts=True))
    assert [each["error"] for each in played if "error" in each] == []
    for rate in (rate for rate in tournament.RATES if rate.limit):
        wrong, worlds = rate.count(played)
        assert worlds and not wrong, rate.title


def test_a_model_that_took_the_remedy_is_not_called_worse():
    before = quick(homes(6000, seed=1), cost="over=1,under=4")
    mended = scaled(HOMES, HOMES.w > 0, lead(before)["remedy"]["value"])
    assert assessment(quick(mended, cost="over=1,under=4", previous=before))["advice"] == "ready"


def test_signed_amounts_whose_median_is_0_can_show_a_loss():
    late = np.random.default_rng(0).normal(0, 15, len(HOMES)).round()
    result = quick(HOMES.assign(label=late, score=-2 * late))
    assert lead(result)["overall"]["baseline_value"] == 0
    assert assessment(result)["status"] == "problems"


def test_rows_of_no_weight_hide_no_lone_case():
    frame = HOMES.assign(w=HOMES.w.mask(SOUTH & (SOUTH.cumsum() > 1), 0))
    assert "south" not in by_name(run(frame, weight="w"))


def test_a_small_sure_lean_is_never_called_about_right():
    random = np.random.default_rng(0)
    label = random.normal(290, 5, len(HOMES))
    frame = HOMES.assign(label=label, score=random.normal(label, 0.5) + SOUTH)
    assert re.search(r"runs 0.3\d% high for region south", assessment(quick(frame))["headline"])


def test_a_group_of_zeros_puts_no_blame_on_the_others():
    told = assessment(quick(HOMES.assign(label=HOMES.label.mask(SOUTH, 0)), group="region"))
    assert (told["marked"], told["advice"]) == ([], "not_ready")


def test_the_headline_names_a_reference_that_is_the_further_off():
    told = assessment(quick(scaled(HOMES, SOUTH, 1.4), reference="region=south"))
    assert re.search(r"runs lower for region \w+ than for region south", told["headline"])


def test_tables_keep_the_digits_of_small_amounts(tmp_path):
    result = quick(HOMES.assign(label=HOMES.label / 1e5, score=HOMES.score / 1e5))
    page = result.save(tmp_path / "small.html").read_text("utf-8")
    assert f">{lead(result)['overall']['baseline']:.5f}<" in page
