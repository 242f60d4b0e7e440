"""Which differences count."""

from collections import Counter

from attrs import frozen

from tests.conformance import ours
from tests.conformance.comparison import Difference, compare
from tests.conformance.deliberate import DELIBERATE


@frozen
class Verdict:
    unexpected: list[Difference]
    deliberate: Counter[str]
    steps_compared: int


def judge(hadoops, charts=()):
    """Play a recorded run's scenario against yarnsm, and compare.

    Once transitions differ unexpectedly, the two sides are in different states, and what they say
    from then on would only repeat it.
    """
    unexpected, deliberate, last = [], Counter(), len(hadoops.answers) - 1
    for difference in compare(hadoops, ours.run(hadoops.scenario, charts)):
        if difference.index > last:
            break
        if meant := explanation(difference, hadoops):
            deliberate[meant.name] += 1
            if meant.parts_ways:
                last = difference.index
        else:
            unexpected.append(difference)
            if difference.of_transitions:
                last = difference.index
    return Verdict(unexpected, deliberate, last + 1)


def explanation(difference, hadoops):
    return next((meant for meant in DELIBERATE if meant.fits(difference, hadoops)), None)
