"""A job with outcomes, counted: what an audit and a comparison share."""

import hashlib
from dataclasses import replace
from typing import Any

from audit.errors import AuditError
from audit.inputs.open_inputs import Opened
from audit.records.schema import Search, Structure, Withheld
from audit.tasks.checks import missing_outcomes, outcome_as_group, outcome_jump
from audit.tasks.checks.all_checks import count_rows
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes.counting import Cases
from audit.tasks.outcomes.derive_figures import derive_structure
from audit.tasks.outcomes.estimated_groups import EstimatedGroups
from audit.tasks.outcomes.measure_model import Measure
from audit.tasks.outcomes.remedy_search import RemedySearch, trade_off
from audit.tasks.task import Job, common_fields
from audit.text import fold
from audit.totals.chance_sums import withhold
from audit.totals.plan import Draft, mentioned
from audit.totals.subgroups import Subgroups


class CountedJob:
    def __init__(self, job: Job, given: Opened, draft: Draft) -> None:
        self.job, self.given, self.settings = job, given, job.settings
        self.cases = Cases(given.tables, draft, job)
        self._withheld: list[Withheld] = []  # of estimated groups
        self.criteria = Criteria.of(job.settings, self.cases.plan, job.method)
        if job.method.checks_data and draft.unnamed:
            found = self._outcome_axes(0, self.cases.unpooled())
            unwanted = {axis for axis in found if fold(axis) not in mentioned(job.settings)}
            self.cases.drop_default_axes(unwanted, outcome_as_group.REASON)

    def _outcome_axes(self, cost_spec: int, subgroups: Subgroups) -> frozenset[str]:
        stakes = self.cases.tally.stakes(cost_spec, subgroups)[1:]
        sizes = self.cases.sizes(subgroups)
        return outcome_as_group.find_axes(subgroups.named, sizes, stakes, self.criteria)

    def _criteria(self, cost_spec: int) -> Criteria:
        if not self.job.method.checks_data:
            return self.criteria
        axes = self._outcome_axes(cost_spec, self.cases.subgroups)
        return replace(self.criteria, outcome_axes=axes)

    def measure(self, model: int, cost_spec: int) -> Measure:
        cases = self.cases
        counts, rows = cases.counts(model, cost_spec), cases.rows[cost_spec]
        rule = cases.rules[model]
        must_choose = rule.source == "validation" or rows.has_repeated_people
        is_weightless = cases.tally.meanings.cases("validation") and not counts.has_validation
        if is_weightless and (must_choose or self.settings.discover):
            raise AuditError(
                "The validation rows all have a weight of 0, so nothing can be chosen on them. "
                "Give them weights, or leave them out."
            )
        rule = rule.prefer_fine(counts) if self.job.method.cuts_by_rank else rule
        return Measure(model, counts, rule, rows, self._criteria(cost_spec))

    def structure(
        self, search: RemedySearch, cost_spec: int, pockets: Search | None = None
    ) -> Structure:
        cases, spec = self.cases, self.settings.cost_specs[cost_spec]
        measure, remedies = search.audited, search.found()
        found = measure.structure(cases.scores(measure.model), remedies=remedies, search=pockets)
        if found.capacity and isinstance(room := self.settings.capacity, int):
            capacity = found.capacity.model_copy(update={"cases": room})
            found = found.model_copy(update={"capacity": capacity})
        if cases.plan.estimated:
            groups = EstimatedGroups(search, cases.rows[cost_spec], found)
            found = groups.added(spec, self.settings.merge_below or 0)
            self._withheld = self._withheld or withhold(groups.every, self.settings.merge_below)
        if self.job.method.checks_data:
            near, threshold = outcome_jump.count(measure), measure.decisions.threshold
            missing = missing_outcomes.count(cases.tally, cases.subgroups, measure.model, threshold)
            found = found.model_copy(update={"near_threshold": near, "missing": missing})
        derived = derive_structure(found, spec, self.criteria)
        return derived.model_copy(update={"trade_off": trade_off(measure, derived)})

    def common_fields(self, measures: list[Measure]) -> dict[str, Any]:
        job, data = self.job, self.cases.describe(measures[0].decisions.threshold)
        digest = hashlib.sha256()
        for counts in (measure.as_scored for measure in measures):
            digest.update(repr([subgroup.key for subgroup in counts.subgroups]).encode())
            for bins in (counts.test, counts.validation):
                digest.update(counts.coarsely(bins.cases).astype("<i8").tobytes())
        common = common_fields(job, self.given, self.cases.plan, data, digest.hexdigest())
        checks = count_rows(self.cases.tally, self.cases.plan) if job.method.checks_data else None
        withheld = (*self.cases.subgroups.withheld, *self._withheld)
        return common | {"withheld": withheld, "checks": checks}
