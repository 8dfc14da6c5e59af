"""Loading the libraries that draw a PDF."""

import builtins
import sys
from types import SimpleNamespace

import pytest

from audit.errors import EnvironmentFailure
from audit.report import pdf


@pytest.fixture
def old_pango(monkeypatch):
    """It lacks the functions that came with 1.44."""
    weasyprint = pdf.load_weasyprint()
    for module in (weasyprint.text.ffi, weasyprint.text.line_break):
        monkeypatch.setattr(module, "pango", SimpleNamespace())


def test_with_an_old_pango_the_other_formats_are_written(old_pango, cli, tmp_path):
    ran = cli("run", "--cost", "1,4", "--group", "tariff", "--format", "pdf,html,json")
    assert (ran.status, "older than 1.44" in ran.err) == (1, True)
    assert sorted(path.suffix for path in (tmp_path / "reports").iterdir()) == [".html", ".json"]


def test_a_mac_is_told_where_homebrew_keeps_its_libraries(old_pango, monkeypatch):
    monkeypatch.setattr(pdf, "sys", SimpleNamespace(platform="darwin"))
    with pytest.raises(EnvironmentFailure, match=r"DYLD_FALLBACK_LIBRARY_PATH=.*brew --prefix"):
        pdf.load_weasyprint()


def test_the_library_leaves_the_hosts_streams_alone_while_it_loads(monkeypatch):
    pdf.load_weasyprint()
    load, seen = builtins.__import__, []

    def watching(name, *rest, **more):
        seen.append((sys.stdout, sys.stderr))
        return load(name, *rest, **more)

    with monkeypatch.context() as patch:
        patch.setattr(builtins, "__import__", watching)
        pdf.load_weasyprint()
    assert set(seen) == {(sys.stdout, sys.stderr)}
