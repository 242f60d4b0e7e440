"""Which of yarnsm's packages are public, for the API reference and the test of the promises."""

import importlib
import pkgutil
import re
from pathlib import Path

import yarnsm

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "docs" / "api.md"


def pages() -> list[str]:
    """The text of the README, and then of each page that is not generated."""
    paths = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    return [path.read_text(encoding="utf-8") for path in paths if path != REFERENCE]


def packages() -> list[str]:
    """`yarnsm`, and the packages with an `__all__` that it offers or that a page names."""
    named = set(re.findall(r"\byarnsm(?:\.[a-z_]+)+", "\n".join(pages())))
    named |= {f"yarnsm.{name}" for name in dir(yarnsm)}
    found = pkgutil.walk_packages(yarnsm.__path__, "yarnsm.")
    names = sorted(each.name for each in found if each.ispkg and each.name in named)
    return ["yarnsm", *(n for n in names if hasattr(importlib.import_module(n), "__all__"))]
