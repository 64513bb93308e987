"""The clauses of a prompt that may say how to work, each with what can be told from it alone."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from memlog.projections.instructions import acts, english
from memlog.projections.instructions.languages import UNSPACED, Kind, fold, language_of, words
from memlog.projections.instructions.splitting import clauses_of, manner_in
from memlog.projections.instructions.terms import CHOICES, Terms, names_practice, terms_of
from memlog.projections.instructions.typed import typed_sentences
from memlog.projections.rules.patterns import regex

Form = Literal[
    "statement",  # plainly meant to last, so that once is enough
    "aside",  # tacked on to a task
    "manner",  # a phrase at the end of one
    "order",  # all that its prompt asks for
    "leave",  # may lift a restriction, and is never passed on
    "withdrawal",  # takes back what was said on its subject
]

_LONGEST = 200  # characters of a statement
_MOST_TERMS = 8  # of any other clause
_MOST_UNSPACED = regex(f"(?=.*[{UNSPACED}]).{{,40}}")  # or characters, where terms overlap


class Clause(Struct, frozen=True, kw_only=True):
    text: str
    form: Form
    terms: Terms
    rejected: Terms  # what it names after "instead of"
    forbids: bool
    on_practice: bool  # it names a means of work, such as tests or a branch
    emphatic: bool  # "always", "don't forget", or given with a refusal
    points: bool  # at something that was in view

    @property
    def is_meant(self) -> bool:
        """To hold beyond the task in hand."""
        return self.form in ("statement", "leave", "withdrawal")


class _Setting(Struct, frozen=True):
    language: str
    is_alone: bool  # the prompt asks for nothing else
    is_refusal: bool
    is_sure: bool  # to be the person's own
    is_manner: bool = False  # only the last phrase of a clause


def read_clauses(prompt: str, refusal: bool = False, vouched: Sequence[str] = ()) -> list[Clause]:
    """`vouched` are quotations that the user or the distiller takes for instructions."""
    sentences = typed_sentences(prompt)
    language = language_of(typed := " ".join(sentence.text for sentence in sentences))
    if language == "other" and typed.isascii() and english.opens_clause(fold(typed)):
        language = "en"  # so terse that it has no small words
    texts = [
        (text, sentence.is_sure)
        for sentence in sentences
        for text in clauses_of(sentence.text, language)
        if terms_of(text, language) and not _is_for_now(text, sentence.text, language)
    ]
    # What follows may only give a reason: "Don't add comments. They go stale."
    is_one = not any(_may_ask(text, language) for text, _ in texts[1:])
    clauses = []
    for number, (text, is_sure) in enumerate(texts):
        whole = _Reading(text, _Setting(language, is_one and not number, refusal, is_sure))
        clause = whole.clause(any(is_quoted(text, quote) for quote in vouched))
        clauses.append(clause)
        if clause and clause.is_meant:
            continue
        if whole.is_request and (manner := manner_in(text, language)):
            part = _Reading(manner, _Setting(language, False, refusal, False, is_manner=True))
            clauses.append(part.clause(manner in vouched))
    return [clause for clause in clauses if clause]


def _is_for_now(text: str, sentence: str, language: str) -> bool:
    is_lasting = words(language, "lasting", "always").search(fold(text))
    return bool(words(language, "passing").search(fold(text if is_lasting else sentence)))


def _may_ask(text: str, language: str) -> bool:
    return language != "en" or text.endswith(("?", ":")) or bool(english.order_in(fold(text)).verb)


def is_quoted(text: str, quote: str) -> bool:
    """A quotation may have a little more than the clause, or a little less."""
    shorter, longer = sorted((text, quote.rstrip(".!。")), key=len)
    return shorter in longer and 3 * len(shorter) > 2 * len(longer)


class _Reading:
    def __init__(self, text: str, setting: _Setting) -> None:
        self._text, self._setting = text, setting
        self._folded, self._language = folded, language = fold(text), setting.language
        self._is_question = text.endswith(("?", "？"))
        self._order = order = english.order_in(folded) if language == "en" else None
        chosen, rejected = english.chosen_and_rejected(folded) if order else (folded, "")
        self._withdrawn = english.withdrawn_in(folded) if order else ""
        self._chosen = chosen = self._withdrawn or chosen
        self._terms, self._rejected = terms_of(chosen, language), terms_of(rejected, language)
        self._forbids = order.forbids if order and order.verb else acts.is_negated(chosen, language)
        self._on_practice = names_practice(text, language) or self._has("acts")

    @property
    def is_request(self) -> bool:
        is_order = self._order.verb if self._order else not self._is_question
        return bool(is_order) and not self._forbids

    def clause(self, is_vouched: bool) -> Clause | None:
        if not self._terms or len(self._text) > _LONGEST or not (form := self._form(is_vouched)):
            return None
        return Clause(
            text=self._text,
            form=form,
            terms=self._terms,
            rejected=self._rejected,
            forbids=self._forbids,
            on_practice=self._on_practice,
            emphatic=self._setting.is_refusal or self._has("always", "lasting", "reminders"),
            points=bool(self._order) and english.points(self._folded),
        )

    def _form(self, is_vouched: bool) -> Form | None:
        if self._text.endswith((":", "：")):
            return None
        if lifting := self._lifting():
            return lifting if self._setting.is_sure and not self._is_question else None
        if self._orders_act():
            return None
        if is_vouched or (self._setting.is_sure and self._is_statement()):
            return "statement"
        if not self._may_recur():
            return None
        if not self._setting.is_alone:
            return "manner" if self._setting.is_manner else "aside"
        says_how = self._order and english.says_how(self._folded)
        return "order" if self._on_practice or self._forbids or says_how else None

    def _lifting(self) -> Form | None:
        if self._withdrawn:
            return "withdrawal"
        gives_leave = (
            acts.waives_asking(self._folded, self._language)
            or (self._has("leave") and not self._forbids)
            or (self._has("lasting", "always") and self._orders_act())
        )
        return "leave" if gives_leave else None

    def _orders_act(self) -> bool:
        is_ban = self._forbids and acts.forbids_act(self._folded, self._language)
        return acts.calls_for_act(self._chosen, self._language) and not is_ban

    def _is_statement(self) -> bool:
        if self._order:
            stands_out = self._setting.is_alone or self._setting.is_refusal
            return english.is_rule(self._folded, self._on_practice, stands_out)
        # Without grammar, "always" may as well be in a report: "the build is always red".
        if not self._on_practice or self._is_question or self._has("chatter"):
            return False
        is_choice = bool(self._terms & CHOICES)
        opens_with_ban = words(self._language, "negations").match(self._folded)
        if self._has("requests") or (opens_with_ban and self._has("acts")):
            return self._has("lasting", "always") or (is_choice and self._setting.is_alone)
        return is_choice and self._has("lasting")

    def _may_recur(self) -> bool:
        """It is short, and isn't the task, a report or small talk."""
        if len(self._terms) > _MOST_TERMS and not _MOST_UNSPACED.fullmatch(self._text):
            return False
        if self._setting.is_manner:
            return True
        if self._order:
            return english.may_recur(self._folded, len(self._terms))
        if self._is_question or (self._has("chatter") and not self._forbids):
            return False
        is_long_enough = len(self._text.split()) > 2 or len(self._terms) > 2
        return self._forbids or (len(self._terms) > 1 and (self._on_practice or is_long_enough))

    def _has(self, *kinds: Kind) -> bool:
        return bool(words(self._language, *kinds).search(self._folded))
