"""Fits another statement in this one's place, by the same stages that would run it if it were pasted."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from reportgen.analyses.shared.models.advice.changes import Change
from reportgen.analyses.shared.models.prepare import ModelProblem
from reportgen.analyses.shared.models.result import ModelResult
from reportgen.analyses.verb import Study
from reportgen.analyses.verbs import verb_of
from reportgen.arrays import Floats
from reportgen.batches.batch import Batch, concatenate
from reportgen.data.dataset import ROW, Column, Dataset, Kind
from reportgen.data.select import with_subjects
from reportgen.data.subjects import Candidate, candidates_among
from reportgen.errors import Mistake
from reportgen.frozen import frozen
from reportgen.language.expressions import Name, Text
from reportgen.language.grammar import options_of
from reportgen.language.plan import Source, Statement, walk
from reportgen.models.opinions import Standing
from reportgen.models.opinions.survey import SAMPLE_ROWS, is_linear
from reportgen.models.spec import CLUSTER, GROUP, ORDER, RESPONSE
from reportgen.stats.sample import TopRows, uniform_by_row


@frozen
class Trial:
    statement: Statement
    problem: ModelProblem
    result: ModelResult
    changes: tuple[Change, ...] = ()  # from the spec's own statement
    parent: Trial | None = None  # before the last of them

    @property
    def verdict(self) -> Standing:
        return self.result.finding.verdict

    @property
    def unhandled(self) -> int:
        """Its problems, less one of spread that robust or clustered errors allow for."""
        is_handled = self.result.model.errors != "classical" and self.faults & {
            "equal_variance",
            "dispersion",
        }
        return self.result.problems - bool(is_handled)

    @property
    def is_sound(self) -> bool:
        return not self.unhandled and self.verdict == "holds" and not self.ignores_groups

    @property
    def ignores_groups(self) -> bool:
        """Its tables do, even where its finding is none the worse."""
        is_declared = self.statement.clause("random") or self.statement.clause("cluster")
        return bool(self.result.finding.weighed.allowance("groups")) and not is_declared

    @cached_property
    def faults(self) -> frozenset[str]:
        """The checks that find a problem, and the second opinions that disagree."""
        checks = vars(vars(self.result)["checks"])
        opinions = self.result.second_opinions
        failed = {name for name, check in checks.items() if check and check.verdict == "problem"}
        return frozenset(failed | {name for name, opinion in opinions.items() if not opinion.agrees})

    @cached_property
    def rows(self) -> Batch:
        return concatenate(list(self.problem.selection.table.batches()))

    @cached_property
    def explained(self) -> float:
        """The squared correlation of a measurement or a count with its fitted values, which is R²."""
        fit = self.result.model
        fitted = fit.solution.linear(fit.spec.design.matrix(self.rows))
        pair = np.array([self.rows[RESPONSE], fitted if is_linear(fit) else np.exp(fitted)])
        (of_y, shared), (_shared, of_fitted) = np.cov(pair, aweights=self.rows.counts)
        return float(np.nan_to_num(shared / of_y * shared / of_fitted))

    def then(self, changes: tuple[Change, ...]) -> Trial | None:
        """None if the changed statement has a mistake, has no fit, or loses a row."""
        statement = self.statement
        for change in changes:
            statement = change.apply(statement)
        dataset = with_columns_of(statement, self.problem.selection.dataset)
        trial = _fitted(statement, self.problem, dataset) if dataset else None
        if trial is None or _cases(trial.result) != _cases(self.result):
            return None
        return replace(trial, changes=self.changes + changes, parent=self)

    def on_sample(self) -> Trial | None:
        """Itself, unless there are too many rows to fit them again and again."""
        selection = self.problem.selection
        if selection.dataset.store.rows <= SAMPLE_ROWS:
            return self
        kept = pl.col(ROW).is_in(_sampled_rows(self))
        store = selection.dataset.store.transformed(lambda frame: frame.filter(kept))
        return _fitted(self.statement, self.problem, replace(selection.dataset, store=store))


def _fitted(statement: Statement, like: ModelProblem, dataset: Dataset) -> Trial | None:
    ran = run_instead(statement, like.study, dataset)
    return Trial(statement, *ran) if ran else None


def run_instead(statement: Statement, study: Study, dataset: Dataset) -> tuple[Any, Any] | None:
    """Its problem and its result, whatever its verb; None if it has a mistake or no fit."""
    alone = replace(
        dataset, whole=None, whole_levels={}
    )  # so that a trial leaves no trace in a group's extract
    study = replace(study, sources=study.sources.standing_in(statement, alone), is_published=False)
    verb, (_formula, *options) = verb_of(statement), statement.clauses
    parts = [part.text.lower() for keyword in ("show", "hide") for part in statement.values(keyword, Text)]
    if any(each.keyword not in options_of(statement.verb) for each in options) or set(parts) - set(
        verb.parts
    ):
        return None
    # A file of new rows may be long, and has no bearing on the checks.
    needed = tuple(c for c in statement.clauses if not (c.keyword == "predict" and c.all(Source)))
    try:
        problem = verb.prepare(verb.read_options(replace(statement, clauses=needed)), study)
        return problem, verb.fit(problem)
    except (Mistake, np.linalg.LinAlgError):
        return None


def _cases(result: ModelResult) -> tuple[int, int | None]:
    return result.usage.n, result.test_usage.n if result.test_usage else None


def with_columns_of(statement: Statement, dataset: Dataset) -> Dataset | None:
    """A column that the spec never named was read only as keys, which serve as its labels."""
    keyed = {candidate.name: candidate.stored_as for candidate in candidates_among(dataset.store.schema)}
    for name in walk(statement.clauses, Name):
        if name.text in keyed and name.text in dataset.header and not dataset.find(name.text):
            store = dataset.rewritten(name.text, pl.col(keyed[name.text]))
            dataset = dataset.with_column(Column(name.text, Kind.CATEGORY), store)
    grouping = (*statement.values("random", Name), *statement.values("cluster", Name))
    return dataset if all(dataset.find(name.text) for name in grouping) else None


def _sampled_rows(trial: Trial) -> list[int]:
    """Whole groups, or the start of a series, so that the rows are related as they were; else any rows."""
    finding, options = trial.result.finding, trial.result.options
    selection = trial.problem.selection.only([GROUP, CLUSTER, ORDER])
    table, candidates = selection.table, list[Candidate]()
    if finding.grouped_by:
        table, candidates = with_subjects(selection, ())
    groups = [GROUP, CLUSTER, *(c.stored_as for c in candidates if c.name == finding.grouped_by)]
    in_series = options.ordered or "order" in finding.allows_for

    def priority(batch: Batch) -> Floats:
        for key in filter(batch.columns.__contains__, groups):
            bits = np.ascontiguousarray(batch[key], np.float64).view(np.int64)
            return uniform_by_row(bits ^ (bits >> 32))
        return -1.0 * batch.columns.get(ORDER, batch.rows) if in_series else uniform_by_row(batch.rows)

    chosen = table.total(lambda batch: TopRows.of(SAMPLE_ROWS, priority(batch), batch.rows, batch.rows))
    return sorted(chosen.rows.tolist())
