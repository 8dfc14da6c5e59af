"""Reading dates, and the figures of each period."""

import functools

import numpy as np
import pandas as pd
import polars as pl
import pytest

import audit
from benchmarks.claims_periods import make_year
from tests.support import summary_of

RUN = {"cost": "1,4", "threshold": 0.2, "group": "channel", "date": "month", "period": "month"}
MORE = [
    {},
    {"weight": "w"},
    {"cost": "fp=1,fn=balance"},
    {"id": "person"},
    {"count": "n"},
    {"weight": "w", "id": "person", "cost": "fp=balance,fn=4*balance"},
    {"lower_is_flagged": True},
    {
        "join": pd.DataFrame({"person": range(500), "ward": list("ab") * 250}),
        "on": "person",
        "group": "ward",
    },
]


def cases(seed=0):
    random, n = np.random.RandomState(seed), 900
    score = random.beta(1, 2.5, n).round(3)
    days = pd.Timestamp("2025-01-01") + pd.to_timedelta(random.randint(0, 90, n), "D")
    return pd.DataFrame(
        {
            "label": (random.rand(n) < score) * 1,
            "score": score,
            "channel": random.choice(["shop", "web"], n),
            "month": days.strftime("%Y-%m-%d"),
            "w": random.choice([1, 4], n),
            "n": random.choice([1, 2], n),
            "balance": random.randint(1, 9, n),
            "person": random.randint(0, 500, n),
        }
    )


@functools.cache
def filtered(seed, month):
    where = [f"month>=2025-0{month}-01", f"month<2025-0{month + 1}-01"]
    options = RUN | MORE[seed] | {"date": None, "period": None}
    return audit.run(pl.from_pandas(cases(seed)), **options, where=where).to_dict()["structures"][0]


@functools.cache
def plain_periods():
    return audit.run(cases(), **RUN).periods


@pytest.mark.parametrize("engine", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize("seed", range(len(MORE)))
def test_a_period_equals_a_filter_on_its_dates(seed, engine):
    frame, options, month = cases(seed), RUN | MORE[seed], 1 + seed % 3
    rows = audit.run(engine(frame), **options).to_dict()["periods"]
    alone = filtered(seed, month)
    expected = {(s.get("axis"), s.get("group")): s for s in [alone["overall"], *alone["subgroups"]]}
    found = {(r["axis"], r["group"]): r for r in rows if r["period"] == f"2025-0{month}"}
    assert found.keys() == expected.keys()
    for key, row in found.items():
        for name in ("n", "flagged_share", "gain", "gain_low", "gain_high"):
            assert row[name] == pytest.approx(expected[key][name], rel=1e-6), (key, name)


@pytest.mark.parametrize("more", [{}, {"cross": "channel,ward"}, {"weight": "w"}])
def test_groups_that_duckdb_stores_as_one_column_come_out_as_on_polars(more):
    random = np.random.RandomState(0)
    frame = cases().assign(ward=random.choice(["a|b", "it's", "c\x1fd", "", None], 900))
    options = RUN | {"group": ["ward", "balance:3,6", "channel", "n"]} | more
    ours, theirs = (audit.run(each, **options) for each in (frame, pl.from_pandas(frame)))
    assert len(ours.periods) > 30
    pd.testing.assert_frame_equal(ours.periods, theirs.periods)
    pd.testing.assert_frame_equal(ours.subgroups, theirs.subgroups)


def test_an_impact_period_equals_a_filter_on_its_dates():
    options = {"score": "score", "threshold": 0.3, "flag_is": "adverse", "group": "channel"}
    options["reference"] = "channel=shop"
    rows = audit.impact(cases(), **options, date="month", period="month").periods.query(
        "period == '2025-01'"
    )
    alone = audit.impact(cases(), **options, where="month<2025-02-01").subgroups
    for name in ("n", "selected", "impact_ratio"):
        assert list(rows[name][1:]) == pytest.approx(list(alone[name]))


@pytest.mark.parametrize(
    "write",
    [
        lambda days: days,
        lambda days: days.dt.date,
        lambda days: days.dt.strftime("%d/%m/%Y"),
        lambda days: days.dt.strftime("%m/%d/%Y"),
        lambda days: days.dt.strftime("%Y-%m-%dT23:59:00Z"),
    ],
)
def test_dates_as_they_are_saved_give_the_same_periods(write):
    frame = cases()
    saved = frame.assign(month=write(pd.to_datetime(frame.month)))
    assert audit.run(saved, **RUN).periods.equals(plain_periods())


@pytest.mark.parametrize(
    ("period", "first", "count"),
    [(None, "2025-W01", 14), ("month", "2025-01", 3)],
)
def test_the_unit_is_the_finest_that_gives_few_periods(period, first, count):
    periods = audit.run(cases(), **RUN | {"period": period}).to_dict()["timeline"]["periods"]
    assert (periods[0], len(periods)) == (first, count)


@pytest.mark.parametrize(
    ("dates", "options", "message"),
    [
        (["01/02/2025", "03/04/2025"], {}, "day or the month"),
        (["2025-01-05", "2025-02-05", "soon"], {}, "“?soon.*300 rows"),
        (["2025-01-05", "2025-02-30"], {}, "2025-02-30"),
        (
            [f"{year}-{month:02}" for year in range(2010, 2025) for month in range(1, 13)],
            {"period": "month"},
            "180 months; the limit is 120",
        ),
        (["2025-01", "2025-02"], {"period": "week"}, "needs finer dates"),
        (["2025-01-05", "2025-02-05"], {"matures": "90d"}, "no case is old enough"),
        (["2025-01-05"], {"date": None, "matures": "90d"}, "--date"),
        ([""], {}, "is empty"),
    ],
)
def test_bad_dates_are_refused_with_the_cause(dates, options, message):
    with pytest.raises(audit.AuditError, match=message):
        audit.run(cases().assign(month=np.resize(dates, 900)), **RUN | options)


def test_a_case_with_no_date_is_counted_and_named():
    frame = cases()
    frame.loc[:6, "month"] = None
    result = audit.run(frame, **RUN)
    assert result.to_dict()["structures"][0]["overall"]["n"] == 900
    assert result.periods.query("axis.isna()").n.sum() == 893
    assert "7 cases with no date are in the audit, but in no month." in summary_of(result).notes


def test_one_period_gives_the_plain_audit_and_a_note():
    dated = audit.run(pl.from_pandas(cases()), **RUN | {"period": "year"}).to_dict()
    plain = audit.run(pl.from_pandas(cases()), **RUN | {"date": None, "period": None}).to_dict()
    assert (dated["structures"], dated["assessment"]) == (plain["structures"], plain["assessment"])
    assert dated["periods"] == []
    assert [note for note in dated["data"]["notes"] if "one year" in note]


def test_young_cases_count_only_for_drift():
    year = make_year(0).to_pandas()
    is_young = year.month > "2025-10"
    result = audit.run(year.assign(label=year.label.mask(is_young)), **RUN, matures="60d")
    mature = audit.run(pl.from_pandas(year[~is_young]), **RUN)
    assert result.subgroups.gain.equals(mature.subgroups.gain)
    last = result.periods.query("axis.isna()").iloc[-1]
    assert (last.period, last.n, np.isnan(last.gain)) == ("2025-12", 450, True)
    assert last.flagged_share == pytest.approx((year[year.month == "2025-12"].score >= 0.2).mean())
    assert "5,400 received: 900 too recent for an outcome, 4,500" in summary_of(result).facts[0]


def test_no_period_shows_fewer_than_five_cases():
    frame = cases()
    frame.loc[:2, "month"] = "2025-06-01"
    assert audit.run(pl.from_pandas(frame), **RUN).periods.n.min() >= 5


@pytest.mark.integration
def test_spark_gives_the_same_periods(start_spark, tmp_path):
    cases().to_parquet(tmp_path / "cases.parquet")
    options = RUN | {"weight": "w", "id": "person", "matures": "20d"}
    for spark in start_spark("local[2]"):
        found = audit.run(spark.read.parquet(str(tmp_path / "cases.parquet")), **options).periods
    pd.testing.assert_frame_equal(found, audit.run(cases(), **options).periods)
