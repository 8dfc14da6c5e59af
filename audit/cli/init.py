"""`audit init`."""

import shlex
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from audit.cli import options as shared
from audit.cli import terminal
from audit.cli.app import command
from audit.cli.options import CONFIG, argument, option
from audit.errors import AuditError
from audit.text import printable, series

if TYPE_CHECKING:
    from audit.inputs.guess.questions import Question

MOST_SHOWN = 12


@command(epilog="Example: audit init loans.csv --ask")
def init(
    data: Annotated[Path, argument("DATA", "The scored cases.")],
    ask: Annotated[bool, option(None, "", "Ask what the columns mean.", "--ask")] = False,
    cost: shared.Cost = None,
    config: Annotated[Path, option(None, "FILE", "Where to write. Default: audit.toml.")] = CONFIG,
    join: Annotated[Path | None, option(None, "FILE", "A second table.")] = None,
    on: Annotated[shared.Texts, option(None, "KEY", "To join on: id, or id=Id.")] = None,
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    skip_rows: shared.SkipRows = None,
) -> None:
    """Write a commented audit.toml, from your answers or from what the file's values show."""
    if ask and not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise AuditError("--ask needs a terminal. In a script, leave it out and edit the file.")
    from audit.init_file import write_starter

    given = {"cost": cost or None, "join": join, "on": on or None}
    reading = {"sheet": sheet, "encoding": encoding, "skip_rows": skip_rows}
    if ask:
        terminal.say("Enter takes the answer in [brackets]. Ctrl-C stops, and writes nothing.")
    with nullcontext() if ask else terminal.progress("Reading the columns"):
        starter = write_starter(data, config, given | reading, _ask if ask else None)
    terminal.say("\n" * ask + f"Wrote {config}:")
    for guess in starter.guesses:
        if guess.active or guess.check:
            terminal.say(f"  {guess.line}" + (f"   <- {guess.evidence}" if guess.evidence else ""))
        if guess.check:
            terminal.say(f"      CHECK: {guess.check}")
    if starter.is_impact and not ask:
        terminal.say("No column looks like an outcome. If one is, start again with --ask.")
    following = "audit impact" if starter.is_impact else "audit run"
    named = "" if config == CONFIG else f" --config {shlex.quote(str(config))}"
    step = "Mend what stopped the trial run" if starter.fault else "Check these settings"
    if open_keys := [guess.key for guess in starter.guesses if guess.is_open]:
        step = f"Fill in {series(open_keys)}"
    terminal.say(f"{step}, then: {following}{named}")


def _ask(question: "Question") -> list[str]:
    """Puts the question until its answer can be read."""
    terminal.say(f"\n{question.text}")
    choices = [(printable(choice), seen) for choice, seen in question.choices.items()]
    if len(choices) > MOST_SHOWN + 2:
        choices[MOST_SHOWN:-1] = [("...", f"or any of {len(choices) - MOST_SHOWN - 1} more")]
    width = min(30, max(len(choice) for choice, _ in choices))
    for choice, seen in choices:
        terminal.say(f"  {choice:{width}}  {seen}".rstrip())
    while True:
        try:
            return question.read(input(f"[{printable(question.guess)}]: "))
        except AuditError as error:
            terminal.say(str(error))
        except EOFError:
            raise AuditError("The questions were not answered, so nothing was written.") from None
