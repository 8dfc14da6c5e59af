"""The items of `--checklist`, from `templates/checklists`, and whether the report has each."""

import tomllib
from functools import cached_property
from importlib import resources
from typing import Any

from audit.report.protected import Protected
from audit.report.sections import Section


class Checklist(Section):
    @cached_property
    def source(self) -> dict[str, Any]:
        name = f"{self.context.settings.checklist}.toml"
        file = resources.files("audit.templates") / "checklists" / name
        return tomllib.loads(file.read_text(encoding="utf-8"))

    @cached_property
    def facts(self) -> dict[str, Any]:
        """What an item may need, beyond its section being printed."""
        record, settings = self.context.record, self.context.settings
        return {
            **dict(settings.model),
            **dict(settings.about),
            "population": settings.population,
            "subgroups": any(subgroup.counted for subgroup in self.lead.subgroups),
            "protected": Protected(record, settings).tested,
            "scores": getattr(self.lead.overall, "auc", None) is not None,
            "calibration": getattr(self.lead.overall, "calibration", None),
            "remedies": getattr(self.lead, "remedies", None),
        }
