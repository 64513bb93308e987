"""Search. The indexes give ids and the tables give the text, so nothing forgotten can surface."""

import re
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from msgspec.structs import replace

from memlog import access, clock, problems
from memlog.errors import MemlogError
from memlog.extras import why_no_vectors
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.processes import VECTORS
from memlog.projections.keyword.projection import Keyword
from memlog.projections.records import Filters, Outline, admitted, by_date, records_by_id
from memlog.projections.registry import LIGHT
from memlog.projections.store import open_tables
from memlog.projections.tables import pieces
from memlog.projections.tables.projects import all_projects
from memlog.recall.records.projects import find_project, no_such_project
from memlog.recall.search import terms
from memlog.recall.search.filters import filters_of
from memlog.recall.search.hits import Sought, hits
from memlog.recall.search.keywords import Keywords
from memlog.recall.search.matching import Matcher
from memlog.recall.search.picking import Match
from memlog.recall.search.query import Hit, Query, Results
from memlog.recall.search.terms import Terms

_ELSEWHERE = 30  # matches in other projects, whose projects are named
_NEARLY_ALL = 0.8  # of a query's weight
_ID = re.compile(r"(#?)([0-9]{1,18})")
_STILL_EMBEDDING = (
    "Some records can't be found by their meaning yet, as the vector index is still being built. "
    "`memlog catch-up` waits for it."
)


def search(home: Home, query: Query) -> Results:
    """Over all that has been handed over so far."""
    return access.when_current(home, lambda: search_as_indexed(home, query), LIGHT)


def search_as_indexed(home: Home, query: Query) -> Results:
    with open_tables(home.tables) as db, EventLog(home) as log:
        project = find_project(db, query.project, query.folder)
        filters = filters_of(db, query, project)
        if query.project and not project:
            return Results([], notice=no_such_project(query.project))
        searcher = _Search(home, db, log, query, filters)
        found = searcher.results()
        if any(not hit.loose for hit in found.results) or not (names := searcher.elsewhere()):
            return found
    notice = f"{found.notice} Other projects have matches: {', '.join(names)}."
    return replace(found, notice=notice.strip(), elsewhere=names)


@dataclass
class _Search:
    home: Home
    db: sqlite3.Connection
    log: EventLog
    query: Query
    filters: Filters

    @cached_property
    def _terms(self) -> Terms:
        return terms.parse(self.query.text)

    def results(self) -> Results:
        if not (text := self.query.text.strip()):
            return Results(self._listed(self.filters))
        if self._terms.only_periods:
            return self._of_periods()
        found = self._matched()
        # A bare number is more likely a port or a status, and `#48` may be a pull request too.
        if (id_ := _ID.fullmatch(text)) and (id_[1] or not found.results):
            return self._led_by(int(id_[2]), found)
        return found

    def elsewhere(self) -> list[str]:
        """The names of the other projects in which a turn has nearly all of the query."""
        if self.filters.projects is None or self.query.offset or not self._terms.words:
            return []
        if all(project.id in self.filters.projects for project in all_projects(self.db)):
            return []
        everywhere = filters_of(self.db, self.query, None)._replace(projects=None)
        if self._terms.only_periods:
            ids = [outline.id for outline in self._pieces(everywhere)[:_ELSEWHERE]]
        elif (id_ := _ID.fullmatch(self.query.text.strip())) and id_[1]:
            ids = [int(id_[2])]
        else:
            with Keyword(self.home).opened() as shards:
                keywords = Keywords(shards, self._terms, everywhere, expand=False)
                covered = keywords.covering(self._terms.phrases, _ELSEWHERE)
            ids = [each for each, share in covered.items() if share >= _NEARLY_ALL]
        found = records_by_id(self.db, ids).values()
        return sorted({r.project for r in found if r.project_id not in self.filters.projects})

    def _led_by(self, id_: int, found: Results) -> Results:
        if self.query.offset or not (named := admitted(self.db, [id_], self.filters)):
            return found
        rest = (hit for hit in found.results if hit.id != id_ and not hit.loose)
        return Results([*self._hits(named), *rest][: self.query.limit], found.degraded)

    def _of_periods(self) -> Results:
        """The pieces of work of that time, or the records that the other filters choose."""
        if self.filters.types or self.filters.files is not None:
            listed = self._listed(self._in_periods(self.filters))
        else:
            listed = self._hits(self._page(self._pieces(self.filters)))
        if listed or self.query.offset:
            return Results(listed)
        named = " or ".join(period.words for period in self._terms.periods)
        # The date may still be written somewhere, as in a changelog or the name of a file.
        written = replace(self.query, text=f'"{named}"', mode="keyword")
        found = _Search(self.home, self.db, self.log, written, self.filters)._matched()
        return Results(found.results, notice=f'No work is recorded for "{named}".')

    def _pieces(self, filters: Filters) -> list[Outline]:
        """Newest first. One that began before the period counts if it went on in it."""
        span = self._in_periods(filters)
        projects = [""] if filters.projects is None else filter(None, filters.projects)
        found = (pieces.during(self.db, id_, span.since or 0, span.until or 0) for id_ in projects)
        ids = [piece.id for each in found for piece in each]
        outlines = admitted(self.db, ids, filters._replace(since=None, until=None))
        return sorted(
            outlines, key=lambda outline: outline.at, reverse=self.query.order != "oldest"
        )

    def _in_periods(self, filters: Filters) -> Filters:
        starts, ends = zip(*(period.spans[0] for period in self._terms.periods), strict=True)
        return filters._replace(
            since=max(min(starts), filters.since or 0),
            until=min(max(ends), filters.until or clock.LATEST),
        )

    def _matched(self) -> Results:
        query = self.query
        with Keyword(self.home).opened() as shards:
            matcher = Matcher(
                self.home, self.db, self.log, shards, query, self._terms, self.filters
            )
            if matcher.degraded and query.mode == "semantic":
                raise MemlogError(why_no_vectors() or self._why_degraded())
            page = list(islice(matcher.matches(), query.offset, query.offset + query.limit))
        related = [other for word in matcher.keywords.words for other in word.related]
        loose = [match.record.id for match in page if matcher.is_loose(match)]
        found = hits(
            self.db, self.log, page, Sought(matcher.sought, related, loose, matcher.repeats)
        )
        return Results(found, matcher.degraded, f"{matcher.notice} {self._caveat(matcher)}".strip())

    def _listed(self, filters: Filters) -> list[Hit]:
        query = self.query
        limit = -1 if query.by_session else query.offset + query.limit
        return self._hits(
            self._page(by_date(self.db, filters, limit, oldest=query.order == "oldest"))
        )

    def _page(self, found: Iterable[Outline]) -> list[Outline]:
        firsts: dict[object, Outline] = {}
        for outline in found:
            firsts.setdefault(outline.session if self.query.by_session else outline.id, outline)
            if len(firsts) == self.query.offset + self.query.limit:
                break
        return list(firsts.values())[self.query.offset :]

    def _hits(self, page: list[Outline]) -> list[Hit]:
        records = records_by_id(self.db, (outline.id for outline in page))
        return hits(self.db, self.log, [Match(records[each.id]) for each in page], Sought())

    def _caveat(self, matcher: Matcher) -> str:
        if self.query.mode == "keyword" or why_no_vectors():
            return ""
        return self._why_degraded() if matcher.degraded else _STILL_EMBEDDING * matcher.lags

    def _why_degraded(self) -> str:
        return problems.current(self.home).get(
            VECTORS,
            "The vector index did not answer in time, so only keyword search works. "
            "See `memlog status`.",
        )
