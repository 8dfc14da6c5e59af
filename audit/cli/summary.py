"""The terminal summary of a run."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table

from audit.records.schema import Status
from audit.report.context import ReportContext
from audit.report.summary import build_summary
from audit.text import printable

PLAIN = str.maketrans("−–’“”×", '--\'""x')
STYLES: dict[Status, str] = {
    "check_setup": "magenta",
    "problems": "red",
    "closer_look": "yellow",
    "not_enough_evidence": "default",
    "no_problem_found": "green",
}


def show_summary(context: ReportContext) -> None:
    record, front = context.record, build_summary(context)
    labels, choices = context.say.status, context.say.terminal
    piped = not sys.stdout.isatty()
    console = Console(markup=False, highlight=False, emoji=False, width=200 if piped else None)
    unicode = console.encoding.startswith("utf")

    def shown(text: str) -> str:
        return printable(text if unicode else text.translate(PLAIN))

    def say(text: str, style: str | None = None) -> None:
        console.print(shown(text), style=style, soft_wrap=piped)

    if record.example:
        say(choices.example(), "yellow")
    say(front.label, "bold" if front.is_good_but_not_ready else f"bold {STYLES[front.status]}")
    say(front.headline, "bold")
    if front.plain:
        say(front.plain)
    say(f"{labels.next_step()}: {front.next_step}")
    if record.policy:
        say(f"{front.policy_words}. {front.policy}", "bold")
    say("")
    say(f"{'; '.join(front.facts)}. {front.terms}")
    say("")
    for line in [
        *(q.line for q in front.questions),
        *(f"{labels.caution()}: {c}" for c in front.caveats),
    ]:
        say(line)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for title, numeric in zip(front.table.header, front.table.numeric, strict=True):
        heading = title if piped else title.replace("Wrongly ", "Wrongly\n")
        table.add_column(
            heading, justify="right" if numeric else "left", no_wrap=numeric, overflow="fold"
        )
    for row in front.table.rows:
        table.add_row(*map(shown, row))
    console.print(table)
    taken = [choices.defaults(), choices.champion(), *record.data.notes, choices.validation()]
    for note in filter(None, [front.table.note, *front.further, *front.notes, *taken]):
        say(f"- {note}")
    say("")
