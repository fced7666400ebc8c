"""Durations, sizes and dates, as people and servers write them."""

import re
from datetime import UTC, datetime, timedelta, timezone
from email.utils import parsedate_to_datetime

MINUTE, HOUR, DAY = 60, 3600, 86400
KB, MB = 1024, 1024 * 1024

_QUANTITY = re.compile(r"\s*(\d{1,12}(?:\.\d*)?|\.\d+)\s*([a-z]*)\s*", re.IGNORECASE)
_TIME_UNITS = {"": 1, "s": 1, "m": MINUTE, "h": HOUR, "d": DAY}
_SIZE_UNITS = {"": 1, "b": 1, "kb": KB, "mb": MB, "gb": 1024 * MB}
_SLOPPY_DAY = re.compile(
    r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?(?![\d-])(?:[ T]([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?)?"
)
_ZONE = re.compile(r"(?<![A-Z])([A-Z]{1,4})(?:([+-])(\d\d?)(?::?([0-5]\d))?)?\)?$", re.IGNORECASE)
# Hours east of UTC. RFC 5322 gives CST to America. IST is left out, since India, Ireland and Israel share it.
ZONES = {
    **{"UTC": 0, "UT": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2},
    **{"EET": 2, "EEST": 3, "MSK": 3, "WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "PKT": 5, "ICT": 7, "WIB": 7},
    **{"HKT": 8, "SGT": 8, "MYT": 8, "PHT": 8, "JST": 9, "KST": 9, "NZST": 12, "NZDT": 13},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "BRT": -3, "ART": -3, "NST": -3.5, "NDT": -2.5},
    **{"AST": -4, "ADT": -3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"AKST": -9, "AKDT": -8, "HST": -10},
}
_LONGEST = 36500 * DAY


def _quantity(text: str, units: dict[str, int], examples: str) -> float:
    match = _QUANTITY.fullmatch(text)
    if not match or match[2].lower() not in units:
        raise ValueError(f"expected {examples}")
    return float(match[1]) * units[match[2].lower()]


def parse_duration(text: str) -> float:
    seconds = _quantity(text, _TIME_UNITS, "a time such as 0.5, 90, 30m, 2h or 7d")
    if seconds > _LONGEST:
        raise ValueError("expected at most 100 years")
    return seconds


def parse_size(text: str) -> int:
    return int(_quantity(text, _SIZE_UNITS, "a size such as 500KB or 2MB"))


def parse_date(text: str) -> float | None:
    """Read an ISO 8601, W3C or HTTP date. Without a zone it is UTC."""
    text, offset = _without_zone_name(text.strip())
    for parse in (datetime.fromisoformat, parsedate_to_datetime, _sloppy_day, _day_in_words):
        try:
            moment = parse(text)
            return (moment if moment.tzinfo else moment.replace(tzinfo=timezone(offset))).timestamp()
        except (ValueError, OverflowError, IndexError):
            continue
    return None


def _without_zone_name(text: str) -> tuple[str, timedelta]:
    """Take off an ending such as JST or GMT+9, which Python's parsers ignore or refuse."""
    match = _ZONE.search(text)
    if not match or match[1].upper() not in ZONES:
        return text, timedelta()
    if match[2] and match[1].upper() in ("UTC", "UT", "GMT"):
        offset = timedelta(hours=int(match[2] + match[3]), minutes=int(match[2] + (match[4] or "0")))
    else:
        offset = timedelta(hours=ZONES[match[1].upper()])
    return text[: match.start()].rstrip(" ("), offset


def _sloppy_day(text: str) -> datetime:
    match = _SLOPPY_DAY.match(text)
    if not match:
        raise ValueError(text)
    hour, minute, second = (int(part or 0) for part in match.groups()[3:])
    return datetime(int(match[1]), int(match[2] or 1), int(match[3] or 1), hour, minute, second)


def _day_in_words(text: str) -> datetime:
    return parsedate_to_datetime(text + " 00:00:00")


def format_duration(seconds: float) -> str:
    for unit, name in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min")):
        if seconds >= 1.5 * unit:
            return f"{seconds / unit:.0f} {name}"
    if 0.005 < seconds < 0.095:
        return f"{seconds:.2f} s"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"


def format_size(size: float) -> str:
    return f"{size / MB:.1f} MB" if size >= MB else f"{size / KB:.0f} KB"


def format_time(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")[:19] + "Z"


def format_moment(time: str, now: float) -> str:
    """Show an ISO time with its distance from now."""
    seconds = (parse_date(time) or now) - now
    distance = f"in {format_duration(seconds)}" if seconds > 0 else f"{format_duration(-seconds)} ago"
    return f"{time[:16].replace('T', ' ')} UTC ({distance})"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
