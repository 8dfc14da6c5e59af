"""SAS data sets and transport files."""

import pandas as pd

from audit.inputs.sources.local_file import LocalFile
from audit.inputs.sources.pandas import read_with
from audit.inputs.table import JoinableTable

TRANSPORT_ZERO = 16.0**-65  # what pandas makes of a transport file's 0


def read(file: LocalFile) -> JoinableTable:
    def load() -> pd.DataFrame:
        if file.suffix == ".xpt" or file.starts(b"HEADER RECORD"):
            frame = pd.read_sas(file.path, format="xport", encoding=encoding or "utf-8")
            return frame.replace(TRANSPORT_ZERO, 0.0)
        return pd.read_sas(file.path, format="sas7bdat", encoding=encoding or "infer")

    encoding = file.settings.encoding
    return read_with(load, file)
