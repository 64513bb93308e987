"""`Replaces: #212.1` names an id, which only this home knows. So its key is noted on the way in."""

from msgspec.structs import replace

from memlog.events import Event, ReplyGiven
from memlog.log.store import EventLog
from memlog.session.lesson_lines import lessons_in


def with_citations(log: EventLog, event: Event) -> Event:
    if not (isinstance(reply := event.body, ReplyGiven) and "#" in reply.text):
        return event
    seqs = [int(id_) for lesson in lessons_in(reply.text) for id_, _ in lesson.replaces]
    cites = {str(row.seq): row.key for row in log.outlines(seqs=seqs)} if seqs else {}
    return replace(event, body=replace(reply, cites=cites)) if cites else event
