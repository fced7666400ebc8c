"""A build folder, answering as a static host does. Nothing outside it is read."""

import mimetypes
import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from sitecrawler.extract.media import OOXML
from sitecrawler.static_host.redirects_file import read_rules
from sitecrawler.urls import split

_INDEXES = ("index.html", "index.htm")
# Python's own table, and not the system's, so that every machine gives the same audit.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".atom": "application/atom+xml",
    ".docx": OOXML + "wordprocessingml.document",
    ".gz": "application/gzip",
    ".js": "text/javascript",
    ".md": "text/markdown",
    ".mjs": "text/javascript",
    ".pptx": OOXML + "presentationml.presentation",
    ".rss": "application/rss+xml",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".xhtml": "application/xhtml+xml",
    ".xlsx": OOXML + "spreadsheetml.sheet",
}


class Answer(NamedTuple):
    status: int
    file: str | None = None
    content_type: str = "text/plain"
    location: str | None = None


_MISSING = Answer(404)


class Folder:
    def __init__(self, root: Path, seed: str) -> None:
        self._root = os.path.realpath(root)
        #: The names in the URL's path above the folder's top: the fewest with which the seed is found.
        self.prefix: list[str] = []
        self.place(seed)
        redirects = self._file("_redirects")
        self._rules = read_rules(Path(redirects.file)) if redirects and redirects.file else []

    def place(self, seed: str) -> None:
        """Put the folder at the path under which this URL names one of its files."""
        names = _names(split(seed)[2])
        folders = names[:-1] if _type_of(split(seed)[2]) else names
        for length in range(len(folders) + 1):
            self.prefix = folders[:length]
            if self._from_files(seed) != _MISSING:
                break

    def answer(self, url: str) -> Answer:
        scheme, host, path, query = split(url)
        found = self._from_files(url)
        for rule in self._rules:
            if (found == _MISSING or rule.is_forced) and (target := rule.target_for(host, path)):
                if rule.status >= 400:
                    return Answer(rule.status)
                if rule.status < 300 and target.startswith("/"):  # a rewrite
                    return self._from_files(scheme + host + target.partition("#")[0])
                location = target if "?" in target or "#" in target else target + query
                return Answer(rule.status if rule.status > 300 else 302, location=location)  # or it is a proxy
        return found

    def html_files(self) -> set[str]:
        """List the real paths of its pages, less the one that a host shows for errors."""
        files = (file for file in Path(self._root).rglob("*.htm*") if file.suffix in (".html", ".htm"))
        found = (self._file(*file.relative_to(self._root).parts) for file in files if file.stem != "404")
        return {one.file for one in found if one and one.file}

    def _from_files(self, url: str) -> Answer:
        scheme, host, path, query = split(url)
        if "//" in path:
            return Answer(301, location=scheme + host + re.sub("/+", "/", path) + query)
        names = _names(path)
        if names[: len(self.prefix)] != self.prefix or any(map(_is_no_name, names)):
            return _MISSING
        names = names[len(self.prefix) :]
        if names and not path.endswith("/"):
            *folders, name = names
            if found := self._file(*names) or self._file(*folders, name + ".html"):
                return found
        index = next(filter(None, (self._file(*names, index) for index in _INDEXES)), None)
        if index and not path.endswith("/"):
            return Answer(301, location=f"{scheme}{host}{path}/{query}")
        return index or _MISSING

    def _file(self, *names: str) -> Answer | None:
        path, folders = self._root, [self._root]
        for name in names:
            path = os.path.join(path, name)  # noqa: PTH118 (pathlib would double the cost of an answer)
            if os.path.islink(path):  # noqa: PTH114
                path = os.path.realpath(path)
                # A link such as `latest -> .` may be taken once. More would make the site endless.
                if not Path(path).is_relative_to(self._root) or folders.count(path) > 1:
                    return None
            folders.append(path)
        if not os.path.isfile(path):  # noqa: PTH113 (nor a pipe or a device, which could block)
            return None
        return Answer(200, path, _type_of(names[-1]) or "application/octet-stream")


def _type_of(name: str) -> str | None:
    _, dot, suffix = name.rpartition(".")
    return _TYPES.get(dot + suffix.lower())


def _names(path: str) -> list[str]:
    return [os.fsdecode(unquote_to_bytes(name)) for name in path.split("/") if name]


def _is_no_name(name: str) -> bool:
    return name in (".", "..") or "/" in name or "\0" in name
