"""Each subgroup's gain under each model of a comparison."""

from functools import cached_property

from audit.records.schema import Comparison
from audit.report.sections import Section


class Models(Section):
    @cached_property
    def gains(self) -> dict[str, dict[tuple[str, str], float]]:
        """By the model's name, and then by the subgroup's key."""
        record = self.context.record
        assert isinstance(record, Comparison)
        return {model.model: {s.key: s.gain for s in model.subgroups} for model in record.models}

    @property
    def below_under_all(self) -> int:
        """The number of counted subgroups in which every model is below baseline."""
        return sum(all(gain[s.key] < 0 for gain in self.gains.values()) for s in self.lead.counted)
