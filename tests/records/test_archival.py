"""A report as evidence: repeatable, anonymous and valid PDF/A."""

import shutil
import subprocess
import sys

import pytest
from pypdf import PdfReader
from pypdf.generic import IndirectObject, StreamObject

import audit
from tests.samples import FORMAT_1
from tests.support import COMPAS, EXAMPLE, ROOT, command, shared
from tests.tasks.amounts import cases as amounts

USER = "quillfeather"


def all_objects(pdf):
    """Every object of a PDF, with its streams unpacked."""
    reader = PdfReader(pdf)
    for number in [*reader.xref[0], *reader.xref_objStm]:
        found = IndirectObject(number, 0, reader).get_object()
        yield repr(found).encode() + (found.get_data() if isinstance(found, StreamObject) else b"")


@pytest.mark.slow
def test_two_processes_write_the_same_bytes_which_name_no_folder_or_user(tmp_path):
    written = []
    for seed, zone in [("1", "UTC"), ("2", "Asia/Tokyo")]:
        folder = tmp_path / USER / seed
        folder.mkdir(parents=True)
        (folder / "audit.toml").write_text('cost = "1,4"\nformat = "pdf,html,json,md,csv"')
        data = shutil.copy(EXAMPLE, folder)
        env = {"SOURCE_DATE_EPOCH": "1700000000", "PYTHONHASHSEED": seed, "TZ": zone}
        env |= dict.fromkeys(["LOGNAME", "USER"], USER)
        done = command("run", data, "--config", folder / "audit.toml", cwd=folder, env=env)
        assert done.returncode == 0, done.stderr
        written.append({path.name: path.read_bytes() for path in (folder / "reports").iterdir()})
    first, second = written
    assert len(first) == 5
    assert [name for name in first if first[name] != second[name]] == []
    assert b"2023-11-14T22:13:20Z" in first["inspections.json"]

    unpacked = b"".join(all_objects(folder / "reports/inspections.pdf"))
    assert first["inspections.json"] in unpacked
    private = [USER, tmp_path, f"{ROOT}/", sys.prefix, "site-packages", "file:"]
    for content in [*first.values(), unpacked]:
        assert [word for word in private if str(word).encode() in content] == []


REPORTS = {
    "example": lambda: audit.run(cost=(1, 4)),
    "compas": lambda: audit.run(shared("data/compas/compas_counts.csv"), cost=(1, 4), **COMPAS),
    "amounts": lambda: amounts.run(amounts.homes(), date="day"),
    "policy": lambda: audit.load(FORMAT_1 / "audit.json"),
    "comparison": lambda: audit.load(FORMAT_1 / "comparison.json"),
}


@pytest.mark.integration
@pytest.mark.parametrize("name", REPORTS)
def test_verapdf_passes_the_report_as_pdf_a_3a(name, tmp_path):
    assert shutil.which("verapdf"), "verapdf is not on PATH; `make integration` installs it"
    pdf = REPORTS[name]().save(tmp_path / "report.pdf")
    done = subprocess.run(["verapdf", "-f", "3a", pdf], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert 'isCompliant="true"' in done.stdout
