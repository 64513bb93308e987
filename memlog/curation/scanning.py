"""Finding what today's patterns would have kept out of the log."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from memlog import access
from memlog.curation import purging
from memlog.events import Forgotten, Purged, new_event
from memlog.home import Home
from memlog.log.hiding import hidden_by

_MARKER = re.compile(r"\[redacted:([\w-]+)\]")


class FoundSecret(Struct, frozen=True):
    """Says where and what kind, never the secret."""

    seq: int
    key: str
    type: str
    kinds: list[str]


def scan(home: Home) -> list[FoundSecret]:
    findings = []
    with access.writing(home) as gate:
        for row in gate.log.rows(blank=False):
            if (now := gate.rescreened(row)) != row:
                new = Counter(_MARKER.findall(now.payload or "")) - Counter(
                    _MARKER.findall(row.payload or "")
                )
                findings.append(
                    FoundSecret(row.seq, row.key, row.type, sorted(new) or ["private text"])
                )
    return findings


def erase(home: Home, findings: Sequence[FoundSecret]) -> None:
    """Only these: what else is forgotten can still be restored."""
    tombstone = new_event(Forgotten(keys=tuple(finding.key for finding in findings)))
    with access.writing(home) as gate:
        purging.refuse_if_unsafe(gate.log)
        hidden = hidden_by(gate.log, tombstone)
        gate.record(tombstone, new_event(Purged(tombstones=(tombstone.key,), keys=tuple(hidden))))
    purging.finish(home)
