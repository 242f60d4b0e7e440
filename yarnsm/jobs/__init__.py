"""A job service for any scheduler: the host decides what runs where, and `Jobs` keeps the rest."""

from yarnsm.jobs.errors import JobError, UnknownJobError
from yarnsm.jobs.handles import Job, Run
from yarnsm.jobs.service import Jobs

__all__ = ["Job", "JobError", "Jobs", "Run", "UnknownJobError"]
