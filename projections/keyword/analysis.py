"""Text as terms, in the same way for documents and queries."""

import re

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(60))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stopword("english"))
    .filter(Filter.stemmer("english"))
    .build()
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def prepare(text: str) -> str:
    """What tantivy's own tokenizers can't do."""
    return _HUMP.sub(" ", text)


def terms(text: str) -> list[str]:
    return ANALYZER.analyze(prepare(text))
