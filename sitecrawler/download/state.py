"""State that components share: one object for each crawler, and one for each request."""

from dataclasses import dataclass
from typing import Self
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler

from sitecrawler.policy.directives import Directives
from sitecrawler.policy.uses import Refusal
from sitecrawler.urls import WEB_SCHEMES, host_of


class PerCrawler:
    """One instance for each crawler. It is no extension, since a project may enable a single middleware by itself."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        instances: dict[type, Self] = vars(crawler).setdefault("sitecrawler_shared", {})
        if cls not in instances:
            instances[cls] = cls(crawler)
        return instances[cls]


@dataclass(slots=True)
class RequestState:
    """What the middlewares learn about one request. It is not in meta, which a redirect or a retry would copy."""

    started_at: float | None = None
    ended_at: float | None = None
    directives: Directives = Directives()  # noqa: RUF009 (it is frozen)
    refused_by_robots: frozenset[Refusal] = frozenset()
    raw_headers: list[tuple[bytes, bytes]] | None = None  # of the response, in the server's order and spelling

    @staticmethod
    def of(request: Request) -> "RequestState":
        if (state := _STATES.get(request)) is None:
            state = _STATES[request] = RequestState()
        return state


_STATES: WeakKeyDictionary[Request, RequestState] = WeakKeyDictionary()


def web_host(request: Request) -> str | None:
    """Return the host of an http(s) request, or None for any other scheme."""
    return host_of(request.url) if request.url.startswith(WEB_SCHEMES) else None
