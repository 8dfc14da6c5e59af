"""`audit init --ask`."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

import audit
from audit.init_file import write_starter
from tests.inputs.guess.tables import scored
from tests.inputs.samples import four, lead
from tests.support import in_terminal

CASES = scored().assign(age=lambda f: 18 + f.index % 60)
LOANS = CASES.drop(columns="said").assign(label=np.where(CASES.label, "lost", "kept"))


def session(tmp_path, keys):
    LOANS.rename(columns={"label": "loan"}).to_csv(tmp_path / "loans.csv", index=False)
    return in_terminal("audit init loans.csv --ask", tmp_path, keys)


def test_in_a_terminal(tmp_path):
    answers = ["lone", "", "kept,lost", "Lost", "", "", "perhaps", "good"]
    answers += ["much", "fp=1,fn=amount", "1,1", "sex, hair", "region, age"]
    status, shown = session(tmp_path, [f"{answer}\n" for answer in answers])
    assert status == 0, shown
    assert '"lone" is not one of the choices. Type "none" or "loan".' in shown
    assert "That is every value" in shown and 'called "amount"' in shown
    assert '"kept" and "lost"' in shown and f"lost  {CASES.label.sum()} rows" in shown
    assert shown.count("[loan]: ") == shown.count("[sex,age]: ") == 2
    assert tomllib.loads((tmp_path / "audit.toml").read_text()) == {
        "data": "loans.csv",
        "cost": ["1,1"],
        "label": "loan",
        "positive": "lost",
        "score": "score",
        "flag_is": "favourable",
        "group": ["region", "age:25,45", "sex"],
        "protected": ["region", "age:25,45"],
        "merge_below": 5,
    }
    found = four(lead(audit.run(config=tmp_path / "audit.toml").to_dict())["overall"])
    cells = [(1, 1), (0, 1), (1, 0), (0, 0)]
    assert found == tuple((CASES.label.eq(y) & CASES.said.eq(d)).sum() for y, d in cells)


@pytest.mark.parametrize(
    ("key", "expected"), [("\x03", 130), ("\x04", 2)], ids=["ctrl-c", "ctrl-d"]
)
def test_stopping_at_the_last_question_writes_nothing(tmp_path, key, expected):
    status, shown = session(tmp_path, [*["\n"] * 6, key])
    assert (status, [path.name for path in tmp_path.iterdir()]) == (expected, ["loans.csv"])
    assert "protected groups" in shown and "Traceback" not in shown


def test_it_needs_a_terminal(cli):
    LOANS.to_csv("loans.csv", index=False)
    ran = cli("init", "loans.csv", "--ask")
    assert (ran.status, Path("audit.toml").exists()) == (2, False)
    assert "--ask needs a terminal" in ran.err


@pytest.fixture
def answered(tmp_path):
    """The settings after these answers, by a word of their question. The rest get Enter."""

    def init(data, **answers):
        def ask(question):
            return question.read(next((a for w, a in answers.items() if w in question.text), ""))

        if hasattr(data, "to_csv"):
            data.to_csv(tmp_path / "cases.csv", index=False)
            data = tmp_path / "cases.csv"
        starter = write_starter(data, tmp_path / "audit.toml", {}, ask)
        assert (starter.fault, [g.key for g in starter.guesses if g.is_open]) == ("", [])
        return tomllib.loads((tmp_path / "audit.toml").read_text())

    return init


@pytest.mark.parametrize(("answer", "flagged"), [("", None), ("0.0", "0.0")])
def test_only_an_answer_turns_decisions_round(answered, case_file, answer, flagged):
    settings = answered(case_file("backward_decisions"), **{"are a flag": answer})
    assert (settings["decision"], settings.get("flagged")) == ("score", flagged)


def test_a_score_that_falls_with_risk(answered):
    frame = CASES.drop(columns="said").assign(score=(850 - 500 * CASES.score).round())
    assert answered(frame, meant="low")["lower_is_flagged"]


def test_decisions_without_outcomes(answered):
    settings = answered(CASES[["sex"]].assign(hired=CASES.said))
    assert (settings["decision"], settings["flag_is"]) == ("hired", "favourable")
    assert settings.keys().isdisjoint({"cost", "label"})


def test_a_column_that_nothing_points_to(answered):
    frame = CASES[["sex"]].assign(step=np.resize(["a", "b, c", "d"], len(CASES)))
    settings = answered(frame, outcome="none", decisions="step", values="b, c", good="bad")
    assert [settings[key] for key in ("decision", "flagged", "flag_is")] == [
        "step",
        "b, c",
        "adverse",
    ]


def test_a_table_of_totals(answered, case_file):
    settings = answered(case_file("lowest_ratio"), protected="unit")
    found = [settings[key] for key in ("selected", "count", "flag_is", "protected")]
    assert found == ["hired", "applied", "favourable", ["unit"]]
