"""The commands that are timed. Asking for one makes the data and the environment that it needs."""

import json
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import environments
from benchmarks.datasets import CSV_1M, CSV_10M_AMOUNTS, Dataset
from benchmarks.timing import Job, run

LAST_RELEASE = "b947c65"
SCRIPTS = Path(__file__).parent / "peers"
WITHOUT_CHECKS = Path(__file__).parent / "without_checks.py"
AUDIT = (sys.executable, "-m", "audit")
AUDIT_RUN = (*AUDIT, "run", "--cost", "1,4")

EXAMPLE = Job("example to pdf", (*AUDIT_RUN, "--format", "pdf"))
HELP = Job("audit --help", (*AUDIT, "--help"))
TYPER_HELP = Job("empty Typer --help", (sys.executable, SCRIPTS / "empty_typer.py", "--help"))


@dataclass
class Jobs:
    work: Path
    rivals: list[str]

    def audit(self, data: Dataset, output: str) -> Job:
        groups = [word for axis in data.axes for word in ("--group", axis)]
        count = ["--count", "n"] if data.cases_per_row else []
        command = (*AUDIT_RUN, self._file(data), *groups, *count, "--format", output)
        return Job(f"{data.name} to {output}", command)

    def amounts(self) -> Job:
        job = self.adding(CSV_10M_AMOUNTS, "json", "--label", "amount", "--score", "estimate")
        command = tuple("over=1,under=4" if word == "1,4" else word for word in job.command)
        return Job(f"{CSV_10M_AMOUNTS.name} as amounts", command)

    def impact(self, data: Dataset, *options: str) -> Job:
        groups = [word for axis in data.axes for word in ("--group", axis)]
        decision = ("--decision", "label", "--flag-is", "adverse", "--format", "json")
        command = (*AUDIT, "impact", self._file(data), *groups, *decision, *options)
        return Job(f"impact on {data.name}{' with ' + options[0] if options else ''}", command)

    def adding(self, data: Dataset, output: str, *options: str | Dataset) -> Job:
        plain = self.audit(data, output)
        words = [self._file(each) if isinstance(each, Dataset) else each for each in options]
        command = [*plain.command, *words]
        if "--cost" in options:
            del command[command.index("--cost") : command.index("--cost") + 2]
        return Job(f"{plain.name} with {options[0]}", tuple(command))

    def without_checks(self, data: Dataset) -> Job:
        plain = self.audit(data, "json")
        command = (sys.executable, "-P", WITHOUT_CHECKS, *plain.command[len(AUDIT) :])
        return Job(f"{plain.name} with no checks", command)

    def last_release(self) -> Job:
        python = environments.install_release(LAST_RELEASE, self.work / "peers")
        return Job("example to pdf, release 2.0.0", (python, *EXAMPLE.command[1:]))

    def init(self, data: Dataset) -> Job:
        return Job(f"init on {data.name}", (*AUDIT, "init", self._file(data), "--cost", "1,4"))

    def bare_count(self, data: Dataset) -> Job:
        command = (sys.executable, SCRIPTS / "bare_count.py", self._file(data), *data.axes)
        return Job(f"bare count of {data.name}", command)

    def peers(self, data: Dataset, resamples: int) -> list[Job]:
        """On the largest file, only the one that is fastest on the smaller."""
        threshold = self.our_result["threshold"]["value"]
        arguments = (self._file(data), str(threshold), str(resamples), *data.axes)
        return [
            Job(
                f"{peer}{' with intervals' if resamples else ''}, {data.name}",
                (
                    environments.install(peer, self.work / "peers"),
                    SCRIPTS / f"with_{peer.lower()}.py",
                    *arguments,
                ),
                is_peer=True,
            )
            for peer in (self.rivals if data == CSV_1M else self.rivals[:1])
        ]

    @cached_property
    def our_result(self) -> dict[str, Any]:
        """Our threshold and figures for the file that the peers read."""
        job = self.audit(CSV_1M, "json")
        with TemporaryDirectory() as folder:
            run(replace(job, command=(*job.command, "--out", folder)))
            [stored] = Path(folder).glob("*.json")
            return json.loads(stored.read_bytes())["structures"][0]

    def _file(self, data: Dataset) -> Path:
        return data.make(self.work / "data")
