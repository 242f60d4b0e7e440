"""What guards may see and actions may do."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeVar

from attrs import define

from yarnsm.lifecycles.inputs import UnknownEntityError
from yarnsm.lifecycles.running_sum import RunningSum, sums_used
from yarnsm.records import Resource

if TYPE_CHECKING:
    from yarnsm.lifecycles.app import App
    from yarnsm.lifecycles.attempt import Attempt
    from yarnsm.lifecycles.container import RMContainer
    from yarnsm.lifecycles.effects import Effect, Request
    from yarnsm.lifecycles.inputs import Input
    from yarnsm.lifecycles.nm_app import NMApp
    from yarnsm.lifecycles.nm_container import NMContainer
    from yarnsm.lifecycles.node import Node
    from yarnsm.lifecycles.settings import Settings
    from yarnsm.machine import Chart, Entity
    from yarnsm.records import ApplicationAttemptId, ApplicationId, ContainerId, NodeId

E = TypeVar("E")


@sums_used
@define
class Totals:
    """Sums over the nodes that can be scheduled on."""

    nodes: int = 0
    capacity: Resource = Resource()
    used: Resource = Resource()
    _used: ClassVar[RunningSum]


class View(Protocol):
    """The time, the settings and the entities, to read only. An Engine is one too."""

    @property
    def now(self) -> int: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def totals(self) -> Totals: ...
    @property
    def apps(self) -> Mapping[ApplicationId, App]: ...
    @property
    def attempts(self) -> Mapping[ApplicationAttemptId, Attempt]: ...
    @property
    def containers(self) -> Mapping[ContainerId, RMContainer]: ...
    @property
    def nodes(self) -> Mapping[NodeId, Node]: ...
    @property
    def nm_containers(self) -> Mapping[ContainerId, NMContainer]: ...
    @property
    def nm_apps(self) -> Mapping[ApplicationId, NMApp]: ...


class Context:
    """A View through which an action also raises events and emits effects."""

    def __init__(
        self, settings: Settings, charts: Mapping[str, Chart[Any, Any]] = MappingProxyType({})
    ) -> None:
        self.now = 0
        self.settings = settings
        self.charts = charts
        self.totals = Totals()
        self.apps: dict[ApplicationId, App] = {}
        self.attempts: dict[ApplicationAttemptId, Attempt] = {}
        self.containers: dict[ContainerId, RMContainer] = {}
        self.nodes: dict[NodeId, Node] = {}
        self.nm_containers: dict[ContainerId, NMContainer] = {}
        self.nm_apps: dict[ApplicationId, NMApp] = {}
        self.entities: dict[str, dict[Any, Any]] = {
            **{name: {} for name in charts},
            "app": self.apps,
            "attempt": self.attempts,
            "container": self.containers,
            "node": self.nodes,
            "nm-container": self.nm_containers,
            "nm-app": self.nm_apps,
        }
        # In order of completion, which is the order of eviction.
        self.completed_apps: deque[ApplicationId] = deque()
        self.completed_containers: deque[ContainerId] = deque()
        self._departed_nodes: dict[NodeId, None] = {}
        self.queue: deque[Input] = deque()
        self.effects: list[Effect] = []
        self.initial_states: dict[str, tuple[Any, Any]] = {
            name: (chart.initial, chart.shows(chart.initial)) for name, chart in charts.items()
        }

    def send(self, input: Input) -> None:
        """Queue an event, to be handled after this one and those already queued."""
        self.queue.append(input)

    def emit(self, effect: Effect) -> None:
        """Ask the host for something, such as a timer."""
        self.effects.append(effect)

    def ask(self, entity: Entity, request: Request) -> None:
        """Emit an effect whose answer the entity waits for."""
        entity.awaiting += (request,)
        self.effects.append(request)

    def add(self, entity: Entity) -> None:
        """Put a new entity in its chart's initial state."""
        entity.state, entity.public_state = self.initial_states[entity.machine]
        entity.entered_at = self.now
        self.entities[entity.machine][entity.id] = entity


def require(entities: Mapping[Any, E], machine: str, id: Hashable) -> E:
    try:
        return entities[id]
    except KeyError:
        raise UnknownEntityError(machine, id) from None
