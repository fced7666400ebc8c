"""What a box's tag, role, id and classes say that it is."""

import re
from enum import IntEnum
from functools import lru_cache

from sitecrawler.extract.content.layout import HEADING_TAGS, Box


class Kind(IntEnum):
    """Of several names on one box, the highest counts."""

    UNKNOWN = 0
    PART = 1  # a section, or a column for the content
    BODY = 2  # an article's text
    MEDIA = 3  # a gallery, player or caption
    HEADER = 4  # the site's, or an article's
    MENU = 5  # furniture if it is made of links. A restaurant's is not
    REVIEWS = 6
    SUSPECT = 7  # has a furniture word in its name, as wrappers of the content also do ("sidebar-layout")
    COMMENTS = 8
    FURNITURE = 9
    MAIN = 10


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TAGS = {
    **dict.fromkeys(_words("nav aside footer dialog"), Kind.FURNITURE),
    **dict.fromkeys(_words("section article"), Kind.PART),
    "header": Kind.HEADER,
    "main": Kind.MAIN,
}
_ROLES = {
    **dict.fromkeys(_words("navigation contentinfo complementary search dialog alertdialog"), Kind.FURNITURE),
    **dict.fromkeys(_words("menu menubar toolbar"), Kind.FURNITURE),
    "banner": Kind.HEADER,
    "main": Kind.MAIN,
}

_FURNITURE = _words(
    "nav navi navbar navigation gnav gnavi snav lnav lnavi subnav topnav sidenav globalnav globalnavi localnav"
    " navheader navfooter menubar submenu sidemenu gmenu megamenu sidebar sidebars footer foot colophon copyright"
    " breadcrumb breadcrumbs crumbs pankuzu topicpath pagination pager paging pagenavi pagetop prevnext skip skiplink"
    " share sharing sharedaddy sharebar social sns related relatedposts recirculation recommended recommendations"
    " newsletter subscribe cookie cookies consent gdpr advert advertisement ad ads adsense sponsored respond"
    " commentform lastmod lastmodified catlinks printfooter linenumbers linenos"
)
_SUSPECT = _words(
    "toolbar modal popup promo signup login popular trending meta byline author bio counter rail calendar noprint"
    " filters facet facets tooltip signature reactions similar credit"
)
_MENU = _words(
    "menu side widget widgets banner recent latest ranking tags terms cta follow prev next previous more filter"
    " dropdown search actions print tools language languages"
)
_COMMENTS = _words("comment comments commentlist disqus trackback trackbacks")
_MEDIA = _words("caption gallery slideshow carousel video player")
_HEADER = _words("header masthead head topbar")
_PART = _words("main content contents maincontent honbun section sect refsect chapter toc footnote footnotes")
_ARTICLE = _words("article entry post story blog news")
_TEXT = _words("body content text")
# Words that say where a thing is or how it is built, and not what it is.
_FILLER = _words(
    "site page global local main primary secondary left right top bottom inner outer wrap wrapper container area box"
    " block bar list links link buttons button icons section column col l p c js wp post posts entry article articles"
    " blog notice form the stories products"
)
# A name with one of these tells of a state ("has-sidebar") or a subject ("tag-cookies").
_MODIFIERS = _words("has no with without not show hide is enable disable tag category format type result results")
# Also what a section of a site's terms may be about.
_SUBJECTS = _words("cookie cookies copyright consent gdpr social sns share sharing ad ads adsense advertisement")
# Their footers hold a price or a footnote.
_COMPONENTS = _words("table plan price pricing")
_THINGS = _words("event events recipe product job course property price payment")
_NOTE = re.compile(r"note|tip\b|warning|caution|danger|callout|admonition|topic")
_SECTION_CLASSES = ("sect", "refsect", "refentry", "chapter")
_LAYOUT_TAGS = _words("div section ul table td form p header aside")

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MAX_LETTERS = 300  # of a class attribute or id, so that the caches stay small
_CACHED_NAMES = 4096  # a site uses the same few hundred on every page


def kind_of(box: Box) -> Kind:
    attributes = box.node.attributes
    if not attributes:
        return _TAGS.get(box.tag, Kind.UNKNOWN)
    classes, name = (attributes.get("class") or "")[:_MAX_LETTERS], attributes.get("id")
    if attributes.get("itemprop") == "articleBody":
        return Kind.BODY
    if classes in _SUBJECTS and _is_titled_text(box):
        classes = ""
    kind = _kind_of_markup(box.tag, classes, (attributes.get("role") or "")[:_MAX_LETTERS])
    if name and not _is_named_after_heading(box, classes) and not (name in _SUBJECTS and _is_titled_text(box)):
        return max(kind, _kind_of_name(name[:_MAX_LETTERS]))
    return kind


def is_about_author(box: Box) -> bool:
    return "author" in f"{box.node.attrs.get('class')} {box.node.id}".lower()


def is_about_subject(box: Box) -> bool:
    """An event's or a product's "meta" is its date or its size, while a post's is its byline."""
    names = f"{box.node.attrs.get('class')} {box.node.id}"[:_MAX_LETTERS]
    return not _THINGS.isdisjoint(word.lower() for word in _WORD.findall(names))


def _is_named_after_heading(box: Box, classes: str) -> bool:
    """A manual's section on navigation has the id "navigation"."""
    if box.tag == "section" and not classes:
        return box.children != [] and box.children[0].tag in HEADING_TAGS
    return box.tag not in _LAYOUT_TAGS or classes.startswith(_SECTION_CLASSES)


def _is_titled_text(box: Box) -> bool:
    """A heading and paragraphs on cookies, as opposed to a cookie notice with its buttons."""
    tags = [child.tag for child in box.children]
    return len(tags) > 1 and tags[0] in HEADING_TAGS and set(tags[1:]) == {"p"}


@lru_cache(maxsize=_CACHED_NAMES)
def _kind_of_markup(tag: str, classes: str, role: str) -> Kind:
    names = classes.split()
    if "hentry" in names:  # a post, whose other classes are its subjects and author
        return Kind.PART
    if tag == "aside" and _NOTE.search(f"{classes} {role}"):
        return Kind.UNKNOWN
    return max(_TAGS.get(tag, Kind.UNKNOWN), _ROLES.get(role, Kind.UNKNOWN), *map(_kind_of_name, names))


@lru_cache(maxsize=_CACHED_NAMES)
def _kind_of_name(name: str) -> Kind:
    words = {word.lower() for word in _WORD.findall(name)}
    if words & _MODIFIERS or ":" in name or "[" in name:  # the last two are styles, as Tailwind writes them
        return Kind.UNKNOWN
    telling = words - _FILLER
    if "footer" in words and words & _COMPONENTS:
        return Kind.UNKNOWN
    if name.lower().startswith("footer") or (words & _COMMENTS and "form" in words):
        return Kind.FURNITURE
    if words & _FURNITURE:
        return Kind.FURNITURE if telling <= _FURNITURE else Kind.SUSPECT
    if words & _COMMENTS:
        return Kind.COMMENTS
    if words & _SUSPECT:
        return Kind.SUSPECT
    if "reviews" in words:
        return Kind.REVIEWS
    if words & _MENU:
        return Kind.MENU
    if words & _MEDIA:
        return Kind.MEDIA
    if words & _HEADER and telling <= _HEADER:
        return Kind.HEADER
    if words & _ARTICLE and words & _TEXT and telling <= _ARTICLE | _TEXT:
        return Kind.BODY
    if words & _PART and telling <= _PART:
        return Kind.PART
    return Kind.UNKNOWN
