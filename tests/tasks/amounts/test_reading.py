"""What an audit of amounts reads, what it refuses, and how `init` and the scorer know one."""

import functools
import tomllib

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression

import audit
from audit.init_file import write_starter
from audit.sklearn import make_scorer
from tests.tasks.amounts.cases import by_name, cost_of, homes, lead, quick, row_by_row, run

HOMES = homes(400)
BANDED = HOMES.assign(band=pd.qcut(HOMES.label, 3, labels=["low", "middle", "high"]).astype(str))


def spoiled(column, value):
    return HOMES.assign(**{column: [value, *HOMES[column].astype(str)[1:]]})


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (spoiled("label", "0"), {"relative": True}, '"0" in 1 row, but --relative divides'),
        (spoiled("label", "unsold"), {}, '"unsold" in 1 row, but an amount is a number'),
        (spoiled("label", "inf"), {}, '"inf" in 1 row, but an amount is a number'),
        (spoiled("label", "about 900"), {"drop_incomplete": True}, "an amount is a number"),
        (HOMES.assign(label=["$350,000", "$95"] * 200), {}, "could be a decimal mark"),
        (HOMES.assign(label=["$350", "€95"] * 200), {}, "one currency"),
        (HOMES.assign(label=["1,350.50"] * 399 + ["13,50"]), {}, '"13,50" in 1 row'),
        (spoiled("label", ""), {}, "needs its true amount.*--drop-incomplete"),
        (spoiled("score", "inf"), {}, "a score is a finite number"),
        (spoiled("score", "1e90"), {}, "too large for an estimate"),
        (HOMES, {"group": "label:500,1000"}, "is the label, and any model runs high"),
        (BANDED, {"group": "band"}, '"band" are bands of "label"'),
        (HOMES.assign(label=HOMES.index % 2), {}, "only 0 and 1.*--cost 1,4"),
        (HOMES.head(4), {}, "under 5 test cases"),
        (HOMES.assign(w=0), {"weight": "w"}, "no cases of any weight"),
        (HOMES, {"holdout": 0.5, "validation": BANDED}, "--holdout and --validation both give"),
        (HOMES, {"cost": "over=1"}, "needs over and under"),
        (HOMES, {"cost": "over=0,under=1"}, "above 0"),
        (HOMES, {"cost": "over=w,under=1"}, "not a finite number"),
        (HOMES, {"cost": ["over=1,under=1", "1,4"]}, "Keep one kind"),
        (HOMES, {"cost": "1,4"}, "--cost over=1,under=1"),
        (HOMES.assign(label=HOMES.index % 9), {"cost": "1,4"}, "--cost over=1,under=1"),
        (HOMES, {"cost": "1,4", "relative": True}, "--relative is for a model that estimates"),
        (HOMES, {"score": ["score", "w"]}, "audit compare"),
        (HOMES, {"policy": {"min_impact_ratio": 0.8}}, "can't apply the policy's min_impact_ratio"),
    ],
)
def test_bad_input_is_refused_with_its_cause(frame, options, message):
    with pytest.raises(audit.AuditError, match=message):
        run(frame, **options)


@pytest.mark.parametrize(
    "option",
    [
        {"threshold": 0},
        {"capacity": "10%"},
        {"candidates": "fine"},
        {"decision": "sex"},
        {"positive": "1"},
        {"lower_is_flagged": True},
        {"flag_is": "adverse"},
        {"discover": "all"},
        {"volume": 100},
        {"checklist": "eu-ai-act"},
        {"matures": "2m", "date": "day"},
    ],
)
def test_an_option_with_no_meaning_is_refused_by_name(option):
    with pytest.raises(
        audit.AuditError, match=f"takes no --{next(iter(option)).replace('_', '-')}"
    ):
        run(HOMES, **option)


@functools.cache
def plain_amounts(places):
    plain = HOMES.assign(**(HOMES[["label", "score"]] * 777 - 1e5).round(places))
    return plain, quick(plain, group="sex").subgroups.cost.tolist()


@pytest.mark.parametrize(
    ("form", "signs", "places"),
    [
        ("{}", ",.", 2),
        ("{}", ".,", 2),
        ("{}", "\xa0,", 2),
        ("{}", "'.", 2),
        ("{}", " .", 0),
        ("${}", ",.", 0),
        ("{} €", ".,", 2),
        ("£{}", ["", "."], 2),
    ],
)
def test_amounts_as_people_write_them(form, signs, places, saved):
    def written(value):
        return form.format(f"{value:,.{places}f}".translate(dict(zip(b",.", signs, strict=True))))

    plain, costs = plain_amounts(places)
    frame = plain.assign(**plain[["label", "score"]].map(written))
    for data in (
        saved(frame.to_csv(index=False).encode(), "homes.csv"),
        pl.DataFrame(frame.to_dict("list")),
    ):
        assert run(data, group="sex").subgroups.cost.tolist() == pytest.approx(costs)


def test_a_default_group_that_is_cut_from_the_label_is_passed_over():
    data = run(BANDED[["label", "score", "band", "sex"]], group=[]).to_dict()["data"]
    assert data["passed_over"] == [{"column": "band", "reason": "cut from the label"}]


def test_products_of_unlike_size_are_not_cut_from_the_label():
    times = np.where(HOMES.sex == "male", 1000, 1)
    frame = HOMES.assign(label=HOMES.label * times, score=HOMES.score * times)
    assert "male" in by_name(quick(frame))


def test_true_amounts_in_a_second_table_and_a_validation_file():
    cases = HOMES.assign(key=HOMES.index)
    paid = cases.loc[cases.key % 5 > 0, ["key", "label"]]
    joined = run(cases.drop(columns="label"), join=paid, on="key", absent=0)
    whole = quick(HOMES.assign(label=HOMES.label * (HOMES.index % 5 > 0)))
    assert joined.subgroups.equals(whole.subgroups)
    other = homes(400, seed=1)
    remedy = lead(run(HOMES, validation=other.assign(score=other.score / 2)))["remedy"]
    assert (remedy["chosen_on"], remedy["value"]) == ("validation", pytest.approx(2, rel=0.1))


def test_a_copy_of_the_data_is_no_validation_file(saved):
    data, copy = (saved(HOMES.to_csv(index=False), name) for name in ("homes.csv", "copy.csv"))
    with pytest.raises(audit.AuditError, match=r"same rows as the data.* never choose a remedy"):
        run(data, validation=copy)


@pytest.mark.slow
@pytest.mark.parametrize("asks", [False, True])
def test_init_knows_a_file_of_amounts(asks, tmp_path):
    file, settings = tmp_path / "homes.csv", tmp_path / "audit.toml"
    HOMES.rename(columns={"label": "price", "score": "predicted"}).to_csv(file, index=False)
    starter = write_starter(file, settings, {}, (lambda q: q.read("")) if asks else None)
    found = tomllib.loads(settings.read_text())
    assert [found[key] for key in ("cost", "label", "score")] == [
        ["over=1,under=1"],
        "price",
        "predicted",
    ]
    assert not starter.fault and audit.run(config=settings).to_dict()["kind"] == "amounts"


def test_init_leaves_the_columns_open_where_no_name_tells(tmp_path):
    file = tmp_path / "homes.csv"
    HOMES.rename(columns={"label": "a", "score": "b"}).to_csv(file, index=False)
    starter = write_starter(file, tmp_path / "audit.toml", {"cost": ["over=1,under=2"]})
    assert [guess.key for guess in starter.guesses if guess.is_open] == ["label", "score"]


def test_the_scorer_agrees_with_the_audit():
    inputs, prices = HOMES[["score"]], {"over": 1, "under": 4}
    model = LinearRegression().fit(inputs, HOMES.label)
    rows = HOMES.assign(score=model.predict(inputs))
    assert make_scorer(prices)(model, inputs, HOMES.label) == pytest.approx(
        -cost_of(rows.score, rows, 1, 4)
    )
    gain = make_scorer(prices, "gain")(model, inputs, HOMES.label, sample_weight=HOMES.w)
    assert gain == pytest.approx(row_by_row(rows, 1, 4, False, HOMES.w.to_numpy())["gain"])
