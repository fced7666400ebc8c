"""Learns which families of a site's URLs give nothing, by the rules in fruitless.py, and stores them."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Iterator

from cachetools import LRUCache

from sitecrawler.codes import Kind, Provenance, State, is_overloaded
from sitecrawler.families.fruitless import TRIALS_FOR_A_PAGE, Family, Yield, is_untranslated
from sitecrawler.families.known import known_view
from sitecrawler.families.templates import Template, template_of, templates_shared
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.sites import Sites

_RECENT = 40  # URLs of one form that are compared for a template
_HOPS = 3  # as from an index, through a list and a redirect
_MOST_FAMILIES = 50  # of one form


Turned = dict[Family, int]  # the families whose members must be judged again, each with its site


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
        if not self.by_form:
            return []
        own = template_of(url)
        return [one for one in self.by_form.get(own.form, ()) if one.template and one.template.covers(own)]

    def all(self) -> list[Family]:
        return [*self.known.values(), *(family for some in self.by_form.values() for family in some)]


class Yields:
    """Groups the URLs that gave nothing into families, and counts each answer for the families that cover it."""

    def __init__(self, db: Database, rows: Rows, sites: Sites) -> None:
        self._db, self._rows, self._sites = db, rows, sites
        self._trials: Counter[Family | tuple[Family, int]] = Counter()  # in this run, in all and by their source
        self._families: dict[int, _SiteFamilies] = defaultdict(_SiteFamilies)
        self._recent: LRUCache[tuple[int, str], deque[tuple[Template, str, Yield]]] = LRUCache(500)
        self._credited: LRUCache[int, bool] = LRUCache(5000)
        self._led_to: LRUCache[tuple[str, int], bool] = LRUCache(20_000)  # by a list's form, and a target
        for site in db.column("SELECT DISTINCT site FROM families"):
            for family in load_families(db, site):
                self._families[site].add(family)

    def is_doubtful(self, row: Row) -> bool:
        return any(family.is_doubtful for family in self._judging(row))

    def gives_little(self, row: Row) -> bool:
        return any(family.gives_little for family in self._judging(row))

    def is_left(self, row: Row) -> bool:
        left = [family for family in self._judging(row) if family.left_at is not None]
        site = self._sites.crawled.get(row.site)
        wants_dead_links = bool(site and site.params.check)
        return any(not (wants_dead_links and Yield.ERROR in family.evidence) for family in left)

    def earns_a_trial(self, row: Row, source: Row, is_featured: bool) -> bool:
        """Whether to try a new member of a left family. One that a list or a member names may be unlike the rest."""
        left = [family for family in self._judging(row) if family.left_at is not None]
        if not left or left[0].template is None:
            return False
        family = left[0]
        if not is_featured and not family.covers(source.url):
            return False
        if self._trials[family] >= family.samples_needed or self._trials[family, source.id] >= TRIALS_FOR_A_PAGE:
            return False
        self._trials.update([family, (family, source.id)])
        return True

    def _judging(self, row: Row) -> list[Family]:
        found = self._families[row.site].of(row.url)
        if not found or row.depth == 0 or self._sites.allows_trap(row.site, row.url):
            return []
        # A sitemap's entries are all asked for, but a wiki's feed lists its diffs.
        is_exempt = row.provenance == Provenance.LISTED and row.fetched_at is None and found[0].template
        return [] if is_exempt else found

    def due_for_samples(self, site: int) -> list[Family]:
        due = [family for family in self._families[site].all() if family.is_due_for_samples(self._db.now)]
        for family in due:
            family.note_samples(self._db.now)
            self._save(site, family)
        return due

    def note(self, row: Row, is_novel: bool) -> Turned:
        """Count a row's first final answer, or its first page."""
        if row.depth == 0 or row.kind not in (Kind.PAGE, Kind.FEED) or not (answer := self._yield_of(row, is_novel)):
            return {}
        turned = self._note(row.site, row.url, answer)
        if answer is Yield.CONTENT:
            return turned | self._credit(row.found_on)
        return turned if known_view(row.url) else turned | self._look_for_families(row, answer)

    def _yield_of(self, row: Row, is_novel: bool) -> Yield | None:
        """Say what a row gave, or None if that says nothing about its family, as a server's fault or an image does."""
        if row.state == State.REDIRECT:
            return Yield.REDIRECT
        if row.state != State.OK:
            return Yield.ERROR if row.status and row.status >= 400 and not is_overloaded(row.status) else None
        if row.kind == Kind.FEED:
            return Yield.OLD_NEWS  # until one of its entries proves otherwise
        if row.noindex and not row.is_stored:
            return Yield.LISTING if self._is_page_of_a_list(row) else Yield.NOINDEX
        if not row.is_stored:
            return None
        if original := self._rows.value("SELECT copy_of FROM stored_pages WHERE id = ?", row.id):
            # The pages of a gallery or a long article often all name the first as their canonical.
            has_its_own = is_novel or self._is_page_of_a_list(row)
            return Yield.LISTING if has_its_own or is_untranslated(row.url, original) else Yield.COPY
        return Yield.LISTING if row.is_listing else Yield.CONTENT

    def _is_page_of_a_list(self, row: Row) -> bool:
        """Whether it alone leads to another page like it, and names pages that earlier ones did not."""
        form, goes_on, names_others = template_of(row.url).form, False, False
        for id, url, found_on in self._rows.query(
            "SELECT t.id, t.url, t.found_on FROM edges e JOIN resources t ON t.id = e.target WHERE e.source = ?"
            " AND NOT e.nofollow AND t.site = ? AND t.id IS NOT ? AND (t.state = 'queued' OR t.is_stored)",
            *(row.id, row.site, row.found_on),
        ):
            if found_on == row.id and template_of(url).form == form:
                goes_on = True
            elif (form, id) not in self._led_to and not known_view(url):
                self._led_to[form, id] = names_others = True
        return goes_on and names_others

    def _credit(self, id: int | None) -> Turned:
        """Count a lead for the pages through which content was found, back to one that has content of its own."""
        turned: Turned = {}
        for _ in range(_HOPS):
            if id is None or id in self._credited:
                break
            self._credited[id] = True
            row = self._rows.get(id)
            turned |= self._note(row.site, row.url, Yield.LEAD)
            id = None if row.is_stored and not row.is_listing else row.found_on
        return turned

    def _note(self, site: int, url: str, answer: Yield) -> Turned:
        turned = {}
        for family in self._families[site].of(url):
            if family.is_sound and not answer.gives_nothing:
                continue  # most pages of most sites
            before = _standing(family)
            family.note(url, answer)
            if family.left_at is None and family.is_sampled_enough:
                self._leave(site, family)
            if before != _standing(family):
                turned[family] = site
            self._save(site, family)
        return turned

    def _leave(self, site: int, family: Family) -> None:
        if self._holds_a_page(site, family, "1"):
            family.note("", Yield.LISTING)
        else:
            family.left_at = self._db.now

    def _look_for_families(self, row: Row, answer: Yield) -> Turned:
        """Make a family of each template that this row shares with enough recent ones that gave no content."""
        own, site = template_of(row.url), self._families[row.site]
        recent = self._recent.setdefault((row.site, own.form), deque(maxlen=_RECENT))
        earlier = [template for template, _, _ in recent]
        recent.append((own, row.url, answer))
        existing = {family.template for family in site.by_form.get(own.form, ())}
        if len(existing) >= _MOST_FAMILIES:
            return {}
        turned = {}
        for template in templates_shared(own, earlier, existing):
            family = Family(template.name, template)
            for member, url, its_answer in recent:
                if template.covers(member):
                    family.note(url, its_answer)
            if self._holds_a_page(row.site, family, "NOT is_listing"):
                family.note(row.url, Yield.CONTENT)
            site.add(family)
            self._save(row.site, family)
            if family.is_doubtful:
                turned[family] = row.site
        return turned

    def _holds_a_page(self, site: int, family: Family, condition: str) -> bool:
        """Whether any member is stored and is no copy, whenever it was fetched."""
        sql = f"SELECT url FROM stored_pages WHERE url GLOB ? AND site = ? AND {condition} AND copy_of IS NULL"
        return any(family.covers(url) for (url,) in self._rows.query(sql, family.glob, site))

    def _save(self, site: int, family: Family) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO families (site, key, record) VALUES (?, ?, ?)",
            (site, json.dumps(family.template or family.name), json.dumps(vars(family))),
        )


def _standing(family: Family) -> tuple[bool, ...]:
    return family.is_doubtful, family.gives_little, family.left_at is None
