"""Starting up, beside importing the two libraries that the core stands on."""

from __future__ import annotations

import shutil
import sys
import sysconfig
from functools import partial

from benchmarks.errors import MissingError
from benchmarks.figures import Figure, Results, ratios
from benchmarks.measuring import Command, in_turns, output_of, timed

_PEER = "import attrs, transitions"
_FIRST_USE = "from yarnsm import ResourceManager"


def run(quick: bool) -> Results:
    script = shutil.which("yarnsm", path=sysconfig.get_path("scripts"))
    if script is None:
        raise MissingError("pip install -e .")
    yield "Whole processes. The package imports lazily, so the cost of a first use is shown too."
    commands = {
        "yarnsm --help": [script, "--help"],
        **{code: [sys.executable, "-c", code] for code in ("import yarnsm", _FIRST_USE, _PEER)},
    }
    samplers = {name: partial(_milliseconds, command) for name, command in commands.items()}
    in_turns(samplers, 1)  # compiles and caches
    times = in_turns(samplers, 3 if quick else 15)
    for name, samples in times.items():
        yield Figure(name, samples, "ms")
    peer = times.pop(_PEER)
    for name, samples in times.items():
        bound = None if name == _FIRST_USE else 3
        yield Figure(f"{name} / the two imports", ratios(samples, peer), "x", at_most=bound)


def _milliseconds(command: Command) -> float:
    return 1000 * timed(output_of, command)[0]
