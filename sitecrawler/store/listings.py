"""Sitemaps and feeds: their entries, and how far their dates can be believed."""

from collections.abc import Iterable

from sitecrawler.items import Entry
from sitecrawler.policy.codes import SITEMAP_KINDS, Kind, Priority, State
from sitecrawler.policy.revisits import LastmodTrust, lastmod_is_conclusive
from sitecrawler.policy.urls import WEB_SCHEMES, Address, origin_of, resolve
from sitecrawler.store.context import Context
from sitecrawler.store.discovery import Discovery, Mention
from sitecrawler.store.hosts import Hosts
from sitecrawler.store.rows import Row
from sitecrawler.store.schedule import Schedule
from sitecrawler.traps.families import Provenance

GUESSED_SITEMAP = "/sitemap.xml"
_SPOT_CHECKS = 3


class Listings:
    def __init__(self, context: Context, hosts: Hosts, discovery: Discovery, schedule: Schedule) -> None:
        self._context = context
        self._db, self._rows = context.db, context.rows
        self._hosts = hosts
        self._discovery = discovery
        self._schedule = schedule
        self._opened_origins: set[str] = set()
        self._changed: set[int] = set()
        self._doubted: set[int] = set()

    def open_origin(self, page: Row) -> None:
        """Once in a run, when a site first answers: make its top-level sitemaps due."""
        context, origin = self._context, origin_of(page.url)
        if context.params.sitemaps == "off" or origin in self._opened_origins:
            return
        self._opened_origins.add(origin)
        robots = context.robots.get(origin)
        for name in (robots.sitemaps if robots else None) or [GUESSED_SITEMAP]:
            url = resolve(name, origin)
            if url and url.startswith(WEB_SCHEMES):
                mention = Mention(page, 1, Provenance.LISTED, Kind.SITEMAP)
                self._want(self._discovery.meet(context.normalizer.address(url), mention, may_be_elsewhere=True))
        self._spot_check(page.site)

    def want_feeds_of(self, seed: Row) -> None:
        for id in self._db.column("SELECT target FROM attachments WHERE source = ?", seed.id):
            self._want(self._rows.get(id))

    def want_undated_children(self, index: Row) -> None:
        """Only a lastmod that stands still lets a child sitemap wait."""
        sql = "SELECT target, modified FROM entries WHERE source = ? AND kind = 'index'"
        for id, modified in self._db.execute(sql, (index.id,)).fetchall():
            row = self._rows.get(id)
            if modified is None or not lastmod_is_conclusive(modified, row.fetched_at or 0):
                self._want(row)

    def _want(self, row: Row) -> None:
        if row.kind in SITEMAP_KINDS and row.ready_at is not None and row.fetched_run != self._context.run:
            if not self._schedule.is_due(row):
                self._schedule.now(row)
                self._rows.save(row)
            self._context.stirred.add((row.site, row.band))

    def _spot_check(self, site: int) -> None:
        """A sitemap that misses changes can only be caught by looking."""
        context = self._context
        for id in self._db.column(
            "SELECT id FROM (SELECT id, vouched, fetched_at FROM resources"
            "  WHERE site = ? AND band = ? AND ready_at > ? ORDER BY ready_at LIMIT 5000)"
            " WHERE vouched AND fetched_at < ? LIMIT ?",
            *(site, Priority.REVISIT, context.started_at, context.started_at - self._schedule.revisit.first_wait),
            _SPOT_CHECKS,
        ):
            row = self._rows.get(id)
            self._schedule.now(row)
            self._rows.save(row)

    def take_entries(self, source_id: int, kind: Kind, entries: Iterable[tuple[Address, Entry]]) -> None:
        source, run = self._rows.get(source_id), self._context.run
        for address, entry in entries:
            if self._hosts.id_of(address.host) not in self._context.sites:
                continue
            mention = Mention(source, 1, Provenance.LISTED, Kind.SITEMAP if entry.is_sitemap else Kind.PAGE)
            row = self._discovery.meet(address, mention)
            if row is source:
                continue
            sql = "SELECT modified FROM entries WHERE target = ? AND source = ?"
            known = self._db.execute(sql, (row.id, source_id)).fetchone()
            self._db.execute(
                "INSERT INTO entries VALUES (?1, ?2, ?3, ?4, ?5, ?5)"
                " ON CONFLICT (target, source) DO UPDATE SET modified = ?4, last_run = ?5",
                (row.id, source_id, "index" if entry.is_sitemap else kind, entry.modified, run),
            )
            if known != (entry.modified,):
                self._changed.add(source_id)
            if entry.modified is not None and row.fetched_at is not None:
                before = known[0] if known and known[0] is not None else row.fetched_at
                if entry.modified > before:
                    self._date_moved(row, kind)

    def _date_moved(self, row: Row, kind: Kind) -> None:
        if row.kind in SITEMAP_KINDS:
            self._want(row)
        elif row.ready_at is not None and row.state != State.BLOCKED and row.fetched_run != self._context.run:
            row.hint = kind
            if self._belief(row.site, kind).heeds_moves and not self._schedule.is_due(row):
                self._schedule.now(row)
            self._rows.save(row)

    def close_listing(self, row: Row) -> bool:
        """Forget the entries that it no longer has. True if it has changed."""
        sql = "DELETE FROM entries WHERE source = ? AND last_run != ?"
        dropped = self._db.execute(sql, (row.id, self._context.run)).rowcount
        changed = row.id in self._changed or dropped > 0
        self._changed.discard(row.id)
        return changed

    def weigh_advice(self, row: Row, changed: bool | None) -> None:
        """Check a page's dates against what its fetch found (None: nothing to compare with)."""
        hint, row.hint = row.hint, None
        lastmod = self._db.value("SELECT max(modified) FROM entries WHERE target = ? AND kind = 'sitemap'", row.id)
        if row.depth == 0 or (lastmod is None and not hint):  # seeds are fetched before their sitemap
            row.vouched = False
            return
        can_vouch = lastmod is not None and lastmod_is_conclusive(lastmod, self._context.now)
        if changed is not None and (hint or lastmod_is_conclusive(lastmod, row.good_at or 0)):
            self._update_belief(row.site, hint or Kind.SITEMAP, bool(hint), changed)
        was_right = changed is None or changed == bool(hint)
        row.vouched = can_vouch and was_right and self._belief(row.site, Kind.SITEMAP).heeds_stillness

    def _belief(self, site: int, kind: str) -> LastmodTrust:
        sql = "SELECT when_moved, when_still FROM beliefs WHERE site = ? AND kind = ?"
        return LastmodTrust(*self._db.execute(sql, (site, kind)).fetchone() or ())

    def _update_belief(self, site: int, kind: str, date_moved: bool, changed: bool) -> None:
        before = self._belief(site, kind)
        after = before.after(date_moved, changed)
        self._db.execute("INSERT OR REPLACE INTO beliefs VALUES (?, ?, ?, ?)", (site, kind, *after))
        if after.heeds_moves < before.heeds_moves or after.heeds_stillness < before.heeds_stillness:
            self._doubted.add(site)

    def apply_doubts(self) -> None:
        """Put pages back on their own schedules once their site's dates have lost our trust."""
        while self._doubted:
            site = self._context.sites[self._doubted.pop()]
            beliefs = {str(kind): self._belief(site.id, kind) for kind in SITEMAP_KINDS}
            for row in self._rows.sweep(site.id, site.host, "state = 'ok' AND (vouched OR hint IS NOT NULL)"):
                row.vouched = row.vouched and beliefs[Kind.SITEMAP].heeds_stillness
                is_wanted = self._context.params.refresh == "all" or (row.hint and beliefs[row.hint].heeds_moves)
                if not is_wanted:
                    self._schedule.again(row)
