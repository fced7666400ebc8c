"""Templates such as /wiki/*?action=edit, which are found by comparing URLs and need no knowledge of the application."""

import re
from collections.abc import Callable, Container, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from sitecrawler.urls import readable, split

#: URLs that must agree before their template is taken for a family.
LEAST_MEMBERS = 4

# No URL holds these. They stand for a word, for any number, and before a word that is a number.
_SLOT, _NUMBER, _NUMERIC = "\0", "\1", "\2"
_ANY_QUERY, _ANY_PATH = "?…", "/…"
_YEAR = re.compile(r"[12]\d{3}")
_NAMESPACE = re.compile(r"(.+?)(:|%3A)(.+)")  # Talk:Tea
_NUMBERED = re.compile(r"([A-Za-z_-]+)()(\d+(?:\.\w+)?)")  # print_12.html
_EXTENSION = re.compile(r"(.+)(\.)([A-Za-z]\w{0,4})")
_GLOB_SPECIAL = re.compile(r"[*?[]")
_CACHED = 4096


Words = tuple[str | None, ...]


class Template(NamedTuple):
    """A URL's path and query, cut into its punctuation and its words. None stands for any word."""

    form: str
    words: Words

    def covers(self, other: "Template") -> bool:
        if self.form != other.form:
            return False
        fixed = _fixed_words(self.words)
        return fixed(self.words) == fixed(other.words)

    def variety(self, members: Sequence["Template"]) -> int:
        """Count the different words in each open place of the template, and return the lowest count."""
        open_places = [place for place, word in enumerate(self.words) if word is None]
        return min((len({one.words[place] for one in members}) for place in open_places), default=len(members))

    @property
    def is_wide(self) -> bool:
        """Whether it stands for a path with any query, or for all that lies deep in a folder."""
        return self.form.endswith("…")

    @property
    def name(self) -> str:
        return readable(self._filled(self.form, self.words))

    @property
    def glob(self) -> str:
        """Return a pattern for SQLite that matches at least the URLs that this covers."""
        form = self.form[1:] if self.form.startswith("/?") else self.form  # identity drops a final slash
        return "*://*" + self._filled(
            _escaped(form).replace("…", "*"), [word and _escaped(word) for word in self.words]
        )

    @staticmethod
    def _filled(form: str, words: Sequence[str | None]) -> str:
        first, *rest = form.replace(_NUMBER, "*").replace(_NUMERIC, "").split(_SLOT)
        return first + "".join(("*" if word is None else word) + text for word, text in zip(words, rest, strict=True))


@lru_cache(maxsize=_CACHED)
def _fixed_words(words: Words) -> Callable[[Words], object]:
    """Return a function that picks a URL's words from the places that this template does not leave open."""
    places = [place for place, word in enumerate(words) if word is not None]
    return itemgetter(*places) if places else len


def _escaped(text: str) -> str:
    return _GLOB_SPECIAL.sub(r"[\g<0>]", text)


@lru_cache(maxsize=_CACHED)
def template_of(url: str) -> Template:
    """Return a URL's narrowest template, in which only a date and a number that ends the path are open."""
    _, _, path, query = split(url)
    words: list[str] = []

    def cut(text: str, *patterns: re.Pattern[str]) -> str:
        for pattern in patterns:
            if match := pattern.fullmatch(text):
                words.extend((match[1], match[3]))
                return _SLOT + match[2] + _SLOT
        words.append(text)
        return _SLOT

    form, is_date, segments = "", False, path.split("/")[1:]
    for place, segment in enumerate(segments, 1):
        is_date = segment.isdigit() and (is_date or bool(_YEAR.fullmatch(segment)))
        if not segment.isdigit():
            form += "/" + cut(segment, _NAMESPACE, _NUMBERED, _EXTENSION)
        elif is_date or place == len(segments):
            form += "/" + _NUMBER
        else:
            form += "/" + _NUMERIC + cut(segment)  # /board/1/ may be closed while /board/2/ is public
    pairs = (pair.partition("=") for pair in query[1:].split("&")) if query else ()
    parameters = [name + equals + cut(value, _NAMESPACE) if equals else cut(name) for name, equals, value in pairs]
    return Template((form or "/") + ("?" if query else "") + "&".join(parameters), tuple(words))


@lru_cache(maxsize=_CACHED)
def wide_template_of(url: str) -> Template | None:
    """Return the template that catches what keeps changing its form: filters that combine, and paths that grow."""
    place, _, query = url.partition("?")
    if query:
        own = template_of(place)
        return Template(own.form + _ANY_QUERY, own.words)
    segments = split(url)[2].split("/")[1:]
    return Template("/" + _SLOT + _ANY_PATH, (segments[0],)) if len(segments) >= 3 else None


def templates_shared(newest: Template, earlier: Sequence[Template], known: Container[object] = ()) -> list[Template]:
    """Find the unknown templates that cover the newest URL and enough earlier ones of its form.

    The URLs that a template covers must differ in each of its open places.
    """
    members, found = [*earlier, newest], []
    for template in dict.fromkeys(_common(newest, other) for other in earlier):
        covered = [] if template in known else list(filter(template.covers, members))
        if len(covered) >= LEAST_MEMBERS and template.variety(covered) >= LEAST_MEMBERS:
            found.append(template)
    return found


def _common(one: Template, other: Template) -> Template:
    return Template(one.form, tuple(a if a == b else None for a, b in zip(one.words, other.words, strict=True)))
