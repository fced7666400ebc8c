"""What a box's tag, role, id and classes say that it is."""

import re
from enum import IntEnum
from functools import lru_cache

from sitecrawler.extract.content.layout import Box


class Kind(IntEnum):
    """Of several names on one box, the highest counts."""

    UNKNOWN = 0
    CONTENT = 1  # a column or wrapper for the content
    BODY = 2  # an article's text
    HEADER = 3  # the site's, or an article's
    SUSPECT = 4  # has a furniture word in its name, as wrappers of the content also do ("sidebar-layout")
    COMMENTS = 5
    FURNITURE = 6
    MAIN = 7


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TAGS = dict.fromkeys(_words("nav footer dialog"), Kind.FURNITURE) | {
    "aside": Kind.FURNITURE,
    "select": Kind.FURNITURE,
    "main": Kind.MAIN,
    "header": Kind.HEADER,
}
_ROLES = dict.fromkeys(
    _words("navigation contentinfo complementary search dialog alertdialog menu menubar toolbar"), Kind.FURNITURE
) | {"main": Kind.MAIN, "banner": Kind.HEADER}

_FURNITURE = _words(
    "nav navi navbar navigation gnav gnavi snav lnav lnavi subnav topnav sidenav globalnav globalnavi localnav"
    " navheader navfooter menubar submenu sidemenu gmenu megamenu sidebar sidebars footer foot colophon copyright"
    " breadcrumb breadcrumbs crumbs pankuzu topicpath pagination pager paging pagenavi pagetop prevnext skip skiplink"
    " share sharing sharedaddy sharebar social sns related relatedposts recirculation recommended recommendations"
    " newsletter subscribe cookie cookies consent gdpr advert advertisement ad ads adsense sponsored respond"
    " commentform lastmod lastmodified catlinks printfooter noprint"
)
_SUSPECT = _words(
    "menu side widget widgets toolbar modal popup overlay promo signup login banner popular trending recent ranking"
    " tags meta byline author bio caption credit credits counter rail cta subscription follow prev next previous"
    " more filter filters facet facets dropdown tooltip search actions print tools language languages"
)
_COMMENTS = _words("comment comments commentlist disqus trackback trackbacks")
_HEADER = _words("header masthead head topbar")
_CONTENT = _words("main content contents maincontent honbun")
_ARTICLE = _words("article entry post story blog news")
_TEXT = _words("body content text")
# Words that say where a thing is or how it is built, and not what it is.
_FILLER = _words(
    "site page global local main primary secondary left right top bottom inner outer wrap wrapper container area box"
    " block bar list links link buttons button icons section column col l p c js is post posts entry article articles"
    " blog notice form the stories"
)
# A class that begins so tells of a state ("has-sidebar") or a subject ("tag-cookies"). Styles do too ("text-side").
_MODIFIERS = _words("has no with without not show hide is enable disable tag category format type")

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MAX_NAMES = 300  # letters. Beyond that a class attribute is a style sheet, and would swell the cache


def kind_of(box: Box) -> Kind:
    attributes = box.node.attributes
    kind = _TAGS.get(box.tag, Kind.UNKNOWN)
    if not attributes:
        return kind
    if role := attributes.get("role"):
        kind = max(kind, _ROLES.get(role, Kind.UNKNOWN))
    if attributes.get("itemprop") == "articleBody":
        return Kind.BODY
    if classes := attributes.get("class"):
        kind = max(kind, _kind_of_names(classes[:_MAX_NAMES]))
    if (name := attributes.get("id")) and not _is_named_after_heading(box, name):
        kind = max(kind, _kind_of_names(name[:_MAX_NAMES]))
    return kind


def _is_named_after_heading(box: Box, name: str) -> bool:
    """A manual's section on cookies has the id "cookies"."""
    if box.tag not in ("div", "section", "ul", "table", "td", "form", "p"):
        return True
    classes = box.node.attributes.get("class") or ""
    return (box.tag == "section" and not classes) or classes.startswith(("sect", "refsect", "refentry", "chapter"))


@lru_cache(maxsize=4096)
def _kind_of_names(names: str) -> Kind:
    return max(map(_kind_of_name, names.split()), default=Kind.UNKNOWN)


@lru_cache(maxsize=4096)
def _kind_of_name(name: str) -> Kind:
    if ":" in name or "[" in name:  # a style, as Tailwind writes them
        return Kind.UNKNOWN
    ordered = [word.lower() for word in _WORD.findall(name)]
    words = set(ordered)
    if words & _MODIFIERS:
        return Kind.UNKNOWN
    if words & _FURNITURE:
        return Kind.FURNITURE if words - _FILLER <= _FURNITURE else Kind.SUSPECT
    if words & _COMMENTS:
        return Kind.COMMENTS
    if words & _SUSPECT:
        return Kind.SUSPECT
    if words & _HEADER:
        return Kind.HEADER if words - _FILLER <= _HEADER else Kind.UNKNOWN
    if words & _ARTICLE and words & _TEXT and words - _FILLER <= _ARTICLE | _TEXT:
        return Kind.BODY
    if words & _CONTENT and words - _FILLER <= _CONTENT:
        return Kind.CONTENT
    return Kind.UNKNOWN
