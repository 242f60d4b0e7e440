"""Drive the bare engine: you supply the time, the ids, and the answer to every effect."""

from yarnsm import Engine, app, attempt, container, effects, node, reports
from yarnsm.records import (
    ApplicationId,
    ApplicationSubmissionContext,
    Container,
    ContainerId,
    ContainerStatus,
    FinalApplicationStatus,
    NodeId,
    Resource,
    Submitter,
)

engine = Engine()
engine.on_step(lambda entity, step: step.target is not step.source and print(step))


def send(event, now):
    for effect in engine.send(event, now):
        if isinstance(effect, effects.Request) and effect.reply:  # saved, accepted, launched
            send(effect.reply, now)


worker, size = NodeId("worker1", 8041), Resource(1024, 1)
send(node.Create(worker, Resource(8192, 8)), now=1000)
send(node.Started(worker), now=1000)

app_id = ApplicationId(1_700_000_000_000, 1)
context = ApplicationSubmissionContext(app_id, "word-count", resource=size)
send(app.Create(app_id, context, Submitter("alice")), now=2000)
send(app.Start(app_id), now=2000)

attempt_id = engine.apps[app_id].current_attempt.id
master = ContainerId.of(attempt_id, 1)
send(container.Create(Container(master, worker, size)), now=3000)
send(container.Start(master), now=3000)
send(container.Launched(master), now=4000)
send(attempt.Registered(attempt_id, "worker1", 7077), now=5000)
send(attempt.Unregistered(attempt_id, FinalApplicationStatus.SUCCEEDED), now=62_000)
send(container.Finished(master, ContainerStatus(exit_status=0)), now=63_000)

print(reports.to_text(reports.application_report(engine.apps[app_id], engine)))
