"""Sitemaps and feeds: their entries, and what their dates make due."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from sitecrawler.codes import SITEMAP_KINDS, Kind, Priority, Provenance, State
from sitecrawler.extract.values import Entry
from sitecrawler.frontier.discovery import Discovery, Mention
from sitecrawler.frontier.hosts import Hosts
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.robots import RobotsFiles
from sitecrawler.frontier.rows import Row, Rows
from sitecrawler.params import Params
from sitecrawler.revisits.lastmod import SPOT_CHECKS, LastmodTrust, is_worth_a_spot_check, lastmod_is_conclusive
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.units import counted
from sitecrawler.urls import WEB_SCHEMES, Address, Normalizer, origin_of, readable, resolve, split

logger = logging.getLogger(__name__)

_GUESSED = "/sitemap.xml"
_GUESSES = 3  # runs in a row that find nothing there. It then waits like any URL that is gone
_HAS_ENTRIES = "SELECT 1 FROM entries WHERE source = ?"


def is_guessed_sitemap(row: Row) -> bool:
    return row.url == origin_of(row.url) + _GUESSED


@dataclass
class Sitemaps:
    db: Database
    run: RunLog
    params: Params
    rows: Rows
    hosts: Hosts
    robots: RobotsFiles
    queue: Queue
    discovery: Discovery
    normalizer: Normalizer
    _opened_origins: set[str] = field(default_factory=set)
    _changed: set[int] = field(default_factory=set)
    _elsewhere: dict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # entries by host
    _distrusted: set[int] = field(default_factory=set)

    def open_origin(self, page: Row) -> None:
        """Once in a run, when a site first answers: make its top-level sitemaps due."""
        origin = origin_of(page.url)
        if self.params.sitemaps == "off" or origin in self._opened_origins:
            return
        self._opened_origins.add(origin)
        robots = self.robots.by_origin.get(origin)
        named = robots.sitemaps if robots else None
        for name in named or [_GUESSED]:
            url = resolve(name, origin)
            if url and url.startswith(WEB_SCHEMES):
                mention = Mention(page, 1, Provenance.LISTED, Kind.SITEMAP)
                row = self.discovery.meet(self.normalizer.address(url), mention, may_be_elsewhere=True)
                if row.site not in self.hosts.sites:
                    self.queue.feeds_elsewhere.add(row.id)
                if named or row.state != State.GONE or row.failures < _GUESSES:
                    self._want(row)
        self._spot_check(page.site)

    def want_feeds_of(self, seed: Row) -> None:
        for id in self.db.column("SELECT target FROM attachments WHERE source = ?", seed.id):
            self._want(self.rows.get(id))

    def want_undated_children(self, index: Row) -> None:
        """Only a lastmod that stands still lets a child sitemap wait."""
        sql = "SELECT target, modified FROM entries WHERE source = ? AND kind = 'index'"
        for id, modified in self.db.execute(sql, (index.id,)).fetchall():
            row = self.rows.get(id)
            if not lastmod_is_conclusive(modified, row.fetched_at or 0):
                self._want(row)

    def _want(self, row: Row) -> None:
        if row.kind in SITEMAP_KINDS and self.queue.is_unvisited(row):
            if self.queue.is_due(row):
                self.queue.wake(row.site)  # it may be on a host that has no queue yet
            else:
                self.queue.now(row)
                self.rows.save(row)

    def _spot_check(self, site: int) -> None:
        started_at, first_wait = self.run.started_at, self.queue.revisits.first_wait
        next_due = self.db.execute(
            "SELECT id, trusts_lastmod, fetched_at FROM resources"
            " WHERE site = ? AND priority = ? AND ready_at > ? AND fetched_at ORDER BY ready_at LIMIT 5000",
            (site, Priority.REVISIT, started_at),
        ).fetchall()
        ids = (id for id, trusts, at in next_due if is_worth_a_spot_check(trusts, started_at - at, first_wait))
        for row in map(self.rows.get, islice(ids, SPOT_CHECKS)):
            self.queue.now(row)
            self.rows.save(row)

    def take_entries(self, source_id: int, kind: Kind, entries: Iterable[tuple[Address, Entry]]) -> None:
        source = self.rows.get(source_id)
        for address, entry in entries:
            site = self.hosts.id_of(address.host)
            is_beside_it = entry.is_sitemap and site == source.site  # an index on another host has its sitemaps there
            if site not in self.hosts.sites and not is_beside_it:
                self._elsewhere[source_id][address.host] += 1
                continue
            mention = Mention(source, 1, Provenance.LISTED, Kind.SITEMAP if entry.is_sitemap else Kind.PAGE)
            row = self.discovery.meet(address, mention, may_be_elsewhere=is_beside_it)
            if row is source:
                continue
            sql = "SELECT modified FROM entries WHERE target = ? AND source = ?"
            known = self.db.execute(sql, (row.id, source_id)).fetchone()
            self.db.execute(
                "INSERT INTO entries (target, source, kind, modified, first_run, last_run)"
                " VALUES (?1, ?2, ?3, ?4, ?5, ?5)"
                " ON CONFLICT (target, source) DO UPDATE SET modified = ?4, last_run = ?5",
                (row.id, source_id, "index" if entry.is_sitemap else kind, entry.modified, self.run.id),
            )
            # It must outlast the entry, which soon leaves the feed. With a fragment it is a comment's date.
            if entry.published is not None and "#" not in entry.target:
                sql = (
                    "UPDATE resources SET published_in_feed = ?1 WHERE id = ?2 AND coalesce(published_in_feed > ?1, 1)"
                )
                self.db.execute(sql, (entry.published, row.id))
            # A feed has news only if it is the first to name a page.
            if known != (entry.modified,) and (kind != Kind.FEED or known or row.found_on == source_id):
                self._changed.add(source_id)
            if entry.modified is not None and row.fetched_at is not None:
                before = known[0] if known and known[0] is not None else row.fetched_at
                if entry.modified > before:
                    self._date_moved(row, kind)

    def _date_moved(self, row: Row, kind: Kind) -> None:
        if row.kind in SITEMAP_KINDS:
            self._want(row)
        elif row.state != State.BLOCKED and self.queue.is_unvisited(row):
            row.lastmod_moved_in = kind
            if self._trust(row.site, kind).heeds_moves and not self.queue.is_due(row):
                self.queue.now(row)
            self.rows.save(row)

    def close(self, sitemap: Row, is_whole: bool = False) -> bool:
        """Forget the entries that it no longer has. True if it has changed."""
        is_sitemap, stale = sitemap.kind == Kind.SITEMAP, "FROM entries WHERE source = ? AND last_run != ?"
        dropped = self.db.column(f"SELECT target {stale}", sitemap.id, self.run.id)
        self.db.execute(f"DELETE {stale}", (sitemap.id, self.run.id))
        self.run.note_unlinked(dropped)
        for id in dropped if is_sitemap and is_whole else ():  # a feed drops its old entries as a matter of course
            self._look_at_dropped(self.rows.get(id))
        self._warn_if_all_elsewhere(sitemap)
        changed = sitemap.id in self._changed or (is_sitemap and bool(dropped))
        self._changed.discard(sitemap.id)
        return changed

    def _look_at_dropped(self, row: Row) -> None:
        """It may be gone."""
        is_waiting = row.digest is not None and self.queue.is_unvisited(row)
        if is_waiting and not self.db.value("SELECT 1 FROM entries WHERE target = ? AND kind = 'sitemap'", row.id):
            self.queue.now(row)
            self.rows.save(row)

    def _warn_if_all_elsewhere(self, sitemap: Row) -> None:
        hosts = self._elsewhere.pop(sitemap.id, None)
        if hosts and sitemap.kind == Kind.SITEMAP and not self.db.value(_HAS_ENTRIES, sitemap.id):
            host = hosts.most_common(1)[0][0]
            logger.warning(
                "All %s of %s are on %s%s, which is not being crawled. If that is the site, add it: seed=%s",
                *(counted(hosts.total(), "URL"), readable(sitemap.fetch_url), host),
                *(" and other hosts" if len(hosts) > 1 else "", f"{split(sitemap.url)[0]}{host}"),
            )

    def check_dates(self, row: Row, changed: bool | None) -> None:
        """Compare a page's dates with what its fetch found (None: nothing to compare with)."""
        moved_in, row.lastmod_moved_in = row.lastmod_moved_in, None
        lastmod = self.db.value("SELECT max(modified) FROM entries WHERE target = ? AND kind = 'sitemap'", row.id)
        if row.depth == 0 or (lastmod is None and not moved_in):  # seeds are fetched before their sitemap
            row.trusts_lastmod = False
            return
        if changed is not None and (moved_in or lastmod_is_conclusive(lastmod, row.good_at or 0)):
            self._update_trust(row.site, moved_in or Kind.SITEMAP, bool(moved_in), changed)
        trust = self._trust(row.site, Kind.SITEMAP)
        row.trusts_lastmod = trust.lets_wait(lastmod, self.db.now, bool(moved_in), changed)

    def _trust(self, site: int, kind: str) -> LastmodTrust:
        sql = "SELECT when_moved, when_still FROM lastmod_trust WHERE site = ? AND kind = ?"
        return LastmodTrust(*self.db.execute(sql, (site, kind)).fetchone() or ())

    def _update_trust(self, site: int, kind: str, date_moved: bool, changed: bool) -> None:
        before = self._trust(site, kind)
        after = before.after(date_moved, changed)
        sql = "INSERT OR REPLACE INTO lastmod_trust (site, kind, when_moved, when_still) VALUES (?, ?, ?, ?)"
        self.db.execute(sql, (site, kind, after.when_moved, after.when_still))
        if after.heeds_moves < before.heeds_moves or after.heeds_stillness < before.heeds_stillness:
            self._distrusted.add(site)

    def review_distrusted(self) -> None:
        """Put pages back on their own schedules once their site's dates have lost our trust."""
        while self._distrusted:
            site = self.hosts.sites[self._distrusted.pop()]
            trust = {str(kind): self._trust(site.id, kind) for kind in SITEMAP_KINDS}
            affected = "state = 'ok' AND (trusts_lastmod OR lastmod_moved_in IS NOT NULL)"
            for row in self.rows.sweep(site.id, site.host, affected):
                row.trusts_lastmod = row.trusts_lastmod and trust[Kind.SITEMAP].heeds_stillness
                has_moved = row.lastmod_moved_in and trust[row.lastmod_moved_in].heeds_moves
                if not has_moved and self.params.refresh != "all":
                    self.queue.recompute(row)
