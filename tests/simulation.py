"""The frontier in process: a dict for a site, a clock that jumps, and neither Scrapy nor a socket.

It stands in for the middlewares and the spider only as far as the frontier's cases need. Real crawls test those.
"""

import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from email.message import Message
from functools import partial

from sitecrawler.codes import NO_PAGE_STATUSES, REDIRECT_STATUSES, SITEMAP_KINDS, Outcome, Reason
from sitecrawler.extract.entries import read_entries
from sitecrawler.extract.html import read_html
from sitecrawler.extract.media import media_type
from sitecrawler.extract.sitemaps import format_of
from sitecrawler.extract.values import ReadOptions
from sitecrawler.frontier import Frontier, Orders
from sitecrawler.pages.reading import Reading
from sitecrawler.params import Params
from sitecrawler.policy.directives import from_headers, from_meta
from sitecrawler.policy.robots import Robots, RobotsFile
from sitecrawler.store.database import open_for_writing
from sitecrawler.urls import origin_of, resolve
from sitecrawler.visits import Redirect, Visit
from tests.harness import Crawls, path_of
from tests.server import Hit, Routes, as_reply

SECONDS_FOR_AN_ANSWER = 0.01


class Stats(Counter):
    def inc_value(self, key, count=1):
        self[key] += count


class Simulation(Crawls):
    """`sim(site, name=value)` is one run. The reading commands and the views work as after a real crawl."""

    def __init__(self, folder):
        super().__init__(folder)
        self.now = time.time()
        self._sites = {}

    def site(self, pages=None, fallback=None, host=None):
        site = Routes(pages, fallback)
        site.host = host or f"site{len(self._sites)}.test"
        site.url = f"http://{site.host}"
        self._sites[site.url] = site
        return site

    def age(self, seconds):
        self.now += seconds

    def __call__(self, seed, status=0, **arguments):
        """Returns what the run told the user of its failures."""
        params = Params.parse({"seed": getattr(seed, "url", seed), "delay": 0, **arguments})
        reading = Reading([params.max_bytes, params.max_pdf_bytes], params.agent, directives=params.directives)
        alerts, self.stats, self._robots = [], Stats(), {}
        with closing(open_for_writing(self.db)) as db:
            db.execute("PRAGMA synchronous = OFF")
            frontier = Frontier(db, Orders(params, reading), self.stats, alerts.append, lambda: self.now)
            frontier.commit(frontier.add_seeds)
            self._work(frontier, params)
            outcome, cause = frontier.conclude()
            frontier.commit(partial(frontier.end, outcome, cause))
        self.now += 1
        assert status in (None, int(outcome == Outcome.FAILED)), alerts
        return "\n".join(alerts)

    def _work(self, frontier, params):
        while True:
            jobs = list(iter(frontier.next_job, None))
            if not jobs and not frontier.has_work():
                return
            self.now = self.now if jobs else max(self.now, frontier.wake_at())
            for visit in [self._visit(frontier, params, job) for job in jobs]:
                frontier.commit(partial(_record, frontier, visit))

    def _visit(self, frontier, params, job):
        origin = origin_of(job.fetch_url)
        if origin not in self._robots:
            reply = self._ask(origin + "/robots.txt")[1]
            file = RobotsFile(origin, _bytes(reply.body) if reply.status == 200 else b"", self.now)
            self._robots[origin] = Robots(file.body, params.agent)
            frontier.commit(partial(frontier.apply_robots, file, self._robots[origin]))
        if not self._robots[origin].allows(job.fetch_url):
            return Visit(job, self.now, requested=False, error=Reason.ROBOTS_TXT)
        frontier.pace_of(job.host).start(self.now)
        hit, reply = self._ask(job.fetch_url, job.etag, job.last_modified)
        headers = dict(reply.headers)
        visit = Visit(
            job,
            hit.at,
            is_conditional=bool(job.etag or job.last_modified),
            latency=reply.wait + SECONDS_FOR_AN_ANSWER,
            status=hit.status,
            content_type=media_type(reply.type),
            size=len(reply.body),
            etag=headers.get("ETag"),
            last_modified=headers.get("Last-Modified"),
            directives=from_headers([headers.get("X-Robots-Tag", "")], params.agent),
            is_challenge=headers.get("cf-mitigated") == "challenge",
            ignores_directives=params.directives == "ignore",
        )
        if hit.status in REDIRECT_STATUSES:
            return visit._replace(
                redirect=Redirect("Location" in headers and resolve(headers["Location"], job.fetch_url))
            )
        has_body = hit.status < 300 and hit.status not in NO_PAGE_STATUSES
        return _with_body(visit, _bytes(reply.body), reply.type, params) if has_body else visit

    def _ask(self, url, etag=None, last_modified=None):
        site, hit = self._sites[origin_of(url)], Hit(path_of(url), self.now, Message(), "GET")
        hit.headers["If-None-Match"], hit.headers["If-Modified-Since"] = etag, last_modified
        reply = as_reply(site.answer(hit))
        hit.status = reply.status_for(hit)
        self.now += reply.wait + SECONDS_FOR_AN_ANSWER
        return hit, reply


def _bytes(body):
    return body.encode() if isinstance(body, str) else body


def _with_body(visit, body, content_type, params):
    job = visit.job
    form = format_of(body, strict=job.is_seed) if job.is_seed or job.kind in SITEMAP_KINDS else None
    if form not in (None, "html") and params.sitemaps == "on":
        return visit._replace(sitemap=read_entries(body, content_type, job.fetch_url, form))
    if visit.content_type != "text/html":
        return visit
    site = params.of_site(job.named_by)
    document = read_html(body, content_type, job.fetch_url, ReadOptions(content=site.content, furniture=site.furniture))
    directives = visit.directives | from_meta(document.meta, params.agent)
    return visit._replace(document=document, page=document.page, directives=directives).obeying_directives()


def _record(frontier, visit):
    """As the pipelines do."""
    address_of = frontier.normalizer.address
    if visit.page and visit.page.canonical:
        visit = visit._replace(page=replace(visit.page, canonical=address_of(visit.page.canonical).url))
    if visit.sitemap:
        entries = [(address_of(entry.target), entry) for entry in visit.sitemap.entries]
        visit = visit._replace(has_new_entries=frontier.add_entries(visit, entries))
    frontier.record(visit.normalized(address_of))
