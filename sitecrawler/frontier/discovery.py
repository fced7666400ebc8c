"""Discovery and deduplication: however often and however a URL is named, it has one row."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sitecrawler.codes import CHECK_KINDS, SITEMAP_KINDS, Kind, Priority, Provenance, State
from sitecrawler.extract.values import Document, Link
from sitecrawler.families import Families
from sitecrawler.frontier.admission import Admission
from sitecrawler.frontier.names import RealNames
from sitecrawler.frontier.queue import Queue, rank_as_furniture
from sitecrawler.frontier.review import Review
from sitecrawler.frontier.robots import RobotsFiles
from sitecrawler.pages.links import Edge, References
from sitecrawler.params import Params
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Sites
from sitecrawler.urls import Address, Normalizer, ends_in_slash
from sitecrawler.visits import Visit

_MAX_KNOWN = 16_000
_MAX_IMPORTS = 4  # stylesheets and redirects in a row, which could otherwise go on for ever


class Mention(NamedTuple):
    """How a URL was named."""

    source: Row | None
    depth: int
    provenance: int = Provenance.LISTED
    kind: Kind = Kind.PAGE
    followed: bool = True
    in_furniture: bool = False

    @classmethod
    def on(cls, page: Row, kind: Kind = Kind.PAGE, followed: bool = True) -> "Mention":
        return cls(page, page.depth + 1, page.provenance_of_links, kind, followed)


@dataclass
class Discovery:
    """Finds or makes the row of each URL that an answer names, and has it judged."""

    db: Database
    run: RunLog
    rows: Rows
    sites: Sites
    params: Params
    normalizer: Normalizer
    robots: RobotsFiles
    families: Families
    queue: Queue
    admission: Admission
    review: Review
    names: RealNames
    # By spelling: id, depth and provenance. Most links are known, and this spares them any SQL.
    # It is asked for every link of every page, where a cache class would cost too much.
    _known: dict[str, tuple[int, int, int]] = field(default_factory=dict)

    def follow_page(self, page: Row, visit: Visit) -> References:
        """Meet all that a page names, and return the rows."""
        document, addresses = visit.document, visit.addresses or {}
        if document is None:
            return References()
        if visit.job.is_seed and visit.page and visit.page.canonical:
            self.names.note_canonical(page, visit.page.canonical)
        edges = self._edges(page, document.links, addresses, set(document.main_links))
        if related := [Link(url, None) for url in document.related if self._is_ours(addresses[url])]:
            self._edges(page, related, addresses, set())  # these are followed like links, but are none
        feeds = {
            self.meet(addresses[one.target], Mention.on(page, Kind.FEED, not one.nofollow)).id for one in document.feeds
        }
        assets = self._assets(page, document.assets, addresses)
        return References(edges, feeds | assets, self._fragment_targets(document, addresses))

    def follow_stylesheet(self, row: Row, visit: Visit) -> set[int]:
        """Meet the assets that a checked URL names, if it is a stylesheet, and return their rows."""
        if not visit.stylesheet_assets or self._is_deeply_imported(row):
            return set()
        return self._assets(row, visit.stylesheet_assets, visit.addresses or {})

    def _is_deeply_imported(self, row: Row) -> bool:
        for _ in range(_MAX_IMPORTS):
            if row.found_on is None or (row := self.rows.get(row.found_on)).kind != Kind.ASSET:
                return False
        return True

    def _assets(self, page: Row, urls: Iterable[str], addresses: Mapping[str, Address]) -> set[int]:
        return {self.meet(addresses[url], Mention.on(page, Kind.ASSET)).id for url in urls}

    def _edges(
        self, page: Row, links: Iterable[Link], addresses: Mapping[str, Address], main: set[str]
    ) -> dict[int, Edge]:
        obeys_nofollow = self.params.directives == "obey"
        followed, unfollowed = Mention.on(page), Mention.on(page, followed=not obeys_nofollow)
        aside = followed._replace(in_furniture=True, provenance=max(followed.provenance, Provenance.BESIDE))
        depth = followed.depth
        edges: dict[int, Edge] = {}
        for target, anchor, nofollow, usable in links:
            in_main = target in main
            provenance = followed.provenance if in_main else aside.provenance
            if not usable:
                id = self._meet_malformed(target, page)
            elif (known := self._known.get(target)) and (
                (known[1] <= depth and known[2] <= provenance) or (nofollow and obeys_nofollow)
            ):
                id = known[0]
            else:
                row = self.meet(
                    self.names.proper(addresses[target]), unfollowed if nofollow else followed if in_main else aside
                )
                id = row.id
                self._remember(target, row)
            if id in edges:
                earlier = edges[id]
                anchor, nofollow = earlier[0] or anchor, bool(earlier[1]) and nofollow
                in_main = in_main or bool(earlier[2])
            edges[id] = anchor, 1 if nofollow else 0, 1 if in_main else 0
        return edges

    def _remember(self, spelling: str, row: Row) -> None:
        if len(self._known) > _MAX_KNOWN:
            self._known.clear()
        if row.followed:
            self._known[spelling] = row.id, row.depth, row.provenance

    def _fragment_targets(self, document: Document, addresses: Mapping[str, Address]) -> dict[str, int]:
        targets = {}
        for url in document.markup.fragments if document.markup else ():
            if url in addresses and self._is_ours(addresses[url]):
                if known := self._known.get(url):
                    targets[url] = known[0]
                elif row := self.rows.find(addresses[url].url):
                    targets[url] = row.id
        return targets

    def _is_ours(self, address: Address) -> bool:
        return self.site_of(address.host) in self.sites.crawled

    def site_of(self, host: str) -> int:
        """Return a host's id. A subdomain that is to be crawled joins the run now."""
        id = self.sites.id_of(host)
        if id not in self.sites.crawled and (subdomain := self.sites.reseed(host)):
            self.review.new_site(subdomain)
        return id

    def meet(self, address: Address, mention: Mention, may_be_elsewhere: bool = False) -> Row:
        """Return a URL's row, made or brought up to date."""
        site = self.site_of(address.host)
        if site not in self.sites.crawled and mention.kind != Kind.ASSET and not may_be_elsewhere:
            mention = mention._replace(kind=Kind.EXTERNAL)
        if mention.source and mention.source.url == address.url:
            return mention.source
        row = self.rows.find(address.url)
        is_unwanted = row is None or row.state == State.SKIPPED
        if is_unwanted and (original := self.families.sessions.original_of(site, address.url)):
            return self.rows.get(original)
        if row is None:
            return self._add(address, site, mention)
        before = row.snapshot()
        self._reconsider(row, address, mention)
        if row.differs_from(before):
            self.admission.apply(row)
        if row.depth < before.depth:
            self._bring_closer(row)
        return row

    def _add(self, address: Address, site: int, mention: Mention) -> Row:
        row = Row.new(
            address,
            site=site,
            kind=mention.kind,
            depth=mention.depth,
            found_on=mention.source.id if mention.source else None,
            followed=mention.followed,
            provenance=mention.provenance,
        )
        self.admission.apply(row)
        if mention.in_furniture:
            rank_as_furniture(row)
        self.rows.add(row)
        if row.kind == Kind.PAGE:
            self.run.new_urls += 1
            self.families.sessions.claim(row)
        elif row.kind == Kind.EXTERNAL and site not in self.sites.crawled:
            # If that host is crawled again, its rows need another look.
            self.db.execute("UPDATE sites SET rules = '{}' WHERE id = ? AND rules != '{}'", (site,))
        return row

    def _reconsider(self, row: Row, address: Address, mention: Mention) -> None:
        """Take from another mention of a known URL whatever is better: its way there, its kind or its spelling."""
        if not mention.followed:
            return
        if not row.followed or mention.depth < row.depth:
            row.depth, row.found_on = mention.depth, mention.source.id if mention.source else None
        if not row.followed:
            row.followed, row.provenance, row.fetch_url = True, mention.provenance, address.fetch_url
        row.provenance = min(row.provenance, mention.provenance)
        if mention.kind == Kind.PAGE and row.kind in CHECK_KINDS:
            self.admission.change_kind(row, Kind.PAGE)
        elif mention.kind in SITEMAP_KINDS and row.kind not in SITEMAP_KINDS and "html" not in (row.content_type or ""):
            if not row.is_stored:
                self.admission.change_kind(row, mention.kind)
        elif address.fetch_url != row.fetch_url:
            self._offer_spelling(row, address.fetch_url)

    def _offer_spelling(self, row: Row, spelling: str) -> None:
        has_noise = self.normalizer.has_noise
        if self.robots.allow(spelling) is False:
            return
        if row.state == State.BLOCKED:
            row.other_spelling = spelling  # admission swaps it in
        elif row.priority == Priority.FIRST and row.is_due_in(self.run):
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
                self.queue.now(row)

    def try_other_spelling(self, row: Row) -> bool:
        """Queue the row under its other spelling, and return whether it has one that we may ask for."""
        if not row.other_spelling or self.robots.allow(row.other_spelling) is False:
            return False
        row.fetch_url, row.other_spelling, row.tried_other = row.other_spelling, None, True
        self.queue.now(row, Priority.FIRST)
        return True

    def _bring_closer(self, start: Row) -> None:
        """Lower the depth of all that a page leads to, now that a shorter way to it is known."""
        level = [start.id]
        while level:
            sources, level = level, []
            for source in map(self.rows.get, sources):
                depth = source.depth + (source.state != State.REDIRECT)
                for row in self.rows.select(
                    "SELECT id FROM edges JOIN resources ON id = target"
                    " WHERE source = ? AND NOT edges.nofollow AND site IS NOT NULL AND depth > ?",
                    *(source.id, depth),
                ):
                    row.depth, row.found_on = depth, source.id
                    self.admission.apply(row)
                    level.append(row.id)

    def _meet_malformed(self, href: str, page: Row) -> int:
        self.db.execute(
            "INSERT OR IGNORE INTO resources (url, fetch_url, kind, state, depth, found_on, followed, provenance,"
            " priority, first_seen, first_run, state_run) VALUES (?1, '', ?2, ?3, 0, ?4, 0, 0, 0, ?5, ?6, ?6)",
            (href, Kind.MALFORMED, State.SKIPPED, page.id, self.db.now, self.run.id),
        )
        return int(self.db.value("SELECT id FROM resources WHERE url = ?", href))
