"""Which clauses say the same thing, whether it has been said enough, and what says otherwise."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from msgspec import Struct

from memlog.events.instructions import Verdict
from memlog.projections.instructions.clauses import Clause
from memlog.projections.instructions.terms import CHOICES, Terms, likeness, rivals_of

ENOUGH = 3.0  # the weight at which something is an instruction
LEEWAY = 3  # terms that a clause about a practice may have of its own, and still say the same
COVERAGE = 0.75  # the share of a wording's terms that such a clause must have

_STATEMENT_WEIGHT = 5.0
_JUDGED_WEIGHT = 1_000_000.0
_NEVER_TOLD = ("leave", "withdrawal")
_PAIRED = 8  # terms of a clause
_WORDINGS_TRIED = 12  # for one topic


class Judgement(Struct, frozen=True, order=True):
    at: int
    key: str
    verdict: Verdict
    text: str


class Saying(Struct, frozen=True, kw_only=True):
    """One time that a clause was said."""

    prompt_id: int
    number: int  # among the clauses of its prompt, from 1
    session: str
    at: int
    key: str
    source_id: str | None
    task: int  # a digest of the rest of the prompt
    opens_session: bool
    clause: Clause
    judgement: Judgement | None = None

    @property
    def id(self) -> str:
        return f"{self.prompt_id}.{self.number}".removesuffix(".1")

    @property
    def order(self) -> tuple[int, str, int]:
        return self.at, self.key, self.number


class Habit(NamedTuple):
    weight: float
    quoted: Saying
    sayings: list[Saying]

    @property
    def judgement(self) -> Judgement | None:
        return max((each.judgement for each in self.sayings if each.judgement), default=None)


def topics_of(clause: Clause) -> list[str]:
    """Two clauses that agree or disagree have a topic in common, so only those are compared."""
    terms = sorted(clause.terms)[:_PAIRED]
    single = {*(terms if len(terms) <= 2 else ()), *(clause.terms & CHOICES), *clause.rejected}
    return [*map(" ".join, combinations(terms, 2)), *sorted(single)]


def habits_in(topic: str, sayings: Sequence[Saying]) -> Iterator[Habit]:
    """Each statement whose first topic this is, and what recurs most, for and against."""
    sayings = sorted(
        (s for s in sayings if s.clause.form not in _NEVER_TOLD), key=lambda s: s.order
    )
    stated = {
        _meaning(saying.clause): saying
        for saying in sorted(sayings, key=lambda saying: bool(saying.judgement))
        if saying.clause.form == "statement" and topics_of(saying.clause)[0] == topic
    }
    yield from (_habit(saying, sayings) for saying in stated.values())
    for forbids in (False, True):
        side = [saying for saying in sayings if saying.clause.forbids == forbids]
        habits = [_habit(saying, side) for saying in _likely_wordings(topic, side)]
        best = max(habits, key=lambda habit: habit.weight, default=None)
        if best and best.weight >= ENOUGH:
            yield best


def _meaning(clause: Clause) -> tuple[Terms, bool]:
    return clause.terms, clause.forbids


def _likely_wordings(topic: str, sayings: list[Saying]) -> list[Saying]:
    """The commonest sets of terms, each in the wording that stands best on its own."""
    often = Counter(saying.clause.terms for saying in sayings)
    texts = Counter(saying.clause.text.casefold() for saying in sayings)

    def merit(saying: Saying) -> tuple[object, ...]:
        clause = saying.clause
        is_fit = not (clause.points or clause.text.endswith("?"))
        return often[clause.terms], -len(clause.terms), is_fit, texts[clause.text.casefold()]

    best: dict[Terms, Saying] = {}
    for saying in sorted(sayings, key=merit, reverse=True):
        if saying.clause.terms.issuperset(topic.split()):
            best.setdefault(saying.clause.terms, saying)
    return list(best.values())[:_WORDINGS_TRIED]


def _habit(quoted: Saying, sayings: list[Saying]) -> Habit:
    alike = [saying for saying in sayings if repeats(saying.clause, quoted.clause)]
    by_session: dict[str, float] = {}
    tasks = set()
    for saying in alike:
        weight = _weight(saying, saying.task not in tasks)
        by_session[saying.session] = max(weight, by_session.get(saying.session, 0))
        tasks.add(saying.task)
    head_start = _JUDGED_WEIGHT if quoted.judgement else 0
    return Habit(head_start + sum(by_session.values()), quoted, alike)


def _weight(saying: Saying, is_new_task: bool) -> float:
    clause = saying.clause
    if clause.form == "statement":
        return _STATEMENT_WEIGHT
    if clause.form == "order":
        if clause.on_practice and (clause.forbids or clause.emphatic):
            return 1.5
        return 0 if saying.opens_session else 1  # else it is what the agent had left out
    if not is_new_task:  # the same prompt, sent again
        return 0.75 if clause.on_practice else 0
    return 1.5 if clause.on_practice or clause.emphatic or clause.forbids else 1


def repeats(clause: Clause, wording: Clause) -> bool:
    if clause.forbids != wording.forbids or clause.terms & rivals_of(wording.terms):
        return False
    shared = len(clause.terms & wording.terms)
    own = len(clause.terms) - shared
    if clause.form == "statement" and own and shared < len(wording.terms):
        return False  # "always run the unit tests", and "always run the browser tests"
    if not wording.on_practice:
        return likeness(clause.terms, wording.terms) >= 0.8
    return shared >= COVERAGE * len(wording.terms) and own <= min(LEEWAY, 2 * shared)


def contradicts(saying: Saying, habit: Habit, is_meant: bool) -> bool:
    """An exception doesn't, and no order that is given once lifts a restriction."""
    later, earlier = saying.clause, habit.quoted.clause
    if later.form == "withdrawal":
        return 2 * len(later.terms & earlier.terms) > len(later.terms)
    if not is_meant and (later.points or later.form == "manner"):
        return False
    if later.forbids != earlier.forbids:
        is_about_it = likeness(later.terms, earlier.terms) >= 0.65
        gives_up_choice = later.forbids and later.terms <= CHOICES & earlier.terms
        return (is_about_it or gives_up_choice) and (is_meant or later.forbids)
    if later.forbids or repeats(later, earlier):
        return False
    if is_meant and later.rejected & earlier.terms - later.terms:
        return likeness(later.rejected | later.terms & earlier.terms, earlier.terms) >= 0.5
    if not later.terms & rivals_of(earlier.terms):
        return False
    here, there = later.terms - CHOICES, earlier.terms - CHOICES
    # Two choices in one sitting, each with words of its own, are for two parts of the project.
    is_elsewhere = here - there and there - here and saying.session == habit.quoted.session
    return here == there or (is_meant and not is_elsewhere)
