"""Turns the visit of a page into the visit of that page after its scripts have run."""

import asyncio
import logging

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from sitecrawler import clock
from sitecrawler.codes import Reason
from sitecrawler.download.documents import Documents
from sitecrawler.download.faults import STOPPING, Postponed
from sitecrawler.download.options import PolitenessSettings
from sitecrawler.engine import is_closing
from sitecrawler.exceptions import BadArgument
from sitecrawler.extract.shells import may_be_a_shell
from sitecrawler.extract.values import Document, ReadOptions
from sitecrawler.policy.directives import from_meta
from sitecrawler.rendering.resources import Resources
from sitecrawler.signals import aborting
from sitecrawler.visits import Redirect, Rendering, Visit

try:
    from sitecrawler.rendering.browser import Browser, find_browser
    from sitecrawler.rendering.tab import MAX_REQUESTS, Tab
except ModuleNotFoundError:
    raise BadArgument("render needs Playwright: in sitecrawler's folder, run pip install '.[render]'") from None

logger = logging.getLogger(__name__)

_TABS = 4
_TICK = 0.1
_GROWTH = 4  # the rendered HTML may be this many times the size cap


def looks_like_a_shell(document: Document, body: bytes) -> bool:
    return document.has_scripts and may_be_a_shell(document.page.text, body)


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        settings = crawler.settings
        self._politeness = PolitenessSettings.of(settings)
        self._seconds = settings.getfloat("SITECRAWLER_RENDER_TIMEOUT")
        self._concurrency = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._browser = Browser(find_browser(settings["SITECRAWLER_BROWSER"]), self._politeness.user_agent)
        self._resources = Resources(crawler)
        self._tabs = asyncio.Semaphore(_TABS)
        self._is_aborted = self._has_warned = False
        crawler.signals.connect(self._abort, aborting)
        crawler.signals.connect(self._browser.close, signals.spider_closed)

    def _abort(self) -> None:
        self._is_aborted = True

    async def rendered(
        self, visit: Visit, response: Response, options: ReadOptions, always: bool
    ) -> tuple[Visit, Response]:
        """Return the visit and the response after the scripts have run. Raises Postponed if the crawl stops first."""
        raw = visit.document
        if not (raw and raw.encoding and (always or looks_like_a_shell(raw, response.body))):
            return visit, response
        # An unchanged shell says nothing about what its scripts will fetch, so it is never asked for conditionally.
        visit = visit._replace(etag=None, last_modified=None)
        content_type = f"text/html; charset={raw.encoding}"
        tab = Tab(response.url, response.body, content_type, self._resources, self._concurrency)
        async with self._tabs:
            outcome = await self._in_time(tab)
        if is_closing(self._crawler):  # its requests were turned away, so it may be incomplete
            raise Postponed(STOPPING)
        self._crawler.stats.inc_value("sitecrawler/render/pages")
        rendering = Rendering(blocked=tuple(sorted(tab.blocked)), cut=tuple(sorted(tab.cut)))
        if tab.navigated_to and not visit.obeyed.nofollow:
            return visit._replace(redirect=Redirect(tab.navigated_to), document=None), response
        if tab.navigated_to:
            return visit, response
        if isinstance(outcome, Reason):
            return visit._replace(rendering=rendering._replace(problem=outcome)), response
        html, url = outcome
        headers = response.headers.copy()
        headers[b"Content-Type"] = "text/html; charset=utf-8"  # the page's own encoding may not hold its text
        rendered = response.replace(cls=HtmlResponse, url=url, headers=headers, body=html, encoding="utf-8")
        document = await Documents.of(self._crawler).read(rendered, options)
        if not (document and document.is_readable):
            return visit._replace(rendering=rendering._replace(problem=Reason.RENDER_FAILED)), response
        problem = Reason.RESOURCE_FAILED if tab.lacks_a_resource else None
        problem = Reason.TOO_MANY_RESOURCES if tab.requests > MAX_REQUESTS else problem
        return self._merged(visit, raw, document, rendering._replace(problem=problem)), rendered

    def _merged(self, visit: Visit, raw: Document, rendered: Document, rendering: Rendering) -> Visit:
        directives = visit.directives | from_meta(rendered.meta, self._politeness.agent)
        unfollowed = {link.target for link in raw.links if link.nofollow}
        unfollowed -= {link.target for link in raw.links if not link.nofollow}
        links = tuple(link._replace(nofollow=link.nofollow or link.target in unfollowed) for link in rendered.links)
        raw_lines = set((raw.page.text or "").split("\n"))
        return visit._replace(
            directives=directives.at(clock.now()),
            document=rendered._replace(links=links, weight=raw.weight),
            rendering=rendering._replace(
                new_links=len({link.target for link in links} - {link.target for link in raw.links}),
                new_text=sum(len(line) for line in (rendered.page.text or "").split("\n") if line not in raw_lines),
            ),
        )

    async def _in_time(self, tab: Tab) -> tuple[str, str] | Reason:
        if is_closing(self._crawler):
            return Reason.RENDER_FAILED
        try:
            async with self._browser.context(self._seconds) as context:
                task = asyncio.create_task(tab.run(context, _GROWTH * self._politeness.max_bytes))
                left = self._seconds
                while not task.done() and left > 0 and not self._is_aborted:
                    await asyncio.wait([task], timeout=_TICK)
                    left -= 0 if tab.waits_for_its_turn else _TICK
                tab.is_over = True
                return Reason.RENDER_TIMEOUT if task.cancel() else task.result()
        except Exception as error:  # when its driver dies, Playwright raises plain ones
            if not self._has_warned and not is_closing(self._crawler):
                self._has_warned = True
                cause = str(error).partition("\n")[0][:200]
                logger.warning(
                    "The browser failed on %s, so its stored copy or its raw HTML is used: %r", tab.url, cause
                )
            return Reason.RENDER_FAILED
