"""Selects the rows, and binds priors and costs to the groups."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from reportgen.analyses.discriminate.prepare.options import Options
from reportgen.analyses.discriminate.prepare.summaries import summarised_groups, summarised_sizes
from reportgen.analyses.shared.classification.costs import bind_costs
from reportgen.analyses.shared.classification.priors import bind_priors
from reportgen.analyses.shared.classification.test_sets import (
    LabelledCases,
    fitted_and_tested,
    labelled_cases,
)
from reportgen.analyses.shared.new_rows import NewRows, can_compute, new_rows
from reportgen.analyses.shared.preparing import listed_rows, refuse_no_rows, refuse_repeated
from reportgen.analyses.shared.privacy import refuse_small_groups
from reportgen.analyses.shared.size import rows_in_full
from reportgen.analyses.shared.summaries.measure import GROUP, group_sizes
from reportgen.analyses.verb import Study, Summarised
from reportgen.arrays import Floats, Integers
from reportgen.batches.store import FrameStore
from reportgen.data.dataset import ROW, Column, Dataset, Kind
from reportgen.data.ledger import Account
from reportgen.data.levels import Levels
from reportgen.data.select import Need, Role, Selection, Usage, select
from reportgen.errors import Mistake, listed
from reportgen.frozen import frozen
from reportgen.language.expressions import Name
from reportgen.language.plan import Assignment, Clause, Cost
from reportgen.language.spelling import typed_name, typed_string
from reportgen.stats.classification.decision import assign, most_probable
from reportgen.stats.discriminant.groups import GroupScatters
from reportgen.stats.distributions import posteriors

MOST_GROUPS = 100
_UNEQUAL = 3  # where one group is more than this many times another's size, priors have no default
_MOST_LOGISTIC_COEFFICIENTS = 1_000


@frozen
class Stakes:
    """What turns densities into a decision."""

    priors: Floats
    costs: Floats  # [true, assigned]

    def posteriors(self, log_densities: Floats) -> Floats:
        return posteriors(log_densities + np.log(self.priors))

    def decide(self, log_densities: Floats) -> Integers:
        if self.has_equal_costs:
            return most_probable(log_densities + np.log(self.priors))
        return assign(self.posteriors(log_densities), self.costs)

    @property
    def has_equal_priors(self) -> bool:
        return bool(np.allclose(self.priors, self.priors[0], rtol=1e-12, atol=0))

    @property
    def has_equal_costs(self) -> bool:
        return bool((self._error_costs == self._error_costs[0]).all())

    @property
    def has_unit_costs(self) -> bool:
        return bool((self._error_costs == 1).all())

    @property
    def _error_costs(self) -> Floats:
        return self.costs[~np.eye(len(self.costs), dtype=bool)]


@frozen
class Problem:
    options: Options
    study: Study
    selection: Selection  # without rows for a rule from summaries
    summarised: GroupScatters | None
    stakes: Stakes

    @property
    def levels(self) -> tuple[str, ...]:
        return self.selection.variables[GROUP].levels

    @property
    def name(self) -> str:
        return self.options.statement.name

    @property
    def listed_rows(self) -> int:
        return listed_rows(self.options.statement)

    def to_predict(self, names: Sequence[str]) -> list[NewRows]:
        """New rows need only the variables in the rule, but typed values may give the others."""

        def rows_of(clause: Clause) -> NewRows:
            needs = [
                need
                for need in self.selection.needs[1:]
                if need.name in names
                or (clause.all(Assignment) and can_compute(clause, need, self.selection, self.study))
            ]
            return new_rows(clause, needs, self.selection, self.study)

        if tuple(names) not in self._to_predict:
            self._to_predict[tuple(names)] = list(map(rows_of, self.options.statement.each("predict")))
        return self._to_predict[tuple(names)]

    @cached_property
    def _to_predict(self) -> dict[tuple[str, ...], list[NewRows]]:
        """By the rule's variables, so that a large source is prepared only once."""
        return {}

    def test_set(self, names: Sequence[str]) -> LabelledCases | None:
        group, *measured = self.selection.needs
        needs = [need for need in measured if need.name in names]
        if (key := tuple(need.name for need in needs)) not in self._test_sets:
            statement = self.options.statement
            self._test_sets[key] = labelled_cases(statement, group, needs, self.selection, self.study)
        return self._test_sets[key]

    @cached_property
    def _test_sets(self) -> dict[tuple[str, ...], LabelledCases | None]:
        return {}


def prepare(options: Options, study: Study) -> Problem:
    statement, column = options.statement, options.group.text
    needs = _needs(options)
    if options.from_summaries:
        selection = _without_rows(options, needs)
    else:
        selection = select(study.sources.dataset(statement), needs, statement.value("counts", Name))
        refuse_no_rows(selection, options.group.span)
    refuse_repeated(selection.dataset, (options.group, *options.measurements), "name each column once")
    sizes = group_sizes(selection.variables[GROUP])
    _refuse_sizes(options, sizes, selection.usage)
    _refuse_too_much(options, selection)
    if study.private:
        refuse_small_groups(sizes, column, options.group.span)
    if not statement.clause("priors"):
        _refuse_default_priors(options, sizes)

    whole = selection.levels_of_whole(GROUP)
    priors = bind_priors(statement.clause("priors"), sizes, column, whole)
    costs = bind_costs(statement.values("costs", Cost), list(sizes), column, whole)
    scatters = summarised_groups(options) if options.from_summaries else None
    problem = Problem(options, study, selection, scatters, Stakes(priors, costs))
    # Reading the new rows now finds their mistakes without fitting.
    certain = [name.text for name in (options.given if options.stepwise else options.measurements)]
    problem.to_predict(certain)
    problem.test_set(certain)
    return problem


def summarised(problem: Problem) -> list[Summarised]:
    """Before `stepwise` has chosen, a test set is taken to need each measurement that it has."""
    selection, study, clause = problem.selection, problem.study, problem.options.statement.clause("validate")
    if not (clause and study.private):
        return [Summarised(selection)]
    names = [need.name for need in selection.needs if can_compute(clause, need, selection, study)]
    return fitted_and_tested(selection, problem.test_set(names))


def further_cells(problem: Problem) -> int:
    """Confusion tables and distances, means and coefficients, and with `list all` each row's posteriors."""
    groups, measurements = len(problem.levels), len(problem.options.measurements)
    listed = rows_in_full(problem.options.statement, problem.selection)
    return groups * (4 * (groups + measurements) + listed)


def result_keys(problem: Problem) -> Mapping[str, Sequence[str]]:
    by_group = dict.fromkeys(("groups", "costs", "functions", "distances"), problem.levels)
    names = [name.text for name in problem.options.measurements]
    return {**by_group, "variables": names, "rejected": names, "versus": problem.options.versus}


def _needs(options: Options) -> list[Need]:
    """The group first."""
    terms = " + ".join(typed_name(name.text) for name in options.measurements)
    formula = f"{typed_name(options.group.text)} ~ {terms}"
    hint = f"`discriminate` takes only measurements; for categories write: logistic {formula}"
    measured = (Need(name, Role.NUMBER, if_text=hint) for name in options.measurements)
    return [Need(options.group, Role.CATEGORY, GROUP), *measured]


def _without_rows(options: Options, needs: Sequence[Need]) -> Selection:
    """The columns and groups that the summaries describe, so that new rows can be read like them."""
    columns = {name.text: Column(name.text, Kind.NUMBER) for name in options.measurements}
    columns[options.group.text] = Column(options.group.text, Kind.CATEGORY)
    schema = {name: pl.Float64 if c.kind is Kind.NUMBER else pl.String for name, c in columns.items()}
    store = FrameStore([pl.DataFrame(schema={ROW: pl.Int64, **schema})])
    empty = select(Dataset("", tuple(columns), columns, store, Account(0, 0)), needs)
    sizes = summarised_sizes(options)
    group = replace(empty.variables[GROUP], levels=tuple(sizes), sizes=tuple(sizes.values()))
    return replace(
        empty,
        variables={**empty.variables, GROUP: group},
        levels={GROUP: Levels(pl.Series(list(sizes)), tuple(sizes))},
        usage=Usage(sum(sizes.values())),
    )


def _refuse_sizes(options: Options, sizes: Mapping[str, int], usage: Usage) -> None:
    column, span = options.group.text, options.group.span
    if len(sizes) < 2:
        cause = f"`{column}` has only the group `{next(iter(sizes))}`"
        raise Mistake(usage.with_losses(cause), span, "a rule needs at least two groups to tell apart")
    if len(sizes) > MOST_GROUPS:
        hint = "name a column that puts rows in groups; to predict a measurement, use `regress`"
        raise Mistake(f"`{column}` has {len(sizes):,} groups, and the most is {MOST_GROUPS}", span, hint)
    if alone := [level for level, size in sizes.items() if size == 1]:
        cause = f"`{column}` has only one case of {listed(f'`{level}`' for level in alone)}"
        rows = f"{typed_name(column)} == {typed_string(alone[0])}"
        hint = f"a group needs two; check its spelling, or in a `data` block `exclude` the rows where {rows}"
        raise Mistake(cause, span, "a group needs at least two cases" if options.from_summaries else hint)
    n, variables = sum(sizes.values()), len(options.given) + (1 if options.stepwise else len(options.by))
    if n <= variables + len(sizes):
        cause = (
            f"there are too few cases: {len(sizes)} groups on {variables} variables "
            f"({listed((name.text for name in options.measurements), most=4)}) "
            f"need {variables + len(sizes) + 1}, not {n}"
        )
        hint = "name fewer variables, or add `stepwise` to choose some"
        raise Mistake(usage.with_losses(cause), options.span_of("by"), hint)


def _refuse_too_much(options: Options, selection: Selection) -> None:
    p, g = len(options.measurements), len(selection.variables[GROUP].levels)
    if (options.functions or 0) > min(p, g - 1):
        cause = f"{g} groups on {p} variables have no more canonical functions than {min(p, g - 1)}"
        raise Mistake(cause, options.span_of("functions"), f"write `functions {min(p, g - 1)}` at most")
    coefficients = (p + 1) * (g - 1)
    if "logistic" in options.versus and coefficients > _MOST_LOGISTIC_COEFFICIENTS:
        cause = f"a logistic rule of over {_MOST_LOGISTIC_COEFFICIENTS:,} coefficients is too large to fit"
        raise Mistake(cause, options.span_of("versus"), "name fewer variables, or remove `logistic`")


def _refuse_default_priors(options: Options, sizes: Mapping[str, int]) -> None:
    smallest, largest = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
    if sizes[largest] > _UNEQUAL * sizes[smallest]:
        raise Mistake(
            f"group `{largest}` ({sizes[largest]:,} cases) is over three times the size of "
            f"`{smallest}` ({sizes[smallest]:,}), so the priors matter and have no default",
            options.group.span,
            "add `priors proportional` if new cases will be mixed as these are, "
            "or `priors equal` to treat the groups alike",
        )
