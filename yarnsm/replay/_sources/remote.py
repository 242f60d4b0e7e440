"""hdfs://, s3://, gs:// and the like, through fsspec."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import SEEK_SET, BufferedReader, RawIOBase
from typing import IO, TYPE_CHECKING, Any

from attrs import frozen

from yarnsm.errors import YarnsmError
from yarnsm.replay._sources.errors import RefusedError
from yarnsm.replay._sources.places import WILDCARD, Kind
from yarnsm.replay.printable import printable

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

URL = re.compile(r"(?!file://)(?:\w+::)*([a-z][a-z0-9+_-]+)://", re.IGNORECASE)

_READ_AHEAD = 4 << 20
_SECRET = re.compile(r"(?<=://)[^/:@\s]*:[^/\s]*@|\?[\w.-]+=[^\s']*")
_LINK_TO_ELSEWHERE = re.compile(r"\.{0,2}|.*[?#].*")
_ALIASES = {"s3n": "s3", "abfss": "abfs"}  # Hadoop's names for the same stores
_DRIVERS = {
    "abfs": "adlfs",
    "az": "adlfs",
    "gcs": "gcsfs",
    "gs": "gcsfs",
    "hdfs": "pyarrow",
    "http": "aiohttp",
    "https": "aiohttp",
    "s3": "s3fs",
    "s3a": "s3fs",
    "smb": "smbprotocol",
    "webhdfs": "requests",
}
"""For messages only. The package of any other driver is known once fsspec fails to import it."""


@frozen(eq=False)
class Remote:
    name: str
    store: Any
    path: str
    listed: Mapping[str, Any] | None = None
    """What the listing of its folder said, which saves a request for each file."""

    @classmethod
    def named(cls, url: str) -> Remote:
        head, _, rest = url.partition("://")
        *chain, written = head.lower().split("::")
        scheme, name = _ALIASES.get(written, written), _without_secrets(url)
        try:
            from fsspec.core import url_to_fs  # type: ignore
        except ImportError as error:
            packages = f"fsspec {_DRIVERS.get(scheme, '')}".rstrip()
            raise _error(name, f"URLs need fsspec: pip install {packages}") from error
        try:
            return cls(name, *url_to_fs(f"{'::'.join([*chain, scheme])}://{rest}"))
        except ImportError as error:
            module = getattr(error.__cause__ or error, "name", None) or ""
            package = _DRIVERS.get(scheme) or module.partition(".")[0]
            advice = f"pip install {package}" if package else str(error)
            raise _error(name, f"{written}:// needs a driver: {advice}") from error
        except Exception as error:
            raise _error(name, _describe(error)) from error

    @property
    def identity(self) -> Hashable:
        return self.store, self.path.rstrip("/")

    @property
    def seekable(self) -> bool:
        return not self._on_the_web  # many a web server ignores a request for a range

    def kind(self) -> Kind:
        if self._on_the_web and self.path.endswith("/"):
            return "folder"
        try:
            return "folder" if self._info()["type"] == "directory" else "file"
        except FileNotFoundError:
            return "missing"

    def size(self) -> int | None:
        size: int | None = self._info().get("size")
        return size

    def children(self) -> Iterable[Remote]:
        with _as_os_errors():
            listing = self.store.ls(self.path, detail=True)
        for info in listing:
            # A bucket lists the marker of a folder inside it, and a web page links to anything.
            child = _below(self.path, info["name"])
            if child and not (self._on_the_web and _is_stray_link(child)):
                yield self._relative(f"{self.name.removesuffix('/')}/{child}", info)

    def matches(self) -> Iterable[Remote]:
        if self._on_the_web and "?" in self.path:  # a query, which may hold anything
            return
        with _as_os_errors():
            found = self.store.glob(self.path, detail=True)
        for path, info in found.items():
            below = _below(_fixed_folder(self.path), path)
            if "/." not in f"/{below}" or "/." in self.path:  # as in a shell
                yield self._relative(f"{_fixed_folder(self.name)}/{below}", info)

    def open(self) -> BufferedReader:
        with _as_os_errors():
            stream = self.store.open(self.path, block_size=_READ_AHEAD if self.seekable else 0)
        return BufferedReader(_Download(stream, self.seekable))

    @property
    def _on_the_web(self) -> bool:
        return self.path.startswith(("http://", "https://"))

    def _relative(self, name: str, info: Mapping[str, Any]) -> Remote:
        complete = info["type"] == "directory" or info.get("size") is not None
        return Remote(name, self.store, info["name"], info if complete else None)

    def _info(self) -> Mapping[str, Any]:
        with _as_os_errors():
            info: Mapping[str, Any] = self.listed or self.store.info(self.path)
        return info


class _Download(RawIOBase):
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

    def readinto(self, buffer: WriteableBuffer) -> int:
        """Fills the buffer as a local file would, so that packets don't decide what is seen."""
        view, filled = memoryview(buffer), 0
        try:
            while filled < len(view) and (data := self._stream.read(len(view) - filled)):
                view[filled : filled + len(data)] = data
                filled += len(data)
        except Exception as error:
            raise RefusedError(f"reading it failed: {_describe(error)}") from error
        return filled

    def close(self) -> None:
        with suppress(Exception):  # all that was wanted has been read
            self._stream.close()
        super().close()


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """Each driver has exceptions of its own."""
    try:
        yield
    except FileNotFoundError as error:
        # The web driver calls every failure a missing file, a refused connection too.
        cause = error.__cause__
        if type(cause).__module__.startswith("aiohttp") and getattr(cause, "status", 0) != 404:
            raise OSError(_describe(cause)) from error
        raise FileNotFoundError("no such file or folder") from error
    except Exception as error:
        raise OSError(_describe(error)) from error


def _is_stray_link(link: str) -> bool:
    return "/" in link or _LINK_TO_ELSEWHERE.fullmatch(link) is not None


def _below(folder: str, path: str) -> str:
    return path.strip("/").removeprefix(folder.strip("/")).strip("/")


def _fixed_folder(pattern: str) -> str:
    return WILDCARD.split(pattern, maxsplit=1)[0].rpartition("/")[0]


def _without_secrets(text: str) -> str:
    """Results get shared, and a URL may hold a password or a signature."""
    return _SECRET.sub("", text)


def _describe(error: object) -> str:
    return printable(_without_secrets(str(error) or type(error).__name__))


def _error(name: str, reason: str) -> YarnsmError:
    return YarnsmError(f"{printable(name)}: {reason}")
