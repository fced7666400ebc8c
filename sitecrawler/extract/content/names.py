"""What a box's tag, role, id and classes say that it is. A name is only a claim: furniture.py checks it."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from turbohtml import Element


class Kind(IntEnum):
    """Of several names on one box, the highest counts."""

    UNKNOWN = 0
    PART = 1  # of the content: a section, or a column for it
    REPLIES = 2  # comments, reviews or answers
    SIDE = 3  # perhaps a list of links beside the content
    RELATED = 4  # perhaps teasers of other pages
    HEADER = 5
    FOOTER = 6
    MENU = 7  # navigation, buttons for sharing, advertisements or a counter
    COMMENT_FORM = 8
    COOKIES = 9
    DIALOG = 10  # its tag or role says so
    NAV = 11  # likewise


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TAGS = {"nav": Kind.NAV, "aside": Kind.RELATED, "header": Kind.HEADER, "footer": Kind.FOOTER}
_ROLES = {
    **dict.fromkeys(_words("navigation search menu menubar toolbar"), Kind.NAV),
    **dict.fromkeys(_words("dialog alertdialog"), Kind.DIALOG),
    "complementary": Kind.RELATED,
    "banner": Kind.HEADER,
    "contentinfo": Kind.FOOTER,
}
_LANDMARKS = tuple(_TAGS)
_BOXES = ("div", "ul", "ol", "dl", "p", "section", "table")

_COOKIES = _words("cookie cookies cookiebar consent gdpr cmp onetrust modal popup")
_MENU = _words(
    "nav navi navbar navigation gnav gnavi snav lnav lnavi subnav topnav sidenav globalnav globalnavi localnav"
    " navheader navfooter menubar submenu sidemenu gmenu megamenu breadcrumb breadcrumbs crumbs pankuzu topicpath"
    " pagination pager paging pagenavi pagetop prevnext skip skiplink share sharing sharedaddy sharebar social sns"
    " advert advertisement ad ads adsense lastmod lastmodified catlinks printfooter counter toolbar copyright"
)
_RELATED = _words(
    "sidebar sidebars side related relatedposts recirculation recommended recommendations recommend popular trending"
    " recent latest ranking similar rail sponsored"
)
_SIDE = _words(
    "menu widget widgets banner tags terms cta follow prev next previous more filter filters facet facets"
    " refinement refinements dropdown search actions print tools language languages calendar noprint promo login"
    " newsletter subscribe categories archives contextual"
)
_REPLIES = _words("comment comments commentlist reply replies review reviews answer answers journal trackback")
_PART = _words("main primary content contents maincontent honbun toc footnotes")
_SECTION = _words("section sect refsect chapter")
_HEADER = _words("header masthead head topbar tagline slogan")
_FOOTER = _words("footer foot colophon")
_COMMENT_FORM = _words("respond commentform")
_TELLING = _COOKIES | _MENU | _RELATED | _SIDE | _REPLIES | _PART | _SECTION | _HEADER | _FOOTER | _COMMENT_FORM
# Words that say where a thing is or how it is built, and not what it is.
_FILLER = _words(
    "site page global local main primary secondary left right top bottom inner outer wrap wrapper container area box"
    " block bar list links link buttons button icons section column col l p c js wp the"
)
_OF_A_POST = _words("post posts entry article articles blog")
# A name with one of these tells of a state ("has-sidebar") or a subject ("tag-cookies").
_MODIFIERS = _words("has no with without not show hide is enable disable tag category format type result results")
_NOTE = re.compile(r"note|tip\b|warning|caution|danger|callout|admonition|topic")
_SECTION_CLASSES = ("sect", "refsect", "refentry", "chapter")  # a manual's section on navigation has that id

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MAX_LETTERS = 300  # of a class attribute or id, so that the caches stay small
_CACHED_NAMES = 8192  # a site uses the same few hundred on every page


def named_boxes(root: Element) -> Iterator[tuple[Element, Kind]]:
    """Yield the boxes whose names say anything. The landmarks come first, since dropping them spares most others."""
    for tags in (_LANDMARKS, _BOXES):
        yield from [(box, kind) for box in root.iter_elements(tags) if (kind := kind_of(box))]


def kind_of(box: Element) -> Kind:
    classes, id, role = box.attr("class") or "", box.attr("id") or "", box.attr("role") or ""
    if len(classes) + len(id) + len(role) > _MAX_LETTERS:
        classes, id, role = classes[:_MAX_LETTERS], id[:_MAX_LETTERS], role[:_MAX_LETTERS]
    return _kind_of_markup(box.tag, classes, id, role)


@lru_cache(maxsize=_CACHED_NAMES)
def _kind_of_markup(tag: str, classes: str, id: str, role: str) -> Kind:
    if "hentry" in classes.split():  # a post, whose other classes are its subjects and author
        return Kind.UNKNOWN
    if tag == "aside" and _NOTE.search(f"{classes} {role}"):
        return Kind.UNKNOWN
    if classes.startswith(_SECTION_CLASSES) or (tag == "section" and not classes):
        id = ""
    by_markup = _TAGS.get(tag, Kind.UNKNOWN), _ROLES.get(role, Kind.UNKNOWN)
    return max(*by_markup, *map(_kind_of_name, [*classes.split(), id]))


@lru_cache(maxsize=_CACHED_NAMES)
def _kind_of_name(name: str) -> Kind:
    words = set(map(str.lower, _WORD.findall(name)))
    if words.isdisjoint(_TELLING):
        return Kind.UNKNOWN
    if words & _MODIFIERS or ":" in name or "[" in name:  # the last two are styles, as Tailwind writes them
        return Kind.UNKNOWN
    telling = words - _FILLER
    if words & _COOKIES:
        return Kind.COOKIES
    if words & _COMMENT_FORM or (words & _REPLIES and "form" in words):
        return Kind.COMMENT_FORM
    if words & _MENU and telling <= _MENU | _RELATED | _SIDE | _OF_A_POST | _HEADER | _FOOTER:
        return Kind.MENU
    if "note" in words or "notes" in words:  # even in a "footer"
        return Kind.PART
    if "reviews" in words:  # even the "recent" ones are of this page's product
        return Kind.REPLIES
    if words & _FOOTER and (telling <= _FOOTER or name.lower().startswith("footer")):
        return Kind.FOOTER
    if words & _HEADER and telling <= _HEADER:
        return Kind.HEADER
    if words & _RELATED:
        return Kind.RELATED
    if words & (_MENU | _SIDE) or (words & _FOOTER and words & _OF_A_POST):
        return Kind.SIDE
    if words & _REPLIES:
        return Kind.REPLIES
    return Kind.PART if words & _SECTION or (words & _PART and telling <= _PART | _OF_A_POST) else Kind.UNKNOWN
