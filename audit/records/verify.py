"""Is this report what its embedded result, and the data, say?"""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from audit import pipeline
from audit.errors import AuditError, EnvironmentFailure
from audit.records import (
    embedded_result,
    identity,
    stored,
    verify_pages,
    verify_previous,
    verify_signatures,
)
from audit.records.legacy.methods import METHODS as EARLIER
from audit.records.result_diff import Differences
from audit.records.schema import FORMAT_VERSION, AnyRecord, Assessment
from audit.records.signatures import signatures
from audit.records.verify_output import IMPOSSIBLE, Check
from audit.report.context import ReportContext
from audit.tasks.method import CURRENT
from audit.tasks.task import Job
from audit.text import quoted, series
from audit.version import VERSION

METHODS = EARLIER | {CURRENT.version: CURRENT}
ARGUMENTS = {"data": "DATA", "validation": "--validation FILE", "join": "--join FILE"}
CUT_SHORT = Check(
    "File",
    "MISMATCH",
    "it is damaged: its end is missing, and a signature may have been there. Get a whole copy",
)


class Verification:
    """A PDF report, and each check that can be made of it."""

    def __init__(self, report: Path) -> None:
        self.name, given = report.name, embedded_result.read_report(report)
        self.pdf = embedded_result.whole_revisions(given)
        self._is_cut_short = embedded_result.is_cut_short(given)
        self._content = embedded_result.result_in(self.pdf, self.name)
        self.record = stored.from_bytes(self._content, self.name)
        self._context = ReportContext.of(self.record)
        self._document = json.loads(self._content)
        made_by = self.record.provenance.tool_version, self._document["schema"]
        self._same_release = made_by == (VERSION, FORMAT_VERSION)

    def of_itself(self, trust: Path | None = None, previous: Path | None = None) -> list[Check]:
        """The checks that need no data."""
        roots = verify_signatures.authorities(trust) if trust else []
        method = METHODS.get(self.record.provenance.method, CURRENT)
        settings = self._context.settings
        return [
            *([CUT_SHORT] if self._is_cut_short else []),
            self._seal(),
            *self._figures(),
            *verify_previous.check(self.record, self._document, settings, method, previous),
            *verify_pages.check(
                self.pdf, self.name, self.record, self._content, self._same_release
            ),
            *verify_signatures.check(signatures(self.pdf, self.name, roots), trust),
        ]

    def of_data(self, files: Mapping[str, Path]) -> list[Check]:
        """The checks against the inputs, which are given by their roles."""
        if not files:
            detail = "give the data file to check its hash and count it again"
            return [Check("Data", "not checked", detail, "the counts against the data")]
        roles = [given.role for given in self.record.provenance.inputs]
        if set(files) != set(roles):
            raise AuditError(
                f"This report was made from {series([f'a {role} file' for role in roles])}. "
                f"Give just that: {' '.join(ARGUMENTS[role] for role in roles)}."
            )
        for path in files.values():
            if not path.exists():
                raise AuditError(f"There is no file {path}. Check the path.")
        return list(self._data(files))

    def derived(self) -> list[str]:
        """The status and headline that the counts lead to, to hold against page one."""
        if isinstance(self._rederived, str):
            return []
        found = self._rederived.assessment
        return [
            "The stored counts lead to this, in today's words. Hold it against page one:",
            f"  {self._context.say.status.status(found.status)}: {found.headline}",
            *self._under_todays_method(found),
        ]

    def _under_todays_method(self, then: Assessment) -> list[str]:
        """Returns a warning if a report of an earlier method would now be given other advice."""
        if self.record.provenance.method == CURRENT.version:
            return []
        try:
            now = pipeline.rederive(self.record, self._context.settings, CURRENT).assessment
        except (AuditError, *IMPOSSIBLE):
            return []
        if (now.advice, now.status) == (then.advice, then.status):
            return []
        words = self._context.say.status
        said = [f"{words.status(a.status)}. {words.advice(a.advice_ground)}" for a in (then, now)]
        verb = "advise" if now.advice != then.advice else "conclude"
        return [
            f"Today's method would {verb} otherwise, as far as the stored counts can tell. Audit "
            "the data again.",
            f"  Method {self.record.provenance.method}: {said[0]}.",
            f"  Method {CURRENT.version}: {said[1]}. {now.headline}",
        ]

    def _seal(self) -> Check:
        claimed = self.record.provenance.report_id
        if identity.is_sealed(self._document):
            return Check("Result", "ok", f"the embedded result matches its id, {claimed}")
        detail = f"the embedded result was changed after it was given its id, {quoted(claimed)}"
        return Check("Result", "MISMATCH", detail)

    @cached_property
    def _rederived(self) -> AnyRecord | str:
        """The result worked out again from its counts, or why it can't be."""
        provenance = self.record.provenance
        if provenance.method not in METHODS:
            return f"there is no method {provenance.method}"
        if provenance.method < self.record.format_version:
            earlier = provenance.method
            return f"the result claims method {earlier}, which only format {earlier} had"
        if provenance.plan is None:
            return "the result records no plan"
        try:
            return pipeline.rederive(
                self.record, self._context.settings, METHODS[provenance.method]
            )
        except AuditError as error:
            return str(error)
        except IMPOSSIBLE:
            return "the stored counts contradict each other"

    def _figures(self) -> Iterator[Check]:
        if isinstance(self._rederived, str):
            yield Check("Figures", "MISMATCH", self._rederived)
            return
        found = self._against(self._rederived)
        if wrong := self._wrong(found):
            yield Check("Figures", "MISMATCH", f"the counts give other values for {wrong}")
            return
        yield Check(
            "Figures",
            "ok",
            "the figures, findings and verdicts follow from the stored counts, by method "
            f"{self.record.provenance.method}",
        )
        if found.wording:
            detail = "the result names another release, and its sentences are not this release's"
            yield Check("Wording", "not checked", detail, "the wording")
        if found.unknown:
            detail = f"this release does not know {series(found.unknown, 3)}"
            yield Check("Keys", "not checked", detail, "keys from another release")

    def _data(self, files: Mapping[str, Path]) -> Iterator[Check]:
        try:
            again = pipeline.run_job(self._job(files))
        except EnvironmentFailure:
            raise
        except (AuditError, *IMPOSSIBLE) as error:
            yield Check("Data", "MISMATCH", f"it can't be counted as the result records: {error}")
            return
        hashes = {given.role: given.sha256 for given in again.provenance.inputs}
        for recorded in self.record.provenance.inputs:
            given, then = files[recorded.role].name, quoted(recorded.name)
            if recorded.sha256 is None:
                detail = f"{then} was not a file, so it has no hash"
                yield Check("Data", "not checked", detail, "the data's hash")
            elif recorded.sha256 == hashes[recorded.role]:
                yield Check("Data", "ok", f"{given} has the recorded hash")
            else:
                yield Check(
                    "Data", "MISMATCH", f"{given} does not have the hash recorded for {then}"
                )
        if wrong := self._wrong(self._against(again)):
            yield Check("Counts", "MISMATCH", f"the data gives other values for {wrong}")
        else:
            yield Check("Counts", "ok", "counting the data again gives the same result")

    def _job(self, files: Mapping[str, Path]) -> Job:
        """Returns the same audit again, by the recorded plan and method: nothing is guessed."""
        record = self.record
        return Job(
            record.kind,
            # Nothing in a PDF may make us reach a cluster.
            self._context.settings.model_copy(update={"engine": "duckdb"}),
            files["data"],
            record.provenance.created,
            files.get("validation"),
            files.get("join"),
            record.example,
            repeats=record,
            method=METHODS[record.provenance.method],
        )

    def _against(self, again: AnyRecord) -> Differences:
        return Differences.between(self._document, json.loads(stored.to_bytes(again)))

    def _wrong(self, found: Differences) -> str:
        """Another release may rightly use other words and add keys."""
        own = found.wording + found.unknown if self._same_release else []
        return series(found.figures + own, 3)
