"""Setting a random share of the cases aside, in the same way on every engine and in every run.

Changing this changes the figures of stored reports.
"""

import hashlib
from typing import Any

import narwhals as nw

from audit.inputs.table import Frame, unpivot, wrapped

PRIME = 2**31 - 1
DRAWS_PER_ROW = 16
HEX_DIGITS = 8


def by_row(frame: Frame, share: float, has_counts: bool) -> Frame:
    """Adds `aside`, by a hash of `row`. A row that stands for `n` cases may become two.

    Up to DRAWS_PER_ROW of a row's cases get a pseudo-random draw each. For a larger row, that
    result is scaled to the mean and variance of a binomial.
    """
    state, n, held = nw.col("state"), nw.col("n"), nw.col("held")
    stirred = (state * state + 1_234_567_891) % PRIME
    start = (nw.col("row").cast(nw.Int64) % PRIME * 742_938_285 + 950_706_376) % PRIME
    frame = frame.with_columns(state=start).with_columns(state=stirred).with_columns(state=stirred)
    heads = state < int(share * PRIME)
    if not has_counts:
        return frame.with_columns(aside=heads)
    frame = frame.with_columns(held=nw.lit(0, nw.Int64))
    for draw in range(DRAWS_PER_ROW):
        frame = frame.with_columns(
            held=held + heads.cast(nw.Int64) * (n - draw).clip(0, 1), state=stirred
        )
    cases, tosses = n.cast(nw.Float64), held.cast(nw.Float64)
    luck = (tosses - DRAWS_PER_ROW * share) * (cases / DRAWS_PER_ROW).sqrt()
    scaled = (cases * share + luck + state / PRIME).floor().cast(nw.Int64)
    frame = frame.with_columns(held=nw.when(n > DRAWS_PER_ROW).then(scaled).otherwise(held))
    aside = nw.col("copy") == 1
    return (
        copies(frame, 2)
        .with_columns(
            aside=aside,
            n=nw.when(aside).then(held).otherwise(n - held),
            rows=(~aside | (held == n)).cast(nw.Int64),
        )
        .filter(n > 0)
        .drop("copy")
    )


def by_person(frame: Frame, share: float) -> Frame:
    """Adds `aside`, by the start of the MD5 hash of `person`."""
    native: Any = frame.to_native()
    if frame.implementation.is_duckdb():
        hashed = native.project(f"*, ('0x' || md5(person)[:{HEX_DIGITS}])::BIGINT AS draw")
    elif frame.implementation.is_polars():
        import polars as pl

        def draws(people: pl.Series) -> pl.Series:
            digests = (hashlib.md5(p.encode(), usedforsecurity=False).hexdigest() for p in people)
            return pl.Series([int(digest[:HEX_DIGITS], 16) for digest in digests], dtype=pl.Int64)

        draw = pl.col("person").map_batches(draws, pl.Int64, is_elementwise=True)
        hashed = native.with_columns(draw=draw)
    else:
        start = f"substring(md5(person), 1, {HEX_DIGITS})"
        hashed = native.selectExpr("*", f"CAST(conv({start}, 16, 10) AS BIGINT) AS draw")
    return wrapped(hashed).with_columns(aside=nw.col("draw") < int(share * 16**HEX_DIGITS))


def copies(frame: Frame, count: int) -> Frame:
    """Each row `count` times, numbered in `copy`. The rows are read only once."""
    marks = {f"copy{index}": nw.lit(index, nw.Int32) for index in range(count)}
    index = frame.collect_schema().names()
    marked = frame.with_columns(**marks)
    return unpivot(marked, list(marks), index).select(*index, copy="value")
