"""PySpark: the counting runs on the cluster, and only counts reach the driver."""

import csv
import posixpath
import re
from itertools import accumulate
from pathlib import Path, PurePosixPath

import narwhals as nw
from py4j.protocol import Py4JError
from pyspark.errors import AnalysisException, PySparkException, PySparkRuntimeError
from pyspark.sql import DataFrame, SparkSession, functions

from audit.errors import AuditError, EnvironmentFailure
from audit.inputs.sources.delimited_header import find_header
from audit.inputs.table import Frame, JoinableTable, Row, positional, wrapped
from audit.settings.model import Settings
from audit.text import shorten

TABLE_NAME = re.compile(r"(\w+|`[^`]+`)(\.(\w+|`[^`]+`))*")
NOT_UTF8 = "Not UTF-8"
PARTITION_BITS = 33  # monotonically_increasing_id keeps a row's place in its partition in these


def read(frame: DataFrame, scratch: Path) -> JoinableTable:
    return SparkTable("Spark data frame", frame)


class SparkTable(JoinableTable):
    def __init__(self, name: str, frame: DataFrame, header: list[str] | None = None) -> None:
        super().__init__(name, header or frame.columns, frame.toDF(*positional(len(frame.columns))))
        self._persisted: list[DataFrame] = []
        for column, dtype in self.types.items():  # as plain text, their fields would have no names
            if isinstance(dtype, nw.List) and isinstance(dtype.inner, nw.Struct):
                native = self.frame.to_native().withColumn(column, functions.to_json(column))
                self.frame = wrapped(native)
                self.types = self.frame.collect_schema()

    @classmethod
    def read(cls, source: str, settings: Settings) -> "SparkTable":
        """A table name or a path, opened with the user's own Spark configuration."""
        if settings.skip_rows or settings.sheet or settings.encoding not in (None, "utf-8"):
            raise AuditError(
                "--skip-rows, --sheet and --encoding don't work with --engine spark. Remove them; "
                "it reads UTF-8, with the header on the first line."
            )
        try:
            spark = SparkSession.builder.getOrCreate()
        except (PySparkRuntimeError, Py4JError) as error:
            raise EnvironmentFailure(
                f"Spark did not start ({_cause(error)}). Check Java and your Spark configuration."
            ) from None
        name = PurePosixPath(source).name
        suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
        try:
            if suffix in (".csv", ".tsv", ".txt"):
                return cls._read_delimited(spark, source, name)
            if suffix in (".json", ".jsonl", ".ndjson"):
                return cls(name, spark.read.json(source, primitivesAsString=True, mode="FAILFAST"))
            maybe_table = suffix != ".parquet" and TABLE_NAME.fullmatch(source)
            if maybe_table and spark.catalog.tableExists(source):
                return cls(source, spark.table(source))
            return cls(name, _read_parts(spark, source, name))
        except (PySparkException, Py4JError) as error:
            raise AuditError(
                f"Spark can't read {name} ({_cause(error)}). Give a table name, or the path of "
                "Parquet, Delta, CSV or JSON Lines data."
            ) from None

    @classmethod
    def _read_delimited(cls, spark: SparkSession, source: str, name: str) -> "SparkTable":
        first = [row.value.lstrip("\ufeff") for row in spark.read.text(source).head(1)]
        header = find_header(first, [], title_rows=False)
        if header is None:
            raise AuditError(f"{name} has no header on its first line. Spark needs one there.")
        titles = next(csv.reader(first, delimiter=header.separator))
        frame = spark.read.csv(
            source,
            schema=", ".join(f"{column} STRING" for column in positional(len(titles))),
            sep=header.separator,
            escape='"',
            header=True,
            mode="FAILFAST",
        )
        # Naming every column also makes Spark check every row's number of fields.
        row = functions.trim(functions.concat_ws("", "*"))
        # Spark reads bytes that are not UTF-8 as U+FFFD, which would merge groups.
        checked = functions.when(row.contains("\ufffd"), functions.raise_error(NOT_UTF8))
        table = cls(name, frame.where(checked.otherwise(row != "")), titles)
        table.expects_decimal_comma = header.separator == ";"
        return table

    def fetch(self, query: Frame) -> list[Row]:
        try:
            return [tuple(row) for row in query.to_native().collect()]
        except (PySparkException, Py4JError) as error:
            if f"] {NOT_UTF8}" in str(error):
                raise AuditError(
                    f"{self.name} is not UTF-8 text. Save it as UTF-8, or use --encoding without "
                    "--engine spark."
                ) from None
            if "MALFORMED" in str(error):
                raise AuditError(
                    f"{self.name} has a row with too many or too few fields, or a line break in "
                    "a value. Mend it; without --engine spark, the message names the line."
                ) from None
            raise EnvironmentFailure(
                f"Spark failed while counting {self.name} ({_cause(error)}). See its log."
            ) from None

    def materialize(self, query: Frame) -> Frame:
        try:
            self._persisted.append(query.to_native().persist())
        except PySparkException:  # Databricks' serverless compute has no cache
            return query
        return wrapped(self._persisted[-1])

    def save_parquet(self, query: Frame) -> Path:
        raise AuditError(
            "A Spark frame can be joined only to data that is in Spark too, so that no rows come "
            "to the driver. Give the data as a Spark frame, or save this one as Parquet."
        )

    def import_rows(self, other: JoinableTable, rows: Frame) -> Frame:
        if isinstance(other, SparkTable):
            return rows
        kinds = {nw.Boolean: "boolean", nw.Float32: "float", nw.Float64: "double"}
        schema = ", ".join(
            f"{name} {'long' if dtype.is_integer() else kinds.get(type(dtype), 'string')}"
            for name, dtype in rows.collect_schema().items()
        )
        session = self.frame.to_native().sparkSession
        return wrapped(session.createDataFrame(other.fetch(rows), schema))

    def close(self) -> None:
        for frame in self._persisted:
            frame.unpersist()

    def parse_numbers(self, frame: Frame, column: str) -> Frame:
        written = functions.col(column)
        plain = functions.when(~written.rlike("[dDfFxX]"), written)  # Java reads 1d as a number
        number = plain.try_cast("double")  # the same with ANSI mode on or off
        return wrapped(frame.to_native().withColumn(column, number))

    def with_row_numbers(self) -> Frame:
        """Numbered across partitions, so that the cluster's size changes no --holdout."""
        rows = self.frame.to_native().withColumn("id", functions.monotonically_increasing_id())
        rows = rows.withColumn("part", functions.shiftright("id", PARTITION_BITS))
        sizes = sorted(self.fetch(wrapped(rows.groupBy("part").count())))
        starts = accumulate((size for _, size in sizes), initial=0)
        shifts = [
            functions.lit(value).cast("long")
            for (part, _), start in zip(sizes, starts, strict=False)
            for value in (part, (part << PARTITION_BITS) - start)
        ]
        shift = functions.try_element_at(functions.create_map(*shifts), "part") if sizes else None
        row = functions.col("id") - functions.coalesce(functions.lit(shift), functions.lit(0))
        return wrapped(rows.withColumn("row", row).drop("id", "part"))


def _read_parts(spark: SparkSession, source: str, name: str) -> DataFrame:
    """Returns the rows of Parquet parts, or of a Delta table, whose parts keep deleted rows."""
    folders = [source.rstrip("/")]
    # A partition, or a pattern of parts, has its table's log above it.
    while re.search(r"[=*?[{][^/]*$", folders[-1]):
        folders.append(posixpath.dirname(folders[-1]) or ".")
    if _exists(spark, f"{folders[0]}/_delta_log"):
        try:
            frame = spark.read.format("delta").load(source)
            return frame.toDF(*frame.columns)  # Spark Connect fails only when asked for columns
        except (PySparkException, Py4JError) as error:
            raise AuditError(
                f"{name} is a Delta table, which this Spark can't read ({_cause(error)}). Add "
                "Delta Lake to your Spark configuration, or export the table as Parquet."
            ) from None
    logs = [f"{folder}/{log}" for folder in folders for log in ("_delta_log", ".hoodie")]
    if any(_exists(spark, log) for log in logs[1:]):
        raise AuditError(
            f"{name} holds parts of a Delta or Hudi table, which include deleted rows. Give the "
            "table's name, and choose its rows with --where."
        )
    return spark.read.parquet(source)


def _exists(spark: SparkSession, folder: str) -> bool:
    """True if the folder holds anything. Only the cluster can tell, as the path may be remote."""
    try:
        # Named twice, because Spark logs a stack trace for a lone path that is absent.
        return bool(spark.read.text([f"{folder}/*"] * 2).columns)
    except AnalysisException as error:
        if "PATH_NOT_FOUND" in str(error):
            return False
        raise


def _cause(error: Exception) -> str:
    return shorten(" ".join(str(error).splitlines()[:2]), 300)
