"""How far a home has got with a server. Losing this costs time, and nothing else."""

import zlib
from contextlib import suppress
from typing import Self

import msgspec
from msgspec import Struct

from memlog.exchange.sync.hub import Hub
from memlog.home import write_atomically
from memlog.log.store import EventLog, Position

_START = Position()


class SyncCursor(Struct):
    hub: str  # its id
    excluded: tuple[str, ...]  # the projects that were not taken in
    pulled: Position = _START  # in the hub
    head: Position = _START  # of the log, when this was saved
    size: int = 0  # events up to `head`; a salvaged log may have holes
    pushed: int = 0  # up to this seq, the hub has all that may leave…
    scope: str = ""  # …under the `Sharing` with this fingerprint
    settled: str = ""  # the state of both logs and the settings after the last whole exchange
    unknown: tuple[str, ...] = ()  # the names that meant no project then
    checksum: int = 0  # a changed digit would skip events for good

    @classmethod
    def load(cls, log: EventLog, hub: Hub, excluded: tuple[str, ...]) -> Self:
        """Starts over if either log is another one, or has lost what it had."""
        with suppress(FileNotFoundError, ValueError):
            saved = msgspec.json.decode(log.home.sync.read_bytes(), type=cls)
            if (
                saved.checksum == saved._checksum()
                and (saved.hub, saved.excluded) == (hub.id, excluded)
                and hub.holds(saved.pulled)
                and log.holds(saved.head)
                and log.count_through(saved.head.seq) == saved.size
            ):
                return saved
        return cls(hub.id, excluded)

    def save(self, log: EventLog) -> None:
        self.head = log.head()
        self.size = log.count_through(self.head.seq)
        self.checksum = self._checksum()
        write_atomically(log.home.sync, msgspec.json.encode(self))

    def _checksum(self) -> int:
        return zlib.crc32(msgspec.json.encode(msgspec.structs.replace(self, checksum=0)))
