"""Charts. `outcomes` and `selection` choose what they show, and Matplotlib draws them.

Only `draw`, `svg` and `figure` import Matplotlib, so a run that draws nothing never loads it.
The marks inside table rows are placed by `table_marks`, and drawn by `templates/charts/marks.svg`.
"""

import logging
from importlib import import_module
from typing import Any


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


def draw_svg(*arguments: Any) -> str:
    """As `svg.draw_svg`, which is loaded only now: a page with no chart doesn't wait for it."""
    load_matplotlib()
    drawing: str = import_module("audit.report.charts.svg").draw_svg(*arguments)
    return drawing
