"""Why one file can't be read. The message leaves out the file's name."""

from yarnsm.errors import YarnsmError
from yarnsm.replay.printable import printable


class UnreadableError(YarnsmError):
    """The file is no log, so it is passed over."""


class DamagedError(UnreadableError):
    """The file breaks off. What came before the damage still counts."""


class RefusedError(UnreadableError):
    """The file is past a limit, or ambiguous. That stops the replay if the caller named it."""


def stop_if_refused(error: UnreadableError, file: str, *, wanted: bool) -> None:
    if wanted and isinstance(error, RefusedError):
        raise YarnsmError(printable(f"{file}: {error}")) from error
