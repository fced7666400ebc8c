"""Crawled text stays text, wherever it is shown."""

import re

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def terminal_safe(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def spreadsheet_safe(value: object) -> object:
    return "'" + value if isinstance(value, str) and _FORMULA.match(value) else value
