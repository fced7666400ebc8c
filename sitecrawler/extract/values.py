"""What the parsers give."""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, NamedTuple

from sitecrawler.codes import Kind, Reason


@dataclass(kw_only=True)
class Page:
    """What is stored of a page. Each field is a column of `pages`, and a field of the items and of `-o`."""

    title: str | None = None
    description: str | None = None
    lang: str | None = None
    canonical: str | None = None
    text: str | None = None
    main_text: str | None = None
    published_at: str | None = None  # as format_time() writes it
    fields: dict[str, Any] = field(default_factory=dict)
    markdown: str | None = None  # of the main content

    @property
    def judged_text(self) -> str:
        """The main text, or all the text where there is none, as in a copy from format 1."""
        return (self.text if self.main_text is None else self.main_text) or ""

    def without_text(self) -> "Page":
        """Return as much of the page as noarchive lets us keep."""
        return Page(**{name: getattr(self, name) for name in KEPT_UNDER_NOARCHIVE})

    def page_values(self) -> dict[str, Any]:
        return dict(zip(PAGE_FIELDS, _page_values(self), strict=True))


PAGE_FIELDS = tuple(one.name for one in fields(Page))
_page_values = attrgetter(*PAGE_FIELDS)
KEPT_UNDER_NOARCHIVE = ("title", "description", "lang", "canonical", "published_at")


class ReadOptions(NamedTuple):
    """What to take from a page beyond the usual."""

    assets: bool = False
    selectors: tuple[tuple[str, str], ...] = ()  # a name for `fields`, and its CSS
    content: str | None = None  # CSS for the main content
    furniture: str | None = None  # and for what is never part of it


class Link(NamedTuple):
    target: str  # resolved, or as written if no http(s) URL can be made of it
    anchor: str | None
    nofollow: bool = False
    usable: bool = True


class Section(NamedTuple):
    """Where a heading, or a PDF's page, begins in the main text."""

    line: int  # counted from 0. A heading is that line
    heading: str | None
    anchor: str | None = None  # the fragment that leads there, without its "#"
    level: int = 0  # 1 to 6 for a heading


class Weight(NamedTuple):
    """Where the bytes of a large page go."""

    inline_script: int
    inline_style: int
    offsets: dict[str, int]  # of the elements that search engines look for, if they arrived


NOINDEX_FOR_GOOGLEBOT = "noindex_for_googlebot"  # the code of a flaw


class Flaw(NamedTuple):
    """A fault that a page shows by itself."""

    code: str  # of the audit's check
    target: str | None = None
    detail: str | None = None
    in_furniture: bool | None = None  # outside the main content, if that is known


class Markup(NamedTuple):
    """What the audit needs from a page. It holds none of the page's text."""

    anchors: bytes | None  # see fragments.py. None unless all of them are known
    fragments: dict[str, list[str]]  # that its links name on other pages
    alternates: tuple[str, ...] | None  # under hreflang. None unless all of them are known
    flaws: tuple[Flaw, ...]


class Document(NamedTuple):
    """All that was read from one body."""

    page: Page
    links: tuple[Link, ...] = ()
    main_links: tuple[str, ...] = ()  # the targets of those that lie in the main content
    related: tuple[str, ...] = ()  # canonical, hreflang, next, prev, embed and object: followed, but no links
    redirect: str | None = None  # where an instant meta refresh leads
    sections: tuple[Section, ...] = ()
    is_listing: bool = False
    unquotable: tuple[str, ...] = ()  # stretches of the main text under data-nosnippet
    feeds: tuple[Link, ...] = ()
    assets: tuple[str, ...] = ()  # images, media, scripts and stylesheets
    images: tuple[str, ...] = ()  # the media shown, as written, less cache busters
    meta: tuple[tuple[str, str], ...] = ()
    encoding: str | None = None  # None unless it is HTML
    has_scripts: bool = False
    weight: Weight | None = None
    markup: Markup | None = None
    problem: Reason | None = None

    @classmethod
    def unreadable(cls, problem: Reason = Reason.UNREADABLE) -> "Document":
        return cls(Page(), problem=problem)

    @property
    def is_readable(self) -> bool:
        return self.problem not in (Reason.UNREADABLE, Reason.TOO_COMPLEX)

    @property
    def says_not_found(self) -> bool:
        return self.markup is not None and any(flaw.code == "soft_404" for flaw in self.markup.flaws)

    def restricted(self, keeps_anchors: bool, nofollow: bool) -> "Document":
        """Return the document without its links' texts, or with none of its links to be followed."""

        def restrict(link: Link) -> Link:
            return link._replace(anchor=link.anchor if keeps_anchors else None, nofollow=link.nofollow or nofollow)

        links, feeds = tuple(map(restrict, self.links)), tuple(map(restrict, self.feeds))
        return self._replace(links=links, feeds=feeds, related=() if nofollow else self.related)


class Entry(NamedTuple):
    """A line of a sitemap or an item of a feed."""

    target: str
    modified: float | None = None
    is_sitemap: bool = False
    published: float | None = None
    alternates: tuple[str, ...] = ()  # what a sitemap names under hreflang


class Sitemap(NamedTuple):
    """A sitemap, or a feed, which search engines take for one."""

    kind: Kind
    entries: list[Entry]
    is_cut: bool = False  # it has more entries than these
