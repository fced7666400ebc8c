"""The two routes, their parameters and their errors."""

import re
from dataclasses import asdict

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from sitecrawler.escaping import to_json
from sitecrawler.exceptions import BadArgument
from sitecrawler.search import marker
from sitecrawler.search.query import MAX_QUERY
from sitecrawler.web.live import IndexState, LiveSearch, Unavailable
from sitecrawler.web.page import CONTENT_SECURITY_POLICY, MAX_OFFSET, PAGE_SIZE, Page
from sitecrawler.web.wording import WORDING

MAX_LIMIT = 100
_STATE_HEADER = "X-Search-Index"
_WHILE_UNAVAILABLE = {"Retry-After": "5", _STATE_HEADER: IndexState.UNAVAILABLE.value}
_ALWAYS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin",  # a site that is found does not learn the query
    "X-Robots-Tag": "noindex, nofollow",
    "Cache-Control": "no-cache",
    "Vary": "Accept-Language",
}


def create_app(live: LiveSearch) -> Flask:
    app = Flask(__name__, static_folder=None, template_folder=None)
    app.url_map.merge_slashes = False  # its redirect would lead out of a proxy's sub-path

    @app.get("/")
    def search_page() -> Response:
        page = _page()
        if not page.query:
            return Response(page.start(live.state))
        if fault := _fault_of(page.query):
            return Response(page.message(fault), 400)
        offset = _number("offset", 0, 0, MAX_OFFSET)
        found, state = live.search(page.query, PAGE_SIZE + 1, offset, page.host)  # one more tells of a next page
        return Response(page.results(found, offset, state), headers={_STATE_HEADER: state.value})

    @app.get("/api/search")
    def search_api() -> Response:
        if not (query := request.args.get("q")):
            raise BadArgument("q is missing: give the words to search for")
        limit, offset = _number("limit", PAGE_SIZE, 1, MAX_LIMIT), _number("offset", 0, 0, MAX_OFFSET)
        found, state = live.search(query, limit, offset, request.args.get("host") or None)
        return Response(to_json(asdict(found)), headers={_STATE_HEADER: state.value}, mimetype="application/json")

    @app.errorhandler(BadArgument)
    def bad_argument(error: BadArgument) -> Response:
        return _error(400, "bad_address", str(error))

    @app.errorhandler(Unavailable)
    def unavailable(error: Unavailable) -> Response:
        response = _error(503, "unavailable", "search is not available right now; try again shortly")
        response.headers.update(_WHILE_UNAVAILABLE)
        return response

    @app.errorhandler(HTTPException)
    def other_error(error: HTTPException) -> Response:
        status = error.code or 500
        response = _error(status, "unavailable" if status >= 500 else "bad_address", error.name.lower())
        response.headers.update([header for header in error.get_headers() if header[0] == "Allow"])
        return response

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_ALWAYS)
        return response

    return app


def _page() -> Page:
    asked = (tag.replace("_", "-").partition("-")[0].lower() for tag, quality in request.accept_languages if quality)
    language = next((language for language in asked if language in WORDING), "en")
    return Page(language, request.args.get("q", "").strip(), request.args.get("host") or None)


def _fault_of(query: str) -> str | None:
    """A visitor can type these, so they are told in the visitor's language."""
    try:
        marker(query)
    except BadArgument:
        return "too_long" if len(query) > MAX_QUERY else "no_word"
    return None


def _number(name: str, default: int, least: int, most: int) -> int:
    text = request.args.get(name) or str(default)
    if not re.fullmatch("[0-9]{1,9}", text) or not least <= int(text) <= most:
        raise BadArgument(f"bad {name} {text[:50]!r}: expected a whole number from {least} to {most}")
    return int(text)


def _error(status: int, message: str, cause: str) -> Response:
    if request.path.startswith("/api/"):
        return Response(to_json({"error": cause}), status, mimetype="application/json")
    return Response(_page().message(message, cause if status < 500 else None), status)
