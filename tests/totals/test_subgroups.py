"""What identifies a subgroup, pooling small ones, and how often the rows are read."""

import json

import pandas as pd
import polars as pl
import pytest

import audit
from audit.inputs.sources.polars import PolarsTable
from audit.inputs.table import positional, wrapped
from tests.inputs.samples import lead, refusal, run, sizes
from tests.tasks.outcomes.test_remedies import population


def sized(**groups):
    names = [name for name, n in groups.items() for _ in range(n)]
    frame = pd.DataFrame({"g": names})
    return frame.assign(label=frame.index % 2, score=frame.index % 7 / 7)


def test_intersections_that_read_alike_stay_apart():
    frame = sized(x=8).assign(p=["a × b"] * 3 + ["a"] * 5, q=["c"] * 3 + ["b × c"] * 5)
    found = lead(run(frame, group="g", cross="p,q"))["subgroups"][1:]
    assert [([part["value"] for part in s["parts"]], s["n"]) for s in found] == [
        (["a", "b × c"], 5),
        (["a × b", "c"], 3),
    ]
    assert found[0]["group"] != found[1]["group"]


def test_a_column_with_an_equals_sign_takes_a_reference():
    frame = sized(yes=9, no=9).rename(columns={"g": "age>=65"})
    for reference in ("age>=65=yes", {"age>=65": "yes"}):
        assert lead(run(frame, reference=reference))["axes"][0]["reference"] == "yes"


def test_small_subgroups_are_pooled_in_every_output(tmp_path):
    result = audit.run(sized(big=9, rare=3, rarer=2), cost="1,4", merge_below=5)
    assert sizes(result.to_dict()) == {"big": 9, "(other)": 5}
    for suffix in ("json", "csv", "md"):
        assert "rare" not in result.save(tmp_path / f"r.{suffix}").read_text("utf-8").replace(
            "be rare", ""
        )


def test_a_pool_that_is_still_small_is_withheld():
    result = run(sized(big=9, five=5, rare=3, lone=1), merge_below=5)
    assert (sizes(result), result["withheld"]) == ({"big": 9, "five": 5}, [{"axis": "g", "n": 4}])
    assert lead(result)["overall"]["n"] == 18
    assert "lone" not in json.dumps(result)


def test_pooling_counts_people():
    frame = sized(big=9, one=8, two=8).assign(person=[*range(9), *[20] * 8, *[21, 22] * 4])
    assert sizes(run(frame, merge_below=3, id="person")) == {"big": 9, "(other)": 16}
    assert sizes(run(frame, merge_below=4, id="person")) == {"big": 9}


def test_a_stray_mark_and_a_raw_number_get_a_note():
    result = run(sized(north=20, south=20, **{"north.": 1}), group="g")
    assert sizes(result)["north."] == 1
    assert 'If it is a slip for "north"' in result["data"]["notes"][0]
    result = run(sized(x=120).assign(age=lambda f: 20 + f.index // 2), group="age")
    assert len(sizes(result)) == 60
    assert "--group age:34,49,64" in result["data"]["notes"][0]


def models(count):
    frame = population(30_000, useless=True)
    scores = {f"m{i}": (frame.score * (1 - i / 9)).round(5) for i in range(count)}
    return frame.assign(**scores, fold=frame.index % 5, old=frame.score > 0.5)


def test_five_models_with_folds_take_two_passes(monkeypatch):
    read, frame = [], pl.from_pandas(models(5))

    def watched(label):
        read.append(len(label))
        return label

    lazy = frame.lazy().with_columns(
        pl.col("label").map_batches(watched, pl.Boolean, is_elementwise=True)
    )
    head = wrapped(
        frame.head(20_000).rename(dict(zip(frame.columns, positional(frame.width), strict=True)))
    )
    # The look at the first rows is bounded, and is no pass.
    monkeypatch.setattr(PolarsTable, "first", lambda self, rows: head)
    monkeypatch.setattr("audit.tasks.checks.copied_rows.MOST_CELLS", 0)  # as in a large table
    options = {"cost": "1,4", "fold": "fold", "group": ["channel", "sex"]}
    result = audit.compare(lazy, score=[f"m{i}" for i in range(5)], **options).to_dict()
    assert len(result["folds"]) == 25
    assert sum(read) == 2 * len(frame)


def test_the_champion_and_a_threshold_for_each_score():
    options = {"cost": "1,4", "group": "sex", "score": ["m0", "m1"], "decision": "old"}
    result = audit.compare(models(2), champion="OLD", threshold=[0.2, 0.3], **options).to_dict()
    assert [m["threshold"]["value"] for m in result["models"]] == [0.2, 0.3, None]
    overall = [d["between"] for d in result["differences"] if d["axis"] is None]
    assert (result["champion"], overall[:2]) == ("old", [["old", "m0"], ["old", "m1"]])
    for wrong, cause in [
        ({"champion": "x"}, "none of the models"),
        ({"threshold": [1, 2, 3]}, "3 times, for 2"),
    ]:
        with pytest.raises(audit.AuditError, match=cause):
            audit.compare(models(2), **options | wrong)
    assert "use `audit compare`" in refusal(models(1), threshold=[0.1, 0.2])


def test_no_path_is_an_audit_error():
    with pytest.raises(audit.AuditError, match="A path is needed"):
        audit.load(None)
