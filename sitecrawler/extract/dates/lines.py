"""What the names and the words around a date say that it is."""

import re
from collections.abc import Iterable
from enum import IntEnum
from itertools import islice, takewhile

from turbohtml import Element, Node, Text

from sitecrawler.extract.dates.formats import DATE, moment_of, parse_stated_date, plain

PROSE = 80  # a byline has no more letters beside its date
MARKED = "[itemprop~=datePublished i], [property$=datePublished], .published, .dt-published"
PUBLISHED = re.compile(
    r"publi(?:sh|cation|é|cad)|pub ?date|posted|written|created|submitted|veröffentlich|erstellt|geschrieben|pubblicat"
    r"|gepubliceerd|geplaatst|(?:公開|投稿|掲載|配信|作成|発表|発行)(?!期|終了|予定)(?:日時)?|发布"
)
_LABEL = re.compile(
    rf"({PUBLISHED.pattern})(?!\w{{0,80}}_)|updat|modif|edited|revis|review|expir|deadline|aktualis|änder|mis à jour"
    r"|actualiz|\b(?:due|(?:dt)?(?:start|end)(?:s|date)?|until|event date|since|joined|born|birth|founded|today"
    r"|generated|accessed|retrieved|effective|as of|stand|bis|heute)\b|\b(?:by|before|from|when)$|^とき|引用日|閲覧日"
    r"|開始|終了|設立|生年|更新|改訂|改定|修正|開催|日時|日程|期間|期限|締切|締め切り|発売|施行|現在|まで|本日|今日"
)
_OPENING = re.compile(rf"\W*(?:this \w+ was |first |originally )?(?:{PUBLISHED.pattern}|by )")
_DATE_LABEL = re.compile(r"(?:\b(?<!\w )(?:date|datum)|日付|登録日)\W*$")
# The end of a sentence, or a span of days or hours. "§" stands for a date.
_NO_BYLINE = re.compile(r"[。!?]|(?:[^\W\d]{5}|§ ?)\.(?: |$)|[\d§]\.? ?[-–] ?§|[~〜]|\d:\d\d ?(?:[ap]m )?[-–] ?\d\d?:")
_WORD = re.compile(r"[A-Z]?[a-z]+")
_INLINE = {"a", "span", "b", "i", "em", "strong", "small", "time", "font", "abbr", "img", "svg", "code", "label"}


class Claim(IntEnum):
    MARKED = 0  # by microdata or hAtom
    LABELLED = 1
    BARE = 2


def text_of(node: Node | None) -> str:
    """Returns the start of a node's text in plain letters."""
    texts = [node.data] if isinstance(node, Text) else islice(node.stripped_strings, 24) if node else []
    return plain(" ".join([text.strip()[:300] for text in texts])[:300])


def names_of(element: Element) -> str:
    """Returns the words in an element's class, id and itemprop."""
    names = f"{element.attr('class', '')} {element.attr('id', '')} {element.attr('itemprop', '')}"
    return " ".join(_WORD.findall(names[:300])).lower()


def read_date(node: Node) -> tuple[Claim, float] | None:
    """Return a date's claim and time, which is 0 if it is ambiguous, or None if it is another thing's date."""
    own, moment = text_of(node), 0.0
    if isinstance(node, Element):
        values = (node.attr("datetime"), node.attr("content"), node.attr("title"), own)
        if not (moment := next(filter(None, map(parse_stated_date, filter(None, values))), 0)):
            return None
        if node.matches(MARKED) or "pubdate" in node.attrs:
            return Claim.MARKED, moment
    top = [node, *takewhile(_is_inline, islice(node.ancestors, 5))][-1]
    before, _, after = text_of(top).partition(own) if own and top != node else ("", "", "")
    before = " ".join([*reversed(_run(top.previous_siblings)), before]).lstrip()
    after = " ".join([after, *_run(top.next_siblings)])
    readings = [(moment, before, after)]
    if isinstance(node, Text):  # it may hold several dates, or a part of one
        line, start = plain(f"{before} {own} {after}"), len(plain(before))
        dates = [date for date in DATE.finditer(line) if start < date.end() and date.start() <= start + len(own)]
        readings = [(moment_of(date), line[: date.start()], line[date.end() :]) for date in dates[:3]]
    for moment, *sides in readings:
        before, after = (DATE.sub("§", plain(side)) for side in sides)
        if (claim := _claim(node, top.parent or top, before, own, after)) is not None:
            return claim, moment
    return None


def _claim(node: Node, block: Node, before: str, own: str, after: str) -> Claim | None:
    may_be_prose = isinstance(node, Text) or block.matches("p, li, td, dd")
    if may_be_prose and len(before + after) > PROSE:
        return None
    is_sentence = may_be_prose and _NO_BYLINE.search(f"{before} § {after}")
    if is_sentence and not _OPENING.match(before):
        return None
    label = before.rpartition("§")[2] if before else _term(block)
    # The nearest word decides. One after the date is the next date's label, if there is a next date.
    words = [*_LABEL.finditer(label[-40:] + ("" if isinstance(node, Text) else own))][-1:]
    words = words or ([] if re.search(r"§|\d", after) else [*_LABEL.finditer(after[:12])])
    names = [_LABEL.search(names_of(up)) for up in (node, node.parent, block) if isinstance(up, Element)]
    if said := next(filter(None, [*words, *names]), None):
        return Claim.LABELLED if said[1] else None
    is_term = label.endswith(":") or (not before and block.matches("td, dd" if label else "tr + tr > td, thead ~ * td"))
    return None if is_term and not _DATE_LABEL.search(label) else Claim.BARE


def _is_inline(node: Node) -> bool:
    return not isinstance(node, Element) or node.tag in _INLINE


def _run(siblings: Iterable[Node]) -> list[str]:
    return [text_of(node) for node in takewhile(_is_inline, islice(siblings, 8))]


def _term(block: Node) -> str:
    """Return the few words before a block, such as the term of a definition list."""
    for before in islice(block.previous_siblings, 4):
        if words := text_of(before):
            is_title = before.matches("h1, h2, h3") and len(_LABEL.sub("", words)) > 2
            return "" if is_title or len(words) > 24 or re.search(r"\d", words) else words
    return ""
