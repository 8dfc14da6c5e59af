"""With --merge-below, no output names a group that was pooled or withheld."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tests.support import page_texts

SECRET = re.compile(r"zq\w+", re.IGNORECASE)  # every small group's name starts so
COMMANDS = {
    "run": ("--cost", "1,4", "--score", "score", "--weight", "mass"),
    "compare": ("--cost", "1,4", "--score", "score", "--score", "rival", "--weight", "mass"),
    "impact": ("--decision", "flag", "--flag-is", "adverse"),
}


def cases(unit, n, **columns):
    rng = np.random.default_rng(n)
    score = rng.random(n).round(3)
    drawn = {
        "label": (rng.random(n) < score).astype(int),
        "score": score,
        "rival": score**2,
        "flag": (score > 0.5).astype(int),
    }
    constants = {"unit": unit, "area": "coast", "split": "test", "mass": 1} | columns
    return pl.DataFrame(drawn).with_columns(
        **{key: pl.lit(value) for key, value in constants.items()}
    )


def write(path, *small):
    large = [
        cases(unit, n, split=split, area=area)
        for unit, n in (("east", 150), ("west", 160))
        for split in ("test", "validation")
        for area in ("coast", "inland")
    ]
    pl.concat([*large, *small], how="vertical_relaxed").write_csv(path)


def small_groups(pool):
    """A small group for each note that could name one. Their pool is withheld or shown."""
    return [
        cases("Zqspelt", 3),
        cases("zqspelt", 2),
        cases("zqspelt ", 1),
        cases("zqvalidation", 4, split="validation"),
        cases("zqtrain", 4, split="train"),
        cases("zqweightless", 3, mass=0),
        cases("zqdropped", 4, label=None, flag=None),
        cases("zqpartly", 2),
        cases("zqpartly", 3, label=None, flag=None),
        cases("zqwrong", 26, label=0, score=0.99, flag=1),
        *([cases("zqmore", 45)] if pool == "shown" else []),
    ]


def leaks(ran):
    """The small groups' names in the terminal and in each report."""
    assert ran.status == 0, ran.err
    texts = {"terminal": ran.out + ran.err}
    for path in Path("reports").iterdir():
        text = " ".join(page_texts(path)) if path.suffix == ".pdf" else path.read_text("utf-8")
        texts[path.suffix] = re.sub(r"base64,[\w+/=\s]+", "", text)
    assert all("east" in texts[suffix] for suffix in texts if suffix != "terminal")
    return {output: names for output, text in texts.items() if (names := set(SECRET.findall(text)))}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pool", "formats"), [("withheld", "pdf,html,json,md,csv"), ("shown", "json,md,csv")]
)
@pytest.mark.parametrize("command", COMMANDS)
def test_no_output_names_a_small_group(cli, command, pool, formats):
    write("cases.csv", *small_groups(pool))
    axes = ("--group", "unit", "--cross", "unit,area", "--protected", "unit")
    flags = (*COMMANDS[command], *axes, "--drop-incomplete", "--merge-below", 60)
    assert leaks(cli(command, "cases.csv", *flags, "--format", formats)) == {}


def test_those_names_are_seen_when_nothing_is_merged(cli):
    write("cases.csv", *small_groups("withheld"))
    flags = (*COMMANDS["run"], "--group", "unit", "--drop-incomplete", "--format", "json")
    assert {"zqwrong", "zqvalidation"} <= leaks(cli("run", "cases.csv", *flags))[".json"]


@pytest.mark.parametrize("earlier_flags", [(), ("--merge-below", 60)])
def test_an_earlier_audit_does_not_name_a_group_that_is_now_withheld(cli, earlier_flags):
    flags = (*COMMANDS["run"], "--group", "unit")
    write("earlier.csv", cases("zqsmall", 30), cases("zqshrunk", 40 if earlier_flags else 90))
    write("later.csv", cases("zqsmall", 28), cases("zqshrunk", 10))
    assert (
        cli("run", "earlier.csv", *flags, *earlier_flags, "--format", "json", "--out", "old").status
        == 0
    )
    flags += ("--merge-below", 60, "--previous", "old/earlier.json", "--format", "html,json,md,csv")
    assert leaks(cli("run", "later.csv", *flags)) == {}
