"""Which findings are given, and in what order."""

import json

import polars as pl
import pytest

import audit
from tests.report.situations import ordinary, run, situation
from tests.support import ROOT, rederived


def codes(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize("name", ["audit", "comparison", "holdout"])
def test_the_first_method_gives_what_the_first_release_stored(name):
    path = ROOT / "tests" / "samples" / "format-1" / f"{name}.json"
    keys = {"code", "severity", "subgroups"}
    stored = json.loads(path.read_bytes())["findings"]
    found = rederived(audit.load(path)._record).findings
    assert [f.model_dump(mode="json", include=keys) for f in found] == [
        {key: finding[key] for key in keys} for finding in stored
    ]


def test_scores_that_run_the_wrong_way_lead_a_comparison():
    assert codes(situation("reversed"))[:2] == ["wrong_way", "overall_no_better"]
    frame = ordinary(500).assign(turned=lambda frame: 1 - frame.score)
    compared = audit.compare(pl.from_pandas(frame), score=["score", "turned"], cost=(1, 4))
    assert codes(compared)[0] == "wrong_way"
    assert compared.to_dict()["assessment"]["headline"].startswith("The scores of “turned” seem")


@pytest.mark.parametrize(
    ("name", "code", "groups"),
    [
        ("compas", "unequal_errors", ["African-American", "Less than 25"]),
        ("uneven", "other_error", ["A"]),
        ("favourable", "miscalibrated", ["2", "Leeds"]),  # half of Leeds are women
        ("useless_channel", "override_remedy", ["phone"]),
        ("threshold_too_high", "threshold_remedy", []),
    ],
)
def test_a_finding_names_its_subgroups(name, code, groups):
    [found] = [f for f in situation(name).to_dict()["findings"] if f["code"] == code]
    assert [subgroup["group"] for subgroup in found["subgroups"]] == groups
    assert found["figures"]


def test_a_sound_model_has_nothing_grave():
    assert {finding.severity for finding in situation("sound").findings} == {"info", "caveat"}


def skewed(frame):
    return frame.assign(w=1 + 10_000 * (frame.index == frame.score[:400].idxmax()))


@pytest.mark.parametrize(
    ("code", "change", "options", "mended"),
    [
        ("constant_scores", lambda f: f.assign(score=0.3, real=f.score), {}, {"score": "real"}),
        ("threshold_outside", lambda f: f, {"threshold": 50}, {"threshold": 0.5}),
        ("over_capacity", lambda f: f, {"threshold": 0.1, "capacity": 0.1}, {"threshold": None}),
        ("concentrated", skewed, {"weight": "w"}, {"weight": None}),
        (
            "people_on_both_sides",
            lambda f: f.assign(a=f.index % 400, b=f.index),
            {"id": "a"},
            {"id": "b"},
        ),
        (
            "small_subgroups",
            lambda f: f.assign(region=f.region.mask(f.index < 3, "isle")),
            {},
            {"merge_below": 5},
        ),
        (
            "unused_weight",
            lambda f: f.assign(sample_weight=0.5 + f.index % 37 / 10),
            {},
            {"weight": "sample_weight"},
        ),
    ],
)
def test_a_finding_goes_once_its_cause_is_mended(code, change, options, mended):
    frame = pl.from_pandas(change(ordinary(400)))
    assert code in codes(run(frame, **options))
    assert code not in codes(run(frame, **options | mended))
