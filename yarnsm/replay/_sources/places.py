"""Where a file or a folder lies. Places can be pickled, so that another machine can read them."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Hashable, Iterable
from io import BufferedReader
from pathlib import Path
from typing import Literal, Protocol
from urllib.parse import unquote

from attrs import frozen

Kind = Literal["file", "folder", "other", "missing"]

WILDCARD = re.compile(r"[*?\[]")
_FILE_URL = re.compile(r"file://(?:localhost)?(?:/(?=[A-Z]:))?", re.IGNORECASE)


class Place(Protocol):
    """Its methods raise OSError."""

    @property
    def name(self) -> str:
        """What to call it in a result."""

    @property
    def identity(self) -> Hashable:
        """Equal for two ways to the same thing."""

    @property
    def seekable(self) -> bool: ...

    def kind(self) -> Kind: ...

    def size(self) -> int | None: ...

    def children(self) -> Iterable[Place]: ...

    def matches(self) -> Iterable[Place]:
        """What it stands for as a pattern with wildcards."""

    def open(self) -> BufferedReader: ...


@frozen
class Local:
    name: str
    path: Path
    """Absolute, since another process may have another working folder."""

    seekable = True

    @classmethod
    def named(cls, text: str) -> Local:
        """From a path or a file:// URL, which people write with and without its %20s."""
        if scheme := _FILE_URL.match(text):
            path = text[scheme.end() :]
            return cls(text, Path(path if os.path.lexists(path) else unquote(path)).absolute())
        return cls(str(Path(text)), Path(text).absolute())

    @property
    def identity(self) -> Hashable:
        return os.path.realpath(self.path)

    def kind(self) -> Kind:
        if self.path.is_dir():
            return "folder"
        return "file" if self.path.is_file() else "other" if self.path.exists() else "missing"

    def size(self) -> int:
        return self.path.stat().st_size

    def children(self) -> Iterable[Local]:
        return [Local(self._name_of(path.name), path) for path in self.path.iterdir()]

    def matches(self) -> Iterable[Local]:
        scheme = found[0] if (found := _FILE_URL.match(self.name)) else ""
        paths = glob.glob(self.name.removeprefix(scheme), recursive=True)  # noqa: PTH207
        return [Local.named(scheme + path) for path in paths]

    def open(self) -> BufferedReader:
        return self.path.open("rb")

    def _name_of(self, child: str) -> str:
        if _FILE_URL.match(self.name):
            return f"{self.name.removesuffix('/')}/{child}"
        return str(Path(self.name, child))
