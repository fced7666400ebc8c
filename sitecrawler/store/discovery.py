"""Deduplication: however often and however a URL is named, it has one row."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from sitecrawler.items import Link
from sitecrawler.policy.codes import CHECK_KINDS, SITEMAP_KINDS, Kind, Priority, State
from sitecrawler.policy.urls import Address, ends_in_slash
from sitecrawler.store.admission import Admission
from sitecrawler.store.context import Context
from sitecrawler.store.hosts import Hosts
from sitecrawler.store.patterns import Patterns
from sitecrawler.store.rows import Row
from sitecrawler.store.schedule import Schedule
from sitecrawler.traps.families import Provenance

_MAX_CACHED = 16_000


class Mention(NamedTuple):
    """How a URL was named."""

    source: Row | None
    depth: int
    lineage: int
    kind: Kind = Kind.PAGE
    followed: bool = True

    @classmethod
    def on(cls, page: Row, kind: Kind = Kind.PAGE, followed: bool = True) -> "Mention":
        return cls(page, page.depth + 1, page.barren or int(Provenance.NOVEL), kind, followed)


class Discovery:
    def __init__(
        self, context: Context, hosts: Hosts, admission: Admission, patterns: Patterns, schedule: Schedule
    ) -> None:
        self._context = context
        self._db, self._rows = context.db, context.rows
        self._hosts = hosts
        self._admission = admission
        self._patterns = patterns
        self._schedule = schedule
        # By spelling: id, depth and lineage. Most links are known, and this spares them any SQL.
        self._known: dict[str, tuple[int, int, int]] = {}

    def seed(self, address: Address) -> Row:
        row = self.meet(address, Mention(None, 0, Provenance.LISTED))
        if row.state not in (State.OK, State.REDIRECT):
            row.fetch_url = address.fetch_url
        row.hops = 0
        self._schedule.now(row, Priority.FIRST)
        self._rows.save(row)
        return row

    def take_links(
        self, page: Row, links: Iterable[Link], addresses: Mapping[str, Address], with_anchors: bool
    ) -> list[int]:
        """Replace a page's links. Returns their targets."""
        followed, unfollowed = Mention.on(page), Mention.on(page, followed=False)
        _, depth, lineage, _, _ = followed
        edges: dict[int, tuple[str | None, int]] = {}
        for target, anchor, nofollow, usable in links:
            nofollow = nofollow or page.nofollow
            if not usable:
                id = self._malformed(target, page)
            elif (known := self._known.get(target)) and (nofollow or (known[1] <= depth and known[2] <= lineage)):
                id = known[0]
            else:
                row = self.meet(addresses[target], unfollowed if nofollow else followed)
                id = row.id
                self._remember(target, row)
            if id in edges:
                earlier = edges[id]
                anchor, nofollow = earlier[0] or anchor, bool(earlier[1]) and nofollow
            edges[id] = anchor if with_anchors else None, 1 if nofollow else 0
        self.set_edges(page, edges)
        return list(edges)

    def _remember(self, spelling: str, row: Row) -> None:
        if len(self._known) > _MAX_CACHED:
            self._known.clear()
        if row.followed:
            self._known[spelling] = row.id, row.depth, row.lineage

    def set_edges(self, page: Row, edges: dict[int, tuple[str | None, int]]) -> None:
        run = self._context.run
        if page.fetched_at is not None:
            sql = "SELECT target, anchor, nofollow FROM edges WHERE source = ?"
            old = {target: (anchor, nofollow) for target, anchor, nofollow in self._db.execute(sql, (page.id,))}
            dropped = old.keys() - edges.keys()
            self._db.executemany("DELETE FROM edges WHERE source = ? AND target = ?", [(page.id, id) for id in dropped])
            self._db.executemany("UPDATE resources SET unlinked_run = ? WHERE id = ?", [(run, id) for id in dropped])
            edges = {id: edge for id, edge in edges.items() if old.get(id) != edge}
        self._db.executemany(
            "INSERT INTO edges VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (source, target)"
            " DO UPDATE SET anchor = ?3, nofollow = ?4",
            [(page.id, id, anchor, nofollow, run) for id, (anchor, nofollow) in edges.items()],
        )

    def take_attachments(self, page: Row, feeds: Iterable[Address], assets: Iterable[Address]) -> None:
        ids = {self.meet(feed, Mention.on(page, Kind.FEED, not page.nofollow)).id for feed in feeds}
        ids |= {self.meet(asset, Mention.on(page, Kind.ASSET)).id for asset in assets}
        if ids or page.fetched_at is not None:
            old = set(self._db.column("SELECT target FROM attachments WHERE source = ?", page.id))
            self._db.executemany(
                "DELETE FROM attachments WHERE source = ? AND target = ?", [(page.id, id) for id in old - ids]
            )
            self._db.executemany(
                "INSERT INTO attachments VALUES (?, ?, ?)", [(page.id, id, self._context.run) for id in ids - old]
            )

    def meet(self, address: Address, mention: Mention, may_be_elsewhere: bool = False) -> Row:
        """The URL's row, made or brought up to date."""
        site = self._hosts.id_of(address.host)
        if site not in self._context.sites and mention.kind != Kind.ASSET and not may_be_elsewhere:
            mention = mention._replace(kind=Kind.EXTERNAL)
        source = mention.source
        if source and source.url == address.url:
            return source
        row = self._rows.find(address.url)
        if (row is None or row.state == State.SKIPPED) and (original := self._patterns.original_of(site, address.url)):
            return source if source and source.id == original else self._rows.get(original)
        if row is None:
            return self._add(address, site, mention)
        before = replace(row)
        self._reconsider(row, address, mention)
        if row != before:
            self._admission.place(row)
            self._rows.save(row)
            if row.depth < before.depth:
                self._bring_closer(row)
        return row

    def _add(self, address: Address, site: int, mention: Mention) -> Row:
        row = Row(0, address.url, address.fetch_url, site, mention.kind, depth=mention.depth)
        row.found_on = mention.source.id if mention.source else None
        row.followed, row.lineage = mention.followed, mention.lineage
        self._admission.place(row)
        self._rows.add(row, self._context.now)
        if row.kind == Kind.PAGE:
            self._context.tally["new_urls"] += 1
            self._patterns.claim_session(row)
        elif row.kind == Kind.EXTERNAL:  # if that host is crawled again, its rows need another look
            self._db.execute("UPDATE sites SET rules = '{}' WHERE id = ? AND rules != '{}'", (site,))
        return row

    def _reconsider(self, row: Row, address: Address, mention: Mention) -> None:
        if not mention.followed:
            return
        if not row.followed or mention.depth < row.depth:
            row.depth, row.found_on = mention.depth, mention.source.id if mention.source else None
        if not row.followed:
            row.followed, row.lineage, row.fetch_url = True, mention.lineage, address.fetch_url
        row.lineage = min(row.lineage, mention.lineage)
        if mention.kind == Kind.PAGE and row.kind in CHECK_KINDS:
            self._admission.make_page(row)
        elif mention.kind in SITEMAP_KINDS and row.kind not in SITEMAP_KINDS and "html" not in (row.content_type or ""):
            if row.digest is None:
                row.kind, row.state, row.reason = mention.kind, State.SKIPPED, None
        elif address.fetch_url != row.fetch_url:
            self._offer_spelling(row, address.fetch_url)

    def _offer_spelling(self, row: Row, spelling: str) -> None:
        has_noise = self._context.normalizer.has_noise
        if self._admission.allows(spelling) is False:
            return
        if row.state == State.BLOCKED:
            row.other_spelling = spelling  # admission swaps it in
        elif row.band == Priority.FIRST and self._schedule.is_due(row):
            return  # a seed, or a redirect has just asked for this very spelling
        elif ends_in_slash(spelling) != ends_in_slash(row.fetch_url):
            if not row.tried_other and (row.other_spelling is None or has_noise(row.other_spelling)):
                row.other_spelling = spelling
                if row.state == State.GONE:
                    self.try_other_spelling(row)
                elif row.state == State.QUEUED and has_noise(row.fetch_url) and not has_noise(spelling):
                    row.fetch_url, row.other_spelling = spelling, row.fetch_url
        elif has_noise(row.fetch_url) and not has_noise(spelling):
            row.fetch_url = spelling
            if row.state in (State.GONE, State.FAILED):
                self._schedule.now(row)

    def try_other_spelling(self, row: Row) -> None:
        assert row.other_spelling
        row.fetch_url, row.other_spelling, row.tried_other = row.other_spelling, None, True
        self._schedule.now(row, Priority.FIRST)

    def _bring_closer(self, start: Row) -> None:
        """A shorter way to a page is a shorter way to all that it links to."""
        level = [start.id]
        while level:
            sources, level = level, []
            for source in sources:
                for id, depth in self._db.execute(
                    "SELECT t.id, s.depth + (s.state != 'redirect') FROM resources s JOIN edges e ON e.source = s.id"
                    " JOIN resources t ON t.id = e.target WHERE s.id = ? AND NOT e.nofollow AND t.site IS NOT NULL"
                    " AND t.depth > s.depth + (s.state != 'redirect')",
                    (source,),
                ).fetchall():
                    row = self._rows.get(id)
                    row.depth, row.found_on = depth, source
                    self._admission.place(row)
                    self._rows.save(row)
                    level.append(id)

    def _malformed(self, href: str, page: Row) -> int:
        self._db.execute(
            "INSERT OR IGNORE INTO resources (url, fetch_url, kind, state, depth, found_on, followed, lineage, band,"
            " first_seen, first_run, verdict_run) VALUES (?1, '', ?2, ?3, 0, ?4, 0, 0, 0, ?5, ?6, ?6)",
            (href, Kind.MALFORMED, State.SKIPPED, page.id, self._context.now, self._context.run),
        )
        return int(self._db.value("SELECT id FROM resources WHERE url = ?", href))
