"""The search page. Its links hold only a query string, so it works under any path that a proxy gives it."""

import re
from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from importlib import resources
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from jinja2 import Environment, StrictUndefined

from sitecrawler.search import Answer, marker
from sitecrawler.search.hits import Hit
from sitecrawler.search.query import Synonyms
from sitecrawler.search.ranking import Choices
from sitecrawler.search.snippets import Finder
from sitecrawler.urls import readable
from sitecrawler.web.live import IndexState
from sitecrawler.web.wording import LANGUAGES, WORDING

PAGE_SIZE, MAX_OFFSET = 10, 1000
_LONGEST_TITLE = 160
_LONGEST_TYPED = 800  # a Japanese letter takes 9 bytes in an address, and nginx allows 8 KB
_KANA = re.compile("[ぁ-ヿ]")
_JAPANESE_LABEL = re.compile("[-a-z0-9々ぁ-ヿ一-鿿]+")
_QUOTES = re.compile('["＂“”„]')

_FILES = resources.files("sitecrawler.web")
_STYLE = _FILES.joinpath("page.css").read_text("utf-8")
_TEMPLATE = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True).from_string(
    _FILES.joinpath("page.html").read_text("utf-8"), {"style": _STYLE, "max_query": _LONGEST_TYPED}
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


class Owner(NamedTuple):
    name: str | None = None
    home: str | None = None
    contact: str | None = None

    @property
    def contact_link(self) -> str | None:
        if self.contact and re.fullmatch(r"https?://\S+", self.contact):
            return self.contact
        return f"mailto:{self.contact}" if re.fullmatch(r"[\w.+-]+@[\w.-]+", self.contact or "") else None


@dataclass(frozen=True)
class Page:
    language: str
    query: str
    host: str | None
    lang: str | None
    sort: str | None
    owner: Owner
    top: str  # the way from this address to the search page

    def start(self, state: IndexState) -> str:
        return self._render("start", state)

    def message(self, name: str, cause: str | None = None) -> str:
        return self._render("message", name, cause)

    def results(self, answer: Answer, offset: int, state: IndexState, synonyms: Synonyms | None) -> str:
        """Render a page of results. The answer may hold one hit more than is shown."""
        found, end = answer.found, offset + PAGE_SIZE
        finder = marker(found.corrected or self.query, synonyms)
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
            corrected=found.corrected,
            corrected_link=self._link(q=found.corrected),
            choices=self._choices(answer.choices),
            first=self._link(),
            previous=offset and self._link(offset=max(offset - PAGE_SIZE, 0)),
            next=has_more and end <= MAX_OFFSET and self._link(offset=end),
            unquoted=_QUOTES.search(self.query) and self._link(q=unquoted),
        )

    def _choices(self, choices: Choices) -> list[tuple[str, list[tuple[str, str | None]]]]:
        """List each way to narrow, with its labels and links. What is chosen has no link."""
        say = WORDING[self.language]
        groups: list[tuple[str, list[tuple[str, str | None]]]] = []
        if choices.hosts:
            groups.append(("site", [(_address(f"//{host}"), self._link(host=host)) for host in choices.hosts]))
        if self.lang:
            groups.append(("language", [(str(say["any"]), self._link(lang=None)), (_language(self.lang), None)]))
        elif choices.languages:
            groups.append(("language", [(_language(one), self._link(lang=one)) for one in choices.languages]))
        if self.sort == "date":
            groups.append(("order", [(str(say["best"]), self._link(sort=None)), (str(say["newest"]), None)]))
        elif choices.has_dates:
            groups.append(("order", [(str(say["best"]), None), (str(say["newest"]), self._link(sort="date"))]))
        return groups

    def _render(self, view: str, notice: str, cause: str | None = None, **more: object) -> str:
        say, everywhere = WORDING[self.language], self._link(host=None)
        return _TEMPLATE.render(
            page=self, view=view, say=say, notice=say.get(notice), cause=cause, everywhere=everywhere, **more
        )

    def _link(self, **changes: object) -> str:
        values = {"q": self.query, "host": self.host, "lang": self.lang, "sort": self.sort} | changes
        return self.top.removeprefix("./") + "?" + urlencode({name: value for name, value in values.items() if value})


def _language(code: str) -> str:
    return LANGUAGES.get(code, code)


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
    """Decode a host's label if it is Japanese. The letters of other scripts can pass for Latin ones."""
    label = punycode[1].encode().decode("punycode", "replace")
    return label if _JAPANESE_LABEL.fullmatch(label) else punycode[0]
