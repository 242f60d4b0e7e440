"""The first look at each file, on an executor: what texts it holds, and of what kinds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import groupby
from typing import NamedTuple

from attrs import evolve

from yarnsm.replay._sources import File, UnreadableError
from yarnsm.replay._sources.discovery import Opener
from yarnsm.replay._sources.listing import Entry, Passed
from yarnsm.replay._sources.source import SMALL_BLOCK
from yarnsm.replay.daemon.layout import Layout
from yarnsm.replay.daemon.series import Opening, opening_of
from yarnsm.replay.ids import owner_of
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.options import Options
from yarnsm.replay.result import Finding, Input
from yarnsm.replay.run import check_event_logs


class Text(NamedTuple):
    entry: Entry
    ordinal: int
    """Its place among the texts of an archive."""
    file: File

    @property
    def unpacked(self) -> bool:
        """Whether `file` was only a copy in some executor's temporary folder."""
        return self.file.place is not self.entry.place


class DaemonLog(NamedTuple):
    text: Text
    layout: Layout
    opening: Opening


class OtherText(NamedTuple):
    """An event log, or a text that can't be read."""

    text: Text
    inputs: list[Input]
    owners: set[str]


Sighting = DaemonLog | OtherText | Input | Finding


def survey(entry: Entry | Passed, options: Options) -> list[Sighting]:
    """What is in one file, in the order in which one process would come upon it."""
    found: list[Sighting] = []
    ledger = Ledger(options)

    def take_notes() -> None:
        found.extend([*ledger.inputs, *ledger.findings])
        del ledger.inputs[:], ledger.findings[:]

    with ExitStack() as stack:
        for ordinal, file in enumerate(Opener(stack, ledger.skip, ledger.damaged).texts(entry)):
            assert isinstance(entry, Entry)
            assert isinstance(file, File)
            take_notes()
            found.append(_examine(Text(entry, ordinal, file), options))
    take_notes()
    return found


def _examine(text: Text, options: Options) -> DaemonLog | OtherText:
    with suppress(UnreadableError):  # it is reported when the file's turn comes
        text.file.digest(SMALL_BLOCK)
        if text.unpacked:
            text.file.digest(text.file.size)
    owners: set[str] = set()

    def notice(id: str) -> bool:
        owners.add(owner_of(id))
        return False

    ledger = Ledger(evolve(options, keep=notice))
    for log in check_event_logs([text.file], ledger):
        return DaemonLog(text, log.layout, opening_of(log))
    return OtherText(text, ledger.inputs, {id for id in owners if id.startswith("application_")})


def lookalikes(files: Iterable[File]) -> list[File]:
    """Those that only a digest of all their bytes can tell from a copy of another."""
    starts = {file: (file.size, file.digests.get(min(SMALL_BLOCK, file.size))) for file in files}
    alike = Counter(starts.values())
    return [f for f, start in starts.items() if alike[start] > 1 and f.size not in f.digests]


def reopened(texts: Iterable[Text], keep: ExitStack | None = None) -> Iterator[tuple[Text, File]]:
    """Each text as a file that can be read here, until the next is asked for or `keep` closes."""
    for entry, group in groupby(texts, key=lambda text: text.entry):
        wanted = {text.ordinal: text for text in group}
        if not any(text.unpacked for text in wanted.values()):
            yield from ((text, text.file) for text in wanted.values())
            continue
        with ExitStack() as stack:
            for ordinal, file in enumerate(Opener(keep or stack, _known, _known).texts(entry)):
                assert isinstance(file, File)
                if ordinal in wanted:
                    yield wanted[ordinal], file
                if not (keep and ordinal in wanted):
                    file.path.unlink()


def _known(file: str, reason: str) -> None:
    """The survey has reported it."""
