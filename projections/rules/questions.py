"""Questions that the agent put to the user, and the answers."""

import re

import msgspec
from msgspec import Struct

from memlog.projections.rules.patterns import regex
from memlog.projections.rules.prose import sentences
from memlog.projections.rules.reading import LOOK, MILESTONE, Choice, Details, Reading, note
from memlog.projections.rules.wording import as_sentence, clipped, whole
from memlog.projections.rules.words import length, topics

_RECOMMENDED = regex(r" ?\(recommended\)", re.IGNORECASE)
_LEAVES_IT_OPEN = regex(
    r"\W*(?:(?:you|claude|agent)(?:'s)? (?:decides?|choose|pick|discretion)|your (?:call|choice)"
    r"|up to you|whatever|no preference|(?:i )?do(?:n'?t| not) (?:know|care|mind)|not sure"
    r"|other\W*$|hm+\b|wait\b|let me\b|let's (?:discuss|talk)|something else|none\W*$)"
    r"|.*\?",
    re.IGNORECASE,
)
# About how the session goes on, or about what the user sees, and not about the project.
_OF_THE_MOMENT = regex(
    r"\b(?:(?:want|like) me to|what (?:would you like|do you want) to do"
    r"|(?:should|shall|can|may) i\b|i want to|i'd like to|ready (?:to|for)|to proceed|we proceed"
    r"|move on|next (?:area|step|question|topic)|what(?:'s)? next|more questions|discuss|can you"
    r"|(?:are|do|did) you (?:see|seeing|get|getting|mean|have)|approve\b|looks? (?:good|right))",
    re.IGNORECASE,
)
_STAGING = regex(
    r"\b(?:phases? \d|(?:\d|one|single|separate) (?:phases?|PRs?|commits?))\b", re.IGNORECASE
)
_LONG_ANSWER = 25  # words, beyond which it is a discussion
_BRIEF = 210  # characters of a question that is quoted as it stands


class _Option(Struct):
    label: str = ""
    description: str = ""


class _Question(Struct):
    question: str = ""
    header: str = ""
    options: list[_Option] = []


def read_answers(answers: dict[str, object], questions: object) -> Reading:
    known = {each.question: each for each in _decoded(questions)}
    pairs = [(known.get(text) or _Question(text), _chosen(each)) for text, each in answers.items()]
    made = tuple(filter(None, (_choice(asked, answer) for asked, answer in pairs)))
    facts = [f"{clipped(asked.question, 300)} → {answer}" for asked, answer in pairs]
    (asked, answer), *others = pairs
    if not made:
        return Reading(note(f"User answered: {answer} ({asked.question})", "", facts), LOOK)
    title = f"User chose: {'; '.join(choice.chosen for choice in made)}"
    if not others:
        title += f" ({asked.header or asked.question})"
    summary = note(title, made[0].reason, facts, type="decision", concepts=("trade-off",))
    return Reading(summary, MILESTONE, details=Details(choices=made))


def _decoded(questions: object) -> list[_Question]:
    try:
        return msgspec.convert(questions, list[_Question])
    except msgspec.ValidationError:
        return []


def _chosen(answer: object) -> str:
    text = ", ".join(map(str, answer)) if isinstance(answer, list) else str(answer)
    return clipped(_RECOMMENDED.sub("", text), 300)


def _choice(asked: _Question, answer: str) -> Choice | None:
    if not answer or length(answer) > _LONG_ANSWER or _LEAVES_IT_OPEN.match(answer):
        return None
    if _OF_THE_MOMENT.search(asked.question[:1000]) or _STAGING.search(answer):
        return None
    described = (each.description for each in asked.options if _chosen(each.label) == answer)
    reason = whole(map(as_sentence, sentences(next(described, ""))), 140)
    question = _gist(asked.question)
    if len(question) > _BRIEF and asked.header and length(reason) > 5:
        question = f"{asked.header}:"
    if not question:
        return None
    text = clipped(f"{question} {as_sentence(answer)} {reason}", 800)
    return Choice(text, subject=clipped(asked.question, 300), chosen=answer, reason=reason)


def _gist(question: str) -> str:
    """The sentence that asks, with those before it if it says too little alone."""
    said = sentences(question[:1000])
    end = next((n for n, each in enumerate(said, 1) if each.endswith(("?", "？"))), len(said))
    asking = "".join(said[end - 1 : end])
    stands_alone = len(topics(asking)) > 3 and not re.search(
        r"\b(?:it|this|that|they|them)\b", asking
    )
    return whole([asking] if stands_alone else [" ".join(said[:end])], 240)
