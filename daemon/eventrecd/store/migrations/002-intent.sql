-- What the user asked for leaves the index, which now records what each file's sidecars carry.
-- An order is the number of one of the user's statements; see eventrecd.intent.

ALTER TABLE marks RENAME TO checkpoints;
DELETE FROM checkpoints;

ALTER TABLE folders ADD COLUMN mount BLOB;                           -- the mount point that held it when it was last read
ALTER TABLE folders ADD COLUMN previewed INTEGER NOT NULL DEFAULT 0; -- as for files, of the changes that wait for grouping
ALTER TABLE folders ADD COLUMN changed_from REAL;                    -- the times of the photos that wait for grouping
ALTER TABLE folders ADD COLUMN changed_to REAL;
UPDATE folders SET digest = NULL, regroup = 1, changed_from = -9e999, changed_to = 9e999;

-- The days and rough places of each folder's photos, from which the homes are found.
CREATE TABLE visits (
    folder_id INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    day INTEGER NOT NULL,
    latitude REAL NOT NULL,
    longitude REAL NOT NULL,
    previewed INTEGER NOT NULL,
    PRIMARY KEY (folder_id, day, latitude, longitude)
) WITHOUT ROWID;

CREATE TABLE trips (
    id TEXT PRIMARY KEY,
    state TEXT NOT NULL,                   -- digest of all that the other columns rest on
    photos INTEGER NOT NULL,
    start TEXT NOT NULL,
    end TEXT NOT NULL,
    folder_name TEXT NOT NULL,             -- of a folder that holds the trip and little else
    name TEXT NOT NULL,                    -- the user's
    whereabouts TEXT NOT NULL              -- JSON; see eventrec.naming.places
);

-- Our records in the sidecars. Many files share one.
CREATE TABLE stamps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, since readers remember them
    tags TEXT NOT NULL,                    -- one a line
    provenance TEXT NOT NULL,
    UNIQUE (tags, provenance)
);
INSERT INTO stamps (tags, provenance) SELECT DISTINCT written, '' FROM files WHERE written IS NOT NULL;

-- Every tag that a stamp has had. A host may have read it from a sidecar, and hold it long after the stamp has gone.
CREATE TABLE stamped_tags (tag TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO stamped_tags SELECT tags FROM stamps;

ALTER TABLE files ADD COLUMN stamp_id INTEGER;                         -- what its sidecars carry
ALTER TABLE files ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;      -- they need writing even if the stamp stays
ALTER TABLE files ADD COLUMN withheld TEXT;                            -- why no harmless sidecar exists for it
ALTER TABLE files ADD COLUMN erased_answer INTEGER NOT NULL DEFAULT 0; -- the order of the answer that was erased
ALTER TABLE files ADD COLUMN previewed INTEGER NOT NULL DEFAULT 0;     -- the latest order when a dry run found it
ALTER TABLE files ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;        -- the order of the undo that it moved away from
ALTER TABLE files ADD COLUMN corrections TEXT NOT NULL DEFAULT '';     -- the ids of the splits, joins and moves at it
ALTER TABLE files ADD COLUMN redated REAL;                             -- its time, where its neighbours correct that
ALTER TABLE files ADD COLUMN retry INTEGER NOT NULL DEFAULT 0;         -- its problem may pass without the file changing
UPDATE files SET
    stamp_id = (SELECT id FROM stamps WHERE tags = written),
    outdated = written IS '?',             -- it was being removed
    sidecars = x'00',                      -- has the next scan read it again
    erased_answer = iif(erased, CAST(round(answered_at * 1e6) AS INTEGER), 0),
    previewed = iif(allowed_at OR answered_at, 0, CAST(strftime('%s') AS INTEGER) * 1000000),
    undone = iif(undone_at > allowed_at, CAST(round(undone_at * 1e6) AS INTEGER), 0),
    retry = problem IS NOT NULL;
ALTER TABLE files DROP COLUMN allowed_at;
ALTER TABLE files DROP COLUMN answered_at;
ALTER TABLE files DROP COLUMN undone_at;
ALTER TABLE files DROP COLUMN written;
CREATE INDEX files_by_stamp ON files (stamp_id) WHERE stamp_id IS NOT NULL;
CREATE INDEX files_by_time ON files (folder_id, taken);
CREATE INDEX files_redated ON files (folder_id) WHERE redated IS NOT NULL;
CREATE INDEX files_taken_off ON files (album_id) WHERE erased = 3;
CREATE INDEX files_previewed ON files (folder_id) WHERE previewed;
CREATE INDEX files_withheld ON files (folder_id) WHERE withheld IS NOT NULL;
CREATE INDEX files_with_corrections ON files (id) WHERE corrections != '';

ALTER TABLE departed DROP COLUMN allowed_at;
ALTER TABLE departed DROP COLUMN answered_at;
ALTER TABLE departed DROP COLUMN undone_at;
ALTER TABLE departed ADD COLUMN erased_answer INTEGER NOT NULL DEFAULT 0;
UPDATE departed SET erased_answer = CAST(since * 1e6 AS INTEGER) WHERE erased;

ALTER TABLE albums DROP COLUMN unwritten;
ALTER TABLE albums ADD COLUMN retractions TEXT NOT NULL DEFAULT '';  -- the ids of its retracted answers
ALTER TABLE albums ADD COLUMN sources TEXT NOT NULL DEFAULT '';      -- the albums from which it has collected copies
ALTER TABLE albums ADD COLUMN previewed INTEGER NOT NULL DEFAULT 0;  -- the latest order when a dry run changed it
ALTER TABLE albums ADD COLUMN reconciled TEXT;                       -- the intent's key when its files were last compared
ALTER TABLE albums ADD COLUMN unwritten INTEGER NOT NULL DEFAULT 0;  -- number of its files that could not be written
ALTER TABLE albums ADD COLUMN deferred INTEGER NOT NULL DEFAULT 0;   -- the command `tag` could change some of its files
ALTER TABLE albums ADD COLUMN mixed INTEGER NOT NULL DEFAULT 0;      -- no one kind fits it, so the model gives it none
ALTER TABLE albums ADD COLUMN fills_folder INTEGER NOT NULL DEFAULT 0; -- so the folder's name is its title
ALTER TABLE albums ADD COLUMN apart INTEGER NOT NULL DEFAULT 0;      -- the order at which its photos were moved to none
ALTER TABLE albums ADD COLUMN statements TEXT NOT NULL DEFAULT '';   -- the ids of its names, and of answers on trips
ALTER TABLE albums ADD COLUMN name TEXT NOT NULL DEFAULT '';         -- the user's
ALTER TABLE albums ADD COLUMN whereabouts TEXT;                      -- as for trips; NULL until it is described
ALTER TABLE albums ADD COLUMN trip_id TEXT;
ALTER TABLE albums ADD COLUMN has_best_cover INTEGER NOT NULL DEFAULT 0; -- its cover was checked for flaws
CREATE INDEX albums_by_trip ON albums (trip_id, sort_key) WHERE trip_id IS NOT NULL;
CREATE INDEX albums_undescribed ON albums (id) WHERE whereabouts IS NULL;

-- What finding trips needs to know of an album. Apart, so that the rows of albums stay small.
CREATE TABLE summaries (
    album_id TEXT PRIMARY KEY REFERENCES albums ON DELETE CASCADE,
    stops TEXT NOT NULL                    -- JSON; see eventrec.albums.trips
);

UPDATE albums SET
    members = x'',
    keywords_read = 0,
    previewed = (SELECT coalesce(min(previewed), 0) FROM files WHERE album_id = albums.id);
CREATE INDEX albums_with_labels ON albums (id)
WHERE label IS NOT NULL OR skipped OR retractions != '' OR statements != '' OR NOT keywords_read;

-- An album is compared again whenever anything that its desired tags rest on has changed, whoever changed it.
CREATE TRIGGER file_changed
AFTER UPDATE OF album_id, position, fingerprint, stamp_id, outdated, erased, previewed, undone, corrections ON files
BEGIN
    UPDATE albums SET reconciled = NULL WHERE id = new.album_id AND reconciled IS NOT NULL;
END;
CREATE TRIGGER album_changed
AFTER UPDATE OF event, answer_id, retractions, statements, whereabouts, trip_id, previewed ON albums
BEGIN
    UPDATE albums SET reconciled = NULL WHERE id = new.id;
END;
CREATE TRIGGER album_judged AFTER UPDATE OF judged ON albums
WHEN (nullif(old.judged, '') IS NULL) != (nullif(new.judged, '') IS NULL)
BEGIN
    UPDATE albums SET reconciled = NULL WHERE id = new.id;
END;
CREATE TRIGGER trip_changed AFTER UPDATE ON trips
BEGIN
    UPDATE albums SET reconciled = NULL WHERE trip_id = new.id;
END;

-- Likewise, the trips are found again.
CREATE TRIGGER album_added AFTER INSERT ON albums BEGIN DELETE FROM checkpoints WHERE name = 'trips'; END;
CREATE TRIGGER album_removed AFTER DELETE ON albums BEGIN DELETE FROM checkpoints WHERE name = 'trips'; END;
CREATE TRIGGER album_regrouped AFTER UPDATE OF members, statements, previewed ON albums
BEGIN
    DELETE FROM checkpoints WHERE name = 'trips';
END;
