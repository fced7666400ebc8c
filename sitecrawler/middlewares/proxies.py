"""Chooses each request's proxy from the environment, as curl does. Scrapy's middleware then handles its password."""

from urllib.request import getproxies

from scrapy import Request
from scrapy.crawler import Crawler

from sitecrawler.download.state import web_host
from sitecrawler.middlewares import Middleware
from sitecrawler.policy.proxies import proxy_for

FROM_ENVIRONMENT = "sitecrawler_proxy_from_environment"  # meta: a redirect may need another proxy


def proxy_variables(crawler: Crawler) -> dict[str, str]:
    return getproxies() if crawler.settings.getbool("HTTPPROXY_ENABLED") else {}


class ProxyMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._variables = proxy_variables(crawler)

    def process_request(self, request: Request) -> None:
        meta = request.meta
        if self._variables and web_host(request) and ("proxy" not in meta or meta.get(FROM_ENVIRONMENT)):
            meta["proxy"], meta[FROM_ENVIRONMENT] = proxy_for(request.url, self._variables), True
