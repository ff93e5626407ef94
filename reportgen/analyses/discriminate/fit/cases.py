"""What the rule makes of single cases: those that it was fitted to, and those of `predict`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from reportgen.analyses.discriminate.fit.tally import GroupTally
from reportgen.analyses.discriminate.prepare import Problem
from reportgen.analyses.discriminate.result import ClassifiedCase, FittedCase, Predicted
from reportgen.analyses.discriminate.result.classifier import Classifier
from reportgen.analyses.shared.new_cases import exports
from reportgen.analyses.shared.new_rows import NewRows
from reportgen.analyses.verb import Export
from reportgen.arrays import Flags, Floats, Integers
from reportgen.batches.batch import Batch
from reportgen.data.dataset import Dataset
from reportgen.frozen import frozen
from reportgen.models.fit import Answers
from reportgen.stats.discriminant.assumptions import new_case_limit, typicality
from reportgen.stats.discriminant.rules import LinearRule, fisher_rule

ATYPICAL = 0.001  # a case is unlike a group when fewer than this share of its members lie farther out
MOST_VALUES_SHOWN = 4  # of a source's row; the record holds no more of it than the table has room for
_FARTHEST = 1e100  # SDs; squares stay finite


@frozen
class Classified:
    """A row for each case."""

    x: Floats
    posterior: Floats
    group: Integers
    distance: Floats
    typicality: Floats
    atypical: Flags
    scores: Floats
    fisher_score: Floats | None

    @classmethod
    def of(cls, model: Classifier, x: Floats) -> Classified:
        near, each = within_reach(model, x), np.arange(len(x))
        log_densities = model.rule.log_densities(near)
        posterior, group = model.stakes.posteriors(log_densities), model.stakes.decide(log_densities)
        distances = model.rule.distances(near)
        distance = distances[each, group]
        return cls(
            x,
            posterior,
            group,
            distance,
            typicality(distance, model.rule.dimension),
            _is_atypical(model, near, distances),
            model.canonical.scores(near),
            near @ fisher_rule(model.groups, model.stakes.priors, model.stakes.costs).coefficients
            if model.has_fisher_rule
            else None,
        )

    def case(self, model: Classifier, i: int, name: str | None) -> ClassifiedCase:
        others = np.where(np.arange(len(model.levels)) == self.group[i], -1, self.posterior[i])
        return ClassifiedCase(
            id=name,
            values=shown_values(model, self.x[i], name),
            group=model.levels[self.group[i]],
            posterior=model.by_level(self.posterior[i]),
            second=model.levels[int(others.argmax())],
            distance_squared=float(self.distance[i]),
            typicality=float(self.typicality[i]),
            atypical=bool(self.atypical[i]),
            score=None if self.fisher_score is None else float(self.fisher_score[i]),
            scores=tuple(self.scores[i].tolist()),
        )


def shown_values(model: Classifier, x: Floats, name: str | None) -> dict[str, float | None]:
    if name and len(model.names) > MOST_VALUES_SHOWN:
        return {}
    return {key: value if np.isfinite(value) else None for key, value in model.by_variable(x).items()}


def within_reach(model: Classifier, x: Floats) -> Floats:
    """Cases so far out that their distances would overflow are drawn in along their own direction."""
    reach = _FARTHEST * model.groups.pooled.sds
    if (np.abs(x).max(axis=0, initial=0) <= reach).all():
        return x
    too_far = np.maximum(np.abs(x), reach)
    return np.asarray(x * (reach / too_far).min(axis=1, keepdims=True))


def listed_cases(
    model: Classifier, tallies: Sequence[GroupTally], dataset: Dataset
) -> tuple[FittedCase, ...]:
    """The earliest of the rows that each group's tally kept."""
    kept = [tally.listed for tally in tallies]
    rows, values = np.concatenate([top.rows for top in kept]), np.vstack([top.values for top in kept])
    actual = np.concatenate([np.full(len(top.rows), k) for k, top in enumerate(kept)])
    left_out = np.vstack([model.rule.judge(top.values[:, 1:], k).left_out for k, top in enumerate(kept)])
    posterior, assigned = model.stakes.posteriors(left_out), model.stakes.decide(left_out)
    classified = Classified.of(model, values[:, 1:])
    earliest = np.argsort(rows, kind="stable")[: kept[0].size]
    return tuple(
        FittedCase(
            **vars(classified.case(model, i, name)),
            actual=model.levels[actual[i]],
            count=int(values[i, 0]),
            left_out_group=model.levels[assigned[i]],
            left_out_posterior=model.by_level(posterior[i]),
        )
        for i, name in zip(earliest, dataset.ids(rows[earliest]), strict=True)
    )


def _is_atypical(model: Classifier, x: Floats, distances: Floats) -> Flags:
    """`distances` are the rule's, which serve unless it leaves some functions out."""
    groups = model.groups
    if model.is_reduced:
        distances = LinearRule.of(groups).distances(x)
    dfs = groups.sizes - 1 if model.is_quadratic else np.full(len(groups), groups.pooled.df)
    limits = [
        new_case_limit(ATYPICAL, groups.dimension, *pair) for pair in zip(groups.sizes, dfs, strict=True)
    ]
    return np.asarray((distances > limits).all(axis=1))


def new_cases(problem: Problem, model: Classifier) -> tuple[ClassifiedCase, ...]:
    clauses = _clauses(problem, model)
    return tuple(case for rows in clauses for case in _first_cases(rows, model, problem.listed_rows))


def predicted_sources(problem: Problem, model: Classifier) -> tuple[Predicted, ...]:
    from_files = (rows for rows in _clauses(problem, model) if not rows.typed)
    pairs = zip(from_files, prediction_files(problem, model), strict=True)
    return tuple(_summary(rows, model, export.file_name) for rows, export in pairs)


def prediction_files(problem: Problem, model: Classifier) -> list[Export]:
    return exports(problem, _clauses(problem, model), partial(_answers, model), "predictions")


def _clauses(problem: Problem, model: Classifier) -> list[NewRows]:
    return [rows for rows in problem.to_predict(model.names) if rows.typed or not problem.study.private]


def _first_cases(rows: NewRows, model: Classifier, most: int) -> Iterator[ClassifiedCase]:
    batch = rows.first(most)
    x, usable = batch.matrix(model.names), rows.usable(batch)
    names = [None] if rows.typed else rows.dataset.ids(batch.rows)
    classified, position = Classified.of(model, x[usable]), np.cumsum(usable) - 1
    for i, (name, reason) in enumerate(zip(names, rows.reasons(batch), strict=True)):
        if usable[i]:
            yield classified.case(model, position[i], name)
        else:
            yield ClassifiedCase(name, shown_values(model, x[i], name), note=reason)


def _summary(rows: NewRows, model: Classifier, file_name: str) -> Predicted:
    def counted(batch: Batch) -> Integers:
        x = within_reach(model, rows.usable_rows(batch).matrix(model.names))
        assigned = np.bincount(model.stakes.decide(model.rule.log_densities(x)), minlength=len(model.levels))
        return np.append(assigned, _is_atypical(model, x, model.rule.distances(x)).sum())

    *assigned, atypical = rows.table.total(counted).tolist()
    n = rows.dataset.store.rows
    by_level = dict(zip(model.levels, assigned, strict=True))
    return Predicted(rows.dataset.name, n, by_level, atypical, n - sum(assigned), file_name)


def _answers(model: Classifier, batch: Batch) -> Answers:
    classified = Classified.of(model, batch.matrix(model.names))
    levels = np.array(model.levels, object)
    return {
        "group": levels[classified.group],
        **{f"posterior[{level}]": classified.posterior[:, k] for k, level in enumerate(model.levels)},
        "distance_squared": classified.distance,
        "typicality": classified.typicality,
        "atypical": classified.atypical,
        **({} if classified.fisher_score is None else {"score": classified.fisher_score}),
        **{f"can{i}": scores for i, scores in enumerate(classified.scores.T, start=1)},
    }
