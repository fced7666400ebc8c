"""Which of the dates in a page's body is the page's own."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawler.extract.dates.formats import parse_stated_date
from sitecrawler.extract.links import Resolver
from sitecrawler.units import DAY
from sitecrawler.urls import MAX_URL_LENGTH

# These bound the work on any page.
_MAX_DATES, _MAX_ANCESTORS, _MAX_NODES = 100, 40, 150
_MAX_BYLINE = 80  # letters beside the date; more is prose
_LABEL = 24  # letters before the date that may say what it is

_OTHERS_NAME = re.compile(
    r"(?<![a-z])(?<!has-)(?<!no-)(?<!with-)(?<!tag-)(?<!category-)(?:comments?|commentlist|repl(?:y|ies)|reviews?"
    r"|side(?:bar)?|related|recent|latest|popular|recommend\w*|ranking|v?events?|calendar|schedule|tweet)(?![a-z])"
)
_OTHERS_TYPE = re.compile(r"(?:Comment|Answer|Review|Event|Object|Book|Movie|Product|ListItem)\Z")
_NOT_PUBLISHED = re.compile(
    r"updat|modif|edited|revis|review|expir|deadline|\bdue\b|\b(?:dt-?)?(?:start|end)(?:s|date)?\b|until|when:|event"
    r"|joined|born|birth|founded|today|開始|終了|設立|生年|更新|改訂|改定|修正|開催|日時|日程|期間|期限|締切|締め切り|発売"
)
_PUBLISHED = re.compile(r"publish|pubdate|posted|written|created|公開|投稿|掲載|配信|作成")
_DATE_LABEL = re.compile(r"^(?:date|日付)\W*$|発表|発行|登録")
_SENTENCE = re.compile(r"[。!?！？]|(?:\w{3}|\s|^)\.(?:\s|$)")
_HEADINGS = {"h1", "h2", "h3", "h4"}
_ROWS = {"li", "tr", "dl"}
_INLINE = {"a", "span", "b", "i", "em", "strong", "small"}


def own_date(tree: LexborHTMLParser, nodes: list[LexborNode], urls: tuple[str, ...], are_marked: bool) -> float | None:
    """`are_marked` if microdata or hAtom calls each a date of publication, rather than just a <time>."""
    if not nodes:
        return None
    page = _Page(tree, urls)
    dates = []
    for node in nodes[:_MAX_DATES]:
        moment = parse_stated_date(_value(node, are_marked))
        if moment and (are_marked or _may_be_publication(node)) and (distance := page.distance(node)) is not None:
            dates.append((distance, moment))
    if not dates:
        return None
    # The date nearest to the headline, unless others are as near, as on a listing.
    least = min(distance for distance, _ in dates)
    nearest = [moment for distance, moment in dates if distance == least]
    is_one_day = max(nearest) - min(nearest) < DAY and len(nearest) <= 2  # a page may show its date twice
    return nearest[0] if is_one_day or (len(set(nearest)) == 1 and are_marked) else None


class _Page:
    def __init__(self, tree: LexborHTMLParser, urls: tuple[str, ...]) -> None:
        self._resolver = Resolver(urls[0])
        self._urls = {url.rstrip("/") for url in urls}
        self._around_headline: dict[int, int] = {}  # how many steps above the headline each of its ancestors is
        # An h1 that links elsewhere is the site's logo, or an entry's title.
        headlines = [heading for heading in tree.tags("h1")[:10] if not self._links_elsewhere(heading)]
        in_content = [h1 for h1 in headlines if any(up.tag in ("article", "main") for up in _ancestors(h1))]
        for headline in (in_content or headlines)[:1]:
            self._around_headline = {node.mem_id: steps for steps, node in enumerate(_ancestors(headline))}

    def distance(self, date: LexborNode) -> int | None:
        """From the headline, or None if the date lies in something that is not the page's own."""
        in_margin = False
        for node in (date, *_ancestors(date)):
            tag = node.tag
            if tag in ("body", "html") or node.mem_id in self._around_headline:
                is_sites_margin = in_margin and tag not in ("article", "main")
                return None if is_sites_margin else self._around_headline.get(node.mem_id, _MAX_ANCESTORS)
            in_margin = tag == "footer" or self._is_sites_header(node) or (in_margin and tag not in ("article", "main"))
            if _is_anothers(node) or self._is_entry(node):
                return None
        return _MAX_ANCESTORS

    def _is_sites_header(self, node: LexborNode) -> bool:
        """One at the top of the body, apart from the headline. Its date is today's."""
        parent = node.parent
        return node.tag == "header" and bool(self._around_headline) and parent is not None and parent.tag == "body"

    def _is_entry(self, node: LexborNode) -> bool:
        """A teaser of some other page."""
        if node.tag == "a":
            return self._links_elsewhere(node) and len(_text(node)) > 2 * _LABEL
        if node.tag in _ROWS:
            return self._links_elsewhere(node) and not _PUBLISHED.search(_text(node))
        heading = next((inner for inner in _inside(node) if inner.tag in _HEADINGS), None)
        return heading is not None and self._links_elsewhere(heading)

    def _links_elsewhere(self, node: LexborNode) -> bool:
        link = next((inner for inner in _inside(node) if inner.tag == "a"), node.parent)
        href = link.attributes.get("href") if link else None
        target = self._resolver.web_url((href or "")[:MAX_URL_LENGTH].partition("#")[0])
        return target is not None and target.rstrip("/") not in self._urls


def _value(node: LexborNode, is_marked: bool) -> str:
    attributes = node.attributes
    value = attributes.get("datetime") or attributes.get("content")
    if is_marked and not value and node.tag == "abbr":  # hAtom's way
        value = attributes.get("title")
    return value or (_text(node) if is_marked or node.tag == "time" else "")


def _names(node: LexborNode) -> str:
    attributes = node.attributes
    return " ".join((attributes.get(name) or "")[:300] for name in ("class", "id", "itemprop")).lower()


def _is_anothers(node: LexborNode) -> bool:
    if node.tag in ("aside", "nav", "blockquote", "del", "ins") or _OTHERS_NAME.search(_names(node)):
        return True
    attributes = node.attributes
    item_type = (attributes.get("itemtype") or "")[-_LABEL:]
    return attributes.get("role") == "complementary" or bool(_OTHERS_TYPE.search(item_type))


def _may_be_publication(time: LexborNode) -> bool:
    """Judges a <time> by its names, then by the words around it."""
    if "pubdate" in time.attributes:
        return True
    line = time.parent or time
    for wrapper in islice(_ancestors(time), 3):
        line = wrapper
        if wrapper.tag not in _INLINE:
            break
    own = _text(time)
    for clue in (_names(time), own, _label(time), _names(time.parent or time), _names(line)):
        if _PUBLISHED.search(clue):
            return True
        if _NOT_PUBLISHED.search(clue):
            return False
    if line.tag in ("td", "dd") and _label(time) and not _DATE_LABEL.search(_label(time)):
        return False  # a fact about the page's subject
    if line.tag not in ("p", "li", "td", "dd"):
        return True
    beside = _text(line).replace(own, "", 1)
    return len(beside) <= _MAX_BYLINE and not _SENTENCE.search(beside)


def _label(time: LexborNode) -> str:
    """The few words just before it, such as "Updated:" or the term of a definition list."""
    for node in (time, *islice(_ancestors(time), 2)):
        before = node.prev
        for _ in range(4):
            if before is None:
                break
            if before.tag in _HEADINGS or any(inner.tag == "time" for inner in _inside(before)):
                return ""
            if words := _text(before):
                return words[-_LABEL:] if before.is_text_node or len(words) <= _LABEL else ""
            before = before.prev
    return ""


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    for _ in range(_MAX_ANCESTORS):
        if parent is None:
            return
        yield parent
        parent = parent.parent


def _inside(node: LexborNode) -> Iterator[LexborNode]:
    return islice(node.traverse(), _MAX_NODES)


def _text(node: LexborNode) -> str:
    texts = ((inner.text_content or "")[:300] for inner in islice(node.traverse(include_text=True), _MAX_NODES))
    return " ".join("".join(texts).lower().split())
