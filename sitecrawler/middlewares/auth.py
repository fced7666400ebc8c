"""Passwords and the `header` argument go to the seeds' hosts alone."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response

from sitecrawler.download.options import Purpose, RequestOptions
from sitecrawler.download.state import web_host
from sitecrawler.middlewares import Middleware
from sitecrawler.policy.credentials import merge_cookies
from sitecrawler.urls import origin_of


class SeedAuthMiddleware(Middleware):
    """Puts the secrets on a request only while it is downloaded, so that no cache or redirect copies them."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._by_origin: Mapping[str, Mapping[str, str]] = getattr(crawler.spider, "headers_by_origin", {})
        if not self._by_origin:
            raise NotConfigured
        self._secrets: dict[str, set[bytes]] = {}
        for headers in self._by_origin.values():
            for name, value in headers.items():
                self._secrets.setdefault(name, set()).add(value.encode())
        self._originals: WeakKeyDictionary[Request, Headers] = WeakKeyDictionary()

    def process_request(self, request: Request) -> None:
        host, options = web_host(request), RequestOptions.of(request)
        for name, values in self._secrets.items():  # a later middleware may have copied a request that had them
            value = request.headers.get(name)
            if value and value.startswith(tuple(values)):
                del request.headers[name]
        if options.purpose is Purpose.RESOURCE and options.named_by != host:
            return  # or one site's scripts could read another with our password
        if host and (secrets := self._by_origin.get(origin_of(request.url))):
            self._originals[request] = original = request.headers
            request.headers = original.copy()
            request.headers.update(secrets)
            if "Cookie" in secrets and (received := original.get(b"Cookie")):
                request.headers[b"Cookie"] = merge_cookies(secrets["Cookie"], received.decode(errors="replace"))

    def process_response(self, request: Request, response: Response) -> Response:
        self._restore(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._restore(request)

    def _restore(self, request: Request) -> None:
        if (original := self._originals.pop(request, None)) is not None:
            request.headers = original
