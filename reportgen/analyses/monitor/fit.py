"""Scores the new rows once, then measures them: in all, by tenths and by segment. Nothing is refitted."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.analyses.monitor.judging import checks_of, level_verdict, shift_of
from reportgen.analyses.monitor.prepare import Problem
from reportgen.analyses.monitor.result import (
    SEGMENT,
    Measured,
    Monitored,
    Question,
    Segment,
    Stability,
    Tenth,
)
from reportgen.analyses.shared.new_cases import exports, sources
from reportgen.analyses.shared.privacy import SMALLEST_GROUP, too_small
from reportgen.analyses.verb import Export
from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table, merge_each
from reportgen.errors import Mistake
from reportgen.models.fit import Fit
from reportgen.models.monitoring.baseline import Figures, Spread, sample_of
from reportgen.models.monitoring.performance import Performance, measure
from reportgen.models.monitoring.scoring import OUTCOME, PREDICTED, SCORE
from reportgen.stats.distributions import t_critical, wilson_interval
from reportgen.stats.stability import classes_of, distinct_deciles, merged_starts, psi_by_chance, psi_terms

_OUTSIDE = "\0outside"


def fit(problem: Problem) -> Monitored:
    question, usage = problem.question, problem.selection.usage
    rows = problem.selection.table.derive(partial(_scored, question)).stored()
    whole = _measured(rows, question, {name: cases.sum() for name, cases in problem.new_levels.items()})
    fitted = question.baseline.figures if question.baseline else Figures()
    segments = dict(_segments(rows, problem, fitted))
    if question.private:
        _refuse_disclosure(problem, whole, segments)
    outside = rows.total(lambda batch: float(batch.frequencies @ batch[_OUTSIDE]))
    unscored_share = usage.dropped / (usage.n + usage.dropped)
    return Monitored(
        **vars(whole),
        usage=usage,
        model=problem.model,
        fitted=fitted,
        tenths=_tenths(rows.where(_is_known), question) if whole.outcomes else (),
        segments=segments,
        unscored=problem.unscored,
        unscored_share=unscored_share,
        extrapolated=None if math.isnan(outside) else int(outside),
        checks=checks_of(whole, segments.values(), unscored_share, fitted, question),
        predicted_sources=tuple(sources(problem, problem.to_predict, "predictions")),
        question=question,
    )


def prediction_files(problem: Problem, _result: Monitored) -> list[Export]:
    answers = partial(problem.question.scorer.answers, problem.question.alpha)
    return exports(problem, problem.to_predict, answers, "predictions")


def _scored(question: Question, batch: Batch) -> dict[str, NDArray[Any]]:
    scorer, kept = question.scorer, [SEGMENT, *_spreads(question)]
    columns = scorer.scored(batch, None if question.absent_outcome else question.alpha)
    columns[_OUTSIDE] = np.full(len(batch), np.nan)
    if isinstance(model := scorer.model, Fit) and not math.isnan(model.region.reach):
        design = model.spec.design
        with np.errstate(over="ignore", invalid="ignore"):
            blocks = design.blocks(batch, compact=True)
            flags = [model.region.extrapolates(design.compact(block)) for block in blocks]
        columns[_OUTSIDE] = np.concatenate([np.asarray(each) for each in flags])
    return {key: batch[key] for key in kept if key in batch.columns} | columns


def _spreads(question: Question) -> dict[str, Spread]:
    if not (baseline := question.baseline):
        return {}
    return {SCORE: baseline.score} | {name: each.spread for name, each in baseline.inputs.items()}


def _is_known(batch: Batch) -> NDArray[np.bool_]:
    return np.asarray(~np.isnan(batch[OUTCOME]))


def _measured(rows: Table, question: Question, new_levels: dict[str, float]) -> Measured:
    """`new_levels` counts the further cases, which could not be scored for an input's unknown level."""
    spreads = _spreads(question)

    def tally(batch: Batch) -> list[Any]:
        cases = batch.frequencies
        classes = (spread.count(batch[key], batch.counts) for key, spread in spreads.items())
        with np.errstate(over="ignore", invalid="ignore"):
            predicted = cases @ batch[PREDICTED]
        return [cases.sum(), cases @ _is_known(batch), predicted, *classes]

    n, known, predicted, *classes = rows.total(tally, merge_each)
    if known:
        found = measure(rows.where(_is_known), question.scorer, question.alpha)
    else:
        found = Performance(expected=None if question.scorer.task == "group" else float(predicted / n))
    stability = {
        key: _stability(spread.cases, cases, new_levels.get(key, 0), question.alpha)
        for (key, spread), cases in zip(spreads.items(), classes, strict=True)
    }
    max_psi = max((each.psi for each in stability.values()), default=None)
    return Measured(**vars(found), score=stability.pop(SCORE, None), stability=stability, max_psi=max_psi)


def _stability(fitted: Floats, cases: Floats, new_level: float, alpha: float) -> Stability:
    if new_level:
        fitted, cases = np.append(fitted, 0), np.append(cases, new_level)
    psi = float(psi_terms(fitted, cases).sum())
    by_chance = psi_by_chance(fitted, cases, alpha) if cases.any() else math.inf
    return Stability(psi, by_chance, shift_of(psi, by_chance, fitted), fitted, cases)


def _segments(rows: Table, problem: Problem, fitted: Figures) -> Iterator[tuple[str, Segment]]:
    question = problem.question
    levels = question.by.levels if question.by else ()
    by_code = rows.divided(SEGMENT) if levels else {}
    for code, (level, (n, dropped)) in enumerate(zip(levels, problem.sizes[1:], strict=True)):
        found = Measured(score=None, stability={}, max_psi=None)
        if n:
            new_levels = {name: cases[code + 1] for name, cases in problem.new_levels.items()}
            found = _measured(by_code[code], question, new_levels)
        verdict = level_verdict(found, fitted, question, question.alpha / len(levels))
        yield level, Segment(**vars(found), n=int(n), dropped=int(dropped), verdict=verdict)


def _tenths(rows: Table, question: Question) -> tuple[Tenth, ...]:
    """Cut at the deciles of these rows' own predictions."""
    predictions = rows.derive(lambda batch: {PREDICTED: batch[PREDICTED]})
    sample = sample_of(predictions, rows.total(len))
    is_share = bool(question.scorer.response.levels)

    def tally(batch: Batch) -> Floats:
        classes, y, p = classes_of(batch[PREDICTED], cuts), batch[OUTCOME], batch[PREDICTED]
        with np.errstate(over="ignore", invalid="ignore"):
            columns = [batch.frequencies * each for each in (1, y, p, y - p, (y - p) ** 2)]
        return np.column_stack([np.bincount(classes, column, len(cuts) + 1) for column in columns])

    def is_enough(sums: Floats) -> bool:
        if not question.private:
            return bool(sums[0])
        outcomes = np.array([sums[1], sums[0] - sums[1]])
        return bool((outcomes >= SMALLEST_GROUP).all() if is_share else sums[0] >= SMALLEST_GROUP)

    def tenth(n: float, observed: float, expected: float, error: float, squares: float) -> Tenth:
        found = Tenth(int(n), expected / n, observed / n, None, None)
        if is_share:
            low, high = wilson_interval(observed, n, question.alpha)
        elif n > 1:
            se = math.sqrt(max(squares - error * error / n, 0) / (n - 1) / n)
            low, high = (found.observed + side * t_critical(question.alpha, n - 1) * se for side in (-1, 1))
        else:
            return found
        return replace(found, low=max(low, 0.0) if question.scorer.task == "count" else low, high=high)

    with np.errstate(over="ignore", invalid="ignore"):
        cuts = distinct_deciles(sample[PREDICTED], sample.counts)
    sums = rows.total(tally)
    return tuple(tenth(*each) for each in np.add.reduceat(sums, merged_starts(sums, is_enough)).tolist())


def _refuse_disclosure(problem: Problem, whole: Measured, segments: dict[str, Segment]) -> None:
    """The rows in no segment count as one, since subtraction gives their figures."""
    sizes = np.array([_outcome_groups(each, problem.question) for each in (whole, *segments.values())])
    rest = [sizes[0] - sizes[1:].sum(axis=0)] if segments else []
    for where, groups in zip(
        ["", *(f" in {s}" for s in segments), " in no segment"], [*sizes, *rest], strict=False
    ):
        if too_small(groups).any():
            cause = (
                f"a `private` report shows no group of under {SMALLEST_GROUP} rows, and too few rows{where} "
                f"have one of the outcomes of `{problem.question.scorer.response.name}`"
            )
            hint = (
                "merge segments with `derive`, or remove `by`" if where else "add rows, or remove `private`"
            )
            raise Mistake(cause, problem.options.statement.span, hint)


def _outcome_groups(found: Performance, question: Question) -> Floats:
    """The cases with an outcome and, for an event, those with it and without."""
    events = round(found.outcomes * (found.observed or 0)) if question.scorer.task == "event" else 0
    return np.array([found.outcomes, events, found.outcomes - events], dtype=np.float64)
