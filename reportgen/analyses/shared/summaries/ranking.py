"""What can be ranked, which is numbers and categories that have an order; and the ranks of a column."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.batches.ordering import Ranking
from reportgen.batches.table import Table
from reportgen.data.dataset import Dataset, Kind
from reportgen.data.levels import LevelFinder
from reportgen.data.select import Need, Role, Selection
from reportgen.errors import Mistake, listed
from reportgen.language.expressions import Name
from reportgen.language.spelling import typed_name


def declared_order(dataset: Dataset, name: Name) -> tuple[str, ...]:
    """A category's levels, if something other than the alphabet has put them in order."""
    column = dataset.column(name)
    if column.kind is not Kind.CATEGORY:
        return ()
    return column.levels or tuple(label for _code, label in sorted(column.value_labels))


def order_hint(name: Name) -> str:
    return (
        f"if its levels have an order, give it in a `data` block: `levels {typed_name(name.text)}: low, high`"
    )


def need_to_rank(dataset: Dataset, name: Name, key: str = "") -> Need:
    role = Role.CATEGORY if declared_order(dataset, name) else Role.NUMBER
    return Need(name, role, key, order_hint(name))


def positions_in_order(dataset: Dataset, name: Name, levels: tuple[str, ...]) -> Floats:
    """From 1, among all the declared levels, whether or not any row has them."""
    finder = LevelFinder(declared_order(dataset, name))
    found = {level: finder.find(level) for level in levels}
    if strays := [level for level, position in found.items() if position is None]:
        cause = f"these levels of `{name.text}` have no place in its order: {listed(strays)}"
        raise Mistake(cause, name.span, "add them to its `levels`, or declare them `missing`")
    return np.array(list(found.values()), np.float64) + 1


def as_positions(selection: Selection, name: Name, key: str) -> Selection:
    """An ordered category becomes a number: the position of its level."""
    variable = selection.variables[key]
    if not variable.levels:
        return selection
    if len(variable.levels) == 1:
        cause = f"`{name.text}` is constant: it is {variable.levels[0]} in every row used"
        raise Mistake(cause, name.span, "name a column whose values differ")
    positions = positions_in_order(selection.dataset, name, variable.levels)
    return replace(
        selection,
        variables=selection.variables | {key: replace(variable, kind=Kind.NUMBER, levels=(), sizes=())},
        table=selection.table.derive(lambda batch: {**batch.columns, key: positions[batch[key]]}),
    )


def ranked(table: Table, keys: Sequence[str]) -> Table:
    """The same batches, with mean ranks in place of these columns."""
    rankings = [Ranking() for _key in keys]
    for tallies in table.map(lambda batch: [Ranking.tally(batch[key], batch.counts) for key in keys]):
        for ranking, tally in zip(rankings, tallies, strict=True):
            ranking.add(*tally)
    by_batch = zip(*(ranking.ranks() for ranking in rankings), strict=True)
    return _with_columns(table, (dict(zip(keys, ranks, strict=True)) for ranks in by_batch))


def with_ranks_of(table: Table, ranks: Table, keys: Sequence[str]) -> Table:
    """Ranks that were found for the same batches, when they had fewer columns."""
    return _with_columns(table, ranks.map(lambda batch: {key: batch[key] for key in keys}))


def _with_columns(table: Table, by_batch: Iterable[dict[str, Floats]]) -> Table:
    pairs = zip(table.batches(), by_batch, strict=True)
    return Table.of(replace(batch, columns={**batch.columns, **columns}) for batch, columns in pairs)
