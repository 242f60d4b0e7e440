"""Events fired on the container chart, beside other Python state machines."""

from __future__ import annotations

import gc
from collections import Counter
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

from benchmarks import contenders
from benchmarks.contenders import LIVES, Action, Ready
from benchmarks.errors import MissingError, check
from benchmarks.figures import Figure, Results, ratios
from benchmarks.measuring import in_turns, timed

SetUp = Callable[[int, Action], Ready]

# For each ten lives: how they end, how many events they have, and how many of those have an action.
_ENDINGS, _EVENTS, _ACTIONS = {"COMPLETED": 7, "KILLED": 1, "RELEASED": 1, "EXPIRED": 1}, 40, 39

# Each peer's most entities, and the lead that is wanted over it. With 100,000, the last two would
# need gigabytes or minutes. Having fewer only helps them.
_PEERS: dict[str, tuple[SetUp, int, int]] = {
    "transitions": (contenders.stock_transitions, 100_000, 10),
    "automat": (contenders.automat, 100_000, 1),
    "python-statemachine": (contenders.python_statemachine, 1_000, 1),
    "sismic": (contenders.sismic, 2_000, 1),
}


def run(quick: bool) -> Results:
    scale, peers, missing = 50 if quick else 1, {}, []
    for name, (set_up, _, _) in _PEERS.items():
        try:
            check_actions(set_up)
            peers[name] = f"{name} {version(name)}"
        except MissingError as error:
            missing.append(str(error))
    check_actions(contenders.yarnsm_chart)
    entrants: dict[str, tuple[SetUp, int]] = {
        "yarnsm": (contenders.yarnsm_chart, 100_000),
        **{label: _PEERS[name][:2] for name, label in peers.items()},
        "a bare dict": (contenders.bare_dict, 100_000),
        "the full Engine": (contenders.yarnsm_engine, 100_000),
    }
    yield (
        "Four events for each entity, with empty actions. Ours includes making each event. The "
        "full Engine runs the real actions, and the events that they raise are not counted."
    )
    samplers = {name: partial(rate, set_up, n // scale) for name, (set_up, n) in entrants.items()}
    rates = in_turns(samplers, 3)
    for name, (_, count) in entrants.items():
        yield Figure(f"{name}, {count // scale:,} entities", rates[name], "events/s")
    for name, label in peers.items():
        lead = ratios(rates["yarnsm"], rates[label])
        yield Figure(f"our rate / {name}'s", lead, "x", at_least=_PEERS[name][2])
    if stock := peers.get("transitions"):
        lead = ratios(rates["the full Engine"], rates[stock])
        yield Figure("the full Engine's rate / transitions's", lead, "x")
    yield Figure("our rate / a bare dict's", ratios(rates["yarnsm"], rates["a bare dict"]), "x")
    if missing:
        raise MissingError("; ".join(missing))


def rate(set_up: SetUp, count: int) -> float:
    ready, tens = set_up(count, _do_nothing), count // len(LIVES)
    gc.collect()
    seconds, _ = timed(ready.fire)
    endings = {state: n * tens for state, n in _ENDINGS.items()}
    check(f"final states in {set_up.__name__}", Counter(ready.states()), endings)
    return _EVENTS * tens / seconds


def check_actions(set_up: SetUp) -> None:
    calls: list[None] = []
    set_up(len(LIVES), lambda *_: calls.append(None)).fire()
    check(f"actions run by {set_up.__name__}", len(calls), _ACTIONS)


def _do_nothing(*_: object) -> None:
    pass
