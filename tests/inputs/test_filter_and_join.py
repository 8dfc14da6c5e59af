"""--where and --join, row by row and on every engine."""

import datetime
import hashlib
import itertools

import duckdb
import narwhals as nw
import pandas as pd
import polars as pl
import pytest

from audit.errors import AuditError
from audit.inputs.filtered_table import filter_and_join
from audit.inputs.first_rows import SAMPLE_ROWS
from audit.inputs.open_inputs import opened
from audit.inputs.sources import open_table
from audit.inputs.table import text
from audit.settings.model import Settings

SCORED = pd.DataFrame(
    {
        "id": [1, 2, 3, 4, 5, 6],
        "score": [0.9, 0.35, 0.6, 0.1, 0.7, 0.2],
        "age": [17, 18, None, 40, 65, 70],
        "region": ["north", "South ", "east", None, "north", "a,b"],
        "day": pd.to_datetime(
            ["2024-12-31 23:00", "2025-01-01 00:00", "2025-01-31 09:30", *["2025-02-01 00:00"] * 3]
        ),
        "vip": [True, False, False, True, False, False],
        "age>=65": ["no", "no", "no", "no", "yes", "yes"],
    }
)
OUTCOMES = pd.DataFrame({"Id": [5, 1, 2, 9], "label": [1, 1, 0, 1], "days": [50, 3, 12, 7]})
ENGINES = ["csv", "parquet", "pandas", "polars", "relation"]
SPARK = pytest.param("spark", marks=pytest.mark.integration)
TEXT_ENGINES = ["csv", "polars", SPARK]  # to DuckDB, text is the same from every source


@pytest.fixture(scope="module")
def spark(start_spark):
    yield from start_spark("local[1]")


@pytest.fixture
def put(tmp_path, request):
    numbers = itertools.count()

    def put(frame, engine):
        path = tmp_path / f"t{next(numbers)}.{engine}"
        if engine == "csv":
            frame.to_csv(path, index=False)
        elif engine == "parquet":
            frame.to_parquet(path)
        elif engine == "spark":
            return request.getfixturevalue("spark").createDataFrame(
                pl.from_pandas(frame).to_arrow()
            )
        else:
            ways = {"pandas": pd.DataFrame, "polars": pl.from_pandas, "relation": duckdb.from_df}
            return ways[engine](frame)
        return path

    return put


@pytest.fixture(params=[*ENGINES, SPARK])
def on_engine(request, put):
    return lambda frame: put(frame, request.param)


def shaped(data, join=None, columns=("id",), validation=None, **options):
    """The rows as text, the account of them, and the table."""
    with opened(data, validation, join, Settings(cost="1,4", **options)) as given:
        table = given.tables[-1]
        wanted = {f"v{i}": text(table.find(name, "label")) for i, name in enumerate(columns)}
        rows = sorted("|".join(row) for row in table.fetch(table.frame.select(**wanted)))
        assert len(table.fetch(table.first(2))) == min(2, len(rows))
        return " ".join(rows), given.shaping, table


def kept_by_each(data, filters):
    """The ids, in the first column, that each filter keeps when it is the only one."""
    found = {}
    with open_table(data, Settings()) as whole:
        for where in filters:
            [table], _ = filter_and_join([whole], None, Settings(where=where))
            found[where] = " ".join(
                sorted(i for (i,) in table.fetch(table.frame.select(text("c0"))))
            )
    return found


def refusal(*arguments, **options):
    with pytest.raises(AuditError) as raised:
        shaped(*arguments, **options)
    assert raised.value.exit_status == 2
    return str(raised.value)


FILTERS = {
    "age>=18": "2 4 5 6",
    " AGE < 18 ": "1",
    "age=18,40.0": "2 4",
    "age!=18": "1 3 4 5 6",
    "age=": "3",
    "score<=0.35": "2 4 6",
    "score=0.35": "2",
    "region=north, south": "1 2 5",
    "region='north'": "1 5",
    'region="a,b"': "6",
    "region!=north,(missing)": "2 3 6",
    "day>=2025-01-01": "2 3 4 5 6",
    "day<=2025-01-31": "1 2 3",
    "day>2025-01": "4 5 6",
    "day=2025-01-01": "2",
    "vip=true": "1 4",
    "age>=65=yes": "5 6",
}


def test_filters(on_engine):
    assert kept_by_each(on_engine(SCORED), FILTERS) == FILTERS


def test_other_spellings_of_a_value(on_engine):
    data = SCORED.assign(change=[0.0, -0.0, 1, 1, 1, 1], city=["İzmir", *"abcde"])
    wanted = {"change=0": "1 2", "change!=-0": "3 4 5 6", "city=İzmir": "1"}
    assert kept_by_each(on_engine(data), wanted) == wanted


def test_a_float32_score_meets_its_own_bound(on_engine):
    assert (
        shaped(on_engine(SCORED.astype({"score": "float32"})), where="score>=0.35")[0] == "1 2 3 5"
    )


def test_each_filter_accounts_for_the_rows_that_reach_it(on_engine):
    rows, account, table = shaped(on_engine(SCORED), where=["age>=18", "region!=north,nowhere"])
    assert rows == "2 4 6"
    assert (account.read, [f.rows for f in account.filtered], account.unmatched) == (
        6,
        [2, 1],
        None,
    )
    assert "has 1 row with no value to compare" in table.notes[0]
    assert 'names "nowhere", which no row' in table.notes[1]


def test_dates_with_slashes():
    assert (
        shaped(SCORED.assign(day=SCORED.day.dt.strftime("%Y/%m/%d")), where="day<2025-01-31")[0]
        == "1 2"
    )


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%Y", "%Y.%m.%d", "%d-%b-%Y", "%B %d, %Y"]
)
@pytest.mark.parametrize("engine", TEXT_ENGINES)
def test_dates_whose_order_the_column_shows(put, engine, form):
    data = put(SCORED.assign(day=SCORED.day.dt.strftime(form).where(SCORED.id != 6, "")), engine)
    wanted = {"day<2025-01-31": "1 2", "day>2025-01": "4 5", "day!=2025-01": "1 4 5 6"}
    assert kept_by_each(data, wanted) == wanted


@pytest.mark.parametrize("times", [[], [f"{m // 60}:{m % 60:02}" for m in range(0, 1440, 90)]])
@pytest.mark.parametrize("engine", TEXT_ENGINES)
def test_many_dates_are_each_read_as_themselves(put, engine, times):
    """With times, there are too many spellings to look each one up."""
    days = pd.date_range("2024-01-01", periods=366)
    cells = [f"{day:%d/%m/%Y} {time}".strip() for day in days for time in times or [""]]
    where = ["day>=2024-02-28", "day<2024-11-14"]
    kept = shaped(put(pd.DataFrame({"id": range(len(cells)), "day": cells}), engine), where=where)[
        0
    ]
    each = len(times) or 1
    assert sorted(map(int, kept.split())) == list(range(58 * each, 318 * each))


def test_dates_in_a_column_that_ignores_case():
    days = duckdb.sql(
        """SELECT i AS id, if(i % 2 = 0, upper(d), lower(d)) COLLATE NOCASE AS day
        FROM (SELECT i, strftime(DATE '2024-01-01' + (i // 2)::INT, '%d-%b-%Y') AS d
        FROM range(732) t(i))"""
    )
    kept = shaped(days, where="day>=2024-02-28")[0]
    assert sorted(map(int, kept.split())) == list(range(116, 732))


def test_a_late_row_settles_the_order_of_day_and_month():
    days = pd.DataFrame({"day": ["01/02/2025"] * SAMPLE_ROWS + ["2/1/2025", "1/13/2025"]})
    assert shaped(days, columns=["day"], where="day>2025-01-02")[0] == "1/13/2025 2/1/2025"


@pytest.mark.parametrize("where", ["day<2025-01-31", "day!=2025-01"])
@pytest.mark.parametrize(
    ("others", "cause"),
    [
        (["03/04/2025"] * 2, "could have the day or the month first"),
        (["13/01/2025", "01/13/2025"], "are written in two ways"),
    ],
)
def test_dates_in_doubt_are_refused(where, others, cause):
    message = refusal(SCORED.assign(day=["01/02/2025"] * 4 + others), where=where)
    assert message.startswith('Column "day" of pandas data frame holds "01/02/2025" in 4 rows')
    assert cause in message and "year first, as in 2025-01-31" in message


@pytest.mark.parametrize("where", ["day=2025-01", "day!=2025-01-15"])
def test_a_list_of_dates_passes_over_none_that_is_written_another_way(where):
    data = SCORED.assign(day=["2025-01-15", "15/01/2025", "2025-02-01", "pilot 2019", "", "NA"])
    assert 'holds "15/01/2025" in 1 row, but' in refusal(data, where=where)


def test_a_day_that_does_not_exist_is_refused():
    data = SCORED.assign(day=["13/01/2025"] * 5 + ["31/02/2025"])
    assert '"31/02/2025" in 1 row, but' in refusal(data, where="day<2025-01-31")


def test_decimal_commas_and_semicolons(saved):
    path = saved(SCORED.to_csv(index=False, sep=";", decimal=","))
    assert shaped(path, where=["score>0.5", "age!=17"])[0] == "3 5"


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("age", "is not a comparison"),
        ("agee>1", 'no column "agee" for --where. Did you mean "age"'),
        ("age>=18 and vip=1", "repeat --where"),
        ("age>1,000", '"1,000" is neither a plain number nor a date'),
        ("day<01/02/2025", "nor a date such as 2025-01-31"),
        ("day<2025-02-30", "nor a date"),
        ("region>5", '"north" in 2 rows'),
        ("age>2025-01-01", "needs a date written like 2025-01-01"),
        ("region=west", 'keeps none of the 6 rows that reach it. Column "region"'),
        ("region=x' OR 1=1 --", "keeps none of the 6 rows"),
    ],
)
def test_faulty_filters(where, cause):
    assert cause in refusal(SCORED, where=where)


def test_an_earlier_filter_can_leave_out_what_a_later_one_could_not_read():
    data = SCORED.assign(age=["unknown", 18, 19, 2, 3, 4])
    assert '"unknown" in 1 row' in refusal(data, where="age>=18")
    assert shaped(data, where=["age!=unknown", "age>=18"])[0] == "2 3"


JOINED = {"columns": ["id", "label"], "on": "id"}


@pytest.mark.parametrize("second", ENGINES)
def test_a_join_between_any_two_engines(on_engine, put, second):
    rows, account, _ = shaped(on_engine(SCORED), put(OUTCOMES, second), **JOINED)
    assert rows == "1|1 2|0 3| 4| 5|1 6|"
    assert (account.read, account.unmatched) == (6, 3)


def test_filters_act_before_the_join_on_the_table_that_has_the_column(on_engine):
    options = JOINED | {"where": ["days<=30", "age>=18"], "absent": 0}
    rows, account, table = shaped(on_engine(SCORED), on_engine(OUTCOMES), **options)
    assert rows == "2|0 4|0 5|0 6|0"
    assert [(f.table, f.rows) for f in account.filtered] == [("data", 2), ("join", 1)]
    assert account.unmatched == 3
    assert "days" in {table.header[column] for column in table.unfit}


def test_a_case_with_no_key_is_not_given_the_absent_label(on_engine):
    data = on_engine(SCORED.assign(id=[1, None, 3, 4, 5, 6]))
    outcomes = on_engine(OUTCOMES.assign(Id=[5, 1, None, None]))
    rows, _, table = shaped(data, outcomes, ["score", "label"], on="id", absent="no")
    assert rows == "0.1|no 0.2|no 0.35| 0.6|no 0.7|1 0.9|1"
    assert "is empty in 1 row" in table.empty_cell_hint


@pytest.mark.parametrize("engine", TEXT_ENGINES)
def test_gaps_and_minus_zero_in_keys_of_text(put, engine):
    data = put(SCORED[:5].assign(key=["-0.0", "1.0", "NA", "NULL", "2.0"]), engine)
    outcomes = put(pd.DataFrame({"key": ["0", "1", "NA"], "label": 1}), engine)
    assert shaped(data, outcomes, ["id", "label"], on="key", absent=0)[0] == "1|1 2|1 3| 4| 5|0"


def test_among_words_na_is_a_key():
    markets = pd.DataFrame({"market": ["NA", "EU"], "label": [1, 0]})
    data = SCORED[:3].assign(market=["NA", "EU", ""])
    assert shaped(data, markets, ["id", "label"], on="market")[0] == "1|1 2|0 3|"


def test_two_keys_and_paired_names(on_engine):
    visits = pd.DataFrame(
        {
            "who": ["1", "1", "2"],
            "on": [datetime.date(2025, 2, d) for d in (1, 2, 1)],
            "label": [1, 0, 0],
        }
    )
    data = pd.DataFrame(
        {
            "id": [1, 1, 2],
            "day": pd.to_datetime(["2025-02-02", "2025-02-01", "2025-02-03"]),
            "n": [7, 8, 9],
        }
    )
    found = shaped(on_engine(data), on_engine(visits), ["n", "label"], on=["id=who", "on=day"])
    assert found[0] == "7|0 8|1 9|"


def test_repeated_keys_must_agree_only_on_the_columns_in_use(on_engine):
    data, twice = on_engine(SCORED), on_engine(pd.concat([OUTCOMES, OUTCOMES[:2].assign(days=99)]))
    rows, _, table = shaped(data, twice, **JOINED)
    assert rows == "1|1 2|0 3| 4| 5|1 6|"
    assert [table.header[column] for column in table.unfit] == ["days"]
    message = refusal(data, twice, ["days"], on="id")
    assert (
        'for 2 keys the rows differ in column "days": "1" has 2 rows, with "3" and "99"' in message
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        ([7, 8, 100], ["007", "008", "100"], 'has "7" where'),
        (["007", "008", "100"], [7, 8, 100], "That leaves 2 rows without a match"),
        (["999", "1,000", "x"], ["999", "1000", "y"], 'has "1000"'),
        (["99999", "1e+05", "1.2e+07"], [99999, 100000, 12000000], "That leaves 2 rows"),
        ([99999, 100000, 3], ["99999", "1e+05", "4"], 'has "1e+05"'),
        (["a1", "B2", "x"], ["a1", "b2", "y"], 'has "b2"'),
        ([1, 2, 3], [4, 5, 6], "None of the 3 rows"),
        (["a", "b", "c"], [4, 5, 6], 'holds values such as "a", "b" and "c"'),
    ],
)
def test_keys_that_do_not_meet(on_engine, ours, theirs, cause):
    data, outcomes = SCORED[:3].assign(id=ours), OUTCOMES[:3].assign(Id=theirs)
    assert cause in refusal(on_engine(data), on_engine(outcomes), absent=0, **JOINED)


def test_keys_that_are_alike_but_truly_two(on_engine):
    data = on_engine(SCORED[:3].assign(id=["07", "7", "aB"]))
    outcomes = on_engine(OUTCOMES[:2].assign(Id=["7", " aB"]))
    assert shaped(data, outcomes, **JOINED)[0] == "07| 7|1 aB|1"


def test_a_column_of_both_tables():
    assert "they differ in 1 row" in refusal(SCORED.assign(label=1), OUTCOMES, **JOINED)
    rows, _, table = shaped(SCORED.assign(label=[1, 0, 0, 0, 1, 1]), OUTCOMES, **JOINED)
    assert rows == "1|1 2|0 3|0 4|0 5|1 6|1"
    assert 'Both tables have "label"' in table.notes[0]
    assert shaped(SCORED.assign(label=[1.0, 0, 0, 0, 1, 1]), OUTCOMES, **JOINED)[1].unmatched == 3


@pytest.mark.parametrize(
    ("join", "options", "cause"),
    [
        (OUTCOMES, {}, "--join needs the column"),
        (None, {"on": "id"}, "--on needs a second table"),
        (None, {"absent": 0}, "--absent needs a second table"),
        (OUTCOMES, {"on": "id=key"}, 'no column "key" for --on'),
        (OUTCOMES, {"on": "id", "absent": 0, "label": "vip"}, "a column of that table alone"),
        (OUTCOMES, {"on": "id", "where": "days>99"}, "keeps none of the 4 rows"),
        (OUTCOMES[:0], {"on": "id"}, "holds nothing"),
    ],
)
def test_options_that_do_not_fit(join, options, cause):
    assert cause in refusal(SCORED, join, **options)


def test_validation_rows_are_shaped_alike_and_every_file_is_hashed(put):
    paths = [put(frame, "csv") for frame in (SCORED[:3], SCORED[3:], OUTCOMES)]
    options = JOINED | {"where": "age>=18", "absent": 0}
    rows, account, _ = shaped(paths[0], paths[2], validation=paths[1], **options)
    assert rows == "4|0 5|1 6|0"
    assert (account.read, account.filtered[0].rows, account.unmatched) == (6, 2, 2)
    with opened(*paths, Settings(cost="1,4", on="id")) as given:
        assert {i.role: i.sha256 for i in given.inputs()} == {
            role: hashlib.sha256(path.read_bytes()).hexdigest()
            for role, path in zip(["data", "validation", "join"], paths, strict=True)
        }


def test_rows_keep_their_place_in_the_file(on_engine):
    settings = Settings(cost="1,4", on="id", where="age>=18")
    with opened(on_engine(SCORED), None, on_engine(OUTCOMES), settings) as given:
        [table] = given.tables
        places = table.with_row_numbers().select("row", nw.col("c0").cast(nw.Int64)).sort("row")
        assert table.fetch(places) == [(1, 2), (3, 4), (4, 5), (5, 6)]


def test_nothing_is_made_in_a_users_database():
    connection = duckdb.connect()
    shaped(connection.from_df(SCORED), connection.from_df(OUTCOMES), where="age>1", **JOINED)
    assert connection.sql("SHOW ALL TABLES").fetchall() == []


@pytest.mark.integration
def test_a_spark_frame_never_comes_to_the_driver(put):
    assert "no rows come to the driver" in refusal(SCORED, put(OUTCOMES, "spark"), on="id")
