"""With names that mean nothing, `init` is right or undecided."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from audit.inputs.guess.proposed_settings import Proposal
from audit.inputs.guess.sampled_rows import FileSample
from tests.inputs.guess.tables import confidence, scored

WORDS = [("0", "1"), ("no", "yes"), ("False", "True"), ("good", "bad"), ("kept", "lost")]
LAYOUTS = ["score", "both", "pair", "confidence", "decision", "good", "nothing"]


def export(seed):
    """A table, and for each key the values that would be right."""
    random = np.random.default_rng(seed)
    rows = random.choice([40, 150, 400, 1200])
    truth = scored(rows, seed, shift=random.uniform(-2.5, 1), spread=random.uniform(0.6, 2.5))
    words, layout = np.array(WORDS[random.integers(len(WORDS))]), random.choice(LAYOUTS)

    def maybe(chance=0.35):
        return random.random() < chance

    def noisy(noise):
        return np.log(truth.score.clip(1e-4)) + random.normal(0, noise, rows)

    if maybe(0.25):  # as after training with class weights
        truth["score"] = (truth.score / (truth.score + 0.3 * (1 - truth.score))).round(4)
    cut = 0.5 if layout == "confidence" else random.choice([0.3, 0.5, 0.7])
    said, score = (truth.score >= cut).astype(int), truth.score
    columns = {"sex": truth.sex, "region": truth.region}
    if maybe(0.85):
        columns["label"] = words[truth.label]
    columns |= {
        "score": {"score": score},
        "both": {"score": score, "other class": (1 - score).round(4)},
        "pair": {"score": [f"[{1 - p:.4f},{p:.4f}]" for p in score]},
        "confidence": {"confidence": confidence(truth), "decision": words[said]},
        "decision": {"decision": words[said]},
        "good": {"falling score": (1 - score).round(4)},
        "nothing": {},
    }[layout]
    if layout != "nothing" and maybe(0.5):
        columns["decision"] = words[said]
    ratio = random.random(rows).round(3)
    extras = {
        "band": np.array(["l", "m", "h"])[np.digitize(score, [0.2, 0.6])],
        "row": np.arange(rows),
        "input flag": (noisy(2) > -1).astype(int),
        "other flag": random.integers(2, size=rows),
        "input share": (pd.Series(noisy(2.5)).rank() / rows).round(3) ** 0.3,
        "ratio": ratio,
        "rest of ratio": (1 - ratio).round(3),
        "high ratio": (ratio > 0.5).astype(int),
        "income": (40_000 - 5_000 * noisy(1)).round(),
    }
    if "label" in columns:
        extras |= {"weight": 5 - 4 * truth.label, "right": (said == truth.label).astype(int)}
    columns |= {name: values for name, values in extras.items() if maybe()}
    frame = pd.DataFrame(columns)
    if maybe():
        frame = frame.sort_values(random.choice(list(frame)))
    order = random.permutation(list(frame))
    return frame[order].astype(str), words


def guesses(frame):
    """By the true names of the columns, which `init` never sees."""
    hidden = {f"v{'abcdefghijklmnopqrst'[place]}": name for place, name in enumerate(frame)}
    sample = FileSample(list(hidden), list(frame.itertuples(index=False)), len(frame), ",")
    found = Proposal(sample).guesses.values()
    return {g.key: hidden.get(g.value, g.value) for g in found if g.active}


def faults(found, words):
    right = {key: {key} for key in ("label", "decision", "weight")}
    right |= {"score": {"score", "falling score"}, "positive": {words[1]}}
    right |= {"flagged": {words[1]}, "split": set(), "count": set()}
    wrong = [key for key in right.keys() & found.keys() if found[key] not in right[key]]
    if found.get("lower_is_flagged") and found["score"] != "falling score":
        wrong.append("lower_is_flagged")
    return wrong


@pytest.mark.slow
def test_right_or_undecided():
    decided = Counter()
    # Then an input that fits the decisions; a weight, and "right", that mirror the label;
    # and a confidence whose decisions are nearly all alike.
    for seed in [*range(200), 2498, 2888, 50161, 240, 532]:
        frame, words = export(seed)
        found = guesses(frame)
        assert faults(found, words) == [], (seed, found)
        decided.update(found.keys())
    # Many of these tables are too small or too weak to tell, but it must not leave all open.
    assert min(decided["label"], decided["score"], 2 * decided["decision"]) > 30
