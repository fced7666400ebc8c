PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO meta VALUES('check_rules','[[], null]');
INSERT INTO meta VALUES('drop_params','');
INSERT INTO meta VALUES('id','a5a3364fb9e973503d3b2dbc7af74150');
INSERT INTO meta VALUES('reading','{"cap": [2097152, 67108864], "agent": "sitecrawler", "assets": false, "render": "off"}');
INSERT INTO meta VALUES('revision',5);
INSERT INTO meta VALUES('trailing_slash','strip');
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
INSERT INTO run_log VALUES(1,1798193328.6220507621,1798193331.5247983933,1798193331.5247983933,'finished',NULL,9,9,1,'{"include": null, "exclude": null, "allow_trap": null, "agent": "sitecrawler", "robots": "obey", "sitemaps": "on", "max_depth": null, "max_bytes": 2097152, "revisit_min": 3600.0, "revisit_max": 2592000.0, "check": []}');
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
INSERT INTO sites VALUES(1,'sample.test','seed',1,'{"include": null, "exclude": null, "allow_trap": null, "agent": "sitecrawler", "robots": "obey", "sitemaps": "on", "max_depth": null, "max_bytes": 2097152, "revisit_min": 3600.0, "revisit_max": 2592000.0, "check": []}',NULL,NULL,0.0,1798193331.521589756,0.29999999999999998889,'delay',NULL);
CREATE TABLE robots_files (
    origin TEXT PRIMARY KEY,
    fetched_at REAL NOT NULL,
    changed_run INTEGER NOT NULL,
    applied_for TEXT,  -- the agent for which the origin's rows reflect this body
    body BLOB NOT NULL,
    previous_body BLOB
);
INSERT INTO robots_files VALUES('http://sample.test',1798193328.7624206542,1,'sitecrawler',X'557365722d6167656e743a202a0a446973616c6c6f773a202f707269766174652f0a',NULL);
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
INSERT INTO resources VALUES(1,'http://sample.test','http://sample.test/',1,'page','ok',NULL,0,NULL,1,0,3,1798261406.7655527591,1798278426.1896362304,0,NULL,0,200,NULL,'text/html',314,0,0,0,0,0,1798193329.065565586,1,1798193329.065565586,1798193329.0692186355,NULL,NULL,X'c687c9ec2d0a6dd1a5c59fde',0.0,0.0,0.0,0,0,NULL,0,0.0006487369537353515625,NULL,1798193328.6220507621,1,1,NULL);
INSERT INTO resources VALUES(2,'http://sample.test/about','http://sample.test/about?utm_source=home',1,'page','ok',NULL,1,1,1,1,3,1798261407.3775794506,1798278426.8016629218,0,NULL,0,200,NULL,'text/html',129,0,0,0,0,0,1798193329.6788649559,1,1798193329.6788649559,1798193329.681245327,NULL,NULL,X'29ef0ebee6fe5e990de8e5c1',0.0,0.0,0.0,0,0,NULL,0,0.00055694580078125,NULL,1798193329.0692186355,1,1,NULL);
INSERT INTO resources VALUES(3,'http://sample.test/ja','http://sample.test/ja/',1,'page','ok',NULL,1,1,1,1,3,1798261407.6877157688,1798278427.11179924,0,NULL,0,200,NULL,'text/html',127,0,0,0,0,0,1798193329.9863502979,1,1798193329.9863502979,1798193329.9913816452,NULL,NULL,X'f52f91f25739fe1c7a7ff9e5',0.0,0.0,0.0,0,0,NULL,0,0.00060558319091796875,NULL,1798193329.0692186355,1,1,NULL);
INSERT INTO resources VALUES(4,'http://sample.test/old','http://sample.test/old',1,'page','redirect',NULL,1,1,1,1,3,1798261407.9910545348,1798278427.4151380061,0,NULL,0,301,'http://sample.test/teas','text/html',0,0,0,0,0,0,1798193330.2923445701,1,NULL,NULL,NULL,NULL,NULL,0.0,0.0,0.0,0,0,NULL,0,NULL,NULL,1798193329.0692186355,1,1,NULL);
INSERT INTO resources VALUES(5,'http://sample.test/draft','http://sample.test/draft',1,'page','ok',NULL,1,1,1,1,3,1798261408.6062412261,1798278428.0303246974,0,NULL,0,200,NULL,'text/html',119,0,1,0,0,0,1798193330.9073727131,1,1798193330.9073727131,NULL,NULL,NULL,NULL,0.0,0.0,0.0,0,0,NULL,0,0.000594615936279296875,NULL,1798193329.0692186355,1,1,NULL);
INSERT INTO resources VALUES(6,'http://sample.test/huge','http://sample.test/huge',1,'page','ok',NULL,1,1,1,1,3,1798261409.0537428855,1798278428.4778263569,0,NULL,0,200,NULL,'text/html',2096995,1,0,0,0,0,1798193331.2146146297,1,1798193331.2146146297,1798193331.3574087619,NULL,NULL,X'37ef196d381b11ada79f731a',0.0,0.0,0.0,0,0,NULL,0,0.0023136138916015625,NULL,1798193329.0692186355,1,1,NULL);
INSERT INTO resources VALUES(7,'http://sample.test/private/plans','http://sample.test/private/plans',1,'page','blocked','robots_txt',1,1,1,1,3,1798776529.0692186355,1798798129.0692186355,0,NULL,0,NULL,NULL,NULL,NULL,0,0,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0.0,0.0,0.0,0,0,NULL,0,NULL,NULL,1798193329.0692186355,1,1,NULL);
INSERT INTO resources VALUES(8,'http://sample.test/missing','http://sample.test/missing',1,'page','gone',NULL,1,1,1,1,3,1798776531.5230576992,1798798131.5230576991,0,NULL,0,404,NULL,'text/html',0,0,0,0,0,0,1798193331.5202982426,1,NULL,NULL,NULL,NULL,NULL,0.0,0.0,0.0,1,0,NULL,0,NULL,NULL,1798193329.0692186355,1,1,NULL);
INSERT INTO resources VALUES(9,'http://sample.test/sitemap.xml','http://sample.test/sitemap.xml',1,'sitemap','gone',NULL,1,1,1,0,1,1798776529.3734292984,1798798129.3734292984,0,NULL,0,404,NULL,'text/html',0,0,0,0,0,0,1798193329.3713274001,1,NULL,NULL,NULL,NULL,NULL,0.0,0.0,0.0,1,0,NULL,0,NULL,NULL,1798193329.0692186355,1,1,NULL);
INSERT INTO resources VALUES(10,'http://sample.test/teas','http://sample.test/teas',1,'page','ok',NULL,1,4,1,1,3,1798261408.2983417511,1798278427.7224252223,0,NULL,0,200,NULL,'text/html',132,0,0,0,0,0,1798193330.5998437404,1,1798193330.5998437404,1798193330.6020076274,NULL,NULL,X'a0556dd3de2faab8aa6b1a02',0.0,0.0,0.0,0,0,NULL,0,0.000511646270751953125,NULL,1798193330.2947204112,1,1,NULL);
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
INSERT INTO contents VALUES(1,1,1,1,1,X'78b2119d636dd308e0c21d09',NULL,NULL,'A sample tea shop',NULL,NULL,NULL,replace('We sell green tea.\nlink link link link link link link','\n',char(10)));
INSERT INTO contents VALUES(2,2,1,1,1,X'640c12d1d1c609fbfb03f6fe',NULL,NULL,'About us',NULL,NULL,NULL,replace('The shop opened in 1901.\nlink','\n',char(10)));
INSERT INTO contents VALUES(3,3,1,1,1,X'2cac3ccf0371a4a36b6604f0',NULL,NULL,'お茶の店',NULL,NULL,NULL,replace('緑茶を販売しています。\nlink','\n',char(10)));
INSERT INTO contents VALUES(6,5,1,1,1,X'c0b96a788b04de55459d414b',NULL,NULL,'A page over 2 MB',NULL,NULL,NULL,'Start.');
INSERT INTO contents VALUES(10,4,1,1,1,X'7465e33f4caffb63139d9fb9',NULL,NULL,'Our teas',NULL,NULL,NULL,replace('Sencha, matcha and hojicha.\nlink','\n',char(10)));
CREATE TABLE edges (
    source INTEGER NOT NULL,
    target INTEGER NOT NULL,
    anchor TEXT,
    nofollow INTEGER NOT NULL,
    first_run INTEGER NOT NULL,
    PRIMARY KEY (source, target)
) WITHOUT ROWID;
INSERT INTO edges VALUES(1,2,'link',0,1);
INSERT INTO edges VALUES(1,3,'link',0,1);
INSERT INTO edges VALUES(1,4,'link',0,1);
INSERT INTO edges VALUES(1,5,'link',0,1);
INSERT INTO edges VALUES(1,6,'link',0,1);
INSERT INTO edges VALUES(1,7,'link',0,1);
INSERT INTO edges VALUES(1,8,'link',0,1);
INSERT INTO edges VALUES(2,1,'link',0,1);
INSERT INTO edges VALUES(3,1,'link',0,1);
INSERT INTO edges VALUES(4,10,NULL,0,1);
INSERT INTO edges VALUES(10,1,'link',0,1);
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
CREATE TABLE beliefs (
    site INTEGER NOT NULL,
    kind TEXT NOT NULL,
    when_moved REAL NOT NULL,
    when_still REAL NOT NULL,
    PRIMARY KEY (site, kind)
) WITHOUT ROWID;
CREATE TABLE patterns (
    site INTEGER NOT NULL,
    topic TEXT NOT NULL,
    pattern TEXT NOT NULL,
    score INTEGER NOT NULL,
    PRIMARY KEY (site, topic, pattern)
) WITHOUT ROWID;
CREATE TABLE siblings (key INTEGER PRIMARY KEY, resource INTEGER NOT NULL);
CREATE TABLE weights (
    id INTEGER PRIMARY KEY,
    first_run INTEGER NOT NULL,
    inline_script INTEGER NOT NULL,
    inline_style INTEGER NOT NULL,
    offsets TEXT NOT NULL
);
INSERT INTO weights VALUES(6,1,2096907,0,'{"title": 27}');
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
INSERT INTO fetch_log VALUES(1,1,1,1798193329.065565586,200,NULL,314,0.00182247161865234375);
INSERT INTO fetch_log VALUES(2,1,9,1798193329.3713274001,404,NULL,0,0.001501560211181640625);
INSERT INTO fetch_log VALUES(3,1,2,1798193329.6788649559,200,NULL,129,0.001430034637451171875);
INSERT INTO fetch_log VALUES(4,1,3,1798193329.9863502979,200,NULL,127,0.0016753673553466796875);
INSERT INTO fetch_log VALUES(5,1,4,1798193330.2923445701,301,NULL,0,0.001555919647216796875);
INSERT INTO fetch_log VALUES(6,1,10,1798193330.5998437404,200,NULL,132,0.00131988525390625);
INSERT INTO fetch_log VALUES(7,1,5,1798193330.9073727131,200,NULL,119,0.0013790130615234375);
INSERT INTO fetch_log VALUES(8,1,6,1798193331.2146146297,200,NULL,2096995,0.0074005126953125);
INSERT INTO fetch_log VALUES(9,1,8,1798193331.5202982426,404,NULL,0,0.002062320709228515625);
CREATE TABLE change_log (
    run INTEGER NOT NULL,
    resource INTEGER NOT NULL,
    change TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (run, resource)
) WITHOUT ROWID;
INSERT INTO change_log VALUES(1,1,'added',1798193329.0692186355);
INSERT INTO change_log VALUES(1,2,'added',1798193329.681245327);
INSERT INTO change_log VALUES(1,3,'added',1798193329.9913816452);
INSERT INTO change_log VALUES(1,6,'added',1798193331.3574087619);
INSERT INTO change_log VALUES(1,10,'added',1798193330.6020076274);
CREATE INDEX queue ON resources (site, band, ready_at) WHERE ready_at IS NOT NULL;
CREATE INDEX revisions ON contents (revision);
CREATE INDEX expiries ON contents (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX entries_by_source ON entries (source);
CREATE INDEX fetches_by_resource ON fetch_log (resource);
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
COMMIT;
PRAGMA application_id = 1396929143;
PRAGMA user_version = 1;
