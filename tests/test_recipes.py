"""The manual's recipes, each run from its settings file and held to a calculation in pandas."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support import ROOT, page_texts
from tests.tasks.outcomes.tables import lead

LENDER, HOSPITAL, MORTGAGES, VENDOR = re.findall(
    r"```toml\n(.*?)```", (ROOT / "docs" / "recipes.md").read_text("utf-8"), re.DOTALL
)


def followed(recipe, name, cli, command="run"):
    Path("audit.toml").write_text(recipe, "utf-8")
    ran = cli(command)
    assert (ran.status, ran.err) == (0, "")
    text = " ".join(page_texts(f"reports/{name}.pdf"))
    return json.loads(Path(f"reports/{name}.json").read_bytes()), text


@pytest.mark.slow
def test_the_lender(cli):
    random, n = np.random.RandomState(0), 3000
    chance, balance = random.beta(1, 6, n), random.lognormal(9, 0.6, n).round()
    bad = random.rand(n) < 5 * chance / (1 + 4 * chance)
    book = pd.DataFrame({"defaulted": bad * 1, "pd": chance.round(3), "balance": balance})
    book = book.assign(margin=(balance * 0.15).round(), weight=np.where(bad, 1, 5))
    book.assign(sex=random.randint(1, 3, n), age=random.randint(18, 70, n)).to_csv(
        "book.csv", index=False
    )
    result, text = followed(LENDER, "book", cli)
    declined = book.pd >= 0.2
    lost = np.where(bad, 0.6 * book.balance * ~declined, book.margin * declined)
    assert lead(result)["overall"]["cost"] == pytest.approx(np.average(lost, weights=book.weight))
    assert "EUR" in text
    assert "women" in text
    assert cli("verify", "reports/book.pdf", "book.csv").status == 0


@pytest.mark.slow
def test_the_hospital(cli):
    random, n = np.random.RandomState(1), 6000
    patient = random.randint(0, 2500, n)
    risk, age = random.beta(1, 7, 2500)[patient], random.randint(5, 95, 2500)[patient]
    stays = pd.DataFrame({"stay": range(n), "patient": [f"P-{p}" for p in patient], "age": age})
    stays = stays.assign(risk=risk.round(3), ward=random.choice(["cardiology", "surgery"], n))
    stays.to_csv("stays.csv", index=False)
    back = stays.stay[random.rand(n) < risk]
    pd.DataFrame({"StayId": back, "readmitted": 1}).to_csv("readmissions.csv", index=False)
    result, text = followed(HOSPITAL, "stays", cli)
    data, overall, adults = result["data"], lead(result)["overall"], stays[stays.age >= 18]
    assert data["test_rows"] + data["validation_rows"] == len(adults)
    assert data["shaping"]["unmatched"] == (~adults.stay.isin(back)).sum()
    assert overall["people"] < overall["n"] / 2
    # The other half's people set the threshold, so allow three standard errors of a difference.
    assert abs(overall["flagged_share"] - 0.1) < 3 * (2 * 0.1 * 0.9 / overall["people"]) ** 0.5
    assert f"{overall['people']:,} people" in text
    assert cli("verify", "reports/stays.pdf", "stays.csv", "--join", "readmissions.csv").status == 0


def test_the_mortgages(cli, case_file):
    loans = pd.read_csv(case_file("mortgage_codes"))
    loans.to_csv("lar.csv", index=False)
    result, text = followed(MORTGAGES, "lar", cli, "impact")
    decided = loans[~loans.action_taken.isin([4, 5])]
    unknown = {"derived_race": "Race Not Available", "applicant_age": "8888"}
    expected = {
        (axis, group): ((rows.action_taken != 3).sum(), len(rows))
        for axis, value in unknown.items()
        for group, rows in decided[decided[axis] != value].groupby(axis)
    }
    assert {
        (s["axis"], s["group"]): (s["selected"], s["n"]) for s in result["subgroups"]
    } == expected
    lacking = {axis: decided[decided[axis] == value] for axis, value in unknown.items()}
    assert result["unknown"] == [
        {"axis": axis, "n": len(rows), "chosen": (rows.action_taken != 3).sum()}
        for axis, rows in lacking.items()
    ]
    assert "Group unknown" in text


@pytest.mark.slow
def test_the_vendor(cli, case_file):
    Path("vendor.csv").write_bytes(case_file("confusion_counts").read_bytes())
    result, text = followed(VENDOR, "vendor", cli)
    alarms = {s["group"]: (s["fp"], s["fp"] + s["tn"]) for s in lead(result)["subgroups"]}
    assert alarms == {"M": (100, 600), "F": (240, 600)}
    assert "240 of 600" in text
    assert cli("verify", "reports/vendor.pdf", "vendor.csv").status == 0
