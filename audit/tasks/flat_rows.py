"""Each task's subgroups as flat rows: for CSV, and for the data frame that Python users get."""

from collections.abc import Mapping
from typing import Any

from audit.records.schema import AmountAudit, AmountImpact, AnyRecord, Audit, Impact, Named, Rates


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
    **_under("scaled", "scaled_", "gain false_positive_rate true_positive_rate"),
}
CONTROLLED = _under("controlled", "controlled_", "odds_ratio low high gap gap_left confirmed")
IMPACT = {
    **_under(
        "",
        "",
        "axis group n selected rate rate_low rate_high impact_ratio ratio_low ratio_high "
        "shortfall p_adjusted confirmed counted excluded protected",
    ),
    **_under("within", "within_", "ratio low high p p_adjusted confirmed"),
    **_under("scaled", "scaled_", "rate impact_ratio"),
    **CONTROLLED,
}
AMOUNT_GAPS = {
    **_under(
        "",
        "",
        "axis group n mean difference low high standardised p_adjusted confirmed counted protected",
    ),
    **_under("scaled", "scaled_", "mean standardised"),
    **CONTROLLED,
}
AMOUNTS = {
    **_under(
        "",
        "",
        "axis group n people cost baseline baseline_value gain gain_low gain_high p_adjusted "
        "evidence near_baseline mostly_zero counted protected bias mean_error lean",
    ),
    **_under("uneven", "uneven_", "rest_lean low high p_adjusted confirmed is_echo"),
}


def table(record: AnyRecord) -> tuple[list[str], list[list[Any]]]:
    """Column names, and a row for each subgroup under each cost structure or model."""
    if isinstance(record, Impact):
        return list(IMPACT), [_values(subgroup, IMPACT) for subgroup in record.subgroups]
    if isinstance(record, AmountImpact):
        return list(AMOUNT_GAPS), [_values(subgroup, AMOUNT_GAPS) for subgroup in record.subgroups]
    if isinstance(record, AmountAudit):
        each = ((part, subgroup) for part in record.structures for subgroup in part.subgroups)
        rows = [[*_values(subgroup, AMOUNTS), part.name, part.model] for part, subgroup in each]
        return [*AMOUNTS, "structure", "model"], rows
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
