"""The parts of page one, in words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from audit.records.schema import Advice, Answer, Status
from audit.report.messages import Messages
from audit.report.summary.chart_layout import Chart

MOST_IN_A_TABLE = 25


class Question(NamedTuple):
    """A moot answer is true, but must not look like good news beside a graver one."""

    asks: str
    text: str
    answer: Answer | None = None
    answer_words: str = ""
    moot: bool = False

    @property
    def reply(self) -> str:
        return f"{self.answer_words}. {self.text}".strip() if self.answer else self.text

    @property
    def line(self) -> str:
        return f"{self.asks} {self.reply}"


def ask(say: Messages, code: str, answer: Answer | None = None, moot: bool = False) -> Question:
    """Returns a question and its reply, from the macros `asks_CODE` and `CODE` of answers.jinja."""
    asks, text = (say.answers.fill(name, {}) for name in (f"asks_{code}", code))
    return Question(asks, text, answer, say.status.answer(answer) if answer else "", moot)


class TextTable(NamedTuple):
    """The chart's stand-in, for the terminal and Markdown."""

    header: Sequence[str]
    numeric: Sequence[bool]
    rows: Sequence[Sequence[str]]
    note: str


@dataclass(frozen=True, kw_only=True)
class Summary:
    title: str
    subject: str
    purpose: str | None
    facts: Sequence[str]
    status: Status
    status_words: str
    advice: Advice
    verdict: str  # the advice in words
    headline: str
    plain: str  # the line under the headline
    next_step: str
    policy_words: str | None
    policy: str | None
    terms: str
    questions: Sequence[Question]
    marked: Sequence[str]  # the names of the groups that the page points at
    chart: Chart | None
    table: TextTable
    caveats: Sequence[str]  # those that could change the decision
    further: Sequence[str]  # findings that the questions don't cover
    notes: Sequence[str]  # the other caveats, and hints for the analyst

    @property
    def label(self) -> str:
        """The status never stands without its advice."""
        return f"{self.status_words}. {self.verdict}."

    @property
    def is_good_but_not_ready(self) -> bool:
        """True if no problem was found, but approval is not advised. It must not be green."""
        return self.status == "no_problem_found" and self.advice != "ready"

    def runs(self, text: str) -> list[str]:
        """Returns the text in pieces, of which every second is a marked name, to set in bold."""
        names = "|".join(map(re.escape, sorted(self.marked, key=len, reverse=True)))
        return re.split(rf"(?<=\s)({names})(?=[,.:]?(?:\s|$))", text) if names else [text]


def in_doubt(say: Messages, questions: Sequence[Question]) -> list[Question]:
    """Returns the questions, with each good answer marked as in doubt."""
    words = say.status.in_doubt()
    return [q._replace(moot=True, answer_words=words) if q.answer == "ok" else q for q in questions]
