ALTER TABLE resources RENAME COLUMN band TO priority;
ALTER TABLE resources RENAME COLUMN lineage TO provenance;
ALTER TABLE resources RENAME COLUMN barren TO link_provenance;
ALTER TABLE resources RENAME COLUMN hint TO lastmod_moved_in;
ALTER TABLE resources RENAME COLUMN vouched TO trusts_lastmod;
ALTER TABLE resources RENAME COLUMN verdict_run TO state_run;
ALTER TABLE beliefs RENAME TO lastmod_trust;
UPDATE patterns SET topic = 'repetitive' WHERE topic = 'barren';

-- How its pages were last read. See policy/reading.py.
ALTER TABLE sites ADD COLUMN reading TEXT;
UPDATE sites SET reading = (SELECT value FROM meta WHERE key = 'reading') WHERE crawled_run IS NOT NULL;
DELETE FROM meta WHERE key = 'reading';

ALTER TABLE contents ADD COLUMN fields TEXT;
ALTER TABLE contents ADD COLUMN main_text TEXT;
ALTER TABLE contents ADD COLUMN published_at TEXT;

DROP VIEW pages;
CREATE VIEW pages AS
SELECT r.url, r.fetch_url, c.title, c.description, c.lang, c.canonical, c.text,
    strftime('%Y-%m-%dT%H:%M:%fZ', r.good_at, 'unixepoch') AS fetched_at,
    strftime('%Y-%m-%dT%H:%M:%fZ', r.changed_at, 'unixepoch') AS changed_at,
    c.fields, c.main_text, c.published_at
FROM contents c JOIN resources r ON r.id = c.id;
