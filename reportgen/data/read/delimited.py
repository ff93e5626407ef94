"""CSV, TSV and aligned text, streamed in blocks of whole records."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from reportgen.batches.passes import map_in_order, prefetched
from reportgen.data.ledger import Reading
from reportgen.data.limits import LONGEST_ROW
from reportgen.data.read import fields
from reportgen.data.read.blocks import STRAY_QUOTE, STRAY_QUOTE_HINT, Block, BlockParser, row_too_long
from reportgen.data.read.files import DataFile
from reportgen.data.read.plan import Layout
from reportgen.data.read.raw import Chunk, RawTable, Request, refuse_too_wide
from reportgen.data.read.sniff.dialect import Dialect, find_dialect
from reportgen.data.read.sniff.footer import FOOTER_RECORDS, count_notes
from reportgen.data.read.sniff.layout import find_layout, first_wanted
from reportgen.data.read.sniff.records import SAMPLE_RECORDS, Record
from reportgen.data.read.text import TextFile
from reportgen.errors import Mistake

_SAMPLE_BYTES = 2 * LONGEST_ROW
_FOOTER_BYTES = 2**16
_USUAL_ROW_BYTES = 64


def open_delimited(file: DataFile, request: Request) -> RawTable:
    text = TextFile(file, request.encoding)
    start = first_wanted(request)
    lines = _first_lines(text, start)
    if request.rows:
        lines = lines[: max(1, request.rows.last - start + 1)]
    dialect, records = find_dialect(lines, start, request)
    refuse_too_wide(file.name, max((len(record.cells) for record in records), default=0))
    layout = find_layout(records, request, file.name)
    for record in records:
        if record.line < layout.first_line and _swallows_rows(record, lines[record.line - start :], dialect):
            raise Mistake(f"{file.name}, line {record.line}: {STRAY_QUOTE}", hint=STRAY_QUOTE_HINT)

    top = [record for record in records if record.filled and record.line >= layout.first_line]

    def chunks(positions: Sequence[int], floats: Set[int]) -> Iterator[Chunk]:
        def parse(block: Block) -> Chunk:
            block, notes = _without_notes(block, dialect, layout, top) if block.is_last else (block, 0)
            chunk = BlockParser(file.name, dialect, layout, block).chunk(positions, floats)
            chunk.skipped.update(lines_below=notes + block.lines_after)
            return replace(chunk, encoding=text.encoding, rival_encoding=text.rival)

        return map_in_order(parse, prefetched(_blocks(text, layout.first_line, layout.last_line)))

    reading = Reading(
        file.name,
        "text",
        separator=dialect.shown,
        header_line=layout.header_line,
        further_headers=layout.further_headers,
        lines_above=layout.lines_above + start - 1,
    )
    rows = top[: len(top) - count_notes(reversed(top), layout, top)]
    sample, guess = [row.cells for row in rows], file.size // _USUAL_ROW_BYTES
    return RawTable(reading, layout.header, chunks, sample, layout=layout, file=file, rows=guess)


def _swallows_rows(record: Record, lines: list[str], dialect: Dialect) -> bool:
    """Whether a header or a title runs over several lines only because of a stray quote."""
    mark = dialect.mark
    own_lines = next((r.line - 1 for r in dialect.records(lines) if r.line > 1), len(lines))
    if own_lines == 1:
        return False
    text = dialect.marked("\n".join(lines[:own_lines])).encode() + b"\n"
    if fields.stray_quote(fields.requoted(text, mark), mark) is not None:
        return True
    within = (line.split(mark) for cell in record.cells for line in cell.split("\n")[1:] if mark in line)
    return any(Record(0, tuple(cells)).values for cells in within)


def _first_lines(text: TextFile, start: int) -> list[str]:
    head = b""
    for piece in _from_line(text, start):
        head += piece
        if len(head) > _SAMPLE_BYTES:
            break
    lines = head[:_SAMPLE_BYTES].split(b"\n", 2 * SAMPLE_RECORDS)[:-1]
    if head and not lines:
        raise row_too_long(text.file.name, start)
    if head.count(b"\0", 0, 2_000) > 100 or head.startswith((b"%PDF", b"<?xml", b"<html", b"<!DOCTYPE")):
        raise Mistake(
            f"{text.file.name} is not a table of text", hint="save it as CSV or as an Excel workbook"
        )
    if start > 1 and not head:
        raise Mistake(f"{text.file.name} ends before line {start}", hint="give the lines that hold the table")
    return [line.decode() for line in lines] or [""]


def _from_line(text: TextFile, line: int) -> Iterator[bytes]:
    to_skip = line - 1
    for piece in text.pieces():
        if to_skip:
            *skipped, piece = piece.split(b"\n", min(to_skip, len(piece)))
            to_skip -= len(skipped)
        if not to_skip:
            yield piece


def _blocks(text: TextFile, line: int, last_line: int | None) -> Iterator[Block]:
    """The last block is never short, so that it holds all the notes below the data."""
    waiting, lines_after = b"", 0
    room = None if last_line is None else max(0, last_line - line + 1)
    for piece in _from_line(text, line):
        if room is not None:
            kept = piece.split(b"\n", min(room, len(piece)))
            room -= len(kept) - 1
            if not room:
                piece = piece[: len(piece) - len(kept[-1])]
                lines_after += sum(bool(after.strip(b' \t,;|"')) for after in kept[-1].split(b"\n"))
        if len(waiting) > _FOOTER_BYTES:
            end = fields.whole_records(waiting, len(waiting) + min(0, len(piece) - _FOOTER_BYTES))
            if len(waiting) - end > LONGEST_ROW + _FOOTER_BYTES:
                end = waiting.rfind(b"\n") + 1  # a quote is never closed, which the block's parser reports
                if end == 0:
                    raise row_too_long(text.file.name, line)
            if end:
                block, waiting = waiting[:end], waiting[end:]
                yield Block(block, line)
                line += fields.count_lines(block)
        waiting += piece
    yield Block(waiting, line, is_last=True, lines_after=lines_after)


def _without_notes(block: Block, dialect: Dialect, layout: Layout, top: list[Record]) -> tuple[Block, int]:
    """The block up to its last row, and the number of lines of notes that followed."""
    text = block.text.rstrip(b"\n")
    lines = text.rsplit(b"\n", FOOTER_RECORDS)[-FOOTER_RECORDS:]
    records = (next(dialect.records([line.decode()]), Record(0, ("0",))) for line in reversed(lines))
    notes = lines[len(lines) - count_notes(records, layout, top) :]
    rows = text.removesuffix(b"\n".join(notes)).rstrip(b"\n")
    if notes and rows.count(b'"') % 2:  # what looked like notes is the end of a quoted cell
        return block, 0
    padding = f' \t"{dialect.mark}'.encode()
    return replace(block, text=rows + b"\n" if rows else b""), sum(bool(n.strip(padding)) for n in notes)
