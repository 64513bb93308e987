"""Whichever file of an index is damaged, it is noticed and mended."""

import pytest

from memlog.projections.follower import Damaged
from memlog.projections.keyword.projection import Keyword
from memlog.projections.vectors import cache
from memlog.projections.vectors.index import Index
from memlog.projections.vectors.ledger import Passage
from tests.scripts import Script
from tests.search.asking import titles
from tests.search.test_vector_index import change, create


def flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_one_wrong_bit_in_any_kind_of_file_of_the_keyword_index_is_healed(box):
    Script(box.project).prompt("Add a sitemap").store(box)

    for name in ("*.fast", "*.idx", "*.term", "*.pos", "*.fieldnorm", "*.store", "meta.json"):
        flip(next(box.home.tantivy.glob(f"*/{name}")))
        with pytest.raises(Damaged):
            Keyword(box.home).verify()
        assert titles(box, "sitemap", types=("prompt",)) == ["Add a sitemap"]
        Keyword(box.home).verify()


def test_one_wrong_bit_in_any_file_of_the_vector_index_is_noticed(tmp_path):
    (folder := tmp_path / "generation").mkdir()
    index = create(folder)
    change(index, new={Passage(row, 0, "blog"): row for row in range(20)})
    index.close()
    files = [p for p in folder.rglob("*.*") if p.stat().st_size and p.suffix != ".db-shm"]

    assert len(files) > 3
    for path in files:
        flip(path)
        with pytest.raises(Damaged, match=path.name):
            Index(folder)
        flip(path)
    Index(folder).close()


def test_the_cache_keeps_an_embedding_until_it_is_damaged(home):
    cache.cached(home.create(), {"a": (1, "as cached")}, str.encode)

    assert cache.cached(home, {"a": (1, "anew")}, str.encode) == {"a": b"as cached"}
    home.embeddings.write_bytes(home.embeddings.read_bytes().replace(b"as cached", b"as cachet"))
    assert cache.cached(home, {"a": (1, "anew")}, str.encode) == {"a": b"anew"}
