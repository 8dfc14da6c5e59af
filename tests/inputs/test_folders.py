"""Which parts of a folder of Parquet are counted, and which folders name a column."""

import pytest

from tests.inputs.samples import COUNTS, counts, refusal, run, small


@pytest.fixture
def partitioned(saved):
    """Writes the small table under a folder, with a partition for each branch."""

    def write(folder):
        for branch, rows in small().groupby("branch"):
            content = rows.drop(columns="branch").assign(race=["a", "b", *"a" * (len(rows) - 2)])
            part = saved(content.to_parquet(index=False), f"{folder}/branch={branch}/0.parquet")
        return part.parent

    return write


def test_a_partition_that_is_a_link_is_read(partitioned, tmp_path):
    partition = partitioned("cases")
    partition.symlink_to(partition.rename(tmp_path / "elsewhere"))
    assert counts(run(partition.parent, group="branch")) == COUNTS


@pytest.mark.parametrize(
    ("target", "cause"),
    [(".", "count twice"), ("branch=hill", "count twice"), ("absent", "leads nowhere")],
)
def test_a_link_that_repeats_or_loses_rows_is_refused(partitioned, target, cause):
    folder = partitioned("cases").parent
    (folder / "latest").symlink_to(target)
    assert cause in refusal(folder)


@pytest.mark.parametrize("folder", ["race=all/scored", "race=all", "branch=all/label=1/scored"])
def test_only_folders_below_the_named_one_are_columns(partitioned, folder):
    named = partitioned(folder).parent
    found = counts(run(named, group=["branch", "race"]))
    assert found.keys() - COUNTS.keys() == {("race", "a"), ("race", "b")}
    assert {key: found[key] for key in COUNTS} == COUNTS


@pytest.mark.parametrize("named", ["lake", "lake/cases", "lake/cases/branch=hill"])
def test_no_part_of_a_delta_table_is_read_as_parquet(partitioned, saved, tmp_path, named):
    partitioned("lake/cases")
    saved("{}", "lake/cases/_delta_log/00.json")
    assert "cases is a Delta or Hudi table" in refusal(tmp_path / named)
