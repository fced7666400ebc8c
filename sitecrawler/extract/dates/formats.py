"""The spellings of a date that name a day and can be read in only one way."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime

from sitecrawler import clock
from sitecrawler.units import DAY, HOUR, MINUTE, ZONES

_MONTH_NAMES = (  # English, German, French, Spanish, Portuguese, Italian and Dutch
    "january januar jänner janvier enero janeiro gennaio januari,february februar février febrero fevereiro febbraio"
    " februari,march märz mrz mars marzo março maart mrt,april avril abril aprile,may mai mayo maio maggio mei,june"
    " juni juin junio junho giugno,july juli juillet julio julho luglio,august août agosto augustus,september"
    " septembre septiembre setembro settembre,october oktober octobre octubre outubro ottobre,november novembre"
    " noviembre novembro,december dezember décembre diciembre dezembro dicembre"
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES.split(","), 1)
    for name in names.split()
    for length in (3, 4, None)
}
del _MONTHS["jui"]  # juin or juillet
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925}  # the year before each one's first
_MONTH, _DAY = rf"({'|'.join(_MONTHS)})\.?", r"(\d\d?)(?:st|nd|rd|th|er|\.)?"
DATE = re.compile(
    r"(?:(?<![\da-z])(?<!\d[-/.])(?<!version )(?<!ver\. )(?<!ver\.)"
    r"(?:(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)"
    r"|(\d\d?) ?([-/.|]) ?(\d\d?) ?\5 ?(\d{4})"
    rf"|{_DAY}(?: de | of |[ -]){_MONTH},?(?: de |[ -])(\d{{4}})"
    rf"|{_MONTH} {_DAY} ?,? (?:[\d:]{{8}} (?:[a-z]{{3,4}} )?)?(\d{{4}}))"
    r"|(令和|平成|昭和) ?(\d\d?|元) ?年 ?(\d\d?) ?月 ?(\d\d?))(?!\d)"
)
_COMPACT = re.compile(r"\A(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)?)?(?!\d)")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
_CLOCK = re.compile(
    r"(\d\d?)[:時](\d\d?)(?:[:分](\d\d)(?:[.,]\d+)?)?[分秒]? ?([ap](?=\.?m))?(?:\.?m\.?)? ?(?:gmt|utc)?"
    r"(?:([-+])(\d\d?):?(\d\d)?|\(?([a-z]{3,4}))?"
)


def plain(text: str) -> str:
    """Returns the text in lower case, with ASCII digits and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def parse_stated_date(text: str) -> float:
    """Returns the time that a value states, as UTC if it names no zone, or 0."""
    text = plain(text.strip()[:80])
    if unix := _UNIX_TIME.fullmatch(text):
        return float(unix[1])
    if compact := _COMPACT.match(text):
        text = "{}-{}-{} {}:{}:{}".format(*compact.groups("00")) + text[compact.end() :]
    return moment_of(date) if (date := DATE.search(text)) else 0


def moment_of(date: re.Match[str]) -> float:
    """Returns the time of a match of DATE, or 0 if it is ambiguous or can be no date of publication."""
    parts = [part for part in date.groups() if part]
    if date[1]:
        year, month, day = map(int, parts)
    elif date[5]:
        day, month, year = int(date[4]), int(date[6]), int(date[7])
        if month > 12:
            day, month = month, day
        elif day <= 12 and day != month and date[5] != ".":  # only dots always put the day first
            return 0
    elif parts[0] in _ERAS:
        year, month, day = _ERAS[parts[0]] + int(parts[1].replace("元", "1")), int(parts[2]), int(parts[3])
    else:
        number, name = sorted(parts[:2], key=str.isalpha)
        year, month, day = int(parts[2]), _MONTHS[name], int(number)
    rest = date[0] if ":" in date[0] else date.string[date.end() : date.end() + 40]
    with suppress(ValueError):
        moment = datetime(year, month, day, tzinfo=UTC).timestamp() + _seconds_into_day(rest)
        # Archives go far back, but 0001, 1900 and 1970-01-01 are unset dates.
        if year > 1900 and abs(moment) > DAY and moment < clock.now() + 366 * DAY:
            return moment
    return 0


def _seconds_into_day(text: str) -> float:
    """Return the time of day that a text states, as seconds after midnight UTC, which may be negative."""
    if not (time := _CLOCK.search(text)) or DATE.search(text, 0, time.start()):
        return 0
    hour, minute, second = (int(part or 0) for part in time.group(1, 2, 3))
    half, sign, zone_hours, zone_minutes, zone = time.group(4, 5, 6, 7, 8)
    if half or "午" in text:
        hour = hour % 12 + (12 if half == "p" or "午後" in text else 0)
    if hour > 29 or minute > 59:  # Japanese timetables run on past 24:00
        return 0
    offset = ZONES.get((zone or "").upper(), 0) * HOUR
    if sign and int(zone_hours) <= 14:
        offset = int(sign + zone_hours) * HOUR + int(sign + (zone_minutes or "0")) * MINUTE
    return hour * HOUR + minute * MINUTE + second - offset
