"""Small tables made to order, and short ways into a result."""

from functools import cache

import pandas as pd
import polars as pl

import audit

CELLS = [(1, 1), (0, 1), (1, 0), (0, 0)]  # label and decision of TP, FP, FN, TN


def run(data, **options):
    return audit.run(data, **options).to_dict()


def run_quickly(frame, **options):
    """On Polars, which takes a third of DuckDB's time. For tests of what follows from the sums."""
    return run(pl.from_pandas(frame), **options)


@cache
def example(*cost):
    return run(None, cost=list(cost))


def decided(**groups):
    """Ready decisions on the axis `g`, from each group's TP, FP, FN and TN."""
    rows = [
        (group, label, flagged, n)
        for group, counts in groups.items()
        for (label, flagged), n in zip(CELLS, counts, strict=True)
    ]
    return pd.DataFrame(rows, columns=["g", "label", "score", "n"])


def run_counts(groups, cost="1,1", **options):
    return run_quickly(decided(**groups), cost=cost, count="n", group="g", **options)


def lead(result):
    return result["structures"][0]


def by_name(structure):
    return {f"{s['axis']} {s['group']}": s for s in structure["subgroups"]}


def cells(figures):
    return tuple(figures[cell] for cell in ("tp", "fp", "fn", "tn"))


def codes(result):
    return [finding["code"] for finding in result["findings"]]


def printed(values, figures):
    """`values` rounded as the space-separated `figures` are, with words left alone."""
    shown = []
    for value, figure in zip(values, figures.split(), strict=True):
        sign = "+" if figure.startswith("+") else ""
        digits = len(figure.partition(".")[2])
        is_word = value is None or isinstance(value, str)
        shown.append(str(value) if is_word else f"{value:{sign}.{digits}f}")
    return " ".join(shown)
