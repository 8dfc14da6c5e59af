"""The answer and the findings of an impact report under method 2."""

from collections.abc import Iterator

from audit.conclude.certainty import is_similar, is_under, like_with_like
from audit.conclude.statements import finding
from audit.conclude.status import Rules
from audit.records.legacy.findings import unused_columns
from audit.records.schema import Finding, Impact, ImpactSubgroup

CODES = {
    (True, True): "low_impact_ratio",
    (True, False): "unconfirmed_low_ratio",
    (False, True): "unequal_rates",
}


def rules(record: Impact) -> Rules:
    judged = record.judged
    alike = [subgroup.within for subgroup in judged if subgroup.within]
    yield "under_four_fifths", "concern", any(is_under(s.impact_ratio) for s in judged)
    yield "difference", "concern", any(subgroup.confirmed for subgroup in judged)
    yield "within", "concern", any(each.confirmed or is_under(each.ratio) for each in alike)
    yield "too_few_groups", "unknown", not judged
    axes = {each.axis for some in (record.axes, record.unknown, record.withheld) for each in some}
    clear = [s for s in judged if is_similar(s.ratio_low, s.ratio_high)]
    held = (sum(s.n for s in clear if s.axis == axis) for axis in axes)
    yield "covered", "ok", all(n >= 0.9 * record.overall.n for n in held)


def _has_gap(subgroup: ImpactSubgroup) -> bool:
    return subgroup.confirmed or is_under(subgroup.impact_ratio)


def _rank(s: ImpactSubgroup) -> tuple[bool, bool, bool, bool, float]:
    is_sure = s.confirmed or bool(s.within and s.within.confirmed)
    is_gone, is_small = like_with_like(s) == "gone", not is_under(s.impact_ratio)
    return not is_sure, is_gone, not s.protected, is_small, -(s.shortfall or 0)


def _code_within(subgroup: ImpactSubgroup) -> str | None:
    view, within = like_with_like(subgroup), subgroup.within
    if view == "gone" and within:
        is_turned = ((within.ratio or 0) - 1) * ((subgroup.impact_ratio or 0) - 1) < 0
        return "reversal" if is_turned else "no_gap_within"
    return {"remains": "gap_within", "hidden": "gap_within", "reversed": "reversal"}.get(view or "")


def find(record: Impact) -> Iterator[Finding]:
    marked = [s for s in record.judged if _has_gap(s) or like_with_like(s) == "hidden"]
    marked.sort(key=_rank)
    for kind, code in CODES.items():
        if found := [s for s in marked if (is_under(s.impact_ratio), s.confirmed) == kind]:
            ratio, shortfall = found[0].impact_ratio, found[0].shortfall
            yield finding(code, "warning", found, impact_ratio=ratio, shortfall=shortfall)
    for code in filter(None, dict.fromkeys(map(_code_within, marked))):
        found = [s for s in marked if _code_within(s) == code]
        ratio, within = found[0].impact_ratio, found[0].within.ratio if found[0].within else None
        yield finding(code, "warning", found, impact_ratio=ratio, within_ratio=within)
    if not record.judged:
        yield finding("too_few_groups", "warning")
    elif record.assessment.answers["impact"] == "unknown":
        yield finding("unsettled", "warning")
    elif not any(map(_has_gap, record.judged)):
        yield finding("no_low_ratio", "info")
    if small := [s for s in record.subgroups if s.n < 5]:
        yield finding("small_subgroups", "warning", small, subgroups_shown=len(small))
    if record.overall.selected == record.overall.n:
        yield finding("everybody_selected", "caveat")
    if record.unknown:
        yield finding("unknown_groups", "caveat", n=record.unknown[0].n)
    if excluded := [s for s in record.subgroups if s.excluded]:
        yield finding("excluded_groups", "caveat", excluded)
    if dropped := record.data.dropped_rows:
        yield finding(
            "dropped_rows", "caveat", n=dropped, share=dropped / (record.overall.n + dropped)
        )
    if record.set_aside:
        yield finding("not_applied", "caveat")
    yield finding("no_outcomes", "caveat")
    yield from unused_columns(record.data)
