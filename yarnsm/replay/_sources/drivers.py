"""Loads fsspec's drivers, and turns their many exceptions into ours, with no secrets in them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import SEEK_SET, RawIOBase
from typing import IO, Any

from yarnsm.errors import YarnsmError
from yarnsm.replay._printable import printable
from yarnsm.replay._sources.errors import RefusedFileError

_SECRET = re.compile(r"(?<=://)[^/:@\s]*:[^/\s]*@|\?[\w.-]+=[^\s']*")
_ALIASES = {"s3n": "s3", "abfss": "abfs"}  # Hadoop's names for the same stores


def file_system(url: str) -> tuple[Any, str]:
    """Return fsspec's file system for a URL, and the path within it."""
    from fsspec.core import url_to_fs  # type: ignore[import-untyped]

    head, _, rest = url.partition("://")
    *chain, written = head.lower().split("::")
    scheme, name = _ALIASES.get(written, written), printable(without_secrets(url))
    try:
        store, path = url_to_fs(f"{'::'.join([*chain, scheme])}://{rest}")
    except ImportError as error:
        module = (getattr(error.__cause__ or error, "name", None) or "").partition(".")[0]
        package = "smbprotocol" if module == "smbclient" else module
        advice = f"pip install {package}" if package else str(error)
        raise YarnsmError(f"{name}: {written}:// needs a driver: {advice}") from error
    except Exception as error:
        raise YarnsmError(f"{name}: {_describe(error)}") from error
    return store, path


class DriverFile(RawIOBase):
    """A driver's file, whose failures are not to be taken for damage in what it holds."""

    def __init__(self, stream: IO[bytes], seekable: bool) -> None:
        self._stream = stream
        self._seekable = seekable

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._seekable

    def seek(self, offset: int, whence: int = SEEK_SET) -> int:
        try:
            self._stream.seek(offset, whence)
        except ValueError as error:  # zipfile expects OSError for a place before the start
            raise OSError(str(error)) from error
        return self._stream.tell()

    def readinto(self, buffer: Any) -> int:
        """Fill the buffer as a local file would, so that packets don't decide what is seen."""
        view, filled = memoryview(buffer), 0
        with as_refusals("reading it failed: "):
            while filled < len(view) and (data := self._stream.read(len(view) - filled)):
                view[filled : filled + len(data)] = data
                filled += len(data)
        return filled

    def close(self) -> None:
        with suppress(Exception):  # all that was wanted has been read
            self._stream.close()
        super().close()


@contextmanager
def as_os_errors() -> Iterator[None]:
    """Raise OSError for whatever a driver raises."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError) as error:
        # The web driver calls every failure a missing file, a refused connection too.
        cause = error.__cause__
        if type(cause).__module__.startswith("aiohttp") and getattr(cause, "status", 0) != 404:
            raise OSError(_describe(cause)) from error
        raise FileNotFoundError("no such file or folder") from error
    except Exception as error:
        raise OSError(_describe(getattr(error, "strerror", None) or error)) from error


@contextmanager
def as_refusals(prefix: str = "") -> Iterator[None]:
    """Raise RefusedFileError for whatever a driver raises."""
    try:
        with as_os_errors():
            yield
    except OSError as error:
        raise RefusedFileError(f"{prefix}{error}") from error


def without_secrets(text: str) -> str:
    """Remove passwords and queries from URLs, since results get shared."""
    return _SECRET.sub("", text)


def _describe(error: object) -> str:
    return printable(without_secrets(str(error) or type(error).__name__))
