"""What a typed query looks for. There is no syntax but the double quote, so none can be wrong."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from memlog.projections.keyword import analysis

Term = tuple[str, ...]  # one token, or several that must follow each other

_MAX_CHARACTERS = 4000
_MAX_TERMS = 64  # a pasted stack trace is known by its start
_QUOTED = re.compile(r'(?<![A-Za-z0-9=(\[{])["“]([^"“”\s](?:[^"“”]*[^"“”\s])?)["”]')
_PIECE = re.compile(f"([{analysis.UNSPACED}]+)|([^\\s{analysis.UNSPACED}]+)")
_CONTRACTION = re.compile(r"(?<=\w)(?:n['’]t|['’](?:s|d|m|ll|re|ve))\b")


class Terms(NamedTuple):
    words: list[Term]  # a record matches if it has any of them
    pairs: list[Term]  # neighbours, as in `a::b`, `snake_case` or `dead code`, which count extra
    phrases: list[Term]  # quoted, so a record must have each
    only_phrases: bool  # nothing stands outside the quotes


def parse(text: str) -> Terms:
    text = text[:_MAX_CHARACTERS]
    words: list[Term] = []
    stopped: list[Term] = []
    runs: list[list[str]] = [[]]  # of tokens that no stop word parts
    for unspaced, piece in _PIECE.findall(text):
        bare = _CONTRACTION.sub("", piece).strip("\"“”'‘’().,;:!?")
        if unspaced:  # most words of these scripts are two characters long
            characters = analysis.tokens(unspaced)
            words += list(pairwise(characters)) or [tuple(characters)]
            runs.append([])
        elif bare.lower() in analysis.STOP_WORDS:
            stopped += [(token,) for token in analysis.tokens(piece)]
            runs.append([])
        else:
            parts = analysis.tokens(bare)
            telling = [part for part in parts if part not in analysis.STOP_WORDS] or parts
            words += [(token,) for token in (*telling, *analysis.whole_names(bare))]
            runs[-1] += parts
    return Terms(
        words=_distinct(words or stopped),
        pairs=_distinct(pair for run in runs for pair in pairwise(run)),
        phrases=_distinct(tuple(analysis.tokens(quoted)) for quoted in _QUOTED.findall(text)),
        only_phrases=not analysis.tokens(_QUOTED.sub(" ", text)),
    )


def _distinct(terms: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(filter(None, terms)))[:_MAX_TERMS]
