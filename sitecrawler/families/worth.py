"""The one test of whether an answer adds anything: words, figures or media that are new, or the way to real pages."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cachetools import LRUCache

from sitecrawler.codes import Kind, Provenance, State, is_overloaded
from sitecrawler.extract.values import Document, Page
from sitecrawler.families.family import Yield
from sitecrawler.families.loops import grows_from, most_repeats
from sitecrawler.families.novelty import Entry, Novelty, may_be_past
from sitecrawler.families.paging import is_later_page
from sitecrawler.families.templates import template_of
from sitecrawler.families.views import LINKS_OF_A_LIST, is_a_step, is_filtered, viewed_page
from sitecrawler.pages.contents import Contents
from sitecrawler.pages.copies import text_digest
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.urls import Normalizer, host_of, split

_LINKS_LOOKED_AT = 50
_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|mp[34]|mov|pdf|docx?|xlsx?|pptx?|zip)$", re.IGNORECASE)
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?", re.IGNORECASE)
_MAY_BE_ENDLESS = re.compile(r"[?%\d]|(?:/[^/]*){2}/[^/.]*$")  # in a path and query


class Weighing(NamedTuple):
    """What a page's first good answer has shown."""

    is_novel: bool = False  # it has words, figures or media that the site had not shown
    leads_on: bool = False  # it is a list, with entries that are new to its kind
    is_unweighed: bool = True  # it is no first answer, or its address can have no endless family


class Worth:
    """Weighs each new page against what its site has shown, and says what an answer gave its family."""

    def __init__(self, db: Database, rows: Rows, contents: Contents, normalizer: Normalizer) -> None:
        self._db, self._rows, self._contents, self._normalizer = db, rows, contents, normalizer
        self._novelty = Novelty()
        self._read_lately: LRUCache[int, bool] = LRUCache(5000)  # by row: whether _novelty has seen all of it

    def weigh(self, row: Row, document: Document, page: Page, has_families: bool, is_noindex: bool) -> Weighing:
        """Weigh a page before it is stored, and set the provenance that its links inherit."""
        row.link_provenance = 0
        may_be_endless = _MAY_BE_ENDLESS.search("".join(split(row.url)[2:])) or most_repeats(row.url) > 1
        if not (may_be_endless or has_families or document.page.canonical not in (None, row.url)):
            return Weighing()
        parent = self._rows.get(row.found_on) if row.found_on and row.provenance else None
        viewed = viewed_page(row.url, self._rows.find)
        is_novel = self._is_novel(row, document, parent, viewed) or self._is_an_entry(row, document, parent, viewed)
        leads_on = not is_novel and self._leads_on(row, document, parent, viewed, is_noindex)
        if not (is_novel or leads_on or row.depth == 0):
            row.link_provenance = self._provenance_of_links(row, parent, page)
        is_a_list = (
            is_novel and not is_noindex and viewed is not None and len(set(document.main_links)) >= LINKS_OF_A_LIST
        )
        return Weighing(is_novel, leads_on or is_a_list, is_unweighed=False)

    def _provenance_of_links(self, row: Row, parent: Row | None, page: Page) -> Provenance:
        if parent is None:
            return Provenance.REPETITIVE
        if grows_from(row.url, parent.url) and self._contents.text_digest(parent.id) == text_digest(row.url, page):
            return Provenance.ECHO
        return Provenance.REPETITIVE if row.provenance < Provenance.REPETITIVE else Provenance.TWICE_REPETITIVE

    def _is_novel(self, row: Row, document: Document, parent: Row | None, viewed: Row | None) -> bool:
        host = host_of(row.url)
        shown = [parent] if parent and parent.id not in self._read_lately else []
        if viewed:  # it may show any part of these, and the first new words are all that is read of an ordinary page
            shown = [*filter(None, (parent, viewed)), *self._real_pages_among(row, document.main_links)]
        for other in shown:
            if other.is_stored and not self._read_lately.get(other.id):
                self._novelty.learn(host, other.url, _words_of(self._contents.get(other.id)))
                self._read_lately[other.id] = True
        self._read_lately[row.id] = False
        media = [*document.images, *_files_and_other_sites(document, host)]
        if not may_be_past(row.url, self._db.now):  # a calendar offers a file for any month
            media = [address for address in media if may_be_past(address, self._db.now)]
        return self._novelty.is_new(host, row.url, _words_of(document.page), media, is_view=viewed is not None)

    def _is_an_entry(self, row: Row, document: Document, parent: Row | None, viewed: Row | None) -> bool:
        """Whether a page without new words is still one of its own, as in a diary or a table of measurements."""
        if parent is None or document.is_listing:
            return False
        if viewed and viewed.id == parent.id and not document.main_links:  # an item of that list, and no view of it
            return self._novelty.has_figures_of_its_own(host_of(row.url), row.url, document.page.main_text or "")
        is_in_a_chain = template_of(parent.url).form == template_of(row.url).form
        is_a_list = viewed is not None and (not is_in_a_chain or any(self._real_pages_among(row, document.main_links)))
        if is_a_list or is_filtered(row.url, (link.target for link in document.links)):
            return False
        page, before = document.page, self._contents.get(parent.id).main_text or ""
        entry = Entry(row.url, page.main_text or "", page.published_at)
        earlier = Entry(parent.url, before)
        return self._novelty.is_another_entry(host_of(row.url), entry, earlier, is_in_a_chain, self._db.now)

    def _leads_on(self, row: Row, document: Document, parent: Row | None, viewed: Row | None, is_noindex: bool) -> bool:
        """Whether it names real pages that its kind has not. A view or a noindex page must be the next of a list."""
        is_next = is_later_page(row.url) or (not viewed and parent is not None and is_a_step(row.url, parent.url))
        if ((viewed or is_noindex) and not is_next) or is_filtered(row.url, (link.target for link in document.links)):
            return False
        real_pages = (page.url for page in self._real_pages_among(row, document.main_links))
        return self._novelty.leads_to_others(host_of(row.url), row.url, real_pages)

    def _real_pages_among(self, source: Row, links: Sequence[str]) -> Iterator[Row]:
        """Yield the linked pages that had new content, or that a sitemap lists."""
        for link in links[:_LINKS_LOOKED_AT]:
            row = self._rows.find(self._normalizer.address(link).url)
            is_real = row and row.id != source.found_on and (row.is_stored or row.provenance == Provenance.LISTED)
            if row and is_real and not row.link_provenance and not row.is_listing:
                yield row

    def yield_of(self, row: Row, weighing: Weighing) -> tuple[Yield | None, str | None]:
        """Say what a recorded answer gave, and which page it repeats. A server's fault or an image says nothing."""
        if row.state == State.REDIRECT:
            return Yield.REDIRECT, row.redirect_to
        if row.state != State.OK:
            return Yield.ERROR if row.status and row.status >= 400 and not is_overloaded(row.status) else None, None
        if row.kind == Kind.FEED:
            return Yield.OLD_NEWS, None  # until one of its entries proves otherwise
        if weighing.is_novel and row.is_stored and self._is_a_later_state(row):
            return None, None
        if weighing.leads_on:
            return Yield.LISTING, None
        if not row.is_stored:
            return Yield.NOINDEX if row.noindex else None, None
        if original := self._rows.value("SELECT copy_of FROM stored_pages WHERE id = ?", row.id):
            # The pages of a gallery or a long article often all name the first as their canonical.
            return Yield.LISTING if weighing.is_novel or _is_untranslated(row.url, original) else Yield.COPY, original
        if not (weighing.is_novel or weighing.is_unweighed):
            return Yield.OLD_NEWS, None
        return Yield.LISTING if row.is_listing else Yield.CONTENT, None

    def _is_a_later_state(self, row: Row) -> bool:
        """Whether a view is new only because the page itself has grown since we saw it, as by a reply."""
        viewed = viewed_page(row.url, self._rows.find)
        if viewed is None or not viewed.is_stored or viewed.fetched_run == row.fetched_run:
            return False
        before, now = self._contents.get(viewed.id), self._contents.get(row.id)
        return (
            before.title == now.title
            and before.judged_text != now.judged_text
            and before.judged_text in now.judged_text
        )


def _is_untranslated(copy: str, original: str) -> bool:
    """Whether only a language in the path tells them apart. The next page in that language may well be translated."""
    ours, theirs = (set(re.split(r"[/.]", split(url)[2])) for url in (copy, original))
    return ours != theirs and split(copy)[3] == split(original)[3] and all(map(_LANGUAGE.fullmatch, ours ^ theirs))


def _words_of(page: Page) -> str:
    return f"{page.title or ''}\n{page.text or ''}"


def _files_and_other_sites(document: Document, host: str) -> list[str]:
    """List the files and other sites that the content links to, less the queries in which share buttons name it."""
    places = (link.partition("?")[0] for link in document.main_links)
    return [place for place in places if host_of(place) != host or _FILE.search(place)]
