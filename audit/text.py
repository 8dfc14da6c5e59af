"""Matching and showing the words that users give us."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

CROSS = " × "  # joins the names of an intersection
MISSING = "(missing)"  # the group of cases with no value
NO_VALUE = {"", "na", "n/a", "nan", "null", "#n/a", ".", "\\n"}  # folded; SAS writes . and MySQL \N
NOT_KNOWN = re.compile(
    r"unknown|missing|un(disclosed|specified|reported)|declined?"
    r"|not (known|disclosed|specified|stated|provided|reported|given|available)"
    r"|(i )?(prefer(s|red)? not|declined?|(do not|don.t) (wish|want)|cho+se not) to [\w -]+"
)
# Control codes, direction overrides, and code points that no output format can hold.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def fold(text: str) -> str:
    """The form under which two spellings of one name are equal."""
    visible = text.replace("\u200b", "").replace("\ufeff", "")
    return " ".join(unicodedata.normalize("NFKD", visible).casefold().split())


def is_unknown(value: str) -> bool:
    """True if a group's value says that the group is not known."""
    plain = fold(value)
    return plain in {MISSING, *NO_VALUE} or bool(NOT_KNOWN.fullmatch(plain.replace("_", " ")))


def lookup(typed: str, names: Iterable[str]) -> str | None:
    """The axis or group that a user means. A comma may stand for the sign of an intersection."""
    by_fold = {fold(name): name for name in names}
    return by_fold.get(fold(typed)) or by_fold.get(fold(typed.replace(",", CROSS)))


def printable(text: str) -> str:
    """Text that can't steer a terminal or a page: control codes are spelled out."""
    one_line = re.sub(r"[\t\r\n]+", " ", text)
    return UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), one_line)


def shorten(text: str, width: int) -> str:
    """Cut from the middle, as long names tend to differ at their ends."""
    if len(text) <= width:
        return text
    tail = (width - 1) // 3
    return f"{text[: width - 1 - tail]}…{text[len(text) - tail :]}"


def quoted(text: str) -> str:
    return f'"{shorten(printable(text), 90)}"'


def series(items: Sequence[str], most: int | None = None, word: str = "and") -> str:
    """A list in prose: "a, b and c", or "a, b and 7 more"."""
    if most is not None and len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def nearest(wanted: str, known: Iterable[str]) -> list[str]:
    by_fold = {fold(name): name for name in known}
    return [by_fold[key] for key in difflib.get_close_matches(fold(wanted), by_fold)]
