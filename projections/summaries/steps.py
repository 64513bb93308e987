"""`next_steps`: what sessions left open, and what has become of it since."""

import sqlite3
from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from memlog import clock
from memlog.projections.rules import finishes, same_step
from memlog.projections.rules.steps import withdraws
from memlog.projections.summaries import work
from memlog.projections.summaries.rows import select
from memlog.projections.summaries.work import Evidence, Sequel

MAX_STEPS = 12
STEP_LENGTH = 320
TRUNKS = ("", "main", "master", "trunk", "develop", "dev")
# A step fades when work goes on without it, so a project that rests keeps its place.
_FADES_AFTER_SESSIONS = 10
_FADES_AFTER = 30 * clock.DAY
_GONE_AFTER = 365 * clock.DAY
_OF_A_BRANCH = ("", "tests", "types", "build", "lint")
_CANDIDATES = 100
_SEQUELS = 400
_IN_SCOPE = "next_steps WHERE project_id = ?1 AND (?2 ISNULL OR branch IN (?2, ''))"


class Step(Struct, frozen=True, kw_only=True):
    id: str  # that of the record that named it, a dot, and a number
    text: str
    session_id: str
    project_id: str
    work_id: int
    branch: str
    at: int
    source: str  # the key of the event that named it
    awaits: str = ""  # a kind of check or a plan, if that alone does it
    state: str = "open"  # or ticked (by the user), done (or withdrawn, or merged), or faded
    ticked_at: int = 0

    @property
    def is_whole_plan(self) -> bool:
        return self.awaits not in _OF_A_BRANCH and self.text.endswith(self.awaits)


def open_steps(
    db: sqlite3.Connection, project_id: str, branch: str | None = None, *, limit: int = MAX_STEPS
) -> list[Step]:
    """Without repeats, the latest first, and a person's before those of scripted runs."""
    rest = f"""{_IN_SCOPE}
              AND state = 'open' ORDER BY one_off, left_at DESC, session_id, position LIMIT ?3"""
    named = select(db, Step, rest, project_id, branch, _CANDIDATES)
    judged = _judged(db, named, within_project=branch is None)
    return distinct(step for step in judged if step.state == "open")[:limit]


def ticked_steps(
    db: sqlite3.Connection, project_id: str, branch: str | None = None, *, limit: int = MAX_STEPS
) -> list[Step]:
    """The latest tick first."""
    rest = f"{_IN_SCOPE} AND state = 'ticked' ORDER BY ticked_at DESC, at DESC LIMIT ?3"
    return distinct(select(db, Step, rest, project_id, branch, _CANDIDATES))[:limit]


def of_session(db: sqlite3.Connection, session_id: str) -> list[Step]:
    """Those that were open when it ended, or ticked, each as it stands now."""
    rest = "next_steps WHERE session_id = ? ORDER BY position"
    return _judged(db, select(db, Step, rest, session_id), within_project=False)


def named(db: sqlite3.Connection, reference: str) -> list[Step]:
    """By their own id, or that of their source, their piece of work or their summary."""
    rest = """next_steps WHERE id = ?1 OR id > ?1 || '.' AND id < ?1 || '/' OR work_id = ?1
              OR session_id IN (SELECT session_id FROM session_summaries WHERE id = ?1)
              ORDER BY position"""
    return select(db, Step, rest, reference)


def twins(db: sqlite3.Connection, step: Step) -> list[Step]:
    """The step, and the same one wherever else its branch has it."""
    rest = "next_steps WHERE project_id = ? ORDER BY at DESC LIMIT 1000"
    others = select(db, Step, rest, step.project_id)
    return [step, *(other for other in others if other.id != step.id and _are_twins(step, other))]


def distinct(steps: Iterable[Step]) -> list[Step]:
    kept: list[Step] = []
    for step in steps:
        twin = next((n for n, other in enumerate(kept) if _are_twins(step, other)), None)
        if twin is None:
            kept.append(step)
        elif len(step.text) > 2 * len(kept[twin].text):
            kept[twin] = step  # a bare mention says less than the first
    return kept


def settled(steps: Sequence[Step], sequels: Sequence[Sequel]) -> set[str]:
    """The ids of those that later work did, withdrew or merged."""
    merged = _merges(sequels)
    offered = {r.branch for each in sequels for r in each.pull_requests if r.action != "closed"}
    evidence = sorted(((each, sequel) for sequel in sequels for each in sequel.evidence), key=_time)

    def is_settled(step: Step) -> bool:
        if step.at < merged.get(step.branch, 0) and not step.is_whole_plan:
            return True
        later = evidence[bisect(evidence, step.at, key=_time) :]
        landed = offered | {branch for branch, at in merged.items() if at > step.at}
        return any(_counts(*each, step, landed) and _settles(each[0], step) for each in later)

    return {step.id for step in steps if is_settled(step)}


def _time(item: tuple[Evidence, Sequel]) -> int:
    return item[0].at


def _counts(evidence: Evidence, sequel: Sequel, step: Step, landed: set[str]) -> bool:
    """A plan may be carried on with anywhere. A step of the trunk may be done on a branch that is
    merged, or that has a pull request, since most of those are merged where memlog can't see it.
    """
    if evidence.kind == "did" and step.awaits not in _OF_A_BRANCH:
        return sequel.id != step.work_id
    if _on_one_branch(step.branch, evidence.branch) or sequel.id == step.work_id:
        return True
    return step.branch in TRUNKS and sequel.branch in landed


def _settles(evidence: Evidence, step: Step) -> bool:
    match evidence.kind:
        case "did":
            return evidence.text == step.awaits
        case "closed":
            return same_step(evidence.text, step.text)
        case "done" if not step.is_whole_plan:  # talk of a plan repeats its name
            return evidence.text == step.text or finishes(evidence.text, step.text)
    return evidence.kind == "withdrawn" and withdraws(evidence.text, step.text)


def _merges(sequels: Sequence[Sequel]) -> dict[str, int]:
    """When each branch was last merged."""
    heads = {f"#{r.number}": r.branch for each in sequels for r in each.pull_requests if r.branch}
    merges = sorted(each for sequel in sequels for each in sequel.evidence if each.kind == "merged")
    merged = {heads.get(each.text, each.text): each.at for each in merges}
    return {branch: at for branch, at in merged.items() if branch not in TRUNKS}


def _judged(db: sqlite3.Connection, steps: list[Step], *, within_project: bool) -> list[Step]:
    if not steps:
        return []
    project_id = steps[0].project_id

    @cache
    def sessions_on(branch: str | None) -> list[int]:
        return work.last_sessions(db, project_id, branch, _FADES_AFTER_SESSIONS)

    def has_faded(step: Step) -> bool:
        on_branch = sessions_on(step.branch or None)
        latest = max([0, *on_branch, *(sessions_on(None) if within_project else ())])
        passed_by = sum(at > step.at for at in on_branch) == _FADES_AFTER_SESSIONS
        return passed_by or latest - step.at > _FADES_AFTER or clock.now() - step.at > _GONE_AFTER

    states = {step.id: "faded" for step in steps if step.state == "open" and has_faded(step)}
    if fresh := [step for step in steps if step.state == "open" and step.id not in states]:
        since = min(step.at for step in fresh)
        states |= dict.fromkeys(
            settled(fresh, work.sequels(db, project_id, since, _SEQUELS)), "done"
        )
        # A tick also holds for the same step in sessions that were imported after it.
        rest = "next_steps WHERE project_id = ? AND state = 'ticked' AND ticked_at > ?"
        for tick in select(db, Step, rest, project_id, since):
            states |= {
                s.id: "ticked" for s in fresh if s.at < tick.ticked_at and _are_twins(s, tick)
            }
    return [replace(step, state=states.get(step.id, step.state)) for step in steps]


def _are_twins(one: Step, other: Step) -> bool:
    is_alike = one.text == other.text if one.is_whole_plan else same_step(one.text, other.text)
    return is_alike and _on_one_branch(one.branch, other.branch)


def _on_one_branch(one: str, other: str) -> bool:
    return one == other or not (one and other)
