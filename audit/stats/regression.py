"""Gaps between groups at equal controls, by least squares and by logistic regression."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from audit.stats.costs import Floats

CHUNK = 8192  # rows at a time, so that no copy of the whole design is made
WARM_UP_ROWS, MOST_STEPS = 40_000, 40
LONGEST_STEP = 5  # in log odds, as a full step can overshoot where an outcome is rare


@dataclass(frozen=True)
class Sample:
    """A row stands for `n` like cases, with these sums of y, and was drawn with chance `drawn`."""

    n: Floats
    y: Floats
    y_squared: Floats
    drawn: Floats

    @property
    def weights(self) -> Floats:
        return self.n / self.drawn

    def only(self, kept: Any) -> "Sample":
        return Sample(self.n * kept, self.y * kept, self.y_squared * kept, self.drawn)

    def squared_residuals(self, fitted: Floats) -> Floats:
        """Each row's term in the sandwich, with the Horvitz–Thompson term for being drawn."""
        own = self.y_squared - 2 * fitted * self.y + fitted**2 * self.n
        total = (self.y - fitted * self.n) / self.drawn
        squares: Floats = own / self.drawn + (1 - self.drawn) * total**2
        return squares


def gram(design: Floats, weights: Floats) -> Floats:
    """Returns Xᵀ·W·X."""
    return np.asarray(sum((design[at].T * weights[at]) @ design[at] for at in _chunks(weights)))


def _chunks(rows: Floats) -> Iterator[slice]:
    return (slice(start, start + CHUNK) for start in range(0, len(rows), CHUNK))


def independent(products: Floats) -> list[int]:
    """Returns the columns that don't follow from those before them, given Xᵀ·W·X."""
    left, kept = products.copy(), []
    for column, size in enumerate(products.diagonal()):
        if left[column, column] > 1e-9 * size:
            kept.append(column)
            left -= np.outer(left[column], left[column]) / left[column, column]
    return kept


@dataclass(frozen=True)
class Fit:
    coefficients: Floats
    robust: Floats  # the covariance, by the sandwich
    plain: Floats  # and by the model

    def contrast(self, own: int, other: int) -> tuple[float, float]:
        """Returns a difference of two coefficients, and the larger of its two standard errors."""
        variances = (
            each[own, own] + each[other, other] - 2 * each[own, other]
            for each in (self.robust, self.plain)
        )
        return float(self.coefficients[own] - self.coefficients[other]), max(0, *variances) ** 0.5


@dataclass(frozen=True)
class LeastSquares:
    """The first `groups` columns add up to 1 in each row, and the rest are controls."""

    design: Floats
    groups: int
    sample: Sample

    @cached_property
    def products(self) -> Floats:
        return gram(self.design, self.sample.weights)

    @cached_property
    def fit(self) -> Fit:
        """Controls that follow from each other share their part, whatever their order."""
        sample, size = self.sample, self.products.diagonal()
        scale = np.outer(*[np.where(size > 0, size, 1) ** -0.5] * 2)
        inverse = np.linalg.pinv(self.products * scale, 1e-11, hermitian=True) * scale
        coefficients = inverse @ (sample.y / sample.drawn @ self.design)
        squares = sample.squared_residuals(self.design @ coefficients)
        cases = sample.weights.sum()
        squares *= cases / max(cases - len(size), 1)
        robust = inverse @ gram(self.design, squares) @ inverse
        return Fit(coefficients, robust, inverse * squares.sum() / cases)

    @cached_property
    def means(self) -> Floats:
        """[group, control]"""
        own = self.products[: self.groups]
        return np.asarray(np.linalg.lstsq(own[:, : self.groups], own[:, self.groups :], 1e-13)[0])

    def explained(self, own: int, other: int) -> Floats:
        """Returns, by control, its coefficient times the difference of its means."""
        return np.asarray(
            self.fit.coefficients[self.groups :] * (self.means[own] - self.means[other])
        )

    def overlap(self, own: int, other: int, controls: list[int]) -> float:
        """Returns 1 / VIF: the share of what parts two groups that these controls don't give."""
        columns = [*range(self.groups), *(self.groups + each for each in controls)]
        products = self.products[np.ix_(columns, columns)]
        size = np.where(products.diagonal() > 0, products.diagonal(), 1) ** -0.5
        products = products * np.outer(size, size) + 1e-12 * np.eye(len(columns))
        contrast = np.zeros(len(columns))
        contrast[[own, other]] = size[own], -size[other]
        alone, together = (
            contrast[:end] @ np.linalg.solve(products[:end, :end], contrast[:end])
            for end in (self.groups, len(columns))
        )
        return float(alone / together)


def logistic(design: Floats, sample: Sample) -> Fit | None:
    """Returns the fit of independent columns, or None if they separate the two outcomes."""
    start = np.zeros(design.shape[1])
    share, weights = sample.y / np.where(sample.n > 0, sample.n, 1), sample.weights
    if (step := len(share) // WARM_UP_ROWS) > 2:
        rough = _newton(design[::step].copy(), share[::step], weights[::step], start)
        start = rough[0] if rough else start
    if not (found := _newton(design, share, weights, start)):
        return None
    coefficients, inverse = found
    squares = sample.squared_residuals(scipy.special.expit(design @ coefficients))
    return Fit(coefficients, inverse @ gram(design, squares) @ inverse, inverse)


def _newton(
    design: Floats, share: Floats, weights: Floats, start: Floats
) -> tuple[Floats, Floats] | None:
    """Returns the coefficients and the inverse of the information matrix, by Newton's method.

    The tests hold it to statsmodels, which on a million rows is too slow to be used here.
    """
    coefficients = start
    for _ in range(MOST_STEPS):
        fitted = scipy.special.expit(design @ coefficients)
        try:
            inverse = np.asarray(np.linalg.inv(gram(design, weights * fitted * (1 - fitted))))
        except np.linalg.LinAlgError:
            break
        step = inverse @ (weights * (share - fitted) @ design)
        if not (size := abs(step).max()) < np.inf:
            break
        coefficients = coefficients + step * min(1, LONGEST_STEP / (size or 1))
        if size < 1e-9:
            return coefficients, inverse
    return None
