"""The manual's commands and code run as written, and its links lead somewhere."""

import itertools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import audit
from benchmarks.claims_periods import make_year
from tests.records.keys import PASSPHRASE, Authority
from tests.support import EXAMPLE, ROOT, in_terminal
from tests.tasks.amounts.cases import homes
from tests.tasks.lending.cases import applicants

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python|toml)\n(.*?)^```", re.DOTALL | re.MULTILINE)
REPORT_WRITTEN = (0, 3, 4)


def text(page):
    return page.read_text(encoding="utf-8")


def monthly_cases():
    """A year in which the web's score dies in August, with no outcomes for the last two months."""
    year = make_year(0, 300, dead_from=7).to_pandas()
    labels = year.label.astype("Int64").mask(year.month > "2025-10")
    return year.assign(label=labels, scored_on=year.month + "-15").drop(columns="month")


@pytest.fixture
def folder(tmp_path):
    cases = pd.read_csv(EXAMPLE)
    challenger = (cases.score * 0.8 + cases.id % 7 / 35).round(4)
    cases.assign(challenger=challenger, fold=cases.id % 5).to_csv(
        tmp_path / "scored.csv", index=False
    )
    loans = cases.rename(columns={"label": "defaulted", "score": "pd_score"})
    loans.assign(age=18 + cases.id % 60).drop(columns="split").to_csv(
        tmp_path / "loans.csv", index=False
    )
    cases.sample(frac=1, replace=True, random_state=1).to_csv(
        tmp_path / "next-quarter.csv", index=False
    )
    monthly_cases().to_csv(tmp_path / "decisions.csv", index=False)
    homes(1000).rename(columns={"label": "price", "score": "estimate"}).to_csv(
        tmp_path / "homes.csv", index=False
    )
    names = {"p_a": "p_white", "p_b": "p_black", "label": "defaulted", "term": "product"}
    lent = applicants().rename(columns=names)
    lent.assign(credit_score=500 + 40 * lent.balance).to_csv(
        tmp_path / "applications.csv", index=False
    )
    Authority(tmp_path / "ca.pem").issue(tmp_path / "reviewer.p12", "A reviewer")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(text(p))], ids=lambda p: p.name)
def test_blocks_run(page, folder):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    env["AUDIT_KEY_PASSPHRASE"] = PASSPHRASE

    def run(*command):
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)

    python = []
    for language, block in BLOCK.findall(text(page)):
        if language == "toml":
            (folder / "audit.toml").write_text(block, encoding="utf-8")
        elif language == "python":
            python.append(block)
        else:
            is_script = "$status" in block
            for line in [block] if is_script else block.replace("\\\n", "").splitlines():
                if line.endswith("--ask"):
                    status, shown = in_terminal(line, folder, itertools.repeat("\n"))
                    assert status == 0, shown
                    continue
                ran = run("sh", "-c", line)
                allowed = (0,) if re.match("audit (verify|sign|attach)", line) else REPORT_WRITTEN
                assert ran.returncode in allowed, f"{line}\n{ran.stderr}"
    ran = run(sys.executable, "-c", "\n".join(python))
    assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in text(PAGES[0])] == []


@pytest.mark.slow
def test_the_monthly_job_finds_a_fault_while_outcomes_are_still_to_come(folder, cli):
    (_, settings), (_, command) = BLOCK.findall(text(ROOT / "docs" / "monitoring.md"))
    (folder / "audit.toml").write_text(settings, encoding="utf-8")
    ran = cli(*command.split()[1:])
    assert ran.status == 3
    assert "Since August 2025, the model has been below baseline for channel web" in ran.out
    periods = audit.load("reports/monthly.json").periods.query("axis.isna()")
    assert list(periods.period[periods.gain.isna()]) == ["2025-11", "2025-12"]
    assert periods.flagged_share.notna().all()
