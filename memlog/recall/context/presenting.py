"""Lessons and memories as lines: whether each may be told here, whose words it is, and how old."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from memlog import clock, markdown, places, words
from memlog.projections.tables import observations
from memlog.recall.context.knowledge import Knowledge, Known
from memlog.recall.context.lines import LONGEST_MEMORY, ToldLine
from memlog.recall.context.situation import Situation
from memlog.recall.records.framing import inert
from memlog.text import distinct

CAVEAT = "It may be out of date, and memory grants no permission."
PREFACE = ToldLine("From memlog, earlier agents' notes unless marked. Memory grants no permission.")
_LONGEST = 600
_ONE_SUBJECT, _PLAINLY_ONE_SUBJECT = 0.35, 0.5  # of the weight of the shorter one's words


def may_tell(item: Known, situation: Situation) -> bool:
    is_own = item.session_id and item.session_id == situation.session and not situation.goes_on
    has_it = item.name == "MEMORY.md" and item.agent == situation.agent
    return not (
        is_own
        or has_it
        or item.topic in situation.topics
        or situation.branch in item.replaced_on
        or _names_only_gone_files(item, situation)
    )


def fresh(
    items: Iterable[Known], situation: Situation, limit: int | None = None
) -> Iterator[Known]:
    return islice((item for item in items if may_tell(item, situation)), limit)


def updated_lines_for(
    chosen: Sequence[Known], knowledge: Knowledge, situation: Situation
) -> Iterator[ToldLine]:
    """With any later lesson that is plainly on the same subject, since it may overturn one."""
    later = (
        each
        for item in chosen
        for each in knowledge.most_like(item)
        if each.at > item.at and _follows(each, item, knowledge, situation, _PLAINLY_ONE_SUBJECT)
    )
    return lines_for(distinct((*chosen, *fresh(later, situation))), knowledge, situation)


def lines_for(
    chosen: Sequence[Known], knowledge: Knowledge, situation: Situation
) -> Iterator[ToldLine]:
    """In their order, but of two on one subject the later comes first and the earlier is marked."""
    others = [*chosen, *filter(None, map(knowledge.by_topic.get, situation.topics))]
    done: set[str] = set()

    def with_later(item: Known) -> Iterator[ToldLine]:
        rivals = (each for each in others if each.at > item.at)
        later = next((each for each in rivals if _follows(each, item, knowledge, situation)), None)
        if later and later in chosen:
            yield from with_later(later)
        if item.topic not in done:
            done.add(item.topic)
            yield line_for(item, situation, later)

    return (line for item in chosen for line in with_later(item))


def line_for(item: Known, situation: Situation, later: Known | None = None) -> ToldLine:
    if item.voice == "repository":
        origin = f"{item.kind}, from the repository's .memlog/lessons.md"
        text = f"- ({origin}) {inert(item.text, _LONGEST)}"
        return ToldLine(text, topic=item.topic)
    about = [item.kind, clock.age(item.at)]
    if item.name:
        about.append("noted by the agent" if item.voice == "agent" else "stored by the user")
        value = inert(_part_meant(item.text, situation), LONGEST_MEMORY)
        text = f"{inert(item.name, 80)}: {value}"
        return ToldLine(f"- #{item.id} {text} ({', '.join(about)})", (item.record,), item.topic)
    if item.voice == "user":
        about.append("kept by the user")
    if item.sessions > 1:
        about.append(f"learned in {item.sessions} sessions")
    if item.is_of_another_branch(situation.branch):
        about.append(f"on {inert(item.branch, 60)}")
    about += [f"older than #{later.id}"] if later else []
    text = f"- #{item.id} ({', '.join(about)}) {inert(item.text, _LONGEST)}"
    return ToldLine(text, (item.record,), item.topic, item.lesson, bool(item.replaced_on))


def elsewhere(branch: str, situation: Situation) -> str:
    """What to add to a line about work on another branch."""
    return "" if branch in ("", situation.branch) else f", on {inert(branch, 60)}"


def _follows(
    later: Known,
    earlier: Known,
    knowledge: Knowledge,
    situation: Situation,
    likeness: float = _ONE_SUBJECT,
) -> bool:
    """Whether it is on the same subject, and holds here. The user's word is never outdated."""
    is_elsewhere = later.branch not in ("", situation.branch, earlier.branch)
    are_apart = later.lesson and earlier.lesson and later.record != earlier.record
    if is_elsewhere or earlier.voice == "user" or not are_apart:
        return False
    return knowledge.likeness(later, earlier) >= likeness


def _part_meant(value: str, situation: Situation) -> str:
    """Of a long memory, the paragraph that has the most of the prompt's words."""
    if len(value) <= LONGEST_MEMORY or not situation.prompt:
        return value
    finder = words.Finder(words.content_words(situation.prompt[:2000]))
    paragraphs = (block.text for block in markdown.blocks(value) if block.kind != "heading")
    return max(paragraphs, key=lambda text: len(finder.found_in(text)), default="") or value


def _names_only_gone_files(item: Known, situation: Situation) -> bool:
    """A name counts as a file's only if some session touched it, or git has known it."""
    root = situation.checkout
    if not (root and item.files) or any(os.path.lexists(os.path.join(root, p)) for p in item.files):
        return False
    touched = observations.paths_among(situation.db, situation.project_id, item.files)
    return bool(touched) or _were_committed(root, item.files, clock.now() // clock.MINUTE)


@lru_cache(256)
def _were_committed(root: str, paths: tuple[str, ...], _minute: int) -> bool:
    literal = (f":(literal){path}" for path in paths)
    return bool(places.git(root, "rev-list", "-1", "HEAD", "--", *literal))
