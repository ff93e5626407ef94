"""JSON: an array of objects, or one object on each line. A key within a key is the column `outer.inner`."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from reportgen.batches.passes import map_in_order
from reportgen.data.dataset import safe_name
from reportgen.data.ledger import Reading
from reportgen.data.limits import LONGEST_ROW
from reportgen.data.read.blocks import row_too_long
from reportgen.data.read.files import DataFile
from reportgen.data.read.raw import RawTable, Request, unreadable
from reportgen.data.read.text import TextFile
from reportgen.data.read.typed import LARGEST_EXACT, typed_table
from reportgen.errors import Mistake

_DEEPEST = 10  # keys within keys
_HINT = 'a table is an array of objects, or one object on each line: {"x": 1, "y": 2.4}'


def open_json(file: DataFile, request: Request) -> RawTable:
    text = TextFile(file, request.encoding)
    schema = pl.Schema()
    try:
        parts = _parts(text)
        for frame in parts():
            for name, dtype in frame.schema.items():
                schema[name] = _common_type(schema.get(name, dtype), dtype)
    except UnicodeError as error:  # half of a pair such as \ud83d\ude00
        raise unreadable(file.name, "JSON", error) from None
    if not schema:
        raise Mistake(f"{file.name} has no rows", hint=_HINT)

    def frames(names: list[str]) -> Iterator[pl.DataFrame]:
        for frame in parts():
            absent = pl.repeat(None, frame.height, eager=True)
            yield pl.DataFrame(
                {name: _cast(frame.get_column(name, default=absent), schema[name]) for name in names}
            )

    return typed_table(
        Reading(file.name, "json", encoding=text.encoding, rival_encoding=text.rival), schema, frames, {}
    )


def _parts(text: TextFile) -> Callable[[], Iterator[pl.DataFrame]]:
    """Lines are streamed. An array is held in memory."""
    pieces = text.pieces()
    first = next(pieces, b"")
    is_lines = re.search(r"(?i)\.(?:jsonl|ndjson)(?:\.gz)?$", text.file.name)
    if is_lines or re.match(rb"\s*\{[^\n]*\}\s*\n\s*\{", first):
        parsed = partial(_parsed, text.file.name, {})
        return lambda: map_in_order(parsed, enumerate(filter(bytes.strip, _whole_lines(text))))
    frame = frame_of_objects(_table_in(b"".join(chain([first], pieces)), text.file.name))
    return lambda: iter([frame])


def _whole_lines(text: TextFile) -> Iterator[bytes]:
    waiting, line = b"", 1
    for piece in text.pieces():
        block, _end, waiting = (waiting + piece).rpartition(b"\n")
        line += piece.count(b"\n")
        if len(waiting) > LONGEST_ROW:
            raise row_too_long(text.file.name, line)
        yield block


def _table_in(content: bytes, file: str) -> list[dict[str, Any]]:
    """The array may stand inside an object, as in {"data": […]}, if it is the only one there."""
    whole = _decoded(content, file)
    candidates = whole.values() if isinstance(whole, dict) else [whole]
    tables = [c for c in candidates if isinstance(c, list) and c and all(isinstance(r, dict) for r in c)]
    if len(tables) != 1:
        raise Mistake(f"{file} holds {'several tables' if tables else 'no table'}", hint=_HINT)
    return tables[0]


def _decoded(content: bytes, file: str) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise unreadable(file, "JSON", error) from None


def _parsed(file: str, schemas: dict[int, pl.Schema], block: tuple[int, bytes]) -> pl.DataFrame:
    """polars is far quicker, but refuses Python's NaN, and a key whose values are of several kinds.

    Most of its time goes on finding the types, so `schemas` keeps each block's for the next reading.
    """
    number, lines = block
    with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException):
        columns = pl.read_ndjson(lines, schema=schemas.get(number), infer_schema_length=None)
        schemas[number] = columns.schema
        return pl.DataFrame([column for each in columns for column in _flattened(each)])
    objects = [_decoded(line, file) for line in lines.split(b"\n") if line.strip()]
    if not all(isinstance(each, dict) for each in objects):
        raise Mistake(f"a line of {file} is not an object", hint=_HINT)
    return frame_of_objects(objects)


def _flattened(column: pl.Series) -> list[pl.Series]:
    if column.dtype != pl.Struct:
        return [column.alias(_name(column.name))]
    return [c for f in column.struct.unnest() for c in _flattened(f.alias(f"{column.name}.{f.name}"))]


def frame_of_objects(objects: list[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(dict(_columns(objects, "", _DEEPEST)))


def _columns(objects: list[dict[str, Any]], prefix: str, depth: int) -> Iterator[tuple[str, pl.Series]]:
    """Anything but numbers is text, which is then read as a text file's cells are."""
    for key in dict.fromkeys(chain.from_iterable(objects)):
        cells = [each.get(key) for each in objects]
        kinds = set(map(type, cells)) - {type(None)}
        if kinds == {dict} and depth:
            yield from _columns([cell or {} for cell in cells], f"{prefix}{key}.", depth - 1)
        elif kinds <= {int, float} and not any(type(c) is int and abs(c) > LARGEST_EXACT for c in cells):
            yield _name(prefix + key), pl.Series(cells, dtype=pl.Float64)
        else:
            text = [c if c is None or isinstance(c, str) else json.dumps(c) for c in cells]
            yield _name(prefix + key), pl.Series(text, dtype=pl.String, strict=False)


def _name(key: str) -> str:
    return safe_name(key) or "column1"


def _common_type(one: pl.DataType, other: pl.DataType) -> pl.DataType:
    if one == other or pl.Null in (one, other):
        return other if one == pl.Null else one
    if one.is_integer() and other.is_integer():
        return pl.Int128()
    return pl.Float64() if one.is_numeric() and other.is_numeric() else pl.String()


def _cast(column: pl.Series, dtype: pl.DataType) -> pl.Series:
    return column if column.dtype.is_nested() else column.cast(dtype)
