"""What happens to lessons. The agent's own are in its replies, and need no event."""

from typing import Annotated, Literal

from memlog.events.envelope import Bookkeeping, Derived
from memlog.events.texts import IDENTIFIER, Identifier

KINDS = ("preference", "decision", "gotcha", "howto", "open")
Verdict = Literal["kept", "reworded", "dismissed"]
LessonKey = tuple[str, int]  # the key of the message that holds it, and its number there


class LessonJudged(Derived, frozen=True, kw_only=True, tag="instruction_judged"):
    """`inputs` make up the message that holds it. It has the words, so it outlasts a correction."""

    said: str
    verdict: Verdict
    text: str = ""  # the new wording
    kind: Identifier = "preference"
    when: str = ""
    # A lesson of several sessions is judged in each. The later events name the first one here.
    along_with: Identifier = ""


class LessonsTold(Bookkeeping, frozen=True, tag="lessons_told"):
    """The event's session was told these, so it doesn't learn them by repeating them."""

    lessons: Annotated[tuple[LessonKey, ...], IDENTIFIER]
