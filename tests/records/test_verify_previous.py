"""`audit verify --previous`."""

import json

import pandas as pd
import pytest

import audit
from audit.records import stored
from tests.records.pdfs import drawn, outcomes, sealed
from tests.report.quick_pdfs import short_reports  # noqa: F401
from tests.samples import FORMAT_1
from tests.support import EXAMPLE, rederived

OPTIONS = {"cost": (1, 4), "group": "tariff", "threshold": 0.3}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Last quarter's result, and the report of a model that has since gone wrong."""
    folder, cases = tmp_path_factory.mktemp("quarters"), pd.read_csv(EXAMPLE)
    before = audit.run(cases, **OPTIONS).save(folder / "before.json")
    cases.assign(score=1 - cases.score).to_csv(folder / "now.csv", index=False)
    options = OPTIONS | {"policy": {"max_worse": 0}}
    audit.run(folder / "now.csv", previous=before, **options).save(folder / "now.pdf")
    return folder


def test_the_earlier_figures_are_checked_or_named_as_not_checked(folder, cli):
    arguments = ["verify", folder / "now.pdf", folder / "now.csv"]
    last = cli(*arguments).out.splitlines()[-1]
    assert last == "Only partly verified. Not checked: the earlier report's figures."
    ran = cli(*arguments, "--previous", folder / "before.json")
    assert (ran.status, outcomes(ran)[1]["Earlier"]) == (0, "ok")
    assert ran.out.splitlines()[-1].startswith("Verified")


def test_swapped_earlier_figures_are_found(folder, cli):
    honest = audit.load(folder / "now.pdf").to_dict()
    itself = audit.run(folder / "now.csv", **OPTIONS)
    swapped = audit.run(folder / "now.csv", previous=itself, **OPTIONS).to_dict()["changes"]
    changes = honest["changes"] | {key: swapped[key] for key in ("overall", "subgroups")}
    record = rederived(stored.from_bytes(json.dumps(honest | {"changes": changes}).encode(), ""))
    forged = sealed(json.loads(stored.to_bytes(record)))
    assert honest["policy"]["outcome"] == "fail" != forged["policy"]["outcome"]
    status, found = outcomes(cli("verify", drawn(forged), "--previous", folder / "before.json"))
    assert (status, found["Figures"], found["Earlier"]) == (3, "ok", "MISMATCH")


def test_another_report_is_not_taken_for_the_earlier_one(folder, cli):
    ran = cli("verify", folder / "now.pdf", "--previous", folder / "now.pdf")
    assert (ran.status, outcomes(ran)[1]["Earlier"]) == (3, "MISMATCH")


def test_a_report_with_no_earlier_one_refuses_the_option(folder, cli):
    ran = cli("verify", FORMAT_1 / "audit.pdf", "--previous", folder / "before.json")
    assert ran.status == 2 and "Omit --previous" in ran.err
