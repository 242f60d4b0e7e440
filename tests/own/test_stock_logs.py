import csv
import json
import random
from contextlib import suppress
from enum import Enum
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from transitions import Machine, MachineError
from transitions.extensions import HierarchicalMachine

from yarnsm import Recorder
from yarnsm.cli import main
from yarnsm.replay import replay


def check(machine, *rows, header="id,event"):
    Path("log.csv").write_text("".join(f"{row}\n" for row in (header, *rows)), encoding="utf-8")
    return [(each.line, each.kind) for each in replay("log.csv", charts=[machine]).findings]


def door(**options):
    rows = [["open", "shut", "ajar"], ["close", "ajar", "shut"], ["lock", "shut", "locked"]]
    return Machine(None, ["shut", "ajar", "locked"], "shut", rows, **options)


def test_each_shared_machine_names_its_one_illegal_line(shared):
    folder = shared / "machines"
    with (folder / "cases.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    assert len(cases) >= 7
    for case in cases:
        base = folder / case["name"]
        chart = ["--chart", f"{base}.py:machine"]
        good, bad = (
            CliRunner().invoke(main, ["replay", *chart, f"{base}.{kind}.csv"])
            for kind in ("good", "bad")
        )
        assert (good.exit_code, bad.exit_code) == (0, 1), case
        assert "no errors, no warnings" in good.output
        assert "1 error" in bad.output
        assert f"{base}.bad.csv:{case['bad_line']}: error" in bad.output
        drawn = CliRunner().invoke(main, ["diagram", *chart, f"{base}.good.csv", "-f", "svg"])
        assert 'data-tone="lit"' in drawn.output


def test_an_automatic_transition_is_legal_by_name_and_a_warning_without():
    assert check(door(), "a,lock", "a,to_ajar", "a,close") == []
    assert check(door(), "a,shut,locked", "a,locked,ajar", header="id,from,to") == [
        (3, "automatic-move")
    ]
    assert check(door(), "a,locked", "a,ajar", header="id,state") == [(3, "automatic-move")]
    strict = door(auto_transitions=False)
    assert check(strict, "a,to_ajar") == [(2, "invalid-event")]
    assert check(strict, "a,ajar,locked", "b,ajar,ajar", header="id,from,to") == [
        (2, "illegal-transition"),
        (3, "illegal-transition"),
    ]


def test_a_declared_transition_that_is_named_like_an_automatic_one_is_no_warning():
    machine = door()
    machine.add_transition("to_shut", "locked", "shut")
    assert check(machine, "a,locked,shut", header="id,from,to") == []


def test_ignore_invalid_triggers_of_a_machine_or_of_one_state():
    assert check(door(ignore_invalid_triggers=True), "a,close", "a,open") == []
    machine = door()
    machine.states["locked"].ignore_invalid_triggers = True
    assert check(machine, "a,lock", "a,open", "b,close") == [(4, "invalid-event")]


def test_a_guard_may_refuse_unless_another_row_takes_its_opposite_and_none_is_called():
    def explode(*arguments):
        pytest.fail("the user's code ran")

    machine = door(before_state_change=explode, prepare_event=explode, finalize_event=explode)
    machine.add_transition("pick", "locked", "ajar", conditions=explode, after=explode)
    assert check(machine, "a,lock", "a,pick", "a,pick", "a,close") == []
    machine.add_transition("pick", "locked", "shut", unless=explode)
    assert check(machine, "a,lock", "a,pick", "a,pick") == [(4, "invalid-event")]


def test_names_that_differ_only_in_case_or_look_like_blanks_stay_apart():
    rows = [["go", "none", "a"], ["GO", "none", "A"], ["-", "A", "none"]]
    machine = Machine(None, ["none", "a", "A"], "none", rows, auto_transitions=False, name="node")
    assert check(machine, "x,GO", "x,-", "x,go", "x,-") == [(5, "invalid-event")]
    assert check(machine, "x,A,none", "y,a,none", header="id,from,to") == [
        (3, "illegal-transition")
    ]


def test_an_enum_may_be_logged_by_name_value_or_repr():
    stage = Enum("Stage", {"RAW": "r", "DONE": 2})
    machine = Machine(
        None, stage, stage.RAW, [["cook", stage.RAW, stage.DONE]], auto_transitions=False
    )
    rows = ["a,RAW,DONE", "b,r,2", "c,Stage.RAW,<Stage.DONE: 2>", "d,2,r"]
    assert check(machine, *rows, header="id,from,to") == [(5, "illegal-transition")]


def test_nested_states_may_be_logged_as_lists_labels_or_parents():
    regions = [
        {"name": name, "initial": "todo", "children": ["todo", "done"]} for name in ("text", "art")
    ]
    rows = [
        ["begin", "idea", "work"],
        ["write", "work_text_todo", "work_text_done"],
        ["drop", "work", "bin"],
    ]
    states = ["idea", {"name": "work", "parallel": regions}, "bin"]
    machine = HierarchicalMachine(None, states, "idea", rows, auto_transitions=False)
    both = ["work_text_todo", "work_art_todo"]
    moves = [
        ("idea", both),
        (both, "work_text_done|work_art_todo"),
        ("work", "bin"),
        ("bin", "text"),
    ]
    lines = (json.dumps({"id": 1, "from": source, "to": target}) for source, target in moves)
    Path("log.jsonl").write_text("\n".join(lines))
    assert [each.line for each in replay("log.jsonl", charts=[machine]).findings] == [4]


def test_a_column_called_machine_may_name_a_host():
    Path("log.csv").write_text("id,event,machine\na,open,w1\n")
    assert replay("log.csv", charts=[door(name="door")], machine="door").transitions["door"] == 1


def random_machine(dice, model):
    def child(name):
        return {
            "name": name,
            "initial": "x",
            "children": ["x", "y"],
            "transitions": [["e0", "x", "y"]],
        }

    nested = dice.random() < 0.6
    states = ["a", "b", child("c"), {"name": "d", "parallel": [child("p"), child("q")]}]
    names = ["a", "b", "c", "d", *(["c_x", "c_y", "d_p_x", "d_p_y", "d_q_y"] if nested else [])]
    rows = [
        {
            "trigger": f"e{dice.randrange(4)}",
            "source": dice.choice([*names, "*", names[:2]]),
            "dest": dice.choice([*names, "=", None]),
        }
        for _ in range(9)
    ]
    kind = HierarchicalMachine if nested else Machine
    return kind(
        model,
        states if nested else names,
        dice.choice("acd"),
        rows,
        auto_transitions=dice.random() < 0.3,
    )


@pytest.mark.parametrize("seed", range(40))
def test_replay_refuses_just_what_the_machine_itself_refused(seed):
    dice, model = random.Random(seed), SimpleNamespace(id="m")
    machine = random_machine(dice, model)
    Recorder(machine, "recorded.jsonl")
    rows, refused = [], []
    for line in range(2, 42):
        rows.append(f"m,{(event := dice.choice(list(machine.events)))}")
        refused.append((line, "invalid-event"))
        with suppress(MachineError, ValueError):  # nested lists of parallel states raise the latter
            model.trigger(event)
            refused.pop()
    assert check(machine, *rows) == refused
    if len(refused) < len(rows):
        assert replay("recorded.jsonl", charts=[machine]).findings == ()


@pytest.mark.parametrize("kind", [Machine, HierarchicalMachine])
@pytest.mark.parametrize(
    ("second", "answers", "end"),
    [("conditions", [False, True], "backup"), ("unless", [False, True], "down")],
)
def test_a_guard_may_answer_differently_each_time(kind, second, answers, end):
    model = SimpleNamespace(id="m", reaches=iter(answers).__next__)
    states = ["idle", "primary", "backup", "down", "other"]
    machine = kind(model, states, "idle", auto_transitions=False)
    machine.add_transition("connect", "idle", "primary", conditions="reaches")
    machine.add_transition("connect", "idle", "backup", **{second: "reaches"})
    machine.add_transition("connect", "idle", "down")
    Recorder(machine, "log.jsonl")
    model.connect()
    assert (model.state, replay("log.jsonl", charts=[machine]).findings) == (end, ())
    assert len(check(machine, "m,idle,connect,other", header="id,from,event,to")) == 1


@pytest.mark.parametrize("initial", [["a_1", "b_1"], ["p_a_1", "p_b_1"]], ids=str)
def test_a_list_as_the_initial_state_makes_parallel_regions(initial):
    states = [{"name": name, "children": ["1", "2"], "initial": "1"} for name in "ab"]
    a, b = (name.removesuffix("_1") for name in initial)
    rows = [["n", f"{a}_1", f"{a}_2"], ["m", f"{b}_1", f"{b}_2"], ["stop", f"{b}_2", "off"]]
    states = [*states, {"name": "p", "children": states}, "off"]
    machine = HierarchicalMachine(states=states, initial=initial, transitions=rows)
    Recorder(machine, "log.jsonl")
    machine.n(), machine.m(), machine.stop()
    result = replay("log.jsonl", charts=[machine])
    assert (result.findings, sum(result.transitions.values())) == ((), 3)
    assert len(check(machine, f"x,{a}_2+{b}_1,n,{a}_1+{b}_1", header="id,from,event,to")) == 1


@pytest.mark.parametrize(
    ("initial", "target", "end"),
    [
        (["a", "b"], "a_2", ["a_2", "b"]),  # the library enters no child of a listed state
        (["a", "b"], "off", ["a", "b", "off"]),
        (["a"], "a_2", "a_2"),
        ("p", "p_c", ["p_a_1", "p_b_1", "p_c"]),
        ("off", "p_c", "p_c"),
    ],
    ids=str,
)
def test_a_move_may_add_a_region_or_leave_some_out(initial, target, end):
    regions = [{"name": name, "children": ["1", "2"], "initial": "1"} for name in "ab"]
    states = [*regions, {"name": "p", "children": [*regions, "c"], "initial": ["a", "b"]}, "off"]
    rows = [["go", ["a", "p_a", "off"], target]]
    machine = HierarchicalMachine(states=states, initial=initial, transitions=rows)
    Recorder(machine, "log.jsonl")
    machine.go()
    assert (machine.state, replay("log.jsonl", charts=[machine]).findings) == (end, ())
    assert check(machine, f"x,go,{target}", header="id,event,to") == []
    assert len(check(machine, "x,go,a_1+a_2", header="id,event,to")) == 1
