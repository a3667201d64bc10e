-- Paths and names are bytes, because they need not be UTF-8. Times are seconds since 1970 unless they are TEXT.

CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    scope BLOB NOT NULL,                   -- folders with one scope are grouped into albums together
    digest BLOB,                           -- of its listing when it was last read; NULL to have it read again
    problem TEXT,                          -- why it cannot be listed
    regroup INTEGER NOT NULL DEFAULT 0     -- its photos have changed since they were grouped
);
CREATE INDEX folders_by_scope ON folders (scope);
CREATE INDEX folders_to_regroup ON folders (scope) WHERE regroup;

CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, since clients hold on to ids
    folder_id INTEGER NOT NULL REFERENCES folders,
    name BLOB NOT NULL,
    size INTEGER NOT NULL,
    mtime_ns INTEGER NOT NULL,
    sidecars BLOB NOT NULL,                -- digest of its sidecars' names, sizes and times
    video INTEGER NOT NULL,
    problem TEXT,                          -- why it cannot be used; such a file is in no album
    fingerprint BLOB,
    taken REAL,                            -- the camera's wall clock
    utc_offset INTEGER,
    latitude REAL,
    longitude REAL,
    camera TEXT NOT NULL DEFAULT '',
    keywords TEXT NOT NULL DEFAULT '',     -- those that we did not write, one a line
    album_id TEXT,
    position INTEGER,                      -- of its shot in the album
    is_primary INTEGER NOT NULL DEFAULT 0, -- the file that stands for its shot
    allowed_at REAL NOT NULL DEFAULT 0,    -- when the user last asked for it to be tagged
    answered_at REAL NOT NULL DEFAULT 0,   -- when they last answered for its album, which also asks for that
    undone_at REAL NOT NULL DEFAULT 0,     -- when the user last asked for its tag to be removed
    due TEXT,                              -- the tag that it should have
    written TEXT,                          -- the tag of ours that its sidecars have
    erased INTEGER NOT NULL DEFAULT 0,     -- see store.index.Erased
    sidecar_problem TEXT,
    UNIQUE (folder_id, name)
);
CREATE INDEX files_by_album ON files (album_id, position);
CREATE INDEX files_by_fingerprint ON files (fingerprint);
CREATE INDEX files_with_problems ON files (folder_id) WHERE problem IS NOT NULL OR sidecar_problem IS NOT NULL;

-- Files that have gone, and may turn up elsewhere.
CREATE TABLE departed (
    fingerprint BLOB NOT NULL,
    name BLOB NOT NULL,
    album_id TEXT,
    allowed_at REAL NOT NULL,
    answered_at REAL NOT NULL,
    undone_at REAL NOT NULL,
    erased INTEGER NOT NULL,
    since REAL NOT NULL
);
CREATE INDEX departed_by_fingerprint ON departed (fingerprint);
CREATE INDEX departed_by_age ON departed (since);

CREATE TABLE embeddings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, since search reads on from the last one that it saw
    fingerprint BLOB NOT NULL,
    backbone TEXT NOT NULL,
    vector BLOB NOT NULL,                  -- float16
    UNIQUE (fingerprint, backbone)
);

CREATE TABLE albums (
    id TEXT PRIMARY KEY,
    -- From grouping
    members BLOB NOT NULL,                 -- digest of its files
    folder_uris TEXT NOT NULL,             -- one a line
    folder_name TEXT NOT NULL,
    photos INTEGER NOT NULL,
    stray INTEGER NOT NULL,
    start TEXT NOT NULL,                   -- ISO 8601, or empty
    end TEXT NOT NULL,
    sort_key TEXT NOT NULL,                -- start, then id
    latitude REAL,
    distance_km REAL,
    touched REAL NOT NULL,                 -- when its files last changed
    -- From the model
    judged TEXT,                           -- digest of all that the verdict rests on; NULL when its files have changed
    judged_by TEXT,                        -- backbone, method and threshold
    method TEXT,
    analysed INTEGER NOT NULL DEFAULT 0,
    settled INTEGER NOT NULL DEFAULT 0,
    guess TEXT,
    confidence REAL NOT NULL DEFAULT 0,
    candidates TEXT NOT NULL DEFAULT '[]', -- JSON pairs of event and probability
    doubt REAL NOT NULL DEFAULT 0,
    cover_id INTEGER,
    cover_uri TEXT,
    -- From the user
    label TEXT,                            -- an event, or 'none'
    answer_id TEXT,                        -- NULL where the label comes from their keywords
    keyword_label TEXT,
    keywords_read INTEGER NOT NULL DEFAULT 0,
    skipped INTEGER NOT NULL DEFAULT 0,
    -- The outcome
    event TEXT,
    tag TEXT,
    unwritten INTEGER NOT NULL DEFAULT 1,  -- its sidecars may not agree with its tag
    erased INTEGER NOT NULL DEFAULT 0,     -- number of its files that are
    revision INTEGER NOT NULL
);
CREATE INDEX albums_by_date ON albums (sort_key, end);
CREATE INDEX albums_by_event ON albums (event, sort_key);
CREATE INDEX albums_by_revision ON albums (revision);

CREATE TABLE album_folders (
    folder_id INTEGER NOT NULL,
    album_id TEXT NOT NULL REFERENCES albums ON DELETE CASCADE,
    PRIMARY KEY (folder_id, album_id)
) WITHOUT ROWID;
CREATE INDEX album_folders_by_album ON album_folders (album_id);

-- The mean direction of an album's embeddings. Apart, so that the rows of albums stay small.
CREATE TABLE centres (
    album_id TEXT PRIMARY KEY REFERENCES albums ON DELETE CASCADE,
    backbone TEXT NOT NULL,
    vector BLOB NOT NULL
);

CREATE TABLE removed_albums (
    revision INTEGER PRIMARY KEY,
    id TEXT NOT NULL
);

-- How far each stage has got.
CREATE TABLE marks (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
