"""yarnsm's own surface, as it is now and as it was released."""

import csv
import importlib
import json
import tempfile
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

import yarnsm
from tests.promises.api import Api
from tests.promises.commands import command_surface, fields
from yarnsm.cli import main

RELEASED = Path(__file__).with_name("released.json")
OUTPUTS = [
    "replay yarnsm-demo --json --stuck-after 1s",
    "replay yarnsm-demo --jsonl -",
    "replay yarnsm-demo --csv -",
    "explain 0002 yarnsm-demo --json",
    "report 0002 yarnsm-demo --format json",
    "diagram app --format json --diff 2.7.3",
]


def released():
    return json.loads(RELEASED.read_text(encoding="utf-8"))


def api(packages, *, brief=False):
    modules = [importlib.import_module(name) for name in packages]
    with yarnsm.ResourceManager() as rm:
        return Api(modules, [rm, yarnsm.MemoryHost()], brief=brief).surface


def commands():
    return command_surface("yarnsm", main)


def outputs():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _run("demo")
        return {f"yarnsm {line}": {"has": _fields(line, _run(line))} for line in OUTPUTS}


def _run(line):
    done = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert done.stdout, done.stderr
    return done.stdout


def _fields(line, printed):
    if "--csv" in line:
        header = next(csv.reader(printed.splitlines()))
        return [f"{name} in column {number}" for number, name in enumerate(header, 1)]
    return sorted(fields(json.loads(printed.splitlines()[0] if "--jsonl" in line else printed)))
