"""The executors' work on files: telling what texts they hold, and parsing them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, groupby
from typing import NamedTuple

from yarnsm.replay._options import Options
from yarnsm.replay._parse.batch import Batch, Packer
from yarnsm.replay._run import stages
from yarnsm.replay._run.conclusion import Inputs
from yarnsm.replay._sources import File, UnreadableError
from yarnsm.replay._sources.discovery import Opener
from yarnsm.replay._sources.listing import ListedFile, Passed
from yarnsm.replay._sources.source import SMALL_BLOCK

SPLIT = 128 << 20
"""How much of a plain file one task parses."""


class FoundText(NamedTuple):
    entry: ListedFile
    ordinal: int
    """Its place among the texts of an archive."""
    file: File
    log: stages.Log
    rank: int = 0
    """Its place in the order of reading, from 1, if it is a daemon log."""

    @property
    def unpacked(self) -> bool:
        """Whether `file` was only a copy in some executor's temporary folder."""
        return self.file.place is not self.entry.place


class Split(NamedTuple):
    """One task's part of the logs: some whole texts, or a range of one's chunks."""

    texts: Sequence[FoundText]
    chunk: stages.Chunk | None = None
    number: int = 0


def survey(entry: ListedFile | Passed) -> tuple[Inputs, list[FoundText]]:
    """Return what was passed over in one file, and its texts."""
    inputs, found = Inputs(), []
    with ExitStack() as stack:
        for ordinal, file in enumerate(Opener(stack, inputs.skip, inputs.damaged).texts(entry)):
            assert isinstance(entry, ListedFile)
            assert isinstance(file, File)
            found.append(text := FoundText(entry, ordinal, file, stages.recognise(file).opened()))
            with suppress(UnreadableError):  # it is reported when the file's turn comes
                file.digest(SMALL_BLOCK)
                file.digest(file.size if text.unpacked else SMALL_BLOCK)
    return inputs, found


def lookalikes(files: Iterable[File]) -> list[File]:
    """Return those that only a digest of all their bytes can tell from a copy of another."""
    starts = {file: (file.size, file.digests.get(min(SMALL_BLOCK, file.size))) for file in files}
    alike = Counter(starts.values())
    return [f for f, start in starts.items() if alike[start] > 1 and f.size not in f.digests]


def splits(texts: Sequence[FoundText]) -> Iterator[Split]:
    """Divide the work. Event logs go together, and so do the logs of one archive."""
    if event_logs := [text for text in texts if not text.rank]:
        yield Split(event_logs)
    for _, group in groupby((text for text in texts if text.rank), key=lambda text: text.entry):
        first, *others = group
        if others or first.unpacked or not first.file.chunk_count(stages.CHUNK):
            yield Split([first, *others])
        else:
            chunks = stages.chunks_of(first.log, None, max(SPLIT // stages.CHUNK, 1))
            yield from (Split([first], chunk, number) for number, chunk in enumerate(chunks))


def parse(
    options: Options, packer: Packer, split: Split
) -> Iterator[tuple[tuple[int, ...], object]]:
    """Yield each outline and parcel under its partition and its place in the order of reading.

    The outlines have a partition of their own, after the others.
    """
    with ExitStack() as stack:
        logs, parsed = list(_reopened(split.texts, stack)), list[tuple[int, Iterable[Batch]]]()
        if split.chunk:
            parsed.append((split.texts[0].rank, stages.parse(packer, split.chunk)))
        elif not split.texts[0].rank:
            parsed.append((0, stages.event_log_batches(logs, options, packer)))
        else:
            ranks = (text.rank for text in split.texts)
            parsed += zip(ranks, (_whole(log, packer) for log in logs), strict=True)
        for rank, batches in parsed:
            for index, batch in enumerate(batches):
                for partition, value in {**batch.parcels, packer.partitions: batch.outline}.items():
                    yield (partition, rank, split.number, index), value


def _whole(log: stages.Log, packer: Packer) -> Iterator[Batch]:
    return chain.from_iterable(stages.parse(packer, chunk) for chunk in stages.chunks_of(log, None))


def _reopened(texts: Iterable[FoundText], stack: ExitStack) -> Iterator[stages.Log]:
    """Yield each as a log that can be read here, while the stack lasts."""
    for entry, group in groupby(texts, key=lambda text: text.entry):
        wanted, reported = list(group), Inputs()
        if not wanted[0].unpacked:
            yield from (text.log for text in wanted)
            continue
        files = list(Opener(stack, reported.skip, reported.damaged).texts(entry))
        yield from (text.log._replace(source=files[text.ordinal]) for text in wanted)
