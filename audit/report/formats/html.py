"""The report as HTML: one file for the screen, and the source of the PDF."""

import base64
import inspect
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from audit.conclude import certainty, order
from audit.report import rerun_command, second_process
from audit.report.charts import draw_svg
from audit.report.charts.plots import LinePlot
from audit.report.charts.table_marks import Mark, Ruler
from audit.report.context import ReportContext
from audit.report.formats import Source
from audit.report.messages import FILTERS
from audit.report.sections import load_section
from audit.report.style import COLOURS, FAMILY, FONTS
from audit.report.summary import build_summary
from audit.report.table import Table
from audit.report.template_cache import TemplateCache
from audit.text import printable


def render(source: Source) -> bytes:
    fonts = {
        weight: f"data:font/ttf;base64,{base64.b64encode(path.read_bytes()).decode()}"
        for weight, path in FONTS.items()
    }
    return _render_page(source.context, fonts).encode()


def for_print(context: ReportContext) -> str:
    fonts = {weight: path.as_uri() for weight, path in FONTS.items()}
    return _render_page(context, fonts, printed=True)


def for_notebook(context: ReportContext) -> str:
    """Returns page one, in a frame so that its styles and the notebook's stay apart."""
    frame = Markup('<iframe sandbox title="Audit summary" style="{}" srcdoc="{}"></iframe>')
    page = _render_page(context, {}, whole=False)
    return str(frame.format("width:100%;height:64em;border:0", page))


def _render_page(
    context: ReportContext, fonts: Mapping[int, str], printed: bool = False, whole: bool = True
) -> str:
    variables = context.say.variables | {"front": build_summary(context), "printed": printed}
    parts = _environment().get_template("parts.html").module
    sections, headings = [], dict[str, str]()  # the checklist points to those that came before it
    for name in context.task.sections if whole else ():
        section = load_section(name, context, printed)
        text = _render_section(name, variables, parts=parts, section=section, headings=headings)
        sections.append(text)
        if heading := re.search("<h2>(.*?)</h2>", text):
            headings[name] = Markup(heading[1]).striptags()
    page = _environment().get_template("base.html")
    return page.render(variables, sections=list(filter(None, sections)), fonts=fonts)


def _render_section(name: str, variables: Mapping[str, Any], **own: Any) -> Markup:
    """Returns its HTML, without the template's line breaks and empty paragraphs."""
    text = _prose_environment().get_template(f"sections/{name}.html").render(variables, **own)
    text = " ".join(filter(None, (line.strip(" ") for line in text.split("\n"))))
    text = re.sub(r"(<(?:p|h\d)\b[^>]*>) +| +(</(?:p|h\d)>)", r"\1\2", text)
    return Markup(text.replace("<p></p>", "").strip())


@lru_cache(maxsize=32)  # the HTML and the PDF show the same drawings
def _drawing(plot: LinePlot, name: str, width: int, height: int) -> str:
    return second_process.call(draw_svg, plot, name, width, height)


def _shown(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("audit.templates", ""),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # each template is drawn once, so compiling quickly matters more
        bytecode_cache=TemplateCache("page"),
        extensions=["jinja2.ext.do"],
    )
    environment.filters |= FILTERS
    environment.filters["each"] = lambda items, word: [word(item) for item in items]
    environment.filters["by_key"] = lambda items: {item.key: item for item in items}
    environment.tests |= dict(inspect.getmembers(certainty, inspect.isfunction))
    environment.globals.update(
        colours=COLOURS, family=FAMILY, order=order, draw_svg=_drawing, command=rerun_command
    )
    environment.globals.update(Table=Table, Mark=Mark, Ruler=Ruler)
    return environment


@cache
def _prose_environment() -> Environment:
    """In a section, every line break is a space, so two sentences never run together."""
    return _environment().overlay(
        trim_blocks=False, lstrip_blocks=False, bytecode_cache=TemplateCache("prose")
    )
