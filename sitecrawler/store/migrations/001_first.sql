-- Times are Unix seconds. A column named *_run holds the run in which something last became true.

CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO meta VALUES ('id', lower(hex(randomblob(16)))), ('revision', 0);

CREATE TABLE run_log (
    id INTEGER PRIMARY KEY,
    started_at REAL NOT NULL,
    alive_at REAL NOT NULL,
    finished_at REAL,
    outcome TEXT,
    cause TEXT,
    fetched INTEGER NOT NULL DEFAULT 0,
    new_urls INTEGER NOT NULL DEFAULT 0,
    first_fetch INTEGER NOT NULL,
    arguments TEXT NOT NULL
);

CREATE TABLE sites (
    id INTEGER PRIMARY KEY,
    host TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    crawled_run INTEGER,
    rules TEXT,  -- the arguments that its rows were last judged by
    not_before REAL,
    pause_reason TEXT,
    backoff REAL NOT NULL DEFAULT 0,
    last_start REAL NOT NULL DEFAULT 0,
    gap REAL NOT NULL DEFAULT 0,
    gap_reason TEXT,
    trouble TEXT
);

CREATE TABLE robots_files (
    origin TEXT PRIMARY KEY,
    fetched_at REAL NOT NULL,
    changed_run INTEGER NOT NULL,
    applied_for TEXT,  -- the agent for which the origin's rows reflect this body
    body BLOB NOT NULL,
    previous_body BLOB
);

-- Every URL that was ever named, on whichever host. See frontier/rows.py for the columns.
CREATE TABLE resources (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    fetch_url TEXT NOT NULL,
    site INTEGER,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,
    depth INTEGER NOT NULL,
    found_on INTEGER,
    followed INTEGER NOT NULL,
    lineage INTEGER NOT NULL,
    band INTEGER NOT NULL,
    ready_at REAL,
    due_at REAL,
    hops INTEGER NOT NULL DEFAULT 0,
    other_spelling TEXT,
    tried_other INTEGER NOT NULL DEFAULT 0,
    status INTEGER,
    redirect_to TEXT,
    content_type TEXT,
    bytes INTEGER,
    truncated INTEGER NOT NULL DEFAULT 0,
    noindex INTEGER NOT NULL DEFAULT 0,
    nofollow INTEGER NOT NULL DEFAULT 0,
    noarchive INTEGER NOT NULL DEFAULT 0,
    barren INTEGER NOT NULL DEFAULT 0,
    fetched_at REAL,
    fetched_run INTEGER,
    good_at REAL,
    changed_at REAL,
    etag TEXT,
    last_modified TEXT,
    digest BLOB,
    visits REAL NOT NULL DEFAULT 0,
    changes REAL NOT NULL DEFAULT 0,
    watched REAL NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    refusals INTEGER NOT NULL DEFAULT 0,
    hint TEXT,
    vouched INTEGER NOT NULL DEFAULT 0,
    seconds REAL,
    slow_run INTEGER,
    first_seen REAL NOT NULL,
    first_run INTEGER NOT NULL,
    verdict_run INTEGER NOT NULL,
    unlinked_run INTEGER
);
CREATE INDEX queue ON resources (site, band, ready_at) WHERE ready_at IS NOT NULL;

CREATE TABLE contents (
    id INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL,
    added_run INTEGER NOT NULL,
    text_run INTEGER NOT NULL,
    canonical_run INTEGER NOT NULL,
    text_digest BLOB,
    previous_text_digest BLOB,
    expires_at REAL,
    title TEXT,
    description TEXT,
    lang TEXT,
    canonical TEXT,
    text TEXT
);
CREATE INDEX revisions ON contents (revision);
CREATE INDEX expiries ON contents (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE edges (
    source INTEGER NOT NULL,
    target INTEGER NOT NULL,
    anchor TEXT,
    nofollow INTEGER NOT NULL,
    first_run INTEGER NOT NULL,
    PRIMARY KEY (source, target)
) WITHOUT ROWID;

-- A page's feeds and assets.
CREATE TABLE attachments (
    source INTEGER NOT NULL,
    target INTEGER NOT NULL,
    first_run INTEGER NOT NULL,
    PRIMARY KEY (source, target)
) WITHOUT ROWID;

CREATE TABLE entries (
    target INTEGER NOT NULL,
    source INTEGER NOT NULL,
    kind TEXT NOT NULL,
    modified REAL,
    first_run INTEGER NOT NULL,
    last_run INTEGER NOT NULL,
    PRIMARY KEY (target, source)
) WITHOUT ROWID;
CREATE INDEX entries_by_source ON entries (source);

CREATE TABLE beliefs (
    site INTEGER NOT NULL,
    kind TEXT NOT NULL,
    when_moved REAL NOT NULL,
    when_still REAL NOT NULL,
    PRIMARY KEY (site, kind)
) WITHOUT ROWID;

-- What has been learnt about a site's URL patterns. See frontier/patterns.py for the topics.
CREATE TABLE patterns (
    site INTEGER NOT NULL,
    topic TEXT NOT NULL,
    pattern TEXT NOT NULL,
    score INTEGER NOT NULL,
    PRIMARY KEY (site, topic, pattern)
) WITHOUT ROWID;

-- The first URL seen for each hash of "this URL, with any value for this one parameter".
CREATE TABLE siblings (key INTEGER PRIMARY KEY, resource INTEGER NOT NULL);

CREATE TABLE weights (
    id INTEGER PRIMARY KEY,
    first_run INTEGER NOT NULL,
    inline_script INTEGER NOT NULL,
    inline_style INTEGER NOT NULL,
    offsets TEXT NOT NULL
);

CREATE TABLE renderings (
    id INTEGER PRIMARY KEY,
    finding TEXT NOT NULL,  -- JSON: what rendering showed
    first_runs TEXT NOT NULL  -- JSON: since when each part of it has held
);

CREATE TABLE fetch_log (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    resource INTEGER NOT NULL,
    at REAL NOT NULL,
    status INTEGER,
    error TEXT,
    bytes INTEGER,
    seconds REAL
);
CREATE INDEX fetches_by_resource ON fetch_log (resource);

CREATE TABLE change_log (
    run INTEGER NOT NULL,
    resource INTEGER NOT NULL,
    change TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (run, resource)
) WITHOUT ROWID;

-- The views are public: they only ever gain columns.

CREATE VIEW urls AS
SELECT r.url, r.fetch_url, s.host, r.kind, r.state, r.reason, r.status, r.depth,
    (SELECT url FROM resources WHERE id = r.found_on) AS found_on,
    r.redirect_to, r.content_type, r.bytes, r.truncated, r.noindex, r.nofollow, r.noarchive,
    strftime('%Y-%m-%dT%H:%M:%fZ', r.first_seen, 'unixepoch') AS first_seen,
    strftime('%Y-%m-%dT%H:%M:%fZ', r.fetched_at, 'unixepoch') AS fetched_at,
    strftime('%Y-%m-%dT%H:%M:%fZ', r.changed_at, 'unixepoch') AS changed_at,
    strftime('%Y-%m-%dT%H:%M:%fZ', r.due_at, 'unixepoch') AS due_at
FROM resources r JOIN sites s ON s.id = r.site
WHERE r.kind IN ('page', 'sitemap', 'feed');

CREATE VIEW pages AS
SELECT r.url, r.fetch_url, c.title, c.description, c.lang, c.canonical, c.text,
    strftime('%Y-%m-%dT%H:%M:%fZ', r.good_at, 'unixepoch') AS fetched_at,
    strftime('%Y-%m-%dT%H:%M:%fZ', r.changed_at, 'unixepoch') AS changed_at
FROM contents c JOIN resources r ON r.id = c.id;

CREATE VIEW links AS
SELECT s.url AS source, t.url AS target, e.anchor, e.nofollow, s.site IS t.site AS internal
FROM edges e JOIN resources s ON s.id = e.source JOIN resources t ON t.id = e.target;

CREATE VIEW fetches AS
SELECT f.run, r.url, strftime('%Y-%m-%dT%H:%M:%fZ', f.at, 'unixepoch') AS at,
    f.status, f.error, f.bytes, f.seconds
FROM fetch_log f JOIN resources r ON r.id = f.resource;

CREATE VIEW hosts AS
SELECT host, role, strftime('%Y-%m-%dT%H:%M:%fZ', not_before, 'unixepoch') AS not_before FROM sites;

-- A live run marks alive_at every few seconds, so one that fell silent was killed.
CREATE VIEW runs AS
SELECT id,
    strftime('%Y-%m-%dT%H:%M:%fZ', started_at, 'unixepoch') AS started_at,
    strftime('%Y-%m-%dT%H:%M:%fZ', finished_at, 'unixepoch') AS finished_at,
    coalesce(outcome, CASE WHEN alive_at < strftime('%s', 'now') - 120 THEN 'crashed' END) AS outcome,
    fetched, new_urls, cause
FROM run_log;

CREATE VIEW changes AS
SELECT c.run, r.url, c.change, strftime('%Y-%m-%dT%H:%M:%fZ', c.at, 'unixepoch') AS at
FROM change_log c JOIN resources r ON r.id = c.resource;

CREATE VIEW checks AS
SELECT url, kind, state, reason, status, redirect_to,
    strftime('%Y-%m-%dT%H:%M:%fZ', fetched_at, 'unixepoch') AS fetched_at
FROM resources
WHERE kind IN ('external', 'asset') AND state != 'skipped';
