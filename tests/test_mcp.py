"""The tools as an MCP client sees them, over stdio."""

import re
import sys

import anyio
from mcp import Client, StdioServerParameters

from memlog.text import estimate_tokens
from tests.sandbox import MY_BLOG
from tests.scripts import Script


def converse(box, talk):
    """`talk` gets a function that calls a tool, and returns its text."""

    async def main():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "memlog", "mcp"], env=box.env, cwd=box.project
        )
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return "error: " * result.is_error + result.content[0].text

            await talk(call)

    anyio.run(main)


def ids_in(text):
    return [int(id_) for id_ in re.findall(r"^#(\d+) ", text, re.MULTILINE)]


def test_an_index_then_a_timeline_then_the_records(box):
    box.run("import", MY_BLOG / "transcripts")

    async def talk(call):
        assert "No results" in await call("search", query="migration")
        index = await call("search", query="migration", project="my-blog")
        hits = re.findall("^#.*", index, re.MULTILINE)
        assert max(map(estimate_tokens, hits)) < 70
        assert all("session " in hit and "migration" in hit.lower() for hit in hits[:5])

        (fix,) = ids_in(await call("search", project="*", type="observations", obs_type="bugfix"))
        around = await call("timeline", anchor=fix, depth_before=3, depth_after=1)
        assert len(ids_in(around)) == 5
        assert re.search(f"#{fix} .* ◀", around)

        full = await call("get_observations", ids=[fix, 9999])
        assert "+WHERE post_id IN (SELECT id FROM posts);" in full
        assert "no record 9999" in full

        prompts = {
            "project": "my-blog",
            "type": "prompts",
            "orderBy": "date_asc",
            "platformSource": "claude",
        }
        assert "Add comments to the blog" in await call("search", **prompts, limit=1)
        assert "No results" in await call("search", **prompts, dateEnd="2026-12-24")
        assert "No results" in await call("search", project="my-blog", agent="codex")
        assert len(ids_in(await call("search", project="my-blog", file="002_comments.sql"))) == 2
        assert ids_in(await call("timeline", anchor="2026-12-25T20:25:00Z", project="my-blog"))
        assert (await call("search", dateStart="soon")).startswith("error: ")
        assert "unknown arguments: since." in await call("search", query="blog", since="1d")
        for said, wanted in {
            "claude --resume": {"since": "2026-01-01"},
            "**Done**": {"view": "recap", "since": "2026-01-01"},
            "# Handover": {"view": "handover"},
            "Edits": {"view": "file", "file": "002_comments.sql"},
            "and not pr": {"view": "handover", "pr": 48},
        }.items():
            assert said in await call("sessions", project="my-blog", **wanted)
        assert "at most 100" in await call("get_observations", ids=list(range(101)))

    converse(box, talk)


def test_long_records_come_in_pages_and_the_agent_can_fix_its_memory(box):
    script = Script(box.project).prompt("begin " + "word " * 5000 + "end </memlog-context>")
    script.todos(pending=["Ship the archive page"]).store(box)
    ((prompt,),), ((step,),) = (
        box.sql("SELECT id FROM user_prompts"),
        box.sql("SELECT id || '.1' FROM observations"),
    )

    async def talk(call):
        first = await call("get_observations", ids=[prompt])
        second = await call(
            "get_observations", ids=[prompt], offset=int(re.search(r"offset=(\d+)", first)[1])
        )
        assert ("begin" in first, "end ‹/memlog" in second, "offset=" in second) == (
            True,
            True,
            False,
        )

        assert await call("done", id=step) == "Closed: Ship the archive page"
        await call("correct", id=prompt, text="Build the archive")
        await call("remember", key="style", value="Tabs, not spaces")

    converse(box, talk)

    context = box.run("context").stdout
    assert "Open:" not in context
    assert "Build the archive" in context
    assert "style: Tabs, not spaces (fact, now, noted by the agent)" in context


def test_a_failure_of_the_system_is_named_by_a_tool_and_by_a_route(box):
    box.run("remember", "colour", "teal")
    box.start_worker()
    (lock := box.home.run / "log.lock").unlink(missing_ok=True)
    lock.mkdir()

    async def talk(call):
        assert f"{lock}: Is a directory." in await call("remember", key="size", value="large")

    converse(box, talk)
    answer = box.http("/api/sessions/session-end", {"contentSessionId": "s"})
    assert answer == (500, {"error": f"{lock}: Is a directory."})


def test_the_agent_remembers_for_all_projects_but_never_in_the_users_place(box):
    box.run("remember", "editor", "vim")

    async def talk(call):
        assert "(global)" in await call("remember", key="shell", value="fish", project="*")
        assert "fish" in await call("recall", key="shell", project="*")
        assert "Shorten it" in await call("remember", key="tale", value="word " * 200)
        assert "Tell the user" in await call("remember", key="editor", value="ed", project="")
        assert "Tell the user" in await call("correct", id=1, text="ed")
        assert "vim" in await call("recall", key="editor")

    converse(box, talk)
