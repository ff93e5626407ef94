"""A plan and its data → reports that lack only their files. Building, verifying and Python all start here."""

import os
from collections.abc import Sequence
from dataclasses import field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from reportgen import engine
from reportgen.analyses.shared.privacy import refuse_few_rows
from reportgen.analyses.verb import Export
from reportgen.builds.drafting.names import stem_of
from reportgen.builds.drafting.record import to_json
from reportgen.builds.hashes import hash_bytes, hash_text
from reportgen.builds.job import Job
from reportgen.builds.versions import versions
from reportgen.compose.privacy import printable_spec
from reportgen.compose.provenance import Provenance, SpecFile, present_provenance
from reportgen.data.read.paths import Input
from reportgen.data.sources import Sources
from reportgen.document.report import Document, Finding
from reportgen.document.translation import speaking
from reportgen.errors import Mistake
from reportgen.frozen import frozen
from reportgen.language.plan import Plan
from reportgen.render.theme import theme_files
from reportgen.results import publish
from reportgen.stats.sample import SEED


@frozen
class Draft:
    name: str  # its path from the destination, without an ending
    plan: Plan
    sources: Sources
    values: dict[str, Any]  # the record, short of its provenance
    document: Document
    group: str | None = None
    findings: dict[str, Finding] = field(default_factory=dict)
    exports: tuple[Export, ...] = ()

    @property
    def passed(self) -> bool:
        return bool(self.values["status"] == "ok")

    def provenance(self, origin: Provenance, job: Job, exports: Sequence[Input]) -> Provenance:
        """`origin`, completed by what was read and written for this report."""
        given = (path for path, file in self.sources.files.items() if file == job.data)
        inputs = tuple(self.sources.inputs)
        return replace(
            origin, group=self.group, data=next(given, None), inputs=inputs, exports=tuple(exports)
        )

    def fetched_exports(self) -> tuple[Export, ...]:
        """With their rows in memory, so that they no longer need the sources."""
        with engine.computing(self.plan.language):
            return tuple(replace(each, frames=partial(iter, list(each.frames()))) for each in self.exports)

    def sealed(self, provenance: Provenance) -> Document:
        """With its date, its last appendix and its record."""
        with speaking(self.plan.language):
            appendices = (*self.document.appendices, present_provenance(provenance))
        record = to_json({**self.values, "provenance": publish(provenance)})
        return replace(self.document, date=provenance.date, appendices=appendices, record=record)


def draft(plan: Plan, sources: Sources, name: str, group: str | None = None, strict: bool = True) -> Draft:
    analysed = engine.run(plan, sources, name.rpartition("/")[2], strict)
    for statement in plan.analyses:
        if plan.private and (result := analysed.results.get(statement.name)) and (n := result.usage.n):
            refuse_few_rows(n, statement.span)
    # A CSV file lists rows, and so a private report has none.
    return Draft(
        name, plan, sources, analysed.record, analysed.document, group, analysed.findings, analysed.exports
    )


def origin_of(job: Job, plan: Plan) -> Provenance:
    """The provenance that is known before any data are read."""
    return Provenance(
        spec=_spec_file(job.spec.name, plan.text, printable_spec(plan)),
        included=tuple(
            _spec_file(file.path, file.text, printable_spec(plan, file)) for file in plan.included
        ),
        parameters=dict(plan.parameters),
        overridden=tuple(dict(job.settings)),
        stem=stem_of(plan),
        date=_today() if plan.dated_today else plan.date.text if plan.date else None,
        paper=job.paper,
        detail=plan.detail,
        seed=SEED,
        versions=versions(),
        theme=describe_theme(job.theme),
    )


def _spec_file(name: str, text: str, printed: str) -> SpecFile:
    return SpecFile(name, hash_text(text), printed, printed != text)


def describe_theme(folder: Path | None) -> tuple[Input, ...]:
    contents = {file.name: file.read_bytes() for file in theme_files(folder)} if folder else {}
    return tuple(Input(name, len(content), hash_bytes(content)) for name, content in contents.items())


def _today() -> str:
    """In UTC, so that the time zone changes nothing."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise Mistake(f"SOURCE_DATE_EPOCH is `{epoch}`", hint="give whole seconds since 1970") from None
    return moment.date().isoformat()
