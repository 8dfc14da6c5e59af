"""The example, saved as text in the ways that people save it."""

import csv
import gzip
import json
import re

import pandas as pd
import pytest

from tests.inputs.samples import (
    COUNTS,
    SMALL,
    as_read,
    counts,
    example,
    example_counts,
    example_rows,
    lead,
    refusal,
    run,
    sizes,
    small,
)
from tests.support import EXAMPLE, command

TEXT = EXAMPLE.read_text()


def written(frame=None, **options):
    return (example() if frame is None else frame).to_csv(index=False, **options)


def with_scores(spell, **options):
    return written(example().assign(score=lambda frame: frame.score.map(spell)), **options)


def with_labels(no, yes):
    return written(example().assign(label=lambda frame: frame.label.map({0: no, 1: yes})))


def assert_is_the_example(path, **options):
    result = run(path, threshold=None, **options)
    found = {(axis.lower(), group.lower()): four for (axis, group), four in counts(result).items()}
    assert found == example_counts()
    assert lead(result)["threshold"]["value"] == 0.25
    assert [result["data"][f"{split}_rows"] for split in ("test", "validation")] == [252, 252]
    return result


LAYOUTS = {
    "bars": lambda: TEXT.replace(",", "|"),
    "a separator line": lambda: "sep=;\n" + TEXT.replace(",", ";"),
    "old Mac line ends": lambda: TEXT.replace("\n", "\r"),
    "mixed line ends": lambda: TEXT.replace("few\n", "few\r\n"),
    "no last line end": TEXT.rstrip,
    "all quoted": lambda: "\ufeff" + written(pd.DataFrame(example_rows()), quoting=csv.QUOTE_ALL),
    "a title": lambda: "Meter scores, March\n\n" + TEXT,
    "a title that names the label": lambda: "Label,Illicit use\nRun,7\n\n" + TEXT,
    "a code fence": lambda: f"```csv\n{TEXT}```\n",
}
WAYS = {
    "as it is": lambda: TEXT,
    "European Excel": lambda: "\ufeff" + written(sep=";", decimal=",", lineterminator="\r\n"),
    "semicolons and points": lambda: written(sep=";"),
    "tabs and decimal commas": lambda: written(sep="\t", decimal=","),
    "quoted decimal commas": lambda: written(decimal=","),
    "labels with an exponent": lambda: with_labels("0E+00", "1E+00"),
    "capitals": TEXT.upper,
    "spaces around values": lambda: TEXT.replace(",", " , "),
    "spaces before quotes": lambda: written(quoting=csv.QUOTE_NONNUMERIC).replace(",", ", "),
    "quoted line breaks": lambda: written(example().assign(note='said "no",\r\n\nthen left')),
    "trailing separators": lambda: TEXT.replace("\n", ",\n"),
    "blank rows": lambda: TEXT.replace("few\n", "few\n\n,,,,,,,\n  \n") + "\x1a",
    "an index column": lambda: example().to_csv(),
    "a repeated column": lambda: written(example()[[*example(), "id"]]),
    "a repeated score that agrees": lambda: written(example()[[*example(), "score"]]),
    "another order": lambda: written(example().iloc[::-1, ::-1]),
    "exponents": lambda: with_scores("{:+.6E}".format),
    "no leading zero": lambda: TEXT.replace(",0.", ",."),
    "percentages": lambda: with_scores("{:.4%}".format),
    "French percentages": lambda: with_scores(
        lambda score: f"{score * 100:.4f}\u202f%".replace(".", ","), sep=";"
    ),
    "true and false": lambda: with_labels("FALSE", "True"),
    "yes and no": lambda: with_labels("N", "Y"),
    "labels with decimals": lambda: with_labels("0.0", "1.0"),
    "other split names": lambda: TEXT.replace("validation", "Dev").replace("test", "testing"),
    "Aequitas's label": lambda: TEXT.replace("label", "label_value"),
}


@pytest.mark.parametrize("way", LAYOUTS)
def test_layouts_that_change_no_cell(saved, way):
    header, *rows = as_read(saved(LAYOUTS[way]()))
    assert header == list(example())
    assert [dict(zip(header, row, strict=True)) for row in rows] == example_rows()


@pytest.mark.parametrize("way", WAYS)
def test_ways_of_saving(saved, way):
    assert_is_the_example(saved(WAYS[way]()))


@pytest.mark.parametrize("name", ["Q1 [final]/it's *.CSV", "~région 年=1/a?.txt", "~cases.tsv"])
def test_a_path_is_that_one_file(saved, name, tmp_path, monkeypatch):
    for decoy in ["Q1 [final]/it's not.CSV", "Q1 f/it's *.CSV", "~région 年=1/ab.txt"]:
        saved(SMALL.replace("hill", "decoy"), decoy)
    saved(SMALL, name)
    monkeypatch.chdir(tmp_path)
    assert counts(run(name)) == COUNTS


def test_gzip(saved):
    assert_is_the_example(saved(gzip.compress(TEXT.encode()), "cases.csv.gz"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(saved, encoding):
    path = saved(SMALL.replace("hill", "Cœur €").encode(encoding))
    assert "is not UTF-8 text. Name its encoding with --encoding" in refusal(path)
    assert sizes(run(path, encoding=encoding)) == {"Cœur €": 5, "port": 5}


def test_lines_above_the_header_are_noted_unless_they_were_named(saved):
    path = saved("Extract\n\n" + SMALL)
    assert run(path)["data"]["notes"] == ["Skipped 2 lines above the header of cases.csv."]
    assert run(path, skip_rows=2)["data"]["notes"] == []
    assert "Its header was taken from line 3 (--skip-rows)" in refusal(path, group="age")


def test_skip_rows_reaches_a_header_under_another_table(saved):
    path = saved("label,score,branch\n1,0.9,summary\n" + SMALL)
    assert counts(run(path, skip_rows=2)) == COUNTS
    assert "nothing after --skip-rows" in refusal(path, skip_rows=50)


def test_blank_rows_after_the_surveyed_ones_are_no_cases(saved):
    header, rows = SMALL.split("\n", 1)
    path = saved(f"{header}\n{rows * 20_000},,\n ,,\n{rows}")
    result = run(path, drop_incomplete=True)
    assert sizes(result) == {"hill": 100_005, "port": 100_005}
    assert result["data"]["dropped_rows"] == 0


def test_line_numbers_count_skipped_and_blank_lines(saved):
    assert "Line 15 of cases.csv" in refusal(saved("Extract\n\n" + SMALL + "\n1,0.5\n"))


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("mark", ",.")
def test_thousands_separators_are_never_read_as_decimals(saved, separator, mark):
    scores = [f"{score * 2000:,.0f}".replace(",", mark) for score in small().score]
    message = refusal(saved(written(small().assign(score=scores), sep=separator)), threshold=1000)
    assert f'"1{mark}000" in 1 row' in message
    assert "no thousands separators" in message


@pytest.mark.parametrize("style", [{"sep": "\t"}, {"sep": ";", "decimal": ","}])
def test_three_decimals_on_every_score_are_decimals(saved, style):
    frame = small().assign(score=lambda frame: frame.score + 600)
    assert (
        counts(run(saved(written(frame, float_format="%.3f", **style)), threshold=600.5)) == COUNTS
    )


def test_a_bare_number_among_percentages_is_refused(saved):
    frame = small().assign(score=["75", *(f"{score:.1%}" for score in small().score[1:])])
    message = refusal(saved(written(frame)))
    assert '"75" in 1 row' in message
    assert "% on all of them or on none" in message


def test_typeset_minus_signs(saved):
    frame = small().assign(score=[f"{score - 1:.3f}".replace("-", "−") for score in small().score])
    assert counts(run(saved(written(frame)), threshold=-0.5)) == COUNTS


def test_an_ascii_locale(saved, tmp_path):
    path = saved(SMALL.replace("hill", "Zürich 年"), "données/é.csv")
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = ["--cost", "1,4", "--threshold", "0.5", "--format", "json", "--name", "result"]
    ran = command("run", path, *arguments, cwd=tmp_path, env=plain)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert re.search(r"Z\S+rich", ran.stdout)
    result = json.loads((tmp_path / "reports" / "result.json").read_bytes())
    assert sizes(result) == {"port": 5, "Zürich 年": 5}
    assert result["provenance"]["inputs"][0]["name"] == "é.csv"
