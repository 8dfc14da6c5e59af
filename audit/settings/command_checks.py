"""Checking that each setting suits the command: `audit run`, or `audit impact`."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from audit.errors import AuditError
from audit.records.schema import PlannedModel
from audit.settings.error_messages import flag
from audit.settings.model import NO_OUTCOMES, Settings
from audit.settings.named_models import name_models
from audit.settings.option_syntax import AMOUNT_FORM, COST_FORMS
from audit.text import fold, quoted, series

IMPACT_ONLY = ["selected", "within", "exclude_under", "control", "amount"]
IMPACT_RULES = ["min_impact_ratio", "max_worse"]
# These change nobody's decision, so a settings file that `run` reads as well may hold them.
NEED_OUTCOMES = {"cost", "label", "positive", "candidates", "holdout", "validation", "volume"}
NEED_OUTCOMES |= {"checklist", "discover", "champion", "fold", "matures", "relative", "high_is"}
REFUSED = {
    "weight": "its tests are for whole cases. If a row stands for several, use --count",
    "capacity": "it chooses no threshold. Give the one in use with --threshold",
}
NEED_FLAGS = ["decision", "flagged", "positive", "threshold", "candidates", "lower_is_flagged"]
NEED_FLAGS += ["capacity", "flag_is"]
NOT_YET_FOR_AMOUNTS = ["discover", "fold", "volume", "matures", "checklist"]
NOT_WITH_AMOUNT = ["score", "selected", *NEED_FLAGS, "within", "exclude_under", "id", "date"]
ADVERSE_NAME = re.compile(r"(?<![a-z])(deni(als?|ed)|reject|declin|refus|terminat|laid.?off)")


def check_audit(settings: Settings) -> None:
    if keys := [key for key in IMPACT_ONLY if getattr(settings, key) not in (None, ())]:
        raise AuditError(
            f"{flag(keys[0])} ({keys[0]} in audit.toml) is for `audit impact`. Use that command, "
            "or remove it."
        )
    if not settings.cost:
        raise AuditError(
            f"No cost is given: what do a false alarm and a miss cost? {COST_FORMS} {NO_OUTCOMES}"
        )
    given = settings.model_dump(exclude_defaults=True)
    if settings.amount_prices:
        _check_amounts(given)
    elif keys := [key for key in ("relative", "high_is") if key in given]:
        raise AuditError(f"{flag(keys[0])} is for a model that estimates amounts. {AMOUNT_FORM}")


def _check_amounts(given: Mapping[str, Any]) -> None:
    for key in (key for key in (*NEED_FLAGS, *NOT_YET_FOR_AMOUNTS) if key in given):
        why = "flags no case" if key in NEED_FLAGS else "does not support it"
        fix = "Use --high-is." if key == "flag_is" else "Remove it."
        raise AuditError(
            f"An audit of amounts takes no {flag(key)} ({key} in audit.toml), as it {why}. {fix}"
        )
    for rule in sorted({"min_impact_ratio", "max_error_ratio"} & set(given.get("policy", ()))):
        raise AuditError(
            f"An audit of amounts can't apply the policy's {rule}, as it flags no case. Remove it; "
            "require_ready fails on errors that lean."
        )


def set_aside(values: Mapping[str, Any], typed: Collection[str]) -> dict[str, Any]:
    """The file's keys that `audit impact` reports as unused. As flags, they raise AuditError."""
    unused = NEED_OUTCOMES - ({"high_is"} if "amount" in values else set())
    if "amount" in values and "previous" in values:
        raise AuditError("--amount takes no --previous. Make a report for each period instead.")
    for key in values:
        if key in REFUSED:
            raise AuditError(
                f"`audit impact` takes no {flag(key)} ({key} in audit.toml): {REFUSED[key]}."
            )
        if key == "high_is" and key in unused and key in typed:
            raise AuditError("--high-is needs a column of amounts. Name it with --amount.")
        if key in unused and key in typed:
            raise AuditError(
                f"`audit impact` takes no {flag(key)}: it compares one set of decisions, with no "
                "outcomes or costs. Remove it, or use `audit run`."
            )
    if {"id", "cost"} <= values.keys() and "id" not in typed:
        raise AuditError(
            "The settings file has costs, so its id names a person, as in `audit run`. In "
            "`audit impact`, --id names one application, whose rows are its stages. If that "
            "column does, give --id on the command line. Otherwise remove id from the file."
        )
    # With costs, the file was written for `run`, where `absent` is a label and `previous` an audit.
    keys = unused | ({"absent", "previous"} - set(typed) if "cost" in values else set())
    return {key: value for key, value in values.items() if key in keys}


def check_impact(settings: Settings) -> None:
    if settings.amount:
        _check_amount_gaps(settings.model_dump(exclude_defaults=True))
        return
    if settings.id and (settings.count or settings.selected):
        raise AuditError(
            "--id makes each row a stage of one application, and --count or --selected makes it a "
            "total of many. Remove one."
        )
    policy = settings.policy.model_dump(exclude_defaults=True)
    rules = [rule for rule in policy if rule not in (*IMPACT_RULES, "require_ready", "waiver")]
    if any(waiver.min_gain is not None for waiver in settings.policy.waiver):
        rules.append("a waiver's min_gain")
    if rules:
        raise AuditError(
            f"`audit impact` can't apply the policy's {series(rules)}: without outcomes, the only "
            "rules are min_impact_ratio, max_worse and require_ready. Remove the rest, or name "
            "another file with --config."
        )
    if settings.policy.waiver and policy.keys().isdisjoint(IMPACT_RULES):
        raise AuditError("The policy has a waiver and no rule. Add min_impact_ratio, or remove it.")
    if settings.flag_is is None and ADVERSE_NAME.search(fold(settings.selected or "")):
        raise AuditError(
            f"Does column {settings.selected} count decisions that are bad for a person? Say so "
            "with --flag-is adverse, or else with --flag-is favourable."
        )
    selector(settings)


def _check_amount_gaps(given: Mapping[str, Any]) -> None:
    for key in (key for key in NOT_WITH_AMOUNT if key in given):
        fix = {"flag_is": "Use --high-is.", "within": "Use --control."}.get(key, "Remove one.")
        raise AuditError(
            f"--amount compares amounts in place of decisions, and takes no {flag(key)} ({key} in "
            f"audit.toml). {fix}"
        )
    for rule in sorted(set(given.get("policy", ())) - {"require_ready"}):
        raise AuditError(
            f"--amount can't apply the policy's {rule}: its only rule is require_ready. Remove the "
            "rest, or name another file with --config."
        )


def check_estimated(settings: Settings, axis: str, has_previous: bool) -> None:
    """Refuses the options that need each case to be in one group."""
    given = {*settings.model_dump(exclude_defaults=True), *["previous"] * has_previous}
    refused = ["date", "previous", "within", *["id"] * bool(settings.cost)]
    what = [flag(key) for key in refused if key in given]
    what += ["a --cost for amounts"] if settings.amount_prices else []
    crossed = (fold(name) for text in settings.cross for name in text.split(","))
    what += ["--cross"] if fold(axis) in crossed else []
    if what:
        raise AuditError(
            f"The --chances of {quoted(axis)} are not all 0 or 1, and estimated groups don't work "
            f"with {what[0]}. Make a report with each."
        )


def selector(settings: Settings) -> PlannedModel:
    """The one column that says who was selected."""
    if settings.selected:
        _check_totals(settings)
        return PlannedModel(name=settings.selected, score=None, decision=None, threshold=None)
    if settings.score[1:] or settings.decision[1:] or isinstance(settings.threshold, tuple):
        raise AuditError(
            "`audit impact` takes one --decision, or one --score and at most one --threshold. "
            "Make a report for each."
        )
    [model] = name_models(settings, comparing=False)
    if settings.flag_is is None:
        mark = "a flag (1 or yes)" if model.decision else "a high score"
        mark = "a low score" if settings.lower_is_flagged and not model.decision else mark
        mark = settings.flagged or mark
        raise AuditError(
            f"Is {mark} in column {model.name} good or bad for a person? Say so with --flag-is "
            "favourable (as for hired) or --flag-is adverse (as for rejected). For a table of "
            "totals, use --selected and --count."
        )
    return model.model_copy(update={"score": None}) if model.decision else model


def _check_totals(settings: Settings) -> None:
    if not settings.count:
        raise AuditError("--selected needs the column of everybody who applied. Add --count.")
    others = ["score", "decision", "threshold", "lower_is_flagged"]
    if keys := [key for key in others if key in settings.model_dump(exclude_defaults=True)]:
        raise AuditError(
            f"--selected says how many were selected, so {flag(keys[0])} has nothing to act on. "
            "Remove one."
        )
