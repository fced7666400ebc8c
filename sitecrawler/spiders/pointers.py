"""Where a response points apart from its links: redirects, refreshes and Link headers."""

from dataclasses import replace

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from sitecrawler.download.headers import address_header, address_headers
from sitecrawler.extract.link_header import read_link_headers
from sitecrawler.extract.links import Resolver
from sitecrawler.extract.refresh import refresh_redirect, refresh_target
from sitecrawler.extract.values import Document
from sitecrawler.visits import Job, Redirect


def redirect_to(target: str | None, job: Job, request: Request, response: Response) -> Redirect:
    """Make a redirect, with the cookie for its next hop. Cookies last for one chain of redirects."""
    jar = job.chain.jar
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


def instant_refresh(document: Document | None, response: Response) -> str | None:
    value = address_header(response.headers, b"Refresh")
    return (value and refresh_redirect(value, response.url)) or (document.redirect if document else None)


def with_pointers(document: Document, response: Response) -> Document:
    """Add what the headers name to a document. A refresh that is not taken for a redirect is a link."""
    target = refresh_target(address_header(response.headers, b"Refresh") or "") or document.redirect
    if target and (link := Resolver(response.url).link(target, None)):
        document = document._replace(links=(*document.links, link))
    if values := address_headers(response.headers, b"Link"):
        named = read_link_headers(values, response.url)
        page = replace(document.page, canonical=document.page.canonical or named.canonical)
        document = document._replace(page=page, related=(*document.related, *named.related))
    if markup := document.markup:
        if any("hreflang" in value.lower() for value in values):
            markup = markup._replace(alternates=None)
        if b"upgrade-insecure-requests" in b"".join(response.headers.getlist(b"Content-Security-Policy")).lower():
            markup = markup._replace(flaws=tuple(flaw for flaw in markup.flaws if flaw.code != "mixed_content"))
        document = document if markup is document.markup else document._replace(markup=markup)
    return document
