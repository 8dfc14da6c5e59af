"""Scored cases whose truth is known."""

import numpy as np
import pandas as pd


def scored(rows=600, seed=0, shift=-0.7, spread=1.8):
    """A calibrated score, its decisions at 0.5, and two groups that have nothing to do with it."""
    random = np.random.default_rng(seed)
    score = (1 / (1 + np.exp(-random.normal(shift, spread, rows)))).round(4)
    return pd.DataFrame(
        {
            "sex": random.choice(["female", "male"], rows),
            "region": random.choice(["north", "south", "west"], rows),
            "label": (random.random(rows) < score).astype(int),
            "score": score,
            "said": (score >= 0.5).astype(int),
        }
    )


def confidence(frame):
    return np.maximum(frame.score, 1 - frame.score).round(4)
