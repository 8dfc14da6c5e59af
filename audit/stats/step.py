"""Is there a step in a rate that otherwise changes smoothly? By logistic regression on bands."""

import numpy as np

from audit.stats.costs import Floats

CHI_SQUARED_99 = 6.635
MOST_ITERATIONS = 60


def step_beyond(x: Floats, after: Floats, trials: Floats, rates: Floats, odds_ratio: float) -> int:
    """Returns 1 if the step's 99% profile-likelihood range lies above the odds ratio, −1 if it
    lies under its inverse, and otherwise 0.

    The model is logit(rate) = a + b·x + step·after. The likelihood is concave, so the range lies
    beyond a limit when the best step does, and a step held at the limit fits clearly worse.
    """
    if not 0 < (trials * rates).sum() < trials.sum() or not x.std():
        return 0
    line = np.stack([np.ones_like(x), (x - x.mean()) / x.std()], axis=1)
    best, (*_, step) = _fit(np.column_stack([line, after]), 0 * x, trials, rates)
    side, limit = int(np.sign(step)), np.log(odds_ratio)
    if abs(step) <= limit:
        return 0
    held, _ = _fit(line, side * limit * after, trials, rates)
    return side if 2 * (best - held) > CHI_SQUARED_99 else 0


def _fit(columns: Floats, offset: Floats, trials: Floats, rates: Floats) -> tuple[float, Floats]:
    """Returns the highest log-likelihood and its coefficients, by Newton's method.

    Where one side has no positives, the step has no finite best value, but the likelihood settles.
    """

    def likelihood(coefficients: Floats) -> float:
        odds = columns @ coefficients + offset
        return float(trials @ (rates * odds - np.logaddexp(0, odds)))

    found = np.zeros(columns.shape[1])
    for _ in range(MOST_ITERATIONS):
        chances = np.exp(-np.logaddexp(0, -(columns @ found + offset)))
        curvature = columns.T * (trials * chances * (1 - chances)) @ columns
        move = np.linalg.lstsq(curvature, columns.T @ (trials * (rates - chances)), rcond=None)[0]
        before = likelihood(found)
        found = max((found + move / 2**halved for halved in range(8)), key=likelihood)
        if likelihood(found) - before < 1e-7:
            break
    return likelihood(found), found
