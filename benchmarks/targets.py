"""What is compared with what, and the limits that each comparison is held to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum

from benchmarks import datasets
from benchmarks.datasets import Dataset
from benchmarks.jobs import EXAMPLE, HELP, TYPER_HELP, Jobs
from benchmarks.timing import Job, Timing

RESAMPLES = 100
SIX_CHANCES = ["--chances", "race:" + ",".join(f"g{k}=p{k}" for k in range(6))]
TEN_CONTROLS = [word for k in range(7, 17) for word in ("--control", f"x{k}")]


class Measure(Enum):
    """Each value is the unit that follows the figure."""

    SPEED_UP = "× as fast"
    TIME_RATIO = "× the time"
    MEMORY = " MB"


@dataclass(frozen=True)
class Target:
    key: str
    work: str
    jobs: Callable[[Jobs], Sequence[Job]]  # ours, then those that it is timed against
    measure: Measure
    must: float
    aim: float | None = None

    def measured(self, ours: Timing, theirs: Timing | None) -> float:
        if theirs is None:
            return ours.megabytes
        ratio = ours.seconds / theirs.seconds
        return 1 / ratio if self.measure is Measure.SPEED_UP else ratio

    def meets(self, limit: float | None, measured: float) -> bool:
        if limit is None:
            return False
        return measured > limit if self.measure is Measure.SPEED_UP else measured < limit


def _memory(
    key: str, work: str, job: Callable[[Jobs], Job], must: int, aim: int | None = None
) -> Target:
    return Target(key, f"peak memory, {work}", lambda jobs: [job(jobs)], Measure.MEMORY, must, aim)


def _peers(
    key: str, work: str, data: Dataset, output: str, resamples: int, *limits: float
) -> Target:
    def race(jobs: Jobs) -> list[Job]:
        return [jobs.audit(data, output), *jobs.peers(data, resamples)]

    return Target(key, work, race, Measure.SPEED_UP, *limits)


def _against(
    key: str, work: str, ours: Dataset, theirs: Dataset, output: str, *limits: float
) -> Target:
    def race(jobs: Jobs) -> list[Job]:
        return [jobs.audit(ours, output), jobs.audit(theirs, output)]

    return Target(key, work, race, Measure.TIME_RATIO, *limits)


def _option(
    key: str, work: str, data: Dataset, options: list[str | Dataset], times: float, megabytes: int
) -> list[Target]:
    """To JSON, because the fixed time to draw a PDF would flatter the ratio."""

    def ours(jobs: Jobs) -> Job:
        return jobs.adding(data, "json", *options)

    def race(jobs: Jobs) -> list[Job]:
        return [ours(jobs), jobs.audit(data, "json")]

    timed = Target(key, f"{work}, against without", race, Measure.TIME_RATIO, times)
    return [timed, _memory(key, "the same", ours, megabytes)]


TARGETS = [
    Target(
        "example",
        "the example to PDF, against release 2.0.0",
        lambda jobs: [EXAMPLE, jobs.last_release()],
        Measure.TIME_RATIO,
        1.15,
        0.8,
    ),
    _peers(
        "table",
        "1 million CSV rows to JSON, against the fastest peer's table with no intervals",
        datasets.CSV_1M,
        "json",
        0,
        1.5,
        2,
    ),
    _peers(
        "intervals",
        f"1 million CSV rows to PDF, against its table with {RESAMPLES}-resample intervals",
        datasets.CSV_1M,
        "pdf",
        RESAMPLES,
        1.6,
        3,
    ),
    _peers("large", "10 million rows, the same", datasets.CSV_10M, "pdf", RESAMPLES, 6, 10),
    Target(
        "count",
        "10 million CSV rows to JSON, against a bare DuckDB count",
        lambda jobs: [jobs.audit(datasets.CSV_10M, "json"), jobs.bare_count(datasets.CSV_10M)],
        Measure.TIME_RATIO,
        1.8,
        1.3,
    ),
    _against(
        "axes",
        "10 million CSV rows with 12 axes to PDF, against 4",
        datasets.CSV_10M_12_AXES,
        datasets.CSV_10M,
        "pdf",
        2.3,
        1.5,
    ),
    _memory(
        "memory",
        "10 million CSV rows to PDF",
        lambda jobs: jobs.audit(datasets.CSV_10M, "pdf"),
        600,
        400,
    ),
    _memory(
        "memory",
        "100 million Parquet rows to PDF",
        lambda jobs: jobs.audit(datasets.PARQUET_100M, "pdf"),
        600,
        400,
    ),
    Target(
        "subgroups",
        "2,000 subgroups to PDF, against the example",
        lambda jobs: [jobs.audit(datasets.CSV_2000_SUBGROUPS, "pdf"), EXAMPLE],
        Measure.TIME_RATIO,
        5,
        3,
    ),
    *_option(
        "weights",
        "10 million rows with weights and prices",
        datasets.CSV_10M_UNEQUAL,
        ["--weight", "w", "--cost", "fp=margin,fn=loss"],
        1.5,
        600,
    ),
    *_option(
        "periods",
        "10 million rows in 24 periods",
        datasets.CSV_10M_DATED,
        ["--date", "day"],
        1.6,
        600,
    ),
    Target(
        "amounts",
        "10 million amounts, against their yes-or-no audit",
        lambda jobs: [jobs.amounts(), jobs.audit(datasets.CSV_10M_AMOUNTS, "json")],
        Measure.TIME_RATIO,
        2,
    ),
    _memory("amounts", "the same", lambda jobs: jobs.amounts(), 600),
    *_option(
        "people",
        "10 million rows with `--id`, of 2 million people",
        datasets.CSV_10M_UNEQUAL,
        ["--id", "person"],
        4,
        2000,
    ),
    *_option(
        "join",
        "10 million rows joined to 2 million",
        datasets.CSV_10M_UNEQUAL,
        ["--join", datasets.PEOPLE, "--on", "person", "--group", "segment"],
        4,
        2000,
    ),
    *_option(
        "discover",
        "1 million rows and 20 columns with `--discover all`",
        datasets.CSV_1M_20_COLUMNS,
        ["--discover", "all"],
        3,
        1000,
    ),
    *_option(
        "chances", "1 million rows with six chances", datasets.CSV_1M_LENDING, SIX_CHANCES, 2, 1000
    ),
    Target(
        "controls",
        "an impact report on 1 million rows with ten controls, against without",
        lambda jobs: [jobs.impact(datasets.CSV_1M_LENDING, *each) for each in (TEN_CONTROLS, [])],
        Measure.TIME_RATIO,
        5,
    ),
    _memory(
        "controls",
        "the same",
        lambda jobs: jobs.impact(datasets.CSV_1M_LENDING, *TEN_CONTROLS),
        1000,
    ),
    Target(
        "checks",
        "10 million CSV rows with a split and an id to JSON, against no checks of the data",
        lambda jobs: [
            jobs.audit(datasets.CSV_10M_PATIENTS, "json"),
            jobs.without_checks(datasets.CSV_10M_PATIENTS),
        ],
        Measure.TIME_RATIO,
        1.15,
    ),
    Target(
        "init",
        "`audit init` on 10 million CSV rows, against their audit to JSON",
        lambda jobs: [jobs.init(datasets.CSV_10M), jobs.audit(datasets.CSV_10M, "json")],
        Measure.TIME_RATIO,
        1,
    ),
    _against(
        "cases",
        "a billion cases through `--count` to JSON, against a thousand",
        datasets.BILLION_CASES,
        datasets.THOUSAND_CASES,
        "json",
        2,
    ),
    Target(
        "help",
        "`audit --help`, against that of an empty Typer program",
        lambda _: [HELP, TYPER_HELP],
        Measure.TIME_RATIO,
        1.5,
        1.2,
    ),
]
