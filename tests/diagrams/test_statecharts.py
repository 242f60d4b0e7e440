import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def contents(folder):
    return {file.name: file.read_text(encoding="utf-8") for file in folder.glob("[!.]*")}


def test_statecharts_are_fresh(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts" / "draw_statecharts.py", tmp_path], check=True)
    fresh, committed = contents(tmp_path), contents(ROOT / "statecharts")
    assert {"app.svg", "container.svg", "nm-container.svg"} <= fresh.keys()
    stale = [name for name in sorted(fresh | committed) if fresh.get(name) != committed.get(name)]
    assert not stale, "run `make statecharts`, and delete any file that it no longer writes"
