"""Deduplication: however often and however a URL is named, it has one row."""

from dataclasses import dataclass
from typing import NamedTuple

from sitecrawler.codes import CHECK_KINDS, SITEMAP_KINDS, Kind, Priority, Provenance, Reason, State
from sitecrawler.frontier.admission import Admission
from sitecrawler.frontier.hosts import Hosts
from sitecrawler.frontier.patterns import Patterns
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.robots import RobotsFiles
from sitecrawler.frontier.rows import Row, Rows, changing_values
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.urls import Address, Normalizer, ends_in_slash


class Mention(NamedTuple):
    """How a URL was named."""

    source: Row | None
    depth: int
    provenance: int
    kind: Kind = Kind.PAGE
    followed: bool = True
    in_furniture: bool = False
    is_featured: bool = False  # in the main content of a seed or a listing

    @classmethod
    def on(cls, page: Row, kind: Kind = Kind.PAGE, followed: bool = True) -> "Mention":
        return cls(page, page.depth + 1, page.link_provenance or int(Provenance.NOVEL), kind, followed)


@dataclass
class Discovery:
    db: Database
    run: RunLog
    rows: Rows
    hosts: Hosts
    robots: RobotsFiles
    patterns: Patterns
    queue: Queue
    admission: Admission
    normalizer: Normalizer

    def meet(self, address: Address, mention: Mention, may_be_elsewhere: bool = False) -> Row:
        """The URL's row, made or brought up to date."""
        site = self.hosts.id_of(address.host)
        if site not in self.hosts.sites and mention.kind != Kind.ASSET and not may_be_elsewhere:
            mention = mention._replace(kind=Kind.EXTERNAL)
        source = mention.source
        if source and source.url == address.url:
            return source
        row = self.rows.find(address.url)
        if (row is None or row.state == State.SKIPPED) and (original := self.patterns.original_of(site, address.url)):
            return source if source and source.id == original else self.rows.get(original)
        if row is None:
            return self._add(address, site, mention)
        before, depth = changing_values(row), row.depth
        self._reconsider(row, address, mention)
        if changing_values(row) != before:
            self.admission.apply(row)
            self.rows.save(row)
            if row.depth < depth:
                self._bring_closer(row)
        return row

    def _add(self, address: Address, site: int, mention: Mention) -> Row:
        row = Row(0, address.url, address.fetch_url, site, mention.kind, depth=mention.depth)
        row.found_on = mention.source.id if mention.source else None
        row.followed, row.provenance = mention.followed, mention.provenance
        self.admission.apply(row)
        if mention.in_furniture:
            self.queue.put_back(row)
        self.rows.add(row)
        is_fruitless = row.reason == Reason.FRUITLESS
        if is_fruitless and mention.source and self.admission.give_a_trial(row, mention.source, mention.is_featured):
            self.rows.save(row)
        if row.kind == Kind.PAGE:
            self.run.new_urls += 1
            self.patterns.claim_session(row)
        elif row.kind == Kind.EXTERNAL and site not in self.hosts.sites:
            # If that host is crawled again, its rows need another look.
            self.db.execute("UPDATE sites SET rules = '{}' WHERE id = ? AND rules != '{}'", (site,))
        return row

    def _reconsider(self, row: Row, address: Address, mention: Mention) -> None:
        if not mention.followed:
            return
        if not row.followed or mention.depth < row.depth:
            row.depth, row.found_on = mention.depth, mention.source.id if mention.source else None
        if not row.followed:
            row.followed, row.provenance, row.fetch_url = True, mention.provenance, address.fetch_url
        row.provenance = min(row.provenance, mention.provenance)
        if mention.kind == Kind.PAGE and row.kind in CHECK_KINDS:
            self.admission.change_kind(row, Kind.PAGE)
            self.run.new_urls += 1
        elif mention.kind in SITEMAP_KINDS and row.kind not in SITEMAP_KINDS and "html" not in (row.content_type or ""):
            if row.digest is None:
                self.admission.change_kind(row, mention.kind)
        elif address.fetch_url != row.fetch_url:
            self._offer_spelling(row, address.fetch_url)

    def _offer_spelling(self, row: Row, spelling: str) -> None:
        has_noise = self.normalizer.has_noise
        if self.robots.allow(spelling) is False:
            return
        if row.state == State.BLOCKED:
            row.other_spelling = spelling  # admission swaps it in
        elif row.priority == Priority.FIRST and self.queue.is_due(row):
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
        """False if there is none that we may ask for."""
        if not row.other_spelling or self.robots.allow(row.other_spelling) is False:
            return False
        row.fetch_url, row.other_spelling, row.tried_other = row.other_spelling, None, True
        self.queue.now(row, Priority.FIRST)
        return True

    def _bring_closer(self, start: Row) -> None:
        """A shorter way to a page is a shorter way to all that it links to."""
        level = [start.id]
        while level:
            sources, level = level, []
            for source in sources:
                for id, depth in self.db.execute(
                    "SELECT t.id, s.depth + (s.state != 'redirect') FROM resources s JOIN edges e ON e.source = s.id"
                    " JOIN resources t ON t.id = e.target WHERE s.id = ? AND NOT e.nofollow AND t.site IS NOT NULL"
                    " AND t.depth > s.depth + (s.state != 'redirect')",
                    (source,),
                ).fetchall():
                    row = self.rows.get(id)
                    row.depth, row.found_on = depth, source
                    self.admission.apply(row)
                    self.rows.save(row)
                    level.append(id)

    def meet_malformed(self, href: str, page: Row) -> int:
        self.db.execute(
            "INSERT OR IGNORE INTO resources (url, fetch_url, kind, state, depth, found_on, followed, provenance,"
            " priority, first_seen, first_run, state_run) VALUES (?1, '', ?2, ?3, 0, ?4, 0, 0, 0, ?5, ?6, ?6)",
            (href, Kind.MALFORMED, State.SKIPPED, page.id, self.db.now, self.run.id),
        )
        return int(self.db.value("SELECT id FROM resources WHERE url = ?", href))
