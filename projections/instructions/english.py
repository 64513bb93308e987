"""As much English grammar as it takes to tell a rule from a request. All text here is folded."""

import re
from functools import lru_cache
from typing import NamedTuple

from memlog.projections.instructions.languages import words
from memlog.projections.instructions.terms import names_practice
from memlog.projections.rules.patterns import regex
from memlog.text import vocabulary

# Verbs for what only a programmer does, for how, for what an author does, and for the task itself.
_OF_PROGRAMMER = vocabulary(
    "run edit modify touch follow prefer test lint indent document comment branch rebase squash"
    " amend mock install commit push merge deploy force explain apologize apologise guess assume"
    " hardcode refactor work"
)
_OF_MANNER = vocabulary("use prefer keep stick follow ask answer reply respond speak talk be")
_OF_AUTHOR = (_OF_PROGRAMMER | _OF_MANNER) | vocabulary(
    "add write update create change remove delete leave put include mention generate summarize"
    " summarise name format sign"
)
_OF_TASK = vocabulary(
    "fix investigate debug analyze analyse implement continue proceed resume retry try go look see"
    " let tell find search help do take solve address"
)
_VERBS = (_OF_AUTHOR | _OF_TASK) | vocabulary(
    "make build read review check verify start open give set move rename clean pull switch ensure"
    " double call log wait plan list think consider show skip get apply revert release publish"
    " split handle validate"
)
_PRODUCT = regex(
    r"\b(?:show|display|render|return|redirect|hide|sort|send)\b"
    r"|\b(?:button|page|screen|modal|dialog|menu|header|footer|sidebar|icon|colou?r|font"
    r"|user|customer|visitor|endpoint|(?<!pull )request)s?\b"
)

_LASTING = f"(?:{words('en', 'lasting').pattern})"
_SOFTENER = (
    r"(?:please|pls|also|and|then|but|so|ok(?:ay)?|yes|yeah|no(?=,)|nope|oh|btw|just|now|maybe"
    r"|actually|again|finally|first|ideally|thanks|great|i think|as i said"
    r"|i told you(?: \w+(?=,)| to)?|by the way|remember(?: that|(?=,))"
    rf"|(?!whenever|\w+ time (?:you|we|i) ){_LASTING})\b[,.!]* +"
)
_REQUEST = (
    r"(?:(?:can|could|would|will) (?:you|we)|let'?s|(?:you|we) (?:should|must|need to|have to)"
    r"|i(?: want| need| would like|'d like| prefer|'d rather) (?:you to|that you|you)"
    r"|(?:make|be) sure (?:to|(?:that )?(?:you|we))|remember to|(?:don'?t|do not) forget to"
    r"|try to) +"
)
_CONDITION = r"(?:if|when(?:ever)?|before|after|once|for|in|\w+ time)\b[^,]{1,60}, +"
_FORBIDDING = (
    r"(?:don'?t|do not|never|stop|avoid|no need to|no longer|no more|no"
    r"|(?:(?<=should )|(?<=must )|(?<='s )|(?<=to ))not)(?: ever)? +"
)
_ORDER = regex(
    rf"(?:{_SOFTENER})*+(?P<condition>{_CONDITION})?(?:{_SOFTENER}|{_REQUEST})*+"
    rf"(?:(?P<always>always) +|only +)?(?P<not>{_FORBIDDING})?(?P<verb>[a-z-]*)(?P<rest>.*)"
)
_PREFERENCE = regex(
    rf"(?:{_SOFTENER})*+"
    r"(?:i(?: always| generally| much)? prefer|i(?: would|'d)? rather use"
    r"|i (?:never|don'?t ever) want|i (?:don'?t|do not) like (?:it )?when you"
    r"|we (?:always |never |only |no longer |don'?t |do not )?(?:use|prefer|write|run)"
    r"|we(?:'ve| have)? (?:switched|moved|migrated)(?: \S+){0,3} to)\b"
)
_CHOICE = regex(r"\bprefer .+ (?:over|instead of|rather than) |\brather use ")
_NORM = regex(rf"(?:{_SOFTENER})*+((?:\S+ ){{1,3}})(?:(should|must)|are|is) (?:always|never) ")
_NEW_CLAUSE = regex(
    rf"(?:{_SOFTENER})*+(?:{_REQUEST}|(?:i|we|it|you)\b|(?:{'|'.join(sorted(_VERBS))})\b)"
)
_PREAMBLE = regex(f"(?:{_SOFTENER})*+(?:{_CONDITION})?")
_AT_AN_END = regex(rf"^(?:{_SOFTENER})*?{_LASTING}|{_LASTING}(?:,? please)?\W*$")
_PREDICATE = regex(
    r"(?: \S+)? (?:is|are|was|were|has|fail\w*|(?:is|are|do|does|did|ca|wo)n'?t)\b"
    r"| (?:we|you|i|they)\b"
)
_WITHDRAWAL = regex(
    r"\b(?:forget|ignore|disregard|drop|scratch) "
    r"(?:what i (?:said|told you)|(?:the|my|that) (?:\w+ )?(?:rule|instruction)) (?:about|on) (.+)"
)
_PURPOSE = regex(r" (?:because|since|so that|to (?!the |my |this |that ))")
_HOW = regex(r"\b(?:in|first|before|by)\b")
_OBJECT = regex(r" (?:the|an?|all|any|every|each|your) ")
_POINTING = regex(r"\b(?:this|that|these|those|it|them|here|there|above|below|now|\d+)\b")
_DANGLING = regex(r"\b(?:this|these|those|here)\b|\b(?:do|use|like) (?:it|that)\b")
_DEFINITE = regex(r"\b(?:the|my)\b")
_REJECTED = regex(
    r"(?:\b(?:instead of|rather than|over|(?<!do )(?<!must )(?<!should )not)|, never) +(.*)"
)


class Order(NamedTuple):
    """A clause read as an order: "(from now on,) (could you) (never) use (npm)"."""

    verb: str  # empty if the clause is no order
    forbids: bool
    always: bool
    condition: bool
    object: str  # what follows the verb, without its reason or purpose


@lru_cache(256)
def order_in(clause: str) -> Order:
    match = _ORDER.match(clause)
    assert match  # each part is optional
    negation, verb, rest = match["not"] or "", match["verb"], match["rest"]
    verb = min({verb.rpartition("-")[2]} & _VERBS, default=verb)  # "force-push", "re-run"
    always = bool(match["always"]) or "ever" in negation  # "never", "don't ever"
    if negation.startswith(("stop", "avoid")):
        stem = verb.removesuffix("ing")
        verb = min({stem, stem[:-1], f"{stem}e"} & _VERBS, default=stem)
    elif negation.split()[:1] == ["no"] and "to" not in negation.split():
        is_remark = re.search("(?:ed|found|ing)$", rest) or (verb in _VERBS and points(rest))
        verb = "" if is_remark else "use"  # "no emojis", and not "no tests found"
    elif verb == "mind":
        verb = ""
    elif verb not in _VERBS:
        is_small = words("en", "small", "leading", "manner").fullmatch(verb)
        is_inflected = re.search("(?:[^s]s|ed|ing|ly)$", verb)
        if is_small or is_inflected or not (negation or always or _OBJECT.match(rest)):
            verb = ""
    if _PREDICATE.match(rest) and verb not in ("check", "verify", "ensure", "assume"):
        verb = ""  # it was a noun, or opens a question: "test is failing", "do we"
    object_ = _PURPOSE.split(rest)[0]
    return Order(verb, bool(verb and negation), always, bool(match["condition"]), object_)


def is_rule(clause: str, on_practice: bool, stands_out: bool) -> bool:
    """Whether it is plainly meant to last. It `stands_out` as a whole prompt or a refusal."""
    order, is_marked = order_in(clause), bool(_AT_AN_END.search(clause))
    if _DANGLING.search(_without_marks(clause)):
        return False
    if norm := _NORM.match(clause):
        return _is_of_work(norm[1]) and is_generic(norm[1]) and (is_marked or bool(norm[2]))
    if _PRODUCT.search(clause) and not (on_practice and order.verb in _OF_PROGRAMMER):
        return False
    if _PREFERENCE.match(clause):
        return (on_practice or is_marked or _is_choice(clause)) and not points(clause)
    if not order.verb:  # "from now on, tabs"
        return is_marked and _is_of_work(clause) and len(clause.rpartition(",")[2].split()) <= 2
    is_agents = order.verb in _OF_AUTHOR
    is_about_work = (
        order.verb in _OF_PROGRAMMER or (on_practice and is_agents) or _is_of_work(clause)
    )
    if is_marked:
        is_standing = order.always or order.forbids or order.condition or order.verb in _OF_MANNER
        return is_about_work or (is_agents and is_standing)
    is_plain = stands_out and is_agents and is_generic(order.object) and not points(clause)
    if order.always:
        return is_about_work or is_plain
    if not is_plain or order.condition or order.verb == "run" or clause.endswith("?"):
        return False
    if order.forbids:
        return (on_practice or "use" in clause.split()) and "no need" not in clause
    is_manner = says_how(clause) or (order.verb == "write" and bool(_HOW.search(clause)))
    return (on_practice and is_manner) or _is_choice(clause)


def _is_of_work(text: str) -> bool:
    """Whatever the verb. A product may have comments too."""
    return names_practice(text.replace("comments", ""), "en")


def _is_choice(clause: str) -> bool:
    return bool(_CHOICE.search(clause)) and is_generic(clause)


def may_recur(clause: str, terms: int) -> bool:
    """It is an order, neither the task nor about the product, and says more than "test it"."""
    order = order_in(clause)
    if not order.verb or (_PRODUCT.search(clause) and not words("en", "practices").search(clause)):
        return False
    says_enough = terms > 1 or (order.verb in _OF_MANNER and not points(clause))
    return order.forbids or (says_enough and order.verb not in _OF_TASK)


def withdrawn_in(clause: str) -> str:
    """The subject of "forget what I said about tabs" or "from now on, skip the changelog"."""
    if order_in(clause)[:2] == ("skip", False) and _AT_AN_END.search(clause):
        return clause.partition("skip")[2]
    return match[1] if (match := _WITHDRAWAL.search(clause)) else ""


def says_how(clause: str) -> bool:
    """By its verb: "keep it simple", though not "keep going"."""
    return order_in(clause).verb in _OF_MANNER and not re.search(r"\bkeep (?:on|\w+ing)\b", clause)


def opens_clause(text: str) -> bool:
    order = order_in(text)
    is_rejection = text.startswith("never ") and order.verb not in _VERBS  # "…, never main"
    return bool(_NEW_CLAUSE.match(text) or order.verb) and not is_rejection


def forbids_what_follows(text: str) -> bool:
    """The negation reaches past the next "and": "don't go ahead and add a library"."""
    order = order_in(text)
    return order.forbids and (not order.object or order.verb in _OF_TASK)


def is_preamble(text: str) -> bool:
    """It says nothing without what follows: "ok", "in this repo", "when you are done"."""
    return bool(_PREAMBLE.fullmatch(f"{text}, "))


def points(clause: str) -> bool:
    """At something that is in view, and that a later session won't have before it."""
    return bool(_POINTING.search(_without_marks(clause)))


def _without_marks(clause: str) -> str:
    return words("en", "lasting").sub("", clause)


def is_generic(clause: str) -> bool:
    """Such as "don't add comments", and unlike "don't change the comments"."""
    return not (points(clause) or _DEFINITE.search(clause))


def chosen_and_rejected(clause: str) -> tuple[str, str]:
    """The two sides of "use pnpm instead of npm"."""
    if switch := re.search(r"\b(?:switched|moved|migrated) (?:from (.+?) )?to (.*)", clause):
        return switch[2], switch[1] or ""
    if (rejected := _REJECTED.search(clause)) and not order_in(clause).forbids:
        return clause[: rejected.start()], rejected[1]
    return clause, ""
