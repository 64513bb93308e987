"""Reading Markdown: its prose in blocks and whole sentences, without code, tables or quotations."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from memlog.patterns import regex
from memlog.text import one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_NOT_PROSE = ("fence", "code_block", "blockquote_open", "table_open")
_SENTENCE_END = regex(
    r"[。！？]|(?<!\b\w\.\w)(?<!\bvs)(?<!\.\.)(?<!^\d)(?<![.!?:] \d)[.!?]\s+(?=[^a-z])"
)
_ENCLOSED = regex(r'`[^`]{1,300}`|\([^()]{1,300}\)|"[^"]{1,200}"|“[^”]{1,200}”')
_LINE_OF_CODE = regex(r"(?m)^`[^`\n]+`$")
_ENDINGS = tuple(".!?:。！？：")
_SUBSTANCE = 60  # characters, short of which a report has hardly said more than that it is done


class Block(NamedTuple):
    kind: Literal["heading", "item", "text", "other"]
    text: str = ""  # as it was written; "other" has none
    level: int = 0  # of a heading, or how deep it lies in lists


@cache
def _parser(*, inline: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import

    if inline:
        return MarkdownIt("zero").enable(["backticks", "emphasis", "link"])
    return (
        MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference"])
    )


def blocks(text: str) -> list[Block]:
    found: list[Block] = []
    depth = inside = 0
    tokens = _parser(inline=False).parse(text.lstrip("\ufeff"))
    for index, token in enumerate(tokens):
        if inside or token.type in _NOT_PROSE:
            found += [] if inside else [Block("other", level=depth)]
            inside += token.nesting
        elif token.type.startswith("list_item"):
            depth += token.nesting
        elif token.type == "heading_open":
            found.append(Block("heading", tokens[index + 1].content, int(token.tag[1:])))
        elif token.type == "paragraph_open":
            leads_item = tokens[index - 1].type == "list_item_open"
            found.append(Block("item" if leads_item else "text", tokens[index + 1].content, depth))
    return found


def first_blocks(text: str, limit: int) -> list[Block]:
    """Those of about so many characters, ending at a blank line, since half a table is prose."""
    return blocks(text[:limit] + text[limit:].partition("\n\n")[0])


def plain(inline: str) -> str:
    """On one line, without bold type and links. Backticks stay: they tell names from words."""
    if "**" in inline or "](" in inline:
        tokens = _parser(inline=True).parseInline(inline)[0].children or ()
        inline = "".join(
            f"{token.markup}{token.content}{token.markup}"
            if token.type == "code_inline"
            else token.content or token.markup.replace("**", "")
            for token in tokens
        )
    return " ".join(inline.split())


def as_sentence(text: str) -> str:
    return text if text.rstrip("\"”')*").endswith(_ENDINGS) else f"{text}."


def sentences(text: str) -> list[str]:
    """A full stop within code, brackets or quotation marks ends nothing."""
    masked = _ENCLOSED.sub(lambda span: "X" * len(span[0]), text)
    edges = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(text)]
    return list(filter(None, (text[start:end].strip() for start, end in pairwise(edges))))


def whole(said: Iterable[str], limit: int, least: int = 1) -> str:
    """As many of the first sentences as fit. To reach `least`, one may be twice the limit."""
    taken: list[str] = []
    length = 0
    for sentence in said:
        if length >= least and length + len(sentence) >= limit:
            break
        taken.append(sentence if len(sentence) < limit else one_line(sentence, 2 * limit))
        length += len(sentence) + 1
    while len(taken) > 1 and taken[-1].endswith(":"):
        taken.pop()
    return " ".join(taken)


def prose(found: list[Block]) -> Iterator[str]:
    """Its sentences, without those that only lead up to code, a table or a heading."""
    for block, following in pairwise([*found, Block("other")]):
        written = _LINE_OF_CODE.sub("", block.text) if block.kind == "text" else block.text
        if block.kind in ("text", "item") and (text := plain(written)):
            said = sentences(as_sentence(text))
            leads_up = said[-1].endswith(":") and following.kind in ("other", "heading")
            yield from said[:-1] if leads_up else said


def opening(found: list[Block], limit: int) -> str:
    return whole(prose(found), limit, _SUBSTANCE)


def abridged(report: str, limit: int) -> str:
    """The opening of what is plain prose already."""
    return whole(sentences(report), limit, _SUBSTANCE)


def gist(text: str, limit: int = 200) -> str:
    """The first sentences of a text."""
    return opening(first_blocks(text, 4 * limit), limit) if text else ""
