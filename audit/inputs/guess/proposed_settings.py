"""The keys of a settings file: from the user's answers or, unasked, from what is clear."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import tomlkit

from audit.errors import AuditError
from audit.inputs.guess import column_roles, correlations, name_hints
from audit.inputs.guess import weight_and_count_columns as sizes
from audit.inputs.guess.amount_columns import guess_amounts
from audit.inputs.guess.column_evidence import ColumnEvidence
from audit.inputs.guess.column_roles import ColumnGuess
from audit.inputs.guess.questions import NONE, Ask, Question
from audit.inputs.guess.sampled_rows import FileSample, SampleColumn
from audit.inputs.label_values import SPLITS, meaning
from audit.text import fold, plural, quoted, series

FINE_FROM, HOLDOUT_FROM = 10_000, 1_000
STOP = "?"  # the value of an open key where a run would otherwise take a default
DEFAULT_COLUMNS = {"label": {"label", "label_value"}, "score": {"score"}}
QUESTIONS = {
    "label": "Which column is the outcome: what really happened?",
    "score": "Which column is the model's score?",
    "decision": "Which column holds the decisions that were made?",
    "selected": "Which column counts the people who got the decision?",
    "count": "Which column says how many cases each row stands for?",
}
HAVE_VALUES = ("label", "decision")  # the other columns hold numbers
NO_OUTCOME = "no column looks like it. Name it here, or add it with --join; without outcomes, "
NO_OUTCOME += "`audit impact` compares who is selected."
NO_MODEL = "no column looks like a model's score or decisions. Add one to the file, or name it."
HMDA_CODES = "read as HMDA's codes: 1 and 2 are approved, and 3 is denied. Withdrawn, incomplete "
HMDA_CODES += "and purchased loans (4 to 6) and requests for preapproval (7 and 8) are left out."


class Guess(NamedTuple):
    key: str
    value: Any
    evidence: str = ""
    check: str = ""
    active: bool = True  # if not, it is written as a comment
    spare: Sequence[str] = ()  # further items of a list, written as comments
    is_open: bool = False  # nothing runs until the user fills it in

    @property
    def line(self) -> str:
        return "# " * (not self.active) + tomlkit.dumps({self.key: self.value}).strip()


def _hmda_action(columns: list[SampleColumn]) -> SampleColumn | None:
    """The decision of a US mortgage disclosure (HMDA) file, whose codes are published."""
    coded = (c for c in columns if c.name == "action_taken" and c.within(1, 8) and "3" in c.rows)
    has_applicants = any(c.name.startswith(("applicant_", "derived_")) for c in columns)
    return next(coded, None) if has_applicants else None


class Proposal:
    def __init__(
        self, sample: FileSample, ask: Ask | None = None, of_amounts: bool | None = None
    ) -> None:
        """`of_amounts` is what the given prices are for, if any were given."""
        self.sample, self.ask, self.clues = sample, ask, ColumnEvidence(sample.columns)
        self.guesses: dict[str, Guess] = {}
        self.free = list(sample.columns)  # those with no role yet
        self.rivals: list[SampleColumn] = []  # those that may have a role that is left open
        self.label: SampleColumn | None = None
        self.two_valued_label: SampleColumn | None = None
        self.score: SampleColumn | None = None
        self.decision: SampleColumn | None = None
        self.selected: SampleColumn | None = None
        self.positive: list[str] = []
        count = sizes.guess_count(self.free)
        self.is_amounts = of_amounts is not False and self._amounts(bool(of_amounts))
        if self.is_amounts:
            self._cases(count)
        elif not (count.fitting and self._totals(count)):
            self._outcome_and_model()
            self._cases(count)

    def _set(self, key: str, value: Any, evidence: str = "", check: str = "", **how: Any) -> None:
        self.guesses[key] = Guess(key, value, evidence, check, **how)

    def _leave_open(self, key: str, check: str, stops: bool = False) -> None:
        stops = stops or any(fold(c.name) in DEFAULT_COLUMNS.get(key, ()) for c in self.free)
        self._set(key, STOP if stops else "", "", check, active=stops, is_open=True)

    def _column(self, key: str, guess: ColumnGuess, is_number: bool = False) -> SampleColumn | None:
        """The column for this key: the user's, or else a clear guess. A doubt becomes a CHECK."""
        seen = {c: self.clues.describe(c, self.two_valued_label) for c in guess.fitting}
        seen = {c: said for c, said in seen.items() if c in self.free}
        column = next(iter(seen), None) if guess.is_clear else None
        options = series([f"{quoted(c.name)} ({seen[c]})" for c in seen if c != column], 4, "or")
        check = f"it could {'also ' * bool(column)}be {options}. " * bool(options) + guess.doubt
        if self.ask and key in QUESTIONS and (seen or key not in ("count", "selected")):
            has_values = key in HAVE_VALUES and not is_number
            able = [c for c in self.free if len(c.values if has_values else c.distinct) > 1]
            named = {column.name: column for column in [*seen, *able]}
            choices = {name: seen.get(c, c.examples) for name, c in named.items()} | {NONE: ""}
            has_model = self.score or self.decision
            likely = column or (seen and key in HAVE_VALUES and not has_model)
            likely = likely or (key == "score" and any(map(self.clues.is_marked, seen)))
            default = next(iter(choices)) if likely else NONE
            [answer] = self.ask(Question(QUESTIONS[key], choices, default))
            column, check = named.get(answer), ""
        if column:
            self.free.remove(column)
            self._set(key, column.name, seen.get(column, column.examples), check.strip())
        elif check:
            self.rivals += seen
            self._set(key, "", check=check.strip(), active=False)
        return column

    def _values(self, text: str, column: SampleColumn, guess: Sequence[str]) -> list[str]:
        """The values that the user picks. Without a guess, Enter gives the rarest."""

        def leaves_one(answers: list[str]) -> None:
            if len(answers) == len(column.rows):
                raise AuditError("That is every value. Leave at least one out.")

        assert self.ask
        choices = {value: plural(rows, "row") for value, rows in column.rows.items()}
        default = ",".join(guess) or list(choices)[-1]
        return self.ask(Question(text, choices, default, several=True, check=leaves_one))

    def _amounts(self, is_sure: bool) -> bool:
        """Sets the keys of an audit of amounts. False if this is no such file."""
        label, score = guess_amounts(self.free)
        if not is_sure and (not score.fitting or column_roles.guess_label(self.clues).is_clear):
            return False
        if self.ask and not is_sure:
            choices = {"amount": "such as a price", "yes-or-no": "such as who will default"}
            if self.ask(Question("What does the model estimate?", choices, "amount")) != ["amount"]:
                return False
        self.is_impact = False
        self.label, self.score = self._column("label", label, True), self._column("score", score)
        for key in (key for key in ("label", "score") if not getattr(self, key)):
            found = self.guesses.get(key)
            self._leave_open(key, found.check if found else "name this column of amounts.")
        self._set("relative", True, active=False)
        self._set("high_is", "adverse", active=False)
        return True

    def _totals(self, count: ColumnGuess) -> bool:
        """Sets the keys of a table of totals. False if this is no such table."""
        guess, clues = sizes.guess_selected(self.free, count.fitting[0]), self.clues
        has_model = clues.scores or column_roles.guess_decision(clues, None, None).fitting
        if column_roles.guess_label(clues).fitting or (has_model and not guess.is_clear):
            return False
        self.selected = self._column("selected", guess)
        if not self.selected and (self.ask or not guess.fitting):
            return False
        self._column("count", count._replace(is_clear=True))
        self.is_impact, name = True, self.selected.name if self.selected else ""
        is_refusal = name_hints.REFUSAL.within(name)
        if self.ask or is_refusal:
            self._flag_is(f"counted in {quoted(name)}", is_refusal, "its name says so")
        elif not self.selected:
            self._leave_open("selected", self.guesses["selected"].check)
            self._set("flag_is", "adverse", "", "set this if it counts refusals.", active=False)
        if summed := [c.name for c in self.free if "total" in c.values]:
            keep = f'as in "{summed[0]}!=Total", so that nobody is counted twice'
            self._leave_open("where", f"some rows sum others. Choose the rows, {keep}.", True)
        return True

    def _outcome_and_model(self) -> None:
        clues, hmda = self.clues, _hmda_action(self.free)
        outcome = ColumnGuess() if hmda else column_roles.guess_label(clues)
        label = self.label = self._column("label", outcome)
        side = None
        if label:
            self._positive(label)
            if len(label.values) == 2 and len(self.positive) < 2:
                self.two_valued_label = label
                sides = [s for s in (0, 1) if label.spelled(s) in self.positive]
                side = next(iter(sides), None)
        scored = column_roles.guess_score(clues, self.two_valued_label, side)
        decided = hmda or column_roles.guess_decision(clues, None, None).fitting
        self.is_impact = not label and bool(self.ask or (decided and not outcome.fitting))
        if not self.is_impact:
            self.score = self._column("score", scored)
            self._direction(side)
        guess = column_roles.guess_decision(clues, label, self.score)
        guess = guess._replace(fitting=[c for c in guess.fitting if c not in self.rivals])
        self.decision = self._column("decision", ColumnGuess([hmda], True) if hmda else guess)
        if self.is_impact and self.ask and not self.decision:
            self.score = self._column("score", scored)
        checks = {key: guess.check for key, guess in self.guesses.items()}
        if not label and not self.is_impact:
            self._leave_open("label", checks.get("label", NO_OUTCOME))
        if self.decision:
            self._flagged(self.decision, self.is_impact and self.decision is hmda)
        elif not self.score:
            key = "decision" if "decision" in checks and "score" not in checks else "score"
            self._leave_open(key, checks.get(key, NO_MODEL))
        if "flag_is" not in self.guesses:
            is_ranked = self.is_impact and self.score
            self._flag_is("scored high" if is_ranked else "flagged", not is_ranked)

    def _positive(self, label: SampleColumn) -> None:
        stated = [c for c in self.free if name_hints.POSITIVE.is_all_of(c.name)]
        guess = [label.values[v] for c in stated for v in c.values if v in label.values]
        is_plain = label.is_yes_no or len(guess) == 1
        guess = guess or ([label.spelled(1)] if is_plain else name_hints.adverse(label.rows))
        check = f"the label value that the model should flag, of {label.examples}."
        if self.ask:
            text = f"Which value of {quoted(label.name)} is positive: one the model should flag?"
            guess, is_plain = self._values(text, label, guess), True
        elif len(guess) != 1 or len(label.values) > 2:
            return self._leave_open("positive", f"fill in {check}")
        self.positive = guess
        if [*map(meaning, guess)] != ["1"] or list(label.values) != ["0", "1"]:
            self._set("positive", ",".join(guess), "", "" if is_plain else f"this must be {check}")

    def _direction(self, side: int | None) -> None:
        score, label = self.score, self.two_valued_label
        if not score or score.holds_pairs:  # of a pair, the run reads the positive class's
            return
        z = self.clues.link(score, label).z * (2 * side - 1) if label and side is not None else 0
        is_chance = score.within(0, 1)
        if self.ask and (z < -2 or not is_chance):
            seen = "positive cases score this way"
            choices = {"high": seen * (z > 2), "low": seen * (z < -2)}
            text = f"Which scores in {quoted(score.name)} is the model meant to flag?"
            guess = "low" if z < -2 and not is_chance else "high"
            if self.ask(Question(text, choices, guess)) == ["low"]:
                self._set("lower_is_flagged", True)
        elif z < -2:
            check = "positive cases score lower. Remove the # only if the score is meant that way."
            self._set("lower_is_flagged", True, check=check, active=False)

    def _flagged(self, decision: SampleColumn, is_hmda: bool) -> None:
        """Which decisions are a flag is never inferred from the outcomes: they may be backwards."""
        label, name, values = self.label, quoted(decision.name), list(decision.rows)
        in_its_words = label is not None and decision.values.keys() == label.values.keys()
        is_plain = in_its_words or list(decision.values) == ["0", "1"]
        usual = [decision.spelled(1)] if is_plain or decision.is_yes_no else []
        if in_its_words:
            usual = [v for v in values if meaning(v) in map(meaning, self.positive)]
        acts = [v for v in values if name_hints.ACTION.within(v)]
        acts = [v for v in acts if not name_hints.NEGATION.within(v)]
        guess = (
            usual if in_its_words else usual or [*filter(name_hints.REFUSAL.within, acts)] or acts
        )
        if is_hmda:
            guess = ["3"]
            self._set("where", [f"{decision.name}=1,2,3"], check=HMDA_CODES)
            self._set("unknown", ["8888", "9999"], "HMDA's codes for an age that does not apply")
        if self.ask:
            guess = self._values(f"Which values of {name} are a flag?", decision, guess)
            is_plain = is_plain and meaning(guess[0]) == "1"
        elif self.is_impact and len(decision.values) > 2 and not is_hmda:
            self._set("flag_is", "adverse")
            check = f"fill in the values that are bad for a person, of {series(values)}."
            return self._leave_open("flagged", check)
        elif self.is_impact:
            guess = guess[:1] or [decision.spelled(1)]
        elif not usual and not is_plain:
            return self._leave_open("flagged", f"fill in a flag's value, of {decision.examples}.")
        if guess != usual or not is_plain:
            self._set("flagged", ",".join(guess), decision.examples)
        elif not self.ask and self.two_valued_label and label and self.positive:
            together = correlations.agreement(decision, label)
            if not in_its_words and label.spelled(0) in self.positive:
                together = -together
            if together * len(label.cells) ** 0.5 < -2:
                other = next(value for value in values if value not in usual)
                check = f"{quoted(usual[0])} goes with negative cases. Remove the # only if "
                check += f"{quoted(other)} is meant as the flag."
                self._set("flagged", other, check=check, active=False)
        is_bad = not self.is_impact or is_hmda or name_hints.REFUSAL.within(f"{name} {guess}")
        flag = f"{series([*map(quoted, guess)], word='or')} in {name}"
        self._flag_is(flag, is_bad, "3 is a denial" if is_hmda else "")

    def _flag_is(self, flag: str, seems_bad: bool, evidence: str = "") -> None:
        if self.ask:
            choices = {"bad": "as with a refusal or an inspection", "good": "as with a job or help"}
            text = f"Is it good or bad for a person to be {flag}?"
            [answer] = self.ask(Question(text, choices, "bad" if seems_bad else "good"))
            self._set("flag_is", "adverse" if answer == "bad" else "favourable")
        elif self.is_impact and not evidence:
            self._leave_open("flag_is", f'is {flag} "favourable" or "adverse" for a person?')
        else:
            self._set("flag_is", "adverse", evidence, active=bool(evidence))

    def _cases(self, count: ColumnGuess) -> None:
        label, score = self.two_valued_label, self.score
        weight, person = sizes.guess_weight(self.free, label), sizes.guess_person(self.free, label)
        if self.is_impact:  # which takes no weight, and would merge the rows of one id
            weight, person = ColumnGuess(), person._replace(is_clear=False)
        self._column("weight", weight)
        self._column("id", person)
        counted = self._column("count", count)
        splits = sorted((c for c in self.free if c.is_split), key=lambda c: fold(c.name) != "split")
        self._column("split", ColumnGuess(splits, True))
        if self.decision or self.is_impact or self.is_amounts:
            return
        self._set("threshold", 0.5, active=False)
        if self.sample.file_rows >= FINE_FROM:
            self._set("candidates", "fine", f"there are {FINE_FROM:,} cases or more")
        if any(SPLITS[value] == "validation" for c in splits[:1] for value in c.values):
            return
        few = self.sample.file_rows < HOLDOUT_FROM and not counted
        if few and score and label and self.clues.fits(score, label):
            self._set("holdout", 0.5, "few cases, so the costs give the threshold", active=False)
        else:
            self._set("holdout", 0.5, "the file has no validation rows")
