"""Feather, which is Arrow's own file format."""

from importlib.util import find_spec

import pandas as pd

from audit.errors import EnvironmentFailure
from audit.inputs.sources.local_file import LocalFile
from audit.inputs.sources.pandas import read_with
from audit.inputs.table import JoinableTable


def read(file: LocalFile) -> JoinableTable:
    if find_spec("pyarrow") is None:
        raise EnvironmentFailure(
            f"{file.name} is a Feather file, which needs PyArrow. Install the extra, "
            "fairness-audit[arrow], or save the table as Parquet."
        )
    return read_with(lambda: pd.read_feather(file.path, dtype_backend="numpy_nullable"), file)
