"""Keeps a folder of Markdown files in step with a crawl.

A manifest in the folder lists the files that are ours. A name enters it before its file is written, and leaves it after
that is deleted, so the next export mends a killed one and never touches anybody else's file.
"""

import json
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from sitecrawler.escaping import to_json
from sitecrawler.exceptions import BadArgument, CrawlError
from sitecrawler.queries.documents import Document, document_id, document_urls, documents
from sitecrawler.store.database import Database
from sitecrawler.store.lock import WriterLock
from sitecrawler.store.rights import make_no_more_open
from sitecrawler.urls import readable, split
from sitecrawler.urls.secrets import without_session

_MANIFEST, _INDEX, _DRAFT = ".sitecrawler.json", "llms.txt", ".sitecrawler.tmp"
_LONGEST_NAME, _LONGEST_PATH = 90, 200  # bytes
_UNSAFE = re.compile(r"[^\w.,=+~@-]+")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)  # no file's name on Windows


def export_folder(db: Database, folder: Path, use: str) -> Counter[str]:
    """Return how many files were written, unchanged and deleted."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = WriterLock(folder / _MANIFEST)
        try:
            return _Folder(db, folder.resolve()).update(use)
        finally:
            lock.release()
    except OSError as error:
        raise CrawlError(f"can't write {error.filename or folder}: {error.strerror}") from None


class _Folder:
    def __init__(self, db: Database, root: Path) -> None:
        self._db, self._root = db, root
        self._names = self._read_manifest()  # by URL

    def _read_manifest(self) -> dict[str, str]:
        path = self._root / _MANIFEST
        if not path.exists():
            if (self._root / _INDEX).exists():
                raise BadArgument(f"{self._root / _INDEX} was not written by an export, so give another folder")
            return {}
        try:
            manifest = json.loads(path.read_bytes())
            if manifest["database"] != self._db.meta("id"):
                raise BadArgument(f"{self._root} holds the export of another database, so give another folder")
            return {url: name for url, name in manifest["files"].items() if self._is_inside(name)}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise BadArgument(f"{path} is damaged, so give another folder") from None

    def _is_inside(self, name: str) -> bool:
        return name.endswith(".md") and (self._root / name).resolve().is_relative_to(self._root)

    def update(self, use: str) -> Counter[str]:
        urls, counts = document_urls(self._db, use), Counter[str]()
        for url in self._names.keys() - set(urls):
            self._delete(self._names.pop(url))
            counts["deleted"] += 1
        taken = {_key(name) for name in self._names.values()}
        for url in (url for url in urls if url not in self._names):
            self._names[url] = self._free_name(url, taken)
            taken.add(_key(self._names[url]))
        self._write(
            _MANIFEST, json.dumps({"database": self._db.meta("id"), "files": self._names}, indent=0, sort_keys=True)
        )
        entries = []
        for document in documents(self._db, use):
            name = self._names[document.url]
            counts["written" if self._write(name, _file_of(document)) else "unchanged"] += 1
            entries.append((name, _index_line(document, name)))
        hosts = ", ".join(sorted({split(url)[1] for url in urls})[:5])
        self._write(_INDEX, f"# {hosts or 'No pages'}\n\n## Pages\n\n" + "".join(line for _, line in sorted(entries)))
        return counts

    def _free_name(self, url: str, taken: set[str]) -> str:
        stem, id = _stem(url), document_id(url)
        for name in (f"{stem}.md", f"{stem}~{id[:8]}.md", f"{id}.md"):
            path = self._root / name
            is_blocked = any(parent.is_file() for parent in path.parents) or path.exists() or path.is_symlink()
            if _key(name) not in taken and not is_blocked and self._is_inside(name):
                return name
        raise BadArgument(f"{self._root / name} is in the way, and was not written by an export")

    def _write(self, name: str, text: str) -> bool:
        """Write a file whole, unless it holds that text already."""
        path, draft, data = self._root / name, self._root / _DRAFT, text.encode(errors="replace")
        if path.is_file() and path.read_bytes() == data:
            return False
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        make_no_more_open(draft, [self._db.path])
        draft.write_bytes(data)
        draft.replace(path)
        return True

    def _delete(self, name: str) -> None:
        (self._root / name).unlink(missing_ok=True)
        with suppress(OSError):  # a folder that holds anything else stays
            for parent in Path(name).parents[:-1]:
                (self._root / parent).rmdir()


def _key(name: str) -> str:
    """Return what is the same for two names that some disk can't tell apart."""
    return unicodedata.normalize("NFKC", name).casefold()


def _stem(url: str) -> str:
    _, host, path, query = split(without_session(url))
    *folders, name = [host, *filter(None, path.split("/"))] if path.strip("/") else [host, "index"]
    name = _safe(re.sub(r"\.(?:html?|md)$", "", name) + query)
    folders = [re.sub(r"\.md$", "_md", _safe(folder), flags=re.IGNORECASE) for folder in folders]
    while len("/".join([*folders, name]).encode()) > _LONGEST_PATH:
        folders.pop()
    return "/".join([*folders, name])


def _safe(segment: str) -> str:
    text = _UNSAFE.sub("_", unicodedata.normalize("NFC", readable(segment)))
    text = text.encode()[:_LONGEST_NAME].decode(errors="ignore").strip(".").lstrip("-") or "_"
    return "_" + text if _DEVICE.match(text) else text


def _file_of(document: Document) -> str:
    """Return a page's file. It lacks the time of the last visit, since a visit alone must not touch it."""
    names = ("title", "description", "lang", "published_at", "changed_at")
    fields = {"url": document.fetch_url} | {name: getattr(document, name) for name in names}
    front = "".join(f"{name}: {to_json(value)}\n" for name, value in fields.items() if value)  # JSON is YAML too
    return f"---\n{front}---\n\n{(document.markdown or document.main_text or '').strip()}\n"


def _index_line(document: Document, name: str) -> str:
    title, description = (
        re.sub(r"[\\\[\]<>`*_]", r"\\\g<0>", " ".join(text.split())[:200])
        for text in (document.title or readable(document.fetch_url), document.description or "")
    )
    link = "".join(letter if letter.isalnum() else quote(letter) for letter in name)
    return f"- [{title}]({link}){': ' * bool(description)}{description}\n"
