"""A cell's value as text: dates in ISO 8601, and numbers with the digits that Excel shows."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache
from typing import Any

from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape

# The built-in formats for Japanese dates and times, which openpyxl takes for numbers (ECMA-376 part 1, 18.8.30).
_EAST_ASIAN_DATES = {*range(27, 37), *range(50, 59)}
_LITERALS = re.compile(r'"[^"]*"|\[[^\[\]]*+\]|[\\_*].|[()¥$€£ ]')
_CODE = re.compile(r'(?:\[<=\d+\][^;]*;)*(0+)(?:\\?-|"-")(0+)')  # a postcode, whose leading zeros count
_PLAIN_NUMBER = re.compile(r"\A(?P<whole>[#,]*+0*+)(?<=[#0])(?:\.(?P<decimals>0++))?(?P<percent>%?)")


def cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        # Excel writes a control character as _x000D_. Such an escape could also name half a surrogate pair.
        return str(unescape(value)).encode(errors="ignore").decode()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and cell.style_array.numFmtId in _EAST_ASIAN_DATES:
        with suppress(OverflowError, ValueError):
            value = from_excel(value, cell.parent.parent.epoch)
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00").removesuffix(":00")
    if isinstance(value, time):
        return value.isoformat("seconds").removesuffix(":00")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value < timedelta() else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    return str(value)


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
    """None for General, fractions, exponents and the like."""
    return _PLAIN_NUMBER.fullmatch(_LITERALS.sub("", number_format).partition(";")[0])
