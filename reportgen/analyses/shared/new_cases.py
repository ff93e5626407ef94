"""What `predict` and `invert` share: answers for the rows that the report shows, and a CSV of them all."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from reportgen.analyses.shared.new_rows import NewRows
from reportgen.analyses.shared.wording import iso_date
from reportgen.analyses.verb import Export, Study
from reportgen.batches.batch import Batch
from reportgen.data.dataset import Kind
from reportgen.data.select import Selection, Variable
from reportgen.frozen import frozen, frozen_keywords
from reportgen.models.fit import Answers

Answerer = Callable[[Batch], Answers]


class Problem(Protocol):
    """What is needed here of a model's prepared problem."""

    @property
    def study(self) -> Study: ...
    @property
    def selection(self) -> Selection: ...
    @property
    def listed_rows(self) -> int: ...
    @property
    def name(self) -> str: ...


@frozen_keywords
class NewCase:
    id: str | None  # None for values typed in the spec
    at: dict[str, str | float | None]
    note: str | None  # why there is no result
    low: float | None = None  # of the interval for this one case
    high: float | None = None
    extrapolation: bool | None = None


Case = TypeVar("Case", bound=NewCase)


@frozen
class NewSource:
    name: str
    rows: int
    file_name: str


def shown_cases(
    problem: Problem, clauses: Sequence[NewRows], answer: Answerer, kind: Callable[..., Case]
) -> Iterator[Case]:
    """The answers' names are the arguments of `kind`."""
    for rows in clauses:
        if problem.study.private and not rows.typed:
            continue
        batch = rows.first(problem.listed_rows)
        answers = answer(rows.usable_rows(batch))
        answered = zip(*(values.tolist() for values in answers.values()), strict=True)
        ids: Sequence[str | None] = [None] if rows.typed else rows.dataset.ids(batch.rows)
        variables = {need.name: problem.selection.variables[need.name] for need in rows.needs}
        for index, (name, note) in enumerate(zip(ids, rows.reasons(batch), strict=True)):
            given = {v.name: readable(batch[key][index], v) for key, v in variables.items()}
            figures = {} if note else dict(zip(answers, next(answered), strict=True))
            yield kind(id=name, at=given, note=note, **figures)


def sources(problem: Problem, clauses: Sequence[NewRows], what: str) -> Iterator[NewSource]:
    from_files = [rows for rows in clauses if not rows.typed]
    for position, rows in enumerate(from_files, 1):
        suffix = f"-{position}" if position > 1 else ""
        file_name = f"{problem.study.stem}-{problem.name}-{what}{suffix}.csv"
        yield NewSource(rows.dataset.name, rows.dataset.store.rows, file_name)


def exports(problem: Problem, clauses: Sequence[NewRows], answer: Answerer, what: str) -> list[Export]:
    pairs = zip((rows for rows in clauses if not rows.typed), sources(problem, clauses, what), strict=True)
    return [rows.export(source.file_name, answer) for rows, source in pairs]


def readable(value: float, variable: Variable) -> str | float | None:
    """A batch's value as users know it: a level's label, a date, or the number."""
    if variable.kind is Kind.CATEGORY:
        return variable.levels[int(value)] if value >= 0 else None
    if not math.isfinite(value):
        return None
    if variable.kind is Kind.DATE:
        return iso_date(value)
    return float(value)
