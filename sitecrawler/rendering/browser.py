"""One Chromium for the run, which can reach nothing by itself."""

import asyncio
import logging
import os
import shutil
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from playwright import async_api
from playwright.async_api import BrowserContext, Playwright, async_playwright

from sitecrawler.exceptions import BadArgument

logger = logging.getLogger(__name__)

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",  # for whatever escapes routing, such as a SharedWorker
    "--no-proxy-server",
    "--disable-quic",
    "--disable-gpu",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=1024",
]
_LONGEST_CLOSE = 1.5


def find_browser(setting: str | None) -> str:
    advice = "install Chromium (on Debian, apt install chromium) or name it in SITECRAWLER_BROWSER"
    path = next(filter(None, map(shutil.which, [setting] if setting else _NAMES)), None)
    if path is None:
        raise BadArgument(
            f"render needs a browser, and there is none {f'at {setting!r}' if setting else 'on PATH'}: {advice}"
        )
    try:
        subprocess.run([path, "--version"], capture_output=True, check=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        raise BadArgument(f"render needs a browser, and {path} does not run: {advice}") from None
    return path


class Browser:
    """Starts Chromium when it is needed. Chromium and its driver end when their pipes to us close."""

    def __init__(self, path: str, user_agent: str) -> None:
        self._path, self._user_agent = path, user_agent
        self._playwright: Playwright | None = None
        self._browser: async_api.Browser | None = None
        self._starting = asyncio.Lock()
        self._sandbox = os.geteuid() != 0  # Chromium has none for root

    @asynccontextmanager
    async def context(self, seconds: float) -> AsyncIterator[BrowserContext]:
        """Open a context that shares no cookies, storage or cache with any other."""
        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                await self.close()
                self._browser = await self._launch()
            browser = self._browser
        context = None
        try:
            opening = browser.new_context(
                user_agent=self._user_agent,
                service_workers="block",
                accept_downloads=False,
                viewport={"width": 1280, "height": 4000},  # tall, so that lazy content counts as seen
            )
            context = await asyncio.wait_for(opening, seconds)  # a frozen browser never answers
            yield context
        finally:
            try:
                await asyncio.wait_for((context or browser).close(), 5)
            except Exception:  # it hangs or its driver is gone, so the next page gets a new one
                self._browser = None if self._browser is browser else self._browser

    async def _launch(self) -> async_api.Browser:
        self._playwright = self._playwright or await async_playwright().start()
        try:
            return await self._playwright.chromium.launch(
                executable_path=self._path, args=_FLAGS, chromium_sandbox=self._sandbox, handle_sigint=False
            )
        except async_api.Error as error:
            if not self._sandbox or "sandbox" not in error.message.lower():
                raise
        logger.warning("This system does not allow Chromium's sandbox, so pages are rendered without it")
        self._sandbox = False
        return await self._launch()

    async def close(self) -> None:
        playwright, self._playwright, self._browser = self._playwright, None, None
        if playwright:
            with suppress(Exception):  # it has lost its pipe either way
                await asyncio.wait_for(playwright.stop(), _LONGEST_CLOSE)
