"""The middlewares' options: for the whole crawl, and for one request."""

import math
import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple, Self
from urllib.parse import quote

from scrapy import Request
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from sitecrawler import __version__
from sitecrawler.extract.values import ReadOptions
from sitecrawler.params import parse_argument

OPTIONS = "sitecrawler"  # the key in a request's meta
SETTING_NAMES = {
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
    return {name: str(settings[key]) for name, key in SETTING_NAMES.items() if settings.get(key) is not None}


@dataclass(frozen=True)
class PolitenessSettings:
    agent: str
    contact: str | None
    max_bytes: int
    max_pdf_bytes: int
    max_wait: float
    obey_robots: bool
    own_user_agent: str | None

    @classmethod
    def of(cls, settings: BaseSettings) -> Self:
        user_agent = settings["USER_AGENT"] if is_set(settings, "USER_AGENT") else None
        given = {"agent": _token_in(settings["ROBOTSTXT_USER_AGENT"] or user_agent), **arguments_in(settings)}
        values: dict[str, Any] = {name: parse_argument(name, given.get(name)) for name in SETTING_NAMES}
        return cls(**values, obey_robots=settings.getbool("ROBOTSTXT_OBEY"), own_user_agent=user_agent)

    @property
    def user_agent(self) -> str:
        contact = f" (+{quote(self.contact, safe=_PLAIN)})" if self.contact else ""
        return self.own_user_agent or f"{self.agent}/{__version__}{contact}"


def _token_in(user_agent: str | None) -> str | None:
    """Find the name in a project's own User-Agent, so that it keeps answering to it in robots.txt."""
    token = re.match(r"(?:Mozilla/.*compatible; *)?(?!Mozilla)([A-Za-z][A-Za-z0-9_-]*)", user_agent or "")
    return token[1] if token else None


class Purpose(Enum):
    """What a request is after. That decides how much of the body is downloaded."""

    FOREIGN = auto()  # other code made it
    PAGE = auto()
    SEED = auto()  # a page, a sitemap or a feed
    SITEMAP = auto()  # or a feed
    ROBOTS = auto()
    RESOURCE = auto()  # for the renderer
    CHECK = auto()  # only its status


class RequestOptions(NamedTuple):
    purpose: Purpose = Purpose.FOREIGN
    max_wait: float | None = None  # for its turn; by default SITECRAWLER_MAX_WAIT
    min_gap: float = 0.0
    max_gap: float = math.inf
    named_by: str | None = None  # the host that gave us this URL
    reading: ReadOptions = ReadOptions()

    @staticmethod
    def of(request: Request) -> "RequestOptions":
        options: RequestOptions = request.meta.get(OPTIONS, _FOREIGN)
        return options

    def meta(self) -> dict[str, Any]:
        """Return a request's meta. We redirect and retry ourselves, so that each request is polite and recorded."""
        return {
            OPTIONS: self,
            "dont_redirect": True,
            "dont_retry": True,
            "handle_httpstatus_all": True,
            "allow_offsite": True,
            "verbatim_url": True,
        }


_FOREIGN = RequestOptions()
