"""What an agent reads by itself, such as CLAUDE.md and AGENTS.md."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memlog.projections.instructions import acts
from memlog.projections.instructions.languages import fold, language_of
from memlog.projections.instructions.terms import CHOICES, terms_of

_SENTENCE_END = re.compile(r"\n|[.!?;] |[。！？；]")


class RuleFiles:
    """Those of a folder, and of the folders above it as far as the top of its repository."""

    def __init__(self, folder: str, names: Sequence[str]) -> None:
        self._sentences = _SENTENCE_END.split(fold("\n".join(_texts(Path(folder), names))))

    def say(self, instruction: str) -> bool:
        """In doubt they don't, since to repeat it costs only a line."""
        language = language_of(instruction)
        terms = terms_of(instruction, language)

        def is_negated(text: str) -> bool:
            up_to_terms = text[: max(map(text.find, terms))] if language == "en" else text
            return acts.is_negated(up_to_terms, language)

        def choices_in(text: str) -> list[str]:
            """In order, since "tabs over spaces" is not "spaces over tabs"."""
            return sorted(terms & CHOICES, key=lambda term: (text.find(term), term))

        return bool(terms) and any(
            terms <= (said := terms_of(sentence, language))
            and len(said) <= 2 * len(terms) + 3
            and choices_in(sentence) == choices_in(fold(instruction))
            and is_negated(sentence) == is_negated(fold(instruction))
            for sentence in self._having(max(terms, key=len))
        )

    def _having(self, term: str) -> list[str]:
        return [sentence for sentence in self._sentences if term in sentence]


def _texts(folder: Path, names: Sequence[str]) -> Iterator[str]:
    upwards = [folder, *folder.parents]
    top = next((n for n, each in enumerate(upwards) if (each / ".git").exists()), 0)
    for path in (each / name for each in upwards[: top + 1] for name in names):
        with suppress(OSError):
            yield path.read_text("utf-8-sig", errors="replace")
