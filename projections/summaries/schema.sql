DROP VIEW IF EXISTS records;
DROP TABLE IF EXISTS session_summaries;
DROP TABLE IF EXISTS next_steps;

CREATE TABLE session_summaries (
    id           INTEGER PRIMARY KEY,
    session_id   TEXT NOT NULL UNIQUE,
    project      TEXT NOT NULL,
    project_id   TEXT NOT NULL,
    agent        TEXT NOT NULL,
    at           INTEGER NOT NULL,  -- of the session's last activity
    created_at   TEXT NOT NULL,
    author       TEXT NOT NULL,
    corrected    INTEGER NOT NULL,
    one_off      INTEGER NOT NULL,  -- a program's single prompt, with nobody at the keyboard
    request      TEXT NOT NULL,
    investigated TEXT NOT NULL,
    learned      TEXT NOT NULL,
    completed    TEXT NOT NULL,
    next_steps   TEXT NOT NULL,
    finished     TEXT NOT NULL,     -- [time, statement] pairs that may settle earlier steps
    content      TEXT NOT NULL
);
CREATE INDEX summaries_by_project ON session_summaries (project_id, at);
CREATE INDEX summaries_for_context ON session_summaries (project_id, one_off, at);
CREATE INDEX summaries_by_time ON session_summaries (at);

-- The steps of `session_summaries.next_steps`. An id is that of the source, a dot, and a number.
CREATE TABLE next_steps (
    id         TEXT PRIMARY KEY,
    session_id TEXT NOT NULL,
    position   INTEGER NOT NULL,
    text       TEXT NOT NULL,
    source     TEXT NOT NULL,
    at         INTEGER NOT NULL
);
CREATE INDEX steps_by_session ON next_steps (session_id);

-- Every kind of record in one shape. SQLite uses the tables' indexes through such a view only if
-- a column has one affinity in all its parts, hence the casts.
CREATE VIEW records (
    id, key, kind, type, title, text, facts, project, project_id, session_id, agent, prompt_number,
    at, created_at, source_id, author, weight, corrected, reversed, files_read, files_modified
) AS
SELECT id, key, 'prompt', CAST('prompt' AS TEXT), title, content, CAST('[]' AS TEXT), project,
       project_id, session_id, agent, prompt_number, at, created_at, source_id,
       CAST('user' AS TEXT), CAST(2 AS INTEGER), corrected, CAST(0 AS INTEGER),
       CAST('[]' AS TEXT), CAST('[]' AS TEXT)
FROM user_prompts UNION ALL
SELECT id, key, 'reply', type, title, content, CAST('[]' AS TEXT), project,
       project_id, session_id, agent, prompt_number, at, created_at, source_id,
       CAST('agent' AS TEXT), CAST(2 AS INTEGER), corrected, reversed,
       CAST('[]' AS TEXT), CAST('[]' AS TEXT)
FROM replies UNION ALL
SELECT id, key, 'observation', type, title, narrative, facts, project,
       project_id, session_id, agent, prompt_number, at, created_at, CAST(NULL AS TEXT),
       author, weight, corrected, reversed, files_read, files_modified
FROM observations UNION ALL
SELECT id, CAST('summary:' || session_id AS TEXT), 'summary', CAST('summary' AS TEXT), request,
       content, CAST('[]' AS TEXT), project,
       project_id, session_id, agent, CAST(0 AS INTEGER), at, created_at, CAST(NULL AS TEXT),
       author, CAST(3 AS INTEGER), corrected, CAST(0 AS INTEGER),
       CAST('[]' AS TEXT), CAST('[]' AS TEXT)
FROM session_summaries UNION ALL
SELECT id, event_key, 'memory', category, key, value, tags, project,
       project_id, CAST('' AS TEXT), CAST('memlog' AS TEXT), CAST(0 AS INTEGER), at, created_at,
       CAST(NULL AS TEXT), author, CAST(3 AS INTEGER), CAST(0 AS INTEGER), CAST(0 AS INTEGER),
       CAST('[]' AS TEXT), CAST('[]' AS TEXT)
FROM memories
