"""Three layers, so that the agent pays only for what it chooses: an index, a timeline, the records.

Parameters keep claude-mem's names, so that prompts and skills written for it keep working.
"""

import re
import sqlite3
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from memlog import access, clock
from memlog.errors import MemlogError, NotFound
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.memories import MemoryStore
from memlog.projections.records import Record
from memlog.recall.records import details
from memlog.recall.records.files import file_history
from memlog.recall.records.framing import framed, inert, without_tags
from memlog.recall.records.handover import handover
from memlog.recall.records.listing import Listed, SessionQuery
from memlog.recall.records.overlap import adds
from memlog.recall.records.projects import require_project
from memlog.recall.records.recap import recap
from memlog.recall.records.rendering import history_of_file, in_full
from memlog.recall.search import searching, showing
from memlog.recall.search.query import CLAUDE_MEM_ORDERS, ClaudeMemOrder, Hit, Query, comma_list
from memlog.recall.search.sessions import find_sessions
from memlog.text import one_line

PAGE = 16_000  # characters of records in one answer
_MAX_HITS = 100
_HIT = 175  # characters of recorded text in a hit
_TAKEN_BY = {
    "list": "query since until branch pr ticket file agent",
    "recap": "since until branch",
    "handover": "session branch",
    "file": "file",
}
_KINDS = {"observations": "observation", "sessions": "summary", "prompts": "prompt"}


@dataclass
class ReadingTools:
    home: Home
    folder: str

    def search(
        self,
        query: str = "",
        type: str = "",
        obs_type: str = "",
        project: str = "",
        file: str = "",
        dateStart: str = "",
        dateEnd: str = "",
        agent: str = "",
        platformSource: str = "",
        orderBy: ClaudeMemOrder = "relevance",
        limit: int = 20,
        offset: int = 0,
    ) -> str:
        """Search past sessions of this project (project="*" for all). A hit often is the answer;
        for more, pass its id to get_observations. type: a comma list of decision, bugfix, feature,
        change, refactor, discovery, prompt, reply, summary, memory."""
        found = searching.search(
            self.home,
            replace(
                self._within(project),
                text=query,
                types=tuple(_KINDS.get(name, name) for name in comma_list(obs_type or type)),
                file=file,
                since=clock.parse_bound(dateStart),
                until=clock.parse_bound(dateEnd, end=True),
                agent=agent or platformSource,
                order=CLAUDE_MEM_ORDERS[orderBy],
                limit=min(max(limit, 1), _MAX_HITS),
                offset=min(max(offset, 0), 1000),
            ),
        )
        shown, left_out = showing.without_repeats(found.results)
        lines = [_hit(hit, with_project=project == "*") for hit in shown]
        hint = 'Search them with project="*".' if found.elsewhere else ""
        return _answer(lines, f"{left_out} {found.notice} {hint}")

    def timeline(
        self,
        anchor: int | str = "",
        query: str = "",
        depth_before: int = 5,
        depth_after: int = 5,
        project: str = "",
    ) -> str:
        """What happened around an anchor (an id or an ISO time), or around a query's best hit."""
        before, after = (min(max(depth, 0), _MAX_HITS) for depth in (depth_before, depth_after))
        anchor = str(anchor).lstrip("#SP")
        is_loose = False
        if not anchor:
            if not query:
                raise MemlogError("Give an anchor or a query.")
            best = replace(self._within(project), text=query, limit=1)
            found = searching.search(self.home, best)
            if not found.results:
                return _answer([], found.notice)
            anchor, is_loose = str(found.results[0].id), found.results[0].loose

        def read(db: sqlite3.Connection) -> list[str]:
            if not re.match(r"\d{4}-\d\d-", anchor):
                found = details.record_meant(db, anchor)
                around = details.timeline(db, found, before, after)
                return [
                    _entry(record) + (" ◀" if record.id == found.id else "") for record in around
                ]
            if project == "*":
                raise MemlogError("A timeline around a time is of one project. Name it.")
            project_id = require_project(db, project, self.folder).id
            at = clock.parse_bound(anchor) or 0
            return list(map(_entry, details.timeline_at(db, project_id, at, before, after)))

        lines = access.read(self.home, read)
        return _answer(lines, "The anchor is only a loose match." if is_loose else "")

    def get_observations(self, ids: list[int | str], offset: int = 0) -> str:
        """Up to 100 records of any kind in full, with their tool output. A long answer says how
        to go on."""
        if len(ids) > _MAX_HITS:
            raise MemlogError(f"That is {len(ids):,} ids. Give at most {_MAX_HITS} in one call.")

        def one(db: sqlite3.Connection, log: EventLog, reference: int | str) -> str:
            try:
                return in_full(db, details.detail(db, log, details.record_meant(db, reference)))
            except NotFound as error:
                return str(error)

        def read(db: sqlite3.Connection) -> str:
            with EventLog(self.home) as log:
                return "\n\n".join(one(db, log, id_) for id_ in ids)

        text = without_tags(access.read(self.home, read))
        start = max(offset, 0)
        more = f"\nThere is more: call again with the same ids and offset={start + PAGE}."
        return framed(text[start : start + PAGE]) + (more if start + PAGE < len(text) else "")

    def sessions(
        self,
        view: Literal["list", "recap", "handover", "file"] = "list",
        query: str = "",
        session: str | int = "",
        since: str = "",
        until: str = "",
        branch: str = "",
        pr: str | int = "",
        ticket: str = "",
        file: str = "",
        agent: str = "",
        project: str = "",
        limit: int = 10,
    ) -> str:
        """list: the sessions that the filters choose, and how to resume each. recap: what was
        done, decided and left open since a time (yesterday, monday, 7d, a date). handover: all
        that is needed to carry on a session or a branch. file: how and why a file was changed."""
        scope, limit = self._within(project), min(max(limit, 1), _MAX_HITS)
        name, folder = scope.project, scope.folder
        start, end = clock.parse_bound(since), clock.parse_bound(until, end=True)
        given = {"query": query, "session": session, "since": since, "until": until}
        given |= {"branch": branch, "pr": pr, "ticket": ticket, "file": file, "agent": agent}
        takes = _TAKEN_BY[view].split()
        if unused := [key for key, value in given.items() if value and key not in takes]:
            raise MemlogError(f"The {view} view takes {', '.join(takes)}, and not {unused[0]}.")
        if project == "*" and view in ("handover", "file") and not session:
            raise MemlogError(f"The {view} view is of one project. Name it.")
        if view == "list":
            asked = SessionQuery(
                project=name,
                folder=folder,
                since=start,
                until=end,
                branch=branch,
                pr=str(pr),
                ticket=ticket,
                file=file,
                agent=agent,
                limit=limit,
            )
            found = find_sessions(self.home, query, asked)
            lines = [_session(each, with_project=project == "*") for each in found.sessions]
            return _answer(lines, found.notice)

        def read(db: sqlite3.Connection) -> str:
            if view == "recap":
                return recap(db, name, folder, start, end, branch).markdown
            if view == "handover":
                return handover(
                    db, str(session), branch=branch, project=name, folder=self.folder
                ).markdown
            if not file:
                raise MemlogError("Name a file.")
            return "\n".join(history_of_file(file_history(db, file, name, self.folder, limit)))

        text = access.read(self.home, read)
        return _answer(
            [text[:PAGE]] if text else [],
            "There is more: ask for less." if len(text) > PAGE else "",
        )

    def recall(self, key: str, category: str = "", project: str = "") -> str:
        """The value that was remembered under a key."""
        entry = MemoryStore.in_home(self.home, self.folder).recall(
            key, category or None, None if project in ("", "*") else project
        )
        if not entry:
            return f"Nothing is remembered as {inert(key)}. Try search with type=memory."
        about = f"{entry.category}, {entry.project or 'global'}, noted by the {entry.author}"
        return framed(f"{inert(entry.key)} ({inert(about)}):", without_tags(entry.value))

    def _within(self, project: str) -> Query:
        return Query() if project == "*" else Query(project=project or None, folder=self.folder)


def _answer(lines: list[str], notice: str) -> str:
    return "\n".join(filter(None, (framed(*lines) if lines else "No results.", inert(notice, 600))))


def _session(session: Listed, *, with_project: bool) -> str:
    about = [clock.to_local(session.last_at), *[session.project] * with_project, *session.links]
    told = (session.title, session.outcome, session.resume or session.session_id)
    return f"#{session.id} {inert(', '.join(about))}: " + " | ".join(map(inert, filter(None, told)))


def _hit(hit: Hit, *, with_project: bool) -> str:
    """Within about 60 tokens: what it is, the command, the matching words, and how it ended."""
    began = hit.work_id == hit.id
    # The title of any other message is only its first words.
    headline = showing.headline(hit) if began or hit.kind not in ("prompt", "reply") else ""
    parts = [one_line(headline, 80)]
    if command := showing.command(hit):
        parts.append(f"$ {one_line(command, 70)}")
    is_telling = showing.matches_beyond(hit, *parts)
    if began and hit.outcome and not is_telling:
        parts.append(hit.outcome)
    elif is_telling or adds(hit.snippet, *parts, command):
        parts.append(_around_match(hit, _HIT - len("".join(parts))))
    marks = ", ".join((hit.type, *showing.marks(hit, with_project=with_project)))
    text = inert(" | ".join(filter(None, parts)) or hit.title, _HIT + 10)
    return f"#{hit.id} {clock.to_local(hit.created_at)[:10]} {inert(marks)}: {text}"


def _around_match(hit: Hit, room: int) -> str:
    start, end = hit.highlights[0] if hit.highlights else (0, 0)
    if end < room * 2 // 3:
        return hit.snippet
    space = hit.snippet.find(" ", max(start - room // 4, 0), start)
    return "…" + hit.snippet[space + 1 if space >= 0 else start :]


def _entry(record: Record) -> str:
    marks = record.type + (", reversed" if record.reversed else "")
    return f"#{record.id} {clock.to_local(record.created_at)} {marks}: {inert(record.title, 100)}"
