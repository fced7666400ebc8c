"""Whether a page says anything that its site has not said yet."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import chain, pairwise
from typing import NamedTuple
from urllib.parse import unquote

from sitecrawler.families.templates import template_of
from sitecrawler.families.views import param_names

_TOKEN = re.compile(r"\w+(?:[-.:/,]\w+)*")
_SENTENCE_END = re.compile(r"\. |。")
_WORD = re.compile(r"[^\W_]+")
_JAPANESE_DATE = re.compile(r"(?:令和|平成|昭和)?(?<!\d)\d++\s*+[年月日時分秒]|[(（][月火水木金土日][)）]")
_DATE_TOKEN = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}\S*|\d{4}[-/]\d\d?|\d\d?/\d\d?|\d\d?:\d\d\S*|\d\d?(?:st|nd|rd|th)"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|[月火水木金土日](?:曜日?)?"
)
_DAYS = frozenset(map(str, range(1, 32)))
_SHORTEST_MONTH = frozenset(map(str, range(1, 29)))
_NEW_WORDS, _NEW_LINES = 18, 60  # in letters; an ASCII word counts 6 at most, so one token can't pass
# Added to a host's hash, these keep apart the ways in which a piece of text has been seen.
_AS_A_WORD, _AS_A_SENTENCE, _AS_AN_ENTRY, _AS_A_FIGURE = 1, 2, 3, 4
_GENERATION = 60_000
_MOST_LEARNT = 20_000  # characters of a page
_SENTENCE = 12  # words. Of a view, only so long a line is new when its words are not
_SHORT_ENTRY = 2000  # characters
_URL_DATE = re.compile(r"(?<!\d)([12]\d{3})(?:[-/_]?(0\d|1[0-2]|\d(?!\d))(?:[-/_]?([0-3]?\d))?)(?!\d)")
_ORIGIN = re.compile(r"^\w*:?//[^/?]*")
_FIRST_YEAR = 1990
_RANGE = re.compile(r"(?<!\d)\d{1,9} ?(?:to|–|〜|～|から) ?\d{1,9}")  # Showing 41 to 60
_TABLE_NUMBERS = 3
_FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")
_DIGIT, _YEAR = re.compile(r"\d"), re.compile(r"[12]\d{3}")


class Entry(NamedTuple):
    url: str
    main_text: str
    published_at: str | None = None


class Novelty:
    """Remembers hashes of the lines and words of recent pages, in bounded memory."""

    def __init__(self) -> None:
        self._recent: set[int] = set()
        self._older: set[int] = set()

    def learn(self, host: str, url: str, text: str) -> None:
        """Remember all of a page, since its views may show any part of it."""
        salt, echoed = hash(host), _words_in(url)
        for line in chain.from_iterable(map(_SENTENCE_END.split, text[:_MOST_LEARNT].split("\n"))):
            tokens = _tokens(line, echoed)
            self._unseen(tokens, salt + _AS_A_WORD)
            self._unseen([" ".join(dict.fromkeys(tokens))], salt + _AS_A_SENTENCE)

    def is_new(self, host: str, url: str, text: str, images: Iterable[str] = (), is_view: bool = False) -> bool:
        """Judge a page and remember it."""
        if len(self._recent) > _GENERATION:
            self._older, self._recent = self._recent, set()
        salt = hash(host)
        new_images = self._unseen(images, salt)
        lines = self._unseen(text.split("\n"), salt)
        return self._says_more(lines, url, salt, is_view) or bool(new_images)

    def has_figures_of_its_own(self, host: str, url: str, text: str) -> bool:
        """Whether a short page has a figure that none like it had, such as a branch's telephone number."""
        figures = filter(_DIGIT.search, _tokens(text, _words_in(url)) if len(text) <= _SHORT_ENTRY else ())
        return bool(self._unseen(figures, hash(host) + _AS_A_FIGURE))

    def leads_to_others(self, host: str, url: str, real_pages: Iterable[str]) -> bool:
        """Whether it names a real page that no page like it has named. A list may say nothing else."""
        form = template_of(url).form
        others = (page for page in real_pages if template_of(page).form != form)
        return bool(self._unseen(others, hash((host, form))))

    def is_another_entry(self, host: str, entry: Entry, before: Entry, is_in_a_chain: bool, now: float) -> bool:
        """Whether a page that has no new words is still an entry of its own, as in a diary or a table of results.

        It then follows the page before it in a way not seen yet. An empty calendar, or a weekly one, soon has no more.
        """
        if not may_be_past(entry.url, now):
            return False
        own, earlier, salt = _undated(entry), _undated(before), hash(host) + _AS_AN_ENTRY
        if own != earlier and set(own.split()) < set(earlier.split()):  # as a print view leaves out the links
            return False
        if entry.published_at and own:  # a calendar does not claim to have published its days
            return bool(self._unseen([entry.published_at], salt))
        if not is_in_a_chain:  # it must say something that the page which names it does not
            more = set(own.split()) - set(earlier.split())
            return bool(more) and bool(self._unseen([" ".join(sorted(more))], salt))
        return own != earlier and bool(self._unseen([f"{earlier}\n{own}"], salt))

    def _unseen(self, pieces: Iterable[str], salt: int) -> list[str]:
        recent, older, unseen = self._recent, self._older, []
        for piece in pieces:
            if (key := hash(piece) ^ salt) not in recent:
                recent.add(key)
                if key not in older:
                    unseen.append(piece)
        return unseen

    def _says_more(self, lines: list[str], url: str, salt: int, is_view: bool) -> bool:
        echoed = _words_in(url)
        # Known words in a new order are content too, except where filters reshuffle one list.
        order_counts = not is_view and len(param_names(url)) < 2
        is_month_grid: bool | None = None
        new_words = new_lines = 0
        for line in chain.from_iterable(map(_SENTENCE_END.split, lines)):  # the first may settle it
            tokens = _tokens(line, echoed)
            if not _DAYS.isdisjoint(tokens):
                if is_month_grid is None:
                    is_month_grid = _SHORTEST_MONTH.issubset(" ".join(lines[:200]).split())
                if is_month_grid:
                    tokens = [token for token in tokens if token not in _DAYS]
            words = self._unseen(tokens, salt + _AS_A_WORD)
            new_words += sum(min(len(word), 6) if word.isascii() else 2 * len(word) for word in words)
            if order_counts or (len(tokens) >= _SENTENCE and not _DIGIT.search(line)):
                new_lines += sum(map(len, self._unseen([" ".join(dict.fromkeys(tokens))], salt + _AS_A_SENTENCE)))
            if (new_words >= _NEW_WORDS or new_lines >= _NEW_LINES) and not is_view:  # the next view may show the rest
                break
        return new_words >= _NEW_WORDS or new_lines >= _NEW_LINES


def _words_in(url: str) -> set[str]:
    return set(_WORD.findall(unquote(url).lower()))


def _tokens(text: str, echoed: set[str]) -> list[str]:
    """Return a line's words and numbers, without dates and what the URL says."""
    tokens = _TOKEN.findall(_JAPANESE_DATE.sub(" ", text.lower()))
    return [token for token in tokens if token not in echoed and not _DATE_TOKEN.fullmatch(token)]


def _undated(entry: Entry) -> str:
    tokens = _tokens(_RANGE.sub(" ", entry.main_text[:_SHORT_ENTRY]), _words_in(entry.url))
    # A few loose numbers are a date or a counter, and the days of a month are a calendar.
    numbers = [token for token in tokens if _FIGURE.fullmatch(token) and not _YEAR.fullmatch(token)]
    is_table = len(numbers) >= _TABLE_NUMBERS and not _SHORTEST_MONTH.issubset([*numbers, *_words_in(entry.url)])
    is_table = is_table and not _counts_up(numbers)
    return " ".join(token for token in tokens if (is_table and token in numbers) or not _DIGIT.search(token))


def _counts_up(numbers: list[str]) -> bool:
    """Whether the numbers mostly rise by one, as a pager's or a week's do. The URL's own is missing among them."""
    values = [int(number) for number in numbers if number.isdecimal() and len(number) < 10]
    steps = [later - earlier for earlier, later in pairwise(values)]
    ones = steps.count(1)
    return ones >= _TABLE_NUMBERS and len(steps) - ones <= _TABLE_NUMBERS


def may_be_past(url: str, now: float) -> bool:
    """Whether somebody can have written a page on the day that its address names, if it names one."""
    if not (match := _URL_DATE.search(_ORIGIN.sub("", url))):
        return True
    today = datetime.fromtimestamp(now, UTC).date()
    return int(match[1]) >= _FIRST_YEAR and (int(match[1]), int(match[2])) <= (today.year, today.month)
