import functools
import runpy
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from audit.cli import main
from tests.support import shared

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs `audit` in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["audit", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Ran(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def case_file(tmp_path_factory):
    """Writes one of the invented reference cases, once, and returns its path."""
    write = runpy.run_path(str(shared("cases/make.py")))["write"]
    return functools.cache(functools.partial(write, tmp_path_factory.mktemp("cases")))


LOOPBACK = "127.0.0.1"


@pytest.fixture(scope="session")
def start_spark(tmp_path_factory):
    """All sessions share one Java process, which keeps the environment that it started in."""
    import pyspark
    from pyspark.sql import SparkSession

    home = tmp_path_factory.mktemp("spark")  # workers write under Spark's home
    for name in ("jars", "bin", "python"):
        (home / name).symlink_to(f"{pyspark.__path__[0]}/{name}")
    (home / "RELEASE").touch()

    def start(master):
        settings = {
            "spark.master": master,
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.master.rest.enabled": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(home / "warehouse"),
        }
        session = SparkSession.builder.config(map=settings).getOrCreate()
        yield session
        session.stop()

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(home))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", LOOPBACK)
        patch.setenv("SPARK_LOCAL_HOSTNAME", LOOPBACK)
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        yield start


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file, exactly as given."""

    def save(content, name="cases.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
