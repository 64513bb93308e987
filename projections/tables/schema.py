"""The statements in `schema.sql`, with the columns that several tables share filled in."""

from functools import cache
from pathlib import Path
from string import Template

_PROJECT = """project TEXT NOT NULL, project_id TEXT NOT NULL, agent TEXT NOT NULL,
    at INTEGER NOT NULL,
    created_at TEXT AS (strftime('%Y-%m-%dT%H:%M:%S', at / 1000000, 'unixepoch')
                        || printf('.%03dZ', at / 1000 % 1000))"""
_SHARED = {
    "PROJECT": _PROJECT,
    "RECORD": f"""id INTEGER PRIMARY KEY, key TEXT NOT NULL, session_id TEXT NOT NULL, {_PROJECT},
    turn_id INTEGER NOT NULL, prompt_number INTEGER NOT NULL, branch TEXT NOT NULL,
    type TEXT NOT NULL, weight INTEGER NOT NULL, corrected INTEGER NOT NULL,
    undone INTEGER NOT NULL, title TEXT NOT NULL, facts JSON_TEXT NOT NULL""",
    "UTTERANCE": "source_id TEXT, seqs JSON_TEXT NOT NULL, wording INTEGER NOT NULL",
    "REVERSED": """CAST(CASE type WHEN 'decision' THEN coalesce((SELECT min(status = 'replaced')
        FROM lessons WHERE record = r.id AND kind = 'decision'), 0) ELSE 0 END AS INTEGER)""",
    "NO": "CAST(0 AS INTEGER)",
    "NONE": "CAST('[]' AS TEXT)",
}


@cache
def statements(*, indexes: bool) -> list[str]:
    """The indexes or all else. A rebuild is quicker if it makes the indexes last."""
    script = Template(Path(__file__).with_suffix(".sql").read_text("utf-8")).substitute(_SHARED)
    return [each for each in script.split(";\n") if each.startswith("CREATE INDEX") == indexes]
