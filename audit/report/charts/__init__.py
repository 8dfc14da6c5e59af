"""Charts. `outcomes` and `selection` choose what they show, and Matplotlib draws them.

Only `draw`, `svg` and `figure` import Matplotlib, so a run that draws nothing never loads it.
The marks inside table rows are placed by `table_marks`, and drawn by `templates/charts/marks.svg`.
"""

import logging
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the command imports this package before it forks, when NumPy must not be loaded
    from audit.report.charts.plots import LinePlot


def load_matplotlib() -> None:
    """Imports it without its remarks on building a font cache, or on having nowhere to keep one."""
    logger = logging.getLogger("matplotlib")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        import_module("matplotlib.figure")
    finally:
        logger.setLevel(level)


def warm_up() -> None:
    load_matplotlib()
    import_module("audit.report.charts.svg")


def draw_svg(plot: "LinePlot", name: str, width: int, height: int) -> str:
    """As `svg.draw_svg`, which is loaded only now: a page with no chart doesn't wait for it."""
    load_matplotlib()
    from audit.report.charts import svg

    return svg.draw_svg(plot, name, width, height)
