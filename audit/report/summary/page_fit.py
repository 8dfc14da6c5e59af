"""How many subgroups the chart has room for, beside the words of page one.

A wrong guess costs little: a chart that doesn't fit moves to page two by itself.
"""

import math
from collections.abc import Callable

from audit.report.summary.chart_layout import Chart
from audit.report.summary.parts import Summary

MOST_ROWS, FEWEST_ROWS = 14, 4
MOST_WORDS, WORDS_IN_A_ROW = 345, 6
# In points: the page above the decision box, less the chart's frame and the gaps between blocks.
HEIGHT = {"a4": 470, "letter": 420}
ROW = 11.7


def rows_beside(summary: Summary, paper: str) -> int:
    """Each block is given as its text, the characters in a line, and a line's height."""
    replies = [question.text for question in summary.questions] + [" ".join(summary.caveats)]
    blocks = [
        (summary.subject, 80, 17),
        (summary.purpose or "", 118, 13),
        (" · ".join(summary.facts), 130, 12),
        (summary.headline, 56, 21),
        (summary.plain, 106, 14.5),
        (summary.next_step, 96, 14.5),
        (summary.policy or "", 110, 16),
        (summary.terms, 124, 12),
        *((reply.ljust(81), 80, 12.4) for reply in replies if reply),
    ]
    blocks += [(question.line, 110, 12.4) for question in summary.questions if not question.text]
    height = sum(math.ceil(len(text) / width) * line for text, width, line in blocks)
    fitting = int((HEIGHT[paper] - height - 10 * len(summary.questions)) / ROW)
    if fitting < FEWEST_ROWS:  # it will stand on page two
        return MOST_ROWS
    words = sum(len(text.split()) for text, _, _ in blocks)
    return min(fitting, MOST_ROWS, max((MOST_WORDS - words) // WORDS_IN_A_ROW, 2 * FEWEST_ROWS))


def fullest(with_rows: Callable[[int], Chart], most: int) -> Chart:
    """A long name takes several lines, which leaves room for fewer rows."""
    charts = map(with_rows, range(most, FEWEST_ROWS, -1))
    fitting = next((chart for chart in charts if chart.lines <= most + 1), None)
    return fitting or with_rows(FEWEST_ROWS)
