"""Input past a limit is refused by a process that has 2 GB."""

import json
import subprocess
import sys
import zipfile

import duckdb
import pandas as pd
import polars as pl
import pytest

from tests.inputs.samples import SMALL, lead, refusal, run, small

# One process runs several commands, as starting it takes longer than a refusal does.
EACH_COMMAND = """
import json, sys
from audit.cli import main
for arguments in json.loads(sys.argv[1]):
    sys.argv = ["audit", *arguments, "--format", "json"]
    try:
        main()
    except SystemExit as ended:
        print(ended.code)
    print("\\f", file=sys.stderr, flush=True)
"""


@pytest.fixture
def refused(tmp_path):
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on memory")
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))

    def refuse(*commands):
        program = [sys.executable, "-c", EACH_COMMAND, json.dumps(commands, default=str)]
        ran = subprocess.run(
            program, cwd=tmp_path, preexec_fn=cap, capture_output=True, encoding="utf-8"
        )
        assert ran.stdout.split() == ["2"] * len(commands), ran.stderr
        assert not (tmp_path / "reports").exists()
        return [" ".join(message.split()) for message in ran.stderr.split("\f")[:-1]]

    return refuse


@pytest.fixture(scope="module")
def million(tmp_path_factory):
    """`late` has two values in the first rows, and is an id after them."""
    path = tmp_path_factory.mktemp("limits") / "million.parquet"
    duckdb.sql(
        """SELECT i % 2 AS label, i % 97 / 97 AS score, i AS id, i % 601 AS a, i % 607 AS b,
        if(i < 30000, i % 3, i) AS late FROM range(1000000) AS rows(i)"""
    ).write_parquet(str(path))
    return path


@pytest.mark.slow
def test_too_many_subgroups(refused, million):
    axes = {"id": "--group id", "late": "--group late", "a × b": "--group a --cross a,b"}
    commands = (["run", million, "--cost", "1,4", *options.split()] for options in axes.values())
    for axis, message in zip(axes, refused(*commands), strict=True):
        assert f'the limit of 2,000: "{axis}" alone' in message
        assert "bands" in message


@pytest.mark.slow
def test_a_hidden_id_is_passed_over_when_no_group_is_named():
    cases = duckdb.sql(
        """SELECT i % 2 AS label, 0.3 AS score, i % 3 AS kind, if(i < 30000, 0, i) AS late
        FROM range(240000) AS rows(i)"""
    )
    result = run(cases)
    assert [figures["n"] for figures in lead(result)["subgroups"]] == [80_000] * 3
    assert result["data"]["passed_over"] == [{"column": "late", "reason": "more than 20 values"}]


@pytest.mark.slow
def test_too_many_axes(refused, saved):
    header = "label,score," + ",".join(f"g{index}" for index in range(500))
    rows = "".join(f"{i % 2},0.5{f',{i % 3}' * 500}\n" for i in range(6))
    [message] = refused(["run", saved(f"{header}\n{rows * 2000}"), "--cost", "1,4"])
    assert "500 axes; the limit is 50" in message


def test_too_many_options(refused, saved):
    limits = {
        "candidates; the limit is 1,000": ["run", "--cost=1,4", "--candidates=0:1:1e-15"],
        "11 cost structures; the limit is 10": ["run", *(f"--cost=1,{n}" for n in range(1, 12))],
        "limit of 20, not 21": ["compare", "--cost=1,4", *(f"--score=m{n}" for n in range(21))],
    }
    messages = refused(*([*arguments, saved(SMALL)] for arguments in limits.values()))
    for limit, message in zip(limits, messages, strict=True):
        assert limit in message


@pytest.mark.slow
def test_a_workbook_that_unpacks_too_far(refused, tmp_path):
    path = tmp_path / "large.xlsx"
    small().to_excel(path, index=False)
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/worksheets/sheet2.xml", "w") as sheet,
    ):
        for _ in range(201):
            sheet.write(b" " * 1_000_000)
    [message] = refused(["run", path, "--cost", "1,4"])
    assert "unpacks to 201 MB; the limit for a workbook is 200 MB" in message


@pytest.mark.slow
def test_exactly_2000_subgroups_are_allowed():
    frame = pd.DataFrame({"label": [0, 1] * 1000, "score": 0.3, "id": range(2000)})
    assert len(lead(run(frame, group="id", min_n=25))["subgroups"]) == 2000
    assert "limit of 2,000" in refusal(frame, group=["id", "score"])


def test_columns_that_are_passed_over_are_no_axes():
    frame = pd.concat([small()] * 5, ignore_index=True)
    axes = {f"g{index}": frame.index % 3 for index in range(49)}
    frame = frame.assign(**axes, more=frame.index % 25, same=1)
    assert len(lead(run(pl.from_pandas(frame)))["axes"]) == 50
    assert "51 axes; the limit is 50" in refusal(frame.assign(extra=frame.index % 3))


def test_too_many_cases():
    assert "more than the limit of 1,000,000,000,000,000" in refusal(
        small().assign(n=10**15), count="n"
    )


@pytest.mark.parametrize("order", ["sorted", "mixed"])
def test_too_many_intersections_are_refused_before_the_count(order, monkeypatch):
    n = 60_000
    number = pd.Series(range(n)) // 20 if order == "sorted" else pd.Series(range(n)) % 3000
    columns = {name: number // 5**place % 5 for place, name in enumerate("abcde")}
    frame = pd.DataFrame({"label": number % 2, "score": 0.5, **columns})
    monkeypatch.setattr("audit.totals.query.Query.count", None)
    assert "has at least 3,000" in refusal(frame, group="a", cross="a,b,c,d,e")
