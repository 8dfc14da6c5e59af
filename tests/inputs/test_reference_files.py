"""The reference inputs that are kept beside the project."""

import pytest

from tests.inputs.samples import counts, refusal, run, sizes, subgroups
from tests.support import shared

NORTH, SOUTH = (2, 1, 1, 2), (1, 1, 2, 2)


@pytest.mark.parametrize(
    ("name", "options", "axis"),
    [
        ("clean.csv", {}, "region"),
        ("european.csv", {}, "region"),
        ("untidy.csv", {}, "Region"),
        ("from_pandas.csv", {}, "region"),
        ("word_labels.csv", {"positive": "bad"}, "region"),
        ("repeated_column.csv", {}, "region"),
        ("title_rows.csv", {}, "region"),
        ("title_rows.csv", {"skip_rows": 2}, "region"),
        ("scores [final].csv", {}, "region"),
    ],
)
def test_same_as_the_clean_file(name, options, axis):
    result = run(shared(f"inputs/{name}"), **options)
    assert counts(result) == {(axis, "north"): NORTH, (axis, "south"): SOUTH}


@pytest.mark.parametrize(
    ("name", "groups"),
    [
        ("na_groups.csv", ["NA", "None", "null", "(missing)"]),
        ("coded_groups.csv", ["01", "1", "1.10", "1.1"]),
        ("markup_groups.csv", ["<b>x</b> & y", "$25k-$50k", "=1+1", "[red]{{ 7*7 }}"]),
    ],
)
def test_groups_are_spelled_as_typed(name, groups):
    result = run(shared(f"inputs/{name}"))
    assert sizes(result) == dict.fromkeys(groups, 3)
    assert [subgroups(result)["region", group]["tp"] for group in groups] == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("bad_score.csv", ['Column "score"', '"n/a" in 1 row', "--drop-incomplete"]),
        ("three_labels.csv", ['Column "label"', '"2" in 1 row', "--positive a,b"]),
        ("word_labels.csv", ['Column "label"', '"bad" in 6 rows', "--positive"]),
        ("total_row.csv", ['Column "label"', '"6" in 1 row', "totals row"]),
        ("cp1252.csv", ["not UTF-8", "--encoding"]),
    ],
)
def test_refused(name, parts):
    message = refusal(shared(f"inputs/{name}"))
    assert [part for part in parts if part not in message] == []


def test_the_encoding_that_the_refusal_suggests_works():
    result = run(shared("inputs/cp1252.csv"), encoding="cp1252")
    assert counts(result) == {("region", "Genève"): NORTH, ("region", "Zürich"): SOUTH}
