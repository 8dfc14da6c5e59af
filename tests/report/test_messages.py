"""The sentences in templates/messages, and the codes that ask for them."""

import ast
import re

import pytest

from audit.report.messages import compile_macro, macro_sources
from tests.support import ROOT

MESSAGES = ROOT / "templates" / "messages"
FILES = sorted(MESSAGES.rglob("*.jinja"))
TOPICS = ["findings", "headline", "next_steps", "help"]


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(MESSAGES)))
def test_every_sentence_compiles_and_has_a_code_of_its_own(path):
    codes = re.findall(r"\{%-? macro (\w+)", path.read_text("utf-8"))
    sources = macro_sources(path.parent.name, path.stem)
    assert sorted(codes) == sorted(set(codes) & sources.keys())
    assert all(compile_macro(sources[code]).module.sentence for code in codes)


@pytest.mark.parametrize(("task", "fewest"), [("outcomes", 15), ("selection", 15), ("amounts", 5)])
def test_every_code_that_is_concluded_has_a_sentence(task, fewest):
    paths = [
        *(ROOT / "audit" / "conclude").glob(f"{task}*/*.py"),
        *ROOT.glob(f"audit/conclude/{task}*.py"),
    ]
    calls = (
        n for p in paths for n in ast.walk(ast.parse(p.read_bytes())) if isinstance(n, ast.Call)
    )
    firsts = [call.args[0] for call in calls if getattr(call.func, "id", "") in ("say", "finding")]
    choices = (c for n in firsts for c in ([n.body, n.orelse] if isinstance(n, ast.IfExp) else [n]))
    codes = {node.value for node in choices if isinstance(node, ast.Constant)}
    assert len(codes) > fewest
    assert codes - {code for topic in TOPICS for code in macro_sources(task, topic)} == set()
