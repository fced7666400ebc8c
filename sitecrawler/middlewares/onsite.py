"""Keeps `audit URL` away from other hosts, whatever names them: an asset, a sitemap, a redirect or a script."""

import logging

from scrapy import Request
from scrapy.crawler import Crawler

from sitecrawler.codes import Reason
from sitecrawler.download.faults import Refused
from sitecrawler.download.options import Purpose, RequestOptions
from sitecrawler.download.state import web_host
from sitecrawler.middlewares import Middleware
from sitecrawler.params import Params
from sitecrawler.policy.scope import is_subdomain
from sitecrawler.policy.source import site_name

logger = logging.getLogger(__name__)


class OnSiteMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        params: Params = crawler.spider.params  # type: ignore[union-attr]
        self._names = set(map(site_name, params.sites))
        self._parents = list(params.sites) if params.subdomains == "reseed" else []
        self._warned: set[str] = set()

    def process_request(self, request: Request) -> None:
        host = web_host(request)
        if host and site_name(host) not in self._names and not any(is_subdomain(host, one) for one in self._parents):
            if RequestOptions.of(request).purpose is Purpose.RESOURCE and host not in self._warned:
                self._warned.add(host)
                logger.warning("Pages are rendered without what they load from %s; check=external allows it", host)
            raise Refused(Reason.OFF_SITE, f"{host} is another site, which only check=external asks")
