"""A site's real name: its www twin if the site says so, or the origin that it has moved to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.review import Review
from sitecrawler.policy.scope import is_www_twin
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.sites import Sites
from sitecrawler.urls import WEB_SCHEMES, Address, Normalizer, host_of, origin_of, split


@dataclass
class RealNames:
    """Has the twin crawled, and sends new links there once it has proved to work."""

    db: Database
    rows: Rows
    sites: Sites
    normalizer: Normalizer
    queue: Queue
    review: Review
    _origins: dict[str, str] = field(default_factory=dict)  # by the host that has named one
    _working: set[str] = field(default_factory=set)

    def recall(self) -> None:
        """Take up what earlier runs were told, since a seed that answers 304 does not say it again."""
        for host, origin in self.db.execute("SELECT host, real_origin FROM sites WHERE real_origin > ''").fetchall():
            self._adopt(host, origin)

    def note_canonical(self, seed: Row, canonical: str) -> None:
        host = host_of(seed.url)
        if host_of(canonical) == host and host in self._origins:
            del self._origins[host]
            self.db.execute("UPDATE sites SET real_origin = NULL WHERE host = ?", (host,))
        self._adopt(host, origin_of(canonical))

    def note_sitemap(self, sitemap: Row, urls: Iterable[str]) -> None:
        origins = Counter(map(origin_of, urls))
        for origin, count in origins.most_common(1):
            if 2 * count > origins.total():
                self._adopt(host_of(sitemap.url), origin)

    def _adopt(self, host: str, origin: str) -> None:
        site, twin = self.sites.by_host.get(host), host_of(origin)
        if site and is_www_twin(twin, host) and host not in self._origins and twin not in self._origins:
            self._origins[host] = origin
            self.db.execute("UPDATE sites SET real_origin = ? WHERE host = ?", (origin, host))
            self.review.join(twin, site.seed_host)

    def proper(self, address: Address) -> Address:
        """Spell a new link under the site's real name, so that its page is not fetched under both."""
        origin = self._origins.get(address.host)
        if origin is None or not self._works(origin) or self.rows.find(address.url):
            return address
        return self.normalizer.address(origin + "".join(split(address.fetch_url)[2:]))

    def _works(self, origin: str) -> bool:
        if origin not in self._working and next(self.rows.stored_under(origin, limit=1), None):
            self._working.add(origin)
        return origin in self._working

    def note_redirect(self, seed: Row, before: Row) -> None:
        """Ask for all the pages of a site whose seed has just moved to www or to https, so that they move with it."""
        if seed.redirect_to is None or not seed.redirect_to.startswith(WEB_SCHEMES):
            return
        old, new = origin_of(seed.url), origin_of(seed.redirect_to)
        is_news = before.redirect_to is None or origin_of(before.redirect_to) != new
        if old != new and is_news and (host_of(old) == host_of(new) or is_www_twin(host_of(old), host_of(new))):
            self.queue.look_at(self.rows.stored_under(old))
