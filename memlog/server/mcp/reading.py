"""Three layers, so that the agent pays only for what it chooses: an index, a timeline, the records.

Parameters keep claude-mem's names, so that prompts and skills written for it keep working.
"""

from dataclasses import dataclass

from msgspec.structs import replace

from memlog import access, clock
from memlog.errors import MemlogError, NotFound
from memlog.home import Home
from memlog.memories import MemoryStore
from memlog.projections.records import Record
from memlog.records import details
from memlog.records.framing import framed, inert, without_tags
from memlog.records.rendering import in_full
from memlog.search import searching
from memlog.search.query import CLAUDE_MEM_ORDERS, ClaudeMemOrder, Hit, Query, comma_list

PAGE = 16_000  # characters of records in one answer
_MAX_HITS = 100
_KINDS = {"observations": "observation", "sessions": "summary", "prompts": "prompt"}


@dataclass
class Reading:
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
        """Search past sessions of this project (project="*" for all). Gives a short index; pass
        the ids that matter to get_observations. type: a comma list of decision, bugfix, feature,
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
        lines = [_entry(hit, with_project=project == "*") for hit in found.results]
        return "\n".join(
            filter(None, (framed(*lines) if lines else "No results.", inert(found.notice, 400)))
        )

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
        if not anchor:
            if not query:
                raise MemlogError("Give an anchor or a query.")
            best = replace(self._within(project), text=query, limit=1)
            hits = searching.search(self.home, best).results
            if not hits:
                return "No results."
            anchor = str(hits[0].id)

        def read() -> list[Record]:
            if anchor[:4].isdigit() and anchor[4:5] == "-":
                at = clock.parse_bound(anchor) or 0
                return details.timeline_at(self.home, at, project, self.folder, before, after)
            return details.timeline(self.home, anchor, before, after)

        records = access.when_current(self.home, read)
        return framed(*(_entry(r, with_time=True) + " ◀" * (str(r.id) == anchor) for r in records))

    def get_observations(self, ids: list[int | str], offset: int = 0) -> str:
        """Up to 100 records of any kind in full, with their tool output. A long answer says how
        to go on."""
        if len(ids) > _MAX_HITS:
            raise MemlogError(f"That is {len(ids):,} ids. Give at most {_MAX_HITS} in one call.")

        def read(reference: int | str) -> str:
            try:
                return in_full(details.show(self.home, [reference])[0])
            except NotFound as error:
                return str(error)

        text = without_tags(access.when_current(self.home, lambda: "\n\n".join(map(read, ids))))
        start = max(offset, 0)
        more = f"\nThere is more: call again with the same ids and offset={start + PAGE}."
        return framed(text[start : start + PAGE]) + more * (start + PAGE < len(text))

    def recall(self, key: str, category: str = "", project: str = "") -> str:
        """The value that was remembered under a key."""
        entry = MemoryStore.in_home(self.home, self.folder).recall(
            key, category or None, project or None
        )
        if not entry:
            return f"Nothing is remembered as {inert(key)}. Try search with type=memory."
        about = f"{entry.category}, {entry.project or 'global'}, noted by the {entry.author}"
        return framed(f"{inert(entry.key)} ({inert(about)}):", without_tags(entry.value))

    def _within(self, project: str) -> Query:
        return Query() if project == "*" else Query(project=project or None, folder=self.folder)


def _from_first_match(hit: Hit) -> str:
    start, end = hit.highlights[0] if hit.highlights else (0, 0)
    space = hit.snippet.find(" ", max(start - 25, 0), start)
    return hit.snippet if end < 70 else "…" + hit.snippet[space + 1 if space >= 0 else start :]


def _entry(record: Hit | Record, *, with_project: bool = False, with_time: bool = False) -> str:
    """About 30 tokens."""
    when = clock.to_local(record.created_at)[: 16 if with_time else 10]
    marks = [record.type, *[record.project] * with_project, *["reversed"] * record.reversed]
    text = record.title
    if isinstance(record, Hit) and record.snippet:
        if record.kind in ("prompt", "reply"):  # their titles are only their first words
            text = _from_first_match(record)
        elif record.kind == "memory":
            text = f"{record.title}: {record.snippet}"
    return f"#{record.id} {when} {inert(', '.join(marks))}: {inert(text, 100)}"
