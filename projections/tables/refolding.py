"""Folding a session and writing its rows. A live turn costs the turn: earlier ones are kept."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from memlog.database import IN_LIST, as_list
from memlog.events import Event
from memlog.log.rows import bodies
from memlog.log.store import EventLog
from memlog.projections.tables import messages, rows
from memlog.session.fold import ACTIVITY, Earlier, Folded, ProjectOf, fold
from memlog.session.messages import paired
from memlog.session.model import Mention, SessionSummary, Turn
from memlog.session.summary import LISTS

_LABELS = {"learned": "Learned", "completed": "Completed", "investigated": "Investigated"}


@dataclass
class Refolder:
    db: sqlite3.Connection
    visible: Callable[[Iterable[Event]], Iterator[Event]]
    log: EventLog
    through: int
    project_of: ProjectOf
    is_first: bool
    changed: set[int] = field(default_factory=set)  # the ids of records written or deleted
    unsettled: set[str] = field(default_factory=set)  # projects whose lessons may have changed

    def refold(self, session: str, since: int) -> None:
        """Nothing before `since` has changed."""
        if not self.is_first and (earlier := self._earlier(session, since)).turns:
            after = max(turn.last_at for turn in earlier.turns)
            activity = self._events(session, kinds=ACTIVITY, since=after + 1)
            rest = self._events(session, kinds=[b for b in bodies() if not issubclass(b, ACTIVITY)])
            folded = fold([*activity, *rest], self.project_of, earlier)
            opens_a_turn = folded.turns and folded.turns[0].first_prompt
            if opens_a_turn and self._pair_up_alone(session, after, activity):
                return self._write(session, folded, after)
        return self._write(session, fold(self._events(session), self.project_of, Earlier()), -1)

    def _events(self, session: str, **wanted: Any) -> list[Event]:
        return list(
            self.visible(self.log.events(sessions=[session], through=self.through, **wanted))
        )

    def _earlier(self, session: str, since: int) -> Earlier:
        """The turns that had ended before the one that was running then had begun."""
        if not since:
            return Earlier()
        turns = rows.select(self.db, Turn, "turns", "session_id = ? ORDER BY first_prompt", session)
        ends = list(accumulate((turn.last_at for turn in turns), max))
        starts = list(accumulate((turn.first_at for turn in reversed(turns)), min))[::-1]
        count = max(
            (n for n in range(1, len(turns)) if ends[n - 1] < starts[n] <= since), default=0
        )
        if not count:
            return Earlier()
        where = "session_id = ? AND at <= ?"
        mentions = rows.select(self.db, Mention, "mentions", where, session, ends[count - 1])
        return Earlier(turns[:count], mentions)

    def _pair_up_alone(self, session: str, after: int, activity: Sequence[Event]) -> bool:
        """Whether earlier messages with the same words make no difference to which are copies."""
        alone = paired(activity)
        where = f"session_id = ? AND at <= ? AND wording {IN_LIST}"
        values = session, after, as_list(copies.wording for copies in alone)
        ids = [
            id_
            for table in ("user_prompts", "replies")
            for (id_,) in self.db.execute(f"SELECT id FROM {table} WHERE {where}", values)
        ]
        stored = set(map(tuple, messages.seqs_of(self.db, ids).values()))
        together = paired(
            [*self.log.events(seqs=[seq for seqs in stored for seq in seqs]), *activity]
        )
        return {copies.seqs for copies in together} == stored | {copies.seqs for copies in alone}

    def _write(self, session: str, folded: Folded, after: int) -> None:
        def replace(
            table: str, items: Iterable[Any], since: str = "", **computed: Any
        ) -> list[rows.Values]:
            new = rows.as_rows(table, items, **computed)
            if self.is_first:
                rows.insert(self.db, table, dict.fromkeys(new))
                return new
            owner = "sdk_session_id" if table == "sdk_sessions" else "session_id"
            where = f"{owner} = ? AND {since or '0'} > ?"
            return rows.replace_rows(self.db, table, where, (session, after if since else -1), new)

        replace("sdk_sessions", filter(None, [folded.session]))
        changed = {row[0] for row in replace("turns", folded.turns, "first_at")}
        changed.update(row[0] for row in replace("pieces", folded.pieces))
        summaries = filter(None, [folded.summary])
        changed.update(row[0] for row in replace("session_summaries", summaries, "", **_SUMMARY))
        for table, records in (
            ("user_prompts", folded.prompts),
            ("replies", folded.replies),
            ("observations", folded.observations),
        ):
            different = replace(table, records, "at")
            changed.update(row[0] for row in different)
            changed.update(rows.value_in(table, "turn_id", row) for row in different)
        self.db.execute(f"DELETE FROM observed_files WHERE id {IN_LIST}", (as_list(changed),))
        files = (
            (call.id, path, path in call.files_modified)
            for call in folded.observations
            if call.id in changed
            for path in (*call.files_read, *call.files_modified)
        )
        rows.insert(self.db, "observed_files", files)
        if not self.is_first:
            self.changed |= changed
        for table, facts, since in (
            ("mentions", folded.mentions, "at"),
            ("endings", folded.endings, ""),
            ("reversals", folded.reversals, ""),
        ):
            different = replace(table, facts, since)
            self.unsettled.update(rows.value_in(table, "project_id", row) for row in different)
        if replace("tellings", folded.tellings):
            self.unsettled.update(mention.project_id for mention in folded.mentions)


def _content(summary: SessionSummary) -> str:
    lists = {_LABELS[name]: getattr(summary.sections, name) for name in LISTS}
    lists |= {"Next steps": summary.next_steps, "Earlier": summary.superseded}
    return "\n".join(f"{label}: {item}" for label, items in lists.items() for item in items)


_SUMMARY: dict[str, Callable[[SessionSummary], object]] = {
    "request": lambda summary: summary.title,
    "completed": lambda summary: summary.sections.completed,
    "learned": lambda summary: summary.sections.learned,
    "investigated": lambda summary: summary.sections.investigated,
    "content": _content,
}
