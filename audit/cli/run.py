"""`audit run` and `audit compare`."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any

import typer

from audit.cli import terminal
from audit.cli.app import command, last_of
from audit.cli.options import CONFIG, THRESHOLD, Texts, option, takes_audit_options
from audit.errors import EnvironmentFailure, interruptible

POLICY_STATUS = {"pass": 0, "fail": 3, "inconclusive": 4}


@command(epilog="Example: audit run scored.csv --cost 1,4 --group region --holdout 0.5")
@takes_audit_options("fold", "champion")
def run(**options: Any) -> None:
    """Audit the scored cases in DATA. Default: audit.toml's data, or the example."""
    options["threshold"] = last_of("--threshold", options["threshold"])
    report("audit", options)


def _compare_options(
    score: Annotated[Texts, option(None, "COLUMN", "One model's scores; repeat it.")] = None,
    threshold: Annotated[
        list[float] | None, option(THRESHOLD, "NUMBER", "For all models, or one for each --score.")
    ] = None,
) -> None:
    """Only its signature is used."""


@command(epilog="Example: audit compare scored.csv --score old --score new --cost 1,4")
@takes_audit_options(
    "checklist", "discover", "previous", "date", "period", "matures", own=_compare_options
)
def compare(**options: Any) -> None:
    """Compare 2 to 20 models in DATA by cost."""
    report("comparison", options)


@contextmanager
def _preparing() -> Iterator[None]:
    """Loads what later steps need while the engine reads. A failure shows again in those."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_module, "scipy.special")  # the core leaves it until its first use
        pool.submit(import_module, "audit.cli.summary")
        yield


def report(kind: str, options: dict[str, Any]) -> None:
    from audit.report import charts, pdf, second_process

    formats = (options["format"] or "pdf").lower()
    warm_ups = [pdf.warm_up] if "pdf" in formats else []
    if re.search("pdf|html", formats) and (kind == "audit" or options.get("date")):
        warm_ups.append(charts.warm_up)
    with second_process.started(warm_ups), terminal.progress("Counting cases") as announce:
        with interruptible():
            from audit import pipeline
            from audit.records import stored
            from audit.report.renderer import Renderer
            from audit.request import Request

            if options["config"] is None and CONFIG.exists():
                options["config"] = CONFIG
            given = {key: value for key, value in options.items() if value != []}
            request = Request.of(given.pop("data"), given, kind)
            targets = request.targets()
            with _preparing():
                record = pipeline.run_job(request.job)
        announce("Drawing the report")
        renderer = Renderer(record, stored.to_bytes(record))
        failure = None
        try:
            renderer.write(targets)
        except EnvironmentFailure as error:  # with no Pango, the verdict is still worth showing
            failure = error
    from audit.cli.summary import show_summary
    from audit.records.expired_waivers import lapsed

    show_summary(renderer.context)
    if failure:
        raise failure
    terminal.show_written(targets.values(), [*renderer.warnings, *lapsed(record)])
    raise typer.Exit(POLICY_STATUS[record.policy.outcome] if record.policy else 0)
