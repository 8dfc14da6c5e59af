"""What page one says first. The sentences are in templates/messages/headline.jinja."""

from collections.abc import Iterator

from audit.conclude.certainty import certainty
from audit.conclude.order import Kind
from audit.conclude.outcomes.situation import Situation
from audit.conclude.statements import say
from audit.records.schema import Statement

Statements = Iterator[Statement]


def summarise(case: Situation) -> Statements:
    """Yields the headline, which gives the gravest thing, and then the line under it."""
    if mistakes := case.record.assessment.mistakes:
        yield from (say("mistake", mistake=mistakes[0]), say("nothing_to_sign"))
        return
    first = next(iter(case.kinds), None)
    is_harm = first in ("loss", "pocket", "gap", "low_ratio", "one_reading")
    leads = first in ("loss", "pocket") or case.grounds["overall"] != "near_baseline"
    if case.answers["overall"] == "problem":
        yield from _overall_problem(case)
    elif case.grounds["overall"] == "own_threshold":
        yield from (say("own_threshold"), say("not_its_fault"), *name_concerns(case))
    elif is_harm and (leads or case.threshold_is_off):
        yield from _harm(case)
    elif case.grounds["overall"] == "near_baseline" and not case.threshold_is_off:
        yield from (say("near_baseline"), say("little_difference"), *name_concerns(case))
    elif case.answers["overall"] == "concern" and case.threshold_mends:
        yield from (say("better_threshold"), say("could_save_more"), *name_concerns(case))
    elif case.answers["overall"] == "concern":
        yield from (say("no_improvement"), *name_concerns(case))
    elif "capacity" in case.answers:
        yield from (say("over_capacity"), say("cannot_be_followed"), *name_concerns(case))
    elif "changes" in case.answers:
        yield say("worse", [] if case.is_worse_overall else case.subgroups_of("worse"))
        yield from name_concerns(case, told=None if case.is_worse_overall else "worse")
    else:
        yield from (*_no_concern(case), *name_concerns(case))
    if new := case.changed("new_loss"):
        yield say("loss_is_new", new)


def name_concerns(case: Situation, told: Kind | None = None) -> Statements:
    """Yields a sentence on the gravest concern and on the gravest gap, unless already `told`."""
    first = case.kinds[:1]
    for kind in dict.fromkeys([*first, *(kind for kind in case.kinds if kind in ("gap", "loss"))]):
        if kind == told:
            continue
        found = case.subgroups_of(kind)
        follows_loss = kind == "gap" and told == "loss" and found[0] in case.losses
        if follows_loss and case.gaps[0].test.confirmed:
            yield say("falls_hardest", [gap.subgroup for gap in case.gaps if gap.test.confirmed])
        else:
            yield say(f"also_{kind}", found[:1], [0] if kind == "pocket" else [])


def _overall_problem(case: Situation) -> Statements:
    if case.threshold_is_off:
        yield say("wrong_threshold")
        yield say("loses_as_set" if case.overall.gain_high < 0 else "wastes_as_set")
    elif case.grounds["overall"] == "loses":
        yield say("loses")
        if not case.concerns:
            yield say("not_worth_using")
    elif case.grounds["overall"] == "same_as_baseline":
        yield from (say("same_as_baseline"), say("decides_all_alike"))
    else:
        yield from (say("no_improvement"), say("not_shown_worth_using"))
    yield from name_concerns(case)


def _harm(case: Situation) -> Statements:
    kind = case.kinds[0]
    found = case.subgroups_of(kind)
    if kind == "loss":
        alike = [s for s in found if certainty(s) == certainty(found[0])]
        yield say("below_baseline")
        yield say("how_it_loses", alike)
        if case.overall.gain <= 0:
            yield say("no_saving_either")
    elif kind == "pocket":
        place = [case.concerns[0].pocket or 0]
        yield from (say("pocket", (), place), say("found_by_search", (), place))
    else:
        yield say(kind, found[:1])
        if kind == "one_reading":
            yield say("readings_differ")
        elif case.answers["overall"] == "ok" and not case.losses:
            yield say("cheaper_but_uneven")
    yield from name_concerns(case, told=kind)


def _no_concern(case: Situation) -> Statements:
    lead, no_pass = case.lead, say("cheaper_but_no_pass")
    if case.answers["overall"] == "unknown":
        yield from (say("overall_unclear"), say("no_pass"))
    elif case.grounds["subgroups"] == "withheld":
        yield from (say("withheld"), no_pass)
    elif not lead.assessed:
        yield from (say("no_subgroups"), no_pass)
    elif not lead.counted:
        yield from (say("none_counted"), no_pass, say("nothing_known"))
    elif case.grounds["subgroups"] == "too_few_groups":
        yield from (say("too_few_groups"), no_pass)
    elif case.answers["subgroups"] != "ok" and case.below and not case.by_luck:
        yield from (say("below_baseline"), say("losses_could_be_luck"))
    elif case.answers["subgroups"] != "ok":
        yield from (say("subgroups_unclear"), no_pass, say("harm_not_ruled_out"))
    elif case.answers["errors"] != "ok":
        yield from (say("errors_unclear"), no_pass)
    else:
        everywhere = all(certainty(subgroup) == "better" for subgroup in lead.assessed)
        yield from (say("sound_everywhere" if everywhere else "sound"), say("cheaper_and_even"))
