"""Imports run one way."""

import ast
import graphlib
import sys

from tests.support import ROOT

# A part may import those on the lines below its own.
LAYERS = [
    "__main__",
    "cli sklearn",
    "__init__",
    "records.sign",
    "api init_file records.verify",
    "request",
    "pipeline",
    "records",
    "records.legacy",
    "report trackers",
    "tasks",
    "conclude",
    "totals",
    "inputs",
    "output_files",
    "settings",
    "stats temp_files",
    "records.schema",
    "errors limits text version",
]
DEPTH = {part: depth for depth, line in enumerate(LAYERS) for part in line.split()}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.glob("audit/**/*.py")
}


def imported_by(path):
    """Imports inside functions and for type checking count too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else node.module for name in names)


IMPORTS = {module: set(imported_by(path)) for module, path in FILES.items()}


def part_of(module):
    _, *path = module.split(".")
    return next((part for part in (".".join(path[:2]), *path[:1]) if part in DEPTH), "__init__")


def test_a_part_imports_only_the_parts_below_it():
    assert {part_of(module) for module in FILES} == DEPTH.keys()
    pairs = {(part_of(a), part_of(b)) for a in FILES for b in IMPORTS[a] & FILES.keys()}
    assert [(a, b) for a, b in pairs if a != b and DEPTH[a] >= DEPTH[b]] == []


def test_no_modules_import_each_other_in_a_cycle():
    assert FILES.keys() <= set(graphlib.TopologicalSorter(IMPORTS).static_order())


def test_the_statistics_import_no_engine_page_or_terminal_library():
    core = [module for module in FILES if part_of(module) == "stats"]
    libraries = {name.split(".")[0] for module in core for name in IMPORTS[module]}
    assert libraries - sys.stdlib_module_names <= {"audit", "numpy", "pydantic", "scipy"}


def test_only_loading_and_verifying_use_the_earlier_methods():
    users = {a for a in FILES for b in IMPORTS[a] if b.startswith("audit.records.legacy")}
    outside = {module for module in users if part_of(module) != "records.legacy"}
    assert outside == {f"audit.records.{name}" for name in ("stored", "verify", "result_diff")}


def test_the_report_neither_ranks_nor_reads_its_own_sentences():
    """It sorts only by a key from `conclude`, or numbers along an axis."""
    found = [
        f"{module}:{node.lineno}"
        for module, path in FILES.items()
        if module.startswith(("audit.report.summary", "audit.report.sections"))
        for node in ast.walk(ast.parse(path.read_bytes()))
        if (isinstance(node, ast.Attribute) and node.attr in ("startswith", "endswith", "replace"))
        or (
            isinstance(node, ast.keyword)
            and node.arg == "key"
            and isinstance(node.value, ast.Lambda)
        )
    ]
    assert found == []
