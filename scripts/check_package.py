"""Install yarnsm as its users do, and use it away from the checkout."""

import re
import shlex
import subprocess
import sys
import tempfile
import venv
from collections.abc import Callable
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
# These run after the README's examples, which write yarnsm-demo.
COMMANDS = [
    "report 0001 yarnsm-demo/resourcemanager.log --format proto",
    "diagram nm-container -o nm-container.svg",
    "diagram RMApp --hadoop 2.7.3",
    "simulate --seed 1 --apps 3 --nodes 3 --faults all",
]
SHIPPED = ["py.typed", "wire/applications_pb2.pyi"]


def blocks(page: Path, language: str) -> list[str]:
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run_page(page: Path, run: Callable[[list[str]], subprocess.CompletedProcess[str]]) -> None:
    """Run a page's `console` commands and `python` code, and look for its `output` lines."""
    printed = ""
    for line in re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.MULTILINE):
        done = run(["/bin/sh", "-c", line])
        # Replay exits with 1 when it finds an error, as it is meant to in the demo's CSV.
        found_errors = done.returncode == 1 and "replay" in shlex.split(line) and not done.stderr
        assert done.returncode == 0 or found_errors, f"{line}\n{done.stderr}"
        printed += done.stdout
    done = run(["python", "-c", "\n".join(blocks(page, "python"))])
    assert done.returncode == 0, done.stderr
    printed = " ".join((printed + done.stdout).split())
    for line in "".join(blocks(page, "output")).splitlines():
        assert " ".join(line.removesuffix("...").split()) in printed, f"not printed: {line}"


def use(requirement: str, folder: Path) -> None:
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / "bin"

    def capture(command: list[str]) -> subprocess.CompletedProcess[str]:
        # With nothing else on the PATH, so that Graphviz can't help.
        environment = {"PATH": str(programs)}
        return subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
        )

    def run(*command: str) -> None:
        if (done := capture(list(command))).returncode:
            sys.exit(f"{shlex.join(command)}\n{done.stderr}")

    install = ["install", "--quiet", "--disable-pip-version-check", requirement]
    subprocess.run([str(programs / "pip"), *install], cwd=folder, check=True)
    run_page(CHECKOUT / "README.md", capture)
    for line in COMMANDS:
        run("yarnsm", *line.split())
    for example in sorted((CHECKOUT / "examples").glob("[!t]*.py")):
        run("python", str(example))
    [package] = folder.glob("venv/lib/*/site-packages/yarnsm")
    if missing := [name for name in SHIPPED if not (package / name).exists()]:
        sys.exit(f"{requirement} lacks {', '.join(missing)}")
    print(f"{requirement} works")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        build = [sys.executable, "-m", "build", "--outdir", scratch, CHECKOUT]
        subprocess.run(build, check=True, capture_output=True)
        [wheel] = Path(scratch).glob("*.whl")
        use(str(wheel), Path(scratch, "wheel"))
        use(f"git+{CHECKOUT.as_uri()}", Path(scratch, "git"))


if __name__ == "__main__":
    main()
