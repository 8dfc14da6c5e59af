"""A plot as SVG with real text, to stand inside a page. The same plot gives the same bytes."""

import io
import re
import threading
from collections.abc import Iterable

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.textpath import text_to_path

from audit.report.charts.draw import draw_lines, label_ticks, text_style
from audit.report.charts.plots import LinePlot

# Matplotlib's settings are global, so only one thread at a time may put ours in their place.
_SETTINGS_LOCK = threading.Lock()
# A style sheet would apply to the whole page. Groups carry only ids, which repeat in every drawing.
UNWANTED = re.compile(r'<defs>\s*<style.*?</defs>|<g( id="[^"]*")?>|</g>|(?<=>)\s+(?=<)', re.DOTALL)


def draw_svg(plot: LinePlot, name: str, width: int, height: int) -> str:
    """Returns what goes between `<svg>` and `</svg>`."""
    with _SETTINGS_LOCK, matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(
            {"svg.fonttype": "none", "svg.hashsalt": "fairness-audit", "axes.titley": 1}
        )
        # Measuring the margins here takes half the time of Matplotlib's own layout.
        left = 19 + _widest(label_ticks(plot.y).values())
        right = max(9, 7 + _widest(line.label for line in plot.lines))
        top, bottom = 12 if plot.marked else 5, 25
        figure = Figure((width / 72, height / 72), frameon=False)
        box = left / width, bottom / height, 1 - (left + right) / width, 1 - (top + bottom) / height
        draw_lines(figure.add_axes(box), plot)
        file = io.StringIO()
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        FigureCanvasSVG(figure).print_svg(file, metadata=no_metadata)  # type: ignore[no-untyped-call]
    elements = file.getvalue().partition("<svg")[2].partition(">")[2].rpartition("</svg>")[0]
    return re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{name}-", UNWANTED.sub("", elements)).strip()


def _widest(texts: Iterable[str]) -> float:
    font = text_style()["fontproperties"]
    return max(text_to_path.get_text_width_height_descent(text, font, False)[0] for text in texts)
