"""What travels from the scheduler to the pipelines: a Job goes out, and a VisitItem comes back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from sitecrawler.codes import CHECK_KINDS, NO_PAGE_STATUSES, TRANSIENT_ERRORS, Kind, Reason, is_overloaded
from sitecrawler.extract.values import PAGE_FIELDS, Document, Page, Sitemap
from sitecrawler.policy.directives import Directives
from sitecrawler.policy.redirects import Chain
from sitecrawler.units import format_time
from sitecrawler.urls import Address

JOB = "sitecrawler_job"  # the key in a request's meta
_NO_DIRECTIVES = Directives()


class Fetch(NamedTuple):
    """How a fetch went."""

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


class Result(NamedTuple):
    """What the frontier made of a visit."""

    exported: "ExportedItem | None" = None  # for a page's first final answer in this run
    seeds: tuple[str, ...] = ()  # those whose fate this decides
    seed_failure: str | None = None
    bad_day: str | None = None  # what the whole site answers, if it is having one


@dataclass(eq=False, slots=True)
class Job:
    """A row of the queue, handed out to be fetched."""

    id: int
    url: str
    fetch_url: str
    host: str
    kind: Kind
    depth: int = 0
    is_seed: bool = False
    min_gap: float = 0.0
    named_by: str | None = None  # the seed's host that led us here
    etag: str | None = None
    last_modified: str | None = None
    chain: Chain | None = None
    was_private: bool = False  # noindex or noarchive at its last visit, which a 304 does not repeat

    # How far it has come. The scheduler reads these once its request has left the engine.
    is_postponed: bool = False  # its turn was too far off, so it is simply still due
    was_sent: bool = False
    item: "VisitItem | None" = None
    error: str | None = None  # from other code that handled its response or item
    is_dropped: bool = False  # a pipeline raised DropItem
    result: Result | None = None

    @property
    def is_conditional(self) -> bool:
        return bool(self.etag or self.last_modified)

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


@dataclass(eq=False, slots=True)
class Visit:
    """Everything that one fetch found."""

    job: Job
    at: float
    requested: bool = True  # false if a middleware stopped it
    seconds: float | None = None
    latency: float | None = None
    status: int | None = None
    error: Reason | None = None
    detail: str | None = None
    content_type: str | None = None
    size: int | None = None
    truncated: bool = False
    etag: str | None = None
    last_modified: str | None = None
    directives: Directives = field(default_factory=Directives)
    ignores_directives: bool = False
    redirect: Redirect | None = None
    document: Document | None = None
    sitemap: Sitemap | None = None
    stylesheet_assets: tuple[str, ...] | None = None  # None unless it is a stylesheet that was read
    rendering: Rendering | None = None
    capture: Capture | None = None
    page: Page | None = None  # what is to be stored
    addresses: dict[str, Address] | None = None  # of each URL that it names, once they are normalized

    @property
    def obeyed(self) -> Directives:
        return _NO_DIRECTIVES if self.ignores_directives else self.directives

    @property
    def fetch(self) -> Fetch:
        status = 200 if self.status in NO_PAGE_STATUSES and self.job.kind in CHECK_KINDS else self.status
        return Fetch(status, self._problem(), self.requested, self.job.is_conditional, self.redirect is not None)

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
    def cause(self) -> str:
        if self.error:
            return f"{self.error}: {self.detail or self.error.meaning}"
        return f"HTTP {self.status}"

    def __deepcopy__(self, memo: object) -> Self:
        return self


class _HasVisit:
    # Not a field, so that the item holds only values that any pipeline can copy or serialize.
    visit: Visit


@dataclass(kw_only=True, repr=False)
class VisitItem(Page, _HasVisit):
    """What the spider yields for each job. The page's fields are empty unless it brought a page to store."""

    url: str
    fetch_url: str
    kind: str
    status: int | None
    fetched_at: str

    @classmethod
    def of(cls, visit: Visit) -> Self:
        job = visit.job
        item = cls(
            url=job.url,
            fetch_url=job.fetch_url,
            kind=str(job.kind),
            status=visit.status,
            fetched_at=format_time(visit.at),
            **(visit.page.page_values() if visit.page else {}),
        )
        item.visit = visit
        return item

    def keep_only(self, *names: str) -> None:
        """Empty the page's other fields."""
        empty = Page()
        for name in PAGE_FIELDS:
            if name not in names:
                setattr(self, name, getattr(empty, name))

    def __repr__(self) -> str:
        return f"<VisitItem {self.status} {self.fetch_url}>"


@dataclass(kw_only=True)
class _Answer:
    url: str
    fetch_url: str
    status: int | None
    state: str
    reason: str | None
    redirect_to: str | None
    content_type: str | None
    truncated: bool
    fetched_at: str


@dataclass(kw_only=True, repr=False)
class ExportedItem(Page, _Answer):
    """What leaves our pipelines, for later ones and for `-o`."""

    def __repr__(self) -> str:
        return f"<ExportedItem {self.status} {self.fetch_url}>"
