"""The wheel, alone in a new environment; and the same from a git URL."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import EXAMPLE, ROOT, page_texts

pytestmark = pytest.mark.integration


def run(*words, cwd, status=0, **variables):
    environment = os.environ | variables
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def copy_source(folder):
    """So that nothing left over from an earlier build can get into this one."""
    left_over = shutil.ignore_patterns(".*", "*.egg-info", "build", "dist", "reports")
    return shutil.copytree(ROOT, folder / "source", ignore=left_over)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    source = copy_source(folder)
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


def test_the_readmes_two_commands_work_when_installed_from_a_git_url(programs, tmp_path):
    source, target = copy_source(tmp_path), tmp_path / "installed"
    shutil.copy(ROOT / ".gitignore", source)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(*git, *words, cwd=source)
    url = f"git+{source.as_uri()}"
    run(programs / "pip", "install", "--no-deps", "--target", target, url, cwd=tmp_path)
    shutil.rmtree(source)
    shutil.copy(EXAMPLE, tmp_path / "loans.csv")
    there = {"cwd": tmp_path, "PYTHONPATH": str(target)}
    found = run(
        programs / "python", "-c", "import audit.templates as t; print(t.__path__)", **there
    )
    assert str(target) in found.stdout
    run(target / "bin/audit", "init", "loans.csv", "--cost", "1,4", **there)
    run(target / "bin/audit", "run", **there)
    assert "Model below baseline in" in page_texts(tmp_path / "reports/loans.pdf")[0]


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
