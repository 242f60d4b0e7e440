"""What happened to a job and its runs, in plain words. Reports and replay both say it this way."""

from __future__ import annotations

import signal
from contextlib import suppress
from typing import TYPE_CHECKING

from yarnsm._text import in_words

if TYPE_CHECKING:
    from yarnsm.jobs.calls import EndRun
    from yarnsm.jobs.facts import JobFacts


def how_ended(end: EndRun, job: JobFacts) -> str:
    """Return the end of a sentence that starts "The run"."""
    match end.outcome:
        case "exited":
            how = f"exited with code {end.exit_code}"
            with suppress(ValueError):  # Python gives -N for a process that signal N ended
                how += f", which stands for {signal.Signals(-(end.exit_code or 0)).name}"
        case "timed_out":
            how = f"went past its timeout{_of(job.submission.run_timeout)}"
        case _:
            how = f"was {end.outcome}"
    return how + _quoted(end.diagnostics)


def why_ended(state: str, job: JobFacts) -> str:
    """Return why a job failed or was killed, or "" if it did neither."""
    if state == "KILLED" and job.kill and job.kill.timed_out:
        limit = _of(job.submission.timeout)
        return f"The job was killed, because it had not ended within its timeout{limit}."
    if state == "KILLED":
        return f"The job was killed{_quoted(job.kill.reason if job.kill else '')}."
    if state != "FAILED":
        return ""
    if not (ends := [run.end for run in job.runs if run.end]):
        return "The job failed."
    last, runs = how_ended(ends[-1], job), ends[-1].run
    if runs == 1:
        return f"The job failed, because its run {last}."
    alike = len(ends) == runs and all(how_ended(end, job) == last for end in ends)
    return f"The job failed after {runs} runs, because {'each' if alike else 'the last'} {last}."


def _of(milliseconds: int | None) -> str:
    return f" of {in_words(milliseconds / 1000)}" if milliseconds else ""


def _quoted(text: str) -> str:
    return f' ("{text.strip()}")' if text.strip() else ""
