"""The options that `run`, `compare` and `impact` share, as one table."""

from collections.abc import Callable, Collection
from copy import copy
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

CONFIG = Path("audit.toml")
COLUMNS, THRESHOLD = "Say what the columns hold", "Choose a threshold"
GROUPS, READING, OUTPUT = "Compare groups", "Read the files", "Write the report"


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False)


def option(panel: str | None, metavar: str, help: str, *names: str) -> Any:
    return typer.Option(
        *names, help=help, metavar=metavar, rich_help_panel=panel, show_default=False
    )


Command = Callable[..., None]
Texts = list[str] | None
Text = str | None
Cost = Annotated[Texts, option(None, "PRICES", "Of a false alarm and a miss: 1,4. May repeat.")]
Sheet = Annotated[Text, option(READING, "NAME", "Excel sheet. Default: the first.")]
Encoding = Annotated[Text, option(READING, "NAME", "Text encoding. Default: utf-8.")]
SkipRows = Annotated[int | None, option(READING, "N", "Lines above the header.")]
Out = Annotated[Path | None, option(OUTPUT, "FOLDER", "Where to write. Default: reports.")]
Name = Annotated[Text, option(OUTPUT, "STEM", "File name, less the suffix. Default: the input's.")]
Formats = Annotated[Text, option(OUTPUT, "LIST", "Any of pdf,html,json (the default) and md,csv.")]


def _of(kind: Any, panel: str | None, metavar: str, help: str, *names: str) -> Any:
    return Annotated[kind | None, option(panel, metavar, help, *names)]


AUDIT_OPTIONS: dict[str, Any] = {
    # Each command's first line explains it, which saves a panel.
    "data": Annotated[Text, typer.Argument(metavar="DATA", hidden=True)],
    "cost": Cost,
    "label": _of(str, None, "COLUMN", "What really happened. Default: label."),
    "score": _of(list[str], None, "COLUMN", "The model's scores. Default: score."),
    "threshold": _of(list[float], None, "NUMBER", "Flag scores at or above this."),
    "group": _of(list[str], None, "COLUMN", "Divide by it; repeat it. age:25,45 makes bands."),
    "positive": _of(str, COLUMNS, "A,B", "The labels to flag. Default: 1, true or yes."),
    "decision": _of(list[str], COLUMNS, "COLUMN", "The decisions that were made."),
    "flagged": _of(str, COLUMNS, "A,B", "The decisions that are a flag."),
    "split": _of(str, COLUMNS, "COLUMN", "train, validation or test. Default: split."),
    "count": _of(str, COLUMNS, "COLUMN", "How many cases each row stands for."),
    "weight": _of(str, COLUMNS, "COLUMN", "Each case's sampling weight."),
    "id": _of(str, COLUMNS, "COLUMN", "The person behind each case."),
    "date": _of(str, COLUMNS, "COLUMN", "Each case's date, to see it over time."),
    "period": _of(str, COLUMNS, "UNIT", "week, month, quarter or year."),
    "matures": _of(str, COLUMNS, "TIME", "How long an outcome takes: 90d."),
    "champion": _of(str, None, "NAME", "The model in use. Default: the first."),
    "fold": _of(str, COLUMNS, "COLUMN", "Each row's cross-validation fold."),
    "holdout": _of(float, THRESHOLD, "SHARE", "Set cases aside to choose it: 0.5."),
    "validation": _of(str, THRESHOLD, "FILE", "Other cases to choose it on."),
    "candidates": _of(str, THRESHOLD, "LIST", "Those to try: 0.1,0.2 or 0:1:0.01 or fine."),
    "capacity": _of(str, THRESHOLD, "ROOM", "The most that can be flagged: 10% or 200."),
    "lower_is_flagged": _of(bool, THRESHOLD, "", "Low scores are flagged.", "--lower-is-flagged"),
    "protected": _of(list[str], GROUPS, "AXIS", "An axis that the law protects."),
    "chances": _of(list[str], GROUPS, "LIST", "Estimated: race:Black=p_b,White=p_w."),
    "unknown": _of(list[str], GROUPS, "VALUE", "A group that means not known."),
    "relative": _of(bool, GROUPS, "", "Amounts: price errors in percent.", "--relative"),
    "high_is": _of(str, GROUPS, "WORD", "Amounts: adverse or favourable."),
    "flag_is": _of(str, GROUPS, "WORD", "adverse (default) or favourable."),
    "cross": _of(list[str], GROUPS, "A,B", "An intersection, such as sex,race."),
    "reference": _of(list[str], GROUPS, "AXIS=GROUP", "The group to hold others against."),
    "min_n": _of(int, GROUPS, "N", "Smallest that counts. Default: 25."),
    "merge_below": _of(int, GROUPS, "N", "Pool subgroups of fewer people."),
    "discover": _of(list[str], GROUPS, "COLUMN", "Search it for losses; or all."),
    "config": _of(Path, READING, "FILE", "Settings. Default: audit.toml."),
    "where": _of(list[str], READING, "FILTER", "Keep matching rows: age>=18."),
    "join": _of(str, READING, "FILE", "A second table, such as outcomes."),
    "on": _of(list[str], READING, "KEY", "The column to join on: id, or id=Id."),
    "absent": _of(str, READING, "VALUE", "The label of a case with no match."),
    "drop_incomplete": _of(
        bool, READING, "", "Leave out rows with no label or score.", "--drop-incomplete"
    ),
    "sheet": Sheet,
    "encoding": Encoding,
    "skip_rows": SkipRows,
    "engine": _of(str, READING, "NAME", "duckdb (default) or spark."),
    "previous": _of(str, OUTPUT, "REPORT", "An earlier audit, to show changes."),
    "volume": _of(int, OUTPUT, "N", "Cases a year, for savings a year."),
    "checklist": _of(str, OUTPUT, "NAME", "Add a guide: eu-ai-act or tripod-ai."),
    "out": Out,
    "name": Name,
    "format": Formats,
    "paper": _of(str, OUTPUT, "SIZE", "a4 (default) or letter."),
}


def takes_audit_options(
    *without: str, hidden: Collection[str] = (), own: Command | None = None
) -> Callable[[Command], Command]:
    """`own` rewords options and adds some. One that is `hidden` is there to be refused well."""
    options = AUDIT_OPTIONS | (own.__annotations__ if own else {})
    options = {name: kind for name, kind in options.items() if name not in (*without, "return")}
    for name in hidden:
        kind, shown = get_args(options[name])
        unlisted = copy(shown)
        unlisted.hidden = True
        options[name] = Annotated[kind, unlisted]

    def give_signature(command: Command) -> Command:
        parameters = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in options.items()
        ]
        command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = options
        return command

    return give_signature
