"""A refusal names the column, the value, how many rows hold it, and the fix."""

import gzip
import sys

import pytest

from tests.inputs.samples import COUNTS, HEADER, ROWS, SMALL, counts, refusal, run, small


@pytest.mark.parametrize("score", ["", "n/a", "NaN", "inf", "-Infinity", "#DIV/0!"])
def test_no_score(saved, score):
    message = refusal(saved(SMALL + f"1,{score},hill\n" * 2))
    shown = f'"{score}"' if score else "nothing"
    assert f'Column "score" of cases.csv holds {shown} in 2 rows' in message
    assert "--drop-incomplete" in message


@pytest.mark.parametrize("score", ["0,5", "<0.01", "50%", "1e999"])
def test_a_garbled_score_is_not_an_incomplete_row(saved, score):
    message = refusal(saved(SMALL + f'1,"{score}",hill\n'), drop_incomplete=True)
    assert f'holds "{score}" in 1 row, which can\'t be read as a score. Write plain' in message


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (SMALL + ",0.5,hill\n", ['"label" of cases.csv holds nothing in 1 row', "--drop-inc"]),
        (SMALL + "2,0.5,hill\n", ['"label"', '"2" in 1 row', "two values. List those"]),
        (SMALL.replace("\n0,", "\n2,"), ['"2" in 6 rows and "1" in 4 rows', "--positive"]),
        (SMALL.replace("\n0,", "\n1,"), ['"1" in 10 rows and no other label']),
        (SMALL + "4,5.175,Total\n", ['"4" in 1 row', "totals row"]),
        (SMALL + "Total,,\n", ["nothing in 1 row", "totals row"]),
        (HEADER + "flag,chance,name\n" + ROWS, ['"chance" in 1 row', "row of units"]),
        (SMALL + SMALL, ['"score" in 1 row']),
        (SMALL + "1,0,5,hill\n", ['Line 12 of cases.csv, "1,0,5,hill", has too many fields']),
        (SMALL + "1,0.5\n", ['Line 12 of cases.csv, "1,0.5", has too few fields']),
        (HEADER + '1,0.5,"hill\n' + ROWS, ["Line 2 of", "a quote that is not closed"]),
        ("", ["cases.csv is empty"]),
        (HEADER, ["has a header but no cases"]),
        ("Dear Sam\nThe scores are attached.\n", ["is not a table"]),
        (b"\x89PNG\r\n\x1a\n\0\0", ["check that it is a table at all"]),
        (SMALL.encode("utf-16-le"), ["--encoding utf-16"]),
        (SMALL.replace("score", "scores"), ['no column "score"', 'Did you mean "scores"?']),
        (SMALL.replace("label", "y"), ['columns are "y", "score" and "branch"', "audit init"]),
        (SMALL.replace("branch", "Score"), ['2 columns called "score", which differ in 10']),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_faulty_files(saved, text, parts):
    message = refusal(saved(text))
    assert [part for part in parts if part not in message] == []


@pytest.mark.parametrize(
    ("splits", "cause"),
    [
        (["test"] * 8 + ["oot"] * 2, 'holds "oot" in 2 rows, but a split is train, validation or'),
        (["test"] * 9 + [None], "holds nothing in 1 row"),
        (["train"] * 5 + ["val"] * 5, "has no test rows"),
        (["test"] * 3 + ["val"] * 7, "has no negative case among its 3 test rows"),
    ],
)
def test_faulty_splits(splits, cause):
    assert cause in refusal(small().assign(split=splits))


def test_train_rows_may_hold_anything(saved):
    text = small().assign(split="test").to_csv(index=False) + "7,1x,Total,train\n,,,train\n"
    result = run(saved(text))
    assert counts(result) == COUNTS
    assert result["data"]["train_rows"] == 2


@pytest.mark.parametrize("count", ["-1", "1.000", "many", "1e16"])
def test_faulty_counts(count):
    message = refusal(small().assign(n=[count] + ["1"] * 9), count="n")
    assert f'Column "n" of pandas data frame holds "{count}" in 1 row, but a count is' in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"positive": "bad"}, 'but not "bad". Name the value to be flagged with --positive'),
        ({"split": "part"}, 'no column "part" for --split'),
        ({"count": "score"}, '"score" is named twice'),
        ({"score": "branch"}, "use --decision"),
        ({"decision": "branch", "threshold": None}, "but a decision is 1/0"),
        ({"group": "branch:1"}, '"hill" in 5 rows and "port" in 5 rows, which can\'t be put in a'),
        ({"group": "branch,label"}, "names 2 columns. Repeat --group"),
        ({"group": ["score:0.2", "score:0.4"]}, "twice, with different bands"),
        ({"group": ["branch", "Label"]}, "can beat. Remove it from --group"),
        ({"cross": "branch,label"}, "can beat. Remove it from --cross"),
        ({"cross": "branch,Branch"}, "two or more different columns"),
    ],
)
def test_options_that_do_not_fit_the_data(options, cause):
    assert cause in refusal(small(), **options)


def test_a_totals_row_is_not_blamed_on_the_threshold(saved):
    message = refusal(saved(SMALL + "4,5.175,Total\n"), threshold=None)
    assert '"4" in 1 row' in message
    assert "totals row" in message


@pytest.mark.parametrize("path", ["absent.csv", "~nobody-here/a.csv", "x" * 500])
def test_no_such_file(path):
    assert "There is no file" in refusal(path)


def test_a_refusal_exits_with_2_and_writes_nothing(cli, saved, tmp_path):
    ran = cli("run", saved(SMALL + "1,n/a,hill\n"), "--cost", "1,4")
    assert ran.status == 2
    assert '"n/a" in 1 row' in " ".join(ran.err.split())
    assert [path.name for path in tmp_path.iterdir()] == ["cases.csv"]


MILLION = ROWS.encode() * 100_000


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"1,n/a,hill\n", '"n/a" in 1 row'),
        (b'1,"0,5",hill\n', '"0,5" in 1 row'),
        (b"1,0,5,hill\n", "too many fields"),
        (b"1,0.5\n", "too few fields"),
        (b"1,0.5,Z\xfcrich\n", "--encoding"),
    ],
)
def test_a_fault_in_the_last_of_a_million_rows_reads_like_one_in_the_first(saved, row, cause):
    first = refusal(saved(HEADER.encode() + row + ROWS.encode()))
    last = refusal(saved(HEADER.encode() + MILLION + row))
    assert cause in first
    assert last == first.replace("Line 2 ", "Line 1,000,002 ")


def test_a_late_point_among_decimal_commas(saved):
    text = (HEADER + ROWS * 3000).replace(",", ";").replace(".", ",") + "1;1.250;hill\n"
    assert '"1.250" in 1 row' in refusal(saved(text))


def test_a_line_that_is_too_long(saved):
    text = HEADER + ROWS * 20 + "1,0.5," + "x" * 2_100_000 + "\n"
    assert "more than 2,000,000 bytes" in refusal(saved(text))


@pytest.mark.parametrize("rows", [ROWS.encode(), MILLION], ids=["ten", "a million"])
@pytest.mark.parametrize("lost", [4, 20])
def test_a_truncated_gzip_file(saved, rows, lost):
    message = refusal(saved(gzip.compress(HEADER.encode() + rows, 1)[:-lost], "cases.csv.gz"))
    assert "Can't read cases.csv.gz as a table" in message
    assert "Check that it is whole" in message


def test_a_stand_in_for_infinity_is_no_score():
    frame = small()
    frame.loc[0, "score"] = sys.float_info.max
    assert "in 1 row, which can't be read as a score" in refusal(frame)


def test_an_archive_is_called_one(saved):
    assert "Unpack it first" in refusal(saved(b"PK\x03\x04\xff", "cases.csv.zip"))
