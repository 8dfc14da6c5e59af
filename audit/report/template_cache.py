"""Compiled templates are kept in `templates/__pycache__`, as Python keeps compiled modules."""

import sys
from contextlib import suppress
from importlib import resources
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket, FileSystemBytecodeCache

from audit.version import VERSION


class TemplateCache(FileSystemBytecodeCache):
    """Jinja notices a changed template, but not changed options: each environment needs a name."""

    def __init__(self, name: str) -> None:
        any_template = Path(str(resources.files("audit.templates") / "base.html"))
        versions = f"{VERSION}-{jinja2.__version__}-{sys.implementation.cache_tag}"
        super().__init__(str(any_template.with_name("__pycache__")), f"{name}-%s-{versions}")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # a damaged file fails in many ways, and is then written anew
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if not sys.dont_write_bytecode:
            with suppress(OSError):  # where the installation is read-only, each run compiles
                Path(self.directory).mkdir(exist_ok=True)
                super().dump_bytecode(bucket)
