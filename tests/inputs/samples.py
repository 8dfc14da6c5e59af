"""Small tables, and the figures that they must give, worked out without the product."""

import csv
import io
from collections import Counter

import pandas as pd
import pytest

import audit
from audit.inputs.sources import open_table
from audit.inputs.table import text
from audit.settings.model import Settings
from tests.support import EXAMPLE

FIXED = {"cost": "1,4", "threshold": 0.5, "min_n": 1}
HEADER = "label,score,branch\n"
ROWS = """\
1,0.75,hill
1,0.5,hill
1,0.35,hill
0,0.625,hill
0,0.125,hill
1,0.875,port
0,0.55,port
0,0.95,port
0,0.45,port
0,0.0,port
"""
SMALL = HEADER + ROWS
COUNTS = {("branch", "hill"): (2, 1, 1, 1), ("branch", "port"): (1, 2, 0, 2)}


def small():
    return pd.read_csv(io.StringIO(SMALL))


def example():
    return pd.read_csv(EXAMPLE)


def example_rows():
    return list(csv.DictReader(EXAMPLE.read_text().splitlines()))


def run(data, **options):
    return audit.run(data, **FIXED | options).to_dict()


def as_read(path):
    """A file's header and rows as they are read, which is all that an audit sees of it."""
    with open_table(path, Settings()) as table:
        rows = table.fetch(table.frame.select(text(c).alias(c) for c in table.header))
        return [list(table.header.values()), *map(list, rows)]


def refusal(data, **options):
    with pytest.raises(audit.AuditError) as raised:
        run(data, **options)
    assert raised.value.exit_status == 2
    return str(raised.value)


def lead(result):
    return result["structures"][0]


def subgroups(result):
    return {(s["axis"], s["group"]): s for s in lead(result)["subgroups"]}


def four(figures):
    return tuple(figures[cell] for cell in ("tp", "fp", "fn", "tn"))


def counts(result):
    return {key: four(figures) for key, figures in subgroups(result).items()}


def sizes(result):
    return {group: figures["n"] for (_, group), figures in subgroups(result).items()}


def passed_over(result):
    return {column["column"]: column["reason"] for column in result["data"]["passed_over"]}


def by_hand(cases):
    """TP, FP, FN and TN for each subgroup, from (subgroup, is positive, is flagged)."""
    tally = Counter(cases)
    cells = [(True, True), (False, True), (True, False), (False, False)]
    return {key: tuple(tally[key, *cell] for cell in cells) for key, _, _ in tally}


def example_counts():
    """At 0.25, which the validation rows choose under costs of 1 and 4."""
    return by_hand(
        ((axis, row[axis]), row["label"] == "1", float(row["score"]) >= 0.25)
        for row in example_rows()
        for axis in ("household", "reading", "region", "tariff")
        if row["split"] == "test"
    )


MIXED_OPTIONS = {
    "cost": "1,4",
    "positive": "bad",
    "group": ["sex", "age:25,45", "plan"],
    "cross": ["sex,age"],
    "drop_incomplete": True,
}


def mixed():
    """Missing groups, word labels, a number to band, codes with gaps and two absent scores."""
    return pd.DataFrame(
        {
            "label": ["bad" if i * 7 % 10 < 3 else "good" for i in range(420)],
            "score": [None if i in (4, 9) else i * 37 % 100 / 100 for i in range(420)],
            "split": [["test", "test", "val", "train"][i % 4] for i in range(420)],
            "sex": [["F", "M", None, "NA", "F", "M", "M"][i % 7] for i in range(420)],
            "age": [None if i % 31 == 0 else 18 + i % 43 for i in range(420)],
            "plan": [[1, 2.5, None][i % 3] for i in range(420)],
        }
    )


def mixed_counts(threshold):
    cases = []
    for row in mixed().query("split == 'test'").dropna(subset="score").itertuples():
        sex = "(missing)" if pd.isna(row.sex) else row.sex
        band = "<25" if row.age < 25 else "25 to <45" if row.age < 45 else "45+"
        band = "(missing)" if pd.isna(row.age) else band
        plan = "(missing)" if pd.isna(row.plan) else f"{row.plan:g}"
        keys = [("sex", sex), ("age", band), ("plan", plan), ("sex × age", f"{sex} × {band}")]
        cases += [(key, row.label == "bad", row.score >= threshold) for key in keys]
    return by_hand(cases)


def figures(result):
    """Everything in a result that doesn't name its source."""
    return result["structures"], result["data"], result["provenance"]["counts_sha256"]
