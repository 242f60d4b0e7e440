"""Records everything anew from a running Hadoop."""

from attrs import evolve

from tests.conformance import generator, logs, recordings, vectors
from tests.conformance.scenarios import NAMED, renderings
from tests.conformance.scenarios.logged import LOGGED


def _named(hadoop):
    runs = []
    for name, scenario in NAMED.items():
        run = hadoop.run(scenario, log=LOGGED.get(name))
        if name in LOGGED:
            logs.save(name, run.log)
        runs.append(evolve(run, log=None))
    recordings.save("named", runs)


def _random(hadoop):
    runs = [
        hadoop.run(generator.blank(seed), author=generator.Author(seed)) for seed in generator.SEEDS
    ]
    recordings.save("random", runs)


def _renderings(hadoop):
    recordings.save("renderings", [hadoop.run(renderings.SCENARIO, web=True)])


RECORDERS = {
    "named": _named,
    "random": _random,
    "renderings": _renderings,
    # Last, because Hadoop's static objects never forget a custom resource type.
    "vectors": vectors.record,
}
