"""What a sample's names and values suggest about each column, before any is given a role."""

import itertools
from functools import cache

from audit.inputs.guess import correlations, name_hints
from audit.inputs.guess.sampled_rows import SampleColumn
from audit.text import quoted

AGREES = 0.2  # the correlation from which one column may be a prediction of another


def named_a_score(column: SampleColumn) -> bool:
    """True if the name can only mean a model's score. A "credit score" may be an input."""
    hints = name_hints.PROBABILITY, name_hints.PREDICTED
    return name_hints.words(column.name) == "score" or any(h.within(column.name) for h in hints)


def named_a_decision(column: SampleColumn) -> bool:
    as_a_score = named_a_score(column) and not name_hints.TRUTH.within(column.name)
    as_a_flag = as_a_score or name_hints.words(column.name) == "flag"
    return name_hints.names_a_decision(column.name) or (as_a_flag and column.is_yes_no)


def named_an_action(column: SampleColumn) -> bool:
    """True for words such as "hired" or "approved", which may be a decision or an outcome."""
    said = [column.name, *column.values]
    return any(map(name_hints.ACTION.within, said)) and not name_hints.EARLIER.within(column.name)


def named_after(column: SampleColumn, target: SampleColumn) -> bool:
    """True if the name contains the target's, as tools call BAD's outputs P_BAD1 and I_BAD."""
    return column is not target and name_hints.holds(column.name, target.name)


class ColumnEvidence:
    def __init__(self, columns: list[SampleColumn]) -> None:
        free = [c for c in columns if not c.is_split and not name_hints.names_a_weight(c.name)]
        self.columns = free
        self.binaries = [column for column in free if len(column.values) == 2]
        self.numbers = [column for column in free if len(column.distinct) > 2]
        self.link, self.fits = cache(correlations.link), cache(correlations.fits)
        self.echoes = cache(self._echoes)
        pairs = itertools.combinations([c for c in self.numbers if c.within(0, 100)], 2)
        found = [pair for pair in pairs if correlations.complements(*pair)]
        self.partners = dict(found) | {b: a for a, b in found}  # two classes' probabilities
        acts = [b for b in self.binaries if named_a_decision(b) or named_an_action(b)]
        self.deciding = [
            n for n in self.numbers if not n.counts_rows and any(self.cuts(n, b) for b in acts)
        ]
        hints = name_hints.SCORE, name_hints.CONFIDENCE
        like = [
            n
            for n in self.numbers
            if n.within(0, 1) or self.is_marked(n) or any(h.within(n.name) for h in hints)
        ]
        self.confidences = list(filter(self._is_a_confidence, like))
        self.scores = [number for number in like if number not in self.confidences]

    def is_marked(self, score: SampleColumn) -> bool:
        """True if its name, its complement or decisions cut from it show that it is an output."""
        paired = score.holds_pairs or score in self.partners
        return named_a_score(score) or paired or score in self.deciding

    def is_own_outcome(self, binary: SampleColumn) -> bool:
        """True if it is named after a probability that fits it, as prob1_won is after prob1."""
        return any(named_after(binary, score) and self.fits(score, binary) for score in self.scores)

    def is_named_decision(self, binary: SampleColumn) -> bool:
        return named_a_decision(binary) and not self.is_own_outcome(binary)

    def cuts(self, number: SampleColumn, binary: SampleColumn) -> bool:
        return abs(self.link(number, binary).auc - 0.5) > 0.4 and correlations.cuts(number, binary)

    def cut_from(self, binary: SampleColumn) -> SampleColumn | None:
        return next((score for score in self.scores if self.cuts(score, binary)), None)

    def fitted_by(self, binary: SampleColumn) -> SampleColumn | None:
        fitting = [score for score in self.scores if self.fits(score, binary)]
        return max(fitting, key=lambda score: self.link(score, binary).z, default=None)

    def strength(self, binary: SampleColumn) -> float:
        """The highest AUC with which a score predicts the column."""
        return max((self.link(score, binary).strength for score in self.scores), default=0.5)

    def describe(self, column: SampleColumn, label: SampleColumn | None = None) -> str:
        """Some of the column's values, and its plainest tie to another column."""
        if column in self.binaries and (score := self.cut_from(column)):
            return f"{column.examples}; a threshold on {quoted(score.name)} gives it exactly"
        if column in self.binaries and (score := self.fitted_by(column)):
            return f"{column.examples}; as often as {quoted(score.name)} says"
        if label in self.binaries and label and column in self.numbers:
            link = self.link(column, label)
            if link.strength > 0.5:
                where = f"{quoted(label.name)} is {quoted(label.spelled(link.z > 0))}"
                return f"{column.examples}; higher where {where}, AUC {link.strength:.2f}"
        return column.examples

    def _echoes(self, binary: SampleColumn) -> list[SampleColumn]:
        """The columns of the same two values that mostly agree with it, as a prediction would."""
        same = [b for b in self.binaries if b.values.keys() == binary.values.keys()]
        return [b for b in same if b is not binary and correlations.agreement(b, binary) > AGREES]

    def _is_a_confidence(self, number: SampleColumn) -> bool:
        """True if it seems to be the probability of whichever class was predicted."""
        if number.holds_pairs or number in self.partners or number in self.deciding:
            return False
        # Such a probability is at least t for one decision, and at least 1 - t for the other.
        for decision in filter(named_a_decision, self.binaries):
            lowest = sum(span.low for span in correlations.spans(number, decision))
            if lowest > (0.99 if number.within(0, 1) else 99) and number.within(0, 100):
                return True
        if not (number.within(0.5, 1) or number.within(50, 100)):
            return False
        hinted = number.distinct[0] < 0.55 or name_hints.CONFIDENCE.within(number.name)
        paired = list(filter(self.echoes, self.binaries))
        return bool(hinted or paired) and not any(self.cuts(number, each) for each in paired)
