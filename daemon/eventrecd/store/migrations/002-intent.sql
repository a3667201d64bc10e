-- What the user asked for leaves the index, which now records what each file's sidecars carry.
-- An order is the number of one of the user's statements; see eventrecd.intent.

ALTER TABLE marks RENAME TO checkpoints;
DELETE FROM checkpoints;

ALTER TABLE folders ADD COLUMN mount BLOB;                           -- the mount point that held it when it was last read
ALTER TABLE folders ADD COLUMN previewed INTEGER NOT NULL DEFAULT 0; -- as for files, of the changes that wait for grouping
UPDATE folders SET digest = NULL;

-- Our records in the sidecars. Many files share one.
CREATE TABLE stamps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, since readers remember them
    tags TEXT NOT NULL,                    -- one a line
    provenance TEXT NOT NULL,
    UNIQUE (tags, provenance)
);
INSERT INTO stamps (tags, provenance) SELECT DISTINCT written, '' FROM files WHERE written IS NOT NULL;

ALTER TABLE files ADD COLUMN stamp_id INTEGER;                         -- what its sidecars carry
ALTER TABLE files ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;      -- they need writing even if the stamp stays
ALTER TABLE files ADD COLUMN withheld TEXT;                            -- why no harmless sidecar exists for it
ALTER TABLE files ADD COLUMN erased_answer INTEGER NOT NULL DEFAULT 0; -- the order of the answer that was erased
ALTER TABLE files ADD COLUMN previewed INTEGER NOT NULL DEFAULT 0;     -- the latest order when a dry run found it
ALTER TABLE files ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;        -- the order of the undo that it moved away from
ALTER TABLE files ADD COLUMN corrections TEXT NOT NULL DEFAULT '';     -- the ids of the splits and joins at it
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
UPDATE albums SET
    keywords_read = 0,
    previewed = (SELECT coalesce(min(previewed), 0) FROM files WHERE album_id = albums.id);
CREATE INDEX albums_with_labels ON albums (id) WHERE label IS NOT NULL OR skipped OR retractions != '' OR NOT keywords_read;

-- An album is compared again whenever anything that its desired tags rest on has changed, whoever changed it.
CREATE TRIGGER file_changed
AFTER UPDATE OF album_id, position, fingerprint, stamp_id, outdated, erased, previewed, undone, corrections ON files
BEGIN
    UPDATE albums SET reconciled = NULL WHERE id = new.album_id AND reconciled IS NOT NULL;
END;
CREATE TRIGGER album_changed AFTER UPDATE OF event, answer_id, retractions, previewed, judged ON albums
WHEN (old.event, old.answer_id, old.retractions, old.previewed, nullif(old.judged, '') IS NULL)
    IS NOT (new.event, new.answer_id, new.retractions, new.previewed, nullif(new.judged, '') IS NULL)
BEGIN
    UPDATE albums SET reconciled = NULL WHERE id = new.id;
END;
