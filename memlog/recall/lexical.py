"""Asking the keyword index. Queries are built from analyzed terms, so none is a syntax error."""

import tantivy
from tantivy import FieldType, Occur

from memlog.home import Home
from memlog.projections.keyword import analysis
from memlog.projections.keyword.documents import GLOBAL
from memlog.projections.keyword.projection import Keyword
from memlog.recall.filters import Filters


def keyword_scores(home: Home, text: str, filters: Filters, limit: int) -> dict[int, float]:
    """BM25, by record id."""
    if not (terms := analysis.terms(text)):
        return {}
    with Keyword(home).opened() as index:
        schema, searcher = index.schema, index.searcher()
        words = tantivy.Query.boolean_query(
            [
                (
                    Occur.Should,
                    tantivy.Query.boost_query(tantivy.Query.term_query(schema, field, term), boost),
                )
                for term in dict.fromkeys(terms)
                for field, boost in (("text", 1.0), ("raw", 0.5))
            ]
        )
        required = [
            tantivy.Query.const_score_query(query, 0) for query in _restrictions(schema, filters)
        ]
        query = tantivy.Query.boolean_query([(Occur.Must, part) for part in (words, *required)])
        hits = searcher.search(query, limit, count=False).hits
        ids = searcher.fast_field_values("id", [address for _, address in hits])
        return {int(id_ or 0): score for id_, (score, _) in zip(ids, hits, strict=True)}


def _restrictions(schema: tantivy.Schema, filters: Filters) -> list[tantivy.Query]:
    sets = {
        "project": None
        if filters.projects is None
        else [id_ or GLOBAL for id_ in filters.projects],
        "type": filters.types or None,
        "file": filters.files,
        "agent": [filters.agent] if filters.agent else None,
    }
    queries = [
        tantivy.Query.term_set_query(schema, field, list(values))
        for field, values in sets.items()
        if values is not None
    ]
    if filters.since is not None or filters.until is not None:
        queries.append(
            tantivy.Query.range_query(schema, "at", FieldType.Integer, filters.since, filters.until)
        )
    return queries
