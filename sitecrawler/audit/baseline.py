"""Accepted findings, as sorted lines of check, page and target. They name no run, no detail and not the site's host."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from sitecrawler.audit.causes import OF_DEAD_ADDRESSES, causes_of
from sitecrawler.audit.findings import UNDER_ANOTHER_CANONICAL, Check, Finding
from sitecrawler.policy.source import site_name
from sitecrawler.urls import WEB_SCHEMES, readable

_HEADING = "# Findings that `sitecrawler audit --baseline` accepts: check, page (* for any) and target.\n"
_ANY_PAGE = "*"
_LINE = re.compile(r"[a-z][a-z0-9_]* \S+( \S+)?")
_URL = re.compile(r"https?://([^/?#]*)(.*)", re.DOTALL)
_OF_ASSETS = (Check.BROKEN_ASSET, Check.MIXED_CONTENT, Check.MISSING_ALT)
_LAST_SLASH = re.compile(r"(?<! )/(?=[ ?#]|$)")
_VERSIONED = re.compile(r"([^?]*\.(?:css|m?js|png|jpe?g|gif|webp|avif|svg|ico|woff2?|[ot]tf|eot))\?.*", re.I)


def parse(text: str) -> set[str]:
    """Return a baseline's entries, or raise a ValueError that names the bad line."""
    entries = set()
    for number, line in enumerate((" ".join(line.split()) for line in text.split("\n")), 1):
        if line and not line.startswith("#"):
            if not _LINE.fullmatch(line):
                raise ValueError(f"line {number}: expected a check, a page and perhaps a target")
            entries.add(_plain(line))
    return entries


class Baseline:
    def __init__(self, hosts: Iterable[str]) -> None:
        """Among several sites a path would not say which is meant, so they keep their hosts."""
        names = set(map(site_name, hosts))
        self._site = names.pop() if len(names) == 1 else None

    def text(self, findings: Iterable[Finding]) -> str:
        """A fault in the template is one line, which also covers the pages that are yet to be written."""
        lines: set[str] = set()
        by_target = (one._replace(subject=None) if one.check in OF_DEAD_ADDRESSES else one for one in findings)
        for cause in causes_of(by_target):
            for finding in cause.findings:
                is_shared = cause.in_template and finding.target and cause.subject in (finding.target, _target(finding))
                is_anywhere = is_shared or _is_in_a_stylesheet(finding)
                lines.update([self._anywhere(finding)] if is_anywhere else self._lines(finding))
        return _HEADING + "".join(line + "\n" for line in sorted(lines))

    def accepts(self, entries: set[str], finding: Finding) -> bool:
        return _plain(self._anywhere(finding)) in entries or entries.issuperset(map(_plain, self._lines(finding)))

    def _lines(self, finding: Finding) -> list[str]:
        words = [self._word(url) for url in (finding.url, _target(finding)) if url]
        if _is_mutual(finding):
            return [f"{finding.check} {word}" for word in words]
        return [" ".join([finding.check, *words])]

    def _anywhere(self, finding: Finding) -> str:
        target = _target(finding)
        return " ".join([finding.check, _ANY_PAGE, *([self._word(target)] if target else ())])

    def _word(self, url: str) -> str:
        if url.startswith(WEB_SCHEMES) and (parts := _URL.fullmatch(url)) and site_name(parts[1]) == self._site:
            url = "/" + parts[2].removeprefix("/")
        # A malformed link can hold anything, a line break too.
        return "".join(
            letter if letter.isprintable() and not letter.isspace() else quote(letter, errors="replace")
            for letter in readable(url)
        )


def _target(finding: Finding) -> str | None:
    """A fragment within its own page is written alone, so that one line can stand for every page."""
    if finding.check is Check.BROKEN_FRAGMENT and finding.subject:
        return finding.subject
    if finding.check in _OF_ASSETS and (file := _VERSIONED.fullmatch(finding.target or "")):
        return file[1]  # without a query such as ?v=3f2a, which the next build changes
    return finding.target


def _is_in_a_stylesheet(finding: Finding) -> bool:
    """Whether a stylesheet names the broken asset. Its own name often holds a hash, which any edit changes."""
    return finding.check is Check.BROKEN_ASSET and finding.url.partition("?")[0].endswith(".css")


def _is_mutual(finding: Finding) -> bool:
    """Whether it is of two copies. Each gets a line, since the crawl's order can decide which is the original."""
    return "duplicate" in finding.check or finding.detail == UNDER_ANOTHER_CANONICAL


def _plain(line: str) -> str:
    """Drop escapes and final slashes. A crawl takes /a/ for /a and `audit URL` does not, yet they share a baseline."""
    return unquote(_LAST_SLASH.sub("", line), errors="surrogateescape")
