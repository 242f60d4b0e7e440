"""The errors that `Jobs` raises."""

from yarnsm.errors import YarnsmError


class JobError(YarnsmError, ValueError):
    """A call that does not apply, or has a bad argument. It changed nothing."""


class UnknownJobError(JobError, KeyError):
    """An id that was never submitted, or whose job has passed its retention."""

    __str__ = Exception.__str__  # a KeyError would quote the message
