-- For anyone to query: see docs/reference.md. `at` is UTC microseconds, and `*_at` that as text.
-- The columns bear the names of the fields in session/model.py. A `JSON_TEXT` column holds JSON.

CREATE TABLE sdk_sessions (
    sdk_session_id TEXT PRIMARY KEY,
    project        TEXT NOT NULL,
    project_id     TEXT NOT NULL,
    agent          TEXT NOT NULL,
    status         TEXT NOT NULL,
    created_at     TEXT NOT NULL,
    completed_at   TEXT,
    summary_id     INTEGER,
    branch         TEXT NOT NULL,
    continues      TEXT NOT NULL,
    place          JSON_TEXT,
    first_at       INTEGER NOT NULL,
    last_at        INTEGER NOT NULL
);
CREATE INDEX sessions_by_project ON sdk_sessions (project_id, last_at);
CREATE INDEX active_sessions ON sdk_sessions (last_at) WHERE status = 'active';

CREATE TABLE user_prompts (
    $RECORD,
    $UTTERANCE,
    given   TEXT NOT NULL,
    content TEXT NOT NULL
);
CREATE INDEX prompts_by_session ON user_prompts (session_id, at);
CREATE INDEX prompts_by_turn ON user_prompts (turn_id);
CREATE INDEX prompts_by_project ON user_prompts (project_id, at);
CREATE INDEX prompts_by_time ON user_prompts (at);

CREATE TABLE replies (
    $RECORD,
    $UTTERANCE,
    content TEXT NOT NULL
);
CREATE INDEX replies_by_session ON replies (session_id, at);
CREATE INDEX replies_by_turn ON replies (turn_id);
CREATE INDEX replies_by_project ON replies (project_id, at);
CREATE INDEX replies_by_time ON replies (at);

CREATE TABLE observations (
    $RECORD,
    author         TEXT NOT NULL,
    tool_name      TEXT NOT NULL,
    action         TEXT NOT NULL,
    outcome        TEXT NOT NULL,
    subagent       TEXT NOT NULL,
    verifies       TEXT NOT NULL,
    passed         INTEGER NOT NULL,
    error          TEXT NOT NULL,
    command        TEXT NOT NULL,
    folder         TEXT NOT NULL,
    raw_size       INTEGER NOT NULL,
    former_id      INTEGER,
    narrative      TEXT NOT NULL,
    concepts       JSON_TEXT NOT NULL,
    files_read     JSON_TEXT NOT NULL,
    files_modified JSON_TEXT NOT NULL,
    commits        JSON_TEXT NOT NULL,
    pull_requests  JSON_TEXT NOT NULL
);
CREATE INDEX observations_by_session ON observations (session_id, at);
CREATE INDEX observations_by_turn ON observations (turn_id);
CREATE INDEX observations_by_project ON observations (project_id, at);
CREATE INDEX observations_by_time ON observations (at);
CREATE INDEX checks ON observations (project_id, at) WHERE command != '';
CREATE INDEX errors ON observations (project_id, error, at) WHERE error != '';
CREATE INDEX former_ids ON observations (former_id) WHERE former_id NOTNULL;

CREATE TABLE observed_files (
    id       INTEGER NOT NULL,
    path     TEXT NOT NULL,
    modified INTEGER NOT NULL,
    PRIMARY KEY (id, path)
) WITHOUT ROWID;
CREATE INDEX files_by_path ON observed_files (path, modified);

CREATE TABLE session_summaries (
    id            INTEGER PRIMARY KEY,
    session_id    TEXT NOT NULL UNIQUE,
    $PROJECT,
    author        TEXT NOT NULL,
    corrected     INTEGER NOT NULL,
    minor         INTEGER NOT NULL,
    request       TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    investigated  JSON_TEXT NOT NULL,
    learned       JSON_TEXT NOT NULL,
    completed     JSON_TEXT NOT NULL,
    next_steps    JSON_TEXT NOT NULL,
    commits       JSON_TEXT NOT NULL,
    pull_requests JSON_TEXT NOT NULL,
    tickets       JSON_TEXT NOT NULL,
    content       TEXT NOT NULL,
    lines         JSON_TEXT NOT NULL
);
CREATE INDEX summaries_by_project ON session_summaries (project_id, at);
CREATE INDEX summaries_by_time ON session_summaries (at);

CREATE TABLE lessons (
    id          TEXT PRIMARY KEY,
    session_id  TEXT NOT NULL,
    $PROJECT,
    kind        TEXT NOT NULL,
    text        TEXT NOT NULL,
    "when"      TEXT NOT NULL,
    status      TEXT NOT NULL,
    sessions    INTEGER NOT NULL,
    source_id   TEXT,
    source_ids  JSON_TEXT NOT NULL,
    record      INTEGER NOT NULL,
    branch      TEXT NOT NULL,
    said        TEXT NOT NULL,
    files       JSON_TEXT NOT NULL,
    mentions    JSON_TEXT NOT NULL,
    key         JSON_TEXT NOT NULL,
    judged_by   TEXT NOT NULL,
    replaced_by TEXT NOT NULL,
    replaced_on JSON_TEXT NOT NULL
);
CREATE INDEX lessons_by_project ON lessons (project_id, at);
CREATE INDEX lessons_learned_again ON lessons (project_id) WHERE mentions LIKE '%,%';
CREATE INDEX lessons_by_record ON lessons (record);

CREATE VIEW instructions AS
SELECT id, project_id, iif(status = 'replaced', 'retired', status) AS status, text, sessions,
       at AS last_at, source_ids
FROM lessons WHERE kind = 'preference';

CREATE TABLE memories (
    id           INTEGER PRIMARY KEY,
    category     TEXT NOT NULL,
    key          TEXT NOT NULL,
    value        TEXT NOT NULL,
    tags         JSON_TEXT NOT NULL,
    project      TEXT NOT NULL,
    created_at   TEXT NOT NULL,
    accessed_at  TEXT NOT NULL,
    access_count INTEGER NOT NULL,
    author       TEXT NOT NULL,
    agent        TEXT NOT NULL,     -- memlog, or the tool from whose own memory it was imported
    project_id   TEXT NOT NULL,
    event_key    TEXT NOT NULL,
    at           INTEGER NOT NULL,  -- when it got this value
    accessed     INTEGER NOT NULL,
    UNIQUE (key, category, project_id)
);
CREATE INDEX memories_by_project ON memories (project_id, at);

-- A place that was only passed through, or whose work turned out to be elsewhere, makes no project.
CREATE VIEW projects AS
SELECT * FROM groups g
WHERE id IN (SELECT project_id FROM sightings JOIN places USING (place) WHERE session = '')
   OR EXISTS (SELECT 1 FROM sdk_sessions WHERE project_id = g.id)
   OR EXISTS (SELECT 1 FROM pieces WHERE project_id = g.id);

-- Every kind of record in one shape. SQLite uses the tables' indexes through such a view only if
-- a column has one affinity in all its parts, hence the casts.
CREATE VIEW records (
    id, key, kind, type, title, text, facts, project, project_id, session_id, agent, prompt_number,
    at, created_at, source_id, author, weight, corrected, undone, failed, reversed, files_read,
    files_modified, turn_id
) AS
SELECT id, key, 'prompt', type, title, content, facts, project, project_id, session_id, agent,
       prompt_number, at, created_at, source_id, CAST('user' AS TEXT), weight, corrected, undone,
       $NO, $NO, $NONE, $NONE, turn_id
FROM user_prompts UNION ALL
SELECT id, key, 'reply', type, title, content, facts, project, project_id, session_id, agent,
       prompt_number, at, created_at, source_id, CAST('agent' AS TEXT), weight, corrected, undone,
       $NO, $REVERSED, $NONE, $NONE, turn_id
FROM replies r UNION ALL
SELECT id, key, 'observation', type, title, narrative, facts, project, project_id, session_id,
       agent, prompt_number, at, created_at, CAST(NULL AS TEXT), author, weight, corrected, undone,
       CAST(outcome = 'failed' OR outcome = 'ok' AND NOT passed AS INTEGER), $REVERSED, files_read,
       files_modified, turn_id
FROM observations r UNION ALL
SELECT id, CAST('summary:' || session_id AS TEXT), 'summary', CAST('summary' AS TEXT), request,
       content, $NONE, project, project_id, session_id, agent, $NO, at, created_at,
       CAST(NULL AS TEXT), author, CAST(3 AS INTEGER), corrected, $NO, $NO, $NO, $NONE, $NONE,
       id
FROM session_summaries UNION ALL
SELECT id, event_key, 'memory', category, key, value, tags, project, project_id, CAST('' AS TEXT),
       CAST('memlog' AS TEXT), $NO, at, created_at, CAST(NULL AS TEXT), author, CAST(3 AS INTEGER),
       $NO, $NO, $NO, $NO, $NONE, $NONE, id
FROM memories;

-- The rest of what the fold makes. `whole` is the struct, and the other columns are for finding it.

CREATE TABLE turns (
    id INTEGER PRIMARY KEY, session_id TEXT, first_at INTEGER, first_prompt INTEGER, whole JSON_TEXT
);
CREATE INDEX turns_by_session ON turns (session_id, first_prompt);
CREATE TABLE pieces (
    id INTEGER PRIMARY KEY, session_id TEXT, project_id TEXT, branch TEXT, first_at INTEGER,
    last_at INTEGER, first_prompt INTEGER, minor INTEGER, has_worked INTEGER, has_steps INTEGER,
    whole JSON_TEXT
);
CREATE INDEX pieces_by_session ON pieces (session_id, first_prompt);
CREATE INDEX pieces_by_project ON pieces (project_id, last_at);
CREATE INDEX pieces_by_branch ON pieces (project_id, branch, last_at);
CREATE TABLE mentions (
    id TEXT PRIMARY KEY, session_id TEXT, project_id TEXT, at INTEGER, whole JSON_TEXT
);
CREATE INDEX mentions_by_session ON mentions (session_id);
CREATE INDEX mentions_by_project ON mentions (project_id);
CREATE TABLE endings (
    session_id TEXT, project_id TEXT, branch TEXT, at INTEGER, merged INTEGER, tip TEXT
);
CREATE INDEX endings_by_session ON endings (session_id);
CREATE INDEX endings_by_branch ON endings (project_id, branch);
CREATE TABLE reversals (session_id TEXT, project_id TEXT, branch TEXT, at INTEGER, name TEXT);
CREATE INDEX reversals_by_session ON reversals (session_id);
CREATE TABLE tellings (session_id TEXT, at INTEGER, key TEXT, number INTEGER);
CREATE INDEX tellings_by_session ON tellings (session_id);
CREATE INDEX tellings_by_lesson ON tellings (key, number);

-- What lies between sessions.

CREATE TABLE stamps (name TEXT PRIMARY KEY, version INTEGER, basis TEXT, seq INTEGER, key TEXT);
CREATE TABLE skipped (what TEXT PRIMARY KEY, error TEXT);
CREATE TABLE hidden (key TEXT PRIMARY KEY, session TEXT) WITHOUT ROWID;
CREATE INDEX hidden_by_session ON hidden (session);
CREATE TABLE sightings (
    session TEXT, place TEXT, at INTEGER, PRIMARY KEY (session, place)
) WITHOUT ROWID;
CREATE TABLE places (place TEXT PRIMARY KEY, first_at INTEGER, project_id TEXT);
CREATE TABLE groups (id TEXT PRIMARY KEY, name TEXT, path TEXT, aliases JSON_TEXT, place JSON_TEXT);

-- `subject` is a memory's name where the event gives a value, else the key of such an event.
CREATE TABLE memory_events (
    subject TEXT, gives_value INTEGER, seq INTEGER, key TEXT, place TEXT,
    PRIMARY KEY (subject, gives_value, seq)
) WITHOUT ROWID;

-- The records that were written or deleted since the tables were built, for the indexes to follow.
CREATE TABLE changed_records (item INTEGER PRIMARY KEY, seq INTEGER);
CREATE INDEX changed_records_by_seq ON changed_records (seq)
