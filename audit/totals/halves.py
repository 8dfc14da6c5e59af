"""Dividing counted cases at random into two halves, so that the rows' order can't matter."""

import zlib
from collections.abc import Iterator

import numpy as np

from audit.text import fold
from audit.totals.confusion_tables import Bins, Counts


def streams(counts: Counts) -> Iterator[np.random.RandomState]:
    """Yields a random stream for each set, seeded by its name, so other axes change nothing."""
    random = np.random.RandomState(0)
    for name in ["", *(fold(" ".join(subgroup.key)) for subgroup in counts.subgroups)]:
        random.seed(zlib.crc32(name.encode()))
        yield random


def random_half(counts: Counts, mirrored: bool) -> Bins:
    """Returns a binomial half of each bin's test cases, with that share of the bin's sums.

    `mirrored` draws in the reverse order, so that swapping flag and clear gives the same half.
    """
    cases, sums, way = counts.test.cases, counts.test.sums, -1 if mirrored else 1
    half = np.zeros(cases.shape, np.int64)
    for whole, drawn, random in zip(cases, half, streams(counts), strict=False):
        filled = np.flatnonzero(whole)[::way]
        drawn.flat[filled] = random.binomial(whole.flat[filled], 0.5)
    return Bins(half, None if sums is None else sums * (half / np.maximum(cases, 1))[..., None])
