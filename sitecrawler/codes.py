"""The words that the database, the log and the stats share."""

from enum import Enum, IntEnum, StrEnum, auto


class Kind(StrEnum):
    PAGE = "page"
    SITEMAP = "sitemap"
    FEED = "feed"
    ASSET = "asset"
    EXTERNAL = "external"
    MALFORMED = "malformed"


SITEMAP_KINDS = (Kind.SITEMAP, Kind.FEED)
CHECK_KINDS = (Kind.ASSET, Kind.EXTERNAL)


class State(StrEnum):
    QUEUED = "queued"
    OK = "ok"
    REDIRECT = "redirect"
    GONE = "gone"
    FAILED = "failed"
    BLOCKED = "blocked"
    SKIPPED = "skipped"


class Outcome(StrEnum):
    FINISHED = "finished"
    BUDGET = "budget"
    DEFERRED = "deferred"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    CRASHED = "crashed"


class Priority(IntEnum):
    """A row's class in its host's queue. frontier/host_queue.py has their order."""

    FIRST = 0  # seeds and the next hop of a redirect
    SITEMAP = 1
    NEW = 2
    REVISIT = 3
    RETRY = 4
    HEAVY = 5
    CHECK = 6
    DOUBTFUL = 7  # new, but of a family that has given no content so far


class Provenance(IntEnum):
    """How a URL was found, at best."""

    LISTED = 0  # as a seed, or in a sitemap or feed
    NAMED = 1  # in the main content of a page that adds something
    BESIDE = 2  # elsewhere on such a page
    REPETITIVE = 3  # on a page that adds nothing
    TWICE_REPETITIVE = 4  # on such a page, itself found on one
    ECHO = 5  # on a copy of the page before it


class Wait(Enum):
    """When to ask again. revisits/ turns these into times."""

    RETRY = auto()  # in this run, behind other URLs
    NEXT_RUN = auto()
    REVISIT = auto()  # about as often as it changes
    AFTER_FAILURE = auto()
    WHILE_ABSENT = auto()


class Removal(StrEnum):
    """Why a page left `pages`."""

    GONE = "gone"
    NOINDEX = "noindex"
    ROBOTS_TXT = "robots_txt"
    REFUSED = "refused"
    EXCLUDED = "excluded"
    FORGOTTEN = "forgotten"
    MOVED = "moved"

    @property
    def erases_versions(self) -> bool:
        """Whether we have been asked not to hold the page. A rule that excludes it may be a slip."""
        return self not in (Removal.GONE, Removal.MOVED, Removal.EXCLUDED)


class Reason(StrEnum):
    meaning: str

    def __new__(cls, code: str, meaning: str = "") -> "Reason":
        member = str.__new__(cls, code)
        member._value_ = code
        member.meaning = meaning
        return member

    ROBOTS_TXT = "robots_txt", "robots.txt disallows it"
    PRIVATE_ADDRESS = "private_address", "a public site named a private address"
    MAX_DEPTH = "max_depth", "it is deeper than max_depth"
    EXCLUDED = "excluded", "scope, include or exclude rules it out"
    FORGOTTEN = "forgotten", "`sitecrawler forget` has erased it, and keeps it out"
    NOFOLLOW = "nofollow", "only nofollow links lead to it"
    TRAP = "trap", "it belongs to an endless family of URLs that gives no new content"
    FRUITLESS = "fruitless", "its family of URLs was sampled, and neither gave nor led to content"
    DOUBTED = "doubted", "its last answer may be an outage, so it is not believed yet"
    URL_TOO_LONG = "url_too_long", "the URL is too long"
    OFF_SITE = "off_site", "it is on another site"
    SITEMAPS_OFF = "sitemaps_off", "sitemaps and feeds are switched off"
    IGNORED = "ignored", "a middleware or other code of yours ignored the request or its page"
    DROPPED = "dropped", "a pipeline or other code of yours dropped the page"
    COMPONENT_ERROR = "component_error", "a middleware, pipeline or other code raised an error"
    REDIRECT_LOOP = "redirect_loop", "its redirects loop or go on for too long"
    BAD_REDIRECT = "bad_redirect", "it redirects without a usable http or https address"
    HTTP_ERROR = "http_error", "the server answered with an error"
    DNS_ERROR = "dns_error", "the host name does not resolve"
    TLS_ERROR = "tls_error", "the TLS handshake or the certificate failed"
    TIMEOUT = "timeout", "the server took too long"
    NETWORK_ERROR = "network_error", "the connection failed or broke off"
    BAD_RESPONSE = "bad_response", "the answer is not valid HTTP, or its compression is damaged"
    ROBOTS_UNAVAILABLE = "robots_unavailable", "robots.txt could not be read"
    UNREADABLE = "unreadable", "the body is damaged or not in the expected format"
    TOO_COMPLEX = "too_complex", "parsing the body takes too much time or memory"
    TOO_MANY_LINKS = "too_many_links", "only its first links were taken"
    PARTLY_READ = "partly_read", "some of it is damaged, lies beyond the limit on its text, or is too tangled to parse"
    TOO_MANY_RESOURCES = "too_many_resources", "only its first requests were answered while it was rendered"
    RESOURCE_FAILED = "resource_failed", "a resource of its own site failed while it was rendered"
    RENDER_TIMEOUT = "render_timeout", "rendering took too long, so the raw HTML was used"
    RENDER_FAILED = "render_failed", "the browser failed, so the raw HTML was used"


#: Worth another try in the same run.
TRANSIENT_ERRORS = frozenset(
    {Reason.DNS_ERROR, Reason.TLS_ERROR, Reason.TIMEOUT, Reason.NETWORK_ERROR, Reason.BAD_RESPONSE}
)
#: True of a stored copy for as long as it is current.
REMARKS = (Reason.TOO_MANY_LINKS, Reason.PARTLY_READ)

#: A user's code kept the page from us.
WITHHELD = (Reason.COMPONENT_ERROR, Reason.IGNORED)
NOT_RENDERED = (Reason.RENDER_FAILED, Reason.RENDER_TIMEOUT)
#: How often a URL, or a robots.txt, is asked for in one run.
TRIES = 3
MAX_REDIRECTS = 10
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
GONE_STATUSES = frozenset({404, 410})
#: Successes that are not the page: accepted for later, no content, or a part that we did not ask for.
NO_PAGE_STATUSES = frozenset({202, 204, 205, 206})
DENIAL_STATUSES = frozenset({401, 402, 403, 451})
REFUSAL_STATUSES = DENIAL_STATUSES | {400}


def is_overloaded(status: int) -> bool:
    return status == 429 or status >= 500
