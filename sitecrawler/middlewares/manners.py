"""The manners' options: for the whole crawl, and for one request."""

import math
import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Self
from urllib.parse import quote

from scrapy import Request
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from sitecrawler import __version__
from sitecrawler.params import parse_argument

_SETTINGS = {
    "agent": "SITECRAWLER_AGENT",
    "contact": "SITECRAWLER_CONTACT",
    "max_bytes": "SITECRAWLER_MAX_BYTES",
    "max_pdf_bytes": "SITECRAWLER_MAX_PDF_BYTES",
    "max_wait": "SITECRAWLER_MAX_WAIT",
}
_PLAIN = " !#$%&'*+,/:;<=>?@[]"


def is_set(settings: BaseSettings, name: str) -> bool:
    """Whether the user, rather than Scrapy or an add-on, gave it a value."""
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["addon"]


def arguments_in(settings: BaseSettings) -> dict[str, str]:
    return {name: str(settings[setting]) for name, setting in _SETTINGS.items() if settings.get(setting) is not None}


@dataclass(frozen=True)
class Manners:
    agent: str
    contact: str | None
    max_bytes: int
    max_pdf_bytes: int
    max_wait: float
    delay: float
    concurrency: int
    obey_robots: bool
    with_assets: bool = False

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        given = {"agent": _own_token(settings), **arguments_in(settings)}
        values: dict[str, Any] = {name: parse_argument(name, given.get(name)) for name in _SETTINGS}
        return cls(
            **values,
            delay=settings.getfloat("DOWNLOAD_DELAY"),
            concurrency=settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
            obey_robots=settings.getbool("ROBOTSTXT_OBEY"),
        )

    @property
    def user_agent(self) -> str:
        contact = f" (+{quote(self.contact, safe=_PLAIN)})" if self.contact else ""
        return f"{self.agent}/{__version__}{contact}"


def _own_token(settings: BaseSettings) -> str | None:
    """A project that already has a name keeps answering to it in robots.txt."""
    name = settings["ROBOTSTXT_USER_AGENT"] or (settings["USER_AGENT"] if is_set(settings, "USER_AGENT") else "")
    token = re.match(r"(?:Mozilla/.*compatible; *)?(?!Mozilla)([A-Za-z][A-Za-z0-9_-]*)", name or "")
    return token[1] if token else None


class Wanted(Enum):
    """What a request is after. That decides how much of the body is downloaded."""

    ANYTHING = auto()  # another project's request
    PAGE = auto()
    SEED = auto()  # a page, a sitemap or a feed
    LISTING = auto()
    ROBOTS = auto()
    RESOURCE = auto()  # for the renderer
    STATUS = auto()


@dataclass(frozen=True)
class Wishes:
    wanted: Wanted = Wanted.ANYTHING
    patience: float | None = None  # the longest wait for its turn; by default max_wait
    least_gap: float = 0.0
    most_gap: float = math.inf
    named_by: str | None = None  # the host that gave us this URL

    @classmethod
    def of(cls, request: Request) -> "Wishes":
        wishes: Wishes = request.meta.get("sitecrawler", _NO_WISHES)
        return wishes

    def meta(self) -> dict[str, Any]:
        """For a request that we make ourselves, in whichever project."""
        opt_outs = ("dont_redirect", "dont_retry", "dont_merge_cookies", "allow_offsite", "verbatim_url")
        return {"sitecrawler": self, **dict.fromkeys(opt_outs, True)}


_NO_WISHES = Wishes()
