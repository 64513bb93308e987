"""How likely each file of earlier work is to be needed for a prompt: a small logistic model."""

import math
import operator
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from memlog.context.leads import Leads
from memlog.projections.foresight.index import words_of
from memlog.projections.rules import read_prompt
from memlog.source_code import is_markdown


class Signs(NamedTuple):
    always: float
    votes: float  # the log of its share among the files of like pieces
    likeness: float  # of the most alike piece that touched it
    recency: float
    company: float  # how often it was touched together with a file that the prompt names
    path: float  # how much of its path is in the prompt, by the rarity of the words
    defines: float  # a name in the prompt
    document: float
    # A prompt that is long, names many files or is a plan has mostly found its files already.
    length: float
    mentioned: float
    plan: float


# `python -m benchmarks.foresight FOLDER --refit` works these out.
WEIGHTS = Signs(-0.5, 0.71, 3.36, 1.09, 0.94, 2.72, 1.86, -1.49, -0.17, -0.54, -1.39)


def chances(prompt: str, leads: Leads) -> dict[str, float]:
    return {
        path: 1 / (1 + math.exp(-sum(map(operator.mul, WEIGHTS, each))))
        for path, each in signs(prompt, leads).items()
    }


def signs(prompt: str, leads: Leads) -> dict[str, Signs]:
    """For each file of the leads, but for those that the prompt names itself."""
    weight = sum(lead.likeness**3 for lead in leads.found) or 1
    sessions = list(dict.fromkeys(lead.piece.session_id for lead in leads.found))
    in_company = {
        lead.piece.id for lead in leads.found if not leads.named.isdisjoint(lead.piece.files)
    }
    touched = defaultdict(list)
    for lead in leads.found:
        for path in lead.piece.files:
            touched[path].append(lead)
    words = {path: set(words_of(path)) for path in touched}
    spread = Counter(word for each in words.values() for word in each)
    rarity = {word: math.log((len(words) + 1) / (count + 0.5)) for word, count in spread.items()}
    of_prompt = (
        math.log(len(prompt) + 10),
        math.log1p(leads.mentioned),
        bool(read_prompt(prompt).plan),
    )
    return {
        path: Signs(
            1,
            math.log(
                0.002 + sum(e.likeness**3 / math.sqrt(len(e.piece.files)) for e in by) / weight
            ),
            max(lead.likeness for lead in by),
            1 / (1 + sessions.index(by[0].piece.session_id)),
            sum(lead.piece.id in in_company for lead in by) / (len(in_company) + 1),
            sum(rarity[word] for word in words[path] & leads.words)
            / (sum(rarity[word] for word in words[path]) or 1),
            min(leads.defining.get(path, 0), 1),
            is_markdown(path),
            *of_prompt,
        )
        for path, by in touched.items()
        if not _names(prompt, path.rpartition("/")[2])
    }


def _names(prompt: str, file: str) -> bool:
    return file in prompt and bool(
        re.search(rf"(?<![\w.-]){re.escape(file)}(?!\w)", prompt, re.ASCII)
    )
