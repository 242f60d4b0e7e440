"""A stock machine from its JSON or YAML markup. Its models and callbacks are never imported."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from transitions import Machine
from transitions.core import listify
from transitions.extensions.nesting import HierarchicalMachine, NestedState

from yarnsm.machine.validation import ChartError

_MOST_ITEMS = 200_000
_NESTING = ("children", "states", "parallel")
_TRANSITION = ("trigger", "source", "dest", "conditions", "unless")


class _TimedState(NestedState):
    def __init__(self, name: str, timeout: object = 0, on_timeout: object = None, **rest: Any):
        super().__init__(name, **rest)
        self.timeout, self.on_timeout = timeout, on_timeout


class _FlatMachine(Machine):
    state_cls = _TimedState


class _NestedMachine(HierarchicalMachine):
    state_cls = _TimedState


def read_markup(path: Path) -> object:
    """Return the contents of a JSON or YAML file."""
    import yaml  # slow to import, and few need it

    class Loader(yaml.SafeLoader):
        """Leaves `on`, `off`, `yes`, `no` and numbers as text, since they may be names."""

    for kind in ("bool", "int", "float", "timestamp", "value"):
        Loader.add_constructor(f"tag:yaml.org,2002:{kind}", lambda _, node: node.value)
    try:
        data = path.read_bytes()
        return json.loads(data) if path.suffix.lower() == ".json" else yaml.load(data, Loader)
    except OSError as error:
        raise ChartError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise ChartError(f"{path} can't be read: {' '.join(str(error).split())}") from error


def from_markup(markup: object) -> Machine:
    """Build the machine that markup describes, as `MarkupMachine` would."""
    if not isinstance(markup, Mapping) or not markup.get("states"):
        raise ChartError("a machine's markup is an object with 'states' and 'transitions'")
    _check_size(markup)
    try:
        states = [_state(state) for state in listify(markup["states"])]
        nested = any(key in state for state in states for key in _NESTING)
        return (_NestedMachine if nested else _FlatMachine)(
            None,
            states,
            _names(markup.get("initial")),
            [_transition(each) for each in listify(markup.get("transitions"))],
            auto_transitions=bool(_flag(markup.get("auto_transitions", True))),
            ordered_transitions=bool(_flag(markup.get("ordered_transitions"))),
            ignore_invalid_triggers=_flag(markup.get("ignore_invalid_triggers")),
            name=_names(markup.get("name")),
            model_attribute=markup.get("model_attribute", "state"),
        )
    except (TypeError, ValueError, LookupError, AttributeError, RecursionError) as error:
        raise ChartError(f"this is not a machine's markup: {error}") from error


def _state(markup: Any) -> dict[str, Any]:
    if not isinstance(markup, Mapping):
        markup = {"name": markup}
    if not isinstance(markup.get("name"), str | int):
        raise ValueError(f"a state has no name: {markup!r:.100}")
    state = {key: _names(markup[key]) for key in ("name", "initial", "on_timeout") if key in markup}
    state |= {k: _flag(markup[k]) for k in ("final", "ignore_invalid_triggers") if k in markup}
    state |= {k: [_state(each) for each in listify(markup[k])] for k in _NESTING if markup.get(k)}
    if markup.get("transitions"):
        state["transitions"] = [_transition(each) for each in listify(markup["transitions"])]
    return state | {key: markup[key] for key in ("timeout", "remap") if key in markup}


def _transition(markup: Any) -> dict[str, Any]:
    given = dict(zip(_TRANSITION, markup, strict=False)) if isinstance(markup, list) else markup
    if not isinstance(given, Mapping) or None in (given.get("trigger"), given.get("source")):
        raise ValueError(f"a transition needs a trigger and a source: {markup!r:.100}")
    if strays := given.keys() & {"to", "target", "destination"}:  # else it would be internal
        raise ValueError(f"a transition's target is called dest, not {min(strays)}")
    return {key: _names(given.get(key)) for key in _TRANSITION}


def _names(value: object) -> Any:
    if isinstance(value, list):
        return [_names(each) for each in value]
    return None if value is None else str(value)


def _flag(value: object) -> bool | None:
    return None if value is None else str(value).lower() in ("true", "yes", "on", "1")


def _check_size(markup: object) -> None:
    """Refuse markup that is too large: a few YAML aliases can stand for billions of items."""
    items = [markup]
    for item in items:
        if isinstance(item, Mapping | list):
            items += item.values() if isinstance(item, Mapping) else item
        if len(items) > _MOST_ITEMS:
            raise ChartError(f"the markup has more than {_MOST_ITEMS:,} items")
