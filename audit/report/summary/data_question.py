"""The data's question on page one, and what a concern about the data does to the rest."""

from collections.abc import Sequence

from audit.conclude.data_checks import concerns
from audit.report.context import ReportContext
from audit.report.summary.parts import Question, ask, in_doubt


def put_first(context: ReportContext, others: Sequence[Question]) -> list[Question]:
    """Returns the data's question and then the others, whose good answers a concern makes moot."""
    assessment, say = context.record.assessment, context.say
    answer = assessment.answers.get("data")
    if answer is None or (assessment.mistakes and answer == "ok"):
        return list(others)
    first = ask(say, "data", answer)
    if not first.text:
        first = first._replace(answer_words=say.status.no_sign_of_trouble())
    if answer == "ok":  # sound data is no good news of a model with problems
        return [first._replace(moot=assessment.status == "problems"), *others]
    return [first, *in_doubt(say, others)]


def further_concerns(context: ReportContext) -> list[str]:
    """Returns the whole text of each concern that the headline has no room for."""
    codes = {concern.code for concern in concerns(context.record, context.settings)}
    return [found.text for found in context.record.findings if found.code in codes][1:]
