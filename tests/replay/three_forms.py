"""One simulated history, written as event logs, as daemon logs and as CSV.

Each form is a folder, with a file for each run of a daemon.
"""

import json
import logging
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from yarnsm.engine.eventlog import Header, RecordedStep, read_line
from yarnsm.engine.rerun import Rerun
from yarnsm.hosting import hadoop_log
from yarnsm.simulation import simulate

FORMS = ("events", "daemon", "csv")


class Move(NamedTuple):
    """A step that changed a state, and where each form has it."""

    step: RecordedStep
    run: int
    lines: dict[str, int]


class ThreeForms:
    """`moves` and `refused` are what the engines did, read from their logs without replay."""

    def __init__(self, folder, seed, **options):
        self.folder, self.runs, self.moves, self.refused = Path(folder), [], [], []
        simulate(seed=seed, log=self.folder / "whole.jsonl", **options)
        for line in (self.folder / "whole.jsonl").read_text().splitlines():
            if isinstance(read_line(line), Header):
                self.runs.append({"events": [], "daemon": [], "csv": []})
            self.runs[-1]["events"].append(line)
        for number, run in enumerate(self.runs):
            self._translate(number, run)

    def path(self, form, run):
        return self.folder / form / f"run{run:02}"

    def write(self, forged=()):
        """Write every form. The `forged` moves lead back to NEW, which no table allows."""
        for form in FORMS:
            (self.folder / form).mkdir(exist_ok=True)
            for number, run in enumerate(self.runs):
                lines = list(run[form])
                for move in (move for move in forged if move.run == number):
                    index = move.lines[form] - 1
                    lines[index] = _forge(form, lines[index], move.step.target, "NEW")
                self.path(form, number).write_text("".join(f"{line}\n" for line in lines))
        return self

    def joined(self, form):
        """Return the text of all the files of a form, as `cat` gives it."""
        return "".join(self.path(form, run).read_text() for run in range(len(self.runs)))

    def _translate(self, number, run):
        header, *entries = map(read_line, run["events"])
        run["daemon"] += _daemon_lines(header, entries)
        run["csv"].append("time,machine,id,from,to,event")
        transitions = (n for n, line in enumerate(run["daemon"], 1) if _is_transition(line))
        for line, step in enumerate(entries, start=2):
            if not isinstance(step, RecordedStep):
                continue
            time = time_of(step.time).isoformat(timespec="milliseconds")
            row = ",".join([time, step.machine, step.id, step.source, step.target, step.event])
            if step.outcome == "invalid":
                run["csv"].append(row)
                self.refused.append(step)
            elif step.source != step.target:
                run["csv"].append(row)
                lines = {"events": line, "daemon": next(transitions), "csv": len(run["csv"])}
                self.moves.append(Move(step, number, lines))


def time_of(milliseconds):
    return datetime(1970, 1, 1) + timedelta(milliseconds=milliseconds)


def _is_transition(line):
    return " State change from " in line or "ransitioned from " in line


def _forge(form, line, old, new):
    if form == "events":
        return json.dumps(json.loads(line) | {"to": new})
    if form == "daemon":
        return line.replace(f" to {old}", f" to {new}")
    *start, _, event = line.split(",")
    return ",".join([*start, new, event])


def _daemon_lines(header, entries):
    """Run the inputs again, and return what a daemon logs meanwhile, by the engine's clock."""
    rerun, lines = Rerun(header), []
    engine, now = rerun.engine, entries[0].time

    class Collector(logging.Handler):
        def emit(self, record):
            stamp = time_of(now).isoformat(" ", "milliseconds").replace(".", ",")
            text = f"{stamp} {record.levelname} {record.name}: {record.getMessage()}"
            lines.extend(text.split("\n"))

    hadoop_log.log_steps(engine)
    hadoop_log.log_summaries(engine)
    log, handler, level = hadoop_log.log, Collector(), hadoop_log.log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate, propagated = False, log.propagate
    try:
        on_a_node = entries[0].machine.startswith("nm-")
        hadoop_log.log_start("NodeManager" if on_a_node else "ResourceManager")
        for entry in entries:
            now = entry.time
            assert rerun.feed(entry) is None
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagated
    return lines
