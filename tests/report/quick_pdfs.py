"""Laying out a PDF is most of the time of a test that has one."""

from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

import pytest
from markupsafe import Markup

from audit.report.formats import html, pdf

_render_pdf_once = cache(pdf.render_pdf)
_render_section = html._render_section


@contextmanager
def only_sections(*names):
    """Page one is drawn as ever. Without names, it is the only page."""

    def render(name, *arguments, **own):
        return _render_section(name, *arguments, **own) if name in names else Markup()

    with patch.object(html, "_render_section", render):
        yield


def whole_reports():
    """Sets `short_reports` aside."""
    return patch.object(html, "_render_section", _render_section)


@pytest.fixture(scope="module", autouse=True)
def short_reports():
    """Reports have two pages, and one that `verify` draws again is not laid out again."""
    with only_sections("subgroups", "models"), patch.object(pdf, "render_pdf", _render_pdf_once):
        yield
