"""Small tables of decisions, and a short way to audit them."""

import pandas as pd

import audit

TOTALS = {"selected": "hired", "count": "applicants"}


def totals(*rows, columns=("team",)):
    """Each row ends in the number who applied and the number hired."""
    return pd.DataFrame(rows, columns=[*columns, "applicants", "hired"])


def of_totals(*rows, columns=("team",), engine=pd.DataFrame, **options):
    return audit.impact(engine(totals(*rows, columns=columns)), **TOTALS, **options).to_dict()


def by_group(result):
    return {subgroup["group"]: subgroup for subgroup in result["subgroups"]}


def codes(result):
    return [finding["code"] for finding in result["findings"]]
