"""`--discover`: finding pockets of loss in a sample of rows, and counting them on other rows."""

from collections.abc import Sequence

from audit.records.schema import CountedPocket, Search
from audit.records.schema.subgroup_keys import only_name
from audit.tasks.outcomes.counting import Cases
from audit.tasks.outcomes.measure_model import Measure
from audit.tasks.outcomes.pockets import search
from audit.tasks.outcomes.pockets.conditions import SearchColumn
from audit.tasks.outcomes.pockets.count_pockets import count_pockets
from audit.tasks.outcomes.pockets.search_sample import SearchSample
from audit.tasks.outcomes.pockets.searched_columns import Wanted, choose_columns
from audit.tasks.outcomes.recount import Recount

__all__ = ["Wanted", "searches"]


def searches(
    cases: Cases, wanted: Wanted | None, measures: Sequence[Measure]
) -> list[Search | None]:
    """One search for each cost structure in `measures`, or None for each without --discover."""
    if wanted is None:
        return [None] * len(measures)
    least = max(measures[0].criteria.min_n, cases.tally.layout.row_rules.merge_below or 0, 1)
    sample = SearchSample(cases, wanted.names, [measure.decisions for measure in measures])
    columns, passed_over = choose_columns(wanted, sample, least)
    return [
        Search(
            columns=tuple(column.name for column in columns),
            passed_over=passed_over,
            chosen_on="half" if sample.is_half else "validation",
            searched=int(outcomes.cases.sum()),
            chosen=_find_pockets(sample, columns, outcomes, recount, measure, least),
        )
        for outcomes, recount, measure in zip(sample.outcomes, cases.rows, measures, strict=True)
    ]


def _find_pockets(
    sample: SearchSample,
    columns: list[SearchColumn],
    outcomes: search.Outcomes,
    recount: Recount,
    measure: Measure,
    least: int,
) -> tuple[CountedPocket, ...]:
    """The pockets that the sample suggests and that hold `least` test cases or more."""
    judging = measure.sets[0].n / (2 if sample.is_half else 1)
    least_searched = least * int(outcomes.cases.sum()) / judging  # the same share of the sample
    has_capacity = measure.rule.capacity is not None
    choices = search.choose(columns, outcomes, least_searched, has_capacity, sample.named)
    counts = count_pockets(recount, measure, [choice.conditions for choice in choices], sample)
    names = measure.counts.subgroups
    return tuple(
        CountedPocket(
            **dict(found),
            conditions=choice.conditions,
            repeats=tuple(only_name(names[place - 1]) for place in choice.repeats if place),
            repeats_overall=0 in choice.repeats,
        )
        for choice, found in zip(choices, counts, strict=True)
        if found and (found.people or found.n) >= least
    )
