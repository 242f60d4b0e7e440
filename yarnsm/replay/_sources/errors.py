"""Why one file can't be read. The message leaves out the file's name."""

from collections.abc import Iterator
from contextlib import contextmanager

from yarnsm.errors import YarnsmError
from yarnsm.replay._printable import printable


class UnreadableError(YarnsmError):
    """The file is no log, so it is passed over."""


class DamagedError(UnreadableError):
    """The file breaks off. What came before the damage still counts."""

    before = b""
    """From `File.chunk`, the part of the chunk that precedes the damage."""


class RefusedFileError(UnreadableError):
    """The file is past a limit, or ambiguous. That stops the replay if the caller named it."""


def stop_if_refused(error: UnreadableError, file: str, *, wanted: bool) -> None:
    """Raise YarnsmError, with the file's name, if a file that is wanted was refused."""
    if wanted and isinstance(error, RefusedFileError):
        raise YarnsmError(printable(f"{file}: {error}")) from error


@contextmanager
def writing_temporary_files() -> Iterator[None]:
    """Raise YarnsmError for an OSError, so that a full disk is not blamed on the input."""
    try:
        yield
    except OSError as error:
        reason = f"{error.strerror or error}; make room there, or set TMPDIR"
        raise YarnsmError(f"can't write to the temporary folder: {reason}") from error
