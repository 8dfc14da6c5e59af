"""Page one as Markdown, to paste into a ticket or a pull request."""

import re

from audit.report.formats import Source
from audit.report.summary import build_summary
from audit.report.summary.parts import TextTable
from audit.text import printable


def escaped(text: str) -> str:
    """Also keeps trackers from making mentions, links and commands of it."""
    inert = re.sub(r"([\\`*_\[\]<>|~$&#!]|^[-+/=])", r"\\\1", printable(text))
    return re.sub(r"(@|\\#|\\!|:(?=//|\w+:)|www(?=\.))(?=\S)", "\\1\u2060", inert)


def render(source: Source) -> bytes:
    record = source.record
    front, words = build_summary(source.context), source.context.say.status
    origin = words.origin(front.subject)
    blocks = [
        f"**{front.label}**",
        f"## {escaped(front.headline)}",
        f"**{words.example()}.**" if record.example else "",
        escaped(front.plain),
        f"**{words.next_step()}.** {escaped(front.next_step)}",
        f"**{front.policy_words}.** {escaped(front.policy)}" if front.policy else "",
        escaped(f"{origin}: {'; '.join(front.facts)}. {front.terms}"),
        _list([f"**{escaped(q.asks)}** {escaped(q.reply)}" for q in front.questions]),
        *(f"**{words.caution()}.** {escaped(caveat)}" for caveat in front.caveats),
        _table(front.table),
        escaped(front.table.note),
        _list([escaped(text) for text in [*front.further, *front.notes, *record.data.notes]]),
    ]
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()


def _list(items: list[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(table: TextTable) -> str:
    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    rows = [table.header, rule, *([escaped(cell) for cell in row] for row in table.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
