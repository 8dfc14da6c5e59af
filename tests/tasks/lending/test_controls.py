"""`--control` and a repeated `--within`: what is left of a gap among like cases."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf

import audit
from audit.totals import control_rows
from tests.support import command, page_texts, shared, summary_of
from tests.tasks.lending.cases import CHANCES, DENIED, applicants, by_group, codes, impact

DATA = applicants()
BOTH = {"group": "true", "control": ["income", "term"], **DENIED}


def left(frame=DATA, **options):
    return by_group(audit.impact(frame, **BOTH | options))["b"]["controlled"]


def quickly_left(frame=DATA, **options):
    return left(pl.from_pandas(frame), **options)


def test_boston(cli):
    path = shared("data/boston/applications.csv")
    columns = pd.read_csv(path).columns.drop(["denied", "race", "single"])
    controls = [word for column in columns for word in ("--control", column)]
    options = ["--decision", "denied", "--flag-is", "adverse", "--group", "race"]
    assert cli("impact", path, *options, *controls).status == 0
    result = audit.load("reports/applications.pdf")
    black, white = by_group(result).values()
    assert [(s["n"] - s["selected"], s["n"]) for s in (black, white)] == [(96, 339), (189, 2041)]
    found = black["controlled"]
    assert [round(found[key], 3) for key in ("low", "high")] == [1.393, 2.844]
    figures = {"odds_ratio": 1.9906, "gap": 0.0602, "gap_left": 0.0837, "raw_gap": 0.1906}
    assert {key: round(found[key], 4) for key in figures} == figures
    parts = {"credit_record": 0.0324, "insurance_refused": 0.0245}
    parts |= {"bad_public_record": 0.0238, "loan_to_value": 0.0153}
    assert {key: round(found["explained"][key], 4) for key in parts} == parts
    page = page_texts("reports/applications.pdf")[0]
    told = ["denied is three times as high", "explains 56% of that gap", "left is more than luck"]
    assert 0 < page.find(told[0]) < page.find(told[1]) < page.find(told[2])
    assert "285 of them denied" in page and "about 65 fewer would have been denied" in page
    assert "elected" not in page
    assert codes(result).index("low_impact_ratio") < codes(result).index("gap_left")
    assert set(result.charts) == {"impact_ratio", "explained"}
    assert cli("verify", "reports/applications.pdf", path).status == 0


@pytest.mark.parametrize("engine", [pd.DataFrame, pl.from_pandas])
def test_the_fits_equal_those_of_statsmodels(engine):
    found, formula = left(engine(DATA)), "denied ~ true + income + term"
    logit = smf.logit(formula, DATA).fit(cov_type="HC0", disp=0)
    plain = smf.logit(formula, DATA).fit(disp=0).bse["true[T.b]"]
    assert np.log(found["odds_ratio"]) == pytest.approx(logit.params["true[T.b]"])
    assert found["log_odds_error"] == pytest.approx(max(logit.bse["true[T.b]"], plain))
    as_b, as_a = (logit.predict(DATA.assign(true=group)).mean() for group in "ba")
    assert found["gap"] == pytest.approx(as_b - as_a)
    linear = smf.ols(formula, DATA).fit(cov_type="HC1")
    assert found["gap_left"] == pytest.approx(linear.params["true[T.b]"])
    assert found["gap_left_error"] == pytest.approx(linear.bse["true[T.b]"])
    raw = DATA.groupby("true").denied.mean().diff()["b"]
    assert found["gap_left"] + sum(found["explained"].values()) == pytest.approx(raw)


def test_chances_enter_in_place_of_the_groups():
    chances = DATA.assign(p_b=DATA.p_b / (DATA.p_a + DATA.p_b))
    fit = smf.logit("denied ~ p_b + income + term", chances).fit(disp=0)
    found = left(group=None, chances=CHANCES)
    assert np.log(found["odds_ratio"]) == pytest.approx(fit.params["p_b"])


def test_totals_give_what_their_cases_give():
    cases = DATA.assign(income=DATA.income.round())
    totals = cases.groupby(["true", "income", "term"]).denied.agg(["size", "sum"]).reset_index()
    ours, theirs = left(totals, decision=None, selected="sum", count="size"), quickly_left(cases)
    assert ours.pop("explained") == pytest.approx(theirs.pop("explained"))
    assert ours == pytest.approx(theirs)


def test_neither_order_nor_a_repeated_control_changes_what_is_explained():
    frame, usual = DATA.assign(again=2 * DATA.income), quickly_left()
    for controls in (["again", "term", "income"], ["income", "again", "term"]):
        found = quickly_left(frame, control=controls)
        assert found["odds_ratio"] == pytest.approx(usual["odds_ratio"])
        assert found["explained"]["again"] == pytest.approx(usual["explained"]["income"] / 2)


def test_bands_and_empty_cells_are_categories_and_no_case_is_lost():
    frame = DATA.assign(income=DATA.income.mask(DATA.index % 7 == 0))
    bands = frame.assign(band=pd.cut(frame.income, [-9, 0, 1, 9], right=False).cat.codes)
    fit = smf.ols("denied ~ true + C(band)", bands).fit()
    assert left(frame, control="income:0,1")["gap_left"] == pytest.approx(fit.params["true[T.b]"])
    filled = frame.assign(empty=frame.income.isna(), income=frame.income.fillna(0))
    fit = smf.ols("denied ~ true + income + empty", filled).fit()
    assert left(frame, control="income")["gap_left"] == pytest.approx(fit.params["true[T.b]"])


def test_money_is_read_as_it_is_written(saved):
    money = (DATA.income * 1000 + 50_000).round()
    written = saved(DATA.assign(income=money.map("${:,.2f}".format)).to_csv(index=False))
    assert left(written)["odds_ratio"] == pytest.approx(
        quickly_left(DATA.assign(income=money))["odds_ratio"]
    )


def test_controls_never_clear_a_gap():
    frame = applicants(20_000, seed=1, bias=0)
    result = impact(frame, **BOTH)
    b = by_group(result)["b"]
    assert b["confirmed"] and not b["controlled"]["confirmed"]
    assert result.to_dict()["assessment"]["advice"] == "not_ready"
    assert "does not clear it" in summary_of(result).plain
    assert summary_of(result).next_step.startswith("Decide whether “income” and “term” can justify")


@pytest.mark.parametrize("reference", "ab")
def test_a_gap_that_only_the_controls_show_is_a_concern(reference):
    random, n = np.random.default_rng(0), 20_000
    is_b = random.random(n) < 0.3
    income = random.normal(0.8 * is_b)
    denied = random.random(n) < 1 / (1 + np.exp(1 + income - 0.8 * is_b))
    frame = pd.DataFrame({"true": np.where(is_b, "b", "a"), "income": income, "denied": denied})
    result = impact(frame, **BOTH | {"control": "income", "reference": f"true={reference}"})
    assert not by_group(result)["b"]["confirmed"]
    assert result.to_dict()["assessment"]["grounds"]["impact"] == "gap_left"
    assert "like cases, the share denied is higher for true b" in summary_of(result).headline
    assert "true b" in summary_of(result).next_step


def test_a_category_that_settles_the_decision_does_not_stop_the_fit():
    frame = DATA.assign(term=DATA.term.mask((DATA.denied == 1) & (DATA.index % 9 == 0), "void"))
    rest = quickly_left(frame[frame.term != "void"])
    assert quickly_left(frame)["odds_ratio"] == pytest.approx(rest["odds_ratio"])


@pytest.mark.parametrize(
    ("change", "trouble", "said"),
    [
        ({"denied": (DATA.income + DATA.balance / 4 < 0.5) * 1}, "separation", "settle nearly"),
        ({"denied": DATA.denied | (DATA.true == "b")}, "separation", "settle nearly"),
        ({"income": DATA.income + 12 * (DATA.true == "b")}, "overlap", "few cases are alike"),
    ],
)
def test_a_fit_that_cannot_be_trusted_claims_nothing(change, trouble, said):
    result = impact(DATA.assign(**change), **BOTH | {"control": ["income", "balance"]})
    found = by_group(result)["b"]["controlled"]
    assert (found["trouble"], found["odds_ratio"], found["confirmed"]) == (trouble, None, False)
    assert any(said in question.text for question in summary_of(result).questions)


@pytest.mark.parametrize("engine", [pd.DataFrame, pl.from_pandas])
def test_many_rows_are_sampled_whatever_their_order(engine, monkeypatch, tmp_path):
    whole = quickly_left()
    monkeypatch.setattr(control_rows, "MOST_ROWS", 2000)
    result = audit.impact(engine(DATA), **BOTH)
    found = by_group(result)["b"]["controlled"]
    assert result.to_dict()["controls"]["sampled"] == pytest.approx(2000, rel=0.1)
    assert 1.3 < found["log_odds_error"] / whole["log_odds_error"] < 2.2
    assert found["low"] < whole["odds_ratio"] < found["high"]
    assert left(DATA[::-1])["odds_ratio"] == pytest.approx(found["odds_ratio"])
    assert "a random sample of" in result.save(tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("column", "said"),
    [
        (DATA.true.map({"a": "north", "b": "south"}), "restates the groups"),
        ((DATA.true == "b") * 7, "restates the groups"),
        (DATA.term.where(DATA.denied == 1), "restates the decision"),
        (DATA.denied * 10 + DATA.new, "restates the decision"),
        (DATA.index + 1000, "looks like an id"),
        ([f"L-{n}" for n in DATA.index], "an id makes no two cases alike"),
        (DATA.income.astype(str).mask(DATA.index == 5, "1..2"), "can't read as a number"),
    ],
)
def test_a_bad_control_is_refused_with_its_cause(column, said):
    with pytest.raises(audit.AuditError, match=said):
        left(DATA.assign(bad=column), control=["income", "bad"])


@pytest.mark.parametrize(
    ("controls", "said"),
    [
        ("true", "restates a group"),
        ("denied", "restates what is compared"),
        ([f"x{n}" for n in range(51)], "51 controls; the limit is 50"),
        ("income,term", "Repeat --control"),
        ("incme", "for --control"),
    ],
)
def test_a_badly_named_control_is_refused(controls, said):
    with pytest.raises(audit.AuditError, match=said):
        left(control=controls)


def test_no_audit_imports_statsmodels(tmp_path):
    DATA.to_csv(tmp_path / "a.csv", index=False)
    options = "--decision denied --flag-is adverse --group true --control income --format json"
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    ran = command("impact", "a.csv", *options.split(), cwd=tmp_path, env=env)
    assert ran.returncode == 0
    assert "scipy" in ran.stderr and "statsmodels" not in ran.stderr


def test_repeated_strata_are_crossed():
    joined = DATA.assign(both=DATA.term + (DATA.income >= 0).astype(str))
    options = {"group": ["true", "term"], **DENIED}
    crossed = audit.impact(DATA, within=["term", "income:0"], **options)
    expected = by_group(impact(joined, within="both", **options))["b"]
    assert by_group(crossed)["b"]["within"] == pytest.approx(expected["within"])
    assert by_group(crossed)["b"]["sums"]["strata"] == 6
    assert "within the same term and income" in summary_of(crossed).headline
    compared = [s["sums"]["strata"] for s in by_group(crossed, "term").values() if s["sums"]]
    assert compared == [2, 2]


@pytest.mark.parametrize("chances", [(0, 0), (0.5, 0.47)])
def test_one_row_of_short_chances_does_not_stop_the_fit(chances):
    frame, options = DATA.copy(), {"group": None, "chances": CHANCES}
    frame.loc[0, ["p_a", "p_b"]] = chances
    usual = quickly_left(**options)["odds_ratio"]
    assert quickly_left(frame, **options)["odds_ratio"] == pytest.approx(usual, rel=0.02)


@pytest.mark.parametrize("options", [DENIED, {"amount": "rate"}])
def test_equal_groups_are_no_pass_while_like_cases_cannot_be_told(options):
    frame = applicants(30_000, bias=0)
    frame["apart"] = frame.income + 9 * (frame.sex == "f")
    plain, controlled = (
        impact(frame, group="sex", control=each, **options) for each in ("income", "apart")
    )
    assert plain.to_dict()["assessment"]["advice"] == "ready"
    assert controlled.to_dict()["assessment"]["status"] == "not_enough_evidence"
    assert "whether like cases do" in summary_of(controlled).headline


def test_two_groups_on_either_side_of_the_reference_can_be_far_apart():
    random, n = np.random.default_rng(0), 60_000
    shift = random.choice([0, 0.17, -0.17], n)
    x = random.normal(-shift, 0.7)
    frame = pd.DataFrame({"g": np.where(shift > 0, "b", np.where(shift, "c", "a")), "x": x})
    frame["rate"] = x + shift + random.normal(0, 0.7, n)
    result = impact(frame, amount="rate", group="g", control="x", reference="g=a")
    assert result.to_dict()["assessment"]["grounds"]["impact"] == "gap_left"


def test_case_spaces_and_a_full_stop_make_no_new_category():
    typed = DATA.term.mask(DATA.index % 5 == 0, " " + DATA.term.str.title() + ".")
    assert left(DATA.assign(term=typed))["gap_left"] == pytest.approx(quickly_left()["gap_left"])
