"""From the spool to the log. A file is deleted only once its events are committed."""

import logging
import re
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from memlog import jsonl, problems
from memlog.agents import registry
from memlog.agents.branches import Branches
from memlog.agents.delivery import Delivery
from memlog.capture import due, hook, spool
from memlog.capture.consent import Consent
from memlog.capture.gate import Gate, open_gate
from memlog.capture.redaction.trimming import trim
from memlog.capture.transcripts import Sighting, note_sightings, read_transcripts
from memlog.capture.visits import is_the_agents_words
from memlog.events import (
    BranchSeen,
    ContextCompacted,
    Event,
    LessonsTold,
    ReplyGiven,
    SessionEnded,
    SessionExcluded,
    SessionStarted,
    ToolCalled,
)
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.places import observe

logger = logging.getLogger(__name__)

_SESSION = re.compile(r'"session_id": ?"([^"]+)')
_BATCH_FILES = 200
_BATCH_BYTES = 16 << 20
_SET_ASIDE_BYTES = 1 << 20
_RECENT_TRANSCRIPTS = 20


def ingest_everything(home: Home) -> int:
    """With what the latest sessions' transcripts hold of turns that haven't ended."""
    return ingest(home, recent=_RECENT_TRANSCRIPTS)


def ingest(home: Home, *, recent: int = 0) -> int:
    """Drain the spool, and read the transcripts that are due and the `recent` ones."""
    with problems.reported(home, problems.CAPTURE), open_gate(home) as gate:
        return drain_spool(gate) + read_transcripts(gate, recent=recent)


def drain_spool(gate: Gate, deadline: float = float("inf")) -> int:
    """Ingest what is waiting now, or as much as fits before `deadline` on the monotonic clock."""
    home, added = gate.log.home, 0
    if not spool.waiting(home):
        return 0
    with home.lock("ingest", min(max(deadline - time.monotonic(), 0), 60)):
        waiting = spool.waiting(home)[::-1]
        retellings: list[Path] = []
        while waiting:
            batch: list[Path] = []
            size = 0
            while waiting and len(batch) < _BATCH_FILES and size < _BATCH_BYTES:
                batch.append(waiting.pop())
                size += batch[-1].stat().st_size
            added += _ingest(gate, batch, retellings)
            if time.monotonic() > deadline:
                return added
        if retellings:  # each may repeat what is left out, which only a transcript can tell
            added += read_transcripts(gate, deadline=deadline)
            if time.monotonic() < deadline:
                added += _ingest(gate, retellings)
    return added


def _ingest(gate: Gate, paths: list[Path], retellings: list[Path] | None = None) -> int:
    """Given `retellings`, it lists their files there and leaves them in the spool."""
    events: list[Event] = []
    sightings: list[tuple[str, Event]] = []
    branches = Branches()
    for path in paths:
        try:
            delivery = spool.read(path)
            read, payload = read_delivery(delivery)
        except OSError:
            raise
        except Exception as error:  # whatever a payload holds, it costs only itself
            _set_aside(gate, path, error)
            continue
        if gate.exclusions and gate.exclusions.cover(cwd := observe(jsonl.text_in(payload, "cwd"))):
            read = [replace(event, place=cwd) for event in read]
        if retellings is not None and any(_may_retell(gate, event) for event in read):
            retellings.append(path)
        else:
            events += read
        for event in read[:1] if payload else ():
            if event.session not in branches.last:
                branches.last[event.session] = _last_branch(gate.log, event.session)
            events += branches.hooked(event, delivery.key, jsonl.text_in(payload, "cwd"))
            if transcript := registry.named(delivery.agent).transcript_of(payload):
                sightings.append((transcript, event))
    added = gate.capture(events, live=True)
    note_sightings(
        gate, [_sighting(gate, *each) for each in sightings if _is_recorded(gate, each[1])]
    )
    between_turns = (
        e for e in events if isinstance(e.body, SessionStarted | ReplyGiven | SessionEnded)
    )
    due.note(
        gate.log.home,
        {
            e.place.root
            for e in between_turns
            if e.place and e.place.git_dir and _is_recorded(gate, e)
        },
    )
    for path in paths:
        if path not in (retellings or ()):
            path.unlink(missing_ok=True)
    return added


def _may_retell(gate: Gate, event: Event) -> bool:
    """No hook says that its session is the fork of one that visited an excluded folder."""
    if isinstance(event.body, ToolCalled | ReplyGiven):
        return bool(gate.exclusions) and is_the_agents_words(event)
    return isinstance(event.body, ContextCompacted)


def _last_branch(log: EventLog, session: str) -> str | None:
    seen = log.events(kinds=[BranchSeen], sessions=[session], newest_first=True, limit=1)
    return next((event.body.branch for event in seen if isinstance(event.body, BranchSeen)), None)


def read_delivery(delivery: Delivery) -> tuple[list[Event], jsonl.Json]:
    """Its events, the main one first and none yet redacted, and its payload. Raises ValueError."""
    if delivery.event == hook.DISABLED:
        session = _text(delivery.payload)
        marker = Event(
            key=delivery.key,
            at=delivery.at,
            agent=delivery.agent,
            session=session,
            body=SessionExcluded(),
        )
        return [marker] if session else [], {}
    if delivery.event == spool.TOLD:
        session, lessons = msgspec.json.decode(delivery.payload, type=tuple[str, LessonsTold])
        return [
            Event(key=delivery.key, at=delivery.at, agent="memlog", session=session, body=lessons)
        ], {}
    if not (agent := registry.find(delivery.agent)):
        raise ValueError(f"this memlog has no reader for {delivery.agent}")
    payload = jsonl.parse_object(delivery.payload)
    return agent.read_hook(delivery, payload), payload


def _is_recorded(gate: Gate, event: Event) -> bool:
    return not (event.session in gate.left_out or gate.exclusions.cover(event.place))


def _sighting(gate: Gate, transcript: str, event: Event) -> Sighting:
    folder = event.place.path if event.place else ""
    is_due = not isinstance(event.body, ToolCalled) or _may_retell(gate, event)
    return Sighting(transcript, event.agent, folder, is_due)


def _is_left_out(gate: Gate, data: bytes) -> bool:
    try:
        delivery = spool.parse(data)
        paused = Consent(gate.log, gate.settings).was_paused(delivery.at)
    except ValueError:
        return False
    sessions = _SESSION.findall(_text(delivery.payload))
    # Nobody can tell which folders an unreadable payload is about.
    return paused or bool(gate.exclusions) or any(each in gate.left_out for each in sessions)


def _text(data: bytes) -> str:
    return data.replace(b"\0", b" ").decode(errors="replace")


def _set_aside(gate: Gate, path: Path, error: Exception) -> None:
    with path.open("rb") as file:
        data = file.read(_SET_ASIDE_BYTES)
    content = "" if _is_left_out(gate, data) else _text(data)
    reason = gate.redactor.text(f"{type(error).__name__}: {error}")
    logger.warning("Set aside the payload %s (%s)", path.name, type(error).__name__)
    spool.set_aside(gate.log.home, path.name, reason, trim(gate.redactor.text(content), 64_000))
