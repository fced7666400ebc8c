"""robots.txt (RFC 9309). We pick the group; Protego matches its rules."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from protego import Protego

from sitecrawler.policy.uses import Refusal, preferences
from sitecrawler.units import DAY, HOUR, KB, MINUTE

MAX_ROBOTS_BYTES = 500 * KB  # section 2.5
MAX_ROBOTS_AGE = DAY  # section 2.4
MAX_ROBOTS_REDIRECTS = 5  # section 2.3.1.2
MAX_CRAWL_DELAY = DAY

_FIELDS = {
    "agent": r"user[- ]?agent",
    "allow": r"allow",
    "disallow": r"dis?sall?ow|diasllow|disallaw",
    "noindex": r"noindex",
    "delay": r"crawl[- ]?delay",
    "rate": r"request[- ]?rate",
    "signal": r"content-signal",
    "usage": r"content-usage",
    "sitemap": r"site-?maps?",
}
_LINE = re.compile(
    "(?:" + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _FIELDS.items()) + r")(?:\s*:|\s|$)", re.IGNORECASE
)
_ABOUT_USE = ("signal", "usage")
_TOKEN = re.compile(r"\*(?=\s|$)|[A-Za-z0-9_-]*")
_NUMBER = re.compile(r"(?:\d++\.?\d*+|\.\d+)(?:e\+?\d+)?", re.IGNORECASE)
# Requests in a time. Hours of the day may follow, which we leave aside, and keep to the slowest rate all day.
_RATE = re.compile(r"0*([1-9]\d{0,8}) ?/ ?(?=[\dsmhd])(\d{1,9}(?:\.\d{1,9})?)? ?([smhd]?)", re.IGNORECASE)
_UNITS = {"": 1, "s": 1, "m": MINUTE, "h": HOUR, "d": DAY}
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
_HIGH_ESCAPE = re.compile(r"%([89A-Fa-f])([0-9A-Fa-f])")


class Line(NamedTuple):
    number: int
    field: str
    value: str

    def __str__(self) -> str:
        return f"line {self.number}: {self.field.capitalize()}: {self.value}"


@dataclass(frozen=True)
class RobotsFile:
    """A copy of one origin's robots.txt. An empty body stands for a missing file too."""

    origin: str
    body: bytes
    fetched_at: float


class Robots:
    """What one robots.txt asks of one product token."""

    def __init__(self, body: bytes, agent: str) -> None:
        lines = list(_lines(body))
        agent = agent.lower()
        group = _group([line for line in lines if line.field not in ("delay", "rate", "sitemap")], agent)
        self._rules = [line for line in group if line.field not in _ABOUT_USE]
        before_any_group = takewhile(lambda line: line.field != "agent", lines)
        self._about_use = [line for line in (*before_any_group, *group) if line.field in _ABOUT_USE]
        self._noindex = [line for line in self._rules if line.field == "noindex"]
        self._access = _matcher([line for line in self._rules if line.field != "noindex"])
        self._unindexed = _matcher(self._noindex)
        # A Crawl-delay ends a run of User-agent lines only for the purpose of Crawl-delay.
        ours = _group([line for line in lines if line.field != "sitemap"], agent)
        delays = [_NUMBER.match(line.value) for line in ours if line.field == "delay"]
        rates = [_RATE.match(line.value) for line in ours if line.field == "rate"]
        gaps = [float(rate[2] or 1) * _UNITS[rate[3].lower()] / int(rate[1]) for rate in rates if rate]
        self.asked_delay = max([*(float(delay[0]) for delay in delays if delay), *gaps], default=0.0)
        self.crawl_delay = min(self.asked_delay, MAX_CRAWL_DELAY)
        self.sitemaps = [line.value for line in lines if line.field == "sitemap" and line.value]

    def allows(self, url: str) -> bool:
        return not self._rules or self._access.can_fetch(_opaque(url), "*")

    def noindex_line(self, url: str) -> Line | None:
        if not self._noindex or self._unindexed.can_fetch(_opaque(url), "*"):
            return None
        return _longest_match(self._noindex, url)

    def refusals(self, url: str) -> frozenset[Refusal]:
        """Find the uses that are refused. For each signal the longest path wins, and of equal ones a refusal."""
        winners: dict[tuple[str, str], tuple[int, bool, Line]] = {}
        for line in self._about_use:
            path, value = [*line.value.split(None, 1), ""][:2] if line.value.startswith("/") else ("", line.value)
            if not path or _longest_match([line._replace(value=path)], url):
                for use, is_refused in preferences(f"content-{line.field}", value).items():
                    claim = len(path), is_refused, line
                    winners[line.field, use] = max(winners.get((line.field, use), claim), claim)
        return frozenset(
            Refusal(use, f"robots.txt line {line.number}: Content-{line.field.capitalize()}: {line.value[:200]}")
            for (_, use), (_, is_refused, line) in winners.items()
            if is_refused
        )

    def deciding_line(self, url: str) -> Line | None:
        field = "allow" if self.allows(url) else "disallow"
        return _longest_match([line for line in self._rules if line.field == field], url)


def has_lines(body: bytes) -> bool:
    return any(_lines(body))


def is_something_else(body: bytes) -> bool:
    """Whether it says something, such as a notice, and nothing of robots. A file may well be empty, or all comments."""
    lines = (line.partition(b"#")[0] for line in body[:MAX_ROBOTS_BYTES].removeprefix(codecs.BOM_UTF8).splitlines())
    return any(map(bytes.strip, lines)) and not has_lines(body)


def _lines(body: bytes) -> Iterator[Line]:
    if len(body) > MAX_ROBOTS_BYTES:
        # Half a rule would say something that the whole one does not.
        body = body[:MAX_ROBOTS_BYTES]
        body = body[: max(body.rfind(b"\n"), body.rfind(b"\r")) + 1]
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        body = body.decode("utf-16", "replace").encode()
    for number, raw in enumerate(body.splitlines(), 1):
        raw = raw.removeprefix(codecs.BOM_UTF8).partition(b"#")[0].strip()
        text = _HIGH_BYTE.sub(lambda byte: b"%%%02X" % byte[0][0], raw).decode("ascii")
        if match := _LINE.match(text):
            yield Line(number, str(match.lastgroup), text[match.end() :].strip())


def _group(lines: list[Line], agent: str) -> list[Line]:
    """Return the lines of every group that names `agent`, or else of every `*` group (section 2.2.1)."""
    groups: dict[str, list[Line]] = {}
    current: set[str] = set()
    naming = False
    for line in lines:
        if line.field == "agent":
            if not naming:
                current = set()
            token = _TOKEN.findall(line.value)[0].lower()
            if token in (agent, "*"):
                current.add(token)
                groups.setdefault(token, [])
        else:
            for token in current:
                groups[token].append(line)
        naming = line.field == "agent"
    return groups.get(agent, groups.get("*", []))


def _opaque(text: str) -> str:
    """Hide non-ASCII escapes from Protego, which would turn every Shift_JIS byte into U+FFFD.

    It unescapes once, so `%E6` is written with its `E` escaped, and comes out as `%E6`.
    """
    if "%" not in text:
        return text
    return _HIGH_ESCAPE.sub(lambda match: f"%%{ord(match[1].upper()):X}{match[2].upper()}", text)


def _matcher(rules: list[Line]) -> Protego:
    lines = (f"{'Allow' if rule.field == 'allow' else 'Disallow'}: {_opaque(rule.value)}" for rule in rules)
    return Protego.parse("\n".join(["User-agent: *", *lines]))


def _longest_match(rules: list[Line], url: str) -> Line | None:
    for rule in sorted(rules, key=lambda rule: -len(rule.value)):
        if not _matcher([rule._replace(field="disallow")]).can_fetch(_opaque(url), "*"):
            return rule
    return None
