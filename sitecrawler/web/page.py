"""The search page. Its links hold only a query string, so it works under any path that a proxy gives it."""

import re
from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from importlib import resources
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from jinja2 import Environment, StrictUndefined

from sitecrawler.search import marker
from sitecrawler.search.hits import Hit, SearchResults
from sitecrawler.search.query import MAX_QUERY
from sitecrawler.search.snippets import Finder
from sitecrawler.urls import readable
from sitecrawler.web.live import IndexState
from sitecrawler.web.wording import WORDING

PAGE_SIZE, MAX_OFFSET = 10, 1000
_LONGEST_TITLE = 160
_KANA = re.compile("[ぁ-ヿ]")
_JAPANESE_LABEL = re.compile("[-a-z0-9々ぁ-ヿ一-鿿]+")
_QUOTES = re.compile('["＂“”„]')

_FILES = resources.files("sitecrawler.web")
_STYLE = _FILES.joinpath("page.css").read_text("utf-8")
_TEMPLATE = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True).from_string(
    _FILES.joinpath("page.html").read_text("utf-8"), {"style": _STYLE, "max_query": MAX_QUERY}
)
CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; style-src 'sha256-{b64encode(sha256(_STYLE.encode()).digest()).decode()}'; img-src data:;"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)


class ShownHit(NamedTuple):
    link: str
    address: str
    title: list[tuple[str, bool]]
    snippet: list[tuple[str, bool]]
    is_japanese: bool  # or a browser in another language may draw its kanji in Chinese forms


@dataclass(frozen=True)
class Page:
    language: str
    query: str
    host: str | None

    def start(self, state: IndexState) -> str:
        return self._render("start", state)

    def message(self, name: str, cause: str | None = None) -> str:
        return self._render("message", name, cause)

    def results(self, found: SearchResults, offset: int, state: IndexState) -> str:
        """`found` may hold one hit more than is shown."""
        finder, end = marker(self.query), offset + PAGE_SIZE
        matches = [_shown(hit, finder) for hit in found.results[:PAGE_SIZE]]
        related = [_shown(hit, finder) for hit in found.related[: PAGE_SIZE - len(matches)]]
        has_more = found.total > end or len(found.results) + len(found.related) > PAGE_SIZE
        unquoted = " ".join(_QUOTES.sub(" ", self.query).split())
        return self._render(
            "results",
            state,
            total=found.total,
            matches=matches,
            related=related,
            offset=offset,
            number=-(-offset // PAGE_SIZE) + 1,
            first=_link(self.query, self.host),
            previous=offset and _link(self.query, self.host, max(offset - PAGE_SIZE, 0)),
            next=has_more and end <= MAX_OFFSET and _link(self.query, self.host, end),
            unquoted=_QUOTES.search(self.query) and _link(unquoted, self.host),
        )

    def _render(self, view: str, notice: str, cause: str | None = None, **more: object) -> str:
        say = WORDING[self.language]
        return _TEMPLATE.render(
            page=self, view=view, say=say, notice=say.get(notice), cause=cause, everywhere=_link(self.query), **more
        )


def _link(query: str, host: str | None = None, offset: int = 0) -> str:
    return "?" + urlencode({name: value for name, value in (("q", query), ("host", host), ("offset", offset)) if value})


def _shown(hit: Hit, finder: Finder) -> ShownHit:
    address, snippet = _address(hit.section_url), hit.snippet or ""
    title = hit.title or address
    title = title if len(title) <= _LONGEST_TITLE else title[: _LONGEST_TITLE - 1] + "…"
    is_japanese = bool(_KANA.search(title + snippet))
    return ShownHit(hit.section_url, address, finder.split(title), finder.split(snippet), is_japanese)


def _address(url: str) -> str:
    parts = urlsplit(url)
    host = re.sub(r"\bxn--([-a-z0-9]+)", _japanese_label, parts.netloc)
    return host + readable(parts.path + "?" * bool(parts.query) + parts.query).removesuffix("/")


def _japanese_label(punycode: re.Match[str]) -> str:
    """Other scripts stay encoded, since their letters can pass for Latin ones."""
    label = punycode[1].encode().decode("punycode", "replace")
    return label if _JAPANESE_LABEL.fullmatch(label) else punycode[0]
