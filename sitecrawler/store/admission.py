"""Whether a known URL may be fetched. Rules are applied when it is found, and again when they change."""

import json
from dataclasses import replace

from sitecrawler.policy.codes import CHECK_KINDS, SITEMAP_KINDS, Kind, Priority, Reason, State
from sitecrawler.policy.robots import Robots, RobotsFile
from sitecrawler.policy.scope import Scope
from sitecrawler.policy.urls import host_of, origin_of
from sitecrawler.store.contents import Contents
from sitecrawler.store.context import Context, Site
from sitecrawler.store.patterns import Patterns
from sitecrawler.store.rows import Row
from sitecrawler.store.runs import deciding_arguments
from sitecrawler.store.schedule import Schedule


class Admission:
    def __init__(self, context: Context, patterns: Patterns, schedule: Schedule, contents: Contents) -> None:
        self._context = context
        self._db = context.db
        self._patterns = patterns
        self._schedule = schedule
        self._contents = contents
        scope = context.params.scope
        # include and max_depth narrow the pages; they must not hide the sitemap that lists them.
        self._scopes: dict[str, Scope] = {
            Kind.PAGE: scope,
            **dict.fromkeys(SITEMAP_KINDS, replace(scope, include=None)),
            **dict.fromkeys(CHECK_KINDS, replace(scope, include=None, max_depth=None)),
        }
        self._arguments = deciding_arguments(context.params)

    def place(self, row: Row) -> None:
        """Queue, skip or block a row."""
        if row.kind in (Kind.PAGE, Kind.FEED) and row.site not in self._context.sites:
            return  # it is judged when its own site is next crawled
        if reason := self._refusal(row):
            if (row.state, row.reason) != (State.SKIPPED, reason):
                self._context.tally[f"reason/{reason}"] += 1
            row.state, row.reason = State.SKIPPED, reason
            self._schedule.never(row)
            return
        allowed = self.allows(row.fetch_url)
        if allowed is False and row.other_spelling and self.allows(row.other_spelling):
            row.fetch_url, row.other_spelling, allowed = row.other_spelling, None, True
        if allowed is False:
            if row.state != State.BLOCKED:
                self.block(row, Reason.ROBOTS_TXT)
        elif row.state == State.SKIPPED or (allowed and row.reason == Reason.ROBOTS_TXT):
            row.state, row.reason = State.QUEUED if row.digest is None else State.OK, None
            self._schedule.now(row)

    def allows(self, fetch_url: str) -> bool | None:
        """None until this run has read the origin's robots.txt."""
        if self._context.params.robots == "ignore":
            return True
        robots = self._context.robots.get(origin_of(fetch_url))
        return robots.allows(fetch_url) if robots else None

    def block(self, row: Row, reason: Reason) -> None:
        row.failures = row.failures + 1 if row.state == State.BLOCKED else 1
        row.state, row.reason = State.BLOCKED, reason
        self._context.tally[f"reason/{reason}"] += 1
        self._contents.remove(row)
        self._schedule.later(row, self._schedule.revisit.while_absent(row.failures))

    def _refusal(self, row: Row) -> Reason | None:
        params = self._context.params
        if row.kind in CHECK_KINDS and ("assets" if row.kind == Kind.ASSET else "external") not in params.check:
            return Reason.OFF_SITE
        if row.kind in SITEMAP_KINDS and params.sitemaps == "off" and row.depth:
            return Reason.SITEMAPS_OFF
        if reason := self._scopes[row.kind].refusal(row.url, row.fetch_url, row.depth):
            return reason
        if not row.followed:
            return Reason.NOFOLLOW
        if row.kind == Kind.PAGE and row.fetched_run is None and self._patterns.is_trap(row):
            return Reason.TRAP
        return None

    def take_up(self, site: Site) -> None:
        """Bring a site's stored rows in line with this run's arguments."""
        self._patterns.load(site.id)
        before = json.loads(self._db.value("SELECT rules FROM sites WHERE id = ?", site.id) or "{}")
        if before != self._arguments:
            bounds_moved = any(before.get(name) != self._arguments[name] for name in ("revisit_min", "revisit_max"))
            for row in self._context.rows.sweep(site.id, site.host):
                if row.kind == Kind.EXTERNAL:
                    self.make_page(row)
                elif bounds_moved:
                    self._schedule.again(row)
                self.place(row)
            self._db.execute("UPDATE sites SET rules = ? WHERE id = ?", (json.dumps(self._arguments), site.id))
            self._db.execute(
                "UPDATE robots_files SET applied_for = NULL WHERE origin IN ('http://' || ?1, 'https://' || ?1)",
                (site.host,),
            )
        self._context.stirred.update((site.id, band) for band in Priority)

    def make_page(self, row: Row) -> None:
        """What was an outside link or an asset is a page of a crawled site after all."""
        row.kind, row.state, row.reason, row.fetched_run = Kind.PAGE, State.SKIPPED, None, None
        self._context.tally["new_urls"] += 1

    def take_up_checks(self) -> None:
        """Outside links and assets that earlier runs recorded, when `check` or `exclude` has changed."""
        rules = json.dumps([self._arguments[name] for name in ("check", "exclude")])
        if self._context.params.check and self._db.meta("check_rules") != rules:
            for id in self._db.column("SELECT id FROM resources WHERE kind IN ('external', 'asset')"):
                row = self._context.rows.get(id)
                self.place(row)
                self._context.rows.save(row)
        self._db.set_meta("check_rules", rules)

    def apply_lessons(self) -> None:
        """Judge a site's queue again after one of its patterns has shown itself a trap, or slow."""
        while self._patterns.learnt:
            site = self._context.sites[self._patterns.learnt.pop()]
            for row in self._context.rows.sweep(site.id, site.host, "kind = 'page' AND ready_at IS NOT NULL"):
                self._patterns.claim_session(row)
                self.place(row)
                if row.band in (Priority.NEW, Priority.REVISIT) and self._patterns.is_heavy(row):
                    row.band = Priority.HEAVY
                    self._context.stirred.add((site.id, Priority.HEAVY))

    def saved_robots(self, origin: str) -> RobotsFile | None:
        saved = self._db.execute("SELECT body, fetched_at FROM robots_files WHERE origin = ?", (origin,)).fetchone()
        return RobotsFile(origin, *saved) if saved else None

    def apply_robots(self, file: RobotsFile, robots: Robots, site: int) -> None:
        context = self._context
        context.robots[file.origin] = robots
        self._db.execute(
            "INSERT INTO robots_files VALUES (?1, ?2, ?3, NULL, ?4, NULL) ON CONFLICT (origin) DO UPDATE SET"
            " changed_run = CASE WHEN body = ?4 THEN changed_run ELSE ?3 END,"
            " applied_for = CASE WHEN body = ?4 THEN applied_for END,"
            " previous_body = CASE WHEN body = ?4 THEN previous_body ELSE body END, fetched_at = ?2, body = ?4",
            (file.origin, file.fetched_at, context.run, file.body),
        )
        stale = self._db.execute(
            "UPDATE robots_files SET applied_for = ?1 WHERE origin = ?2 AND applied_for IS NOT ?1",
            (context.params.agent, file.origin),
        ).rowcount
        if stale and site in context.sites:
            previous = self._db.value("SELECT previous_body FROM robots_files WHERE origin = ?", file.origin)
            self._apply_rules(file.origin, site, robots, Robots(previous or b"", context.params.agent))

    def _apply_rules(self, origin: str, site: int, robots: Robots, previous: Robots) -> None:
        for row in self._context.rows.sweep(site, host_of(origin)):
            if origin_of(row.url) != origin:
                continue
            is_waiting_seed = row.band == Priority.FIRST and row.ready_at is not None
            if not is_waiting_seed:  # a seed gets its verdict, and its message, from the middleware
                self.place(row)
            if robots.noindex_line(row.fetch_url):
                if row.digest is not None:
                    self._contents.hide(row)
            elif row.noindex and row.state == State.OK and not is_waiting_seed and previous.noindex_line(row.fetch_url):
                self._schedule.now(row)
