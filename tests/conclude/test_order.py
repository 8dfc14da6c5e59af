"""One order, which every output follows."""

import contextlib
import io
import re
from dataclasses import replace
from unittest import mock

import polars as pl
import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

import audit
from audit.cli.attach import _notice
from audit.cli.summary import show_summary
from audit.report.context import ReportContext
from audit.tasks.registry import TASKS
from tests.support import page_texts
from tests.tasks.outcomes.tables import lead, run_counts

NAME = re.compile(r"\b(alder|birch|cedar|dove|egret)\b")
CELLS = [(1, 0.9), (0, 0.7), (1, 0.3), (0, 0.1)]
SOUND = (600, 100, 100, 1200)
TABLES = st.sampled_from(
    [SOUND, SOUND, (600, 330, 100, 970), (20, 90, 60, 300), (2, 9, 6, 30), (300, 60, 400, 1240)]
)
RUNS = [
    ("run", {"cost": "1,1"}),
    ("run", {"cost": "1,4", "protected": "bird"}),
    ("run", {"cost": "1,1", "flag_is": "favourable", "protected": "tree"}),
    ("run", {"cost": "3,1", "threshold": 0.2, "policy": {"max_below_baseline": 0}}),
    ("compare", {"cost": "1,1", "score": ["rival", "score"], "protected": "bird"}),
    ("impact", {"flag_is": "adverse", "protected": "bird"}),
]


def marked(result):
    return [name["group"] for name in result["assessment"]["marked"]]


# The first name must be on page one, and the later pages take most of the time to draw.
@mock.patch.dict(TASKS, {kind: replace(task, sections=()) for kind, task in TASKS.items()})
def outputs(result, folder):
    """Each from its headline on."""
    with contextlib.redirect_stdout(io.StringIO()) as terminal:
        show_summary(ReportContext.of(result._record))
    html = result.save(folder / "r.html").read_text("utf-8")
    return {
        "pdf": page_texts(result.save(folder / "r.pdf"))[0].partition("to approve")[2],
        "html": html.partition("<h1>")[2],
        "terminal": terminal.getvalue(),
        "markdown": result.save(folder / "r.md").read_text("utf-8"),
        "comment": _notice(result._record, b"", b"", []).summary(),
        "findings": " ".join(f.text for f in result._record.findings if f.subgroups),
    }


@pytest.mark.slow
@pytest.mark.parametrize(("command", "options"), RUNS)
@settings(max_examples=4, phases=[Phase.generate])  # each draws a PDF, so none is shrunk
@given(tables=st.lists(TABLES, min_size=6, max_size=6).filter(lambda t: len(set(t)) > 2))
def test_every_output_leads_with_the_same_group(tmp_path_factory, command, options, tables):
    places = [(tree, bird) for tree in ("alder", "birch", "cedar") for bird in ("dove", "egret")]
    rows = [
        (*place, *cell, n, 0.1 if place == places[0] else cell[1])
        for place, table in zip(places, tables, strict=True)
        for cell, n in zip(CELLS, table, strict=True)
    ]
    frame = pl.DataFrame(rows, ["tree", "bird", "label", "score", "n", "rival"], orient="row")
    options = {"count": "n", "group": ["tree", "bird"], "threshold": 0.5} | options
    result = getattr(audit, command)(frame, **options)
    stored = result.to_dict()
    assert stored["assessment"]["advice"] in ("ready", "conditions", "not_ready")
    assume(marked(stored))
    first = {
        kind: NAME.search(text)[1]
        for kind, text in outputs(result, tmp_path_factory.mktemp("r")).items()
    }
    assert first == dict.fromkeys(first, marked(stored)[0])
    named = (f["subgroups"] for f in stored["findings"] if f["subgroups"])
    assert next(named)[0]["group"] == marked(stored)[0]


def test_a_loss_ranks_by_its_share_of_the_baseline_and_not_by_head_count():
    groups = {"big": (48_000, 52_000, 48_000, 52_000), "rare": (0, 150, 100, 9600)}
    result = run_counts(groups | {"fine": (90_000, 10_000, 10_000, 90_000)})
    [found] = [f for f in result["findings"] if f["code"] == "confirmed_below"]
    assert marked(result)[:2] == [name["group"] for name in found["subgroups"]] == ["rare", "big"]


def test_a_gap_ranks_by_the_cautious_end_of_its_ratio():
    groups = {
        "few": (20, 14, 2, 16),
        "sure": (900, 600, 100, 1400),
        "rest": (9000, 2000, 1000, 18_000),
    }
    groups["wide"] = (300, 300, 30, 300)
    gaps = next(f for f in run_counts(groups)["findings"] if f["code"] == "unequal_errors")
    assert [name["group"] for name in gaps["subgroups"]] == ["wide", "sure", "few"]


def test_an_unknown_group_is_no_reference_and_its_gap_comes_last():
    best = run_counts({"unknown": (100, 10, 100, 1790), "a": SOUND, "b": SOUND})
    assert lead(best)["axes"][0]["reference"] == "a"
    groups = {
        "unknown": (900, 500, 100, 500),
        "a": (900, 400, 100, 1000),
        "b": (9000, 1000, 1000, 19_000),
    }
    assert marked(run_counts(groups)) == ["a", "unknown"]
