"""A Scrapy download handler over libcurl, which reads more sloppy answers than aiohttp, for the same CPU.

Scrapy's own can't limit headers, be aborted, keep a name off private addresses or be told not to repeat a request.
"""

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitecrawler.handler.client import Client


class HttpHandler(BaseDownloadHandler):
    lazy = False  # later there may be no file descriptor left to start with

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._client = Client.of(crawler)  # http and https share one limit on connections

    async def download_request(self, request: Request) -> Response:
        return await self._client.download(request)

    async def close(self) -> None:
        await self._client.close()
