"""One exchange: take what is new on the server, then give it what it lacks."""

from memlog.capture.gate import Gate
from memlog.errors import MemlogError
from memlog.exchange.sync import tombstones
from memlog.exchange.sync.cursor import SyncCursor
from memlog.exchange.sync.hub import Hub
from memlog.exchange.sync.sharing import Sharing
from memlog.log.tombstones import TOMBSTONE_TAGS, TOMBSTONE_TYPES
from memlog.projections import updating
from memlog.projections.follower import Progress
from memlog.projections.store import open_tables

BATCH = 1000


class Exchange:
    def __init__(self, gate: Gate, hub: Hub, progress: Progress) -> None:
        self._gate, self._log, self._hub = gate, gate.log, hub
        self._progress = progress
        self._cursor = SyncCursor.load(gate.log, hub, gate.settings.excluded_projects)
        self.sent = self.received = 0

    def run(self) -> tuple[str, ...]:
        """Returns the names in SYNC_PROJECTS that mean no project yet."""
        cursor = self._cursor
        self.pull()
        ambiguous = {}
        if cursor.settled != self._state():
            while not self._push(sharing := self._sharing()):
                self.pull()
            before = self._state()
            self.pull()  # past our own rows, so that a server which loses them is noticed
            cursor.pushed, cursor.scope = sharing.through, sharing.fingerprint
            at_rest = before == self._state() and self._log.head().seq == sharing.through
            cursor.settled = before if at_rest and not sharing.ambiguous else ""
            cursor.unknown, ambiguous = sharing.unknown, sharing.ambiguous
            cursor.save(self._log)
        self._hub.scrub()
        _refuse_ambiguous_names(ambiguous)
        return cursor.unknown

    def _state(self) -> str:
        return repr((self._cursor.pulled, self._log.head(), self._gate.settings.sync_projects))

    def _sharing(self) -> Sharing:
        home = self._log.home

        def read() -> Sharing:
            with open_tables(home.tables) as db:
                return Sharing(db, self._log, self._gate.settings)

        updating.update(home, ["tables"], progress=self._progress)
        return updating.with_repair(home, read)

    def pull(self) -> None:
        while positions := self._hub.positions(self._cursor.pulled.seq, BATCH):
            known = self._log.known(key for _, key in positions)
            rows = self._hub.with_seqs(seq for seq, key in positions if key not in known)
            if any(row.type in TOMBSTONE_TAGS for row in rows):
                self.received += tombstones.receive(self._gate, rows)
            else:
                self.received += self._gate.receive(rows)
            self._gate.start_sessions(rows)  # one may have begun in a project that isn't shared
            self._cursor.pulled = positions[-1]
            self._cursor.save(self._log)
            self._progress("receiving", positions[-1].seq)

    def _push(self, sharing: Sharing) -> bool:
        """False if the server has a tombstone that we must heed first."""
        keys = self._candidates(sharing)
        for start in range(0, len(keys), BATCH):
            batch = set(keys[start : start + BATCH])
            lacking = batch - self._hub.known(batch)
            if rows := list(self._log.rows(keys=lacking, blank=False)):
                with self._hub.writing():
                    if self._hub.of_type(*TOMBSTONE_TYPES, after=self._cursor.pulled.seq):
                        return False
                    self.sent += self._hub.append(rows)
                self._progress("sending", rows[-1].seq)
        self.sent += tombstones.send(self._log, self._hub, sharing)
        return True

    def _candidates(self, sharing: Sharing) -> list[str]:
        """Whole sessions, because a new event can move its session to another project."""
        after = self._cursor.pushed if self._cursor.scope == sharing.fingerprint else 0
        sessions = {row.session for row in self._log.outlines(after=after)}
        rows = self._log.outlines(sessions=sessions, through=sharing.through)
        return [row.key for row in rows if sharing.sends(row)]


def _refuse_ambiguous_names(ambiguous: dict[str, list[str]]) -> None:
    for name, ids in ambiguous.items():
        raise MemlogError(
            f"Several projects are called {name} ({', '.join(ids)}), so none of them was sent. "
            "Give SYNC_PROJECTS a path or an id; `memlog project list` shows them."
        )
