"""Learns which families of a site's URLs give nothing. traps/yields.py decides."""

from collections import Counter, defaultdict, deque

from cachetools import LRUCache

from sitecrawler.codes import Kind, Provenance, State, is_overloaded
from sitecrawler.families.fruitless import TRIALS_FOR_A_PAGE, Answer, Family, is_untranslated
from sitecrawler.families.known import known_view
from sitecrawler.families.templates import Template, template_of, templates_shared
from sitecrawler.frontier.patterns import Patterns
from sitecrawler.frontier.rows import Row
from sitecrawler.store import families
from sitecrawler.store.database import Database

_RECENT = 40  # URLs of one form that are compared for a template
_HOPS = 3  # as from an index, through a list and a redirect
_MOST_FAMILIES = 50  # of one form


class _SiteFamilies:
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
    def __init__(self, db: Database, patterns: Patterns, checks_links: bool) -> None:
        self._db, self._patterns, self._checks_links = db, patterns, checks_links
        self._trials: Counter[Family | tuple[Family, int]] = Counter()  # in this run, in all and by their source
        self._sites: dict[int, _SiteFamilies] = defaultdict(_SiteFamilies)
        self._recent: LRUCache[tuple[int, str], deque[tuple[Template, str, Answer]]] = LRUCache(500)
        self._credited: LRUCache[int, bool] = LRUCache(5000)
        self._led_to: LRUCache[tuple[str, int], bool] = LRUCache(20_000)  # by a list's form, and a target
        self._news: dict[Family, int] = {}
        for site in db.column("SELECT DISTINCT site FROM families"):
            for family in families.load(db, site):
                self._sites[site].add(family)

    def take_news(self) -> dict[Family, int]:
        """The families whose members must be judged again, each with its site."""
        news, self._news = self._news, {}
        return news

    def is_doubtful(self, row: Row) -> bool:
        return any(family.is_doubtful for family in self._judging(row))

    def gives_little(self, row: Row) -> bool:
        return any(family.gives_little for family in self._judging(row))

    def is_left(self, row: Row) -> bool:
        left = (family for family in self._judging(row) if family.left_at is not None)
        # A crawl that checks links wants to know of each dead one.
        return any(not (self._checks_links and Answer.ERROR in family.evidence) for family in left)

    def earns_a_trial(self, row: Row, source: Row, is_featured: bool) -> bool:
        """A member of a family that was left may be unlike the samples, if a list or another member names it."""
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
        found = self._sites[row.site].of(row.url)
        if not found or row.depth == 0 or self._patterns.is_allowed(row.url):
            return []
        # A sitemap's entries are all asked for, but a wiki's feed lists its diffs.
        is_exempt = row.provenance == Provenance.LISTED and row.fetched_at is None and found[0].template
        return [] if is_exempt else found

    def due_for_samples(self, site: int) -> list[Family]:
        due = [family for family in self._sites[site].all() if family.is_due_for_samples(self._db.now)]
        for family in due:
            family.note_samples(self._db.now)
            families.save(self._db, site, family)
        return due

    def note(self, row: Row) -> None:
        """Call for a row's first final answer, and when it first gives a page."""
        if row.depth == 0 or row.kind not in (Kind.PAGE, Kind.FEED) or (answer := self._answer_of(row)) is None:
            return
        self._note(row.site, row.url, answer)
        if answer is Answer.CONTENT:
            self._credit(row.found_on)
        elif not known_view(row.url):
            self._look_for_families(row, answer)

    def _answer_of(self, row: Row) -> Answer | None:
        """None if it says nothing about its family, as a server's fault or an image does."""
        if row.state == State.REDIRECT:
            return Answer.REDIRECT
        if row.state != State.OK:
            return Answer.ERROR if row.status and row.status >= 400 and not is_overloaded(row.status) else None
        if row.kind == Kind.FEED:
            return Answer.OLD_NEWS  # until one of its entries proves otherwise
        if row.noindex and row.digest is None:
            return Answer.LISTING if self._is_page_of_a_list(row) else Answer.NOINDEX
        if row.digest is None:
            return None
        if original := self._db.value("SELECT copy_of FROM stored_pages WHERE id = ?", row.id):
            # The pages of a gallery or a long article often all name the first as their canonical.
            has_its_own = self._patterns.was_novel(row) or self._is_page_of_a_list(row)
            return Answer.LISTING if has_its_own or is_untranslated(row.url, original) else Answer.COPY
        return Answer.LISTING if row.is_listing else Answer.CONTENT

    def _is_page_of_a_list(self, row: Row) -> bool:
        """It alone leads to another like it, and names pages that earlier ones did not. A later one may hold more."""
        form, goes_on, names_others = template_of(row.url).form, False, False
        for id, url, found_on in self._db.execute(
            "SELECT t.id, t.url, t.found_on FROM edges e JOIN resources t ON t.id = e.target WHERE e.source = ?"
            " AND NOT e.nofollow AND t.site = ? AND t.id IS NOT ? AND (t.state = 'queued' OR t.digest IS NOT NULL)",
            (row.id, row.site, row.found_on),
        ):
            if found_on == row.id and template_of(url).form == form:
                goes_on = True
            elif (form, id) not in self._led_to and not known_view(url):
                self._led_to[form, id] = names_others = True
        return goes_on and names_others

    def _credit(self, id: int | None) -> None:
        """To the pages without content of their own through which some was found."""
        for _ in range(_HOPS):
            if id is None or id in self._credited:
                return
            self._credited[id] = True
            site, url, has_content, id = self._db.execute(
                "SELECT site, url, digest IS NOT NULL AND NOT is_listing, found_on FROM resources WHERE id = ?", (id,)
            ).fetchone()
            self._note(site, url, Answer.LEAD)
            if has_content:
                return

    def _note(self, site: int, url: str, answer: Answer) -> None:
        for family in self._sites[site].of(url):
            if family.is_sound and not answer.gives_nothing:
                continue  # most pages of most sites
            before = _standing(family)
            family.note(url, answer)
            if family.left_at is None and family.is_sampled_enough:
                self._leave(site, family)
            if before != _standing(family):
                self._news[family] = site
            families.save(self._db, site, family)

    def _leave(self, site: int, family: Family) -> None:
        if self._holds_a_page(site, family, "1"):
            family.note("", Answer.LISTING)
        else:
            family.left_at = self._db.now

    def _look_for_families(self, row: Row, answer: Answer) -> None:
        own, site = template_of(row.url), self._sites[row.site]
        recent = self._recent.setdefault((row.site, own.form), deque(maxlen=_RECENT))
        earlier = [template for template, _, _ in recent]
        recent.append((own, row.url, answer))
        existing = {family.template for family in site.by_form.get(own.form, ())}
        if len(existing) >= _MOST_FAMILIES:
            return
        for template in templates_shared(own, earlier, existing):
            family = Family(template.name, template)
            for member, url, its_answer in recent:
                if template.covers(member):
                    family.note(url, its_answer)
            if self._holds_a_page(row.site, family, "NOT is_listing"):
                family.note(row.url, Answer.CONTENT)
            site.add(family)
            families.save(self._db, row.site, family)
            if family.is_doubtful:
                self._news[family] = row.site

    def _holds_a_page(self, site: int, family: Family, condition: str) -> bool:
        """Whenever it was fetched, and by what is known now of copies."""
        sql = f"SELECT url FROM stored_pages WHERE url GLOB ? AND site = ? AND {condition} AND copy_of IS NULL"
        return any(family.covers(url) for (url,) in self._db.execute(sql, (family.glob, site)))


def _standing(family: Family) -> tuple[bool, ...]:
    return family.is_doubtful, family.gives_little, family.left_at is None
