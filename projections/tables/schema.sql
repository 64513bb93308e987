-- For anyone to query: see docs/tables.md. `at` is UTC microseconds, and `*_at` the same as text.

CREATE TABLE projects (
    id      TEXT PRIMARY KEY,
    name    TEXT NOT NULL,
    path    TEXT NOT NULL,
    aliases TEXT NOT NULL,
    place   TEXT NOT NULL
);

CREATE TABLE sdk_sessions (
    sdk_session_id TEXT PRIMARY KEY,
    project        TEXT NOT NULL DEFAULT '',
    project_id     TEXT NOT NULL DEFAULT '',
    agent          TEXT NOT NULL,
    status         TEXT NOT NULL,
    created_at     TEXT NOT NULL,
    completed_at   TEXT,
    summary_id     INTEGER,
    branch         TEXT NOT NULL DEFAULT '',  -- the last one that it worked on
    continues      TEXT NOT NULL DEFAULT '',  -- the session that it carries on
    place          TEXT,
    placed_at      INTEGER,
    first_at       INTEGER NOT NULL,
    last_at        INTEGER NOT NULL,
    end_at         INTEGER NOT NULL,
    live           INTEGER NOT NULL,  -- hooks or posts reported it while it ran
    historic       INTEGER NOT NULL   -- a transcript or another store told of it
);
CREATE INDEX sessions_by_place ON sdk_sessions (place, first_at);
CREATE INDEX sessions_by_branch ON sdk_sessions (project_id, branch, last_at);
CREATE INDEX sessions_by_project ON sdk_sessions (project_id, last_at);

CREATE TABLE user_prompts (
    id            INTEGER PRIMARY KEY,
    key           TEXT NOT NULL,
    session_id    TEXT NOT NULL,
    project       TEXT NOT NULL,
    project_id    TEXT NOT NULL,
    agent         TEXT NOT NULL,
    prompt_number INTEGER NOT NULL DEFAULT 0,
    at            INTEGER NOT NULL,
    created_at    TEXT NOT NULL,
    source_id     TEXT,
    corrected     INTEGER NOT NULL,
    scripted      INTEGER NOT NULL,
    branch        TEXT NOT NULL DEFAULT '',
    given         TEXT NOT NULL,  -- turn (it opens one), mid_turn or refusal
    given_alone   TEXT NOT NULL,  -- before the prompt ahead of it was considered
    turn          TEXT NOT NULL,  -- the agent's id for it, if there is one
    title         TEXT NOT NULL,
    content       TEXT NOT NULL
);
CREATE INDEX prompts_by_session ON user_prompts (session_id, at, key);
CREATE INDEX prompts_by_number ON user_prompts (session_id, prompt_number);
CREATE INDEX prompts_by_project ON user_prompts (project_id, at);
CREATE INDEX prompts_by_time ON user_prompts (at);

CREATE TABLE replies (
    id            INTEGER PRIMARY KEY,
    key           TEXT NOT NULL,
    session_id    TEXT NOT NULL,
    project       TEXT NOT NULL,
    project_id    TEXT NOT NULL,
    agent         TEXT NOT NULL,
    prompt_number INTEGER NOT NULL DEFAULT 0,
    at            INTEGER NOT NULL,
    created_at    TEXT NOT NULL,
    source_id     TEXT,
    corrected     INTEGER NOT NULL,
    reversed      INTEGER NOT NULL,
    branch        TEXT NOT NULL DEFAULT '',
    type          TEXT NOT NULL,     -- reply, decision if it states one, or compaction
    ended_turn    INTEGER NOT NULL,  -- as far as a hook said so
    title         TEXT NOT NULL,
    closing       TEXT NOT NULL,     -- what the rules read in it
    content       TEXT NOT NULL
);
CREATE INDEX replies_by_session ON replies (session_id, at, key);
CREATE INDEX replies_by_project ON replies (project_id, at);
CREATE INDEX replies_by_time ON replies (at);
CREATE INDEX decided_replies ON replies (project_id, at) WHERE type = 'decision';

CREATE TABLE observations (
    id             INTEGER PRIMARY KEY,
    key            TEXT NOT NULL,
    session_id     TEXT NOT NULL,
    project        TEXT NOT NULL,
    project_id     TEXT NOT NULL,
    agent          TEXT NOT NULL,
    prompt_number  INTEGER NOT NULL DEFAULT 0,
    at             INTEGER NOT NULL,
    created_at     TEXT NOT NULL,
    corrected      INTEGER NOT NULL,
    reversed       INTEGER NOT NULL,
    branch         TEXT NOT NULL DEFAULT '',
    type           TEXT NOT NULL,
    author         TEXT NOT NULL,     -- rules, model, or the tool that it was imported from
    weight         INTEGER NOT NULL,  -- 0 to 3: how much a later session would want to know
    tool_name      TEXT NOT NULL,
    action         TEXT NOT NULL,
    outcome        TEXT NOT NULL,
    subagent       TEXT NOT NULL,
    type_alone     TEXT NOT NULL,     -- before the turn around it was considered
    verifies       TEXT NOT NULL,
    passed         INTEGER NOT NULL,
    error          TEXT NOT NULL,
    raw_size       INTEGER NOT NULL,
    former_id      INTEGER,
    title          TEXT NOT NULL,
    narrative      TEXT NOT NULL,
    facts          TEXT NOT NULL,
    concepts       TEXT NOT NULL,
    files_read     TEXT NOT NULL,
    files_modified TEXT NOT NULL,
    todos          TEXT,
    details        TEXT,              -- what else the rules read in it
    commits        TEXT NOT NULL DEFAULT '[]',
    pull_requests  TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX observations_by_session ON observations (session_id, at, key);
CREATE INDEX observations_by_project ON observations (project_id, at);
CREATE INDEX observations_by_time ON observations (at);
CREATE INDEX observations_by_type ON observations (type, at);
CREATE INDEX decided_observations ON observations (project_id, at) WHERE type = 'decision';
CREATE INDEX weighty_observations ON observations (session_id, at) WHERE weight = 3;
CREATE INDEX observations_with_todos ON observations (session_id, action, at) WHERE todos NOTNULL;
CREATE INDEX observations_by_error ON observations (project_id, error, at) WHERE error != '';
CREATE INDEX observations_by_former_id ON observations (former_id) WHERE former_id NOTNULL;

CREATE TABLE observed_files (
    id       INTEGER NOT NULL,
    path     TEXT NOT NULL,
    modified INTEGER NOT NULL,
    PRIMARY KEY (id, path)
) WITHOUT ROWID;
CREATE INDEX files_by_path ON observed_files (path);

CREATE TABLE memories (
    id           INTEGER PRIMARY KEY,
    category     TEXT NOT NULL,
    key          TEXT NOT NULL,
    value        TEXT NOT NULL,
    tags         TEXT NOT NULL,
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

-- Working state, which holds nothing that the log doesn't.

CREATE TABLE stamps (name TEXT PRIMARY KEY, version INTEGER, basis TEXT, seq INTEGER, key TEXT);
CREATE TABLE places (place TEXT PRIMARY KEY, first_at INTEGER, project_id TEXT);
CREATE TABLE hidden (key TEXT PRIMARY KEY, session TEXT) WITHOUT ROWID;
CREATE INDEX hidden_by_session ON hidden (session);
CREATE TABLE skipped (what TEXT PRIMARY KEY, error TEXT);

-- Each source's copy of a prompt or a reply, and the record that it became.
CREATE TABLE copies (
    seq INTEGER PRIMARY KEY, key TEXT, session TEXT, kind TEXT, wording INTEGER, via TEXT,
    at INTEGER, record INTEGER
);
CREATE INDEX copies_by_wording ON copies (session, wording);
CREATE INDEX prompt_copies ON copies (session, at, key, record) WHERE kind = 'prompt';

-- What later events say about a record (by its key) or a session (by its id).
CREATE TABLE amendments (
    target TEXT, kind TEXT, at INTEGER, source TEXT, seq INTEGER, session TEXT, content TEXT,
    PRIMARY KEY (target, kind, at, source)
);
CREATE INDEX amendments_by_session ON amendments (session);

-- `subject` is a memory's name where the event gives a value, else the key of such an event.
CREATE TABLE memory_events (
    subject TEXT, gives_value INTEGER, seq INTEGER, key TEXT, place TEXT, at INTEGER,
    PRIMARY KEY (subject, gives_value, seq)
) WITHOUT ROWID;

CREATE TABLE changed_records (item INTEGER PRIMARY KEY, seq INTEGER);
CREATE INDEX changed_records_by_seq ON changed_records (seq);
CREATE TABLE changed_sessions (item TEXT PRIMARY KEY, seq INTEGER) WITHOUT ROWID;
CREATE INDEX changed_sessions_by_seq ON changed_sessions (seq)
