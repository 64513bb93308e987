"""From what all of a project's sessions wrote to the lessons that stand. Pure, as the fold is."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from memlog import clock
from memlog.session.model import Ending, Mention, Reversal, Telling
from memlog.words import content_words, tokens

TRUNKS = ("", "main", "master", "trunk", "develop", "dev")
KEPT = ("kept", "reworded")
_OPEN_FOR = 45 * clock.DAY
_MOST = 0.7  # of a lesson's words, which another must have to be the same
_NEUTRAL = frozenset(tokens("a an the this that is are here also always please"))
_NEGATIONS = frozenset(tokens("no not nor never t cannot without except unless"))


class Lesson(Struct, kw_only=True):
    """The columns of `lessons`. It has the words and the origin of its latest mention."""

    id: str  # that of its first mention
    kind: str
    text: str
    when: str
    status: str  # learned, kept, reworded, dismissed, replaced or done; see also `as_of`
    sessions: int  # that learned it
    source_id: str | None
    session_id: str
    project: str
    project_id: str
    agent: str
    at: int
    record: int
    branch: str  # unless that is the main one, or has been merged
    said: str
    files: tuple[str, ...]
    mentions: tuple[str, ...]  # their ids, oldest first
    key: tuple[str, int]
    source_ids: tuple[str, ...]
    judged_by: str = ""
    replaced_by: str = ""  # a lesson's id
    replaced_on: tuple[str, ...] = ()  # unmerged branches, on which alone it is replaced

    @property
    def is_kept(self) -> bool:
        return self.status in KEPT

    @property
    def stands(self) -> bool:
        return self.status == "learned" or self.is_kept

    def as_of(self, now: int) -> "Lesson":
        """What was open long ago has mostly been done or dropped, unless the user keeps it."""
        has_lapsed = self.kind == "open" and self.status == "learned" and now - self.at > _OPEN_FOR
        return replace(self, status="lapsed") if has_lapsed else self


def settle(
    mentions: Iterable[Mention],
    endings: Sequence[Ending],
    reversals: Sequence[Reversal],
    tellings: Iterable[Telling],
) -> list[Lesson]:
    in_order = sorted(mentions, key=lambda each: each.order)
    merged_at = {
        each.branch: each.at for each in sorted(endings, key=lambda e: e.at) if each.merged
    }

    def unmerged(branch: str, at: int) -> str:
        return "" if branch in TRUNKS or merged_at.get(branch, -1) >= at else branch

    told: dict[tuple[str, int], list[Telling]] = defaultdict(list)
    for telling in tellings:
        told[telling.key, telling.number].append(telling)
    groups = [_without_echoes(group, told) for group in _alike(in_order)]
    lessons = [_lesson(group) for group in groups]
    named: dict[object, list[Lesson]] = defaultdict(list)
    for lesson, group in zip(lessons, groups, strict=True):
        lesson.branch = min((unmerged(each.branch, each.at) for each in reversed(group)), key=bool)
        for each in group:
            names = [(key, number) for key in each.keys for number in (each.number, 0)]
            for name in (*names, each.text, *(each.keys if each.kind == "decision" else ())):
                named[name].append(lesson)
    for lesson, group in zip(lessons, groups, strict=True):
        for each in group if lesson.status != "dismissed" else ():
            for name in each.replaces:
                if len(named[name]) == 1 and named[name][0] is not lesson:  # or it is in doubt
                    _retire(named[name][0], each.at, unmerged(each.branch, each.at), lesson.id)
    for reversal in reversals:
        for lesson in named[reversal.name]:
            _retire(lesson, reversal.at, unmerged(reversal.branch, reversal.at), "")
    return lessons


def _retire(lesson: Lesson, at: int, branch: str, by: str) -> None:
    """Not one that the user has judged, or that was learned again since."""
    if lesson.status == "learned" and lesson.at <= at:
        lesson.replaced_by = by
        if branch in ("", lesson.branch):
            lesson.status = "replaced"
        else:
            lesson.replaced_on += (branch,)


def _lesson(group: Sequence[Mention]) -> Lesson:
    last = group[-1]
    judged = max(group, key=lambda each: each.judged_at)
    worded = judged if judged.verdict else last
    status = judged.verdict or "learned"
    return Lesson(
        id=group[0].id,
        kind=worded.kind,
        text=worded.text,
        when=worded.when or next((each.when for each in reversed(group) if each.when), ""),
        status="done" if last.closed_by and status != "dismissed" else status,
        sessions=len({each.session_id for each in group}),
        source_id=last.source_id,
        session_id=last.session_id,
        project=last.project,
        project_id=last.project_id,
        agent=last.agent,
        at=last.at,
        record=last.record,
        branch=last.branch,
        said=worded.said,
        files=worded.files,
        mentions=tuple(each.id for each in group),
        key=(group[0].keys[0], group[0].number),
        source_ids=tuple(each.source_id for each in group if each.source_id),
        judged_by=judged.judged_by,
    )


def _alike(mentions: Sequence[Mention]) -> list[list[Mention]]:
    """Two say the same if one only adds a little. A changed word may turn it round."""
    groups: list[list[Mention]] = []
    by_start: dict[object, list[tuple[list[str], list[Mention]]]] = defaultdict(list)
    for mention in mentions:
        words = [word for word in tokens(mention.said) if word not in _NEUTRAL]
        rivals = by_start[mention.kind == "open", *words[:1]]
        if group := next((group for first, group in rivals if _are_same(words, first)), None):
            group.append(mention)
        else:
            groups.append([mention])
            rivals.append((words, groups[-1]))
    return groups


def _are_same(one: Sequence[str], other: Sequence[str]) -> bool:
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) < _MOST * len(longer):
        return False
    rest = iter(longer)
    is_within = all(word in rest for word in shorter)
    return is_within and all(one.count(word) == other.count(word) for word in _NEGATIONS)


def _without_echoes(
    group: list[Mention], told: dict[tuple[str, int], list[Telling]]
) -> list[Mention]:
    """A session that repeats what it was told has learned nothing."""
    if len(group) == 1:
        return group
    tellings = [t for each in group for key in each.keys for t in told.get((key, each.number), ())]
    return [
        each
        for each in group
        if each is group[0]
        or each.verdict
        or each.replaces
        or not set(content_words(each.said)) <= set(content_words(group[0].said))
        or not any(t.session_id == each.session_id and t.at <= each.at for t in tellings)
    ]
