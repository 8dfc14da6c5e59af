"""`audit render`."""

from pathlib import Path
from typing import Annotated

from audit.cli import options as shared
from audit.cli import terminal
from audit.cli.app import command
from audit.cli.options import Text, argument, option

FORMATS = "Any of pdf,html,json,md,csv. Default: pdf,html,json, less RESULT's own format."


@command(epilog="Example: audit render reports/scored.json --format pdf,md")
def render(
    result: Annotated[Path, argument("RESULT", "A stored result: JSON or PDF.")],
    out: shared.Out = None,
    name: shared.Name = None,
    format: Annotated[Text, option(shared.OUTPUT, "LIST", FORMATS)] = None,
) -> None:
    """Draw a report again from its stored result, without the data."""
    from audit import output_files
    from audit.records import embedded_result, stored
    from audit.report.renderer import Renderer
    from audit.settings.model import Destination, checked

    content = embedded_result.read_result(result)
    others = [kind for kind in Destination().format if f".{kind}" != result.suffix.lower()]
    given = {"out": out, "name": name, "format": format or others}
    targets = output_files.targets(
        checked(Destination, {k: v for k, v in given.items() if v}), result.stem
    )
    output_files.protect([result], targets.values())
    renderer = Renderer(stored.intact(content, result.name), content)
    with terminal.progress("Drawing the report"):
        renderer.write(targets)
    terminal.show_written(targets.values(), renderer.warnings)
