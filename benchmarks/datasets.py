"""Seeded tables of scored cases, shaped like the bundled example."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SEED = 1


@dataclass(frozen=True)
class Dataset:
    name: str
    rows: int
    axes: dict[str, int]  # column -> number of subgroups
    cases_per_row: int | None = None
    extra: str = ""  # SQL for further columns, from `id`
    features: tuple[int, ...] = ()  # further columns: how many values each has, or 0 for numbers
    validation_share: float = 0.5

    def make(self, folder: Path) -> Path:
        """Write the file, unless the folder already holds it."""
        path = folder / self.name
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            # Linux counts a parent's peak memory in its children's, so the harness must stay small.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                pool.submit(self._write, path).result()
        return path

    def _write(self, path: Path) -> None:
        import duckdb

        partial = path.with_stem("partial")
        duckdb.execute(f"COPY ({self._query()}) TO ?", [str(partial)])
        partial.replace(path)

    def _query(self) -> str:
        # Squaring makes subgroups unequal in size, as real ones are.
        groups = ", ".join(
            f"'{axis[0]}_' || floor({size} * {_uniform(stream)} ** 2)::INT AS {axis}"
            for stream, (axis, size) in enumerate(self.axes.items(), start=3)
        )
        features = "".join(
            f", 'v_' || floor({size} * {_uniform(stream)})::INT AS x{stream}"
            if size
            else f", round(1000 * {_uniform(stream)} ** 2, 2) AS x{stream}"
            for stream, size in enumerate(self.features, start=3 + len(self.axes))
        )
        count = f"{self.cases_per_row} AS n," if self.cases_per_row else ""
        # The score is calibrated, except in one subgroup, where it says nothing.
        return f"""
            SELECT
                id,
                if({_uniform(0)} < {self.validation_share}, 'validation', 'test') AS split,
                ({_uniform(1)} < if(region = 'r_3', 0.1, score))::INT AS label,
                score,
                {count}
                {", ".join(self.axes)}
                {features} {self.extra}
            FROM (
                SELECT id, round({_uniform(2)} ** 3, 6) AS score, {groups}
                FROM range({self.rows}) AS cases(id)
            )
        """


@dataclass(frozen=True)
class People(Dataset):
    """A second table, with a row for each person."""

    def _query(self) -> str:
        return f"SELECT 'p' || id AS person, 's' || id % 4 AS segment FROM range({self.rows}) t(id)"


def _uniform(stream: int) -> str:
    """SQL for a draw from [0, 1). Unlike random(), a hash doesn't depend on the threads."""
    return f"(hash(id * 64 + {stream} + ({SEED}::BIGINT << 48)) % 1000000007 / 1000000007)"


FOUR_AXES = {"region": 8, "tariff": 5, "household": 3, "reading": 2}
TWELVE_AXES = FOUR_AXES | {
    "age": 6,
    "sex": 2,
    "tenure": 4,
    "income": 7,
    "channel": 3,
    "dwelling": 5,
    "language": 8,
    "payment": 4,
}
WIDE_AXES = FOUR_AXES | {"region": 1990}

CSV_1M = Dataset("1m.csv", 1_000_000, FOUR_AXES)
CSV_1M_20_COLUMNS = Dataset(
    "1m-20-columns.csv", 1_000_000, FOUR_AXES, features=(2, 3, 4, 5, 6, 8, 12, 25, *[0] * 8)
)
CSV_10M = Dataset("10m.csv", 10_000_000, FOUR_AXES)
CSV_10M_12_AXES = Dataset("10m-12-axes.csv", 10_000_000, TWELVE_AXES)
CSV_10M_PATIENTS = Dataset(
    "10m-patients.csv", 10_000_000, FOUR_AXES, extra=", 'p' || id AS patient_id"
)
PARQUET_10M = Dataset("10m.parquet", 10_000_000, FOUR_AXES)
PARQUET_100M = Dataset("100m.parquet", 100_000_000, FOUR_AXES)
CSV_2000_SUBGROUPS = Dataset("2000-subgroups.csv", 500_000, WIDE_AXES)
THOUSAND_CASES = Dataset("thousand.csv", 1000, FOUR_AXES, cases_per_row=1)
BILLION_CASES = Dataset("billion.csv", 1000, FOUR_AXES, cases_per_row=1_000_000)
PEOPLE = People("2m-people.csv", 2_000_000, {})
CSV_10M_UNEQUAL = Dataset(
    "10m-unequal.csv",
    10_000_000,
    FOUR_AXES,
    extra=f""", round(0.5 + 3 * {_uniform(40)}, 2) AS w,
        floor(1 + 200 * {_uniform(41)})::INT AS margin,
        floor(1 + 900 * {_uniform(42)})::INT AS loss, 'p' || id * 7919 % 2000000 AS person""",
)
CSV_10M_AMOUNTS = Dataset(
    "10m-amounts.csv",
    10_000_000,
    FOUR_AXES,
    extra=f""", round(100 + 9000 * score, 2) AS estimate,
        round((100 + 9000 * score) * exp({_uniform(44)} - 0.5), 2) AS amount""",
)
CSV_10M_DATED = Dataset(
    "10m-dated.csv",
    10_000_000,
    FOUR_AXES,
    extra=f", DATE '2024-01-01' + floor(731 * {_uniform(43)})::INT AS day",
)
CSV_1M_LENDING = Dataset(
    "1m-lending.csv",
    1_000_000,
    FOUR_AXES,
    features=(2, 3, 4, 5, *[0] * 6),
    extra="".join(f", round({_uniform(50 + k)} ** 3 / 6, 4) AS p{k}" for k in range(6)),
    validation_share=0,
)
