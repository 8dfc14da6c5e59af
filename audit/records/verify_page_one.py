"""What page one must say, whichever release drew it."""

import re
import unicodedata
from collections.abc import Iterator

from audit.records.schema import AnyRecord, Audit, Comparison
from audit.report.context import ReportContext
from audit.report.names import runs_leftward


def squashed(text: str) -> str:
    """The letters and digits that survive any line break, font and direction of writing."""
    return re.sub(r"[^a-z0-9/]", "", unicodedata.normalize("NFKD", text).lower())


def shows(page: str, words: str) -> bool:
    """Whether the squashed page holds them. A line with right-to-left letters has no set order."""
    pieces = re.split(r"\W", words) if runs_leftward(words) else [words]
    return all(squashed(piece) in page for piece in pieces)


def lacking(text: str, record: AnyRecord) -> Iterator[str]:
    """What the page does not show as the result has it."""
    page = squashed(text)
    if squashed(record.provenance.created.date().isoformat()) not in page:
        yield f"date ({record.provenance.created.date()})"
    verdict = re.search(r"Policy:(pass|fail|inconclusive)", text)
    if verdict and record.policy and verdict[1] != record.policy.outcome:
        yield f"policy outcome ({record.policy.outcome})"
    if record.format_version > 1:
        said = {
            "status": ReportContext.of(record).say.status.status(record.assessment.status),
            "headline": record.assessment.headline,
            "next step": record.assessment.next_step,
        }
        yield from (part for part, words in said.items() if not shows(page, words))
    elif isinstance(record, Audit) and not _has_count(page, record):
        yield "count of subgroups below baseline"
    elif isinstance(record, Comparison) and not _has_cheapest(page, record):
        yield "cheapest model"


def _has_count(page: str, record: Audit) -> bool:
    """Format 1 stored no headline, and its result may have been drawn again by any release."""
    summary = record.structures[0].summary
    count = f"{summary.below_baseline}/{summary.counted}"
    if headline := re.search(r"modelbelowbaselinein(\d+/\d+)subgroup", page):
        return headline[1] == count
    if summary.below_baseline:
        return re.search(rf"(?<!\d){count}subgroup", page) is not None
    phrases = ["No subgroup is below baseline", f"in {count} subgroup"]
    if not summary.counted:
        phrases += ["Not enough data to judge any subgroup", "No subgroups were audited"]
        phrases.append(record.assessment.headline)
    return any(shows(page, phrase) for phrase in phrases)


def _has_cheapest(page: str, record: Comparison) -> bool:
    least, next_least = sorted(model.overall.cost for model in record.models)[:2]
    first_drawn = "No winner" if least == next_least else f"{record.cheapest[-10:]} is the cheap"
    return any(shows(page, phrase) for phrase in (first_drawn, record.assessment.headline))
