"""`--chances`: groups that are only estimated, or that are held as columns of 0 and 1."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm

import audit
from benchmarks.lending_worlds import people
from tests.support import summary_of
from tests.tasks.lending.cases import CHANCES, DENIED, applicants, by_group, codes, flat, impact

DATA = applicants()
RUN = {"cost": "1,4", "score": "old", "threshold": 0.25, "flag_is": "adverse"}
COMMANDS = [
    ("run", RUN),
    ("run", RUN | {"weight": "w", "cross": "race,sex", "protected": "race"}),
    ("compare", {"cost": "1,4", "score": ["old", "new"], "holdout": 0.5, "protected": "race"}),
    ("impact", DENIED | {"within": "term", "control": "income"}),
    ("impact", {"amount": "rate", "where": "balance>=2"}),
]


def run(frame, **options):
    return audit.run(pl.from_pandas(frame), **options)


def test_the_reference_case(cli, case_file):
    path = case_file("estimated_race")
    options = "--decision declined --flag-is adverse --chances race:Black=p_black,White=p_white"
    assert cli("impact", path, *options.split()).status == 0
    result = audit.load("reports/estimated_race.pdf")
    black, white = by_group(result).values()
    true = 1 - pd.read_csv(path).groupby("true_race").declined.mean()
    assert black["confirmed"]
    assert black["scaled"]["rate"] == pytest.approx(true["Black"], abs=0.025)
    assert white["scaled"]["rate"] == pytest.approx(true["White"], abs=0.01)
    assert 0.4 < (white["rate"] - black["rate"]) / (true["White"] - true["Black"]) < 0.6
    page = " ".join([*summary_of(result).facts, *(q.text for q in summary_of(result).questions)])
    assert "estimated, and not recorded: race" in page
    assert "26% for race Black against 19%" in page
    assert "33% against 18%" in page
    assert cli("verify", "reports/estimated_race.pdf", path).status == 0


@pytest.mark.parametrize("seed", range(15))
def test_columns_of_0_and_1_give_exactly_the_ordinary_result(seed):
    command, kind = COMMANDS[seed % 5], [int, bool, float, str][seed % 4]
    engine = pd.DataFrame if seed < 5 else pl.from_pandas
    frame = applicants(600, seed).drop(columns=["p_a", "p_b", "true"])
    race = np.random.default_rng(seed).choice(
        ["a", "b", "(other)", ""], 600, p=[0.5, 0.3, 0.1, 0.1]
    )
    columns = {f"p_{g}": pd.Series(race == g).astype(kind).mask(race == "") for g in "ab"}
    make, options = getattr(audit, command[0]), command[1]
    ours = make(engine(frame.assign(**columns)), chances=CHANCES, **options).to_dict()
    theirs = make(engine(frame.assign(race=race)), group="race", **options).to_dict()
    assert ours.pop("provenance")["plan"]["chances"][0]["estimated"] is False
    del theirs["provenance"]
    assert flat(ours) == flat(theirs)


@pytest.mark.parametrize("engine", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize("unequal", [False, True])
def test_both_readings_equal_a_calculation_row_by_row(engine, unequal):
    options = RUN | ({"weight": "w", "cost": "fp=1,fn=balance"} if unequal else {})
    found = by_group(audit.run(engine(DATA), chances=CHANCES, **options))
    chances = DATA[["p_a", "p_b"]].div(DATA.p_a + DATA.p_b, axis=0)
    w, miss = (DATA.w, DATA.balance) if unequal else (DATA.w * 0 + 1, 4)
    flag, label = DATA.old >= 0.25, DATA.label == 1
    saved = np.where(label, miss, -1)
    terms = [saved * flag, saved * (flag - 1.0)]

    def fit(y):
        return sm.WLS(y * 1.0, chances, w).fit(cov_type="HC0")

    for group, own in found.items():
        column, weight = f"p_{group}", w * chances[f"p_{group}"]
        assert own["n"] == pytest.approx(chances[column].sum(), abs=2)
        assert own["gain"] == pytest.approx(min(np.average(t, weights=weight) for t in terms))
        rate = np.average(flag[~label], weights=weight[~label])
        assert own["rates"]["false_positive_rate"]["value"] == pytest.approx(rate)
        assert own["scaled"]["gain"] == pytest.approx(min(fit(t).params[column] for t in terms))
        rate = fit(flag & ~label).params[column] / fit(~label).params[column]
        assert own["scaled"]["false_positive_rate"] == pytest.approx(rate)
        robust = fit(flag).bse[column]
        assert 0.99 * robust <= own["scaled"]["flagged"]["error"] < 1.2 * robust


def test_a_remainder_is_other_and_an_empty_row_is_unknown():
    frame = DATA.assign(p_a=DATA.p_a * (0.5 + DATA.new / 2))
    frame.loc[:99, ["p_a", "p_b"]] = None
    result = audit.impact(frame, chances=CHANCES, **DENIED)
    rest = (1 - frame.p_a - frame.p_b).where(lambda left: left > 0.01).sum()
    assert by_group(result)["(other)"]["n"] == round(rest)
    assert result.to_dict()["unknown"][0]["n"] == 100


def hidden_loss(seed=3, n=40_000):
    """The score is worse than none for group b, whose chances say little."""
    random = np.random.default_rng(seed)
    frame, _, _ = people(random, n, signal=0.8)
    label, is_b = random.random(n) < 0.2, frame.pop("true") == "b"
    flag = np.where(
        is_b, random.random(n) < 0.6 - 0.5 * label, random.random(n) < 0.1 + 0.8 * label
    )
    return frame.assign(label=label * 1, flag=flag * 1)


def test_a_loss_that_only_the_scaled_reading_shows_is_a_concern_and_no_pass():
    policy = {"min_gain": 0}
    result = run(hidden_loss(), cost="1,4", decision="flag", chances=CHANCES, policy=policy)
    b, document = by_group(result)["b"], result.to_dict()
    assert b["scaled"]["gain_high"] < 0 < b["gain_low"]
    assert (b["evidence"], b["scaled"]["alone"]) == ("unclear", "loss")
    assert document["assessment"]["answers"]["estimated"] == "concern"
    assert document["assessment"]["status"] == "closer_look"
    assert document["policy"]["outcome"] == "inconclusive"
    assert "one_reading" in codes(result)
    assert any("the model loses" in q.text for q in summary_of(result).questions)


def test_a_ratio_that_only_one_reading_puts_under_the_limit_is_inconclusive():
    def outcome(limit):
        result = impact(DATA, chances=CHANCES, policy={"min_impact_ratio": limit}, **DENIED)
        return result.to_dict()["policy"]["outcome"]

    b = by_group(impact(DATA, chances=CHANCES, **DENIED))["b"]
    low, high = b["scaled"]["impact_ratio"], b["impact_ratio"]
    limits = [low - 0.01, (low + high) / 2, high + 0.01]
    assert list(map(outcome, limits)) == ["pass", "inconclusive", "fail"]


def test_a_remedy_names_the_estimated_group_that_it_leaves_uneven():
    frame = applicants(20_000, bias=1.5)
    result = run(frame, chances=CHANCES, **RUN | {"threshold": 0.7})
    [remedy] = result.to_dict()["structures"][0]["remedies"]
    assert {"axis": "race", "group": "b"} in remedy["still_unequal"]


def test_a_small_estimated_group_is_withheld():
    result = run(DATA, chances=CHANCES, merge_below=1500, **RUN)
    assert list(by_group(result)) == ["a"]
    assert result.to_dict()["withheld"][0]["axis"] == "race"
    assert result.to_dict()["assessment"]["advice"] == "not_ready"


@pytest.mark.parametrize(
    ("change", "options", "said"),
    [
        ({"p_b": DATA.p_b * 100}, {}, "a chance is a number from 0 to 1"),
        ({"p_b": -DATA.p_b}, {}, "a chance is a number from 0 to 1"),
        ({"p_b": "high"}, {}, "a chance is a number from 0 to 1"),
        ({"p_b": DATA.p_b.clip(0.3)}, {}, "add up to more than 1"),
        ({"p_a": 1, "p_b": DATA.label}, {}, "add up to more than 1"),
        ({"p_a": 0.7, "p_b": 0.3}, {}, "can't tell its groups apart"),
        ({"race": "a"}, {}, "already has a column 'race'"),
        ({}, {"chances": "p_a,p_b"}, "must be AXIS:GROUP=COLUMN"),
        ({}, {"chances": "race:a=p_a,A=p_b"}, "a name of its own"),
        ({}, {"chances": "race:a=p_a,b=p_a"}, "the same column"),
        ({}, {"chances": "race:a=p_a,b=p_c"}, "no column 'p_c' for --chances"),
        ({}, {"chances": ["race:a=p_a", "race:b=p_b"]}, "one axis twice"),
        ({}, {"within": "term"}, "don't work with --within"),
        ({}, {"cross": "race,sex"}, "don't work with --cross"),
    ],
)
def test_bad_chances_are_refused_with_their_cause(change, options, said):
    with pytest.raises(audit.AuditError) as refused:
        audit.impact(DATA.assign(**change), **{"chances": CHANCES} | DENIED | options)
    assert said in str(refused.value).replace("“", "'").replace("”", "'").replace('"', "'")


def test_a_group_of_one_case_widens_no_other_range():
    frame = DATA.copy()
    frame.loc[0, ["p_a", "p_b"]] = 0
    ours, usual = (by_group(run(f, chances=CHANCES, **RUN))["a"] for f in (frame, DATA))
    assert ours["gain_low"] == pytest.approx(usual["gain_low"], abs=0.003)


def test_a_later_page_does_not_pass_a_ratio_that_the_scaled_reading_fails(tmp_path):
    result = run(applicants(bias=0.1), chances=CHANCES, **RUN)
    b = by_group(result)["b"]
    assert b["scaled"]["impact_ratio"] < 0.8 < b["impact_ratio"]
    page = result.save(tmp_path / "r.html").read_text("utf-8")
    assert "By the scaled one, the ratio is under 0.8 in race b." in page
