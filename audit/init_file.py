"""`audit init`: a commented settings file, from the user's answers or the data's values."""

import os
import textwrap
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import tomlkit
from jinja2 import Environment, PackageLoader

from audit import pipeline
from audit.errors import AuditError, EnvironmentFailure
from audit.inputs.guess.group_columns import group_guesses
from audit.inputs.guess.proposed_settings import Guess, Proposal
from audit.inputs.guess.questions import Ask, Question
from audit.inputs.guess.sampled_rows import FileSample, SampleColumn
from audit.inputs.open_inputs import opened
from audit.inputs.sources import open_table
from audit.settings.model import Settings, checked
from audit.settings.option_syntax import parse_path
from audit.tasks.registry import choose_kind
from audit.tasks.task import Job
from audit.text import lookup, plural, printable, quoted

PLACEHOLDER_COST, PLACEHOLDER_FOR_AMOUNTS = "1,4", "over=1,under=1"


class Starter(NamedTuple):
    guesses: list[Guess]
    is_impact: bool
    is_amounts: bool
    first_group: SampleColumn | None
    fault: str  # why a trial run stopped

    def render(self) -> str:
        jinja = Environment(loader=PackageLoader("audit.templates", ""), trim_blocks=True)
        jinja.filters["toml"] = lambda text: tomlkit.item(text).as_string()
        jinja.filters["comment"] = lambda text: textwrap.fill(
            printable(text), 100, initial_indent="# ", subsequent_indent="# "
        )
        template = jinja.get_template("audit.toml.jinja")
        return template.render(self._asdict(), year=pipeline.now().year)


def write_starter(
    data: Path, target: Path, options: dict[str, Any], ask: Ask | None = None
) -> Starter:
    """Writes the settings file and returns it. Nothing is written before the last answer."""
    exists = AuditError(
        f"{target} already exists, and is never overwritten. Edit it, or name another with "
        "--config."
    )
    if target.exists():
        raise exists
    given = {key: value for key, value in options.items() if value is not None}
    join = given.pop("join", None)
    found = _guess_settings(data, join, given, ask)
    files = [Guess("data", _relative(data, target), check=found.fault)]
    files += [Guess("join", _relative(join, target))] if join else []
    files += [Guess(key, value) for key, value in given.items() if key != "cost"]
    starter = found._replace(guesses=files + found.guesses)
    text = starter.render()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise exists from None
    except OSError as error:
        raise EnvironmentFailure(
            f"Can't write {target}: {error.strerror}. Name another with --config."
        ) from None
    return starter


def _relative(path: Path, target: Path) -> str:
    relative = os.fsencode(os.path.relpath(parse_path(path), target.parent))
    return Path(relative.decode(errors="replace")).as_posix()


def _guess_settings(
    data: Path, join: Path | None, given: dict[str, Any], ask: Ask | None
) -> Starter:
    """The settings that the data suggests. Guesses and the trial run use one sample of rows."""
    settings, unmatched = checked(Settings, {"cost": PLACEHOLDER_COST} | given), None
    with ExitStack() as stack:
        if join or settings.on:
            inputs = stack.enter_context(opened(data, None, join, settings))
            table, unmatched = inputs.tables[0], inputs.shaping and inputs.shaping.unmatched
        else:  # which spares the hashing
            table = stack.enter_context(open_table(data, settings))
        name, sample = table.name, FileSample.of(table)
    if not sample.rows:
        raise AuditError(f"{name} has a header but no cases. Check the export.")
    proposal = Proposal(sample, ask, bool(settings.amount_prices) if "cost" in given else None)
    guesses = [] if proposal.is_impact else [_cost(proposal, given.get("cost"))]
    guesses += proposal.guesses.values()
    if unmatched:
        check = f"{plural(unmatched, 'row')} found no match. Is that itself the outcome?"
        guesses.append(Guess("absent", "0", check=check, active=False))
    with TemporaryDirectory(prefix="audit-") as scratch:
        copy = Path(scratch) / "sample.csv"
        sample.write(copy)
        with open_table(copy, checked(Settings, {"skip_rows": 0})) as table:
            group, *protected = group_guesses(proposal, table)
        guesses += [group, *protected, Guess("merge_below", 5)]
        if fault := _try_run(copy, guesses, "impact" if proposal.is_impact else "audit"):
            rows = f" on {len(sample.rows):,} rows" if len(sample.rows) < sample.file_rows else ""
            fault = f"a trial run{rows} stopped. {fault.replace(copy.name, name)}"
    first = next((c for c in proposal.free if c.name in group.value[:1]), None)
    return Starter(guesses, proposal.is_impact, proposal.is_amounts, first, fault)


def _cost(proposal: Proposal, given: list[str] | None) -> Guess:
    placeholder = PLACEHOLDER_FOR_AMOUNTS if proposal.is_amounts else PLACEHOLDER_COST

    def check(costs: list[str]) -> None:
        numbers = [column.name for column in proposal.sample.columns if len(column.distinct)]
        typed = checked(Settings, {"cost": costs})
        if bool(typed.amount_prices) != proposal.is_amounts:
            raise AuditError(f"Give the prices in this form: {placeholder}.")
        for name in (name for spec in typed.cost_specs for name in spec.column_names):
            if not lookup(name, numbers):
                raise AuditError(f"No column of numbers is called {quoted(name)}.")

    if proposal.ask and not given:
        examples = {"1,4": "a miss costs four times as much", "fp=50,fn=amount": "with a column"}
        text = "What does a false alarm cost, and what a miss?"
        if proposal.is_amounts:
            examples = {
                placeholder: "both alike",
                "over=1,under=4": "too low costs four times as much",
            }
            text = "What does it cost to be one unit too high, and one too low?"
        given = proposal.ask(Question(text, examples, placeholder, check=check, is_free=True))
    doubt = "" if given else "this is a placeholder, and every finding turns on it."
    return Guess("cost", given or [placeholder], check=doubt)


def _try_run(rows: Path, guesses: list[Guess], kind: str) -> str:
    """The error that a run with these guesses gives. Empty if it works, or a key is open."""
    if any(guess.is_open for guess in guesses):
        return ""
    # The candidates are slower, and no cause of a fault.
    chosen = {g.key: g.value for g in guesses if g.active and g.key != "candidates"}
    try:
        settings = checked(Settings, chosen | {"skip_rows": 0})
        pipeline.run_job(Job(choose_kind(kind, settings), settings, rows, pipeline.now()))
    except AuditError as error:
        return str(error)
    return ""
