"""What a replay gives back. Every field here is also a field of `yarnsm replay --json`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from attrs import field, frozen

Severity = Literal["error", "warning", "note"]

SEVERITIES: Mapping[str, Severity] = {
    "illegal-transition": "error",
    "unreachable-state": "error",
    "invalid-event": "error",
    "rerun-difference": "error",
    "gap": "warning",
    "cut-off": "warning",
    "damaged-file": "warning",
    "unread-row": "warning",
    "unread-line": "note",
    "repeated-line": "note",
}
"""Every kind of finding, and the severity that it has as a rule."""


@frozen(kw_only=True)
class Finding:
    kind: str
    severity: Severity = field()
    id: str | None = None
    file: str
    line: int
    message: str

    @severity.default
    def _severity_of_kind(self) -> Severity:
        return SEVERITIES[self.kind]

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.severity}: {self.message}"


@frozen
class Application:
    id: str
    state: str | None
    """The public state that its transitions lead to."""
    final_status: str | None


@frozen
class Input:
    file: str
    checked_against: tuple[str, ...] = ()
    """The tables that were used, in words."""
    skipped: str | None = None
    """Why the file was passed over."""


@frozen
class Result:
    transitions: Mapping[str, int]
    """How many transitions each machine made."""
    findings: tuple[Finding, ...]
    applications: tuple[Application, ...]
    inputs: tuple[Input, ...]

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "error")

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "warning")
