"""What a page says that it is: in its metadata, its body's classes and its address."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawler.extract.markup.tree import with_attribute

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


class Clues(NamedTuple):
    is_article: bool  # one piece of writing, so what surrounds its text is not its own
    is_thread: bool  # the replies are the content
    is_product: bool
    says_listing: bool
    has_listing_address: bool


def read_clues(tree: LexborHTMLParser, body: LexborNode, scripts: list[LexborNode], url: str) -> Clues:
    types: set[str] = set()
    for script in scripts:
        if script.attrs.get("type") == "application/ld+json":
            types.update(_SCHEMA_TYPE.findall(script.text_lexbor()))
    for node in with_attribute(body, "itemtype"):
        types.add((node.attrs.get("itemtype") or "").rpartition("/")[2])
    open_graph = tree.head.css_first('meta[property="og:type"]') if tree.head else None
    og_type = open_graph.attrs.get("content") if open_graph else None
    classes = set((body.attrs.get("class") or "").split())
    parts = urlsplit(url)
    address = unquote(f"{parts.path}?{parts.query}" if parts.query else parts.path).lower()

    is_single = bool(classes & _SINGLE_CLASSES)
    says_listing = not is_single and bool(types & _LISTING_TYPES or classes & _LISTING_CLASSES)
    is_thread = not is_single and bool(types & _THREAD_TYPES or _THREAD_ADDRESS.search(f"{parts.netloc}{address}"))
    is_article = is_single or og_type == "article" or bool(types & _ARTICLE_TYPES)
    return Clues(
        is_article=is_article and not is_thread and not says_listing,
        is_thread=is_thread,
        is_product=not is_article and (og_type == "product" or bool(types & _PRODUCT_TYPES)),
        says_listing=says_listing,
        has_listing_address=bool(_LISTING_ADDRESS.search(address)),
    )
