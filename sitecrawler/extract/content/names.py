"""What a box's tag, role, id and classes say that it is. A name is only a claim: furniture.py checks it."""

import re
from enum import IntEnum
from functools import lru_cache

from turbohtml import Element


class Kind(IntEnum):
    """Of several names on one box, the highest counts."""

    UNKNOWN = 0
    REPLIES = 1  # comments, reviews or answers
    SIDE = 2  # perhaps a list of links beside the content
    RELATED = 3  # perhaps teasers of other pages
    HEADER = 4
    FOOTER = 5
    MENU = 6  # navigation, buttons for sharing, advertisements or a counter
    COMMENT_FORM = 7
    COOKIES = 8
    NAV = 9  # its tag or role says so


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TAGS = {"nav": Kind.NAV, "aside": Kind.RELATED, "header": Kind.HEADER, "footer": Kind.FOOTER}
_ROLES = {
    **dict.fromkeys(_words("navigation search menu menubar toolbar"), Kind.NAV),
    **dict.fromkeys(_words("dialog alertdialog"), Kind.COOKIES),
    "complementary": Kind.RELATED,
    "banner": Kind.HEADER,
    "contentinfo": Kind.FOOTER,
}
_NAMED = f"{', '.join(_TAGS)}, [class], [id], [role]"
# A name on one of these is that of a column, a term or a line of code.
_NEVER = _words("h1 h2 h3 h4 h5 h6 pre code dt th td summary main")
_LAYOUT = _words("div section ul table p header footer aside nav")  # on another tag, an id is a link's target

_COOKIES = _words("cookie cookies cookiebar consent gdpr cmp")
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
    "menu widget widgets banner tags terms cta follow prev next previous more filter filters facet facets dropdown"
    " search actions print tools language languages calendar noprint promo login modal popup newsletter subscribe"
    " categories archives contextual"
)
_REPLIES = _words("comment comments commentlist reply replies review reviews answer answers journal trackback")
_HEADER = _words("header masthead head topbar")
_FOOTER = _words("footer foot colophon")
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


def named_boxes(root: Element) -> list[tuple[Element, Kind]]:
    """List the boxes whose names say anything, in document order."""
    return [(box, kind) for box in root.select(_NAMED) if (kind := kind_of(box))]


def kind_of(box: Element) -> Kind:
    tag = box.tag
    if tag in _NEVER:
        return Kind.UNKNOWN
    id = box.attr("id", "") if tag in _LAYOUT else ""
    names = f"{box.attr('class', '')}\0{id}\0{box.attr('role', '')}"
    return _kind_of_markup(tag, names if len(names) < _MAX_LETTERS else f"{names[:_MAX_LETTERS]}\0\0")


@lru_cache(maxsize=_CACHED_NAMES)
def _kind_of_markup(tag: str, names: str) -> Kind:
    classes, id, role = names.split("\0")[:3]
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
    words = {word.lower() for word in _WORD.findall(name)}
    if words & _MODIFIERS or ":" in name or "[" in name:  # the last two are styles, as Tailwind writes them
        return Kind.UNKNOWN
    telling = words - _FILLER
    if words & _COOKIES:
        return Kind.COOKIES
    if words & {"respond", "commentform"} or (words & _REPLIES and "form" in words):
        return Kind.COMMENT_FORM
    if words & _MENU and telling <= _MENU | _RELATED | _SIDE | _OF_A_POST | _HEADER | _FOOTER:
        return Kind.MENU
    if words & _FOOTER and (telling <= _FOOTER or name.lower().startswith("footer")):
        return Kind.FOOTER
    if words & _HEADER and telling <= _HEADER:
        return Kind.HEADER
    if words & _RELATED:
        return Kind.RELATED
    if words & (_MENU | _SIDE) or (words & _FOOTER and words & _OF_A_POST):
        return Kind.SIDE
    return Kind.REPLIES if words & _REPLIES else Kind.UNKNOWN
