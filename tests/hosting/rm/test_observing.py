import asyncio
import typing

import attrs
import pytest

from tests.hosting.rm.rig import Rig
from yarnsm import MemoryHost, ResourceManager, app, attempt
from yarnsm.hosting import FifoScheduler, LimitError, MemoryStore, StoppedError
from yarnsm.hosting.arguments import SubmissionFields
from yarnsm.records import ApplicationSubmissionContext


def test_an_observer_can_unsubscribe_even_as_it_runs():
    host, seen = MemoryHost(), []

    def once(entity, step):
        seen.append(step.target)
        host.engine.unsubscribe(once)

    host.engine.on_step(once)
    host.engine.on_enter(app.State.ACCEPTED, once)
    host.engine.on_enter(app.State.ACCEPTED, lambda entity, step: seen.append("other"))
    host.submit("job")
    assert seen == ["NEW_SAVING", "other"]


@pytest.mark.parametrize("where", ["on the loop", "from a thread", "with no loop"])
def test_an_async_observer_runs(where):
    rm, seen = ResourceManager(), []

    async def observe(entity, step):
        await asyncio.sleep(0)
        seen.append(step.target)

    async def main():
        rm.engine.on_step(observe)
        rm.submit("job") if where == "on the loop" else await asyncio.to_thread(rm.submit, "job")
        for _ in range(5):
            await asyncio.sleep(0)

    if where == "with no loop":
        rm.engine.on_step(observe)
        rm.submit("job")
    else:
        asyncio.run(main())
    assert seen == ["NEW_SAVING", "SUBMITTED", "ACCEPTED", "SUBMITTED", "SCHEDULED"]


def test_a_stream_gives_every_change_from_its_creation_until_the_close():
    async def main():
        stream = (rm := ResourceManager()).transitions()
        work = asyncio.create_task(asyncio.to_thread(lambda: (rm.submit("job"), rm.close())))
        steps = [step.target async for step in stream if step.machine == "app"]
        await work
        return steps

    assert asyncio.run(main()) == ["NEW_SAVING", "SUBMITTED", "ACCEPTED"]


def test_a_stream_that_nobody_reads_is_bounded_and_says_so(monkeypatch):
    async def read(stream):
        return [step async for step in stream]

    monkeypatch.setattr("yarnsm.hosting.waiting._MOST_UNREAD", 2)
    stream = (rm := ResourceManager()).transitions()
    rm.submit("job")
    with pytest.raises(LimitError, match="fell 2 transitions behind"):
        asyncio.run(read(stream))


def test_send_tells_the_outcome_and_would_take_asks_the_guards():
    rm = Rig().rm
    job = rm.engine.apps[rm.submit("job", max_app_attempts=2)]
    assert rm.engine.would_take(job)[app.AttemptFailed] == "ACCEPTED"
    rm.send(attempt.Fail(job.current_attempt.id))
    assert rm.engine.would_take(job)[app.AttemptFailed] == "FINAL_SAVING"
    outcomes = [rm.send(event(job.id)) for event in (app.Start, app.Kill, app.Kill)]
    assert outcomes == ["invalid", "handled", "ignored"]


def test_submits_keywords_are_the_contexts_fields():
    hints = typing.get_type_hints(ApplicationSubmissionContext)
    fields = attrs.fields_dict(ApplicationSubmissionContext).keys() - {
        "application_id",
        "unknown_fields",
    }
    assert typing.get_type_hints(SubmissionFields) == {name: hints[name] for name in fields}


def test_recovery_counts_as_no_transition():
    with ResourceManager(store=(store := MemoryStore())) as rm:
        rm.submit("rejected", queue="nope")
        rm.submit("live", unmanaged_am=True)
    metrics = ResourceManager(store=store).metrics()
    assert (metrics.entered, metrics.current[("app", "FAILED")]) == ({}, 1)


def interrupt(*arguments):
    raise KeyboardInterrupt


@pytest.mark.parametrize("where", ["scheduler", "observer", "store"])
def test_an_interrupt_stops_the_host_and_a_new_one_goes_on(where, monkeypatch):
    rm = ResourceManager(store=(store := MemoryStore()))
    rm.submit("before")
    with monkeypatch.context() as patch:
        if where == "observer":
            rm.engine.on_enter(app.State.SUBMITTED, interrupt)
        else:
            patch.setattr(
                *((store, "write") if where == "store" else (FifoScheduler, "admit")), interrupt
            )
        with pytest.raises(KeyboardInterrupt):
            rm.submit("during")
    with pytest.raises(StoppedError, match="KeyboardInterrupt cut an earlier call short"):
        rm.tick()
    rm.close()
    states = [job.state for job in ResourceManager(store=store).engine.apps.values()]
    assert states == ["ACCEPTED"] * (1 if where == "store" else 2)


def test_an_interrupt_between_calls_stops_nothing():
    def submit_and_interrupt():
        with rm.locked():
            interrupt(rm.submit("job"))

    rm = ResourceManager()
    with pytest.raises(KeyboardInterrupt):
        submit_and_interrupt()
    assert [rm.report(id).state for id in rm.engine.apps] == ["ACCEPTED"]
