"""The two ways in which a benchmark gives no figure."""


class MissingError(Exception):
    """Something that the benchmark needs is not here. The message says how to get it."""


class WorkNotDoneError(Exception):
    """A contender did not do the work that it was timed on."""


def check(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise WorkNotDoneError(f"{what}: expected {expected}, found {found}")
