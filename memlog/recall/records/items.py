"""The lists that a recap and a handover share."""

import sqlite3
from collections.abc import Iterator, Sequence

from msgspec import Struct

from memlog import clock, markdown
from memlog.projections.tables import lessons, pieces
from memlog.recall.records.markdown import plain
from memlog.session.calls.paths import file_name
from memlog.session.calls.wording import listed
from memlog.session.model import Piece
from memlog.session.pieces import merged_requests
from memlog.session.settling import TRUNKS, Lesson
from memlog.text import distinct

_DETAIL = 200
_MERGES = ("Merge branch '", "Merge remote-tracking branch '")  # as git words them itself
_COMMITS = 8  # beyond which they are told in one line


class Item(Struct, frozen=True):
    id: str  # for `show`
    text: str
    detail: str = ""

    @property
    def line(self) -> str:
        return " — ".join(plain(text, 600) for text in (self.text, self.detail) if text)


def done_in(work: Sequence[Piece]) -> list[Item]:
    """A line for each pull request, or else commit, since whoever worded those knew the work."""
    states = {
        each.number: each for each in merged_requests(r for p in work for r in p.pull_requests)
    }
    proposed = {piece.branch for piece in work if opens_request(piece)} - set(TRUNKS)
    subjects = {
        piece.id: [each.subject for each in piece.commits if not each.subject.startswith(_MERGES)]
        for piece in work
        if piece.commits and not (opens_request(piece) or piece.branch in proposed)
    }
    every = list(dict.fromkeys(subject for each in subjects.values() for subject in each))

    def shipped(piece: Piece) -> Iterator[str]:
        marks = f" ({', '.join(piece.tickets)})" if piece.tickets else ""
        for each in (states[each.number] for each in piece.pull_requests if each.number):
            if each.title or each.action in ("merged", "closed"):
                title = f": {each.title}" if each.title else ""
                yield f"PR #{each.number} {each.action}{title}{marks}"
        own = subjects.get(piece.id, ())
        if own and len(every) > _COMMITS:
            yield f"{len(every)} commits: {listed(every, 2 * _DETAIL, '; ')}"
        else:
            yield from (subject if marks[2:-1] in subject else subject + marks for subject in own)

    items: dict[str, Item] = {}
    for index, piece in enumerate(work):
        told = [Item(str(piece.id), text) for text in shipped(piece)]
        if not told and piece.files_changed and not _is_shipped(piece, work[index:]):
            told = [told_of(piece)]
        items |= {item.text: item for item in told if item.text not in items}
    return list(items.values())


def _is_shipped(piece: Piece, since: Sequence[Piece]) -> bool:
    """Work with a name of its own may be apart from what another session shipped."""
    shipping = (each for each in since if each.commits or opens_request(each))
    return any(each.session_id == piece.session_id or not piece.is_named for each in shipping)


def opens_request(piece: Piece) -> bool:
    return any(each.title and each.number for each in piece.pull_requests)


def told_of(piece: Piece) -> Item:
    """Work that nothing has named is known by its request, and by the files that it changed."""
    outcome = markdown.abridged(piece.outcome, _DETAIL)
    if not piece.is_named and (names := distinct(map(file_name, piece.files_changed))):
        is_said = all(name in piece.title for name in names)
        changed = "" if is_said else f"changed {listed(names, _DETAIL // 2)}"
        return Item(str(piece.id), piece.title, changed)
    return Item(str(piece.id), piece.title, "" if piece.title in outcome else outcome)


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
