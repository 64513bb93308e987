"""What a prompt offers as a name for the work, going by its shape."""

import re
from itertools import takewhile

from memlog import markdown
from memlog.patterns import regex
from memlog.session.calls.planning import read_plan
from memlog.session.calls.reading import Plan

_HANDED_PLAN = "Implement the following plan:"  # how Claude Code carries one into a new session
_WORD = regex(r"[\u3040-\u9fff]{1,2}|\S+")
_PLAIN_WORD = regex(r"[(\"“'¿¡]*[^\W\d_]+(?:['’-][^\W\d_]+)*[)\"”'.,;:!?、。！？]*")
_BEGINNING = regex(r"[*_\"“'¿¡@`]*[^\W\d_](?!\S*:\d)[^\s@$%]*(?:\s|$)|/[\w:-]+ ")
_SLASH_COMMAND = regex(r"/[\w:-]+(?: [^\n]{1,80})?")
# What an editor or a wrapper around the client puts before the person's words.
_ELEMENTS = regex(r"(?s)\A(?:\s*<([\w-]+)>.*?</\1>)+\s*")
_REQUEST = 300  # characters
_NAME = 3  # words of a document's title, beyond which it says what is wanted by itself


def request_in(prompt: str) -> str:
    """Its first sentences. A log has none."""
    prompt = _ELEMENTS.sub("", prompt)
    if prompt.startswith(_HANDED_PLAN):
        return ""
    if _SLASH_COMMAND.fullmatch(prompt):
        return prompt
    blocks = markdown.blocks(prompt[:2000])
    # A line within a pasted log counts only if nothing begins as prose.
    for index, block in sorted(enumerate(blocks, 1), key=lambda each: not _begins_prose(each[1])):
        lines = [line for line in block.text.splitlines() if line.strip()]
        if prose := [line for line in lines if _is_prose(line)]:
            text = markdown.plain(prose[0] if len(prose) < len(lines) else "\n".join(prose))
            request = markdown.whole(markdown.sentences(text), _REQUEST)
            return _with_its_subject(request, blocks[index:])
    return ""


def _with_its_subject(request: str, following: list[markdown.Block]) -> str:
    """A request may only lead up to a document or a list."""
    headings = takewhile(lambda each: each.kind == "heading", following)
    subject = next((markdown.plain(each.text) for each in headings if each.level == 1), "")
    if length(subject) > _NAME:
        return subject
    if request.endswith(":") and following and following[0].kind == "item":
        subject = markdown.opening(following[:1], _REQUEST)
    return f"{request.rstrip('.:')}: {subject}" if subject else request.rstrip(":")


def plan_in(prompt: str) -> Plan | None:
    return read_plan(prompt.removeprefix(_HANDED_PLAN)) if prompt.startswith(_HANDED_PLAN) else None


def length(text: str) -> int:
    """In words, as far as it takes to tell a long text."""
    return len(_WORD.findall(_ELEMENTS.sub("", text)[:500]))


def _begins_prose(block: markdown.Block) -> bool:
    return _is_prose(block.text.partition("\n")[0])


def _is_prose(line: str) -> bool:
    """It begins as a sentence or a slash command does, and most of it is plain words."""
    words = _WORD.findall(re.sub("`[^`]*`", "code", line))
    begins_well = _BEGINNING.match(line.strip())
    plain = sum(bool(_PLAIN_WORD.fullmatch(word.strip("*_"))) for word in words)
    return bool(begins_well) and 2 * plain > len(words)
