"""Robots meta tags and X-Robots-Tag. Marks a response with the flags noindex, nofollow and noarchive."""

import time

from scrapy import Request
from scrapy.http import Response

from sitecrawler.extract.media import Media, actual_media
from sitecrawler.middlewares.commons import Middleware, header
from sitecrawler.middlewares.manners import Wanted, Wishes
from sitecrawler.policy.directives import from_headers, from_meta

_HAS_NO_DIRECTIVES = (Wanted.ROBOTS, Wanted.RESOURCE, Wanted.STATUS)


class RobotsMetaMiddleware(Middleware):
    async def process_response(self, request: Request, response: Response) -> Response:
        if Wishes.of(request).wanted in _HAS_NO_DIRECTIVES:
            return response
        trip, agent = self.commons.trip(request), self.manners.agent
        directives = trip.directives
        if values := response.headers.getlist(b"X-Robots-Tag"):
            directives |= from_headers((value.decode("latin-1") for value in values), agent)
        media = actual_media(header(response.headers, b"Content-Type"), response.url, response.body)
        if media is Media.HTML and 200 <= response.status < 300:
            document = await self.commons.document(request, response)
            if document and document.meta:
                directives |= from_meta(document.meta, agent)
        trip.directives = directives = directives.at(time.time())
        for flag in ("noindex", "nofollow", "noarchive"):
            if getattr(directives, flag):
                response.flags.append(flag)
                self.count(flag)
        return response
