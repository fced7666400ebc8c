"""Which of the dates in a page's body is the page's own."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from turbohtml import Document, Element, Node, Text

from sitecrawler import clock
from sitecrawler.extract.dates.formats import DATE, moment_of, parse_stated_date, plain
from sitecrawler.extract.dates.lines import LABEL_STARTS, PROSE, Claim, claim, line_of, names_of, text_of
from sitecrawler.units import DAY, HOUR
from sitecrawler.urls import MAX_URL_LENGTH, resolve

_MAX_DATES, _MAX_ANCESTORS = 30, 30  # these bound the work on any page
_MARKED = "[itemprop~=datePublished i], [property$=datePublished], .published, .dt-published"
_NAMED = "time, [class*=date i], [class*=publish i], [itemprop~=datePublished i], [property$=datePublished]"
_UNREAD = "script, style, template, noscript, svg, select, textarea, pre, code, samp, kbd, tt, figcaption"
_OTHERS = "aside, nav, blockquote, del, ins, [role=complementary]"
_SITES_HEADER = ":is(header, #header, .header, [role=banner]):not(article *, main *)"
_OTHERS_NAME = re.compile(
    r"\b(?<!has )(?<!no )(?<!with )(?<!tag )(?<!category )(?:comments?|commentlist|repl(?:y|ies)|answer|reviews?"
    r"|side(?:bar)?|related|recent|latest|popular|recommend\w*|ranking|v?events?|calendar|schedule|tweet)\b"
)
_OTHERS_TYPE = re.compile(r"(?:Comment|Answer|Review|Event|Object|Book|Movie|Product|ListItem)\Z")
_EVENT = re.compile(r"(?<![a-z])(?:events?|calendar|schedule|agenda|termine?|veranstaltung(?:en)?)(?![a-z])")
_YEAR = re.compile(r"(?:19|20|２０)\d\d|令和|平成")


def is_recent(moment: float) -> bool:
    """Whether the day is not yet over everywhere."""
    return moment > clock.now() - 36 * HOUR


def shown_date(tree: Document, urls: tuple[str, ...]) -> float:
    """Returns the best claimed date that is nearest to the headline, or 0 if others are as good, as on a listing."""
    page = _Page(tree, urls)
    named = tree.select(_NAMED)[: 10 * _MAX_DATES]
    if moment := page.best([node for node in named if node.matches(_MARKED)]):
        return moment
    nodes: list[Node] = [node for node in named if node.tag == "time"][:_MAX_DATES]
    if page.headline:
        nodes += _with_year(page.headline.following, 600)
        nodes += _with_year(page.headline.preceding, 100)
    nodes += _behind_labels(tree)
    return page.best([*nodes, *(node for node in named if node.tag != "time")])


def _texts(nodes: Iterable[Node], most: int) -> Iterator[Text]:
    return (node for node in islice(nodes, most) if isinstance(node, Text) and not node.data.isspace())


def _with_year(nodes: Iterable[Node], letters: int) -> Iterator[Text]:
    """Yields the texts that hold a year, among so many letters."""
    for node in _texts(nodes, 250):
        if letters > 0 and isinstance(node.parent, Element) and node.parent.tag not in ("script", "style"):
            letters -= len(text := node.data.strip())
            if _YEAR.search(text, 0, 2 * PROSE):
                yield node
        elif letters <= 0:
            return


def _behind_labels(tree: Document) -> Iterator[Node]:
    text = tree.text
    for start, with_number in LABEL_STARTS.items():
        if start in text and with_number.search(text):  # far cheaper than to visit each text
            for node in islice(tree.xpath_iter("//text()[contains(., $start)]", start=start), _MAX_DATES):
                if isinstance(node, Node):
                    yield from islice(_with_year([node, *islice(node.following, 12)], 60), 1)


class _Page:
    def __init__(self, tree: Document, urls: tuple[str, ...]) -> None:
        self._urls = urls
        self.headline = self._headline(tree)
        around = islice(self.headline.ancestors, _MAX_ANCESTORS) if self.headline else ()
        self._steps: dict[Node, int] = {node: steps for steps, node in enumerate(around)}

    def _headline(self, tree: Document) -> Element | None:
        """The heading that makes up the most of the title, or else the first h1 of the content."""
        title = text_of(tree.find("title"))
        best, best_rank = None, (0, False)
        for heading in tree.select("h1")[:10] + tree.select("h2, h3")[:20]:
            text = " ".join(heading.text[:300].lower().split())
            is_title = text in title and (heading.tag == "h1" or title.startswith(text))
            if is_title or heading.tag == "h1":
                rank = (1 + is_title * len(text), bool(heading.closest("article, main")))
                if rank > best_rank and not self._links_elsewhere(heading):
                    best, best_rank = heading, rank
        return best

    def best(self, nodes: list[Node]) -> float:
        dates = {line_of(node) if node.__class__ is Text else node: node for node in nodes}
        judged = [(date, node) for node in islice(dates.values(), 2 * _MAX_DATES) if (date := self._judge(node))]
        if not judged:
            return 0
        (rank, moment), first = min(judged, key=lambda pair: pair[0][0])
        rivals = [date for date, _ in judged] + [date for twin in self._twins(first) if (date := self._judge(twin))]
        return moment if all(abs(other - moment) < DAY for its_rank, other in rivals if its_rank == rank) else 0

    def _twins(self, node: Node) -> list[Element]:
        """The elements in the same place in other entries, however far down the page they are."""
        element = node.closest("*") if isinstance(node, Element) else node.parent
        path = []
        for up in (element, *islice(node.ancestors, node is not element and 1, _MAX_ANCESTORS)):
            if isinstance(up, Element) and up not in self._steps and up.tag != "body":
                path.append(up.tag if up.tag.isalnum() else "*")
            elif up and path and isinstance(element, Element):
                twins = up.select(" > ".join([":scope", *reversed(path)]))[: 10 * _MAX_DATES]
                return [twin for twin in twins if twin.attr("class") == element.attr("class")][:_MAX_DATES]
        return []

    def _judge(self, node: Node) -> tuple[tuple[int, int], float] | None:
        """Returns a date's rank, the lower the better, and its time, which is 0 if it can't be read."""
        element = node if isinstance(node, Element) else node.parent
        if not isinstance(element, Element):
            return None
        is_marked = node is element and element.matches(_MARKED)
        is_written = not is_marked and element.tag != "time"
        if is_written:
            line = text_of(line_of(node))
            own = text_of(node)
            found = DATE.search(own) if _YEAR.search(own) else False
            if found is None:
                found = DATE.search(line)
            if not found or element.closest(_UNREAD) or (node is element and element.select_one("time")):
                return None
            moment, shown = moment_of(found), found[0]
        else:
            shown = text_of(element)
            stated = element.attr("datetime") or element.attr("content") or ""
            moment = (
                parse_stated_date(stated) or parse_stated_date(element.attr("title") or "") or parse_stated_date(shown)
            )
            if not moment:
                return None
        said = Claim.MARKED if is_marked else claim(node, element, shown)
        if said is None or (distance := self._distance(element, said)) is None:
            return None
        if said is Claim.BARE and not self._is_byline(element, moment, is_written):
            return None
        return (said, distance), moment

    def _is_byline(self, date: Element, moment: float, is_written: bool) -> bool:
        """Whether a date without a label is placed as a byline is, and not as a clock or a calendar's day."""
        if is_recent(moment):
            after = islice(self.headline.following, 250) if self.headline else ()
            is_placed = date.closest("article") or date in after
            if not is_placed or date.closest(_SITES_HEADER) or moment > clock.now() + 14 * HOUR:
                return False
        if not is_written:
            return True
        if not self.headline or date.closest("h1, h2, h3") == self.headline or _EVENT.search(self._urls[0].lower()):
            return False
        prose = (
            text.parent for text in _texts(self.headline.following, 2000) if len(text.data.strip().encode()) > PROSE
        )
        return any(parent and not parent.closest(f"footer, {_UNREAD}, {_OTHERS}") for parent in prose)

    def _distance(self, date: Element, said: Claim) -> int | None:
        """From the headline, or None if the date lies in something that is not the page's own."""
        in_margin = False
        for node in (date, *islice(date.ancestors, _MAX_ANCESTORS)):
            if not isinstance(node, Element) or node.tag == "body" or node in self._steps:
                is_sites = in_margin and not node.closest("article, main")
                return None if is_sites else self._steps.get(node, _MAX_ANCESTORS)
            is_top = node.tag == "header" and bool(self.headline) and node.matches("body > *")
            in_margin = is_top or node.tag == "footer" or (in_margin and node.tag not in ("article", "main"))
            if node.matches(_OTHERS) or _OTHERS_NAME.search(names_of(node)) or self._is_entry(node, said):
                return None
            if _OTHERS_TYPE.search((node.attr("itemtype") or "")[-20:]):
                return None
        return _MAX_ANCESTORS

    def _is_entry(self, node: Element, said: Claim) -> bool:
        """Whether it is a teaser of some other page."""
        if node.tag == "a":
            return len(text_of(node)) > 48 and self._links_elsewhere(node)
        if node.tag in ("li", "tr", "dl") and said is Claim.BARE:
            return self._links_elsewhere(node)
        heading = node.select_one("h1, h2, h3, h4")
        return heading is not None and self._links_elsewhere(heading, "/")

    def _links_elsewhere(self, node: Element, *home: str) -> bool:
        link = node.closest("a") or node.find("a")
        href = (link.attr("href") or "")[:MAX_URL_LENGTH].partition("#")[0] if link else ""
        target = resolve(href, self._urls[0], "utf-8") if href else None
        own = (resolve(url, self._urls[0], "utf-8") or "" for url in home)
        return bool(
            target
            and target.startswith("http")
            and target.rstrip("/") not in {url.rstrip("/") for url in (*self._urls, *own)}
        )
