"""The options that `run`, `compare` and `impact` share, as one signature."""

import inspect
from collections.abc import Callable, Collection
from copy import copy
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


def audit_options(
    # Each command's first line explains it, which saves a panel.
    data: Annotated[Text, typer.Argument(metavar="DATA", hidden=True)] = None,
    cost: Cost = None,
    label: Annotated[Text, option(None, "COLUMN", "What really happened. Default: label.")] = None,
    score: Annotated[Texts, option(None, "COLUMN", "The model's scores. Default: score.")] = None,
    threshold: Annotated[
        list[float] | None, option(None, "NUMBER", "Flag scores at or above this.")
    ] = None,
    group: Annotated[
        Texts, option(None, "COLUMN", "Divide by it; repeat it. age:25,45 makes bands.")
    ] = None,
    positive: Annotated[
        Text, option(COLUMNS, "A,B", "The labels to flag. Default: 1, true or yes.")
    ] = None,
    decision: Annotated[Texts, option(COLUMNS, "COLUMN", "The decisions that were made.")] = None,
    flagged: Annotated[Text, option(COLUMNS, "A,B", "The decisions that are a flag.")] = None,
    split: Annotated[
        Text, option(COLUMNS, "COLUMN", "train, validation or test. Default: split.")
    ] = None,
    count: Annotated[Text, option(COLUMNS, "COLUMN", "How many cases each row stands for.")] = None,
    weight: Annotated[Text, option(COLUMNS, "COLUMN", "Each case's sampling weight.")] = None,
    id: Annotated[Text, option(COLUMNS, "COLUMN", "The person behind each case.")] = None,
    date: Annotated[
        Text, option(COLUMNS, "COLUMN", "Each case's date, to see it over time.")
    ] = None,
    period: Annotated[Text, option(COLUMNS, "UNIT", "week, month, quarter or year.")] = None,
    matures: Annotated[Text, option(COLUMNS, "TIME", "How long an outcome takes: 90d.")] = None,
    champion: Annotated[Text, option(None, "NAME", "The model in use. Default: the first.")] = None,
    fold: Annotated[Text, option(COLUMNS, "COLUMN", "Each row's cross-validation fold.")] = None,
    holdout: Annotated[
        float | None, option(THRESHOLD, "SHARE", "Set cases aside to choose it: 0.5.")
    ] = None,
    validation: Annotated[Text, option(THRESHOLD, "FILE", "Other cases to choose it on.")] = None,
    candidates: Annotated[
        Text, option(THRESHOLD, "LIST", "Those to try: 0.1,0.2 or 0:1:0.01 or fine.")
    ] = None,
    capacity: Annotated[
        Text, option(THRESHOLD, "ROOM", "The most that can be flagged: 10% or 200.")
    ] = None,
    lower_is_flagged: Annotated[
        bool | None, option(THRESHOLD, "", "Low scores are flagged.", "--lower-is-flagged")
    ] = None,
    protected: Annotated[Texts, option(GROUPS, "AXIS", "An axis that the law protects.")] = None,
    chances: Annotated[
        Texts, option(GROUPS, "LIST", "Estimated: race:Black=p_b,White=p_w.")
    ] = None,
    unknown: Annotated[Texts, option(GROUPS, "VALUE", "A group that means not known.")] = None,
    relative: Annotated[
        bool | None, option(GROUPS, "", "Amounts: price errors in percent.", "--relative")
    ] = None,
    high_is: Annotated[Text, option(GROUPS, "WORD", "Amounts: adverse or favourable.")] = None,
    flag_is: Annotated[Text, option(GROUPS, "WORD", "adverse (default) or favourable.")] = None,
    cross: Annotated[Texts, option(GROUPS, "A,B", "An intersection, such as sex,race.")] = None,
    reference: Annotated[
        Texts, option(GROUPS, "AXIS=GROUP", "The group to hold others against.")
    ] = None,
    min_n: Annotated[int | None, option(GROUPS, "N", "Smallest that counts. Default: 25.")] = None,
    merge_below: Annotated[
        int | None, option(GROUPS, "N", "Pool subgroups of fewer people.")
    ] = None,
    discover: Annotated[Texts, option(GROUPS, "COLUMN", "Search it for losses; or all.")] = None,
    config: Annotated[
        Path | None, option(READING, "FILE", "Settings. Default: audit.toml.")
    ] = None,
    where: Annotated[Texts, option(READING, "FILTER", "Keep matching rows: age>=18.")] = None,
    join: Annotated[Text, option(READING, "FILE", "A second table, such as outcomes.")] = None,
    on: Annotated[Texts, option(READING, "KEY", "The column to join on: id, or id=Id.")] = None,
    absent: Annotated[Text, option(READING, "VALUE", "The label of a case with no match.")] = None,
    drop_incomplete: Annotated[
        bool | None,
        option(READING, "", "Leave out rows with no label or score.", "--drop-incomplete"),
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    skip_rows: SkipRows = None,
    engine: Annotated[Text, option(READING, "NAME", "duckdb (default) or spark.")] = None,
    previous: Annotated[
        Text, option(OUTPUT, "REPORT", "An earlier audit, to show changes.")
    ] = None,
    volume: Annotated[int | None, option(OUTPUT, "N", "Cases a year, for savings a year.")] = None,
    checklist: Annotated[
        Text, option(OUTPUT, "NAME", "Add a guide: eu-ai-act or tripod-ai.")
    ] = None,
    out: Out = None,
    name: Name = None,
    format: Formats = None,
    paper: Annotated[Text, option(OUTPUT, "SIZE", "a4 (default) or letter.")] = None,
) -> None:
    """Only its signature is used."""


def takes_audit_options(
    *without: str, hidden: Collection[str] = (), own: Command = audit_options
) -> Callable[[Command], Command]:
    """`own` rewords options and adds some. One that is `hidden` is there to be refused well."""

    def give_signature(command: Command) -> Command:
        parameters = dict(inspect.signature(audit_options).parameters)
        parameters |= inspect.signature(own).parameters
        for name in hidden:
            kind, shown = get_args(parameters[name].annotation)
            unlisted = copy(shown)
            unlisted.hidden = True
            parameters[name] = parameters[name].replace(annotation=Annotated[kind, unlisted])
        kept = [parameter for name, parameter in parameters.items() if name not in without]
        command.__signature__ = inspect.Signature(kept)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in kept}
        return command

    return give_signature
