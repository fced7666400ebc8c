"""Which sloppy answers Chromium, aiohttp and our handler over libcurl each read."""

import asyncio
import shutil
import sys

import aiohttp
from playwright.sync_api import Error, sync_playwright

from tests.benchmarks.measure import measure_crawl, scratch
from tests.harness import path_of, query
from tests.server import Raw, Site, page
from tests.sloppy import BODY, FORMS, REFUSED


def by_chromium(url):
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        options = {"executable_path": shutil.which("chromium"), "args": [only_loopback, "--no-proxy-server"]}
        browser = playwright.chromium.launch(**options)
        for name in FORMS:
            with browser.new_page() as tab:
                try:
                    tab.goto(f"{url}/{name}")
                except Error:
                    continue
                if tab.inner_text("body") == "hello":
                    yield name


async def _reads(url):
    try:
        async with aiohttp.ClientSession(max_headers=1000, max_field_size=65536) as session, session.get(url) as answer:
            return await answer.read() == BODY
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError):
        return False


def by_aiohttp(url):
    return [name for name in FORMS if asyncio.run(_reads(f"{url}/{name}"))]


def by_us(url):
    with scratch() as folder:
        measure_crawl(folder, seed=url)
        return [path_of(url)[1:] for url in query(folder / "site.db", "SELECT url FROM pages WHERE text = 'hello'")]


def main():
    if not shutil.which("chromium"):
        sys.exit("First: apt install chromium")
    site = Site({"/": page(*FORMS), **{f"/{name}": Raw([answer]) for name, answer in FORMS.items()}})
    clients = {"Chromium": by_chromium, "aiohttp": by_aiohttp, "sitecrawler": by_us}
    refused = {name: FORMS.keys() - set(read(site.url)) for name, read in clients.items()}
    site.close()
    for name, forms in refused.items():
        print(f"{name:<12} reads {len(FORMS) - len(forms)} of {len(FORMS)}; not: {' '.join(sorted(forms))}")
    return refused["sitecrawler"] <= REFUSED
