import json
from pathlib import Path

import pytest

from tests.samples import FORMAT_1


def written(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_json_and_pdf_each_give_back_the_other_files_byte_for_byte(cli):
    assert cli("run", "--cost", "1,4", "--group", "reading", "--name", "a").status == 0
    original = written("reports")
    for source, others in [("a.json", {"a.pdf", "a.html"}), ("a.pdf", {"a.json", "a.html"})]:
        assert cli("render", f"reports/{source}", "--out", source[2:]).status == 0
        again = written(source[2:])
        assert again.keys() == others
        assert [name for name in others if again[name] != original[name]] == []


@pytest.mark.parametrize(
    ("change", "message"),
    [({"min_n": 1}, "does not match its report id"), ({"schema": 4}, "Upgrade")],
)
def test_an_edited_or_newer_result_is_not_drawn(change, message, cli):
    Path("a.json").write_text(
        json.dumps(json.loads((FORMAT_1 / "audit.json").read_bytes()) | change)
    )
    ran = cli("render", "a.json")
    assert ran.status == 2
    assert message in ran.err
    assert not Path("reports").exists()
