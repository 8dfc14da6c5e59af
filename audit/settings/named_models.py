"""The models that the settings name, for one audit or for a comparison."""

import itertools

from audit.errors import AuditError
from audit.limits import MAX_MODELS
from audit.records.schema import PlannedModel
from audit.settings.model import Settings
from audit.text import fold, plural, quoted, series


def name_models(settings: Settings, comparing: bool) -> tuple[PlannedModel, ...]:
    """The models to audit: first those with scores, and then those with decisions."""
    scores = [name.strip() for name in settings.score]
    decisions = [name.strip() for name in settings.decision]
    if len(set(map(fold, scores + decisions))) < len(scores + decisions):
        raise AuditError("One column is named twice among --score and --decision. Name it once.")
    thresholds = (
        settings.threshold if isinstance(settings.threshold, tuple) else (settings.threshold,)
    )
    if comparing:
        return _compared(settings, scores, decisions, thresholds)
    if scores[1:] or decisions[1:] or thresholds[1:] or settings.fold or settings.champion:
        raise AuditError(
            "An audit takes one --score or one --decision, or one of each; one --threshold; "
            "and no --fold or --champion. For several models, use `audit compare`."
        )
    if decisions and settings.threshold is not None:
        raise AuditError(
            "--decision gives the decisions, so --threshold has nothing to act on. Remove one."
        )
    score = next(iter(scores), None if decisions else "score")
    decision = next(iter(decisions), None)
    name = decision or score or ""
    return (PlannedModel(name=name, score=score, decision=decision, threshold=thresholds[0]),)


def _compared(
    settings: Settings,
    scores: list[str],
    decisions: list[str],
    thresholds: tuple[float | None, ...],
) -> tuple[PlannedModel, ...]:
    if not 2 <= (count := len(scores + decisions)) <= MAX_MODELS:
        raise AuditError(
            f"A comparison takes from 2 models up to the limit of {MAX_MODELS}, not {count}. "
            "Name each with --score, as in --score champion --score challenger."
        )
    if len(thresholds) not in (1, len(scores)):
        raise AuditError(
            f"--threshold is given {len(thresholds)} times, for "
            f"{plural(len(scores), 'score')}. Give one for all, or one for each, in order."
        )
    for key in ("discover", "checklist", "matures", "date"):
        if getattr(settings, key):
            raise AuditError(f"--{key} is for `audit run`. Audit the chosen model with it.")
    scored = (
        PlannedModel(name=name, score=name, decision=None, threshold=threshold)
        for name, threshold in zip(scores, itertools.cycle(thresholds))
    )
    given = (PlannedModel(name=n, score=None, decision=n, threshold=None) for n in decisions)
    return (*scored, *given)


def find_champion(settings: Settings, names: list[str]) -> str:
    champion = next((n for n in names if fold(n) == fold(settings.champion or names[0])), None)
    if champion is None:
        raise AuditError(
            f"--champion {quoted(settings.champion or '')} is none of the models. Name one of "
            f"{series(list(map(quoted, names)), word='or')}."
        )
    return champion
