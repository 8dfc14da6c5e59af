"""Page one, in situations whose truth is known."""

import re
from functools import cache

import pandas as pd
import pytest
from pypdf import PdfReader

import audit
from tests.report.quick_pdfs import only_sections
from tests.report.scenarios import html_of
from tests.report.situations import (
    SITUATIONS,
    claims,
    ordinary,
    run,
    situation,
    with_a_useless_channel,
)
from tests.support import summary_of

SAYS = {
    "example": [
        "Model below baseline in 4/12 subgroups",
        "For tariff 40 it is wrong on 50% of those it clears",
        "Don’t approve yet: if in use, have its decisions for tariff 40 checked by hand",
        "That saving could be luck",
        "uneven false alarms for tariff 40 and region east",
        "14 of 21 (67%)",
        "(14/21)",
        "flagged when “score” is 0.25 or more",
        "costs 4 points and a false alarm 1",
        "The baseline is flagging everybody or nobody",
    ],
    "sound": [
        "No subgroup is below baseline",
        "stands in the way of approval",
        "No change is recommended",
        "Can the data be trusted?",
        "✓ No sign of trouble",
    ],
    "luck": [
        "luck alone could well explain",
        "No subgroup is known to be harmed",
        "Audited but not drawn: 29 more",
    ],
    "useless_channel": [
        "have the cause found and mended for channel phone. If in use, decide those cases by hand",
        "Flagging everybody for channel phone would save",
        "if the law lets you treat these groups",
        "scores there say little or nothing",
        "false alarms there would rise from 30% to 100%",
    ],
    "reversed": [
        "Run again with --lower-is-flagged",
        "a mistake in how the audit was run, and not a verdict on the model",
        "Don’t rely on those figures",
    ],
    "compas": [
        "The model costs more than flagging everybody",
        "wrongly flags race African-American twice as often as the rest",
        "805 of 1,795 (45%)",
        "against 22% for the rest: about 410 extra false alarms",
        "(805/1,795)",
        "9/10 subgroups",
    ],
    "uneven": [
        "wrongly flags group B three times as often as group A",
        "can be justified",
        "fraudulent differs too",
        "No subgroup is below baseline",
    ],
    "too_small": ["Nothing is known of any group", "needs 25 claims to be judged", "rough guess"],
    "threshold_too_high": [
        "a lower one would cut costs by 63%",
        "lowered to about 0.255",
        "46 points per 100",
    ],
    "waived": [
        "Policy: pass, with a waiver",
        "approved by Model risk committee, until 2999-01-01",
        "years away",
        "about 480,000 EUR a year on 250,000 claims",
        "if the law",
    ],
    "challenger": [
        "“challenger” is the cheaper of 2 models",
        "more misses than “current”",
        "Is “challenger” worth using?",
    ],
    "favourable": [
        "Policy: fail",
        "misses women about 1.8 times as often as men",
        "Correcting the scores",
    ],
    "second_quarter": [
        "The loss for channel phone is new since the last audit.",
        "It has a new loss for channel phone.",
    ],
    "berkeley": ["a single department may still have a gap", "after allowing for department"],
    "pocket": [
        "cases with both",
        "in half of the data",
        "about twice as large",
        "does not cover the group found, where it flags 99%",
    ],
    "leaked": [
        "too good to be true",
        "no error in 6,005 claims",
        "outcome away",
        "model’s builders",
    ],
    "never_checked": ["checked alike", "never have been checked", "whoever recorded"],
    "half_missing": ["outcomes are missing for region north", "cases missing", "data’s owner"],
}
VERDICTS = dict.fromkeys(SITUATIONS, "Not ready to approve") | {
    "sound": "Ready to approve",
    "challenger": "Not ready to approve until it is audited in full",
    "uneven": "Not ready to approve until this is justified",
    "berkeley": "Not ready to approve until this is justified",
}
NEVER_SAYS = {
    "leaked": "✓|would save",
    "never_checked": "✓|would save",
    "half_missing": "✓|would save|(?<!← )worse|below baseline|luck",
    "sound": "would save|ask for",
    "luck": "branch branch|by hand",
    "reversed": "Problem|Concern",
    "compas": "luck|ask for",
    "threshold_too_high": "ask for|separate|for each subgroup|✓",
    "pocket": "✓.*✓",
    "favourable": r"[Ss]ex \d",
}


@pytest.fixture(scope="module")
def page_one(tmp_path_factory):
    """A situation's text on page one of its PDF, and the sizes of its type."""
    folder = tmp_path_factory.mktemp("situations")

    @cache
    def read(name):
        sizes = set()

        def note(text, page_matrix, text_matrix, _, size):
            if text.strip():
                sizes.add(round(abs(size * page_matrix[0] * text_matrix[0]), 1))

        with only_sections():
            pdf = situation(name).save(folder / f"{name}.pdf")
        return " ".join(PdfReader(pdf).pages[0].extract_text(visitor_text=note).split()), sizes

    return read


def reply(front, asks):
    return next(question.text for question in front.questions if question.asks == asks)


@pytest.mark.parametrize("name", SITUATIONS)
def test_the_status_fits_the_truth(name):
    assert situation(name).to_dict()["assessment"]["status"] == SITUATIONS[name].status


@pytest.mark.parametrize("name", SITUATIONS)
def test_the_later_pages_can_be_drawn(name):
    assert "<h2>Data and method</h2>" in html_of(situation(name))


@pytest.mark.parametrize("name", SITUATIONS)
def test_the_advice_beside_the_status_agrees_with_the_next_step(page_one, name):
    (page, _), front = page_one(name), summary_of(situation(name))
    assert f"{front.status_words}{VERDICTS[name]}".replace(" ", "") in page.replace(" ", "")
    holds_back = front.next_step.startswith(("Don’t approve", "Before approving", "Send it back"))
    assert holds_back == (name != "sound")
    assert front.advice == ("ready" if name == "sound" else "not_ready")


def test_a_sound_model_is_not_ready_while_a_caution_or_the_policy_stands_in_the_way():
    frame = ordinary()
    gappy = frame.assign(score=frame.score.mask(frame.index < 400))
    cautioned = summary_of(run(gappy, drop_incomplete=True))
    assert cautioned.label == "No problem found. Check the caution before you approve."
    failed = summary_of(run(frame, policy={"min_gain": 5}))
    assert failed.label == "No problem found. Not ready to approve."


@pytest.mark.parametrize("name", SITUATIONS)
def test_page_one_says_what_the_reader_needs_and_no_more(page_one, name):
    (page, _), front = page_one(name), summary_of(situation(name))
    needed = [*SAYS[name], front.status_words, front.headline, front.next_step]
    needed += ["Approve with conditions", "Send back", "Reject", "Signature"]
    needed += [front.chart.title, "range of doubt"] if name != "reversed" else []
    squeezed = page.replace(" ", "")
    assert [words for words in needed if words.replace(" ", "") not in squeezed] == []
    assert not re.search(NEVER_SAYS.get(name, r"\bfair\b"), page)
    assert ("--" in page) == (name == "reversed")


@pytest.mark.parametrize("name", SITUATIONS)
def test_page_one_is_short_and_no_type_is_small(page_one, name):
    page, sizes = page_one(name)
    pieces = page.split()
    assert sum(any(map(str.isalpha, piece)) for piece in pieces) <= 400
    assert len(pieces) <= 460  # with every figure and sign
    assert min(sizes) >= 8


def test_every_output_leads_with_the_same_words(cli, tmp_path):
    ran = cli("run", "--cost", "1,4", "--format", "md,html", "--name", "example")
    result = situation("example")
    stored = result.to_dict()["assessment"]
    outputs = [
        (tmp_path / "reports" / f"example.{kind}").read_text("utf-8") for kind in ("md", "html")
    ]
    for said in [ran.out, *outputs, result._repr_html_()]:
        assert "Not ready to approve" in said
        for words in ["Needs a closer look", stored["headline"], stored["next_step"], "Concern"]:
            assert words in said


def test_a_protected_group_is_never_given_a_rule_of_its_own():
    front = summary_of(run(with_a_useless_channel(), protected="channel"))
    assert "switch to" not in front.next_step
    assert "not advised" in reply(front, "What would help?")


def test_an_override_needs_no_caveat_once_the_protected_axes_are_named():
    front = summary_of(run(with_a_useless_channel(), protected="sex"))
    said = reply(front, "What would help?")
    assert said.startswith("Flagging everybody for channel phone would save") and "law" not in said


def test_a_new_loss_is_on_page_one():
    front = summary_of(situation("second_quarter"))
    assert "It has a new loss for channel phone." in reply(front, "What has changed?")
    assert "new since the last audit" in front.plain


def test_a_pocket_is_named_in_words():
    frame = ordinary(20_000).assign(age=lambda frame: 18 + frame.index * 7 % 60)
    pocket = (frame.region == "east") & (frame.age >= 66)
    frame.loc[pocket, "score"] = 0.01
    front = summary_of(run(frame, group="sex", discover=["region", "age"]))
    assert re.fullmatch(r"The model loses for cases with .*age 6\d or more.*", front.headline)
    assert "region east" in front.headline
    assert front.marked[0] in front.next_step
    assert front.chart.rows[-1].verdict == "clearly worse"


def test_the_error_that_a_caution_names_is_marked_in_the_chart():
    rows = summary_of(situation("uneven")).chart.rows
    marked = {row.name: [bar.marked for bar in row.bars] for row in rows}
    assert (marked["A"], marked["B"]) == ([False, True], [True, False])


def test_a_concern_is_never_drawn_on_a_side_that_is_called_better():
    def page(chosen, **options):
        frame = pd.DataFrame({"team": ["a", "b"], "hired": chosen, "n": 5000})
        result = audit.impact(frame, selected="hired", count="n", group="team", **options)
        return html_of(result)

    assert "better →" in page([2500, 1500])
    assert "higher →" in page([2500, 1500], reference="team=b")
    over_four_fifths = page([2500, 2100])
    assert "better →" not in over_four_fifths
    assert "A clear gap can need one at any ratio." in over_four_fifths
    assert "in none of the 2 subgroups, but a gap is more than luck" in over_four_fifths


def test_with_many_subgroups_the_chart_keeps_the_marked_and_the_largest():
    frame = claims(12_000, branch=[*(f"b{number}" for number in range(40)), *["large"] * 10])
    frame.loc[frame.branch == "b39", "score"] = 0.01
    shown = {row.name: row.tone for row in summary_of(run(frame, group="branch")).chart.rows}
    assert (shown["b39"], shown["large"]) == ("bad", "good")
    assert len(shown) <= 15


def test_a_caveat_stands_on_page_one_only_if_it_could_change_the_decision():
    frame = ordinary(2000)

    def with_gaps(count):
        gappy = frame.assign(score=frame.score.mask(frame.index < count))
        return summary_of(run(gappy, drop_incomplete=True))

    assert [text[:24] for text in with_gaps(120).caveats] == ["The audit leaves out 120"]
    few = with_gaps(2)
    assert few.caveats == []
    assert any("leaves out 2 of" in note for note in few.notes)


def test_only_whole_names_are_set_in_bold():
    runs = summary_of(situation("favourable")).runs("It misses men and women, not womenfolk.")
    assert runs[1::2] == ["women"]
