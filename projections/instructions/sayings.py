"""The clauses of every prompt, filed by topic."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator

import msgspec

from memlog.database import IN_LIST, as_list
from memlog.events.instructions import InstructionJudged
from memlog.projections.instructions.clauses import is_quoted, read_clauses
from memlog.projections.instructions.habits import Judgement, Saying, topics_of
from memlog.projections.tables import amendments, messages
from memlog.projections.tables.batch import skipping_failure

Topic = tuple[str, str]  # with its project's id first

_encode = msgspec.msgpack.Encoder(order="deterministic").encode  # its sets, in every process
_decode = msgspec.msgpack.Decoder(Saying).decode


def refresh(db: sqlite3.Connection, sessions: Iterable[str]) -> set[Topic]:
    """Read their prompts that are new or changed. Returns the topics that this touched."""
    topics: set[Topic] = set()
    for session in sessions:
        with skipping_failure(f"the instructions of session {session}", db):
            topics |= _refresh(db, session)
    return topics


def _refresh(db: sqlite3.Connection, session: str) -> set[Topic]:
    proposed, judged = _proposals(db, session), _judgements(db, session)
    # An agent may correct a record, and those would no longer be the person's words.
    everything = messages.prompts_in(db, session)
    prompts = [prompt for prompt in everything if not (prompt["scripted"] or prompt["corrected"])]
    digests = {prompt["id"]: _digest((*prompt, proposed, judged)) for prompt in prompts}
    sql = "SELECT id, digest FROM prompts_read WHERE session_id = ?"
    before = dict(db.execute(sql, (session,)).fetchall())
    stale = {id_ for id_, _ in before.items() ^ digests.items()}
    topics = {topic for id_ in stale for topic in _remove(db, id_)}
    for prompt in prompts:
        if prompt["id"] in stale:
            row = prompt["id"], session, digests[prompt["id"]]
            db.execute("INSERT INTO prompts_read VALUES (?, ?, ?)", row)
            for saying in _sayings_in(prompt, proposed, judged):
                topics.update(_add(db, prompt["project_id"], saying))
    return topics


def on_topics(
    db: sqlite3.Connection, project_id: str, topics: Iterable[str], after: int = -1
) -> list[Saying]:
    sql = f"""SELECT saying FROM sayings WHERE id IN (
                  SELECT id FROM saying_topics
                  WHERE project_id = ? AND topic {IN_LIST} AND at > ?)"""
    return [_decode(blob) for (blob,) in db.execute(sql, (project_id, as_list(topics), after))]


def with_ids(db: sqlite3.Connection, ids: Iterable[str]) -> dict[str, Saying]:
    rows = db.execute(f"SELECT id, saying FROM sayings WHERE id {IN_LIST}", (as_list(ids),))
    return {id_: _decode(blob) for id_, blob in rows}


def _proposals(db: sqlite3.Connection, session: str) -> list[str]:
    """What the distiller quoted."""
    found = amendments.of_session(db, session, "proposed instructions")
    return [quote for *_, quotes in found for quote in msgspec.json.decode(quotes, type=list[str])]


def _judgements(db: sqlite3.Connection, session: str) -> dict[str, Judgement]:
    """The latest, by the words that it is about."""
    latest = {}
    for at, key, content in amendments.of_session(db, session, "instruction"):
        judged = msgspec.json.decode(content, type=InstructionJudged)
        latest[judged.said] = Judgement(at, key, judged.verdict, judged.text)
    return latest


def _sayings_in(
    prompt: sqlite3.Row, proposed: list[str], judged: dict[str, Judgement]
) -> Iterator[Saying]:
    clauses = read_clauses(prompt["content"], prompt["given"] == "refusal", [*proposed, *judged])
    # The likeliest comes first, since it gets the prompt's own id.
    clauses.sort(key=lambda clause: (not clause.on_practice, not clause.emphatic))
    for number, clause in enumerate(clauses, 1):
        rest = prompt["content"][:2000].replace(clause.text, "")
        yield Saying(
            prompt_id=prompt["id"],
            number=number,
            session=prompt["session_id"],
            at=prompt["at"],
            key=prompt["key"],
            source_id=prompt["source_id"],
            task=_digest("".join(filter(str.isalpha, rest.casefold()))),
            opens_session=prompt["prompt_number"] <= 1,
            clause=clause,
            judgement=max(
                (each for said, each in judged.items() if is_quoted(clause.text, said)),
                default=None,
            ),
        )


def _add(db: sqlite3.Connection, project_id: str, saying: Saying) -> list[Topic]:
    row = saying.id, saying.prompt_id, project_id, _encode(saying)
    db.execute("INSERT INTO sayings VALUES (?, ?, ?, ?)", row)
    filed = _filed(project_id, saying)
    db.executemany("INSERT INTO saying_topics VALUES (?, ?, ?, ?)", filed)
    return [entry[:2] for entry in filed]


def _remove(db: sqlite3.Connection, prompt_id: int) -> list[Topic]:
    old = db.execute("SELECT project_id, saying FROM sayings WHERE prompt_id = ?", (prompt_id,))
    filed = [entry for project_id, blob in old for entry in _filed(project_id, _decode(blob))]
    db.executemany(
        "DELETE FROM saying_topics WHERE (project_id, topic, at, id) = (?, ?, ?, ?)", filed
    )
    db.execute("DELETE FROM sayings WHERE prompt_id = ?", (prompt_id,))
    db.execute("DELETE FROM prompts_read WHERE id = ?", (prompt_id,))
    return [entry[:2] for entry in filed]


def _filed(project_id: str, saying: Saying) -> list[tuple[str, str, int, str]]:
    return [(project_id, topic, saying.at, saying.id) for topic in topics_of(saying.clause)]


def _digest(value: object) -> int:
    return int.from_bytes(hashlib.blake2b(msgspec.msgpack.encode(value), digest_size=7).digest())
