ALTER TABLE resources RENAME COLUMN band TO priority;
ALTER TABLE resources RENAME COLUMN lineage TO provenance;
ALTER TABLE resources RENAME COLUMN barren TO link_provenance;
ALTER TABLE resources RENAME COLUMN hint TO lastmod_moved_in;
ALTER TABLE resources RENAME COLUMN vouched TO trusts_lastmod;
ALTER TABLE resources RENAME COLUMN verdict_run TO state_run;
ALTER TABLE beliefs RENAME TO lastmod_trust;
-- Their evidence was gathered by a rule that took some real pages for traps.
DELETE FROM patterns WHERE topic = 'barren';

-- How its pages were last read. See policy/reading.py.
ALTER TABLE sites ADD COLUMN reading TEXT;
UPDATE sites SET reading = (SELECT value FROM meta WHERE key = 'reading') WHERE crawled_run IS NOT NULL;
DELETE FROM meta WHERE key = 'reading';

ALTER TABLE contents ADD COLUMN fields TEXT;
ALTER TABLE contents ADD COLUMN published_at TEXT;
ALTER TABLE resources ADD COLUMN published_in_feed REAL;

ALTER TABLE contents ADD COLUMN is_rendered INTEGER;
UPDATE contents SET is_rendered = 1 WHERE id IN (SELECT id FROM renderings WHERE finding NOT LIKE '%"render!_%' ESCAPE '!');

-- The main text is `main_text`, followed by this stretch of `text` if there is one.
ALTER TABLE contents ADD COLUMN main_start INTEGER;
ALTER TABLE contents ADD COLUMN main_length INTEGER;
ALTER TABLE contents ADD COLUMN main_text TEXT;
ALTER TABLE contents ADD COLUMN sections TEXT;  -- JSON: [line of the main text, level, anchor] for each

ALTER TABLE contents ADD COLUMN max_snippet INTEGER;
ALTER TABLE contents ADD COLUMN unquotable TEXT;  -- JSON: the stretches of the main text under data-nosnippet
ALTER TABLE edges ADD COLUMN in_main INTEGER;  -- whether the link lies in its page's main content

-- See policy/copies.py.
ALTER TABLE resources ADD COLUMN is_listing INTEGER NOT NULL DEFAULT 0;
ALTER TABLE contents ADD COLUMN original TEXT;
ALTER TABLE contents ADD COLUMN preference BLOB;
CREATE INDEX same_text ON contents (text_digest, preference) WHERE preference IS NOT NULL;
CREATE INDEX same_original ON contents (original) WHERE original IS NOT NULL;

-- Such a page is read whole when it is next due. See policy/upgrade.py.
UPDATE resources SET digest = x'' WHERE digest IS NOT NULL;

ALTER TABLE change_log ADD COLUMN what TEXT;

-- Each time a stored page was altered, even in a way that `changes` leaves out or that was taken back, with what
-- other pages' roles rested on until then. Triggers fill it, so that no writer can forget to. See queries/documents.py.
CREATE TABLE touches (
    run INTEGER NOT NULL,
    resource INTEGER NOT NULL,
    was_content INTEGER NOT NULL,  -- 0 only if it surely was not
    text_digest BLOB,
    original INTEGER
);
INSERT INTO meta SELECT 'last_run_without_touches', coalesce(max(id), 0) FROM run_log;
CREATE TRIGGER copy_altered AFTER UPDATE ON contents
WHEN (
    OLD.title, OLD.description, OLD.lang, OLD.published_at, OLD.fields, OLD.sections, OLD.max_snippet, OLD.unquotable,
    OLD.text_digest, OLD.text IS NULL, OLD.original, OLD.preference, OLD.expires_at
) IS NOT (
    NEW.title, NEW.description, NEW.lang, NEW.published_at, NEW.fields, NEW.sections, NEW.max_snippet, NEW.unquotable,
    NEW.text_digest, NEW.text IS NULL, NEW.original, NEW.preference, NEW.expires_at
) BEGIN
    INSERT INTO touches (run, resource, was_content, text_digest, original)
    SELECT (SELECT max(id) FROM run_log), id, NOT is_listing, OLD.text_digest,
        (SELECT id FROM resources WHERE url = OLD.original)
    FROM resources WHERE id = OLD.id;
END;
CREATE TRIGGER copy_deleted AFTER DELETE ON contents BEGIN
    INSERT INTO touches (run, resource, was_content, text_digest, original)
    SELECT max(id), OLD.id, 1, OLD.text_digest, (SELECT id FROM resources WHERE url = OLD.original) FROM run_log;
END;
CREATE TRIGGER page_altered AFTER UPDATE OF is_listing, fetch_url, published_in_feed, depth ON resources
WHEN OLD.digest IS NOT NULL AND (OLD.is_listing, OLD.fetch_url, OLD.published_in_feed, OLD.depth = 0)
    IS NOT (NEW.is_listing, NEW.fetch_url, NEW.published_in_feed, NEW.depth = 0)
BEGIN
    INSERT INTO touches (run, resource, was_content) SELECT max(id), OLD.id, NOT OLD.is_listing FROM run_log;
END;

-- See store/versions.py.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    resource INTEGER NOT NULL,
    run INTEGER NOT NULL,  -- in which it was replaced
    is_last INTEGER NOT NULL,
    packed BLOB NOT NULL
);
CREATE INDEX versions_by_resource ON versions (resource);

-- What sets a page's revisits beside its own history. See policy/revisits.py.
ALTER TABLE resources ADD COLUMN dated_at REAL;
CREATE TABLE change_rates (
    site INTEGER NOT NULL,
    family TEXT NOT NULL,
    visits REAL NOT NULL,
    changes REAL NOT NULL,
    watched REAL NOT NULL,
    PRIMARY KEY (site, family)
) WITHOUT ROWID;

-- See traps/yields.py.
CREATE TABLE families (
    site INTEGER NOT NULL,
    key TEXT NOT NULL,
    record TEXT NOT NULL,  -- JSON
    PRIMARY KEY (site, key)
);
ALTER TABLE sites ADD COLUMN traps_sampled_at REAL;

-- Private. A canonical under another title is doubted if it is a seed, or if five pages name it.
CREATE VIEW stored_pages AS
SELECT c.id, c.revision, c.expires_at, c.sections, c.max_snippet, c.unquotable, r.is_listing,
    r.url, r.fetch_url, r.site, r.good_at, r.changed_at,
    c.title, c.description, c.lang, c.canonical, c.text, c.fields,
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

DROP VIEW pages;
CREATE VIEW pages AS
SELECT url, fetch_url, title, description, lang, canonical, text,
    strftime('%Y-%m-%dT%H:%M:%fZ', good_at, 'unixepoch') AS fetched_at,
    strftime('%Y-%m-%dT%H:%M:%fZ', changed_at, 'unixepoch') AS changed_at,
    main_text,
    CASE WHEN copy_of IS NOT NULL THEN 'copy' WHEN is_listing THEN 'listing' ELSE 'content' END AS role,
    copy_of, published_at, fields
FROM stored_pages;

DROP VIEW changes;
CREATE VIEW changes AS
SELECT c.run, r.url, c.change, strftime('%Y-%m-%dT%H:%M:%fZ', c.at, 'unixepoch') AS at, c.what
FROM change_log c JOIN resources r ON r.id = c.resource;

-- See policy/forgotten.py.
CREATE TABLE forgotten (
    host TEXT NOT NULL,
    rest TEXT NOT NULL,
    is_prefix INTEGER NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (host, rest, is_prefix)
) WITHOUT ROWID;

-- How each site was last crawled, and how that went. See frontier/seedings.py.
CREATE TABLE seedings (
    site INTEGER PRIMARY KEY,
    seed_host TEXT NOT NULL,
    seeds_file TEXT,
    is_dropped INTEGER NOT NULL,  -- that file no longer lists it
    recipe TEXT NOT NULL,  -- JSON
    worked_at REAL,
    unwell_since REAL,  -- the start of the first run since then
    failure TEXT
);

-- See store/pruning.py.
CREATE INDEX unlinked ON resources (unlinked_run) WHERE unlinked_run IS NOT NULL;

-- What the audit needs from a page's markup. It holds addresses and checksums, and none of the page's text.
CREATE TABLE markups (
    id INTEGER PRIMARY KEY,
    first_run INTEGER NOT NULL,
    anchors BLOB,  -- see policy/fragments.py. Null unless all of them are known
    lost_anchors BLOB,  -- those that went in anchors_run
    anchors_run INTEGER NOT NULL DEFAULT 0,
    fragments BLOB,  -- JSON under zlib: {id of a link's target: {fragment: first run}}
    alternates TEXT,  -- JSON: {URL under hreflang: first run}. Null unless all of them are known
    alternates_run INTEGER NOT NULL DEFAULT 0,  -- in which it last dropped one
    flaws TEXT  -- JSON: [code, target, detail, in furniture, first run] for each. Null until it has been read
);
INSERT INTO markups (id, first_run) SELECT id, 0 FROM resources
WHERE good_at IS NOT NULL AND (kind = 'page' OR content_type = 'text/css');
INSERT INTO meta SELECT 'last_run_of_format_1', coalesce(max(id), 0) FROM run_log;
DELETE FROM meta WHERE key = 'check_rules';  -- so that outside links are judged again, since nofollow ones now count
ALTER TABLE contents ADD COLUMN title_run INTEGER;  -- null until it has changed
ALTER TABLE contents ADD COLUMN description_run INTEGER;
ALTER TABLE run_log ADD COLUMN is_refetch INTEGER;
