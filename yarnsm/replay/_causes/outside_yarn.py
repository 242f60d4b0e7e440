"""Why a plain job, or an entity of a user's own machine, went wrong."""

from __future__ import annotations

from yarnsm._text import in_words
from yarnsm.replay._history.consistency import waited
from yarnsm.replay._history.history import History
from yarnsm.replay._records import JOB, Kind
from yarnsm.replay._times import seconds_between
from yarnsm.replay.result import Cause, Evidence

_MOST_EVIDENCE = 5
_OUTPUT = "Read the output of {run}."
_BY_LAST_CALL = {
    "other exit": ("exit-code", _OUTPUT),
    "run timed out": ("run-timeout", f"{_OUTPUT} If it only needs longer, raise its run_timeout."),
    "timeout": ("job-timeout", "See in its timeline where the time went, or raise its timeout."),
    "kill": ("killed", "Its host called kill. Ask the host's own log who wanted that."),
}


def job_cause(history: History, stuck_after: float) -> Cause | None:
    calls, life = history.details(history.id, Kind.JOB_CALL), history.life(JOB, history.id)
    last = calls[-1].fields
    if "diagnostics" in last and last["call"] in _BY_LAST_CALL:
        kind, advice = _BY_LAST_CALL[last["call"]]
        submitted = max((c.line for c in calls if c.get("call") == "submit"), default=0)
        lines = [c for c in calls if c.get("call") in _BY_LAST_CALL and c.line > submitted]
        shown = tuple(Evidence(c.file, c.line, c.text) for c in (lines or calls)[-_MOST_EVIDENCE:])
        advice = advice.format(run=last.get("run", "its last run"))
        return Cause(kind=kind, summary=last["diagnostics"], evidence=shown, advice=advice)
    if life is None or life.state != "ACCEPTED":
        return None
    # A restart logs the job's calls again, and no step, so its life may be an earlier engine's.
    now = history.cluster.engines_last_heard
    seconds = seconds_between(calls[-1].stamp, now) or waited(life) or 0
    if seconds - int(last["backoff"]) / 1000 <= stuck_after:
        return None
    return Cause(
        kind="not-started",
        summary=f"The job had waited for at least {in_words(seconds)}, and was not started.",
        advice="It is for the host to start a waiting job. See why it passed this one over.",
    )


def own_entity_cause(history: History) -> Cause | None:
    """Return its first illegal move, which is all that can be known to be wrong."""
    error = next((each for each in history.findings if each.severity == "error"), None)
    if error is None:
        return None
    advice = f"See why the program wrote line {error.line} of {error.file}, or add that move."
    return Cause(kind=error.kind, summary="It broke its machine's rules.", advice=advice)
