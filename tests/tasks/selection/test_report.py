"""An impact report goes wherever the other kinds go."""

import json

import pytest

import audit
from audit.records import stored
from audit.report.context import ReportContext
from audit.report.formats import html
from tests.records.keys import PASSPHRASE, Authority
from tests.support import ROOT, page_texts, rederived, shared, summary_of
from tests.tasks.selection.tables import TOTALS, of_totals, totals

APPLICANTS = ROOT / "examples" / "applicants.csv"
OPTIONS = {"group": ["sex", "race"], "cross": "sex,race", "exclude_under": "2%", "within": "job"}


@pytest.fixture(scope="module")
def hiring(tmp_path_factory):
    folder = tmp_path_factory.mktemp("impact")
    audit.impact(APPLICANTS, **TOTALS, **OPTIONS, out=folder, format="pdf,json")
    return folder / "applicants.pdf"


def test_the_pages_hold_the_tables_of_the_rule(hiring):
    first, *rest = page_texts(hiring)
    assert "The share hired is lower for race Black than for race White, even within" in first
    assert "112 of 446 (25%)" in first
    assert "no legal verdict" in first
    assert "Reviewer’s decision" in first
    assert len(first.split()) < 480
    for text in [
        "Black 446 112 25.1 † 0.65",
        "Native American 20 8 40.0 n/a left out",
        "men × White 622 238 38.3",
        "Group unknown: 41.",
        "not itself such an audit",
    ]:
        assert text in " ".join(rest)


def test_berkeleys_page_one_gives_both_views(cli):
    data = shared("data/berkeley/admissions.csv")
    options = "--selected admitted --count applicants --group sex --within department"
    assert cli("impact", data, *options.split(), "--format", "pdf").status == 0
    first = page_texts("reports/admissions.pdf")[0]
    assert "lower for women than for men overall, but not within the same department" in first
    assert "557 of 1,835 (30%) for women and 1,198 of 2,691 (45%) for men" in first


@pytest.mark.slow
def test_it_verifies_against_its_data_only(hiring, cli, tmp_path):
    assert cli("verify", hiring, APPLICANTS).status == 0
    other = tmp_path / "applicants.csv"
    other.write_text(APPLICANTS.read_text().replace("118,22", "118,32"))
    assert cli("verify", hiring, other).status not in (0, 2)


def test_a_changed_figure_does_not_follow_from_the_counts(hiring):
    record = stored.from_bytes(hiring.with_suffix(".json").read_bytes(), "result")
    first, *rest = record.subgroups
    changed = (first.model_copy(update={"impact_ratio": 0.5}), *rest)
    assert rederived(record.model_copy(update={"subgroups": changed})) == record


@pytest.mark.slow
def test_it_renders_and_signs(hiring, cli, tmp_path, monkeypatch):
    assert cli("render", hiring, "--format", "pdf,md,csv", "--out", "again").status == 0
    again = tmp_path / "again" / "applicants.pdf"
    assert again.read_bytes() == hiring.read_bytes()
    assert "Needs a closer look" in again.with_suffix(".md").read_text("utf-8")
    assert '"race","Black",446,112,' in again.with_stem("applicants-subgroups").with_suffix(
        ".csv"
    ).read_text("utf-8")
    Authority(tmp_path / "ca.pem").issue(tmp_path / "key.p12", "A reviewer")
    monkeypatch.setenv("AUDIT_KEY_PASSPHRASE", PASSPHRASE)
    assert cli("sign", again, "--key", "key.p12", "--decision", "send-back").status == 0


@pytest.mark.parametrize(
    ("hired", "waiver", "status"),
    [(40, "", 0), (39, "", 3), (39, "2999-01-01", 0), (39, "2001-01-01", 3), (None, "", 4)],
)
def test_the_policy_sets_the_exit_status(hired, waiver, status, cli, tmp_path):
    second = ("b", 100, hired) if hired else ("b", 10, 0)
    totals(("a", 100, 50), second).to_csv(tmp_path / "t.csv", index=False)
    config = 'selected = "hired"\ncount = "applicants"\n[policy]\nmin_impact_ratio = 0.8\n'
    if waiver:
        config += f'[[policy.waiver]]\naxis = "team"\ngroup = "b"\nreason = "r"\nuntil = {waiver}'
    (tmp_path / "audit.toml").write_text(config)
    assert cli("impact", "t.csv", "--format", "html").status == status


def test_a_flag_for_run_is_refused_with_its_reason(cli):
    ran = cli("impact", APPLICANTS, "--cost", "1,4")
    assert (ran.status, "takes no --cost" in ran.err) == (2, True)


def test_what_init_writes_runs(cli):
    assert cli("init", APPLICANTS).status == 0
    assert "race Black" in cli("impact", "--format", "json").out


@pytest.mark.parametrize(
    "rows",
    [
        [("j", "a", 40, 40), ("j", "b", 40, 40)],
        [("j", "a", 40, 0), ("j", "b", 40, 0), ("k", "c", 2, 1)],
        [("j", "a", 40, 20), ("k", "b", 40, 0)],
        [("j", "a", 40, 0), ("k", "a", 40, 40), ("j", "b", 40, 9)],
        [("j", "", 40, 20), ("k", "unknown", 40, 3)],
        [("<b>j", "<b>a", 10**13, 10**12), ("<b>j", "<b>b", 10**13, 1)],
    ],
)
def test_odd_tables_still_read_well(rows):
    result = of_totals(*rows, columns=("job", "team"), group="team", within="job")
    page = html.for_print(
        ReportContext.of(stored.from_bytes(json.dumps(result).encode(), "result"))
    )
    assert result["assessment"]["headline"]
    assert not any(text in page for text in ["None", "<b>a", "<b>j", " is n/a", "ratio of n/a"])


def test_a_title_for_sex_is_kept_beside_the_usual_words_for_its_groups():
    table = totals(("female", 100, 20), ("male", 100, 50), columns=("sex",))
    result = audit.impact(table, **TOTALS, group="sex", names={"Sex": {"title": "Gender"}})
    rows = summary_of(result).chart.rows[1:]
    assert [(row.section, row.name) for row in rows] == [("Gender", "women"), ("Gender", "men")]
