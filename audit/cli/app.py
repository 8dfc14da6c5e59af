"""The `audit` program, to which each command adds itself."""

import atexit
import gc
import os
import sys
from copy import copy
from functools import partial
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from audit.cli import terminal
from audit.errors import AuditError, EnvironmentFailure, Stopped, interruptible, stopping_on_signals
from audit.text import quoted
from audit.version import VERSION

INTERRUPTED_STATUS = 130


def _without_a_type(flag: Any) -> Any:
    """Typer would show `--help <bool>`."""
    flag.metavar = ""
    return flag


class _Group(TyperGroup):
    def get_help_option(self, ctx: Any) -> Any:
        return _without_a_type(super().get_help_option(ctx))


class _Command(TyperCommand):
    allow_extra_args = True

    def get_help_option(self, ctx: Any) -> Any:
        return _without_a_type(super().get_help_option(ctx))

    def invoke(self, ctx: Any) -> Any:
        from audit.report.pdf import hiding_the_banner

        with hiding_the_banner():
            return super().invoke(ctx)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        self._warn_of_repeats(ctx, args)
        if extra := super().parse_args(ctx, args):
            raise AuditError(
                f"{quoted(extra[0])} belongs to no option. Put quotes around a value with spaces, "
                "and repeat an option for each value, as in --group sex --group race."
            )
        return extra

    def _warn_of_repeats(self, ctx: Any, args: list[str]) -> None:
        """Parses the arguments once more, as if every option could be repeated."""
        single = [
            p for p in self.params if isinstance(p, TyperOption) and not (p.multiple or p.is_flag)
        ]
        parser = self.make_parser(ctx)
        for repeatable in map(copy, single):
            repeatable.multiple = True
            repeatable.add_to_parser(parser, ctx)
        given, *_ = parser.parse_args(list(args))
        for option in single:
            last_of(option.opts[0], given.get(option.name or ""))


def last_of(flag: str, values: Any) -> list[Any]:
    """Returns, as a list, the last of the values of an option that takes one, with a warning."""
    if len(set(values or ())) > 1:
        terminal.warn(
            f"Warning: {flag} takes one value, so only the last is used: {quoted(str(values[-1]))}."
        )
    return list(values or ())[-1:]


app = typer.Typer(
    cls=_Group,
    help="Find where a model does worse than no model at all, and write a report to sign.",
    epilog="Example: audit run scored.csv --cost 1,4",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
command = partial(app.command, cls=_Command)


def _print_version(wanted: bool) -> None:
    if wanted:
        terminal.say(f"fairness-audit {VERSION}")
        raise typer.Exit


_VERSION = typer.Option(
    "--version", metavar="", help="Show the version.", callback=_print_version, is_eager=True
)


@app.callback()
def _root(version: Annotated[bool, _VERSION] = False) -> None:
    pass


def _failure(error: OSError | MemoryError) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"Can't use {error.filename}: {error.strerror}. Check that path and its disk."
    return f"the machine failed ({error!r}). Check its disk and memory."


def main() -> None:
    # Imports and page layout make millions of objects that live to the end. Looking among them
    # for garbage as often as Python likes to takes a seventh of a run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    if "numpy" not in sys.modules:  # its threads would only compete with the engine's
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.pop("MPLBACKEND", None)  # a notebook names one that may not be installed here
    sys.stdout, sys.stderr = terminal.forgiving(sys.stdout), terminal.forgiving(sys.stderr)
    try:
        with stopping_on_signals(), interruptible():
            app(prog_name="audit")
    except Stopped as signal:
        sys.exit(signal.exit_status)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED_STATUS)
    except AuditError as error:
        terminal.warn(f"Error: {error}")
        sys.exit(error.exit_status)
    except (OSError, MemoryError) as error:
        terminal.warn(f"Error: {_failure(error)}")
        sys.exit(EnvironmentFailure.exit_status)
