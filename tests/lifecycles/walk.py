"""A seeded random walk: plausible inputs in any order, whether or not they make sense."""

import random
from contextlib import suppress

import attrs

from yarnsm import RefusedError, Settings, app, container, nm_app, nm_container, node
from yarnsm import records as r
from yarnsm.records.shapes import fields_of

SETTINGS = Settings(
    max_attempts=2,
    global_max_attempts=3,
    log_aggregation=True,
    master_blacklisting=True,
    max_completed_applications=1,
    max_completed_containers=4,
)
SIZES = [r.Resource(1024, 1), r.Resource(2048, 2), r.Resource(512, 4)]
FILES = [r.LocalResource(r.URL(file="/jar"))] * 9 + [r.LocalResource()]
NODES = [r.NodeId("a", 1), r.NodeId("b", 1)]
ENDINGS = [None, None, None, "FINISHED", "FAILED", "KILLED"]


class Walk:
    def __init__(self, engine, seed, focus=None, wanted=()):
        """It favours the machine `focus`, and the (machine, state, event) triples in `wanted`."""
        self.wanted = wanted
        self.engine, self.random, self.now, self.made = engine, random.Random(seed), 1000, 0
        self.pick = self.random.choice
        self.machines = [*engine.charts, "attempt", "nm-container", *[focus] * 12 * bool(focus)]

    def step(self):
        """Send one input, or handle one queued event."""
        self.now += self.pick([0, 1, 700])
        if self.engine.queued and self.random.random() < 0.7:
            return self.engine.step()
        with suppress(RefusedError):
            return self.engine.send(self.next_input(), self.now, settle=self.random.random() < 0.7)
        return []

    def next_input(self):
        machine = self.pick(self.machines)
        entities = list(getattr(self.engine, machine.replace("-", "_") + "s").values())[-2:]
        if not entities or self.random.random() < 0.07:
            return self.creation(machine)
        entity, chart = self.pick(entities), self.engine.charts[machine]
        due = [e for e in chart.events if (machine, entity.state, e.name) in self.wanted]
        if due and self.random.random() < 0.5:
            return self.build(self.pick(due), entity)
        if entity.state in chart.table.final_states and self.random.random() < 0.3:
            return self.creation(machine)
        if self.random.random() < 0.05:
            return self.build(self.pick([*chart.events, *UPDATES[machine]]), entity)
        if entity.awaiting and entity.awaiting[0].reply and self.random.random() < 0.4:
            return entity.awaiting[0].reply
        if machine == "attempt" and entity.state == "SCHEDULED" and self.random.random() < 0.6:
            unstarted = [c for c in entity.app.containers.values() if c.state == "NEW"]
            return container.Start(unstarted[-1].id) if unstarted else self.creation("container")
        if machine == "nm-container" and entity.state == "RUNNING" and self.random.random() < 0.5:
            return self.build(self.pick(UPGRADES), entity)
        accepted = chart.accepts(entity.state)
        # Most events end their entity; without this bias the deep states are seldom reached.
        weights = [
            1 if "KILL" in e.name or "FAIL" in e.name or "REJ" in e.name else 4 for e in accepted
        ]
        return self.build(self.random.choices(accepted, weights)[0], entity)

    def creation(self, machine):
        self.made += 1
        if machine == "node" or not self.engine.nodes:
            return node.Create(self.pick(NODES), r.Resource(8192, 8))
        if machine in ("app", "attempt") or not self.engine.attempts:
            app_id = r.ApplicationId(1, self.made)
            return app.Create(app_id, self.context(app_id), r.Submitter("alice"))
        attempt_id = self.pick(list(self.engine.attempts)[-2:])
        if machine == "nm-app":
            return nm_app.Create(attempt_id.application_id)
        kind = self.pick([None, None, r.ExecutionType.OPPORTUNISTIC])
        container_id = r.ContainerId.of(attempt_id, self.made)
        granted = r.Container(container_id, self.pick(NODES), self.pick(SIZES), execution_type=kind)
        if machine == "container":
            return container.Create(granted)
        status = self.pick([*["REQUESTED"] * 9, *nm_container.RecoveredStatus])
        recovered = nm_container.Recovered(
            nm_container.RecoveredStatus(status), self.random.random() < 0.1
        )
        return nm_container.Create(granted, self.launch_context(), recovered)

    def context(self, app_id):
        return r.ApplicationSubmissionContext(
            app_id,
            resource=SIZES[0],
            unmanaged_am=self.random.random() < 0.25,
            max_app_attempts=self.pick([0, 1, 3]),
            attempt_failures_validity_interval=self.pick([None, 2000]),
            keep_containers_across_application_attempts=self.pick([True, False]),
            application_timeouts=self.pick([{}, {r.ApplicationTimeoutType.LIFETIME: 60}]),
        )

    def launch_context(self):
        retry = r.ContainerRetryContext(self.pick(list(r.ContainerRetryPolicy)), [1], 1)
        files = {link: self.pick(FILES) for link in self.pick(["", "", "x", "xy"])}
        return r.ContainerLaunchContext(["true"], {}, files, retry)

    def build(self, cls, entity):
        names = [field.name for field in fields_of(cls)][1:]
        return cls(entity.id, **{name: self.value(name, entity) for name in names})

    def value(self, name, entity):
        pick, engine = self.pick, self.engine
        master = getattr(entity, "master_container", None)
        known = [*list(engine.containers)[-3:], *list(engine.nm_containers)[-3:]]
        container_id = pick(known or [r.ContainerId.parse("container_1_9999_01_000001")])
        container_id = pick([container_id, master.id if master else container_id])
        app_id = container_id.application_id
        state = pick([r.ContainerState.C_RUNNING, r.ContainerState.C_COMPLETE])
        status = r.ContainerStatus(container_id, state, exit_status=pick([0, 1, -100, -102]))
        granted = r.Container(container_id, pick(NODES), pick(SIZES))
        log_report = r.LogAggregationReport(app_id, pick(list(r.LogAggregationStatus)), "text")
        health = r.NodeHealthStatus(self.random.random() < 0.7)
        makers = {
            "status": lambda: (
                r.NodeStatus(None, 0, [status], health, increased_containers=pick([[], [granted]]))
                if entity.machine == "node"
                else status
            ),
            "stored": lambda: self.stored(entity),
            "attempts": lambda: [
                self.stored_attempt(entity.id, n) for n in pick([[], [1], [2, 3]])
            ],
            "report": lambda: (
                log_report if entity.machine == "app" else r.NMContainerStatus(entity.id, state)
            ),
            "containers": lambda: [r.NMContainerStatus(container_id, state, SIZES[0])],
            "launch_context": lambda: pick([None, self.launch_context(), self.launch_context()]),
            "allocation": lambda: attrs.evolve(entity.allocation, resource=pick(SIZES)),
        }
        if name in makers:
            return makers[name]()
        choices = {
            "node_id": NODES,
            "app_id": [app_id],
            "container_id": [container_id],
            "container_ids": [[container_id]],
            "container": [granted],
            "running_apps": [[], [app_id]],
            "log_reports": [[], [log_report]],
            "request": [
                r.SignalContainerRequest(container_id, r.SignalContainerCommand.GRACEFUL_SHUTDOWN)
            ],
            "update": list(r.NodeUpdateType),
            "update_type": list(r.ContainerUpdateType),
            "final_status": list(r.FinalApplicationStatus),
            "exit_status": [1, 2, 143, -102],
            "link": ["x", "y"],
            "resources": [{"y": FILES[0]}],
            "progress": [0.5, 7.0],
            "timeout": [None, -1, 5],
            **dict.fromkeys(["resource", "capability"], SIZES),
            **dict.fromkeys(["only_acquired", "increased", "auto_commit"], (True, False)),
            **dict.fromkeys(["rpc_port", "http_port", "priority", "deadline"], (1,)),
        }
        return pick(choices.get(name, ["text"]))

    def stored(self, entity):
        if entity.machine == "attempt":
            return self.stored_attempt(entity.app.id, entity.id.attempt_id)
        ending = self.pick(ENDINGS)
        return entity.to_stored(ending and r.YarnApplicationState(ending))

    def stored_attempt(self, app_id, number):
        ending = self.pick(ENDINGS)
        attempt_id = r.ApplicationAttemptId(app_id, number)
        master = r.Container(r.ContainerId.of(attempt_id, 0), NODES[0], SIZES[0])
        return r.StoredAttempt(
            attempt_id, 1, master, ending and r.YarnApplicationAttemptState(ending)
        )


UPGRADES = [
    nm_container.ReinitializeContainer,
    nm_container.AddResources,
    nm_container.RollbackReinit,
]
UPDATES = {
    "app": [app.Move, app.SetPriority, app.SetDeadline, app.NoteLogAggregation, app.Evict],
    "attempt": [],
    "container": [container.Resize, container.RollBackIncrease, container.Unreserve],
    "node": [node.DeliverOrders, node.Supersede],
    "nm-container": [nm_container.AddResources, nm_container.Relaunch, nm_container.Forget],
    "nm-app": [nm_app.Forget],
}
