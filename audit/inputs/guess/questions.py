"""A question of `audit init --ask`, and how its answer is read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from audit.errors import AuditError
from audit.text import lookup, nearest, quoted, series

NONE = "none"


@dataclass(frozen=True)
class Question:
    text: str
    choices: Mapping[str, str]  # each answer, with what the data shows of it
    guess: str  # the answer that Enter gives
    several: bool = False
    check: Callable[[list[str]], None] = lambda answers: None  # raises AuditError
    is_free: bool = False  # the choices are only examples

    def read(self, typed: str) -> list[str]:
        """The choices that were typed, or an AuditError that says what to type instead."""
        typed = typed.strip() or self.guess
        is_one = self.is_free or not self.several or lookup(typed, self.choices)
        answers = list(dict.fromkeys(map(self._choice, [typed] if is_one else typed.split(","))))
        self.check(answers)
        return answers

    def _choice(self, typed: str) -> str:
        if found := typed if self.is_free else lookup(typed, self.choices):
            return found
        close = nearest(typed, self.choices) or list(self.choices)
        options = series([quoted(choice) for choice in close], 8, "or")
        raise AuditError(f"{quoted(typed.strip())} is not one of the choices. Type {options}.")


Ask = Callable[[Question], list[str]]
