-- See store/rows.py for these three columns.
ALTER TABLE resources ADD COLUMN is_stored INTEGER AS (digest IS NOT NULL);

ALTER TABLE resources ADD COLUMN needs_rereading INTEGER NOT NULL DEFAULT 0;
UPDATE resources SET needs_rereading = 1 WHERE digest = x'';

-- A new URL's rank stood in ready_at, as a time in the first seconds of 1970.
DROP INDEX queue;
ALTER TABLE resources ADD COLUMN rank REAL NOT NULL DEFAULT 0;
UPDATE resources SET rank = ready_at, ready_at = 0 WHERE ready_at > 0 AND ready_at < 4;
CREATE INDEX queue ON resources (site, priority, ready_at, rank) WHERE ready_at IS NOT NULL;

DELETE FROM meta WHERE key = 'last_run_of_format_1';
