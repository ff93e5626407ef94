"""Codes the new rows as the fitted ones were, and accounts for those that cannot be scored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analyses.monitor.approved import approved_model
from reportgen.analyses.monitor.result import SEGMENT, Identity, Question, Unscored
from reportgen.analyses.shared.new_rows import NewRows
from reportgen.analyses.shared.preparing import LISTED_ROWS
from reportgen.analyses.shared.privacy import refuse_few_rows, refuse_small_groups
from reportgen.analyses.verb import Study
from reportgen.arrays import Floats, Integers
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table
from reportgen.data.dataset import Dataset
from reportgen.data.levels import UNKNOWN, Levels
from reportgen.data.select import Need, Role, Selection, Usage, select, select_all_rows
from reportgen.errors import Mistake, listed
from reportgen.frozen import frozen
from reportgen.language.expressions import Name
from reportgen.language.plan import Source, Statement
from reportgen.language.spelling import spell
from reportgen.models.monitoring.scoring import Scorer

MOST_SEGMENTS = 100
_COUNTS, _AS_WRITTEN = "\0cases", "\0as written"


@frozen
class Options:
    statement: Statement
    report: Source
    model: Name | None
    by: Name | None
    counts: Name | None


@frozen
class Problem:
    options: Options
    study: Study
    model: Identity
    question: Question
    selection: Selection  # the rows that can be scored
    sizes: Floats  # segments × (scored, not scored); the first segment is the rows that are in none
    unscored: tuple[Unscored, ...]
    new_levels: dict[str, Floats]  # for each category, the cases with a level that it lacked, by segment
    to_predict: tuple[NewRows, ...]
    listed_rows: int = LISTED_ROWS

    @property
    def name(self) -> str:
        return self.options.statement.name


@frozen
class _Coder:
    """Reads values of every new row, whatever it lacks."""

    dataset: Dataset
    required: tuple[Need, ...]  # of a row that is to be scored
    levels: dict[str, Levels]

    def rows(self, further: Sequence[Need], levels: Mapping[str, Levels]) -> NewRows:
        table = select_all_rows(self.dataset, [*self.required, *further], {**self.levels, **levels})
        return NewRows(self.dataset, self.required, table.transform(_counted), ())

    def as_written(self, need: Need) -> tuple[NewRows, tuple[str, ...]]:
        """Also with a category's own levels in these rows, under _AS_WRITTEN, and their labels."""
        own = Need(need.expression, Role.CATEGORY, _AS_WRITTEN)
        levels = select(self.dataset, [own]).levels
        return self.rows([need, own], levels), levels[_AS_WRITTEN].labels


def read_options(statement: Statement) -> Options:
    model, by, counts = (statement.value(keyword, Name) for keyword in ("model", "by", "counts"))
    return Options(statement, statement.values("monitor", Source)[0], model, by, counts)


def prepare(options: Options, study: Study) -> Problem:
    statement, span = options.statement, options.report.span
    model, scorer, baseline = approved_model(study.sources.approved(options.report), options.model, span)
    recipe, predictors = scorer.recipe, scorer.spec.predictor_needs
    if not predictors:
        raise Mistake(
            "this model has no predictor, so it scores all rows alike", span, "use `control` for a mean"
        )
    given = study.sources.dataset(statement)
    if options.counts:
        select(given, [], options.counts)  # refuses what is no count
    dataset = recipe.prepared(given, span)
    recipe.refuse_lacking(dataset, predictors, span)
    outcome, absent = _outcome_needs(scorer, dataset, options)
    segment = [Need(options.by, Role.CATEGORY, SEGMENT)] if options.by else []
    segments = select(dataset, segment, options.counts)
    _refuse_segments(options, segments)

    counts = [Need(options.counts, Role.NUMBER, _COUNTS)] if options.counts else []
    coder = _Coder(dataset, (*predictors, *counts), recipe.coding)
    inputs = [each.need for each in baseline.inputs.values()] if baseline else []
    rows = coder.rows([*inputs, *outcome, *segment], segments.levels)
    by = segments.variables.get(SEGMENT)
    faults = _faults_by_segment(rows, len(by.levels) if by else 0)
    usage = _usage(rows, faults.sum(axis=0), segments.usage)
    unscored = tuple(_unscored(coder, faults.sum(axis=0)[1:]))
    _refuse_none_scored(usage, unscored, options)
    if outcome:
        _refuse_impossible_outcome(coder, rows.table, scorer)
    sizes = np.column_stack([faults[:, 0], faults[:, 1:].sum(axis=1)])
    if study.private:
        refuse_few_rows(usage.n, statement.span)
        if by and options.by:
            labels = ["(no value)", *by.levels]
            refuse_small_groups(dict(zip(labels, sizes[:, 0], strict=True)), by.name, options.by.span)
    categories = [name for name, each in baseline.inputs.items() if each.spread.levels] if baseline else []
    needs, table = (*predictors, *outcome, *segment), rows.table.where(rows.usable)
    return Problem(
        options,
        study,
        model,
        Question(scorer, baseline, by, absent, study.alpha, study.private),
        replace(segments, needs=needs, usage=usage, table=table),
        sizes,
        unscored,
        _with_new_levels(rows, categories, len(sizes)) if categories else {},
        tuple(_to_predict(source, scorer, given, study) for source in statement.values("predict", Source)),
    )


def result_keys(problem: Problem) -> Mapping[str, Sequence[str]]:
    by, baseline = problem.question.by, problem.question.baseline
    return {"segments": by.levels if by else (), "stability": tuple(baseline.inputs) if baseline else ()}


def _outcome_needs(scorer: Scorer, dataset: Dataset, options: Options) -> tuple[list[Need], tuple[str, ...]]:
    """What to read of an outcome; or else the columns for want of which there is none."""
    response, size = scorer.spec.response_need, scorer.size_need
    if absent := scorer.recipe.lacking(dataset, [response]):
        return [], tuple(absent)
    if size and scorer.task == "count":
        scorer.recipe.refuse_lacking(dataset, [size], options.report.span)
    return [response, *_size_if_there(scorer, dataset)], ()


def _size_if_there(scorer: Scorer, dataset: Dataset) -> list[Need]:
    size = scorer.size_need
    return [size] if size and not scorer.recipe.lacking(dataset, [size]) else []


def _to_predict(source: Source, scorer: Scorer, monitored: Dataset, study: Study) -> NewRows:
    recipe, needs = scorer.recipe, scorer.spec.predictor_needs
    dataset = recipe.prepared(study.sources.new_rows(source, monitored), source.span)
    recipe.refuse_lacking(dataset, needs, source.span)
    table = select_all_rows(dataset, [*needs, *_size_if_there(scorer, dataset)], recipe.coding)
    return NewRows(dataset, tuple(needs), table, ())


def _counted(batch: Batch) -> Batch:
    """A row whose count is missing is one case that cannot be scored; a count of 0 stands for nothing."""
    if _COUNTS not in batch.columns:
        return batch
    counts = np.nan_to_num(batch[_COUNTS], nan=1.0)
    return Batch(batch.columns, batch.rows, counts).take(counts > 0)


def _faults_by_segment(rows: NewRows, segments: int) -> Floats:
    """Cases, by segment and by first fault. Each starts with those that have none."""
    shape = segments + 1, 2 * len(rows.needs) + 1
    cases = np.zeros(shape)

    def tally(batch: Batch) -> Floats:
        cells = _segment_of(batch) * shape[1] + rows.first_fault(batch) + 1
        return np.bincount(cells, batch.frequencies, shape[0] * shape[1]).reshape(shape).astype(np.float64)

    return sum(rows.table.map(tally), cases)


def _with_new_levels(rows: NewRows, categories: Sequence[str], segments: int) -> dict[str, Floats]:
    def tally(batch: Batch) -> Floats:
        segment, cases = _segment_of(batch), batch.frequencies
        by_category = [np.bincount(segment, cases * (batch[n] == UNKNOWN), segments) for n in categories]
        return np.array(by_category, np.float64)

    cases = sum(rows.table.map(tally), np.zeros((len(categories), segments)))
    return dict(zip(categories, cases, strict=True))


def _segment_of(batch: Batch) -> Integers:
    """From 1; a row that is in none has 0."""
    return np.asarray(np.maximum(batch.columns.get(SEGMENT, np.full(len(batch), -1)), -1) + 1)


def _usage(rows: NewRows, cases: Floats, of_source: Usage) -> Usage:
    missing, unknown = rows.losses(cases[1:])
    return replace(
        of_source, n=int(cases[0]), dropped=int(cases[1:].sum()), missing=missing, left_out=unknown
    )


def _unscored(coder: _Coder, faults: Floats) -> Iterator[Unscored]:
    for at, (need, (missing, unknown)) in enumerate(zip(coder.required, faults.reshape(-1, 2), strict=True)):
        if missing:
            yield Unscored(spell(need.expression), "missing", None, int(missing))
        if unknown:
            for level, cases in _levels_at_fault(coder, need, 2 * at + 1):
                yield Unscored(spell(need.expression), "unknown level", level, cases)


def _levels_at_fault(coder: _Coder, need: Need, fault: int) -> list[tuple[str, int]]:
    """The commonest comes first."""
    rows, labels = coder.as_written(need)
    at_fault = rows.table.where(lambda batch: rows.first_fault(batch) == fault)
    cases = at_fault.total(lambda batch: np.bincount(batch[_AS_WRITTEN], batch.frequencies, len(labels)))
    return [(labels[at], int(cases[at])) for at in np.argsort(-cases, kind="stable") if cases[at]]


def _refuse_segments(options: Options, segments: Selection) -> None:
    if options.by and (levels := len(segments.variables[SEGMENT].levels)) > MOST_SEGMENTS:
        cause = f"`{options.by.text}` has {levels:,} levels, and the limit is {MOST_SEGMENTS} segments"
        raise Mistake(cause, options.by.span, "merge levels, or cut a number into bands, with `derive`")


def _refuse_none_scored(usage: Usage, unscored: Sequence[Unscored], options: Options) -> None:
    if usage.n:
        return
    reasons = (
        f"{each.n:,} have `{each.column}` = {each.level}, which the model does not know"
        for each in unscored
        if each.level is not None
    )
    cause = usage.with_losses(f"no row of {usage.source} can be scored")
    hint = listed(reasons, most=3) or "check the file, and any `keep` or `exclude` line"
    raise Mistake(cause, options.statement.span, hint)


def _refuse_impossible_outcome(coder: _Coder, table: Table, scorer: Scorer) -> None:
    """To pass over a misspelt outcome as not yet known would bias every figure."""
    need, name = scorer.spec.response_need, scorer.response.name
    advice = 'recode it with `derive`, or, if it means "not known yet", declare it with `missing`'
    if scorer.response.levels and any(table.map(lambda batch: (batch[need.name] == UNKNOWN).any())):
        rows, labels = coder.as_written(need)
        batch = next(rows.table.where(lambda batch: batch[need.name] == UNKNOWN).batches())
        place, label = coder.dataset.place(int(batch.rows[0])), labels[batch[_AS_WRITTEN][0]]
        cause = f"{place} has `{name}` = {label}, and the model knows only {listed(scorer.response.levels)}"
        raise Mistake(cause, need.expression.span, advice)
    if scorer.task == "count":
        for batch in table.where(lambda b: (b[need.name] < 0) | (b[need.name] % 1 > 0)).batches():
            place, value = coder.dataset.place(int(batch.rows[0])), batch[need.name][0]
            raise Mistake(
                f"{place} has `{name}` = {value:g}, which is not a count", need.expression.span, advice
            )
