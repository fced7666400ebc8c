"""The two routes, their parameters and their errors."""

import re
from dataclasses import asdict

from flask import Flask, Response, current_app, request
from werkzeug.exceptions import HTTPException

from sitecrawler.escaping import to_json
from sitecrawler.exceptions import BadArgument
from sitecrawler.search import marker, narrowing_of
from sitecrawler.search.query import MAX_QUERY
from sitecrawler.search.ranking import Narrowing
from sitecrawler.web.live import IndexState, LiveSearch, Unavailable
from sitecrawler.web.page import CONTENT_SECURITY_POLICY, MAX_OFFSET, PAGE_SIZE, Owner, Page
from sitecrawler.web.wording import WORDING

MAX_LIMIT = 100
_STATE_HEADER = "X-Search-Index"
_WHILE_UNAVAILABLE = {"Retry-After": "5", _STATE_HEADER: IndexState.UNAVAILABLE.value}
_ALWAYS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin",  # a site that is found does not learn the query
    "X-Robots-Tag": "noindex, nofollow",
    "Cache-Control": "no-store",  # or after Back the box would hold the later query
    "Vary": "Accept-Language",
}


def create_app(live: LiveSearch, owner: Owner) -> Flask:
    app = Flask(__name__, static_folder=None, template_folder=None)
    app.config["OWNER"] = owner
    app.url_map.merge_slashes = False  # its redirect would lead out of a proxy's sub-path

    @app.get("/")
    def search_page() -> Response:
        page = _page()
        if not page.query:
            return Response(page.start(live.state))
        if fault := _fault_of(page.query):
            return Response(page.message(fault), 400)
        offset = _number("offset", 0, 0, MAX_OFFSET)
        narrowing = _narrowing()
        answer, state = live.search(page.query, PAGE_SIZE + 1, offset, narrowing)  # one more tells of a next page
        if page.host and state is IndexState.READY and not answer.found.total and not live.has_pages_of(page.host):
            return Response(page.message("unknown_host"))
        return Response(page.results(answer, offset, state, live.synonyms), headers={_STATE_HEADER: state.value})

    @app.get("/api/search")
    def search_api() -> Response:
        if not (query := request.args.get("q")):
            raise BadArgument("q is missing: give the words to search for")
        limit, offset = _number("limit", PAGE_SIZE, 1, MAX_LIMIT), _number("offset", 0, 0, MAX_OFFSET)
        answer, state = live.search(query, limit, offset, _narrowing())
        return Response(
            to_json(asdict(answer.found)), headers={_STATE_HEADER: state.value}, mimetype="application/json"
        )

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


def _languages() -> list[str]:
    return [tag.replace("_", "-").partition("-")[0].lower() for tag, quality in request.accept_languages if quality]


def _narrowing() -> Narrowing:
    asked = request.args.get
    return narrowing_of(asked("host"), asked("lang"), asked("sort"), next(filter(str.isalpha, _languages()), None))


def _page() -> Page:
    language = next((language for language in _languages() if language in WORDING), "en")
    host, lang, sort = (request.args.get(name) or None for name in ("host", "lang", "sort"))
    top = "../" * (request.path.count("/") - 1) or "./"
    return Page(language, request.args.get("q", "").strip(), host, lang, sort, current_app.config["OWNER"], top)


def _fault_of(query: str) -> str | None:
    """Name the wording for what is wrong with a query, so that a visitor is told in their own language."""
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
