"""A cluster's logs, handed over in the awkward ways that make one file depend on another."""

import gzip
import re
from itertools import chain, pairwise
from pathlib import Path

from tests.replay.test_forms import tarred

_RECORD = re.compile(r"^(?=\d{4}-\d\d-\d\d \d)", re.MULTILINE)
_HEADER = re.compile(r"^\d{4}-.*?: ", re.MULTILINE)
_TELLING = re.compile(r"ransition|State change|STARTUP|appId=|Exit code|fail|Timed out|beyond")


def records_of(folder):
    """For each log, the records that matter."""
    texts = (
        (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()).decode("latin-1")
        for path in sorted(folder.iterdir())
    )
    return [[r[:1500] + "\n" for r in _RECORD.split(t) if _TELLING.search(r)] for t in texts]


def write_heap(logs, random, folder):
    logs = [_edited(log, random) for log in logs]
    if random.random() < 0.25:  # as a log shipper or cat mixes them
        logs = [random.choice([sorted, list])(chain(*logs))]
    files = {}
    for host, log in enumerate(logs):
        named = random.random() < 0.5
        for age, part in enumerate(reversed(_parts(log, random))):
            name = f"host{host}.log.{age}" if named else f"{random.getrandbits(32)}.txt"
            files[name] = random.choice([bytes, bytes, gzip.compress])("".join(part).encode())
    if random.random() < 0.2:
        files["bundle.tar"] = tarred({name: files.pop(name) for name in list(files)[::2]})
    Path(folder).mkdir()
    for name, content in files.items():
        Path(folder, name).write_bytes(content)


def _edited(log, random):
    edits = [
        lambda log: [record for record in log if "ransitioned" in record or "State c" in record],
        lambda log: [record for record in log if not re.search("STARTUP|to active", record)],
        lambda log: [record for record in log if random.random() > 0.05],
        lambda log: [r for record in log for r in [record] * (1 + (random.random() < 0.1))],
        lambda log: [r.replace(" from ", " from a ") if random.random() < 0.1 else r for r in log],
        lambda log: [
            r.replace("to RUNNING", "to NEW") if random.random() < 0.1 else r for r in log
        ],
        lambda log: log[: random.randint(0, len(log))] + log,
        lambda log: [_HEADER.sub("", record) for record in log],
        lambda log: log[random.randint(0, len(log) // 2) : random.randint(len(log) // 2, len(log))],
    ]
    for edit in random.sample(edits, random.randint(0, 2)):
        log = edit(log)
    return log


def _parts(log, random):
    cuts = sorted(random.randint(0, len(log)) for _ in range(random.randint(0, 4)))
    overlap = random.choice([0, 0, 0, 5, 100])
    parts = [log[start : end + overlap] for start, end in pairwise([0, *cuts, len(log)])]
    extract = [record for record in log if "State change" in record]
    return parts + random.choice([[], [], [], [], parts[:1], [extract]])
