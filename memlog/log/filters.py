"""What a reader may ask of the log."""

from collections.abc import Collection, Iterable
from typing import Any, TypedDict

from memlog.database import IN_LIST, as_list
from memlog.events import Body
from memlog.log.rows import bodies


class Filter(TypedDict, total=False):
    """Rows meet all the conditions that are given. They come in the order of arrival."""

    kinds: Collection[type[Body]]  # with their subclasses
    keys: Iterable[str]
    seqs: Iterable[int]
    sessions: Iterable[str]
    key_prefix: str
    after: int  # a seq
    through: int
    since: int  # a time
    until: int
    origin: str
    blank: bool
    newest_first: bool
    limit: int


_LISTS = {"keys": "key", "seqs": "seq", "sessions": "session"}
_COMPARISONS = {
    "after": "seq > ?",
    "through": "seq <= ?",
    "since": "at >= ?",
    "until": "at <= ?",
    "origin": "origin = ?",
    "blank": "(payload ISNULL) = ?",
}


def to_sql(wanted: Filter) -> tuple[str, list[object]]:
    """What follows WHERE, and its values."""
    given: dict[str, Any] = dict(wanted)
    terms = {sql: given[name] for name, sql in _COMPARISONS.items() if name in given}
    terms |= {f"{c} {IN_LIST}": as_list(given[name]) for name, c in _LISTS.items() if name in given}
    if "kinds" in wanted:
        column = "+type" if wanted.get("after") else "type"  # the plus keeps SQLite to the seqs
        tags = (body.tag() for kind in wanted["kinds"] for body in bodies(kind))
        terms[f"{column} {IN_LIST}"] = as_list(tags)
    if prefix := wanted.get("key_prefix"):
        terms |= {"key >= ?": prefix, "key < ?": f"{prefix}\U0010ffff"}
    order = "seq DESC" if wanted.get("newest_first") else "seq"
    sql = f"{' AND '.join(terms) or 'true'} ORDER BY {order} LIMIT {wanted.get('limit', -1):d}"
    return sql, list(terms.values())
