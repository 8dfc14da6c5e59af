"""No sentence or mark on a page says the opposite of what was found."""

import numpy as np

import audit
from benchmarks.claims_periods import make_year
from tests.report.scenarios import html_of
from tests.support import summary_of
from tests.tasks.outcomes import tables


def audited(**groups):
    return audit.run(tables.decided(**groups), cost="1,4", count="n", group="g")


def test_a_loss_is_not_put_down_to_a_rate_that_is_better_than_everyones():
    misses = audited(a=(1500, 500, 1000, 7000), b=(730, 300, 270, 270))
    assert "For g b it is wrong on 50% of those it clears, and" in summary_of(misses).plain
    alarms = audited(a=(4500, 1500, 100, 3500), b=(10, 990, 5, 4000))
    assert "For g b it is wrong on 99% of those it flags, and" in summary_of(alarms).plain
    worse = audited(a=(2400, 500, 100, 7000), b=(300, 300, 700, 270))
    assert "For g b it misses 70% of the cases that it should catch" in summary_of(worse).plain


def test_a_tiny_reference_is_pointed_out():
    large = {"a": (2400, 900, 100, 6600), "b": (900, 100, 50, 8950)}
    assert "the ratios rest on" not in html_of(audited(**large))
    assert "the ratios rest on g c (40 cases)" in html_of(audited(**large, c=(0, 0, 2, 38)))


def test_flags_beyond_the_capacity_earn_no_good_answer():
    options = {"cost": "1,4", "threshold": 0.2, "group": "channel"}
    results = [audit.run(make_year(0, 300), capacity=room, **options) for room in ("15%", "80%")]
    over, within = map(summary_of, results)
    assert [q.answer_words for q in over.questions[1:4]] == ["In doubt"] * 3
    assert [q.answer_words for q in within.questions[1:4]] == ["OK"] * 3
    assert "good" not in {row.tone for row in over.chart.rows}
    assert over.chart.title.startswith("If every flag were acted on")
    assert "The baseline is flagging as many at random" in html_of(results[0])
    assert over.questions[-1].text.startswith("An audit that chooses its own threshold would")
    assert "Only 80% can be flagged" in html_of(results[1])


def test_scores_that_turn_round_are_not_said_to_say_nothing():
    year = make_year(0, 300).to_pandas()
    turned = (year.channel == "web") & (year.month >= "2025-08")
    year = year.assign(score=np.where(turned, 1 - year.score, year.score), day=year.month + "-15")
    page = summary_of(audit.run(year, cost="1,4", threshold=0.2, group="channel", date="day"))
    assert "Its scores for them seem to run the wrong way" in page.plain
    assert page.chart.title == "The figures for all 12 months hide the decline from August 2025"
    assert page.chart.widths[1] >= 5  # or "channel" is broken in two
