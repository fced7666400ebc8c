"""One page in the browser: everything that it asks for passes through here."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from importlib import resources as package
from itertools import count

from playwright.async_api import BrowserContext, Page, Route
from playwright.async_api import Error as BrowserError

from sitecrawler.codes import Reason
from sitecrawler.rendering.resources import Key, Resource, Resources
from sitecrawler.urls import MAX_URL_LENGTH, WEB_SCHEMES, host_of, origin_of

MAX_REQUESTS = 200
_LOADED = ("script", "stylesheet", "fetch", "xhr")
# The page's timers run on a virtual clock, which stands while it waits for us and races otherwise.
_VIRTUAL_MS, _ROUNDS = 2500, 2
_FRAMES = 0.04  # animation frames need real time
_BEFORE, _SNAPSHOT = (
    package.files("sitecrawler.rendering").joinpath(name).read_text("utf-8") for name in ("before.js", "snapshot.js")
)


class Tab:
    def __init__(self, url: str, body: bytes, content_type: str, resources: Resources, concurrency: int) -> None:
        self.url = url
        self._document: Resource | None = Resource(200, {"content-type": content_type}, body)
        self._resources = resources
        # Only these wait in the downloader, so a page that ends leaves no backlog there.
        self._turns: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(concurrency))
        self._pending: list[Key] = []
        self._page: Page | None = None
        self.is_over = False
        self.requests = 0
        self.lacks_a_resource = False
        self.navigated_to: str | None = None
        self.blocked: set[str] = set()
        self.cut: set[str] = set()

    @property
    def waits_for_its_turn(self) -> bool:
        return bool(self._pending) and not any(map(self._resources.is_on_the_wire, self._pending))

    async def run(self, context: BrowserContext, most_characters: int) -> tuple[str, str]:
        """Return the HTML once its scripts have run, and the address that it then shows."""
        await context.add_init_script(_BEFORE)
        await context.route("**/*", self._route)
        page = self._page = await context.new_page()
        is_settled, has_crashed = asyncio.Event(), asyncio.Event()
        page.on("crash", lambda _: has_crashed.set())
        clock = await context.new_cdp_session(page)
        clock.on("Emulation.virtualTimeBudgetExpired", lambda _: is_settled.set())
        await page.goto(self.url, wait_until="commit", timeout=0)
        for _ in range(_ROUNDS):
            is_settled.clear()
            policy = {"policy": "pauseIfNetworkFetchesPending", "budget": _VIRTUAL_MS}
            await clock.send("Emulation.setVirtualTimePolicy", {**policy, "maxVirtualTimeTaskStarvationCount": 1000})
            for tick in count(1):
                await asyncio.sleep(_FRAMES)
                if tick % 25 == 0:
                    await context.cookies()  # a dead driver sends no event, but fails a call
                if self.navigated_to:
                    return "", self.url
                if has_crashed.is_set() or page.is_closed():
                    raise BrowserError("the page crashed")
                if is_settled.is_set() and not self._pending:
                    break
        html = await page.evaluate(_SNAPSHOT, most_characters)
        if not isinstance(html, str):
            raise BrowserError("the page gave no HTML")
        return html, page.url if page.url.startswith(origin_of(self.url) + "/") else self.url

    async def _route(self, route: Route) -> None:
        with suppress(BrowserError):  # the page may have closed meanwhile
            request = route.request
            is_web = request.url.startswith(WEB_SCHEMES) and len(request.url) <= MAX_URL_LENGTH
            if request.is_navigation_request():
                answer = self._navigate(route, is_web)
            elif is_web and request.method == "GET" and request.resource_type in _LOADED:
                answer = await self._load(Key.of(host_of(self.url), request.url, request.headers))
            else:
                answer = Resource()
            if answer.status is None:
                await route.abort("blockedbyclient")
            else:
                await route.fulfill(status=answer.status, headers=dict(answer.headers), body=answer.body)

    def _navigate(self, route: Route, is_web: bool) -> Resource:
        """Answer the first navigation with the fetched page, and others with a 204, which leaves the page in place."""
        request = route.request
        if self._document:
            document, self._document = self._document, None
            return document
        is_ours = self._page is not None and request.frame is self._page.main_frame
        if is_ours and is_web and request.method == "GET" and request.url.partition("#")[0] != self.url:
            self.navigated_to = self.navigated_to or request.url
        return Resource(204)

    async def _load(self, key: Key) -> Resource:
        resource = self._resources.cached(key)
        if resource is None:
            self.requests += 1
            if self.requests > MAX_REQUESTS:
                return Resource()
            self._pending.append(key)
            try:
                async with self._turns[host_of(key.url)]:
                    resource = Resource() if self.is_over else await self._resources.get(key)
            finally:
                self._pending.remove(key)
        if resource.refusal == Reason.ROBOTS_TXT:
            self.blocked.add(key.url)
        if resource.has_failed and host_of(key.url) == key.site:
            self.lacks_a_resource = True
        if resource.is_cut:
            self.cut.add(key.url)
        return resource
