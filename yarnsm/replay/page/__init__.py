"""One HTML page about a replay, which needs no other file and no network.

    page = Page()
    ledger = read_logs(paths, Options(keep=page.keeps))
    result = ledger.result()
    file.write_text(page.html(ledger, result), encoding="utf-8")

`keeps` picks a bounded number of applications, attempts and containers, and must hear every id.
If more is to be kept, ask it first: `lambda id: page.keeps(id) or other(id)`. The page lists the
applications and findings of the `result` that it is given, so filter that first.
"""

from __future__ import annotations

import base64
import hashlib
import json
from importlib import resources
from string import Template

from yarnsm._version import __version__
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.page.content import describe
from yarnsm.replay.page.pictures import templates
from yarnsm.replay.page.selection import Selection
from yarnsm.replay.result import Result

__all__ = ["Page"]

_SCRIPTS = ("dom.js", "table.js", "timeline.js", "diagrams.js", "application.js", "page.js")


class Page:
    def __init__(self) -> None:
        self._selection = Selection()

    def keeps(self, id: str) -> bool:
        return self._selection.admits(id)

    def html(self, ledger: Ledger, result: Result) -> str:
        data = json.dumps(describe(ledger, result, self._selection), separators=(",", ":"))
        script = "\n".join(map(_asset, _SCRIPTS))
        return Template(_asset("page.html")).substitute(
            version=__version__,
            style=_asset("page.css"),
            pictures="\n".join(templates(ledger)),
            data=data.replace("<", r"\u003c"),  # so that no log text can end the element
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )


def _asset(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")
