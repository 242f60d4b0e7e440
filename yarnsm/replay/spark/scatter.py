"""The map: splits of the logs are scanned, and their records dealt to the shares."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import groupby
from typing import NamedTuple

from yarnsm.replay._sources import File, UnreadableError
from yarnsm.replay.daemon import chunks
from yarnsm.replay.daemon.headers import before_last_record
from yarnsm.replay.daemon.scan import Batch, scan
from yarnsm.replay.records import Record
from yarnsm.replay.spark.sharing import Sharing
from yarnsm.replay.spark.survey import DaemonLog, reopened

SPLIT = 64 << 20

Packed = dict[int, tuple[type[Record], int, tuple[object, ...]]]
"""Some records of a batch, by their positions in it."""


class Spot(NamedTuple):
    """Where a chunk stands in the order of reading."""

    log: int
    split: int
    chunk: int


class Parcel(NamedTuple):
    """One share's part of one chunk. Every share gets one, and so can count the lines."""

    packed: Packed
    rest: Batch | UnreadableError

    def batch(self, more: Packed) -> Batch:
        if isinstance(self.rest, UnreadableError):
            raise self.rest
        return self.rest._replace(packed=[one for _, one in sorted((self.packed | more).items())])


Addressed = tuple[tuple[int, Spot], Parcel]


class Piece(NamedTuple):
    """What one task reads: a split of a plain file, or all that a packed file holds."""

    logs: Sequence[tuple[int, DaemonLog]]
    start: int | None = None
    end: int = 0


def pieces(logs: Sequence[DaemonLog]) -> Iterator[Piece]:
    by_name = sorted(enumerate(logs), key=lambda pair: pair[1].text.entry.place.name)
    for _, group in groupby(by_name, key=lambda pair: pair[1].text.entry):
        together = list(group)
        text = together[0][1].text
        if text.unpacked or not _splittable(text.file):
            yield Piece(together)
        else:
            yield from (Piece(together, n, n + SPLIT) for n in range(0, text.file.size, SPLIT))


def scatter(piece: Piece, sharing: Sharing) -> Iterator[Addressed]:
    by_text = {log.text: (number, log) for number, log in piece.logs}
    for text, file in reopened(by_text):
        number, log = by_text[text]
        spot = Spot(number, piece.start or 0, 0)
        try:
            for block in _blocks(file, piece):
                batch = scan(block, file.name, log.layout)
                rest = batch._replace(packed=())
                for share, hand in enumerate(sharing.deal(batch.records())):
                    yield (share, spot), Parcel({n: batch.packed[n] for n in hand}, rest)
                spot = spot._replace(chunk=spot.chunk + 1)
        except UnreadableError as error:
            yield from (((share, spot), Parcel({}, error)) for share in range(sharing.count))


def _splittable(file: File) -> bool:
    return file.verbatim and file.place.seekable


def _blocks(file: File, piece: Piece) -> Iterable[bytes]:
    if piece.start is not None:
        yield from _in_split(file, piece.start, piece.end)
    elif _splittable(file):
        for start in range(0, file.size, SPLIT):
            yield from _in_split(file, start, start + SPLIT)
    else:
        yield from file.blocks(chunks.CHUNK, before_last_record)


def _in_split(file: File, start: int, end: int) -> Iterator[bytes]:
    """Both ends move on to where a record starts, as they do for the splits on either side."""
    with file.open() as stream:
        end = chunks.boundary_near(stream, end, file.size)
        start = start and chunks.boundary_near(stream, start, file.size)
        stream.seek(start)
        data = stream.read(max(0, end - start))
    start, stream_of_split = 0, BytesIO(data)
    while start < len(data):
        end = chunks.boundary_near(stream_of_split, start + chunks.CHUNK, len(data))
        yield data[start:end]
        start = end
