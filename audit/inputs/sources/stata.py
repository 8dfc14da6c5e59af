"""Stata files. A column with value labels is read as those labels, as Stata shows it."""

import numpy as np
import pandas as pd

from audit.inputs.sources.local_file import LocalFile
from audit.inputs.sources.pandas import read_with
from audit.inputs.table import JoinableTable


def read(file: LocalFile) -> JoinableTable:
    with np.errstate(over="ignore"):  # pandas overflows on its way to refusing a damaged file
        return read_with(lambda: pd.read_stata(file.path), file)
