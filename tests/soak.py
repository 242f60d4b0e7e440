"""20,000 seeds of faults in the simulator, and 1,000 seeded points of SIGKILL.

Run as `make soak`, or as `make soak ARGS='capacity --seeds 40-79 --jobs 1'`.
"""

import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click

from tests.hosting import test_crashes as rm
from tests.hosting.nm import test_crashes as nm
from tests.jobs import test_crashes as jobs
from tests.simulation import configurations
from yarnsm._cores import usable_cores
from yarnsm.simulation import simulate

SECONDS_BETWEEN_REPORTS = 30


def fifo(seed):
    return simulate(seed=seed)


def simulated(run, seed):
    result = run(seed)
    counts = {
        "applications": sum(result.outcomes.values()),
        "faults": sum(result.faults.values()),
        "preemptions": sum(queue.preemptions for queue in result.queues.values()),
    }
    return counts, result.failure and str(result.failure)


def killed(file, words, points, seed):
    """Run the test that has these words in its name, with another seed."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["-q", "-k", words, f"--kill-seed={seed}", f"--basetemp={folder}"]
        done = subprocess.run(
            [sys.executable, "-m", "pytest", file, *options],
            cwd=Path(__file__).parents[1],
            env=os.environ | {"YARNSM_NO_SKIPS": "1"},
            capture_output=True,
            text=True,
        )
    return {"SIGKILL points": points}, done.returncode and done.stdout + done.stderr


# What each part does with a seed, and how many seeds it has.
PARTS = {
    "rm-kills": (partial(killed, rm.__file__, "is_lost", rm.POINTS), 300 // rm.POINTS),
    "nm-kills": (partial(killed, nm.__file__, "is_lost", nm.POINTS), 300 // nm.POINTS),
    "job-kills": (partial(killed, jobs.__file__, "file", jobs.POINTS), 400 // jobs.POINTS),
    "fifo": (partial(simulated, fifo), 14_000),
    "capacity": (partial(simulated, configurations.run), 6_000),
}

# Failures that follow from Hadoop's own policy, which docs/queues.md describes.
KNOWN = {("capacity", 5613): "every application ends"}


def attempt(run, seed):
    try:
        return run(seed)
    except Exception:
        return {}, traceback.format_exc()


def soak(pool, part, seeds):
    """Return the part's totals, and the commands that repeat its failures."""
    run, count = PARTS[part]
    seeds = seeds or range(count)
    totals, repeats, reported = Counter(), [], time.monotonic()
    for seed, (counts, failure) in zip(seeds, pool.map(partial(attempt, run), seeds), strict=True):
        if failure and (known := KNOWN.get((part, seed))) and f"invariant: {known}" in failure:
            counts, failure = {**counts, "known to fail": 1}, None
        totals.update({"seeds": 1, **counts, "failed": int(bool(failure))})
        if failure:
            repeats.append(f"make soak ARGS='{part} --seeds {seed}'")
            click.echo(f"{failure}\nTo repeat it: {repeats[-1]}\n")
        if seed == seeds[-1] or time.monotonic() > reported + SECONDS_BETWEEN_REPORTS:
            click.echo(f"{part}: {totals['seeds']:,} of {len(seeds):,}, {len(repeats)} failed")
            reported = time.monotonic()
    return totals, repeats


def seed_range(text):
    first, _, last = text.partition("-")
    if not (seeds := range(int(first), int(last or first) + 1)):
        raise ValueError(f"{text} holds no seed")
    return seeds


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--seeds", type=seed_range, metavar="FIRST[-LAST]", help="For each part.")
@click.option("-j", "--jobs", type=click.IntRange(min=1), help="Processes. [default: one a core]")
def main(parts, seeds, jobs):
    with ProcessPoolExecutor(jobs or usable_cores()) as pool:
        results = {part: soak(pool, part, seeds) for part in parts or PARTS}
    click.echo()
    for part, (totals, repeats) in results.items():
        click.echo(f"{part}: " + ", ".join(f"{count:,} {name}" for name, count in totals.items()))
        for command in repeats:
            click.echo(f"  {command}")
    sys.exit(any(repeats for _, repeats in results.values()))


if __name__ == "__main__":
    main(prog_name="python -m tests.soak")
