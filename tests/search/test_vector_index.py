"""The index alone, on made-up vectors, against comparing them all."""

import numpy as np
import psutil
import pytest

from memlog.projections.follower import Damaged
from memlog.projections.generations import Generations
from memlog.projections.vectors import ledger
from memlog.projections.vectors.index import Index
from memlog.projections.vectors.ledger import Passage

SIZES = {"large": 3500, "middling": 600, "small": 30} | {f"tiny{n}": 1 for n in range(300)}
PROJECTS = [project for project, size in SIZES.items() for _ in range(size)]
VECTORS = np.random.default_rng(1).normal(size=(len(PROJECTS), 8)).astype(np.float32)
VECTORS /= np.linalg.norm(VECTORS, axis=1, keepdims=True)


def create(path):
    with ledger.open_ledger(path, create=True) as db:
        db.executescript(ledger.SCHEMA)
    return Index(path)


def nearest(index, *question):
    return {each.id: each.similarity for each in index.nearest(*question)}


def change(index, old=(), new=()):
    """Each is a dict of passages and their rows in VECTORS."""
    old, new = ({passage: str(row) for passage, row in dict(each).items()} for each in (old, new))
    with ledger.open_ledger(index.path) as db:
        vectors = {digest: VECTORS[int(digest)] for digest in ledger.unused(db, new.values())}
        index.change(db, old, new, vectors)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    index = create(tmp_path_factory.mktemp("vectors"))
    change(index, new={Passage(row, 0, project): row for row, project in enumerate(PROJECTS)})
    yield index
    index.close()


@pytest.mark.parametrize(
    "projects", [None, ["large"], ["middling"], ["small", "tiny7"], ["unknown"], []]
)
def test_the_nearest_are_found_in_projects_of_any_size(filled, projects):
    own = [row for row, project in enumerate(PROJECTS) if projects is None or project in projects]
    for query in VECTORS[::900]:
        similarities = {row: float(VECTORS[row] @ query) for row in own}
        best = sorted(own, key=similarities.get)[-20:]

        found = nearest(filled, query, projects, 20)

        assert found == pytest.approx({row: similarities[row] for row in best}, abs=1e-5)


def test_a_limit_beyond_all_gives_all(filled):
    assert len(nearest(filled, VECTORS[0], ["large"], 100_000)) == SIZES["large"]


def test_open_files_do_not_grow_with_the_projects(filled):
    nearest(filled, VECTORS[0], None, 20)
    files = [file for file in psutil.Process().open_files() if str(filled.path) in file.path]
    assert 0 < len(files) < 20


def test_status_says_how_far_the_vectors_have_got(box):
    index = create(Generations(box.home.create().chroma).begin())
    change(index, new={Passage(1, 0, "blog"): 0, Passage(1, 1, "blog"): 1})
    with ledger.open_ledger(index.path) as db:
        db.execute("INSERT INTO owed VALUES (2, 0), (3, 0)")
    index.close()

    assert "1 of 3 records embedded" in box.run("status").stdout


def test_a_text_that_many_records_share_hides_no_other(tmp_path):
    index = create(tmp_path)
    change(index, new={Passage(id_, 0, "blog"): id_ % 3 for id_ in range(3000)})
    change(index, new={Passage(3000 + row, 0, "blog"): row for row in range(3, 200)})

    assert all(3000 + row in nearest(index, VECTORS[row], None, 1) for row in range(3, 200))
    index.close()


def test_a_shared_vector_goes_with_its_last_record_and_can_come_back(tmp_path):
    index, first, second = create(tmp_path), {Passage(1, 0, "a"): 0}, {Passage(2, 0, "b"): 0}
    change(index, new=first | second)

    change(index, old=first)
    assert list(nearest(index, VECTORS[0], None, 5)) == [2]
    change(index, old=second)
    assert nearest(index, VECTORS[0], None, 5) == {}
    index.close()

    index = Index(tmp_path)  # which finds as many vectors as its ledger expects
    change(index, new=first)
    assert list(nearest(index, VECTORS[0], None, 5)) == [1]
    index.close()


def test_a_vector_that_the_ledger_has_and_chroma_lacks_is_damage(tmp_path):
    index = create(tmp_path)
    with ledger.open_ledger(tmp_path) as db:
        db.execute("INSERT INTO held VALUES (1, 0, 'blog', 'lost')")
    index.close()

    with pytest.raises(Damaged, match="lost vectors"):
        Index(tmp_path)
