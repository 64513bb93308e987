"""Records as hits, each with enough to judge it by, and often with the answer."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from memlog.events import ToolCalled
from memlog.log.store import EventLog
from memlog.projections.records import Record, failed_among, raw_text, records_by_id
from memlog.projections.summaries import work
from memlog.projections.summaries.work import Work
from memlog.projections.tables.observations import calls_of
from memlog.records.rendering import shortened
from memlog.search.query import Hit
from memlog.search.ranking import Scored
from memlog.search.snippets import snippet
from memlog.search.terms import Term
from memlog.text import one_line


class Sought(NamedTuple):
    """What to point out in the hits."""

    terms: Sequence[Term] = ()
    related: Sequence[Term] = ()
    loose: Collection[int] = ()
    repeats: Collection[int] = ()


def hits(
    db: sqlite3.Connection, log: EventLog, page: Sequence[Scored], sought: Sought
) -> list[Hit]:
    scores = {outline.id: score for outline, score in page}
    records = records_by_id(db, scores)
    calls, failed = calls_of(db, log, scores), failed_among(db, scores)

    def hit(record: Record) -> Hit:
        call = calls.get(record.id)
        is_in_turn = record.kind not in ("summary", "memory")
        piece = work.containing(db, record.session_id, record.prompt_number) if is_in_turn else None
        began = piece if piece and piece.id == record.id else None
        shown = snippet(_texts(record, call, began), sought.terms, sought.related)
        command = call.input.get("command", "") if call and call.action == "run" else ""
        return Hit(
            id=record.id,
            key=record.key,
            kind=record.kind,
            type=record.type,
            title=record.title,
            project=record.project,
            session_id=record.session_id,
            created_at=record.created_at,
            score=round(scores[record.id], 4),
            source_id=record.source_id,
            agent=record.agent,
            reversed=record.reversed,
            snippet=shown.text,
            highlights=shown.highlights,
            command=one_line(str(command), 160),
            work=piece.title if piece else "",
            work_id=piece.id if piece else None,
            outcome=shortened(piece.outcome) if piece else "",
            failed=record.id in failed,
            loose=record.id in sought.loose,
            repeats=record.id in sought.repeats,
        )

    return [hit(records[id_]) for id_ in scores if id_ in records]


def _texts(record: Record, call: ToolCalled | None, began: Work | None) -> Iterator[str]:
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
