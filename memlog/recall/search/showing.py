"""What is worth saying of a hit, in the terminal and to an agent."""

from collections.abc import Sequence

from memlog.recall.search.query import Hit
from memlog.text import counted

_SESSION = 8  # characters of a session's id, which nearly always name it


def marks(hit: Hit, *, with_project: bool) -> list[str]:
    flags = {f"lesson #{hit.lesson}": hit.lesson, "failed": hit.failed, "undone": hit.undone}
    flags |= {"reversed": hit.reversed, "loose match": hit.loose}
    session = hit.session_id and f"session {hit.session_id[:_SESSION]}"
    named = (name for name, is_set in flags.items() if is_set)
    return list(filter(None, (*named, hit.project * with_project, session)))


def headline(hit: Hit) -> str:
    """A prompt's first words say less than the title of the work that it began."""
    return hit.work if hit.work_id == hit.id and hit.work and not hit.lesson else hit.title


def command(hit: Hit) -> str:
    """Unless the title names it, or it is a script that would crowd the matching words out."""
    is_long = hit.command.endswith("…") and hit.highlights
    return "" if is_long or hit.command in hit.title else hit.command


def matches_beyond(hit: Hit, *said: str) -> bool:
    """Whether its snippet has a matching word that none of these has."""
    known = " ".join(said).casefold()
    return any(hit.snippet[start:end].casefold() not in known for start, end in hit.highlights)


def without_repeats(hits: Sequence[Hit]) -> tuple[list[Hit], str]:
    """With a line that tells of those left out."""
    seen, kept = set(), []
    for hit in hits:
        if not hit.repeats or (hit.session_id, hit.command) not in seen:
            kept.append(hit)
        seen.add((hit.session_id, hit.command))
    left_out = counted(copies := len(hits) - len(kept), "near-copy", "near-copies")
    return kept, f"Left out {left_out}; ordering by date lists all." if copies else ""
