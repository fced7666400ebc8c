"""Finds each site's families among the URLs that added nothing, and stores them."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cachetools import LRUCache

from sitecrawler.families.family import Family, Yield
from sitecrawler.families.templates import Template, template_of, templates_shared, wide_template_of
from sitecrawler.families.views import LINKS_OF_A_LIST, known_view, viewed_page
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Rows

_RECENT = 40  # URLs of one form that are compared for a template
_MOST_FAMILIES = 50  # of one form


class Miss(NamedTuple):
    """An answer that has added nothing."""

    url: str
    answer: Yield
    patience: int
    wide_patience: int | None  # None if it says nothing of its wide family
    repeats_its_source: bool


def load_families(db: Database, site: int) -> Iterator[Family]:
    for record in map(json.loads, db.column("SELECT record FROM families WHERE site = ?", site)):
        template = record["template"] and Template(record["template"][0], tuple(record["template"][1]))
        yield Family(**record | {"template": template})


class _SiteFamilies:
    """One site's families, found by the form of a URL."""

    def __init__(self) -> None:
        self.known: dict[str, Family] = {}
        self.by_form: dict[str, list[Family]] = {}
        self._last: tuple[str, list[Family]] = "", []  # each URL is asked about several times in a row

    def add(self, family: Family) -> None:
        self._last = "", []
        if family.template:
            self.by_form.setdefault(family.template.form, []).append(family)
        else:
            self.known[family.name] = family

    def of(self, url: str) -> list[Family]:
        if url != self._last[0]:
            self._last = url, self._covering(url)
        return self._last[1]

    def _covering(self, url: str) -> list[Family]:
        if name := known_view(url):
            return [self.known.setdefault(name, Family(name, None))]
        return [
            family
            for own in (filter(None, (template_of(url), wide_template_of(url))) if self.by_form else ())
            for family in self.by_form.get(own.form, ())
            if family.template and family.template.covers(own)
        ]

    def all(self) -> list[Family]:
        return [*self.known.values(), *(family for some in self.by_form.values() for family in some)]


class Learning:
    """Counts each answer for the families that cover it, and returns those whose standing it has changed."""

    def __init__(self, db: Database, rows: Rows) -> None:
        self._db, self._rows = db, rows
        self._families: dict[int, _SiteFamilies] = defaultdict(_SiteFamilies)
        self._recent: LRUCache[tuple[int, str], deque[tuple[Template, Miss]]] = LRUCache(500)
        for site in db.column("SELECT DISTINCT site FROM families"):
            for family in load_families(db, site):
                self._families[site].add(family)

    def families_of(self, site: int, url: str) -> list[Family]:
        return self._families[site].of(url)

    def due_for_samples(self, site: int) -> list[Family]:
        due = [family for family in self._families[site].all() if family.is_due_for_samples(self._db.now)]
        for family in due:
            family.note_samples(self._db.now)
            self._save(site, family)
        return due

    def note_addition(self, site: int, url: str, answer: Yield) -> list[Family]:
        unsound = [family for family in self.families_of(site, url) if not family.is_sound]  # most pages have none
        return self._update(site, unsound, lambda family: family.note_addition(answer))

    def note_miss(self, site: int, miss: Miss) -> list[Family]:
        turned = self._update(site, self.families_of(site, miss.url), lambda family: self._count(family, miss))
        if not known_view(miss.url):
            wide = wide_template_of(miss.url) if miss.wide_patience else None
            for own in filter(None, (template_of(miss.url), wide)):
                turned += self._look_for_families(site, own, miss)
        return turned

    def _update(self, site: int, families: list[Family], count: Callable[[Family], None]) -> list[Family]:
        """Count an answer for each of the families, and save them. Return those whose standing has changed."""
        turned = []
        for family in families:
            before = _standing(family)
            count(family)
            self._save(site, family)
            if _standing(family) != before:
                turned.append(family)
        return turned

    def _count(self, family: Family, miss: Miss) -> None:
        if patience := miss.wide_patience if family.is_wide else miss.patience:
            family.note_nothing(miss.url, miss.answer, patience, miss.repeats_its_source, self._db.now)

    def _look_for_families(self, site: int, own: Template, miss: Miss) -> Iterator[Family]:
        """Make a family of each template that this answer shares with enough recent ones."""
        recent = self._recent.setdefault((site, own.form), deque(maxlen=_RECENT))
        earlier = [template for template, _ in recent]
        recent.append((own, miss))
        existing = {family.template for family in self._families[site].by_form.get(own.form, ())}
        for template in templates_shared(own, earlier, existing) if len(existing) < _MOST_FAMILIES else ():
            family = Family(template.name, template)
            for member, its_miss in recent:
                if template.covers(member):
                    self._count(family, its_miss)
            if self._holds_content(site, family, {one.url for _, one in recent}):
                family.note_addition(Yield.CONTENT)
            self._families[site].add(family)
            self._save(site, family)
            if family.is_doubtful or family.is_left:
                yield family

    def _holds_content(self, site: int, family: Family, misses: set[str]) -> bool:
        """Whether any member has added a page of its own, whenever it was fetched."""
        sql = (
            "SELECT id, url FROM resources WHERE url GLOB ? AND site = ?"
            " AND is_stored AND NOT link_provenance AND NOT is_listing"
        )
        members = self._rows.query(sql, family.glob, site)
        return any(url not in misses and family.covers(url) and self._is_its_own(id, url) for id, url in members)

    def _is_its_own(self, id: int, url: str) -> bool:
        """Whether a stored page is no copy or view of another. This costs too much to ask of a whole site."""
        if self._rows.value("SELECT copy_of FROM stored_pages WHERE id = ?", id):
            return False
        links = self._rows.value("SELECT count(*) FROM edges WHERE source = ? AND in_main", id)
        return not (links >= LINKS_OF_A_LIST and viewed_page(url, self._rows.find))

    def _save(self, site: int, family: Family) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO families (site, key, record) VALUES (?, ?, ?)",
            (site, json.dumps(family.template or family.name), json.dumps(vars(family))),
        )


def _standing(family: Family) -> tuple[bool, ...]:
    return family.is_doubtful, family.gives_little, family.is_left, family.has_content
