"""Making the stored statements and findings, whose words the report adds."""

from collections.abc import Iterable

from audit.records.schema import Finding, Named, Severity, Statement

Figure = float | str | None


def only_names(subgroups: Iterable[Named]) -> tuple[Named, ...]:
    return tuple(Named(axis=s.axis, group=s.group) for s in subgroups)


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
