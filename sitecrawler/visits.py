"""What passes between the frontier and Scrapy: a Job goes out, and a Visit comes back. Neither is ever changed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from sitecrawler.codes import (
    CHECK_KINDS,
    MAX_REDIRECTS,
    NO_PAGE_STATUSES,
    TRANSIENT_ERRORS,
    Kind,
    Reason,
    is_overloaded,
)
from sitecrawler.extract.values import Document, Page, Sitemap
from sitecrawler.policy.directives import Directives
from sitecrawler.urls import Address

_NO_DIRECTIVES = Directives()


class Chain(NamedTuple):
    """The redirects that have been followed so far from one URL. It lives in memory only."""

    seeds: tuple[str, ...] = ()  # those whose fate depends on it
    asked: frozenset[tuple[str, str | None]] = frozenset()  # each spelling, with the cookie sent
    cookie: str | None = None
    jar: Any = None

    def after_hop(self, source: str, target: str, hops: int, cookie: str | None, jar: Any) -> "Chain | None":
        """Return the longer chain, or None if it loops or is too long. The same URL with a new cookie is no loop."""
        asked = self.asked | {(source, self.cookie)}
        if hops >= MAX_REDIRECTS or (target, cookie) in asked:
            return None
        return Chain(self.seeds, asked, cookie, jar)


@dataclass(frozen=True, eq=False)
class Job:
    """A row of the queue, handed out to be fetched. Each time that a row is handed out makes another job."""

    id: int
    url: str
    fetch_url: str
    host: str
    kind: Kind
    depth: int = 0
    min_gap: float = 0.0
    named_by: str | None = None  # the seed's host that led us here
    etag: str | None = None
    last_modified: str | None = None
    chain: Chain = Chain()  # noqa: RUF009 (it is a tuple)
    is_witness: bool = False  # it is asked for to judge other answers, outside the budget
    was_private: bool = False  # noindex or noarchive at its last visit, which a 304 does not repeat

    @property
    def is_seed(self) -> bool:
        return bool(self.chain.seeds)

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Redirect(NamedTuple):
    target: str | None  # None if it names no http(s) URL
    cookie: str | None = None
    jar: Any = None


class Rendering(NamedTuple):
    """What running a page's scripts showed."""

    new_links: int = 0
    new_text: int = 0
    blocked: tuple[str, ...] = ()
    cut: tuple[str, ...] = ()
    problem: Reason | None = None


class Capture(NamedTuple):
    """A response as it arrived, for the WARC file."""

    headers: list[tuple[bytes, bytes]]
    body: bytes
    complete: bool


class Fetch(NamedTuple):
    """How a fetch went, in the few facts that decide a URL's next state."""

    status: int | None = None
    error: Reason | None = None  # of the download, of its redirect, or of reading its body
    requested: bool = True
    is_conditional: bool = False
    is_redirect: bool = False
    tries: int = 1  # in this run, with this one

    @property
    def is_transient(self) -> bool:
        """Whether a later try could go better."""
        if self.status is None:
            return self.requested and self.error in TRANSIENT_ERRORS
        return is_overloaded(self.status)

    @property
    def is_success(self) -> bool:
        """Whether the server sent the URL's content, or said that ours is current."""
        if self.status is None or self.is_redirect or self.status in NO_PAGE_STATUSES:
            return False
        return 200 <= self.status < 300 or (self.status == 304 and self.is_conditional)


class Visit(NamedTuple):
    """Everything that one fetch found."""

    job: Job
    at: float
    requested: bool = True  # false if a middleware stopped it
    is_conditional: bool = False
    seconds: float | None = None
    latency: float | None = None
    status: int | None = None
    error: Reason | None = None
    detail: str | None = None
    content_type: str | None = None
    size: int | None = None
    length: int | None = None  # of the whole body, as Content-Length states it
    truncated: bool = False
    is_challenge: bool = False  # a header says that this is a test for bots
    etag: str | None = None
    last_modified: str | None = None
    directives: Directives = _NO_DIRECTIVES
    ignores_directives: bool = False
    redirect: Redirect | None = None
    document: Document | None = None
    sitemap: Sitemap | None = None
    has_new_entries: bool = False  # of a sitemap, once its entries are stored
    stylesheet_assets: tuple[str, ...] | None = None  # None unless it is a stylesheet that was read
    rendering: Rendering | None = None
    capture: Capture | None = None
    page: Page | None = None  # what is to be stored
    addresses: Mapping[str, Address] | None = None  # of each URL that it names, once they are normalized

    @property
    def obeyed(self) -> Directives:
        """The directives that bind this run."""
        return _NO_DIRECTIVES if self.ignores_directives else self.directives

    @property
    def fetch(self) -> Fetch:
        status = 200 if self.status in NO_PAGE_STATUSES and self.job.kind in CHECK_KINDS else self.status
        return Fetch(status, self._problem(), self.requested, self.is_conditional, self.redirect is not None)

    def _problem(self) -> Reason | None:
        if self.error:
            return self.error
        if self.redirect:
            return None if self.redirect.target else Reason.BAD_REDIRECT
        return (self.document and self.document.problem) or (self.rendering and self.rendering.problem) or None

    @property
    def redirect_address(self) -> Address | None:
        target = self.redirect and self.redirect.target
        return self.addresses[target] if target and self.addresses else None

    @property
    def compared_page(self) -> Page:
        """The page by which changes and copies are told. A text that may not be stored still counts for those."""
        if self.page and self.page.text is not None:
            return self.page
        return self.document.page if self.document else Page()

    @property
    def cause(self) -> str:
        """How it went, in words for a person."""
        if self.error:
            return f"{self.error}: {self.detail or self.error.meaning}"
        return f"HTTP {self.status}"

    def normalized(self, address_of: Callable[[str], Address]) -> Self:
        """Return this visit with the identity of each URL that it names."""
        urls = [self.redirect.target] if self.redirect and self.redirect.target else []
        if document := self.document:
            urls += [link.target for link in document.links + document.feeds if link.usable]
            urls += document.assets + document.related
            urls += (document.markup and document.markup.alternates) or ()
        urls += self.stylesheet_assets or ()
        return self._replace(addresses=dict(zip(urls, map(address_of, urls), strict=True)))

    def obeying_directives(self) -> Self:
        """Return this visit without what may not be stored, and with the links that may not be followed marked."""
        directives, document = self.obeyed, self.document
        is_private = directives.noindex or directives.noarchive
        if not is_private and not directives.nofollow:
            return self
        if document:
            document = document.restricted(keeps_anchors=not is_private, nofollow=directives.nofollow)
        page = None if directives.noindex else self.page
        if page and directives.noarchive:
            page = page.without_text()
        return self._replace(document=document, page=page, capture=None if is_private else self.capture)

    def __deepcopy__(self, memo: object) -> Self:
        return self
