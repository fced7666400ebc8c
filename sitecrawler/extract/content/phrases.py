"""Drops the furniture that gives itself away by its words."""

import re
from collections import defaultdict
from enum import Enum, auto
from itertools import compress, islice
from typing import cast

from turbohtml import Element, Node, Text, XPath

from sitecrawler.extract.content.link_lists import drop_links, line_around
from sitecrawler.extract.content.measures import links_in, size, size_of_links, weight
from sitecrawler.extract.content.outline import Outline

_MAX_SIZE = 120  # a longer line is about these things. It also bounds the patterns' work
_MAX_LABELLED_SHARE = 0.4  # of the page's weight. A front page is its "Latest posts"
_TRAIL_LINK_SHARE = 0.3
_START = 3  # letters by which a line's first text node is found
_MAX_NODE, _MAX_SEARCHES = 1000, 50
_WITH_TEXT = XPath(".//text()[contains(., $start)]/..")
_FULL_STOPS = ("。", ".")

# Each pattern is matched at the start of a line in lower case, which is much quicker than ignoring case.
_COUNTER_OR_CREDIT = re.compile(
    r"""\W{0,3}(?:
        (?:this\ )?(?:page\ )?(?:was\ )?(?:generated|rendered|created|processed|served)\ in:?
        \ (?:\d*\.\d+\ ?(?:m?s\b|sec)|\d+\ ?ms\b)
      | generated\ by\ .{1,60}\ at\ \d | (?:html\ convert|page\ generation)\ time\b
      | (?:(?:this\ )?page\ (?:was\ )?|\S++\ ·\ )?last[ -](?:modified|updated?|edited)(?:\ on)?:?
        \ .{0,30}(?:\d{4}|\d[-/.:]\d\d|\ ago)(?:[^.]|\.\d|\.m\.){0,40}\.?$
      | (?:このページの|\S++\ ·\ )?最終更新(?:日時?)?[ :：は]*(?:令和|平成)?\d[^。]*(?:です。)?$
      | you\ are\ (?:the\ )?visitor\b | あなたは.{0,20}(?:人目|番目)の(?:訪問|お客|来訪|ゲスト)
      | (?:アクセス(?:数|カウンター?)|訪問者数?|閲覧数|いいね|visitors|hits|(?:page\ ?)?views|counter)
        [ :：]*[\d,]+[\W人回]*$
      | [\d,]+\ (?:views|pv|hits|visitors|comments?)$
      | (?:(?:posted|updated|edited)\ )?(?:about\ )?(?:\d\d?|an?)\ (?:second|min(?:ute)?|hour|day|week|month)s?\ ago$
      | (?=[ty今本昨累合])(?=.*(?:yesterday|昨日))
        (?:(?:today|yesterday|total|今日|本日|昨日|累計|合計)[ :：]*\d[\d,]*[ /|人]*){2,3}$
      | (?:proudly\ )?powered\ by\ \S+(?:\ \S+)?$
      | (?:advert(?:isement)?|sponsored\ links?|スポンサー(?:ド)?リンク)$
    )""",
    re.X,
)
_COPYRIGHT = re.compile(r"©|\W{0,3}copyright\ ?(?:©|\(c\)|\d{4})")
_STEP_LINK = re.compile(
    r"""\W{0,4}(?:
        (?:prev(?:ious)?|next|older|newer)(?:\ (?:post|page|article|entry|entries|story)s?)?\ ?(?:[:：|»«→›>]|$)
      | (?:back|return|skip|jump|go)\ to\ (?:the\ )?(?:top|home|index|main|content|navigation) | page\ ?top$
      | [前次]の?(?:記事|ページ|投稿|日記|へ)(?![ではもがの]|から|を[^読見]) | ナビゲーションに移動 | 本文へ
      | (?:この)?(?:ページの?)?(?:先頭|トップ|上部|ホーム|一覧|目次)(?:ページ)?[へに](?:戻る|もどる)?\W*$ | 戻る\W*$
      | (?:related|read\ more|read\ also|also\ read|関連記事)\ ?[:：]
    )""",
    re.X,
)
_LIST_LABEL = re.compile(
    r"""\W{0,3}(?:
        (?:related|recent|latest|popular|recommended|more|top|trending|similar)
        \ (?:posts?|articles?|stories|entries|coverage|comments|products|items)
      | related | you\ (?:may|might)\ also\ .{1,20} | read\ (?:next|more) | most\ (?:read|popular)
      | share(?:\ this(?:\ \w+)?)? | leave\ a\ (?:reply|comment)
      | (?:関連|人気|新着|最新|最近|おすすめ)(?:の|する)?(?:記事|投稿|エントリー?|コメント|商品)
      | こちらもおすすめ | あわせて読みたい | シェアする | コメントを(?:残す|書く)
    )\W{0,3}$""",
    re.X,
)
_TRAIL_SIGN = re.compile(r" [>›»] |＞")
# Few lines are any of these, so one pattern passes over the others. Its last branch finds a trail's sign.
_ANY_PHRASE = re.compile(
    "|".join(one.pattern for one in (_COUNTER_OR_CREDIT, _COPYRIGHT, _LIST_LABEL, _STEP_LINK)) + "|[^>›»＞]*+.", re.X
)
_TRAIL_LABEL = re.compile(r"\A.{0,20}(?:[:：]|位置|現在地|are here) ?")
_STEP_LABELS = re.compile(r"[^:：|\n]{0,20}[:：]|prev(?:ious)?|next|[前次]の?(?:記事|ページ|へ)")
_WORD = re.compile(r"[^\W\d年月日]{2}")


class _Phrase(Enum):
    COUNTER = auto()  # or a credit
    COPYRIGHT = auto()  # the site's, unless it is a picture's or the content goes on
    STEP = auto()  # to the next page or the top, if it is a link
    TRAIL = auto()  # of breadcrumbs, if its steps are links
    LIST_LABEL = auto()


def drop_by_phrase(page: Outline, text: str, is_listing: bool) -> None:
    """Drop the lines that are furniture, and the lists under such labels as "Related posts". `text` is the page's."""
    for link in page.root.select("a[rel=alternate][hreflang]"):
        if page.has(link) and not _words(line := line_around(link)).endswith(_FULL_STOPS):
            _drop_line(page, line)
    lines = [line for line in dict.fromkeys(text.split("\n")) if len(line) <= _MAX_SIZE]
    likely = compress(lines, map(_ANY_PHRASE.match, map(str.lower, lines)))
    wanted = {line: phrase for line in likely if (phrase := _phrase_of(line))}
    for line, words in _find_lines(page, wanted):
        phrase = wanted[words]
        if phrase is _Phrase.LIST_LABEL:
            if not is_listing:
                _drop_labelled(page, line)
        elif _is_furniture(phrase, words, line):
            _drop_line(page, line)


def _phrase_of(line: str) -> _Phrase | None:
    line = line.lower()
    if _COUNTER_OR_CREDIT.match(line):
        return _Phrase.COUNTER
    if _COPYRIGHT.match(line):
        return _Phrase.COPYRIGHT
    if _LIST_LABEL.match(line):
        return _Phrase.LIST_LABEL
    if line.endswith(_FULL_STOPS):
        return None
    return _Phrase.STEP if _STEP_LINK.match(line) else _Phrase.TRAIL if _TRAIL_SIGN.search(line) else None


def _words(line: list[Node]) -> str:
    return " ".join("".join(node.text for node in line).split())


def _find_lines(page: Outline, wanted: dict[str, _Phrase]) -> list[tuple[list[Node], str]]:
    """Find the nodes of those lines that the page still has, outside its code and its tables."""
    left = page.root.text if wanted else ""
    by_start: defaultdict[str, list[str]] = defaultdict(list)
    for words in wanted:
        if all(word in left for word in words.split()):
            by_start[words.split()[0][:_START]].append(words)
    lines = []
    for start, candidates in islice(by_start.items(), _MAX_SEARCHES):
        for parent in cast(list[Element], _WITH_TEXT(page.root, start=start)):
            for node in () if parent.closest("pre, table") else parent:
                if isinstance(node, Text) and _may_begin(node.data, start, candidates):
                    line = line_around(node)
                    if (words := _words(line)) in wanted:
                        lines.append((line, words))
    return lines


def _may_begin(text: str, start: str, lines: list[str]) -> bool:
    if len(text) >= _MAX_NODE or not text.lstrip().startswith(start):
        return False
    words = " ".join(text.split())
    return any(words in line for line in lines)


def _is_furniture(phrase: _Phrase, words: str, line: list[Node]) -> bool:
    """Whether the line is built as its words suggest, and so is no sentence that happens to have them."""
    if phrase is _Phrase.COUNTER:
        return True
    if phrase is _Phrase.COPYRIGHT:
        content = line[0].parent.closest("main, [role=main], article, figure") if line[0].parent else None
        return content is None or (content.tag != "figure" and _words([content]).endswith(words))
    links = [link for node in line if isinstance(node, Element) for link in links_in(node)]
    labels = [label for link in links if (label := _words([link]))]
    if phrase is _Phrase.STEP:
        for label in labels:
            if _STEP_LINK.match(label.lower()):
                return True
            words = words.replace(label, "\n", 1)
        return bool(links) and not _WORD.search(_STEP_LABELS.sub("", words.lower()))
    first, *others = (step.strip() for step in _TRAIL_SIGN.split(words))
    steps = {first, _TRAIL_LABEL.sub("", first), *others}
    return len(labels) > 1 and steps.issuperset(labels) and size_of_links(links) > len(words) * _TRAIL_LINK_SHARE


def _drop_line(page: Outline, line: list[Node]) -> None:
    if not any(node.parent is None or page.holds_title(node) or node.parent == page.title for node in line):
        for node in line:
            page.drop(node)


def _drop_labelled(page: Outline, line: list[Node]) -> None:
    """Drop the links in the box that a label opens, or else those that follow it."""
    label = line[0].parent
    if not isinstance(label, Element) or not page.has(label) or size(label) > len(_words(line)):
        return
    while isinstance(parent := label.parent, Element) and size(parent) == size(label) and parent != page.root:
        label = parent
    if page.holds_title(label) or not isinstance(parent, Element):
        return
    most = weight(page.root) * _MAX_LABELLED_SHARE
    opens_its_box = not any(map(size, label.previous_siblings)) and not page.holds_title(parent)
    following = next((one for one in label.next_siblings if isinstance(one, Element) and size(one)), None)
    box = parent if opens_its_box and parent != page.root else following
    if box is not None and most and weight(box) <= most:
        drop_links(page, box)
        if not page.has(box) and page.has(label):
            page.drop(label)
