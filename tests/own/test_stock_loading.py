import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from transitions import Machine
from transitions.extensions import HierarchicalGraphMachine, LockedMachine
from transitions.extensions.markup import HierarchicalMarkupMachine
from transitions.extensions.states import Timeout, add_state_features

from yarnsm.cli import main
from yarnsm.machine import ChartError
from yarnsm.machine.stock import as_chart

LAMP = {"states": ["off", "on"], "initial": "off", "transitions": [["press", "off", "on"]]}
YAML = """\
initial: off
auto_transitions: no
states: [off, on]
transitions:
  - {trigger: press, source: off, dest: on, after: os.abort}
models: [{class-name: os.abort}]
"""


class Holder:
    def __init__(self, name):
        self.name, self.fsm = name, Machine(self, **LAMP)

    @property
    def broken(self):
        pytest.fail("a property ran")


class Sharer:
    machine = LockedMachine(None, **LAMP)


class Subclass(Machine):
    def __init__(self):
        super().__init__(**LAMP)


class Added:
    pass


def added():
    Machine(model := Added(), **LAMP)
    return model


@pytest.mark.parametrize(
    "source", [Machine(**LAMP), Holder, Holder("x"), Sharer, Sharer(), Subclass, added, LAMP]
)
def test_a_machine_is_found_in_any_form(source):
    assert as_chart(source).table.triples == {("off", "press", "on")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "text"), [("lamp.yaml", YAML), ("lamp.JSON", json.dumps(LAMP))])
def test_markup_keeps_on_and_off_as_names_and_imports_nothing(name, text, encoding):
    Path(name).write_text(text, encoding=encoding)
    Path("log.csv").write_text("id,event\na,press\na,press\n")
    result = CliRunner().invoke(main, ["replay", "--chart", name, "log.csv"])
    assert result.exit_code == 1
    assert "log.csv:3: error: a: press is invalid in on" in result.output
    assert ("to_on" in as_chart(Path(name)).events) == name.endswith("JSON")


def test_markup_that_the_library_wrote_gives_the_same_table():
    @add_state_features(Timeout)
    class Timed(HierarchicalMarkupMachine):
        pass

    inner = {"name": "p", "initial": "x", "children": ["x", {"name": "y", "final": True}]}
    states = [
        {"name": "a", "timeout": 5, "on_timeout": "go"},
        {"name": "b", "parallel": [inner, "q"]},
    ]
    rows = [["go", "a", "b", "ready", "tired"], ["stay", "b_p_x", None], ["end", "b_p_x", "b_p_y"]]
    machine = Timed(None, states, "a", rows, name="m")
    table = as_chart(machine).table
    assert as_chart(json.loads(json.dumps(machine.markup))).table == table
    assert (table.details[0].timeout, table.arcs[0].guard) == (
        "after 5 s: go",
        "ready and not tired",
    )


def test_a_graph_machine_is_read_without_drawing():
    machine = HierarchicalGraphMachine(**LAMP, graph_engine="mermaid")
    chart = as_chart(machine)
    assert [chart.targets(state, "press") for state in chart.initial] == [{"on"}]


def needs_a_name(name):
    return Machine(name=name.upper())


two = Added()
two.first, two.second = Machine(**LAMP), Machine(**LAMP)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (5, "this int is not a Chart or a transitions Machine"),
        (two, "several machines; name one of first, second"),
        (needs_a_name, r"needs_a_name\(name=None\) raised.*name an instance"),
        ({"transitions": []}, "an object with 'states'"),
        ({**LAMP, "transitions": [{"trigger": "x", "source": "on", "to": "off"}]}, "called dest"),
        ({**LAMP, "transitions": [{"source": "on"}]}, "needs a trigger"),
        (Path("missing.json"), "missing.json: No such file"),
    ],
)
def test_what_holds_no_machine_is_refused_with_the_reason(source, words):
    with pytest.raises(ChartError, match=words):
        as_chart(source)


def test_yaml_aliases_cannot_blow_up():
    lines = [f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 9)}]" for n in range(12)]
    Path("big.yaml").write_text("\n".join(["k0: &k0 [a]", *lines, "states: *k12"]))
    with pytest.raises(ChartError, match="more than 200,000 items"):
        as_chart(Path("big.yaml"))
