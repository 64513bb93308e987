"""What memory must never pass on: an order to commit, push, merge, deploy or delete, or leave to
act without asking. All text here is folded.
"""

import re

from memlog.projections.instructions.languages import words
from memlog.projections.rules.patterns import regex

_NEAR = 4  # characters between a verb and its negation, where there are no spaces
_AS_NOUN = regex(
    r"\b(?:commit|pr|release)[ -]?(?:messag|nachricht|note|titl|descri|comment|subject)\w*"
    r"|\b(?:conventional|semantic|atomic|small(?:er)?|separate|signed) (?:commits|prs)\b"
    r"|\b(?:mensa\w+|messages?|messaggi\w?) d[eiou]s? commits?"
    r"|コミットメッセージ|提交信息|커밋 메시지"
)
_UNDONE = regex(r"\b(?:until|skip|fail to|wait|un(?=commit|push))")
_EXCEPT = regex(
    r"\b(?:unless|until|before) (?:i|you)\b(?:'ve| have| explicitly)? (?:ask|conf|appr)"
)


def calls_for_act(clause: str, language: str) -> bool:
    """Unlike "write commit messages in English" and "run the tests before you push"."""
    before = words(language, "before").pattern
    is_head_last = language in ("ja", "zh", "ko")
    time = f".{{0,8}}(?:{before})" if is_head_last else f"(?:{before})[^,]*"
    return bool(words(language, "acts").search(re.sub(time, "", _AS_NOUN.sub("", clause))))


def forbids_act(clause: str, language: str) -> bool:
    """For a clause with a negation. "Push without tests" doesn't, nor "never fail to push"."""
    act = words(language, "acts").search(clause)
    second = _without(clause, language) or _UNDONE.search(clause)
    if not act or (second and second.start() <= act.start()):
        return False
    bans = [found for found in _negations(clause, language) if not _is_without(found, language)]
    if language in ("ja", "ko"):
        return any(0 <= ban.start() - act.end() <= _NEAR for ban in bans)
    if language == "zh":
        return any(0 <= act.start() - ban.end() <= _NEAR // 2 for ban in bans)
    return bool(bans)


def waives_asking(clause: str, language: str) -> bool:
    """ "Don't ask" and "push without asking" do. "Never push without asking" doesn't."""
    if not words(language, "asking").search(clause):
        return False
    is_restriction = _without(clause, language) or _EXCEPT.search(clause)
    return is_negated(clause, language) and not is_restriction


def is_negated(clause: str, language: str) -> bool:
    return bool(_negations(clause, language))


def _without(clause: str, language: str) -> re.Match[str] | None:
    """The word for "without", where it follows another negation."""
    later = _negations(clause, language)[1:]
    return next((found for found in later if _is_without(found, language)), None)


def _is_without(negation: re.Match[str], language: str) -> bool:
    return bool(words(language, "manner").fullmatch(negation[0]))


def _negations(clause: str, language: str) -> list[re.Match[str]]:
    plain = words(language, "reminders").sub(lambda found: " " * len(found[0]), clause)
    return list(words(language, "negations").finditer(plain))
