"""Correcting a record, a piece of work or a lesson. A correction names what it changes, by key."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from msgspec.structs import replace

from memlog import access
from memlog.capture.gate import Gate
from memlog.curation import lessons as curated
from memlog.curation.edits import editing, undo
from memlog.errors import MemlogError, NotFound
from memlog.events import Change, Event, MemoryRemembered, RecordCorrected, TurnDistilled, new_event
from memlog.events.curation import title_and_body
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.projections.records import Record
from memlog.projections.tables import lessons, pieces, sessions
from memlog.projections.tables.memories import histories
from memlog.recall.records.details import corrections_of, find_record, source_events
from memlog.session.model import SummaryLine

WHOLE = "text"  # the name of the only part of a message, a memory or a lesson
Author = Literal["user", "agent"]
_PIECE_PARTS = ("title", "outcome")


class Corrected(NamedTuple):
    record: Record  # as it is now; for a lesson, the record that holds it
    edit: str  # its key, or "" if nothing had to change


class _Target(NamedTuple):
    record: Record
    parts: dict[str, Sequence[SummaryLine]]  # what each says now, and where a change to it goes


def parts_of(db: sqlite3.Connection, log: EventLog, reference: int | str) -> dict[str, str]:
    """What each part that can be corrected says now."""
    parts = _target(db, log, reference).parts
    return {name: "\n".join(line.text for line in lines) for name, lines in parts.items()}


def correct(
    home: Home, reference: int | str, text: str, author: Author = "user", part: str = ""
) -> Record:
    return correct_parts(home, reference, {part: text}, author).record


def correct_parts(
    home: Home,
    reference: int | str,
    wordings: Mapping[str, str],
    author: Author = "user",
) -> Corrected:
    """Reword these parts in one edit. The part "" is the whole, or its title and what follows."""
    with editing(home) as (gate, db):
        record, parts = target = _target(db, gate.log, reference, author)
        wordings = _by_part(target, wordings)
        if any(
            not gate.redactor.text(wordings.get(name, "x")).strip() for name in (WHOLE, "title")
        ):
            raise MemlogError("The new wording is empty. To remove a record, use `memlog forget`.")
        sources = source_events(db, gate.log, record)
        changes = [
            change
            for name, text in wordings.items()
            for change in _changes(name, parts[name], text, sources[0].key, record.kind)
        ]
        if not changes:
            return Corrected(record, "")
        if isinstance(memory := sources[0].body, MemoryRemembered):
            if (author, memory.author, sources[0].place) == ("agent", "user", None):
                raise MemlogError(f"#{record.id} is the user's, for all projects. Tell the user.")
            value = replace(
                memory, value=wordings[WHOLE], author=author, accessed_at=0, access_count=0
            )
            edit = new_event(value, place=sources[0].place)
        else:
            quoted = (key for line in changes for key in (line.key, *line.sources))
            correction = RecordCorrected(
                inputs=tuple(dict.fromkeys((*(event.key for event in sources), *quoted))),
                changes=tuple(Change(line.key, line.part, line.text) for line in changes),
            )
            edit = new_event(correction, session=record.session_id)
        gate.record(edit)
    return Corrected(_as_it_is(home, record), edit.key)


def uncorrect(home: Home, reference: int | str, edit: str = "") -> Record:
    """Take back the latest correction, provided that it is `edit` if that is given."""
    with editing(home) as (gate, db):
        record, parts = _target(db, gate.log, reference)
        made = _values_of(db, gate, record)[1:] or corrections_of(db, gate.log, record)
        if _is_lesson(reference):  # and not the others that its record holds
            made = [event for event in made if _rewords(event, parts[WHOLE][0])]
        name = f"#{str(reference).removeprefix('#')}"
        if not made:
            raise NotFound(f"{name} has no correction to undo.")
        if edit not in ("", made[-1].key):
            raise MemlogError(f"{name} has been changed again since, so nothing was undone.")
        if record.kind == "memory":
            *_, before, last = _values_of(db, gate, record)
            gate.record(
                new_event(replace(before.body, accessed_at=0, access_count=0), place=last.place)
            )
        else:
            undo(gate, made[-1:])
    return _as_it_is(home, record)


def _is_lesson(reference: int | str) -> bool:
    return "." in str(reference)


def _rewords(correction: Event, line: SummaryLine) -> bool:
    changes = correction.body.changes if isinstance(correction.body, RecordCorrected) else ()
    return any(change.part == line.part for change in changes)


def _target(
    db: sqlite3.Connection, log: EventLog, reference: int | str, author: str = "user"
) -> _Target:
    if _is_lesson(reference):
        lesson = curated.find(db, str(reference))
        if lesson.judged_by:
            cure = "`memlog lessons reword` changes it" if author == "user" else "Tell the user"
            raise MemlogError(f"The user has {lesson.status} #{lesson.id}. {cure}.")
        last = lessons.mentions_of(db, lesson)[-1]
        line = SummaryLine(last.text, last.keys[0], f"lesson {last.number}", last.sources)
        return _Target(find_record(db, last.record), {WHOLE: [line]})
    record = find_record(db, reference)
    if record.kind == "summary" and (summary := sessions.summary(db, record.session_id)):
        return _Target(record, dict(summary.lines))
    if record.kind == "observation":
        body = record.wording.removeprefix(record.title).strip()
        answers = tuple(
            e.key
            for e in log.of_type(TurnDistilled, session=record.session_id)
            if record.key in e.body.notes
        )
        now = {"title": record.title, "body": body}
        return _Target(
            record, {name: [SummaryLine(now[name], record.key, name, answers)] for name in now}
        )
    parts: dict[str, Sequence[SummaryLine]] = {WHOLE: [SummaryLine(record.text, record.key, WHOLE)]}
    for piece in pieces.by_ids(db, [record.id]).values():
        for name in _PIECE_PARTS:
            parts[name] = [
                SummaryLine(getattr(piece, name), piece.key, f"piece {name}", piece.sources)
            ]
    return _Target(record, parts)


def _by_part(target: _Target, wordings: Mapping[str, str]) -> dict[str, str]:
    record, parts = target
    given = {name: text.replace("\r\n", "\n").strip() for name, text in wordings.items()}
    if (text := given.pop("", None)) is not None:
        if WHOLE in parts:
            given[WHOLE] = text
        elif record.kind == "summary":
            given["title"] = text.removesuffix(record.text).strip() or text
        else:
            given |= title_and_body(text)
    for name in given.keys() - parts.keys():
        named = [each for each in parts if each != WHOLE]
        choice = f"Choose from {', '.join(named)}" if named else "It is corrected as a whole"
        raise MemlogError(f"#{record.id} has no part {name!r}. {choice}.")
    return given


def _changes(
    name: str, old: Sequence[SummaryLine], text: str, start: str, kind: str
) -> Iterator[SummaryLine]:
    """Of a list, each new line takes the place of the old one that it is most like."""
    is_list = kind == "summary" and name != "title"
    new = list(filter(None, map(str.strip, text.splitlines()))) if is_list else [text]
    gone = [line for line in old if line.text not in new]
    come = [each for each in new if each not in {line.text for line in old}]
    pairs = [(line, each) for line in gone for each in come]
    for line, each in sorted(pairs, key=lambda p: -SequenceMatcher(None, p[0].text, p[1]).ratio()):
        if line in gone and each in come:
            gone.remove(line)
            come.remove(each)
            yield replace(line, text=each)
    yield from (replace(line, text="") for line in gone)
    yield from (SummaryLine(each, start, f"{name} added {os.urandom(4).hex()}") for each in come)


def _values_of(db: sqlite3.Connection, gate: Gate, record: Record) -> list[Event]:
    """A memory's values so far. A return to the one before counts as taking the last one back."""
    past = histories(db, gate.log, record.title) if record.kind == "memory" else []
    values: list[tuple[str, Event]] = []
    for event in (event for history in past if history.id == record.id for event in history.events):
        if isinstance(event.body, MemoryRemembered):
            if len(values) > 1 and values[-2][0] == event.body.value:
                del values[-2:]
            values.append((event.body.value, event))
    return [event for _, event in values]


def _as_it_is(home: Home, record: Record) -> Record:
    return access.on_snapshot(home, lambda db: find_record(db, record.id))
