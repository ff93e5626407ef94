"""Runs a Plan:  Plan ─ data → Table ─ analyses → Results ─ compose → Document."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import Any

from threadpoolctl import threadpool_limits

from reportgen.analyses.shared.privacy import SMALLEST_GROUP
from reportgen.analyses.shared.size import refuse_too_many_cells, usual_cells
from reportgen.analyses.shared.subtraction import refuse_near_totals
from reportgen.analyses.verb import Export, Result, Study
from reportgen.analyses.verbs import verb_of
from reportgen.batches.passes import everywhere
from reportgen.compose.choices import check_choices
from reportgen.compose.document import account_for_rows, compose, present_analyses
from reportgen.compose.limits import judge
from reportgen.compose.references import check_references, with_whole_listing
from reportgen.compose.values import Values
from reportgen.data.sources import Sources
from reportgen.document.report import Document, Finding
from reportgen.document.translation import speaking
from reportgen.embedded import SCHEMA
from reportgen.errors import Collector, Mistake, panics_as_errors
from reportgen.frozen import frozen
from reportgen.language.plan import Plan, Statement
from reportgen.results import publish

_fitting = Lock()  # the limit on BLAS threads is the whole process's, so runs take turns to set it


@frozen
class Analysed:
    results: dict[str, Result]
    record: dict[str, Any]  # what the JSON report holds, short of its provenance
    document: Document
    findings: dict[str, Finding]
    exports: tuple[Export, ...]


def prepare(plan: Plan, sources: Sources, stem: str, strict: bool = True) -> dict[str, Any]:
    """Everything short of fitting, with all its mistakes raised together."""
    if not plan.analyses:
        raise Mistake("the spec has no analysis", hint="add one, such as `regress y ~ x` or `describe`")
    study = Study(
        sources, plan.alpha, plan.private, stem, alone=len(plan.analyses) == 1, is_published=plan.is_published
    )
    problems: dict[str, Any] = {}
    mistakes = Collector()
    for at, statement in enumerate(plan.analyses):
        with mistakes.step():
            check_choices(statement)
        with mistakes.step():
            if sources.shortfall(statement):
                continue
            verb = verb_of(statement)
            above = {s.name: problems.get(s.name) for s in plan.analyses[:at]} if verb.informed else {}
            named = {p.steps[1] for p in plan.results_named if p.steps[0] == statement.name and p.steps[1:]}
            options = verb.read_options(with_whole_listing(statement, plan))
            problems[statement.name] = verb.prepare(options, replace(study, earlier=above, named=named))
    with mistakes.step():
        check_references(plan, problems if strict else {})
    mistakes.raise_any()
    _refuse_as_a_whole(_with_only(plan, problems), problems)
    return problems


def _with_only(plan: Plan, problems: dict[str, Any]) -> Plan:
    """Without the analyses that wait for more earlier reports."""
    body = (item for item in plan.body if not isinstance(item, Statement) or item.name in problems)
    return replace(plan, body=tuple(body))


def _refuse_as_a_whole(plan: Plan, problems: dict[str, Any]) -> None:
    """What only the analyses together can do: fill too many cells, or give a row away by subtraction."""
    summarised, cells = [], []
    for statement in plan.analyses:
        verb, problem = verb_of(statement), problems[statement.name]
        own = verb.summarised(problem)
        summarised += [(statement, rows) for rows in own]
        usual = sum(usual_cells(statement, rows.selection) for rows in own)
        cells.append((statement, usual + verb.further_cells(problem)))
    refuse_too_many_cells(cells)
    if plan.private and not plan.is_published:
        refuse_near_totals(summarised)


@contextmanager
def computing(language: str) -> Iterator[None]:
    """For fits and files of predictions, wherever their passes run.

    The last bits of a QR depend on the number of BLAS threads; batches run side by side instead.
    """
    with _fitting, everywhere(partial(speaking, language)), everywhere(partial(threadpool_limits, 1, "blas")):
        yield


@panics_as_errors()
def run(plan: Plan, sources: Sources, stem: str, strict: bool = True) -> Analysed:
    """Unless `strict`, a key that the results lack, such as a level, counts as not computed."""
    with everywhere(partial(speaking, plan.language)):
        problems = prepare(plan, sources, stem, strict)
        waiting = {s.name: lack for s in plan.analyses if (lack := sources.shortfall(s))}
        plan = _with_only(plan, problems)
        with computing(plan.language):
            results = _fit(plan, problems)
        exports = () if plan.private else tuple(_exports(plan, problems, results))
        data = publish(sources.accounts, plan.private)
        published = {s.name: _published(s.verb, results[s.name], plan.private) for s in plan.analyses}
        unread = dict.fromkeys(lack.source for lack in waiting.values())
        values = Values(plan, {"data": unread | data, **dict.fromkeys(waiting), **published}, strict)
        limits = [judge(limit, values) for limit in plan.limits]
        sections = present_analyses(plan, results, sources.accounts)
        rows = account_for_rows(plan, sources.accounts, results)
        document = compose(plan, sections, values, limits, rows, sources.accounts, waiting)
    status = "failed" if any(limit.line.fails for limit in limits) else "ok"
    record = {
        "schema": SCHEMA,
        "status": status,
        "data": data,
        "results": published,
        "values": values.named,
        "requirements": publish([limit for limit in limits if not limit.line.only_warns]),
        "warnings": publish([limit for limit in limits if limit.line.only_warns]),
        "models": dict(_models(plan, problems, results)),
    }
    findings = {name: section.finding for name, section in sections.items() if section.finding}
    return Analysed(results, record, document, findings, exports)


def _fit(plan: Plan, problems: dict[str, Any]) -> dict[str, Result]:
    results: dict[str, Result] = {}
    for statement in plan.analyses:
        verb, problem = verb_of(statement), problems[statement.name]
        problem = verb.informed(problem, results) if verb.informed else problem
        results[statement.name] = verb.advise(problem, verb.fit(problem))
    return results


def _exports(plan: Plan, problems: dict[str, Any], results: dict[str, Result]) -> Iterator[Export]:
    for statement in plan.analyses:
        if exports := verb_of(statement).exports:
            yield from exports(problems[statement.name], results[statement.name])


def _models(plan: Plan, problems: dict[str, Any], results: dict[str, Result]) -> Iterator[tuple[str, Any]]:
    for name, verb in ((statement.name, verb_of(statement)) for statement in plan.analyses):
        if verb.model:  # other verbs need not wait for these imports
            from reportgen.models.monitoring.baseline import baseline_of
            from reportgen.models.record import to_record

            model, rows = verb.model(problems[name], results[name]), problems[name].selection
            fewest = SMALLEST_GROUP if plan.private else 0
            baseline = baseline_of(model, rows, fewest) if rows.usage.source and rows.usage.n else None
            yield name, to_record(model, plan.private, baseline)


def _published(verb: str, result: Result, private: bool) -> dict[str, Any]:
    return {"kind": verb, **publish(result.usage, private), **publish(result, private)}
