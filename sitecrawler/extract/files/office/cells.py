"""A cell's value as text: dates in ISO 8601, and numbers with the digits that Excel shows."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache

from sitecrawler.units import DAY

# As much of each as matters here (ECMA-376 part 1, 18.8.30). 27 to 36 and 50 to 58 are East Asian dates and times.
BUILT_IN_FORMATS = {
    **{1: "0", 2: "0.00", 9: "0%", 10: "0.00%", 46: "[h]"},
    **dict.fromkeys((3, 5, 6, 37, 38, 41, 42), "#,##0"),
    **dict.fromkeys((4, 7, 8, 39, 40, 43, 44), "#,##0.00"),
    **dict.fromkeys((*range(14, 23), *range(27, 37), 45, 47, *range(50, 59)), "d"),
}
_LITERALS = re.compile(r'"[^"]*"|\[[^\[\]]*+\]|[\\_*].|[()¥$€£ ]')
_CODE = re.compile(r'(?:\[<=\d+\][^;]*;)*(0+)(?:\\?-|"-")(0+)')  # a postcode, whose leading zeros count
_PLAIN_NUMBER = re.compile(r"\A(?P<whole>[#,]*+0*+)(?<=[#0])(?:\.(?P<decimals>0++))?(?P<percent>%?)")
_DURATION = re.compile(r"\[(?:h+|m+|s+)\]", re.IGNORECASE)


def value_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return _number(value, "")
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(" ", "seconds").removesuffix(" 00:00:00").removesuffix(":00")
    if isinstance(value, time):
        return value.isoformat("seconds").removesuffix(":00")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value < timedelta() else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    return str(value)


def number_text(value: float, number_format: str, is_1904: bool) -> str:
    """Return a number as its format makes it: a duration, a time of day, a date, or digits."""
    if kind := _time_kind(number_format):
        with suppress(OverflowError):
            span = timedelta(seconds=round(value * DAY))
            if kind is timedelta:
                return value_text(span)
            # Excel takes 1900 for a leap year.
            epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 31 if 0 < value < 60 else 30)
            return value_text((epoch + span).time() if 0 <= value < 1 else epoch + span)
    return _number(value, number_format)


@lru_cache(maxsize=256)
def _time_kind(number_format: str) -> type | None:
    if _DURATION.search(number_format):
        return timedelta
    return datetime if re.search("[dmyhsDMYHS]", _LITERALS.sub("", number_format).partition(";")[0]) else None


def _number(value: float, number_format: str) -> str:
    digits = f"{value:.15g}"  # all that Excel keeps
    if (code := _CODE.fullmatch(number_format)) and digits.isdecimal():
        digits, last = digits.zfill(len(code[1] + code[2])), len(code[2])
        return f"{digits[:-last]}-{digits[-last:]}"
    form = _plain_form(number_format)
    if form is None:
        return digits
    number = Decimal(digits) * (100 if form["percent"] else 1)
    grouping, places = "," if "," in form["whole"] else "", len(form["decimals"] or "")
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{number:{grouping}.{places}f}".zfill(form["whole"].count("0")) + form["percent"]


@lru_cache(maxsize=256)
def _plain_form(number_format: str) -> re.Match[str] | None:
    """Match a format of plain digits, which General, fractions and exponents are not."""
    return _PLAIN_NUMBER.fullmatch(_LITERALS.sub("", number_format).partition(";")[0])
