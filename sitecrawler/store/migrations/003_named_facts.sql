-- See store/rows.py for these three columns.
ALTER TABLE resources ADD COLUMN is_stored INTEGER AS (digest IS NOT NULL);

ALTER TABLE resources ADD COLUMN needs_rereading INTEGER NOT NULL DEFAULT 0;
UPDATE resources SET needs_rereading = 1 WHERE is_stored;  -- the main text holds more now, and there is Markdown

-- A new URL's rank stood in ready_at, as a time in the first seconds of 1970.
DROP INDEX queue;
ALTER TABLE resources ADD COLUMN rank REAL NOT NULL DEFAULT 0;
UPDATE resources SET rank = ready_at, ready_at = 0 WHERE ready_at > 0 AND ready_at < 4;
CREATE INDEX queue ON resources (site, priority, ready_at, rank) WHERE ready_at IS NOT NULL;

DELETE FROM meta WHERE key = 'last_run_of_format_1';

ALTER TABLE contents ADD COLUMN markdown TEXT;
-- See pages/refusals.py for these three.
ALTER TABLE contents ADD COLUMN refusals TEXT;
ALTER TABLE contents ADD COLUMN refuses TEXT;
ALTER TABLE contents ADD COLUMN barred TEXT;
UPDATE robots_files SET applied_for = NULL;  -- so that the next crawl looks for refusals in them
ALTER TABLE contents ADD COLUMN says_not_found INTEGER NOT NULL DEFAULT 0;  -- so it is no search result or document
UPDATE contents SET says_not_found = 1 WHERE id IN (SELECT id FROM markups WHERE flaws LIKE '%["soft_404"%');

CREATE TRIGGER use_or_form_altered AFTER UPDATE OF barred, markdown, says_not_found ON contents
WHEN (OLD.barred, OLD.markdown, OLD.says_not_found) IS NOT (NEW.barred, NEW.markdown, NEW.says_not_found) BEGIN
    INSERT INTO touches (run, resource, was_content)
    SELECT (SELECT max(id) FROM run_log), id, NOT is_listing FROM resources WHERE id = OLD.id;
END;

DROP VIEW pages;
DROP VIEW stored_pages;
CREATE VIEW stored_pages AS
SELECT c.id, c.revision, c.expires_at, c.sections, c.max_snippet, c.unquotable, c.says_not_found, r.is_listing,
    r.url, r.fetch_url, r.site, r.good_at, r.changed_at,
    c.title, c.description, c.lang, c.canonical, c.text, c.fields, c.markdown, c.refuses, c.barred,
    c.main_text || coalesce(substr(c.text, c.main_start, c.main_length), '') AS main_text,
    coalesce(c.published_at, strftime('%Y-%m-%dT%H:%M:%SZ', r.published_in_feed, 'unixepoch')) AS published_at,
    coalesce(
        (
            SELECT t.url FROM resources t JOIN contents o ON o.id = t.id
            WHERE t.url = c.original AND o.original IS NULL AND (
                o.title IS c.title OR t.depth > 0 AND NOT EXISTS (
                    SELECT 1 FROM contents WHERE original = c.original LIMIT 1 OFFSET 4
                )
            )
        ),
        CASE WHEN c.preference IS NOT NULL THEN (
            SELECT url FROM resources WHERE id != c.id AND id = (
                SELECT id FROM contents WHERE text_digest = c.text_digest AND preference IS NOT NULL
                ORDER BY preference, id LIMIT 1
            )
        ) END
    ) AS copy_of
FROM contents c JOIN resources r ON r.id = c.id;

CREATE VIEW pages AS
SELECT url, fetch_url, title, description, lang, canonical, text,
    strftime('%Y-%m-%dT%H:%M:%fZ', good_at, 'unixepoch') AS fetched_at,
    strftime('%Y-%m-%dT%H:%M:%fZ', changed_at, 'unixepoch') AS changed_at,
    main_text,
    CASE WHEN copy_of IS NOT NULL THEN 'copy' WHEN is_listing THEN 'listing' ELSE 'content' END AS role,
    copy_of, published_at, fields, markdown, refuses
FROM stored_pages WHERE coalesce(expires_at > 0 + strftime('%s', 'now'), 1);

-- Private. See health/doubts.py.
CREATE TABLE symptoms (
    id INTEGER PRIMARY KEY,  -- of the page
    site INTEGER NOT NULL,
    key BLOB NOT NULL,  -- the same for answers that are alike
    links BLOB NOT NULL,  -- a digest of a possible notice's links
    was BLOB,  -- a digest of the copy that the answer would replace, or has replaced
    description TEXT,  -- while the answer is held
    since REAL NOT NULL,
    seen_at REAL NOT NULL,
    is_outage INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX alike ON symptoms (site, key, is_outage);

ALTER TABLE forgotten ADD COLUMN copy_of TEXT;  -- the target that this one was forgotten with

ALTER TABLE seedings ADD COLUMN run INTEGER;  -- the last that crawled the site. A refetch is none
UPDATE seedings SET run = (SELECT crawled_run FROM sites WHERE id = site);

ALTER TABLE sites ADD COLUMN private_run INTEGER;  -- the last that sent it a secret. See store/privacy.py
UPDATE sites SET private_run = crawled_run WHERE id IN (
    SELECT site FROM seedings, json_each(recipe, '$.header_names') WHERE value NOT LIKE 'accept' AND value NOT LIKE 'accept-%'
);

-- Traps are families now, and are learnt anew. See codes.py for the provenances, of which there is one more.
DELETE FROM patterns WHERE topic = 'repetitive';
ALTER TABLE sites DROP COLUMN traps_sampled_at;
UPDATE resources SET provenance = provenance + 1 WHERE provenance > 1;
UPDATE resources SET link_provenance = link_provenance + 1 WHERE link_provenance > 1;
UPDATE resources SET provenance = 2
WHERE provenance = 1 AND fetched_run IS NULL AND id NOT IN (SELECT target FROM edges WHERE in_main);
UPDATE families SET record = json_set(record, '$.patience', 30, '$.repeat_their_sources', json('true'))
WHERE json_extract(record, '$.left_at') IS NOT NULL AND key LIKE '%?%';

ALTER TABLE sites ADD COLUMN real_origin TEXT;  -- its www twin, if its seed's canonical or its sitemap names that

ALTER TABLE change_log ADD COLUMN outcome BLOB;  -- a digest of what the page became, by which a cursor knows a repeat

-- Private. See pages/details.py.
CREATE TABLE details (resource INTEGER, run INTEGER, record TEXT NOT NULL, PRIMARY KEY (resource, run)) WITHOUT ROWID;

-- Private. What the headers last said of each file of a type that is not read.
CREATE TABLE files (id INTEGER PRIMARY KEY, etag TEXT, last_modified TEXT, length INTEGER);

ALTER TABLE entries ADD COLUMN alternates TEXT;  -- the addresses that a sitemap names under hreflang, one on a line
