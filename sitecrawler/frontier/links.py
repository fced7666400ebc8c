"""What each page links to, and its feeds and assets."""

from collections.abc import Iterable, Mapping, Set

from sitecrawler.codes import BEFORE_THE_UPGRADE, CHECK_KINDS, Kind
from sitecrawler.extract.values import Document, Link
from sitecrawler.frontier.discovery import Discovery, Mention
from sitecrawler.frontier.hosts import Hosts
from sitecrawler.frontier.markups import Markups
from sitecrawler.frontier.rows import Row
from sitecrawler.items import Visit
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.urls import Address

_MAX_KNOWN = 16_000
_MAX_IMPORTS = 4  # stylesheets and redirects in a row, which could otherwise go on for ever
_Edges = dict[int, tuple[str | None, int, int]]  # by target: the anchor text, nofollow and in_main


class Links:
    def __init__(
        self, db: Database, run: RunLog, hosts: Hosts, discovery: Discovery, markups: Markups, obeys_nofollow: bool
    ) -> None:
        self._db, self._run, self._hosts, self._discovery = db, run, hosts, discovery
        self._markups, self._obeys_nofollow = markups, obeys_nofollow
        # By spelling: id, depth and provenance. Most links are known, and this spares them any SQL.
        # It is asked for every link of every page, where a cache class would cost too much.
        self._known: dict[str, tuple[int, int, int]] = {}

    def replace(self, page: Row, document: Document, addresses: Mapping[str, Address]) -> list[int]:
        """Returns the targets that it has dropped, gained or given another text."""
        edges = self._edges(page, document.links, addresses, set(document.main_links), document.is_listing)
        altered = self._set_edges(page, edges)
        if document.related:  # these are followed like links, but are none
            ours = (url for url in document.related if self._hosts.id_of(addresses[url].host) in self._hosts.sites)
            self._edges(page, [Link(url, None) for url in ours], addresses, set())
        meet = self._discovery.meet
        feeds = {
            meet(addresses[feed.target], Mention.on(page, Kind.FEED, not feed.nofollow)).id for feed in document.feeds
        }
        assets = self._assets(page, document.assets, addresses)
        self._set_attachments(page, feeds | assets, self._assets(page, document.other_assets, addresses))
        return altered

    def save_markup(self, page: Row, visit: Visit) -> None:
        """Call once its links are replaced."""
        addresses = visit.addresses or {}

        def id_of(target: str) -> int | None:
            if target not in addresses or self._hosts.id_of(addresses[target].host) not in self._hosts.sites:
                return None
            known = self._known.get(target)
            return (
                known[0] if known else self._db.value("SELECT id FROM resources WHERE url = ?", addresses[target].url)
            )

        self._markups.save(page, visit, id_of)

    def replace_of_check(self, row: Row, visit: Visit) -> None:
        """An outside link or an asset has answered. It names others only if it is a stylesheet."""
        urls = visit.stylesheet_assets if visit.stylesheet_assets and not self._is_deeply_imported(row) else ()
        self._set_attachments(row, set(), self._assets(row, urls, visit.addresses or {}))
        if visit.stylesheet_assets is not None:
            self._markups.save_without_facts(row)

    def _is_deeply_imported(self, row: Row) -> bool:
        id = row.found_on
        for _ in range(_MAX_IMPORTS):
            id = self._db.value("SELECT found_on FROM resources WHERE id = ? AND kind = 'asset'", id)
        return id is not None

    def _assets(self, page: Row, urls: Iterable[str], addresses: Mapping[str, Address]) -> set[int]:
        return {self._discovery.meet(addresses[url], Mention.on(page, Kind.ASSET)).id for url in urls}

    def replace_by_redirect(self, page: Row, target: Row, has_fragment: bool) -> None:
        if page.kind in CHECK_KINDS:  # what is only checked has no rows in `links`
            self._set_attachments(page, {target.id})
        else:
            self._set_edges(page, {target.id: (None, 0, 0)})
        if has_fragment:
            self._markups.save_without_facts(page)
        else:
            self._markups.clear(page)

    def clear(self, page: Row) -> None:
        self._set_edges(page, {})
        self._set_attachments(page, set())
        self._markups.clear(page)

    def _edges(
        self, page: Row, links: Iterable[Link], addresses: Mapping[str, Address], main: set[str], is_list: bool = False
    ) -> _Edges:
        followed, unfollowed = Mention.on(page), Mention.on(page, followed=not self._obeys_nofollow)
        aside = followed._replace(in_furniture=True)
        followed = followed._replace(is_featured=is_list or page.depth == 0)
        depth, provenance = followed.depth, followed.provenance
        edges: _Edges = {}
        for target, anchor, nofollow, usable in links:
            if not usable:
                id = self._discovery.meet_malformed(target, page)
            elif (known := self._known.get(target)) and (
                (known[1] <= depth and known[2] <= provenance) or (nofollow and self._obeys_nofollow)
            ):
                id = known[0]
            else:
                mention = unfollowed if nofollow else followed if target in main else aside
                row = self._discovery.meet(addresses[target], mention)
                id = row.id
                self._remember(target, row)
            in_main = target in main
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

    def _set_edges(self, page: Row, edges: _Edges) -> list[int]:
        db, run = self._db, self._run.id
        dropped: set[int] = set()
        if page.fetched_at is not None:
            sql = "SELECT target, anchor, nofollow, in_main FROM edges WHERE source = ?"
            old = {row[0]: row[1:] for row in db.execute(sql, (page.id,))}
            dropped = old.keys() - edges.keys()
            db.executemany("DELETE FROM edges WHERE source = ? AND target = ?", [(page.id, id) for id in dropped])
            self._run.note_unlinked(dropped)
            edges = {id: edge for id, edge in edges.items() if old.get(id) != edge}
        db.executemany(
            "INSERT INTO edges (source, target, anchor, nofollow, in_main, first_run) VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
            " ON CONFLICT (source, target) DO UPDATE SET anchor = ?3, nofollow = ?4, in_main = ?5",
            [(page.id, id, *edge, run) for id, edge in edges.items()],
        )
        return [*dropped, *edges]

    def _set_attachments(self, page: Row, ids: set[int], others: Set[int] = frozenset()) -> None:
        """`others` are of the kinds that format 1 did not hold."""
        others, ids = others - ids, ids | others
        if ids or page.fetched_at is not None:
            old = set(self._db.column("SELECT target FROM attachments WHERE source = ?", page.id))
            self._db.executemany(
                "DELETE FROM attachments WHERE source = ? AND target = ?", [(page.id, id) for id in old - ids]
            )
            self._run.note_unlinked(old - ids)
            run = self._markups.run_of_new_facts(page)
            self._db.executemany(
                "INSERT INTO attachments (source, target, first_run) VALUES (?, ?, ?)",
                [(page.id, id, run if id in others else self._run.id) for id in ids - old],
            )
            if run == BEFORE_THE_UPGRADE:
                self._markups.mark_unread(others)
