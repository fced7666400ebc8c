"""The `header` argument. A header may be a credential, so no error quotes one."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from sitecrawler.params.seeds import read_text

_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")  # RFC 9110 section 5.1
_OURS_TO_SET = ("Content-Length", "Transfer-Encoding", "If-None-Match", "If-Modified-Since", "Range")


def parse_headers(values: Iterable[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for place, line in _lines(values):
        name, colon, value = map(str.strip, line.partition(":"))
        if not colon:
            raise ValueError(f"{place} has no colon: expected Name: value, or @FILE")
        if not _NAME.fullmatch(name):
            raise ValueError(f"the name in {place} may hold only ASCII letters, digits and hyphens")
        if not value.replace("\t", " ").isprintable():
            raise ValueError(f"the value in {place} holds a control character")
        if (name := name.title()) in _OURS_TO_SET:
            raise ValueError(f"{name} can't be set, since it would change which part of a page we get")
        separator = "; " if name == "Cookie" else ", "  # RFC 6265 section 5.4, RFC 9110 section 5.3
        headers[name] = headers[name] + separator + value if name in headers else value
    return headers


def _lines(values: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield where each header stands, and its text."""
    for number, value in enumerate(values, 1):
        if not value.startswith("@"):
            yield f"header {number}", value
            continue
        try:
            lines = read_text(Path(value[1:]).expanduser()).splitlines()
        except (ValueError, RuntimeError) as error:
            raise ValueError(f"can't read {value[1:]}: {error}") from None
        found = [(n, line) for n, line in enumerate(lines, 1) if line.strip() and not line.lstrip().startswith("#")]
        if not found:
            raise ValueError(f"{value[1:]} holds no header")
        yield from ((f"line {n} of {value[1:]}", line) for n, line in found)
