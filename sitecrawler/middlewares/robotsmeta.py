"""Finds what robots meta tags and X-Robots-Tag ask, and flags the response. directives.py enforces it."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitecrawler import clock
from sitecrawler.download.documents import Documents, is_html
from sitecrawler.download.headers import header_values
from sitecrawler.download.options import Purpose, RequestOptions
from sitecrawler.download.state import RequestState
from sitecrawler.middlewares import Middleware
from sitecrawler.policy import uses
from sitecrawler.policy.directives import Directives, from_headers, from_meta

_ABOUT_USE = {name: name.title().encode() for name in uses.HEADERS}
_HAS_NO_DIRECTIVES = (Purpose.ROBOTS, Purpose.RESOURCE, Purpose.CHECK)


class RobotsMetaMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._documents = Documents.of(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        options = RequestOptions.of(request)
        if options.purpose in _HAS_NO_DIRECTIVES:
            return response
        state, agent = RequestState.of(request), self.politeness.agent
        directives = state.directives
        if values := header_values(response.headers, b"X-Robots-Tag"):
            directives |= from_headers((value.decode("latin-1") for value in values), agent)
        for name, key in _ABOUT_USE.items():
            for value in header_values(response.headers, key):
                text = value.decode("latin-1")
                directives |= Directives(refusals=uses.refusals_in(name, text, f"the header {name}: {text[:200]}"))
        if 200 <= response.status < 300 and is_html(response):
            document = await self._documents.read(response, options.reading)
            if document and document.meta:
                directives |= from_meta(document.meta, agent)
        state.directives = directives = directives.at(clock.now())
        for flag in ("noindex", "nofollow", "noarchive"):
            if getattr(directives, flag):
                response.flags.append(flag)
                self.count(flag)
        response.flags += [f"no-{use}" for use in uses.uses_of(directives.refusals | state.refused_by_robots)]
        return response
