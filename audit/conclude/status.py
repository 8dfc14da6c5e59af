"""From the answers to one status. For each question, the first rule that applies answers it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from audit.records.schema import Answer, Assessment, Mistake, Record, Status, Withheld

MOST = 0.9  # of the cases, which a good answer must cover
STATUS: dict[Answer, Status] = {
    "problem": "problems",
    "concern": "closer_look",
    "unknown": "not_enough_evidence",
    "ok": "no_problem_found",
}

Rules = Iterator[tuple[str, Answer, bool]]  # a ground, the answer it gives, and whether it applies


def hidden_pools(record: Record) -> list[Withheld]:
    """Returns the pools that may hide a harm, which is no pass: those withheld though large enough
    to judge, and those shown that may have swallowed a subgroup with a tenth of the cases.
    """
    whole: Any = getattr(record, "lead", record)
    size = getattr(whole.overall, "size", whole.overall.n)
    is_coarse = (record.provenance.settings.get("merge_below") or 0) > (1 - MOST) * size
    shown = (Withheld(axis=s.axis, n=s.size) for s in whole.subgroups if is_coarse and s.is_pool)
    return [pool for pool in (*record.withheld, *shown) if pool.n >= record.min_n]


def answered(questions: Mapping[str, Rules], mistakes: Sequence[Mistake] = ()) -> Assessment:
    grounds: dict[str, str] = {}
    answers: dict[str, Answer] = {}
    for name, rules in questions.items():
        grounds[name], answers[name], _ = next(
            (rule for rule in rules if rule[2]), ("unsettled", "unknown", True)
        )
    gravest = next(status for answer, status in STATUS.items() if answer in answers.values())
    status = "check_setup" if mistakes else gravest
    return Assessment(status=status, answers=answers, grounds=grounds, mistakes=tuple(mistakes))


def add_answers(
    assessment: Assessment,
    first: Mapping[str, tuple[str, Answer]] | None = None,
    last: Mapping[str, tuple[str, Answer]] | None = None,
) -> Assessment:
    """Returns it with more answers, each given with its ground, and the status that follows."""
    own = {name: (assessment.grounds[name], each) for name, each in assessment.answers.items()}
    given = {**(first or {}), **own, **(last or {})}
    questions = {name: iter([(*each, True)]) for name, each in given.items()}
    return answered(questions, assessment.mistakes)
