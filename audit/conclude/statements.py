"""Making the stored statements and findings, whose words the report adds."""

from collections.abc import Iterable

from audit.records.schema import Finding, Named, Severity, Statement
from audit.records.schema.subgroup_keys import only_name

Figure = float | str | None
MOST_STEPS = 3


def only_names(subgroups: Iterable[Named]) -> tuple[Named, ...]:
    return tuple(map(only_name, subgroups))


def say(
    code: str, subgroups: Iterable[Named] = (), pockets: Iterable[int] = (), /, **figures: Figure
) -> Statement:
    names = only_names(subgroups)
    return Statement(code=code, subgroups=names, pockets=tuple(pockets), figures=figures)


def finding(
    code: str,
    severity: Severity,
    subgroups: Iterable[Named] = (),
    pockets: Iterable[int] = (),
    /,
    **figures: Figure,
) -> Finding:
    return Finding(**dict(say(code, subgroups, pockets, **figures)), severity=severity, text="")
