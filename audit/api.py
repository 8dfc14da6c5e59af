"""The Python interface."""

import json
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from audit import output_files, pipeline
from audit.errors import AuditError
from audit.records import embedded_result, stored
from audit.records.schema import AnyRecord, Period
from audit.report.charts import load_matplotlib
from audit.report.context import ReportContext
from audit.report.renderer import Renderer
from audit.request import Request
from audit.settings.model import OUTPUT_KEYS, Format
from audit.settings.option_syntax import parse_path
from audit.tasks import flat_rows

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Finding:
    """Only these three are public; the stored finding is a Pydantic model with much else."""

    code: str
    severity: str
    text: str


class Result:
    """A report of any kind. Get one from `run`, `compare`, `impact` or `load`."""

    def __init__(
        self, record: AnyRecord, content: bytes, inputs: list[Path], file: bytes = b""
    ) -> None:
        self._record, self._content = record, content
        self._file = file or content  # a PDF may hold an approval
        self._inputs = [path.absolute() for path in inputs]

    @property
    def subgroups(self) -> "pd.DataFrame":
        """A row for each subgroup, under each cost structure or model."""
        import pandas as pd

        columns, rows = flat_rows.table(self._record)
        frame = pd.DataFrame(rows, columns=columns)
        # A figure that no subgroup has would be a column of None, on which arithmetic fails.
        absent = [column for column in columns if rows and frame[column].isna().all()]
        return frame.astype(dict.fromkeys(absent, float))

    @property
    def periods(self) -> "pd.DataFrame":
        """With `date`, a row for each period, of everyone (with no axis) and of each subgroup."""
        import pandas as pd

        words, sums = ["period", "axis", "group"], ["outcomes", "errors", "prices", "bands"]
        figures = [key for key in Period.model_fields if key not in (*words, *sums)]
        rows = [dict(row) for row in self._record.periods]
        frame = pd.DataFrame(rows, columns=[*words, *figures])
        return frame.astype(dict.fromkeys(figures, float) | {"n": int})

    @property
    def findings(self) -> list[Finding]:
        """Each has a `code`, a `severity` and a `text`."""
        return [Finding(found.code, found.severity, found.text) for found in self._record.findings]

    @property
    def charts(self) -> "dict[str, Figure]":
        """Each chart by its name, as a new Matplotlib figure with its title and names."""
        load_matplotlib()
        from audit.report.charts.figure import draw_figures

        return draw_figures(Renderer(self._record, self._content).context)

    def to_dict(self) -> dict[str, Any]:
        """The stored result."""
        document: dict[str, Any] = json.loads(self._content)
        return document

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report in the format that the suffix names: pdf, html, json, md or csv."""
        target = parse_path(path)
        kind = target.suffix.lower().removeprefix(".")
        if kind not in get_args(Format):
            raise AuditError(
                f"Can't tell a format from {target.name}. "
                "End it in .pdf, .html, .json, .md or .csv."
            )
        output_files.protect(self._inputs, [target])
        self._write({kind: target}, stacklevel=3)
        return target

    def _write(self, targets: dict[str, Path], stacklevel: int) -> None:
        renderer = Renderer(self._record, self._content)
        renderer.write(targets)
        for warning in renderer.warnings:
            warnings.warn(warning, stacklevel=stacklevel)

    def __repr__(self) -> str:
        return f"<audit.Result: {self._record.assessment.headline}>"

    def _repr_html_(self) -> str:
        from audit.report.formats.html import for_notebook

        return for_notebook(ReportContext.of(self._record))


def run(data: Any = None, **options: Any) -> Result:
    """Audit one model.

    `data` is a path, or a pandas, Polars, DuckDB or Spark frame; without it, the bundled example.
    The keywords are the options of `audit run`, such as `cost=(1, 4)` and `group=["region"]`.
    A settings file is read only with `config=`, and reports are written only with `out=`,
    `name=` or `format=`.
    """
    return _result("audit", data, options)


def compare(data: Any = None, **options: Any) -> Result:
    """Compare the models in `score=[...]`. Everything else is as for `run`."""
    return _result("comparison", data, options)


def impact(data: Any = None, **options: Any) -> Result:
    """Compare how often groups are selected, with no outcomes and no costs.

    The keywords are the options of `audit impact`, such as `decision="hired"` and
    `flag_is="favourable"`. Everything else is as for `run`.
    """
    return _result("impact", data, options)


def load(path: str | os.PathLike[str]) -> Result:
    """Open a stored result: a JSON file, or a PDF report."""
    source = parse_path(path)
    file = embedded_result.read_report(source)
    content = embedded_result.result_of(file, source.name)
    return Result(stored.intact(content, source.name), content, [source], file)


def _result(kind: str, data: Any, options: dict[str, Any]) -> Result:
    request = Request.of(data, options, kind)
    targets = request.targets() if any(options.get(key) for key in OUTPUT_KEYS) else {}
    record = pipeline.run_job(request.job)
    result = Result(record, stored.to_bytes(record), request.inputs)
    result._write(targets, stacklevel=4)
    return result
