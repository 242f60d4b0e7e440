"""Each cause in the real logs, as a model read it from the lines themselves."""

import gzip
import re

import pytest

from yarnsm.replay import replay
from yarnsm.replay._explain import explanation_of
from yarnsm.replay._ids import owner_of
from yarnsm.replay._options import Options
from yarnsm.replay._run import read_logs

NO_NODE = "no usable node.*turned unhealthy"
PARTS = ("appattempt_", "container_")

# For each folder: the kind, words of the summary, and the ends of the ids.
EXPECTED = {
    "2.2.0-lost-node": [("node-lost", "no heartbeat.*came back", "192.168.1.3:54920")],
    "2.2.0-mahout": [
        (
            "am-reported-failure",
            "status FAILED. Its reason is not in these logs",
            " ".join([*(f"5555_000{n}" for n in range(1, 8)), "1392_0001"]),
        )
    ],
    "2.6.4-am-timeout": [("am-timeout", "2 attempts.*each time.*did not register", "1391_0002")],
    "2.7.3-emr": [],
    "2.7.7-nul-bytes": [],
    "2.8.5-bad-disks": [
        (
            "bad-disks",
            "turned unhealthy: its disks are bad.*nm-local-dir",
            "35619 37981 36103 37533 39543 36077 32975 37631 39553 37809 42377 45325 40723 33695 "
            "44233 46339 34115 37579 42867 38123 43215 33441",
        ),
        (
            "no-usable-node",
            f"{NO_NODE}.*restarted",
            "5319_0001 4321_0003 4321_0004 5114_0003 4767_0001 3018_0002 5500_0001 6804_0001 "
            "9340_0001",
        ),
        ("killed", f"by user dr.who.*{NO_NODE}", "4321_0002 5114_0001 5114_0002 3018_0001"),
        (
            "disk-full",
            "could not be localised.*No space available",
            "7400_0001 7400_0002 9901_0002 9901_0003 7405_0001",
        ),
        ("virtual-memory", "2 attempts.*each time.*virtual memory limit", "2769_0001"),
        ("am-limit", "limit on AMs.*restarted", "3786_0002"),
        ("rm-restart", "waited in ACCEPTED.*don't say why.*restarted", "5387_0001"),
        ("rm-restart", "was RUNNING when the ResourceManager restarted", "1171_0001 3786_0001"),
    ],
    "2.10.0-memory-kills": [
        (
            "virtual-memory",
            "2 attempts.*virtual memory limit",
            "3836_0001 3378_0001 8724_0001 5944_0001 5944_0002 2670_0001 2670_0002 2670_0003 "
            "5772_0001 4572_0001 6675_0001",
        ),
        ("virtual-memory", "UNDEFINED.*attempt 1.*virtual memory limit", "7725_0001"),
        ("am-reported-failure", "attempt 1.*code 10", "7127_0005 4873_0001 4873_0002"),
    ],
    "3.3.1-hive": [
        (
            "am-reported-failure",
            "Task failed task_",
            "8619_0001 8619_0002 8619_0003 8619_0004 8614_0001",
        )
    ],
}


@pytest.fixture(scope="module", params=EXPECTED)
def folder(request, shared):
    return shared / "logs" / request.param


@pytest.fixture(scope="module")
def explanations(folder):
    with read_logs([folder], Options(requested=bool)) as logs:
        lives = [life for part in logs.map(list) for each in part for life in each.all_lives]
        return {id: explanation_of(id, logs) for id in {life.steps[0].id for life in lives}}


def test_replay_and_explain_find_these_causes_and_no_other(folder, explanations):
    kinds = {id: group.kind for group in replay(folder).failures for id in group.ids}
    explained = {
        id: e.cause for id, e in explanations.items() if e.cause and not id.startswith(PARTS)
    }
    on_earlier_ports = {id for id in explained if id.startswith("H6:")} - {"H6:33441"}
    assert kinds == {id: each.kind for id, each in explained.items() if id not in on_earlier_ports}
    for kind, words, ends in EXPECTED[folder.name]:
        for end in ends.split():
            (id,) = (id for id in explained if id.endswith(end))
            cause = explained.pop(id)
            assert (cause.kind, bool(re.search(words, cause.summary))) == (kind, True), cause
    assert explained == {}


def test_no_part_of_a_success_is_blamed(explanations):
    blamed = {owner_of(id) for id, e in explanations.items() if e.cause}
    assert not [id for id in blamed if explanations[id].final_status == "SUCCEEDED"]


def test_evidence_is_where_it_is_said_to_be(folder, explanations):
    texts = {}
    for path in folder.iterdir():
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        texts[str(path)] = data.decode(errors="replace").replace("\t", " ").split("\n")
    for cause in filter(None, (explanation.cause for explanation in explanations.values())):
        assert cause.evidence
        for proof in cause.evidence:
            line = texts[proof.file][proof.line - 1]
            assert proof.text in line
