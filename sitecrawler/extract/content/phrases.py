"""Drops the furniture that gives itself away by its words."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import zip_longest

from sitecrawler.extract.content.analysis import Analysis
from sitecrawler.extract.content.layout import Box, Run
from sitecrawler.extract.markup.tree import with_attribute

_MAX_SIZE = 160  # a longer line is about these things. It also bounds the patterns' work
_MAX_LABELLED_SHARE = 0.4  # of the page's weight. A front page is its "Latest posts"
_LIST_LINK_SHARE = 0.3  # the rest is dates, counts and separators
_CACHED_LINES = 8192  # a site repeats its short lines from page to page
_FULL_STOPS = ("。", ".")

# Each pattern is matched at the start of a line in lower case, which is much quicker than ignoring case.
_COUNTER_OR_CREDIT = re.compile(
    r"""©|\W{0,3}(?:
        (?:this\ )?(?:page\ )?(?:was\ )?(?:generated|rendered|created|processed|served)\ in:?\ [\d.]+\ ?(?:m?s\b|sec)
      | generated\ by\ .{1,60}\ at\ \d | (?:html\ convert|page\ generation)\ time\b
      | (?:(?:this\ )?page\ (?:was\ )?|\S++\ ·\ )?last[ -](?:modified|updated?|edited)(?:\ on)?:?\ .{0,20}\d
      | (?:このページの|\S++\ ·\ )?最終更新(?:日時?)?[ :：は]*(?:令和|平成)?\d
      | you\ are\ (?:the\ )?visitor\b | あなたは.{0,20}(?:人目|番目)の(?:訪問|お客|来訪|ゲスト)
      | (?:アクセス(?:数|カウンター?)|訪問者数?|閲覧数|いいね|visitors|hits|(?:page\ ?)?views|counter)
        [ :：]*[\d,]+[\W人回]*$
      | [\d,]+\ (?:views|pv|hits|visitors|comments?)$
      | (?:(?:posted|updated|edited)\ )?(?:about\ )?(?:\d\d?|an?)\ (?:second|min(?:ute)?|hour|day|week|month)s?\ ago$
      | (?=[ty今本昨累合])(?=.*(?:yesterday|昨日))
        (?:(?:today|yesterday|total|今日|本日|昨日|累計|合計)[ :：]*\d[\d,]*[ /|人]*){2,3}$
      | copyright\ ?(?:©|\(c\)|\d{4}) | (?:proudly\ )?powered\ by\ \S+(?:\ \S+)?$
      | (?:advert(?:isement)?|sponsored\ links?|スポンサー(?:ド)?リンク)$
    )""",
    re.X,
)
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


class _Phrase(Enum):
    FURNITURE = auto()  # a counter, a credit, or a link to the next page or the top
    LIST_LABEL = auto()


def drop_by_phrase(page: Analysis, root: Box) -> None:
    selection = page.selection
    exempt = {box.start for box in page.layout.tagged["pre"]} | {page.title.start if page.title else None}
    translations = {node.attrs.get("href") for node in with_attribute(root.node, "hreflang", "[rel=alternate]:is(a)")}
    labels = set()
    for index, run in selection.numbered():
        if run.size > _MAX_SIZE or index in exempt:
            continue
        phrase = _phrase_of(run.text, bool(run.hrefs))
        if phrase is None and not run.hrefs:
            continue
        if phrase is _Phrase.FURNITURE or (run.hrefs and _is_navigation(run, translations)):
            if _is_whole_line(selection.runs, index):
                selection.drop_runs(index, index + 1)
        elif phrase:
            labels.add(index)
    if labels and selection.prose(root) and not page.clues.says_listing:
        _drop_labelled(page, root, labels)
    selection.recount()


@lru_cache(maxsize=_CACHED_LINES)
def _phrase_of(text: str, has_links: bool) -> _Phrase | None:
    text = text.lower()
    if _COUNTER_OR_CREDIT.match(text) or (has_links and _STEP_LINK.match(text) and not text.endswith(_FULL_STOPS)):
        return _Phrase.FURNITURE
    return _Phrase.LIST_LABEL if _LIST_LABEL.match(text) else None


def _is_navigation(run: Run, translations: set[str | None]) -> bool:
    """A choice of languages, or a trail of breadcrumbs."""
    steps = len(run.hrefs) - 1
    is_trail = steps > 0 and run.link_size > run.size * _LIST_LINK_SHARE and len(_TRAIL_SIGN.findall(run.text)) >= steps
    return (is_trail or not translations.isdisjoint(run.hrefs)) and not run.text.endswith(_FULL_STOPS)


def _is_whole_line(runs: list[Run], index: int) -> bool:
    """And no cell in a row of data."""
    return sum(run.line == runs[index].line for run in runs[max(index - 1, 0) : index + 2] if run.text) <= 1


def _drop_labelled(page: Analysis, root: Box, labels: set[int]) -> None:
    """The box that such a label opens, or else the label and the list of links after it."""
    selection = page.selection
    most = selection.weight(root) * _MAX_LABELLED_SHARE
    stack = [root]
    while stack:
        children = stack.pop().children
        for box, following in zip_longest(children, children[1:]):
            if box.start not in labels or box.holds(page.title) or selection.weight(box) > most:
                stack.append(box)
            elif box.end - box.start > 1:
                if selection.links(box) or not selection.prose(box):
                    selection.drop(box)
            elif following and selection.links(following) > selection.size(following) * _LIST_LINK_SHARE:
                selection.drop_runs(box.start, following.end)
