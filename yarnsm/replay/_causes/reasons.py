"""Building a cause link by link."""

from __future__ import annotations

import re
from typing import NamedTuple

from yarnsm.replay._causes.table import Rule
from yarnsm.replay._history.history import History
from yarnsm.replay._records import NO_FILE, UNNAMED, DaemonStart, Detail, Transition
from yarnsm.replay._sources.text import decode
from yarnsm.replay.result import Cause, Evidence

UNKNOWN = "unknown"

Proof = Transition | Detail | DaemonStart | Evidence | None

_MOST_EVIDENCE = 12
_WORDS = {
    "app": "{} State change",
    "attempt": "{} State change",
    "container": "{} Container Transitioned",
    "node": "{} Node Transitioned",
    "nm-container": "Container {} transitioned",
    "nm-app": "Application {} transitioned",
}


class Reason(NamedTuple):
    """A cause in the making."""

    kind: str
    because: str
    """A clause."""
    advice: str
    proofs: tuple[Proof, ...] = ()
    began_as: str | None = None
    settled: bool = False
    """Whether it has its root, so that no other error need be looked for."""

    @property
    def first_link(self) -> str:
        """The kind of the chain's first link, where `kind` is that of its root."""
        return self.began_as or self.kind

    def shown_by(self, *proofs: Proof) -> Reason:
        return Reason(*self[:3], proofs + self.proofs, *self[4:])

    def within(self, before: str, after: str = "") -> Reason:
        return Reason(self.kind, f"{before}{self.because}{after}", *self[2:])

    def due_to(self, root: Reason, joint: str = ", because ") -> Reason:
        because = f"{self.because}{joint}{root.because}"
        proofs = (*self.proofs, *root.proofs)
        return Reason(root.kind, because, root.advice, proofs, self.first_link, root.settled)

    def as_cause(self, history: History) -> Cause:
        lines: dict[tuple[str, int], Transition | Detail | DaemonStart | Evidence] = {}
        for proof in filter(None, self.proofs):
            if (place := (proof.file, proof.line)) not in lines or type(proof) is Evidence:
                lines[place] = proof
        files = [file for file, _ in lines]
        places = sorted(list(lines)[-_MOST_EVIDENCE:], key=lambda at: (files.index(at[0]), at[1]))
        because, advice = self.because, self.advice
        if NO_FILE in history.cluster.files:
            because, advice = _without_logs(because), _without_logs(advice)
        return Cause(
            kind=self.kind,
            summary=f"{because[0].upper()}{because[1:]}.",
            evidence=tuple([_evidence(lines[place], history) for place in places]),
            advice=advice.replace("{app}", history.id if history.id != UNNAMED else "ID"),
        )


def of_rule(rule: Rule, *proofs: Proof, who: str = "", status: int | None = None) -> Reason:
    """Return a rule's reason, where something other than diagnostics shows that it applies."""
    return Reason(
        rule.kind, rule.because.format(who=who, status=status, quote=""), rule.advice, proofs
    )


def _without_logs(text: str) -> str:
    return re.sub(r"\b([Tt])hese logs\b", r"\1he ResourceManager's records", text)


def _evidence(proof: Transition | Detail | DaemonStart | Evidence, history: History) -> Evidence:
    rows = history.cluster.files[proof.file].texts[proof.line - 1 : proof.line]
    match proof:
        case _ if rows:
            text = decode(rows[0]).strip()
        case Transition():
            text = f"{_WORDS[proof.machine].format(proof.id)} from {proof.source} to {proof.target}"
        case DaemonStart(daemon=daemon, new_process=new):
            text = f"Starting {daemon}" if new else "Transitioning to active state"
        case Detail(text=""):
            shown = ("state", "finalStatus", "exitStatus", "container", "node")
            text = ", ".join(
                [proof.id, *(f"{k}={v}" for k, v in proof.fields.items() if k in shown)]
            )
        case _:
            text = proof.text.replace("\t", " ").strip()
    return Evidence(proof.file, proof.line, text)
