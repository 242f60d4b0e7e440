"""From a stream of bytes to blocks of whole lines, in UTF-8 or an 8-bit encoding."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader
from itertools import chain

from yarnsm.replay._sources.errors import DamagedError, RefusedError, UnreadableError
from yarnsm.replay._sources.packing import reporting_damage

MAX_LINE = 16 << 20
TOO_LONG = f"it has a line longer than {MAX_LINE >> 20} MiB"

Cut = Callable[[bytes], int]
"""Chooses where some bytes may be split; 0 if nowhere."""

_SAMPLE = 4096
_LEAST_SAMPLE = 16
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WIDE_ASCII = re.compile(rb"(\x00)?(?:[\t\n\r -~]\x00){6}")
_WIDE_RUN = re.compile(rb"\x00(?:[^\x00]\x00){7,}")
_NARROW_RUN = re.compile(rb"[\t-~]{200}")
_GZIP_AFTER_TEXT = re.compile(rb"(?<![^\n])\x1f\x8b\x08")
_CONTROL = re.compile(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_COLOUR = re.compile(rb"\x1b\[[0-9;]{0,40}[mK]")
_NULS = re.compile(rb"\x00\x00+")
_LONE_RETURN = re.compile(rb"\r[^\r\n]")


def after_last_line(data: bytes) -> int:
    return data.rfind(b"\n") + 1


def decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def text_lines(blocks: Iterable[bytes]) -> Iterator[str]:
    """Each line with its ending."""
    for block in blocks:
        yield from map(decode, block.splitlines(keepends=True))


def squeeze_nuls(data: bytes) -> bytes:
    """A crash or a `copytruncate` leaves runs of NULs. One stays, to mark the break.

    A NUL after every letter is UTF-16 in an 8-bit file, which PowerShell's `>>` makes. None stays.
    """
    if (start := data.find(b"\0")) < 0:
        return data
    end = data.rfind(b"\0") + 1  # the patterns are slow, so they get only the part that has any
    between = _WIDE_RUN.sub(lambda run: run[0][1::2], _NULS.sub(b"\0", data[start:end]))
    return b"".join((data[:start], between, data[end:]))


def without_colour(data: bytes) -> bytes:
    """Less a terminal's escapes, and with spaces for a web page's no-break ones."""
    if b"\xa0" in data:
        data = data.replace(b"\xc2\xa0", b" ")
    return _COLOUR.sub(b"", data) if b"\x1b" in data else data


def is_binary(sample: bytes) -> bool:
    return len(_CONTROL.findall(sample)) > len(sample) / 20


def needs_recoding(start: bytes) -> bool:
    return _wide_encoding(start) is not None or _ends_lines_with_return(start)


def read_blocks(
    stream: BufferedReader, size: int, cut: Cut = after_last_line, *, live: bool = False
) -> Iterator[bytes]:
    """Blocks of about `size` bytes; from a `live` stream, of whatever lines have arrived."""
    pieces: list[bytes] = []
    held = unended = 0
    try:
        for piece in _until_gzip(_recoded(_pieces(stream, size))):
            pieces.append(piece)
            held += len(piece)
            if unended + len(piece.partition(b"\n")[0]) > MAX_LINE:
                raise RefusedError(TOO_LONG)
            if not (ended := after_last_line(piece)):
                unended += len(piece)
                continue
            unended = len(piece) - ended
            if live or held >= size:
                data = b"".join(pieces)
                end = len(data) if live and not unended else cut(data)
                yield squeeze_nuls(data[:end])
                pieces, held = [data[end:]], len(data) - end
    except DamagedError:
        if held:
            yield squeeze_nuls(b"".join(pieces))
        raise
    if held:
        yield squeeze_nuls(b"".join(pieces))


def _pieces(stream: BufferedReader, size: int) -> Iterator[bytes]:
    with reporting_damage():
        while piece := stream.read1(size):
            yield piece


def _recoded(pieces: Iterator[bytes]) -> Iterator[bytes]:
    first = _first(pieces)
    if encoding := _wide_encoding(first):
        pieces = _from_wide(chain([first], pieces), encoding)
        first = _first(pieces)
    if is_binary(squeeze_nuls(first)[:_SAMPLE]):
        raise UnreadableError("it is not text")
    returns = _ends_lines_with_return(first)
    for piece in chain([first.removeprefix(codecs.BOM_UTF8)], pieces):
        text = piece.replace(b"\r", b"\n") if returns else piece
        yield _NULS.sub(b"\0", text) if b"\0" in text else text


def _until_gzip(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """What `cat rm.log*` makes of a log and its compressed forerunners."""
    for piece in pieces:
        if b"\x1f" in piece and (found := _GZIP_AFTER_TEXT.search(piece)):
            yield piece[: found.start()]
            raise DamagedError("compressed data follows its text; join files with zcat -f, not cat")
        yield piece


def _first(pieces: Iterator[bytes]) -> bytes:
    """Enough to tell the encoding by, however slowly a pipe starts."""
    first = b""
    while len(first) < _LEAST_SAMPLE and (piece := next(pieces, None)) is not None:
        first += piece
    return first


def _from_wide(pieces: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    for piece in pieces:
        if narrow := _NARROW_RUN.search(piece):  # an 8-bit file was joined on
            yield decoder.decode(piece[: narrow.start()]).encode() + piece[narrow.start() :]
            yield from pieces
        else:
            yield decoder.decode(piece).encode()


def _wide_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    if unmarked := _WIDE_ASCII.match(start):
        return "utf-16-be" if unmarked[1] else "utf-16-le"
    return None


def _ends_lines_with_return(start: bytes) -> bool:
    return b"\n" not in start and _LONE_RETURN.search(start) is not None
