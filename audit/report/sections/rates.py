"""Where an impact report's tables depart from what New York City's Local Law 144 asks for."""

import re

from audit.conclude.order import selection_rank
from audit.records.schema import Impact
from audit.report.context import ReportContext
from audit.report.sections import Section

LAWFUL_EXCLUSION = 0.02
# The rule's categories, by the words that a column's name may hold.
CATEGORIES = {"sex": {"sex", "gender"}, "race": {"race", "racial", "ethnic", "ethnicity"}}


def _category(column: str) -> str | None:
    """Returns "sex" or "race" if the column is named for just one of them."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", column)}
    found = [category for category, names in CATEGORIES.items() if words & names]
    return found[0] if len(found) == 1 else None


class Rates(Section):
    def __init__(self, context: ReportContext, printed: bool) -> None:
        super().__init__(context, printed)
        record = context.record
        assert isinstance(record, Impact)
        subgroups = sorted(record.subgroups, key=selection_rank)
        limit = LAWFUL_EXCLUSION * record.overall.n
        tables = [[_category(part.column) for part in s.parts] for s in subgroups]
        self.lacks_sex, self.lacks_race = (["sex"] not in tables), (["race"] not in tables)
        self.lacks_both = ["sex", "race"] not in tables and ["race", "sex"] not in tables
        self.above_reference = [s for s in subgroups if (s.impact_ratio or 0) > 1]
        self.too_large_to_leave_out = [s for s in subgroups if s.excluded and s.n >= limit]
        self.is_pooled = bool(record.withheld) or any(s.is_pool for s in subgroups)
