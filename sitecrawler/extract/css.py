"""The files that a stylesheet or a style attribute names."""

import re

from sitecrawler.extract.links import Resolver

# Each branch takes all that it scans, closed or not, so the time is linear.
_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_TOKEN = re.compile(
    rf"\\.|/\*.*?(?:\*/|\Z)|@(?:namespace|supports|(?:-moz-)?document)\b[^;{{]*+|{_STRING}"
    rf"|(?:url\(\s*+|@import\s*+(?=[\"']))(?:({_STRING})|((?:[^)\\]|\\.)*+))",
    re.IGNORECASE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|\n|(.))")
_NO_FILE = re.compile(r"#|%23|data:|var\(|.*(?:\{\{|\$\{)", re.IGNORECASE)  # the last is a script's template


def css_hrefs(css: str) -> list[str]:
    written = (quoted[1:].removesuffix(quoted[0]) if quoted else bare for quoted, bare in _TOKEN.findall(css))
    hrefs = (_ESCAPE.sub(_unescape, href).strip() for href in written if href)
    return [href for href in hrefs if href and not _NO_FILE.match(href)]


def stylesheet_assets(body: bytes, url: str) -> tuple[str, ...]:
    """Return the URLs that a stylesheet names, less those that are not UTF-8, which we would ask for wrongly."""
    return Resolver(url).web_urls([href for href in css_hrefs(body.decode(errors="replace")) if "\ufffd" not in href])


def _unescape(match: re.Match[str]) -> str:
    if not match[1]:
        return match[2] or ""
    code = int(match[1], 16)
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF else "\ufffd"
