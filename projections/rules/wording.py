"""Small tools for wording a line."""

from collections.abc import Iterable, Sequence

from memlog.text import one_line, vocabulary

_REGULAR = vocabulary(
    "add amend analyze check clean clear compare confirm count create delete download enter examine"
    " extract fetch fix format generate inspect install kill list look merge move open parse post"
    " preview print pull push rebase remove rename replace resolve restore revert review search"
    " stage start stash switch test trace unstage update validate view wait"
)
_IRREGULAR = vocabulary(
    "run:ran re-run:re-ran rerun:reran get:got see:checked show:viewed build:built write:wrote"
    " make:made read:read set:set reset:reset stop:stopped debug:debugged commit:committed"
    " drop:dropped pop:popped verify:verified copy:copied apply:applied reply:replied try:tried"
)
_PAST = {
    **{verb: verb.removesuffix("e") + "ed" for verb in _REGULAR},
    **dict(pair.split(":") for pair in _IRREGULAR),
    "find": "looked for",  # the call may have found nothing
}
_ALSO_NOUNS = vocabulary("test build commit format list review stash search merge debug trace")


def past_tense(order: str) -> str:
    """Turns "Check the logs" into "Checked the logs". What is no order stays as it is."""
    verb, space, rest = order.partition(" ")
    if verb.lower() not in _PAST or rest.startswith("out "):
        return order
    between, conjunction, after = f"{space}{rest}".partition(" and ")
    second, gap, remainder = after.partition(" ")
    if second not in _ALSO_NOUNS or not between:
        second = _PAST.get(second, second)
    return f"{_PAST[verb.lower()].capitalize()}{between}{conjunction}{second}{gap}{remainder}"


def capitalised(text: str) -> str:
    """With a capital, unless it starts with a name from the code."""
    first = text.partition(" ")[0].rstrip(",:")
    is_word = first.replace("'", "").isalpha() and first.islower()
    return text[0].upper() + text[1:] if is_word else text


def clipped(text: str, limit: int) -> str:
    """`one_line`, with a short cut for the usual text that is one already."""
    is_fit = len(text) <= limit and text.isprintable() and "  " not in text
    return text.strip() if is_fit else one_line(text, limit)


def listed(names: Sequence[str], room: int, separator: str = ", ") -> str:
    """As many names as fit (one at least), then how many more there are."""
    shown = fitting(names, room)
    more = f" and {len(names) - shown} more" if shown < len(names) else ""
    return separator.join(names[:shown]) + more


def fitting(names: Sequence[str], room: int) -> int:
    for count, name in enumerate(names):
        room -= len(name) + 2
        if room < 0:
            return max(count, 1)
    return len(names)


def as_sentence(text: str) -> str:
    """With a capital and a full stop."""
    text = capitalised(text.rstrip(",; "))
    return text if text.rstrip("\"”')*").endswith((".", "!", "?", "。", "！", "？")) else f"{text}."


def whole(sentences: Iterable[str], limit: int) -> str:
    """As many of the first sentences as fit. One alone may be half as long again, but no more."""
    text = ""
    for sentence in sentences:
        longer = f"{text} {sentence}".lstrip()
        if len(longer) > (limit if text else limit * 3 // 2):
            break
        text = longer
    return clipped(text, 2 * limit)
