CREATE TABLE IF NOT EXISTS sitecrawler_migrations (name text PRIMARY KEY);  -- those of Procrastinate that were run

CREATE TABLE IF NOT EXISTS sitecrawler_sites (
    host text PRIMARY KEY,
    arguments jsonb NOT NULL,
    every_seconds float8 NOT NULL,
    next_run_at timestamptz NOT NULL DEFAULT now(),
    not_before timestamptz,  -- as the host asked
    job bigint NOT NULL DEFAULT 0,  -- the latest to take the site; an earlier one is stale
    worker text,  -- set while that job holds the site
    lease_seconds float8 NOT NULL DEFAULT 0,
    in_round boolean NOT NULL DEFAULT false,  -- the next slice goes on with the last one's work
    snapshot text,
    outcome text,
    cause text,
    pages bigint,
    failures int NOT NULL DEFAULT 0,
    finished_at timestamptz
);
