"""The last signed approval is carried forward, so that a slow decline is seen."""

import functools
import shutil

import numpy as np
import polars as pl
import pytest

import audit
from tests.records.keys import PASSPHRASE, Authority
from tests.support import page_texts, summary_of
from tests.tasks.amounts import cases as amounts

RUN = {"cost": "1,4", "threshold": 0.2, "group": "channel"}
IMPACT = {"score": "score", "threshold": 0.2, "flag_is": "favourable", "group": "channel"}


def cases(dead_share):
    """The same cases each time, with no score for a growing share of those on the web."""
    random, n = np.random.RandomState(0), 3000
    score, channel = random.beta(1, 2.5, n).round(3), random.choice(["shop", "web"], n)
    label, is_dead = random.rand(n) < score, (random.rand(n) < dead_share) & (channel == "web")
    return pl.DataFrame({"label": label * 1, "score": score * ~is_dead, "channel": channel})


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """The PDF of a kind's first report, which is drawn once."""
    reports = {
        "run": lambda: audit.run(cases(0), **RUN),
        "impact": lambda: audit.impact(cases(0), **IMPACT),
        "amounts": lambda: amounts.quick(amounts.homes(20_000)),
    }
    return functools.cache(
        lambda kind: reports[kind]().save(tmp_path_factory.mktemp(kind) / "r.pdf")
    )


@pytest.fixture
def sign(first, cli, tmp_path, monkeypatch):
    Authority(tmp_path / "ca.pem").issue(tmp_path / "key.p12", "A reviewer")
    monkeypatch.setenv("AUDIT_KEY_PASSPHRASE", PASSPHRASE)

    def signed(kind, *decision):
        shutil.copy(first(kind), tmp_path / "first.pdf")
        assert cli("sign", "first.pdf", "--key", "key.p12", "--decision", *decision).status == 0
        return tmp_path / "first-signed.pdf"

    return signed


@pytest.mark.slow
@pytest.mark.parametrize(("command", "options"), [(audit.run, RUN), (audit.impact, IMPACT)])
def test_a_slow_decline_is_seen_against_the_approval(command, options, sign, cli, tmp_path):
    result = sign(command.__name__, "conditions", "--conditions", "Check <web> by hand")
    approved = audit.load(tmp_path / "first.pdf").to_dict()
    for share in (0.05, 0.1, 0.15, 0.2, 0.25):
        previous, result = result, command(cases(share), **options, previous=result)
        assert "changes" not in result.to_dict()["assessment"]["answers"]
    found = result.to_dict()
    assert found["approval"]["report_id"] == approved["provenance"]["report_id"]
    assert found["assessment"]["answers"]["approval"] == "concern"
    assert [c["group"] for c in found["since_approval"]["subgroups"] if c["change"] != "same"] == [
        "web"
    ]
    pages = page_texts(result.save(tmp_path / "last.pdf"))
    assert "Check <web> by hand" in pages[0]
    assert [page for page in pages if "The last approval" in page]
    previous.save(tmp_path / "previous.json")
    assert cli("verify", "last.pdf", "--previous", "previous.json").status == 0


@pytest.mark.slow
def test_conditions_are_a_caution_even_where_nothing_changed(sign):
    signed = sign("run", "conditions", "--conditions", "Retrain by June")
    result = audit.run(cases(0), **RUN, previous=audit.load(signed))
    assert "approval_conditions" in result.to_dict()["assessment"]["cautions"]
    assert [text for text in summary_of(result).caveats if "“Retrain by June”" in text]


@pytest.mark.slow
def test_a_report_that_was_sent_back_is_no_approval(sign):
    signed = sign("run", "send-back")
    assert audit.run(cases(0), **RUN, previous=signed).to_dict()["approval"] is None


def test_an_approval_outlasts_a_report_with_no_known_group(sign):
    signed = sign("impact", "conditions", "--conditions", "Check by hand")
    blank = audit.impact(cases(0).with_columns(channel=pl.lit("")), **IMPACT, previous=signed)
    since = audit.impact(cases(0.25), **IMPACT, previous=blank).to_dict()["since_approval"]
    assert [each["change"] for each in since["subgroups"]] == ["same", "worse"]


@pytest.mark.slow
def test_amounts_are_held_against_their_approval(sign, cli, tmp_path):
    result = sign("amounts", "conditions", "--conditions", "Revalue in May")
    assert cli("verify", result, "--trust", "ca.pem").status == 0
    for seed, factor in enumerate((0.975, 0.95, 0.925), 1):
        frame = amounts.homes(20_000, seed)
        result = amounts.quick(frame.assign(score=frame.score * factor), previous=result)
        assert result.to_dict()["changes"]["overall"]["change"] == "same"
    assert result.to_dict()["since_approval"]["overall"]["change"] == "worse"
    assert "worse than when it was approved" in summary_of(result).headline
    assert cli("verify", result.save(tmp_path / "last.pdf")).status == 0
