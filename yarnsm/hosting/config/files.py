"""Hadoop's XML configuration files, and the ${...} in their values."""

from __future__ import annotations

import codecs
import getpass
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from yarnsm.lifecycles.settings import SettingsError
from yarnsm.records.base import EMPTY

PathLike = str | os.PathLike[str]

MAX_BYTES = 16 << 20
_MAX_DEPTH = 20
_MAX_REFERENCES = 100
_MAX_VALUE = 1 << 20
_VARIABLE = re.compile(r"\$\{([^${} ]+)\}")
_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*\?>")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_SYSTEM_PROPERTIES: dict[str, Callable[[], object]] = {
    "user.name": getpass.getuser,
    "user.home": Path.home,
    "user.dir": Path.cwd,
}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def read_text(path: Path) -> str:
    """A small file's text, however an editor saved it."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise SettingsError(f"{path}: a configuration file may be {MAX_BYTES >> 20} MiB at most")
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and b"\0" in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return data.decode("latin-1")


class Configuration:
    """The properties of some files. A later one wins, unless the earlier is marked final.

    `defaults` are for a ${...} that names a key which no file sets.
    """

    def __init__(self, *paths: PathLike, defaults: Mapping[str, str] = EMPTY) -> None:
        self._defaults = defaults
        self._values: dict[str, tuple[str, Path]] = {}
        final = set()
        for path in paths:
            for source, element in _properties(Path(path), depth=0):
                name = _part(element, "name").strip()
                if (value := _trimmed(name, _part(element, "value"))) and name not in final:
                    self._values[name] = value, source
                if _part(element, "final").strip().lower() == "true":
                    final.add(name)

    def get(self, key: str) -> str | None:
        return self._expand(key, self._values[key][0]) if key in self._values else None

    def error(self, key: str, problem: str) -> SettingsError:
        source = f"{self._values[key][1]}: " if key in self._values else ""
        return SettingsError(f"{source}{key} {problem}")

    def get_int(self, key: str) -> int | None:
        if (text := self.get(key)) is None:
            return None
        if not re.fullmatch(r"[-+]?(0[xX][0-9a-fA-F]{1,16}|[0-9]{1,19})", text):
            raise self.error(key, f"must be a whole number, not {text[:100]!r}")
        return int(text, 16 if "x" in text.lower() else 10)

    def get_bool(self, key: str) -> bool | None:
        if (text := self.get(key)) is not None and text.lower() not in ("true", "false"):
            raise self.error(key, f"must be true or false, not {text[:100]!r}")
        return None if text is None else text.lower() == "true"

    def get_list(self, key: str) -> list[str]:
        return [item for item in re.split(r"\s*[,\n]\s*", self.get(key) or "") if item]

    def _expand(self, key: str, text: str) -> str:
        for _ in range(_MAX_REFERENCES):
            if (match := _VARIABLE.search(text)) is None:
                return _trimmed(key, text)
            if (value := self._variable(match[1])) is None:
                raise self.error(key, f"refers to {match[0][:100]!r}, which is not set")
            text = text[: match.start()] + value + text[match.end() :]
            if len(text) > _MAX_VALUE:
                break
        raise self.error(key, "has ${...} references that never end")

    def _variable(self, name: str) -> str | None:
        if match := re.fullmatch(r"env\.(\w+)(?:(:?)-(.*))?", name):
            value = os.environ.get(match[1])
            return match[3] if value is None or (match[2] and not value) else value
        if name in _SYSTEM_PROPERTIES:
            with suppress(KeyError, OSError, RuntimeError):  # a user with no account
                return str(_SYSTEM_PROPERTIES[name]())
        return self._values[name][0] if name in self._values else self._defaults.get(name)


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _part(element: ElementTree.Element, name: str) -> str:
    """As in Hadoop, it may be an attribute, and the last of several counts."""
    texts = [child.text or "" for child in element if _tag(child) == name]
    return texts[-1] if texts else element.get(name, "")


def _trimmed(key: str, value: str) -> str:
    if not (key.endswith("acl") and value):
        return value.strip()
    # An ACL's leading space is what says that it names no user.
    return (value.strip() if "\n" in value else value) or " "


def _properties(path: Path, depth: int) -> Iterator[tuple[Path, ElementTree.Element]]:
    if depth > _MAX_DEPTH:
        raise SettingsError(f"{path}: includes go more than {_MAX_DEPTH} deep")
    # The text is already decoded, and blank lines before the declaration are a common slip.
    text = read_text(path)
    if declaration := _DECLARATION.match(text):
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :]
    if "<!ENTITY" in _COMMENT.sub("", text):
        raise SettingsError(f"{path}: XML entities are not supported; use xi:include")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise SettingsError(f"{path}: not well-formed XML: {error}") from None
    if _tag(root) != "configuration" and not (depth and _tag(root) == "property"):
        raise SettingsError(f"{path}: expected <configuration>, not <{_tag(root)}>")
    unread = [root]
    while unread:
        element = unread.pop()
        if _tag(element) == "property":
            yield path, element
        elif _tag(element) == "include" and (included := _included(path, element)):
            yield from _properties(included, depth + 1)
        else:
            unread += reversed(element)


def _included(path: Path, element: ElementTree.Element) -> Path | None:
    """The file that an xi:include names, or None if its fallback is to be read instead."""
    href = element.get("href", "")
    included = path.parent / (unquote(urlsplit(href).path) if href.startswith("file:") else href)
    return included if len(element) == 0 or included.exists() else None
