"""How things stand. Looking changes nothing, and works however much is broken."""

from pathlib import Path

from msgspec import Struct

from memlog import __version__, problems, processes
from memlog.capture import enriching, spool
from memlog.capture.consent import is_paused
from memlog.errors import MemlogError
from memlog.extras import why_no_vectors
from memlog.home import Home
from memlog.log import losses
from memlog.log.store import EventLog
from memlog.projections.registry import ALL
from memlog.projections.vectors import ledger
from memlog.settings import load_settings
from memlog.text import counted


class Worker(Struct):
    pid: int
    port: int


class Standing(Struct):
    position: int = 0  # the seq that it has reached
    lag: int = 0  # events that it has yet to take in
    version: int | None = None  # None if it hasn't been built
    problem: str = ""
    embedded: int = 0  # records that the vectors have
    to_embed: int = 0  # and those that they are known to lack

    @property
    def backlog(self) -> str:
        """Empty if there is none."""
        if self.to_embed:
            whole = counted(self.embedded + self.to_embed, "record")
            return f"{self.embedded:,} of {whole} embedded, the newest first"
        return f"{counted(self.lag, 'event')} behind" if self.lag else ""


class Status(Struct):
    version: str
    home: Path
    events: int
    head: int
    spooled: int
    set_aside: int
    paused: bool
    worker: Worker | None
    projections: dict[str, Standing]
    problems: dict[str, str]
    log_readable: bool = True  # if not, the counts and lags mean nothing
    suggestion: str = ""


def status(home: Home) -> Status:
    worker = processes.find(home, processes.WORKER)
    found = Status(
        version=__version__,
        home=home.path,
        events=0,
        head=0,
        spooled=len(spool.waiting(home)),
        set_aside=len(spool.set_aside_files(home)),
        paused=False,
        worker=Worker(worker.pid, worker.port) if worker else None,
        projections={},
        problems=problems.current(home),
    )
    found.projections = {name: _standing(home, name, found.problems.get(name, "")) for name in ALL}
    if not worker:
        found.problems.pop("port", None)
    try:
        load_settings(home)
    except MemlogError as error:
        found.problems[problems.CAPTURE] = str(error)
    try:
        with EventLog(home) as log:
            found.events, found.head, found.paused = log.count(), log.head().seq, is_paused(log)
            for standing in found.projections.values():
                standing.lag = log.count(after=standing.position)
            found.suggestion = enriching.suggestion(log)
            lost = log.lost() or max(found.projections["tables"].position - found.head, 0)
            if loss := losses.told(lost) if lost else losses.noted(home):
                found.problems[losses.TOPIC] = loss
    except MemlogError as error:
        found.problems[problems.CAPTURE], found.log_readable = str(error), False
    vectors = found.projections[processes.VECTORS]
    vectors.embedded, vectors.to_embed = ledger.progress(home)
    if why_no_vectors():
        found.projections[processes.VECTORS] = Standing(problem=why_no_vectors())
    return found


def _standing(home: Home, name: str, problem: str) -> Standing:
    try:
        stamp = ALL[name](home).stamp()
    except MemlogError as error:
        return Standing(problem=problem or str(error))
    if not stamp:
        return Standing(problem=problem)
    return Standing(stamp.position.seq, version=stamp.version, problem=problem)
