import random

import pytest

from yarnsm.hosting.timers import Timers
from yarnsm.lifecycles.effects import StartTimer, StopTimer


@pytest.mark.parametrize("seed", range(20))
def test_timers_fire_as_a_plain_table_of_deadlines_says(seed):
    choose, timers, table, now = random.Random(seed), Timers(), {}, 0
    for step in range(1500):
        key = name, id = choose.choice("ab"), choose.randrange(60)
        match choose.choice(["start", "start", "restart", "stop", "stop", "wait"]):
            case "start":
                timer = StartTimer(id, name, choose.choice([0, 3, 40, 5000]), step)
                timers.start(timer, now)
                table[key] = now + timer.after, timer
            case "restart":
                timers.restart(name, id, now)
                if key in table:
                    table[key] = now + table[key][1].after, table[key][1]
            case "stop":
                timers.stop(StopTimer(id, name))
                table.pop(key, None)
            case "wait":
                now += choose.randrange(4)
                while fired := timers.pop_due(now):
                    assert fired[0] == min(due for due, _ in table.values())
                    assert table.pop((fired[1].timer, fired[1].id)) == fired
                assert all(due > now for due, _ in table.values())
        assert (len(timers), key in timers) == (len(table), key in table)
    assert timers.next_due() == min(due for due, _ in table.values())


def test_nothing_is_kept_of_timers_with_ever_new_names():
    timers = Timers()
    for number in range(500):
        timers.start(StartTimer(1, f"fires {number}", 0, None), number)
        timers.start(StartTimer(1, f"stops {number}", 10**6, None), number)
        timers.stop(StopTimer(1, f"stops {number}"))
        assert timers.pop_due(number)[1].timer == f"fires {number}"
    assert (timers.next_due(), timers._live) == (None, {})
