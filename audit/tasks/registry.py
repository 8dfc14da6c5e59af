"""The task of each kind of result."""

from typing import Any

from audit.settings.model import Settings
from audit.settings.named_models import name_models
from audit.tasks.amount_gaps.amount_gaps_task import AMOUNT_GAPS
from audit.tasks.amounts.amounts_task import AMOUNTS
from audit.tasks.outcomes.audit_task import AUDIT
from audit.tasks.outcomes.comparison_task import COMPARISON
from audit.tasks.selection.impact_task import IMPACT
from audit.tasks.task import Task

TASKS: dict[str, Task[Any]] = {
    "audit": AUDIT,
    "comparison": COMPARISON,
    "impact": IMPACT,
    "amounts": AMOUNTS,
    "amount_impact": AMOUNT_GAPS,
}


def choose_kind(asked: str, settings: Settings) -> str:
    """Returns the kind that a command makes: amounts have tasks of their own."""
    if settings.amount:
        return "amount_impact"
    if not settings.amount_prices:
        return asked
    name_models(settings, comparing=asked == "comparison")
    return "amounts"
