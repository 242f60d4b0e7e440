"""Cuts a scenario down to the steps that a difference needs."""

from attrs import evolve


def shrink(scenario, still_differs):
    """Drop ever smaller runs of steps, until no single step can go."""
    steps = scenario.steps
    size = max(len(steps) // 2, 1)
    while True:
        before = len(steps)
        for start in reversed(range(0, len(steps), size)):
            fewer = steps[:start] + steps[start + size :]
            if still_differs(evolve(scenario, steps=fewer)):
                steps = fewer
        if size == 1 and len(steps) == before:
            return evolve(scenario, steps=steps)
        size = max(size // 2, 1)
