"""The README, the docs and the examples run as they are written."""

import os
import re
import shlex
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import pytest
from click.testing import CliRunner

import yarnsm
from scripts.check_package import run_page
from tests.lengths import FULL
from yarnsm.cli import main

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    "held.py": "HELD shows as SUBMITTED",
    "node_recovery.py": "step 5",
    "own_scheduler.py": "root may not submit applications",
    "raw_events.py": "Final-State : SUCCEEDED",
    "restart.py": "after: RUNNING with 1 container(s)",
    "shell_commands.py": "second try worked",
    "with_asyncio.py": "idler KILLED",
}


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=600
    )


def run_here(command, folder):
    """Most of a command's time is Python's start, so one that needs no shell gets no process."""
    if not (plain := re.fullmatch(r'yarnsm ([\w ./:"-]*)(#.*)?', command[-1])):
        return run(command, folder)
    done = CliRunner().invoke(main, shlex.split(plain[1]), catch_exceptions=False)
    return subprocess.CompletedProcess(command, done.exit_code, done.stdout, done.stderr)


@pytest.mark.parametrize("page", PAGES, ids=attrgetter("name"))
def test_a_pages_commands_and_code_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(page, lambda command: (run if FULL else run_here)(command, tmp_path))


@pytest.mark.parametrize("page", PAGES, ids=attrgetter("name"))
def test_a_pages_links_lead_somewhere(page):
    text = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', text):
        name, _, anchor = target.partition("#")
        linked = page.parent / name if name else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/[!t]*.py")), ids=attrgetter("name"))
def test_an_example_runs(example, tmp_path):
    done = run([sys.executable, example], tmp_path)
    assert done.returncode == 0, done.stderr
    assert EXAMPLES[example.name] in done.stdout


def test_the_rmapp_table_has_every_method_and_only_real_names(shared):
    table = (ROOT / "docs/reports.md").read_text(encoding="utf-8").partition("## RMApp")[2]
    interface = (shared / "spec/RMApp.java.txt").read_text(encoding="utf-8")
    methods = re.findall(r"^  [A-Za-z][^(=]* (\w+)\(", interface, re.MULTILINE)
    assert len(methods) > 40
    assert [method for method in methods if f"`{method}`" not in table] == []
    job = yarnsm.MemoryHost().submit("job")
    for path in re.findall(r"`app\.([\w.]+)`", table):
        attrgetter(path)(job)
