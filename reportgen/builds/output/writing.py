"""Drafts → files. While workers render some reports, this process fits the next."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from pathlib import PurePosixPath
from typing import TypeVar

from reportgen.builds.drafting.drafts import Draft, describe_theme, draft, origin_of
from reportgen.builds.drafting.groups import Series, Unbuilt, raise_if_none_built
from reportgen.builds.drafting.names import is_file_name
from reportgen.builds.job import FORMATS, Job
from reportgen.builds.outcome import Progress, Status, explain
from reportgen.builds.output.destination import Destination
from reportgen.builds.output.exports import pieces_of
from reportgen.builds.output.pages import Pages, render_pages
from reportgen.builds.output.staging import Staged
from reportgen.builds.state import formats_of
from reportgen.compose.provenance import Provenance
from reportgen.data.read.paths import Input
from reportgen.data.sources import Sources
from reportgen.document.overview import LimitLine, ReportLine
from reportgen.document.report import Limit
from reportgen.document.translation import _, sentences, speaking
from reportgen.engine import computing
from reportgen.errors import ClusterError, Mistake, panics_as_errors
from reportgen.frozen import frozen
from reportgen.language.plan import Plan
from reportgen.render.theme import theme_files

T = TypeVar("T")
_LEAD = min(2 * (os.cpu_count() or 1), 32)  # reports being rendered at once


@frozen
class _Rendering:
    draft: Draft
    provenance: Provenance
    exports: dict[str, Staged]
    pages: Future[dict[str, bytes]]


class Writing:
    """One job's reports, and what there is to say about them."""

    def __init__(self, job: Job, plan: Plan, destination: Destination, executor: Executor) -> None:
        if job.bundle and plan.private:
            raise Mistake("a bundle holds the data, which a `private` report withholds", hint="drop --bundle")
        self._job, self._destination, self._executor = job, destination, executor
        self.plan = plan
        self.origin = origin_of(job, plan)
        self.sources = Sources(plan, job.folder, job.data, destination=job.destination)
        self.provenances: dict[str, Provenance] = {}  # of the reports written, by name
        self.status = Status.OK
        self.findings: list[str] = []
        self.hints: list[str] = []
        self.failures: list[str] = []
        self.errors: list[str] = []
        self.reports: list[ReportLine] = []

    @panics_as_errors()
    def write_all(self, progress: Progress | None) -> None:
        if self.plan.for_each:
            self._write_series(Series(self.plan, self.sources), progress)
        else:
            self._claim(self.origin.stem)
            self._finish(self._start(draft(self.plan, self.sources, self.origin.stem)))

    def _write_series(self, series: Series, progress: Progress | None) -> None:
        for label in (None, *series.labels):
            self._claim(series.name(label))
        unbuilt = []
        for done, started in enumerate(_ahead(map(self._try_to_start, series.drafts(self._job.bundle))), 1):
            report = self._try_to_finish(started)
            series.enter(report)
            if isinstance(report, Unbuilt):
                unbuilt.append(report)
            if progress:
                progress(done, len(series.labels))
        raise_if_none_built(unbuilt, len(series.labels))
        for failure in unbuilt:
            status, message = explain(failure.error)
            self.status = max(self.status, status)
            self.errors.append(f"{series.name(failure.group)} was not built:\n{message}")
            label = failure.group if series.may_name(failure.group) else ""
            self.reports.append(ReportLine(None, group=label, reason=None if self.plan.private else message))
        self._finish(self._start(series.index()))
        self.findings += series.warnings()

    def _try_to_start(self, report: Draft | Unbuilt) -> _Rendering | Unbuilt:
        try:
            return report if isinstance(report, Unbuilt) else self._start(report)
        except Exception as error:
            return Unbuilt(report.group or "", error)

    def _try_to_finish(self, started: _Rendering | Unbuilt) -> Draft | Unbuilt:
        if isinstance(started, Unbuilt):
            return started
        if isinstance(error := started.pages.exception(), Exception) and not isinstance(error, ClusterError):
            return Unbuilt(started.draft.group or "", error)
        self._finish(started)
        return started.draft

    def _claim(self, name: str) -> None:
        """A refusal should not have to wait for the fitting."""
        for ending in formats_of(self._job):
            if ending != self._job.figures:  # they are not named until they are drawn
                self._destination.claim(f"{name}.{ending}")

    def _start(self, report: Draft) -> _Rendering:
        job, exports = self._job, stage_exports(report, self._destination)
        provenance = report.provenance(self.origin, job, describe_staged(exports))
        formats = (*job.formats, "json") if job.bundle else job.formats
        pages = Pages(report.sealed(provenance), formats, job.theme, job.paper, figures=job.figures)
        return _Rendering(report, provenance, exports, self._executor.submit(render_pages, pages))

    def _finish(self, started: _Rendering) -> None:
        job, report, pages = self._job, started.draft, started.pages.result()
        stage = self._destination.stage
        files = {f"{report.name}.{ending}": stage(pages[ending]) for ending in job.formats}
        for name in [name for name in pages if name not in FORMATS]:
            files[f"{report.name}-{name}"] = stage(pages.pop(name))
        if job.bundle and not report.document.index:
            from reportgen.builds.output.bundle import Bundle

            files[f"{report.name}.zip"] = stage(
                Bundle(job, report, started.provenance, pages, started.exports).write
            )
        self._confirm_unchanged(report)
        theme = theme_files(job.theme) if job.theme else []
        self._destination.inputs = [job.spec, *report.sources.files.values(), *theme]
        self._destination.refuse_if_outdated_and_open(report.name, started.provenance)
        self._destination.publish(files | started.exports)
        self.provenances[report.name] = started.provenance
        self._tell(report)
        if not report.document.index:
            self.reports.append(_report_line(report))

    def _confirm_unchanged(self, report: Draft) -> None:
        report.sources.confirm_unchanged()
        for file in self.plan.included:  # it was parsed before it was hashed
            if self._job.included(file.path) != file.text:
                raise Mistake(f"{file.path} changed during the build", hint="build it again")
        if describe_theme(self._job.theme) != self.origin.theme:
            raise Mistake("the theme changed while the report was being built", hint="build it again")

    def _tell(self, report: Draft) -> None:
        prefix = "" if report.group is None else f"{report.group}: "
        with speaking(report.plan.language):
            for name, finding in report.findings.items():
                self.findings += [_one_line(prefix + line) for line in (*finding.lines, *finding.notices)]
                about = f"{prefix}{name}: " if len(report.findings) > 1 else prefix
                self.hints += [_one_line(about + hint) for hint in finding.hints]
            for limit in report.document.limits:
                (self.failures if limit.fails else self.findings).append(
                    _one_line(prefix + _limit_line(limit))
                )
        if not report.passed:
            self.status = max(self.status, Status.FAILED)


def stage_exports(report: Draft, destination: Destination) -> dict[str, Staged]:
    """A report's CSV files, by their paths from the destination."""
    staged = {}
    for export in report.exports:
        name = str(PurePosixPath(report.name).parent / export.file_name)
        if name in staged or not is_file_name(export.file_name):
            raise Mistake(f"{export.file_name} cannot be written", hint="rename the analysis with `as`")
        with computing(report.plan.language):
            staged[name] = destination.stage(pieces_of(export))
    return staged


def describe_staged(exports: dict[str, Staged]) -> list[Input]:
    return [Input(PurePosixPath(name).name, file.size, file.sha256) for name, file in exports.items()]


def _ahead(items: Iterable[T]) -> Iterator[T]:
    """Yields each item only when `_LEAD` more have been made, so that the work they started overlaps."""
    waiting: deque[T] = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) > _LEAD:
            yield waiting.popleft()
    yield from waiting


def _one_line(text: str) -> str:
    """A label may hold line breaks."""
    return " ".join(text.splitlines())


def _report_line(report: Draft) -> ReportLine:
    limits = tuple(
        LimitLine(
            requirement.written,
            limit.subject,
            limit.actual,
            limit.criterion,
            "passed" if limit.passed else "failed" if limit.fails else "warned",
        )
        for requirement, limit in zip(report.plan.limits, report.document.limits, strict=True)
    )
    return ReportLine(report.name, report.document.title, report.group, report.plan.language, limits)


def _limit_line(limit: Limit) -> str:
    line = _("Passed: {limit}; actual {actual}.") if limit.passed else _("FAILED: {limit}; actual {actual}.")
    if limit.only_warns and not limit.passed:
        line = _("WARNING: {limit} is not met; actual {actual}.")
    condition = f"{limit.condition} ({limit.because})" if limit.because else limit.condition
    return sentences(line.format(limit=condition, actual=limit.actual), limit.note)
