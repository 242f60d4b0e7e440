"""Short ways to bring an application to where a test begins."""

from yarnsm import attempt, container
from yarnsm.records import ContainerStatus


def worker(host):
    return next(iter(host.engine.nodes.values()), None) or host.add_node()


def run_master(host, job):
    master = host.allocate(job, worker(host))
    host.send(container.Launched(master.id))
    host.send(attempt.Registered(job.current_attempt.id, "worker", 7077, "http://worker/ui"))
    return master


def run_task(host, job):
    task = host.allocate(job, worker(host))
    host.send(container.Acquired(task.id))
    host.send(container.Launched(task.id))
    return task


def running(host, **context):
    job = host.submit("job", **context)
    return job, run_master(host, job)


def exits(host, ended, status, diagnostics=""):
    host.send(
        container.Finished(ended.id, ContainerStatus(exit_status=status, diagnostics=diagnostics))
    )


def answer_held(host):
    while host.held:
        host.send(host.held.pop(0).reply)


def path(entity):
    return [str(step.target) for step in entity.history]
