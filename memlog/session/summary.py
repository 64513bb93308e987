"""A session's summary. Each line is one field of one piece, one lesson, or one written item."""

from collections.abc import Iterator, Sequence

from memlog.events import (
    Event,
    SessionNamed,
    SessionStarted,
    Summary,
    SummaryImported,
    TurnDistilled,
)
from memlog.session.hindsight import Hindsight
from memlog.session.model import Ending, Mention, Piece, Session, SessionSummary, SummaryLine
from memlog.session.pieces import merged_requests
from memlog.text import one_line

LISTS = ("completed", "learned", "investigated")


def summarise(
    session: Session,
    pieces: Sequence[Piece],
    mentions: Sequence[Mention],
    endings: Sequence[Ending],
    hindsight: Hindsight,
) -> SessionSummary | None:
    """Of its work in its own project. What it did in another is told there alone."""
    pieces = [piece for piece in pieces if piece.project_id == session.project_id]
    mentions = [
        each
        for each in sorted(mentions, key=lambda each: each.order)
        if each.project_id == session.project_id and each.verdict != "dismissed"
    ]
    author, written, through = _written(hindsight)
    starts = [event.key for event, _ in hindsight.of(SessionStarted)]
    if not (session.summary_id and (pieces or written)):
        return None
    main = main_piece(pieces) if pieces else None
    unwritten = [piece for piece in pieces if piece.first_at > through]
    own = {
        "completed": [_line(p, "outcome") for p in unwritten if p.has_worked or p is main],
        "investigated": [_line(p, "title") for p in unwritten if not p.has_worked and p.files_read],
        "learned": [_lesson(each) for each in mentions if each.kind != "open"],
    }
    corrected = hindsight.dated_corrections(starts)
    lines: dict[str, tuple[SummaryLine, ...]] = {
        "title": (_title(starts[0], main, written, hindsight),)
    }
    for name in LISTS:
        given = [
            line
            for event, summary in written
            for line in _items(getattr(summary, name), event.key, name, hindsight)
        ] + own[name]
        if name in corrected:  # the first releases stored a corrected list whole
            at, text = corrected[name]
            later = {p.key for p in pieces if p.first_at > at} | {
                m.keys[0] for m in mentions if m.at > at
            }
            given = [line for line in given if line.key in later]
            given[:0] = _items(text.splitlines(), starts[0], name, hindsight)
        added = (part for part in corrected if part.startswith(f"{name} added"))
        given += [SummaryLine(corrected[part][1], starts[0], part) for part in added]
        lines[name] = tuple({line.text: line for line in given if line.text}.values())
    steps = [
        step.text
        for piece in latest_work(pieces, endings)
        for step in piece.steps
        if not step.closed_by
    ]
    if not pieces:
        steps = [
            s
            for e, summary in written
            for s in summary.next_steps
            if not hindsight.closed_by(s, e.at)
        ]
    steps += [each.text for each in mentions if each.kind == "open" and not each.closed_by]
    summaries = (summary for _, summary in written if author == "import")
    imported = (text for each in summaries for text in (each.request, *each.next_steps) if text)
    return SessionSummary(
        id=session.summary_id,
        session_id=session.sdk_session_id,
        agent=session.agent,
        project=session.project,
        project_id=session.project_id,
        at=session.last_at,
        author=author,
        corrected=bool(corrected)
        or any(
            line.part in hindsight.corrections([line.key])
            for each in lines.values()
            for line in each
        ),
        minor=bool(pieces) and all(piece.minor for piece in pieces),
        outcome=main.outcome if main else " ".join(line.text for line in lines["completed"][:1]),
        lines=lines,
        next_steps=tuple(dict.fromkeys(steps)),
        superseded=tuple(text for text in imported if text not in (lines["title"][0].text, *steps)),
        commits=tuple(commit for piece in pieces for commit in piece.commits),
        pull_requests=merged_requests(each for piece in pieces for each in piece.pull_requests),
        tickets=tuple(dict.fromkeys(key for piece in pieces for key in piece.tickets)),
    )


def main_piece(pieces: Sequence[Piece]) -> Piece:
    """The first that is not slight beside another."""

    def size(piece: Piece) -> int:
        return 4 * len(piece.files_changed) + 4 * piece.has_worked + bool(piece.files_read)

    largest = max(map(size, pieces))
    return next(piece for piece in pieces if 3 * size(piece) >= largest)


def latest_work(pieces: Sequence[Piece], endings: Sequence[Ending]) -> list[Piece]:
    """Of each branch that hasn't ended since. Only its steps can still be trusted to be open."""
    latest = {piece.branch: piece for piece in pieces if piece.has_worked or piece.steps}
    return [
        piece
        for branch, piece in latest.items()
        if not any(each.branch == branch and each.at >= piece.first_at for each in endings)
    ]


def _written(hindsight: Hindsight) -> tuple[str, list[tuple[Event, Summary]], int]:
    """A model's latest summary or else another tool's, and the time up to which that tells."""
    if answers := sorted(hindsight.of(TurnDistilled), key=lambda each: each[1].through):
        event, answer = answers[-1]
        return "model", [(event, answer.summary)], answer.through
    if imported := [(event, body.summary) for event, body in hindsight.of(SummaryImported)]:
        return "import", imported, imported[-1][0].at
    return "rules", [], -1


def _title(
    start: str, main: Piece | None, written: list[tuple[Event, Summary]], hindsight: Hindsight
) -> SummaryLine:
    names = sorted(hindsight.of(SessionNamed), key=lambda each: each[1].by_user)
    offers = [
        *((body.name, (event.key,)) for event, body in names[-1:]),
        *((summary.request, (event.key,)) for event, summary in written[-1:]),
        (main.title, main.sources) if main else ("Untitled work", ()),
    ]
    text, sources = next(offer for offer in offers if offer[0])
    starts = [event.key for event, _ in hindsight.of(SessionStarted)]
    text = hindsight.corrections(starts).get("title") or text
    return SummaryLine(one_line(text, 200), start, "title", sources)


def _line(piece: Piece, part: str) -> SummaryLine:
    return SummaryLine(getattr(piece, part), piece.key, f"piece {part}", piece.sources)


def _lesson(mention: Mention) -> SummaryLine:
    return SummaryLine(
        mention.text, mention.keys[0], f"lesson {mention.number}", (*mention.keys, *mention.sources)
    )


def _items(
    texts: Sequence[str], key: str, name: str, hindsight: Hindsight
) -> Iterator[SummaryLine]:
    corrected = hindsight.corrections([key])
    for number, text in enumerate(texts, 1):
        part = f"{name} {number}"
        yield SummaryLine(corrected.get(part, text).strip(), key, part, (key,))
