"""What the audit needs from a page's markup: its anchors, where its links point, and the faults that it shows alone."""

import json
import re
from collections.abc import Iterator

from turbohtml import Document

from sitecrawler.extract import fragments, hreflang
from sitecrawler.extract.links import MAX_LINKS, Resolver
from sitecrawler.extract.markup.head import LinkTags, MetaTags
from sitecrawler.extract.markup.hyperlinks import Hyperlinks, anchor_text
from sitecrawler.extract.shells import is_surely_a_shell
from sitecrawler.extract.soft_404 import says_not_found
from sitecrawler.extract.text import JSON_LD
from sitecrawler.extract.values import Flaw, Markup, Page
from sitecrawler.policy.scope import is_loopback
from sitecrawler.urls import host_of, name_of

_LONGEST_CODE = 20
_JSON_WRAPPING = re.compile(r"(?://|/\*)? ?(?:<!\[CDATA\[|\]\]>|<!--|-->)(?: ?\*/)?")
_UNNAMED_IMAGES = (
    "img:not([alt], [aria-label], [aria-labelledby], [title], [hidden], [role=presentation], [role=none],"
    ' [aria-hidden=true], [width="0"], [width="1"], [height="0"], [height="1"])'
)


class Inspection:
    """Gathers a page's anchors and flaws. Make it before the content is read, since that changes the tree."""

    def __init__(
        self, tree: Document, hyperlinks: Hyperlinks, link_tags: LinkTags, resolver: Resolver, url: str
    ) -> None:
        self._hyperlinks, self._link_tags, self._resolver, self._url = hyperlinks, link_tags, resolver, url
        self._ids = {node.attr("id") or "" for node in tree.select("[id]")}
        self._names = {node.attr("name") or "" for node in tree.select("a[name], area[name]")}
        h1 = tree.select_one("h1")
        self._heading = anchor_text(h1) if h1 else None
        self._has_h1 = bool(h1 or tree.select_one('[role=heading][aria-level="1"]'))
        self._flaws = [*_bad_json_ld(tree), *_without_alt(tree, resolver), *_bad_languages(link_tags, resolver)]
        canonicals = list(dict.fromkeys(resolver.web_urls(link_tags.canonicals)))
        self._flaws += [Flaw("canonical_conflict", other) for other in canonicals[1:2]]

    def note_insecure(self, assets: list[str], meta: MetaTags) -> None:
        """Note the assets that an https page loads over http."""
        if meta.upgrades_requests:
            return
        if not (self._resolver.resolve("") or "").startswith("http:"):  # as <base> can make it
            assets = [href for href in assets if href.lstrip()[:5].lower() == "http:"]
        for url in self._resolver.web_urls(assets):
            if url.startswith("http:") and not is_loopback(name_of(host_of(url))):
                self._flaws.append(Flaw("mixed_content", url))

    def markup(self, page: Page, main_hrefs: tuple[str, ...], has_scripts: bool) -> Markup:
        anchors = fragments.checksums(self._ids | self._names)
        is_shell = has_scripts and is_surely_a_shell(page.text, self._ids)
        own, others = self._fragments()
        flaws = [*self._flaws, *self._lacks(page, is_shell)]
        if not is_shell and (dead := [name for name in own if not fragments.leads_to_one_of(name, anchors)]):
            in_main = {fragments.anchor_named(href.partition("#")[2]) for href in main_hrefs}
            flaws += [Flaw("broken_fragment", f"#{name}", in_furniture=name not in in_main) for name in dead]
        alternates = self._resolver.pages([href for _, href in self._link_tags.alternates])
        return Markup(None if is_shell else fragments.pack(anchors), others, alternates, tuple(flaws))

    def _fragments(self) -> tuple[list[str], dict[str, list[str]]]:
        """Return the fragments that links name within this page, and those on other pages by URL."""
        by_url: dict[str, list[str]] = {}
        for href, written in self._hyperlinks.fragments.items():
            url = self._resolver.resolve(href)
            if url and (names := list(filter(None, map(fragments.anchor_named, written)))):
                by_url.setdefault(url, []).extend(names)
        return by_url.pop(self._url.partition("#")[0], []), by_url

    def _lacks(self, page: Page, is_shell: bool) -> Iterator[Flaw]:
        if says_not_found(page.title, self._heading, page.main_text or ""):
            yield Flaw("soft_404")
            return
        if not page.title:
            yield Flaw("missing_title")
        if not page.description:
            yield Flaw("missing_description")
        if not self._has_h1 and page.text and not is_shell:
            yield Flaw("missing_h1")


def _bad_json_ld(tree: Document) -> Iterator[Flaw]:
    for script in tree.select(JSON_LD):
        if error := _json_error(script.text):
            unwrapped = _JSON_WRAPPING.sub("", script.text).strip().removeprefix("\ufeff").removesuffix(";")
            if unwrapped and _json_error(unwrapped):
                yield Flaw("bad_structured_data", detail=error)


def _json_error(text: str) -> str | None:
    """Say why a text is no JSON, without quoting it, or return None if it is."""
    try:
        json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        return f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
    except (ValueError, RecursionError):  # too long a number or too deep for Python, but valid
        pass
    return None


def _without_alt(tree: Document, resolver: Resolver) -> Iterator[Flaw]:
    sources = [image.attr("data-src") or image.attr("src") for image in tree.select(_UNNAMED_IMAGES)]
    for url in dict.fromkeys(map(resolver.web_url, sources[:MAX_LINKS])):
        yield Flaw("missing_alt", url)


def _bad_languages(link_tags: LinkTags, resolver: Resolver) -> Iterator[Flaw]:
    for language, href in link_tags.alternates[:MAX_LINKS]:
        if not hreflang.is_accepted(language):
            yield Flaw("hreflang", resolver.web_url(href), detail=language.strip()[:_LONGEST_CODE])
