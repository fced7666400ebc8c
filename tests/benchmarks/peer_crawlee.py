"""Crawlee's ParselCrawler with in-memory storage, keeping each page's title and text."""

import asyncio
import logging
import sys

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient


async def main(url):
    logging.disable(logging.CRITICAL)
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(min_concurrency=16, desired_concurrency=16, max_concurrency=16),
        max_request_retries=0,
        use_session_pool=False,
        configure_logging=False,
    )

    @crawler.router.default_handler
    async def handle(context):
        title, text = (context.selector.xpath(path).get() for path in ("//title/text()", "normalize-space(//body)"))
        await context.push_data({"url": context.request.url, "title": title, "text": text})
        await context.enqueue_links(strategy="same-origin")

    await crawler.run([url])


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
