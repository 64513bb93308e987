"""What the agent's closing reply says about its turn."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from memlog.projections.rules import accounts, causes, choices
from memlog.projections.rules.drafts import without_drafts
from memlog.projections.rules.next_steps import next_steps
from memlog.projections.rules.options import options_in
from memlog.projections.rules.patterns import regex
from memlog.projections.rules.prose import Line, outline_of, sentences
from memlog.projections.rules.wording import clipped

_DONE = regex(
    r"(?:^\W*|[:—–] )(?:(?:i|we)(?:'ve| have)? )?(?:also |now |successfully )?(?:added|fixed"
    r"|implemented|wrote|written|built|created|removed|deleted|updated|renamed|moved|migrated"
    r"|finished|completed|committed|pushed|merged|replaced|refactored|documented|deployed|resolved"
    r"|switched|wired|upgraded|bumped|raised|increased|enabled|disabled|configured|set up|applied"
    r"|ran)\b"
    r"|\b(?:(?:added|fixed|updated|removed|written|implemented|done)\.?$"
    r"|(?:is|are) (?:now )?(?:done|finished|complete|fixed|implemented|merged|written|added"
    r"|in place)\b|(?:has|have) been (?:added|fixed|implemented|removed|updated|written)\b"
    r"|now (?:works?|pass|have|support|\w+s)\b|(?:is|are) now \w+ed\b"
    r"|tests?\b.{0,100}\bpass(?:es|ed)?\b)"
)
_RESERVED = regex(
    r"n't\b|\?$|\b(?:not|if|once|when|until|would|should|will|yet|still|but)\b", re.IGNORECASE
)
_ALL_DONE = regex(
    r"\W*(?:(?:perfect|great|done)\W+)?"
    r"(?:all (?:(?:\w+ )?(?:tasks|items|steps|phases|to-?dos) |\d+ \w+ |changes )?"
    r"(?:are |have been )?(?:done|complete|implemented|finished|applied)"
    r"|(?:the )?implementation (?:is )?complete|everything is (?:done|implemented|in place)"
    r"|i(?:'ve| have) (?:successfully )?(?:completed|finished|implemented) all)",
    re.IGNORECASE,
)
_EXCUSES = regex(
    r"pre-?existing|unrelated|\bflaky|not (?:related|caused|from|introduced)|as expected"
    r"|\b(?:all|tests?|builds?|lint\w*|checks?|typecheck) (?:\w+ ){0,2}(?:pass|succeed|clean)"
    r"(?!.*\b(?:fail|but|except))"
)
_DOUBTS = regex(
    r"\b(?:not all|yet|until|once|should|(?:do|does)(?:n't| not) pass)\b", re.IGNORECASE
)
_SEEKS_APPROVAL = regex(
    r"^(?:does|do|is|are|which|what|how|sound|thoughts|agree)"
    r"|\b(?:me to|shall i|should i|ready to) (?:implement|create|build|proceed|start|go ahead)",
    re.IGNORECASE,
)
_INSISTS = regex(
    r"\?$|(?:\bnot|n't|\bnever) (?:skip|forget|scrap|drop)|need to (?:explain|tell|show|ask)", re.I
)
_CLAUSE = regex(r"; |, but ")
_WITHDRAWS = regex(
    r"\b(?:no need|no longer (?:need|necessary|required)\w*|(?:do|does|wo|did)(?:n'?t| not) need"
    r"|(?:is|are|was|were)(?:n't| not) (?:needed|necessary|required|worth)|not needed|unnecessary"
    r"|(?:it|that|the \w+) was(?:n't| not) (?:the|an?) |turned out (?:to be fine|not)|red herring"
    r"|irrelevant|not the (?:cause|problem)|never ?mind|forget (?:about|the)|scrap"
    r"|(?:we|i)(?: won't| will not|'re not going to)|decided (?:against|not to)|ruled out"
    r"|don'?t (?:bother|do)|out of scope|skip(?:ped|ping)? the)"
    r"|^(?:let'?s )?(?:skip|drop|cancel) "
)


class Closing(NamedTuple):
    """Each item is one plain line."""

    outcome: str = ""  # what was done or found, in a sentence or two
    decisions: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()
    finished: tuple[str, ...] = ()  # the statements that something is done
    withdrawn: tuple[str, ...] = ()  # and those that something needn't be
    report: str = ""  # the outcome for a turn that changed something, if it is another
    verdict: str = ""  # that the work is complete, and no more
    cause: str = ""
    dead_ends: tuple[str, ...] = ()
    reasoned: tuple[str, ...] = ()  # decisions, if it reports on work and doesn't only explain
    overturns: tuple[str, ...] = ()  # decisions, if they replace one
    options: tuple[str, ...] = ()
    question: str = ""  # with which it ends
    in_passing: bool = False  # the agent was about to go on
    says_all_done: bool = False
    excuses: bool = False  # it says that the checks pass, or that what fails is not its doing


def read_reply(text: str) -> Closing:
    everything = list(outline_of(text))
    outline = list(without_drafts(everything))
    lines = [line for line in outline if line.text]
    said = said_in(lines)
    ending = said_in(line for line in everything[-3:] if line.text)
    question = next((each for each in reversed(ending) if each.endswith(("?", "？"))), "")
    remark = Closing(
        decisions=_distinct(choices.stated(lines, lists=not _SEEKS_APPROVAL.search(question)), 6),
        reasoned=_distinct(choices.reasoned(said), 3),
        overturns=_distinct(filter(choices.overturns, said), 8),
        in_passing=accounts.is_in_passing(everything),
    )
    if remark.in_passing:  # as most replies are, and it closes nothing
        return remark
    steps = _distinct(next_steps(lines), 12)
    outcome, report = accounts.accounts(outline)
    return remark._replace(
        outcome=outcome,
        report=report,
        verdict=accounts.verdict(lines),
        next_steps=steps,
        finished=tuple(each for each in finished_in(said) if each.rstrip(".") not in steps),
        withdrawn=withdrawn_in(said),
        cause=causes.cause(lines),
        dead_ends=_distinct(causes.dead_ends(said), 3),
        options=options_in(lines),
        question=question,
        says_all_done=not steps and any(_ALL_DONE.match(line.text) for line in lines[:3]),
        excuses=any(_EXCUSES.search(each.lower()) and not _DOUBTS.search(each) for each in said),
    )


def said_in(lines: Iterable[Line]) -> list[str]:
    """The sentences, but for those too long to be one."""
    prose = (line.text for line in lines if line.kind != "heading")
    return [each for text in prose for each in sentences(text[:4000]) if len(each) <= 400]


def finished_in(said: Iterable[str]) -> tuple[str, ...]:
    clauses = (clause for sentence in said for clause in _CLAUSE.split(sentence))
    return _distinct(
        (c for c in clauses if " " in c and _DONE.search(c.lower()) and not _RESERVED.search(c)), 20
    )


def withdrawn_in(said: Iterable[str]) -> tuple[str, ...]:
    clauses = (clause for sentence in said for clause in _CLAUSE.split(sentence))
    found = (c for c in clauses if _WITHDRAWS.search(c.lower()) and not _INSISTS.search(c))
    return _distinct(found, 6)


def _distinct(texts: Iterable[str], most: int) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (clipped(text, 400) for text in texts))))[:most]
