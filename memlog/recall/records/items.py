"""The lists that a recap and a handover share."""

import sqlite3
from collections.abc import Iterator, Sequence

from msgspec import Struct

from memlog import clock, markdown
from memlog.projections.tables import lessons, pieces
from memlog.recall.records.markdown import plain
from memlog.session.calls.wording import listed
from memlog.session.model import Piece
from memlog.session.pieces import merged_requests
from memlog.session.settling import Lesson

_DETAIL = 200
_COMMITS = 4  # of one piece, beyond which they are told in one line


class Item(Struct, frozen=True):
    id: str  # for `show`
    text: str
    detail: str = ""

    @property
    def line(self) -> str:
        return " — ".join(plain(text, 600) for text in (self.text, self.detail) if text)


def done_in(work: Sequence[Piece]) -> list[Item]:
    """A line for each commit and pull request, since whoever worded those knew the work."""
    states = {
        each.number: each for each in merged_requests(r for p in work for r in p.pull_requests)
    }

    def shipped(piece: Piece) -> Iterator[str]:
        marks = f" ({', '.join(piece.tickets)})" * bool(piece.tickets)
        requests = [states[each.number] for each in piece.pull_requests if each.number]
        for each in requests:
            if each.title or each.action in ("merged", "closed"):
                yield (
                    f"PR #{each.number} {each.action}"
                    + f": {each.title}" * bool(each.title)
                    + marks
                )
        subjects = [
            c.subject for c in piece.commits if c.subject not in {r.title for r in requests}
        ]
        if len(subjects) > _COMMITS:
            yield f"{len(subjects)} commits: {listed(subjects, 3 * _DETAIL // 2, '; ')}"
        else:
            yield from (subject + marks * (marks[2:-1] not in subject) for subject in subjects)

    items: dict[str, Item] = {}
    for index, piece in enumerate(work):
        told = [Item(str(piece.id), text) for text in shipped(piece)]
        is_shipped_later = any(each.commits for each in work[index:]) and not piece.is_named
        if not told and piece.files_changed and not is_shipped_later:
            told = [told_of(piece)]
        items |= {item.text: item for item in told if item.text not in items}
    return list(items.values())


def told_of(piece: Piece) -> Item:
    outcome = markdown.whole(markdown.sentences(piece.outcome), _DETAIL)
    title = piece.title if piece.is_named or piece.title in outcome else f"Asked: “{piece.title}”"
    return Item(str(piece.id), *((outcome, "") if piece.title in outcome else (title, outcome)))


def lessons_of(db: sqlite3.Connection, work: Sequence[Piece]) -> list[Lesson]:
    """Those that were learned in these pieces, and still stand."""
    within = (
        each
        for each in lessons.mentions_in(db, {piece.session_id for piece in work})
        if any(
            p.session_id == each.session_id
            and p.first_prompt <= each.prompt_number <= p.last_prompt
            for p in work
        )
    )
    standing = (each for each in lessons.of_mentions(db, within) if each.as_of(clock.now()).stands)
    return [each for each in standing if work[-1].branch not in each.replaced_on]


def of_kind(learned: Sequence[Lesson], *kinds: str) -> list[Item]:
    return [Item(each.id, each.text) for each in learned if each.kind in kinds]


def still_open(
    db: sqlite3.Connection, work: Sequence[Piece], learned: Sequence[Lesson]
) -> list[Item]:
    steps = [Item(step.id, step.text) for piece in work for step in pieces.open_steps(db, piece)]
    last = work[-1]
    current = [
        each for each in learned if not pieces.has_ended(db, last.project_id, last.branch, each.at)
    ]
    return steps + of_kind(current, "open")
