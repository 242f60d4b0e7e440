import io
import json

import pytest

from tests.replay.logs import found, log, moves, states
from yarnsm import CHARTS, MemoryHost, YarnsmError, app
from yarnsm.machine import State, on
from yarnsm.records import YarnApplicationState


class Extra(State):
    HELD = "HELD"


@pytest.fixture(scope="module")
def held():
    rows = {
        app.State.SUBMITTED: [on(app.AppAccepted, to=Extra.HELD)],
        Extra.HELD: [on(app.AppAccepted, to=app.State.ACCEPTED)],
    }
    return CHARTS["app"].derive(states={Extra.HELD: YarnApplicationState.SUBMITTED}, rows=rows)


@pytest.fixture
def lines():
    host = MemoryHost(log=(stream := io.StringIO()))
    job = host.submit("job")
    host.allocate(job, host.add_node())
    host.send(app.Kill(job.id))
    return stream.getvalue().splitlines()


def steps(lines):
    return {n: entry for n, line in enumerate(lines) if "from" in (entry := json.loads(line))}


def changed(lines, n, **fields):
    return [*lines[:n], json.dumps(json.loads(lines[n]) | fields), *lines[n + 1 :]]


def test_a_true_log_is_clean(check, lines):
    result = check(lines)
    assert found(result) == []
    assert [(a.state, a.final_status) for a in result.applications] == [("KILLED", "KILLED")]
    moved = [step for step in steps(lines).values() if step["from"] != step["to"]]
    assert sum(result.transitions.values()) == len(moved)


def test_each_header_starts_a_new_engine(check, lines):
    assert found(check(lines + lines)) == []


def test_a_remark_above_the_header_does_not_stop_the_rerun(check, lines):
    assert check(["# from staging", *lines]).inputs == check(lines).inputs


def test_any_altered_step_is_an_error_at_its_line(check, lines):
    for n, step in steps(lines).items():
        result = check(changed(lines, n, to="KILLED" if step["to"] == "NEW" else "NEW"))
        assert [error.line for error in result.errors] == [n + 1]


def test_a_step_that_the_guards_would_not_take(check, lines):
    n = max(n for n, s in steps(lines).items() if (s["machine"], s["to"]) == ("app", "KILLED"))
    forged = changed(lines, n, to="FAILED")
    assert [(e.line, e.kind) for e in check(forged).errors] == [(n + 1, "rerun-difference")]
    older = check(changed(forged, 0, engine="0.0.1"))
    assert [finding.severity for finding in older.findings] == ["note"]
    assert states(older) == ["FAILED"]


def test_a_recorded_invalid_event_is_an_error(check):
    host = MemoryHost(log=(stream := io.StringIO()), on_invalid="record")
    host.send(app.Start(host.submit("job").id))
    assert [finding.kind for finding in check(stream.getvalue()).findings] == ["invalid-event"]


def test_a_log_cut_by_a_crash_has_warnings_only(check, lines):
    result = check("\n".join(lines)[:-10])
    assert {finding.kind for finding in result.findings} == {"gap", "unread-row"}


def test_a_newer_format_is_refused(check, lines):
    with pytest.raises(YarnsmError, match="upgrade yarnsm"):
        check(changed(lines, 0, version=99))


def test_a_derived_chart_is_replayed_from_every_kind_of_log(check, held):
    MemoryHost(log=(stream := io.StringIO()), charts=[held]).submit("job")
    with pytest.raises(YarnsmError, match="--chart"):
        check(stream.getvalue())
    daemon, bare = (
        log(moves("app", "SUBMITTED HELD")),
        ["id,from,to,machine", "j,SUBMITTED,HELD,app"],
    )
    assert check(daemon).errors
    assert check(bare).errors
    for content in (stream.getvalue(), daemon, bare):
        result = check(content, charts=[held])
        assert (found(result), states(result)) == ([], ["SUBMITTED"])
