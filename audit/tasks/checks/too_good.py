"""`too_good`: results that real models hardly ever get on cases that they have not seen."""

from collections.abc import Iterator, Mapping

from audit.conclude.statements import say
from audit.records.schema import AmountAudit, Statement, Structure

FEWEST_OF_EACH_OUTCOME = 50
HIGHEST_AUC = 0.995
HIGHEST_SAVING = 0.99  # of the baseline's cost


def check(models: Mapping[str | None, Structure]) -> Iterator[Statement]:
    for model, structure in models.items():
        cases = structure.overall
        errors = cases.fp + cases.fn
        is_enough = min(cases.tp + cases.fn, cases.fp + cases.tn) >= FEWEST_OF_EACH_OUTCOME
        if is_enough and (not errors or (cases.auc_low or 0) > HIGHEST_AUC):
            yield say("too_good", model=model, n=cases.n, errors=errors, auc=cases.auc)


def check_amounts(record: AmountAudit) -> Iterator[Statement]:
    for structure in record.structures if record.champion else [record.lead]:
        cases, model = structure.overall, record.champion and structure.model
        is_enough = cases.size >= 2 * FEWEST_OF_EACH_OUTCOME
        if is_enough and cases.gain > HIGHEST_SAVING * cases.baseline:
            yield say("too_good", model=model, n=cases.n, errors=cases.cost)
