DROP VIEW IF EXISTS records;
DROP TABLE IF EXISTS session_summaries;
DROP TABLE IF EXISTS next_steps;
DROP TABLE IF EXISTS work;
DROP TABLE IF EXISTS decisions;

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
    outcome      TEXT NOT NULL,
    commits      TEXT NOT NULL,
    pull_requests TEXT NOT NULL,
    tickets      TEXT NOT NULL,
    content      TEXT NOT NULL
);
CREATE INDEX summaries_by_project ON session_summaries (project_id, at);
CREATE INDEX summaries_for_context ON session_summaries (project_id, one_off, at);
CREATE INDEX summaries_by_time ON session_summaries (at);

-- The columns of the next three tables are explained with their structs.

CREATE TABLE work (
    id            INTEGER PRIMARY KEY,
    session_id    TEXT NOT NULL,
    project       TEXT NOT NULL,
    project_id    TEXT NOT NULL,
    agent         TEXT NOT NULL,
    one_off       INTEGER NOT NULL,
    branch        TEXT NOT NULL,
    first_at      INTEGER NOT NULL,
    last_at       INTEGER NOT NULL,
    first_prompt  INTEGER NOT NULL,
    last_prompt   INTEGER NOT NULL,
    author        TEXT NOT NULL,
    title         TEXT NOT NULL,
    asked         TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    why           TEXT NOT NULL,
    failures      TEXT NOT NULL,
    "check"       TEXT NOT NULL,
    files_changed TEXT NOT NULL,
    files_read    TEXT NOT NULL,
    names         TEXT NOT NULL,
    commits       TEXT NOT NULL,
    pull_requests TEXT NOT NULL,
    tickets       TEXT NOT NULL,
    evidence      TEXT NOT NULL
);
CREATE INDEX work_by_session ON work (session_id, first_prompt);
CREATE INDEX work_by_project ON work (project_id, last_at);
CREATE INDEX work_by_branch ON work (project_id, branch, last_at);
CREATE INDEX work_by_kind ON work (project_id, one_off, last_at);
CREATE INDEX work_by_branch_and_kind ON work (project_id, branch, one_off, last_at);
CREATE INDEX work_by_time ON work (last_at);

-- Those that their own session didn't settle. What later sessions did is judged on reading.
CREATE TABLE next_steps (
    id         TEXT PRIMARY KEY,
    text       TEXT NOT NULL,
    session_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    work_id    INTEGER NOT NULL,
    branch     TEXT NOT NULL,
    at         INTEGER NOT NULL,
    source     TEXT NOT NULL,
    awaits     TEXT NOT NULL,
    state      TEXT NOT NULL,
    ticked_at  INTEGER NOT NULL,
    one_off    INTEGER NOT NULL,
    left_at    INTEGER NOT NULL,  -- when its session last named a step
    position   INTEGER NOT NULL
);
CREATE INDEX steps_by_session ON next_steps (session_id);
CREATE INDEX steps_by_project ON next_steps (project_id, state, one_off, left_at DESC);

CREATE TABLE decisions (
    id         INTEGER NOT NULL,
    position   INTEGER NOT NULL,
    source     TEXT NOT NULL,
    session_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    one_off    INTEGER NOT NULL,
    work_id    INTEGER NOT NULL,
    branch     TEXT NOT NULL,
    at         INTEGER NOT NULL,
    text       TEXT NOT NULL,
    said       TEXT NOT NULL,
    subject    TEXT NOT NULL,
    choice     TEXT NOT NULL,
    rejected   TEXT NOT NULL,
    reason     TEXT NOT NULL,
    setting    TEXT NOT NULL,               -- the title of its piece of work
    stated     INTEGER NOT NULL,            -- as a decision, and not only as work done
    reversed   INTEGER NOT NULL,            -- by a model; if not stated, it names the one that is
    counts     INTEGER NOT NULL DEFAULT 0,  -- it was stated, or it replaces one that was
    replaced   INTEGER NOT NULL DEFAULT 0,
    repeated   INTEGER NOT NULL DEFAULT 0,  -- a later one says the same
    PRIMARY KEY (id, position)
);
CREATE INDEX decisions_by_session ON decisions (session_id);
CREATE INDEX decisions_by_work ON decisions (work_id);
CREATE INDEX decisions_by_project ON decisions (project_id, one_off, at DESC);

-- Every kind of record in one shape. SQLite uses the tables' indexes through such a view only if
-- a column has one affinity in all its parts, hence the casts.
CREATE VIEW records (
    id, key, kind, type, title, text, facts, project, project_id, session_id, agent, prompt_number,
    at, created_at, source_id, author, weight, corrected, reversed, files_read, files_modified
) AS
SELECT id, key, 'prompt', CAST('prompt' AS TEXT), title, content, CAST('[]' AS TEXT), project,
       project_id, session_id, agent, prompt_number, at, created_at, source_id,
       CAST('user' AS TEXT), CAST(2 AS INTEGER), corrected,
       CAST(coalesce((SELECT min(replaced) FROM decisions d WHERE d.id = user_prompts.id AND counts),
                     0) AS INTEGER),
       CAST('[]' AS TEXT), CAST('[]' AS TEXT)
FROM user_prompts UNION ALL
SELECT id, key, 'reply', type, title, content, CAST('[]' AS TEXT), project,
       project_id, session_id, agent, prompt_number, at, created_at, source_id,
       CAST('agent' AS TEXT), CAST(2 AS INTEGER), corrected,
       CAST(coalesce((SELECT min(replaced) FROM decisions d WHERE d.id = replies.id AND counts),
                     reversed) AS INTEGER),
       CAST('[]' AS TEXT), CAST('[]' AS TEXT)
FROM replies UNION ALL
SELECT id, key, 'observation', type, title, narrative, facts, project,
       project_id, session_id, agent, prompt_number, at, created_at, CAST(NULL AS TEXT),
       author, weight, corrected,
       CAST(coalesce((SELECT min(replaced) FROM decisions d WHERE d.id = observations.id AND counts),
                     reversed) AS INTEGER),
       files_read, files_modified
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
