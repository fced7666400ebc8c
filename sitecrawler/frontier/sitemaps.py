"""Sitemaps and feeds: when they are read, their entries, and what their dates make due."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from sitecrawler.codes import SITEMAP_KINDS, WITHHELD, Kind, State
from sitecrawler.extract.values import Entry, Sitemap
from sitecrawler.frontier.discovery import Discovery, Mention
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.robots import RobotsFiles
from sitecrawler.params import Params
from sitecrawler.revisits import Revisits
from sitecrawler.revisits.lastmod import lastmod_is_conclusive
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Sites
from sitecrawler.units import counted
from sitecrawler.urls import WEB_SCHEMES, Address, host_of, origin_of, readable, resolve, split
from sitecrawler.visits import Visit

logger = logging.getLogger(__name__)

_GUESSED = "/sitemap.xml"
_GUESSES = 3  # runs in a row that find nothing there. It then waits like any URL that is gone


def is_guessed_sitemap(row: Row) -> bool:
    return row.url == origin_of(row.url) + _GUESSED


@dataclass
class Sitemaps:
    """Keeps the table `entries`, and queues the rows that sitemaps and feeds call for."""

    db: Database
    run: RunLog
    rows: Rows
    sites: Sites
    params: Params
    robots: RobotsFiles
    revisits: Revisits
    queue: Queue
    discovery: Discovery
    _opened_origins: set[str] = field(default_factory=set)

    def open_site(self, page: Row, is_seed: bool) -> None:
        """When a seed or a reseeded subdomain answers, make its site's sitemaps due, and a seed's feeds."""
        site = self.sites.crawled.get(page.site)
        is_a_way_in = is_seed or (site is not None and site.host != site.seed_host)
        has_answered = page.state in (State.OK, State.BLOCKED) or page.reason in WITHHELD
        if page.kind != Kind.PAGE or not is_a_way_in or not has_answered:
            return
        if self.params.sitemaps == "on" and (origin := origin_of(page.url)) not in self._opened_origins:
            self._opened_origins.add(origin)
            self._want_top_sitemaps(page, origin)
            self.queue.look_at(self.revisits.dates.spot_checks(page.site))
        if is_seed:
            for feed in self.rows.select("SELECT target FROM attachments WHERE source = ?", page.id):
                self._want(feed)

    def _want_top_sitemaps(self, page: Row, origin: str) -> None:
        robots = self.robots.by_origin.get(origin)
        named = robots.sitemaps if robots else None
        for name in named or [_GUESSED]:
            url = resolve(name, origin)
            if url and url.startswith(WEB_SCHEMES):
                address = self.discovery.normalizer.address(url)
                row = self.discovery.meet(address, Mention(page, 1, kind=Kind.SITEMAP), may_be_elsewhere=True)
                if row.site not in self.sites.crawled:
                    self.queue.dispatcher.due.feeds_elsewhere.add(row.id)
                if named or row.state != State.GONE or row.failures < _GUESSES:
                    self._want(row)

    def _want(self, row: Row) -> None:
        """Have a sitemap or feed read in this run, unless it has been."""
        if row.kind in SITEMAP_KINDS and row.is_unvisited_in(self.run):
            self.queue.look_at([row])
            self.queue.dispatcher.wake(row.site)  # one that was due already may be on a host with no queue yet

    def accept_other_body(self, row: Row, visit: Visit) -> bool:
        """Decide on a sitemap that has answered with something else, and return whether that will do.

        It becomes a page if it gave one. Many sites answer our guess with an error page, so that one never does.
        """
        if visit.document and row.site in self.sites.crawled and not is_guessed_sitemap(row):
            row.kind = Kind.PAGE
            self.run.new_urls += 1
            return True
        return self.params.sitemaps == "off"

    def take_entries(self, source: Row, kind: Kind, entries: Iterable[tuple[Address, Entry]]) -> bool:
        """Give each entry on our sites a row, and queue those whose dates have moved. Return whether any is news."""
        has_news, entries = False, list(entries)
        self.discovery.names.note_sitemap(source, (address.url for address, _ in entries))
        for address, entry in entries:
            site = self.discovery.site_of(address.host)
            is_beside_it = entry.is_sitemap and site == source.site  # an index on another host has its sitemaps there
            if site in self.sites.crawled or is_beside_it:
                mention = Mention(source, 1, kind=Kind.SITEMAP if entry.is_sitemap else Kind.PAGE)
                row = self.discovery.meet(address, mention, may_be_elsewhere=is_beside_it)
                has_news |= row is not source and self._take_entry(source, kind, row, entry)
        return has_news

    def _take_entry(self, source: Row, kind: Kind, row: Row, entry: Entry) -> bool:
        sql = "SELECT modified FROM entries WHERE target = ? AND source = ?"
        known = self.db.execute(sql, (row.id, source.id)).fetchone()
        self.db.execute(
            "INSERT INTO entries (target, source, kind, modified, first_run, last_run, alternates)"
            " VALUES (?1, ?2, ?3, ?4, ?5, ?5, nullif(?6, ''))"
            " ON CONFLICT (target, source) DO UPDATE SET modified = ?4, last_run = ?5, alternates = nullif(?6, '')",
            (
                row.id,
                source.id,
                "index" if entry.is_sitemap else kind,
                entry.modified,
                self.run.id,
                "\n".join(entry.alternates),
            ),
        )
        # It must outlast the entry, which soon leaves the feed. With a fragment it is a comment's date.
        if entry.published is not None and "#" not in entry.target:
            earlier = row.published_in_feed
            row.published_in_feed = entry.published if earlier is None else min(earlier, entry.published)
        if entry.modified is not None and row.fetched_at is not None:
            before = known[0] if known and known[0] is not None else row.fetched_at
            if entry.modified > before:
                self._date_moved(row, kind)
        # A feed has news only if it is the first to name a page.
        return known != (entry.modified,) and (kind != Kind.FEED or bool(known) or row.found_on == source.id)

    def _date_moved(self, row: Row, kind: Kind) -> None:
        if row.kind in SITEMAP_KINDS:
            self._want(row)
        elif row.state != State.BLOCKED and row.is_unvisited_in(self.run) and self.revisits.dates.note_move(row, kind):
            self.queue.look_at([row])

    def store(self, row: Row, visit: Visit) -> bool:
        """Finish a sitemap or feed that has answered, once its entries are taken. Return whether it has changed."""
        has_changed = False
        if visit.sitemap:
            row.kind, row.etag, row.last_modified = visit.sitemap.kind, visit.etag, visit.last_modified
            dropped = self.drop_old_entries(row)
            if row.kind == Kind.SITEMAP:  # a feed drops its old entries as a matter of course
                self.queue.look_at(() if visit.truncated else filter(self._may_be_gone, map(self.rows.get, dropped)))
                self._warn_if_all_elsewhere(row, visit.sitemap)
            has_changed = visit.has_new_entries or (row.kind == Kind.SITEMAP and bool(dropped))
        elif row.state != State.OK:
            row.drop_validators()
        if row.kind == Kind.SITEMAP:
            self._want_undated_children(row)
        return has_changed

    def drop_old_entries(self, sitemap: Row) -> list[int]:
        """Delete the entries that this run has not seen in it, and return their rows."""
        stale = "FROM entries WHERE source = ? AND last_run != ?"
        dropped = self.db.column(f"SELECT target {stale}", sitemap.id, self.run.id)
        self.db.execute(f"DELETE {stale}", (sitemap.id, self.run.id))
        self.run.note_unlinked(dropped)
        return dropped

    def _may_be_gone(self, row: Row) -> bool:
        return row.is_stored and not self.db.value(
            "SELECT 1 FROM entries WHERE target = ? AND kind = 'sitemap'", row.id
        )

    def _want_undated_children(self, index: Row) -> None:
        """Have an index's sitemaps read, but for those whose lastmod shows that they have not changed."""
        sql = "SELECT target, modified FROM entries WHERE source = ? AND kind = 'index'"
        for id, modified in self.db.execute(sql, (index.id,)).fetchall():
            row = self.rows.get(id)
            if not lastmod_is_conclusive(modified, row.fetched_at or 0):
                self._want(row)

    def _warn_if_all_elsewhere(self, row: Row, sitemap: Sitemap) -> None:
        if self.db.value("SELECT 1 FROM entries WHERE source = ?", row.id):
            return
        named = (host_of(entry.target) for entry in sitemap.entries)
        if hosts := Counter(host for host in named if host not in self.sites.by_host):
            host = hosts.most_common(1)[0][0]
            logger.warning(
                "All %s of %s are on %s%s, which is not being crawled. If that is the site, add it: seed=%s",
                *(counted(hosts.total(), "URL"), readable(row.fetch_url), host),
                *(" and other hosts" if len(hosts) > 1 else "", f"{split(row.url)[0]}{host}"),
            )
