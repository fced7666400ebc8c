"""What robots meta tags and X-Robots-Tag headers ask of us."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sitecrawler.policy.uses import NOAI, Refusal, refusals_in
from sitecrawler.units import parse_date

_WITH_VALUE = "unavailable_after|max-snippet|max-image-preview|max-video-preview"
_VALUED = re.compile(rf"(?:{_WITH_VALUE})\s*:\s*[^\s,;]*")
_ADDRESSEE = re.compile(rf"(?:^|,)\s*(?!{_WITH_VALUE})([a-z][\w*./-]*|\*)\s*:")
_MAX_SNIPPET = re.compile(r"max-snippet\s*:\s*([0-9]{1,9})")  # -1 sets no limit
# A date may hold one comma, after its weekday.
_EXPIRY = re.compile(r"unavailable_after\s*:\s*((?:[a-z]{3,9},)?[^,;]*)")


@dataclass(frozen=True)
class Directives:
    noindex: bool = False
    nofollow: bool = False
    noarchive: bool = False
    expires_at: float | None = None
    max_snippet: int | None = None  # in characters; nosnippet is 0
    refusals: frozenset[Refusal] = frozenset()
    noindex_for_googlebot: bool = False  # which binds Googlebot alone, but the audit reports it

    def __or__(self, other: "Directives") -> "Directives":
        """Combine two sets of directives, taking the stricter of each."""
        expiries = [moment for moment in (self.expires_at, other.expires_at) if moment is not None]
        return Directives(
            self.noindex or other.noindex,
            self.nofollow or other.nofollow,
            self.noarchive or other.noarchive,
            min(expiries, default=None),
            min((length for length in (self.max_snippet, other.max_snippet) if length is not None), default=None),
            self.refusals | other.refusals,
            self.noindex_for_googlebot or other.noindex_for_googlebot,
        )

    def at(self, now: float) -> "Directives":
        expired = self.expires_at is not None and self.expires_at <= now
        return self | Directives(noindex=True) if expired else self


def parse_directives(content: str) -> Directives:
    content = content.lower()
    words = set(re.split(r"[\s,;、，]+", _VALUED.sub("", content)))
    expiries = [parse_date(date.upper()) for date in _EXPIRY.findall(content)]
    return Directives(
        noindex=bool(words & {"noindex", "none"}),
        nofollow=bool(words & {"nofollow", "none"}),
        noarchive="noarchive" in words,
        expires_at=min((moment for moment in expiries if moment is not None), default=None),
        max_snippet=0 if "nosnippet" in words else min(map(int, _MAX_SNIPPET.findall(content)), default=None),
        refusals=frozenset(
            Refusal(use, "noai in a robots meta tag or X-Robots-Tag") for use in NOAI if "noai" in words
        ),
    )


def from_meta(tags: Iterable[tuple[str, str]], agent: str) -> Directives:
    found = Directives()
    for name, content in tags:
        name = name.strip().lower()
        if name in ("robots", agent.lower()):
            found |= parse_directives(content)
        elif name == "googlebot":
            found |= Directives(noindex_for_googlebot=parse_directives(content).noindex)
        elif name == "tdm-reservation":
            found |= Directives(refusals=refusals_in("tdm-reservation", content, "the meta tag tdm-reservation"))
    return found


def from_headers(values: Iterable[str], agent: str) -> Directives:
    """Read X-Robots-Tag values. There, `name:` addresses what follows it to one crawler."""
    found = Directives()
    for value in values:
        parts = ["robots", *_ADDRESSEE.split(value.lower())]
        names = ("robots" if name == "*" else name for name in parts[::2])
        found |= from_meta(zip(names, parts[1::2], strict=True), agent)
    return found
