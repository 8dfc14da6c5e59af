"""Any two options work together, in every command and on every engine, or are refused by name."""

import itertools
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import audit
from audit.records import stored
from tests.support import rederived

pytestmark = pytest.mark.slow


def cases(seed):
    random, n = np.random.RandomState(seed), 600
    score, region = (
        random.beta(1, 2.5, n).round(2),
        random.choice(["east", "west", "x"], n, p=[0.55, 0.445, 0.005]),
    )
    return pd.DataFrame(
        {
            "key": range(n),
            "label": (random.rand(n) < np.where(region == "west", 0.5, score)) * 1,
            "score": score,
            "rival": (score + random.normal(0, 0.2, n)).clip(0, 1).round(2),
            "said": np.where(score > 0.5, "High", "Low"),
            "region": region,
            "sex": random.choice(["f", "m"], n),
            "age": random.randint(18, 80, n),
            "w": random.choice([1, 4], n),
            "n": random.choice([1, 2], n),
            "balance": random.randint(1, 9, n),
            "person": random.randint(0, 400, n),
            "day": [f"2025-{month:02}-15" for month in random.randint(1, 7, n)],
            "chance": (chance := random.beta(0.5, 1, n).round(3)),
            "rest": 1 - chance,
            "price": (100 + 400 * score + random.normal(0, 20, n)).round(),
        }
    )


DATA, EARLIER = cases(0), cases(1)
OPTIONS = {
    "weight": {"weight": "w"},
    "cost": {"cost": "fp=1,fn=balance"},
    "id": {"id": "person"},
    "count": {"count": "n"},
    "holdout": {"holdout": 0.5},
    "validation": {"validation": EARLIER},
    "threshold": {"threshold": 0.6},
    "candidates": {"candidates": "fine"},
    "lower-is-flagged": {"lower_is_flagged": True},
    "decision": {"decision": "said", "flagged": "High"},
    "capacity": {"capacity": "15%"},
    "cross": {"cross": "sex,region"},
    "protected": {"protected": "age:40"},
    "positive": {"positive": "1,2"},
    "unknown": {"unknown": "west"},
    "reference": {"reference": "region=east"},
    "merge-below": {"merge_below": 30},
    "discover": {"discover": ["age", "sex"]},
    "where": {"where": "age>=25"},
    "join": {"join": pd.DataFrame({"key": range(500), "ward": "a"}), "on": "key"},
    "previous": {"previous": None},
    "date": {"date": "day"},
    "matures": {"date": "day", "period": "quarter", "matures": "40d"},
    "explained": {"explained": {"repeated_people": "Each row is a new case"}},
    "chances": {"chances": "race:b=chance,a=rest"},
    "volume": {"volume": 1000, "drop_incomplete": True},
}
COMMANDS = {
    "run": {"cost": "1,4", "score": "score"},
    "compare": {"cost": "1,4", "score": ["score", "rival"]},
    "impact": {"flag_is": "favourable", "score": "score"},
}
# Each pair is tried in `run`, and in one other command, on engines that take turns.
PAIRS = [
    pytest.param(pair, command, (number // 2 + turn) % 2, id="-".join([command, *pair]))
    for number, pair in enumerate(itertools.combinations(OPTIONS, 2))
    for turn, command in enumerate(["run", ["compare", "impact"][number % 2]])
]


# The options of a lending review are for `impact`, or matter most there and in `compare`.
OPTIONS |= {"within": {"within": ["sex", "age:40"]}, "control": {"control": ["w", "rival:0.4"]}}
OPTIONS |= {"amount": {"amount": "balance", "score": None, "flag_is": None}}
LENDING = [(own, "impact") for own in ("amount", "within", "control", "chances")]
LENDING += [("chances", "compare")]
PAIRS += [
    pytest.param((own, other), command, number % 2, id=f"lending-{command}-{own}-{other}")
    for own, command in LENDING
    for number, other in enumerate(OPTIONS)
    if other != own
]
# Amounts are chosen by the prices, and have two options of their own.
AMOUNTS = {"cost": "over=1,under=4", "label": "price"}
OPTIONS |= {"amounts": AMOUNTS, "relative": {"relative": True}, "high-is": {"high_is": "adverse"}}
PAIRS += [
    pytest.param(("amounts", other), command, (number + turn) % 2, id=f"amounts-{command}-{other}")
    for turn, command in enumerate(["run", "compare"])
    for number, other in enumerate(OPTIONS)
    if other not in ("amounts", "cost", "amount")
]
PAIRS += [
    pytest.param((own, "cost"), command, 0, id=f"{command}-{own}-without-amounts")
    for own in ("relative", "high-is")
    for command in ("run", "compare")
]


@pytest.fixture(scope="module")
def earlier():
    impact = audit.impact(EARLIER, **COMMANDS["impact"], group="region")
    return dict.fromkeys(COMMANDS, audit.run(EARLIER, cost="1,4", group="region")) | {
        "impact": impact,
        "amounts": audit.run(EARLIER, **AMOUNTS, group="region"),
    }


@pytest.mark.parametrize(("pair", "command", "on_polars"), PAIRS)
def test_a_pair_works_or_is_refused_by_name(pair, command, on_polars, earlier, tmp_path):
    options = COMMANDS[command] | {"group": "region"} | OPTIONS[pair[0]] | OPTIONS[pair[1]]
    options |= {"previous": earlier.get(pair[0], earlier[command])} if "previous" in pair else {}
    try:
        result = getattr(audit, command)(pl.from_pandas(DATA) if on_polars else DATA, **options)
    except audit.AuditError as error:
        assert [name for name in pair if f"--{name}" in str(error)], error
        return
    document = result.to_dict()
    record = stored.intact(json.dumps(document).encode(), "result")
    assert json.loads(stored.to_bytes(rederived(record))) == document
    assert document["provenance"]["report_id"] in result.save(tmp_path / "r.html").read_text(
        "utf-8"
    )
