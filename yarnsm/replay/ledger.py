"""Everything that a replay has learnt so far. Each kind of log writes into it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from yarnsm.errors import YarnsmError
from yarnsm.machine import Table
from yarnsm.releases import MACHINES
from yarnsm.replay._sources.errors import DamagedError, UnreadableError, stop_if_refused
from yarnsm.replay._sources.source import Source
from yarnsm.replay.applications import Applications
from yarnsm.replay.cases import OWNERS_MACHINES, TROUBLED_STATES, Cases
from yarnsm.replay.delays import STAGES, Delays
from yarnsm.replay.ids import owner_of
from yarnsm.replay.options import Options
from yarnsm.replay.printable import printable
from yarnsm.replay.records import UNNAMED, Detail, History, Refusal, Transition
from yarnsm.replay.result import Application, Finding, Input, Result
from yarnsm.replay.verdict import Verdict

JOB = "job"
NO_TRANSITION = "it has no YARN transition"

_ONLY_IF_KEPT = frozenset({"event", "pending", "placed", "quoted", "stopped", "submitted"})
MOST_ALIKE = 20
_MOST_REASONS = 5


class Ledger:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.transitions = dict.fromkeys(MACHINES, 0)
        self.arcs: Counter[tuple[str, str, str | None, str]] = Counter()
        """How often each (machine, source, event, target) was taken. A log may name no event."""
        self.findings: list[Finding] = []
        self.applications = Applications(options.derived("app"))
        self.tables: dict[str, Table] = {}
        """Those of the machines that are not YARN's: a user's own, and that of plain jobs."""
        self.entities: dict[str, Application] = {}
        """Theirs, as they stand at the end. They have no case, so each brings its own cause."""
        self.of_jobs = False
        self.inputs: list[Input] = []
        self.histories: dict[str, list[History]] = defaultdict(list)
        """The lives of each id that `options.keep` picks."""
        self.details: dict[str, list[Detail]] = defaultdict(list)
        self.unnamed: list[Detail] = []
        """The first few diagnostics that name no entity."""
        self.cases = Cases()
        self.delays = Delays()
        self.refusals: dict[tuple[str, int], Refusal] = {}
        """The invalid events that daemons and engines recorded, by file and line."""
        self._passed_lines: Counter[tuple[str, str]] = Counter()
        self._first_unlisted: dict[tuple[str, str], int] = {}
        self._announced: set[tuple[str, int]] = set()
        self._heard = 0

    @property
    def noun(self) -> str:
        """What to call the things that the result lists."""
        if not self.entities or next(self.applications.results(), None):
            return "application"
        return JOB if self.of_jobs else "entity"

    def keeps(self, id: str) -> bool:
        return self.options.keep is not None and self.options.keep(id)

    def begin(self, machine: str, id: str, history: History) -> None:
        """Enter a new life, before its first step."""
        if kept := self.keeps(id):
            self.histories[id].append(history)
        if (kept and machine in MACHINES) or machine in OWNERS_MACHINES:
            self.cases.enter(id, history)
        if machine == "node" and history.uptime:
            history.uptime.nodes.append(history)

    def count(self, history: History) -> None:
        """Enter the newest step of a life."""
        steps = history.steps
        _, _, _, machine, id, source, target, _ = step = steps[-1]
        self.tally(step)
        if machine == "app":
            self.applications.follow(steps)
        elif target in TROUBLED_STATES and machine in MACHINES:
            self.cases.enter(id, history)
        if (machine, source, target) in STAGES:
            self.delays.measure(steps)
        if self.options.on_transition:
            self.options.on_transition(step)

    def tally(self, step: Transition) -> None:
        _, _, _, machine, _, source, target, event = step
        self.transitions[machine] = self.transitions.get(machine, 0) + 1
        self.arcs[machine, source, event, target] += 1

    def note(self, detail: Detail) -> None:
        if detail.id == UNNAMED:
            self.unnamed += [detail][: MOST_ALIKE - len(self.unnamed)]
            return
        if detail.kind == "summary":
            self.applications.summarise(detail)
        elif detail.kind in ("submitted", "accepted"):
            self.applications.describe(detail)
        if self.keeps(detail.id):
            self.details[detail.id].append(detail)
        elif detail.kind == "summary":
            self.cases.close(detail)
            return
        elif detail.kind in _ONLY_IF_KEPT:
            return
        self.cases.of(detail.id).details.append(detail)

    def skip(self, file: str, reason: str) -> None:
        self.inputs.append(Input(file, skipped=reason))

    def damaged(self, file: str, reason: str, line: int = 1) -> None:
        message = f"not all of the file could be read: {reason}"
        self.findings.append(Finding(kind="damaged-file", file=file, line=line, message=message))

    def close(
        self,
        source: Source,
        used: Sequence[str],
        otherwise: str | None,
        problem: UnreadableError | None = None,
        line: int = 1,
    ) -> None:
        """Enter a file with the tables that it was checked against, or why it was passed over."""
        if problem is not None:
            stop_if_refused(problem, source.name, wanted=source.named or bool(used))
            if used or isinstance(problem, DamagedError):
                self.damaged(source.name, str(problem), line)
        if used or not (problem or otherwise):
            self.inputs.append(Input(source.name, tuple(used)))
        else:
            self.skip(source.name, str(problem or otherwise))

    def pass_line(self, kind: str, file: str, line: int, message: str) -> None:
        """Report a line that was not checked. Beyond the first few of a file, only count it."""
        self._passed_lines[kind, file] += 1
        if self._passed_lines[kind, file] <= MOST_ALIKE:
            self.findings.append(Finding(kind=kind, file=file, line=line, message=message))
        else:
            self._first_unlisted.setdefault((kind, file), line)

    def announce(self, *provisional: Finding) -> None:
        """Tell the listener what is new, once for each line."""
        news, self._heard = self.findings[self._heard :], len(self.findings)
        for finding in sorted([*news, *provisional], key=lambda finding: finding.line):
            fresh = (finding.file, finding.line) not in self._announced
            if self.options.on_finding and fresh and self._selected_so_far(finding):
                self._announced.add((finding.file, finding.line))
                self.options.on_finding(finding)

    def _selected_so_far(self, finding: Finding) -> bool:
        if not self.options.selection:
            return True
        owner = self.applications.get(owner_of(finding.id or ""))
        return Verdict(filter(None, [owner]), self.cases, self.options).shows(finding)

    def result(self) -> Result:
        if not any(entry.checked_against for entry in self.inputs):
            raise YarnsmError(self.why_nothing())
        verdict = self.verdict()
        return Result(
            transitions=dict(self.transitions),
            findings=tuple(filter(verdict.shows, self.all_findings(verdict))),
            applications=verdict.applications(),
            inputs=tuple(self.inputs),
            failures=verdict.failures(),
            stuck=verdict.stuck(),
            delays=tuple(self.delays.results(verdict.selects if self.options.selection else None)),
        )

    def verdict(self) -> Verdict:
        return Verdict(self.listed(), self.cases, self.options)

    def listed(self) -> Iterator[Application]:
        """Yield the applications, then the plain jobs and the entities of users' own machines."""
        return chain(self.applications.results(), self.entities.values())

    def all_findings(self, verdict: Verdict) -> list[Finding]:
        """With those that only the end of the logs can tell, in the order of their lines."""
        findings = [*self.findings, *self.applications.cut_offs(), *verdict.outlived()]
        for (kind, file), line in self._first_unlisted.items():
            more = self._passed_lines[kind, file] - MOST_ALIKE
            message = f"{more:,} more such lines, from this one on, were not checked"
            findings.append(Finding(kind=kind, file=file, line=line, message=message))
        order = {entry.file: index for index, entry in enumerate(self.inputs)}
        findings.sort(key=lambda finding: (order.get(finding.file, len(order)), finding.line))
        return findings

    def why_nothing(self) -> str:
        reasons = [f"{entry.file}: {entry.skipped or NO_TRANSITION}" for entry in self.inputs]
        lines = [
            *reasons[:_MOST_REASONS],
            *([f"and {len(reasons) - _MOST_REASONS} more"] if reasons[_MOST_REASONS:] else []),
            *map(str, self.findings[:_MOST_REASONS]),
        ]
        if self.cases:
            lines.append(f"but it tells of {next(iter(self.cases))}: try yarnsm explain")
        return "\n  ".join(["nothing could be checked", *map(printable, lines)])
