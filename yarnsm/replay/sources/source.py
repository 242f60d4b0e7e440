"""One text to replay, wherever it lies."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedReader
from pathlib import Path

from attrs import define, field

from yarnsm.replay.sources.packing import decompress
from yarnsm.replay.sources.text import Cut, after_last_line, read_blocks

SMALL_BLOCK = 64 << 10


@define(eq=False)
class Source:
    name: str
    named: bool
    """Whether the caller asked for this very file, not for a folder or archive around it."""

    def blocks(self, size: int = SMALL_BLOCK, cut: Cut = after_last_line) -> Iterator[bytes]:
        """The whole text, in blocks of whole lines."""
        raise NotImplementedError

    def heads(self) -> Iterator[bytes]:
        """Ever longer beginnings of the text, for as long as it may take to tell its kind."""
        yield next(self.blocks(), b"")


@define(eq=False)
class File(Source):
    path: Path
    size: int
    plain: bool
    """Whether its bytes are its text, so that any range of them can be read alone."""

    def blocks(self, size: int = SMALL_BLOCK, cut: Cut = after_last_line) -> Iterator[bytes]:
        with ExitStack() as stack:
            stream = decompress(stack.enter_context(self.path.open("rb")), stack).stream
            yield from read_blocks(stream, size, cut)


@define(eq=False)
class Pipe(Source):
    """A text that can be read once, and whose end may be far in the future."""

    stream: BufferedReader
    _cut: Cut = field(default=after_last_line, init=False)
    _peeked: list[bytes] = field(factory=list, init=False)
    _unread: Iterator[bytes] = field(init=False)

    @_unread.default
    def _start_reading(self) -> Iterator[bytes]:
        return read_blocks(self.stream, 1 << 20, lambda data: self._cut(data), live=True)

    def blocks(self, size: int = SMALL_BLOCK, cut: Cut = after_last_line) -> Iterator[bytes]:
        self._cut = cut
        if self._peeked:
            yield b"".join(self._peeked)
        yield from self._unread

    def heads(self) -> Iterator[bytes]:
        for block in self._unread:
            self._peeked.append(block)
            yield (head := b"".join(self._peeked))
            if len(head) >= SMALL_BLOCK:
                return
