"""The task of each kind of result."""

from typing import Any

from audit.tasks.outcomes.audit_task import AUDIT
from audit.tasks.outcomes.comparison_task import COMPARISON
from audit.tasks.selection.impact_task import IMPACT
from audit.tasks.task import Task

TASKS: dict[str, Task[Any]] = {"audit": AUDIT, "comparison": COMPARISON, "impact": IMPACT}
