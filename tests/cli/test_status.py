"""The exit status that a pipeline acts on. Statuses 1 and 2 are also in tests/test_files.py."""

import json
from pathlib import Path

import pytest

from tests.support import EXAMPLE

RUN = ["run", EXAMPLE, "--cost", "1,4", "--format", "json"]


@pytest.mark.parametrize(
    ("policy", "outcome", "status"),
    [
        ("", None, 0),
        ("max_below_baseline = 4", "pass", 0),
        ("max_below_baseline = 3", "fail", 3),
        ('max_below_baseline = 0\nevidence = "likely"', "fail", 3),
        ('max_below_baseline = 0\nevidence = "confirmed"', "inconclusive", 4),
    ],
)
def test_the_policy_sets_the_status_and_the_report_is_written(policy, outcome, status, cli):
    Path("audit.toml").write_text(f"[policy]\n{policy}")
    ran = cli(*RUN)
    assert (ran.status, ran.err) == (status, "")
    assert "Model below baseline in 4/12 subgroups" in ran.out
    assert ran.out.endswith("Wrote reports/inspections.json\n")
    verdict = json.loads(Path("reports/inspections.json").read_bytes())["policy"]
    assert (verdict and verdict["outcome"]) == outcome


def test_a_flag_overrides_the_settings_file(cli):
    Path("audit.toml").write_text('min_n = 40\ncost = "9,9"\ngroup = "tariff"')
    assert cli(*RUN, "--min-n", "30").status == 0
    settings = json.loads(Path("reports/inspections.json").read_bytes())["provenance"]["settings"]
    assert (settings["min_n"], settings["cost"], settings["group"]) == (30, ["1,4"], ["tariff"])


@pytest.mark.parametrize("failure", [MemoryError(), OSError(5, "Input/output error")])
def test_a_failing_machine_is_status_1_and_one_line(failure, cli, monkeypatch):
    def fail(job):
        raise failure

    monkeypatch.setattr("audit.pipeline.run_job", fail)
    ran = cli(*RUN)
    assert (ran.status, ran.out, ran.err.count("\n")) == (1, "", 1)


@pytest.mark.parametrize(
    "arguments", [[], ["fly"], ["run"], ["render"], ["verify"], ["attach", "a.pdf"], ["init"]]
)
def test_bad_usage_is_status_2_and_writes_nothing(arguments, cli, tmp_path):
    assert cli(*arguments).status == 2
    assert list(tmp_path.iterdir()) == []
