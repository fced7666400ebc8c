"""The `site` spider: each response or failure becomes one item that carries its links."""

import logging
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import HtmlResponse, Response
from scrapy.utils.defer import ensure_awaitable
from twisted.python.failure import Failure

from sitecrawler import clock
from sitecrawler.codes import CHECK_KINDS, NO_PAGE_STATUSES, REDIRECT_STATUSES, SITEMAP_KINDS, TRANSIENT_ERRORS, Kind
from sitecrawler.download.documents import Documents, is_html, is_read_as_sitemap
from sitecrawler.download.faults import Postponed, Refused, describe, log_if_unexpected
from sitecrawler.download.headers import header, is_challenge, stated_length, tags_to_match, validator
from sitecrawler.download.options import Purpose, RequestOptions
from sitecrawler.download.redirects import redirect_target
from sitecrawler.download.state import RequestState
from sitecrawler.extract.css import stylesheet_assets
from sitecrawler.extract.media import media_type
from sitecrawler.extract.values import Document, Page, ReadOptions
from sitecrawler.frontier import Frontier, Orders
from sitecrawler.items import VisitItem
from sitecrawler.params import Params
from sitecrawler.policy.directives import Directives
from sitecrawler.policy.scope import is_subdomain, is_www_twin
from sitecrawler.spiders import arguments, components, stock_settings
from sitecrawler.spiders.pending import PendingItems
from sitecrawler.spiders.pointers import instant_refresh, redirect_to, with_pointers
from sitecrawler.urls import WEB_SCHEMES
from sitecrawler.visits import Capture, Job, Visit

if TYPE_CHECKING:
    from sitecrawler.rendering.renderer import Renderer

logger = logging.getLogger(__name__)

JOB = "sitecrawler_job"  # the key in a request's meta
_MAX_WAIT = 1.0  # a longer wait is better spent in the queue


class SiteSpider(Spider):
    """Turns each of the frontier's jobs into a request, and its response or failure into a visit."""

    name = "site"

    params: Params
    orders: Orders
    headers_by_origin: dict[str, dict[str, str]]
    pending: PendingItems
    frontier: Frontier  # the run sets it
    _renderer: "Renderer | None" = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **given: Any) -> Self:
        if cls.parse is not SiteSpider.parse:
            logger.warning(
                "%s overrides parse, which makes the item to store. To add fields, use page_fields", cls.name
            )
        components.install(crawler.settings)
        ours, own = arguments.split(cls, SiteSpider, given)
        spider = super().from_crawler(crawler, *args, **own)
        spider.params = params = arguments.params_of(spider, ours)
        stock_settings.warn_of_those_without_effect(spider, params)
        arguments.configure_middlewares(crawler.settings, params)
        spider.headers_by_origin = arguments.take_credentials(crawler.settings, params)
        spider.orders = arguments.orders_of(spider, params, own, spider.headers_by_origin)
        components.confine(crawler.settings, spider.orders)
        spider.pending = PendingItems()
        if any(site.params.render != "off" for site in params.sites.values()):
            from sitecrawler.rendering.renderer import Renderer

            spider._renderer = Renderer(crawler)
        return spider

    @classmethod
    def handles_request(cls, request: Request) -> bool:
        """Decline, since `scrapy shell` and `fetch` want one page, and this spider would begin a run."""
        return False

    async def start(self) -> AsyncIterator[Any]:
        """The seeds are rows, like every other URL, so there is nothing to yield."""
        return
        yield

    def page_fields(self, response: HtmlResponse) -> Any:
        """Override this to return a dict of more `fields`. It is called for each HTML page whose text is stored."""
        return {}

    def is_plain_link(self, request: Request) -> bool:
        """Whether other code has made this request only to name a page for the crawl."""
        is_for_us = request.callback in (None, self.parse)
        return is_for_us and request.method == "GET" and request.url.startswith(WEB_SCHEMES)

    def request_for(self, job: Job) -> Request:
        cookie = job.chain.cookie
        headers = {**self._validators(job), "Cookie": cookie} if cookie else self._validators(job)
        options = RequestOptions(
            self._purpose(job), _MAX_WAIT, min_gap=job.min_gap, named_by=job.named_by, reading=self._options(job)
        )
        return Request(
            job.fetch_url,
            self.parse,
            errback=self.parse_failure,
            headers=headers,
            meta={
                **options.meta(),
                JOB: job,
                "download_slot": job.host,
                "depth": job.depth,
                "dont_cache": bool(cookie),
            },
            dont_filter=True,
        )

    def _validators(self, job: Job) -> dict[str, str]:
        if self.settings.getbool("HTTPCACHE_ENABLED"):  # it validates by itself, and would keep a 304 for good
            return {}
        headers = {"If-None-Match": job.etag and tags_to_match(job.etag), "If-Modified-Since": job.last_modified}
        return {name: value for name, value in headers.items() if value}

    def _options(self, job: Job) -> ReadOptions:
        assets = "assets" in self.params.check and (job.kind not in CHECK_KINDS or self._is_our_asset(job))
        site = self.params.of_site(job.named_by)
        return ReadOptions(assets, site.extract, site.content, site.furniture)

    def _is_our_asset(self, job: Job) -> bool:
        """Whether the job is an asset of our own site. What another site's stylesheet names is not ours to mend."""
        host, site = job.host, job.named_by or ""
        is_ours = site in self.params.sites and (host == site or is_www_twin(host, site) or is_subdomain(host, site))
        return is_ours and job.kind == Kind.ASSET

    def _purpose(self, job: Job) -> Purpose:
        if job.kind in CHECK_KINDS:
            return Purpose.CHECK
        if self.params.sitemaps == "off":
            return Purpose.PAGE
        return Purpose.SITEMAP if job.kind in SITEMAP_KINDS else Purpose.SEED if job.is_seed else Purpose.PAGE

    async def parse(self, response: Response) -> AsyncIterator[Any]:
        request = response.request
        job: Job | None = request.meta.get(JOB) if request else None
        if request is None or job is None:
            logger.warning("Not storing %s: a request that is no plain GET needs a callback of its own", response)
            return
        try:
            visit = await self._visit(job, request, response)
            if self._renderer and (render := self.params.of_site(job.named_by).render) != "off":
                visit, response = await self._renderer.rendered(visit, response, self._options(job), render == "always")
        except Postponed:
            self.frontier.release(job)
            return
        if visit.document:
            document = with_pointers(visit.document, response)
            visit = visit._replace(document=document, page=document.page if document.is_readable else None)
        item = self.pending.add(visit)
        if type(self).page_fields is not SiteSpider.page_fields:
            item.fields = {**item.fields, **await self._own_fields(visit, response)}
        yield item

    async def _own_fields(self, visit: Visit, response: Response) -> dict[str, Any]:
        encoding = visit.document and visit.document.encoding
        if not encoding or visit.obeyed.noindex or visit.obeyed.noarchive:
            return {}
        # Scrapy's own guess garbles undeclared Japanese.
        return await ensure_awaitable(self.page_fields(response.replace(cls=HtmlResponse, encoding=encoding))) or {}

    def parse_failure(self, failure: Failure) -> list[VisitItem]:
        request: Request = failure.request  # type: ignore[attr-defined]
        job, error = request.meta.get(JOB), failure.value
        if job is None or error is None:
            failure.raiseException()
        if isinstance(error, Postponed | CloseSpider):
            self.frontier.release(job)
            if isinstance(error, CloseSpider):
                raise CloseSpider(error.reason)  # Scrapy heeds only a new one
            return []
        log_if_unexpected(error, request)
        reason, detail = describe(error)
        if isinstance(error, Refused) and job.kind in CHECK_KINDS and error.cause in TRANSIENT_ERRORS:
            reason = error.cause  # an outside link whose host doesn't even answer for robots.txt is broken
        now, started_at = clock.now(), RequestState.of(request).started_at
        was_sent = not isinstance(error, Refused) and (started_at is not None or reason in TRANSIENT_ERRORS)
        at = started_at or now
        return [self.pending.add(Visit(job, at, requested=was_sent, seconds=now - at, error=reason, detail=detail))]

    async def _visit(self, job: Job, request: Request, response: Response) -> Visit:
        state, headers = RequestState.of(request), response.headers
        at = state.started_at or clock.now()
        # A 304 need not repeat X-Robots-Tag, so it can't show that header gone.
        can_revalidate = b"X-Robots-Tag" not in headers or state.directives == Directives()
        visit = Visit(
            job,
            at,
            is_conditional=response.status == 304 and bool(self._validators(job)),
            seconds=(state.ended_at or at) - at,
            latency=request.meta.get("download_latency"),
            status=response.status,
            content_type=media_type(header(headers, b"Content-Type"))[:100] or None,
            size=len(response.body),
            length=stated_length(headers),
            truncated="truncated" in response.flags,
            is_challenge=is_challenge(headers),
            etag=validator(headers, b"ETag") if can_revalidate else None,
            last_modified=validator(headers, b"Last-Modified") if can_revalidate else None,
            directives=state.directives,
            ignores_directives=self.params.directives == "ignore",
            capture=_capture(state, response) if self.params.warc and job.kind not in CHECK_KINDS else None,
        )
        if response.status in REDIRECT_STATUSES:
            return visit._replace(redirect=redirect_to(redirect_target(response), job, request, response))
        if 200 <= response.status < 300 and response.status not in NO_PAGE_STATUSES and job.kind not in CHECK_KINDS:
            return await self._with_body(visit, request, response)
        if response.status == 200 and visit.content_type == "text/css" and self._options(job).assets:
            body = response.body.rpartition(b"}")[0] if visit.truncated else response.body  # not half an address
            return visit._replace(stylesheet_assets=stylesheet_assets(body, response.url))
        return visit

    async def _with_body(self, visit: Visit, request: Request, response: Response) -> Visit:
        """Return the visit with what its body is: a sitemap, a document, or a redirect by refresh."""
        documents, purpose = Documents.of(self.crawler), self._purpose(visit.job)
        if is_read_as_sitemap(purpose, response.body) and (sitemap := await documents.read_sitemap(response)):
            return visit._replace(sitemap=sitemap)
        if purpose is Purpose.SITEMAP and not is_html(response):
            return visit
        document = await documents.read(response, self._options(visit.job))
        if document is None and b"Refresh" in response.headers:
            document = Document(Page(text=""))
        if not visit.obeyed.nofollow and (target := instant_refresh(document, response)):
            return visit._replace(redirect=redirect_to(target, visit.job, request, response))
        return visit._replace(document=document)


def _capture(state: RequestState, response: Response) -> Capture:
    pairs = state.raw_headers or [(name, value) for name, values in response.headers.items() for value in values]
    return Capture(pairs, response.body, {"truncated", "unread"}.isdisjoint(response.flags))
