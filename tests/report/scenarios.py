"""The kinds of audit that a report must read well for."""

from functools import cache

import numpy as np
import pandas as pd

import audit
from audit.report.context import ReportContext
from audit.report.formats import html
from tests.support import COMPAS, EXAMPLE, shared

SCRIPTS = ["القاهرة الجديدة", "उत्तर प्रदेश", "תל אביב", "東京都", "Ελλάδα", "กรุงเทพมหานคร"]
LONG = "Households on a legacy prepayment tariff in the outer north-western supply area "
POLICY = {
    "max_below_baseline": 0,
    "evidence": "likely",
    "min_gain": -0.1,
    "waiver": [{"axis": "region", "group": "west", "reason": "No cases", "until": "2999-01-01"}],
}


def cases(n, base_rate=0.25, skill=2.0, **axes):
    """Calibrated scores, and groups that have nothing to do with them."""
    random = np.random.default_rng(0)
    label = random.random(n) < base_rate
    odds = base_rate / (1 - base_rate) * np.exp(skill * random.normal(skill * (label - 0.5)))
    groups = {axis: random.choice(values, n) for axis, values in axes.items()}
    split = random.choice(["test", "validation"], n)
    return pd.DataFrame({"label": label, "score": odds / (1 + odds), "split": split, **groups})


def ordinary(n, **options):
    return cases(n, region=["north", "south", "east"], sex=["F", "M"], **options)


def branches(count):
    frame = cases(count * 120, skill=1.2, branch=[f"B{i}" for i in range(count)])
    return audit.run(frame, cost=(1, 4), group="branch")


def compas(**options):
    return audit.run(shared("data/compas/compas_counts.csv"), cost=(1, 4), **COMPAS | options)


def credit(**options):
    return audit.run(
        shared("data/credit/clients.csv.gz"),
        label="default",
        score="boosted",
        threshold=0.2,
        group=["sex", "months_late"],
        names={"sex": {"title": "Sex", "groups": {"1": "men", "2": "women"}}},
        words={"cases": "clients", "positive": "in default", "unit": "NT$"},
        **options,
    )


def pocket():
    frame = ordinary(8000).assign(team=lambda frame: frame.index % 2)
    inside = (frame.region == "east") & (frame.sex == "F")
    frame.loc[inside, "score"] = 1 - frame.score[inside]
    return audit.run(frame, cost=(1, 4), group="team", discover=["region", "sex"])


def several_models(count):
    frame = ordinary(3000).assign(fold=lambda frame: frame.index % 5)
    noise = np.random.default_rng(1).normal(0, 0.03, (count, len(frame)))
    names = [f"candidate_model_{i}" for i in range(count)]
    scores = {
        name: (frame.score + noise[i] * (count - i)).clip(0, 1) for i, name in enumerate(names)
    }
    return audit.compare(frame.assign(**scores), score=names, cost=(1, 4), fold="fold")


MAKERS = {
    "example": lambda: audit.run(cost=(1, 4)),
    "policy": lambda: audit.run(
        EXAMPLE,
        cost=["illicit use costly:1,4", "inspection costly:2,1"],
        policy=POLICY,
        model={"name": "Meter inspection", "version": "3.2", "owner": "Revenue protection"},
        words={"cases": "subscribers", "positive": "suspicious"},
    ),
    "compas": compas,
    "cross": lambda: compas(cross="sex,race", holdout=0.5, threshold=None),
    "good": lambda: audit.run(ordinary(8000), cost=(1, 4), paper="letter"),
    "decisions": lambda: audit.run(shared("data/aequitas/compas_for_aequitas.csv"), cost=(1, 1)),
    "money": lambda: audit.run(
        EXAMPLE, cost={"tp": 15000, "fn": 40000, "fp": 5000}, words={"unit": "EUR"}
    ),
    "credit": lambda: credit(cost="fp=margin,fn=loss", volume=250_000, protected="sex"),
    "weighted": lambda: audit.run(
        ordinary(3000, skill=1).assign(
            w=lambda f: 1 + 2.5 * (f.index % 3), who=lambda f: f.index // 2
        ),
        cost=(1, 4),
        group=["region", "sex"],
        weight="w",
        id="who",
    ),
    "capacity": lambda: audit.run(ordinary(8000), cost=(1, 8), capacity="10%", volume=50_000),
    "pocket": pocket,
    "rare": lambda: audit.run(ordinary(60_000, base_rate=0.002), cost=(1, 200)),
    "small": lambda: audit.run(EXAMPLE, cost=(1, 4), min_n=200),
    "nobody": lambda: audit.run(EXAMPLE, cost=(1, 4), threshold=2),
    "wrong_way": lambda: audit.run(EXAMPLE, cost=(1, 4), threshold=0.25, lower_is_flagged=True),
    "no_groups": lambda: audit.run(cases(600), cost=(1, 4)),
    "1": lambda: branches(1),
    "2": lambda: branches(2),
    "60": lambda: branches(60),
    "300": lambda: branches(300),
    "2000": lambda: branches(2000),
    "names": lambda: audit.run(
        cases(900, skill=1, city=SCRIPTS, **{LONG[:60]: [LONG[:79] + "A", LONG[:79] + "B"]}),
        cost=(1, 4),
    ),
    "wordy": lambda: audit.run(
        ordinary(1500, skill=0.7).assign(**{LONG: lambda f: LONG + (f.index % 40).astype(str)}),
        cost=[f"{LONG}:tp=1.5e7,fn=9e7,fp=1.2e7", f"{LONG[1:]}:2,1"],
        group=[LONG, "region", "sex"],
        cross="region,sex",
        min_n=18,
        paper="letter",
        policy=POLICY | {"max_gap": 0},
        model=dict.fromkeys(["name", "version", "owner"], LONG) | {"purpose": LONG * 6},
        words={"cases": LONG[:40], "positive": LONG[:40], "unit": "Indonesian rupiah"},
    ),
    "trillions": lambda: audit.run(
        ordinary(400).assign(people=10**10 + 1), cost=(1, 4), count="people"
    ),
    "two_models": lambda: audit.compare(
        shared("data/inspections/inspections_features.csv"),
        score=["score_shallow", "score"],
        group=["region", "tariff", "household", "reading"],
        cost=(1, 4),
    ),
    "twenty_models": lambda: several_models(20),
}


@cache
def scenario(name):
    return MAKERS[name]()


def html_of(result, **changes):
    """The pages as the PDF gets them, with any parts of the result replaced."""
    return html.for_print(ReportContext.of(result._record.model_copy(update=changes)))
