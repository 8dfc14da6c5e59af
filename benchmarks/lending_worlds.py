"""Worlds for a fair lending review, with and without a planted gap.

Each returns whether the audit made its claim: a gap between estimated groups, a gap that is left
among like cases, or a fairer alternative.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import audit

GROUPS = ["a", "b", "c", "d"]
Played = dict[str, Any]


def people(random, n, groups=2, signal=1.4):
    """Each case's place, its true group, and its chances, which are calibrated."""
    place = random.dirichlet([2, 0.35, 0.25, 0.1][:groups], n).clip(1e-9)
    group = (place.cumsum(axis=1) < random.random((n, 1))).sum(axis=1).clip(max=groups - 1)
    name = random.normal(signal * np.eye(groups)[group], 1)
    odds = place * np.exp(signal * name)
    chances = (odds / odds.sum(axis=1, keepdims=True)).round(4)
    frame = pd.DataFrame(chances, columns=[f"p_{g}" for g in GROUPS[:groups]])
    option = "race:" + ",".join(f"{g}=p_{g}" for g in GROUPS[:groups])
    return frame.assign(true=np.array(GROUPS)[group]), place, option


def _pick(random, **choices):
    return {name: values[random.integers(len(values))] for name, values in choices.items()}


def _codes(result):
    return {finding.code for finding in result.findings}


def estimated(random, planted):
    """The planted gap is 1.7 times the rate, or 0.4 of a deviation, for the group itself."""
    options = _pick(
        random, command=["impact", "run", "amount"], n=[1000, 5000, 20_000], groups=[2, 3, 4],
        rate=[0.05, 0.2], signal=[0.5, 1.4],
    )  # fmt: skip
    n, rate = options["n"], options["rate"]
    frame, _, chances = people(random, n, options["groups"], options["signal"])
    is_harmed = planted & (frame.pop("true") == "b")
    adverse = (random.random(n) < rate * (1 + 0.7 * is_harmed)) * 1
    if options["command"] == "amount":
        price = random.lognormal(0, 0.4, n) + 0.18 * is_harmed
        result = audit.impact(frame.assign(price=price), amount="price", chances=chances)
    elif options["command"] == "impact":
        result = audit.impact(
            frame.assign(denied=adverse), decision="denied", flag_is="adverse", chances=chances
        )
    else:
        label = random.random(n) < 0.25
        flag = np.where(label, random.random(n) < 0.8, adverse)
        frame = frame.assign(label=label * 1, flag=flag)
        result = audit.run(frame, cost="1,4", decision="flag", flag_is="adverse", chances=chances)
    both = {"low_impact_ratio", "unequal_rates", "unequal_amounts"}
    both = {"unequal_errors", "confirmed_below"} if options["command"] == "run" else both
    either = both | {"gap_in_one_reading", "one_reading"}
    stored = result.to_dict()
    alone = any(each.get("one_reading") for each in stored.get("subgroups", ()))
    return options, bool(_codes(result) & either) or alone, bool(_codes(result) & both)


def controls(random, planted):
    """Groups differ in what the decision rests on. The planted gap is an odds ratio of 2."""
    options = _pick(
        random, command=["impact", "amount"], n=[500, 2500, 20_000], groups=[2, 3],
        rate=[0.05, 0.25], held=["recorded", "recorded", "estimated"], axes=[1, 2],
    )  # fmt: skip
    n = options["n"]
    frame, _, chances = people(random, n, options["groups"])
    is_b = (frame.true == "b").to_numpy()
    income, record = random.normal(-0.5 * is_b), random.binomial(3, 0.2 + 0.15 * is_b)
    frame = frame.assign(income=income, record=[f"r{r}" for r in record], spare=random.random(n))
    frame["sex"] = random.choice(["f", "m"], n)
    risk = -0.8 * income + 0.5 * (record - 0.6) + planted * np.log(2) * is_b
    settings = {"control": ["income", "record", "spare"], "group": ["sex"][: options["axes"] - 1]}
    if options["held"] == "estimated":
        settings["chances"] = chances
    else:
        settings["group"] = [*settings["group"], "true"]
    if options["command"] == "amount":
        frame["price"] = risk + random.lognormal(0, 0.7, n)
        result = audit.impact(frame, amount="price", **settings)
    else:
        frame["denied"] = (random.random(n) < expit(logit(options["rate"]) + risk)) * 1
        result = audit.impact(frame, decision="denied", flag_is="adverse", **settings)
    found = "gap_left" in _codes(result)
    return options, found, found


def alternatives(random, planted):
    """Every model marks one group down alike. The planted challenger does not, and is as good."""
    options = _pick(
        random, n=[4000, 20_000, 60_000], challengers=[1, 3, 8], bias=[0, 0.7],
        held=["recorded", "recorded", "estimated"], weights=[False, True],
    )  # fmt: skip
    options["bias"] = 0.7 if planted else options["bias"]
    n = options["n"]
    frame, _, chances = people(random, n)
    risk, bias = 1.6 * random.normal(size=n) - 1.5, options["bias"] * (frame.true == "b")
    frame = frame.assign(label=(random.random(n) < expit(risk)) * 1, w=random.choice([1, 3], n))
    frame["split"] = random.choice(["validation", "test"], n)
    models = [f"m{at}" for at in range(1 + options["challengers"])]
    for at, model in enumerate(models):
        own = 0 if planted and at == 1 else bias
        frame[model] = expit(risk + own + random.normal(0, 0.2, n)).round(4)
    held = {"chances": chances, "protected": "race"}
    held = held if options["held"] == "estimated" else {"group": "true", "protected": "true"}
    weight = "w" if options["weights"] else None
    result = audit.compare(frame, cost="1,4", score=models, weight=weight, **held)
    found = "fairer_alternative" in _codes(result)
    return options, found, found


CLAIMS = [estimated, controls, alternatives]


def play(seed: int) -> Played:
    """Seeds take the claims in turn, and one world in three has a planted gap."""
    claim, planted = CLAIMS[seed % 3], seed // 3 % 3 == 2
    try:
        options, claimed, confirmed = claim(np.random.default_rng(seed), planted)
    except Exception as error:
        return {"seed": seed, "claim": None, "planted": planted, "error": repr(error)}
    played = {"seed": seed, "claim": claim.__name__, "planted": planted, "options": options}
    return played | {"claimed": claimed, "confirmed": confirmed}


def describe(played: list[Played]) -> Iterator[str]:
    for name in (claim.__name__ for claim in CLAIMS):
        for planted, title in [(False, "with no true gap (at most 5%)"), (True, "planted")]:
            worlds = [w for w in played if (w["claim"], w["planted"]) == (name, planted)]
            claimed, confirmed = (sum(w[key] for w in worlds) for key in ("claimed", "confirmed"))
            yield f"\n{name}, {title}: claimed {claimed}, confirmed {confirmed}, of {len(worlds)}"
            by_option = defaultdict(lambda: defaultdict(list))
            for world in worlds:
                for option, value in world["options"].items():
                    by_option[option][value].append(world["claimed"])
            for option, values in by_option.items():
                cells = (f"{v} {sum(each)}/{len(each)}" for v, each in sorted(values.items()))
                yield f"    {option:12} {' | '.join(cells)}"
    yield from (f"error in world {w['seed']}: {w['error']}" for w in played if "error" in w)
    yield from readings()


def readings(draws: int = 50, n: int = 20_000) -> Iterator[str]:
    """What each reading makes of a gap, by what drives it."""
    for title, by_group, by_place in [
        ("group", 0.13, 0),
        ("place", 0, 0.3),
        ("both, opposed", 0.13, -0.2),
    ]:
        gaps, missed = [], 0
        for seed in range(draws):
            random = np.random.default_rng(seed)
            frame, place, chances = people(random, n)
            is_b = frame.pop("true") == "b"
            chance = 0.22 + by_group * is_b + by_place * place[:, 1]
            frame["denied"] = (random.random(n) < chance) * 1
            options = {"decision": "denied", "flag_is": "adverse", "reference": "race=a"}
            a, b = audit.impact(frame, chances=chances, **options).to_dict()["subgroups"][:2]
            true = chance[is_b].mean() - chance[~is_b].mean()
            gaps.append([true, a["rate"] - b["rate"], a["scaled"]["rate"] - b["scaled"]["rate"]])
            missed += not (b["confirmed"] or b["one_reading"])
        true, weighted, scaled = 100 * np.mean(gaps, axis=0)
        yield (
            f"driven by {title}: true gap {true:.1f}, weighted {weighted:.1f}, "
            f"scaled {scaled:.1f}; no gap reported in {missed}/{draws}"
        )
