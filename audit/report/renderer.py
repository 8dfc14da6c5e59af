"""Drawing a result in the formats asked for."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from audit.errors import EnvironmentFailure, interruptible
from audit.output_files import write_whole
from audit.report.formats import Source


class Renderer(Source):
    def draw(self, kind: str) -> bytes:
        with interruptible():
            content: bytes = import_module(f"audit.report.formats.{kind}").render(self)
        return content

    def write(self, targets: Mapping[str, Path]) -> None:
        """Draws every format before it replaces any file. Without Pango, the rest are written."""
        contents, failure = {}, None
        for kind, path in targets.items():
            try:
                contents[path] = self.draw(kind)
            except EnvironmentFailure as error:
                failure = f"{error}\n{path} was not written"
                failure += "; the file there is from an earlier run." if path.exists() else "."
        write_whole(contents)
        if failure:
            written = f" Wrote {', '.join(map(str, contents))}." if contents else ""
            raise EnvironmentFailure(failure + written)
