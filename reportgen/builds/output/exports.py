"""An analysis's CSV file, written a batch at a time."""

import hashlib
from collections.abc import Iterator
from io import BytesIO

import polars as pl

from reportgen.analyses.verb import Export
from reportgen.batches.passes import map_in_order
from reportgen.data.read.paths import Input
from reportgen.engine import computing

# Where a spreadsheet could start a cell and find a formula: many locales split at semicolons.
_SIGNS = "-=+@＝＋－＠"
_FORMULA = rf"(^|[;\t\r\n])([\s\x22]*[{_SIGNS}])"
_SIGNED_NUMBER = r"^[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_ROWS_AT_ONCE = 16_384  # as text, rows take several times the memory


def describe_export(export: Export, language: str) -> Input:
    """The size and hash that the file would have."""
    digest, size = hashlib.sha256(), 0
    with computing(language):
        for piece in pieces_of(export):
            digest.update(piece)
            size += len(piece)
    return Input(export.file_name, size, digest.hexdigest())


def pieces_of(export: Export) -> Iterator[bytes]:
    """To be read while `computing`. Threads spell out the next few while one is being written."""
    for number, frame in enumerate(export.frames()):
        if number == 0:  # without a byte-order mark, Excel misreads UTF-8
            yield "\ufeff".encode() + _lines(pl.DataFrame([frame.columns], orient="row"))
        yield from map_in_order(_lines, frame.iter_slices(_ROWS_AT_ONCE))


def _lines(frame: pl.DataFrame) -> bytes:
    text, harmless = BytesIO(), pl.DataFrame([_harmless(column) for column in frame])
    harmless.write_csv(text, include_header=False)
    return text.getvalue()


def _harmless(column: pl.Series) -> pl.Series:
    """An apostrophe keeps text from being run as a formula. What is not finite is left blank."""
    if column.dtype.is_float():
        is_finite = column.is_finite().fill_null(True)
        return column if is_finite.all() else column.set(~is_finite, None)
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return column
    text = column.cast(pl.String)
    if not text.str.contains_any(list(_SIGNS)).any():
        return text
    return text.zip_with(text.str.contains(_SIGNED_NUMBER), text.str.replace_all(_FORMULA, "${1}'${2}"))
