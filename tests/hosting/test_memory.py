"""What programs rely on when they set a MemoryHost's attributes, or subclass it."""

from yarnsm import MemoryHost, app, effects

LONG = 10**7


def test_held_may_be_replaced():
    host = MemoryHost(hold=[effects.SaveApplication])
    host.submit("first")
    host.held = mine = []
    second = host.submit("second")
    host.send(mine.pop().reply)
    assert (host.held, second.state) == ([], "ACCEPTED")


def test_setting_the_time_fires_no_timer_until_advance():
    host = MemoryHost(now=0)
    worker = host.add_node()
    host.now += LONG
    assert (host.submit("job").submit_time, worker.state) == (LONG, "RUNNING")
    host.advance(0)
    assert (worker.state, worker.entered_at, host.now) == ("LOST", 600_000, LONG)


def test_timers_pass_through_an_overridden_send():
    class Watched(MemoryHost):
        def send(self, input):
            seen.append((self.now, input.name))
            return super().send(input)

    seen = []
    host = Watched(now=0)
    host.add_node()
    host.advance(LONG)
    assert seen[2:] == [(600_000, "EXPIRE")]


def test_an_observer_may_advance():
    host = MemoryHost(now=0)
    worker, job = host.add_node(), host.submit("job")
    host.engine.on_enter(app.State.KILLING, lambda entity, step: host.advance(LONG))
    host.send(app.Kill(job.id))
    assert (worker.state, job.state, job.finish_time, host.now) == ("LOST", "KILLED", LONG, LONG)
