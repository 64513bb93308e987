from tests.scripts import Script
from tests.search.asking import ask, marked, titles

FOUND_BY = {
    "Rename parseHTTPResponse": ["http response", "parsehttpresponse", "parse_http_response"],
    "Lower max_retry_count": ["retry", "maxRetryCount", "MAX_RETRY_COUNT"],
    "Mirror it on github": ["GitHub"],
    "Split src/billing/invoice.py": ["invoice.py", "billing/invoice", "./src/billing/invoice.py"],
    "Push with --force-with-lease": ["--force", "-force-with-lease"],
    "Use std::mem::swap": ["mem::swap", "std:mem"],
    "It gives E0308": ["error[E0308]", '"e0308', "e0308'"],
    "It gives E0309": ["E0309"],
    "Le café de Zürich": ["cafe", "zurich", "cafe\u0301", "ＺＵＲＩＣＨ"],
    "修复Redis数据库连接": ["数据库", "库", "redis", "redis连接"],
    "ログイン画面のバグを直す": ["ログイン", "バグ", "ﾊﾞｸﾞ"],
    "To be or not": ["to be or not"],
}


def test_queries_work_as_programmers_type_them(box):
    for text in FOUND_BY:
        script = Script(box.project).prompt(text)
        script.write(box.root / "all")
    box.run("import", box.root / "all")

    for text, queries in FOUND_BY.items():
        for query in queries:
            hit = ask(box, query, types=("prompt",)).results[0]
            assert hit.title == text, query
            assert hit.highlights, query
    assert titles(box, "E0308", types=("prompt",)) == ["It gives E0308"]


def test_no_query_is_a_syntax_error(box):
    Script(box.project).prompt("Add a sitemap").store(box)

    for noise in (
        '"',
        '""',
        "(",
        "a:b",
        "*",
        "\\",
        "AND",
        "-",
        "[1 TO",
        "\0",
        "\udc80",
        "2026-13-45",
    ):
        assert titles(box, f"sitemap {noise}", types=("prompt",)) == ["Add a sitemap"]
        assert titles(box, noise) == []


def test_a_quoted_phrase_must_stand_as_it_is_written(box):
    script = Script(box.project).prompt("We ran out of memory").prompt("Memory of what ran out")
    script.store(box)

    assert titles(box, '"out of memory"', types=("prompt",)) == ["We ran out of memory"]
    assert titles(box, '"memory ran"') == []
    pasted = ask(box, 'fatal: "memory ran"', types=("prompt",))
    assert len(pasted.results) == 2
    assert "exact phrase" in pasted.notice


def test_a_snippet_shows_the_match_even_deep_in_a_tools_output(box):
    filler = "lorem ipsum dolor\n" * 100
    script = Script(box.project).prompt("Look")
    script.bash("cat build.log", f"{filler}\x1b[31mcafé connectionRefused on 5432\n{filler}")
    script.store(box)

    (hit,) = ask(box, "refusing cafe 5432").results

    assert marked(hit) == ["café", "Refused", "5432"]
    assert hit.snippet[0] == hit.snippet[-1] == "…"
    assert len(hit.snippet) <= 162
    assert hit.snippet.isprintable()
