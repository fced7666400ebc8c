"""What counts as a change of a page: its title, description, canonical, main text and the main content's links."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from hashlib import sha1
from typing import NamedTuple

from sitecrawler.extract.values import Page
from sitecrawler.pages.ticks import without_ticks

PARTS = ("title", "description", "canonical", "text", "links")
_SIZE = 8
_MARKS_OF_A_POWER = str.maketrans("−", "-", "^()")

_TOKEN_NAME = (
    r"[\w.\[\]%-]{0,40}?(?:token|nonce|csrf|xsrf|signature|expires|timestamp|sessid|sessionid)[\w%]{0,10}"
    r"|_|sig|rand|rnd|cb"
)
# These say which thing is meant, however random their values look.
_ID_NAME = r"(?i:(?:(?:file|doc|document|item|product|page|post|article|video)[_-]?)?(?:id|name)|file|sku|title|list)="
# As in "Annual_Report_2025.pdf". Hardly any random string falls apart like this.
_WORD = r"(?:[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})*|[A-Z]+|[a-z])?\d*"
_WORDS = rf"{_WORD}(?:[_.-]{_WORD})*(?![^&\s])"
_TOKEN_VALUE = (
    r"(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{8,}"  # hex, with a digit and a letter
    r"|1\d{9}(?:\d{3})?|0\.\d{6,}"  # a Unix time, or what Math.random() gives
    r"|20\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d[0-5]\d"  # a date and time to the second
    rf"|(?!{_WORDS})"
    r"(?=[^?&\s\d]*\d)(?=[^?&\sA-Z]*[A-Z])(?=[^?&\sa-z]*[a-z])(?:[\w.~=-]|%2[BF]|%3D){16,}"  # base64
)
_NAMED_TOKEN = re.compile(rf"([?&](?:{_TOKEN_NAME})=)[^&\s]*", re.IGNORECASE | re.ASCII)
_ANY_NAME = r"(?:[^=&?\s]{1,60}=(?=[^=&\s]))?+"  # base64 may end in "=" and have no name
_TOKEN_IN_QUERY = re.compile(rf"([?&](?!{_ID_NAME}){_ANY_NAME})(?:{_TOKEN_VALUE})(?![^&\s])", re.ASCII)
_TOKEN_IN_PATH = re.compile(r"/[0-9a-f]{16,}(?=/)")
_SESSION_IN_PATH = re.compile(r";jsessionid=[^?\s]*", re.IGNORECASE)


class Version(NamedTuple):
    """As much of a page as tells whether it has changed."""

    title: str | None
    description: str | None
    canonical: str | None
    digest: bytes  # from content_digest()

    @classmethod
    def of(cls, page: Page, digest: bytes, ignored: Sequence[re.Pattern[str]] = ()) -> "Version":
        title, description = (text and without_ticks(text, ignored) for text in (page.title, page.description))
        return cls(title, description, page.canonical, digest)

    @property
    def parts(self) -> tuple[object, ...]:
        return self.title, self.description, self.canonical, self.digest[:_SIZE], self.digest[_SIZE:]


def as_compared(page: Page, ignored: Sequence[re.Pattern[str]]) -> Page:
    """Blank in each of a page's texts what is no change."""
    texts = page.title, page.description, page.main_text, page.text
    title, description, main_text, text = (one and without_ticks(one, ignored) for one in texts)
    return replace(page, title=title, description=description, main_text=main_text, text=text)


def digest_of(text: str, size: int = 12) -> bytes:
    return sha1(text.encode(), usedforsecurity=False).digest()[:size]


def without_tokens(urls: str) -> str:
    """Blank what a site makes up anew for each visit. `urls` has one on each line."""
    if "?" in urls:
        urls = _TOKEN_IN_QUERY.sub(r"\1", _NAMED_TOKEN.sub(r"\1", urls))
    if ";" in urls:
        urls = _SESSION_IN_PATH.sub("", urls)
    return _TOKEN_IN_PATH.sub("/", urls)


def _targets(links: Iterable[str]) -> set[str]:
    return set(without_tokens("\n".join(links)).split("\n"))


def links_that_differ(old: Mapping[str, bool], new: Set[str]) -> tuple[list[str], list[str]]:
    """Return the links that came and those that went. `old` says of each whether it has stood on two visits.

    Such a link holds no token, whatever its shape, unless a parameter's name says so.
    """
    came, went = sorted(new - old.keys()), sorted(old.keys() - new)
    if not (came or went):
        return [], []
    named_tokens = {_without_named_tokens(url) for url in came}
    shapes = _targets(new) if new else set()
    went = [
        url
        for url in went
        if without_tokens(url) not in shapes or (old[url] and _without_named_tokens(url) not in named_tokens)
    ]
    kept_shapes = {without_tokens(url) for url in old} - {without_tokens(url) for url in went}
    return [url for url in came if without_tokens(url) not in kept_shapes], went


def _without_named_tokens(url: str) -> str:
    return _SESSION_IN_PATH.sub("", _NAMED_TOKEN.sub(r"\1", url))


def content_digest(main_text: str, links: Iterable[str]) -> bytes:
    return digest_of(main_text, _SIZE) + digest_of("\n".join(sorted(_targets(links))), _SIZE)


def what_changed(before: Version, now: Version) -> list[str]:
    return [part for part, old, new in zip(PARTS, before.parts, now.parts, strict=True) if old != new]


def what_changed_across_readings(before: Page, now: Page, old_links: Iterable[str], main_links: Set[str]) -> list[str]:
    """Compare two copies that were read by different rules, so that their main content may differ without an edit.

    An edit shows as a line of one copy's main text that the whole text of the other lacks at that place, or as a link
    in the main content that was nowhere on the page.
    """
    parts = what_changed(Version.of(before, b""), Version.of(now, b""))
    if _lacks_a_line(before.text, now) or _lacks_a_line(now.text, before):
        parts.append("text")
    if main_links and _targets(main_links) - _targets(old_links):
        parts.append("links")
    return parts


def _lacks_a_line(text: str | None, page: Page) -> bool:
    """Whether the text lacks a line of the page's main text, or has them in another order.

    A line counts only where the page's own whole text has it. A text that we may not keep tells nothing.
    """
    if text is None or page.text is None or page.main_text is None:
        return False
    own, other, own_place, other_place = _letters(page.text), _letters(text), 0, 0
    for line in map(_letters, page.main_text.split("\n")):
        if (found := own.find(line, own_place)) < 0:
            continue
        own_place = found + len(line)
        if (found := other.find(line, other_place)) < 0:
            return True
        other_place = found + len(line)
    return False


def _letters(text: str) -> str:
    """Drop what rules of reading may add: white space, and the ways to write a superscript."""
    return "".join(unicodedata.normalize("NFKC", text).translate(_MARKS_OF_A_POWER).split())
