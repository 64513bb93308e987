"""Records as hits, each with enough to judge it by, and often with the answer."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from memlog import markdown
from memlog.events import ToolCalled
from memlog.log.store import EventLog
from memlog.projections.records import Record, raw_text
from memlog.projections.tables import lessons, pieces
from memlog.projections.tables.observations import calls_of
from memlog.recall.search.picking import Match
from memlog.recall.search.query import Hit
from memlog.recall.search.snippets import snippet
from memlog.recall.search.terms import Term
from memlog.session.model import Mention, Piece
from memlog.text import one_line
from memlog.words import Finder


class Sought(NamedTuple):
    """What to point out in the hits."""

    terms: Sequence[Term] = ()
    related: Sequence[Term] = ()
    loose: Collection[int] = ()
    repeats: Collection[int] = ()


def hits(db: sqlite3.Connection, log: EventLog, page: Sequence[Match], sought: Sought) -> list[Hit]:
    calls = calls_of(log, (m.record.id for m in page if m.record.kind == "observation"))

    def hit(record: Record, score: float) -> Hit:
        call = calls.get(record.id)
        is_in_turn = record.kind not in ("summary", "memory")
        piece = (
            pieces.containing(db, record.session_id, record.prompt_number) if is_in_turn else None
        )
        began = piece if piece and piece.id == record.id else None
        lesson = _lesson_meant(db, record, sought.terms)
        texts = [f"{lesson.text} {lesson.when}"] if lesson else _texts(record, call, began)
        shown = snippet(texts, sought.terms, sought.related)
        command = call.input.get("command", "") if call and call.action == "run" else ""
        return Hit(
            id=record.id,
            key=record.key,
            kind=record.kind,
            type=record.type,
            title=lesson.text if lesson else record.title,
            project=record.project,
            session_id=record.session_id,
            created_at=record.created_at,
            score=round(score, 4),
            source_id=record.source_id,
            agent=record.agent,
            reversed=record.reversed,
            snippet=shown.text,
            highlights=shown.highlights,
            command=one_line(str(command), 160),
            work=piece.title if piece else "",
            work_id=piece.id if piece else None,
            outcome=markdown.abridged(piece.outcome, 200) if piece else "",
            lesson=lesson.id if lesson else "",
            undone=record.undone,
            failed=record.failed,
            loose=record.id in sought.loose,
            repeats=record.id in sought.repeats,
        )

    return [hit(match.record, match.score) for match in page]


def _lesson_meant(db: sqlite3.Connection, record: Record, terms: Sequence[Term]) -> Mention | None:
    """A message's lesson with the most of the terms, if that is half as many as the rest has."""
    if record.kind not in ("prompt", "reply") or not record.facts:
        return None
    finder = Finder(token for term in terms for token in term)
    held = (m for m in lessons.mentions_in(db, [record.session_id]) if m.record == record.id)
    found = [
        (len(finder.found_in(f"{m.text} {m.when}")), m) for m in held if m.text in record.facts
    ]
    count, best = max(
        found, key=lambda each: (each[0], each[1].kind == record.type), default=(0, None)
    )
    return best if 2 * count >= len(finder.found_in(record.text)) else None


def _texts(record: Record, call: ToolCalled | None, began: Piece | None) -> Iterator[str]:
    """Where a match may be, best to show first. The title is shown anyway."""
    after_title = record.text.partition(began.title)[2] if began and began.title else ""
    yield after_title.lstrip(".:!? \n") or "\n".join((record.text, *record.facts))
    yield record.title
    if call and not record.is_retracted:
        yield call.output
        yield raw_text(replace(call, output=""))
    if began:
        yield from (began.outcome, began.why, *(commit.subject for commit in began.commits))
        yield from (
            began.title,
            began.branch,
            *map(", ".join, (began.tickets, began.files_changed)),
        )
