"""Which of the dates in a page's body is the page's own."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from turbohtml import Document, Element, Node, Text

from sitecrawler import clock
from sitecrawler.extract.dates.formats import DATE, plain
from sitecrawler.extract.dates.lines import MARKED, PROSE, PUBLISHED, Claim, names_of, read_date, text_of
from sitecrawler.units import DAY, HOUR
from sitecrawler.urls import MAX_URL_LENGTH, resolve

_MAX_DATES, _MAX_ANCESTORS, _MAX_NODES = 30, 30, 300  # these bound the work on any page
_UNREAD = "script, style, template, noscript, svg, select, textarea, pre, code, samp, kbd, tt, figcaption"
_OTHERS = "aside, nav, blockquote, del, ins, [role=complementary]"
_SITES_HEADER = ":is(header, #header, .header, [role=banner]):not(article *, main *)"
_OTHERS_NAME = re.compile(
    r"\b(?<!has )(?<!no )(?<!with )(?<!tag )(?<!category )(?:comments?|commentlist|repl(?:y|ies)|answer|reviews?"
    r"|side(?:bar)?|related|recent|latest|popular|recommend\w*|ranking|v?events?|calendar|schedule|tweet)\b"
)
_OTHERS_TYPE = re.compile(r"(?:Comment|Answer|Review|Event|Object|Book|Movie|Product|ListItem)\Z")
_EVENT_URL = re.compile(r"[/=](?:events?|[ck]alend[ae]r|schedule|agenda|termine?|veranstaltung(?:en)?)\b", re.I)
# Patterns that begin with a literal are searched many times faster than one with alternatives.
_YEARS = [re.compile(year) for year in (r"20\d\d(?!\d)", r"199\d(?!\d)", r"２０\d\d", "令和", "平成")]
_YEAR = re.compile("|".join(year.pattern for year in _YEARS))


def is_recent(moment: float) -> bool:
    """Whether it may be the day of the request, in some time zone."""
    return moment > clock.now() - 36 * HOUR


def shown_date(tree: Document, urls: tuple[str, ...]) -> float:
    """Returns the date that the page marks as its own, or else the one in its byline, or 0."""
    named = tree.select(f"time, [class*=date i], {MARKED}")[:_MAX_NODES]
    page = _Page(tree, urls) if named else None
    if page and (moment := page.best(node for node in named if node.matches(MARKED))):
        return moment
    body = tree.find("body") or tree
    text = body.text
    years = (year for pattern in _YEARS for year in islice(pattern.finditer(text), _MAX_NODES))
    spots = [(year[0], text[max(year.start() - PROSE, 0) : year.end() + 24]) for year in years]
    spots = [(year, spot) for year, spot in spots if '"' not in spot]  # the others are in scripts
    if not page and not any(DATE.search(plain(spot)) for _, spot in spots):
        return 0
    page = page or _Page(tree, urls)
    places: list[Iterable[Node]] = [[node for node in named if node.tag == "time"][:_MAX_DATES]]
    if page.headline:
        places += _with_year(page.headline.following, 600), _with_year(page.headline.preceding, 100)
    places += [_labelled(body, year) for year, spot in spots if PUBLISHED.search(spot.lower())][:1]
    return page.best(chain(*places, *(_with_year(node.descendants, PROSE) for node in named[:_MAX_DATES])))


def _labelled(body: Node, year: str) -> Iterator[Text]:
    """Yields the texts in which a date of that year is behind a label of publication."""
    for node in islice(body.xpath_iter(".//text()[contains(., $year)]", year=year), 2 * _MAX_DATES):
        if isinstance(node, Text) and (date := read_date(node)) and date[0] == Claim.LABELLED:
            yield node


def _with_year(nodes: Iterable[Node], letters: int) -> Iterator[Text]:
    """Yields the texts that hold a year, among so many letters."""
    for node in islice(nodes, _MAX_NODES):
        if isinstance(node, Text) and (text := node.data.strip()) and not node.closest("script, style"):
            if _YEAR.search(text, 0, 2 * PROSE):
                yield node
            if (letters := letters - len(text)) <= 0:
                return


class _Page:
    def __init__(self, tree: Document, urls: tuple[str, ...]) -> None:
        self._url, self._own = urls[0], {url.rstrip("/") for url in urls}
        self._homes = {"/".join(url.split("/")[:3]) for url in urls}
        self.headline = self._headline(tree)
        around = islice(self.headline.ancestors, _MAX_ANCESTORS) if self.headline else ()
        self._steps: dict[Node, int] = {node: steps for steps, node in enumerate(around)}

    def _headline(self, tree: Document) -> Element | None:
        """The heading that makes up the most of the title, or else the first h1 of the content."""
        title, ranked = text_of(tree.find("title")), []
        for heading in tree.select("h1, h2, h3")[:_MAX_DATES]:
            text, is_h1 = plain(heading.text[:300]), heading.tag == "h1"
            share = len(text) * (2 * title.startswith(text) or (is_h1 and text in title))
            if text and (is_h1 or text in title):
                link = self._link_elsewhere(heading)  # as a logo or an entry's title has
                if not link or (share > len(title) and link not in self._homes):
                    ranked.append(((share, is_h1, bool(heading.closest("article, main"))), heading))
        return max(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def best(self, nodes: Iterable[Node]) -> float:
        """Returns the best claimed date nearest to the headline, or 0 if another is as good, as on a listing."""
        judged = {node: date for node in dict.fromkeys(islice(nodes, 3 * _MAX_DATES)) if (date := self._judge(node))}
        if not judged:
            return 0
        first = min(judged, key=lambda node: judged[node][0])
        rank, moment = judged[first]
        rivals = chain(judged.values(), filter(None, map(self._judge, islice(self._twins(first), _MAX_DATES))))
        return moment if all(abs(other - moment) < DAY for its_rank, other in rivals if its_rank == rank) else 0

    def _twins(self, date: Node) -> Iterator[Node]:
        """Yields what stands in the same place in other entries, however far down the page they are."""
        path: list[Element] = []
        for node in (date, *islice(date.ancestors, _MAX_ANCESTORS)):
            if isinstance(node, Element) and node not in self._steps and node.tag != "body":
                path.append(node)
            elif path:
                tags = (step.tag if step.tag.isalnum() else "*" for step in reversed(path))
                for twin in node.select(" > ".join([":scope", *tags]))[:_MAX_NODES]:
                    if twin != path[0] and twin.attr("class") == path[0].attr("class"):
                        yield from _with_year(twin, PROSE) if isinstance(date, Text) else [twin]
                return

    def _judge(self, node: Node) -> tuple[tuple[Claim, int], float] | None:
        """Returns a date's rank, the lower the better, and its time."""
        element = node.closest("*")
        if not element or (node != element and element.closest(f"time, {_UNREAD}")) or not (date := read_date(node)):
            return None
        claim, moment = date
        if (distance := self._distance(element, claim)) is None:
            return None
        return ((claim, distance), moment) if claim != Claim.BARE or self._is_byline(node, moment) else None

    def _is_byline(self, date: Node, moment: float) -> bool:
        """Whether a date without a label is placed as a byline is, and not as a clock or a calendar's day."""
        after = self.headline.following if self.headline else iter(())
        if is_recent(moment):
            is_placed = date.closest("article") or (self.headline and date in islice(self.headline.following, 99))
            if not is_placed or date.closest(_SITES_HEADER) or moment > clock.now() + 14 * HOUR:
                return False
        if not isinstance(date, Text):
            return True
        if date.closest("h1, h2, h3") == self.headline or _EVENT_URL.search(self._url):
            return False
        texts = (node for node in islice(after, 5 * _MAX_NODES) if isinstance(node, Text))
        prose = (text for text in texts if len(text.data.strip().encode()) > PROSE)
        return any(not text.closest(f"footer, {_UNREAD}, {_OTHERS}") for text in islice(prose, _MAX_DATES))

    def _distance(self, date: Element, claim: Claim) -> int | None:
        """From the headline, or None if the date lies in something that is not the page's own."""
        in_margin = False
        for node in (date, *islice(date.ancestors, _MAX_ANCESTORS)):
            if not isinstance(node, Element) or node.tag == "body" or node in self._steps:
                is_sites = in_margin and not node.closest("article, main")
                return None if is_sites else self._steps.get(node, _MAX_ANCESTORS)
            is_top = bool(self.headline) and node.matches("body > header")
            in_margin = is_top or node.tag == "footer" or (in_margin and node.tag not in ("article", "main"))
            is_others = _OTHERS_NAME.search(names_of(node)) or _OTHERS_TYPE.search((node.attr("itemtype") or "")[-20:])
            if is_others or node.matches(_OTHERS) or self._is_teaser(node, claim):
                return None
        return _MAX_ANCESTORS

    def _is_teaser(self, node: Element, claim: Claim) -> bool:
        if node.tag == "a":
            return len(text_of(node)) > 48 and bool(self._link_elsewhere(node))
        title = node if node.tag in ("li", "tr", "dl") and claim == Claim.BARE else node.select_one("h1, h2, h3, h4")
        return bool(title and (link := self._link_elsewhere(title)) and link not in self._homes)

    def _link_elsewhere(self, node: Element) -> str | None:
        link = node.closest("a") or node.find("a")
        href = (link.attr("href") or "")[:MAX_URL_LENGTH].partition("#")[0] if link else ""
        target = (resolve(href, self._url) or "").rstrip("/") if href else ""
        return target if target.startswith("http") and target not in self._own else None
