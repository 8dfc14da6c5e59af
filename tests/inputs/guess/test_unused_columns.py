"""What a plain run makes of the columns that it was not told to use."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from audit.inputs.first_rows import SAMPLE_ROWS, notation
from audit.inputs.guess.overlooked_columns import Roles, inspect_unused
from audit.inputs.sources import open_table
from audit.settings.model import Settings
from tests.inputs.guess.tables import confidence, scored

BANDS = "its values hold separate intervals of the score"
RIGHT = "restates whether the model was right"


def spare(frame, score="score", decision=None):
    with open_table(frame, Settings(cost="1,1")) as table:
        key = {name: column for column, name in table.header.items()}
        scores = {key[score]: notation(table, key[score])} if score else {}
        return inspect_unused(
            table, Roles(key["label"], scores, [key[decision]] if decision else [])
        )


def reasons(found):
    return {column.column: column.reason for column in found.passed_over.values()}


def unused(found, threshold=None):
    return {column.column: column.role for column in found.to_report(threshold)}


def with_outputs(frame):
    return frame.assign(
        tier=np.array(["c", "a", "b"])[np.digitize(frame.score, [0.2, 0.5])],
        ok=frame.said == frame.label,
        kind=frame.said.astype(str) + "/" + frame.label.astype(str),
    )


@pytest.mark.parametrize("engine", [pd.DataFrame, pl.from_pandas])
def test_what_follows_from_the_score(engine):
    found = spare(engine(with_outputs(scored())))
    assert reasons(found) == {"said": BANDS, "tier": BANDS, "ok": RIGHT, "kind": RIGHT}
    assert all(column.model_output for column in found.passed_over.values())
    assert unused(found, 0.2) == {"said": "decision"}
    assert unused(found, 0.5) == {}
    assert found.doubts == ()


def test_what_follows_from_the_decision():
    found = spare(with_outputs(scored()), score=None, decision="said")
    restated = dict.fromkeys(["tier", "kind"], "restates the decision")
    assert (reasons(found), unused(found)) == (restated | {"ok": RIGHT}, {})


def test_bands_that_were_cut_before_the_scores_were_rounded():
    frame = scored().drop(columns="said")
    frame = frame.assign(fifth=pd.qcut(frame.score, 5, labels=False), score=frame.score.round(2))
    assert reasons(spare(frame)) == {"fifth": BANDS}


def test_a_group_in_which_nobody_is_flagged_stays():
    frame = scored().drop(columns="score")
    frame.loc[frame.sex == "male", "said"] = 0
    assert reasons(spare(frame, score="said")) == {}
    assert reasons(spare(frame, score=None, decision="said")) == {}


def test_a_few_rows_prove_nothing():
    frame = scored(16).sort_values("score").assign(sex=["female"] * 8 + ["male"] * 8)
    assert reasons(spare(frame)) == {}


@pytest.mark.parametrize("order", ["score", "label", "sex", "tier", "ok"])
def test_the_order_of_the_rows_decides_nothing(order):
    frame = with_outputs(scored(3 * SAMPLE_ROWS))
    frame["sample_weight"] = 5 - 4 * frame.label
    found = spare(frame.sort_values(order))
    assert reasons(found).keys() == {"said", "tier", "ok", "kind", "sample_weight"}
    assert unused(found) == {"said": "decision", "sample_weight": "weight"}


def test_a_group_that_parts_only_the_first_scores_stays():
    frame = scored(2 * SAMPLE_ROWS).drop(columns="said")
    frame.loc[:SAMPLE_ROWS, "sex"] = np.where(
        frame.score[: SAMPLE_ROWS + 1] > 0.4, "female", "male"
    )
    assert reasons(spare(frame)) == {}


def test_decisions_with_overrides_are_known_by_name():
    frame = scored().rename(columns={"said": "Entscheidung"})
    frame.loc[:30, "Entscheidung"] = 1
    assert unused(spare(frame), 0.5) == {"Entscheidung": "decision"}


def test_only_what_could_be_a_sampling_weight_is_called_one():
    frame = scored().drop(columns="said")
    rising = 1 + frame.index / 7
    frame = frame.assign(Gewicht=rising, weight_kg=rising, wt=1, weight="heavy", wgt=-rising)
    assert unused(spare(frame)) == {"Gewicht": "weight"}


def test_a_confidence_is_not_taken_for_a_risk_in_silence():
    frame = scored().assign(score=confidence)
    found = spare(frame)
    [doubt] = found.doubts
    assert doubt.startswith('Column "score" looks like the model\'s confidence in "said"')
    assert (list(reasons(found)), unused(found, 0.5)) == (["said"], {"said": "decision"})
    assert spare(frame, decision="said").doubts == found.doubts


def test_high_scores_alone_are_no_confidence():
    assert spare(scored(3000).query("score >= 0.5")).doubts == ()
