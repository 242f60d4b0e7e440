import csv
import json

import pytest

from tests.replay.logs import APP, ATTEMPT, CONTAINER, NODE, essence, found, states
from yarnsm import YarnsmError

CSV = "id,from,to\nj,NEW,NEW_SAVING\nj,NEW_SAVING,SUBMITTED\nj,SUBMITTED,RUNNING\n"
RECORDS = list(csv.DictReader(CSV.splitlines()))


def column(name, values, id="j"):
    return [f"id,{name}", *(f"{id},{value}" for value in values.split())]


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace(",", ";"),
        CSV.replace(",", "\t"),
        CSV.replace(",", "  "),
        CSV.replace(",", " , "),
        CSV.lower(),
        CSV.rstrip(),
        CSV.replace("\n", "\r\n\r\n"),
        CSV.replace("\n", ",,\n") + ",,,,\n",
        CSV.replace("NEW_SAVING", "RMAppState.NewSaving"),
        CSV.replace("id,from,to", "Application ID,Old State,new_state"),
        CSV.replace("id,from,to", '"job-id","source","target"'),
        CSV.replace("id,from,to", "id,previous,state"),
        "".join(f"| {line.replace(',', ' | ')} |\n|--|--|--|\n" for line in CSV.split()),
        "Export of state and id\n\n" + CSV,
        "sep=,\n# a comment\n" + CSV + "# another\nid,from,to\n",
        CSV.encode("utf-16"),
        CSV.encode("utf-8-sig"),
        f"```csv\n{CSV}```\n",
        CSV.replace("RUNNING", "\x1b[31mRUNNING\x1b[0m"),
        [json.dumps(record) for record in RECORDS],
        json.dumps(RECORDS),
        json.dumps([{**record, "more": {"a": 1}} for record in RECORDS], indent=2),
    ],
)
def test_spellings(check, text):
    clean = check(CSV)
    assert found(clean) == [(4, "illegal-transition")]
    assert essence(check(text)) == essence(clean)


@pytest.mark.parametrize(
    ("lines", "machine", "view"),
    [
        (column("state", "NEW NEW_SAVING SUBMITTED ACCEPTED RUNNING KILLED"), "app", "public"),
        (column("state", "ACCEPTED RUNNING KILLING FINAL_SAVING KILLED"), "app", "internal"),
        (column("state", "RUNNING KILLED", APP), "app", "public"),
        (column("state", "NEW INITING RUNNING", APP), "nm-app", "internal"),
        (column("state", "RUNNING FAILED", ATTEMPT), "attempt", "public"),
        (column("state", "APP_ATTEMPT_LAUNCHED APP_ATTEMPT_RUNNING"), "attempt", "public"),
        (column("state", "NEW ALLOCATED ACQUIRED", CONTAINER), "container", "internal"),
        (column("state", "C_NEW C_RUNNING C_RUNNING C_COMPLETE"), "nm-container", "public"),
        (column("state", "CSS_SCHEDULED CSS_RUNNING CSS_PAUSED"), "nm-container", "sub-state"),
        (column("state", "C_NEW C_RUNNING CSS_COMPLETING C_COMPLETE"), "nm-container", "sub-state"),
        (column("state", "NEW RUNNING LOST NEW RUNNING", NODE), "node", "internal"),
        (column("state", "NEW RUNNING", NODE), "node", "internal"),
        (column("state", "NS_NEW NS_RUNNING"), "node", "public"),
        (column("event", "STARTED EXPIRE STARTED"), "node", "internal"),
        (column("event", "START APP_NEW_SAVED APP_ACCEPTED RECOVER"), "app", "internal"),
    ],
)
def test_names_tell_the_machine_and_the_view(check, lines, machine, view):
    result = check(lines)
    assert found(result) == []
    assert result.inputs[0].checked_against == (f"the {machine} chart, {view} view",)
    assert [name for name, count in result.transitions.items() if count] == [machine]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (column("state", "NEW RUNNING"), [(3, "gap")]),
        (column("state", "FINISHED RUNNING FINISHED"), [(3, "unreachable-state")]),
        (column("state", "ACCEPTED RUNING RUNNING"), [(3, "illegal-transition")]),
        (column("event", "START APP_ACCEPTED APP_NEW_SAVED"), [(3, "invalid-event")]),
        (column("event", "START EXPLODE"), [(3, "invalid-event")]),
        (column("event", "ATTEMPT_REGISTERED ATTEMPT_UNREGISTERED"), []),
        (
            column("event,state", "START,NEW_SAVING APP_NEW_SAVED,RUNNING"),
            [(3, "illegal-transition")],
        ),
        (column("event,state", "START,SUBMITTED"), [(2, "illegal-transition")]),
        (column("from,to", "NEW,NEW_SAVING ACCEPTED,RUNNING"), [(3, "gap")]),
        (column("from,to", "RUNNING,FINISHED NEW,NEW_SAVING"), [(3, "unreachable-state")]),
        (column("from,event,to", "NEW,APP_ACCEPTED,NEW_SAVING"), [(2, "invalid-event")]),
        (
            column("from,to", "NEW,NEW_SAVING NEW_SAVING, A,B,C"),
            [(3, "unread-row"), (4, "unread-row")],
        ),
    ],
)
def test_findings(check, lines, expected):
    assert found(check(lines, machine="app")) == expected


def test_every_state_that_a_guard_could_pick_is_kept(check):
    failed = "START APP_NEW_SAVED APP_ACCEPTED ATTEMPT_REGISTERED ATTEMPT_FAILED"
    assert states(check(column("event", failed))) == [None]
    retried = check(column("event", f"{failed} ATTEMPT_REGISTERED"))
    assert (found(retried), states(retried)) == ([], ["RUNNING"])
    assert found(check(column("event", f"{failed} APP_UPDATE_SAVED"))) == []


def test_the_view_and_the_release_can_be_chosen(check):
    lines = column("from,to", "RUNNING,KILLED", APP)
    assert found(check(lines, view="internal")) == [(2, "illegal-transition")]
    assert found(check(lines, view="internal", hadoop="2.2.0")) == []
    assert found(check(column("state", "NEW RUNNING COMPLETE", CONTAINER), view="public")) == []


def test_a_machine_column_lets_machines_share_ids(check):
    rows = ["id,machine,state", "1,RMApp,NEW", "1,node,NEW", "1,RMApp,KILLED", "1,node,RUNNING"]
    result = check([*rows, "1,toaster,HOT"])
    assert found(result) == [(6, "unread-row")]
    assert (result.transitions["app"], result.transitions["node"]) == (1, 1)


def test_the_view_may_show_late_in_a_long_log(check):
    rows = [f"{n},ACCEPTED,RUNNING" for n in range(2500)]
    result = check(["id,from,to", *rows, "7,RUNNING,KILLED"])
    assert (found(result), result.transitions["app"]) == ([], 2501)


def test_rows_sorted_newest_first_are_pointed_out(check):
    result = check(column("state,time", "FINISHED,2024-01-02 RUNNING,2024-01-01", APP))
    assert "out of order" in result.errors[0].message


@pytest.mark.parametrize(
    "text",
    ["id,state\nj,ACCEPTED\nj,RUNN", '{"id": "j", "state": "ACCEPTED"}\n\n{"id": "j", "sta'],
)
def test_a_cut_last_row_is_a_warning(check, text):
    assert found(check(text)) == [(3, "unread-row")]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,state\nj,NEW\nj,SUBMITTED\n", {}, "fit app or attempt; say which with --machine"),
        ("id,state\nj,Ohio\n", {}, "--machine"),
        ("id,state\n", {}, "no row"),
        ("name,colour\na,b\n", {}, "no id with an event, a state, or from and to"),
        ("app,node,state\na,b,NEW\n", {}, "app or node could be the id"),
        ("id,state,State\na,b,NEW\n", {}, "more than one column named 'state'"),
        ('id,state,note\nj,NEW,"oops\nj,BOGUS,\n', {}, "quote on line 2 is never closed"),
        (CSV, {"machine": "app", "view": "sub-state"}, "app has no sub-state view"),
        (CSV, {"machine": "toaster"}, "no machine is named 'toaster'"),
        (CSV, {"view": "rear"}, "no view is named 'rear'"),
    ],
)
def test_refusals_name_the_cause(check, text, options, message):
    with pytest.raises(YarnsmError, match=message):
        check(text, **options)
