"""The projections that any process may write, in the order in which they feed one another."""

from collections.abc import Callable

from memlog.home import Home
from memlog.projections.follower import Projection
from memlog.projections.keyword.projection import Keyword
from memlog.projections.summaries.projection import Summaries
from memlog.projections.tables.projection import Tables
from memlog.projections.vectors import ledger

LIGHT: dict[str, Callable[[Home], Projection]] = {
    "tables": Tables,
    "summaries": Summaries,
    "keyword": Keyword,
}
NAMES = (*LIGHT, ledger.NAME)  # the vectors have a process of their own
