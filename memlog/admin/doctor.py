"""Looking for everything that can go wrong. Each finding names its cure."""

import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial

from msgspec import Struct

from memlog import loopback, problems, processes, workers
from memlog.admin import replaying
from memlog.admin.hearing import check_agent
from memlog.admin.hook_probe import Diagnosis, Level, wired_agents
from memlog.admin.status import status
from memlog.capture import spool
from memlog.capture.ingest import ingest
from memlog.errors import FAILURES
from memlog.extras import why_no_vectors
from memlog.home import Home
from memlog.log import losses
from memlog.log.store import DAMAGE, EventLog, told_of_damage
from memlog.processes import VECTORS, WORKER
from memlog.projections.registry import ALL, NAMES
from memlog.projections.tables.projection import Tables
from memlog.recall.context.preview import budget_warning
from memlog.settings import Settings, load_settings, saved_settings
from memlog.text import counted

_LOW_DISK = 500 << 20
_COMPARED_UP_TO = 20_000  # events; a rebuild of more takes longer than anyone expects of a check


class Finding(Struct, frozen=True):
    check: str
    level: Level
    message: str


Cure = Callable[[Home], object]


def examine(home: Home, *, fix: bool = False, only: Collection[str] = ()) -> list[Finding]:
    """With `fix`, apply the cures that lose nothing, and report how things stand afterwards."""
    findings = []
    for name, check, cure in _checks():
        if only and name not in only:
            continue
        level, message = _run(check, home)
        if fix and cure and level != "ok":
            with suppress(*FAILURES):  # the second look tells
                cure(home)
            level, message = _run(check, home)
            if level == "ok":
                message += " (fixed)"
        findings.append(Finding(name, level, message))
    covered = {problems.CAPTURE, DAMAGE, "port", *NAMES}
    others = {topic: text for topic, text in problems.current(home).items() if topic not in covered}
    return findings + [Finding(topic, "warning", text) for topic, text in others.items()]


def _checks() -> Iterator[tuple[str, Callable[[Home], Diagnosis], Cure | None]]:
    wired = list(wired_agents())
    for agent in wired:
        yield agent.name, partial(check_agent, agent), agent.install
    if not wired:
        yield "hooks", lambda home: ("error", "No agent is wired. Run `memlog install`."), None
    yield "settings", _settings, None
    yield "disk", _disk, None
    yield "log", _log, None
    yield "worker", _worker, _restart_worker
    yield "port", _port, _restart_worker
    yield "capture", _capture, ingest
    for name in NAMES:
        yield name, partial(_projection, name), partial(_mend, name)
    if not why_no_vectors():
        yield "model", _model, None
    yield "set aside", _set_aside, None


def _run(check: Callable[[Home], Diagnosis], home: Home) -> Diagnosis:
    try:
        return check(home)
    except FAILURES as error:
        return "error", str(error)


def _settings(home: Home) -> Diagnosis:
    if warning := budget_warning(load_settings(home)):
        return "warning", warning
    if unknown := sorted(saved_settings(home).keys() - map(str.upper, Settings.model_fields)):
        return (
            "warning",
            f"{unknown[0]} is not a setting, and does nothing. Fix it in {home.settings}.",
        )
    return "ok", "Valid."


def _disk(home: Home) -> Diagnosis:
    free = shutil.disk_usage(home.create().path).free
    probe = home.spool / ".doctor"
    try:
        probe.write_bytes(b"memlog")
        probe.unlink()
    except OSError as error:
        cure = "Free some space, or fix its permissions."
        return "error", f"Can't write to {home.spool} ({error.strerror}). {cure}"
    if free < _LOW_DISK:
        return "warning", f"Only {free >> 20} MB is free. Free some space."
    return "ok", f"{free >> 30} GB free."


def _log(home: Home) -> Diagnosis:
    with EventLog(home) as log:
        if damaged := log.verify():
            problems.report(home, DAMAGE, told_of_damage(damaged))
            return "error", told_of_damage(damaged)
        problems.clear(home, DAMAGE)
        held = counted(log.count(), "event")
    if loss := status(home).problems.get(losses.TOPIC):
        return "error", loss
    if kept := losses.folders(home):
        return (
            "warning",
            f"{held}. {kept[0]} is left from a repair: delete it once you are content.",
        )
    return "ok", f"{held}, intact."


def _worker(home: Home) -> Diagnosis:
    if not (worker := processes.find(home, WORKER)):
        return "ok", "Not running; the next hook starts it."
    cure = "Run `memlog doctor --fix` to restart it."
    if loopback.post(worker, "/hook", b"", 5) is None:
        return "error", f"Process {worker.pid} doesn't answer. {cure}"
    return "ok", f"Process {worker.pid} answers."


def _restart_worker(home: Home) -> None:
    if processes.stop(home, WORKER):
        workers.start_worker(home)


def _port(home: Home) -> Diagnosis:
    port, worker = load_settings(home).worker_port, processes.find(home, WORKER)
    if worker and port in (0, worker.port):
        return "ok", f"The worker serves {worker.port}."
    if not port:
        return "ok", "The worker will pick a free one."
    if processes.is_taken(port):
        cure = f"Stop what uses it, or set WORKER_PORT in {home.settings}."
        return "warning", f"Port {port} is taken. {cure}"
    if worker:
        cure = "Run `memlog doctor --fix`."
        return "warning", f"The worker is on {worker.port}, though {port} is free. {cure}"
    return "ok", f"{port} is free."


def _capture(home: Home) -> Diagnosis:
    now = status(home)
    if problem := now.problems.get(problems.CAPTURE):
        return "error", problem
    if now.paused:
        return "warning", "Recording is paused. Run `memlog resume`."
    if now.spooled:
        return "warning", f"{counted(now.spooled, 'payload')} in the spool. Run `memlog catch-up`."
    return ("warning", now.suggestion) if now.suggestion else ("ok", "The spool is empty.")


def _projection(name: str, home: Home) -> Diagnosis:
    now = status(home)
    standing = now.projections[name]
    if standing.version is not None:
        ALL[name](home).verify()
    if standing.problem:
        return "warning" if name == VECTORS else "error", standing.problem
    if standing.backlog:
        return "warning", f"{standing.backlog}. Run `memlog catch-up`."
    if name != "tables":  # the indexes have checksums
        return "ok", "Up to date."
    if standing.version is not None and standing.version < Tables.version:
        return "warning", "An older memlog built it. Run `memlog catch-up`."
    log_is_whole = now.log_readable and not now.problems.keys() & {DAMAGE, losses.TOPIC}
    if log_is_whole and now.events <= _COMPARED_UP_TO:
        with suppress(*FAILURES):  # it takes room and a lock
            for found in replaying.check(home, [name])[name]:
                return "error", f"It differs from a rebuild ({found}). Run `memlog replay tables`."
            return "ok", "Up to date, and the same as a rebuild."
    return "ok", "Up to date. `memlog replay --check` compares what it holds with the log."


def _mend(name: str, home: Home) -> None:
    with suppress(*FAILURES):
        replaying.catch_up(home, names=[name])
    if _run(partial(_projection, name), home)[0] == "error":
        replaying.replay(home, [name])


def _model(home: Home) -> Diagnosis:
    from memlog.projections.vectors.models import is_at_hand

    model = load_settings(home).embedding_model
    if is_at_hand(model):
        return "ok", f"{model} is on this machine."
    cure = "Run `memlog catch-up` while online."
    return "warning", f"{model} is not on this machine, so only keyword search works. {cure}"


def _set_aside(home: Home) -> Diagnosis:
    if files := spool.set_aside_files(home):
        return "warning", (
            f"{counted(len(files), 'payload')} could not be read; the first line of each file in "
            f"{home.set_aside} says why. `memlog import` recovers them from the transcripts."
        )
    return "ok", "No payload was unreadable."
