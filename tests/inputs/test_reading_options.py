"""The options that say which rows are which, and what their values mean."""

import numpy as np
import pandas as pd
import pytest

from tests.inputs.samples import (
    COUNTS,
    HEADER,
    SMALL,
    counts,
    example,
    example_counts,
    four,
    lead,
    passed_over,
    refusal,
    run,
    sizes,
    small,
    subgroups,
)


def part(split):
    return example().query("split == @split").drop(columns="split")


def test_a_validation_file_does_what_a_split_column_does(saved):
    held = part("validation").iloc[:, ::-1].rename(columns=str.upper)
    path = saved(held.to_csv(index=False, sep=";", decimal=","), "held.csv")
    result = run(saved(part("test").to_csv(index=False)), validation=path, threshold=None)
    assert result["structures"] == run(example(), threshold=None)["structures"]
    assert [source["name"] for source in result["provenance"]["inputs"]] == [
        "cases.csv",
        "held.csv",
    ]


def test_a_group_column_that_the_validation_file_lacks():
    held = small().drop(columns="branch")
    assert passed_over(run(small(), validation=held)) == {"branch": "not in the validation file"}
    assert 'no column "branch"' in refusal(small(), validation=held, group="branch")


def test_a_fault_in_the_validation_file_names_that_file(saved):
    path = saved(SMALL + "1,n/a,hill\n", "held.csv")
    assert 'of held.csv holds "n/a" in 1 row' in refusal(small(), validation=path)


def test_validation_rows_come_from_one_place(saved):
    assert "of its own. Remove --validation" in refusal(example(), validation=part("train"))
    assert "of its own. Remove --holdout" in refusal(example(), holdout=0.5)
    assert "Keep one" in refusal(small(), validation=small(), holdout=0.5)
    assert "has test rows" in refusal(small(), validation=small().assign(split="test"))
    assert "no rows to choose" in refusal(small(), validation=small().assign(split="train"))
    assert "same rows" in refusal(saved(SMALL), validation=saved(SMALL, "copy.csv"))
    frame = small()
    assert "--validation is the data" in refusal(frame, validation=frame)


def test_holdout_is_repeatable_and_blind_to_the_order_of_rows(saved):
    rows = np.arange(40_000)
    frame = pd.DataFrame(
        {"label": rows // 7 % 2, "score": 0.3, "cycle": rows % 8, "block": rows // 5000}
    )
    result = run(frame, holdout=0.25)
    assert result["data"]["test_rows"] + result["data"]["validation_rows"] == 40_000
    assert len(subgroups(result)) == 16
    # Four standard deviations of a binomial with 5,000 trials.
    assert all(abs(figures["n"] - 3750) < 123 for figures in subgroups(result).values())
    assert counts(run(saved(frame.to_csv(index=False)), holdout=0.25)) == counts(result)


def test_holdout_keeps_its_division_between_releases():
    result = run(example().drop(columns="split"), holdout=0.5, threshold=None)
    assert lead(result)["threshold"]["source"] == "validation"
    assert (result["data"]["validation_rows"], four(lead(result)["overall"])) == (
        609,
        (112, 198, 24, 317),
    )


def test_holdout_leaves_train_rows_alone():
    data = run(example().query("split != 'validation'"), holdout=0.5)["data"]
    assert (data["train_rows"], data["test_rows"] + data["validation_rows"]) == (756, 252)


@pytest.mark.parametrize("cases", [10, 10_000])
def test_holdout_divides_each_counted_row_like_a_binomial(cases):
    frame = pd.DataFrame({"label": [0, 1] * 150, "score": 0.3, "row": range(300), "n": cases})
    result = run(frame, count="n", holdout=0.3, group="row")
    tested = np.array([sizes(result).get(str(row), 0) for row in range(300)])
    assert tested.sum() + result["data"]["validation_rows"] == 300 * cases
    scaled = (tested - 0.7 * cases) / np.sqrt(0.21 * cases)
    assert abs(scaled.mean()) < 0.2
    assert 0.85 < scaled.std() < 1.15


def test_counts_stand_for_repeated_rows():
    keys = [column for column in example() if column != "id"]
    grouped = example().groupby(keys).size().reset_index(name="n")
    nobody = grouped[:1].assign(n=0, label=7, region="nowhere", split="test")
    result = run(pd.concat([grouped, nobody]), count="n", threshold=None)
    assert result["structures"] == run(example(), threshold=None)["structures"]


def test_counts_past_32_bits_are_exact(saved):
    many = 2**40 + 1
    result = run(saved(small().assign(n=many).to_csv(index=False)), count="n")
    assert counts(result) == {key: tuple(n * many for n in cells) for key, cells in COUNTS.items()}


def test_scores_that_run_the_wrong_way():
    frame = example().assign(score=-example().score)
    as_asked = run(frame, threshold=-0.25)
    assert lead(as_asked)["overall"]["tp"] == len(
        frame.query("split == 'test' and label == 1 and score >= -0.25")
    )
    assert any("--lower-is-flagged" in finding["text"] for finding in as_asked["findings"])
    turned = run(frame, threshold=None, candidates="-0.95:-0.05:0.1", lower_is_flagged=True)
    assert lead(turned)["threshold"]["value"] == -0.25
    assert counts(turned) == example_counts()


def test_dropped_rows_are_reported_for_each_subgroup(saved):
    result = run(saved(SMALL + "1,,hill\n,0.5,hill\nNA,#DIV/0!,dale\n"), drop_incomplete=True)
    assert counts(result) == COUNTS
    assert result["data"]["dropped_rows"] == 3
    assert result["data"]["dropped"] == [
        {"axis": "branch", "group": "dale", "n": 1},
        {"axis": "branch", "group": "hill", "n": 2},
    ]


def test_dropping_every_row(saved):
    assert "no test rows with a label and a score" in refusal(
        saved(HEADER + "1,,a\n0,,b\n"), drop_incomplete=True
    )


def test_word_labels():
    frame = small().assign(label=small().label.map({0: "Good", 1: "Bad"}))
    result = run(frame, positive="bad")
    assert (counts(result), result["data"]["positive"]) == (COUNTS, "Bad")


def test_two_words_for_one_label_are_noted(saved):
    result = run(saved(SMALL.replace("1,0.75", "T,0.75")))
    assert counts(result) == COUNTS
    assert result["data"]["notes"] == ['In column "label", "1" and "t" are one label, positive.']


@pytest.mark.parametrize("words", [(0, 1), ("no", "YES"), ("good", "bad")])
def test_decisions(words):
    frame = small().assign(
        label=small().label.map({0: "good", 1: "bad"}),
        said=[words[score >= 0.5] for score in small().score],
    )
    result = run(frame, decision="said", positive="bad", threshold=None)
    assert (counts(result), lead(result)["threshold"]["source"]) == (COUNTS, "decisions")


@pytest.mark.parametrize("style", [{}, {"sep": ";"}, {"sep": ";", "decimal": ","}])
def test_the_first_rows_do_not_decide_that_scores_are_decisions(saved, style):
    zeros = pd.DataFrame({"label": [0] * 21_000, "score": 0.0, "branch": "dale"})
    text = pd.concat([zeros, small()]).to_csv(index=False, float_format="%g", **style)
    result = run(saved(text), threshold=None, cost="1,1")
    assert lead(result)["threshold"]["source"] == "costs"
    assert counts(result) == COUNTS | {("branch", "dale"): (0, 0, 0, 21_000)}


def test_other_scores_need_a_way_to_a_threshold():
    message = refusal(small().assign(score=small().score * 1000), threshold=None)
    assert "runs from 0 to 950" in message
    assert all(option in message for option in ("--threshold", "--holdout", "--decision"))


@pytest.mark.parametrize(("threshold", "noted"), [(30, 1), (-0.1, 1), (0.95, 0), (0, 0)])
def test_a_threshold_outside_the_scores_is_noted(threshold, noted):
    notes = run(small(), threshold=threshold)["data"]["notes"]
    assert ['"score", which run from 0 to 0.95' in note for note in notes] == [True] * noted


def test_a_split_that_was_taken_as_a_group_is_noted():
    frame = example().rename(columns={"split": "set"})
    [note] = run(frame)["data"]["notes"]
    assert note.startswith('Column "set" looks like a split')
    assert run(frame, split="set")["data"]["notes"] == []
