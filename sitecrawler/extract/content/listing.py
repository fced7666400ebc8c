"""Whether a page mainly points to or repeats other pages. When in doubt it doesn't."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from turbohtml import Document, Element

from sitecrawler.extract.content.measures import is_links, leads_to_document, links_in, prose, size, size_of_links
from sitecrawler.extract.content.outline import Outline
from sitecrawler.extract.text import HEADINGS

_SCHEMA_TYPE = re.compile(r'"@type"\s{0,9}:\s{0,9}\[?\s{0,9}"(\w{1,40})"')
_ARTICLE_TYPES = {"Article", "NewsArticle", "BlogPosting", "ReportageNewsArticle"}
_THREAD_TYPES = {"DiscussionForumPosting", "QAPage"}
_PRODUCT_TYPES = {"Product", "ProductGroup"}
_LISTING_TYPES = {"CollectionPage", "SearchResultsPage"}

_SINGLE_CLASSES = {"single", "singular", "single-post", "page-entry"}
_LISTING_CLASSES = {"archive", "category", "tag", "author", "date", "search", "search-results", "paged", "hfeed"}
_LISTING_CLASSES |= {"list", "page-archive", "page-index", "ns-14"}  # the last is MediaWiki's for categories

_THREAD_ADDRESS = re.compile(r"\b(?:forums?|threads?|(?:view|show)(?:topic|thread)|questions|discuss\w*|bbs|issues)\b")
_LISTING_ADDRESS = re.compile(
    r"/(?:tags?|categor(?:y|ies)|authors?|label|search|genindex)(?:/|\.html?$|$)"
    r"|/archives?(?:/?$|\.html?$|/(?:cat_|\d{4}-\d\d))"
    r"|/(?:category|カテゴリ):"
    r"|/page/\d+/?$"
    r"|/(?:19|20)\d\d(?:/\d\d?){0,2}/?(?:index\.html?)?$"
    r"|[?&](?:tag|cat|category|author|paged|s|q|m)="
)

_MIN_TEASERS = 3  # where nothing else says so
_MIN_LINKS = 5  # a notice may be a few links
_MOST = 2 / 3
_TITLE_SIZE = 100  # bytes. An article has more than this before any heading that links away
_INTRO_SHARE = 0.25
_INTRO_SIZE = 600  # a listing may say this much of its own


class Clues(NamedTuple):
    """What a page says that it is: in its metadata, its body's classes and its address."""

    is_article: bool
    is_item: bool  # a thread or a product
    says_listing: bool
    has_listing_address: bool


def read_clues(tree: Document, body: Element, url: str) -> Clues:
    types: set[str] = set()
    for script in tree.select('script[type="application/ld+json"]'):
        types.update(_SCHEMA_TYPE.findall(script.text))
    for node in tree.select("[itemtype]"):
        types.add((node.attr("itemtype") or "").rpartition("/")[2])
    open_graph = tree.select_one('meta[property="og:type"]')
    og_type = open_graph.attr("content") if open_graph else None
    classes = set((body.attr("class") or "").split())
    parts = urlsplit(url)
    address = unquote(f"{parts.path}?{parts.query}" if parts.query else parts.path).lower()

    is_single = bool(classes & _SINGLE_CLASSES)
    says_listing = not is_single and bool(types & _LISTING_TYPES or classes & _LISTING_CLASSES)
    is_thread = not is_single and bool(types & _THREAD_TYPES or _THREAD_ADDRESS.search(f"{parts.netloc}{address}"))
    is_article = is_single or og_type == "article" or bool(types & _ARTICLE_TYPES)
    is_product = not is_article and (og_type == "product" or bool(types & _PRODUCT_TYPES))
    return Clues(
        is_article=is_article and not is_thread and not says_listing,
        is_item=is_thread or is_product,
        says_listing=says_listing,
        has_listing_address=bool(_LISTING_ADDRESS.search(address)),
    )


def is_listing(page: Outline, clues: Clues) -> bool:
    """Judge a page whose furniture is gone."""
    if clues.is_item and not clues.says_listing:
        return False
    teasers = [heading for heading in page.root.iter_elements(HEADINGS) if _leads_elsewhere(page, heading)]
    if clues.says_listing:  # a body's class, such as "category", may only tell where the page lies
        return bool(teasers) or len(links_in(page.root)) >= _MIN_LINKS or prose(page.root) <= _INTRO_SIZE
    return _is_teasers(page, clues, teasers) or _is_links(page, clues)


def _leads_elsewhere(page: Outline, heading: Element) -> bool:
    around = heading.closest("a")
    link = around or heading.select_one("a")
    if link is None or heading == page.title or not (around or is_links(heading)):
        return False
    return not page.url.endswith((link.attr("href") or "").partition("#")[0].removeprefix("./"))


def _is_teasers(page: Outline, clues: Clues, teasers: list[Element]) -> bool:
    """Whether it is excerpts or whole posts, each under a heading that links to its own page."""
    if not teasers:
        return False
    intro = _plain_text_before(teasers[0])
    if intro > _INTRO_SIZE:
        return False
    is_article = clues.is_article and page.title is not None
    if clues.has_listing_address and not (is_article and intro > _TITLE_SIZE):
        return True
    # Whole posts bring headings of their own, at lower levels.
    peers = [one for one in page.root.iter_elements(teasers[0].tag) if one != page.title and size(one)]
    is_series = len(teasers) >= _MIN_TEASERS and len(teasers) >= len(peers) * _MOST
    return is_series and not is_article and intro < len(page.root.text.encode()) * _INTRO_SHARE


def _plain_text_before(heading: Element) -> int:
    texts = heading.xpath("preceding::text()[ancestor::body][not(ancestor::a)]")
    return len(" ".join("".join(map(str, texts)).split()).encode()) if isinstance(texts, list) else 0


def _is_links(page: Outline, clues: Clues) -> bool:
    root = page.root
    links = links_in(root)
    if clues.has_listing_address and links and not prose(root):
        return True
    if clues.is_article or len(links) < _MIN_LINKS or size_of_links(links) <= size(root) * _MOST:
        return False
    # A page of forms to download is what a visitor searches for.
    return prose(root) <= _INTRO_SIZE and not any(map(leads_to_document, links))
