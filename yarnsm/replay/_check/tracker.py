"""The one tracker: it follows an application, a node or any other entity through its records."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from yarnsm import releases
from yarnsm.replay._check.breaks import Break, begins_again, explain_break, mismatch
from yarnsm.replay._check.findings import finding
from yarnsm.replay._check.lives import NODE_MANAGERS_MACHINES, Life, Span, Uptime
from yarnsm.replay._check.walk import UNKNOWN, Change, walk
from yarnsm.replay._ids import owner_of
from yarnsm.replay._parse.batch import EntityRecord
from yarnsm.replay._records import Detail, InvalidEventLine, Transition
from yarnsm.replay._rules import Objection, Rules, either, release_rules
from yarnsm.replay._times import is_before
from yarnsm.replay.result import Finding

SpanAt = Callable[[str, int], Span]


class Tracker:
    """Takes the records of one owner in order, and gives its entities' lives and its findings."""

    def __init__(self, owner: str) -> None:
        self.owner = owner
        self.lives: dict[tuple[str, str], list[Life]] = defaultdict(list)
        """By machine and id, in the order of reading."""
        self.details: list[Detail] = []
        self.findings: list[Finding] = []
        self.refused: list[InvalidEventLine] = []
        """The invalid events among a bare log's rows."""
        self.new_in: set[str] = set()
        """The files that repeat another's lines, and yet had something new."""
        self._current: dict[tuple[Uptime, str, str], Life] = {}
        self._last_attempt: Life | None = None
        self._seen: set[Hashable] | None = None

    def feed(self, records: Iterable[EntityRecord], span_at: SpanAt) -> None:
        """Check some records. Most are legal transitions that start where the last one ended."""
        span_file, first, end = None, 0, 0
        for record in records:
            line, file, _, machine, id, source, target, event = record
            if line >= end or line < first or file != span_file:
                span = span_at(span_file := file, line)
                first, end = span.lines.start, span.lines.stop
            if (span.repeats or self._seen is not None) and not self._is_new(record, span.repeats):
                continue
            if not isinstance(record, Transition):
                self.details.append(record)
                continue
            on_node = machine in NODE_MANAGERS_MACHINES
            uptime = span.node_manager if on_node else span.resource_manager
            life = self._current.get((uptime, machine, id))
            rules = life.rules if life else uptime.rules(machine)
            legal = source != target and (source, event, target) in rules.moves
            if legal and life and life.state == source:
                life.steps.append(record)
                life.state = target
            elif legal and life is None and source == "NEW":
                life = self._begin(record, uptime, rules)
            else:
                life = self._follow_closely(record, life, uptime, rules)
            if machine == "attempt":
                self._last_attempt = life if life and len(life.steps) == 1 else self._last_attempt
            elif machine == "app" and life and (why := mismatch(life, self._last_attempt, record)):
                self._report(record, why, uptime)

    def _follow_closely(
        self, row: Transition, life: Life | None, uptime: Uptime, rules: Rules
    ) -> Life | None:
        source, target = rules.meant(row.source), rules.meant(row.target)
        if life and not source and begins_again(life.states, row, target, rules):
            life = None
        last = life.states if life else rules.start if row.event and not source else UNKNOWN
        move = self._move(row, life, uptime, rules, walk(rules, last, source, row.event, target))
        before, after = source or move.before, move.after or target
        step = row._replace(source=either(before), target=either(after))
        if source and not move.violation:
            if life is None:
                self._report_missing_start(step, uptime)
            elif last and not source & last:
                if isinstance(after_break := self._after_break(life, step, rules), Break):
                    return None
                life = after_break
        stays = after == before and (uptime.is_event_log or not source)
        if life is None and after:
            life = self._begin(step._replace(source="") if stays else step, uptime, rules)
        elif life and after and not stays:
            life.steps.append(step)
        if life:  # an illegal line can't be trusted about either state, so none is held to it
            life.state = min(move.after) if len(move.after) == 1 else None
            life.possible = move.after
        return life

    def _move(
        self, row: Transition, life: Life | None, uptime: Uptime, rules: Rules, move: Change
    ) -> Change:
        """Report what is wrong with a move, unless the log's own release excuses it."""
        arc = row.source, row.event, row.target
        if not uptime.is_event_log and arc not in rules.moves:  # a daemon logs only real moves
            move = Change(
                move.before, UNKNOWN, rules.violation([row.source], row.event, row.target)
            )
        if (violation := move.violation) is None:
            return move
        of_release = uptime.version and row.machine not in uptime.tables
        if of_release and arc in release_rules(row.machine, None).moves:
            # A vendor's build may log an event that Apache's took up only later.
            if uptime.version not in releases.releases() and row.target in rules.targets(arc[:1]):
                return Change(move.before, rules.meant(row.target))
            hint = "another release allows it, so a patched build needs --hadoop any"
            violation = violation.then(f" (in {rules.label}; {hint})")
        if life is None and rules.start and not row.source:
            violation = violation.then("; if the log begins in mid-life, give it a 'from' column")
        elif life and not row.source and is_before(row.stamp, life.steps[-1].stamp):
            violation = violation.then("; this row has the earlier time, so it may be out of order")
        if violation.kind == "invalid-event" and uptime.is_event_log and len(move.before) == 1:
            told = row.machine, row.id, min(move.before), row.event
            self.refused.append(InvalidEventLine(*row[:3], 1, None, *told))
        self._report(row, violation, uptime)
        return move

    def _after_break(self, life: Life, step: Transition, rules: Rules) -> Life | Break | None:
        """Return the life of a step that does not start where the last ended; None if new."""
        uptime = life.uptime
        if step.machine == "nm-app" and not uptime.is_engine:
            # It lives once on each NodeManager, and mixed lines don't say which wrote them.
            lives = [each for each in self.lives["nm-app", step.id] if each.uptime is uptime]
            if other := next((each for each in lives if each.state == step.source), None):
                self._current[uptime, step.machine, step.id] = other
                return other
            mixed = lives[1:] or step.source == "NEW" or life.steps[0].source != "NEW"
            if mixed or is_before(step.stamp, life.steps[-1].stamp):
                return None
        match explain_break(life, step, rules):
            case Break.REPEAT:
                message = "this transition, with this time, has been read before"
                self.findings.append(finding("repeated-line", step, message))
                return Break.REPEAT
            case Objection() as violation:
                self._report(step, violation, uptime)
                return None if step.source == "NEW" and not rules.start else life
        return None

    def _begin(self, step: Transition, uptime: Uptime, rules: Rules) -> Life:
        machine, id = key = step[3:5]
        life = self._current[uptime, machine, id] = Life([step], step.target, uptime, rules)
        self.lives[key].append(life)
        if machine == "node":
            uptime.nodes.append(life)
        return life

    def _is_new(self, record: EntityRecord, repeats: bool) -> bool:
        if self._seen is None:
            steps = (step for lives in self.lives.values() for life in lives for step in life.steps)
            self._seen = {*map(_content, steps), *map(_content, self.details)}
        # With no time on it, an equal record is the same one only while the two logs agree.
        comparable = repeats and (record.stamp or record.file not in self.new_in)
        if (content := _content(record)) in self._seen and comparable:
            return False
        self._seen.add(content)
        self.new_in.add(record.file)
        return True

    def _report_missing_start(self, step: Transition, uptime: Uptime) -> None:
        start = None if uptime.is_engine or step.source == "NEW" else uptime.start
        if start and not is_before(step.stamp, start.stamp):
            since = f"since the {start.daemon} started"
            message = f"it leaves {step.source}, but has not been seen {since}; lines are missing"
            self._report(step, Objection("gap", message), uptime)

    def _report(self, step: Transition, violation: Objection, uptime: Uptime) -> None:
        id = (uptime.jobs or {}).get(owner_of(step.id), step.id)
        self.findings.append(finding(violation.kind, step, f"{id}: {violation.message}", id))


def _content(record: EntityRecord) -> Hashable:
    return (*record[2:5], *record.fields.items()) if isinstance(record, Detail) else record[2:]
