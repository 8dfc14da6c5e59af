import html
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import audit
from tests.samples import FORMAT_1
from tests.support import EXAMPLE, page_texts

HEADLINE = "Model below baseline in 4/12 subgroups"


@pytest.fixture(scope="module")
def result():
    return audit.run(EXAMPLE, cost=(1, 4))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_the_public_names_are_exactly_these(result):
    import audit.sklearn

    assert dir(audit) == ["AuditError", "Result", "__version__", "compare", "impact", "load", "run"]
    assert sorted(audit.sklearn.__all__) == ["compare_estimators", "make_scorer"]
    assert public(result) == {"charts", "findings", "periods", "save", "subgroups", "to_dict"}
    assert public(result.findings[0]) == {"code", "severity", "text"}
    assert isinstance(result, audit.Result)
    assert not hasattr(audit, "Finding")


def test_subgroups_are_a_frame_of_the_stored_figures(result):
    frame, subgroups = result.subgroups, result.to_dict()["structures"][0]["subgroups"]
    for column in ("axis", "group", "n", "cost", "baseline", "gain", "counted", "evidence"):
        assert frame[column].tolist() == [subgroup[column] for subgroup in subgroups]
    assert len(frame.query("counted and gain < 0")) == 4


def test_a_figure_that_no_subgroup_has_is_still_a_column_of_numbers():
    frame = audit.load(FORMAT_1 / "comparison.json").subgroups
    assert frame.own_threshold.isna().all()
    assert frame.own_threshold.dtype == float
    assert frame.model.unique().tolist() == ["champion", "challenger", "rule"]


def test_findings_are_the_stored_ones(result):
    expected = [(f["code"], f["severity"], f["text"]) for f in result.to_dict()["findings"]]
    assert [(f.code, f.severity, f.text) for f in result.findings] == expected != []


def test_what_a_result_hands_out_is_a_copy(result):
    result.to_dict().clear()
    result.findings.clear()
    assert result.to_dict()["kind"] == "audit"
    assert result.findings


def test_a_frame_gives_the_figures_of_its_file(result):
    from_frame = audit.run(pd.read_csv(EXAMPLE), cost=(1, 4))
    assert from_frame.to_dict()["structures"] == result.to_dict()["structures"]


def test_a_saved_result_loads_from_json_and_pdf(result):
    for name in ("new/model.json", "new/model.PDF"):
        assert result.save(name) == Path(name)
        assert audit.load(name).to_dict() == result.to_dict()
    assert HEADLINE in page_texts("new/model.PDF")[0]


def test_a_saved_comparison_loads_from_json_and_pdf():
    frame = pd.read_csv(EXAMPLE).assign(blunt=lambda frame: frame.score.round())
    compared = audit.compare(frame, score=["score", "blunt"], group="tariff", cost=(1, 4))
    assert [model["model"] for model in compared.to_dict()["models"]] == ["score", "blunt"]
    for name in ("models.json", "models.pdf"):
        assert audit.load(compared.save(name)).to_dict() == compared.to_dict()


def test_save_takes_the_format_from_the_suffix(result):
    assert HEADLINE in result.save("model.md").read_text("utf-8")
    assert len(pd.read_csv(result.save("model.csv"))) == len(result.subgroups)
    with pytest.raises(audit.AuditError, match=r"model\.docx.*\.pdf"):
        result.save("model.docx")


def test_a_name_may_start_with_a_tilde():
    result = audit.run(cost=(1, 4), group="reading", out="~reports", format="json")
    assert audit.load("~reports/inspections.json").to_dict() == result.to_dict()
    assert result.save("~model.md").is_file()


def test_save_works_outside_the_main_thread(result):
    with ThreadPoolExecutor() as pool:
        saved = pool.submit(result.save, "model.json").result()
    assert json.loads(saved.read_bytes()) == result.to_dict()


def test_save_never_writes_over_the_data_from_any_folder(tmp_path, monkeypatch):
    result = audit.run(shutil.copy(EXAMPLE, "scored.csv"), cost=(1, 4), group="reading")
    (tmp_path / "below").mkdir()
    monkeypatch.chdir("below")
    with pytest.raises(audit.AuditError, match="is an input"):
        result.save("../scored.csv")
    assert (tmp_path / "scored.csv").read_bytes() == EXAMPLE.read_bytes()


def test_files_are_read_and_written_only_when_named(tmp_path):
    Path("audit.toml").write_text("min_n = 40")
    assert audit.run(EXAMPLE, cost=(1, 4), group="reading").to_dict()["min_n"] == 25
    assert [path.name for path in tmp_path.iterdir()] == ["audit.toml"]
    audit.run(EXAMPLE, cost=(1, 4), group="reading", config="audit.toml", format="json")
    assert audit.load("reports/inspections.json").to_dict()["min_n"] == 40


def test_a_notebook_shows_the_headline_and_a_chart(result):
    shown = html.unescape(result._repr_html_())
    assert HEADLINE in shown
    assert "<svg" in shown
    assert HEADLINE in repr(result)


def test_a_notebook_shows_a_comparison():
    shown = html.unescape(audit.load(FORMAT_1 / "comparison.json")._repr_html_())
    assert "challenger" in shown
    assert "<svg" in shown


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: audit.run(EXAMPLE), "cost"),
        (lambda: audit.run(EXAMPLE, cost=(1, 4), groups="region"), "Did you mean group"),
        (lambda: audit.run("absent.csv", cost=(1, 4)), "absent.csv"),
        (lambda: audit.run([1, 2], cost=(1, 4)), "list"),
        (lambda: audit.compare(EXAMPLE, cost=(1, 4), score="score"), "2 models"),
        (lambda: audit.load("absent.json"), "absent.json"),
    ],
)
def test_a_mistake_is_an_audit_error(call, message):
    with pytest.raises(audit.AuditError, match=message):
        call()
