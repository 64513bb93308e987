"""Records as plain text, for a person or an agent."""

import sqlite3
from collections.abc import Iterator, Sequence
from textwrap import indent

from memlog import clock, markdown
from memlog.projections.records import raw_text
from memlog.projections.tables import lessons, pieces
from memlog.recall.records.details import Detail
from memlog.recall.records.files import FileChange, Visit
from memlog.recall.records.items import lessons_of
from memlog.session.model import Piece
from memlog.text import counted, one_line, printable

_EDITS = 3  # named for each change


def in_full(db: sqlite3.Connection, record: Detail) -> str:
    """Recorded text is indented, so that it can't pass for the heading of another record."""
    is_so = {
        "corrected": record.corrected,
        "reversed since": record.reversed,
        "undone": record.undone,
    }
    marks = filter(is_so.get, is_so)
    about = (record.type, clock.to_local(record.created_at), record.project, record.agent, *marks)
    lines = [f"#{record.id} " + " · ".join(one_line(part) for part in about if part)]
    for piece in pieces.by_ids(db, [record.id]).values():
        lines += (f"{label}: {one_line(text, 3000)}" for label, text in _told_of(db, piece) if text)
        lines.append("The prompt:" if record.kind == "prompt" else "The summary:")
    if record.kind not in ("prompt", "reply"):
        lines.append(_quoted(record.title))
    facts = [] if record.kind in ("prompt", "reply") else record.facts
    lines += map(_quoted, filter(None, (record.text, *(f"- {fact}" for fact in facts))))
    held = (m for m in lessons.mentions_in(db, [record.session_id]) if m.record == record.id)
    for each in lessons.of_mentions(db, held):
        lines.append(f"Lesson #{each.id} ({each.kind}, {each.status}): {one_line(each.text, 1000)}")
    turn = f", prompt {record.prompt_number}" if record.prompt_number else ""
    labelled = {
        "Read": ", ".join(record.files_read),
        "Modified": ", ".join(record.files_modified),
        "Concepts": ", ".join(record.concepts),
        "Session": record.session_id + turn,
    }
    lines += (f"{label}: {one_line(value, 1000)}" for label, value in labelled.items() if value)
    for wording in record.history:
        until = clock.to_local(clock.to_iso(wording.until))
        lines += [f"Until {until} it said:", _quoted(wording.text)]
    if record.call and (raw := raw_text(record.call)):
        lines += [f"The {one_line(record.call.tool)} call:", _quoted(raw)]
    return "\n".join(lines)


def shortened(prose: str, limit: int = 200) -> str:
    """Its first sentences, on one line."""
    return one_line(markdown.abridged(prose, limit) or prose, limit * 3 // 2)


def _quoted(text: str) -> str:
    return indent(printable(text), "    ")


def _told_of(db: sqlite3.Connection, piece: Piece) -> Iterator[tuple[str, str]]:
    """It comes before the prompt, which may be a long plan."""
    yield from (("Work", piece.title), ("Branch", piece.branch))
    yield from (("Outcome", piece.outcome), ("Why", piece.why))
    yield from (("Failed", failure) for failure in piece.failures)
    yield from (
        (each.kind.capitalize(), f"#{each.id} {each.text}") for each in lessons_of(db, [piece])
    )
    yield from (("Open", f"#{step.id} {step.text}") for step in pieces.open_steps(db, piece))
    yield "Last check", f"#{piece.check.id} {piece.check.text}" if piece.check else ""
    yield from (("Commit", f"{each.hash} {each.subject}") for each in piece.commits)
    for request in piece.pull_requests:
        yield f"Pull request {request.action}", f"{request.title} {request.url}".strip()
    yield "Files changed", ", ".join(piece.files_changed)
    yield "Files read", ", ".join(piece.files_read)
    yield "Last reply", f"#{piece.reply_id}" if piece.reply_id else ""


def history_of_file(visits: Sequence[Visit]) -> list[str]:
    """Each change with its reasons, and then one line for all who only read the file."""
    lines = []
    for visit in (each for each in visits if each.modified):
        notes = {record.id: record.title for record in visit.observations}
        unexplained = FileChange(
            visit.observations[-1].id, "", "", "", "", visit.created_at, [*notes]
        )
        for change in visit.changes or [unexplained]:
            about = ", ".join(filter(None, (change.branch, f"session {visit.session_id[:8]}")))
            title = one_line(change.title or notes[change.id], 140)
            lines.append(
                f"#{change.id} {clock.to_local(change.created_at)} {title} ({one_line(about)})"
            )
            edits = {notes[id_]: id_ for id_ in change.observations}
            named = "; ".join(f"#{id_} {note}" for note, id_ in list(edits.items())[-_EDITS:])
            told = {
                "Why": shortened(change.why),
                "Outcome": shortened(change.outcome),
                "Edits": named,
            }
            lines += (f"    {label}: {one_line(text, 300)}" for label, text in told.items() if text)
    if reads := [each for each in visits if not each.modified]:
        ids = ", ".join(f"#{visit.observations[-1].id}" for visit in reads[:_EDITS])
        when, session = clock.to_local(reads[0].created_at), one_line(reads[0].session_id[:8])
        lines.append(
            f"Only read in {counted(len(reads), 'session')}, last in {session} on {when}: {ids}"
        )
    return lines
