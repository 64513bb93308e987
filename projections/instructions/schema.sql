DROP TABLE IF EXISTS instructions;
DROP TABLE IF EXISTS habits;
DROP TABLE IF EXISTS saying_topics;
DROP TABLE IF EXISTS sayings;
DROP TABLE IF EXISTS prompts_read;

CREATE TABLE instructions (
    id         TEXT PRIMARY KEY,  -- of the first prompt that said it, and `.2` for its second
    project_id TEXT NOT NULL,
    position   INTEGER NOT NULL,  -- the surest first
    status     TEXT NOT NULL,     -- learned, kept, reworded, dismissed or retired
    text       TEXT NOT NULL,
    sessions   INTEGER NOT NULL,
    last_at    INTEGER NOT NULL,
    source_ids TEXT NOT NULL,
    said       TEXT NOT NULL,     -- the person's words
    prompt_id  INTEGER NOT NULL,  -- where they stand
    judged_by  TEXT NOT NULL      -- the key of the event that gave the status, if one did
);
CREATE INDEX instructions_by_project ON instructions (project_id, position);

-- Working state, by which a new prompt costs only what its own topics do.

CREATE TABLE prompts_read (id INTEGER PRIMARY KEY, session_id TEXT, digest INTEGER);
CREATE INDEX prompts_read_by_session ON prompts_read (session_id);

CREATE TABLE sayings (id TEXT PRIMARY KEY, prompt_id INTEGER, project_id TEXT, saying BLOB);
CREATE INDEX sayings_by_prompt ON sayings (prompt_id);

CREATE TABLE saying_topics (
    project_id TEXT, topic TEXT, at INTEGER, id TEXT, PRIMARY KEY (project_id, topic, at, id)
) WITHOUT ROWID;

CREATE TABLE habits (
    project_id TEXT, topic TEXT, weight REAL, at INTEGER, key TEXT, quoted TEXT, sayings TEXT
);
CREATE INDEX habits_by_topic ON habits (project_id, topic)
