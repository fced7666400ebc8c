"""The values that pass between the layers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sitecrawler.policy.codes import PASSING_FAULTS, Kind, Reason, is_overloaded
from sitecrawler.policy.directives import Directives


class Link(NamedTuple):
    target: str  # resolved, or as written if no http(s) URL can be made of it
    anchor: str | None
    nofollow: bool = False
    usable: bool = True


class Weight(NamedTuple):
    """Where the bytes of a large page go."""

    inline_script: int
    inline_style: int
    offsets: dict[str, int]  # of the elements that search engines look for, if they arrived


class Document(NamedTuple):
    title: str | None = None
    description: str | None = None
    lang: str | None = None
    canonical: str | None = None
    text: str = ""
    links: tuple[Link, ...] = ()
    feeds: tuple[str, ...] = ()
    assets: tuple[str, ...] = ()
    images: tuple[str, ...] = ()  # sources as written, less their query
    meta: tuple[tuple[str, str], ...] = ()
    has_scripts: bool = False
    weight: Weight | None = None
    problem: Reason | None = None

    @property
    def is_readable(self) -> bool:
        return self.problem not in (Reason.UNREADABLE, Reason.TOO_COMPLEX)


class Entry(NamedTuple):
    """A line of a sitemap or an item of a feed."""

    target: str
    modified: float | None = None
    is_sitemap: bool = False


class Listing(NamedTuple):
    kind: Kind
    entries: Iterator[Entry]


class Rendering(NamedTuple):
    """What running a page's scripts showed."""

    new_links: int = 0
    new_text: int = 0
    blocked: tuple[str, ...] = ()
    cut: tuple[str, ...] = ()
    problem: Reason | None = None


@dataclass(frozen=True)
class Chain:
    """A redirect chain so far. It lives in memory only."""

    seeds: tuple[str, ...] = ()  # those whose fate depends on it
    asked: frozenset[tuple[str, str | None]] = frozenset()  # each spelling, with the cookie sent
    cookie: str | None = None
    jar: Any = None


class Job(NamedTuple):
    """A row of the queue, handed out to be fetched."""

    id: int
    url: str
    fetch_url: str
    host: str
    kind: Kind
    is_seed: bool = False
    least_gap: float = 0.0
    named_by: str | None = None  # the host that led us to this other one
    etag: str | None = None
    last_modified: str | None = None
    chain: Chain | None = None

    @property
    def is_conditional(self) -> bool:
        return bool(self.etag or self.last_modified)


class Redirect(NamedTuple):
    target: str | None  # None if it names no http(s) URL
    cookie: str | None = None
    jar: Any = None


class Capture(NamedTuple):
    """A response as it arrived, for the WARC file."""

    headers: list[tuple[bytes, bytes]]
    body: bytes
    complete: bool


@dataclass(frozen=True)
class Visit:
    """Everything that one fetch found. The spider yields one for each job."""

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
    redirect: Redirect | None = None
    document: Document | None = None
    listing: Listing | None = None
    rendering: Rendering | None = None
    capture: Capture | None = None

    @property
    def may_pass(self) -> bool:
        """Whether a later try could go better."""
        if self.status is None:
            return self.requested and self.error in PASSING_FAULTS
        return is_overloaded(self.status)

    @property
    def cause(self) -> str:
        if self.error:
            return f"{self.error}: {self.detail or self.error.meaning}"
        return f"HTTP {self.status}"


@dataclass
class Exported:
    """What `-o` writes for a page."""

    url: str
    fetch_url: str
    status: int | None
    state: str
    reason: str | None
    redirect_to: str | None
    content_type: str | None
    truncated: bool
    fetched_at: str
    title: str | None = None
    description: str | None = None
    lang: str | None = None
    canonical: str | None = None
    text: str | None = None
