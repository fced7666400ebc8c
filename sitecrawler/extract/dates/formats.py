"""One stated date, in any of the forms that pages use. Stricter than a sitemap's: it must name a day."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta

from sitecrawler.units import DAY, HOUR, MINUTE, ZONES

_MAX_LENGTH = 80
_EARLIEST = datetime(1901, 1, 1, tzinfo=UTC)  # archives go far back, but 1900 and 0001 are defaults
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DAY_FORMS = [
    re.compile(form)
    for form in (
        r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?!\d)",
        r"(?P<era>令和|平成|昭和) ?(?P<year>\d\d?|元) ?年 ?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?)(?!\d)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?=\D|$|\d{4}$|\d{6}$)",
        rf"{_MONTH} {_DAY},? (?P<year>\d{{4}})(?!\d)",
        rf"{_DAY}[ -]{_MONTH},?[ -](?P<year>\d{{4}})(?!\d)",
    )
]
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925}  # the year before each one's first
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_CLOCK = re.compile(
    r"(?:(?P<hour>\d\d?)[:時](?P<minute>\d\d?)(?:[:分](?P<second>\d\d)(?:[.,]\d+)?)?[分秒]?"
    r"|^t?(?P<compact>\d{4}(?:\d\d)?)(?!\d))"
    r" ?(?P<half>[ap](?=\.?m))?(?:\.?m\.?)? ?(?:gmt|utc)?"
    r"(?:(?P<sign>[-+])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?|\(?(?P<zone>[a-z]{3,4}))?"
)
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")


def parse_stated_date(text: str) -> float | None:
    """Without a zone it is UTC. None for what can be no date of publication."""
    text = " ".join(unicodedata.normalize("NFKC", text.strip()[:_MAX_LENGTH]).lower().split())
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    try:
        moment = _moment(text)
    except (ValueError, OverflowError):
        return None
    if moment is None or moment < _EARLIEST or moment.year > datetime.now(UTC).year + 1:
        return None
    return moment.timestamp() if abs(moment.timestamp()) > DAY else None  # 1970-01-01 is an unset date


def _moment(text: str) -> datetime | None:
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    for form in _DAY_FORMS:
        if match := form.match(text):
            year = int(match["year"].replace("元", "1")) + _ERAS.get(match.groupdict().get("era", ""), 0)
            month = _MONTHS.index(match["month"]) + 1 if match["month"] in _MONTHS else int(match["month"])
            day = datetime(year, month, int(match["day"]), tzinfo=UTC)
            return day + timedelta(seconds=_seconds_into_day(text[match.end() :]))
    return None


def _seconds_into_day(text: str) -> int:
    """In UTC, so it may be negative."""
    clock = _CLOCK.search(text)
    if not clock:
        return 0
    digits = clock["compact"]
    parts = (digits[:2], digits[2:4], digits[4:]) if digits else clock.group("hour", "minute", "second")
    hour, minute, second = (int(part or 0) for part in parts)
    if clock["half"] or "午" in text:
        hour = hour % 12 + (12 if clock["half"] == "p" or "午後" in text else 0)
    if hour > 29 or minute > 59:  # Japanese timetables run on past 24:00
        return 0
    offset = int(ZONES.get((clock["zone"] or "").upper(), 0) * HOUR)
    if clock["sign"] and int(clock["zone_hours"]) <= 14:
        offset = int(clock["zone_hours"]) * HOUR + int(clock["zone_minutes"] or 0) * MINUTE
        offset = -offset if clock["sign"] == "-" else offset
    return hour * HOUR + minute * MINUTE + second - offset
