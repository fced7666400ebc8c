"""What the audit needs from a page's markup: its anchors, where its links point, and the faults that it shows alone."""

import json
import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from sitecrawler.extract import fragments
from sitecrawler.extract.links import MAX_LINKS, Resolver
from sitecrawler.extract.markup.anchors import anchor_text
from sitecrawler.extract.markup.elements import Elements
from sitecrawler.extract.markup.head import LinkTags, MetaTags
from sitecrawler.extract.shells import is_surely_a_shell
from sitecrawler.extract.soft_404 import says_not_found
from sitecrawler.extract.values import Flaw, Markup, Page
from sitecrawler.policy.scope import is_loopback
from sitecrawler.urls import host_of, name_of

_LANGUAGE = re.compile(
    r"x-default|(?!(?:jp|cn|dk|cz|gr|ua|us|gb|vn)\b)[a-z]{2,3}"  # those are countries, often mistaken for languages
    r"(?:-[a-z]{4})?(?:-(?!uk|eu|un)[a-z]{2}|-\d{3})?(?:-[a-z\d]{5,8})*",
    re.I,
)
_JSON_WRAPPING = re.compile(r"(?://|/\*)? ?(?:<!\[CDATA\[|\]\]>|<!--|-->)(?: ?\*/)?")
_NAMES_AN_IMAGE = ("alt", "aria-label", "aria-labelledby", "title", "hidden")


class Inspection:
    """Make it before the content is read, which changes the tree."""

    def __init__(
        self, tree: LexborHTMLParser, found: Elements, link_tags: LinkTags, resolver: Resolver, url: str
    ) -> None:
        self._found, self._link_tags, self._resolver, self._url = found, link_tags, resolver, url
        self._ids = {node.id or "" for node in tree.css("[id]")}
        self._heading = anchor_text(found.by_tag["h1"][0]) if found.by_tag["h1"] else None
        self._has_h1 = bool(found.by_tag["h1"] or tree.css_first('[role=heading][aria-level="1"]'))
        self._flaws = [*_bad_json_ld(found), *_without_alt(found, resolver), *_bad_languages(link_tags, resolver)]

    def note_insecure(self, assets: list[str], meta: MetaTags) -> None:
        """For an https page."""
        if meta.upgrades_requests:
            return
        if not (self._resolver.resolve("") or "").startswith("http:"):  # as <base> can make it
            assets = [href for href in assets if href.lstrip()[:5].lower() == "http:"]
        for url in self._resolver.web_urls(assets):
            if url.startswith("http:") and not is_loopback(name_of(host_of(url))):
                self._flaws.append(Flaw("mixed_content", url))

    def markup(self, page: Page, main_hrefs: tuple[str, ...]) -> Markup:
        anchors = fragments.checksums(self._ids) | fragments.checksums(self._found.names)
        is_shell = bool(self._found.by_tag["script"]) and is_surely_a_shell(page.text, self._ids)
        own, others = self._fragments()
        flaws = [*self._flaws, *self._lacks(page, is_shell)]
        if not is_shell and (dead := [name for name in own if not fragments.leads_to_one_of(name, anchors)]):
            in_main = {fragments.anchor_named(href.partition("#")[2]) for href in main_hrefs}
            flaws += [Flaw("broken_fragment", f"#{name}", in_furniture=name not in in_main) for name in dead]
        alternates = self._resolver.pages([href for _, href in self._link_tags.alternates])
        return Markup(None if is_shell else fragments.pack(anchors), others, alternates, tuple(flaws))

    def _fragments(self) -> tuple[list[str], dict[str, list[str]]]:
        """Those within this page, and the others by the address that they are added to."""
        by_url: dict[str, list[str]] = {}
        for href, written in self._found.fragments.items():
            if (url := self._resolver.resolve(href)) and (
                names := list(filter(None, map(fragments.anchor_named, written)))
            ):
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


def _bad_json_ld(found: Elements) -> Iterator[Flaw]:
    for script in found.by_tag["script"]:
        if "ld+json" in (script.attrs.get("type") or "").lower() and (error := _json_error(script.text())):
            unwrapped = _JSON_WRAPPING.sub("", script.text()).strip().removeprefix("\ufeff").removesuffix(";")
            if unwrapped and _json_error(unwrapped):
                yield Flaw("bad_structured_data", detail=error)


def _json_error(text: str) -> str | None:
    """It quotes nothing of the page."""
    try:
        json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        return f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
    except (ValueError, RecursionError):  # too long a number or too deep for Python, but valid
        pass
    return None


def _without_alt(found: Elements, resolver: Resolver) -> Iterator[Flaw]:
    sources = []
    for image in found.attributes("img"):
        if any(name in image for name in _NAMES_AN_IMAGE):
            continue
        is_decoration = image.get("role") in ("presentation", "none") or image.get("aria-hidden") == "true"
        if not is_decoration and image.get("width") not in ("0", "1") and image.get("height") not in ("0", "1"):
            sources.append(image.get("data-src") or image.get("src"))
    for url in dict.fromkeys(map(resolver.web_url, sources[:MAX_LINKS])):
        yield Flaw("missing_alt", url)


def _bad_languages(link_tags: LinkTags, resolver: Resolver) -> Iterator[Flaw]:
    for language, href in link_tags.alternates[:MAX_LINKS]:
        if not _LANGUAGE.fullmatch(language.strip()):
            yield Flaw("hreflang", resolver.web_url(href))
