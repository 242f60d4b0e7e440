"""Install yarnsm as its users do, and use it away from the checkout."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
COMMANDS = [
    "demo",
    "replay yarnsm-demo/resourcemanager.log --html page.html",
    "explain 0002 yarnsm-demo/resourcemanager.log yarnsm-demo/nodemanager.log",
    "report 0001 yarnsm-demo/resourcemanager.log --format proto",
    "diagram nm-container -o nm-container.svg",
    "diagram RMApp --hadoop 2.7.3",
    "simulate --seed 1 --apps 3 --nodes 3 --faults all",
]
SHIPPED = ["py.typed", "wire/applications_pb2.pyi"]


def use(requirement: str, folder: Path) -> None:
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / "bin"

    def run(program: str, *arguments: str | Path) -> None:
        # With nothing else on the PATH, so that Graphviz can't help.
        environment = None if program == "pip" else {"PATH": str(programs)}
        command = [programs / program, *arguments]
        subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)

    run("pip", "install", "--quiet", "--disable-pip-version-check", requirement)
    for line in COMMANDS:
        run("yarnsm", *line.split())
    for example in sorted((CHECKOUT / "examples").glob("[!t]*.py")):
        run("python", example)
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
