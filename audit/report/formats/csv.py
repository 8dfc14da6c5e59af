"""The subgroups as flat rows: for CSV, and for the data frame that Python users get."""

import csv
import io
from collections.abc import Mapping
from typing import Any

from audit.records.schema import AnyRecord, Audit, Impact, Named, Rates
from audit.report.formats import Source
from audit.text import printable


def _under(parent: str, prefix: str, fields: str) -> dict[str, tuple[str, ...]]:
    return {prefix + field: (*parent.split(), field) for field in fields.split()}


# Each column's path in a subgroup. New columns go last, so that no column changes its place.
FIRST = {
    **_under(
        "",
        "",
        "axis group n tp fp fn tn flagged_share cost baseline baseline_policy gain efficiency "
        "gain_low gain_high p_below p_adjusted evidence rows_to_settle counted own_threshold "
        "own_cost extra impact_ratio reasons",
    ),
    **_under("break_even", "break_even_", "low high"),
    **{rate: ("rates", rate, "value") for rate in Rates.model_fields if rate != "flagged_share"},
}
LAST = {
    **_under(
        "",
        "",
        "people effective_n near_baseline protected shared_cost auc auc_low auc_high mean_score",
    ),
    **_under("calibration", "", "miscalibrated"),
    **_under("unequal", "unequal_", "error rate rest_rate excess p_adjusted confirmed favoured"),
}
IMPACT = {
    **_under(
        "",
        "",
        "axis group n selected rate rate_low rate_high impact_ratio ratio_low ratio_high "
        "shortfall p_adjusted confirmed counted excluded protected",
    ),
    **_under("within", "within_", "ratio low high p p_adjusted confirmed"),
}


def table(record: AnyRecord) -> tuple[list[str], list[list[Any]]]:
    """Column names, and a row for each subgroup under each cost structure or model."""
    if isinstance(record, Impact):
        return list(IMPACT), [_values(subgroup, IMPACT) for subgroup in record.subgroups]
    if isinstance(record, Audit):
        whose, parts = "structure", {structure.name: structure for structure in record.structures}
    else:
        whose, parts = "model", {model.model: model for model in record.models}
    rows = [
        [*_values(subgroup, FIRST), part, *_values(subgroup, LAST)]
        for part, structure in parts.items()
        for subgroup in structure.subgroups
    ]
    return [*FIRST, whose, *LAST], rows


def _values(subgroup: Named, columns: Mapping[str, tuple[str, ...]]) -> list[Any]:
    values = []
    for path in columns.values():
        value: Any = subgroup
        for field in path:
            value = None if value is None else getattr(value, field)
        values.append(" ".join(value) if isinstance(value, tuple) else value)
    return values


def render(source: Source) -> bytes:
    columns, rows = table(source.record)
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows(
        [_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return buffer.getvalue().encode("utf-8-sig")  # Excel needs the mark to see UTF-8


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
