"""The two ways in which a benchmark gives no figure."""

import importlib
from types import ModuleType


class MissingError(Exception):
    """Something that the benchmark needs is not here. The message says how to get it."""


class WorkNotDoneError(Exception):
    """A contender did not do the work that it was timed on."""


def require(module: str, package: str | None = None) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        raise MissingError(f"pip install {package or module}") from None


def check(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise WorkNotDoneError(f"{what}: expected {expected}, found {found}")
