"""The media that a page shows. A source not seen before makes a page novel, so what varies by itself is cut out."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from turbohtml import Document, Element

_MEDIA = ("img", "video", "audio", "source", "iframe", "embed", "object")
_MAX_SOURCE = 500
_MAX_READ = 4000
# Besides these, any name that holds "src": data-src, data-lazy-src, srcset and many more.
_SOURCE_ATTRIBUTES = {"poster", "data", "data-original", "data-lazy", "data-echo", "data-image", "data-poster"}
_STATIC_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|mp[34]|webm|ogg|m4a|pdf|swf)\Z", re.I)
_VOLATILE_NAME = re.compile(
    r"_+|_?(?:t|ts|time|timestamp|cb|rnd|rand|random|ord|nonce|wpnonce|ver|version|rev)|.*cache.*|bust(?:er)?"
    r"|token|sig|signature|expires|policy|x-amz-.*|x-goog-.*|sid|.*sess(?:ion)?_?id|session|utm_.*|ref|referr?er"
    r"|year|month|week|day|dates?|ymd?"
)
_VERSION_NAMES = {"", "v", "r", "h", "hash"}  # of a file; a script may take them for what to show
_CALENDAR_NAMES = {"y", "m", "d"}
_VOLATILE_VALUE = re.compile(
    r"[12]\d{9}(?:\d{3}|\d{6}|\.\d+)?|0?\.\d{6,}"  # Unix time, Math.random()
    r"|(?:19|2\d)\d\d(?:[-/]\d\d?(?:[-/]\d\d?(?:[T +_][\d:.+Z-]*)?)?|[01]\d(?:[0-3]\d(?:\d{4}|\d{6})?)?)"  # a date
)


def media_sources(tree: Document, url: str) -> tuple[str, ...]:
    sources = dict.fromkeys(source for element in tree.iter_elements(_MEDIA) for source in _sources(element))
    page = unquote(url.partition("://")[2])
    return tuple(dict.fromkeys(filter(None, (_stable_part(source, page) for source in sources))))


def _sources(element: Element) -> Iterator[str]:
    is_beacon = element.attr("width") in ("0", "1") and element.attr("height") in ("0", "1")
    for name in element.attrs:
        is_source = ("src" in name or name in _SOURCE_ATTRIBUTES) and name != "srcdoc"
        if not is_source or not (value := element.attr(name)):
            continue
        if "srcset" in name:  # the other candidates are the same picture in other sizes
            yield from (first.rstrip(",") for first in value[:_MAX_READ].split(maxsplit=1)[:1])
        elif not (is_beacon and name == "src"):
            yield value[:_MAX_READ].strip()


def _stable_part(source: str, page: str) -> str | None:
    path, _, query = source.partition("#")[0].partition("?")
    if path.endswith(page):  # a share button or a counter
        return None
    if query:
        is_file = bool(_STATIC_FILE.search(path))
        own_path = page[page.find("/") :]
        query = "&".join(part for part in query.split("&") if not _is_volatile(part, is_file, own_path))
    return (f"{path}?{query}" if query else path)[:_MAX_SOURCE]


def _is_volatile(parameter: str, is_file: bool, own_path: str) -> bool:
    name, _, value = parameter.partition("=") if "=" in parameter else ("", "", parameter)
    name, value = name.lower(), unquote(value)
    if not value or _VOLATILE_NAME.fullmatch(name) or (is_file and name in _VERSION_NAMES):
        return True
    if name in _CALENDAR_NAMES and value.isdigit() and len(value) <= 4:
        return True
    if own_path != "/" and value.endswith(own_path):  # the page's own address, sent to a widget
        return True
    return not name.endswith(("id", "no")) and bool(_VOLATILE_VALUE.fullmatch(value))
