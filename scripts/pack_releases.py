"""Write yarnsm/releases/public.json from the charts, and tables.txt from folders of table dumps.

Usage: python scripts/pack_releases.py [FOLDER...]   (see tests/hadoop)
"""

import json
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

from yarnsm import CHARTS
from yarnsm.releases import MACHINES, version_key

TARGET = Path(__file__).parents[1] / "yarnsm" / "releases" / "tables.txt"
HEADER = """\
# Every fact of Hadoop's six transition tables, with the spans of releases that have it.
# Written by scripts/pack_releases.py. A span runs over the list of releases on the next line.
"""
# States that only older releases have, and today's state that shows the same.
FORMER = {
    "app": {"REMOVING": "FINAL_SAVING"},
    "attempt": {"RECOVERED": "NEW"},
    "nm-container": {"LOCALIZED": "SCHEDULED"},
}


def public_states() -> str:
    found = {}
    for machine, chart in CHARTS.items():
        shown = {state: chart.shows(state) for state in chart.states}
        found[machine] = shown | {old: shown[new] for old, new in FORMER.get(machine, {}).items()}
    return json.dumps(found, indent=1) + "\n"


def spans(having: set[str], releases: list[str]) -> str:
    runs = (list(run) for inside, run in groupby(releases, having.__contains__) if inside)
    return ",".join(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


def pack(dumps: list[dict]) -> str:
    releases = sorted((r for dump in dumps for r in dump["releases"]), key=version_key)
    # Newest first, so that today's names keep today's order.
    dumps = sorted(dumps, key=lambda dump: max(map(version_key, dump["releases"])), reverse=True)
    lines = ["releases " + " ".join(releases)]
    for machine, hadoop_name in MACHINES.items():
        facts = defaultdict(set)
        for dump in dumps:
            table = dump["machines"][hadoop_name]
            found = [f"state {state}" for state in table["states"]]
            found += [f"event {event}" for event in table["events"]]
            found += [f"arc {a['from']} {a['event']} {to}" for a in table["arcs"] for to in a["to"]]
            for fact in found:
                facts[fact].update(dump["releases"])
        lines.append(f"machine {machine}")
        lines += [f"{fact} {spans(having, releases)}" for fact, having in facts.items()]
    return HEADER + "\n".join(lines) + "\n"


if __name__ == "__main__":
    files = [file for folder in sys.argv[1:] for file in sorted(Path(folder).glob("*.json"))]
    TARGET.with_name("public.json").write_text(public_states())
    if files:
        TARGET.write_text(pack([json.loads(file.read_text()) for file in files]))
