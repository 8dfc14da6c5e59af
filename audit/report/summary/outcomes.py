"""Page one of an audit or a comparison: its questions, its chart and its table."""

from collections.abc import Collection, Sequence
from functools import partial

from audit.conclude import order
from audit.conclude.certainty import certainty
from audit.conclude.outcomes.situation import Situation
from audit.records.schema import Comparison, Error, Figures, Finding, Rate, Shift
from audit.report import numbers
from audit.report.context import ReportContext
from audit.report.summary import page_fit
from audit.report.summary.chart_layout import Bar, Chart, ChartRow, Heading, Point, Tone
from audit.report.summary.parts import MOST_IN_A_TABLE, Question, TextTable, ask, in_doubt
from audit.report.summary.time_question import Cells
from audit.text import printable, shorten

FURTHER = {
    "low_impact_ratio",
    "miscalibrated",
    "other_costs",
    "own_thresholds",
    "best_worst_subgroup",
}
QUESTIONS = ("overall", "subgroups", "errors")
UNJUDGED = ("too_small", "not_judged", "cases_missing")
FEWEST_AT_RISK, MOST_UNJUDGED, MOST_MODELS = 10, 6, 10
MOST_NAMED, LONGEST_SECTION = 4, 16
BOTH_ERRORS: tuple[Error, Error] = ("false_alarm", "miss")
NUMERIC = [False, True, True, True, True, False, True, True]


def is_note(finding: Finding) -> bool:
    return finding.severity == "caveat" or finding.code == "small_subgroups"


def marked(context: ReportContext) -> list[str]:
    pockets = map(context.say.phrases.cases_in, context.case.lead.discovered)
    return [*map(context.names.name, context.case.subgroups_of()), *pockets]


def questions(context: ReportContext) -> list[Question]:
    record, case, say = context.record, context.case, context.say
    if record.assessment.mistakes:
        return [ask(say, "why_a_mistake"), ask(say, "as_run")]
    own = [ask(say, name, case.answers[name], case.is_moot(name)) for name in QUESTIONS]
    if case.is_over_capacity:  # they rest on flags that can't be acted on
        own = in_doubt(say, own)
    own += [ask(say, "capacity", case.answers["capacity"])] if "capacity" in case.answers else []
    own += [ask(say, "estimated", case.answers.get("estimated"))] if case.estimated else []
    if isinstance(record, Comparison):
        own += [ask(say, "alternative")] if record.alternatives else []
        has_switch = any(found.code == "worse_off" for found in record.findings)
        return [ask(say, "cheapest"), *([ask(say, "worse_off")] if has_switch else []), *own]
    own.append(Question(say.answers.asks_help(), context.word("help", record.assessment.help)))
    own += [ask(say, "changes", case.answers.get("changes"))] if case.changes else []
    return own


def chart(context: ReportContext, most: int) -> Chart:
    if isinstance(context.record, Comparison):
        return _chart_of_models(context, context.record)
    if len(context.case.lead.subgroups) == most + 1:  # to say that one is left out takes a row
        most += 1
    return page_fit.fullest(partial(_chart_of_subgroups, context), most)


def _chart_of_subgroups(context: ReportContext, most: int) -> Chart:
    """Everyone, then those that the text names and the largest."""
    case: Situation = context.case
    lead, names, words = case.lead, context.names, context.say.overview
    named = case.subgroups_of() + [gap.rival for gap in case.gaps[:1] if gap.rival] + case.below[:4]
    named += [gap.subgroup for gap in case.other_gaps[:1]]  # which the caution names
    named += case.with_certainty("better")[:MOST_NAMED]  # which the title counts
    shown = order.most_telling(
        lead.subgroups, named, most if lead.counted else min(most, MOST_UNJUDGED)
    )
    losing = {subgroup.key for subgroup in case.losses}
    uneven = [(gap.subgroup.key, gap.test.error) for gap in (*case.gaps, *case.other_gaps)]
    rows = [_row(context, "", words.everyone(), lead.overall, lead.overall.gain_high < 0)]
    for s in shown:
        errors = [error for key, error in uneven if key == s.key]
        rows.append(_row(context, names.axis(s), names.group(s), s, s.key in losing, errors))
    for pocket in lead.discovered[:2]:
        rows.append(
            _row(context, words.found(), context.say.phrases.together(pocket), pocket, True)
        )
    keys = {key for key, _ in uneven}
    note = words.note(shown, [subgroup for subgroup in shown if subgroup.key in keys])
    return _chart(context, words.title(), rows, note)


def _chart_of_models(context: ReportContext, record: Comparison) -> Chart:
    ranked, words = order.cheapest_first(record.models), context.say.overview
    kept = {record.champion, *(model.model for model in ranked[: MOST_MODELS - 1])}
    shown = ranked if len(ranked) <= MOST_MODELS else [m for m in ranked if m.model in kept]
    rows = [_row(context, "", m.model, m.overall, m.overall.gain_high < 0) for m in shown]
    case, section = context.case, shorten(record.cheapest, LONGEST_SECTION)
    named = {s.key: s for s in (*case.subgroups_of()[:MOST_NAMED], *case.worse_off()[:MOST_NAMED])}
    for key, s in named.items():  # the chart shows every group that the text names
        errors = [gap.test.error for gap in case.gaps if gap.subgroup.key == key]
        name = context.names.name(s, quotes=False)
        rows.append(_row(context, section, name, s, s in case.losses, errors))
    uneven = [gap.subgroup for gap in case.gaps if gap.subgroup.key in named]
    return _chart(context, words.title_of_models(), rows, words.note_of_models(len(shown), uneven))


def _chart(context: ReportContext, title: str, rows: Sequence[ChartRow], note: str) -> Chart:
    words = context.say.overview
    bars = [Heading(words.wronged(error), words.of_those(error)) for error in BOTH_ERRORS]
    return Chart(title, Heading(words.saving(), words.saving_unit()), bars, rows, note)


def _row(
    context: ReportContext,
    section: str,
    name: str,
    figures: Figures,
    loses: bool,
    uneven: Collection[Error] = (),
) -> ChartRow:
    scale, judged = context.fmt.scale, certainty(figures) not in UNJUDGED
    point = Point(figures.gain * scale, figures.gain_low * scale, figures.gain_high * scale)
    tone: Tone = "bad" if loses else "unsure" if judged else "faint"
    is_doubted = context.case.in_doubt or context.case.is_over_capacity
    if not loses and certainty(figures) == "better" and not is_doubted:
        tone = "good"
    bars, is_estimated = [], getattr(figures, "scaled", None)
    for error in BOTH_ERRORS:
        bar = _bar(context, figures.rate_of(error), _has_rates(figures), error in uneven)
        # Counts stand where the text may quote them, and where there is no share.
        quoted = (bar.marked and error == context.case.error) or not section or bar.share is None
        bars.append(bar if quoted and not (is_estimated and bar.share) else bar._replace(counts=""))
    verdict = context.say.phrases.how_sure(figures)
    return ChartRow(section, name, figures.n, point if judged else None, verdict, tone, bars)


def row_since(context: ReportContext, shift: Shift) -> Cells | None:
    if shift.measure != "cost":
        return None
    ends = (shift.after, shift.low or 0, shift.high or 0)
    bars = [Bar("", shift.moved[error].after) for error in BOTH_ERRORS]
    return Point(*(end * context.fmt.scale for end in ends)), context.say.time.verdict(shift), bars


def _has_rates(figures: Figures) -> bool:
    return certainty(figures) not in ("too_small", "cases_missing")


def _bar(context: ReportContext, rate: Rate | None, judged: bool, marked: bool = False) -> Bar:
    if rate is None:
        return Bar("–", None)
    counts = f"{numbers.brief(rate.count)}/{numbers.brief(rate.of)}"
    weighted = context.settings.weight is not None
    if rate.of < FEWEST_AT_RISK or not judged:
        return Bar(context.say.overview.too_few() if weighted else counts, None, marked)
    return Bar("" if weighted else counts, rate.value, marked)


def table(context: ReportContext) -> TextTable:
    record, lead, words = context.record, context.case.lead, context.say.overview
    if isinstance(record, Comparison):
        heads, left_out = ["model", "threshold"], 0
        sets = [
            (printable(m.model), numbers.threshold(m.threshold.value), m.overall)
            for m in record.models
        ]
    else:
        named = context.case.subgroups_of() + order.worst_first(lead)
        shown = order.most_telling(lead.subgroups, named, MOST_IN_A_TABLE, largest=0)
        heads, left_out = ["subgroup", "n"], len(lead.subgroups) - len(shown)
        sets = [(words.everyone(), f"{lead.overall.n:,}", lead.overall)]
        sets += [(context.names.name(s), f"{s.n:,}", s) for s in shown]
    header = [*map(words.column, [*heads, "cost", "baseline", "gain", "how_sure"])]
    rows = [[name, second, *_cells(context, figures)] for name, second, figures in sets]
    note = words.table_note(len(rows) - 1, left_out)
    return TextTable([*header, *map(words.wronged, BOTH_ERRORS)], NUMERIC, rows, note)


def _cells(context: ReportContext, figures: Figures) -> list[str]:
    judged, per_case = _has_rates(figures), context.fmt.per_case
    bars = (_bar(context, figures.rate_of(error), judged) for error in BOTH_ERRORS)
    return [
        per_case(figures.cost),
        per_case(figures.baseline),
        per_case(figures.gain, signed=True),
        context.say.phrases.how_sure(figures),
        *(bar.counts if bar.share is None else numbers.percent(bar.share) for bar in bars),
    ]
