"""A stored page's sections, for search and export."""

import json
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

_IN_A_FRAGMENT = "!$&'()*+,;=:@/?%"  # RFC 3986 section 3.5. An id may hold escapes already


class StoredSection(NamedTuple):
    line: int  # of the main text, counted from 0
    level: int  # 1 to 6 if that line is a heading, and 0 for a PDF's page
    anchor: str | None


def stored_sections(column: str | None) -> list[StoredSection]:
    return [StoredSection(*values) for values in json.loads(column or "[]")]


def without_contents(text: str, sections: list[StoredSection]) -> str:
    """Empty each line that only announces a later heading, as a table of contents does."""
    lines = text.split("\n")
    headings = {one.line for one in sections if one.level and one.line < len(lines)}
    last_places = {lines[number]: number for number in sorted(headings)}
    return "\n".join(
        "" if last_places.get(line, 0) > number and number not in headings else line
        for number, line in enumerate(lines)
    )


def section_lines(sections: list[StoredSection], number: int) -> slice:
    """Return the lines of a section. Number 0 is what stands before the first."""
    return slice(sections[number - 1].line if number else 0, sections[number].line if number < len(sections) else None)


def section_texts(text: str, sections: list[StoredSection]) -> Iterator[tuple[str, str]]:
    """Yield each section's heading and the rest of it, from number 0 on."""
    lines = text.split("\n")
    for number in range(len(sections) + 1):
        own = lines[section_lines(sections, number)]
        has_heading = bool(number and own and sections[number - 1].level)
        yield own[0] if has_heading else "", "\n".join(own[has_heading:])


def section_url(address: str, sections: list[StoredSection], line: int) -> str:
    """Return the URL with the nearest anchor at or above that line."""
    anchor = next((one.anchor for one in reversed(sections) if one.anchor and one.line <= line), None)
    return f"{address}#{quote(anchor, safe=_IN_A_FRAGMENT)}" if anchor else address
