"""Charts. `outcomes` and `selection` choose what they show, and Matplotlib draws them.

Only `draw`, `svg` and `figure` import Matplotlib, so a run that draws nothing never loads it.
The marks inside table rows are placed by `table_marks`, and drawn by `templates/charts/marks.svg`.
"""

import logging
from importlib import import_module


def load_matplotlib() -> None:
    """Imports it without its remarks on building a font cache, or on having nowhere to keep one."""
    logger = logging.getLogger("matplotlib")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        import_module("matplotlib.figure")
    finally:
        logger.setLevel(level)
