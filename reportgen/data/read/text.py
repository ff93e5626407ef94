"""A text file's bytes → UTF-8 with plain line ends, piece by piece."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from reportgen.data.limits import MOST_COMPRESSION, unpacks_too_far
from reportgen.data.read import files
from reportgen.data.read.files import DataFile
from reportgen.data.read.raw import unreadable
from reportgen.errors import Mistake
from reportgen.language.expressions import Text

_WESTERN = "cp1252"
_USUAL = (_WESTERN, "gb18030", "big5")
# What Windows writes, commonest first. The detector takes the encodings of DOS and old Macs to be as likely.
_COMMON = (*_USUAL, "cp932", "cp949", "cp874", *(f"cp125{last}" for last in "01345678"))
_WEIGHT_OF_THE_REST = 0.05
_LEAST_CONFIDENCE = 0.02  # a few short words give little, even when they are read rightly
_SOME_CONFIDENCE = 0.005
_SIGNS = r"[–—’€°µ±×]|£(?=\d)|(?<=m)[²³]|“[ -~]+”"  # no letters, so the detector has nothing to go by
_LEAD = 3  # how many times likelier than the next guess any but the usual ones must be
_DETECTED_LINES = 500


class TextFile:
    def __init__(self, file: DataFile, declared: Text | None) -> None:
        self.file = file
        self.encoding = codec_named(declared) if declared else None  # None for as long as all has been ASCII
        self.rival: str | None = None

    def pieces(self) -> Iterator[bytes]:
        """Every line ends in a bare line feed, the last one too."""
        held, last = b"", b"\n"
        for piece in self._as_utf8():
            piece = held + piece
            held = b"\r" if piece.endswith(b"\r") else b""  # its line feed may be in the next piece
            if b"\r" in piece:
                piece = piece.removesuffix(b"\r").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            if piece:
                last = piece[-1:]
                yield piece
        if held or last != b"\n":
            yield b"\n"

    def _as_utf8(self) -> Iterator[bytes]:
        decoder, passed = None, 0
        pieces = self._unpacked()
        for piece in chain(pieces, [b""]):
            if self.encoding is None and not (piece.isascii() and b"\0" not in piece[:4]):
                piece += next(pieces, b"")  # so that a piece which ends within a character cannot mislead
                self.encoding, self.rival = guess_encoding(piece)
            if self.encoding is not None:
                decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                try:
                    piece = decoder.decode(piece, final=not piece).encode()
                except UnicodeError as error:
                    raise self._undecodable(error, passed) from None
            yield piece if passed else piece.removeprefix(codecs.BOM_UTF8)
            passed += len(piece)

    def _unpacked(self) -> Iterator[bytes]:
        pieces = self.file.pieces()
        first = next(pieces, b"")
        if not first.startswith(b"\x1f\x8b"):
            yield from filter(None, chain([first], pieces))
            return
        packed, unpacked = _Stream(chain([first], pieces)), 0
        held: list[bytes] = []  # for as long as a refusal is likely, so that it need not wait for the parser
        try:
            with gzip.open(packed) as stream:
                while piece := stream.read(files.PIECE_BYTES // 2):  # the editor waits for a whole one
                    unpacked += len(piece)
                    if unpacks_too_far(packed.bytes_read, unpacked):
                        cause = f"{self.file.name} unpacks to over {MOST_COMPRESSION} times its size"
                        raise Mistake(cause, hint="if it really is a table, unpack it first")
                    held.append(piece)
                    if unpacked <= MOST_COMPRESSION * packed.bytes_read:
                        yield from held
                        held.clear()
            yield from held
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise unreadable(self.file.name, "gzip", error) from None

    def _undecodable(self, error: UnicodeError, passed: int) -> Mistake:
        line = 1 + (error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0)
        for piece in self._unpacked():
            if passed <= 0:
                break
            line += piece[:passed].count(b"\n")
            passed -= len(piece)
        return Mistake(
            f"{self.file.name}, line {line}: this is not {self.encoding} text",
            hint="save the file as UTF-8, or add its encoding to the `data` block, "
            "such as `encoding gbk` for Chinese or `encoding cp1252` for Western languages",
        )


class _Stream(io.RawIOBase):
    """Pieces of bytes, as a file for gzip to read."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._piece = io.BytesIO()
        self.bytes_read = 0

    def readinto(self, buffer: Any) -> int:
        if not (size := self._piece.readinto(buffer)):
            self._piece = io.BytesIO(next(self._pieces, b""))
            size = self._piece.readinto(buffer)
        self.bytes_read += size
        return size


def guess_encoding(piece: bytes) -> tuple[str, str | None]:
    """With a rival, where the detector is unsure. The Western encoding then stands in, if it can."""
    import chardet

    # Digits and separators mislead the detector, so it gets the cells that tell. UTF-16 cannot be cut.
    lines = islice((line for line in piece.splitlines() if not line.isascii()), _DETECTED_LINES)
    cells = dict.fromkeys(cell for line in lines for cell in re.split(rb"[,;\t]", line) if not cell.isascii())
    sample = piece if b"\0" in piece[:200] else b" ".join(cells)
    guesses = chardet.detect_all(sample, ignore_threshold=True, encoding_era=chardet.EncodingEra.ALL)
    named = [(codecs.lookup(guess["encoding"] or "utf-8").name, guess["confidence"]) for guess in guesses]
    if named[0][0].startswith("utf"):
        return named[0][0], None
    ranked = [*_ranked(sample, named), (0, _WESTERN), (0, "big5")]
    (confidence, best), (second, rival) = ranked[:2]
    lead = 1 if best in _USUAL else _LEAD
    if confidence > min(chardet.MINIMUM_THRESHOLD, max(_LEAST_CONFIDENCE, lead * second)):
        return best, None
    western = sample.decode(_WESTERN, "replace")
    if "\ufffd" in western:
        return best, rival
    of = {name: its for its, name in reversed(ranked)}
    # Among faint guesses only the Central European one is a real rival: its letters pass for Western ones.
    is_unopposed = (
        max(_SOME_CONFIDENCE, of.get("cp1250", 0)) < of[_WESTERN] and confidence <= _LEAST_CONFIDENCE
    )
    if is_unopposed or re.sub(_SIGNS, "", western).isascii():
        return _WESTERN, None
    return _WESTERN, rival if best == _WESTERN else best


def _ranked(sample: bytes, guesses: list[tuple[str, float]]) -> list[tuple[float, str]]:
    """Encodings that read the sample alike are one guess, which goes by the commonest of them."""
    readings: dict[str, dict[str, float]] = {}
    for name, confidence in guesses:
        if b",1".decode(name, "replace") == ",1":  # not so in the encodings of mainframes
            readings.setdefault(sample.decode(name, "replace"), {})[name] = confidence
    ranked = []
    for alike in readings.values():
        name = next((name for name in _COMMON if name in alike), next(iter(alike)))
        ranked.append((max(alike.values()) * (1 if name in _COMMON else _WEIGHT_OF_THE_REST), name))
    return sorted(ranked, reverse=True)


def codec_named(declared: Text) -> str:
    try:
        b"a\0".decode(declared.text, "ignore")
    except (LookupError, ValueError):
        hint = "the usual ones are utf-8, utf-16, gbk, big5 and cp1252"
        raise Mistake(f"`{declared.text}` is not an encoding", declared.span, hint) from None
    return codecs.lookup(declared.text).name
