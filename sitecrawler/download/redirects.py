"""Downloading a file that is no row of the queue: a robots.txt, or what a rendered page loads."""

from collections.abc import Callable

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitecrawler.codes import REDIRECT_STATUSES
from sitecrawler.download.faults import log_if_unexpected
from sitecrawler.download.headers import address_header
from sitecrawler.extract.links import Resolver
from sitecrawler.urls import split


def redirect_target(response: Response) -> str | None:
    return Resolver(response.url).web_url(address_header(response.headers, b"Location"))


async def download_following(
    crawler: Crawler, url: str, request_for: Callable[[str], Request], max_redirects: int
) -> Response | None:
    """Download through the middlewares, hop by hop. Return None if the redirects lead nowhere or go on too long."""
    for _ in range(max_redirects + 1):
        request = request_for("".join(split(url)))  # less any password and fragment
        try:
            response = await crawler.engine.download_async(request)
        except Exception as error:
            log_if_unexpected(error, request)
            raise
        if response.status not in REDIRECT_STATUSES:
            return response
        if (target := redirect_target(response)) is None:
            break
        url = target
    return None
