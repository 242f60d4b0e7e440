"""yarnsm does what Hadoop was recorded doing."""

import functools

import pytest

from tests.conformance import arcs, capacity_generator, generator, ours, recordings
from tests.conformance.deliberate import DELIBERATE
from tests.conformance.leftovers import LEFTOVERS
from tests.conformance.player import parse_reply
from tests.conformance.scenarios import CAPACITY, HELD_NODE, NAMED, PROCESSES, RACES
from tests.conformance.verdict import judge
from tests.lengths import FULL

pytestmark = pytest.mark.slow

RECORDED = recordings.compared()
SEEDED = [*recordings.load("random"), *recordings.load("random-capacity")]
LEFT_OUT = set() if FULL else {name for place, name in enumerate(SEEDED) if place % 5}
# Each of these shows a rare deliberate difference.
LEFT_OUT -= {"capacity-random-77", "random-121", "capacity-random-44"}
PLAYED = [name for name in RECORDED if name not in LEFT_OUT]
PLAYED_FIRST = [*PLAYED, *sorted(LEFT_OUT)]


@functools.cache
def verdict(name):
    return judge(RECORDED[name])


@pytest.mark.parametrize("name", PLAYED)
def test_yarnsm_answers_as_hadoop_did(name):
    if found := verdict(name).unexpected:
        shown = "\n".join(map(str, found[:5]))
        pytest.fail(f"{shown}\nSee: python -m tests.conformance show {name}", pytrace=False)


@pytest.mark.parametrize(
    ("part", "scenarios"),
    [
        ("named", NAMED),
        ("capacity", CAPACITY),
        ("races", RACES),
        ("held-node", HELD_NODE),
        ("processes", PROCESSES),
    ],
)
def test_the_recordings_are_of_todays_named_scenarios(part, scenarios):
    assert {name: run.scenario for name, run in recordings.load(part).items()} == scenarios


def test_the_recordings_are_of_todays_random_configurations():
    recorded = [run.scenario for run in recordings.load("random-capacity").values()]
    assert recorded == [*map(capacity_generator.generate, capacity_generator.SEEDS)]


def test_the_recordings_are_of_todays_random_scenarios():
    for seed in generator.SEEDS:
        blank, author = generator.blank(seed), generator.Author(seed)
        run = RECORDED[blank.name]
        assert run.scenario.settings == blank.settings
        for step, recorded, answer in zip(author, run.scenario.steps, run.answers, strict=True):
            assert step == recorded
            author.sees(step, answer)


@pytest.mark.parametrize("name", [meant.name for meant in DELIBERATE])
def test_a_deliberate_difference_is_still_seen(name):
    assert any(verdict(scenario).deliberate[name] for scenario in PLAYED_FIRST)


def test_all_of_hadoops_tables_is_refereed_but_the_leftovers():
    left = set(arcs.MOVES)
    for name in PLAYED_FIRST:
        run = RECORDED[name]
        if left & arcs.shared_moves(run, run, len(run.answers)):  # or playing it could add nothing
            left -= verdict(name).refereed
    assert left == LEFTOVERS.keys()


def test_only_hadoops_stub_report_leaks_resource_seconds():
    """A deliberate difference that the comparison can't see, since it drops durations."""
    hadoops = RECORDED["reports-without-access"]

    def seconds_in_stub(run):
        reply = parse_reply(run.scenario.steps[-1].call(), run.answers[-1])
        return reply.application_report.app_resource_Usage.memory_seconds

    assert seconds_in_stub(hadoops) > 0
    assert seconds_in_stub(ours.run(hadoops.scenario)) == 0
