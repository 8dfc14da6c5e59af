"""The columns that `audit init` proposes as groups."""

from collections.abc import Iterator

from audit.inputs.first_rows import notation
from audit.inputs.guess import correlations, name_hints
from audit.inputs.guess.column_evidence import named_a_decision, named_a_score
from audit.inputs.guess.overlooked_columns import Roles, inspect_unused
from audit.inputs.guess.proposed_settings import Guess, Proposal
from audit.inputs.guess.questions import NONE, Question
from audit.inputs.guess.sampled_rows import SampleColumn
from audit.inputs.table import Table
from audit.inputs.unknown_groups import looks_protected
from audit.limits import MOST_VALUES, TOO_MANY
from audit.text import fold, series

MOST_GROUPS = 12
AGE_BANDS = "25,45"


def group_guesses(proposal: Proposal, table: Table) -> Iterator[Guess]:
    """`group` and `protected`. `table` holds the rows of the proposal's sample."""
    derived = _derived(proposal, table)
    free = {c.name: c for c in sorted(proposal.free, key=_order)}
    reasons = {name: _reason(c, proposal) or derived.get(name) for name, c in free.items()}
    fit = [name for name, c in free.items() if not reasons[name]]
    ages = [n for n in free if reasons[n] == TOO_MANY and name_hints.AGE.within(n)]
    ages = [name for name in ages if free[name].within(0)]
    protected = list(filter(_seems_protected, fit))[:MOST_GROUPS]
    if proposal.ask and (
        usable := [n for n in free if 1 < len(free[n].rows) <= MOST_VALUES] + ages
    ):
        choices = {name: free[name].examples for name in [*protected, *ages, *usable]}
        choices |= {name: f"{choices[name]}; cut at {AGE_BANDS}" for name in ages} | {NONE: ""}
        text = "Which columns hold protected groups? Put commas between them."
        named = proposal.ask(Question(text, choices, ",".join(protected + ages) or NONE, True))
        protected = [f"{n}:{AGE_BANDS}" if n in ages else n for n in named if n in free]
        ages = [name for name in ages if name not in named]
    ranked, most = [*dict.fromkeys(protected + fit)], max(MOST_GROUPS, len(protected))
    checks = [f'{n} is left out until you add bands, as in "{n}:{AGE_BANDS}".' for n in ages]
    if outputs := [name for name in free if name in derived and name not in ranked]:
        checks.append(f"add {series(outputs, 4, 'or')} if it is a real group, not an output.")
    passed = [f"{name} ({why})" for name, why in reasons.items() if why and name not in ranked]
    seen = f"each has 2 to {MOST_VALUES} values" if ranked else "no column is fit to be one"
    seen += f". Passed over: {series(passed, 12)}" if passed else ""
    yield Guess("group", ranked[:most], seen, " ".join(checks), bool(ranked), ranked[most:])
    if protected:
        yield Guess("protected", protected, active=bool(proposal.ask))


def _seems_protected(name: str) -> bool:
    return looks_protected(name) or name_hints.TRAIT.within(name) or name_hints.AGE.within(name)


def _order(column: SampleColumn) -> tuple[int, str]:
    """Likely protected columns first, and of those the shortest names."""
    words = len(name_hints.words(column.name).split())
    return words if _seems_protected(column.name) else 100, fold(column.name)


def _reason(column: SampleColumn, proposal: Proposal) -> str | None:
    values = len({fold(cell) for cell in list(column.spellings)[:1000]})
    is_binary, is_number = len(column.values) == 2, len(column.distinct) > 0
    is_share = column.within(0, 1) and not column.is_whole
    label = proposal.two_valued_label
    pairs = len(set(zip(column.cells, label.cells, strict=True))) if label else 0
    reasons = {
        proposal.sample.unfit.get(column.name, ""): column.name in proposal.sample.unfit,
        "one value only": values < 2,
        TOO_MANY: values > MOST_VALUES,
        "a different value in each row": values == len(column.cells) > 2
        and (is_number or not proposal.selected),
        "a fold of cross-validation": name_hints.FOLD.is_all_of(column.name),
        "looks like another score": is_share or (is_number and named_a_score(column)),
        "may have another role": column in proposal.rivals and not _seems_protected(column.name),
        "a copy of the label": is_binary and label and correlations.alike(column, label),
        "gives the label away": pairs == len(column.spellings) < len(column.cells) / 10,
        "looks like another decision": is_binary and named_a_decision(column),
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _derived(proposal: Proposal, table: Table) -> dict[str, str]:
    def keys(*columns: SampleColumn | None) -> list[str]:
        return [table.matches(column.name)[0] for column in columns if column]

    if proposal.selected:
        return {}
    clues = proposal.clues
    scores = keys(proposal.score, *filter(clues.is_marked, clues.scores), *clues.confidences)
    roles = Roles(
        next(iter(keys(proposal.label)), None),
        {key: notation(table, key) for key in scores[:3]},
        keys(proposal.decision),
    )
    found = inspect_unused(table, roles).passed_over.values()
    return {column.column: column.reason for column in found if column.model_output}
