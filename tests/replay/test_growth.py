"""Work grows no faster than the input. It is counted in calls, which no busy machine changes."""

import cProfile
import pstats
from pathlib import Path

from tests.replay.logs import APP, ATTEMPT, moves
from yarnsm.replay import replay

FEW, MANY = 50, 400


def stamped(lines, second=0):
    stamp = f"2024-03-01 10:{second // 60:02}:{second % 60:02},000"
    return "".join(f"{line.replace('@', stamp, 1)}\n" for line in lines)


def calls_for_each(write):
    """Return the calls for each of FEW and of MANY things, and the result for MANY."""
    counts = []
    for count in (2, FEW, MANY):  # the first fills the caches
        write(path := Path(str(count)), count)
        profile = cProfile.Profile()
        result = profile.runcall(replay, path, jobs=1)
        counts.append(pstats.Stats(profile).total_calls / count)
    return *counts[1:], result


def test_many_attempts_of_one_application():
    def write(path, count):
        failure = moves("attempt", "NEW SUBMITTED SCHEDULED FINAL_SAVING FAILED")
        attempts = [
            line.replace(ATTEMPT, f"{ATTEMPT[:-6]}{number:06}")
            for number in range(1, count + 1)
            for line in failure
        ]
        start = moves("app", "NEW NEW_SAVING SUBMITTED ACCEPTED")
        path.write_text(stamped([*start, *attempts, *moves("app", "ACCEPTED FINAL_SAVING FAILED")]))

    few, many, result = calls_for_each(write)
    assert result.transitions["attempt"] == 4 * MANY
    assert f"after {MANY} attempts" in result.applications[0].cause.summary
    assert many < 1.1 * few


def test_many_rotated_files_of_one_size():
    def write(path, count):
        path.mkdir()
        for number in range(1, count + 1):
            text = stamped(moves("app", "NEW NEW_SAVING"), number)
            (path / f"rm.log.{number}").write_text(text.replace(APP, f"{APP[:-4]}{number:04}"))

    few, many, result = calls_for_each(write)
    assert len(result.applications) == len(result.inputs) == MANY
    assert many < 1.1 * few
