"""The `site` spider: each response or failure becomes one item that carries its links."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from twisted.python.failure import Failure

from sitecrawler.extract.html import refresh_target
from sitecrawler.extract.links import Resolver
from sitecrawler.extract.media import media_type
from sitecrawler.extract.sitemaps import format_of
from sitecrawler.items import Capture, Document, Job, Redirect, Visit
from sitecrawler.middlewares.commons import Commons, NotNow, Refused, header, location_of
from sitecrawler.middlewares.faults import describe
from sitecrawler.middlewares.manners import Manners, Wanted, Wishes, arguments_in, is_set
from sitecrawler.params import SCRAPYD_ARGUMENTS, Params
from sitecrawler.policy.codes import CHECK_KINDS, PASSING_FAULTS, REDIRECT_STATUSES, SITEMAP_KINDS
from sitecrawler.run import Run
from sitecrawler.seeds import Seed

if TYPE_CHECKING:
    from sitecrawler.rendering.renderer import Renderer

_PATIENCE = 1.0  # a longer wait is better spent in the queue


class SiteSpider(Spider):
    name = "site"

    run: Run
    seeds: tuple[Seed, ...]
    _commons: Commons
    _renderer: "Renderer | None" = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        scrapyd = {name: arguments.pop(name) for name in SCRAPYD_ARGUMENTS if name in arguments}
        params = Params.parse({**arguments_in(crawler.settings), **arguments})
        spider = super().from_crawler(crawler, *args, **scrapyd)
        spider.seeds = params.all_seeds
        spider._commons = Commons(crawler, _manners(crawler, params))
        if params.render != "off":
            from sitecrawler.rendering.renderer import Renderer

            spider._renderer = Renderer(crawler, spider._commons, always=params.render == "always")
        spider.run = Run(crawler, params, spider._commons)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """The seeds are rows, like every other URL, so there is nothing to yield."""
        return
        yield

    def request_for(self, job: Job) -> Request:
        headers = {
            "If-None-Match": job.etag,
            "If-Modified-Since": job.last_modified,
            "Cookie": job.chain and job.chain.cookie,
        }
        wishes = Wishes(self._wanted(job), _PATIENCE, job.least_gap, named_by=job.named_by)
        return Request(
            job.fetch_url,
            self.parse,
            errback=self.parse_failure,
            headers={name: value for name, value in headers.items() if value},
            meta={"sitecrawler": wishes, "verbatim_url": True, "download_slot": job.host},
            cb_kwargs={"job": job},
            dont_filter=True,
        )

    def _wanted(self, job: Job) -> Wanted:
        if job.kind in CHECK_KINDS:
            return Wanted.STATUS
        if self.run.params.sitemaps == "off":
            return Wanted.PAGE
        return Wanted.LISTING if job.kind in SITEMAP_KINDS else Wanted.SEED if job.is_seed else Wanted.PAGE

    async def parse(self, response: Response, job: Job) -> list[Visit]:
        with self.run.failing_on_error(), suppress(NotNow):
            visit = await self._visit(response, job)
            if not self.run.is_aborted:  # or its parser was stopped half-way
                return [visit]
        self.run.dispatch.settle(job, requested=True, recorded=False)
        return []

    def parse_failure(self, failure: Failure) -> list[Visit]:
        request: Request = failure.request  # type: ignore[attr-defined]
        job, error = request.cb_kwargs["job"], failure.value
        if error is None or isinstance(error, NotNow):
            self.run.dispatch.settle(job, requested=False, recorded=False)
            return []
        reason, detail = describe(error)
        if isinstance(error, Refused):
            # An outside link whose host doesn't even answer for robots.txt is a broken link.
            is_dead = job.kind in CHECK_KINDS and error.cause in PASSING_FAULTS
            reason = error.cause if is_dead and error.cause else reason
            return [Visit(job, time.time(), requested=False, error=reason, detail=detail)]
        trip = self._commons.trip(request)
        at = trip.asked_at or time.time()
        return [Visit(job, at, seconds=time.time() - at, error=reason, detail=detail)]

    async def _visit(self, response: Response, job: Job) -> Visit:
        request = response.request
        assert request
        trip, headers = self._commons.trip(request), response.headers
        at = trip.asked_at or time.time()
        found: dict[str, Any] = {"directives": trip.directives}
        if response.status in REDIRECT_STATUSES:
            found["redirect"] = _redirect(request, response, job)
        elif 200 <= response.status < 300 and job.kind not in CHECK_KINDS:
            found |= await self._read(request, response, job)
        if self.run.params.warc and job.kind not in CHECK_KINDS:
            pairs = [(name, value) for name, values in headers.items() for value in values]
            found["capture"] = Capture(pairs, response.body, {"truncated", "unread"}.isdisjoint(response.flags))
        visit = Visit(
            job,
            at,
            seconds=(trip.ended_at or at) - at,
            latency=request.meta.get("download_latency"),
            status=response.status,
            content_type=media_type(header(headers, b"Content-Type"))[:100] or None,
            size=len(response.body),
            truncated="truncated" in response.flags,
            etag=_validator(header(headers, b"ETag")),
            last_modified=_validator(header(headers, b"Last-Modified")),
            **found,
        )
        return await self._renderer.rendered(visit, response) if self._renderer else visit

    async def _read(self, request: Request, response: Response, job: Job) -> dict[str, Any]:
        wanted = Wishes.of(request).wanted
        # A text file among the seeds is a sitemap only if it begins with a URL.
        may_list = wanted is Wanted.LISTING or (wanted is Wanted.SEED and format_of(response.body, strict=True))
        if may_list and (listing := await self._commons.reader.listing(response.body, response.url)):
            return {"listing": listing}
        if wanted is Wanted.LISTING and not self._commons.trip(request).is_read:
            return {}
        document = await self._commons.document(request, response)
        target = refresh_target(location_of(response.headers.get(b"Refresh")) or "")
        if target and (link := Resolver(response.url).link(target, None)):
            document = (document or Document())._replace(links=(*(document.links if document else ()), link))
        return {"document": document}


def _manners(crawler: Crawler, params: Params) -> Manners:
    settings, concurrency = crawler.settings, params.concurrency
    if "concurrency" not in params.given and is_set(settings, "CONCURRENT_REQUESTS_PER_DOMAIN"):
        concurrency = max(1, settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
    settings.set("CONCURRENT_REQUESTS_PER_DOMAIN", concurrency, "cmdline")
    return Manners(
        params.agent,
        params.contact,
        params.max_bytes,
        params.max_pdf_bytes,
        max_wait=min(params.max_wait, params.max_time or params.max_wait),
        delay=max(params.delay, settings.getfloat("DOWNLOAD_DELAY")),
        concurrency=concurrency,
        obey_robots=params.robots == "obey",
        with_assets="assets" in params.check,
    )


def _validator(value: str | None) -> str | None:
    """Only what can be sent back byte for byte."""
    return value if value and value.isascii() and value.isprintable() and len(value) <= 512 else None


def _redirect(request: Request, response: Response, job: Job) -> Redirect:
    target = Resolver(response.url).web_url(location_of(response.headers.get(b"Location")))
    jar = job.chain.jar if job.chain else None
    if target is None or (jar is None and b"Set-Cookie" not in response.headers):
        return Redirect(target)
    jar = CookieJar() if jar is None else jar
    next_hop = Request(target, meta={"verbatim_url": True})
    try:
        jar.extract_cookies(response, request)
        jar.add_cookie_header(next_hop)
    except ValueError:  # urllib refuses a few URLs that browsers take
        return Redirect(target)
    cookie = (next_hop.headers.get(b"Cookie") or b"").decode(errors="replace")
    return Redirect(target, cookie if cookie and cookie.isprintable() else None, jar)
