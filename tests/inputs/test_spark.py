"""A real Spark, with two executor processes on loopback."""

import json
import time

import pytest

import audit
from tests.conftest import LOOPBACK
from tests.inputs.samples import (
    COUNTS,
    MIXED_OPTIONS,
    SMALL,
    counts,
    example,
    example_counts,
    figures,
    lead,
    mixed,
    mixed_counts,
    refusal,
    run,
    small,
)
from tests.inputs.test_dates_and_fields import FIELDS, nested_counts
from tests.support import EXAMPLE
from tests.tasks.amounts import test_figures as amounts
from tests.tasks.outcomes import test_discovery as discovery
from tests.tasks.outcomes import test_unequal_cases as unequal
from tests.tasks.selection.test_applications import check_stages
from tests.tasks.selection.test_reading import check_median, scored

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def spark(start_spark):
    yield from start_spark("local-cluster[2,1,1024]")


@pytest.fixture(params=["true", "false"], ids=["ANSI on", "ANSI off"])
def ansi(request, spark):
    spark.conf.set("spark.sql.ansi.enabled", request.param)
    yield
    spark.conf.unset("spark.sql.ansi.enabled")


@pytest.fixture
def to_spark(spark, saved):
    return lambda frame: spark.read.parquet(str(saved(frame.to_parquet(), "frame.parquet")))


def test_two_executors_have_joined(spark):
    tracker = spark.sparkContext._jsc.sc().statusTracker()
    deadline = time.monotonic() + 120
    while len(tracker.getExecutorInfos()) < 3 and time.monotonic() < deadline:
        time.sleep(0.2)
    assert [info.host() for info in tracker.getExecutorInfos()] == [LOOPBACK] * 3  # and the driver


def test_the_example(to_spark, ansi):
    result = run(to_spark(example()).repartition(4), threshold=None)
    assert counts(result) == example_counts()
    assert figures(result) == figures(run(EXAMPLE, threshold=None))


def test_missing_groups_word_labels_bands_and_intersections(to_spark, ansi):
    result = audit.run(to_spark(mixed()), **MIXED_OPTIONS).to_dict()
    assert counts(result) == mixed_counts(lead(result)["threshold"]["value"])
    assert figures(result) == figures(audit.run(mixed(), **MIXED_OPTIONS).to_dict())


def test_scores_that_are_no_numbers(to_spark, ansi):
    frame = to_spark(small().assign(score=["1d", "n/a", *map(str, small().score[2:])]))
    assert '"1d" in 1 row' in refusal(frame, group="branch")


def test_holdout_does_not_depend_on_partitions(spark):
    import duckdb

    columns = ["id % 2 AS label", "id % 10 / 10 AS score", "id % 3 AS kind", "id % 40 AS n"]
    options = {"holdout": 0.3, "count": "n", "group": "kind"}
    local = duckdb.sql(f"SELECT {', '.join(columns)} FROM range(1000) AS rows(id)")
    result = run(spark.range(1000, numPartitions=3).selectExpr(*columns), **options)
    assert figures(result) == figures(run(local, **options))


def test_pockets_are_those_that_duckdb_finds(to_spark):
    table = discovery.unequal_cases().drop(columns="split").astype({"age": str})
    options = {"discover": ["age", "region"], "weight": "w", "id": "person"}
    found = discovery.searched(to_spark(table), **options)["search"]
    assert found["chosen"]
    assert found == discovery.searched(table, **options)["search"]


def test_rows_collected_do_not_grow_with_rows_counted(spark, monkeypatch):
    kind = type(spark.range(1))
    collect, collected = kind.collect, []

    def counting(frame):
        rows = collect(frame)
        collected[-1] += len(rows)
        return rows

    monkeypatch.setattr(kind, "collect", counting)
    for other_way in ("toPandas", "toArrow", "toLocalIterator"):
        monkeypatch.setattr(kind, other_way, lambda *_: pytest.fail("rows reached the driver"))
    for size in (3_000, 3_000_000):
        collected.append(0)
        columns = ["id", "id % 2 AS label", "id % 25 / 25 AS score", "id % 3 AS kind"]
        result = run(spark.range(size, numPartitions=4).selectExpr(*columns))
        assert [figures["n"] for figures in lead(result)["subgroups"]] == [size // 3] * 3
    assert (
        0 < collected[0] == collected[1] < 25 * 2 * 3 + 100
    )  # a row for each score, label and kind


@pytest.mark.parametrize("source", ["cases.csv", "cases.jsonl", "cases.parquet", "default.cases"])
def test_the_command_reads_paths_and_tables(spark, to_spark, cli, saved, tmp_path, source):
    contents = {
        "cases.csv": "\ufeff" + small().to_csv(index=False, sep=";", decimal=",") + ";;\n",
        "cases.jsonl": small().to_json(orient="records", lines=True),
        "cases.parquet": small().to_parquet(),
    }
    if source not in contents:
        to_spark(small()).write.saveAsTable(source)
    data = saved(contents[source], source) if source in contents else source
    options = ["--cost", "1,4", "--threshold", "0.5", "--format", "json"]
    ran = cli("run", data, "--engine", "spark", *options)
    assert ran.status == 0, ran.err
    [path] = (tmp_path / "reports").iterdir()
    result = json.loads(path.read_bytes())
    assert counts(result) == COUNTS
    assert result["provenance"]["inputs"] == [
        {"name": source, "sha256": None, "bytes": None, "role": "data"}
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"1,0,5,hill\n", "too many or too few fields"),
        (b"1,0.5\n", "too many or too few fields"),
        (b"1,0.5,Z\xfcrich\n", "is not UTF-8 text"),
    ],
)
def test_faulty_text_files(spark, saved, row, cause):
    assert cause in refusal(saved(SMALL.encode() + row), engine="spark")


@pytest.mark.parametrize(
    ("log", "named", "cause"),
    [
        ("_delta_log/00.json", "", "is a Delta table, which this Spark can't read"),
        ("_delta_log/00.json", "/day=1", "parts of a Delta or Hudi table"),
        ("_delta_log/00.json", "/*/*.parquet", "parts of a Delta or Hudi table"),
        (".hoodie/hoodie.properties", "", "parts of a Delta or Hudi table"),
    ],
)
def test_a_table_that_keeps_deleted_rows_is_not_read_as_parquet(spark, saved, log, named, cause):
    folder = saved(small().to_parquet(), "cases/day=1/part.parquet").parent.parent
    saved("{}", f"cases/{log}")
    assert cause in refusal(f"{folder}{named}", engine="spark")


def test_a_cluster_with_no_cache_gives_the_same_counts(to_spark, monkeypatch):
    from pyspark.errors import AnalysisException

    def persist(frame):
        asked.append(frame)
        raise AnalysisException("[NOT_SUPPORTED_WITH_SERVERLESS] PERSIST TABLE is not supported")

    asked, frame = [], to_spark(example())
    monkeypatch.setattr(type(frame), "persist", persist)
    assert counts(run(frame, threshold=None)) == example_counts()
    assert asked


def test_no_such_table(spark):
    assert "Spark can't read absent" in refusal("absent", engine="spark")


@pytest.mark.parametrize("kind", ["spread", "neighbours", "32 bits"])
def test_the_median_of_an_impact_report_is_exact(kind, to_spark):
    check_median(to_spark(scored(kind)).repartition(3), scored(kind))


@pytest.mark.parametrize("more", [{"holdout": 0.4, "threshold": None}, {"capacity": 0.9}])
def test_weights_prices_and_people_give_what_duckdb_gives(to_spark, more):
    frame, options = unequal.table(1, 400), unequal.FIXED | unequal.KINDS["all"] | more
    assert run(to_spark(frame), **options)["structures"] == run(frame, **options)["structures"]


def test_stages_are_counted_by_application(spark, tmp_path):
    def convert(frame):
        frame.to_parquet(tmp_path / "stages.parquet", index=False)
        return spark.read.parquet(str(tmp_path / "stages.parquet"))

    check_stages(convert)


def test_nested_fields(spark, case_file):
    path = case_file("nested")
    assert counts(run(spark.read.json(str(path)), **FIELDS)) == nested_counts(path)


def test_short_dates_and_published_totals(spark, case_file):
    dated, totals = (
        spark.read.csv(str(case_file(name)), header=True)
        for name in ("short_dates", "published_totals")
    )
    result = run(dated, where=["excel>=2025-04-01", "month>=2025-04-01"], group="area")
    assert result["data"]["test_rows"] == dated.where("month >= '2025-04'").count()
    options = {"selected": "selected", "count": "applicants", "group": "sex", "where": "table=sex"}
    result = audit.impact(totals, **options).to_dict()
    assert [(s["selected"], s["n"]) for s in result["subgroups"]] == [(651, 1800), (804, 2000)]
    assert result["unknown"] == [{"axis": "sex", "n": 300, "chosen": None}]


def test_amounts(to_spark):
    frame, options = amounts.homes(600), amounts.MIXED | {"group": "sex", "period": "quarter"}
    expected = amounts.close_to(amounts.figures(amounts.run(frame, **options)))
    assert amounts.figures(amounts.run(to_spark(frame), **options)) == expected
