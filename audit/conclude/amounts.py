"""The conclusion of an audit of amounts. Its sentences are in templates/messages/amounts."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from audit.conclude import data_findings, order, policy
from audit.conclude.advice import Reservations
from audit.conclude.certainty import is_solid_loss, leans
from audit.conclude.conclusion import Conclusion
from audit.conclude.outcomes.answers import MUCH_SAVING, SOME_SAVING
from audit.conclude.statements import MOST_STEPS, finding, say
from audit.conclude.status import MOST, Rules, answered, hidden_pools
from audit.records.schema import (
    Adjustment,
    AmountAudit,
    AmountStructure,
    AmountSubgroup,
    Assessment,
    Finding,
    Statement,
    Verdict,
)
from audit.settings.model import Settings

WORTH_TELLING = 0.02  # of the baseline's cost


class AmountsConclusion(Conclusion[AmountAudit]):
    def __init__(self, record: AmountAudit, settings: Settings) -> None:
        super().__init__(record, settings)
        self.applies_policy = not record.champion

    @property
    def kept(self) -> int:
        return self.lead.overall.n

    @cached_property
    def lead(self) -> AmountStructure:
        return self.record.lead

    @cached_property
    def ranked(self) -> list[AmountSubgroup]:
        return sorted(self.lead.counted, key=lambda s: order.loss_rank(s, self.lead))

    @property
    def below(self) -> list[AmountSubgroup]:
        return [subgroup for subgroup in self.ranked if subgroup.is_below]

    @property
    def losses(self) -> list[AmountSubgroup]:
        return list(filter(is_solid_loss, self.ranked))

    @property
    def unhelped(self) -> list[AmountSubgroup]:
        """Those for which the model is shown to be about as good as one amount."""
        return [s for s in self.ranked if s.near_baseline and not is_solid_loss(s)]

    @cached_property
    def leaning(self) -> list[AmountSubgroup]:
        return sorted(filter(leans, self.lead.subgroups), key=order.lean_rank)

    @property
    def worse_off(self) -> list[AmountSubgroup]:
        """In a comparison, those that a switch to the cheapest model would clearly cost."""
        dearer = {(s.axis, s.group) for s in self.lead.switches if s.evidence == "confirmed_below"}
        return [subgroup for subgroup in self.ranked if subgroup.key in dearer]

    @property
    def remedy(self) -> Adjustment | None:
        """Where it clearly saves something."""
        found, least = self.lead.remedy, WORTH_TELLING * self.lead.overall.baseline
        return found if found and found.gain_low > 0 and found.gain > least else None

    def answer(self) -> Assessment:
        questions = {
            "overall": self._overall(),
            "subgroups": self._groups(),
            "errors": self._lean(),
        }
        if self.worse_off:
            questions["worse_off"] = iter([("worse_off", "concern", True)])
        return answered(questions)

    def _overall(self) -> Rules:
        overall = self.lead.overall
        saved = self.remedy.gain if self.remedy else -1
        yield "mostly_zero", "unknown", overall.evidence == "not_judged"
        yield "loses", "problem", overall.gain_high < 0
        yield "same_as_baseline", "problem", overall.is_baseline
        yield "remedy_saves_much", "problem", saved >= MUCH_SAVING * overall.baseline
        yield "near_baseline", "concern", overall.near_baseline
        yield "remedy_saves", "concern", saved >= SOME_SAVING * overall.baseline
        yield "above", "ok", overall.gain_low > 0

    def _groups(self) -> Rules:
        subgroups = self.lead.subgroups
        yield "confirmed_loss", "problem", any(map(order.is_problem, self.losses))
        yield "some_loss", "concern", bool(self.losses)
        yield "no_help", "concern", bool(self.unhelped)
        yield "withheld", "unknown", bool(hidden_pools(self.record))
        yield "too_few_groups", "unknown", not self._compared(subgroups)
        yield "covered", "ok", self._hold_most(subgroups, lambda s: s.evidence == "above")
        yield "mostly_zero", "unknown", any(s.evidence == "not_judged" for s in subgroups)

    def _lean(self) -> Rules:
        watched = self._compared(order.watched(self.lead.subgroups))

        def is_close(own: AmountSubgroup) -> bool:  # a reference is close if the others all are
            tests = [s.uneven for s in watched if s.axis == own.axis and s.uneven]
            if any(test.reference == own.group for test in tests):
                return all(test.close for test in tests)
            return bool(own.uneven and own.uneven.close)

        yield "uneven", "concern", bool(self.leaning)
        yield "too_few_groups", "unknown", not watched
        yield "close", "ok", self._hold_most(watched, is_close)

    @staticmethod
    def _compared(subgroups: Sequence[AmountSubgroup]) -> list[AmountSubgroup]:
        """Those on axes with several subgroups, if any axis has two that are counted."""
        every = Counter(s.axis for s in subgroups)
        counted = [s.axis for s in subgroups if s.counted]
        can_compare = len(set(counted)) < len(counted)
        return [s for s in subgroups if every[s.axis] > 1 and can_compare]

    def _hold_most(
        self, subgroups: Sequence[AmountSubgroup], is_good: Callable[[AmountSubgroup], bool]
    ) -> bool:
        held = dict.fromkeys((subgroup.axis for subgroup in subgroups), 0.0)
        for subgroup in filter(is_good, subgroups):
            held[subgroup.axis] += subgroup.weight.total
        return min(held.values(), default=0) >= MOST * self.lead.overall.weight.total

    def apply_policy(self) -> Verdict | None:
        return None if self.record.champion else policy.judge_amounts(self.record, self.settings)

    @cached_property
    def faults(self) -> list[tuple[str, list[AmountSubgroup]]]:
        """Each kind that was found, by its code, with its subgroups. The gravest is first."""
        found = {
            "below_baseline": self.losses,
            "uneven_lean": self.leaning,
            "no_help": self.unhelped,
            "worse_off": self.worse_off,
        }
        kinds = [(code, groups) for code, groups in found.items() if groups]

        def rank(kind: tuple[str, list[AmountSubgroup]]) -> tuple[bool, ...]:
            first, is_lean = kind[1][0], kind[0] == "uneven_lean"
            is_problem = kind[0] == "below_baseline" and order.is_problem(first)
            return not is_problem, is_lean and order.is_unknown_group(first), not first.protected

        return sorted(kinds, key=rank)

    def mark(self) -> list[AmountSubgroup]:
        return list({s.key: s for _, groups in self.faults for s in groups}.values())

    def find(self) -> Iterator[Finding]:
        record, grounds = self.record, self.record.assessment.grounds
        if (answer := record.assessment.answers["overall"]) != "ok":
            code = "mostly_zero" if grounds["overall"] == "mostly_zero" else "overall"
            yield finding(code, "critical" if answer == "problem" else "warning")
        for code, groups in self.faults:
            is_grave = code == "below_baseline" and order.is_problem(groups[0])
            yield finding(code, "critical" if is_grave else "warning", groups)
        if self.remedy:
            yield finding("adjustment_remedy", "info", value=self.remedy.value)
        yield from data_findings.withheld(record)
        left = data_findings.left_aside(record.data, self.kept)
        yield from (each for each in left if each.code != "unused_decision")

    def reservations(self) -> Reservations:
        has_rules = bool(self.settings.policy.model_dump(exclude_defaults=True))
        yield "audit_in_full", bool(self.record.champion) and has_rules

    def summarise(self) -> Iterator[Statement]:
        answers, grounds = self.record.assessment.answers, self.record.assessment.grounds
        is_problem = answers["subgroups"] == "problem" and grounds["overall"] != "same_as_baseline"
        leads = answers["overall"] == "problem" and not (is_problem and self._is_local())
        if self.faults and not leads and grounds["overall"] != "near_baseline":
            code, groups = self.faults[0]
            yield from (say(code, groups), say(f"{code}_detail", groups))
        elif answers["overall"] != "ok":
            yield from (say(grounds["overall"]), say("overall_detail"))
        elif "unknown" in (answers["subgroups"], answers["errors"]):
            yield from (say("open_for_groups"), say("overall_detail"))
        else:
            yield from (say("sound"), say("overall_detail"))

    def _is_local(self) -> bool:
        """True if the model clearly helps some subgroup of the axis on which it loses most."""
        return any(s.axis == self.losses[0].axis and s.evidence == "above" for s in self.ranked)

    def plan_steps(self) -> list[Statement]:
        answers, verdict = self.record.assessment.answers, self.record.policy
        steps = [say("meet_policy")] if verdict and verdict.outcome != "pass" else []
        first = next(self.summarise())
        own = [say(code, groups) for code, groups in self.faults]
        if answers["overall"] in ("problem", "concern"):
            whole = say("adjust" if self.remedy else "rebuild")
            own = [*own, whole] if first.subgroups else [whole]
        if not own and "unknown" in answers.values():
            grounds = self.record.assessment.grounds.values()
            open_ones = ("mostly_zero", "withheld", "too_few_groups")
            own = [say(next((ground for ground in open_ones if ground in grounds), "more_cases"))]
        ground = self.record.assessment.advice_ground
        last = ground if ground in ("audit_in_full", "check_caution") else "approve"
        return (steps + own)[:MOST_STEPS] or [say(last)]

    def suggest_help(self) -> list[Statement]:
        return [say("adjust")] if self.remedy else []
