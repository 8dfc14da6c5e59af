"""Recognising file formats that are not supported, to tell the user how to convert them."""

from audit.errors import AuditError
from audit.inputs.sources.local_file import LocalFile

# Suffixes, a pattern for the first bytes, and what to say.
KINDS = [
    (
        ".sav .zsav .por",
        rb"\$FL[23]",
        "is an SPSS file. In SPSS, choose File > Export > CSV Data, and audit that.",
    ),
    (
        ".orc",
        rb"ORC[^\w ,;\t|]",
        "is an ORC file. Export it as Parquet, as with pandas.read_orc(...).to_parquet(...).",
    ),
    (
        ".pkl .pickle .joblib",
        rb"\x80[\x02-\x05]",
        "is a Python pickle, which is never loaded because it can run code. If you trust it, "
        "load it yourself and save the table with to_parquet() or to_csv().",
    ),
    (
        ".rds .rda .rdata",
        rb"RD[XA][23]\n",
        "is an R data file. In R, save the table with write.csv(), and audit that.",
    ),
    (
        ".sqlite .sqlite3 .duckdb",
        rb"SQLite format 3\0|.{8}DUCK[^\w ]\0",
        "is a database. Export the table of cases as CSV or Parquet.",
    ),
    (
        ".zip .7z .rar .tar .tgz .bz2 .xz .zst",
        rb"PK\x03\x04|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd",
        "is packed, and only .gz is read as it is. Unpack it first.",
    ),
]


def refuse_unsupported(file: LocalFile) -> None:
    for suffixes, signature, words in KINDS:
        if file.suffix in suffixes.split() or file.starts(signature):
            raise AuditError(f"{file.name} {words}")
