import shutil

import pytest

from memlog import clock
from memlog.projections.vectors import ledger
from tests.sandbox import eventually
from tests.scripts import Script
from tests.search.asking import ask, titles

JWT = "Fix JWT refresh logic"
MODEL = "Xenova/all-MiniLM-L6-v2"


def test_login_issue_finds_the_jwt_fix_among_real_records(box, public_data):
    box.use_model()
    box.run("import", public_data("real-transcripts"))
    ((project,),) = box.sql(
        "SELECT project_id FROM observations GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
    )
    ((folder,),) = box.sql("SELECT path FROM projects WHERE id = ?", project)
    recordings = {
        "prompt": Script(folder).prompt(JWT),
        "reply": Script(folder).prompt("Go on").reply(JWT),
        "observation": Script(folder)
        .prompt("Go on")
        .bash(f'git commit -m "{JWT}"', f"[main 1a2b3c4] {JWT}"),
    }

    for kind, script in recordings.items():
        script.store(box)
        box.run("catch-up")
        for scope in (project, None):
            hits = ask(box, "login issue", mode="hybrid", project=scope, limit=3).results
            assert any(hit.kind == kind and JWT in hit.title for hit in hits), (kind, hits)
        box.run("forget", "--session", script.id, "--yes")

    for subject in ("sourdough bread recipe", "kubernetes helm chart", "bluetooth pairing"):
        assert titles(box, subject, mode="hybrid") == []
    for wanted in ("bugfix", "prompt"):
        hits = ask(box, "fix the tests", mode="hybrid", types=(wanted,)).results
        assert {hit.type for hit in hits} == {wanted}


def test_meaning_is_found_under_any_filter_and_nothing_else_is(box):
    box.use_model()
    Script(box.project, start="2026-01-01").prompt("My automobile needs mending").store(box)
    Script(box.project, start="2026-02-01").prompt(JWT).store(box)
    crowd = Script(box.project, start="2026-03-01")
    for number in range(320):
        crowd.prompt(f"car repair {number}")
    crowd.store(box)
    box.run("catch-up")

    for mode in ("hybrid", "semantic"):
        found = titles(box, "car repair", mode=mode, until=clock.from_iso("2026-01-15"))
        assert set(found) == {"My automobile needs mending"}
        assert titles(box, "login issue", mode=mode)[0] == JWT
        assert titles(box, "quantum chromodynamics", mode=mode) == []
    assert titles(box, "login issue") == []


def test_another_embedding_model_rebuilds_the_vectors(box):
    from memlog.projections.vectors.models import WEIGHTS, model_file

    box.use_model()
    Script(box.project).prompt("My automobile needs mending").store(box)
    box.run("catch-up")
    copy = box.root / "my model"
    copy.mkdir()
    shutil.copy(model_file(MODEL, "tokenizer.json"), copy / "tokenizer.json")
    shutil.copy(model_file(MODEL, *WEIGHTS), copy / "model.onnx")

    box.configure(EMBEDDING_MODEL=str(copy))
    box.run("catch-up")

    assert ledger.read_stamp(box.home).basis.endswith(str(copy))
    assert titles(box, "car repair", mode="semantic")[0] == "My automobile needs mending"


def test_the_reranker_gives_the_scores_that_its_authors_publish(home):
    from memlog.recall.search import reranker

    model = reranker.CrossEncoder(reranker.MODEL)
    question = "How many people live in Berlin?"
    answer = (
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
        "kilometers."
    )

    assert model.score(question, answer) == pytest.approx(8.607, abs=0.05)
    assert model.score(question, "Berlin is well known for its museums.") == pytest.approx(
        -4.32, abs=0.05
    )
    assert reranker.scores(home, question, [answer], seconds=0) == []


def test_the_stable_ranking_stands_when_the_reranker_cannot_load(box):
    from memlog.projections.vectors.models import WEIGHTS, model_file

    box.env["MEMLOG_EMBEDDING_MODEL"] = str(model_file(MODEL, *WEIGHTS).parent.parent)
    model_file(MODEL, "tokenizer.json")
    box.env |= {"HF_HOME": str(box.root / "no models"), "HF_HUB_OFFLINE": "1"}
    Script(box.project).prompt("Add a sitemap").reply("The sitemap is there").store(box)
    box.run("catch-up")
    stable = box.json("search", "sitemap")

    box.configure(CHANNEL="beta")

    assert box.json("search", "sitemap") == stable
    assert not stable["degraded"]
    assert eventually(lambda: "did not load" in box.json("status")["problems"].get("reranker", ""))
