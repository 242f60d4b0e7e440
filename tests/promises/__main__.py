"""Record today's surface as the released one. Run it when a release is made."""

import json
import sys

from scripts import public
from tests.promises import surface
from tests.promises.compare import broken

PACKAGES = public.packages()


def lines(part):
    """An entry a line, so that a diff shows what a release adds."""
    for path, entry in sorted(part.items()):
        kept = {key: value for key, value in entry.items() if value != [] or key == "choices"}
        yield f"{json.dumps(path)}: {json.dumps(kept, separators=(',', ':'))}"


now = {"api": surface.api(PACKAGES), "commands": surface.commands(), "outputs": surface.outputs()}
if surface.RELEASED.exists():
    before = surface.released()
    if problems := [each for part in now for each in broken(before[part], now[part])]:
        sys.exit("\n".join(["Nothing was written, as promises are broken:", *problems]))
now["api"] = surface.api(PACKAGES, brief=True)
parts = [f'"{name}": {{\n' + ",\n".join(lines(part)) + "\n}" for name, part in now.items()]
text = ",\n".join([f'"packages": {json.dumps(PACKAGES)}', *parts])
surface.RELEASED.write_text(f"{{\n{text}\n}}\n", encoding="utf-8")
