"""Finding the pieces of work that are like a prompt, within a few milliseconds.

Likeness is the cosine of two bags of words. Only the prompt's side is weighted by rarity, so a
piece's row never depends on the other pieces.
"""

import math
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec import Struct

from memlog.database import IN_LIST, as_list
from memlog.log.store import EventLog
from memlog.projections import store
from memlog.projections.keyword import analysis
from memlog.projections.rules.words import topics
from memlog.projections.summaries import work
from memlog.projections.summaries.work import Work

TABLES: tuple[str, ...] = ("work_entries", "work_terms")
SCHEMA = """
DROP TABLE IF EXISTS work_entries;
DROP TABLE IF EXISTS work_terms;
CREATE TABLE work_entries (
    id INTEGER PRIMARY KEY, session_id TEXT, project_id TEXT, at INTEGER, files TEXT, terms TEXT
);
CREATE INDEX work_entries_by_session ON work_entries (session_id);
CREATE INDEX work_entries_by_project ON work_entries (project_id, at);
-- A term is a word, or a name of a file or a definition, a space, and the path that it leads to.
CREATE TABLE work_terms (
    project_id TEXT, term TEXT, id INTEGER, weight REAL, PRIMARY KEY (project_id, term, id)
) WITHOUT ROWID
"""

TEXT_READ = 4000  # characters of a prompt
_ASKED = 1000  # characters of what a piece was asked; the rest is detail
_WORDS = 200  # of a piece
_FILES = 40
_COMMON = 1000  # pieces with a word, past which it isn't worth looking up
_POSTINGS = 6000  # for one prompt, which bounds its time
_ANY_TASK = topics(  # verbs that open a request on any subject
    "write create implement build fix update change set try help give show tell explain find"
)
_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)*\.[A-Za-z]\w{0,9}\b|\w+(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z])\w*")


class Entry(Struct, frozen=True):
    id: int
    session_id: str
    at: int
    files: list[str]


class Match(NamedTuple):
    likeness: float
    words: int  # that it shares with the prompt


def words_of(text: str) -> list[str]:
    """Without those that say nothing. Where a script has no spaces, pairs of characters."""
    return [word for piece in text.split() for word in _words(piece)]


def names_in(text: str) -> list[str]:
    """What looks like the name of a file, or a compound name from code."""
    words = text.split()
    return list(dict.fromkeys(name for word in words for name in _NAME.findall(word[-300:])))


def write(db: sqlite3.Connection, log: EventLog, session_id: str) -> None:
    put(db, session_id, work.of_session(db, session_id))


def put(db: sqlite3.Connection, session: str, pieces: Iterable[Work]) -> None:
    """Only what differs is written, since a long session comes by after every call."""
    sql = "SELECT id, project_id, terms FROM work_entries WHERE session_id = ?"
    old = {
        (project, term, id_, weight)
        for id_, project, terms in db.execute(sql, (session,))
        for term, weight in msgspec.json.decode(terms).items()
    }
    db.execute("DELETE FROM work_entries WHERE session_id = ?", (session,))
    new = set()
    for piece in pieces:
        files = _files(piece)
        terms = _terms(piece, files)
        new |= {(piece.project_id, term, piece.id, weight) for term, weight in terms.items()}
        row = piece.id, session, piece.project_id, piece.last_at
        db.execute(
            "REPLACE INTO work_entries VALUES (?, ?, ?, ?, ?, ?)",
            (*row, store.as_json(files), store.as_json(terms)),
        )
    db.executemany(
        "DELETE FROM work_terms WHERE (project_id, term, id, weight) = (?, ?, ?, ?)", old - new
    )
    db.executemany("REPLACE INTO work_terms VALUES (?, ?, ?, ?)", sorted(new - old))


def size(db: sqlite3.Connection, project_id: str) -> int:
    sql = "SELECT count(*) FROM work_entries WHERE project_id = ?"
    return int(db.execute(sql, (project_id,)).fetchone()[0])


def alike(
    db: sqlite3.Connection, project_id: str, words: list[str], limit: int, but_session: str
) -> dict[int, Match]:
    """The most alike first. A word that the project never used counts against all of them."""
    counts = Counter(words)
    pieces = size(db, project_id)
    spread = db.execute(
        f"""SELECT value, (SELECT count(*) FROM (SELECT 1 FROM work_terms
                           WHERE project_id = ? AND term = value LIMIT {_COMMON})) AS uses
            FROM json_each(?) ORDER BY uses, value""",
        (project_id, as_list(counts)),
    ).fetchall()
    weights = _unit(
        {
            word: _damped(counts[word]) * math.log((pieces + 2) / (max(uses, 1) + 0.5))
            for word, uses in spread
        }
    )
    sought, budget = {}, _POSTINGS
    for word, uses in spread:
        if 0 < uses < min(budget, _COMMON):
            sought[word], budget = weights[word], budget - uses
    rows = db.execute(
        """SELECT t.id, sum(weight * value) AS likeness, count(*) FROM json_each(?)
           CROSS JOIN work_terms t ON project_id = ? AND term = key
           GROUP BY t.id HAVING t.id NOT IN (SELECT id FROM work_entries WHERE session_id = ?)
           ORDER BY likeness DESC, t.id DESC LIMIT ?""",
        (store.as_json(sought), project_id, but_session, limit),
    )
    return {id_: Match(*match) for id_, *match in rows}


def named(db: sqlite3.Connection, project_id: str, name: str, limit: int) -> list[tuple[str, int]]:
    """The files that have this name or define it, each with a piece that touched it."""
    sql = """SELECT term, id FROM work_terms t CROSS JOIN work_entries USING (id)
             WHERE t.project_id = ?1 AND term > ?2 || ' ' AND term < ?2 || '!'
             ORDER BY at DESC, id DESC LIMIT ?3"""
    return [
        (term[len(name) + 1 :], id_) for term, id_ in db.execute(sql, (project_id, name, limit))
    ]


def entries(
    db: sqlite3.Connection, project_id: str, ids: Iterable[int], latest: int
) -> list[Entry]:
    """These, and the project's `latest`. Newest first."""
    select = "SELECT id, session_id, at, files FROM work_entries"
    rows = db.execute(
        f"""{select} WHERE id {IN_LIST} AND +project_id = ?
            UNION SELECT * FROM ({select} WHERE project_id = ? ORDER BY at DESC LIMIT ?)
            ORDER BY at DESC, id DESC""",
        (as_list(ids), project_id, project_id, latest),
    )
    return [Entry(id_, session, at, msgspec.json.decode(files)) for id_, session, at, files in rows]


def _files(piece: Work) -> list[str]:
    """Those of the project itself."""
    paths = (*piece.files_changed, *piece.files_read)
    return [path for path in paths if not re.match(r"[/~$]|\.\.?(?:/|$)|\w:", path)][:_FILES]


def _terms(piece: Work, files: list[str]) -> dict[str, float]:
    told = (piece.title, piece.asked[:_ASKED], piece.outcome, piece.why, *piece.failures)
    done = (
        *(commit.subject for commit in piece.commits),
        *(pr.title for pr in piece.pull_requests),
    )
    counts = Counter(words_of(" ".join((*told, *done, *piece.tickets, *files))))
    weights = _unit({word: _damped(count) for word, count in counts.most_common(_WORDS)})
    return {word: round(weight, 4) for word, weight in weights.items()} | {
        f"{name} {path}": 0.0
        for path in files
        for name in (path.rpartition("/")[2], *filter(_NAME.fullmatch, piece.names.get(path, ())))
    }


@lru_cache(maxsize=1 << 14)
def _words(piece: str) -> tuple[str, ...]:
    unspaced = re.findall(f"[{analysis.UNSPACED}]+", piece) if not piece.isascii() else []
    pairs = (run[at : at + 2] for run in unspaced for at in range(len(run) - 1))
    tokens = (*analysis.tokens(piece), *analysis.whole_names(piece), *pairs)
    return tuple(token for token in tokens if topics(token) - _ANY_TASK and not token.isdigit())


def _damped(count: int) -> float:
    return 1 + math.log(count)


def _unit(weights: dict[str, float]) -> dict[str, float]:
    length = math.hypot(*weights.values()) or 1
    return {word: weight / length for word, weight in weights.items()}
