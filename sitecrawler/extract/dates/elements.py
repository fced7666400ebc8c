"""Which of the dates in a page's body is the page's own."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice

from turbohtml import Document, Element, Node, Text

from sitecrawler import clock
from sitecrawler.extract.dates.lines import MARKED, PROSE, PUBLISHED, Claim, names_of, read_date, text_of
from sitecrawler.extract.text import JSON_LD
from sitecrawler.units import DAY, HOUR
from sitecrawler.urls import MAX_URL_LENGTH, resolve

_MAX_DATES, _MAX_ANCESTORS, _MAX_NODES = 30, 30, 300  # these bound the work on any page
_NEAR = 600  # letters: a lead and a caption may come between the headline and the byline
_UNREAD = "script, style, template, noscript, svg, select, textarea, pre, code, samp, kbd, tt, figcaption"
_OTHERS = "aside, nav, blockquote, del, ins, [role=complementary]"
_SITES_HEADER = ":is(header, #header, .header, [role=banner]):not(article *, main *)"
_OTHERS_NAME = re.compile(
    r"\b(?<!has )(?<!no )(?<!with )(?<!tag )(?<!category )(?:comments?|commentlist|repl(?:y|ies)|answer|reviews?"
    r"|side(?:bar)?|related|recent|latest|popular|recommend\w*|ranking|v?events?|calendar|schedule|tweet)\b"
)
_OTHERS_TYPE = re.compile(r"(?:Comment|Answer|Review|Event|Object|Book|Movie|Product|ListItem)\Z")
_EVENT = ".event, .vevent, .h-event, .single-event, [itemtype$=Event]"
_EVENT_TYPE = re.compile(r'"@type"\s*+:\s*+"\w{0,20}Event"')
_EVENT_URL = re.compile(r"[/=](?:events?|[ck]alend[ae]r|schedule|agenda|termine?|veranstaltung(?:en)?)\b", re.I)
# Patterns that begin with a literal are searched many times faster than one with alternatives.
_YEARS = [re.compile(year) for year in (r"20\d\d", r"199\d", r"２０\d\d", "令和", "平成")]
_YEAR = re.compile("|".join(year.pattern for year in _YEARS))
_BESIDE_A_NUMBER = re.compile(r"\d\D*\d{4}|\d{4}\D*\d|年")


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
    years = [year for pattern in _YEARS for year in islice(pattern.finditer(text), _MAX_NODES)]
    if not page and not any(_BESIDE_A_NUMBER.search(_around(year, 20, 4)) for year in years):
        return 0
    page = page or _Page(tree, urls)
    places: list[Iterable[Node]] = [[node for node in named if node.tag == "time"][:_MAX_DATES]]
    if page.headline:
        places += _with_year(page.headline.following, _NEAR), _with_year(page.headline.preceding, PROSE)
    spots = ((year[0], _around(year, PROSE, 12)) for year in years)
    labelled = {year: None for year, spot in spots if '":' not in spot and PUBLISHED.search(spot)}  # not in JSON
    places += [_labelled(body, year) for year in islice(labelled, 3)]
    return page.best(chain(*places, *(_with_year(node.descendants, PROSE) for node in named[:_MAX_DATES])))


def _around(year: re.Match[str], before: int, after: int) -> str:
    return year.string[max(year.start() - before, 0) : year.end() + after].lower()


def _labelled(body: Node, year: str) -> Iterator[Text]:
    """Yields the texts in which a date of that year is behind a label of publication."""
    for parent in islice(body.xpath_iter(".//text()[contains(., $year)]/..", year=year), _MAX_DATES):
        for node in _with_year(parent, _NEAR) if isinstance(parent, Element) and not parent.matches(_UNREAD) else ():
            if (date := read_date(node)) and date[0] == Claim.LABELLED:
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
    """Ranks the dates of one page by their labels and by their distance from its headline."""

    def __init__(self, tree: Document, urls: tuple[str, ...]) -> None:
        self._tree, self._url, self._own = tree, urls[0], {url.rstrip("/") for url in urls}
        self._homes = {"/".join(url.split("/")[:3]) for url in urls}
        self.headline = self._headline()
        around = islice(self.headline.ancestors, _MAX_ANCESTORS) if self.headline else ()
        self._steps: dict[Node, int] = {node: steps for steps, node in enumerate(around)}
        self._others: dict[tuple[Element, Claim], bool] = {}

    def _headline(self) -> Element | None:
        """Find the heading that makes up the most of the title, or else the first h1 of the content."""
        title, ranked = text_of(self._tree.find("title")).replace(" ", ""), []
        for heading in self._tree.select("h1, h2, h3")[:_MAX_DATES]:
            text, is_h1 = text_of(heading).replace(" ", ""), heading.tag == "h1"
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

    @cached_property
    def _declares_event(self) -> bool:
        return any(_EVENT_TYPE.search(script.text) for script in self._tree.select(JSON_LD)[:_MAX_DATES])

    def _is_byline(self, date: Node, moment: float) -> bool:
        """Whether a date without a label is placed as a byline is, and not as a clock or a calendar's day."""
        after = self.headline.following if self.headline else iter(())
        if is_recent(moment):
            is_placed = date.closest("article, main") or (self.headline and date in islice(self.headline.following, 99))
            if not is_placed or date.closest(_SITES_HEADER) or moment > clock.now() + 14 * HOUR:
                return False
        if date.closest(_EVENT) or self._declares_event:
            return False
        if not isinstance(date, Text):
            return True
        if date.closest("h1, h2, h3") == self.headline or _EVENT_URL.search(self._url):
            return False
        texts = (node for node in islice(after, 5 * _MAX_NODES) if isinstance(node, Text))
        prose = (text for text in texts if len(text.data.strip().encode()) > PROSE)
        return any(not text.closest(f"footer, {_UNREAD}, {_OTHERS}") for text in islice(prose, _MAX_DATES))

    def _distance(self, date: Element, claim: Claim) -> int | None:
        """Count the steps from the headline, or return None if the date lies in a box that is not the page's own."""
        in_margin = False
        for node in (date, *islice(date.ancestors, _MAX_ANCESTORS)):
            if not isinstance(node, Element) or node.tag == "body" or node in self._steps:
                is_sites = in_margin and not node.closest("article, main")
                return None if is_sites else self._steps.get(node, _MAX_ANCESTORS)
            is_top = bool(self.headline) and node.matches("body > header")
            in_margin = is_top or node.tag == "footer" or (in_margin and node.tag not in ("article", "main"))
            if (node, claim) not in self._others:
                self._others[node, claim] = self._is_anothers(node, claim)
            if self._others[node, claim]:
                return None
        return _MAX_ANCESTORS

    def _is_anothers(self, node: Element, claim: Claim) -> bool:
        """Whether it is a comment, an event, a side column or a teaser of some other page."""
        item_type = (node.attr("itemtype") or "")[-20:]
        if node.matches(_OTHERS) or _OTHERS_NAME.search(names_of(node)) or _OTHERS_TYPE.search(item_type):
            return True
        if node.tag == "a":
            return len(text_of(node)) > 48 and bool(self._link_elsewhere(node))
        is_row = node.tag in ("li", "tr", "dl") and claim == Claim.BARE
        title = node if is_row else next(node.iter_elements(("h1", "h2", "h3", "h4")), None)
        return bool(title and (link := self._link_elsewhere(title)) and link not in self._homes)

    def _link_elsewhere(self, node: Element) -> str | None:
        link = node.closest("a") or node.find("a")
        href = (link.attr("href") or "")[:MAX_URL_LENGTH].partition("#")[0] if link else ""
        target = (resolve(href, self._url) or "").rstrip("/") if href else ""
        return target if target.startswith("http") and target not in self._own else None
