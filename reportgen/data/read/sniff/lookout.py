"""Notes, as a file's rows stream by, those by which its end is judged. It sees the same for every spec."""

import operator
import re
from collections.abc import Iterable
from functools import cached_property, reduce

import numpy as np
import polars as pl

from reportgen.data.read.raw import Chunk, RawTable
from reportgen.data.read.sniff.records import SAMPLE_RECORDS, Record, numeric_positions
from reportgen.data.read.sniff.summaries import ANY_SUMMARY, is_plain_summary, may_be_total, statistic_of
from reportgen.errors import Mistake
from reportgen.frozen import frozen

LAST_ROWS = 100
MOST_NOTED = 1_000  # labelled rows in each chunk
_MOST_GAPS = 200  # beyond these, only the last few of each chunk are looked at
_LABEL_COLUMNS = 2
_CELLS_JUDGED = 2_000
_MOST_WORDS = 5  # in a chunk's column of numbers


@frozen
class Label:
    """A cell such as `Total` or `SD`."""

    position: int
    text: str
    leads: bool  # no other words stand before it in its row


class Lookout:
    """Rows are counted from 0 within the file. A file with types of its own holds only cases."""

    def __init__(self, table: RawTable, rows_before: int) -> None:
        self.table, self.rows_before = table, rows_before
        self.label_positions = [] if table.types else _label_positions(table)
        self.rows = 0
        self.seen: dict[int, Record] = {}  # the first and last rows, and those around gaps
        self.after_gaps: list[int] = []
        self.labels: dict[int, Label] = {}
        self._latest: list[
            tuple[int, Chunk]
        ] = []  # the chunks that hold the last rows, with their first rows
        self._levels: dict[
            str, list[str]
        ] = {}  # by column: words such as N, which are too common for summaries

    def watch(self, chunk: Chunk) -> None:
        height = len(chunk.lines)
        if chunk.whole_row is None or not height:
            return
        labelling = (chunk.cells[str(position)] for position in self.label_positions)
        words = {column.name: _with_few_repeats(column) for column in labelling if column.dtype == pl.String}
        self._refuse_repeated_header(chunk, words)
        self._note_labels(chunk, words)
        line_before = self._latest[-1][1].lines[-1] if self._latest else chunk.lines[0]
        self._latest = [
            (at, each) for at, each in self._latest if at + len(each.lines) > self.rows - LAST_ROWS
        ]
        self._latest.append((self.rows, chunk))
        steps = np.diff(chunk.lines, prepend=line_before)
        usual = int(steps[1:].min()) if height > 2 else 1  # 2 in a double-spaced file
        jumps = np.flatnonzero(steps > usual)
        for jump in sorted(
            {*jumps[: max(0, _MOST_GAPS - len(self.after_gaps))].tolist(), *jumps[-3:].tolist()}
        ):
            row = self.rows + jump
            self._look_at(range(row - 1, row + 2))
            if chunk.lines[jump] > self.last_line_of(row - 1) + usual:
                self.after_gaps.append(row)
        self._look_at(range(self.rows, SAMPLE_RECORDS))
        self.rows += height

    def look_for_headers(self, chunk: Chunk, positions: Iterable[int]) -> None:
        """In the chunk just watched, at the first words in these columns of numbers."""
        first = self.rows - len(chunk.lines)
        for position in positions if chunk.whole_row else ():
            words = chunk.cells[str(position)].cast(pl.String).str.contains(r"^\W*\p{L}")
            is_first = words & chunk.cells[str(position)].is_first_distinct()
            for index in is_first.arg_true()[:_MOST_WORDS]:
                self._look_at(range(first + index - 2, first + index + 2))

    def finish(self) -> None:
        self._look_at(range(self.rows - LAST_ROWS, self.rows))
        self.seen, self._latest = dict(sorted(self.seen.items())), []

    def _look_at(self, rows: range) -> None:
        for first, chunk in self._latest:
            assert chunk.whole_row is not None
            for row in range(max(rows.start, first), min(rows.stop, first + len(chunk.lines))):
                if row not in self.seen:
                    self.seen[row] = Record(int(chunk.lines[row - first]), chunk.whole_row(row - first))

    def last_line_of(self, row: int) -> int:
        record = self.seen[row]
        return record.line + ("".join(record.cells).count("\n") if self.table.reading.format == "text" else 0)

    @cached_property
    def numeric(self) -> frozenset[int]:
        return self.table.layout.numeric if self.table.layout else numeric_positions(list(self.seen.values()))

    def _note_labels(self, chunk: Chunk, words: dict[str, pl.Series]) -> None:
        texts = pl.DataFrame(chunk.cells[name] for name in words)
        summaries = {name: its.filter(its.str.contains(ANY_SUMMARY)) for name, its in words.items()}
        if any(map(len, summaries.values())):
            by_column = (self._are_summaries(cells, summaries[cells.name]) for cells in texts)
            found = reduce(operator.or_, by_column).arg_true()
            indexes = pl.concat([found.head(MOST_NOTED), found.tail(LAST_ROWS)])
            for index, cells in zip(indexes, texts[indexes].iter_rows(named=True), strict=True):
                if label := label_among({int(name): (cell or "").strip() for name, cell in cells.items()}):
                    self.labels[self.rows + index] = label

    def _are_summaries(self, cells: pl.Series, words: pl.Series) -> pl.Series:
        levels = self._levels.setdefault(cells.name, [])
        words = words.filter(~words.is_in(levels)) if levels else words
        if words.is_empty():
            return pl.repeat(False, len(cells), eager=True)
        found = cells.is_in(words.implode())
        if found.sum() > MOST_NOTED:
            times = cells.filter(found).alias("word").value_counts().filter(pl.col("count") > MOST_NOTED)
            levels += [word for word in times["word"] if not (may_be_total(word) or is_plain_summary(word))]
            found &= ~cells.is_in(levels)
        return found

    def _refuse_repeated_header(self, chunk: Chunk, words: dict[str, pl.Series]) -> None:
        table, positions = self.table, self.label_positions
        if chunk.whole_row is None or len(table.header) < 2 or not 0 < len(words) == len(positions):
            return
        if not words[str(positions[-1])].str.contains(table.header[positions[-1]], literal=True).any():
            return  # for speed
        echoes = (pl.col(name).str.strip_chars(" \ufeff") == table.header[int(name)] for name in words)
        for index in chunk.cells.select(pl.all_horizontal(echoes)).to_series().arg_true()[:LAST_ROWS]:
            if chunk.whole_row(index)[1 : len(table.header)] == table.header[1:]:
                hint = 'delete that line; to read several files as one, use a path such as "month-*.csv"'
                if table.layout and table.layout.header_line and index:
                    has_title = index > 1 and Record(0, chunk.whole_row(index - 1)).filled == 1
                    last = chunk.lines[index - 1 - has_title]
                    rows = f"rows {table.layout.header_line} to {last}"
                    hint = f"if a second table starts there, add `{rows}` to the `data` block; if not, {hint}"
                place = f"{table.reading.path}, {table.unit} {chunk.lines[index]}"
                raise Mistake(f"{place}: the header is repeated", hint=hint)


def _with_few_repeats(cells: pl.Series) -> pl.Series:
    """Labels that repeat are quicker to search once each."""
    first = cells.head(_CELLS_JUDGED)
    return cells.unique() if 2 * first.n_unique() < len(first) else cells


def label_among(cells: dict[int, str]) -> Label | None:
    words = [(position, cell) for position, cell in cells.items() if re.search(r"[^\s\d.,-]", cell)]
    return next((Label(p, cell, p == words[0][0]) for p, cell in words if statistic_of(cell)), None)


def _label_positions(table: RawTable) -> list[int]:
    """Where a label is looked for in every row: in the first column, and the first few that hold words."""
    tops = ("".join(row[p] for row in table.sample[:3] if p < len(row)) for p in range(len(table.header)))
    words = [p for p, top in enumerate(tops) if re.search(r"[^\W\d]{2}|^[^\W\d]", top)]
    return sorted({0, *words[:_LABEL_COLUMNS]})
