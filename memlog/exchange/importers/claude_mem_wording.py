"""claude-mem's observations and summaries as ours.

Text is redacted before it is cut or split, which could take a secret or a private block apart.
"""

import re

from memlog.capture.redaction.redactor import Redactor
from memlog.events import OBSERVATION_TYPES, Summary, Wording
from memlog.exchange.importers.databases import Fields, listed
from memlog.text import one_line

_BULLET = re.compile(r"^\s*(?:[-*•+]|\d+[.)])\s+")
_NOTHING = re.compile(r"(?:none|n/a|nothing)?\.?", re.IGNORECASE)


def note_of(row: Fields, redactor: Redactor) -> Wording:
    """A type that we don't have becomes a concept."""
    columns = ("title", "subtitle", "narrative", "text")
    texts = dict.fromkeys(text for c in columns if (text := redactor.text(row[c]).strip()))
    facts = [text for fact in listed(row["facts"]) if (text := redactor.text(fact).strip())]
    title = one_line(next(iter([*texts, *facts]), "Untitled"), 200)
    is_ours = row["type"] in OBSERVATION_TYPES
    concepts = listed(row["concepts"]) + ([] if is_ours else listed(row["type"]))
    return Wording(
        title=title,
        type=row["type"] if is_ours else "discovery",
        narrative="\n\n".join(text for text in texts if text != title),
        facts=tuple(facts),
        concepts=tuple(dict.fromkeys(concepts)),
        files_read=_files(row, "files_read"),
        files_modified=_files(row, "files_modified"),
    )


def summary_of(row: Fields, redactor: Redactor) -> Summary:
    def items(column: str) -> tuple[str, ...]:
        lines = (line for text in listed(row[column]) for line in redactor.text(text).splitlines())
        texts = (_BULLET.sub("", line).strip() for line in lines)
        return tuple(text for text in texts if not _NOTHING.fullmatch(text))

    edited = _files(row, "files_edited")
    return Summary(
        request=" ".join(items("request")),
        investigated=items("investigated") + _files(row, "files_read"),
        learned=items("learned") + items("notes"),
        completed=items("completed") + ((f"Changed {', '.join(edited)}",) if edited else ()),
        next_steps=items("next_steps"),
    )


def _files(row: Fields, column: str) -> tuple[str, ...]:
    folder = row["project"].rpartition("/")[2]
    return tuple(dict.fromkeys(_within(folder, path) for path in listed(row[column])))


def _within(folder: str, path: str) -> str:
    """Ours count from the project's root, which is known only by its name."""
    portable = path.replace("\\", "/")
    is_absolute = re.match(r"(?:[A-Za-z]:)?/", portable)
    return (folder and is_absolute and portable.partition(f"/{folder}/")[2]) or path
