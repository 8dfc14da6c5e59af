"""What a check does to the report, once it fires."""

import polars as pl
import pytest

import audit
from benchmarks import data_faults as faults
from tests.report.scenarios import credit
from tests.report.situations import compas, situation
from tests.support import shared, summary_of
from tests.tasks.checks.support import audited, fired

CASES = faults.sound(8000)
PLANTED = {
    "too_good": faults.leak,
    "outcome_jump": faults.unchecked,
    "missing_outcomes": faults.missing,
    "unmatched_outcomes": faults.unmatched,
    "repeated_people": faults.repeated,
    "copied_rows": faults.copied,
}


@pytest.mark.parametrize("code", PLANTED)
def test_a_concern_leads_and_holds_the_model_back_on_either_engine(code, tmp_path):
    cases, settings = PLANTED[code](CASES)
    result = audited(cases, settings)
    told, front = result._record.assessment, summary_of(result)
    assert list(fired(result)) == [code]
    assert (told.answers["data"], told.advice) == ("concern", "not_ready")
    assert told.status in ("closer_look", "problems")
    assert result._record.findings[0].code == told.summary[0].figures["check"] == code
    assert front.next_step.startswith("Don’t approve yet: ask ")
    assert result._record.lead.remedies is None
    assert all(question.moot for question in front.questions if question.answer == "ok")
    assert "good" not in {row.tone for row in front.chart.rows}
    assert "What would help</h2>" not in result.save(tmp_path / "r.html").read_text("utf-8")
    cases.sample(fraction=1, shuffle=True, seed=1).write_csv(tmp_path / "shuffled.csv")
    assert fired(audited(tmp_path / "shuffled.csv", settings)) == fired(result)


@pytest.mark.parametrize("code", PLANTED)
def test_a_comparison_is_checked_too(code):
    cases, settings = PLANTED[code](CASES)
    cases = cases.with_columns(rival=(pl.col("score") * 0.5).round(1))
    result = audited(cases, settings, audit.compare, score=["rival", "score"])
    assert result._record.findings[0].code == code
    assert summary_of(result).next_step.startswith("Don’t approve yet: ask ")


@pytest.mark.parametrize("name", ["leaked", "never_checked", "half_missing"])
def test_spoilt_data_is_never_ready_and_gets_no_remedy(name):
    record = situation(name)._record
    assert (record.assessment.advice, record.lead.remedies) == ("not_ready", None)
    assert not [found for found in record.findings if found.code.endswith(("remedy", "below"))]


def test_three_concerns_give_three_steps_and_all_are_told():
    twice = faults.leak(CASES)[0].with_columns(patient_id=pl.int_range(pl.len()) // 2)
    cases, _ = faults.copied(twice)
    result = audited(cases)
    front = summary_of(result)
    assert list(fired(result)) == ["too_good", "copied_rows", "repeated_people"]
    assert len(result._record.assessment.steps) == 3
    assert "exact copies" in front.questions[0].text
    assert "patient_id" in front.questions[0].text
    assert any("name “patient_id” as the id" in note for note in front.notes)


def test_an_explained_check_is_a_note_and_page_one_prints_the_reason():
    result = audited(*faults.leak(CASES), explained={"too_good": "A <b>second</b> team agrees"})
    told = result._record.assessment
    assert (told.answers["data"], told.advice) == ("ok", "ready")
    assert [f.severity for f in result._record.findings if f.code == "too_good"] == ["caveat"]
    assert summary_of(result).questions[0].reply == (
        "OK. The model makes no error in 8,000 cases. The audit’s author explains: "
        "“A <b>second</b> team agrees”"
    )


def test_an_explanation_covers_only_its_own_check():
    result = audited(*faults.unchecked(CASES), explained={"too_good": "It is easy"})
    assert result._record.assessment.answers["data"] == "concern"
    assert "It is easy" not in summary_of(result).questions[0].text


@pytest.mark.parametrize(
    ("explained", "message"),
    [
        ({"to_good": "Why"}, '“?"?to_good.* is no check.*too_good, outcome_jump'),
        ({"too_good": " "}, r"too_good in \[explained\]"),
        ({"min_n": 5}, "Move min_n above"),
        ("too_good", "is a table"),
    ],
)
def test_a_bad_explanation_is_refused(explained, message):
    with pytest.raises(audit.AuditError, match=message):
        audit.run(cost="1,4", explained=explained)


def test_a_mistake_in_the_set_up_still_comes_first():
    cases, _ = faults.repeated(CASES.with_columns(score=1 - pl.col("score")))
    result = audited(cases)
    assert [found.code for found in result._record.findings[:2]] == ["wrong_way", "repeated_people"]
    assert result._record.assessment.status == "check_setup"
    assert "patient_id" in summary_of(result).questions[0].text


@pytest.mark.slow
def test_real_data_raises_no_check():
    clients = shared("data/credit/clients.csv.gz")
    patients = shared("data/dcurves/df_binary.csv")
    results = [
        situation("example"),
        compas(),
        credit(cost="fp=margin,fn=loss"),
        audit.compare(clients, cost="1,4", label="default", score=["linear", "boosted"]),
        *(
            audit.run(patients, cost="1,4", label="cancer", score="cancerpredmarker", threshold=cut)
            for cut in (0.05, 0.1, 0.2, 0.35)
        ),
    ]
    for result in results:
        assert fired(result) == {}
        assert (
            summary_of(result).questions[0].line == "Can the data be trusted? No sign of trouble."
        )


@pytest.mark.parametrize(("hidden", "is_told"), [(700, False), (1200, True)])
def test_many_cases_of_no_known_protected_group_get_a_note_with_their_rate(hidden, is_told):
    cases = CASES.with_columns(sex=pl.when(pl.int_range(pl.len()) >= hidden).then("sex"))
    negatives = cases[:hidden].filter(label=0)
    wronged = (negatives["score"] >= faults.THRESHOLD).sum()
    question = summary_of(audited(cases, protected="sex")).questions[0]
    assert question.answer == "ok"
    said = f"For 1,200 cases (15%), sex is not known; of those to clear, it flags {wronged} of "
    assert question.text.startswith(f"{said}{len(negatives)}") == is_told
    assert not summary_of(audited(cases)).questions[0].text
    impact = audit.impact(cases, threshold=faults.THRESHOLD, flag_is="favourable", group="sex")
    chosen = (cases[:hidden]["score"] >= faults.THRESHOLD).sum()
    replies = " ".join(each.text for each in summary_of(impact).questions)
    assert (f"by sex, of whom {chosen} (" in replies) == is_told
