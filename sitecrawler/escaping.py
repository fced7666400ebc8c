"""Crawled text stays text, wherever it is shown."""

import json
import re

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CI_COMMAND = "##["  # GitHub's runner obeys it anywhere in a line
_encode = json.JSONEncoder(ensure_ascii=False).encode
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def terminal_safe(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text).replace(_CI_COMMAND, "## [")


def to_json(value: object) -> str:
    """Encode as JSON in which Japanese stays readable, while what could steer a terminal is escaped."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", _encode(value)).replace(_CI_COMMAND, "##\\u005b")


def spreadsheet_safe(value: object) -> object:
    return "'" + value if isinstance(value, str) and _FORMULA.match(value) else value
