"""What a model or another tool has written about a session, in place of the rules' wording."""

import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from memlog.events import Summary, WorkWording
from memlog.projections.rules.accounts import ACCOUNT_LENGTH
from memlog.projections.rules.wording import as_sentence, whole
from memlog.projections.summaries.material import Amendment, amendments_of
from memlog.projections.summaries.pieces import Piece
from memlog.projections.summaries.steps import STEP_LENGTH, Step
from memlog.projections.summaries.work import Work
from memlog.text import one_line


class Written(NamedTuple):
    author: str  # model, import, or rules if nobody has
    summaries: list[tuple[Amendment, Summary]]  # the model's latest, or else the imported ones
    wordings: list[tuple[int, WorkWording]]  # of pieces, by the time up to which each tells
    imported: list[Summary]

    @property
    def through(self) -> int:
        return self.summaries[-1][0].at if self.summaries else -1

    def reworded(self, described: Sequence[tuple[Piece, Work]]) -> list[tuple[Piece, Work]]:
        """A summary words a piece too, unless it is a model's of a session that has several."""
        wordings = self.wordings
        if not wordings and (self.author == "import" or len(described) == 1):
            wordings = [(source.at, _as_wording(summary)) for source, summary in self.summaries]
        latest = {_work_at(at, described): (at, wording) for at, wording in wordings}
        return [
            (piece, self._applied(piece, work, *latest[n]) if n in latest else work)
            for n, (piece, work) in enumerate(described)
        ]

    def steps(self, described: Sequence[tuple[Piece, Work]], session: dict[str, Any]) -> list[Step]:
        if not self.summaries:
            return []
        source, summary = self.summaries[-1]
        work = described[_work_at(source.at, described)][1] if described else None
        return [
            Step(
                id=f"{source.seq}.{number}",
                text=one_line(text, STEP_LENGTH),
                session_id=session["session_id"],
                project_id=session["project_id"],
                work_id=work.id if work else 0,
                branch=work.branch if work else "",
                at=source.at,
                source=source.source,
            )
            for number, text in enumerate(summary.next_steps, 1)
            if text
        ]

    def _applied(self, piece: Piece, work: Work, at: int, wording: WorkWording) -> Work:
        """Its outcome holds until the work goes on without it."""
        since = (turn for turn in piece.turns if turn.at > at or turn.worked_at > at)
        if any(turn.changed or turn.ships or turn.request.objects for turn in since):
            wording = replace(wording, outcome="", failures=())
        said = {name: value for name, value in asdict(wording).items() if value}
        return replace(work, author=self.author, **said)


def written_about(db: sqlite3.Connection, session: str) -> Written:
    def decoded(amendments: list[Amendment]) -> list[tuple[Amendment, Summary]]:
        return [(each, msgspec.json.decode(each.content, type=Summary)) for each in amendments]

    modelled = decoded(amendments_of(db, session, "summary")[-1:])
    imported = decoded(amendments_of(db, session, "imported summary"))
    return Written(
        author="model" if modelled else "import" if imported else "rules",
        summaries=modelled or imported,
        wordings=[
            (each.at, msgspec.json.decode(each.content, type=WorkWording))
            for each in amendments_of(db, session, "work")
        ],
        imported=[summary for _, summary in imported],
    )


def _as_wording(summary: Summary) -> WorkWording:
    def joined(items: Sequence[str]) -> str:
        return whole(map(as_sentence, filter(None, items)), ACCOUNT_LENGTH)

    title = one_line(summary.request, 200)
    return WorkWording(title=title, outcome=joined(summary.completed), why=joined(summary.learned))


def _work_at(at: int, described: Sequence[tuple[Piece, Work]]) -> int:
    """The index of the piece that was in hand."""
    return max((n for n, (_, work) in enumerate(described) if work.first_at <= at), default=0)
