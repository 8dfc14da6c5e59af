"""Cells that list each label with its chance: [{"label": "1", "prob": 0.8}, {"label": "0", …}]."""

import re

import narwhals as nw

from audit.inputs.label_values import NO, YES, meaning

LABEL_KEY = "(?:label|class|class_name|name|category)"
CHANCE_KEY = "(?:p|prob|proba|probability|chance|score|confidence)"
LISTED = rf"""(?i)^\s*\[\s*\{{(?:.*\W)?{LABEL_KEY}["']\s*:"""
FILLER = r"""["'\s]"""


def chance_of(cell: nw.Expr, label: str) -> nw.Expr:
    """Returns the text of one label's chance, or null where the list lacks that label."""
    value = meaning(label)
    spellings = {"1": {*YES, "1.0", "label_1"}, "0": {*NO, "0.0", "label_0"}}.get(value, {value})
    escaped = (re.escape(re.sub(FILLER, "", spelling)) for spelling in sorted(spellings))
    named = f"{LABEL_KEY}:(?:{'|'.join(escaped)})"
    before, after = rf"\{{{named},{CHANCE_KEY}:", rf",{named}\}}"
    plain = cell.str.to_lowercase().str.replace_all(FILLER, "")
    following = plain.str.replace_all(f"^.*{before}", "").str.replace_all(r"\}.*", "")
    leading = plain.str.replace_all(f"{after}.*", "").str.replace_all(rf"^.*\{{{CHANCE_KEY}:", "")
    otherwise = nw.when(plain.str.contains(after)).then(leading)
    return nw.when(plain.str.contains(before)).then(following).otherwise(otherwise)
