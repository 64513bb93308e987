"""`user_prompts` and `replies`: one record for each message, however many sources saw it."""

import hashlib
import sqlite3
from collections import defaultdict

from memlog.events import CallRefused, ContextCompacted, Event, Message, PromptSubmitted, ReplyGiven
from memlog.log.copies import Copy, pair_up
from memlog.projections import store
from memlog.projections.records import TABLES
from memlog.projections.rules import Closing, read_reply
from memlog.projections.tables import amendments
from memlog.projections.tables.batch import Batch, skipping_failure
from memlog.text import one_line


def copies_in(db: sqlite3.Connection, session: str) -> list[Copy]:
    sql = f"SELECT {', '.join(Copy._fields)} FROM copies WHERE session = ?"
    return list(map(Copy._make, db.execute(sql, (session,))))


def prompts_in(db: sqlite3.Connection, session: str) -> list[sqlite3.Row]:
    sql = "SELECT * FROM user_prompts WHERE session_id = ? ORDER BY at, key"
    return db.execute(sql, (session,)).fetchall()


def prompts_up_to(db: sqlite3.Connection, session: str, number: int, limit: int) -> list[str]:
    """The latest first."""
    sql = """SELECT content FROM user_prompts WHERE session_id = ? AND prompt_number <= ?
             ORDER BY prompt_number DESC LIMIT ?"""
    return [content for (content,) in db.execute(sql, (session, number, limit))]


def between(
    db: sqlite3.Connection, session: str, start: int, end: int, limit: int
) -> list[sqlite3.Row]:
    """The last messages in a span of time, oldest first."""
    span = "WHERE session_id = ?1 AND at >= ?2 AND at < ?3"
    sql = f"""SELECT key, 'user' AS author, content, at FROM user_prompts {span}
              UNION ALL SELECT key, 'agent', content, at FROM replies {span}
              AND type != 'compaction'
              ORDER BY at DESC LIMIT ?4"""
    return db.execute(sql, (session, start, end, limit)).fetchall()[::-1]


def note(batch: Batch, event: Event) -> None:
    message = _message(event)
    if not message.text.strip():
        return
    kind = "prompt" if isinstance(message, PromptSubmitted) else "reply"
    digest = hashlib.blake2b(f"{event.body.tag()} {message.wording}".encode(), digest_size=7)
    wording = int.from_bytes(digest.digest())
    batch.db.execute(
        "INSERT OR IGNORE INTO copies VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
        (event.seq, event.key, event.session, kind, wording, message.via, event.at),
    )
    batch.wordings.add((event.session, wording))


def _message(event: Event) -> Message:
    """Words given with a refusal are filed with the prompts, and a compaction with the replies."""
    match event.body:
        case CallRefused(text=text):
            return PromptSubmitted(text=text, via="transcript")
        case ContextCompacted(text=text, via=via):
            return ReplyGiven(text=text, via=via)
    assert isinstance(event.body, Message)
    return event.body


def clear(batch: Batch, session: str) -> None:
    batch.db.execute("DELETE FROM copies WHERE session = ?", (session,))
    for kind in ("prompt", "reply"):
        batch.delete(TABLES[kind], "session_id = ?", session)


def merge_copies(batch: Batch) -> None:
    sql = f"SELECT {', '.join(Copy._fields)} FROM copies WHERE session = ? AND wording = ?"
    for session, wording in batch.wordings:
        copies = sorted(map(Copy._make, batch.db.execute(sql, (session, wording))))
        merged = {min(copy.seq for copy in group): group for group in pair_up(copies)}
        before: dict[int | None, list[Copy]] = defaultdict(list)
        for copy in copies:
            before[copy.record].append(copy)
        for gone in before.keys() - merged.keys() - {None}:
            batch.delete(TABLES[copies[0].kind], "id = ?", gone)
        for record, group in merged.items():
            if before[record] != sorted(group) or any(copy.seq in batch.seen for copy in group):
                batch.touch(session, min(copy.at for copy in (*group, *before[record])))
                with skipping_failure(f"message #{record}", batch.db):
                    _write(batch, record, group)


def _corrected(before: Closing, text: str) -> Closing:
    """A decision stays one, and steps stay open unless the new wording names others."""
    now = read_reply(text)
    return now._replace(
        decisions=now.decisions or ((one_line(text, 200),) if before.decisions else ()),
        next_steps=now.next_steps or before.next_steps,
    )


def _write(batch: Batch, record: int, group: list[Copy]) -> None:
    events = [event for copy in group if (event := batch.event(copy.seq))]
    if not events:  # purged since, and its tombstone is on the way
        return
    best, message = events[0], _message(events[0])
    amended = amendments.of_record(batch.db, [copy.key for copy in group])
    text = amended.correction or message.text
    row = batch.record_columns(best, min(copy.at for copy in group)) | {
        "id": record,
        "source_id": best.key.partition(":")[2] if message.via == "transcript" else None,
        "corrected": bool(amended.correction),
        "title": one_line(text, 100),
        "content": text,
    }
    if isinstance(message, PromptSubmitted):
        row |= _prompt_columns(events)
    elif isinstance(best.body, ContextCompacted):  # what it retells was read where it was said
        row |= {"type": "compaction", "reversed": False, "ended_turn": False}
        row["closing"] = read_reply("")
    else:
        ready = batch.readings.get(best.seq)
        closing = ready if isinstance(ready, Closing) else read_reply(message.text)
        if amended.correction:
            closing = _corrected(closing, text)
        row |= {
            "type": "decision" if closing.decisions else "reply",
            "reversed": amended.reversed,
            "ended_turn": any(copy.via in ("hook", "http") for copy in group),
            "closing": closing,
        }
    store.put(batch.db, TABLES[group[0].kind], row)
    batch.db.executemany(
        "UPDATE copies SET record = ? WHERE seq = ?", ((record, c.seq) for c in group)
    )
    batch.changed.add(record)


def _prompt_columns(copies: list[Event]) -> dict[str, object]:
    prompts = [event.body for event in copies if isinstance(event.body, PromptSubmitted)]
    given = "mid_turn" if any(p.mid_turn for p in prompts) else "turn" if prompts else "refusal"
    return {
        "scripted": any(prompt.scripted for prompt in prompts),
        "given": given,
        "given_alone": given,
        "turn": next((event.turn for event in copies if event.turn), ""),
    }
