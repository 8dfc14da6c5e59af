"""Files that are easy to misread, or to refuse for the wrong cause."""

import gzip
import json
import os
import pickle
import struct
import threading

import openpyxl
import pandas as pd
import polars as pl
import pytest

import audit
from audit.inputs.open_inputs import opened
from audit.settings.model import Settings
from tests.inputs.samples import (
    COUNTS,
    HEADER,
    ROWS,
    SMALL,
    as_read,
    counts,
    four,
    lead,
    refusal,
    run,
    sizes,
    small,
)
from tests.support import command, shared


def transport(frame):
    """SAS's XPORT format, which no library here writes. Text is 8 bytes, as numbers are."""

    def head(kind, tail="0" * 30):
        return f"HEADER RECORD*******{kind:8}HEADER RECORD!!!!!!!{tail}  "

    def ibm(number):
        if not number:
            return bytes(8)
        power = int(number >= 1)
        return bytes([64 + power]) + int(number / 16**power * 2**56).to_bytes(7)

    when = "01JAN25:00:00:00"
    lines = [
        head("LIBRARY"),
        f"{'SAS     SAS     SASLIB  9.4':64}{when}",
        when,
        head("MEMBER", "000000000000000001600000000140"),
        head("DSCRPTR"),
        f"{'SAS     CASES   SASDATA 9.4':64}{when}",
        when,
        head("NAMESTR", f"000000{frame.shape[1]:04}{'0' * 20}"),
    ]
    fields = b"".join(
        struct.pack(">4h8s", 1 + (name == "branch"), 0, 8, i + 1, name.ljust(8).encode()).ljust(84)
        + struct.pack(">l", 8 * i).ljust(56, b"\0")
        for i, name in enumerate(frame)
    )
    cells = (v for row in frame.itertuples(index=False) for v in row)
    rows = b"".join(v.ljust(8).encode() if isinstance(v, str) else ibm(v) for v in cells)
    blocks = [*(line.encode() for line in lines), fields, head("OBS").encode(), rows]
    return b"".join(block + b" " * (-len(block) % 80) for block in blocks)


WRITERS = {
    "cases.parq": lambda frame, path: frame.to_parquet(path),
    "cases.parquet.gzip": lambda frame, path: frame.to_parquet(path, compression="gzip"),
    "cases.parquet.gz": lambda frame, path: frame.to_parquet(path, compression="gzip"),
    "part-00000": lambda frame, path: frame.to_parquet(path),
    "cases.feather": lambda frame, path: frame.to_feather(path),
    "cases.arrow": lambda frame, path: pl.from_pandas(frame).write_ipc(path),
    "cases.dta": lambda frame, path: frame.to_stata(path, write_index=False),
    "labelled.dta": lambda frame, path: frame.astype({"branch": "category"}).to_stata(
        path, write_index=False, version=118
    ),
    "cases.xpt": lambda frame, path: path.write_bytes(transport(frame)),
    "cases.jsonl.gz": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_other_formats(name, tmp_path):
    WRITERS[name](small(), tmp_path / name)
    assert counts(run(tmp_path / name)) == COUNTS


def test_a_zero_in_a_transport_file_is_zero(saved):
    assert sizes(run(saved(transport(small().assign(code=[0, 1] * 5)), "a.xpt"), group="code")) == {
        "0": 5,
        "1": 5,
    }


@pytest.mark.parametrize("name", ["a.dta", "a.sas7bdat", "a.xpt", "a.feather"])
def test_a_damaged_file_of_those_formats(saved, name):
    assert f"Can't read {name} as a table" in refusal(saved(SMALL, name))


def test_feather_names_its_extra(tmp_path, monkeypatch):
    small().to_feather(tmp_path / "a.feather")
    monkeypatch.setattr("audit.inputs.sources.feather.find_spec", lambda name: None)
    with pytest.raises(audit.AuditError, match=r"fairness-audit\[arrow\]"):
        run(tmp_path / "a.feather")


@pytest.mark.parametrize("suffixed", [True, False])
def test_formats_that_are_not_read_are_named(saved, suffixed, monkeypatch):
    kinds = {
        ".sav": (b"$FL2@(#) SPSS DATA FILE\xff", "is an SPSS file. In SPSS, choose File > Export"),
        ".orc": (small().to_orc(), "is an ORC file. Export it as Parquet"),
        ".pkl": (pickle.dumps(small()), "is a Python pickle, which is never loaded"),
    }
    for suffix, (content, words) in kinds.items():
        assert words in refusal(saved(content, f"cases{suffix if suffixed else '.csv'}"))


@pytest.mark.parametrize("title", ["PAR1", "ORC", "ORCHARD", "FEA1", "{note}"])
def test_a_title_is_no_signature(saved, title):
    lines = [f"{title},{HEADER.strip()}", *(f"1,{row}" for row in ROWS.split())]
    assert as_read(saved("\n".join(lines))) == [line.split(",") for line in lines]


def test_standard_input(tmp_path):
    options = ["--cost", "1,4", "--threshold", "0.5", "--format", "json"]
    ran = command("run", "-", *options, cwd=tmp_path, input=SMALL)
    assert (ran.returncode, ran.stderr) == (0, "")
    result = json.loads((tmp_path / "reports/audit.json").read_bytes())
    assert counts(result) == COUNTS
    [given] = result["provenance"]["inputs"]
    assert (given["name"], given["bytes"]) == ("standard input", len(SMALL))


@pytest.mark.parametrize("kind", ["csv", "gzip", "parquet", "json", "xlsx"])
def test_a_pipe(kind, tmp_path):
    small().to_excel(tmp_path / "a.xlsx", index=False)
    content = {
        "csv": SMALL.encode(),
        "gzip": gzip.compress(SMALL.encode()),
        "parquet": small().to_parquet(),
        "json": small().to_json(orient="records", lines=True).encode(),
        "xlsx": (tmp_path / "a.xlsx").read_bytes(),
    }[kind]
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert counts(run(pipe)) == COUNTS


def append(path):
    with path.open("a") as file:
        file.write(ROWS)


def replace(path):
    other = path.with_suffix(".new")
    other.write_text(SMALL.replace("hill", "dale"))
    os.utime(other, ns=(path.stat().st_atime_ns, path.stat().st_mtime_ns))
    other.replace(path)


@pytest.mark.parametrize("change", [append, replace, os.remove, lambda path: path.write_text("x")])
def test_a_file_that_changes_during_the_run(saved, change, cli, monkeypatch):
    from audit.inputs.sources.duckdb_table import DuckTable

    path, fetch = saved(SMALL), DuckTable.fetch

    def changing(table, query):
        monkeypatch.setattr(DuckTable, "fetch", fetch)
        change(path)
        return fetch(table, query)

    monkeypatch.setattr(DuckTable, "fetch", changing)
    ran = cli("run", path, "--cost", "1,4")
    assert ran.status == 2
    assert "cases.csv changed while it was being read" in ran.err
    assert not (path.parent / "reports").exists()


def test_a_part_that_is_added_to_the_second_table_during_the_run(saved):
    part = saved(small()[:1].to_parquet(), "parts/0.parquet")
    with (
        pytest.raises(audit.AuditError, match="parts changed while"),
        opened(small(), None, part.parent, Settings(cost="1,4", on="score")),
    ):
        saved(part.read_bytes(), "parts/1.parquet")


MONTHS = ["2024-01", "2024-02"] * 5


def test_periods_as_groups(saved):
    frame = small().assign(branch=pd.PeriodIndex([*MONTHS[:9], None], freq="M"))
    expected = {"2024-01": 5, "2024-02": 4, "(missing)": 1}
    assert sizes(run(saved(frame.to_parquet(), "a.parquet"))) == sizes(run(frame)) == expected


ZONES = {"Europe/Berlin": "+01:00", "America/St_Johns": "-03:30", "-05:00": "-05:00", "UTC": "+00"}


@pytest.mark.parametrize("unit", ["us", "ns"])
@pytest.mark.parametrize("zone", ZONES)
def test_timestamps_keep_their_own_zone(saved, zone, unit):
    frame = small().assign(branch=pd.to_datetime(MONTHS).as_unit(unit).tz_localize(zone))
    path = saved(frame.to_parquet(), "a.parquet")
    expected = ["branch", *(f"{month}-01 00:00:00{ZONES[zone]}" for month in MONTHS)]
    assert [row[2] for row in as_read(path)] == expected
    if "/" in zone:
        pl.from_pandas(frame).write_parquet(path)
        assert [row[2] for row in as_read(path)] == expected


def test_the_machines_zone_names_no_group(saved, tmp_path):
    path = saved(small().assign(branch=pd.to_datetime(MONTHS, utc=True)).to_parquet(), "a.parquet")
    command(
        "run", path, "--cost", "1,4", "--format", "json", cwd=tmp_path, env={"TZ": "Asia/Tokyo"}
    )
    assert "2024-01-01 00:00:00+00" in sizes(json.loads((tmp_path / "reports/a.json").read_bytes()))


def test_a_huge_cell_near_the_top(saved):
    frame = small().assign(note=["x, " * 200_000, *"abcdefghi"])
    assert counts(run(saved(frame.to_csv(index=False)))) == COUNTS


@pytest.mark.parametrize("name", ["row_names.tsv", "backslashes.csv"])
def test_the_reference_exports(name):
    result = run(shared(f"inputs/exports/{name}"))
    assert four(lead(result)["overall"]) == (65, 22, 42, 151)


def test_a_header_that_is_short_for_no_known_reason(saved):
    rows = "".join(f"{n},{row}\n" for n, row in enumerate(ROWS.split(), 1))
    assert "one field short" in refusal(saved(HEADER + rows))


def test_backslashes(saved):
    escaped = SMALL.replace("hill", r'"the \"hill\", east"')
    assert sizes(run(saved(escaped))) == {'the "hill", east': 5, "port": 5}
    assert sizes(run(saved(SMALL.replace("hill", '"C:\\hill\\"')))) == {"C:\\hill\\": 5, "port": 5}
    assert 'Line 12 of cases.csv, "1,0.5", has too few' in refusal(saved(escaped + "1,0.5\n"))


def workbook(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


CASES = [[*row, "x"] for row in small().to_numpy().tolist()]


def test_two_header_rows(tmp_path, saved):
    rows = [["label", "score", "office"], [None, None, "branch", "desk"], *CASES]
    path = workbook(tmp_path / "a.xlsx", rows, ["A1:A2", "B1:B2", "C1:D1"])
    assert "two header rows: line 2 holds more names" in refusal(path)
    assert "Give --skip-rows 1" in refusal(path, drop_incomplete=True)
    assert counts(run(path, skip_rows=1)) == COUNTS
    text = "label,score,,branch\nactual,old,new,name\n" + ROWS.replace(",h", ",0,h").replace(
        ",p", ",0,p"
    )
    assert "Give --skip-rows 1" in refusal(saved(text))


def test_error_cells_in_a_group_are_noted(tmp_path):
    rows = [[None, *row[:2], "#N/A" if n < 3 else row[2]] for n, row in enumerate(CASES)]
    result = run(workbook(tmp_path / "a.xlsx", [[None, "label", "score", "branch"], *rows]))
    assert sizes(result) == {"hill": 2, "port": 5, "(missing)": 3}
    assert result["data"]["notes"] == [
        'Column "branch" of a.xlsx holds #N/A in 3 cells, read as empty.'
    ]


def with_formulas(path, column, rows=10, stored=False):
    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        small().to_excel(writer, index=False)
        for row, value in enumerate(small()[column][:rows], 1):
            place = list(small()).index(column)
            writer.sheets["Sheet1"].write_formula(
                row, place, f"={value}", None, value if stored else 0
            )
    return path


def test_formulas_that_were_never_calculated(tmp_path):
    path, hint = tmp_path / "a.xlsx", "Open the workbook in a spreadsheet program and save it once."
    result = run(with_formulas(path, "score"))
    assert any(note.endswith(hint) for note in result["data"]["notes"])
    assert result["assessment"]["status"] == "check_setup"
    assert hint in refusal(with_formulas(path, "score", rows=3))
    assert hint in refusal(with_formulas(path, "label"))
    calculated = run(with_formulas(path, "score", stored=True))
    assert (counts(calculated), calculated["data"]["notes"]) == (COUNTS, [])
