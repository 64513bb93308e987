from memlog.recall.search.query import Query
from memlog.recall.search.searching import search


def ask(box, text, **options):
    return search(box.home, Query(text=text, **{"mode": "keyword"} | options))


def titles(box, text, **options):
    return [hit.title for hit in ask(box, text, **options).results]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]
