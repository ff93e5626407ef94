"""Errors on cases that the fit never saw: a test set, or ten folds that each repeat all the fitting."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from reportgen.analyses.discriminate.fit.cases import within_reach
from reportgen.analyses.discriminate.fit.checks import CHECKS
from reportgen.analyses.discriminate.fit.fold_logits import FoldLogits
from reportgen.analyses.discriminate.fit.soundness import refuse_singular_groups, refuse_singular_pooled
from reportgen.analyses.discriminate.fit.tally import groups_in
from reportgen.analyses.discriminate.prepare import Problem
from reportgen.analyses.discriminate.result import Checks, Discrimination, Rival
from reportgen.analyses.discriminate.result.classifier import log_odds, rule_for
from reportgen.analyses.shared.classification.held_out import check_test_set
from reportgen.analyses.shared.classification.passes import folds_of, roc_of, with_folds
from reportgen.analyses.shared.summaries.measure import GROUP
from reportgen.arrays import Flags, Floats, Integers
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table, merge_each
from reportgen.frozen import frozen
from reportgen.stats.classification.checks import bands_of, binned, check_calibration
from reportgen.stats.classification.confusion import ErrorRates, confusion_counts, error_rates
from reportgen.stats.classification.folds import FOLDS
from reportgen.stats.discriminant.groups import GroupScatters
from reportgen.stats.discriminant.selection import difference_sums, paired_p, select_variables
from reportgen.stats.distributions import posteriors
from reportgen.stats.likelihood.checks import Misfit
from reportgen.stats.likelihood.logit import fitted_log_odds

_IN_A_FOLD = " once a tenth of the cases is held out"


def validated(result: Discrimination, problem: Problem) -> Discrimination:
    model, stakes = result.model, result.model.stakes
    test = problem.test_set(model.names)
    if test is None:
        return result
    sizes = test.sizes

    def log_densities(batch: Batch) -> Floats:
        return model.rule.log_densities(within_reach(model, batch.matrix(model.names)))

    def summarise(batch: Batch) -> tuple[Floats, Floats]:
        densities = log_densities(batch)
        confusion = confusion_counts(batch[GROUP], stakes.decide(densities), len(sizes), batch.counts)
        return confusion, _calibration_bins(batch, densities, sizes)

    def scored(batch: Batch) -> tuple[Floats, Flags]:
        return log_odds(log_densities(batch)), batch[GROUP] == 1

    confusion, bins = test.table.total(summarise, merge_each)
    bands = {model.levels[k]: bands_of(each) for k, each in zip(_calibrated(sizes), bins, strict=True)}
    has_roc = len(sizes) == 2 and sizes.all()
    rates = error_rates(confusion, model.levels, stakes.priors, stakes.costs, result.alpha)
    found = check_test_set(
        test,
        rates,
        check_calibration(bands, fitted=False, level=result.alpha / CHECKS) if bands else Misfit(),
        promised=result.unseen,
        priors=stakes.priors,
        costs=stakes.costs,
        alpha=result.alpha,
    )
    return replace(
        result,
        checks=replace(result.checks or Checks(), **vars(found)),
        test_usage=test.usage,
        validation=rates,
        validation_dropped=test.usage.dropped,
        validation_roc=roc_of(test.table, scored, sizes[1], sizes[0], result.alpha) if has_roc else None,
    )


def _calibrated(sizes: Floats) -> Integers:
    """The groups of a test set whose probabilities are checked. Of two, one tells all."""
    present = np.flatnonzero(sizes)
    return present if len(present) > 2 else present[1:]


def _calibration_bins(batch: Batch, log_densities: Floats, sizes: Floats) -> Floats:
    """A test set need not be mixed as the priors say, so its own shares stand in for them."""
    chances = posteriors(log_densities + np.log(sizes, out=np.full(len(sizes), -np.inf), where=sizes > 0))
    return np.array([binned(chances[:, k], batch[GROUP] == k, batch.frequencies) for k in _calibrated(sizes)])


@frozen
class _FoldRule:
    log_densities: Callable[[Batch], Floats]
    converged: bool = True


def cross_validate(problem: Problem) -> tuple[ErrorRates, dict[str, Rival]]:
    """The errors of the rule in force, and of each rule that `versus` names."""
    g, names = len(problem.levels), [name.text for name in problem.options.measurements]
    table = with_folds(problem.selection.table, GROUP, g)
    by_fold = table.total(lambda batch: [groups_in(part, names, g) for part in folds_of(batch)], merge_each)
    trainer = _Trainer(problem, table)
    rules = [trainer.rules(fold, reduce(add, by_fold[:fold] + by_fold[fold + 1 :])) for fold in range(FOLDS)]
    stakes = problem.stakes
    losses = stakes.costs * (stakes.priors / sum(groups.sizes for groups in by_fold))[:, None]

    def tested(batch: Batch) -> tuple[Floats, Floats]:
        actual = batch[GROUP]
        assigned = np.hstack(
            [
                [stakes.decide(rule.log_densities(part)) for rule in of_fold]
                for part, of_fold in zip(folds_of(batch), rules, strict=True)
            ]
        )
        return (
            np.array([confusion_counts(actual, by_rule, g, batch.counts) for by_rule in assigned]),
            np.array([differences(batch, by_rule, assigned[0]) for by_rule in assigned]),
        )

    def differences(batch: Batch, assigned: Integers, in_force: Integers) -> Floats:
        apart = np.flatnonzero(assigned != in_force)
        actual, counts = batch[GROUP][apart], batch.frequencies[apart]
        return difference_sums(losses[actual, assigned[apart]] - losses[actual, in_force[apart]], counts)

    confusions, sums = table.total(tested, merge_each)
    alpha = problem.study.alpha
    rates = [error_rates(each, problem.levels, stakes.priors, stakes.costs, alpha) for each in confusions]
    level = alpha / max(len(problem.options.versus), 1)
    return rates[0], {
        method: rival(rates[i], sums[i], level, all(of_fold[i].converged for of_fold in rules))
        for i, method in enumerate(problem.options.versus, start=1)
    }


def rival(rates: ErrorRates, sums: Floats, level: float, converged: bool = True) -> Rival:
    difference, _absolute, _squares, worse_on, better_on = sums.tolist()
    p = paired_p(sums)
    return Rival(
        **vars(rates),
        difference=difference,
        worse_on=int(worse_on),
        better_on=int(better_on),
        p=p,
        verdict="tie" if p >= level else "worse" if difference > 0 else "better",
        converged=converged,
    )


class _Trainer:
    """Builds each fold's rules from the cases outside it."""

    def __init__(self, problem: Problem, table: Table) -> None:
        self._problem, self._table = problem, table
        self._logits: dict[tuple[str, ...], FoldLogits] = {}  # by their variables

    def rules(self, fold: int, training: GroupScatters) -> list[_FoldRule]:
        """The rule in force, then its rivals, all on the variables that this fold selects."""
        options = self._problem.options
        chosen: Sequence[int] = range(training.dimension)
        if levels := options.stepwise:
            chosen = select_variables(training, levels.enter, levels.remove, len(options.given)).selected
        if not chosen:
            blind = _FoldRule(lambda batch: np.zeros((len(batch), len(training))))
            return [blind] * (1 + len(options.versus))

        groups, variables = training.keeping(chosen), [options.measurements[j] for j in chosen]
        refuse_singular_pooled(groups, variables, _IN_A_FOLD)
        if "quadratic" in (options.method, *options.versus):
            span = options.span_of("versus" if options.versus else "method")
            refuse_singular_groups(groups, variables, self._problem.levels, span, _IN_A_FOLD)
        names = tuple(variable.text for variable in variables)
        rivals = [
            self._logistic(fold, groups, names) if method == "logistic" else _normal(groups, names, method)
            for method in options.versus
        ]
        return [_normal(groups, names, options.method, options.functions), *rivals]

    def _logistic(self, fold: int, groups: GroupScatters, names: tuple[str, ...]) -> _FoldRule:
        """The groups' shares of the sample are taken out of its odds, so that the priors can go in."""
        if names not in self._logits:
            usage = self._problem.selection.usage
            self._logits[names] = FoldLogits(self._table, names, len(groups), usage.rows or usage.n)
        fit = self._logits[names].without(fold)
        return _FoldRule(
            lambda batch: fitted_log_odds(fit, batch.matrix(names)) - np.log(groups.sizes), fit.converged
        )


def _normal(
    groups: GroupScatters, names: Sequence[str], method: str, functions: int | None = None
) -> _FoldRule:
    rule = rule_for(groups, method, functions)
    return _FoldRule(lambda batch: rule.log_densities(batch.matrix(names)))
