"""The task of `audit compare`: several models, under the first cost structure."""

import itertools
from typing import Any

from audit.conclude.order import cheapest_first
from audit.conclude.outcomes.comparison import ComparisonConclusion
from audit.conclude.outcomes.model_differences import best_worst_subgroup
from audit.errors import AuditError
from audit.inputs.open_inputs import Opened
from audit.records.schema import Comparison, Difference, Model, PlannedModel
from audit.settings.model import Settings
from audit.settings.named_models import find_champion, name_models
from audit.tasks.criteria import Criteria
from audit.tasks.method import Method
from audit.tasks.outcomes import alternatives, model_pairs
from audit.tasks.outcomes.counted_job import CountedJob
from audit.tasks.outcomes.derive_figures import derive_structure
from audit.tasks.outcomes.remedy_search import RemedySearch
from audit.tasks.task import Job, Task
from audit.totals.plan import Draft


def plan_models(job: Job) -> tuple[PlannedModel, ...]:
    planned = name_models(job.settings, comparing=True)
    if job.previous:
        raise AuditError("--previous is for `audit run`. Audit the chosen model with it.")
    find_champion(job.settings, [model.name for model in planned])
    return planned


def count(job: Job, given: Opened, draft: Draft) -> Comparison:
    counted, names = CountedJob(job, given, draft), [model.name for model in draft.plan.models]
    cases, champion = counted.cases, find_champion(job.settings, names)
    measures = {name: counted.measure(index, 0) for index, name in enumerate(names)}
    searches = {name: RemedySearch(measure) for name, measure in measures.items()}
    pairs, first = model_pairs.pairs(measures, champion), measures[champion]
    overrides = [pair for search in searches.values() for pair in search.to_recount]
    disputes = model_pairs.disputes([(measures[a], measures[b]) for a, b in pairs], overrides)
    models = [Model(model=n, **dict(counted.structure(s, 0))) for n, s in searches.items()]
    for (a, b), sets in zip(pairs, disputes, strict=True):
        sets += model_pairs.estimated_disputes(cases.rows[0], measures[a], measures[b], models[0])
    tried = alternatives.count(cases.rows[0], measures, champion, models[names.index(champion)])
    differences = (
        model_pairs.differences(pair, sets, models[0], first.cost, counted.criteria)
        for pair, sets in zip(pairs, disputes, strict=True)
    )
    folds = (
        model_pairs.folds(name, each, cases.counts(each.model, 0, by_fold=True))
        for name, each in measures.items()
        if cases.plan.fold
    )
    return Comparison(
        **_with_winners(models),
        champion=champion,
        alternatives=alternatives.judge(tried, first.cost) if tried else None,
        folds=tuple(itertools.chain(*folds)),
        differences=tuple(itertools.chain(*differences)),
        **counted.common_fields(list(measures.values())),
    )


def _with_winners(models: list[Model]) -> dict[str, Any]:
    return {
        "models": tuple(models),
        "cheapest": cheapest_first(models)[0].model,
        "best_worst_subgroup": best_worst_subgroup(models),
    }


def derive(record: Comparison, settings: Settings, method: Method) -> Comparison:
    spec, criteria = settings.cost_specs[0], Criteria.of(settings, record.provenance.plan, method)
    models = [
        Model(model=each.model, **dict(derive_structure(each, spec, criteria)))
        for each in record.models
    ]
    first, differences = record.models[0], list[Difference]()
    cost = spec.cost(first.cost)
    for between, found in itertools.groupby(record.differences, lambda each: each.between):
        stored = list(found)
        disputes = [each.disputes for each in stored if each.disputes]
        if disputes or record.format_version > 1:  # only its data can check those of format 1
            stored = list(model_pairs.differences(between, disputes, first, cost, criteria))
        differences += stored
    tried = record.alternatives and alternatives.judge(record.alternatives, cost)
    update = {"differences": tuple(differences), "alternatives": tried}
    return record.model_copy(update=_with_winners(models) | update)


COMPARISON = Task(
    name="outcomes",
    plan_models=plan_models,
    count=count,
    derive=derive,
    conclusion=ComparisonConclusion,
    sections=(
        "models",
        "differences",
        "alternatives",
        "folds",
        "errors",
        "estimated",
        "about",
        "method",
    ),
)
