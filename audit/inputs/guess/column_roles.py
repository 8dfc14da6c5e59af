"""Guessing which columns hold the outcome, the model's score and its decisions."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from audit.inputs.guess import correlations, name_hints
from audit.inputs.guess.column_evidence import (
    ColumnEvidence,
    named_a_decision,
    named_a_score,
    named_after,
    named_an_action,
)
from audit.inputs.guess.overlooked_columns import MOST_GRADES
from audit.inputs.guess.sampled_rows import SampleColumn
from audit.text import quoted

PREDICTS = 0.7  # the AUC from which a score is taken to be about a column
BEYOND_AN_INPUT = 0.8  # which a single input seldom reaches
RESTATES = 0.95  # and from which the column is more likely the model's own decision
UNNAMED, EVENT, TRUTH, NAMESAKE = range(4)


class ColumnGuess(NamedTuple):
    """The columns that would fit a role, best first. Only if `is_clear` is one taken unasked."""

    fitting: Sequence[SampleColumn] = ()
    is_clear: bool = False
    doubt: str = ""


def _best(
    columns: Iterable[SampleColumn], rank: Callable[[SampleColumn], tuple[float, ...]]
) -> list[SampleColumn]:
    """All that tie for the highest rank."""
    ranks = {column: rank(column) for column in columns}
    highest = max(ranks.values(), default=())
    return [column for column, found in ranks.items() if found == highest]


def _has_grades(column: SampleColumn) -> bool:
    return 2 < len(column.values) <= MOST_GRADES


def _naming(clues: ColumnEvidence, column: SampleColumn) -> int:
    """How strongly the names say that this two-valued column is the outcome."""
    echoes, is_truth = clues.echoes(column), name_hints.TRUTH.within(column.name)
    outputs = [b for b in echoes if named_a_decision(b) or clues.cut_from(b) or clues.confidences]
    outputs += filter(clues.is_marked, clues.scores)
    is_predicted = clues.strength(column) > 0.5 or bool(echoes)
    if (is_truth or is_predicted) and any(named_after(output, column) for output in outputs):
        return NAMESAKE
    if name_hints.words(column.name) == "label" and clues.confidences:  # it may be the prediction
        return TRUTH if any(map(named_a_decision, clues.binaries)) or not echoes else UNNAMED
    if name_hints.TRUTH.is_all_of(column.name):
        return TRUTH
    hinted = is_truth or name_hints.EVENT.within(column.name) or clues.is_own_outcome(column)
    plausible = column.is_yes_no or is_predicted or name_hints.adverse(column.values)
    return EVENT if hinted and plausible and not name_hints.EARLIER.within(column.name) else UNNAMED


def guess_label(clues: ColumnEvidence) -> ColumnGuess:
    naming = cache(partial(_naming, clues))
    decisions = [b for b in clues.binaries if clues.cut_from(b) or clues.is_named_decision(b)]
    free = [column for column in clues.binaries if column not in decisions]
    free = [c for c in free if c.is_yes_no or not len(c.distinct) or naming(c)]  # nor a weight
    many = [c for c in clues.columns if name_hints.TRUTH.is_all_of(c.name) and _has_grades(c)]
    if not clues.scores and not decisions:  # then "outcome: hired" is the decision
        free, many = ([c for c in each if not named_an_action(c)] for each in (free, many))
    fitted = list(filter(clues.fitted_by, free))
    has_model = decisions or fitted or any(map(clues.is_marked, clues.scores))
    if not has_model and any(map(named_an_action, clues.binaries)):  # "bad_record" is an input
        free = [c for c in free if naming(c) > EVENT or name_hints.EVENT.is_all_of(c.name)]
    named = sorted(filter(naming, free), key=naming, reverse=True)
    if many and not fitted and (not named or naming(named[0]) == EVENT):
        return ColumnGuess([*many, *named], len(many + named) == 1)
    if named:
        top = _best(named, lambda column: (naming(column), column in fitted))
        mirrored = all(clues.is_own_outcome(c) and correlations.alike(c, top[0]) for c in top)
        outdone = naming(top[0]) == EVENT and fitted and top[0] not in fitted
        is_clear = (len(top) == 1 or mirrored) and not outdone
        return ColumnGuess([*dict.fromkeys([*top, *named, *fitted])], is_clear)
    likely = [
        c
        for c in sorted(free, key=clues.strength, reverse=True)
        if (clues.strength(c) >= PREDICTS and not named_an_action(c))
        or any(other in decisions or clues.confidences for other in clues.echoes(c))
    ]
    likely = [*dict.fromkeys([*fitted, *likely])]
    if len(fitted) != 1 or not (score := clues.fitted_by(fitted[0])):
        return ColumnGuess(likely)
    link = clues.link(score, fitted[0])
    close = [c for c in free if link.strength - 0.05 < clues.link(score, c).strength < RESTATES]
    stands_out = close in ([], fitted) and (abs(link.z) >= 6 or named_a_score(score))
    if clues.is_marked(score) or any(clues.cuts(score, column) for column in decisions):
        return ColumnGuess(likely, stands_out)
    doubt = (
        f"{quoted(fitted[0].name)} may instead be a decision, and {quoted(score.name)} an input "
        "behind it. In that case, use `audit impact`."
    )
    return ColumnGuess(likely, stands_out and link.strength >= BEYOND_AN_INPUT, doubt)


def guess_score(clues: ColumnEvidence, label: SampleColumn | None, side: int | None) -> ColumnGuess:
    """`label` has two values, and `side` is the place of the positive one."""

    def strength(score: SampleColumn) -> float:
        return clues.link(score, label).strength if label else 0.5

    def fits(score: SampleColumn) -> bool:
        return label is not None and clues.fits(score, label)

    def is_believed(score: SampleColumn) -> bool:
        alone = all(c is score or c.values or c.counts_rows for c in clues.numbers)
        hinted = name_hints.SCORE.within(score.name) and (score.within(0, 1) or alone)
        if score in clues.partners and not named_a_score(score) and score not in clues.deciding:
            return fits(score) or strength(score) >= PREDICTS
        predicts = label is None or strength(score) > 0.5
        return clues.is_marked(score) or fits(score) or (hinted and predicts)

    def rank(score: SampleColumn) -> tuple[float, ...]:
        exact = name_hints.words(score.name) == "score"
        shown = fits(score) or (named_a_score(score) and strength(score) > 0.5)
        return exact and score.within(0, 1), score in clues.deciding, shown, exact

    def names_class(score: SampleColumn) -> bool:
        """True if it is named for the positive class, and its complement for the other."""
        if label is None or side is None or score not in clues.partners:
            return False
        spellings = list(label.values), list(label.values.values())
        return named_after(label, score) or any(
            name_hints.holds(score.name, values[side])
            and name_hints.holds(clues.partners[score].name, values[1 - side])
            for values in spellings
        )

    def plainness(score: SampleColumn) -> tuple[float, ...]:
        """A name outranks the direction, or a model that is backwards would be turned round."""
        z = clues.link(score, label).z * (2 * side - 1) if label and side is not None else 0
        exact = name_hints.words(score.name) == "score"
        named = score.within(0, 1), names_class(score), exact, named_a_score(score)
        return *named, z > 3, fits(score), len(score.distinct), not score.holds_pairs

    believed = list(filter(is_believed, clues.scores))
    others = [
        c
        for c in sorted(clues.columns, key=strength, reverse=True)
        if len(c.distinct) and c not in clues.binaries + clues.confidences and not c.counts_rows
        if name_hints.SCORE.within(c.name) or named_a_score(c) or strength(c) >= PREDICTS
    ]
    if not believed and clues.confidences:
        doubt = (
            f"{quoted(clues.confidences[0].name)} looks like the confidence in whichever class was "
            "predicted, which is not a risk. For a score, export the positive class's probability."
        )
        return ColumnGuess(doubt=doubt)
    if not believed:
        return ColumnGuess(others or [*filter(None, map(clues.fitted_by, clues.binaries))])
    leaders = _best(believed, rank)
    leaders = [a for a in leaders if not any(named_after(a, b) for b in leaders)] or leaders
    forms = [score for score in clues.scores if correlations.are_monotone(leaders[0], score)]
    score, *tied = _best(forms, plainness)
    fitting = [*dict.fromkeys([score, *leaders, *believed, *others])]
    if not set(leaders) <= set(forms):
        return ColumnGuess(fitting, doubt="`audit compare` takes several.")
    # An input, such as a region's past rate, is a probability too, but the model would beat it.
    beaten = any(strength(c) > strength(score) for c in clues.scores if c not in forms)
    marked = named_a_score(score) or score in clues.deciding
    either_class = clues.partners.get(score) in tied or (score in clues.partners and side is None)
    return ColumnGuess(fitting, (marked or not beaten) and not either_class)


def guess_decision(
    clues: ColumnEvidence, label: SampleColumn | None, score: SampleColumn | None
) -> ColumnGuess:
    def in_its_words(column: SampleColumn) -> bool:
        return label is not None and column.values.keys() == label.values.keys()

    def strength(column: SampleColumn) -> float:
        return clues.link(score, column).strength if score else 0.5

    def is_believed(column: SampleColumn) -> bool:
        echoes = label and clues.confidences and label in clues.echoes(column)
        if clues.is_named_decision(column) or (label and echoes and named_after(column, label)):
            return True
        if named_an_action(column):
            return label is None or strength(column) >= RESTATES
        is_cut = score is not None and clues.cuts(score, column)
        return is_cut and (column.is_yes_no or in_its_words(column))

    free = [
        c
        for c in clues.binaries
        if c is not label and (named_a_decision(c) or not (label and correlations.alike(c, label)))
    ]
    believed = list(filter(is_believed, free))
    graded = [
        c
        for c in filter(_has_grades, clues.columns)
        if c is not label and c is not score
        if name_hints.VERDICT.is_all_of(c.name)
        or (not len(c.distinct) and (name_hints.DECISION.within(c.name) or named_an_action(c)))
    ]
    likely = [c for c in free if named_an_action(c) or strength(c) >= RESTATES]
    if not believed:
        return ColumnGuess([*graded, *likely], label is None and len(graded) == 1 and not likely)
    bare = [c for c in believed if name_hints.ACTION.is_all_of(c.name)]
    if label is None and len(bare) == 1 and not any(map(named_a_decision, believed)):
        believed, likely = bare, believed + likely  # "denied", beside "insurance_refused"
    first, *tied = _best(believed, lambda c: (named_a_decision(c), in_its_words(c), c.is_yes_no))
    is_one = all(correlations.alike(first, column) for column in believed)
    unrelated = score and strength(first) == 0.5
    return ColumnGuess(
        [*dict.fromkeys([first, *believed, *graded, *likely])],
        is_one and all(correlations.agreement(column, first) > 0 for column in tied),
        "It doesn't follow the score. Are both from one model?" if unrelated else "",
    )
