"""The losses, gaps and remedy that the answers turn on, read from a result that has them."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from audit.conclude import order
from audit.conclude.certainty import Certainty, certainty, highest_ratio, is_under, luck_explains
from audit.conclude.order import Concern, Kind
from audit.conclude.outcomes import answers
from audit.conclude.outcomes.model_differences import margin, worse_off
from audit.conclude.status import hidden_pools
from audit.records.schema import (
    Alternative,
    Audit,
    ChangeKind,
    Comparison,
    Difference,
    Error,
    Named,
    PricedRecord,
    Remedy,
    Structure,
    Subgroup,
    SubgroupChange,
    Unequal,
    Withheld,
)
from audit.stats.costs import CELLS

BASE_RATES_DIFFER = 1.15


class Gap(NamedTuple):
    """One subgroup's rate of an error, beside that of those it is held against."""

    structure: Structure
    subgroup: Subgroup
    test: Unequal

    @property
    def rival(self) -> Subgroup | None:
        """The reference group, or the only other group on the axis. None stands for the rest."""
        own, rest = self.subgroup, self.structure.overall.n - self.subgroup.n
        slack = len(CELLS) if own.scaled else 0  # an estimated group's cells are each rounded
        others = (s for s in self.structure.subgroups if s.axis == own.axis and s.key != own.key)
        return next(
            (s for s in others if s.group == self.test.reference or abs(s.n - rest) <= slack), None
        )

    @property
    def is_flagged_more(self) -> bool:
        return (self.test.error == "false_alarm") != self.test.favoured

    @property
    def base_rates(self) -> tuple[float, float] | None:
        """Its share of positives and its rival's, if they differ in the way that causes the gap.

        A calibrated score flags more of a group that holds more positives, rightly or not.
        """
        ours, theirs = self.subgroup.weights, (self.rival or self.structure.overall).weights
        positives, rest_positives = ours.tp + ours.fn, theirs.tp + theirs.fn
        cases, rest = positives + ours.fp + ours.tn, rest_positives + theirs.fp + theirs.tn
        if self.rival is None:
            rest_positives, rest = rest_positives - positives, rest - cases
        own, other = positives / cases, max(rest_positives, 0) / rest
        higher, lower = (own, other) if self.is_flagged_more else (other, own)
        return (own, other) if higher >= BASE_RATES_DIFFER * lower else None


class Rise(NamedTuple):
    error: Error
    rate: float  # today


class Leftover(NamedTuple):
    """What a remedy leaves unfixed, and whether it causes some of that."""

    below: list[Named]
    is_new_loss: bool
    unequal: list[Named]
    is_new_gap: bool


class Situation:
    def __init__(self, record: PricedRecord, flag_is: str | None) -> None:
        self.record, self.lead, self.overall = record, record.lead, record.lead.overall
        self.status = record.assessment.status
        self.answers, self.grounds = record.assessment.answers, record.assessment.grounds
        self.changes = record.changes if isinstance(record, Audit) else None
        self.flag_is_good = flag_is == "favourable"
        self.error: Error = "miss" if self.flag_is_good else "false_alarm"
        self.watched = order.watched(self.lead.assessed)
        self.remedies = order.best_remedies(self.lead)
        self.shared = answers.better_threshold(self.lead)
        self.threshold_mends = answers.threshold_mends(self.lead)
        self.is_over_capacity = self.lead.capacity is not None and self.lead.capacity.is_exceeded

    @cached_property
    def concerns(self) -> list[Concern]:
        """All that page one points at, gravest first."""
        counted = {subgroup.key: subgroup for subgroup in self.lead.counted}
        pockets, alone = enumerate(self.lead.discovered), answers.by_one_reading(self.lead)
        return order.rank_concerns(
            [
                *(Concern("loss", s, order.is_problem(s)) for s in self.losses),
                *(Concern("pocket", None, order.is_problem(p), place) for place, p in pockets),
                *(Concern("gap", gap.subgroup) for gap in self.gaps),
                *(Concern("low_ratio", subgroup) for subgroup in self.low_ratios),
                *(Concern("one_reading", subgroup) for subgroup in alone),
                *(Concern("worse", counted[c.key]) for c in self.changed("new_loss", "worse")),
                *(Concern("worse_off", subgroup) for subgroup in self.worse_off(sure=True)),
            ]
        )

    @property
    def kinds(self) -> list[Kind]:
        """The kinds of concern, gravest first."""
        return list(dict.fromkeys(concern.kind for concern in self.concerns))

    def subgroups_of(self, *kinds: Kind) -> list[Subgroup]:
        """Returns the subgroups with a concern of these kinds, or of any, gravest first."""
        found = (c.subgroup for c in self.concerns if c.kind in kinds or not kinds)
        return list({subgroup.key: subgroup for subgroup in found if subgroup}.values())

    @property
    def estimated(self) -> list[Subgroup]:
        """The counted estimated groups: those with a concern, and then by their harmful error."""
        ranked = (*self.subgroups_of(), *sorted(self.lead.counted, key=order.error_rank))
        return list({s.key: s for s in ranked if s.scaled}.values())

    @property
    def fairer(self) -> list[Alternative]:
        return [each for each in self.narrowing if each.fairer]

    @property
    def narrowing(self) -> list[Alternative]:
        """In a comparison, the challengers that raise the lowest protected ratio, best first."""
        found = self.record.alternatives if isinstance(self.record, Comparison) else None
        tried = order.best_alternatives(found) if found else []
        return [each for each in tried if each.rises and each.is_matched]

    @property
    def in_doubt(self) -> bool:
        """The model as a whole is a problem or saves nothing, so no part of it is good news."""
        return self.answers["overall"] == "problem" or self.overall.gain <= 0

    @property
    def doubts_data(self) -> bool:
        return self.answers.get("data") == "concern"

    def is_moot(self, question: str) -> bool:
        """True if a good answer must not look like good news, beside a graver one."""
        is_partial = question == "errors" and bool(self.lead.discovered)
        return self.answers[question] == "ok" and (self.in_doubt or is_partial)

    def with_certainty(self, *codes: Certainty) -> list[Subgroup]:
        return [s for s in order.worst_first(self.lead) if certainty(s) in codes]

    @property
    def unsettled(self) -> list[Subgroup]:
        """Those in which the model is not shown to be better than the baseline, or as good."""
        settled = ("better", "about_the_same", "no_better", "not_judged")
        return [s for s in order.worst_first(self.lead) if certainty(s) not in settled]

    @property
    def margin(self) -> Difference:
        """In a comparison, the cheapest model's cost minus the runner-up's."""
        assert isinstance(self.record, Comparison)
        return margin(self.record)

    def worse_off(self, sure: bool = False) -> list[Subgroup]:
        return worse_off(self.record, sure) if isinstance(self.record, Comparison) else []

    @cached_property
    def below(self) -> list[Subgroup]:
        """All counted subgroups that came out below baseline, worst first."""
        return order.losses(self.lead)

    @cached_property
    def by_luck(self) -> bool:
        sound = self.answers["overall"] != "problem" and self.answers["subgroups"] != "concern"
        return sound and bool(self.below) and luck_explains(self.lead)

    @cached_property
    def losses(self) -> list[Subgroup]:
        """The likely and confirmed losses that luck doesn't explain, worst first."""
        return [] if self.by_luck else [s for s in self.below if s.evidence != "unclear"]

    @property
    def has_likely_loss(self) -> bool:
        return any(subgroup.evidence == "likely_below" for subgroup in self.losses)

    def changed(self, *kinds: ChangeKind) -> list[SubgroupChange]:
        found = (c for c in (self.changes.subgroups if self.changes else ()) if c.change in kinds)
        protected = {subgroup.key for subgroup in self.lead.subgroups if subgroup.protected}
        return sorted(found, key=lambda c: (c.key not in protected, order.change_rank(c)))

    @property
    def is_worse_overall(self) -> bool:
        return self.changes is not None and self.changes.overall.change in ("new_loss", "worse")

    @property
    def hidden_pools(self) -> list[Withheld]:
        return hidden_pools(self.record)

    @property
    def awaits_evidence(self) -> bool:
        """A question is open, and nothing graver sends the model back whatever its answer."""
        is_open = "unknown" in self.answers.values() and self.answers["overall"] != "concern"
        return is_open and self.status in ("not_enough_evidence", "closer_look")

    @cached_property
    def all_gaps(self) -> list[Gap]:
        """On every axis, worst first."""
        found = order.error_gaps(self.lead.subgroups)
        return [Gap(self.lead, s, s.unequal) for s in found if s.unequal]

    @cached_property
    def gaps(self) -> list[Gap]:
        """Those that count towards the answer, worst first."""
        watched = {subgroup.key for subgroup in self.watched}
        return [gap for gap in self.all_gaps if gap.subgroup.key in watched]

    @cached_property
    def other_gaps(self) -> list[Gap]:
        """In the error that was taken as harmless, worst first."""
        return self.other_gaps_among(self.watched)

    def other_gaps_among(self, subgroups: Sequence[Subgroup]) -> list[Gap]:
        places = order.standing_out(subgroups, [s.unequal_other for s in subgroups])
        found = (subgroups[place] for place in places)
        return [Gap(self.lead, s, s.unequal_other) for s in found if s.unequal_other]

    @cached_property
    def all_low_ratios(self) -> list[Subgroup]:
        return order.low_ratios(self.lead, self.flag_is_good)

    @property
    def low_ratios(self) -> list[Subgroup]:
        """Only where they give the answer."""
        is_ground = self.grounds["errors"] == "impact_ratio"
        return [s for s in self.all_low_ratios if s.protected and is_ground]

    @property
    def low_ratios_could_be_luck(self) -> bool:
        """Luck is not offered for a model that saves nothing."""
        references, is_good = self.lead.references, self.flag_is_good
        highest = (highest_ratio(s, references[s.axis], is_good) for s in self.all_low_ratios)
        return self.overall.gain > 0 and not any(map(is_under, highest))

    @property
    def threshold_is_off(self) -> bool:
        if not (self.shared and self.threshold_mends):
            return False
        is_grave = (
            self.answers["overall"] == "problem" or self.grounds["overall"] == "own_threshold"
        )
        return is_grave or self.shared.saving_share >= answers.SOME_SAVING

    @property
    def is_misjudged(self) -> bool:
        """True if the figures say more of a poor threshold than of the model."""
        return self.threshold_is_off or self.grounds["overall"] == "own_threshold"

    @property
    def is_useless(self) -> bool:
        return self.answers["overall"] == "problem" and not self.threshold_is_off

    @cached_property
    def remedy(self) -> Remedy | None:
        """The one to advise. A bad shared threshold is no case for separate ones."""
        if self.threshold_is_off:
            return self.shared
        if self.is_useless:
            return None
        overrides = (r for r in self.remedies if r.kind == "override" and r.recommended)
        return next(overrides, self.shared if self.threshold_mends else None)

    @property
    def losses_are_waived(self) -> bool:
        waivers = self.record.policy.waivers if self.record.policy else ()
        waived = {waiver.key for waiver in waivers if waiver.status == "active"}
        named = bool(self.losses) and not self.lead.discovered
        return named and all(subgroup.key in waived for subgroup in self.losses)

    @property
    def must_override(self) -> bool:
        """True if a subgroup loses so much that a rule of its own would clearly do better."""
        offered = self.remedy is not None and self.remedy.kind == "override"
        worth_using = self.answers["overall"] in ("ok", "unknown")
        loses = bool(self.losses or self.lead.discovered)
        return offered and worth_using and loses and not self.losses_are_waived

    def rise_to_all(self, remedy: Remedy) -> Rise | None:
        """Returns the error that every case at risk would suffer under one subgroup's override."""
        if len(remedy.subgroups) != 1 or (override := remedy.subgroups[0]).rule == "threshold":
            return None
        error: Error = "false_alarm" if override.rule == "all" else "miss"
        rate = next(s for s in self.lead.subgroups if s.key == override.key).rate_of(error)
        return Rise(error, rate.value) if rate and rate.value < 1 else None

    def left_by(self, remedy: Remedy) -> Leftover:
        below, uneven = [s.key for s in self.below], [g.subgroup.key for g in self.all_gaps]
        places = {key: place for place, key in enumerate(below)}
        return Leftover(
            sorted(remedy.still_below, key=lambda name: places.get(name.key, len(places))),
            any(name.key not in places for name in remedy.still_below),
            list(remedy.still_unequal),
            any(name.key not in uneven for name in remedy.still_unequal),
        )
