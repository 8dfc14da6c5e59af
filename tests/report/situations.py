"""Audits whose truth is known, and what a reader of page one should come away with."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

import audit
from tests.support import COMPAS, shared

REGIONS = ["north", "south", "east"]
CLAIMS = {
    "cost": (1, 4),
    "words": {"cases": "claims", "positive": "fraudulent"},
    "model": {"name": "Claim screening", "purpose": "Flags insurance claims for investigation."},
}


class Situation(NamedTuple):
    status: str
    truth: str
    make: Callable


def claims(n, seed=0, skill=2.0, base_rate=lambda frame: 0.25, **axes):
    """n test and n validation cases with calibrated scores, spread evenly over the groups."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"split": np.repeat(["test", "validation"], n)})
    for axis, groups in axes.items():
        frame[axis] = np.concatenate([random.permutation(np.resize(groups, n)) for _ in range(2)])
    share = base_rate(frame)
    frame["label"] = random.random(2 * n) < share
    odds = share / (1 - share) * np.exp(skill * random.normal(skill * (frame.label - 0.5)))
    return frame.assign(score=odds / (1 + odds))


def ordinary(n=10_000, **options):
    return claims(n, region=REGIONS, sex=["F", "M"], **options)


def run(frame, **options):
    return audit.run(frame, **CLAIMS | options)


def branches(count, size):
    names = [f"branch {number:03}" for number in range(1, count + 1)]
    return run(claims(count * size, seed=0, skill=1.4, branch=names), group="branch")


def with_a_useless_channel(seed=0):
    frame = claims(10_000, seed, channel=["web", "app", "shop", "phone"], sex=["F", "M"])
    phone = frame.channel == "phone"
    frame.loc[phone, "score"] = np.random.default_rng(1).permutation(frame.score[phone])
    return frame.assign(score=frame.score.where(~phone, frame.score * 0.9))


def uneven():
    def base_rate(frame):
        return np.where(frame.group == "B", 0.38, 0.135)

    ages = ["18-29", "30-49", "50+"]
    return run(
        claims(10_000, skill=1.7, base_rate=base_rate, group=["A", "B"], age=ages), threshold=0.2
    )


def compas(**options):
    words = {"cases": "defendants", "positive": "re-arrested"}
    options = COMPAS | {"cost": (1, 4), "words": words} | options
    return audit.run(shared("data/compas/compas_counts.csv"), **options)


def waived():
    waiver = {
        "axis": "channel",
        "group": "phone",
        "reason": "Checked by hand",
        "until": "2999-01-01",
        "approved_by": "Model risk committee",
    }
    policy = {"max_below_baseline": 0, "waiver": [waiver]}
    return run(
        with_a_useless_channel(),
        policy=policy,
        volume=250_000,
        cost=(50, 200),
        words=CLAIMS["words"] | {"unit": "EUR"},
    )


def challenger():
    frame = ordinary()
    noise = np.random.default_rng(1).normal(0, 1.5, len(frame))
    old = 1 / (1 + (1 / frame.score - 1) * np.exp(noise))
    frame = frame.assign(current=old, challenger=frame.score).drop(columns="score")
    return audit.compare(frame, score=["current", "challenger"], group=["region", "sex"], **CLAIMS)


def favourable():
    """Invitations to an interview, with scores that run low for women."""
    frame = claims(6000, sex=[1, 2], office=["Leeds", "Bristol"])
    odds = frame.score / (1 - frame.score) * np.where(frame.sex == 2, 0.4, 1)
    return audit.run(
        frame.assign(score=odds / (1 + odds)),
        cost=(1, 2),
        flag_is="favourable",
        protected="sex",
        policy={"max_error_ratio": 1.25},
        names={"sex": {"title": "Sex", "groups": {"1": "men", "2": "women"}}},
        words={"cases": "applicants", "positive": "qualified"},
        model={"name": "Shortlisting", "purpose": "Flags applicants for an interview."},
    )


def second_quarter():
    first = run(claims(10_000, 3, channel=["web", "app", "shop", "phone"], sex=["F", "M"]))
    with TemporaryDirectory() as folder:
        return run(with_a_useless_channel(), previous=first.save(Path(folder, "first.json")))


def berkeley():
    options = {"selected": "admitted", "count": "applicants", "within": "department"}
    return audit.impact(shared("data/berkeley/admissions.csv"), group="sex", **options)


def pocket():
    """With no validation rows, so that half of the cases find it and half judge it."""
    frame = ordinary(6000).drop(columns="split").assign(age=lambda f: 18 + f.index * 7 % 60)
    planted = (frame.region == "east") & (frame.age >= 60)
    frame.loc[planted, "score"] = 1 - frame.score[planted]
    return run(frame, group="sex", discover=["region", "age"], threshold=0.2)


def leaked():
    frame = ordinary(6005)
    return run(frame.assign(score=0.6 * frame.label + 0.19 * frame.score), threshold=0.2)


def never_checked():
    frame = ordinary()
    return run(frame.assign(label=frame.label & (frame.score >= 0.2)), threshold=0.2)


def half_missing():
    """The north's rightly decided cases mostly lost their outcomes, so it seems to lose."""
    frame = ordinary(skill=1.2)
    is_right = (frame.score >= 0.2) == frame.label
    is_lost = (frame.region == "north") & is_right & (frame.index % 4 > 0)
    labels = frame.label.astype(float).mask(is_lost)
    return run(frame.assign(label=labels), threshold=0.2, drop_incomplete=True)


SITUATIONS = {
    "example": Situation(
        "closer_look",
        "tariff 40 likely loses; it and east get most false alarms; the rest is unsettled",
        lambda: audit.run(cost=(1, 4)),
    ),
    "sound": Situation("no_problem_found", "approve", lambda: run(ordinary())),
    "luck": Situation(
        "not_enough_evidence",
        "the losses are luck, and no branch is known to be harmed",
        lambda: branches(40, 35),
    ),
    "useless_channel": Situation(
        "problems",
        "the score says nothing for phone claims: flag them all",
        lambda: run(with_a_useless_channel()),
    ),
    "reversed": Situation(
        "check_setup",
        "run it again with --lower-is-flagged; it is no verdict",
        lambda: run(ordinary().assign(score=lambda frame: 1 - frame.score)),
    ),
    "compas": Situation(
        "problems", "it loses overall, and wrongly flags Black defendants twice as often", compas
    ),
    "uneven": Situation(
        "closer_look", "group B is wrongly flagged three times as often: is that justified?", uneven
    ),
    "too_small": Situation(
        "not_enough_evidence", "nothing is known of any branch", lambda: branches(30, 18)
    ),
    "threshold_too_high": Situation(
        "problems",
        "lower the threshold to about 0.2, which halves the cost",
        lambda: run(ordinary(), threshold=0.9),
    ),
    "waived": Situation("problems", "the policy passes by waiver, but phone claims lose", waived),
    "challenger": Situation("no_problem_found", "the challenger is sound and cheaper", challenger),
    "favourable": Situation(
        "closer_look", "qualified women are missed more often, against the policy", favourable
    ),
    "second_quarter": Situation("problems", "the loss for phone claims is new", second_quarter),
    "berkeley": Situation(
        "closer_look", "fewer women are admitted overall, but not like for like", berkeley
    ),
    "pocket": Situation("problems", "it loses for those in the east who are 60 or more", pocket),
    "leaked": Situation("closer_look", "too good to be true: the outcome is in the score", leaked),
    "never_checked": Situation(
        "closer_look", "cleared claims were never checked, so misses are hidden", never_checked
    ),
    "half_missing": Situation(
        "closer_look", "half of the north's outcomes are missing; no loss is known", half_missing
    ),
}


@cache
def situation(name):
    return SITUATIONS[name].make()
