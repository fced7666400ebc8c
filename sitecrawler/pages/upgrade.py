"""What has changed in a page that was stored in format 1, with all its visible text and no main text.

That release also read less markup, so only what it would have seen too counts as a change.
"""

from collections.abc import Collection
from typing import NamedTuple

from sitecrawler.pages.changes import Version


class Texts(NamedTuple):
    old: str
    new: str
    main: str  # of the new one
    headings: Collection[str]  # one that is an image had no text before
    size_differs: bool  # of the two bodies


def what_changed_since_format_1(before: Version, now: Version, texts: Texts) -> list[str]:
    if "\ufffd" in f"{before.title}{texts.old}":  # it was read in the wrong encoding
        return []

    def differs(old: str | None, new: str | None) -> bool:
        return old != new and (bool(old and new) or texts.size_differs)

    parts = {
        "title": differs(before.title, now.title),
        "description": differs(before.description, now.description),
        "canonical": bool(before.canonical and now.canonical) and before.canonical != now.canonical,
        "text": _main_text_differs(texts),
    }
    return [part for part, is_different in parts.items() if is_different]


def _main_text_differs(texts: Texts) -> bool:
    if not texts.old:  # under noarchive, or nothing could be read
        return False
    old, new, main = _lines(texts.old), _lines(texts.new), set(_lines(texts.main))
    has_gained = _lacks_any(old, main - set(_lines("\n".join(texts.headings))))
    inside = [number for number, line in enumerate(old) if line in main]
    if not texts.size_differs:  # so a line must have taken another's place
        return has_gained and _lacks_any(new, old)
    return has_gained or (bool(inside) and _lacks_any(new, old[inside[0] : inside[-1]]))


def _lines(text: str) -> list[str]:
    """Spaces and line breaks fall differently now."""
    return list(filter(None, ("".join(line.split()) for line in text.split("\n"))))


def _lacks_any(text: list[str], lines: Collection[str]) -> bool:
    whole = "".join(text)
    return any(line not in whole for line in set(lines) - set(text))
