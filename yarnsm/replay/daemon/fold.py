"""The fold: one daemon's records, in order, checked against the tables of its release."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

from yarnsm import releases
from yarnsm.errors import YarnsmError
from yarnsm.replay.consistency import mismatch, outlasts
from yarnsm.replay.daemon.breaks import INITIAL, Break, explain_break
from yarnsm.replay.daemon.refusals import Refusals
from yarnsm.replay.daemon.runs import Lane, Run
from yarnsm.replay.ids import owner_of
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.records import (
    NOTICE,
    BannerField,
    Detail,
    History,
    Record,
    Refusal,
    Start,
    Transition,
    Unread,
)
from yarnsm.replay.result import Finding
from yarnsm.replay.rules import Fault, Rules, describe_release, release_rules
from yarnsm.replay.times import is_before, parse_time

REMEMBERED = 50_000
"""How many ended entities are kept, so that a line after an ending can be seen as wrong."""

_TAIL = 3  # the steps of an ended life that its cause may need
_TO_THE_MINUTE = 16
_MACHINES_OF = {
    "ResourceManager": ("app", "attempt", "container", "node"),
    "NodeManager": ("nm-container", "nm-app"),
}


Retired = deque[tuple[Run, History]]


class Fold:
    """Follows one log through all its rotated files. It may hold both an RM and an NM."""

    def __init__(self, ledger: Ledger, retired: Retired) -> None:
        self.used: dict[str, None] = {}
        """The tables that something has been checked against, in words."""
        self.identity: tuple[str, str] | None = None
        """The daemon and host of the latest banner."""
        self._ledger = ledger
        self._retired = retired
        self._refusals = Refusals(ledger, self._tables_of)
        self._starting: Run | None = None
        self._speaker: Run | None = None
        """The daemon that wrote last, and so the likely writer of lines that don't say."""
        self._runs: dict[str, Run] = {}
        for daemon in _MACHINES_OF:
            self._begin(daemon, Run(None, ledger.options.version, complete=False))

    def feed(self, records: Iterable[Record]) -> None:
        for record in records:
            match record:
                case Transition():
                    self._follow(record)
                case Detail():
                    self._note(record)
                case Start():
                    self._restart(record)
                case BannerField():
                    self._read_banner(record)
                case Refusal():
                    if machine := self._refusals.add(record):
                        self.used[self._lane(machine).label] = None
                case Unread(line, file, _, reason):
                    message = f"this looks like a transition but was not checked: {reason}"
                    self._ledger.pass_line("unread-line", file, line, message)

    def hear(self, stamp: str | None) -> None:
        """Learn that the log has gone on until this time."""
        if self._speaker:
            self._speaker.hear(stamp)

    def finish(self) -> None:
        """Hand over what is still live when the log ends."""
        for run in dict.fromkeys(self._runs.values()):
            for history in run.live():
                self._file(history, run)

    def open_ends(self) -> Iterator[Transition]:
        """The last step of each entity that is still live."""
        for run in dict.fromkeys(self._runs.values()):
            yield from (history.steps[-1] for history in run.live())

    def _follow(self, step: Transition) -> None:
        _, _, _, machine, id, source, target, event = step
        lane = self._runs[machine].lanes.get(machine) or self._lane(machine)
        history = lane.run.histories.get(id)
        legal = (source, event, target) in lane.rules.moves or self._excuse(step)
        if history is None:
            history = self._new_life(step)
            if legal and source != INITIAL:
                self._report_missing_start(step, lane.run)
        elif legal and history.state not in (source, None):
            if (history := self._after_break(history, step, lane)) is None:
                return
            lane = self._lane(machine)
        history.steps.append(step)
        # An illegal line can't be trusted about either state, so the next is not held to it.
        history.state = target if legal else None
        self._ledger.count(history)
        self.used[lane.label] = None
        self._speaker = run = lane.run
        run.uptime.last_heard = step.stamp
        if machine == "app" and target in ("RUNNING", "FINISHED"):
            self._compare_with_attempts(history, run)
        if target in lane.resting:
            self._retire(run, history)

    def _compare_with_attempts(self, history: History, run: Run) -> None:
        step, shows_more = history.steps[-1], "attempt" in run.lanes or "container" in run.lanes
        if fault := mismatch(history, self._ledger.cases.get(step.id), shows_more=shows_more):
            self._report(step, fault)

    def _excuse(self, step: Transition) -> bool:
        """Whether a step that the table lacks may pass. If not, it is reported."""
        lane = self._lane(step.machine)
        fault = lane.rules.fault([step.source], step.event, step.target)
        move, version = (step.source, step.event, step.target), lane.run.version
        own_chart = step.machine in self._ledger.options.charts
        if version and not own_chart and move in release_rules(step.machine, None).moves:
            # A vendor's build may log an event that Apache's took up only later.
            if version not in releases.releases() and step.target in lane.rules.targets(move[:1]):
                return True
            hint = f"{lane.label}; another release allows it, so a patched build needs --hadoop any"
            fault = fault._replace(message=f"{fault.message} (in {hint})")
        self._report(step, fault)
        return False

    def _after_break(self, history: History, step: Transition, lane: Lane) -> History | None:
        """The life that the step belongs to, if it counts."""
        run = lane.run
        if step.machine == "nm-app" and (twin := self._twin(history, step, run)):
            return twin
        match explain_break(history, step, lane.rules, shows_starts=run.start is not None):
            case Break.REPEAT:
                message = "this transition, with this time, has been read before"
                self._ledger.pass_line("repeated-line", step.file, step.line, message)
                return None
            case Break.RESTART:
                self._restart(Start(step.line, step.file, step.stamp, "ResourceManager", False))
                self._runs[step.machine].start = run.start  # the log still shows no starts
                self._runs[step.machine].uptime.start = None
                self._runs[step.machine].complete = False
            case Fault() as fault:
                self._report(step, fault)
                if step.source != INITIAL:
                    return history
        return self._new_life(step)

    def _twin(self, history: History, step: Transition, run: Run) -> History | None:
        """An application lives once on each NodeManager, and lines don't say which wrote them."""
        others = run.twins.get(step.id, [])
        twin = next((other for other in others if other.state == step.source), None)
        if twin is not None:
            others.remove(twin)
        elif (
            step.source == INITIAL
            or history.steps[0].source != INITIAL
            or run.twins
            or is_before(step.stamp, history.steps[-1].stamp)
        ):
            twin = self._new_life(step)
        else:
            return None
        if history.state not in run.lanes[step.machine].resting:
            run.twins[step.id] = [*others, history]
        run.histories[step.id] = twin
        return twin

    def _new_life(self, step: Transition) -> History:
        run = self._runs[step.machine]
        run.uptime.standby = None  # it is plainly at work
        history = run.histories[step.id] = History([], None, run.uptime)
        self._ledger.begin(step.machine, step.id, history)
        return history

    def _file(self, history: History, run: Run) -> None:
        """Put a life in its case, with what its NodeManager knew of its application."""
        id = history.steps[-1].id
        for life in filter(None, (history, run.histories.get(owner_of(id)))):
            self._ledger.cases.enter(id, life)

    def _report_missing_start(self, step: Transition, run: Run) -> None:
        if run.complete and run.start and not is_before(step.stamp, run.start.stamp):
            since = f"since the {run.start.daemon} started"
            message = f"it leaves {step.source}, but has not been seen {since}; lines are missing"
            self._report(step, Fault("gap", message))

    def _retire(self, run: Run, history: History) -> None:
        if (last := history.steps[-1]).machine.endswith("container") and self._late(history, run):
            self._file(history, run)
        self._retired.append((run, history))
        if len(self._retired) > REMEMBERED:
            run, history = self._retired.popleft()
            last = history.steps[-1]
            current = run.histories.get(last.id) is history
            if current and last.target in run.lanes[last.machine].resting:
                del run.histories[last.id]
                run.complete = False
            if history.filed and last.machine != "node" and not self._ledger.keeps(last.id):
                del history.steps[:-_TAIL]

    def _late(self, container: History, run: Run) -> bool:
        """Whether a container may have ended long after its application."""
        first, last = container.steps[0], container.steps[-1]
        if not (first.stamp and last.stamp) or last.stamp.startswith(first.stamp[:_TO_THE_MINUTE]):
            return False
        application = run.histories.get(owner_of(last.id))
        return application is not None and outlasts(last.stamp, application)

    def _note(self, detail: Detail) -> None:
        if detail.kind == "last-heard":
            self.hear(detail.stamp)
        elif detail.kind == "standby":
            run = self._runs["app"]
            run.hear(detail.stamp)
            run.uptime.standby = run.uptime.standby or detail
        elif detail.id == NOTICE:
            for run in [self._speaker] if self._speaker else dict.fromkeys(self._runs.values()):
                run.uptime.notices.append(detail)
        elif detail.kind == "identity":
            self._ledger.cases.of(detail.id).uptimes.append(self._runs["nm-app"].uptime)
        elif detail.kind != "exited" or self._ledger.keeps(detail.id) or not self._killing(detail):
            self._ledger.note(detail)

    def _killing(self, exit: Detail) -> bool:
        """Whether the exit is one that the NodeManager brought about, as most are."""
        history = self._runs["nm-container"].histories.get(exit.id)
        return history is not None and history.state == "KILLING"

    def _restart(self, start: Start) -> None:
        self._starting = None
        if start.daemon not in _MACHINES_OF:
            return
        before = self._runs[_MACHINES_OF[start.daemon][0]]
        before.uptime.restart = start
        for history in before.live():
            self._file(history, before)
            last = history.steps[-1]
            if last.machine == "app" and not is_before(start.stamp, history.steps[0].stamp):
                self._ledger.applications.cut_off(last, start)
        before.histories.clear()
        before.lanes.clear()  # they point back at it, and would keep it from being freed
        version = self._ledger.options.version if start.new_process else before.version
        self._starting = self._begin(start.daemon, Run(start, version, complete=True))
        self._speaker = self._starting

    def _begin(self, daemon: str, run: Run) -> Run:
        run.uptime.start, run.uptime.version = run.start, run.version
        self._runs.update(dict.fromkeys(_MACHINES_OF[daemon], run))
        return run

    def _read_banner(self, told: BannerField) -> None:
        run = self._starting
        if run is None or run.start is None or run.lanes:
            return
        if told.name == "host":
            self.identity = run.start.daemon, told.value
        elif self._ledger.options.hadoop is None:
            with suppress(YarnsmError):  # a build from source may call itself "Unknown"
                releases.version_key(told.value)
                run.version = run.uptime.version = told.value

    def _tables_of(self, machine: str) -> tuple[Rules, str | None]:
        lane = self._lane(machine)
        return lane.rules, lane.run.version

    def _lane(self, machine: str) -> Lane:
        run = self._runs[machine]
        if (lane := run.lanes.get(machine)) is None:
            if chart := self._ledger.options.derived(machine):
                rules, label = Rules(chart.table), f"your {machine} chart"
            else:
                rules, label = release_rules(machine, run.version), describe_release(run.version)
            resting = rules.table.final_states | {"RESERVED"}
            lane = run.lanes[machine] = Lane(run, rules, label, resting)
        return lane

    def _report(self, step: Transition, fault: Fault) -> None:
        self._ledger.findings.append(
            Finding(
                kind=fault.kind,
                id=step.id,
                file=step.file,
                line=step.line,
                message=f"{step.id}: {fault.message}",
                time=parse_time(step.stamp),
            )
        )
