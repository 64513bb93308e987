"""Every projection, in the order in which they feed one another."""

from collections import ChainMap
from collections.abc import Callable, Mapping

from memlog.home import Home
from memlog.projections.follower import Projection, Stored
from memlog.projections.keyword.projection import Keyword
from memlog.projections.tables.projection import Tables
from memlog.projections.vectors import ledger
from memlog.projections.vectors.stored import StoredVectors

# Any process may write these.
LIGHT: dict[str, Callable[[Home], Projection]] = {
    "tables": Tables,
    "keyword": Keyword,
}
TABLES = ("tables",)
# The vectors have a process of their own, and come last.
ALL: Mapping[str, Callable[[Home], Stored]] = ChainMap({ledger.NAME: StoredVectors}, LIGHT)  # type: ignore[arg-type]
NAMES = ALL.keys()
