"""Counting yes-or-no outcomes: in one pass, or more if the first score bins prove too coarse."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from audit.errors import AuditError
from audit.inputs.first_rows import score_range
from audit.inputs.table import Table
from audit.records.schema import Data, PlannedModel, Scores
from audit.stats.costs import Cost
from audit.stats.grids import BINARY, ScoreRange
from audit.tasks.outcomes import score_resolution
from audit.tasks.outcomes.rank_cuts import RankCuts, cut_by_rank, is_crowded
from audit.tasks.outcomes.recount import Recount
from audit.tasks.outcomes.score_resolution import few_scores, separates
from audit.tasks.outcomes.thresholds import LADDER, LADDER_STEP, ThresholdRule
from audit.tasks.task import Job
from audit.text import plural, quoted, series
from audit.totals import person_sums
from audit.totals.column_layout import RowRules
from audit.totals.confusion_tables import EVERYONE, Counts
from audit.totals.counting import Counting
from audit.totals.plan import Draft
from audit.totals.score_bins import Cuts, Grid
from audit.totals.subgroups import NO_SUBGROUPS, Subgroups

EVEN = Cost("", Fraction(0), Fraction(1), Fraction(1), Fraction(0), by_case=True)


class Cases(Counting):
    def __init__(self, tables: Sequence[Table], draft: Draft, job: Job) -> None:
        super().__init__(tables, draft, RowRules.of(job.settings))
        self._settings, self._models = job.settings, range(len(draft.plan.models))
        self._method, self._rank_cuts = job.method, dict[int, RankCuts]()
        self._few = [c and few_scores(self._main, c, False) for c in self._main.scores]
        self._count()
        self.plan = self._settle_plan()

    def counts(self, model: int, cost_spec: int, by_fold: bool = False) -> Counts:
        subgroups = self._folds if by_fold else self.subgroups
        counts = self.tally.counts(model, cost_spec, self._thresholds[model], subgroups)
        is_halved_by_row = counts.test.sums is not None and not self._method.halves_after_count
        has_own_halves = self.has_repeated_people or is_halved_by_row
        coarse = self.rules[model].to_count_at(self._costs)
        return replace(counts, coarse=coarse, half=counts.half if has_own_halves else None)

    @cached_property
    def rows(self) -> list[Recount]:
        """A way to count the test rows again, for each cost structure."""
        repeats = self.has_repeated_people
        return [Recount(self.tally, self.subgroups, i, repeats) for i in range(len(self._costs))]

    def scores(self, model: int) -> Scores | None:
        if not (column := self._main.scores[model]):
            return None
        scores = self.rules[model].everywhere
        low, high = (float(self._main.as_text(column, end)) for end in (scores.low, scores.high))
        return Scores(low=low + 0.0, high=high + 0.0)  # never -0.0

    @cached_property
    def subgroups(self) -> Subgroups:
        shown = self._choose_shown(self._with_test_cases(self._places))
        return shown.by_value() if self._method.sorts_numbers_by_value else shown

    @cached_property
    def _folds(self) -> Subgroups:
        return self._choose_shown(self._with_test_cases([len(self.tally.meanings.axes) - 1]))

    def describe(self, threshold: float | None) -> Data:
        """What became of the rows, and of the columns that the first model's audit left aside."""
        meanings = self.tally.meanings
        is_split = self._main.id and meanings.cases("validation") and not self._row_rules.holdout
        both = person_sums.on_both_sides(self.tally) if is_split else 0
        return self._account_for_rows(self.subgroups, self._notes(), threshold, both)

    def _count(self) -> None:
        cuts = [self._first_cuts(model) for model in self._models]
        has_halves = self._halves_in_query and not self._main.split and len(self._layouts) == 1
        for attempt in itertools.count():
            self.tally = self._tally(cuts, self._row_rules.holdout or (0.5 if has_halves else None))
            self._check_both_classes()
            self._costs = [
                self.tally.cost(index) for index in range(len(self._row_rules.cost_specs))
            ]
            self.rules = [self._with_ranks(model, self._rule(model)) for model in self._models]
            self._thresholds = [self._needed(model) for model in self._models]
            lacks_halves = self._halves_in_query and not (
                has_halves or self.tally.meanings.cases("validation")
            )
            has_halves |= lacks_halves
            coarse = [m for m in self._models if not separates(self.tally, m, self._thresholds[m])]
            if not coarse and not lacks_halves:
                return
            for model in coarse:  # exact edges are slower than a grid, but end the loop
                rule = self.rules[model]
                grid = None if attempt or rule.rank_cuts else Grid.around(*rule.fine_steps())
                cuts[model] = Cuts.at(self._thresholds[model], grid)

    @property
    def _halves_in_query(self) -> bool:
        """True if the test rows can't be halved after the count, as a person's cases can't."""
        is_unequal = bool(self._main.weight or self._main.prices)
        return bool(self._main.id) or (is_unequal and not self._method.halves_after_count)

    def _first_cuts(self, model: int) -> Cuts:
        main, column = self._main, self._main.scores[model]
        guess = (column and score_range(main.table, column, main.notation(column))) or BINARY
        rule = self._make_rule(self._draft.plan.models[model], guess, guess)
        edges = set(
            rule.to_count_at(EVEN if t.columns else t.cost() for t in self._row_rules.cost_specs)
        )
        if not rule.ranks:
            return Cuts.at(edges, None)
        steps = rule.fine_steps()
        ladder = LADDER if steps[2] == LADDER_STEP else ()
        # With a bin for each of a few scores, any threshold can be applied afterwards.
        return Cuts.at([*edges, *(self._few[model] or ladder)], Grid.around(*steps))

    def _make_rule(
        self, model: PlannedModel, scores: ScoreRange, validation: ScoreRange | None
    ) -> ThresholdRule:
        return ThresholdRule(
            fixed=model.threshold,
            given_candidates=self._settings.candidate_values,
            lower_is_flagged=self._settings.lower_is_flagged,
            everywhere=scores,
            validation=validation,
            capacity=self._settings.capacity,
            decided=model.decision is not None,
            rescues=self._method.rescues_candidates,
        )

    def _rule(self, model: int) -> ThresholdRule:
        planned, tally = self._draft.plan.models[model], self.tally
        if planned.score is None:
            return self._with_capacity(self._make_rule(planned, BINARY, None))
        scores = tally.score_range(model) or BINARY
        rule = self._make_rule(planned, scores, tally.score_range(model, "validation"))
        if rule.source is None:
            raise AuditError(
                f"Column {quoted(planned.score)} runs from {scores.low:g} to {scores.high:g}, so "
                "the costs alone give no threshold. Give one with --threshold, give validation "
                "rows to choose it on (--holdout 0.5, --validation or a split column), or name "
                "a column of decisions with --decision."
            )
        return self._with_capacity(rule)

    def _with_capacity(self, rule: ThresholdRule) -> ThresholdRule:
        """Returns the rule with a number of cases turned into a share of the test cases."""
        if not isinstance(rule.capacity, int):
            return rule
        if rule.capacity >= (n := self.tally.meanings.cases("test")):
            raise AuditError(
                f"--capacity {rule.capacity} has room for all {n:,} test cases. Give how many of "
                "those can be flagged, or a share such as 10%, or leave it out."
            )
        return replace(rule, capacity=rule.capacity / n)

    def _with_ranks(self, model: int, rule: ThresholdRule) -> ThresholdRule:
        """Returns the rule with thresholds cut by rank, where they are worth another pass."""
        if not (rule.ranks and self._method.cuts_by_rank):
            return rule
        tally, split = self.tally, "validation" if rule.validation else "test"
        if model not in self._rank_cuts and tally.overall("w", model, split).any():
            edges = rule.round_candidates()
            if rule.needs_ranks or (
                separates(tally, model, edges) and is_crowded(tally, model, split, edges)
            ):
                self._rank_cuts[model] = cut_by_rank(tally, model, split, rule.capacities)
        thresholds, ties = self._rank_cuts.get(model, ((), {}))
        is_listed = isinstance(rule.given_candidates, tuple)
        return replace(rule, rank_cuts=thresholds, ties={} if is_listed else ties)

    def _needed(self, model: int) -> tuple[float, ...]:
        rule, tally, column = self.rules[model], self.tally, self._main.scores[model]
        needed = set(rule.to_count_at(self._costs))
        if column and rule.ranks:
            needed.update(rule.fine_candidates(), (tie.beyond for tie in rule.ties.values()))
            lows = tally.overall("low", model)
            if self._few[model] and (lows < tally.overall("high", model)).any():
                self._few[model] = few_scores(self._main, column, whole=True)
            few = {*(self._few[model] or ()), *np.unique(lows).tolist()}
            if self._few[model] and len(few) <= 2 * score_resolution.MOST_DISTINCT:
                needed |= few
            else:
                needed = score_resolution.add_auc_edges(tally, model, needed)
        return score_resolution.in_order(self._main, needed)

    def _check_both_classes(self) -> None:
        tally, table = self.tally, self._main.table
        cells = [cell for cell in tally.meanings.complete(0) if cell.split == "test"]
        kinds = {tally.meanings.classes[cell.label] for cell in cells if cell.n}
        if self._main.label and len(kinds) < 2:
            raise AuditError(
                f"Column {quoted(table.header[self._main.label])} of {table.name} has no "
                f"{'negative' if 1 in kinds else 'positive'} case among its "
                f"{tally.meanings.cases('test'):,} test rows. An audit needs both kinds; check the "
                "split, or add test rows."
            )
        if self._main.weight and not tally.total("w", NO_SUBGROUPS)[EVERYONE].all():
            raise AuditError(
                f"Column {quoted(table.header[self._main.weight])} of {table.name} is 0 for all "
                "positive or all negative test cases. An audit needs both kinds; check --weight."
            )

    def _left_out_reach(self, model: int, scores: Scores, threshold: float) -> bool:
        """True if cases with no outcome have scores on the threshold's other side."""
        part = self.tally.main
        is_scored = part.entries(lambda c: c.variant == model and c.split == "test" and not c.state)
        low, high = (part.found.amounts[end][is_scored] for end in ("low", "high"))
        return bool(min(low.min(), scores.low) <= threshold <= max(high.max(), scores.high))

    def _notes(self) -> Iterator[str]:
        for model, planned in enumerate(self.plan.models):
            scores, fixed = self.scores(model), planned.threshold
            if scores and fixed is not None and not scores.low <= fixed <= scores.high:
                if self._left_out_reach(model, scores, fixed):
                    continue
                yield (
                    f"The threshold, {fixed:g}, is outside the scores in column "
                    f"{quoted(planned.name)}, which run from {scores.low:g} to {scores.high:g}, so "
                    "every case gets the same decision. Give --threshold on the scale of the "
                    "scores."
                )
        yield from self._reading_notes(self.subgroups)
        every = self.tally.meanings.subgroups(self._places)
        test, cases, validation = (
            np.asarray(self.tally.total(name, every, split)[1:].any(axis=1))
            for split, name in [("test", "w"), ("test", "n"), ("validation", "n")]
        )
        has_a_case = (self.tally.total("n", every)[1:] > 0.999).any(axis=1)
        for why, left_out in [
            ("validation rows but no test rows", validation & ~cases),
            ("only test rows of weight 0", cases & ~test),
            ("counts that come to less than one case of each label", test & ~has_a_case),
        ]:
            names = [quoted(" ".join(n.key)) for n in itertools.compress(every.named, left_out)]
            if names and self._row_rules.merge_below:  # such a group is small, and so not named
                yield f"Left out for having {why}: {plural(len(names), 'subgroup')}."
            elif names:
                yield f"Left out for having {why}: {series(names, 8)}."
