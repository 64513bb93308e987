"""What a prompt asks for, and how it stands to what went before."""

import re
from functools import lru_cache
from typing import NamedTuple

from memlog.projections.rules import choices
from memlog.projections.rules.drafts import asks_for_a_draft
from memlog.projections.rules.failures import error_in
from memlog.projections.rules.patterns import regex
from memlog.projections.rules.planning import read_plan
from memlog.projections.rules.prose import lines_of, sentences
from memlog.projections.rules.reading import Plan
from memlog.projections.rules.replies import finished_in, said_in, withdrawn_in
from memlog.projections.rules.tickets import tickets_in
from memlog.projections.rules.wording import as_sentence, capitalised, clipped, whole
from memlog.projections.rules.words import is_order, length, stemmed, topics

_TITLE = 110
_ASSENT = (
    r"(?:yes|yeah|yep|yup|y|no|nope|ok(?:ay)?|sure|please|thanks|thank you|great|good|nice|cool"
    r"|perfect|right|alright|ah|oh|hm+|so|and|now|then|lgtm|hi|hey|hello|well|awesome|agreed"
    r"|very nice|all good|makes sense|(?:sounds|looks) good|next|finally|question|beautiful)"
)
_OPENER = regex(
    rf"(?:{_ASSENT}[,.!:]+ +|(?:hey|hi) \w+, "
    r"|(?:please|ok|okay|now|so|and|question|(?:can|could|would) you|let'?s"
    r"|i(?: want| need|'d like| would like)(?: you)? to|we (?:need|have) to) +)++",
    re.IGNORECASE,
)
# A prompt of these words alone only says to go on.
_ASSENTING = stemmed(
    "yeah yep yup nope great nice cool perfect right alright ah oh hm hmm lgtm hi hey hello awesome"
    " agreed sense sounds fine continue proceed resume ahead carry keep going try retry next done"
    " left remaining rest finish commit push merge ship pr pull request open create branch main"
    " change changes everything option apply first second last clear compact exit model status cost"
)
# With these too, it sees the work in hand through, if there is any.
_GOING_ON = _ASSENTING | stemmed(
    "run rerun test lint build check typecheck fix error implement plan phase step"
)
_VAGUE = stemmed(
    "investigate analyse analyze suggest issue problem bug error fix following help happen"
)
_MARKUP = regex(r"<\w+ [\w-]+=.*")
_SHIPPING = stemmed("commit push merge ship pr")
_PLAN = regex(r"\s*Implement the following plan:?\s*")
_COMMAND = regex(r"/(?:[\w-]+:)*([\w-]+)(?:\s+|\Z)")
_PATH = regex(r"(?<![^\s(`'\"])@?(?:[\w.~@()\[\]-]*/){2,}([\w.@()\[\]-]+/?)|(?<!\S)@(?=\S+[./])")
_SOFT_BREAK = regex(r"(?<=[\w,]) ?\r?\n(?=[a-z])(?![^\n]*[:={(])")
_DATED = regex(r"\b\d{4}-\d\d-\d\d-(?=[a-z])")
_ATTACHMENT = regex(r"\[(?:Image|Pasted text)[^\]]{0,200}\]|\bultrathink\b")
_PASTED = regex(
    r"\W*(?:\d\d+[-/:]\d\d|Traceback|File \"|at \S+ \(|[\w.]*(?:Error|Exception)\b\S*:|panic:"
    r"|npm ERR|(?:ERROR|WARN\w*|INFO|DEBUG|FAIL\w*|GET|POST)\b|error(?:\[\w+\])?:)"
    r"|[{<$#⏺⎿│]|\[[^\]]*\]"
)
_REFERS_BACK = regex(
    r"(?:also|but|no|nope|not|still|again|instead|actually|wait|hm+|why|undo|revert|same|what about"
    r"|how about|i mean|one (?:more|last)|it|its|it's|that|this|these|those|they|yes|yeah|yep)\b"
    r"|(?:\S+ ){1,3}(?:it|that|them|those)\b(?! \w+ (?:is|are)\b)|.*\b(?:too|as well|again)\W*$"
    r"|.*\byou (?:just |'ve |have )?(?:\w+ed|did|made|wrote|said|broke)\b",
    re.IGNORECASE,
)
_OBJECTS = regex(
    r"^\W*(?:nope|undo|revert|wrong)\b"
    r"|\bstill (?!works|working|pass|builds|runs|looks? (?:good|fine))"
    r"(?:not|no|does|is|isn|get|see|fail|broken|the same|\w+s\b|\w+ing)"
    r"|\b(?:did|does|is)(?:n'?t| not) (?:work|help|fix)|\bnot working"
    r"|\bsame (?:error|issue|problem)"
    r"|\b(?:undo|revert(?:ed)?|roll(?:ed)? back) (?:it|that|this|the|your)"
    r"|changed my mind|thinking again|second thoughts?|scratch that|any other (?:option|way)"
    r"|\b(?:that|this)(?:'s| is) (?:wrong|not (?:correct|right|what))"
)
_SUPPOSES = regex(r"\b(?:once|if|until|before|make sure|ensure|whether)\b", re.IGNORECASE)
_MERGED = regex(
    r"\b(?:pr|pull request|branch)(?: #?(\d+))? (?:is|was|got|has been) (?:now |just )?merged\b"
    r"|^(?:i(?:'ve| have)? )?(?:just )?merged (?:it|the (?:pr|pull request|branch))\b",
    re.IGNORECASE,
)
_NOT_THIS_MERGE = regex(r"\?|\b(?:when|after)\b|'s (?:pr|pull|branch)\b(?! #?\d)", re.IGNORECASE)


class Request(NamedTuple):
    title: str = ""  # empty for a prompt that only says to go on
    is_telling: bool = False  # the title is whole, and says by itself what the work is
    topics: frozenset[str] = frozenset()
    words: int = 0
    command: str = ""  # the name of a slash command
    plan: Plan | None = None
    is_order: bool = False
    error: str = ""  # in what was pasted
    is_pasted: bool = False  # nothing in it was typed
    refers_back: bool = False
    objects: bool = False  # to what was just done
    wants_draft: bool = False
    says_merged: str = ""  # "#" and a pull request's number, or "#" alone for the one in hand
    decisions: tuple[str, ...] = ()
    wishes: tuple[str, ...] = ()  # decisions, if the agent then acts on them
    finished: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()
    tickets: tuple[str, ...] = ()

    @property
    def only_goes_on(self) -> bool:
        return not self.topics or not (self.is_telling or self.refers_back)


def read_request(prompt: str) -> str:
    """The request in one line, or "" for a prompt that only says to go on."""
    return read_prompt(prompt).title


@lru_cache(maxsize=2048)
def read_prompt(prompt: str) -> Request:
    prompt = prompt.lstrip("\ufeff").strip()
    if plan := _plan_in(prompt):
        return _carrying_out(plan)
    command = _COMMAND.match(prompt)
    text = _ATTACHMENT.sub("", prompt[command.end() if command else 0 : 4000])
    typed = [line for line in lines_of(_SOFT_BREAK.sub(" ", text)) if _is_typed(line.text)]
    # In a long prompt, what follows the opening is mostly somebody else's words.
    own = typed if len(prompt) < 1000 else typed[:1]
    said = said_in(own)
    told = [each.rstrip(":\\") for line in typed[:4] for each in sentences(_shortened(line.text))]
    opening = " ".join(told) or _shortened(text[:400])
    about = frozenset(word for word in topics(opening) if not word.isdigit())
    title, is_whole = _title(told or [opening]) if about - _ASSENTING else ("", False)
    if command and not topics(command[1]).isdisjoint(_SHIPPING):
        title = ""
    elif command and (title or topics(command[1]) - _GOING_ON):
        name = capitalised(re.sub("[-_]", " ", command[1]))
        title = f"{name}: {title or opening}" if title or opening else f"/{command[1]}"
    core = _without_opener(opening)
    refers_back = bool(_REFERS_BACK.match(core[:300])) and not command
    is_particular = len(about - _VAGUE) > 1 and bool(about - _GOING_ON)
    return Request(
        title=title,
        is_telling=is_whole and bool(typed) and is_particular and not refers_back,
        topics=about - _GOING_ON,
        words=length(opening),
        command=command[1] if command else "",
        is_order=any(is_order(_without_opener(each)) for each in said[:4]),
        error=error_in("\n".join(each for each in text.splitlines() if not _is_typed(each))),
        is_pasted=bool(text.strip()) and not typed and not command,
        refers_back=refers_back,
        objects=any(map(_objects, said[:3])),
        wants_draft=asks_for_a_draft(opening),
        says_merged=next(filter(None, map(_merged_in, said)), ""),
        decisions=tuple(choices.stated(own, by_user=True))[:3],
        wishes=tuple(choices.wished(said))[:2],
        finished=finished_in(said),
        withdrawn=withdrawn_in(said),
        tickets=tuple(tickets_in(" ".join(line.text for line in own) or text[:200])),
    )


def _carrying_out(plan: Plan) -> Request:
    aim = f"{plan.title} {plan.aim}"
    return Request(
        title=plan.title,
        is_telling=True,
        topics=topics(aim),
        words=length(aim),
        plan=plan,
        is_order=True,
        decisions=plan.decisions,
        tickets=tuple(tickets_in(aim)),
    )


def _objects(sentence: str) -> bool:
    return bool(_OBJECTS.search(sentence.lower())) and not _SUPPOSES.search(sentence)


def _merged_in(sentence: str) -> str:
    found = _MERGED.search(sentence)
    if not found or _SUPPOSES.search(sentence) or _NOT_THIS_MERGE.search(sentence):
        return ""
    return f"#{found[1] or ''}"


def _plan_in(prompt: str) -> Plan | None:
    """As a client passes one on, or any document with a title and sections."""
    if lead := _PLAN.match(prompt):
        return read_plan(prompt[lead.end() :])
    return read_plan(prompt) if prompt.startswith("# ") and "\n## " in prompt else None


def _is_typed(line: str) -> bool:
    text = _shortened(line[:200])
    letters = sum(map(str.isalpha, text)) + sum(map(text.count, " ,.'`-"))
    return letters >= 0.8 * len(text) > 0 and not (_PASTED.match(text) or text.endswith(("{", ";")))


def _shortened(text: str) -> str:
    """With a file's name in place of its path."""
    return " ".join(
        _DATED.sub("", _PATH.sub(lambda path: path[1] or "", _MARKUP.sub("", text[:1500]))).split()
    )


def _without_opener(text: str) -> str:
    opener = _OPENER.match(text)
    return text[opener.end() :] or text if opener else text


def _title(said: list[str]) -> tuple[str, bool]:
    """With whether it is made of whole sentences."""
    first, *rest = [_without_opener(each) for each in said if topics(each) - _GOING_ON] or said
    # After a story or a paste, the order or the question often comes last.
    asking = [each for each in rest if each.endswith("?") or is_order(each)]
    is_clear = is_order(first) or first.endswith("?")
    parts = [first, *(asking or ([] if is_clear else rest))][: 2 if is_clear or asking else 3]
    title = whole(map(as_sentence, parts), _TITLE + 40)
    is_cut_off = asking and not is_clear and len(first) < _TITLE and asking[0] not in title
    if is_cut_off and len(topics(asking[0])) > 3:
        title = whole([as_sentence(asking[0])], _TITLE)
    if not title or len(title) > _TITLE + 60:
        return clipped(capitalised(first), _TITLE + 40), False
    return title.rstrip(".:, ?" if is_order(title) and "?" not in title[:-1] else ".:, "), True
