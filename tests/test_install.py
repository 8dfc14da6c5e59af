"""The wheel, alone in a new environment."""

import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, page_texts

pytestmark = pytest.mark.integration


def run(*words, cwd, status=0):
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    # From a copy, so that nothing left over from an earlier build can get into the wheel.
    left_over = shutil.ignore_patterns(".*", "*.egg-info", "build", "dist", "reports")
    source = shutil.copytree(ROOT, folder / "source", ignore=left_over)
    run(sys.executable, "-m", "build", "--outdir", "dist", source, cwd=folder)
    shutil.rmtree(source)
    (wheel,) = folder.glob("dist/*.whl")
    run(sys.executable, "-m", "venv", "env", cwd=folder)
    run(folder / "env/bin/pip", "install", "-c", ROOT / "constraints.txt", wheel, cwd=folder)
    return folder / "env/bin"


def test_the_example_is_audited_from_an_empty_folder(programs, tmp_path):
    run(programs / "audit", "run", "--cost", "1,4", cwd=tmp_path)
    pdf = tmp_path / "reports/inspections.pdf"
    assert "Model below baseline in 4/12 subgroups" in page_texts(pdf)[0]
    assert "Pages:   ok" in run(programs / "audit", "verify", pdf, cwd=tmp_path).stdout


def test_every_module_is_in_the_wheel_and_imports_with_no_extra(programs, tmp_path):
    signing = {
        "sign",
        "signing_key",
        "signature_validation",
        "later_additions",
        "timestamp_service",
    }
    need_more = {"__main__", "sklearn", "spark", "polars", *signing}
    paths = [path for path in ROOT.glob("audit/**/*.py") if path.stem not in need_more]
    names = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in paths]
    program = f"import {', '.join(names)}; print(audit.__file__)"
    assert "site-packages" in run(programs / "python", "-c", program, cwd=tmp_path).stdout


def test_what_needs_an_extra_names_it(programs, tmp_path):
    imported = run(programs / "python", "-c", "import audit.sklearn", cwd=tmp_path, status=1)
    assert "fairness-audit[sklearn]" in imported.stderr
    on_spark = ["run", "scores", "--cost", "1,4", "--engine", "spark"]
    ran = run(programs / "audit", *on_spark, cwd=tmp_path, status=1)
    assert "fairness-audit[spark]" in ran.stderr
