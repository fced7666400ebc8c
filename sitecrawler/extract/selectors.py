"""The `extract` argument. Parsel does the matching, so a selector means what it does in `scrapy shell`."""

from collections.abc import Iterable
from typing import Any


def select_fields(html: str, selectors: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    """Return each selector's first match: an element's text, or the text node or attribute that it names."""
    from parsel import Selector  # lxml loads only for those who ask

    root = Selector(text=html, type="html")
    found: dict[str, str | None] = {}
    for name, css in selectors:
        matches = root.css(css)[:1]
        is_element = bool(matches) and not isinstance(matches[0].root, str)
        value = _text_of(matches[0]) if is_element else matches.get()
        found[name] = None if value is None else value.strip()
    return found


def _text_of(element: Any) -> str:
    """Return an element's text, less that of the scripts and styles inside it."""
    parts = element.xpath("text() | .//*[not(self::script or self::style)]/text() | .//br")
    return "".join(part.root if isinstance(part.root, str) else "\n" for part in parts)
