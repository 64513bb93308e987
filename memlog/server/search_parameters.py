"""A search as the text of a URL or a command line gives it."""

from pydantic import BaseModel, Field

from memlog import clock
from memlog.recall.search.query import MAX_LIMIT, Mode, Order, Query, comma_list


class SearchParameters(BaseModel):
    q: str = ""
    project: str | None = None
    mode: Mode = "hybrid"
    type: str = ""
    file: str = ""
    since: str = ""
    until: str = ""
    agent: str = ""
    by_session: bool = False
    order: Order = "relevance"
    limit: int = Field(default=10, ge=1, le=MAX_LIMIT)
    offset: int = Field(default=0, ge=0, le=MAX_LIMIT * 10)

    def query(self) -> Query:
        return Query(
            text=self.q,
            types=comma_list(self.type),
            since=clock.parse_bound(self.since),
            until=clock.parse_bound(self.until, end=True),
            **self.model_dump(exclude={"q", "type", "since", "until"}),
        )
