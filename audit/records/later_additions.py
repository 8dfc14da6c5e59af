"""What was added to a PDF after a signature. It needs the extra `sign`.

pyHanko takes any note or empty field for a change. Here the signed document is held against the
present one, object by object, and only notes, signature fields and their bookkeeping may differ.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from pyhanko.pdf_utils.generic import ArrayObject, IndirectObject, StreamObject

NOTE, FIELD, STAMP = "a note", "an empty signature field", "a time stamp"
# Keys that draw nothing on a page, by the key that holds their dictionary or by its type.
BOOKKEEPING = {
    "/Catalog": {"/DSS", "/Extensions", "/Metadata", "/Version"},
    "/AcroForm": {"/DA", "/DR", "/SigFlags"},
    "/Page": {"/Tabs"},
}
GROWING = {"/AcroForm": "/Fields", "/Page": "/Annots"}
FILLED_BY_SIGNING = {"/AP", "/AS", "/F", "/Ff", "/V"}


class Changed(Exception):
    """Something that was signed is no longer as it was."""


def additions(signed_root: Any, root: Any, signatures: Sequence[Any]) -> tuple[list[str], bool]:
    """Returns the kinds of thing added, and whether one is drawn over a signature.

    `signatures` are the PDF's own, which are checked elsewhere and so are no additions.
    """
    values = [each.sig_object["/Contents"] for each in signatures]
    stamps = [each.sig_field for each in signatures if "/Rect" in each.sig_field]
    kinds, covers = set(), False
    for added in _added(signed_root, root):
        field = _field(added)
        if "/A" in added or "/AA" in added:  # actions can hide or show anything
            raise Changed
        if _get(added, "/Subtype") in ("/Text", "/Popup"):
            kinds.add(NOTE)
        elif _get(field, "/FT") != "/Sig" or _get(added, "/Subtype") not in (None, "/Widget"):
            raise Changed
        elif not _is_filled(added):
            kinds.add(FIELD)
        elif _get(field["/V"], "/Type") == "/DocTimeStamp":
            kinds.add(STAMP)
        elif _get(field["/V"], "/Contents") in values:
            continue
        else:
            raise Changed
        covers |= "/AP" in added and any(_overlap(added, stamp) for stamp in stamps)
    return sorted(kinds), covers


def _added(signed_root: Any, root: Any) -> Iterator[Any]:
    """Yields the new annotations and fields, and raises Changed at any other difference."""
    pending, seen = [("", signed_root, root)], set()
    while pending:
        key, then, now = pending.pop()
        if isinstance(then, IndirectObject) and isinstance(now, IndirectObject):
            if (then.idnum, now.idnum) in seen:
                continue
            seen.add((then.idnum, now.idnum))
        then, now = then.get_object(), now.get_object()
        if _stream(then) != _stream(now):
            raise Changed
        if isinstance(then, dict) and isinstance(now, dict):
            role = key if key == "/AcroForm" else str(_get(then, "/Type"))
            free = BOOKKEEPING.get(role, set())
            if _get(_field(then), "/FT") == "/Sig" and _is_filled(now) and not _is_filled(then):
                free = FILLED_BY_SIGNING
                yield now
            old, new = _entries(then, free), _entries(now, free)
            if growing := GROWING.get(role):
                had, has = (
                    list(e.pop(growing).get_object()) if growing in e else [] for e in (old, new)
                )
                old[growing], new[growing] = ArrayObject(had), ArrayObject(has[: len(had)])
                yield from (each.get_object() for each in has[len(had) :])
            if old.keys() != new.keys():
                raise Changed
            pending += [(name, old[name], new[name]) for name in old]
        elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
            pending += [("", *pair) for pair in zip(then, now, strict=True)]
        elif then != now:
            raise Changed


def _entries(dictionary: Any, without: set[str]) -> dict[str, Any]:
    return {key: dictionary.raw_get(key) for key in dictionary.keys() - without}


def _get(dictionary: Any, key: str) -> Any:
    """Unlike `get`, it follows a reference."""
    return dictionary[key] if key in dictionary else None  # noqa: SIM401


def _field(widget: Any) -> Any:
    """A form field is its widget's dictionary, or that one's parent."""
    is_child = _get(widget, "/Subtype") == "/Widget" and "/T" not in widget
    return widget["/Parent"] if is_child and "/Parent" in widget else widget


def _is_filled(widget: Any) -> bool:
    return "/V" in _field(widget)


def _stream(value: Any) -> bytes | None:
    return value.encoded_data if isinstance(value, StreamObject) else None


def _overlap(*annotations: Any) -> bool:
    corners = [[float(edge) for edge in each["/Rect"]] for each in annotations]
    spans = [[sorted(corner[axis::2]) for corner in corners] for axis in (0, 1)]
    return all(max(low for low, _ in axis) < min(high for _, high in axis) for axis in spans)
